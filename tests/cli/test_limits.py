"""Input past each parser's limits is refused within a second of CPU time and 1 GB of memory."""

import os
import resource
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from harness.build import LLPTX
from read.test_bad_input import LIMITS
from sim.ptx import HEADER

pytestmark = pytest.mark.skipif(
    "LLPTX_SANITIZER_RUNTIME" in os.environ, reason="sanitizers reserve terabytes of addresses"
)

MANY = 1_000_000


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LLPTX_DEVICE", "sim")


def limit_resources():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (1, 1))


def refusal(*arguments):
    process = subprocess.run(
        [LLPTX, *arguments], capture_output=True, preexec_fn=limit_resources, check=False
    )
    assert process.returncode in (1, 2), process.stderr
    return process.stderr.decode()


def kernel(body):
    return f"define ptx_kernel void @k(ptr %p) {{\n{body}\nret void\n}}"


IR = {
    **LIMITS,
    "value": (
        kernel("%v = load [1000000000 x i8], ptr %p\nstore [1000000000 x i8] %v, ptr null"),
        "16384",
    ),
    "alloca": (kernel("%a = alloca [2000000000 x i8]\nstore ptr %a, ptr %p"), "GiB"),
    "byval": ("define void @f(ptr byval([2000000 x i8]) %p) {\nret void\n}", "MiB"),
    "initializer": ("@g = global {i8, [2000000000 x i8]} {i8 1, [2000000000 x i8] undef}", "GiB"),
}


@pytest.mark.parametrize("name", IR)
def test_ir(name):
    text, message = IR[name]
    Path("a.ll").write_text(text)
    assert message in refusal("ptx", "a.ll")


PTX = {
    "expressions": (".global .u32 a = " + "(" * MANY, "nested too deeply"),
    "signs": (".global .u32 a = " + "-~" * MANY, "nested too deeply"),
    "blocks": (".func f() " + "{" * MANY, "nested more than 1000 deep"),
    "dimensions": (".global .u8 a" + "[1]" * MANY, "dimensions"),
    "variable": (".global .u16 a[1099511627776];", "too large"),
    "alignment": (".global .align 33554432 .u8 a;", "at most 16777216"),
    "constants": (".const .u8 a[65537];", "more than 65536 bytes"),
    "parameters": (".entry g(.param .u8 a[32765]) {}", "limit of 32764 bytes"),
    "stack": (".func f() { .local .u8 a[524289]; }", "limit of 524288 bytes"),
}


@pytest.mark.parametrize("name", PTX)
def test_ptx(name):
    text, message = PTX[name]
    Path("a.ptx").write_text(HEADER + ".entry k() {}\n" + text)
    assert message in refusal("run", "--kernel", "k", "a.ptx")


LOADER = """
import ctypes, sys
driver, module = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
assert not driver.cuInit(0) and not driver.cuCtxCreate_v2(ctypes.byref(module), 0, 0)
sys.exit(bool(driver.cuModuleLoad(ctypes.byref(module), b"a.fatbin")))
"""


def test_a_fatbin_that_unpacks_to_too_much():
    entry = struct.pack("<HHIQI8xI8xQ8xQ", 1, 0x101, 64, 0, 0, 90, 0x8000, (1 << 30) + 1)
    Path("a.fatbin").write_bytes(struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry)
    assert "limit of 1 GiB" in refusal("sim", sys.executable, "-c", LOADER)


@pytest.mark.parametrize(("size", "message"), [(3 << 30, "limit of 2 GiB"), (3 << 29, "memory")])
def test_huge_files(size, message):
    with Path("a.ll").open("wb") as file:
        file.truncate(size)
    assert message in refusal("ptx", "a.ll", "a.ll")


@pytest.mark.parametrize("command", ["cc", "mex"])
def test_options_files(command):
    assert "limit of 16 MiB" in refusal(command, "@/dev/zero")
    for words in 0, MANY:
        Path("self").write_text("@self " + "-g " * words)
        assert "does 'self' name itself?" in refusal(command, "@self")
