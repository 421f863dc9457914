"""Floating point, against exact arithmetic. Each target lacks different instructions for halves
and bfloats, and all must give the same correctly rounded results."""

import math
import operator
import random
import re
import struct
from dataclasses import dataclass
from fractions import Fraction

import pytest

from ptx.kernels import LEVELS, compiled, each, map_kernel, signed


@dataclass(frozen=True)
class Format:
    name: str
    suffix: str
    exponent_bits: int
    fraction_bits: int

    @property
    def sign(self):
        return 1 << (self.exponent_bits + self.fraction_bits)

    @property
    def infinity(self):
        return self.sign - (1 << self.fraction_bits)

    @property
    def least_exponent(self):
        return 2 - (1 << (self.exponent_bits - 1))

    def value(self, bits):
        exponent, digits = divmod(bits % self.sign, 1 << self.fraction_bits)
        digits += bool(exponent) << self.fraction_bits
        scale = Fraction(2) ** (max(exponent - 1, 0) + self.least_exponent - self.fraction_bits)
        return (-digits if bits & self.sign else digits) * scale

    def bits(self, number):
        size = abs(Fraction(number))
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        exponent -= size < Fraction(2) ** exponent
        exponent = max(exponent, self.least_exponent) if size else self.least_exponent
        digits = round(size / Fraction(2) ** (exponent - self.fraction_bits))
        bits = ((exponent - self.least_exponent) << self.fraction_bits) + digits
        return min(bits, self.infinity) | (self.sign if number < 0 else 0)

    def samples(self, count, seed):
        """Finite and not zero: half of them near 1, and half anywhere."""
        generator = random.Random(seed)
        one, step = self.bits(1), 1 << self.fraction_bits
        ranges = [(one - 4 * step, one + 4 * step), (1, self.infinity)]
        return [
            generator.randrange(*ranges[i % 2]) | generator.choice([0, self.sign])
            for i in range(count)
        ]


HALF = Format("half", "f16", 5, 10)
BFLOAT = Format("bfloat", "bf16", 8, 7)
FLOAT = Format("float", "f32", 8, 23)
DOUBLE = Format("double", "f64", 11, 52)

small_formats = pytest.mark.parametrize("form", [HALF, BFLOAT], ids=lambda form: form.name)
targets = pytest.mark.parametrize("target", ["sm_50", "sm_75", "sm_80", "sm_90"])

OPERATIONS = {
    "fadd": (2, operator.add),
    "fsub": (2, operator.sub),
    "fmul": (2, operator.mul),
    "fdiv": (2, operator.truediv),
    "minnum": (2, min),
    "maxnum": (2, max),
    "fma": (3, lambda a, b, c: a * b + c),
}


def operation_kernel(name, kind, suffix, count):
    names = ["%a", "%b", "%c"][:count]
    if name in ("fadd", "fsub", "fmul", "fdiv", "fneg"):
        return map_kernel(f"%r = {name} {kind} {', '.join(names)}", [kind] * count, kind)
    callee = f"{kind} @llvm.{name}.{suffix}"
    call = f"%r = call {callee}({', '.join(f'{kind} {name}' for name in names)})"
    return map_kernel(call, [kind] * count, kind, f"declare {callee}({', '.join([kind] * count)})")


def check(ir, cases, expected, target):
    for level in LEVELS:
        assert each(ir, cases, level, f"-arch={target}") == expected


@targets
@small_formats
@pytest.mark.parametrize("name", OPERATIONS)
def test_arithmetic(target, form, name):
    count, function = OPERATIONS[name]
    cases = list(zip(*(form.samples(64, seed) for seed in range(count)), strict=True))
    if name == "fma":
        # The product is a tie, which only the tiny addend breaks.
        tie = form.bits(Fraction(3, 2) * 512), form.bits(16) + 1
        cases += [(*tie, 1), (*tie, form.sign + 1)]
    expected = [form.bits(function(*map(form.value, case))) for case in cases]
    check(operation_kernel(name, form.name, form.suffix, count), cases, expected, target)

    def paired(column):
        return [low | high << 16 for low, high in zip(column, column[::-1], strict=True)]

    ir = operation_kernel(name, f"<2 x {form.name}>", f"v2{form.suffix}", count)
    pairs = list(zip(*map(paired, zip(*cases, strict=True)), strict=True))
    check(ir, pairs, paired(expected), target)


@targets
@small_formats
def test_signs_of_zero(target, form):
    cases = [(0, 0), (0, form.sign), (form.sign, 0), (form.sign, form.sign)]
    for name, signs in ("fadd", [0, 0, 0, 1]), ("fsub", [0, 0, 1, 0]), ("fmul", [0, 1, 1, 0]):
        ir = operation_kernel(name, form.name, form.suffix, 2)
        check(ir, cases, [sign * form.sign for sign in signs], target)


@targets
@small_formats
@pytest.mark.parametrize(("name", "function"), [("sqrt", math.sqrt), ("floor", math.floor)])
def test_root_and_rounding(target, form, name, function):
    inputs = [bits % form.sign for bits in form.samples(64, 0)]
    expected = [form.bits(function(form.value(bits))) for bits in inputs]
    check(
        operation_kernel(name, form.name, form.suffix, 1), [[a] for a in inputs], expected, target
    )


