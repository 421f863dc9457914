"""The promises of llptx.h."""

import ctypes
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import build, compiler, tools
from harness.compiler import Module, Status, compile_ptx, try_compile, verify
from harness.device import Buffer
from harness.device import Module as LoadedModule

USER = """
    declare i32 @triple(i32)
    define ptx_kernel void @kernel(ptr %out) {
        %b = call i32 @triple(i32 5)
        store i32 %b, ptr %out
        ret void
    }"""
HELPERS = """
    define i32 @triple(i32 %a) {
        %b = mul i32 %a, 3
        ret i32 %b
    }
    define void @unused() { ret void }"""


@pytest.mark.parametrize("lazy", [False, True])
def test_modules_are_linked(lazy):
    result = try_compile(USER, Module(HELPERS.encode(), lazy=lazy))
    assert (result.status, result.log) == (Status.OK, "")
    assert ("unused" in result.ptx) != lazy
    with LoadedModule(result.ptx) as module, Buffer.zeros(4) as out:
        module.launch("kernel", out)
        assert out.read("I") == [15]


def test_faulty_input_gives_a_log_and_no_ptx():
    faulty = Module(b"define void @f() {\n  ret i32 %missing\n}", "faulty.ll")
    for result in try_compile(faulty), verify(faulty):
        assert (result.status, result.ptx) == (Status.ERROR_INPUT, "")
        assert re.match(r"faulty\.ll:2:\d+: error: ", result.log)


def test_verify_gives_no_ptx():
    assert verify(USER, HELPERS) == compiler.Result(Status.OK, "", "")


def test_threads_get_the_same_bytes():
    jobs = [[f"-arch=sm_{number}", f"-O{number % 4}"] for number in (52, 61, 75, 90)] * 100
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda options: compile_ptx(USER, HELPERS, options=options), jobs))
    assert results == results[:4] * 100
    assert len(set(results)) == 4


def test_needs_libc_alone_and_exports_only_its_interface():
    symbols = build.run(tools.need("nm"), "-D", "--defined-only", build.LIBRARY).stdout
    dynamic = build.run(tools.need("readelf"), "-d", build.LIBRARY).stdout
    if "san" in dynamic.replace(str(build.BUILD), ""):
        pytest.skip("a sanitizer's runtime is linked in")
    assert re.findall(r"\(NEEDED\).*\[(\w+)", dynamic) == ["libc"]
    assert re.findall(r" T (\w+)", symbols) == [
        "llptx_compile",
        "llptx_result_free",
        "llptx_verify",
        "llptx_version",
    ]


def test_version():
    function = compiler.library()["llptx_version"]
    function.restype = ctypes.c_char_p
    assert re.fullmatch(rb"\d+\.\d+\.\d+", function())
