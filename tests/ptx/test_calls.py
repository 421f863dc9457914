"""Calls, parameters, frames and the directives on functions."""

import struct

import pytest

from harness.device import Buffer, Module, link, u32
from harness.expressions import LEVELS
from harness.tools import assemble
from ptx.kernels import compiled, error_of, launch

levels = pytest.mark.parametrize("level", LEVELS)


@levels
def test_recursion_with_a_frame(level):
    ir = """
        define internal i64 @sum(i32 %n) noinline {
            %byte = alloca i8
            %words = alloca [2 x i64], align 16
            %wide = zext i32 %n to i64
            store volatile i8 1, ptr %byte
            store volatile i64 %wide, ptr %words
            %done = icmp eq i32 %n, 0
            br i1 %done, label %stop, label %more
        more:
            %less = sub i32 %n, 1
            %rest = call i64 @sum(i32 %less)
            %mine = load volatile i64, ptr %words
            %total = add i64 %rest, %mine
            ret i64 %total
        stop:
            %address = ptrtoint ptr %words to i64
            %misalignment = and i64 %address, 15
            ret i64 %misalignment
        }
        define ptx_kernel void @kernel(ptr %out, i32 %n) {
            %total = call i64 @sum(i32 %n)
            store i64 %total, ptr %out
            ret void
        }"""
    assert launch(ir, level, arguments=[u32(5)]) == [15]


@levels
def test_indirect_calls_through_a_table(level):
    ir = """
        @table = addrspace(1) global [2 x ptr] [ptr @first, ptr @second]
        define ptx_kernel void @kernel(ptr %out, i32 %index) {
            %at = getelementptr ptr, ptr addrspace(1) @table, i32 %index
            %callee = load ptr, ptr addrspace(1) %at
            %pair = call {i8, i64} %callee(i8 signext -3, {i16, double} {i16 5, double 2.0})
            store {i8, i64} %pair, ptr %out
            ret void
        }
        define internal {i8, i64} @first(i8 signext %a, {i16, double} %b) {
            ret {i8, i64} {i8 1, i64 2}
        }
        define internal {i8, i64} @second(i8 signext %a, {i16, double} %b) {
            %real = extractvalue {i16, double} %b, 1
            %whole = fptosi double %real to i64
            %half = insertvalue {i8, i64} undef, i8 %a, 0
            %pair = insertvalue {i8, i64} %half, i64 %whole, 1
            ret {i8, i64} %pair
        }"""
    assert launch(ir, level, words=2, arguments=[u32(1)]) == [253, 2]
    assemble(compiled(ir, level))


@levels
def test_parameters_by_address(level):
    ir = """
        %five = type {[5 x i32]}
        define i32 @pick(ptr byval(%five) align 4 %p, i32 %index) noinline {
            %first = load i32, ptr %p
            %at = getelementptr i32, ptr %p, i32 %index
            %other = load i32, ptr %at
            %sum = add i32 %first, %other
            ret i32 %sum
        }
        define ptx_kernel void @kernel(ptr %out, ptr byval(%five) align 4 %p, i32 %index) {
            %sum = call i32 @pick(ptr byval(%five) align 4 %p, i32 %index)
            store i32 %sum, ptr %out
            ret void
        }
        define ptx_kernel void @reader(ptr %out, ptr byval(%five) align 4 %p, i32 %index) {
            %at = getelementptr i32, ptr %p, i32 %index
            %word = load i32, ptr %at
            store i32 %word, ptr %out
            ret void
        }"""
    five = struct.pack("<5I", 1, 20, 300, 4000, 50000)
    for target in "sm_50", "sm_90":
        ptx = compiled(ir, level, f"-arch={target}")
        with Module(ptx) as module, Buffer.zeros(4) as out:
            for kernel, expected in ("kernel", 50001), ("reader", 50000):
                module.launch(kernel, out, five, u32(4))
                assert out.read("I") == [expected]
        assemble(ptx)


@levels
def test_call_with_another_signature(level):
    ir = """
        define i32 @twice(i32 %a) noinline {
            %b = add i32 %a, %a
            ret i32 %b
        }
        define ptx_kernel void @kernel(ptr %out, i32 %never) {
            %b = call float @twice(float 0x36A0000000000000)
            store float %b, ptr %out
            %wrong = icmp ne i32 %never, 0
            br i1 %wrong, label %odd, label %done
        odd:
            call void @twice(i64 1, i64 2)
            br label %done
        done:
            ret void
        }"""
    assert launch(ir, level, arguments=[u32(0)]) == [2]
    assemble(compiled(ir, level))


@levels
def test_system_calls(level):
    ir = r"""
        @format = private constant [8 x i8] c"got %d\0A\00"
        declare i32 @vprintf(ptr, ptr)
        declare ptr @malloc(i64)
        declare void @free(ptr)
        define ptx_kernel void @kernel() {
            %memory = call ptr @malloc(i64 8)
            store i32 42, ptr %memory
            call i32 @vprintf(ptr @format, ptr %memory)
            call void @free(ptr %memory)
            ret void
        }"""
    with Module(compiled(ir, level)) as module:
        assert module.launch("kernel") == "got 42\n"
    assemble(compiled(ir, level))


@pytest.mark.parametrize(("linkage", "target"), [("", "sm_75"), ("weak", "sm_75"), ("", "sm_20")])
def test_alias_serves_another_module(linkage, target):
    library = f"""
        @other_name = alias i32 (i32), ptr @triple
        define {linkage} i32 @triple(i32 %a) {{
            %b = mul i32 %a, 3
            ret i32 %b
        }}"""
    user = """
        declare i32 @other_name(i32)
        define ptx_kernel void @kernel(ptr %out) {
            %b = call i32 @other_name(i32 5)
            store i32 %b, ptr %out
            ret void
        }"""
    parts = [compiled(ir, f"-arch={target}") for ir in (library, user)]
    with Module(link(*parts)) as module, Buffer.zeros(4) as out:
        module.launch("kernel", out)
        assert out.read("I") == [15]
    assemble(parts[0])


def test_launch_directives():
    ir = """
        define ptx_kernel void @limited() "nvvm.maxntid"="128" "nvvm.minctasm"="2" { ret void }
        define ptx_kernel void @exact() "nvvm.reqntid"="8,4" "nvvm.maxntid"="64"
                                        "nvvm.maxnreg"="32" { ret void }
        define ptx_kernel void @clustered() "nvvm.cluster_dim"="2,1,1" { ret void }"""
    ptx = compiled(ir, "-arch=sm_90", "-maxreg=40")
    assert "limited()\n.maxntid 128, 1, 1\n.minnctapersm 2\n.maxnreg 40\n" in ptx
    assert "exact()\n.reqntid 8, 4, 1\n.maxnreg 32\n" in ptx
    assert ".reqnctapercluster 2, 1, 1" in ptx
    assert "test.ll:5:" in error_of(ir, "-arch=sm_80")
    assemble(ptx)


def test_a_kernel_cannot_be_called_through_a_pointer():
    ir = """define ptx_kernel void @kernel(ptr %out) noinline {
            store i32 1, ptr %out
            ret void
        }
        define void @caller(ptr %out) {
            %cell = alloca ptr
            store ptr @kernel, ptr %cell
            %callee = load ptr, ptr %cell
            call void %callee(ptr %out)
            ret void
        }"""
    assert "the kernel 'kernel' cannot be called" in error_of(ir, "-O3")
