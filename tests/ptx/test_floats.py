"""Floating point, against exact arithmetic. Each target lacks different instructions for halves
and bfloats, and all must give the same correctly rounded results."""

import itertools
import math
import operator
import random
import re
from fractions import Fraction

import pytest

from harness.exact_floats import BFLOAT, DOUBLE, FLOAT, FORMATS, HALF
from harness.expressions import Case, check, declare_intrinsics, join, lanewise, signed
from ptx.kernels import compiled

small_formats = pytest.mark.parametrize("form", [HALF, BFLOAT], ids=lambda form: form.name)
targets = pytest.mark.parametrize("options", [[f"-arch=sm_{n}"] for n in (50, 75, 80, 90)], ids=str)


def ordinary_numbers(form, count, seed):
    """Finite and not zero: half of them near 1, and half anywhere."""
    generator = random.Random(seed)
    one, step = form.bits(1), 1 << form.fraction_bits
    ranges = [(one - 4 * step, one + 4 * step), (1, form.infinity)]
    return [
        generator.randrange(*ranges[i % 2]) | generator.choice([0, form.sign]) for i in range(count)
    ]


@targets
@small_formats
@pytest.mark.parametrize("lanes", [1, 2])
def test_arithmetic(options, form, lanes):
    kind = form.name if lanes == 1 else f"<2 x {form.name}>"

    def call(name, operands):
        arguments = ", ".join(f"{kind} %{operand}" for operand in operands)
        return f"call {kind} @llvm.{name}.{'v2' * (lanes - 1)}{form.suffix}({arguments})"

    size = f"%t = {call('fabs', 'a')}\n"
    functions = {
        f"fadd {kind} %a, %b": lambda a, b, _: a + b,
        f"fsub {kind} %a, %b": lambda a, b, _: a - b,
        f"fmul {kind} %a, %b": lambda a, b, _: a * b,
        f"fdiv {kind} %a, %b": lambda a, b, _: a / b,
        f"{size}%n = fneg {kind} %b\n%r = fmul {kind} %t, %n": lambda a, b, _: abs(a) * -b,
        f"{size}%r = {call('sqrt', 't')}": lambda a, *_: math.sqrt(abs(a)),
        call("floor", "a"): lambda a, *_: math.floor(a),
        call("minnum", "ab"): lambda a, b, _: min(a, b),
        call("maxnum", "ab"): lambda a, b, _: max(a, b),
        call("fma", "abc"): lambda a, b, c: a * b + c,
    }

    def rounded(function):
        return lambda *row: form.bits(function(*(Fraction(form.value(bits)) for bits in row)))

    rows = list(zip(*(ordinary_numbers(form, 64, seed) for seed in range(3)), strict=True))
    # The product is a tie, which only the tiny addend breaks.
    tie = form.bits(768), form.bits(16) + 1
    rows += [(*tie, 1), (*tie, form.sign + 1)]
    if lanes == 2:
        pairs = zip(rows, reversed(rows), strict=True)
        rows = [[join(both, 16) for both in zip(*pair, strict=True)] for pair in pairs]
    cases = [Case(kind, text, lanewise(kind, kind, rounded(f))) for text, f in functions.items()]
    check([kind] * 3, rows, cases, options=options)


@targets
@small_formats
def test_zeros_and_comparisons(options, form):
    def case(result, name, function):
        return Case(
            result, f"{name} {form.name} %a, %b", lambda *row: function(*map(form.value, row))
        )

    cases = [
        case(
            form.name, f"f{name}", lambda a, b, name=name: form.bits(getattr(operator, name)(a, b))
        )
        for name in ("add", "sub", "mul")
    ]
    cases.append(case("i1", "fcmp olt", operator.lt))
    cases.append(case("i1", "fcmp one", lambda a, b: a < b or a > b))
    cases.append(case("i1", "fcmp uge", lambda a, b: not a < b))
    numbers = [0, form.sign, form.bits(1), form.bits(2), form.infinity + 1]
    check([form.name] * 2, itertools.product(numbers, repeat=2), cases, options=options)


