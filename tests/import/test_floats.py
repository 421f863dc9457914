"""Floats of every format: instructions, conversions, intrinsics and options."""

import itertools
import math
import operator
from fractions import Fraction

import pytest

from harness import compiler, device
from harness.exact_floats import DOUBLE, FLOAT, FORMATS, HALF
from harness.expressions import (
    Case,
    assert_stores,
    check,
    declare_intrinsics,
    integer_samples,
    lanewise,
    modules,
    random_rows,
    results,
    signed,
)

each_format = pytest.mark.parametrize("form", FORMATS.values(), ids=FORMATS)
UNFUSED = ["-fma=0"]


def on_values(form, function):
    """Rounding a double's result again is harmless for one operation on a narrower format."""
    return lambda *operands: form.bits(function(*map(form.value, operands)))


def intrinsic(form, name, count=1):
    operands = ", ".join(f"{form.name} %{letter}" for letter in "abc"[:count])
    return f"call {form.name} @llvm.{name}.{form.suffix}({operands})"


def divide(a, b):
    if b:
        return a / b
    return math.nan if not a or math.isnan(a) else math.copysign(math.inf, a) * math.copysign(1, b)


def extremum(choose, passes_nan):
    def function(a, b):
        if math.isnan(a) or math.isnan(b):
            return math.nan if passes_nan else b if math.isnan(a) else a
        return choose(a, b, key=lambda number: (number, math.copysign(1, number)))

    return function


def to_whole(function):
    return lambda a: math.copysign(function(a), a) if math.isfinite(a) else a


def half_away(a):
    return math.floor(abs(Fraction(a)) + Fraction(1, 2)) * (-1 if a < 0 else 1)


def quiet_samples(form):
    return [bits for bits in form.samples(3) if bits == form.nan or not form.is_nan(bits)]


@each_format
def test_binary_operations(form):
    kind = form.name
    instructions = {
        "fadd": operator.add,
        "fsub": operator.sub,
        "fmul": operator.mul,
        "fdiv": divide,
    }
    intrinsics = {
        "minimumnum": extremum(min, False),
        "maximumnum": extremum(max, False),
        "minimum": extremum(min, True),
        "maximum": extremum(max, True),
        "copysign": math.copysign,
    }
    cases = [Case(kind, f"{n} {kind} %a, %b", on_values(form, f)) for n, f in instructions.items()]
    cases += [Case(kind, intrinsic(form, n, 2), on_values(form, f)) for n, f in intrinsics.items()]
    check([kind] * 2, itertools.product(quiet_samples(form), repeat=2), cases)


@each_format
def test_comparisons(form):
    names = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true"

    def outcome(a, b):
        a, b = form.value(a), form.value(b)
        return 1 if a == b else 2 if a > b else 4 if a < b else 8

    cases = [
        Case("i1", f"fcmp {name} {form.name} %a, %b", lambda a, b, n=number: n & outcome(a, b) > 0)
        for number, name in enumerate(names.split())
    ]
    check([form.name] * 2, itertools.product(form.samples(0)[::2], repeat=2), cases)


@each_format
def test_unary_operations(form):
    kind = form.name
    functions = {
        "fabs": abs,
        "sqrt": lambda a: math.nan if a < 0 else math.sqrt(a),
        "canonicalize": float,
        "arithmetic.fence": float,
        "floor": to_whole(math.floor),
        "ceil": to_whole(math.ceil),
        "trunc": to_whole(math.trunc),
        "rint": to_whole(round),
        "nearbyint": to_whole(round),
        "roundeven": to_whole(round),
        "round": to_whole(half_away),
    }
    cases = [Case(kind, intrinsic(form, n), on_values(form, f)) for n, f in functions.items()]
    cases.append(Case(kind, f"fneg {kind} %a", lambda a: a ^ form.sign))
    for name, function in ("lround", half_away), ("llrint", round):
        cases.append(
            Case(
                "i64",
                f"call i64 @llvm.{name}.i64.{form.suffix}({kind} %a)",
                lambda a, f=function: f(form.value(a)) if abs(form.value(a)) < 2**63 else None,
            )
        )
    for other in FORMATS.values():
        if other.width != form.width:
            text = f"{'fpext' if other.width > form.width else 'fptrunc'} {kind} %a to {other.name}"
            cases.append(Case(other.name, text, lambda a, to=other: to.bits(form.value(a))))
    check([kind], zip(form.samples(60)), cases)


