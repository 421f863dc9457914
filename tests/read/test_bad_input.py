"""Faulty input gets a message with its place and its cause, from verifying and from compiling."""

import pytest

from harness import compiler
from read.forms import INPUTS, TARGET, bitcode, errors

DEEP = 100_000


def function(body):
    return f"define i32 @f(i32 %a, i1 %c, ptr %p, float %x) {{\n{body}\n}}"


def assert_fault(marked, message):
    """A section sign in the text marks where the only message must point."""
    before, after = marked.split("§")
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    [error] = errors(before + after)
    assert error.startswith(f"test.ll:{line}:{column}: error: ")
    assert message in error


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('target triple = §"x86_64-linux-gnu"', "is not for NVIDIA GPUs"),
        ('target triple = §"nvptx-nvidia-cuda"', "32-bit NVPTX, which is not supported"),
        ('target datalayout = §"E"', "big-endian"),
        ('target datalayout = §"e-p:32:32"', "only 64-bit NVPTX"),
        ('target datalayout = §"e-p1:64:64:64:32"', "indices are of another width"),
        ('target datalayout = §"e-po3:32:32"', "a null of ones"),
        ('target datalayout = §"e-p3(open:32:32"', "is malformed"),
        ('@g = addrspace(§"shared") global i32 undef', "no address space of this name"),
        ('source_filename = §"open', "no closing quote"),
        ("§.version 8.0", "expected a definition or a declaration, but found '.version'"),
        ("§\x7fELF", "found the byte 0x7F"),
        ("define void @f() {\nret void\n§", "but the file ends"),
        ("define void @f() {\nret void\n§define void @g() {\nret void\n}", "expected the '}'"),
        ("@g = global i32 0\n§@g = global i32 1", "'@g' is defined twice"),
        ("@g = global ptr §@missing", "'@missing' is not defined"),
        ("@g = global §%missing zeroinitializer", "'%missing' is not defined"),
        ("%T = type §{i32, %T}\n@g = global %T zeroinitializer", "contains itself"),
        ("@g = global [2 x i32] §[i32 1]", "has 1 elements"),
        ("@g = global [1 x i32] §[i32 1, i32 2]", "has 2 elements"),
        ("@g = global [1 x i32] §[i64 1]", "element 0 of this constant has the type 'i64'"),
        ('@g = global [2 x i8] §c"abc"', "has the type '[3 x i8]'"),
        ("@g = global float §0x3FF0000000000001", "cannot hold this value exactly"),
        ("@g = global half §1.0e9", "too large for the type 'half'"),
        ("@g = global fp128 §0xL0", "'fp128' are not supported on GPUs"),
        ("@g = global i32 0, align §3", "power of two"),
        ("§@a = alias i32, ptr @a", "leads round a cycle"),
        ("declare internal void §@f()", "cannot have this linkage"),
        ("define void §@llvm.f() { ret void }", "is an intrinsic"),
        ("declare void §@f(i32 byval(i32))", "'byval' needs a pointer"),
        ('declare void @f() §"nvvm.maxntid"="many"', "needs one to three numbers"),
        ("!nvvm.annotations = !{§!7}", "'!7' is not defined"),
    ],
)
def test_faults_of_modules(text, message):
    assert_fault(text, message)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%r = §ad i32 %a, 1\nret i32 %r", "expected an instruction, but found 'ad'"),
        ("ret i32 §%missing", "'%missing' is not defined"),
        ("ret i32 §%x", "'%x' has the type 'float', not 'i32'"),
        ("br label §%a", "'%a' has the type 'i32', not 'label'"),
        ("§%a = add i32 1, 1\nret i32 %a", "'%a' is defined twice"),
        ("%2 = add i32 1, 1\n§%1 = add i32 1, 1\nret i32 0", "must be numbered 3 or higher"),
        ("§%r = store i32 0, ptr %p\nret i32 0", "no result cannot have a name"),
        ("%r = add i32 1, 1\n§next: ret i32 0", "has no terminator"),
        ("%r = add §exact i32 1, 1\nret i32 %r", "'add' cannot have the flag 'exact'"),
        ("%r = §add float %x, %x\nret i32 0", "'add' needs integer operands, not 'float'"),
        ("%r = §zext i32 %a to i16\nret i32 0", "'zext' cannot convert 'i32' to 'i16'"),
        ("%r = §bitcast ptr %p to i64\nret i32 0", "'bitcast' cannot convert"),
        ("%r = §bitextract i64, b32 0, i32 0\nret i32 0", "wider than its bytes"),
        ("%r = §select i32 %a, i32 1, i32 2\nret i32 %r", "a condition of the type 'i1'"),
        ("%r = §load i32, i32 %a\nret i32 %r", "a pointer as its address"),
        ("%r = §load atomic i32, ptr %p release, align 4\nret i32 %r", "this ordering"),
        ('fence syncscope(§"agent") seq_cst\nret i32 0', 'no syncscope "agent"'),
        ("%r = §getelementptr {i8}, ptr %p, i32 0, i32 1\nret i32 0", "past the last field"),
        ("%r = §getelementptr {i8}, ptr %p, i32 0, i32 %a\nret i32 0", "needs a constant i32"),
        ("%r = §extractvalue [2 x i32] undef, 2\nret i32 %r", "out of range"),
        ("%r = §call i32 (i32) %p()\nret i32 %r", "cannot have 0 arguments"),
        ("call addrspace(3) void §@f()\nret i32 0", "has the type 'ptr', not 'ptr addrspace(3)'"),
        ("call void §@missing()\nret i32 0", "'@missing' is not defined"),
        ("§switch i32 %a, label %b [i32 1, label %b i32 1, label %b]\nb: ret i32 0", "case twice"),
        ("§indirectbr ptr %p, []", "'indirectbr' is not supported on GPUs"),
        ("§ret void", "but the function returns 'i32'"),
    ],
)
def test_faults_of_instructions(body, message):
    assert_fault(function(body), message)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%r = §add i32 %r, 1\nret i32 %r", "uses its own result"),
        ("%r = §add i32 %s, 1\n%s = add i32 1, 1\nret i32 %r", "before its definition"),
        (
            "br i1 %c, label %b, label %d\nb: %r = add i32 1, 1\nbr label %d\nd: §ret i32 %r",
            "does not dominate",
        ),
        ("start: §br label %start", "nothing may branch to the entry block"),
        ("br label %b\nb: %r = §phi i32 [0, %0], [1, %b]\nret i32 %r", "does not branch here"),
        ("br label %b\nb: %r = §phi i32 [0, %0]\nbr label %b", "lacks a value"),
        (
            "br i1 %c, label %b, label %b\nb: %r = §phi i32 [0, %0], [1, %0]\nret i32 %r",
            "different values for the same block",
        ),
        ("br label %b\nb: fence seq_cst\n%r = §phi i32 [0, %0]\nret i32 %r", "must come before"),
    ],
)
def test_faults_of_control_flow(body, message):
    assert_fault(function(body), message)
    [error] = errors(compiler.Module(bitcode(function(body.replace("§", ""))), "test.bc"))
    assert error.startswith("test.bc: error: in function 'f': ")
    assert message in error


