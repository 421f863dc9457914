"""The values of intrinsics that calculate, against exact arithmetic."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from harness import compiler
from harness.expressions import declare_intrinsics
from intrinsics.calls import bits, evaluate, function_calling

ROUNDINGS = {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}
PRECISIONS = {"float": 24, "double": 53, "half": 11}
FLOATS = {"f": "float", "d": "double"}
INTEGERS = {"i": (32, True), "ui": (32, False), "ll": (64, True), "ull": (64, False)}
TINY = 2.0**-140  # a subnormal float
NUMBERS = [float(np.float32(x)) for x in (1 / 3, -2.7, 1e-5, 12345.678)]


def rounded(exact, rounding, type_name):
    """A nonzero Fraction, as a normal float."""
    exponent = math.frexp(exact)[1]
    exponent -= abs(exact) < Fraction(2) ** (exponent - 1)  # frexp rounded it up
    unit = Fraction(2) ** (exponent - PRECISIONS[type_name])
    return float(ROUNDINGS[rounding](exact / unit) * unit)


def check(name, signature, cases, reference):
    result = signature.partition("(")[0]
    expected = [bits(result, reference(*case)) for case in cases]
    assert evaluate(name, signature, cases) == expected, name


OPERATIONS = {
    "add": (2, lambda a, b: a + b),
    "mul": (2, lambda a, b: a * b),
    "div": (2, lambda a, b: a / b),
    "fma": (3, lambda a, b, c: a * b + c),
    "rcp": (1, lambda a: 1 / a),
    "sqrt": (1, lambda a: Fraction(math.isqrt(int(a * 4**200)), 2**200)),
}


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("suffix", FLOATS)
def test_each_rounding(operation, suffix):
    count, exact = OPERATIONS[operation]
    type_name = FLOATS[suffix]
    numbers = NUMBERS if suffix == "f" else [1 / 3, -2.7, 1e-5, 12345.678]
    cases = list(itertools.combinations(numbers, count))
    if operation == "sqrt":
        cases = [(abs(a),) for (a,) in cases]
    for rounding in ROUNDINGS:
        check(
            f"{operation}.{rounding}.{suffix}",
            f"{type_name}({count}*{type_name})",
            cases,
            lambda *case, r=rounding: rounded(exact(*map(Fraction, case)), r, type_name),
        )


@pytest.mark.parametrize("name", INTEGERS)
@pytest.mark.parametrize("suffix", FLOATS)
def test_conversions_with_integers(name, suffix):
    width, is_signed = INTEGERS[name]
    low, high = (-(2 ** (width - 1)), 2 ** (width - 1) - 1) if is_signed else (0, 2**width - 1)
    type_name = FLOATS[suffix]
    for rounding, to_integer in ROUNDINGS.items():
        check(
            f"{suffix}2{name}.{rounding}",
            f"i{width}({type_name})",
            [(2.5,), (3.5,), (-2.5,), (2.75,), (2.0**70,), (-(2.0**70),)],
            lambda x, f=to_integer: min(max(f(x), low), high),
        )
        check(
            f"{name}2{suffix}.{rounding}",
            f"{type_name}(i{width})",
            [(7,), (high - 70,), (low + 77,)],
            lambda x, r=rounding: rounded(Fraction(x), r, type_name),
        )


def test_narrowing_conversions():
    for rounding in ROUNDINGS:
        check(
            f"d2f.{rounding}",
            "float(double)",
            [(1 / 3,), (-2.7,)],
            lambda x, r=rounding: rounded(Fraction(x), r, "float"),
        )


def test_whole_numbers():
    functions = {"floor": math.floor, "ceil": math.ceil, "trunc": math.trunc, "round": round}
    for (name, function), (suffix, kind) in itertools.product(functions.items(), FLOATS.items()):
        check(f"{name}.{suffix}", f"{kind}({kind})", [(2.5,), (-3.5,), (1.75,), (-1.25,)], function)


F1, F2, F3 = "float(float)", "float(2*float)", "float(3*float)"
I1, I2, I3 = "i32(i32)", "i32(2*i32)", "i32(3*i32)"
L1, L2 = "i64(i64)", "i64(2*i64)"
H2 = "<2 x half>"
B2 = "<2 x bfloat>"

# Each is a name, a signature, arguments and the result.
EXAMPLES = [
    ("add.rn.f", F2, (TINY, TINY), 2 * TINY),
    ("add.rn.ftz.f", F2, (TINY, TINY), 0.0),
    ("add.rz.ftz.f", F2, (TINY, TINY), 0.0),
    ("fadd.f32", "float(2*float, i32 2)", (1.0, 2.0**-30), 1 + 2.0**-23),
    ("fadd.f64", "double(2*double, i32 3)", (-1.0, -(2.0**-60)), -1 - 2.0**-52),
    ("fadd.sat.f16", "half(2*half, i32 1)", (0.75, 0.5), 1.0),
    ("fmul.f32", "float(2*float, i32 0)", (3.0, 1 + 2.0**-23), 3 + 2.0**-22),
    ("fmul.ftz.f32", "float(2*float, i32 1)", (TINY, 2.0**100), 0.0),
    ("mul.rn.ftz.f", F2, (TINY, 2.0**100), 0.0),
    ("div.rn.ftz.f", F2, (TINY, 2.0**-100), 0.0),
    ("fma.rn.ftz.f", F3, (TINY, 2.0**100, 0.0), 0.0),
    ("sqrt.rn.ftz.f", F1, (TINY,), 0.0),
    ("ceil.f", F1, (TINY,), 1.0),
    ("ceil.ftz.f", F1, (TINY,), 0.0),
    ("fabs.f", F1, (-TINY,), TINY),
    ("fabs.ftz.f", F1, (-TINY,), 0.0),
    ("fabs.f64", "double(double)", (-2.0,), 2.0),
    ("fmax.ftz.f", F2, (TINY, 0.0), 0.0),
    ("f2i.rp.ftz", "i32(float)", (TINY,), 0),
    ("f2i.rz", "i32(float)", (math.nan,), 0),
    ("add.rn.sat.f", F2, (0.75, 0.5), 1.0),
    ("saturate.f", F1, (-0.5,), 0.0),
    ("sqrt.f", F1, (6.25,), 2.5),
    ("fmin.f", F2, (math.nan, 2.0), 2.0),
    ("fmin.f", F2, (0.0, -0.0), -0.0),
    ("fmax.d", "double(2*double)", (-0.0, 0.0), 0.0),
    ("fmax.xorsign.abs.f", F2, (-3.0, 2.0), -3.0),
    ("fmin.nan.f16x2", f"{H2}(2*{H2})", (0x7E00_4000, 0x3C00_3C00), 0x7FFF_3C00),
    ("fmax.bf16", "bfloat(2*bfloat)", (0x4000, 0x4040), 0x4040),
    ("fmax.bf16", "i16(2*i16)", (0x4000, 0x4040), 0x4040),
    ("neg.bf16x2", I1, (0x4000_C040,), 0xC000_4040),
    ("fma.rn.f16", "half(3*half)", (2.0, 3.0, 0.5), 6.5),
    ("fma.rn.f16x2", f"{H2}(3*{H2})", (0x4000_4200, 0x4000_4000, 0x3C00_0000), 0x4500_4600),
    ("fma.rn.relu.f16", "half(3*half)", (2.0, -3.0, 0.5), 0.0),
    ("fma.rn.relu.bf16x2", f"{B2}(3*{B2})", (0x4000_C000, 0x4000_4000, 0), 0x4080_0000),
    ("d2i.hi", "i32(double)", (1 + 2.0**-52,), 0x3FF00000),
    ("d2i.lo", "i32(double)", (1 + 2.0**-52,), 1),
    ("lohi.i2d", "double(2*i32)", (1, 0x3FF00000), 1 + 2.0**-52),
    ("bitcast.f2i", "i32(float)", (1.0,), 0x3F800000),
    ("f2h.rn", "i16(float)", (1 / 3,), 0x3555),
    ("h2f", "float(i16)", (0xC100,), -2.5),
    ("f2f16.rz", "half(float)", (1.9999,), 2 - 2.0**-10),
    ("f2f16.rn.satfinite", "half(float)", (1e9,), 65504.0),
    ("f2bf16.rn", "bfloat(float)", (1 / 3,), 0x3EAB),
    ("f2bf16.rz", "bfloat(float)", (1 / 3,), 0x3EAA),
    ("ff2f16x2.rn", f"{H2}(2*float)", (1.0, 2.0), 0x3C00_4000),
    ("ff2bf16x2.rn.relu", f"{B2}(2*float)", (-1.0, 2.0), 0x0000_4000),
    ("f2tf32.rna", "i32(float)", (1 + 2.0**-11,), 0x3F802000),
    ("ff.to.e4m3x2.rn", "i16(2*float)", (1.0, 1e9), 0x387E),
    ("e5m2x2.to.f16x2.rn", f"{H2}(i16)", (0x3CC0,), 0x3C00_C000),
    ("abs.i", I1, (-5,), 5),
    ("min.i", I2, (-5, 3), -5),
    ("min.ui", I2, (-5, 3), 3),
    ("max.ll", L2, (-5, 3), 3),
    ("max.us", "i16(2*i16)", (-5, 3), -5),
    ("mulhi.i", I2, (-2, 3), -1),
    ("mulhi.ui", I2, (-2, 3), 2),
    ("mulhi.s", "i16(2*i16)", (-2, 3), -1),
    ("mulhi.ull", L2, (-2, 5), 4),
    ("mul24.i", I2, (0x01FFFFFF, 3), -3),
    ("sad.i", I3, (-2, 3, 10), 15),
    ("sad.ui", I3, (-2, 3, 10), 5),
    ("idp4a.s.u", I3, (0xFF010203, 0xFF010101, 1000), 751),
    ("idp2a.u.s", "i32(i32, i32, i1 1, i32)", (0x0002_0003, 0xFF05_0000, 100), 113),
    ("clz.ll", "i32(i64)", (1,), 63),
    ("popc.ll", "i32(i64)", (-1,), 64),
    ("brev32", I1, (3,), 0xC0000000),
    ("brev64", L1, (1,), 1 << 63),
    ("rotate.b32", I2, (0x80000001, 33), 3),
    ("rotate.b64", "i64(i64, i32)", (3 << 62, 1), 1 << 63 | 1),
    ("rotate.b64", "i64(i64, i32)", (5, 64), 5),
    ("rotate.right.b64", "i64(i64, i32)", (3, 65), 1 << 63 | 1),
    ("swap.lo.hi.b64", L1, (0x1_00000002,), 0x2_00000001),
    ("fshl.clamp.i32", I3, (1, 0x80000000, 1), 3),
    ("fshl.clamp.i32", I3, (1, 7, 40), 7),
    ("fshr.clamp.i32", I3, (1, 7, 40), 1),
    ("prmt", I3, (0x33221100, 0x77665544, 0x0527), 0x00552277),
    ("prmt.f4e", I3, (0x33221100, 0x77665544, 1), 0x44332211),
    ("prmt.rc8", I2, (0x33221100, 2), 0x22222222),
    ("flo.u.i64", "i32(i64, i1 0)", (1 << 40,), 40),
    ("flo.s.i32", "i32(i32, i1 1)", (-16,), 28),
    ("sext.wrap", I2, (0x80, 40), -128),
    ("zext.clamp", I2, (-1, 4), 15),
    ("bmsk.clamp", I2, (4, 8), 0xFF0),
    ("fns", I3, (0b101100, 0, 2), 3),
    ("move.double", "double(double)", (2.5,), 2.5),
]


@pytest.mark.parametrize(("name", "signature", "arguments", "result"), EXAMPLES)
def test_example(name, signature, arguments, result):
    check(name, signature, [arguments], lambda *_: result)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("sin.approx.f", math.sin),
        ("cos.approx.ftz.f", math.cos),
        ("ex2.approx.f", math.exp2),
        ("ex2.approx.ftz.f32", math.exp2),
        ("lg2.approx.f", math.log2),
        ("sqrt.approx.f", math.sqrt),
        ("rsqrt.approx.f", lambda x: x**-0.5),
        ("rcp.approx.ftz.f", lambda x: 1 / x),
        ("tanh.approx.f32", math.tanh),
    ],
)
def test_approximation(name, reference):
    values = np.uint32(evaluate(name, F1, [(0.7,), (2.9,)], is_exact=False)).view("f")
    assert values == pytest.approx([reference(0.7), reference(2.9)], rel=1e-3)


@pytest.mark.parametrize("name", ["div.approx.f", "div.full"])
def test_approximate_division(name):
    quotient = np.uint32(evaluate(name, F2, [(1.0, 3.0)], is_exact=False)).view("f")
    assert quotient == pytest.approx(1 / 3, rel=1e-6)


def test_rounded_products_and_sums_are_never_fused():
    source = declare_intrinsics("""
        define float @f(float %a, float %b, float %c) {
            %product = call contract float @llvm.nvvm.mul.rn.f(float %a, float %b)
            %sum = call contract float @llvm.nvvm.add.rn.f(float %product, float %c)
            ret float %sum
        }
    """)
    ptx = compiler.compile_ptx(source, options=["--use_fast_math"])
    assert "mul.rn.f32" in ptx
    assert "add.rn.f32" in ptx


@pytest.mark.parametrize(
    ("options", "instruction"), [([], "sqrt.rn.f32"), (["--use_fast_math"], "sqrt.approx.ftz.f32")]
)
def test_the_plain_square_root_follows_the_options(options, instruction):
    source = declare_intrinsics(function_calling("f", "sqrt.f", F1))
    assert instruction in compiler.compile_ptx(source, options=options)
