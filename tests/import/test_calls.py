"""The calling convention."""

import struct

import pytest

from harness import build, compiler, device, tools
from harness.expressions import (
    LEVELS,
    OPTIONS,
    Case,
    assert_stores,
    check,
    modules,
    random_rows,
    results,
    signed,
)


@pytest.mark.parametrize(
    "kind", ["i8", "i16", "half", "bfloat", "i128", "<3 x float>", "<2 x half>", "<5 x i1>"]
)
def test_values_cross_calls(kind):
    packed = f"<{{i8, {kind}, i16}}>"
    top = f"""
    define {kind} @second(i1 %flag, {kind} %a, {kind} %b) noinline {{ ret {kind} %b }}
    define {packed} @unchanged({packed} %s) noinline {{ ret {packed} %s }}
    @pointer = global ptr @second"""
    arguments = f"(i1 true, {kind} %a, {kind} %b)"
    wrapped = f"%s = insertvalue {packed} zeroinitializer, {kind} %a, 1\n"
    wrapped += f"%t = call {packed} @unchanged({packed} %s)\n%r = extractvalue {packed} %t, 1"
    cases = [
        Case(kind, f"call {kind} @second{arguments}", lambda _, b: b),
        Case(kind, f"%f = load ptr, ptr @pointer\n%r = call {kind} %f{arguments}", lambda _, b: b),
        Case(kind, wrapped, lambda a, _: a),
    ]
    check([kind] * 2, random_rows([kind] * 2, 8), cases, top=top)


def test_a_call_of_another_type_sees_extended_integers():
    top = """
    define i32 @whole(i32 %a) noinline { ret i32 %a }
    define signext i8 @narrow(i8 %a) noinline { ret i8 %a }"""
    cases = [
        Case("i32", "call i32 @whole(i8 signext %a)", lambda a: signed(a, 8)),
        Case("i32", "call i32 @whole(i8 zeroext %a)", int),
        Case("i32", "call i32 @narrow(i8 %a)", lambda a: signed(a, 8)),
    ]
    check(["i8"], [(5,), (200,)], cases, top=top)


def test_kernel_parameters():
    source = """define ptx_kernel void @test(ptr %out, i1 %a, {} %none, i16 %b, {i8, i64} %c,
                                             half %d, ptr byval([3 x i16]) align 2 %e,
                                             ptr byval(i64) align 8 "nvvm.grid_constant" %f) {
        %a.64 = sext i1 %a to i64
        %b.64 = sext i16 %b to i64
        %c.64 = extractvalue {i8, i64} %c, 1
        %d.64 = fptosi half %d to i64
        store i16 2, ptr %e
        %index = load volatile i16, ptr %e
        %place = getelementptr i16, ptr %e, i16 %index
        %e.16 = load i16, ptr %place
        %e.64 = zext i16 %e.16 to i64
        %f.64 = call i64 @read(ptr %f)"""
    source += results("i64", "%a.64", "%b.64", "%c.64", "%d.64", "%e.64", "%f.64") + "\nret void\n}"
    source += "define i64 @read(ptr %p) noinline {\n%r = load i64, ptr %p\nret i64 %r\n}"
    arguments = [
        b"\1",
        b"\0",
        struct.pack("<h", -2),
        struct.pack("<qq", 1, 3),
        struct.pack("<e", 4),
    ]
    arguments += [struct.pack("<3h", 0, 0, 5), struct.pack("<q", 6)]
    for module in modules(source):
        with device.Buffer.zeros(48) as out:
            module.launch("test", out, *arguments)
            assert out.read("q") == [-1, -2, 3, 4, 5, 6]


def test_printf():
    source = """
    @format = addrspace(4) constant [19 x i8] c"%d %s %.1f %lld%c\\0A\\00"
    @word = addrspace(4) constant [3 x i8] c"hi\\00"
    @plain = constant [6 x i8] c"done\\0A\\00"
    declare i32 @printf(ptr addrspace(4), ...)
    declare i32 @vprintf(ptr, ptr)
    define ptx_kernel void @test() {
        call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @format, i32 -1,
                                  ptr addrspace(4) @word, double 2.5, i64 8589934592, i32 33)
        call i32 @vprintf(ptr @plain, ptr null)
        ret void
    }"""
    for module in modules(source):
        assert module.launch("test") == "-1 hi 2.5 8589934592!\ndone\n"


def run_linked(source, level, other_ptx):
    """The 16 bytes that the kernel leaves in its buffer."""
    image = device.link(compiler.compile_ptx(source, options=[*OPTIONS, level]), other_ptx)
    with device.Module(image) as module, device.Buffer.zeros(16) as out:
        module.launch("test", out)
        return out.bytes()


