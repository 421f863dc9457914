"""CUDA programs that check their own results. With LLPTX_DEVICE=gpu they run on a GPU with NVIDIA's
runtime, which shows that they expect what that does."""

from pathlib import Path

import pytest

from harness import cuda, tools
from harness.build import llptx, run
from harness.device import ON_GPU

PROGRAMS = Path(__file__).parent / "programs"
FLAGS = ["-cudart=shared", "-w"]


@pytest.fixture
def llptx_cc():
    cuda.need_cuda()
    return lambda *arguments, code="compute_90": cuda.cc(
        "-arch=compute_90", f"-code={code}", *FLAGS, *arguments
    )


@pytest.fixture
def nvcc():
    """It does not look where wheels put their libraries."""
    command = [tools.need("nvcc"), "-arch=sm_90", *FLAGS]
    command += ["-L", tools.in_toolkit("lib64/libcudadevrt.a", "lib/libcudadevrt.a").parent]
    return lambda *arguments: run(*command, *arguments)


def execute(program):
    return run(program) if ON_GPU else llptx("sim", program, env=cuda.PRELOAD)


@pytest.mark.parametrize("name", ["memory", "kernels", "streams", "textures", "dialect", "thrust"])
def test_program(llptx_cc, tmp_path, name):
    llptx_cc(PROGRAMS / f"{name}.cu", "-o", tmp_path / name)
    execute(tmp_path / name)


def test_host_code_of_nvcc(nvcc, tmp_path):
    nvcc(PROGRAMS / "kernels.cu", "-o", tmp_path / "kernels")
    execute(tmp_path / "kernels")


def test_default_stream_for_each_thread(llptx_cc, tmp_path):
    llptx_cc("--default-stream=per-thread", PROGRAMS / "streams.cu", "-o", tmp_path / "streams")
    execute(tmp_path / "streams")


@pytest.mark.parametrize(("compiler", "flag"), [("llptx_cc", "-rdc=false"), ("nvcc", "-rdc=true")])
def test_two_objects_share_a_template(request, tmp_path, compiler, flag):
    build = request.getfixturevalue(compiler)
    sources = [tmp_path / "first.cu", tmp_path / "second.cu"]
    for part, source in enumerate(sources, 1):
        source.write_text(f'#define PART {part}\n#include "{PROGRAMS}/twice.cu"\n')
    build(flag, *sources, "-o", tmp_path / "twice")
    execute(tmp_path / "twice")


@pytest.mark.skipif(ON_GPU, reason="it is about the simulator's own runtime")
def test_what_cannot_be_simulated_is_named(llptx_cc, tmp_path):
    llptx_cc(PROGRAMS / "refusals.cu", "-o", tmp_path / "refusals", code="sm_90")
    assert "cudaIpcGetMemHandle is not supported" in execute(tmp_path / "refusals").stderr


def test_a_kernel_launches_one_from_another_source(llptx_cc, tmp_path):
    child = tmp_path / "child.cu"
    child.write_text("__global__ void add(int *sum, char step) { atomicAdd(sum, step); }\n")
    parent = PROGRAMS / "parent.cu"
    llptx_cc("-rdc=true", parent, child, "-o", tmp_path / "parent", code="sm_90,compute_90")
    execute(tmp_path / "parent")
