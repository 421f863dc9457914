"""Every atomic operation at every width, whether PTX has it or it becomes a loop."""

import functools

import pytest

from harness.exact_floats import FORMATS
from harness.expressions import LEVELS, signed
from ptx.kernels import DECLARE_THREAD, THREAD, launch

THREADS = 40
GUARD = 0x1122334455667788
OPERATIONS = {
    "add": lambda old, new, _: old + new,
    "sub": lambda old, new, _: old - new,
    "and": lambda old, new, _: old & new,
    "or": lambda old, new, _: old | new,
    "xor": lambda old, new, _: old ^ new,
    "umin": lambda old, new, _: min(old, new),
    "umax": lambda old, new, _: max(old, new),
    "min": lambda old, new, width: min(signed(old, width), signed(new, width)),
    "max": lambda old, new, width: max(signed(old, width), signed(new, width)),
    "xchg": lambda _, new, __: new,
    "uinc_wrap": lambda old, new, _: 0 if old >= new else old + 1,
    "udec_wrap": lambda old, new, _: new if old == 0 or old > new else old - 1,
}
targets = pytest.mark.parametrize("target", ["sm_30", "sm_90"])
widths = pytest.mark.parametrize("width", [8, 16, 32, 64])


def at_top_of_word(bits, width):
    """The guard word, with its last `width` bits replaced."""
    return GUARD % 2 ** (64 - width) | bits % 2**width << (64 - width)


@targets
@widths
@pytest.mark.parametrize("name", OPERATIONS)
def test_contended(target, width, name):
    # The order of the threads must not matter.
    step = 0 if name in ("xchg", "uinc_wrap", "udec_wrap") else 0x9E3779B97F4A7C15
    ir = f"""
        {DECLARE_THREAD}
        define ptx_kernel void @kernel(ptr %out) {{
            {THREAD}
            %index = zext i32 %thread to i64
            %product = mul i64 %index, {step}
            %wide = add i64 %product, 11
            %new = {"bitcast" if width == 64 else "trunc"} i64 %wide to i{width}
            %at = getelementptr i8, ptr %out, i32 {8 - width // 8}
            %old = atomicrmw {name} ptr %at, i{width} %new monotonic
            ret void
        }}"""
    result = functools.reduce(
        lambda old, new: OPERATIONS[name](old, new, width) % 2**width,
        [(thread * step + 11) % 2**width for thread in range(THREADS)],
        0x5B,
    )
    for level in LEVELS:
        words = launch(
            ir, level, f"-arch={target}", block=THREADS, initial=[at_top_of_word(0x5B, width)]
        )
        assert words == [at_top_of_word(result, width)]


@targets
@widths
@pytest.mark.parametrize(
    "place", ["%out", "%local", "%hidden", "addrspacecast (ptr addrspace(3) @s to ptr)"]
)
def test_old_values_in_each_memory(target, width, place):
    kind = f"i{width}"
    widen = "bitcast" if width == 64 else "zext"
    stores = "".join(
        f"""
        %{name}.wide = {widen} {kind} %{name} to i64
        %{name}.at = getelementptr i64, ptr %out, i32 {index + 1}
        store i64 %{name}.wide, ptr %{name}.at"""
        for index, name in enumerate(["added", "missed", "swapped", "last"])
    )
    ir = f"""
        @s = addrspace(3) global i64 undef
        define ptx_kernel void @kernel(ptr %out) {{
            %local = alloca i64
            store volatile ptr %local, ptr %local
            %hidden = load volatile ptr, ptr %local
            store volatile i64 0, ptr {place}
            %at = getelementptr i8, ptr {place}, i32 {8 - width // 8}
            store volatile {kind} 200, ptr %at
            %added = atomicrmw add ptr %at, {kind} 3 seq_cst
            %miss = cmpxchg ptr %at, {kind} 1, {kind} 2 acquire monotonic
            %missed = extractvalue {{{kind}, i1}} %miss, 0
            %hit = cmpxchg ptr %at, {kind} 203, {kind} 9 acq_rel monotonic
            %swapped = extractvalue {{{kind}, i1}} %hit, 0
            %last = atomicrmw xchg ptr %at, {kind} 0 release
            {stores}
            ret void
        }}"""
    for level in LEVELS:
        assert launch(ir, level, f"-arch={target}", words=5) == [0, 200, 203, 203, 9]


@pytest.mark.parametrize("target", ["sm_50", "sm_75", "sm_90"])
@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("name", "result"), [("fadd", 122), ("fmin", 0), ("fmax", 15)])
def test_floats(target, kind, name, result):
    width = FORMATS[kind].width
    ir = f"""
        {DECLARE_THREAD}
        define ptx_kernel void @kernel(ptr %out) {{
            {THREAD}
            %new = uitofp i32 %thread to {kind}
            %at = getelementptr i8, ptr %out, i32 {8 - width // 8}
            %old = atomicrmw {name} ptr %at, {kind} %new monotonic
            ret void
        }}"""
    initial = [at_top_of_word(FORMATS[kind].bits(2), width)]
    for level in LEVELS:
        words = launch(ir, level, f"-arch={target}", block=16, initial=initial)
        assert words == [at_top_of_word(FORMATS[kind].bits(result), width)]
