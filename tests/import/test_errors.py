"""What the importer refuses, and that it says where."""

import pytest

from harness import compiler


def function(*lines):
    return "\n".join(["define void @f(ptr %p, i32 %n) {", *lines, "ret void", "}"])


def assembly(text, constraints, result="i32", arguments="i32 %n"):
    return function(f'call {result} asm "{text}", "{constraints}"({arguments})')


def alias_chain(length):
    step = "getelementptr (i8, ptr getelementptr (i8, ptr @a{}, i32 1), i32 1)"
    links = [f"@a{i} = internal alias i8, ptr {step.format(i + 1)}" for i in range(length)]
    return "\n".join([function("store i8 0, ptr @a0"), *links, f"@a{length} = global i8 0"])


REFUSED = [
    (
        function("call void @llvm.wat()") + "declare void @llvm.wat()",
        2,
        "unknown intrinsic 'llvm.wat'",
    ),
    (
        function("call void @llvm.nvvm.wat()") + "declare void @llvm.nvvm.wat()",
        2,
        "'llvm.nvvm.wat'",
    ),
    (
        function("call i32 @llvm.smax.fix.i32(i32 1, i32 2)")
        + "declare i32 @llvm.smax.fix.i32(i32, i32)",
        2,
        "unknown intrinsic",
    ),
    (
        function("call i32 @llvm.fabs.f32(i32 %n)") + "declare i32 @llvm.fabs.f32(i32)",
        2,
        "cannot have type",
    ),
    (
        function("call i32 @llvm.smax.i32(i32 %n)") + "declare i32 @llvm.smax.i32(i32)",
        2,
        "cannot have type",
    ),
    (
        function("call float @llvm.sin.f32(float 1.0)") + "declare float @llvm.sin.f32(float)",
        2,
        "needs libdevice",
    ),
    (
        function("call i1 @llvm.is.fpclass.f32(float 1.0, i32 %n)")
        + "declare i1 @llvm.is.fpclass.f32(float, i32)",
        2,
        "must be a constant",
    ),
    (
        function("call void @llvm.va_start(ptr %p)") + "declare void @llvm.va_start(ptr)",
        2,
        "not variadic",
    ),
    (
        function("call i32 @__nvvm_reflect(ptr %p)") + "declare i32 @__nvvm_reflect(ptr)",
        2,
        "constant string",
    ),
    (
        function("store ptr @__nvvm_reflect, ptr %p") + "declare i32 @__nvvm_reflect(ptr)",
        2,
        "has no address",
    ),
    (
        function("call <2 x i8> @llvm.vector.extract.v2i8(<4 x i8> undef, i64 3)")
        + "declare <2 x i8> @llvm.vector.extract.v2i8(<4 x i8>, i64)",
        2,
        "fits in its first argument",
    ),
    (
        function("call <3 x i8> @llvm.vector.interleave2(<2 x i8> undef, <2 x i8> undef)")
        + "declare <3 x i8> @llvm.vector.interleave2(<2 x i8>, <2 x i8>)",
        2,
        "its two halves",
    ),
    (function("load [20000 x i8], ptr %p"), 2, "too large"),
    (function("load i2000000, ptr %p"), 2, "too large"),
    (function("alloca [3000000000 x i8]"), 2, "1 GiB"),
    (function("load i32, ptr addrspace(9) null"), 2, "address space 9"),
    (function("store i32 0, ptr addrspace(4) null"), 2, "read-only"),
    (function("atomicrmw add ptr %p, i256 1 monotonic"), 2, "128 bits"),
    (function("atomicrmw add ptr %p, i64 1 monotonic, align 4"), 2, "aligned to 8"),
    (
        function("call void @k()") + "define ptx_kernel void @k() { ret void }",
        2,
        "launched but not called",
    ),
    (assembly("mov.b32 $0, $2;", "=r,r"), 2, "names operand 2"),
    (assembly("mov.b32 $0, $x;", "=r,r"), 2, "names no operand"),
    (assembly("mov.b32 $0, ${1", "=r,r"), 2, "names no operand"),
    (assembly("mov.b32 $0, ${1:w};", "=r,r"), 2, "modifier 'w'"),
    (assembly("", "=r,y"), 2, "not one of NVPTX's"),
    (assembly("", "=r,3"), 2, "not the number of an output"),
    (assembly("", "=n,r"), 2, "no kind of register"),
    (assembly("", "=r,r,r"), 2, "arguments"),
    (assembly("", "=r,=r,r"), 2, "2 outputs"),
    (assembly("", "=r,f", arguments="double 1.0"), 2, "does not suit"),
    (alias_chain(200), 2, "nest more than"),
    ("define ptx_kernel i32 @k() { ret i32 0 }", 1, "void"),
    ("@v = addrspace(3) global i32 1", 1, "shared memory"),
    ("@v = thread_local global i32 1", 1, "thread_local"),
    ("@v = global {i8, [2000000000 x i8]} {i8 1, [2000000000 x i8] zeroinitializer}", 1, "1 GiB"),
    ("@v = global i64 xor (i64 ptrtoint (ptr @v to i64), i64 1)", 1, "neither a number"),
    ("@v = global i32 0\n@a = alias i32, ptr @v", 2, "cannot be exported"),
    (
        "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] "
        "[{i32, ptr, ptr} {i32 1, ptr @f, ptr null}]\n" + function(),
        1,
        "constructors",
    ),
]


@pytest.mark.parametrize(("source", "line", "message"), REFUSED, ids=[row[2] for row in REFUSED])
def test_refused(source, line, message):
    result = compiler.try_compile(source)
    assert (result.status, result.ptx) == (compiler.Status.ERROR_INPUT, "")
    first = result.log.splitlines()[0]
    assert first.startswith(f"test.ll:{line}:")
    assert message in first


def test_an_empty_list_of_constructors_is_dropped():
    source = "@llvm.global_ctors = appending global [0 x {i32, ptr, ptr}] zeroinitializer"
    assert "ctors" not in compiler.compile_ptx(source)


def test_verify_reports_faults_in_every_function():
    source = """define internal void @unreached() {
        call void @llvm.first()
        call void @llvm.second()
        store i32 0, ptr addrspace(4) null
        ret void
    }
    define internal float @other(float %x) {
        %r = call float @llvm.sin.f32(float %x)
        call void asm "$1", ""()
        ret float %r
    }
    declare void @llvm.first()
    declare void @llvm.second()
    declare float @llvm.sin.f32(float)"""
    assert compiler.try_compile(source).status == compiler.Status.OK
    result = compiler.verify(source)
    assert result.status == compiler.Status.ERROR_INPUT
    errors = [line for line in result.log.splitlines() if ": error: " in line]
    assert [int(line.split(":")[1]) for line in errors] == [2, 3, 4, 9]
