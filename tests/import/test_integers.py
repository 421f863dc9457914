"""Integers of every width: instructions and intrinsics."""

import functools
import itertools
import operator

import pytest

from harness.expressions import Case, check, integer_samples, signed

WIDTHS = [1, 2, 7, 8, 13, 16, 24, 32, 48, 64, 65, 128, 200]


def pairs(width):
    return itertools.product(integer_samples(width), repeat=2)


def reading(width, is_signed):
    return (lambda bits: signed(bits, width)) if is_signed else int


def bounds(width, is_signed):
    return (-(1 << width - 1), (1 << width - 1) - 1) if is_signed else (0, (1 << width) - 1)


def arithmetic_cases(width):
    kind = f"i{width}"

    def divide(a, b):
        quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        return quotient, a - quotient * b

    def division(is_signed, part):
        read = reading(width, is_signed)
        least = bounds(width, is_signed)[0]
        return lambda a, b: (
            None if not b or (read(a), read(b)) == (least, -1) else divide(read(a), read(b))[part]
        )

    functions = {
        "add": operator.add,
        "sub": operator.sub,
        "mul": operator.mul,
        "and": operator.and_,
        "or": operator.or_,
        "xor": operator.xor,
        "udiv": division(False, 0),
        "urem": division(False, 1),
        "sdiv": division(True, 0),
        "srem": division(True, 1),
        "shl": lambda a, b: a << b if b < width else None,
        "lshr": lambda a, b: a >> b if b < width else None,
        "ashr": lambda a, b: signed(a, width) >> b if b < width else None,
    }
    # Widening shows any stray bits above the result's own.
    return [
        Case(
            f"i{width + 9}",
            f"%t = {name} {kind} %a, %b\n%r = zext {kind} %t to i{width + 9}",
            lambda a, b, f=function: None if f(a, b) is None else f(a, b) % (1 << width),
        )
        for name, function in functions.items()
    ]


@pytest.mark.parametrize("width", WIDTHS)
def test_arithmetic(width):
    check([f"i{width}"] * 2, pairs(width), arithmetic_cases(width))


def test_arithmetic_on_many_limbs():
    rows = itertools.product(integer_samples(777)[-5:], [333, (1 << 700) - 12345])
    check(["i777"] * 2, rows, arithmetic_cases(777))


