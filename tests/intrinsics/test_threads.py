"""Special registers, barriers and warp operations, run by many threads."""

import functools
import operator

import numpy as np
import pytest

from harness import compiler
from intrinsics.calls import kernel, put, run

LANES = range(32)


def read(register):
    return f"\n%{register} = call i32 @llvm.nvvm.read.ptx.sreg.{register}()"


def per_thread(body, *values, threads=32, outside="", arch="sm_90"):
    """Each thread's i32 values: a list for each."""
    source = kernel(body + put("i32", *values), outside=outside)
    return run(source, np.zeros((threads, len(values)), "i"), block=threads, arch=arch).T.tolist()


def maxima(registers, attributes="", **launch):
    """The largest value that any thread reads from each register."""
    body = "".join(
        f"{read(name)}\n%at{i} = getelementptr i32, ptr %out, i32 {i}"
        f"\natomicrmw umax ptr %at{i}, i32 %{name} monotonic"
        for i, name in enumerate(registers)
    )
    source = kernel(body, attributes=attributes)
    return run(source, np.zeros(len(registers), "I"), **launch).tolist()


def axes(*names):
    return [f"{name}.{axis}" for name in names for axis in "xyz"]


@pytest.mark.parametrize("block", [(1024, 1, 1), (1, 1024, 1), (2, 3, 64)])
def test_indices_reach_their_limits(block):
    found = maxima(axes("tid", "ntid", "ctaid", "nctaid"), block=block, grid=(1, 2, 3))
    assert found == [*(size - 1 for size in block), *block, 0, 1, 2, 1, 2, 3]


@pytest.mark.parametrize(
    ("bound", "block"), [('"nvvm.reqntid"="33,2"', (33, 2, 1)), ('"nvvm.maxntid"="64"', (1, 64, 1))]
)
def test_indices_under_launch_bounds(bound, block):
    found = maxima(axes("tid", "ntid"), bound, block=block)
    assert found == [*(size - 1 for size in block), *block]


def test_cluster_registers():
    registers = axes("clusterid", "nclusterid", "cluster.ctaid", "cluster.nctaid")
    registers += ["cluster.ctarank", "cluster.nctarank"]
    found = maxima(registers, grid=(6, 2), cluster=(2, 2))
    assert found == [2, 0, 0, 3, 1, 1, 1, 1, 0, 2, 2, 1, 3, 4]


def test_sizes():
    assert maxima(["warpsize", "dynamic_smem_size", "tid.w"], shared=256) == [32, 256, 0]


def test_lanes():
    registers = ["laneid", "lanemask.eq", "lanemask.lt"]
    found = per_thread("".join(map(read, registers)), *(f"%{r}" for r in registers), threads=64)
    lanes = np.arange(64, dtype="I") % 32
    assert found == np.uint32([lanes, 1 << lanes, (1 << lanes) - 1]).view("i").tolist()


def test_the_optimizer_knows_the_range_of_an_index():
    body = f"%small = icmp ult i32 %tid, 1024 {put('i1', '%small')}"
    assert "setp" not in compiler.compile_ptx(kernel(body))


def test_each_reading_of_the_clock_stays():
    clock = "call i64 @llvm.nvvm.read.ptx.sreg.clock64()"
    body = f"%a = {clock}\n%b = {clock}\n%later = icmp ugt i64 %b, %a\n%r = zext i1 %later to i32"
    assert per_thread(body, "%r", threads=1) == [[1]]


@pytest.mark.parametrize(
    "barrier",
    [
        "cuda.syncthreads()",
        "nvvm.barrier0()",
        "nvvm.barrier.n(i32 3)",
        "nvvm.bar.sync(i32 1)",
        "nvvm.barrier(i32 2, i32 64)",
        "nvvm.barrier.sync(i32 0)",
        "nvvm.barrier.sync.cnt(i32 %tid.y, i32 %ntid.x)",
        "nvvm.barrier.cta.sync.aligned.all(i32 0)",
        "nvvm.barrier.cta.sync.count(i32 15, i32 64)",
    ],
)
def test_a_barrier_shows_the_writes_of_others(barrier):
    body = f"""{read("tid.y")}{read("ntid.x")}
        %own = getelementptr i32, ptr addrspace(3) @cells, i32 %tid
        %partner = xor i32 %tid, 63
        %other = getelementptr i32, ptr addrspace(3) @cells, i32 %partner
        store i32 -1, ptr addrspace(3) %own
        call void @llvm.{barrier}
        store i32 %tid, ptr addrspace(3) %other
        call void @llvm.{barrier}
        %seen = load i32, ptr addrspace(3) %own"""
    outside = "@cells = addrspace(3) global [64 x i32] undef"
    assert per_thread(body, "%seen", threads=64, outside=outside) == [list(range(63, -1, -1))]


