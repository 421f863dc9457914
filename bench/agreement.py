"""Checks the simulator against a GPU: both run nvcc's PTX of each kernel at its small size."""

import sys

from bench import launches, prepare
from bench.runner import Bench, Outputs, TaskError, Worker


def run_nvcc_build(name: str) -> Outputs:
    with Bench(name, "small") as bench:
        return bench.run(bench.load(prepare.nvcc_ptx_path(name).read_text()))


def verdict(name: str, simulated: Outputs, real: Outputs) -> tuple[bool, str]:
    if all(simulated[key].tobytes() == real[key].tobytes() for key in real):
        return True, "the same bits"
    launch = launches.load(name, "small")
    faults = [launch.mismatch(key, simulated[key], real[key]) for key in real]
    if any(faults):
        return False, "WRONG: " + "; ".join(filter(None, faults))
    return True, f"within {launch.tolerance:g}"


def main() -> int:
    if not prepare.is_done():
        return prepare.skip("The simulator beside a GPU", prepare.NOT_DONE)
    gpu, simulator = Worker("gpu"), Worker("sim")
    try:
        print(f"The simulator beside {gpu.device_name()}")
    except TaskError as error:
        return prepare.skip("The simulator beside a GPU", f"no GPU is usable ({error})")
    names = sys.argv[1:] or prepare.kernel_names()
    agreeing = 0
    for name in names:
        try:
            real = gpu.call(run_nvcc_build, name)
            agrees, words = verdict(name, simulator.call(run_nvcc_build, name), real)
        except TaskError as error:
            agrees, words = False, f"FAILED: {error}"
        agreeing += agrees
        print(f"{name:26}{words}", flush=True)
    print(f"{agreeing} of {len(names)} agree")
    return 0 if agreeing == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