@each_format
def test_canonicalize_quiets_a_nan(form):
    integer = f"i{form.width}"
    text = f"%t = {intrinsic(form, 'canonicalize')}\n%r = bitcast {form.name} %t to {integer}"
    quiet = (form.infinity & -form.infinity) >> 1
    rows = [(form.infinity | 5,), (form.sign | form.infinity | quiet | 1,)]
    check([form.name], rows, [Case(integer, text, lambda a: a | quiet)])


@each_format
def test_taking_numbers_apart(form):
    kind = form.name

    def field(name, pair, index):
        return f"%t = call {pair} @llvm.{name}({kind} %a)\n%r = extractvalue {pair} %t, {index}"

    def class_bit(a):
        magnitude = a & ~form.sign
        if form.is_nan(a):
            return magnitude >> form.fraction_bits - 1 & 1
        rank = sum(magnitude >= start for start in (1, 1 << form.fraction_bits, form.infinity))
        return 5 - rank if a & form.sign else 6 + rank

    frexp = f"frexp.{form.suffix}.i32", f"{{{kind}, i32}}"
    modf = f"modf.{form.suffix}", f"{{{kind}, {kind}}}"
    cases = [
        Case(kind, field(*frexp, 0), on_values(form, lambda a: math.frexp(a)[0])),
        Case("i32", field(*frexp, 1), lambda a: math.frexp(form.value(a))[1]),
        Case(kind, field(*modf, 0), on_values(form, lambda a: math.modf(a)[0])),
        Case(kind, field(*modf, 1), on_values(form, lambda a: math.modf(a)[1])),
    ]
    for mask in *(1 << bit for bit in range(10)), 0, 3, 0x1F8, 0x204, 0x2A9, 0x3C3, 0x3FF:
        call = f"call i1 @llvm.is.fpclass.{form.suffix}({kind} %a, i32 {mask})"
        cases.append(Case("i1", call, lambda a, mask=mask: mask >> class_bit(a) & 1))
    check([kind], zip([*form.samples(20), form.infinity + 1, form.sign | form.nan]), cases)


@each_format
def test_ldexp(form):
    def expected(a, b):
        if not form.is_finite(a) or not form.value(a):
            return a
        return form.bits(
            Fraction(form.value(a)) * Fraction(2) ** max(min(signed(b, 32), 9999), -9999)
        )

    span = 2 * form.bias + form.fraction_bits
    sizes = [0, 1, form.bias, form.bias + form.fraction_bits - 1, span - 1, span + 1, 2**31 - 1]
    exponents = [sign * size % 2**32 for size in sizes for sign in (1, -1)]
    call = f"call {form.name} @llvm.ldexp.{form.suffix}.i32({form.name} %a, i32 %b)"
    rows = itertools.product(form.samples(6), exponents)
    check([form.name, "i32"], rows, [Case(form.name, call, expected)])


@pytest.mark.parametrize("width", [1, 5, 8, 24, 32, 64, 65, 128, 1100])
def test_integers_to_floats(width):
    cases = []
    for form in FORMATS.values():
        cases.append(Case(form.name, f"uitofp i{width} %a to {form.name}", form.bits))
        cases.append(
            Case(
                form.name,
                f"sitofp i{width} %a to {form.name}",
                lambda a, form=form: form.bits(signed(a, width)),
            )
        )
    # Halfway between two floats, and as near to it as can be.
    top = max(width - 2, 0)
    ties = [(1 << top) + (1 << top >> form.fraction_bits + 1) for form in FORMATS.values()]
    samples = [*integer_samples(width, 8), *(tie + step for tie in ties for step in (-1, 0, 1))]
    check([f"i{width}"], [(sample % (1 << width),) for sample in samples], cases)


