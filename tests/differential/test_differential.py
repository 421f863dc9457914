"""Runs a share of the random programs, in processes of their own so that a crash is a finding."""

import os
import re
import subprocess
import sys

import pytest

from differential import check, generated_cases
from harness import build, tools


def run_programs(kind, seeds):
    """Returns how many programs there were."""
    process = subprocess.run(
        [sys.executable, "-m", "differential", kind, "0", str(seeds)],
        env={**os.environ, "PYTHONPATH": str(build.ROOT / "tests")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return int(re.search(r"(\d+) programs, 0 failures", process.stdout)[1])


@pytest.mark.fuzz
def test_generated_modules():
    seeds = 2500 * build.FUZZ_SCALE
    assert run_programs("generated", seeds) == seeds


@pytest.mark.fuzz
def test_csmith_programs():
    tools.need("csmith")
    tools.need("clang-22")
    seeds = max(100, 56 * build.FUZZ_SCALE)
    assert run_programs("csmith", seeds) > 0.8 * seeds


def test_llvm_accepts_generated_modules():
    assembler = tools.need("llvm-as-22")
    for _, case in generated_cases.cases(range(20)):
        build.run(assembler, "--disable-output", stdin=case.module.decode())


def test_a_wrong_instruction_is_noticed(monkeypatch):
    compile_ptx = check.compiler.compile_ptx
    monkeypatch.setattr(
        check.compiler,
        "compile_ptx",
        lambda *sources, options: compile_ptx(*sources, options=options).replace("xor.b", "or.b"),
    )
    monkeypatch.setenv("LLPTX_SIM_TIMEOUT", "1")
    faults = [check.fault(case, ["-O3"]) for _, case in generated_cases.cases(range(20))]
    assert sum(fault is not None for fault in faults) >= 10
