"""The benchmark kernels at their small sizes: our build must give what nvcc's gives."""

import numpy as np
import pytest

from bench import launches, prepare
from bench.runner import Bench
from harness import compiler


@pytest.mark.skipif(not prepare.is_done(), reason=prepare.NOT_DONE)
@pytest.mark.parametrize("name", prepare.kernel_names())
def test_gives_what_nvcc_gives(name):
    with Bench(name, "small") as bench:
        expected = bench.run(bench.load(prepare.nvcc_ptx_path(name).read_text()))
        for level in "-O0", "-O3":
            options = [f"-arch={prepare.ARCHITECTURE}", level, "--verify-each"]
            ptx = compiler.compile_ptx(prepare.ir_path(name), compiler.libdevice(), options=options)
            assert bench.mismatches(bench.run(bench.load(ptx)), expected) == [], level


@pytest.mark.parametrize(
    ("value", "is_wrong"), [(2.0, False), (2.000001, False), (2.001, True), (np.nan, True)]
)
def test_floats_are_compared_within_the_tolerance(value, is_wrong):
    launch = launches.load("saxpy", "small")
    mismatch = launch.mismatch("y", np.float32([1, value, 3]), np.float32([1, 2, 3]))
    assert (mismatch is not None) == is_wrong


def test_integers_are_compared_exactly():
    launch = launches.load("saxpy", "small")
    mismatch = launch.mismatch("y", np.uint64([5, 1 << 60]), np.uint64([5, (1 << 60) + 1]))
    assert mismatch.startswith("1 of 2 values differ: y[1]")
