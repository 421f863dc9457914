"""An output file is written whole or not at all, whatever kind of file it is."""

import os
import stat
from pathlib import Path

import pytest

from harness.build import LLPTX, ROOT, llptx, run

SAXPY = ROOT / "examples" / "saxpy.ll"


@pytest.fixture(scope="module")
def ptx():
    return llptx("ptx", SAXPY).stdout


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.ptx"
    path.write_text("precious\n")
    return path


def shell(script, *arguments, status=0):
    """Runs a script in which $0 is llptx and $1 is the example."""
    return run("sh", "-c", script, LLPTX, SAXPY, *arguments, status=status)


def test_a_new_file_follows_the_umask(ptx, tmp_path):
    path = tmp_path / ("é " + "x" * 250)
    assert shell('umask 027; "$0" ptx "$1" -o "$2"', path).stdout == ""
    assert path.read_text() == ptx
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_a_replaced_file_keeps_its_permissions_and_links(ptx, old, tmp_path):
    old.chmod(0o604)
    link = tmp_path / "link"
    link.symlink_to(old.name)
    llptx("ptx", SAXPY, "-o", link)
    assert link.is_symlink()
    assert old.read_text() == ptx
    assert stat.S_IMODE(old.stat().st_mode) == 0o604
    assert sorted(tmp_path.iterdir()) == [link, old]


def test_a_dangling_link_makes_its_target(ptx, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    llptx("ptx", SAXPY, "-o", "link", cwd=tmp_path)
    assert (tmp_path / "target").read_text() == ptx


def test_a_faulty_input_leaves_the_output_alone(old, tmp_path):
    llptx("ptx", "-", "-o", old, stdin="define", status=1)
    llptx("ptx", "-", "-o", tmp_path / "new.ptx", stdin="define", status=1)
    assert old.read_text() == "precious\n"
    assert list(tmp_path.iterdir()) == [old]


def test_running_out_of_room_leaves_the_output_alone(ptx, old, tmp_path):
    assert len(ptx) > 512
    result = shell('ulimit -f 1; "$0" ptx "$1" -o "$2"', old, status=1)
    assert f"cannot write '{old}'" in result.stderr
    assert old.read_text() == "precious\n"
    assert list(tmp_path.iterdir()) == [old]


def test_a_full_standard_output_is_an_error():
    assert "No space left" in shell('"$0" ptx "$1" >/dev/full', status=1).stderr


def test_impossible_outputs(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for name in ".", "loop", "missing/out.ptx":
        result = llptx("ptx", SAXPY, "-o", name, cwd=tmp_path, status=1)
        assert f"cannot write '{name}'" in result.stderr


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1"])
def test_standard_output_keeps_its_position(name, ptx, old):
    shell('{ echo before; "$0" ptx "$1" -o "$2"; echo after; } >"$3"', name, old)
    assert old.read_text() == f"before\n{ptx}after\n"


def test_a_named_pipe_is_written_and_not_replaced(ptx, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    assert shell('cat "$2" & "$0" ptx "$1" -o "$2"; wait', pipe).stdout == ptx
    assert pipe.is_fifo()


@pytest.mark.parametrize("alias", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_overwritten(alias, tmp_path):
    source, output = tmp_path / "kernel.ll", tmp_path / "alias"
    source.write_text(SAXPY.read_text())
    alias(output, source)
    assert "would destroy" in llptx("ptx", source, "-o", output, status=2).stderr
    assert "would destroy" in shell('"$0" ptx - -o "$2" <"$2"', source, status=2).stderr
    assert source.read_text() == SAXPY.read_text()
