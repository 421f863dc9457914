"""Times whole builds of CUDA programs by `llptx cc` beside nvcc: with an empty header cache, and
with a warm one after an edit of the source."""

import argparse
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench import prepare
from harness import build, tools

SOURCES = Path(__file__).parent / "builds"


def all_kernels() -> str:
    """One source with the benchmark kernels, each in a namespace of its own. CUB is left out, since
    its headers would outweigh them all."""
    includes: dict[str, None] = {}
    bodies = []
    for name in prepare.kernel_names():
        lines = (prepare.SOURCES / f"{name}.cu").read_text().splitlines(keepends=True)
        if any("<cub/" in line for line in lines):
            continue
        includes |= dict.fromkeys(line for line in lines if line.startswith("#include"))
        body = "".join(line for line in lines if line not in includes)
        bodies.append(f"namespace of_{name} {{\n{body}}}\n")
    return "".join([*includes, *bodies, "int main() {}\n"])


PROGRAMS: dict[str, Callable[[], str]] = {
    "tiny": (SOURCES / "tiny.cu").read_text,
    "kernels": all_kernels,
    "thrust": (SOURCES / "thrust.cu").read_text,
}


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_builds(text: str, flags: list[str], repeats: int) -> dict[str, tuple[float, float]]:
    """The least wall time and CPU time of each kind of build. The kinds take turns."""
    times: dict[str, list[tuple[float, float]]] = {"nvcc": [], "cold": [], "warm": []}
    with tempfile.TemporaryDirectory() as folder:
        source, cache = Path(folder, "program.cu"), Path(folder, "cache")
        environment = {"LLPTX_CACHE_DIR": str(cache), "LLPTX_DEVICE": "", "MAKEFLAGS": ""}
        for turn in range(repeats):
            shutil.rmtree(cache, ignore_errors=True)
            for kind, samples in times.items():
                source.write_text(f"{text}__device__ int edit_{kind} = {turn};\n")
                compiler = [tools.need("nvcc")] if kind == "nvcc" else [build.LLPTX, "cc"]
                wall, processor = time.perf_counter(), processor_seconds()
                build.run(*compiler, *flags, source, "-o", Path(folder, kind), env=environment)
                samples.append((time.perf_counter() - wall, processor_seconds() - processor))
    return {
        kind: (min(s[0] for s in runs), min(s[1] for s in runs)) for kind, runs in times.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"default: {' '.join(PROGRAMS)}")
    parser.add_argument("--flags", default="-O2 -arch=sm_90", help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=3, help="take the least of so many")
    options = parser.parse_args()
    if unknown := set(options.programs) - set(PROGRAMS):
        parser.error(f"there is no program {', '.join(sorted(unknown))}")
    if not tools.program("nvcc") or build.llptx("doctor", status=None).returncode:
        return prepare.skip("Build time", "it needs nvcc, and all that `llptx doctor` asks for")
    print(f"{'Build time':20}{'nvcc s':>8}{'cold s':>8}{'warm s':>8}   cold / nvcc   warm / nvcc")
    for name in options.programs or PROGRAMS:
        times = time_builds(PROGRAMS[name](), options.flags.split(), options.repeats)
        for column, clock in enumerate(("wall", "CPU")):
            nvcc, cold, warm = (pair[column] for pair in times.values())
            row = f"{'' if column else name:14}{clock:6}{nvcc:8.2f}{cold:8.2f}{warm:8.2f}"
            print(f"{row}{cold / nvcc:14.2f}{warm / nvcc:14.2f}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