def test_wide_arithmetic_with_known_operands():
    extended = "%x = trunc i128 %a to i64\n%y = trunc i128 %b to i64\n"
    extended += "%p = sext i64 %x to i128\n%q = sext i64 %y to i128\n%r = mul i128 %p, %q"
    cases = [
        Case("i128", extended, lambda a, b: signed(a % 2**64, 64) * signed(b % 2**64, 64)),
        Case("i128", f"udiv i128 %a, {1 << 70}", lambda a, _: a >> 70),
        Case("i128", f"urem i128 %a, {1 << 70}", lambda a, _: a % (1 << 70)),
        Case("i128", "udiv i128 %a, 10", lambda a, _: a // 10),
        Case("i128", "add i128 %a, -5", lambda a, _: a - 5),
    ]
    check(["i128"] * 2, pairs(128), cases)


@pytest.mark.parametrize("width", WIDTHS)
def test_comparisons_and_extrema(width):
    kind = f"i{width}"
    cases = [
        Case("i1", f"icmp eq {kind} %a, %b", operator.eq),
        Case("i1", f"icmp ne {kind} %a, %b", operator.ne),
    ]
    for sign in "us":
        read = reading(width, sign == "s")

        def on_numbers(function, read=read):
            return lambda a, b: function(read(a), read(b))

        for name in "lt", "le", "gt", "ge":
            compare = on_numbers(getattr(operator, name))
            cases.append(Case("i1", f"icmp {sign}{name} {kind} %a, %b", compare))
        for extremum in min, max:
            call = f"call {kind} @llvm.{sign}{extremum.__name__}.{kind}({kind} %a, {kind} %b)"
            cases.append(Case(kind, call, on_numbers(extremum)))
        call = f"call i3 @llvm.{sign}cmp.i3.{kind}({kind} %a, {kind} %b)"
        cases.append(Case("i3", call, on_numbers(lambda a, b: (a > b) - (a < b))))
    check([kind] * 2, pairs(width), cases)


@pytest.mark.parametrize("width", WIDTHS)
def test_resizing(width):
    cases = []
    for other in WIDTHS:
        if other < width:
            cases.append(Case(f"i{other}", f"trunc i{width} %a to i{other}", int))
        elif other > width:
            cases.append(Case(f"i{other}", f"zext i{width} %a to i{other}", int))
            cases.append(Case(f"i{other}", f"sext i{width} %a to i{other}", reading(width, True)))
    check([f"i{width}"], zip(integer_samples(width)), cases)


@pytest.mark.parametrize("width", WIDTHS)
def test_overflow_and_saturation(width):
    kind = f"i{width}"

    def cases_of(sign, name):
        read = reading(width, sign == "s")
        low, high = bounds(width, sign == "s")

        def exact(a, b):
            return read(a) << b if name == "shl" else getattr(operator, name)(read(a), read(b))

        def saturated(a, b):
            return None if name == "shl" and b >= width else min(max(exact(a, b), low), high)

        operands = f"{kind}({kind} %a, {kind} %b)"
        if name != "mul":
            yield Case(kind, f"call {kind} @llvm.{sign}{name}.sat.{operands}", saturated)
        else:
            text = f"call {kind} @llvm.{sign}mulh.{operands}"
            yield Case(kind, text, lambda a, b: exact(a, b) >> width)
        if name != "shl":
            pair = f"{{{kind}, i1}}"
            text = f"%t = call {pair} @llvm.{sign}{name}.with.overflow.{operands}\n"
            text += f"%r = extractvalue {pair} %t, "
            yield Case(kind, text + "0", exact)
            yield Case("i1", text + "1", lambda a, b: not low <= exact(a, b) <= high)

    names = itertools.product("us", ["add", "sub", "mul", "shl"])
    check([kind] * 2, pairs(width), [case for name in names for case in cases_of(*name)])


@pytest.mark.parametrize("width", [*WIDTHS, 96])
def test_bit_intrinsics(width):
    kind = f"i{width}"

    def case(name, more, expected):
        return Case(kind, f"call {kind} @llvm.{name}.{kind}({kind} %a{more})", expected)

    cases = [
        case("ctpop", "", int.bit_count),
        case("ctlz", ", i1 false", lambda a: width - a.bit_length()),
        case("cttz", ", i1 false", lambda a: (a & -a).bit_length() - 1 if a else width),
        case("abs", ", i1 false", lambda a: abs(signed(a, width))),
        case("bitreverse", "", lambda a: int(f"{a:0{width}b}"[::-1], 2)),
    ]
    if width % 16 == 0:
        cases.append(case("bswap", "", lambda a: int.from_bytes(a.to_bytes(width // 8), "little")))
    check([kind], zip(integer_samples(width, 8)), cases)


@pytest.mark.parametrize("width", [1, 13, 32, 100])
def test_carryless_product(width):
    kind = f"i{width}"

    def product(a, b):
        return functools.reduce(operator.xor, (a * (b & 1 << bit) for bit in range(width)))

    call = f"call {kind} @llvm.clmul.{kind}({kind} %a, {kind} %b)"
    check([kind] * 2, pairs(width), [Case(kind, call, product)])


@pytest.mark.parametrize("width", WIDTHS)
def test_funnel_shifts(width):
    kind = f"i{width}"
    operands = f"{kind}({kind} %a, {kind} %b, {kind} %c)"
    cases = [
        Case(
            kind,
            f"call {kind} @llvm.fshl.{operands}",
            lambda a, b, c: (a << width | b) << c % width >> width,
        ),
        Case(
            kind,
            f"call {kind} @llvm.fshr.{operands}",
            lambda a, b, c: (a << width | b) >> c % width,
        ),
    ]
    samples = integer_samples(width)
    amounts = {*samples, width % (1 << width), width // 2}
    check(
        [kind] * 3,
        itertools.product(samples[-5:], samples[len(samples) // 2 :][:2], amounts),
        cases,
    )


def test_promises_change_no_result():
    cases = [
        Case("i32", "%t = shl i32 %a, 2\n%r = or disjoint i32 %t, 3", lambda a: a << 2 | 3),
        Case(
            "i64",
            "%t = add nsw i32 %a, -1\n%r = zext nneg i32 %t to i64",
            lambda a: a - 1 if 0 < a < 2**31 else None,
        ),
        Case("i32", "freeze i32 %a", int),
        Case("i32", "%t = freeze i32 undef\n%r = sub i32 %t, %t", lambda _: 0),
        Case("i32", "%t = zext i5 undef to i32\n%r = lshr i32 %t, 5", lambda _: 0),
        Case("i32", "call i32 @llvm.expect.i32(i32 %a, i32 1)", int),
        Case("i1", "call i1 @llvm.is.constant.i32(i32 %a)", lambda _: 0),
        Case("i1", "call i1 @llvm.is.constant.i32(i32 4)", lambda _: 1),
    ]
    check(["i32"], zip(integer_samples(32)), cases)
