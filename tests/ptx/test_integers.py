"""The instructions that stand for several integer operations, and the neighbours that they must
not stand for."""

import itertools

import pytest

from ptx.kernels import LEVELS, compiled, each, launch, map_kernel, signed

WORDS = [0, 1, 7, 0x12345678, 0x7FFFFFFF, 0x80000000, 0xFEDCBA98, 0xFFFFFFFF]
PAIRS = list(itertools.product(WORDS, WORDS))
EXTEND = {"sext": lambda bits: signed(bits, 32), "zext": lambda bits: bits}


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("left", "right"), list(itertools.product(EXTEND, EXTEND)))
def test_wide_product(level, left, right):
    body = f"%x = {left} i32 %a to i64\n %y = {right} i32 %b to i64\n %r = mul i64 %x, %y"
    ir = map_kernel(body, ["i32", "i32"], "i64")
    assert each(ir, PAIRS, level) == [EXTEND[left](a) * EXTEND[right](b) % 2**64 for a, b in PAIRS]
    assert left != right or f"mul.wide.{'s' if left == 'sext' else 'u'}32" in compiled(ir, level)


@pytest.mark.parametrize("extension", EXTEND)
@pytest.mark.parametrize(
    "factor", [3, -3, 2**30, 2**31 - 1, 2**31, -(2**31), -(2**31) - 1, 2**32 - 1, 2**32]
)
def test_wide_product_by_constant(extension, factor):
    ir = map_kernel(f"%x = {extension} i32 %a to i64\n %r = mul i64 %x, {factor}", ["i32"], "i64")
    assert each(ir, [[a] for a in WORDS]) == [EXTEND[extension](a) * factor % 2**64 for a in WORDS]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("width", [8, 16, 32, 64])
def test_multiply_add_not_and_negate(level, width):
    kind = f"i{width}"
    body = f"""
        %product = mul {kind} %a, %b
        %not = xor {kind} %a, -1
        %sum = add {kind} %not, %product
        %r = sub {kind} 0, %sum"""
    expected = [-(a * b + ~a) % 2**width for a, b in PAIRS]
    assert each(map_kernel(body, [kind, kind], kind), PAIRS, level) == expected


@pytest.mark.parametrize(("start", "mask"), [(1, 1), (4, 0xFF), (20, 0xFFFF), (3, 0x7E)])
def test_bit_field(start, mask):
    ir = map_kernel(f"%x = lshr i32 %a, {start}\n %r = and i32 %x, {mask}", ["i32"], "i32")
    assert each(ir, [[a] for a in WORDS]) == [a >> start & mask for a in WORDS]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("target", ["sm_30", "sm_75"])
@pytest.mark.parametrize("name", ["fshl", "fshr"])
def test_funnel_shift(level, target, name):
    cases = [(0x12345678, 0xFEDCBA98, amount) for amount in (0, 1, 17, 31, 32, 33, 2**32 - 1)]
    ir = map_kernel(
        f"%r = call i32 @llvm.{name}.i32(i32 %a, i32 %b, i32 %c)",
        ["i32"] * 3,
        "i32",
        f"declare i32 @llvm.{name}.i32(i32, i32, i32)",
    )
    shifts = [32 - c % 32 if name == "fshl" else c % 32 for _, _, c in cases]
    expected = [(0x12345678FEDCBA98 >> shift) % 2**32 for shift in shifts]
    assert each(ir, cases, level, f"-arch={target}") == expected


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("extension", EXTEND)
@pytest.mark.parametrize("width", [8, 16, 32])
def test_extending_load_and_truncating_store(level, extension, width):
    ir = f"""
        define ptx_kernel void @kernel(ptr %out) {{
            %narrow = load i{width}, ptr %out
            %wide = {extension} i{width} %narrow to i64
            %second = getelementptr i64, ptr %out, i32 1
            %old = load i64, ptr %second
            store i64 %wide, ptr %second
            %low = trunc i64 %old to i{width}
            store i{width} %low, ptr %out
            ret void
        }}"""
    first, second = 0x1122334485868788, 0x0102030405060708
    low = first % 2**width
    assert launch(ir, level, initial=[first, second]) == [
        first - low + second % 2**width,
        (signed(low, width) if extension == "sext" else low) % 2**64,
    ]
