"""Runs numba-cuda kernels through llptx and through NVIDIA's libNVVM, and compares their outputs,
their kernel times, and how long the first call takes. Needs a GPU and the llptx package."""

import importlib.util
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np

from bench import prepare

ROUNDS, CALLS = 5, 10

_launches: dict[str, Any] = {}  # in each of the two workers


def start(uses_llptx: bool) -> dict[str, tuple[float, Any]]:
    """For each workload: the seconds of its first call, and a sample of its output."""
    if uses_llptx:
        importlib.import_module("llptx").use_in_numba()
    cuda = importlib.import_module("numba.cuda")
    workloads = importlib.import_module("bench.numba_kernels").WORKLOADS
    results = {}
    for make in workloads[:1] + workloads:  # the first compile also loads the compilers
        work = make()
        arguments = [cuda.to_device(each) if np.ndim(each) else each for each in work.arguments]
        kernel = cuda.jit(work.kernel)[work.grid, work.block]
        began = time.perf_counter()
        kernel(*arguments)
        seconds = time.perf_counter() - began
        _launches[make.__name__] = kernel, arguments
        results[make.__name__] = seconds, arguments[-1].copy_to_host().flatten()[::7]
    return results


def measure(name: str) -> float:
    """In microseconds. A long kernel goes first, so that Python's launches queue up behind it."""
    cuda = importlib.import_module("numba.cuda")
    kernel, arguments = _launches[name]
    delay, its_arguments = _launches["matrix_product"]
    before, after = cuda.event(), cuda.event()
    for _ in range(CALLS):
        delay(*its_arguments)
    before.record()
    for _ in range(CALLS):
        kernel(*arguments)
    after.record()
    after.synchronize()
    return float(1000 * before.elapsed_time(after) / CALLS)


def has_gpu() -> bool:
    return bool(importlib.import_module("numba.cuda").is_available())


def main() -> int:
    if not all(map(importlib.util.find_spec, ("numba_cuda", "llptx"))):
        return prepare.skip("numba", "it needs numba-cuda and `pip install .`")
    workers = [ProcessPoolExecutor(1, get_context("spawn")) for _ in range(2)]
    if not workers[0].submit(has_gpu).result():
        return prepare.skip("numba", "it needs a GPU")
    started = [worker.submit(start, bool(side)) for side, worker in enumerate(workers)]
    usual, ours = (future.result() for future in started)
    print(f"{'numba-cuda':18}{'libNVVM us':>12}{'ratio':>8}{'first call ms':>16}{'ratio':>8}")
    ratios, all_right = [], True
    for name, (seconds, expected) in usual.items():
        rounds = [[each.submit(measure, name).result() for each in workers] for _ in range(ROUNDS)]
        peer, own = map(statistics.median, zip(*rounds, strict=True))
        ratios.append((own / peer, ours[name][0] / seconds))
        # The compilers may fuse different products, which can tip a comparison.
        is_right = np.isclose(ours[name][1], expected, rtol=1e-5).mean() > 0.999
        all_right &= bool(is_right)
        row = f"{name:18}{peer:12.1f}{ratios[-1][0]:8.3f}{1000 * seconds:16.1f}{ratios[-1][1]:8.3f}"
        print(row + ("" if is_right else "  WRONG"), flush=True)
    kernels, calls = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':30}{kernels:8.3f}{calls:24.3f}")
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