def test_barriers_that_reduce():
    body = """
        %even = and i32 %tid, 6
        %count = call i32 @llvm.nvvm.barrier0.popc(i32 %even)
        %all = call i32 @llvm.nvvm.barrier0.and(i32 %even)
        %any = call i32 @llvm.nvvm.barrier0.or(i32 %even)
        %few = icmp ult i32 %tid, 5
        %new = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.count(i32 1, i32 64, i1 %few)"""
    found = per_thread(body, "%count", "%all", "%any", "%new", threads=64)
    assert found == [[value] * 64 for value in (48, 0, 1, 5)]


# In the order of NVVM's modes: the clamp, and the lane that each lane reads with an operand of 3.
SHUFFLES = {
    "idx": (31, [3] * 32),
    "up": (0, [lane - 3 for lane in LANES]),
    "down": (31, [lane + 3 for lane in LANES]),
    "bfly": (31, [lane ^ 3 for lane in LANES]),
}


@pytest.mark.parametrize("mode", SHUFFLES)
def test_shuffles(mode):
    clamp, sources = SHUFFLES[mode]
    number, rest = list(SHUFFLES).index(mode), f"i32 3, i32 {clamp}"
    body = f"""
        %plain = call i32 @llvm.nvvm.shfl.sync.{mode}.i32(i32 -1, i32 %tid, {rest})
        %float = sitofp i32 %tid to float
        %pair = call {{float, i1}} @llvm.nvvm.shfl.sync.{mode}.f32p(i32 -1, float %float, {rest})
        %moved = extractvalue {{float, i1}} %pair, 0
        %back = fptosi float %moved to i32
        %flag = extractvalue {{float, i1}} %pair, 1
        %valid = zext i1 %flag to i32
        %a = call {{i32, i1}} @llvm.nvvm.shfl.sync.i32(i32 -1, i32 {number}, i32 %tid, {rest})
        %by_constant = extractvalue {{i32, i1}} %a, 0
        %cell = alloca i32
        store i32 {number}, ptr %cell
        %mode = load i32, ptr %cell
        %b = call {{i32, i1}} @llvm.nvvm.shfl.sync.i32(i32 -1, i32 %mode, i32 %tid, {rest})
        %by_variable = extractvalue {{i32, i1}} %b, 0"""
    values = [source if source in LANES else lane for lane, source in enumerate(sources)]
    found = per_thread(body, "%plain", "%back", "%by_constant", "%by_variable", "%valid")
    assert found == [values] * 4 + [[source in LANES for source in sources]]


@pytest.mark.parametrize(
    ("limit", "answers"), [(0, [0, 0, 1, 0]), (5, [0, 1, 0, 31]), (32, [1, 1, 1, -1])]
)
def test_votes(limit, answers):
    body, values = f"%p = icmp ult i32 %tid, {limit}", []
    for mode, name in enumerate(["all", "any", "uni", "ballot"]):
        kind, member, widen = ("i32", 0, "bitcast") if name == "ballot" else ("i1", 1, "zext")
        body += f"""
            %a{mode} = call {kind} @llvm.nvvm.vote.{name}.sync(i32 -1, i1 %p)
            %pair{mode} = call {{i32, i1}} @llvm.nvvm.vote.sync(i32 -1, i32 {mode}, i1 %p)
            %b{mode} = extractvalue {{i32, i1}} %pair{mode}, {member}
            %llvm{mode} = {widen} {kind} %a{mode} to i32
            %nvvm{mode} = {widen} {kind} %b{mode} to i32"""
        values += [f"%llvm{mode}", f"%nvvm{mode}"]
    assert per_thread(body, *values) == [[answer] * 32 for answer in answers for _ in range(2)]


