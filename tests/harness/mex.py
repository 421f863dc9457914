"""Builds MEX files with `llptx mex`, and calls them in Octave."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from harness.build import BUILD, llptx, run
from harness.cuda import ENVIRONMENT, PRELOAD, write
from harness.tools import need


def mex(
    *arguments: object, status: int | None = 0, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    return llptx("mex", *arguments, status=status, env={**ENVIRONMENT, **(env or {})})


def for_octave(
    *arguments: object, status: int | None = 0, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    need("octave-config")
    return mex("--octave", *arguments, status=status, env=env)


def octave(code: str) -> str:
    """What the code prints. A failed `assert` in it raises an error here."""
    command = (need("octave-cli"), "--norc", "--no-history", "--path", BUILD / "lib/llptx/mex")
    return run(*command, "--eval", code, env={**ENVIRONMENT, **PRELOAD}).stdout


def function(name: str | Path, value: str, before: str = "") -> Path:
    """Writes the source of a MEX function that returns a scalar."""
    return write(
        name,
        f"#include <mex.h>\n{before}\n"
        "void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {\n"
        f"    plhs[0] = mxCreateDoubleScalar({value});\n"
        "}\n",
    )


def library(path: str | Path, source: str) -> Path:
    """Builds a shared library, or an archive, from C."""
    file = Path(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    compiler = (need("gcc"), "-fPIC", "-x", "c", "-")
    if file.suffix == ".a":
        run(*compiler, "-c", "-o", file.with_suffix(".o"), stdin=source)
        run("ar", "rcs", file, file.with_suffix(".o"))
    else:
        run(*compiler, "-shared", f"-Wl,-soname,{file.name}", "-o", file, stdin=source)
    return file


def exports(path: str | Path) -> set[str]:
    lines = run("nm", "-DP", "--defined-only", path).stdout.splitlines()
    return {re.split("[ @]", line)[0] for line in lines if line.split()[1] != "A"}


def needed_libraries(path: str | Path) -> set[str]:
    return set(re.findall(r"NEEDED +(\S+)", run("objdump", "-p", path).stdout))


def files() -> list[str]:
    """Those in the current folder."""
    return sorted(path.name for path in Path().iterdir())
