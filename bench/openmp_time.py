"""Times OpenMP offload, built by `llptx cc`, beside hand-written CUDA that nvcc builds."""

import sys
import tempfile
from pathlib import Path

from bench import prepare
from harness import build, cuda, tools

SOURCES = Path(__file__).parent / "openmp"


def main() -> int:
    openmp = cuda.findings()["openmp"]
    if openmp["status"] != "ok":
        return prepare.skip("OpenMP offload", f"it is {openmp['detail']}")
    gpus = build.llptx("devices", status=None, env={"LLPTX_DEVICE": "gpu"})
    if gpus.returncode or not tools.program("nvcc"):
        return prepare.skip("OpenMP offload", "it needs a GPU and nvcc")
    with tempfile.TemporaryDirectory() as folder:
        peer, program = Path(folder, "kernels.o"), Path(folder, "program")
        build.run(
            tools.need("nvcc"), "-O3", "-arch=native", "-c", SOURCES / "kernels.cu", "-o", peer
        )
        flags = ["-fopenmp", "-O3", SOURCES / "main.c", peer, "-o", program]
        build.llptx("cc", *flags, env={"LLPTX_DEVICE": "gpu"})
        result = build.run(program, status=None, env={"LLPTX_DEVICE": "gpu"})
    print(result.stdout + result.stderr, end="")
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
