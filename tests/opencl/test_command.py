"""OpenCL through the llptx command."""

import json
import sys

import numpy as np
import pytest

from harness import build, cuda, opencl, tools

EXAMPLE = build.ROOT / "examples" / "opencl.c"
SOURCE = """
    #include "step.h"
    kernel void k(global int *y, constant int *x, local int *t) {
        t[get_local_id(0)] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        y[get_global_id(0)] = t[1 - get_local_id(0)] * STEP + get_num_groups(0) * EXTRA;
    }"""
RESULT = [210, 200, 230, 220]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "step.h").write_text("#define STEP 10\n")
    (tmp_path / "é k.cl").write_text(SOURCE)
    return tmp_path / "é k.cl"


def test_run_a_kernel(source):
    arguments = "--grid", 2, "--block", 2, "--", "out:i32x4", "in:i32x4=iota", 8
    printed = build.llptx("run", "-D", "EXTRA=100", source, *arguments).stdout
    assert printed.split() == list(map(str, RESULT))


def test_ptx_is_a_binary_of_our_platform(cl, source):
    ptx = build.llptx("ptx", "-DEXTRA=100", source).stdout
    tools.assemble(ptx)
    x = np.arange(4, dtype=np.int32)
    y, program = cl.buffer(x), cl.build(cl.from_binary(ptx.encode()))
    cl.launch(cl.kernel(program, "k", y, cl.buffer(x), opencl.Local(8)), (4,), (2,))
    assert cl.read(y, x).tolist() == RESULT


def test_ptx_for_nvidia(source):
    ptx = build.llptx("ptx", "-DEXTRA=1", "--opencl-platform", "nvidia", source).stdout
    tools.assemble(ptx)
    assert "texmode_independent" in ptx
    assert ptx.count(".param .u64 .ptr") == ptx.count(".param .") == 3


def test_faulty_source(source, tmp_path):
    output = tmp_path / "k.ptx"
    errors = build.llptx("ptx", source, "-o", output, status=1).stderr
    assert f"{source}:6:" in errors
    assert not output.exists()


def test_missing_libclc(source):
    environment = {"LLPTX_LIBCLC": "/nowhere"}
    assert "libclc" in build.llptx("ptx", "-DEXTRA=1", source, status=1, env=environment).stderr
    assert "libclc" in build.llptx("doctor", status=None, env=environment).stdout


def test_build_and_run_a_program(tmp_path):
    expected = "the squares of 0 to 1023 add up to 357389824\n"
    assert build.llptx("run", EXAMPLE, env=cuda.PRELOAD).stdout.endswith(expected)
    build.llptx("cc", EXAMPLE, "-lOpenCL", "-o", tmp_path / "app")
    assert (
        build.llptx("sim", tmp_path / "app", env=cuda.PRELOAD).stdout
        == f"llptx simulator: {expected}"
    )


def test_devices():
    platform = json.loads(build.llptx("devices", "--json").stdout)["opencl_platforms"][0]
    assert platform["name"] == "llptx"
    assert platform["devices"][0]["largest_work_group"] == [1024, 1024, 64]
    assert "OpenCL platform 0, device 0: " in build.llptx("devices").stdout


def test_a_fault_fails_its_event_and_not_the_process():
    script = """if True:
        import numpy as np
        from harness import opencl
        cl = opencl.Session(opencl.find_platform("llptx"))
        program = cl.build("kernel void k(ulong place) { *(global int *)place = 1; }")
        event = cl.launch(cl.kernel(program, "k", np.uint64(64)), (1,))
        print(opencl.status("clWaitForEvents", 1, [event]))
        print(opencl.number("clGetEventInfo", event, 0x11D3))"""
    environment = {"PYTHONPATH": str(build.ROOT / "tests"), **cuda.PRELOAD}
    assert build.run(sys.executable, "-c", script, env=environment).stdout.split() == ["-14", "-5"]