@targets
@small_formats
@pytest.mark.parametrize("wide", [FLOAT, DOUBLE], ids=lambda form: form.name)
def test_conversion_between_floats(options, form, wide):
    narrow = ordinary_numbers(form, 32, 0)
    ties = [wide.bits((form.value(a) + form.value(a - 1)) / 2) for a in narrow]
    rows = [(a, tie + step) for a, tie in zip(narrow, ties, strict=True) for step in (-1, 0, 1)]
    there, back = f"{form.name} %a to {wide.name}", f"{wide.name} %b to {form.name}"
    cases = [
        Case(wide.name, f"fpext {there}", lambda a, _: wide.bits(form.value(a))),
        Case(form.name, f"fptrunc {back}", lambda _, b: form.bits(wide.value(b))),
    ]
    check([form.name, wide.name], [*rows, (form.nan, wide.infinity + 1)], cases, options=options)


@targets
@small_formats
@pytest.mark.parametrize("width", [8, 16, 32, 64])
def test_conversion_with_integers(options, form, width):
    kind, real = f"i{width}", form.name
    tie = (1 << (width - 2)) + (1 << max(width - 3 - form.fraction_bits, 0))
    integers = [0, 1, 100, tie - 1, tie, tie + 1, 2**width - tie - 1, 2**width - 1]
    numbers = map(form.bits, [0.5, -0.5, 2.75, -2.75, 100, -100, 1, 127])
    cases = [
        Case(real, f"sitofp {kind} %a to {real}", lambda a, _: form.bits(signed(a, width))),
        Case(real, f"uitofp {kind} %a to {real}", lambda a, _: form.bits(a)),
        Case(kind, f"fptosi {real} %b to {kind}", lambda _, b: int(form.value(b))),
    ]
    check([kind, real], zip(integers, numbers, strict=True), cases, options=options)


@pytest.mark.parametrize("form", FORMATS.values(), ids=FORMATS)
def test_negation_and_magnitude_change_only_the_sign(form):
    kind, bits = form.name, f"i{form.width}"
    as_bits = f"\n%r = bitcast {kind} %t to {bits}"
    magnitude = f"%t = call {kind} @llvm.fabs.{form.suffix}({kind} %a)"
    cases = [
        Case(bits, f"%t = fneg {kind} %a{as_bits}", lambda a: a ^ form.sign),
        Case(bits, magnitude + as_bits, lambda a: a % form.sign),
    ]
    inputs = [0, 1, form.bits(3), form.infinity, form.infinity + 5]
    check([kind], [(a | sign,) for a in inputs for sign in (0, form.sign)], cases)


def function_of_floats(body):
    return declare_intrinsics(
        f"define float @f(float %a, float %b, float %c) {{\n{body}\nret float %r\n}}"
    )


def test_a_negation_that_feeds_arithmetic_can_be_folded_by_ptxas():
    body = "%n = fneg float %a\n%r = call float @llvm.fma.f32(float %n, float %b, float %c)"
    assert "neg.f32" in compiled(function_of_floats(body))


@pytest.mark.parametrize("form", [FLOAT, DOUBLE], ids=lambda form: form.name)
def test_reciprocal(form):
    text = f"fdiv {form.name} 1.0, %a"
    case = Case(form.name, text, lambda a: form.bits(1 / Fraction(form.value(a))))
    check([form.name], zip(ordinary_numbers(form, 64, 0)), [case])


def test_approximate_reciprocal_root():
    body = "%root = call float @llvm.sqrt.f32(float %a)\n%inverse = fdiv float 1.0, %root\n"
    rounded = body + "%scaled = fmul float %inverse, 1.0e5\n%r = fptosi float %scaled to i32"
    case = Case("i32", rounded, lambda a: int(1e5 / math.sqrt(FLOAT.value(a))))
    check(["float"], [(FLOAT.bits(10),)], [case], options=["--use_fast_math"])
    ir = function_of_floats(body + "%r = fadd float %inverse, %b")
    assert "rsqrt.approx" in compiled(ir, "--use_fast_math")


def test_ptxas_may_not_fuse_what_the_input_keeps_apart():
    body = "%p = fmul float %a, %b\n%r = fadd float %p, %c"
    a = FLOAT.bits(1) + 1
    check(["float"] * 3, [(a, a, FLOAT.sign + a + 1)], [Case("float", body, lambda *_: 0)])
    assert not re.search(r"(add|mul)\.f32", compiled(function_of_floats(body), "-fma=0"))
