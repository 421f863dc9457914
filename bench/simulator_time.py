"""The simulator's speed, with all its checks on, beside Oclgrind's with none of its optional ones.
Both run the same matrix product and stencil on the same data, and their outputs are compared."""

import os
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

from bench import launches, oclgrind, prepare
from bench.runner import Bench, Outputs, Worker
from harness import compiler

KERNELS = "gemm_tiled", "stencil_2d"
ROUNDS = 5


def cpu_time(run: Callable[[], object]) -> float:
    """In seconds, summed over threads."""
    start = time.process_time()
    run()
    return time.process_time() - start


def on_oclgrind(name: str) -> tuple[float, Outputs]:
    launch = launches.load(name, "medium")
    seconds = cpu_time(
        oclgrind.prepare((prepare.SOURCES / "oclgrind.cl").read_text(), name, launch)
    )
    return seconds, {key: np.asarray(launch.arguments[key]) for key in launch.outputs}


def on_the_simulator(name: str, expected: Outputs) -> tuple[float, list[str]]:
    options = [f"-arch={prepare.ARCHITECTURE}"]
    ptx = compiler.compile_ptx(prepare.ir_path(name), compiler.libdevice(), options=options)
    with Bench(name, "medium") as bench:
        module = bench.load(ptx)
        times = [cpu_time(lambda: bench.run(module)) for _ in range(ROUNDS)]
        return statistics.median(times), bench.mismatches(bench.run(module), expected)


def main() -> int:
    what = "The simulator beside Oclgrind"
    if not prepare.is_done():
        return prepare.skip(what, prepare.NOT_DONE)
    if not oclgrind.library_path():
        return prepare.skip(what, "it needs Oclgrind; on Debian, `apt-get install oclgrind`")
    os.environ["LLPTX_SIM_CHECKS"] = "all"
    print(
        f"{what}, in CPU milliseconds\n{'kernel':14}{'simulator':>10}{'Oclgrind':>10}{'ratio':>8}"
    )
    worker, is_right = Worker("sim"), True
    for name in KERNELS:
        theirs, expected = on_oclgrind(name)
        ours, mismatches = worker.call(on_the_simulator, name, expected)
        print(
            f"{name:14}{1000 * ours:10.1f}{1000 * theirs:10.0f}{theirs / ours:7.0f}x", *mismatches
        )
        is_right &= not mismatches
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
