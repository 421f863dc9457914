"""Faults that the random programs found, each reduced to its cause."""

import re
import struct

import pytest

from harness.compiler import compile_ptx
from harness.device import Buffer, Module

THREADS = 8


def results(body, *arguments, parameters="", top="", options=()):
    """What each thread leaves in the i64 %result. The body starts with %thread, an i32."""
    ir = f"""{top}
        declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        define ptx_kernel void @kernel(ptr %out{parameters}) {{
        entry:
            %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
            {body}
            %own = getelementptr i64, ptr %out, i32 %thread
            store i64 %result, ptr %own
            ret void
        }}"""
    ptx = compile_ptx(ir, options=["--verify-each", *options])
    with Module(ptx) as module, Buffer.zeros(8 * THREADS) as out:
        module.launch("kernel", out, *arguments, block=THREADS)
        return out.read("q")


def test_switch_passes_different_values_to_one_block():
    body = """
            %wide = zext i32 %thread to i64
            %first = mul i64 %wide, 10
            %second = add i64 %first, 1
            switch i32 %thread, label %default [i32 1, label %join i32 3, label %join]
        default:
            br label %join
        join:
            %result = phi i64 [%first, %default], [%second, %entry], [%second, %entry]"""
    assert results(body) == [0, 11, 20, 31, 40, 50, 60, 70]


def test_argument_is_not_read_early_with_an_alignment_that_it_lacks():
    body = """
            %never = icmp eq i32 %thread, 100
            br i1 %never, label %read, label %join
        read:
            %place = getelementptr i8, ptr %words, i64 4
            %value = load i64, ptr %place, align 8
            br label %join
        join:
            %result = phi i64 [%value, %read], [5, %entry]"""
    parameters = ", ptr byval([4 x i32]) align 8 %words"
    assert results(body, bytes(16), parameters=parameters) == [5] * THREADS


@pytest.mark.parametrize("options", [["-arch=sm_60"], ["-mattr=+ptx70"], []], ids=str)
def test_address_within_an_argument_is_compared(options):
    body = """
            %place = getelementptr i64, ptr %words, i32 %thread
            %third = getelementptr i64, ptr %words, i32 2
            %value = load i64, ptr %place
            %is_third = icmp eq ptr %place, %third
            %result = select i1 %is_third, i64 -1, i64 %value"""
    words = struct.pack("8q", *range(10, 18))
    parameters = ", ptr byval([8 x i64]) %words"
    expected = [10, 11, -1, 13, 14, 15, 16, 17]
    assert results(body, words, parameters=parameters, options=options) == expected


@pytest.mark.parametrize(("copy", "is_volatile"), [("memmove", "false"), ("memcpy", "true")])
def test_argument_is_the_source_of_a_copy(copy, is_volatile):
    body = f"""
            %copy = alloca i64
            store i64 0, ptr %copy
            call void @llvm.{copy}.p0.p0.i32(ptr %copy, ptr %word, i32 %thread, i1 {is_volatile})
            %result = load i64, ptr %copy"""
    top = f"declare void @llvm.{copy}.p0.p0.i32(ptr, ptr, i32, i1)"
    parameters = ", ptr byval(i64) %word"
    values = results(body, b"\xff" * 8, parameters=parameters, top=top, options=["-arch=sm_60"])
    assert values == [256**thread - 1 for thread in range(THREADS)]


@pytest.mark.parametrize(
    ("type_name", "code", "width"), [("half", "e", 16), ("float", "f", 32), ("double", "d", 64)]
)
def test_low_bits_of_a_float_are_stored(type_name, code, width):
    """ptxas turns a narrow store from a register that float arithmetic set into a conversion. The
    simulator follows the manual, so only the text shows that here."""
    ir = f"""
        define ptx_kernel void @kernel(ptr %out, {type_name} %value) {{
            %sum = fadd {type_name} %value, %value
            %bits = bitcast {type_name} %sum to i{width}
            %low = trunc i{width} %bits to i8
            store i8 %low, ptr %out
            ret void
        }}"""
    ptx = compile_ptx(ir)
    assert re.search(r"add\.\S*f\d+ (%\w+)", ptx)[1] != re.search(r"st\..* (%\w+);", ptx)[1]
    with Module(ptx) as module, Buffer.zeros(1) as out:
        module.launch("kernel", out, struct.pack(code, 3.3))
        assert out.bytes() == struct.pack(code, 6.6)[:1]


@pytest.mark.parametrize("width", [8, 16])
def test_narrow_minimum_is_compared_with_its_operand(width):
    """Only a GPU from sm_90 gets min.u16 wrong here."""
    body = f"""
            %narrow = trunc i32 %thread to i{width}
            %least = call i{width} @llvm.umin.i{width}(i{width} %narrow, i{width} %limit)
            %is_own = icmp eq i{width} %least, %narrow
            %wide = zext i{width} %least to i64
            %result = select i1 %is_own, i64 -1, i64 %wide"""
    top = f"declare i{width} @llvm.umin.i{width}(i{width}, i{width})"
    limit = (3).to_bytes(width // 8, "little")
    values = results(body, limit, parameters=f", i{width} %limit", top=top)
    assert values == [-1, -1, -1, -1, 3, 3, 3, 3]


@pytest.mark.parametrize("width", [8, 16])
def test_narrow_index_wraps(width):
    """After cvt.u64.u16, ptxas adds the constant in 64 bits."""
    body = f"""
            %narrow = trunc i32 %thread to i{width}
            %sum = add i{width} %narrow, %bias
            %index = add i{width} %sum, 101
            %wide = zext i{width} %index to i64
            %place = getelementptr i8, ptr %bytes, i64 %wide
            %result = load i64, ptr %place, align 1"""
    bias = (-101).to_bytes(width // 8, "little", signed=True)
    contents = bytes(range(16))
    with Buffer.of(contents) as buffer:
        values = results(body, buffer, bias, parameters=f", ptr %bytes, i{width} %bias")
    assert values == [struct.unpack_from("q", contents, thread)[0] for thread in range(THREADS)]
