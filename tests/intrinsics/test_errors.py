"""A faulty call gets a message with its place."""

import pytest

from harness import compiler
from intrinsics.calls import declare_intrinsics


def error(call, *options, outside=""):
    source = f"define void @f(i32 %x, ptr %p) {{\n  call {call}\n  ret void\n}}\n{outside}\n"
    result = compiler.try_compile(declare_intrinsics(source), options=["-arch=sm_90a", *options])
    assert result.status == compiler.Status.ERROR_INPUT
    assert result.log.startswith("test.ll:2:")
    return result.log.partition("\n")[0]


@pytest.mark.parametrize(
    "name",
    [
        "nvvm.",
        "nvvm.frobnicate",
        "nvvm.add.rq.f",
        "nvvm.add.rn.ftz",
        "nvvm.add.rn.f.f",
        "nvvm.fabs.sat.f32",
        "nvvm.read.ptx.sreg.",
        "nvvm.read.ptx.sreg.envreg32",
        "nvvm.syncthreads",
        "cuda.barrier0",
    ],
)
def test_unknown_names(name):
    message = error(f"float @llvm.{name}(float 1.0)")
    assert "unknown" in message
    assert f"llvm.{name}" in message


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("double @llvm.nvvm.add.rn.f(float 1.0, float 1.0)", "float (float, float)"),
        ("float @llvm.nvvm.add.rn.f(float 1.0)", "float (float, float)"),
        ("float @llvm.nvvm.add.rn.f(float 1.0, i32 %x)", "float (float, float)"),
        ("void @llvm.nvvm.read.ptx.sreg.tid.x()", "i32 ()"),
        ("void @llvm.nvvm.barrier0(i32 0)", "void ()"),
        ("{i32, i32} @llvm.nvvm.elect.sync(i32 %x)", "{ i32, i1 } (i32)"),
        ("i32 @llvm.nvvm.ff2f16x2.rn(float 1.0, float 1.0)", "<2 x half> (float, float)"),
        ("void @llvm.nvvm.mbarrier.inval.shared(ptr %p)", "void (ptr addrspace(3))"),
        ("i24 @llvm.nvvm.ldg.global.i.i24.p0(ptr %p, i32 4)", "i32 (ptr, i32)"),
    ],
)
def test_wrong_types(call, expected):
    message = error(call)
    assert "wrong type" in message
    assert message.endswith(f"'{expected}'")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("cp.async.wait.group(i32 %x)", "argument 1 of '{}' must be a constant"),
        ("bar.sync(i32 16)", "argument 1 of '{}' must be from 0 to 15"),
        ("barrier(i32 0, i32 33)", "argument 2 of '{}' must be a multiple of 32 from 0 to 1024"),
        ("discard.L2(ptr %p, i64 64)", "argument 2 of '{}' must be 128"),
        ("mbarrier.init.p0(ptr %p, i32 1, i32 1)", "argument 3 of '{}' must be 0"),
        ("membar(i32 3)", "argument 1 of '{}' has the reserved value 3"),
        ("membar(i32 -1)", "argument 1 of '{}' must be from 0 to 4"),
        ("cluster.barrier(i32 2)", "argument 1 of '{}' has the reserved value 2"),
        ("fma.rn.sat.bf16()", "PTX has no instruction for '{}'"),
    ],
)
def test_wrong_arguments(call, message):
    name = "llvm.nvvm." + call.partition("(")[0]
    assert error(f"void @llvm.nvvm.{call}").endswith(message.format(name))


@pytest.mark.parametrize(
    ("call", "options", "need"),
    [
        ("i32 @llvm.nvvm.redux.sync.add(i32 %x, i32 -1)", ["-arch=sm_75"], "sm_80"),
        ("void @llvm.nvvm.wgmma.fence.sync.aligned()", ["-arch=sm_100a"], "90a"),
        ("void @llvm.nvvm.nanosleep(i32 %x)", ["-arch=sm_70", "-mattr=+ptx60"], "6.3"),
        ("i32 @llvm.nvvm.shfl.up.i32(i32 %x, i32 1, i32 0)", [], "sm_70"),
        ("i1 @llvm.nvvm.vote.any(i1 1)", [], "sm_70"),
    ],
)
def test_what_the_target_lacks(call, options, need):
    assert need in error(call, *options)


def test_a_handle_of_an_ordinary_variable():
    call = "i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1) @v)"
    assert "annotated as a texture" in error(call, outside="@v = addrspace(1) global i64 0")


def test_an_atomic_on_constant_memory():
    call = "i32 @llvm.nvvm.atomic.load.inc.32.p4(ptr addrspace(4) @v, i32 1)"
    assert "cannot write" in error(call, outside="@v = addrspace(4) global i32 0")