@each_format
def test_floats_to_integers(form):
    def cases_of(width, sign):
        low, high = (
            (0, 2**width - 1) if sign == "u" else (-(2 ** (width - 1)), 2 ** (width - 1) - 1)
        )

        def saturated(a):
            return 0 if form.is_nan(a) else int(min(max(form.value(a), low), high))

        def plain(a):
            return saturated(a) if low - 1 < form.value(a) < high + 1 else None

        call = f"call i{width} @llvm.fpto{sign}i.sat.i{width}.{form.suffix}({form.name} %a)"
        yield Case(f"i{width}", call, saturated)
        yield Case(f"i{width}", f"fpto{sign}i {form.name} %a to i{width}", plain)

    widths = [1, 5, 8, 32, 48, 64, 100, 128]
    powers = [
        form.bits(sign * 2 ** (width - less))
        for width in widths
        for less in (0, 1)
        for sign in (1, -1)
    ]
    cases = [case for width in widths for sign in "us" for case in cases_of(width, sign)]
    check([form.name], zip([*form.samples(20), *powers, *(bits - 1 for bits in powers)]), cases)


@each_format
@pytest.mark.parametrize("lanes", [2, 5])
def test_vectors(form, lanes):
    kind = f"<{lanes} x {form.name}>"
    suffix = f"v{lanes}{form.suffix}"

    def fused(a, b, c):
        if not all(map(math.isfinite, (a, b))):
            return a * b + c
        return (Fraction(a) * Fraction(b) + Fraction(c) or a * b + c) if math.isfinite(c) else c

    functions = {
        f"fadd {kind} %a, %b": lambda a, b, _: a + b,
        f"fsub {kind} %a, %b": lambda a, b, _: a - b,
        f"fmul {kind} %a, %b": lambda a, b, _: a * b,
        f"fdiv {kind} %a, %b": lambda a, b, _: divide(a, b),
        f"fneg {kind} %c": lambda _a, _b, c: -c,
        f"call {kind} @llvm.fabs.{suffix}({kind} %c)": lambda _a, _b, c: abs(c),
        f"call {kind} @llvm.round.{suffix}({kind} %c)": lambda _a, _b, c: to_whole(half_away)(c),
        f"call {kind} @llvm.fma.{suffix}({kind} %a, {kind} %b, {kind} %c)": fused,
    }
    cases = [Case(kind, t, lanewise(kind, kind, on_values(form, f))) for t, f in functions.items()]
    check([kind] * 3, random_rows([kind] * 3), cases, options=UNFUSED)


def test_half_conversion_intrinsics_and_known_powers():
    to_half = "call i16 @llvm.convert.to.fp16.f64(double %a)"
    back = f"%t = {to_half}\n%r = call float @llvm.convert.from.fp16.f32(i16 %t)"
    cases = [
        Case("i16", to_half, lambda a: HALF.bits(DOUBLE.value(a))),
        Case("float", back, lambda a: FLOAT.bits(HALF.value(HALF.bits(DOUBLE.value(a))))),
    ]
    for power in 0, 1, 2, -2:
        call = f"call double @llvm.powi.f64.i32(double %a, i32 {power})"
        cases.append(
            Case(
                "double", call, on_values(DOUBLE, lambda a, n=power: 1 / (a * a) if n < 0 else a**n)
            )
        )
    check(["double"], [(DOUBLE.bits(number),) for number in (0.375, -3.0, 2049.0, 1e5)], cases)


