"""Installs the Python package as its wheel would, and runs programs that use it."""

import os
import sys
import textwrap

import pytest

from harness.build import BUILD, SIMULATOR, run


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    run("cmake", "--install", BUILD, "--component", "python", "--prefix", folder)
    return folder


@pytest.fixture(scope="session")
def llptx(site):
    sys.path.insert(0, str(site))
    return __import__("llptx")


@pytest.fixture
def python(site, tmp_path):
    """Writes script.py if it is given, and runs Python in its folder with the arguments."""

    def start(*arguments, script=None, status=0, env=None):
        if script:
            (tmp_path / "script.py").write_text(textwrap.dedent(script))
        settings = {
            "PYTHONPATH": str(site),
            "LD_LIBRARY_PATH": str(SIMULATOR.parent),
            "TRITON_CACHE_DIR": str(tmp_path / "cache"),
        }
        if runtime := os.environ.get("LLPTX_SANITIZER_RUNTIME"):
            # The runtime must find the C++ library at once, for the exceptions of Triton's.
            settings |= {
                "LD_PRELOAD": f"{runtime} libstdc++.so.6",
                "ASAN_OPTIONS": "detect_leaks=0",
            }
        settings |= env or {}
        return run(sys.executable, *arguments, status=status, env=settings, cwd=tmp_path)

    return start
