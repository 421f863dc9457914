"""Kinds of miscompile that users of other compilers for PTX have reported."""

import itertools
import math
import operator

import pytest

from harness import device
from harness.exact_floats import DOUBLE, FLOAT, FORMATS
from harness.expressions import (
    Case,
    assert_stores,
    check,
    integer_samples,
    lanewise,
    modules,
    random_rows,
    results,
    signed,
)


@pytest.mark.parametrize("width", [4, 24, 48, 65])
def test_odd_widths_as_parameters_results_and_in_memory(width):
    kind = f"i{width}"
    source = f"""
    define signext {kind} @halve({kind} signext %a) noinline {{
        %r = ashr {kind} %a, 1
        ret {kind} %r
    }}
    define ptx_kernel void @test(ptr %out, {kind} %a) {{
        %r = call signext {kind} @halve({kind} signext %a)
        store {kind} %r, ptr %out
        ret void
    }}"""
    size = (width + 7) // 8
    for module in modules(source):
        for a in integer_samples(width):
            with device.Buffer.of(b"\xaa" * 16) as out:
                # The padding of the parameter is not zero.
                module.launch("test", out, (a - (1 << width)).to_bytes(16, "little", signed=True))
                halved = (signed(a, width) >> 1) % (1 << width)
                assert out.bytes() == halved.to_bytes(size, "little") + b"\xaa" * (16 - size)


