"""An installed tree works wherever it is moved, and its libraries keep to themselves."""

import os
import re

import pytest

from harness import tools
from harness.build import BUILD, ROOT, run

pytestmark = pytest.mark.skipif(
    "LLPTX_SANITIZER_RUNTIME" in os.environ, reason="a sanitizer build is not for installing"
)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved café")


@pytest.mark.parametrize("library", ["libllptx.a", "libllptx.so"])
def test_a_program_compiles_a_kernel_that_the_command_runs(prefix, library, tmp_path):
    program, link = tmp_path / "compile", tmp_path / "llptx"
    source = ROOT / "examples" / "compile.c"
    run("cc", source, "-I", prefix / "include", prefix / "lib" / library, "-o", program)
    ptx = run(program, env={"LD_LIBRARY_PATH": str(prefix / "lib")}).stdout
    link.symlink_to(prefix / "bin" / "llptx")
    result = run(link, "run", "-", "--", "out:i32x1", stdin=ptx, env={"LLPTX_DEVICE": "sim"})
    assert result.stdout == "42\n"


@pytest.mark.parametrize(("library", "table"), [("libllptx.a", "-g"), ("libllptx.so", "-D")])
def test_only_the_interface_is_visible(prefix, library, table):
    symbols = run("nm", table, "--defined-only", prefix / "lib" / library).stdout
    declared = re.findall(r"LLPTX_API .*\b(llptx_\w+)\(", (prefix / "include/llptx.h").read_text())
    assert sorted(re.findall(r"^\w+ \w (.+)", symbols, re.MULTILINE)) == sorted(declared)


PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(client C)
find_package(llptx 0.1 REQUIRED)
foreach(kind shared static)
    add_executable(${kind} ${EXAMPLES}/compile.c)
    target_link_libraries(${kind} llptx::${kind})
endforeach()
add_custom_target(kernel ALL llptx::llptx ptx ${EXAMPLES}/saxpy.ll -o saxpy.ptx)
"""


def test_the_cmake_package(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    examples = prefix / "share/doc/llptx/examples"
    run(
        "cmake",
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        f"-DEXAMPLES={examples}",
        ".",
        cwd=tmp_path,
    )
    run("cmake", "--build", tmp_path)
    assert ".entry" in run(tmp_path / "shared").stdout == run(tmp_path / "static").stdout
    assert ".entry saxpy" in (tmp_path / "saxpy.ptx").read_text()


def test_the_pkg_config_file(prefix, tmp_path):
    """pkgconf puts a backslash before each byte of an accent, which only a shell can undo."""
    script = f'eval "cc \\"\\$0\\" $({tools.need("pkg-config")} --cflags --libs llptx)" && ./a.out'
    settings = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    source = ROOT / "examples" / "compile.c"
    assert ".entry" in run("sh", "-c", script, source, env=settings, cwd=tmp_path).stdout


def test_the_library_needs_libc_alone(prefix):
    dynamic = run("readelf", "--dynamic", prefix / "lib" / "libllptx.so").stdout
    assert re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic) == ["libc.so.6"]
