"""Settings that every test shares."""

import os
import sys

import pytest

from harness import build, device

if "LLPTX_SANITIZER_RUNTIME" in os.environ:
    # This process has the sanitizer's runtime preloaded. The programs that it starts either bring
    # their own or want none, and a report must not pass for the exit status of a faulty input.
    os.environ.pop("LD_PRELOAD", None)
    os.environ["ASAN_OPTIONS"] = "exitcode=99:allocator_may_return_null=1"
    os.environ["UBSAN_OPTIONS"] = "exitcode=99:print_stacktrace=1"


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """After a kernel's fault, NVIDIA's driver refuses all further work from the process."""
    if (
        not device.ON_GPU
        or not pyfuncitem.get_closest_marker("faults")
        or "LLPTX_ALONE" in os.environ
    ):
        return None
    process = build.run(
        sys.executable,
        "-m",
        "pytest",
        pyfuncitem.nodeid,
        status=None,
        env={"LLPTX_ALONE": "1"},
        cwd=build.ROOT,
    )
    assert process.returncode == 0, process.stdout
    return True
