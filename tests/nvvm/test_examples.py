"""Builds examples/nvvm as its Makefile says, and runs each program."""

import os

import pytest

from harness import device, tools
from harness.build import BUILD, LLPTX, ROOT, run

FOLDER = ROOT / "examples" / "nvvm"
RUNTIME = os.environ.get("LLPTX_SANITIZER_RUNTIME", "")

OUTPUTS = {
    "launch": "squares: 0 1 4 9 16 25 36 49 64 81\n",
    "shared_memory": (
        "all reversed: 8 7 6 5 4 3 2 1\nthe first five reversed again: 4 5 6 7 8 3 2 1\n"
    ),
    "heap_and_printf": "half of 3 is 1.5\nhalf of 2 is 1.0\nhalf of 1 is 0.5\n",
    "unified_memory": (
        "the total starts as 1000\nthe total ends as 1110, and the last value as -4\n"
    ),
    "device_launch": "threads at each level: 1 6 36 216\n",
    "cuda_linking": "steps: 0 1 7 2 5 8 16 3 19\npeaks: 1 2 16 4 16 16 52 8 52\n",
}


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    toolkit = tools.need("nvcc").resolve().parents[1]
    out = tmp_path_factory.mktemp("examples")
    settings = [f"LLPTX={BUILD}", f"CUDA_HOME={toolkit}", f"OUT={out}"]
    sanitizer = "thread" if "libtsan" in RUNTIME else "address,undefined"
    flags = f"CFLAGS=-Wall -Wextra -Werror {f'-fsanitize={sanitizer}' if RUNTIME else ''}"
    run("make", *settings, flags, cwd=FOLDER)
    return out


def test_each_example_has_an_expected_output():
    assert {path.stem for path in FOLDER.glob("*.ll")} == set(OUTPUTS)


@pytest.mark.parametrize("name", OUTPUTS)
def test_example(name, programs):
    arguments = {
        "device_launch": [tools.in_toolkit("lib64/libcudadevrt.a", "lib/libcudadevrt.a")],
        "cuda_linking": [programs / "collatz.ptx"],
    }.get(name, [])
    prefix = [] if device.ON_GPU else [LLPTX, "sim"]
    assert run(*prefix, programs / name, *arguments, cwd=FOLDER).stdout == OUTPUTS[name]
