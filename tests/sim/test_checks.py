"""Each check fires on a faulty kernel, and stays quiet on one that differs only by being right."""

import numpy as np
import pytest

from harness import build, device
from harness.device import Buffer, CudaError, Module
from sim.ptx import kernel, run

pytestmark = pytest.mark.skipif(device.ON_GPU, reason="a GPU has no such checks")

OUTSIDE = """
    .shared .align 16 .b32 cells[64];
    .extern .shared .align 16 .b8 dynamic[];
    .global .b32 row[3];
    .const .b32 fixed[3];
    .extern .func (.param .u64 block) malloc(.param .u64 size);
    .extern .func free(.param .u64 block);
    .func down(.reg .u32 %n) { .reg .pred %more; setp.ne.u32 %more, %n, 0; sub.u32 %n, %n, 1;
    @%more call down, (%n); ret; }"""
# %r31 is the thread's cell, and %r30 that of a thread in the other warp. %p7 holds in thread 0.
START = """
    mov.u32 %r29, cells; mad.lo.u32 %r31, %thread, 4, %r29; xor.b32 %r30, %r31, 128;
    setp.eq.u32 %p7, %thread, 0; setp.lt.u32 %p6, %thread, 32; setp.lt.u32 %p5, %lane, 16;"""
WRITE = "st.shared.u32 [%r31], %thread;"
READ = "ld.shared.u32 %r0, [%r30]; st.u32 [%at], %r0;"
MALLOC = "mov.u64 %q1, 10; call (%q0), malloc, (%q1);"
ADDRESS, MISALIGNED, FAILED = "ILLEGAL_ADDRESS", "MISALIGNED_ADDRESS", "LAUNCH_FAILED"

