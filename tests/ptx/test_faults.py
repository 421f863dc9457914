"""Kinds of fault that users of other PTX back ends have reported, in control flow, memory order
and names. Those in values are in tests/import."""

import re

import pytest

from harness.device import Buffer, Module, link, u32
from harness.expressions import LEVELS, Case, check
from harness.tools import assemble
from ptx.kernels import DECLARE_THREAD, THREAD, compiled, error_of, launch

levels = pytest.mark.parametrize("level", LEVELS)


@levels
def test_predicate_is_stored_as_one_byte(level):
    ir = """
        define ptx_kernel void @kernel(ptr %out, i32 %n) {
            %odd = trunc i32 %n to i1
            store i1 %odd, ptr %out
            ret void
        }"""
    assert launch(ir, level, initial=[0xAAAA], arguments=[u32(7)]) == [0xAA01]


@levels
def test_unreachable_ends_in_exit(level):
    ir = f"""
        {DECLARE_THREAD}
        declare void @llvm.nvvm.barrier0()
        define internal void @leave(ptr %out) noinline {{
            store i32 9, ptr %out
            call void asm sideeffect "exit;", ""()
            ret void
        }}
        define ptx_kernel void @kernel(ptr %out) {{
            {THREAD}
            %at = getelementptr i64, ptr %out, i32 %thread
            %is_last = icmp uge i32 %thread, 32
            br i1 %is_last, label %throw, label %work
        throw:
            call void @leave(ptr %at)
            unreachable
        work:
            call void @llvm.nvvm.barrier0()
            store i32 1, ptr %at
            ret void
        }}"""
    assert launch(ir, level, block=33, words=33) == [1] * 32 + [9]
    assert re.search(r"leave, \(param0\);\s*}\s*exit;", compiled(ir, level))


@levels
def test_barrier_and_shuffle_between_like_branches_stay_single(level):
    ir = f"""
        {DECLARE_THREAD}
        declare void @llvm.nvvm.barrier0()
        declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32)
        @words = internal addrspace(3) global [64 x i32] undef
        define ptx_kernel void @kernel(ptr %out) {{
        entry:
            {THREAD}
            %mine = getelementptr i32, ptr addrspace(3) @words, i32 %thread
            %odd = trunc i32 %thread to i1
            br i1 %odd, label %write, label %meet
        write:
            store i32 %thread, ptr addrspace(3) %mine
            br label %meet
        meet:
            call void @llvm.nvvm.barrier0()
            %next = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %thread, i32 1, i32 31)
            br i1 %odd, label %done, label %read
        read:
            %far = xor i32 %next, 32
            %theirs = getelementptr i32, ptr addrspace(3) @words, i32 %far
            %word = load i32, ptr addrspace(3) %theirs
            %at = getelementptr i64, ptr %out, i32 %thread
            store i32 %word, ptr %at
            br label %done
        done:
            ret void
        }}"""
    assert launch(ir, level, block=64, words=64) == [0 if t % 2 else t ^ 33 for t in range(64)]
    assert len(re.findall(r"\b(bar|barrier|shfl)\.", compiled(ir, level))) == 2


# An operation, and what it is from sm_70 on and before that.
ORDERINGS = [
    ("load atomic i32, ptr %p monotonic, align 4", "ld.relaxed.sys", "ld.volatile"),
    (
        'load atomic i32, ptr %p syncscope("block") acquire, align 4',
        "ld.acquire.cta",
        "ld.volatile membar.cta",
    ),
    (
        "load atomic i32, ptr %p seq_cst, align 4",
        "fence.sc.sys ld.acquire.sys",
        "membar.sys ld.volatile membar.sys",
    ),
    (
        'store atomic i32 1, ptr %p syncscope("device") release, align 4',
        "st.release.gpu",
        "membar.gl st.volatile",
    ),
    (
        "store atomic i32 1, ptr %p seq_cst, align 4",
        "fence.sc.sys st.release.sys",
        "membar.sys st.volatile",
    ),
    ('atomicrmw add ptr %p, i32 1 syncscope("device") monotonic', "atom.add", "atom.add"),
    ("atomicrmw add ptr %p, i32 1 monotonic", "atom.sys.add", "atom.sys.add"),
    (
        'atomicrmw add ptr %p, i32 1 syncscope("cluster") acq_rel',
        "atom.acq_rel.cluster.add",
        "membar.gl atom.gpu.add membar.gl",
    ),
    (
        'cmpxchg ptr %p, i32 0, i32 1 syncscope("block") monotonic acquire',
        "atom.acquire.cta.cas",
        "atom.cta.cas membar.cta",
    ),
    ('fence syncscope("block") release', "fence.acq_rel.cta", "membar.cta"),
    ("fence seq_cst", "fence.sc.sys", "membar.sys"),
]


