"""Runs Triton kernels and a torch.compile'd transformer layer through llptx and through Triton's
own back end, and compares their outputs and their kernel times. Needs a GPU, PyTorch, and the
llptx package."""

import collections
import importlib.util
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from bench import prepare

ROUNDS, CALLS = 7, 20

_workloads: dict[str, Any] = {}  # in each of the two workers


def start(uses_llptx: bool) -> dict[str, Any]:
    """Compiles and runs each workload, and returns a sample of its outputs."""
    if uses_llptx:
        importlib.import_module("llptx").use_in_triton()
    torch = importlib.import_module("torch")
    outputs = {}
    for make in importlib.import_module("bench.triton_kernels").WORKLOADS:
        torch.manual_seed(0)
        with torch.device("cuda"):
            run = _workloads[make.__name__] = make()
        outputs[make.__name__] = [each.flatten()[::7].float().cpu().numpy() for each in run()]
    return outputs


def measure(name: str) -> dict[str, float]:
    """The microseconds that each Triton kernel takes in one call of a workload."""
    torch = importlib.import_module("torch")
    kernels = importlib.import_module("bench.triton_kernels")
    activities = [torch.profiler.ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=activities, acc_events=True) as profile:
        for _ in range(CALLS):
            _workloads[name]()
        torch.cuda.synchronize()
    return {
        event.key: event.device_time_total / CALLS
        for event in profile.key_averages()
        if event.key.startswith("triton_") or hasattr(kernels, event.key)
    }


def print_times(name: str, workers: list[ProcessPoolExecutor]) -> None:
    """The workers take turns, and the median of each kernel's times counts."""
    times: dict[str, list[list[float]]] = collections.defaultdict(lambda: [[], []])
    for _ in range(ROUNDS):
        for side, worker in enumerate(workers):
            for kernel, time in worker.submit(measure, name).result().items():
                times[kernel][side].append(time)
    rows = {kernel: list(map(statistics.median, sides)) for kernel, sides in times.items()}
    totals = [sum(side) for side in zip(*rows.values(), strict=True)]
    details = {f"  {kernel[:30]}..{kernel[-8:]}": row for kernel, row in rows.items()}
    for label, (usual, ours) in {name: totals, **(details if len(rows) > 1 else {})}.items():
        print(f"{label:44}{usual:10.1f}{ours:10.1f}{ours / usual:8.3f}", flush=True)


def difference(usual: list[Any], ours: list[Any]) -> float:
    """The largest difference between outputs, relative to the output's largest value."""
    pairs = zip(usual, ours, strict=True)
    gaps = [float(abs(left - right).max() / abs(left).max()) for left, right in pairs]
    return max(gaps) if all(gap >= 0 for gap in gaps) else float("inf")


def main() -> int:
    if not all(map(importlib.util.find_spec, ("torch", "triton", "llptx"))):
        return prepare.skip("Triton", "it needs PyTorch, Triton and `pip install .`")
    if not importlib.import_module("torch").cuda.is_available():
        return prepare.skip("Triton", "it needs a GPU")
    workers = [ProcessPoolExecutor(1, get_context("spawn")) for _ in range(2)]
    started = [worker.submit(start, bool(side)) for side, worker in enumerate(workers)]
    usual, ours = (future.result() for future in started)
    print(f"{'Triton':44}{'LLVM us':>10}{'llptx us':>10}{'ratio':>8}")
    for name in usual:
        print_times(name, workers)
    differences = {name: difference(usual[name], ours[name]) for name in usual}
    for name, gap in differences.items():
        print(f"{name}: " + (f"outputs differ by {gap:.1e}" if gap else "identical outputs"))
    # The compilers may fuse different multiplications, which can move a bfloat16 by one step.
    return 0 if max(differences.values()) <= 2**-7 else 1


if __name__ == "__main__":
    sys.exit(main())
