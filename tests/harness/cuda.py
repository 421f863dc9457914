"""Builds CUDA sources with `llptx cc`, and runs them on the simulator."""

import functools
import json
import os
import subprocess
import unittest
from collections.abc import Mapping
from pathlib import Path

from harness.build import BUILD, LLPTX, llptx, run

NVCC = LLPTX.with_name("llptx-nvcc")

# The tests share one cache, since each new set of options costs a second. Their results must not
# depend on make's jobs, or on whether the machine has a GPU.
ENVIRONMENT = {
    "LLPTX_CACHE_DIR": str(BUILD / "tests" / "cache"),
    "LLPTX_CACHE_SIZE": "1G",
    "LLPTX_DEVICE": "",
    "CUDA_VISIBLE_DEVICES": "",
    "MAKEFLAGS": "",
}

# In a build with a sanitizer, a program that links the simulator needs the runtime first.
RUNTIME = os.environ.get("LLPTX_SANITIZER_RUNTIME")
PRELOAD = {"LD_PRELOAD": RUNTIME, "ASAN_OPTIONS": "detect_leaks=0:exitcode=99"} if RUNTIME else {}


@functools.cache
def findings() -> dict[str, dict[str, str]]:
    """What `llptx doctor` says of each part."""
    checks = json.loads(llptx("doctor", "--json", status=None, env=ENVIRONMENT).stdout)["checks"]
    return {check["name"]: check for check in checks}


def need_cuda() -> None:
    """Skips the calling test unless CUDA programs can be built."""
    if missing := [name for name, check in findings().items() if check["status"] == "missing"]:
        raise unittest.SkipTest(f"no {' or '.join(missing)} was found; see `scripts/setup test`")


def cc(
    *arguments: object,
    status: int | None = 0,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[str]:
    return llptx("cc", *arguments, status=status, stdin=stdin, env={**ENVIRONMENT, **(env or {})})


def write(name: str | Path, text: str) -> Path:
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def execute(program: str = "a.out", status: int = 0) -> str:
    """What a program that was built for the simulator prints. It must print no errors."""
    result = run(Path(program).resolve(), status=status, env=PRELOAD)
    assert not result.stderr
    return result.stdout


def simulate(program: str) -> str:
    """What a program prints under `llptx sim`."""
    return llptx("sim", Path(program).resolve(), env=PRELOAD).stdout


def output_of(*arguments: object) -> str:
    """Builds a program for the simulator, and returns what it prints."""
    cc("--sim", *arguments, "-o", "program")
    return execute("program")


def kernel_value(*arguments: object, env: Mapping[str, str] | None = None) -> int:
    """Builds the device's side alone, and returns what its one kernel stores in an int."""
    return launch(cc("-ptx", "-arch=sm_90", *arguments, "-o", "-", env=env).stdout)


def launch(ptx: str) -> int:
    return int(llptx("run", "-", "--", "out:i32x1", stdin=ptx, env={"LLPTX_DEVICE": "sim"}).stdout)
