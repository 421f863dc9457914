"""The same C programs, as text and as bitcode from each clang, give the values that the host gets.
Each program defines `uint64_t compute(uint64_t seed)`."""

import ctypes
import random
from pathlib import Path

import pytest

from harness import build, compiler, device, tools

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.c"))
SEEDS = [0, 1, (1 << 63), (1 << 64) - 1, *(random.Random(i).getrandbits(64) for i in range(60))]
# Fusing would round differently on the two sides.
FLAGS = ["-std=c11", "-ffp-contract=off", "-fno-math-errno"]

KERNEL = """
define ptx_kernel void @kernel(ptr %values) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %address = getelementptr i64, ptr %values, i32 %thread
  %seed = load i64, ptr %address
  %result = call i64 @compute(i64 %seed)
  store i64 %result, ptr %address
  ret void
}
declare i64 @compute(i64)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
"""


@pytest.fixture(scope="module", params=PROGRAMS, ids=lambda path: path.stem)
def program(request, tmp_path_factory):
    """A source file, and what the host computes from the seeds."""
    library = tmp_path_factory.mktemp("host") / "program.so"
    build.run("cc", *FLAGS, "-shared", "-fPIC", request.param, "-lm", "-o", library)
    compute = ctypes.CDLL(str(library)).compute
    compute.argtypes, compute.restype = [ctypes.c_uint64], ctypes.c_uint64
    return request.param, [compute(seed) for seed in SEEDS]


@pytest.mark.parametrize("form", ["-S", "-c"], ids=["text", "bitcode"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("version", [14, 19, 22])
def test_values_match_the_host(program, version, level, form, tmp_path):
    source, expected = program
    module = tmp_path / "module"
    target = ["--target=nvptx64-nvidia-cuda", "-march=sm_75", "-ffreestanding", "-emit-llvm"]
    target += tools.CLANG_PTX_VERSION
    build.run(tools.need(f"clang-{version}"), *FLAGS, *target, level, form, source, "-o", module)
    for ours in "-O0", "-O3":
        ptx = compiler.compile_ptx(KERNEL, module, options=[ours, "-fma=0", "--verify-each"])
        with device.Module(ptx) as loaded, device.Buffer.pack("Q", SEEDS) as values:
            loaded.launch("kernel", values, block=len(SEEDS))
            assert values.read("Q") == expected, ours
