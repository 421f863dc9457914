"""The instructions that stand for several integer operations, and the neighbours that they must
not stand for."""

import itertools
import operator

import pytest

from harness.exact_floats import FLOAT
from harness.expressions import LEVELS, Case, check, signed
from ptx.kernels import compiled, launch

WORDS = [0, 1, 7, 0x12345678, 0x7FFFFFFF, 0x80000000, 0xFEDCBA98, 0xFFFFFFFF]
PAIRS = list(itertools.product(WORDS, WORDS))

# Ways to make the i64 {0} from the i32 {1}, and what each gives.
WIDENINGS = {
    "signed": ("{0} = sext i32 {1} to i64", lambda a: signed(a, 32)),
    "unsigned": ("{0} = zext i32 {1} to i64", int),
    "31 bits": ("{0}1 = lshr i32 {1}, 1\n{0} = zext i32 {0}1 to i64", lambda a: a >> 1),
    "signed short": (
        "{0}1 = trunc i32 {1} to i16\n{0} = sext i16 {0}1 to i64",
        lambda a: signed(a % 2**16, 16),
    ),
    "33 bits": ("{0}1 = zext i32 {1} to i64\n{0} = add i64 {0}1, 9", lambda a: a + 9),
    "top of a long": (
        "{0}1 = sext i32 {1} to i64\n{0} = lshr i64 {0}1, 32",
        lambda a: (a >> 31) * 0xFFFFFFFF,
    ),
}


def product(left, right):
    (first, f), (second, g) = WIDENINGS[left], WIDENINGS[right]
    text = f"{first.format('%x', '%a')}\n{second.format('%y', '%b')}\n%r = mul i64 %x, %y"
    return Case("i64", text, lambda a, b: f(a) * g(b))


def test_wide_products():
    check(["i32"] * 2, PAIRS, [product(*pair) for pair in itertools.product(WIDENINGS, repeat=2)])


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("signed", "signed"),
        ("signed", "31 bits"),
        ("signed", "signed short"),
        ("unsigned", "unsigned"),
        ("unsigned", "top of a long"),
    ],
)
def test_narrow_factors_need_one_instruction(left, right):
    ir = f"define i64 @f(i32 %a, i32 %b) {{\n{product(left, right).text}\nret i64 %r\n}}"
    assert "mul.wide" in compiled(ir)


def test_wide_products_by_constants():
    factors = [3, -3, 2**30, 2**31 - 1, 2**31, -(2**31), -(2**31) - 1, 2**32 - 1, 2**32]
    cases = [
        Case(
            "i64", f"{text.format('%x', '%a')}\n%r = mul i64 %x, {n}", lambda a, f=f, n=n: f(a) * n
        )
        for (text, f), n in itertools.product(WIDENINGS.values(), factors)
    ]
    check(["i32"], zip(WORDS), cases)


def test_bytes_with_stray_high_bits():
    """A byte that is truncated from a short keeps that register."""

    def quotient(a, b):
        return int(a / b)

    operations = {
        "udiv": quotient,
        "sdiv": quotient,
        "urem": operator.mod,
        "srem": lambda a, b: a - b * quotient(a, b),
        "lshr": lambda a, b: a >> b if b < 8 else None,
        "ashr": lambda a, b: a >> b if 0 <= b < 8 else None,
        "icmp eq": operator.eq,
        "icmp ult": operator.lt,
        "icmp sge": operator.ge,
    }
    rows = [
        ("i1" if "icmp" in name else "i8", f"{name} i8 %x, %y", name.split()[-1][0] in "sa", f)
        for name, f in operations.items()
    ]
    rows += [
        ("i8", "call i8 @llvm.umin.i8(i8 %x, i8 %y)", False, min),
        ("i8", "call i8 @llvm.smax.i8(i8 %x, i8 %y)", True, max),
        ("float", "uitofp i8 %x to float", False, lambda a, _: FLOAT.bits(a)),
        ("float", "sitofp i8 %x to float", True, lambda a, _: FLOAT.bits(a)),
        ("i16", "zext i8 %x to i16", False, lambda a, _: a),
        ("i64", "sext i8 %x to i64", True, lambda a, _: a),
    ]

    def case(result, text, is_signed, function):
        return Case(
            result,
            f"%x = trunc i16 %a to i8\n%y = trunc i16 %b to i8\n%r = {text}",
            lambda *row: function(*(signed(x % 256, 8) if is_signed else x % 256 for x in row)),
        )

    lefts = [0xA500 | byte for byte in (0, 3, 0x7F, 0x80, 0xFF)]
    rights = [0x5A00 | byte for byte in (1, 3, 7, 0x7F, 0x80, 0xFD)]
    check(["i16"] * 2, itertools.product(lefts, rights), [case(*row) for row in rows])


def test_selecting_a_predicate():
    case = Case("i1", "select i1 %a, i1 %b, i1 %c", lambda a, b, c: b if a else c)
    check(["i1"] * 3, itertools.product([0, 1], repeat=3), [case])


@pytest.mark.parametrize("width", [8, 16, 32, 64])
def test_multiply_add_not_and_negate(width):
    kind = f"i{width}"
    text = f"""
        %product = mul {kind} %a, %b
        %not = xor {kind} %a, -1
        %sum = add {kind} %not, %product
        %r = sub {kind} 0, %sum"""
    rows = [(a % 2**width, b % 2**width) for a, b in PAIRS]
    check([kind] * 2, rows, [Case(kind, text, lambda a, b: -(a * b + ~a))])


def test_bit_fields():
    cases = [
        Case("i32", f"%x = lshr i32 %a, {n}\n%r = and i32 %x, {m}", lambda a, n=n, m=m: a >> n & m)
        for n, m in [(1, 1), (4, 0xFF), (20, 0xFFFF), (3, 0x7E)]
    ]
    check(["i32"], zip(WORDS), cases)


def test_funnel_shifts_without_the_instruction():
    call = "call i32 @llvm.{}.i32(i32 %a, i32 %b, i32 %c)".format
    cases = [
        Case("i32", call("fshl"), lambda a, b, c: (a << 32 | b) >> 32 - c % 32),
        Case("i32", call("fshr"), lambda a, b, c: (a << 32 | b) >> c % 32),
    ]
    rows = [(0x12345678, 0xFEDCBA98, amount) for amount in (0, 1, 17, 31, 32, 33, 2**32 - 1)]
    check(["i32"] * 3, rows, cases, options=["-arch=sm_30"])


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("extension", ["sext", "zext"])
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


@pytest.mark.parametrize("extremum", ["smax", "smin", "umax", "umin"])
def test_extremum_of_a_difference_from_a_constant_argument(extremum):
    """ptxas gets the plain `sub` wrong here, so this test has its teeth on a GPU."""
    ir = f"""
        define internal i32 @clamp(i32 %a, i32 %b) noinline {{
            %difference = sub i32 %a, %b
            %result = call i32 @llvm.{extremum}.i32(i32 %difference, i32 30)
            ret i32 %result
        }}
        define ptx_kernel void @kernel(ptr %out) {{
            %b = load i32, ptr %out
            %result = call i32 @clamp(i32 64, i32 %b)
            store i32 %result, ptr %out
            ret void
        }}"""
    for b in 10, 50:
        assert launch(ir, initial=[b]) == [(max if "max" in extremum else min)(64 - b, 30)]
