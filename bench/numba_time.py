"""Runs numba-cuda kernels through llptx and through NVIDIA's libNVVM, and compares their outputs,
their kernel times, and how long the first call takes. Needs a GPU and the llptx package."""

import importlib.util
import os
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

import numpy as np

from bench import prepare

ROUNDS, CALLS = 5, 10


@dataclass(frozen=True)
class Launch:
    kernel: Any
    arguments: list[Any]
    first_seconds: float
    sample: Any  # of the first call's output


def launch_all(uses_llptx: bool) -> dict[str, Launch]:
    """Compiles and calls each workload once. There is no way back from llptx to libNVVM."""
    if uses_llptx:
        importlib.import_module("llptx").use_in_numba()
    cuda = importlib.import_module("numba.cuda")
    workloads = importlib.import_module("bench.numba_kernels").WORKLOADS
    launches = {}
    for make in workloads[:1] + workloads:  # the first compile also loads the compilers
        work = make()
        arguments = [cuda.to_device(each) if np.ndim(each) else each for each in work.arguments]
        kernel = cuda.jit(work.kernel)[work.grid, work.block]
        began = time.perf_counter()
        kernel(*arguments)
        seconds = time.perf_counter() - began
        sample = arguments[-1].copy_to_host().flatten()[::7]
        launches[make.__name__] = Launch(kernel, arguments, seconds, sample)
    return launches


def first_calls(uses_llptx: bool) -> dict[str, float]:
    return {name: launch.first_seconds for name, launch in launch_all(uses_llptx).items()}


def measure(kernel: Any, arguments: list[Any], delay: Launch) -> float:
    """In microseconds. A long kernel goes first, so that Python's launches queue up behind it."""
    cuda = importlib.import_module("numba.cuda")
    before, after = cuda.event(), cuda.event()
    for _ in range(CALLS):
        delay.kernel(*delay.arguments)
    before.record()
    for _ in range(CALLS):
        kernel(*arguments)
    after.record()
    after.synchronize()
    return float(1000 * before.elapsed_time(after) / CALLS)


def main() -> int:
    if not all(map(importlib.util.find_spec, ("numba_cuda", "llptx"))):
        return prepare.skip("numba", "it needs numba-cuda and `pip install .`")
    os.environ["CUDA_CACHE_DISABLE"] = "1"  # nvJitLink would keep its results between runs
    if not importlib.import_module("numba.cuda").is_available():
        return prepare.skip("numba", "it needs a GPU")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        usual_calls, our_calls = fresh.map(first_calls, (False, True))
    usual, ours = launch_all(uses_llptx=False), launch_all(uses_llptx=True)
    print(f"{'numba-cuda':18}{'libNVVM us':>12}{'ratio':>8}{'first call ms':>16}{'ratio':>8}")
    ratios, all_right, delay = [], True, usual["matrix_product"]
    for name, launch in usual.items():
        # Both use the same arrays, since the time of atomics depends on where an array lies.
        both = (launch.kernel, ours[name].kernel)
        rounds = [[measure(each, launch.arguments, delay) for each in both] for _ in range(ROUNDS)]
        peer, own = map(statistics.median, zip(*rounds, strict=True))
        seconds = usual_calls[name]
        ratios.append((own / peer, our_calls[name] / seconds))
        # The compilers may fuse different products, which can tip a comparison.
        is_right = np.isclose(ours[name].sample, launch.sample, rtol=1e-5).mean() > 0.999
        all_right &= bool(is_right)
        row = f"{name:18}{peer:12.1f}{ratios[-1][0]:8.3f}{1000 * seconds:16.1f}{ratios[-1][1]:8.3f}"
        print(row + ("" if is_right else "  WRONG"), flush=True)
    kernels, calls = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':30}{kernels:8.3f}{calls:24.3f}")
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