# Each has its code with a gap, what is right and wrong there, the result and the message.
CASES = {
    "past an allocation": (
        "st.u32 [%at+{}], 1;",
        0,
        4,
        ADDRESS,
        "offset 256 of an allocation of 256 bytes",
    ),
    "before an allocation": ("ld.u8 %r0, [%at+{}];", 0, -1, ADDRESS, "offset -1 of an allocation"),
    "null": ("mov.u64 %q0, {}; ld.u32 %r0, [%q0];", "%at", 0, ADDRESS, "no allocation is near it"),
    "past a variable": ("red.global.add.u32 [row+{}], 1;", 8, 12, ADDRESS, "offset 12 of 'row'"),
    "past a constant": ("ld.const.u32 %r0, [fixed+{}];", 8, 12, ADDRESS, "offset 12 of 'fixed'"),
    "writing a constant": (
        "cvta.const.u64 %q0, fixed; {};",
        "ld.u32 %r0, [%q0]",
        "st.u32 [%q0], 1",
        ADDRESS,
        "is in constant memory",
    ),
    "past shared memory": ("st.shared.u32 [%r31+{}], 1;", 0, 4, ADDRESS, "offset 256 of 'cells'"),
    "past dynamic shared memory": (
        "st.shared.u8 [dynamic+{}], 1;",
        9,
        10,
        ADDRESS,
        "the dynamic shared memory, which has 10 bytes",
    ),
    "past the stack": (
        ".local .u32 own[4]; st.local.u32 [own+{}], 1;",
        12,
        16,
        ADDRESS,
        "the thread's stack",
    ),
    "past a block from malloc": (
        MALLOC + "st.u8 [%q0+{}], 1;",
        9,
        10,
        ADDRESS,
        "out of bounds of a block from malloc",
    ),
    "a misaligned vector": (
        "ld.v4.u32 {{%r0, %r1, %r2, %r3}}, [%out+{}];",
        16,
        8,
        MISALIGNED,
        "read of 16 bytes",
    ),
    "a misaligned shared word": (
        "@%p7 st.shared.u32 [cells+{}], 1;",
        4,
        2,
        MISALIGNED,
        "is misaligned",
    ),
    "an atomic on the stack": (
        ".local .u32 own; cvta.local.u64 %q0, own; red.add.u32 [{}], 1;",
        "%at",
        "%q0",
        "INVALID_ADDRESS_SPACE",
        "has no atomics",
    ),
    "use after free": (
        MALLOC + "{} st.u8 [%q0], 1;",
        "",
        "call free, (%q0);",
        ADDRESS,
        "use after free",
    ),
    "two frees": (
        MALLOC + "{} call free, (%q0);",
        "",
        "call free, (%q0);",
        FAILED,
        "freed already",
    ),
    "endless recursion": ("call down, ({});", 1000, -1, "HARDWARE_STACK_ERROR", "stack overflow"),
    "a call of no function": (
        "mov.u64 %q0, down+{}; call %q0, (0), any;",
        0,
        4,
        "INVALID_PC",
        "there is no function",
    ),
    "a write and then a read": (
        WRITE + "{}" + READ,
        "bar.sync 0;",
        "",
        FAILED,
        "race on shared address",
    ),
    "a read and then a write": (
        WRITE + "bar.sync 0;" + READ + "{} st.shared.u32 [%r31], 99;",
        "bar.sync 0;",
        "",
        FAILED,
        "race on shared address",
    ),
    "two writes": (
        "st.shared.u32 [cells], {}; bar.sync 0; ld.shared.u32 %r0, [cells];",
        1,
        "%thread",
        FAILED,
        "and a write by thread (63,0,0)",
    ),
    "writes to a spare place": (
        "st.shared.u32 [cells], %thread; bar.sync 0; {} bar.sync 0; ld.shared.u32 %r0, [cells];",
        "@%p7 " + WRITE,
        "",
        FAILED,
        "race",
    ),
    "neighbouring bytes": (
        "add.u32 %r1, %r29, %thread; st.shared.u8 [%r1], %thread; ld.shared.u8 %r0, [%r1+{}];",
        0,
        1,
        FAILED,
        "race",
    ),
    "lanes of a warp": (
        WRITE + "{} xor.b32 %r30, %r31, 4;" + READ,
        "bar.warp.sync -1;",
        "",
        FAILED,
        "this read and a write by thread (1,0,0)",
    ),
    "a barrier of the warp alone": (
        WRITE + "{};" + READ,
        "bar.sync 0",
        "bar.warp.sync -1",
        FAILED,
        "race",
    ),
    "atomics and a read": (
        "@%p7 st.shared.u32 [cells], 0; bar.sync 0; red.shared.add.u32 [cells], 1; "
        "{} ld.shared.u32 %r0, [cells];",
        "bar.sync 0;",
        "",
        FAILED,
        "race",
    ),
    "a flag without a fence": (
        """@%p7 st.shared.u32 [cells], 0; bar.sync 0; @%p6 bra wait;
        st.shared.u32 [%r31], %thread; {} bar.warp.sync -1; st.volatile.shared.u32 [cells], 1; ret;
        wait: ld.volatile.shared.u32 %r0, [cells]; setp.eq.u32 %p0, %r0, 0; @%p0 bra wait;"""
        + READ,
        "membar.cta;",
        "",
        FAILED,
        "race",
    ),
    "an uninitialized value is stored": (
        "{} bar.sync 0; ld.shared.u32 %r0, [%r30]; add.u32 %r0, %r0, 1; st.u32 [%at], %r0;",
        WRITE,
        "@%p6 " + WRITE,
        FAILED,
        "uninitialized shared memory",
    ),
    "an uninitialized value is chosen": (
        "@%p6 " + WRITE + "ld.shared.u32 %r0, [%r31]; selp.u32 %r0, %r0, 0, {}; st.u32 [%at], %r0;",
        "%p6",
        "%p5",
        FAILED,
        "uninitialized",
    ),
    "an uninitialized value is passed on": (
        ".local .u32 own; @%p7 "
        + WRITE
        + "ld.shared.u32 %r0, [%r31]; st.local.u32 [own], %r0; ld.local.u32 %r1, [own];"
        "shfl.sync.idx.b32 %r2, %r1, {}, 31, -1; @%p7 st.u32 [%at], %r2;",
        0,
        4,
        FAILED,
        "uninitialized",
    ),
    "the padding of a struct": (
        "@%p7 " + WRITE + "@%p7 ld.shared.{0} %r0, [cells+4]; @%p7 st.{0} [%at], %r0;",
        "u32",
        "f32",
        FAILED,
        "uninitialized",
    ),
    "an uninitialized counter": (
        "{} red.shared.add.u32 [%r31], 1; bar.sync 0;" + READ,
        WRITE,
        "",
        FAILED,
        "uninitialized",
    ),
    "a warp at two barriers": (
        "@{} bra other; bar.sync 0; ret; other: bar.sync 0;",
        "%p6",
        "%p5",
        FAILED,
        "divergent barrier",
    ),
    "barriers that need no convergence": (
        "@%p5 bra other; {0}.sync 0; ret; other: {0}.sync 0;",
        "barrier",
        "bar",
        FAILED,
        "divergent barrier",
    ),
    "a mask without its thread": (
        "@%p5 bar.warp.sync {};",
        "0xffff",
        "0xfffe",
        "ILLEGAL_INSTRUCTION",
        "leaves out this thread",
    ),
    "warps at different barriers": (
        "@%p6 bra other; bar.sync 1; ret; other: bar.sync {};",
        1,
        2,
        FAILED,
        "deadlock: this thread waits",
    ),
    "a shuffle that lanes skip": (
        "@%p5 shfl.sync.idx.b32 %r0, %lane, 0, 31, {}; bar.sync 0;",
        "0xffff",
        -1,
        FAILED,
        "deadlock",
    ),
    "a flag that is never raised": (
        "@!%p6 st.volatile.u32 [%out], {}; wait: ld.volatile.u32 %r0, [%out]; "
        "setp.eq.u32 %p0, %r0, 0; @%p0 bra wait;",
        1,
        0,
        FAILED,
        "deadlock: this thread goes round a loop",
    ),
    "an instruction that is lacking": (
        "@{} wgmma.fence.sync.aligned;",
        "0",
        "%p6",
        "ILLEGAL_INSTRUCTION",
        "lacks the instruction 'wgmma.fence.sync.aligned'",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_check(name):
    code, right, wrong, result, message = CASES[name]
    run(kernel(START + code.format(right), OUTSIDE), block=64, shared=10)
    with pytest.raises(CudaError) as error:
        run(kernel(START + code.format(wrong), OUTSIDE), block=64, shared=10)
    assert error.value.name == f"CUDA_ERROR_{result}"
    assert message in error.value.log
    assert "in kernel 'test', block (0,0,0), thread (" in error.value.log


def test_a_freed_allocation():
    with Module(kernel("st.u32 [%at], 1;")) as module:
        with Buffer.zeros(4) as out:
            module.launch("test", out, out)
        with pytest.raises(CudaError, match="use after free, of an allocation of 4 bytes"):
            module.launch("test", out, out)


def test_the_memory_of_the_host_is_left_alone():
    own = np.zeros(1, "I")
    with Module(kernel("st.u32 [%at], 1;")) as module, pytest.raises(CudaError, match=ADDRESS):
        module.launch("test", *[device.u64(own.ctypes.data)] * 2)
    assert own[0] == 0


def test_a_block_does_not_inherit_shared_memory():
    body = "setp.eq.u32 %p0, %block, 0; @%p0 " + WRITE + "bar.sync 0;" + READ
    with pytest.raises(CudaError, match=r"uninitialized(.|\n)*block \(1,0,0\)"):
        run(kernel(START + body, OUTSIDE), grid=2, block=64)


def test_a_message_names_the_source():
    body = """
        .loc 1 20 3
        .loc 2 7 1, function_name name, inlined_at 1 20 3
        st.u32 [%at+4], 1;"""
    with pytest.raises(CudaError) as error:
        run(kernel(body) + '.file 1 "main é.cu"\n.file 2 "tools.h"', grid=2, block=3)
    assert (
        "block (1,0,0), thread (2,0,0)\n    at tools.h:7, inlined at main é.cu:20 (PTX line 21): "
        "st.u32" in error.value.log
    )


def run_command(tmp_path, body, status, **settings):
    path = tmp_path / "test.ll"
    path.write_text(f"""
        @cell = addrspace(3) global i32 undef
        define ptx_kernel void @test() {{
            %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
            {body}
        }}""")
    settings = {f"LLPTX_SIM_{name}": value for name, value in settings.items()}
    settings["LLPTX_DEVICE"] = "sim"
    return build.llptx("run", path, "--block", 64, status=status, env=settings).stderr


def test_checks_can_be_chosen(tmp_path):
    racing = """
        store i32 %thread, ptr addrspace(3) @cell
        %seen = load volatile i32, ptr addrspace(3) @cell
        ret void"""
    assert "race on shared" in run_command(tmp_path, racing, 1, CHECKS="races")
    assert run_command(tmp_path, racing, 0, CHECKS="uninitialized,barriers") == ""
    assert "LLPTX_SIM_CHECKS is 'race'" in run_command(tmp_path, racing, 1, CHECKS="race")


def test_a_time_limit(tmp_path):
    endless = """
        br label %loop
    loop:
        %old = atomicrmw add ptr addrspace(3) @cell, i32 1 monotonic
        store volatile i32 %old, ptr addrspace(3) @cell
        br label %loop"""
    assert "more than LLPTX_SIM_TIMEOUT" in run_command(tmp_path, endless, 1, TIMEOUT="1")
