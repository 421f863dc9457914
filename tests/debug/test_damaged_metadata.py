"""Debug metadata of any shape leaves the program as it is."""

import random
import re

import pytest

from debug.dwarf import read_unit
from debug.programs import clang_ir
from harness import build
from harness.compiler import compile_ptx
from harness.device import Buffer, Module, u32


def result_of(ptx):
    with Module(ptx) as module, Buffer.zeros(16) as out:
        module.launch("kernel", out, u32(3))
        return out.read("i")


def damaged(ir, generator):
    """Points some fields and records at other nodes, and changes some numbers."""
    nodes = re.findall(r"^(!\d+) = ", ir, re.MULTILINE)
    numbers = ["0", "1", "7", "4294967295", "18446744073709551615"]

    def replace(match):
        if generator.random() > 0.03:
            return match[0]
        return generator.choice(nodes if match[0].startswith("!") else numbers)

    return "\n".join(
        re.sub(r"(?<=[:,] )!\d+|(?<=: )\d+\b", replace, line)
        if "!DI" in line and "!DIFile" not in line
        else line
        for line in ir.splitlines()
    )


@pytest.mark.fuzz
@pytest.mark.parametrize("flags", [("-O0",), ("-O2", "--cuda-noopt-device-debug")])
def test_damaged_metadata(flags):
    ir = clang_ir("-g", *flags, "-S").decode()
    expected = result_of(compile_ptx(ir))
    for seed in range(10 * build.FUZZ_SCALE):
        changed = damaged(ir, random.Random(seed))
        for options in ["-g"], ["-g", "-O3"], ["-lineinfo"]:
            ptx = compile_ptx(changed, options=["--verify-each", *options])
            assert result_of(ptx) == expected, seed
            if ".debug_info" in ptx:
                assert read_unit(ptx).children, seed
