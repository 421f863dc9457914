"""What a build says, and what it leaves behind, when it fails or is stopped."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness.build import LLPTX, run
from harness.cuda import ENVIRONMENT, cc, write


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


FAULTY = """#include <vector>
[[deprecated]] int old;
int use = old;
#ifdef __CUDA_ARCH__
#warning only on the device
#endif
__global__ void k() { missing(); }
std::vector<void> wrong;
"""


def test_each_diagnostic_comes_once_and_the_old_output_stays(scratch):
    write("a.o", "old")
    said = cc("-c", "-arch=sm_90", write("a.cu", FAULTY), status=1).stderr
    assert said.count("a.cu:3:11: warning: 'old' is deprecated") == 1
    assert said.count("a.cu:5:2: warning: only on the device") == 1
    assert said.count("a.cu:7:23: error: use of undeclared identifier 'missing'") == 1
    assert "In file included from a.cu:1:" in said
    assert not any(text in said for text in ("<stdin>", "generated when", "\033"))
    assert Path("a.o").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["a.cu", "a.o"]
    assert not list(scratch.iterdir())


def test_a_terminal_gets_colour():
    reader, terminal = pty.openpty()
    command = [LLPTX, "cc", "-c", "-arch=sm_90", write("a.cu", "int x = y;")]
    environment = {**os.environ, **ENVIRONMENT, "TERM": "xterm", "NO_COLOR": ""}
    assert subprocess.call(command, stderr=terminal, env=environment) == 1
    said = os.read(reader, 1 << 16)
    os.close(reader)
    os.close(terminal)
    assert said.count(b"\033[0;1;31merror: ") == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("__device__ int f(int);\n__global__ void k() { f(1); }", "'f(int)', which is not defined"),
        ('__global__ void k() { asm("nonsense;"); }\nint main() {}', "nonsense"),
        ("int f();\nint main() { return f(); }", "undefined reference to `f()'"),
    ],
)
def test_a_later_step_fails(scratch, source, message):
    assert message in cc("-arch=sm_90", write("a.cu", source), status=1).stderr
    assert not Path("a.out").exists()
    assert not list(scratch.iterdir())


def test_an_output_that_cannot_be_written(scratch):
    said = cc("-c", write("a.c", ""), "-o", "no folder/a.o", status=1).stderr
    assert "cannot write 'no folder/a.o'" in said
    assert not list(scratch.iterdir())


# Stands for the host's compiler. It logs each compile, which lasts until the file `go` exists.
SLOW_COMPILER = """#!/bin/sh
case "$*" in *" -c "*) ;; *) exec cc "$@" ;; esac
echo $$ >>started
while [ ! -e go ]; do sleep 0.02; done
exec cc "$@"
"""


def start_slow_build(*flags, command=("cc", "-c"), makeflags="", pass_fds=()):
    write("slow-cc", SLOW_COMPILER).chmod(0o755)
    write("started", "")
    sources = [write(f"{name}.c", "") for name in "abcd"]
    return subprocess.Popen(
        [LLPTX, *command, "-ccbin", "./slow-cc", *flags, *sources],
        env={**os.environ, **ENVIRONMENT, "MAKEFLAGS": makeflags},
        pass_fds=pass_fds,
        preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in ENDINGS],  # noqa: PLW1509
    )


def wait_for_compiles(count):
    """Their process numbers, once there are so many and no more have followed."""
    deadline = time.monotonic() + 60
    while len(Path("started").read_text().split()) < count and time.monotonic() < deadline:
        time.sleep(0.01)
    time.sleep(0.2)
    started = Path("started").read_text().split()
    assert len(started) == count
    return started


ENDINGS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_interrupted_build_leaves_nothing(scratch, ending):
    write("a.o", "old")
    build = start_slow_build("--threads", "2")
    compilers = wait_for_compiles(2)
    build.send_signal(ending)
    assert build.wait(60) == -ending
    assert Path("a.o").read_text() == "old"
    assert not list(scratch.iterdir())
    assert not any(Path("/proc", number).exists() for number in compilers)


DRIVER_WITH_A_THREAD = """#include <pthread.h>
#include <unistd.h>
static void *idle(void *nothing) { for (;;) pause(); return nothing; }
__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    pthread_create(&thread, 0, idle, 0);
}"""


def test_the_drivers_threads_take_none_of_a_builds_signals(scratch, monkeypatch):
    """NVIDIA's driver has threads. One that took the news of a step's end would stall it."""
    run("cc", "-shared", "-fPIC", write("driver.c", DRIVER_WITH_A_THREAD), "-o", "libcuda.so.1")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()))
    monkeypatch.setitem(ENVIRONMENT, "LLPTX_DEVICE", "")
    build = start_slow_build("-t2", command=["run"])
    wait_for_compiles(2)
    (thread,) = (t for t in Path(f"/proc/{build.pid}/task").iterdir() if t.name != str(build.pid))
    blocked = int(re.search(r"SigBlk:\s*(\w+)", (thread / "status").read_text())[1], 16)
    build.terminate()
    assert build.wait(60) == -signal.SIGTERM
    assert not list(scratch.iterdir())
    assert all(blocked >> number - 1 & 1 for number in [signal.SIGCHLD, *ENDINGS])


@pytest.mark.parametrize("style", ["descriptors", "fifo"])
def test_each_step_past_the_first_takes_a_token_and_returns_it(style):
    os.mkfifo("tokens")
    pipe = os.open("tokens", os.O_RDWR)
    address = "fifo:tokens" if style == "fifo" else f"{pipe},{pipe}"
    build = start_slow_build("-t4", makeflags=f"-j3 --jobserver-auth={address}", pass_fds=[pipe])
    wait_for_compiles(1)
    os.write(pipe, b"xy")
    wait_for_compiles(3)
    write("go", "")
    assert build.wait(60) == 0
    os.set_blocking(pipe, False)
    assert sorted(os.read(pipe, 10)) == list(b"xy")
    os.close(pipe)


def test_a_jobserver_that_make_has_not_shared_means_one_step_at_a_time():
    build = start_slow_build("-t4", makeflags="-j8 --jobserver-auth=103,104")
    wait_for_compiles(1)
    write("go", "")
    assert build.wait(60) == 0


def test_a_fault_in_device_code_is_told_of_the_source():
    write("old.cu", "__global__ void k(int *p) { *p = __any(*p); }")
    assert cc("-ptx", "-w", "-arch=sm_90", "old.cu", status=1).stderr.startswith("old.cu: error: ")
