"""Threads that diverge, wait for each other, and call."""

import numpy as np
import pytest

from harness.device import Buffer, CudaError, Module
from sim.ptx import kernel, run

CELLS = ".shared .align 16 .b32 cells[256];"
OWN_CELL = "mov.u32 %r30, cells; mad.lo.u32 %r31, %thread, 4, %r30;"


def test_indexes_in_three_dimensions():
    names = ["%ctaid.z", "%ctaid.y", "%ctaid.x", "%tid.z", "%tid.y", "%tid.x"]
    body = "mov.u32 %r0, 0; mov.u32 %r1, 0;"
    for name in names:
        body += f"""mov.u32 %r2, {name}; mov.u32 %r3, %n{name[1:]};
            mad.lo.u32 %r0, %r0, %r3, %r2; mad.lo.u32 %r1, %r1, 10, %r2;"""
    body += "mad.wide.u32 %at, %r0, 4, %out; st.u32 [%at], %r1;"
    found = run(kernel(body), np.zeros((2, 3, 4, 3, 5, 7), "I"), grid=(4, 3, 2), block=(7, 5, 3))
    assert (found == np.tensordot(10 ** np.arange(6)[::-1], np.indices(found.shape), 1)).all()


def test_lanes_meet_again_after_loops_of_different_lengths():
    body = """
        mov.u32 %r0, 0; mov.u32 %r1, 0;
        again: add.u32 %r1, %r1, %r0; add.u32 %r0, %r0, 1;
        setp.le.u32 %p0, %r0, %thread; @%p0 bra again;
        shfl.sync.bfly.b32 %r1, %r1, 1, 31, -1;
        st.u32 [%at], %r1;"""
    assert run(kernel(body), block=64).tolist() == [sum(range((i ^ 1) + 1)) for i in range(64)]


def test_one_shuffle_from_two_branches():
    body = """
        setp.lt.u32 %p0, %lane, 10; @%p0 bra low;
        add.u32 %r1, %lane, 100; shfl.sync.bfly.b32 %r0, %r1, 31, 31, -1; bra done;
        low: add.u32 %r2, %lane, 200; shfl.sync.bfly.b32 %r0, %r2, 31, 31, -1;
        done: st.u32 [%at], %r0;"""
    assert run(kernel(body), block=32).tolist() == [
        i + (200 if i < 10 else 100) for i in range(31, -1, -1)
    ]


def test_groups_of_a_warp_vote_apart():
    body = """
        and.b32 %r0, %lane, 24; shl.b32 %r0, 255, %r0;
        rem.u32 %r1, %lane, 3; setp.eq.u32 %p0, %r1, 0;
        vote.sync.ballot.b32 %r1, %p0, %r0; st.u32 [%at], %r1;"""
    assert run(kernel(body), block=32).tolist() == [0x49249249 & 255 << (i & 24) for i in range(32)]


def test_threads_that_have_left_are_not_waited_for():
    body = """
        setp.ge.u32 %p0, %thread, 40; @%p0 exit;
        bar.red.popc.u32 %r0, 0, !%p0; bar.warp.sync -1; st.u32 [%at], %r0;"""
    assert run(kernel(body), block=128).tolist() == [40] * 40 + [0] * 88


def test_a_jump_table():
    body = """
        rem.u32 %r0, %thread, 3;
        table: .branchtargets two, one, zero;
        brx.idx %r0, table;
        zero: st.u32 [%at], 10; ret;
        one: st.u32 [%at], 11; ret;
        two: st.u32 [%at], 12;"""
    assert run(kernel(body), block=33).tolist() == [12, 11, 10] * 11


