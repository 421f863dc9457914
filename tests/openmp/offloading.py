"""Runs OpenMP programs where the other tests run kernels: on the simulator, or on a GPU."""

from pathlib import Path

from harness.build import run
from harness.cuda import PRELOAD
from harness.device import ON_GPU

DEVICE = {"LLPTX_DEVICE": "gpu" if ON_GPU else "sim", "OMP_TARGET_OFFLOAD": "mandatory"}
NO_DEVICE = {"LLPTX_DEVICE": "", "CUDA_VISIBLE_DEVICES": "", "OMP_TARGET_OFFLOAD": ""}
PROGRAMS = Path(__file__).parent / "programs"


def offload(program, *arguments, status=0, **variables):
    environment = {**PRELOAD, **DEVICE, "KMP_BLOCKTIME": "0", **variables}
    return run(Path(program).resolve(), *arguments, status=status, env=environment)
