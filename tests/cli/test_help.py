"""--help and what is made from it, suggestions, and progress on a terminal."""

import contextlib
import fcntl
import os
import pty
import re
import subprocess
import termios

import pytest

from harness import tools
from harness.build import BUILD, LLPTX, ROOT, llptx, run
from harness.cuda import ENVIRONMENT, need_cuda

COMMANDS = ["cc", "mex", "ptx", "verify", "run", "sim", "devices", "doctor"]
ERASED = b"\r\033[K"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_opens_with_an_example_and_is_in_the_man_page(command):
    usage, _, example, *rest = llptx(command, "--help").stdout.splitlines()
    assert usage.startswith(f"usage: llptx {command} ")
    assert example.startswith(f"  llptx {command}")
    page = (BUILD / "share/man/man1/llptx.1").read_text()
    section = page.split(f"\n.SS {command}\n")[1].split("\n.S")[0].replace("\\-", "-")
    assert str(BUILD) not in page
    for line in example, *(line for line in rest if line.startswith("  -")):
        assert line in re.sub(r"\\f[BR]", "`", section)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("ve", "verify"),
        ("d", "devices doctor"),
        ("run --b", "--block"),
        ("ptx -ar", "-arch="),
        ("cc a.cu -Xl", "-Xlinker"),
        ("doctor --", "--help --json"),
        ("run a.cu -- --b", ""),
        ("ptx a", ""),
    ],
)
def test_completion(words, expected):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _llptx "$1" "${COMP_WORDS[-1]}"; echo "${COMPREPLY[@]}" """
    completion = BUILD / "share/bash-completion/completions/llptx"
    said = run(tools.need("bash"), "-c", script, "bash", completion, LLPTX, *words.split())
    assert said.stdout.strip() == expected


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("pxt", "ptx"),
        ("--verison", "--version"),
        ("--doctor", "doctor"),
        ("ptx -arhc sm_90 a.ll", "-arch"),
        ("verify -fp-contrat=on a.ll", "-fp-contract=on"),
        ("run a.ll --blok 4", "--block"),
        ("cc -maxregcount=32 a.cu", "-maxrregcount=32"),
        ("cc --use_fastmath a.cu", "--use_fast_math"),
        ("mex -silnet a.c", "-silent"),
        ("ptx -z a.ll", None),
        ("frobnicate", None),
    ],
)
def test_suggestions(words, meant):
    said = llptx(*words.split(), status=2).stderr
    assert re.findall(r"did you mean '(.*)'\?", said) == ([meant] if meant else [])


def test_help_is_a_command_too():
    assert llptx("help").stdout == llptx("--help").stdout
    assert llptx("help", "run").stdout == llptx("run", "--help").stdout


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("a.cu", "such as `cc`"),
        ("verify a.cu", "not LLVM IR"),
        ("sim a.cu", "`llptx run` builds"),
        ("sim built", "did you mean './built'?"),
        ("run built", "`llptx sim` runs it"),
        ("run a.cu 100", "arguments come after `--`"),
        ("run a.ll 100", "arguments come after `--`"),
        ("run a.cu --grid 4", "launches its own kernels"),
        ("cc a.cu -openmp", "use -fopenmp"),
    ],
)
def test_a_newcomers_mistakes_get_advice(tmp_path, words, advice):
    (tmp_path / "built").symlink_to(LLPTX)
    result = llptx(*words.split(), status=None, cwd=tmp_path)
    assert result.returncode in {1, 2}
    assert advice in result.stderr


@contextlib.contextmanager
def on_a_terminal(*arguments, cwd=None):
    """Yields a function that reads what llptx has shown, up to some bytes or else to the end."""
    reader, terminal = pty.openpty()
    process = subprocess.Popen(
        [LLPTX, *arguments],
        stderr=terminal,
        env={**os.environ, **ENVIRONMENT, "TERM": "xterm", "LLPTX_SIM_THREADS": "1"},
        cwd=cwd,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(2, termios.TIOCSCTTY, 0),  # noqa: PLW1509
    )
    os.close(terminal)

    def read(until=None):
        shown = b""
        with contextlib.suppress(OSError):
            while not (until and until in shown):
                shown += os.read(reader, 1 << 16)
        return shown

    try:
        yield read
    finally:
        process.kill()
        process.wait()
        os.close(reader)


def test_a_long_build_shows_its_progress_and_erases_it(tmp_path):
    need_cuda()
    compiler = tmp_path / "slow-cc"
    compiler.write_text('#!/bin/sh\ncase "$*" in *" -c "*) cat go ;; esac\nexec cc "$@"\n')
    compiler.chmod(0o755)
    os.mkfifo(tmp_path / "go")
    (tmp_path / "a.c").touch()
    with on_a_terminal("cc", "-ccbin", compiler, "-c", "a.c", cwd=tmp_path) as read:
        assert b"llptx: 0 of 1 steps done, making a.o" in read(until=b"a.o")
        (tmp_path / "go").write_text("")
        assert read().endswith(ERASED)


def test_a_long_simulation_shows_its_progress_and_a_short_one_nothing(tmp_path):
    kernel = tmp_path / "idle.ptx"
    kernel.write_text(".version 8.0\n.target sm_90\n.address_size 64\n.entry idle() { ret; }")
    with on_a_terminal("run", kernel, "--grid", "2000000000,1000") as read:
        shown = read(until=b"'idle'")
        assert re.search(rb"block \d+ of 2000000000000 in kernel 'idle'", shown)
    with on_a_terminal("run", ROOT / "examples/mandelbrot.ll") as read:
        assert b"\033" not in read()
