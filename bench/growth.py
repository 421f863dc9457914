"""How time and memory grow with ten times the input, and peak memory beside libNVVM's. Each
compile is the only one in its process, and goes through nvvm.h."""

import argparse
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.shapes import SHAPES
from harness import nvvm, tools

OPTIONS = ["-arch=compute_90"]
REPEATS = 9  # the least time counts; what fresh pages cost a virtual machine varies widely


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak, with the pages of the library itself that are touched


def _megabytes(field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1024


def _compile(library: Path, module: Path) -> Cost:
    text = module.read_bytes()
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = _megabytes("VmRSS")
    nvvm.library(library)
    start = time.process_time()
    with nvvm.Program(text, path=library) as program:
        assert program.compile(*OPTIONS) == nvvm.Result.SUCCESS, program.log().decode()
    return Cost(time.process_time() - start, _megabytes("VmHWM") - before)


def measure(library: Path, text: str, repeats: int) -> Cost:
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as pool,
    ):
        module = Path(folder, "module.ll")
        module.write_text(text)
        costs = [pool.submit(_compile, library, module).result() for _ in range(repeats)]
    return min(costs, key=lambda cost: cost.seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=3000, help="default: %(default)s")
    parser.add_argument("--peer-size", type=int, default=300, help="default: %(default)s")
    options = parser.parse_args()
    peer = tools.libnvvm()
    print(
        f"{'Growth':20}{'ms':>8}{'MB':>8}{'10x: time':>12}{'memory':>8}{'memory over libNVVM':>22}"
    )
    for shape in SHAPES:
        small, large = (measure(nvvm.OURS, shape(options.size * k), REPEATS) for k in (1, 10))
        row = f"{shape.__name__:20}{1000 * small.seconds:8.1f}{small.megabytes:8.1f}"
        row += f"{large.seconds / small.seconds:12.1f}{large.megabytes / small.megabytes:8.1f}"
        if peer:
            ours, theirs = (
                measure(each, shape(options.peer_size), 1) for each in (nvvm.OURS, peer)
            )
            row += f"{ours.megabytes / theirs.megabytes:22.2f}"
        print(row, flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