def test_matches():
    body = """
        %half = lshr i32 %tid, 4
        %wide = zext i32 %half to i64
        %high = shl i64 %wide, 40
        %any = call i32 @llvm.nvvm.match.any.sync.i64(i32 -1, i64 %high)
        %a = call {i32, i1} @llvm.nvvm.match.all.sync.i32p(i32 -1, i32 %half)
        %differ = extractvalue {i32, i1} %a, 0
        %b = call {i32, i1} @llvm.nvvm.match.all.sync.i32(i32 -1, i32 7)
        %flag = extractvalue {i32, i1} %b, 1
        %same = zext i1 %flag to i32"""
    found = per_thread(body, "%any", "%differ", "%same")
    assert found == [[0xFFFF] * 16 + [-0x10000] * 16, [0] * 32, [1] * 32]


def test_reductions():
    values = [3 * lane - 7 for lane in LANES]
    answers = {"add": sum(values), "min": -7, "max": 86, "umin": 2, "umax": -1}
    for name, function in {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.items():
        answers[name] = functools.reduce(function, values)
    body = "%triple = mul i32 %tid, 3\n%v = sub i32 %triple, 7" + "".join(
        f"\n%{name} = call i32 @llvm.nvvm.redux.sync.{name}(i32 %v, i32 -1)" for name in answers
    )
    found = per_thread(body, *(f"%{name}" for name in answers))
    assert found == [[answer] * 32 for answer in answers.values()]


def test_election():
    body = """
        %pair = call {i32, i1} @llvm.nvvm.elect.sync(i32 -1)
        %flag = extractvalue {i32, i1} %pair, 1
        %elected = zext i1 %flag to i32"""
    assert sum(per_thread(body, "%elected")[0]) == 1


def test_a_vote_stays_in_its_branch():
    body = """
        %inside = icmp ult i32 %tid, 4
        br i1 %inside, label %vote, label %done
    vote:
        %ballot = call i32 @llvm.nvvm.vote.ballot.sync(i32 15, i1 1)
        br label %done
    done:
        %r = phi i32 [%ballot, %vote], [-1, %entry]"""
    assert per_thread(body, "%r") == [[15] * 4 + [-1] * 28]


def test_exit_keeps_earlier_stores_and_ends_the_thread():
    body = f"""{put("i32", "1")}
        %leaves = icmp ult i32 %tid, 2
        br i1 %leaves, label %leave, label %stay
    leave:
        call void @llvm.nvvm.exit()
        unreachable
    stay:
        call void @llvm.nvvm.nanosleep(i32 10)
        store i32 2, ptr %put0"""
    assert run(kernel(body), np.zeros(4, "i"), block=4).tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("arrive", "wait"),
    [
        ("barrier.cluster.arrive()", "barrier.cluster.wait()"),
        ("cluster.barrier(i32 0)", "cluster.barrier(i32 1)"),
    ],
)
def test_blocks_of_a_cluster_read_each_other(arrive, wait):
    barrier = f"call void @llvm.nvvm.{arrive}\ncall void @llvm.nvvm.{wait}"
    body = f"""{read("cluster.ctarank")}
        %value = add i32 %cluster.ctarank, 10
        store i32 %value, ptr addrspace(3) @cell
        {barrier}
        %partner = xor i32 %cluster.ctarank, 1
        %own = addrspacecast ptr addrspace(3) @cell to ptr
        %other = call ptr @llvm.nvvm.mapa(ptr %own, i32 %partner)
        %seen = load i32, ptr %other
        %rank = call i32 @llvm.nvvm.getctarank(ptr %other)
        %a = getelementptr [2 x i32], ptr %out, i32 %cluster.ctarank, i32 0
        %b = getelementptr i32, ptr %a, i32 1
        store i32 %seen, ptr %a
        store i32 %rank, ptr %b
        {barrier}"""
    source = kernel(body, outside="@cell = addrspace(3) global i32 undef")
    assert run(source, np.zeros(4, "i"), grid=2, cluster=2).tolist() == [11, 1, 10, 0]