@pytest.mark.parametrize(("operation", "new", "old"), ORDERINGS)
def test_orderings_and_scopes(operation, new, old):
    """No run can show that an ordering is kept, so this reads the instructions."""
    for target, expected in ("sm_90", new), ("sm_60", old):
        ptx = compiled(f"define void @f(ptr %p) {{\n {operation}\n ret void }}", f"-arch={target}")
        found = re.findall(r"\t((?:ld|st|atom|fence|membar)\.(?!param)[\w.]+?)(?:\.[ub]32 |;)", ptx)
        assert found == expected.split()


ACQUIRERS = [
    "fence acquire",
    "load atomic i32, ptr %p acquire, align 4",
    "call void @llvm.nvvm.membar.gl()",
    'call void asm sideeffect "membar.gl;", ""()',
    "call void @elsewhere()",
]


@pytest.mark.parametrize(
    ("convention", "after", "expected"),
    [
        ("ptx_kernel", "store volatile i32 0, ptr %p", "red"),
        ("ptx_kernel", "store i32 %old, ptr %p", "atom"),
        ("", "", "atom"),
        *(("ptx_kernel", after, "atom") for after in ACQUIRERS),
    ],
)
def test_an_update_reads_if_anything_may_depend_on_that(convention, after, expected):
    ir = f"""
        declare void @elsewhere()
        declare void @llvm.nvvm.membar.gl()
        define {convention} void @f(ptr %p) {{
            %old = atomicrmw add ptr %p, i32 1 monotonic
            {after}
            ret void
        }}"""
    assert re.findall(r"\t(red|atom)\.", compiled(ir, "-arch=sm_90")) == [expected]


def test_an_update_in_the_copy_that_an_alias_gets():
    ir = """
        @g = alias void (ptr), ptr @f
        define weak void @f(ptr %p) {
            atomicrmw add ptr %p, i32 1 monotonic
            ret void
        }"""
    assert re.findall(r"\t(red|atom)\.", compiled(ir, "-arch=sm_90")) == ["atom", "atom"]


def test_an_option_narrows_the_unnamed_scope():
    ir = """
        define void @f(ptr %p) {
            atomicrmw add ptr %p, i32 1 monotonic
            atomicrmw add ptr %p, i32 2 syncscope("block") monotonic
            fence seq_cst
            ret void
        }"""
    for scope, first in ("system", "atom.sys.add"), ("device", "atom.add"):
        ptx = compiled(ir, "-arch=sm_90", f"--atomic-scope={scope}")
        found = re.findall(r"\t((?:atom|fence)[\w.]+?)(?:\.u32 |;)", ptx)
        assert found == [first, "atom.cta.add", "fence.sc.sys"]


@levels
@pytest.mark.parametrize("target", ["sm_60", "sm_90"])
def test_message_passing(level, target):
    ir = f"""
        {DECLARE_THREAD}
        define ptx_kernel void @kernel(ptr %out) {{
            {THREAD}
            %flag = getelementptr i64, ptr %out, i32 1
            switch i32 %thread, label %done [i32 0, label %wait  i32 32, label %send]
        send:
            store i64 42, ptr %out
            store atomic i64 1, ptr %flag release, align 8
            br label %done
        wait:
            %seen = load atomic i64, ptr %flag acquire, align 8
            %is_set = icmp ne i64 %seen, 0
            br i1 %is_set, label %receive, label %wait
        receive:
            %message = load i64, ptr %out
            store i64 %message, ptr %flag
            br label %done
        done:
            ret void
        }}"""
    assert launch(ir, level, f"-arch={target}", block=64, words=2) == [42, 42]


