"""Times OpenCL kernels and builds on llptx's platform beside NVIDIA's, on one GPU and in one
process, and compares the kernels' outputs."""

import argparse
import os
import statistics
import sys
import time
import unittest
from pathlib import Path

import numpy as np

from bench import prepare
from harness import opencl

SOURCE = (Path(__file__).parent / "opencl" / "kernels.cl").read_text()
_RGBA, _FLOAT, _IMAGE_2D, _DEVICE_NAME = 0x10B5, 0x10DE, 0x10F1, 0x102B

Shape = tuple[int, ...]


def ranges(n: int) -> dict[str, tuple[Shape, Shape]]:
    """Each kernel's work-items and group."""
    line, square = ((n * n,), (256,)), ((n, n), (16, 16))
    return {
        "triad": ((n * n // 4,), (256,)),
        "stencil": square,
        "transpose": square,
        "matrix_product": ((n // 2, n // 2), (16, 16)),
        "reduction": line,
        "histogram": ((n * 64,), (256,)),
        "gravity": ((n * n // 64,), (64,)),
        "option_prices": line,
        "waves": line,
        "hash": line,
        "convolution": square,
        "image_blur": ((n // 2, n // 2), (16, 16)),
    }


class Contender:
    """One platform, with the program built and the inputs in place."""

    def __init__(self, platform: opencl.Handle, data: opencl.Array) -> None:
        self.session = session = opencl.Session(platform)
        self.data, self.n = data, len(data)
        self.program = session.build(SOURCE)
        self.input = session.buffer(data)
        self.extras: dict[str, object] = {
            "reduction": opencl.Local(1024),
            "convolution": session.buffer(data.ravel()[:49]),
            "image_blur": session.image(_IMAGE_2D, _RGBA, _FLOAT, [self.n // 2] * 2, data),
        }

    def run(self, name: str, repeats: int) -> tuple[float, opencl.Array]:
        """The median time in microseconds, and the output."""
        output = self.session.buffer(np.zeros_like(self.data))
        extra = [self.extras[name]] if name in self.extras else []
        arguments = self.input, output, np.int32(self.n), *extra
        kernel = self.session.kernel(self.program, name, *arguments)
        events = [self.session.launch(kernel, *ranges(self.n)[name]) for _ in range(repeats)]
        microseconds = statistics.median(map(opencl.nanoseconds, events)) / 1000
        result = self.session.read(output, self.data)
        opencl.call("clReleaseMemObject", output)
        return microseconds, result

    def milliseconds_to_ready(self) -> float:
        """From the source, which has been built before, to a kernel that can be launched."""
        start = time.perf_counter()
        program = self.session.build(SOURCE)
        kernel = self.session.kernel(program, "triad")
        elapsed = time.perf_counter() - start
        opencl.call("clReleaseKernel", kernel)
        opencl.call("clReleaseProgram", program)
        return 1000 * elapsed


def compare(peer: Contender, ours: Contender, repeats: int) -> bool:
    print(f"{'':24}{'peer µs':>10}{'llptx µs':>10}{'ratio':>8}")
    ratios, all_right = [], True
    for name in ranges(ours.n):
        peer_time, expected = peer.run(name, repeats)
        our_time, result = ours.run(name, repeats)
        is_right = expected.any() and np.allclose(result, expected, rtol=1e-4, atol=1e-4)
        all_right &= bool(is_right)
        ratios.append(our_time / peer_time)
        verdict = "" if is_right else "  WRONG"
        print(f"{name:24}{peer_time:10.1f}{our_time:10.1f}{ratios[-1]:8.3f}{verdict}", flush=True)
    print(f"{f'geometric mean of {len(ratios)}':44}{statistics.geometric_mean(ratios):8.3f}")
    ready = [statistics.median(c.milliseconds_to_ready() for _ in range(9)) for c in (peer, ours)]
    print(f"{'cached program ready, ms':24}{ready[0]:10.2f}{ready[1]:10.2f}")
    return all_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--simulate", action="store_true", help="rehearse on the simulator, against itself"
    )
    is_rehearsal = parser.parse_args().simulate
    os.environ["LLPTX_DEVICE"] = "sim" if is_rehearsal else "gpu"
    try:
        ours = opencl.find_platform("llptx")
    except unittest.SkipTest as reason:
        return prepare.skip("OpenCL", str(reason))
    peer = ours if is_rehearsal else opencl.find_platform("NVIDIA")
    if not ours or not peer:
        return prepare.skip("OpenCL", "it needs a GPU and NVIDIA's OpenCL platform")
    n = 64 if is_rehearsal else 4096
    data = np.random.default_rng(1).random((n, n), np.float32)
    contenders = Contender(peer, data), Contender(ours, data)
    name = opencl.text("clGetDeviceInfo", contenders[1].session.device, _DEVICE_NAME)
    print(f"OpenCL on {name}, beside {'itself' if is_rehearsal else 'the platform of NVIDIA'}")
    return 0 if compare(*contenders, 1 if is_rehearsal else 31) else 1


if __name__ == "__main__":
    sys.exit(main())
