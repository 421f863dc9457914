"""Finds the build under test, which LLPTX_BUILD_DIR names, and runs its `llptx` command."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LLPTX_BUILD_DIR", ROOT / "build")).resolve()
LLPTX = BUILD / "bin" / "llptx"
LIBRARY = BUILD / "lib" / "libllptx.so"
SIMULATOR = BUILD / "lib" / "llptx" / "sim" / "libcuda.so.1"

# Tests marked `fuzz` multiply their number of cases by this; `make fuzz` raises it.
FUZZ_SCALE = int(os.environ.get("LLPTX_FUZZ_SCALE", "1"))


class CommandError(Exception):
    """A program ended with another status than was expected."""


def run(
    *command: object,
    status: int | None = 0,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> subprocess.CompletedProcess[str]:
    """Runs a program with `env` added to the environment, and checks its exit status."""
    arguments = [str(word) for word in command]
    process = subprocess.run(
        arguments,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=600,
        check=False,
    )
    if status is not None and process.returncode != status:
        raise CommandError(
            f"{arguments} ended with status {process.returncode}, not {status}:\n{process.stderr}"
        )
    return process


def llptx(
    *arguments: object,
    status: int | None = 0,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> subprocess.CompletedProcess[str]:
    return run(LLPTX, *arguments, status=status, stdin=stdin, env=env, cwd=cwd)