@levels
def test_globals_that_point_at_themselves_and_each_other(level):
    ptx = compiled(
        """
        @self = global {i64, ptr} {i64 1, ptr getelementptr (i8, ptr @self, i32 8)}
        @ping = addrspace(1) global ptr addrspace(1) @pong
        @pong = addrspace(1) global ptr addrspace(1) @ping
        @packed = global <{i8, ptr, i16}> <{i8 7, ptr getelementptr (i8, ptr @self, i32 3), i16 9}>
        """,
        level,
    )
    with Module(ptx) as module:
        own, ping, pong, packed = map(module.variable, ["self", "ping", "pong", "packed"])
        assert own.read("Q") == [1, own.address + 8]
        assert ping.read("Q") + pong.read("Q") == [pong.address, ping.address]
        assert packed.bytes() == b"\7" + (own.address + 3).to_bytes(8, "little") + b"\x09\0"
    assemble(ptx)


@levels
def test_internal_cycles_of_two_modules_stay_apart(level):
    def ring(number):
        return f"""
            @ring = internal global {{ptr, i32}} {{ptr @ring, i32 {number}}}
            define ptx_kernel void @read{number}(ptr %out) {{
                %next = load volatile ptr, ptr @ring
                %at = getelementptr i8, ptr %next, i32 8
                %number = load i32, ptr %at
                store i32 %number, ptr %out
                ret void
            }}"""

    parts = [compiled(ring(number), level) for number in (1, 2)]
    with Module(link(*parts)) as module, Buffer.zeros(4) as out:
        for number in 1, 2:
            module.launch(f"read{number}", out)
            assert out.read("I") == [number]
    assemble(parts[0])


OUR_OWN_NAMES = [
    "param0",
    "retval0",
    "func_retval0",
    "kernel_param_0",
    "__local_depot0",
    "param0$1",
]
AWKWARD_NAMES = [
    "a.b",
    "a_$_b",
    "a-b",
    "%r1",
    "1st",
    "WARP_SZ",
    "A7",
    "_",
    "caf\\C3\\A9",
    "$L__BB0_1",
]


@levels
def test_names(level):
    exported = [*OUR_OWN_NAMES, "a_$_b", "$L__BB0_1"]
    names = {name: "" if name in exported else "internal" for name in OUR_OWN_NAMES + AWKWARD_NAMES}
    variables = {f'@"{name}"': linkage for name, linkage in names.items()}
    variables |= {"@0": "internal", "@1": "private", '@"x.exported"': ""}
    definitions = [
        f"{name} = {linkage} addrspace(1) global i64 {i + 1}"
        for i, (name, linkage) in enumerate(variables.items())
    ]
    copies = [
        f"""%v{i} = load volatile i64, ptr addrspace(1) {name}
            %w{i} = call i64 @"pass.on"(i64 %v{i})
            %at{i} = getelementptr i64, ptr %out, i32 {i}
            store i64 %w{i}, ptr %at{i}"""
        for i, name in enumerate(variables)
    ]
    ir = "\n".join(
        [
            *definitions,
            'define internal i64 @"pass.on"(i64 %v) noinline { ret i64 %v }',
            "define ptx_kernel void @kernel(ptr %out) {",
            *copies,
            "ret void }",
        ]
    )
    assert launch(ir, level, words=len(variables)) == list(range(1, len(variables) + 1))
    with Module(compiled(ir, level)) as module:
        for name in exported:
            assert module.variable(name).read("Q") == [list(names).index(name) + 1]
    assemble(compiled(ir, level))


def test_exported_names_that_cannot_be_kept():
    assert "cannot spell the kernel's name 'k.1'" in error_of(
        'define ptx_kernel void @"k.1"() { ret void }'
    )
    assert "are both spelled 'a_$_b'" in error_of('@a.b = global i8 0\n @"a_$_b" = global i8 0')


def test_phis_that_rotate_and_outlive_their_loop():
    top = """define i32 @turn(float %a) {
        entry:
            br label %loop
        loop:
            %x = phi i32 [1, %entry], [%y, %loop]
            %y = phi i32 [2, %entry], [%z, %loop]
            %z = phi i32 [3, %entry], [%x, %loop]
            %going = phi i1 [true, %entry], [%more, %loop]
            %real = phi float [0.0, %entry], [%larger, %loop]
            %bits = bitcast float %real to i32
            %larger = fadd float %real, 1.0
            %more = fcmp olt float %larger, %a
            br i1 %going, label %loop, label %done
        done:
            %tens = mul i32 %x, 10
            %digits = add i32 %tens, %y
            %r = add i32 %digits, %bits
            ret i32 %r
        }"""
    digits = {0x3F800000: 23, 0x40000000: 31, 0x40400000: 12}
    case = Case("i32", "call i32 @turn(float %a)", lambda a: a + digits[a])
    check(["float"], zip(digits), [case], top=top)
