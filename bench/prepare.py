"""Makes what the benchmarks need of each kernel, in the build folder: clang's IR with none of its
passes run (NAME.ll) and nvcc's PTX (NAME.nvcc.ptx). Only what is out of date is made again."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import build, tools

SOURCES = Path(__file__).parent / "kernels"
PREPARED = build.BUILD / "bench"
ARCHITECTURE = "sm_90"
NOT_DONE = "the kernels are not prepared; `python3 -m bench.prepare` needs clang 22 and nvcc"


def skip(what: str, why: str) -> int:
    """Returns the exit status by which CTest and the Makefile know that a step was skipped."""
    print(f"{what} is skipped: {why}.")
    return 77


def kernel_names() -> list[str]:
    return sorted(source.stem for source in SOURCES.glob("*.cu"))


def ir_path(name: str) -> Path:
    return PREPARED / f"{name}.ll"


def nvcc_ptx_path(name: str) -> Path:
    return PREPARED / f"{name}.nvcc.ptx"


def is_done() -> bool:
    return all(path(name).exists() for name in kernel_names() for path in (ir_path, nvcc_ptx_path))


def _clang_command(clang: Path, toolkit: Path) -> list[object]:
    # -nocudalib leaves libdevice to us, but also drops the SDK's version, so that is passed back.
    flags = f"""-O2 -std=c++17 --cuda-device-only --cuda-gpu-arch={ARCHITECTURE} -nocudalib
        -Wno-unknown-cuda-version -Xclang -target-sdk-version=12.9 --cuda-feature=+ptx88
        -Xclang -disable-llvm-passes -S -emit-llvm"""
    return [clang, *flags.split(), f"--cuda-path={toolkit}", "-isystem", toolkit / "include/cccl"]


def _make(command: list[object], source: Path, output: Path) -> None:
    changed = max(source.stat().st_mtime, Path(__file__).stat().st_mtime)
    if not output.exists() or output.stat().st_mtime < changed:
        partial = output.with_name(f"{output.name}.partial")
        build.run(*command, source, "-o", partial)
        partial.replace(output)


def thrust_ir() -> Path | None:
    """Made on first use, since it takes seconds and no test needs it. None without the tools."""
    clang, nvcc = tools.program("clang++-22"), tools.program("nvcc")
    output = PREPARED / "thrust.ll"
    if clang and nvcc:
        source = SOURCES.with_name("builds") / "thrust.cu"
        _make(_clang_command(clang, nvcc.resolve().parents[1]), source, output)
    return output if output.exists() else None


def main() -> int:
    clang, nvcc = tools.program("clang++-22"), tools.program("nvcc")
    if not clang or not nvcc:
        return skip("Preparing the kernels", "it needs clang 22 and nvcc; see `scripts/setup test`")
    parse = _clang_command(clang, nvcc.resolve().parents[1])
    peer: list[object] = [nvcc, "-std=c++17", f"-arch={ARCHITECTURE}", "-ptx"]
    PREPARED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        steps = [
            pool.submit(_make, command, SOURCES / f"{name}.cu", path(name))
            for name in kernel_names()
            for command, path in ((parse, ir_path), (peer, nvcc_ptx_path))
        ]
    for step in steps:
        step.result()
    return 0


if __name__ == "__main__":
    sys.exit(main())
