"""Loads, atomic operations, address spaces and asynchronous copies."""

import numpy as np
import pytest

from harness import compiler
from intrinsics.calls import kernel, put, run

SHARED, GLOBAL = "ptr addrspace(3)", "ptr addrspace(1)"
CELLS = """
    @cells = addrspace(3) global [32 x i32] undef, align 16
    @barrier = addrspace(3) global i64 undef, align 8"""


@pytest.mark.parametrize(
    ("name", "type_name", "size", "alignment"),
    [
        ("ldg.global.i.i8.p0", "i8", 1, 1),
        ("ldg.global.i.v4i16.p0", "<4 x i16>", 8, 8),
        ("ldg.global.i.i64.p0", "i64", 8, 4),
        ("ldg.global.f.v2f16.p0", "<2 x half>", 4, 4),
        ("ldg.global.f.v4f32.p0", "<4 x float>", 16, 16),
        ("ldg.global.p.p0.p0", "ptr", 8, 8),
        ("ldu.global.f.f64.p0", "double", 8, 8),
    ],
)
def test_read_only_loads(name, type_name, size, alignment):
    body = f"""
        %at = getelementptr i8, ptr %in, i32 {alignment}
        %value = call {type_name} @llvm.nvvm.{name}(ptr %at, i32 {alignment})
        store {type_name} %value, ptr %out"""
    source, data = kernel(body, "ptr %out, ptr %in"), np.arange(32, dtype="B")
    assert run(source, np.zeros(size, "B"), data).tolist() == data[alignment:][:size].tolist()
    assert "ld.global.nc" in compiler.compile_ptx(source)


@pytest.mark.parametrize(
    ("name", "type_name", "code", "start", "operand", "end"),
    [
        ("load.add.f32.p0f32", "float", "f", 1, "0.5", 33),
        ("load.add.f64.p0f64", "double", "d", 1, "0.25", 17),
        ("load.inc.32.p0i32", "i32", "i", 0, "9", 4),
        ("load.dec.32.p0i32", "i32", "i", 0, "9", 6),
        ("add.gen.f.cta.f32.p0", "float", "f", 0, "2.0", 128),
        ("add.gen.i.sys.i64.p0", "i64", "q", 1, "4294967296", 1 + (64 << 32)),
        ("exch.gen.i.cta.i32.p0", "i32", "i", 1, "7", 7),
        ("min.gen.i.cta.i32.p0", "i32", "i", 5, "-3", -3),
        ("max.gen.i.sys.i32.p0", "i32", "i", -5, "%tid", 63),
        ("inc.gen.i.cta.i32.p0", "i32", "i", 0, "100", 64),
        ("dec.gen.i.cta.i32.p0", "i32", "i", 70, "100", 6),
        ("and.gen.i.cta.i32.p0", "i32", "i", 12, "10", 8),
        ("or.gen.i.cta.i32.p0", "i32", "i", 64, "%tid", 127),
        ("xor.gen.i.cta.i32.p0", "i32", "i", 12, "%tid", 12),
        ("cas.gen.i.cta.i32.p0", "i32", "i", 40, "%tid, i32 100", 100),
    ],
)
def test_atomics(name, type_name, code, start, operand, end):
    body = f"call {type_name} @llvm.nvvm.atomic.{name}(ptr %out, {type_name} {operand})"
    assert run(kernel(body), np.array([start], code), block=64).tolist() == [end]


def test_an_atomic_gives_the_old_value():
    body = f"""
        store i32 5, {SHARED} @cells
        %old = call i32 @llvm.nvvm.atomic.load.inc.32.p3i32({SHARED} @cells, i32 9)
        call void @llvm.nvvm.membar(i32 1)
        %new = load i32, {SHARED} @cells {put("i32", "%old", "%new")}"""
    assert run(kernel(body, outside=CELLS), np.zeros(2, "i")).tolist() == [5, 6]


def test_spaces_of_addresses():
    spaces = ["global", "shared", "local", "const"]
    body = f"""
        %global = getelementptr i8, ptr %out, i32 0
        %shared = call ptr @llvm.nvvm.ptr.shared.to.gen.p0.p3({SHARED} @cells)
        %local = alloca i32
        %const = call ptr @llvm.nvvm.ptr.constant.to.gen.p0.p4(ptr addrspace(4) @table)"""
    values = [f"%{a}.{b}" for a in spaces for b in spaces]
    for value in values:
        address, space = value.split(".")
        body += f"\n{value} = call i1 @llvm.nvvm.isspacep.{space}(ptr {address})"
    source = kernel(body + put("i1", *values), outside=CELLS + "@table = addrspace(4) global i32 1")
    assert (run(source, np.zeros((4, 4), "B")) == np.eye(4)).all()


