"""Modules in the forms that the readers take."""

import subprocess
from pathlib import Path

from harness import compiler, tools

INPUTS = Path(__file__).parent / "inputs"
TARGET = ["-arch=sm_90"]


def convert(tool, data, *flags):
    command = [tools.need(tool), *flags, "-o", "-", "-"]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def bitcode(text, version=22):
    """The text assembled as it stands, faults and all."""
    return convert(f"llvm-as-{version}", text.encode(), "-disable-verify")


def errors(*sources):
    """The messages of verifying, which must be those of compiling too, without their excerpts."""
    verified = compiler.verify(*sources, options=TARGET)
    compiled = compiler.try_compile(*sources, options=TARGET)
    assert verified.status == compiled.status == compiler.Status.ERROR_INPUT
    assert compiled.log.split("\n")[0] in verified.log
    assert compiled.ptx == ""
    return [line for line in verified.log.split("\n") if "error: " in line]