def test_linking_with_nvcc(tmp_path):
    (tmp_path / "theirs.cu").write_text("""
    #include <stdarg.h>
    struct Mixed { char a; short b; double c; };
    struct Bytes { char a[3]; };
    extern "C" __device__ int second(signed char a, ...);
    extern "C" __device__ Mixed mix(signed char a, bool b, __int128 c, Mixed d, Bytes e, float4 f,
                                    ...) {
        va_list list;
        va_start(list, f);
        int whole = va_arg(list, int);
        double real = va_arg(list, double);
        return {char(second(a, 0.5, b + e.a[2])), short(d.b + int(c >> 64) + whole),
                d.c + f.w + real};
    }""")
    build.run(tools.need("nvcc"), "-rdc=true", "-ptx", "-arch=sm_90", "theirs.cu", cwd=tmp_path)
    source = """
    %Mixed = type {i8, i16, double}
    @mixed = constant %Mixed {i8 0, i16 30, double 0.5}
    @bytes = constant [3 x i8] c"\\01\\02\\03"
    declare void @llvm.va_start.p0(ptr)
    declare %Mixed @mix(i8 signext, i1 zeroext, i128, ptr byval(%Mixed) align 8,
                        ptr byval([3 x i8]) align 1, [4 x float] alignstack(16), ...)
    define i32 @second(i8 signext %a, ...) {
        %list = alloca ptr
        call void @llvm.va_start.p0(ptr %list)
        %first = va_arg ptr %list, double
        %second = va_arg ptr %list, i32
        %wide = sext i8 %a to i32
        %r = add i32 %wide, %second
        ret i32 %r
    }
    define ptx_kernel void @test(ptr %out) {
        %r = call %Mixed (i8, i1, i128, ptr, ptr, [4 x float], ...) @mix(
                i8 signext -9, i1 zeroext true, i128 36893488147419103232,
                ptr byval(%Mixed) align 8 @mixed, ptr byval([3 x i8]) align 1 @bytes,
                [4 x float] alignstack(16) [float 0.0, float 0.0, float 0.0, float 4.0],
                i32 100, double 20.0)
        store %Mixed %r, ptr %out
        ret void
    }"""
    for level in LEVELS:
        assert run_linked(source, level, (tmp_path / "theirs.ptx").read_text()) == struct.pack(
            "<bxh4xd", -5, 132, 24.5
        )


@pytest.mark.parametrize("level", LEVELS)
def test_a_later_link_replaces_a_weak_function(level):
    source = """
    define weak i64 @answer() { ret i64 1 }
    define ptx_kernel void @test(ptr %out) {
        %r = call i64 @answer()
        store i64 %r, ptr %out
        ret void
    }"""
    strong = compiler.compile_ptx("define i64 @answer() { ret i64 2 }", options=OPTIONS)
    assert run_linked(source, level, strong) == struct.pack("<qq", 2, 0)


def test_an_under_aligned_byval_argument_is_moved():
    top = """define i64 @read(ptr byval(i64) align 1 %p) noinline {
        %r = load i64, ptr %p, align 1
        ret i64 %r
    }"""
    body = """
    %odd = getelementptr i8, ptr %out, i32 9
    store i64 77, ptr %odd, align 1
    %r = call i64 @read(ptr byval(i64) align 1 %odd)
    store i64 %r, ptr %out"""
    assert_stores(body, [77, 77 << 8, 0], code="q", top=top)


@pytest.mark.parametrize("inlining", ["", "noinline"])
def test_calls_with_a_result_or_arguments_too_many_or_too_few(inlining):
    callees = f"""
    define void @put(ptr %p, i32 %a, i32 %b) {inlining} {{
      %sum = add i32 %a, %b
      store i32 %sum, ptr %p
      ret void
    }}
    define i64 @put_and_return(ptr %p) {inlining} {{
      store i32 9, ptr %p
      ret i64 1
    }}"""
    body = "".join(f"%p{i} = getelementptr i32, ptr %out, i32 {i}\n" for i in range(4))
    body += """
    %unused = call ptr @put(ptr %p0, i32 1, i32 2)
    call void @put(ptr %p1, i32 3, i32 4, double 5.0)
    call void @put(ptr %p2, i32 6)
    call void @put_and_return(ptr %p3)"""
    top = "declare ptr @put(ptr, i32, i32)\ndeclare void @put_and_return(ptr)"
    assert_stores(body, [3, 7, 6, 9], top=top, others=[callees])
