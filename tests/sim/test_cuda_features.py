"""nvcc's PTX of kernels that use CUDA's headers and its device runtime."""

from pathlib import Path

import pytest

from harness import build, device, tools
from harness.device import Buffer, CudaError, Module


@pytest.fixture(scope="module")
def image():
    source = Path(__file__).with_name("cuda_features.cu")
    ptx = build.run(
        tools.need("nvcc"), "-arch=sm_90", "-rdc=true", "-lineinfo", "-ptx", source, "-o", "-"
    ).stdout
    return device.link(
        ptx, libraries=[tools.in_toolkit("lib64/libcudadevrt.a", "lib/libcudadevrt.a")]
    )


def run(image, name, values, **shape):
    with Module(image) as module, Buffer.pack("i", values) as out:
        printed = module.launch(name, out, **shape)
        return (out.read("i"), printed) if printed else out.read("i")


def test_printf(image):
    assert run(image, "print", [0]) == ([8], "  -12|ff  |1099511627776|q|abc|   3.142|1e-10|%|7\n")


@pytest.mark.faults
def test_assert(image):
    assert run(image, "check", [1], block=8) == [1]
    with pytest.raises(CudaError) as error:
        run(image, "check", [0], block=8)
    assert error.value.name == "CUDA_ERROR_ASSERT"
    assert (
        "block: [0,0,0], thread: [3,0,0] Assertion `threadIdx.x != 3 || *out` failed."
        in error.value.log
    )


def test_malloc(image):
    assert run(image, "allocate", [0] * 64, block=64) == list(range(63, -1, -1))


def test_a_barrier_across_the_grid(image):
    found = run(image, "across_the_grid", [0] * 512, grid=8, block=64, cooperative=True)
    assert found == [sum((i // 64 + step) % 8 for step in range(3)) for i in range(512)]


def test_a_cooperative_grid_must_fit(image):
    with pytest.raises(CudaError, match="COOPERATIVE_LAUNCH_TOO_LARGE"):
        run(image, "across_the_grid", [0], grid=100_000, block=64, cooperative=True)


def test_tiles(image):
    expected = [sum(range(i & 64, (i & 64) + 64)) + i % 32 // 2 + 1 for i in range(128)]
    assert run(image, "in_tiles", [0] * 128, block=128) == expected


def test_memcpy_async(image):
    assert run(image, "copy_behind_a_barrier", range(128), block=128) == list(range(127, -1, -1))


def test_atomic_references(image):
    assert run(image, "take_turns", [0] * 96, block=96) == [i * (i + 1) // 2 for i in range(96)]


def test_kernels_launch_kernels(image):
    assert run(image, "launch_children", [0] * 5) == [-6, -6, -6, -6, 1]


def test_kernels_query_and_copy(image):
    found = run(image, "copy_from_the_device", [0, 0, 2, 3, 4, 5, 6])
    assert found == [1024, 90, 2, 1024, 4, 90, 4]


@pytest.mark.skipif(device.ON_GPU, reason="an H200 fills nothing; see docs/simulator.md")
def test_kernels_fill(image):
    assert run(image, "fill_from_the_device", [0] * 4) == [0, 0x01010101, 0x01010101, 0]


def test_the_barrier_of_the_device_runtime(image):
    found = run(image, "through_the_runtime", range(256), grid=4, block=64, cooperative=True)
    assert found == list(range(255, -1, -1))