@pytest.mark.parametrize(("place", "grid"), [("%out+4", 5), ("cells", 1)])
def test_a_spin_lock_within_a_warp(place, grid):
    body = f"""
        st.shared.u32 [cells], 0; bar.sync 0;
        spin: atom.acquire.gpu.cas.b32 %r0, [{place}], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;
        ld.volatile.u32 %r1, [%out]; add.u32 %r1, %r1, 1; st.volatile.u32 [%out], %r1;
        atom.release.gpu.exch.b32 %r0, [{place}], 0;"""
    assert run(kernel(body, CELLS), grid=grid, block=96)[0] == grid * 96


def test_each_thread_waits_for_the_next():
    body = """
        setp.eq.u32 %p0, %index, 127; mov.u32 %r0, 0; @%p0 bra go;
        wait: ld.acquire.gpu.u32 %r0, [%at+4]; setp.eq.u32 %p0, %r0, 0; @%p0 bra wait;
        go: add.u32 %r0, %r0, 1; st.release.gpu.u32 [%at], %r0;"""
    assert run(kernel(body), grid=2, block=64).tolist() == list(range(128, 0, -1))


def test_atomics_from_many_blocks():
    body = """
        mov.u32 %r0, 0;
        again: red.add.u32 [%out], 1; red.add.f32 [%out+4], 0f3F800000;
        red.max.u32 [%out+8], %index;
        add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 8; @%p0 bra again;"""
    found = run(kernel(body), np.zeros(3, "I"), grid=100, block=128)
    assert (found[0], found.view("f")[1], found[2]) == (102400, 102400, 12799)


def test_atomics_on_vectors_and_on_128_bits():
    body = """
        .reg .b128 %old, %new, %found;
        red.global.add.v4.f32 [%out], {0f3F800000, 0f40000000, 0f40400000, 0f40800000};
        mov.u64 %q2, 0; mov.u64 %q3, 5; mov.u64 %q4, 6;
        mov.b128 %old, {%q2, %q2}; mov.b128 %new, {%q3, %q4};
        atom.global.cas.b128 %found, [%out+16], %old, %new;
        mov.b128 {%q0, %q1}, %found; cvt.u32.u64 %r0, %q1; red.add.u32 [%out+32], %r0;"""
    found = run(kernel(body), block=32)
    assert found[:4].view("f").tolist() == [32, 64, 96, 128]
    assert found[4:9].tolist() == [5, 0, 6, 0, 31 * 6]


def test_a_producer_and_a_consumer_at_named_barriers():
    body = f"""{OWN_CELL}
        setp.ge.u32 %p0, %thread, 64; @%p0 ret;
        setp.ge.u32 %p0, %thread, 32; @%p0 bra produce;
        bar.sync 3, 64; ld.shared.u32 %r0, [%r31+128]; st.u32 [%at], %r0; ret;
        produce: st.shared.u32 [%r31], %thread; bar.arrive 3, 64;"""
    assert run(kernel(body, CELLS), block=96)[:32].tolist() == list(range(32, 64))


def test_recursion_to_different_depths():
    fibonacci = """
    .func (.param .u32 result) fibonacci(.param .u32 count) {
        .reg .b32 %n, %a, %b; .reg .pred %is_small;
        ld.param.u32 %n, [count]; mov.u32 %a, %n; setp.lt.u32 %is_small, %n, 2; @%is_small bra done;
        { .param .u32 x; .param .u32 y; sub.u32 %a, %n, 1; st.param.u32 [x], %a;
          call (y), fibonacci, (x); ld.param.u32 %a, [y]; }
        { .param .u32 x; .param .u32 y; sub.u32 %b, %n, 2; st.param.u32 [x], %b;
          call (y), fibonacci, (x); ld.param.u32 %b, [y]; }
        add.u32 %a, %a, %b;
        done: st.param.u32 [result], %a; ret;
    }"""
    body = """.param .u32 x; .param .u32 y;
        st.param.u32 [x], %thread; call (y), fibonacci, (x); ld.param.u32 %r0, [y];
        st.u32 [%at], %r0;"""
    assert run(kernel(body, fibonacci), block=12).tolist() == [
        0,
        1,
        1,
        2,
        3,
        5,
        8,
        13,
        21,
        34,
        55,
        89,
    ]


