"""Each case of programs/ checks its own values. Unoptimized, every kernel has workers; optimized,
nearly all are guarded."""

import functools
import re

import pytest

from harness.cuda import cc
from harness.tools import assemble
from openmp.offloading import PROGRAMS, offload


def cases_of(name):
    return re.findall(r"RUN\((\w+)\)", (PROGRAMS / name).read_text())


SOURCES = ["loops.c", "teams.c", "mapping.c", "library.c", "classes.cpp", "unified.c"]
FAULTS = {
    "growing_mapping": r"'a\[3:4\]' \(16 bytes at \w+\) is only partly within the 20 bytes",
    "not_present": "'x' is not present on device 0",
    "out_of_memory": r"device 0 is out of memory: 'huge\[.*' needs 70368744177664 bytes",
    "negative_length": r"'a\[:n\]' has a negative length",
    "null_pointer": r"'nothing\[:4\]' is mapped through a null pointer",
    "unmapped_pointer": "the region failed on device 0: an illegal memory access",
    "failed_assertion": "the region failed on device 0: device-side assert",
    "no_such_device": "there is no device 99",
    "not_present_with_mapper": "'vector' is not present on device 0",
    "wrapping_counter": "the loop's 4294967295 iterations need a counter of 64 bits",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")

    @functools.cache
    def build(name, level):
        parsed, program = folder / f"{name}.o", folder / f"{name}{level}"
        if not parsed.exists():
            cc("-fopenmp", "-c", PROGRAMS / name, "-o", parsed)
        cc("-fopenmp", parsed, "-Xllptx", f"{level},--verify-each", "-o", program)
        return program

    return build


@pytest.mark.parametrize("level", ["-O3", "-O0"])
@pytest.mark.parametrize(("name", "case"), [(n, case) for n in SOURCES for case in cases_of(n)])
def test_case(built, name, case, level):
    stack = {"LIBOMPTARGET_STACK_SIZE": "32768"} if level == "-O0" else {}
    result = offload(built(name, level), case, **stack)
    assert (result.stdout, result.stderr) == (f"{case}\n", "")


@pytest.mark.parametrize("case", cases_of("faults.c"))
def test_a_fault_stops_the_program_with_its_line_and_cause(built, case):
    lines = (PROGRAMS / "faults.c").read_text().splitlines()
    line = next(n for n, text in enumerate(lines, 1) if text.endswith(f"// {case}"))
    result = offload(built("faults.c", "-O3"), case, status=1)
    assert re.search(rf"faults\.c:{line}: error: {FAULTS[case]}", result.stderr)
    assert not result.stdout


def test_ptxas_accepts_both_forms():
    ptx = cc("-fopenmp", "-ptx", PROGRAMS / "teams.c", "-o", "-").stdout
    assemble(ptx, "-O1")