@pytest.mark.parametrize(("form", "tolerance"), [(HALF, 1e-3), (FLOAT, 1e-6), (DOUBLE, 1e-15)])
def test_maths_goes_to_libdevice(form, tolerance):
    kind = form.name
    unary = "sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10"
    calls = [(name, f"{kind} %a", getattr(math, name)(0.75)) for name in unary.split()]
    calls.append(("exp10", f"{kind} %a", 10**0.75))
    calls.append(("pow", f"{kind} %a, {kind} 2.5", 0.75**2.5))
    calls.append(("atan2", f"{kind} %a, {kind} 2.5", math.atan2(0.75, 2.5)))
    calls.append(("powi", f"{kind} %a, i32 %n", 0.75**3))
    lines = ["define ptx_kernel void @test(ptr %out, double %x, i32 %n) {"]
    lines.append(f"%a = {'bitcast' if form is DOUBLE else 'fptrunc'} double %x to {kind}")
    lines += [
        f"%{name} = call {kind} @llvm.{name}.{form.suffix}({list_})" for name, list_, _ in calls
    ]
    lines.append(f"%both = call {{{kind}, {kind}}} @llvm.sincos.{form.suffix}({kind} %a)")
    lines.append(f"%second = extractvalue {{{kind}, {kind}}} %both, 1")
    lines.append(results(kind, "%second", *(f"%{name}" for name, _, _ in calls)) + "\nret void\n}")
    expected = [math.cos(0.75), *(value for _, _, value in calls)]
    code = {16: "e", 32: "f", 64: "d"}[form.width]
    for module in modules(declare_intrinsics("\n".join(lines)), compiler.libdevice()):
        with device.Buffer.pack(code, [0] * len(expected)) as out:
            module.launch("test", out, device.f64(0.75), device.u32(3))
            assert out.read(code) == pytest.approx(expected, rel=tolerance)


# (1 + 2^-12)^2 needs one bit more than a float has, which only a fused sum keeps.
NEARLY_ONE = "%n = add i32 %zero, 1065355264\n%x = bitcast i32 %n to float\n"
SUM = "%p = fmul {0} float %x, %x\n%r = fadd {0} float %p, -1.0"
MULTIPLY_ADD = "%r = call float @llvm.fmuladd.f32(float %x, float %x, float -1.0)"


@pytest.mark.parametrize(
    ("text", "options", "is_fused"),
    [
        (SUM.format(""), [], False),
        (SUM.format("contract"), UNFUSED, False),
        (MULTIPLY_ADD, [], True),
        (MULTIPLY_ADD, UNFUSED, False),
    ],
)
def test_contraction(text, options, is_fused):
    expected = 2**-11 + (2**-24 if is_fused else 0)
    assert_stores(NEARLY_ONE + text + results("float", "%r"), [expected], code="f", options=options)


@pytest.mark.parametrize(
    ("attribute", "options", "flushes"),
    [
        ("ieee", [], False),
        ("ieee", ["-ftz=1"], True),
        ("preserve-sign", [], True),
        ("preserve-sign", ["-ftz=0"], False),
    ],
)
def test_flushing(attribute, options, flushes):
    top = f"""define float @twice(float %x) noinline "denormal-fp-math-f32"="{attribute}" {{
        %r = fadd float %x, %x
        ret float %r
    }}"""
    case = Case("float", "call float @twice(float %a)", lambda a: 0 if flushes else 2 * a)
    check(["float"], [(5,)], [case], top=top, options=options)


@pytest.mark.parametrize(
    ("flags", "accuracy", "options", "division", "root"),
    [
        ("", "", [], "div.rn", "sqrt.rn"),
        ("", "", ["-prec-div=0", "-prec-sqrt=0"], "div.full", "sqrt.approx"),
        ("", ", !fpmath !{float 2.5}", [], "div.full", "sqrt.approx"),
        ("", ", !fpmath !{float 1.0}", [], "div.rn", "sqrt.rn"),
        ("afn", "", [], "div.approx", "sqrt.approx"),
        ("afn", "", ["-prec-div=1", "-prec-sqrt=1"], "div.rn", "sqrt.rn"),
    ],
)
def test_precision(flags, accuracy, options, division, root):
    source = f"""declare float @llvm.sqrt.f32(float)
    define float @f(float %a, float %b) {{
        %q = fdiv {flags} float %a, %b{accuracy}
        %r = call {flags} float @llvm.sqrt.f32(float %q){accuracy}
        ret float %r
    }}"""
    ptx = compiler.compile_ptx(source, options=options)
    assert f"{division}.f32" in ptx
    assert f"{root}.f32" in ptx
