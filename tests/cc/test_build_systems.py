"""CMake, Meson and ccache take llptx-nvcc for nvcc."""

import re
import shutil
from pathlib import Path

from harness.build import run
from harness.cuda import ENVIRONMENT, NVCC, PRELOAD, execute, findings, simulate, write
from harness.tools import need

PROJECT = Path(__file__).parent / "project"


def test_the_banner_gives_the_toolkits_version_to_each_reader():
    banner = run(NVCC, "--version").stdout
    version = findings()["toolkit"]["version"]
    assert banner.strip().split("V")[-1] == version
    assert re.findall(r"release (\d+\.\d+)", banner) == [version.rpartition(".")[0]]


def test_cmake_with_separable_compilation_and_then_all_hits_in_ccache(tmp_path):
    ccache = need("ccache")
    environment = {**ENVIRONMENT, "CCACHE_DIR": str(tmp_path / "ccache"), "CUDACXX": str(NVCC)}
    shutil.copytree(PROJECT, "source")
    settings = [f"-DCMAKE_CUDA_COMPILER_LAUNCHER={ccache}", "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared"]
    run("cmake", "-S", "source", "-B", "build", "-G", "Ninja", *settings, env=environment)
    run("cmake", "--build", "build", env=environment)
    assert simulate("build/app") == "1 11 21, 103\n"
    assert "scale.h" in run("ninja", "-C", "build", "-t", "deps").stdout

    first = Path("build/app").read_bytes()
    run(ccache, "--zero-stats", env=environment)
    run("cmake", "--build", "build", "--clean-first", env=environment)
    counts = dict(map(str.split, run(ccache, "--print-stats", env=environment).stdout.splitlines()))
    assert int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]) == 2
    assert counts["cache_miss"] == "0"
    assert Path("build/app").read_bytes() == first


def test_meson():
    meson = need("meson")
    environment = {**ENVIRONMENT, **PRELOAD, "LLPTX_DEVICE": "sim"}
    write("llptx.ini", f"[binaries]\ncuda = '{NVCC}'\n")
    run(meson, "setup", "--native-file", "llptx.ini", "build", PROJECT, env=environment)
    run("ninja", "-C", "build", env=environment)
    assert execute("build/app") == "1 11 21, 103\n"
