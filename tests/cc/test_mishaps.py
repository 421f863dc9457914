"""Untidy sources, an odd place to install, a disk that fills up, and many builds at once."""

import os
import subprocess
from pathlib import Path

import pytest

from harness.build import BUILD, LLPTX, llptx, run
from harness.cuda import ENVIRONMENT, findings, launch, write

SOURCES = {
    "k.cu": '#include "value.h"\n__global__ void k(int *out) { *out = VALUE; } // NOTE\n',
    "k.cl": '#include "value.h"\nkernel void k(global int *out) { *out = VALUE; } // NOTE\n',
    "k.ll": "; NOTE\ndefine ptx_kernel void @k(ptr %out) {\nstore i32 42, ptr %out\nret void\n}\n",
}
HEADER = "/* NOTE */\n#define VALUE \\\n    42\n"


def save_untidily(path, text):
    path.parent.mkdir(exist_ok=True)
    text = text.replace("NOTE", "déjà vu").replace("\n", "\r\n").rstrip()
    path.write_bytes(b"\xef\xbb\xbf" + text.encode("latin-1"))
    return path


@pytest.mark.parametrize("name", SOURCES)
def test_an_untidy_source_gives_the_same_ptx(name):
    if name == "k.cl" and findings()["opencl"]["status"] != "ok":
        pytest.skip("OpenCL is unavailable; see `llptx doctor`")
    folder = Path("mes données")
    save_untidily(folder / "value.h", HEADER)
    write("value.h", HEADER)
    untidy, clean = (
        llptx("ptx", "-arch=sm_90", source, env=ENVIRONMENT)
        for source in (save_untidily(folder / name, SOURCES[name]), write(name, SOURCES[name]))
    )
    assert (untidy.stdout, untidy.stderr) == (clean.stdout, "")
    assert "42" in clean.stdout


def need_own_mount(folder):
    if run("sh", "-c", 'unshare -rm mount -t tmpfs none "$0"', folder, status=None).returncode:
        pytest.skip(f"this user cannot mount anything on {folder}")


def test_a_tree_below_usr_lib_as_in_the_debian_package():
    """Only the test's own processes see the build in the place of that folder."""
    place = "/usr/lib/tmpfiles.d"
    need_own_mount(place)
    write("a.cu", "int main() { return cudaFree(nullptr); }")
    script = 'mount --bind "$0" "$1" && "$1/bin/llptx" cc --sim a.cu && readelf --dynamic a.out'
    said = run("unshare", "-rm", "sh", "-c", script, BUILD, place, env=ENVIRONMENT)
    assert f"[{place}/lib/llptx/sim" in said.stdout


# The disk holds the output and the cache. It is full, then has room for the output alone.
ON_A_SMALL_DISK = """
mount -t tmpfs -o size=256k none disk || exit
echo old >disk/k.ptx
head -c 1M /dev/zero >disk/filler 2>/dev/null
"$@" && exit 1
cat disk/k.ptx
rm disk/filler
"$@" && cp -a disk copy
"""


def test_a_full_disk():
    Path("disk").mkdir()
    write("value.h", HEADER)
    need_own_mount("disk")
    command = [LLPTX, "ptx", "-arch=sm_90", write("k.cu", SOURCES["k.cu"]), "-o", "disk/k.ptx"]
    settings = {**ENVIRONMENT, "LLPTX_CACHE_DIR": "disk/cache"}
    said = run("unshare", "-rm", "sh", "-c", ON_A_SMALL_DISK, "sh", *command, env=settings)
    assert said.stdout == "old\n"
    assert said.stderr == "llptx: error: cannot write 'disk/k.ptx': No space left on device\n"
    assert launch(Path("copy/k.ptx").read_text()) == 42
    assert not [path for path in Path("copy").rglob("*") if path.name.startswith(".llptx")]


def test_sixteen_builds_of_one_output_from_a_cold_cache():
    write("value.h", HEADER)
    command = [LLPTX, "ptx", "-arch=sm_90", write("k.cu", SOURCES["k.cu"]), "-o", "k.ptx"]
    environment = {**os.environ, **ENVIRONMENT, "LLPTX_CACHE_DIR": "cache"}
    builds = [subprocess.Popen(command, env=environment) for _ in range(16)]
    assert [build.wait() for build in builds] == [0] * 16
    assert launch(Path("k.ptx").read_text()) == 42
    assert sorted(path.name for path in Path().iterdir()) == ["cache", "k.cu", "k.ptx", "value.h"]
    assert run(*command[:-2], env=environment).stdout == Path("k.ptx").read_text()
