"""Finds the outside tools that tests and benchmarks use. Each finder returns None for a missing
tool; `need` turns that into a skipped test that says why."""

import functools
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from harness.build import ROOT, run

# Without a toolkit where it looks for one, clang assumes a version of PTX too old for sm_75.
CLANG_PTX_VERSION = ["-Xclang", "-target-feature", "-Xclang", "+ptx63"]


def _toolkits() -> list[Path]:
    named = [os.environ.get(variable) for variable in ("CUDA_HOME", "CUDA_PATH")]
    ptxas = shutil.which("ptxas")
    return [
        *(Path(folder) for folder in named if folder),
        *([Path(ptxas).resolve().parents[1]] if ptxas else []),
        Path("/usr/local/cuda"),
        *ROOT.glob(".venv/lib/python3*/site-packages/nvidia/cu13"),
    ]


@functools.cache
def in_toolkit(*names: str) -> Path | None:
    """The first of these files that a CUDA toolkit has; each is relative to its root."""
    candidates = (root / name for root in _toolkits() for name in names)
    return next((path for path in candidates if path.exists()), None)


@functools.cache
def program(name: str) -> Path | None:
    """A program on PATH or in the CUDA toolkit, such as "clang-22" or "ptxas"."""
    found = shutil.which(name)
    return Path(found) if found else in_toolkit(f"bin/{name}")


def libdevice() -> Path | None:
    return in_toolkit("nvvm/libdevice/libdevice.10.bc")


def libnvvm() -> Path | None:
    return in_toolkit("nvvm/lib64/libnvvm.so.4", "lib/libnvvm.so.4")


def need(name: str) -> Path:
    """A program, or "libdevice". Skips the calling test if it is missing."""
    found = libdevice() if name == "libdevice" else program(name)
    if found is None:
        raise unittest.SkipTest(f"{name} is not installed; `scripts/setup test` adds it")
    return found


def assemble(ptx: str, *options: str) -> None:
    """Checks that ptxas accepts the PTX, for its own target or else the oldest that ptxas has."""
    target = re.search(r"\.target (sm_(\d+)\w*)", ptx)
    assert target
    machine = target[1] if int(target[2]) >= 75 else "sm_75"
    separately = [] if ".version 3.0" in ptx else ["-c"]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "test.o")
        run(need("ptxas"), f"-arch={machine}", *separately, *options, "-", "-o", output, stdin=ptx)
