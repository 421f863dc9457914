"""Times each kernel on a GPU beside nvcc's build of it, and compares their outputs. Both are
assembled by the same ptxas. Needs what bench.prepare made, and no clang."""

import argparse
import ctypes
import shlex
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench import prepare
from bench.launches import Size
from bench.runner import Bench, TaskError, Worker
from harness import build, device, tools

_REGISTER_COUNT = 4
_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76


@dataclass(frozen=True)
class Measurement:
    """nvcc's build comes first in each list."""

    microseconds: list[float]
    registers: list[int]
    faults: list[str]


def _query(function: str, *arguments: object) -> int:
    value = ctypes.c_int()
    device.call(function, ctypes.byref(value), *arguments)
    return value.value


def capability() -> int:
    major = _query("cuDeviceGetAttribute", _CAPABILITY_MAJOR, 0)
    return 10 * major + _query("cuDeviceGetAttribute", _CAPABILITY_MINOR, 0)


def measure(name: str, size: Size, images: list[bytes]) -> Measurement:
    with Bench(name, size) as bench:
        modules = [bench.load(image) for image in images]
        expected = bench.run(modules[0])
        faults = [
            f"build {number} is WRONG: {mismatch}"
            for number, module in enumerate(modules[1:], 1)
            for mismatch in bench.mismatches(bench.run(module), expected)
        ]
        functions = [module.function(name) for module in modules]
        registers = [_query("cuFuncGetAttribute", _REGISTER_COUNT, each) for each in functions]
        return Measurement(bench.time(modules), registers, faults)


def build_images(name: str, variants: list[str], architecture: str | None) -> list[bytes]:
    """nvcc's build and each of ours: cubins, or with no architecture PTX."""
    target, source = f"-arch={prepare.ARCHITECTURE}", prepare.ir_path(name)
    texts = [prepare.nvcc_ptx_path(name).read_text()]
    texts += [build.llptx("ptx", target, *shlex.split(each), source).stdout for each in variants]
    if architecture is None:
        return [text.encode() + b"\0" for text in texts]
    images = []
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder, "kernel.cubin")
        for text in texts:
            build.run(tools.need("ptxas"), f"-arch={architecture}", "-", "-o", cubin, stdin=text)
            images.append(cubin.read_bytes())
    return images


def print_table(
    worker: Worker, names: list[str], variants: list[str], size: Size, architecture: str | None
) -> bool:
    """Returns whether every kernel ran and was right."""
    for number, variant in enumerate(variants, 1):
        print(f"build {number}: llptx ptx {variant}".rstrip())
    headings = "".join(f"{f'build {number}':>9}     " for number in range(1, len(variants) + 1))
    print(f"{'time over nvcc (registers)':26}{'nvcc µs':>9}     {headings}".rstrip())
    ratios, all_right = [], True
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(build_images, name, variants, architecture) for name in names]
    for name, images in zip(names, builds, strict=True):
        try:
            result = worker.call(measure, name, size, images.result())
        except (TaskError, build.CommandError) as error:
            print(f"{name:26}FAILED: {error}", flush=True)
            all_right = False
            continue
        peer, *ours = result.microseconds
        ratios.append([time / peer for time in ours])
        cells = [f"{peer:9.1f}", *(f"{ratio:9.3f}" for ratio in ratios[-1])]
        row = "".join(f"{c}{f'({n})':>5}" for c, n in zip(cells, result.registers, strict=True))
        print(f"{name:26}{row}", *result.faults, sep="\n    ", flush=True)
        all_right = all_right and not result.faults
    for label, summary in (
        (f"geometric mean of {len(ratios)}", statistics.geometric_mean),
        ("worst", max),
    ):
        cells = [f"{summary(column):9.3f}" for column in zip(*ratios, strict=True)]
        print(f"{label:40}" + "     ".join(cells))
    return all_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=prepare.kernel_names())
    parser.add_argument(
        "--variant",
        action="append",
        default=[""],
        metavar="OPTIONS",
        help="also time a build with these options, as in --variant='-O1 -ftz=1'",
    )
    parser.add_argument(
        "--simulate", action="store_true", help="rehearse on the simulator, at the small sizes"
    )
    options = parser.parse_args()
    if not prepare.is_done():
        return prepare.skip("Kernel time", prepare.NOT_DONE)
    worker = Worker("sim" if options.simulate else "gpu")
    try:
        print(f"Kernel time on {worker.device_name()}")
    except TaskError as error:
        return prepare.skip("Kernel time", f"no device is usable ({error})")
    number = worker.call(capability)
    if number < int(prepare.ARCHITECTURE.removeprefix("sm_")):
        return prepare.skip("Kernel time", f"the kernels need {prepare.ARCHITECTURE} or newer")
    size: Size = "small" if options.simulate else "full"
    architecture = None if options.simulate else f"sm_{number}"
    return 0 if print_table(worker, options.kernels, options.variant, size, architecture) else 1


if __name__ == "__main__":
    sys.exit(main())