@targets
@small_formats
def test_comparison(target, form):
    one, two, nan = form.bits(1), form.bits(2), form.infinity + 1
    cases = [(one, two), (two, two), (two, one), (nan, one)]
    for name, expected in ("olt", [1, 0, 0, 0]), ("one", [1, 0, 1, 0]), ("uge", [0, 1, 1, 1]):
        ir = map_kernel(f"%r = fcmp {name} {form.name} %a, %b", [form.name] * 2, "i1")
        check(ir, cases, expected, target)


@targets
@small_formats
@pytest.mark.parametrize("wide", [FLOAT, DOUBLE], ids=lambda form: form.name)
def test_conversion_between_floats(target, form, wide):
    narrow = form.samples(32, 0)
    ir = map_kernel(f"%r = fpext {form.name} %a to {wide.name}", [form.name], wide.name)
    check(ir, [[a] for a in narrow], [wide.bits(form.value(a)) for a in narrow], target)

    ties = [wide.bits((form.value(a) + form.value(a - 1)) / 2) for a in narrow]
    inputs = [tie + step for tie in ties for step in (-1, 0, 1)]
    ir = map_kernel(f"%r = fptrunc {wide.name} %a to {form.name}", [wide.name], form.name)
    check(ir, [[a] for a in inputs], [form.bits(wide.value(a)) for a in inputs], target)
    (nan,) = each(ir, [[wide.infinity + 1]], f"-arch={target}")
    assert nan % form.sign > form.infinity


@targets
@small_formats
@pytest.mark.parametrize("width", [8, 16, 32, 64])
def test_conversion_with_integers(target, form, width):
    tie = (1 << (width - 2)) + (1 << max(width - 3 - form.fraction_bits, 0))
    inputs = [0, 1, 100, tie - 1, tie, tie + 1, 2**width - tie - 1, 2**width - 1]
    for name, read in ("sitofp", lambda a: signed(a, width)), ("uitofp", lambda a: a):
        ir = map_kernel(f"%r = {name} i{width} %a to {form.name}", [f"i{width}"], form.name)
        check(ir, [[a] for a in inputs], [form.bits(read(a)) for a in inputs], target)
    numbers = [0.5, -0.5, 2.75, -2.75, 100, -100]
    ir = map_kernel(f"%r = fptosi {form.name} %a to i{width}", [form.name], f"i{width}")
    check(ir, [[form.bits(n)] for n in numbers], [int(n) % 2**width for n in numbers], target)


@pytest.mark.parametrize("target", ["sm_50", "sm_90"])
@pytest.mark.parametrize("form", [HALF, BFLOAT, FLOAT, DOUBLE], ids=lambda form: form.name)
def test_negation_and_magnitude_change_only_the_sign(target, form):
    inputs = [0, 1, form.bits(3), form.infinity, form.infinity + 5]
    cases = [[a | sign] for a in inputs for sign in (0, form.sign)]
    negation = operation_kernel("fneg", form.name, form.suffix, 1)
    check(negation, cases, [a ^ form.sign for (a,) in cases], target)
    magnitude = operation_kernel("fabs", form.name, form.suffix, 1)
    check(magnitude, cases, [a % form.sign for (a,) in cases], target)


@targets
@pytest.mark.parametrize("form", [HALF, BFLOAT, FLOAT, DOUBLE], ids=lambda form: form.name)
def test_sign_operations_that_feed_arithmetic(target, form):
    kind = form.name
    body = f"""
        %size = call {kind} @llvm.fabs.{form.suffix}({kind} %a)
        %minus = fneg {kind} %b
        %r = fmul {kind} %size, %minus"""
    ir = map_kernel(body, [kind] * 2, kind, f"declare {kind} @llvm.fabs.{form.suffix}({kind})")
    cases = [(form.bits(-2), form.bits(3)), (form.bits(2), form.bits(-3))]
    check(ir, cases, [form.bits(-6), form.bits(6)], target)


@pytest.mark.parametrize("form", [FLOAT, DOUBLE], ids=lambda form: form.name)
def test_reciprocal(form):
    inputs = form.samples(64, 0)
    ir = map_kernel(f"%r = fdiv {form.name} 1.0, %a", [form.name], form.name)
    check(ir, [[a] for a in inputs], [form.bits(1 / form.value(a)) for a in inputs], "sm_75")
    assert "rcp.rn" in compiled(ir)


def test_approximate_reciprocal_root():
    body = "%root = call float @llvm.sqrt.f32(float %a)\n %r = fdiv float 1.0, %root"
    ir = map_kernel(body, ["float"], "float", "declare float @llvm.sqrt.f32(float)")
    (bits,) = each(ir, [[FLOAT.bits(10)]], "--use_fast_math")
    assert struct.unpack("<f", struct.pack("<I", bits))[0] == pytest.approx(10**-0.5, rel=1e-6)


def test_ptxas_may_not_fuse_what_the_input_keeps_apart():
    ir = map_kernel("%p = fmul float %a, %b\n %r = fadd float %p, %c", ["float"] * 3, "float")
    a = FLOAT.bits(1) + 1
    assert each(ir, [(a, a, FLOAT.sign + a + 1)], "-fma=0") == [0]
    assert not re.search(r"(add|mul)\.f32", compiled(ir, "-fma=0"))