def test_lanes_call_through_different_pointers():
    functions = """
    .func (.param .u32 y) twice(.param .u32 x) { .reg .b32 %v; ld.param.u32 %v, [x];
    add.u32 %v, %v, %v; st.param.u32 [y], %v; ret; }
    .func (.param .u32 y) square(.param .u32 x) { .reg .b32 %v; ld.param.u32 %v, [x];
    mul.lo.u32 %v, %v, %v; st.param.u32 [y], %v; ret; }
    .global .u64 table[2] = {twice, square};"""
    body = """.param .u32 x; .param .u32 y;
        and.b32 %r0, %thread, 1; mov.u64 %q0, table; mad.wide.u32 %q0, %r0, 8, %q0;
        ld.global.u64 %q0, [%q0];
        kind: .callprototype (.param .u32 _) _ (.param .u32 _);
        st.param.u32 [x], %thread; call (y), %q0, (x), kind; ld.param.u32 %r0, [y];
        st.u32 [%at], %r0;"""
    assert run(kernel(body, functions), block=6).tolist() == [0, 1, 4, 9, 8, 25]


@pytest.mark.parametrize("space", ["global", "shared", "local"])
@pytest.mark.parametrize("is_generic", [False, True])
@pytest.mark.parametrize(
    ("kind", "code"),
    [("s8", "b"), ("u8", "B"), ("s16", "h"), ("u16", "H"), ("s32", "i"), ("u64", "Q")],
)
def test_loads_and_stores(space, is_generic, kind, code):
    """The lanes go in order, reversed, with one left out, and all to one place."""
    size, named = np.dtype(code).itemsize, "" if is_generic else f".{space}"
    variable = f".{space} .align 16 .b8 room[1024];"
    body = f"""{variable if space == "local" else ""}
        mad.wide.u32 %in, %thread, {2 * size}, %in; ld.global.v2.{kind} {{%q1, %q2}}, [%in];
        {f"cvta.{space}" if is_generic else "mov"}.u64 %q0, room;
        mad.wide.u32 %out, %thread, 64, %out;"""
    for index, (factor, first) in enumerate([(size, 0), (-2 * size, 512), (16, 0), (0, 8)]):
        body += f"""
            mad.wide.s32 %q3, %thread, {factor}, %q0;
            setp.ne.u32 %p0, %thread, {5 if index == 2 else 99};
            @%p0 st{named}.{kind} [%q3+{first}], {"%q1" if factor else 77}; bar.sync 0;
            mov.u64 %q4, 0; @%p0 ld{named}.{kind} %q4, [%q3+{first}]; bar.sync 0;
            st.global.v2.u64 [%out+{16 * index}], {{%q4, %q2}};"""
    given = (np.arange(64, dtype="Q") * np.uint64(0x9E3779B97F4A7C15)).astype(code).reshape(32, 2)
    found = run(
        kernel(body, "" if space == "local" else variable),
        np.zeros((32, 4, 2), "q"),
        given,
        block=32,
    )
    expected = given.astype("q")[:, None].repeat(4, 1)
    expected[5, 2, 0], expected[:, 3, 0] = 0, 77
    assert (found == expected).all()


def test_an_asynchronous_copy_in_two_phases():
    body = f"""{OWN_CELL}
        setp.eq.u32 %p0, %thread, 0; @%p0 mbarrier.init.shared.b64 [gate], 64; bar.sync 0;
        mad.wide.u32 %in, %thread, 4, %in; xor.b32 %r2, %thread, 63; mad.lo.u32 %r2, %r2, 4, %r30;
        mov.u32 %r3, 0;"""
    for phase in range(2):
        body += f"""
            cp.async.ca.shared.global [%r31+{256 * phase}], [%in+{256 * phase}], 4;
            cp.async.mbarrier.arrive.noinc.shared.b64 [gate];
            wait{phase}: mbarrier.try_wait.parity.shared.b64 %p1, [gate], {phase};
            @!%p1 bra wait{phase};
            ld.shared.u32 %r0, [%r2+{256 * phase}]; add.u32 %r3, %r3, %r0; bar.sync 0;"""
    source = kernel(body + "st.u32 [%at], %r3;", CELLS + ".shared .b64 gate;")
    assert run(source, given=np.arange(128, dtype="I"), block=64).tolist() == list(
        range(190, 62, -2)
    )