def test_conversions_of_addresses_lead_to_the_same_place():
    body = f"""
        %generic = call ptr @llvm.nvvm.ptr.shared.to.gen.p0.p3({SHARED} @cells)
        store i32 9, ptr %generic
        %shared = call {SHARED} @llvm.nvvm.ptr.gen.to.shared.p3.p0(ptr %generic)
        %value = load i32, {SHARED} %shared
        %global = call {GLOBAL} @llvm.nvvm.ptr.gen.to.global.p1.p0(ptr %out)
        call void @llvm.nvvm.prefetch.global.L2({GLOBAL} %global)
        store i32 %value, {GLOBAL} %global"""
    assert run(kernel(body, outside=CELLS), np.zeros(1, "i")).tolist() == [9]


def copied(copy):
    """What four cells of shared memory hold after `copy` has filled them from 1, 2, 3, 4."""
    body = f"""
        store <4 x i32> <i32 -1, i32 -1, i32 -1, i32 -1>, {SHARED} @cells
        {copy}
        %value = load <4 x i32>, {SHARED} @cells
        store <4 x i32> %value, ptr %out"""
    source = kernel(body, f"ptr %out, {GLOBAL} %in", CELLS)
    return run(source, np.zeros(4, "i"), np.int32([1, 2, 3, 4])).tolist()


@pytest.mark.parametrize(
    ("name", "size", "expected"),
    [
        ("ca.shared.global.4", "", [1, -1, -1, -1]),
        ("ca.shared.global.8", "", [1, 2, -1, -1]),
        ("cg.shared.global.16", "", [1, 2, 3, 4]),
        ("ca.shared.global.16.s", ", i32 8", [1, 2, 0, 0]),
    ],
)
def test_asynchronous_copies(name, size, expected):
    copy = f"""
        call void @llvm.nvvm.cp.async.{name}({SHARED} @cells, {GLOBAL} %in{size})
        call void @llvm.nvvm.cp.async.commit.group()
        call void @llvm.nvvm.cp.async.wait.group(i32 0)"""
    assert copied(copy) == expected


def test_a_bulk_copy_completes_on_its_barrier():
    barrier, scope = f"{SHARED} @barrier", "scope.cta.space.cta"
    operands = f"{SHARED} @cells, {barrier}, {GLOBAL} %in, i32 16, i16 0, i64 0, i1 0, i1 0"
    copy = f"""
        call void @llvm.nvvm.mbarrier.init.shared({barrier}, i32 1)
        call void @llvm.nvvm.fence.proxy.async()
        call i64 @llvm.nvvm.mbarrier.arrive.expect.tx.{scope}({barrier}, i32 16)
        call void @llvm.nvvm.cp.async.bulk.global.to.shared.cluster({operands})
        br label %wait
    wait:
        %over = call i1 @llvm.nvvm.mbarrier.try.wait.parity.{scope}({barrier}, i32 0)
        br i1 %over, label %done, label %wait
    done:"""
    assert copied(copy) == [1, 2, 3, 4]


def test_threads_meet_at_a_barrier_in_memory():
    body = f"""
        %first = icmp eq i32 %tid, 0
        br i1 %first, label %start, label %meet
    start:
        call void @llvm.nvvm.mbarrier.init.shared({SHARED} @barrier, i32 32)
        br label %meet
    meet:
        call void @llvm.nvvm.barrier0()
        %own = getelementptr i32, {SHARED} @cells, i32 %tid
        store i32 %tid, {SHARED} %own
        %state = call i64 @llvm.nvvm.mbarrier.arrive.shared({SHARED} @barrier)
        br label %wait
    wait:
        %over = call i1 @llvm.nvvm.mbarrier.test.wait.shared({SHARED} @barrier, i64 %state)
        br i1 %over, label %done, label %wait
    done:
        %partner = xor i32 %tid, 31
        %other = getelementptr i32, {SHARED} @cells, i32 %partner
        %seen = load i32, {SHARED} %other {put("i32", "%seen")}"""
    found = run(kernel(body, outside=CELLS), np.zeros(32, "i"), block=32)
    assert found.tolist() == list(range(31, -1, -1))