def test_variadic_arguments_cannot_be_passed_on():
    text = "define void @f(i32 %a, ...) { musttail call void (i32, ...) @f(i32 %a, §...) ret void }"
    assert_fault(text, "'musttail' cannot pass on variadic arguments")
    [error] = errors(bitcode(text.replace("§", "")))
    assert "'musttail' cannot pass on variadic arguments" in error


def test_each_fault_is_reported_once():
    text = """define internal i32 @unused() #0 {
      %a = frob i32 1
      %b = add i32 %a, 1
      %c = fadd i32 %b, 1
      ret i32 %c
    }
    define void @faulty_group() { call void @unused() #1 ret void }
    define void @same_group() { call void @unused() #1 ret void }
    define void @unknown() { call void @llvm.nvvm.frob() ret void }
    attributes #1 = { memory(frob) }"""
    log = compiler.verify(text).log
    lines = [line.split(":")[1] for line in log.split("\n") if "error: " in line]
    assert lines == ["2", "4", "10", "9"]


def test_the_excerpt_of_a_file_with_crlf_and_a_mark():
    log = compiler.verify(b"\xef\xbb\xbf@a = global i8 ?\r\n@b = global i8 0\r\n").log
    assert log == (
        "test.ll:1:16: error: expected a value, but found '?'\n@a = global i8 ?\n               ^\n"
    )


def test_utf_16():
    assert "save it as UTF-8" in errors("@g = global i8 0".encode("utf-16"))[0]


def test_messages_stop_at_a_hundred():
    found = errors(function("frob\nbr label %0\n" * 1000))
    assert found[100:] == ["error: stopping after 100 errors"]


def test_truncated_text():
    text = (INPUTS / "typed.ll").read_bytes().rstrip()
    for size in range(text.index(b"define void @test") + 1, len(text), 7):
        result = compiler.verify(text[:size], options=TARGET)
        assert result.log.startswith("test.ll:"), size


def test_truncated_bitcode():
    binary = (INPUTS / "typed.llvm7.bc").read_bytes()
    for size in range(1, len(binary) - 8):
        assert "error: " in compiler.verify(binary[:size], options=TARGET).log, size


def chain(link, last):
    return "".join(link.format(index, index + 1) for index in range(DEEP)) + last.format(DEEP)


LIMITS = {
    "types": ("@g = external global " + "[1 x " * DEEP + "i8" + "]" * DEEP, "256 levels"),
    "function types": ("@g = external global i8" + "()" * DEEP, "256 levels"),
    "named types": (
        chain("%t{} = type {{%t{}}}\n", "%t{} = type i8\n@g = external global %t0"),
        "256 levels",
    ),
    "expressions": ("@g = global " + "i8 add (i8 1, " * DEEP + "i8 1" + ")" * DEEP, "256 levels"),
    "metadata": ("!nvvm.annotations = " + "!{" * DEEP + "}" * DEEP, "256 levels"),
    "aliases": (chain("@a{} = alias i8, ptr @a{}\n", "@a{} = global i8 0"), "over 256 others"),
    "size": ("@g = external global [4294967296 x [4294967296 x i8]]", "too large"),
    "width": ("@g = external global i8388609", "1 to 8388608 bits"),
    "lanes": ("@g = external global <65537 x i8>", "1 to 65536 elements"),
    "parameters": ("declare void @f(i8" + ", i8" * 65536 + ")", "at most 65536 parameters"),
    "digits": ("@g = global i128 " + "9" * 20001, "at most 20000 digits"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limits(name):
    text, message = LIMITS[name]
    assert message in errors(text)[0]


def test_nesting_up_to_the_limit():
    text = "@g = global " + "i32 add (i32 1, " * 256 + "i32 1" + ")" * 256
    assert compiler.compile_ptx(text) == compiler.compile_ptx("@g = global i32 257")


def test_long_chains_of_blocks_and_metadata_need_no_stack():
    blocks = chain("b{}: br label %b{}\n", "b{}: ret i32 0")
    result = compiler.verify(function(blocks) + chain("!{} = !{{!{}}}\n", "!{} = !{{!0}}"))
    assert (result.status, result.log) == (compiler.Status.OK, "")