def test_high_bits_of_narrow_integers_are_defined():
    def after_sum(text):
        return f"%t = add i8 %a, %b\n%r = {text}"

    flag = "%t = icmp ult i8 %a, %b\n"
    stored = flag + "%p = alloca i8\nstore volatile i1 %t, ptr %p\n%r = load volatile i8, ptr %p"
    cases = [
        Case("i1", after_sum("icmp ult i8 %t, 10"), lambda a, b: (a + b) % 256 < 10),
        Case("i8", after_sum("udiv i8 %t, 3"), lambda a, b: (a + b) % 256 // 3),
        Case("i8", after_sum("sdiv i8 %t, 3"), lambda a, b: int(signed((a + b) % 256, 8) / 3)),
        Case("i8", after_sum("lshr i8 %t, 1"), lambda a, b: (a + b) % 256 >> 1),
        Case("i8", after_sum("ashr i8 %t, 1"), lambda a, b: signed((a + b) % 256, 8) >> 1),
        Case("float", flag + "%r = sitofp i1 %t to float", lambda a, b: FLOAT.bits(-(a < b))),
        Case("i8", stored, operator.lt),
    ]
    check(["i8"] * 2, itertools.product(integer_samples(8), repeat=2), cases)


def test_i128_division_and_conversions():
    def round_trip(a, _):
        rounded = int(DOUBLE.value(DOUBLE.bits(a)))
        return rounded if rounded < 2**128 else None

    divisor = "%n = trunc i128 %b to i7\n%s = zext i7 %n to i128\n"
    divisor += "%t = lshr i128 %b, %s\n%d = or i128 %t, 1\n"
    cases = [
        Case("i128", divisor + "%r = udiv i128 %a, %d", lambda a, b: a // (b >> b % 128 | 1)),
        Case("i128", divisor + "%r = urem i128 %a, %d", lambda a, b: a % (b >> b % 128 | 1)),
        Case("float", "sitofp i128 %a to float", lambda a, _: FLOAT.bits(signed(a, 128))),
        Case("i128", "%t = uitofp i128 %a to double\n%r = fptoui double %t to i128", round_trip),
    ]
    check(["i128"] * 2, random_rows(["i128"] * 2, 200), cases)


@pytest.mark.parametrize("form", FORMATS.values(), ids=FORMATS)
def test_frem_is_exact(form):
    def fmod(a, b):
        a, b = form.value(a), form.value(b)
        return form.bits(math.fmod(a, b) if b and not math.isinf(a) else math.nan)

    rows = [*itertools.product(form.samples(0), repeat=2), *random_rows([form.name] * 2, 100)]
    check([form.name] * 2, rows, [Case(form.name, f"frem {form.name} %a, %b", fmod)])


@pytest.mark.parametrize("lanes", [2, 3, 4])
def test_small_vectors_as_arguments_and_in_compares(lanes):
    kind, mask = f"<{lanes} x i8>", f"<{lanes} x i1>"
    top = f"""define {mask} @less({kind} %a, {kind} %b) noinline {{
        %r = icmp slt {kind} %a, %b
        ret {mask} %r
    }}"""
    less = lanewise(kind, mask, lambda a, b: signed(a, 8) < signed(b, 8))
    cases = [
        Case(mask, f"call {mask} @less({kind} %a, {kind} %b)", less),
        Case(mask, f"icmp ugt {kind} %a, %b", lanewise(kind, mask, operator.gt)),
    ]
    check([kind] * 2, random_rows([kind] * 2), cases, top=top)


@pytest.mark.parametrize("kind", ["i128", "<4 x float>", "<16 x i8>", "<8 x half>", "{i64, ptr}"])
@pytest.mark.parametrize("offset", [1, 2, 4, 8])
def test_under_aligned_wide_accesses(kind, offset):
    contents = "".join(f"\\{byte:02x}" for byte in range(32))
    body = f"""
    %offset = add i32 %zero, {offset}
    %from = getelementptr i8, ptr @bytes, i32 %offset
    %to = getelementptr i8, ptr %out, i32 %offset
    %value = load {kind}, ptr %from, align {offset}
    store {kind} %value, ptr %to, align {offset}"""
    expected = [byte if offset <= byte < offset + 16 else 0 for byte in range(32)]
    assert_stores(
        body, expected, code="B", top=f'@bytes = global [32 x i8] c"{contents}", align 16'
    )


@pytest.mark.parametrize("extension", ["zext", "sext"])
def test_neighbouring_loads_whose_index_wraps(extension):
    numbers = ", ".join(f"i32 {number}" for number in range(256))
    last, middle = (255, 0) if extension == "zext" else (127, 128)
    body = f"""
    %base = getelementptr i32, ptr @numbers, i32 {middle}
    %narrow = trunc i32 %zero to i8
    %i = add i8 %narrow, {signed(last, 8)}
    %j = add i8 %i, 1
    %i.64 = {extension} i8 %i to i64
    %j.64 = {extension} i8 %j to i64
    %p = getelementptr inbounds i32, ptr %base, i64 %i.64
    %q = getelementptr inbounds i32, ptr %base, i64 %j.64
    %a = load i32, ptr %p, align 8
    %b = load i32, ptr %q"""
    top = f"@padded = global {{i32, [256 x i32]}} {{i32 0, [256 x i32] [{numbers}]}}, align 16\n"
    top += "@numbers = internal alias i32, ptr getelementptr (i32, ptr @padded, i32 1)"
    assert_stores(body + results("i32", "%a", "%b"), [255, 0], top=top)


@pytest.mark.parametrize("inlining", ["noinline", "alwaysinline"])
@pytest.mark.parametrize("callee", ["@change", "%pointer"])
def test_byval_is_the_callees_own_copy(inlining, callee):
    top = f"""
    %S = type {{i8, i8, i32}}
    @pointer = global ptr @change
    define void @increment(ptr %p) noinline {{
        %old = load i32, ptr %p
        %new = add i32 %old, 1
        store i32 %new, ptr %p
        ret void
    }}
    define i32 @change(i8 %first, ptr byval(%S) align 16 %s, ptr %original) {inlining} {{
        store %S {{i8 0, i8 0, i32 50}}, ptr %original
        %field = getelementptr %S, ptr %s, i32 0, i32 2
        call void @increment(ptr %field)
        %r = load i32, ptr %field
        ret i32 %r
    }}"""
    body = f"""
    %s = alloca %S, align 16
    store %S {{i8 1, i8 2, i32 7}}, ptr %s
    %pointer = load ptr, ptr @pointer
    %a = call i32 {callee}(i8 0, ptr byval(%S) align 16 %s, ptr %s)
    %field = getelementptr %S, ptr %s, i32 0, i32 2
    %b = load i32, ptr %field"""
    assert_stores(body + results("i32", "%a", "%b"), [8, 50], top=top)


@pytest.mark.parametrize("inlining", ["noinline", "alwaysinline"])
def test_variadic_caller_and_callee_agree(inlining):
    top = f"""define void @unpack(ptr %out, ...) {inlining} {{
        %list = alloca ptr
        %copy = alloca ptr
        call void @llvm.va_start.p0(ptr %list)
        %start = load ptr, ptr %list
        %byte = va_arg ptr %list, i8
        %real = va_arg ptr %list, double
        call void @llvm.va_copy.p0(ptr %copy, ptr %list)
        %c = va_arg ptr %list, i32
        %triple = va_arg ptr %list, [3 x i16]
        %vector = va_arg ptr %list, <4 x i32>
        %f = va_arg ptr %copy, i32
        %end = load ptr, ptr %list
        call void @llvm.va_end.p0(ptr %list)
        %a = sext i8 %byte to i32
        %b = fptosi double %real to i32
        %short = extractvalue [3 x i16] %triple, 2
        %d = sext i16 %short to i32
        %e = extractelement <4 x i32> %vector, i32 3
        %from = ptrtoint ptr %start to i32
        %to = ptrtoint ptr %end to i32
        %size = sub i32 %to, %from
        {results("i32", "%a", "%b", "%c", "%d", "%e", "%f", "%size")}
        ret void
    }}
    @triple = global [3 x i16] [i16 0, i16 0, i16 4]"""
    body = """call void (ptr, ...) @unpack(ptr %out, i8 -1, double 2.0, i32 3,
        ptr byval([3 x i16]) align 2 @triple, <4 x i32> <i32 0, i32 0, i32 0, i32 5>)"""
    assert_stores(body, [-1, 2, 3, 4, 5, 3, 48], top=top)


@pytest.mark.parametrize("options", [[], ["-arch=sm_20"]], ids=str)
def test_variadic_calls_of_each_length(options):
    top = """define i32 @last(i32 %count, ...) noinline {
    entry:
        %list = alloca ptr
        call void @llvm.va_start.p0(ptr %list)
        br label %test
    test:
        %left = phi i32 [%count, %entry], [%less, %take]
        %r = phi i32 [-1, %entry], [%sum, %take]
        %is_done = icmp eq i32 %left, 0
        br i1 %is_done, label %done, label %take
    take:
        %whole = va_arg ptr %list, i32
        %real = va_arg ptr %list, double
        %rounded = fptosi double %real to i32
        %sum = add i32 %whole, %rounded
        %less = sub i32 %left, 1
        br label %test
    done:
        ret i32 %r
    }
    @pointer = global ptr @last"""
    body = """
    %pointer = load ptr, ptr @pointer
    %a = call i32 (i32, ...) @last(i32 0)
    %b = call i32 (i32, ...) @last(i32 1, i32 2, double 30.0, i8 9)
    %c = call i32 (i32, ...) %pointer(i32 2, i32 2, double 30.0, i32 4, double 50.0)"""
    assert_stores(body + results("i32", "%a", "%b", "%c"), [-1, 32, 54], top=top, options=options)


def test_64_bit_rotates_and_shifts_at_the_edge():
    def rotated(a, amount):
        return (a << 64 | a) << amount % 64 >> 64

    cases = []
    for amount in "%b", 0, 1, 31, 32, 33, 63, 64, 65, -1:
        for name, sign in ("fshl", 1), ("fshr", -1):
            call = f"call i64 @llvm.{name}.i64(i64 %a, i64 %a, i64 {amount})"
            cases.append(
                Case(
                    "i64",
                    call,
                    lambda a, b, n=amount, s=sign: rotated(a, s * (b if n == "%b" else n)),
                )
            )
    cases.append(Case("i64", "shl i64 %a, 63", lambda a, _: a << 63))
    cases.append(
        Case("i64", "ashr i64 %a, %b", lambda a, b: signed(a, 64) >> b if b < 64 else None)
    )
    rows = itertools.product([0x8123456789ABCDEF], [0, 1, 31, 32, 33, 63, 64, 65, 2**32, 2**64 - 1])
    check(["i64"] * 2, rows, cases)