def test_a_block_sends_to_its_neighbour_in_a_cluster():
    body = f"""{OWN_CELL}
        setp.eq.u32 %p0, %thread, 0; @%p0 mbarrier.init.shared.b64 [gate], 1;
        barrier.cluster.arrive; barrier.cluster.wait;
        mov.u32 %r0, %cluster_ctarank; xor.b32 %r0, %r0, 1; mov.u32 %r2, gate;
        mapa.shared::cluster.u32 %r1, %r31, %r0; mapa.shared::cluster.u32 %r2, %r2, %r0;
        @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [gate], 128;
        st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%r1], %index, [%r2];
        wait: mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p1, [gate], 0; @!%p1 bra wait;
        ld.shared.u32 %r0, [%r31]; st.u32 [%at], %r0;
        barrier.cluster.arrive; barrier.cluster.wait;"""
    found = run(kernel(body, CELLS + ".shared .b64 gate;"), grid=8, block=32, cluster=4)
    assert found.tolist() == [i ^ 32 for i in range(256)]


def test_a_grid_may_count_clusters():
    tuning = ".reqntid 1 .reqnctapercluster 2 .blocksareclusters"
    source = kernel("mov.u32 %r0, %nctaid.x; st.u32 [%at], %r0;", tuning=tuning)
    found = run(source.replace(".version 8.8", ".version 9.0"), np.zeros(7, "I"), grid=3)
    assert found.tolist() == [6] * 6 + [0]


@pytest.mark.parametrize(
    ("tuning", "refused"), [(".explicitcluster", None), (".maxclusterrank 2", 4)]
)
def test_a_kernel_restricts_its_clusters(tuning, refused):
    source = kernel("mov.u32 %r0, %cluster_nctarank; st.u32 [%at], %r0;", tuning=tuning)
    assert run(source, grid=4, cluster=2).tolist() == [2] * 4
    with pytest.raises(CudaError):
        run(source, grid=4, cluster=refused)


def test_a_bulk_copy_goes_to_several_blocks_and_is_added_up():
    body = """
        mbarrier.init.shared.b64 [gate], 1; mbarrier.arrive.expect_tx.shared.b64 _, [gate], 32;
        barrier.cluster.arrive; barrier.cluster.wait;
        setp.eq.u32 %p0, %block, 0; mov.u16 %h0, 3; cvta.to.global.u64 %in, %in;
        cvta.to.global.u64 %out, %out;
        @%p0 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster
            [cells], [%in], 32, [gate], %h0;
        wait: mbarrier.try_wait.parity.shared.b64 %p1, [gate], 0; @!%p1 bra wait;
        fence.proxy.async;
        cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%out], [cells], 32;
        cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;
        barrier.cluster.arrive; barrier.cluster.wait;"""
    found = run(
        kernel(body, CELLS + ".shared .b64 gate;"),
        np.ones(8, "I"),
        np.arange(8, dtype="I"),
        grid=2,
        cluster=2,
    )
    assert found.tolist() == list(range(1, 17, 2))


@pytest.mark.faults
def test_a_trap_fails_the_launch():
    with (
        Module(kernel("trap;")) as module,
        Buffer.zeros(4) as out,
        pytest.raises(CudaError) as error,
    ):
        module.launch("test", out, out)
    assert error.value.name == "CUDA_ERROR_LAUNCH_FAILED"
