"""`llptx ptx` and `llptx verify`: options, inputs, libdevice and exit statuses."""

import re
import shutil

import pytest

from harness import compiler, tools
from harness.build import ROOT, llptx

SAXPY = ROOT / "examples" / "saxpy.ll"
FAULTY = "define i32 @f() {\n  ret i32 %missing\n}\n"
CALLER = """
declare float @__nv_cbrtf(float)
define ptx_kernel void @root(float %x, ptr %out) {
  %root = call float @__nv_cbrtf(float %x)
  store float %root, ptr %out
  ret void
}
"""
MARKED_LIBRARY = "define float @__nv_cbrtf(float %x) {\n  ret float 1234.0\n}\n"


def test_help_and_version():
    assert re.fullmatch(r"llptx \d+\.\d+\.\d+\n", llptx("--version").stdout)
    overview = llptx("--help").stdout
    for command in "ptx", "verify", "run", "sim":
        assert f"\n  {command} " in overview
        assert llptx(command, "--help").stdout.startswith(f"usage: llptx {command} ")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "usage: llptx"),
        (["compile"], "'compile' is not a command"),
        (["ptx"], "no input file"),
        (["verify"], "no input file"),
        (["ptx", SAXPY, "-o"], "'-o' needs a value"),
        (["ptx", SAXPY, "-arch"], "'-arch' needs a value"),
        (["ptx", SAXPY, "-arch=sm_1"], "sm_1"),
        (["ptx", SAXPY, "--frobnicate"], "--frobnicate"),
    ],
)
def test_wrong_usage(words, message):
    result = llptx(*words, status=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("", []),
        ("-arch sm_90", ["-arch=sm_90"]),
        ("--gpu-architecture sm_80 -O1", ["-arch=sm_80", "-O1"]),
        ("-arch=compute_90a -opt=0 -ftz=1", ["-arch=sm_90a", "-O0", "-ftz=1"]),
        ("-mcpu sm_86 -mattr +ptx80", ["-arch=sm_86", "-mattr=+ptx80"]),
        ("-maxrregcount 32 --ftz true", ["-maxreg=32", "-ftz=1"]),
    ],
)
def test_options_reach_the_library(words, options):
    result = llptx("ptx", *words.split(), SAXPY)
    assert result.stdout == compiler.compile_ptx(SAXPY, options=options)
    assert result.stderr == ""


def test_dumps_go_to_standard_error():
    result = llptx("ptx", "--dump-after", "all", SAXPY)
    assert "saxpy" in result.stderr
    assert result.stdout == compiler.compile_ptx(SAXPY)


def test_every_way_of_naming_the_input_gives_the_same_ptx(tmp_path):
    expected = llptx("ptx", SAXPY).stdout
    text = SAXPY.read_text()
    assert llptx("ptx", "-", stdin=text).stdout == expected
    assert llptx("ptx", "/dev/stdin", stdin=text + " " * 200_000).stdout == expected
    saved = tmp_path / "-café crème.ll"
    saved.write_bytes(b"\xef\xbb\xbf" + text.rstrip().replace("\n", "\r\n").encode())
    assert llptx("ptx", "--", saved.name, cwd=tmp_path).stdout == expected


@pytest.mark.parametrize("command", ["ptx", "verify"])
def test_a_fault_is_reported_with_its_place(command):
    result = llptx(command, "-", stdin=FAULTY, status=1)
    assert result.stderr.startswith("<stdin>:2:11: error: ")
    assert result.stderr.endswith("  ret i32 %missing\n          ^\n")
    assert result.stdout == ""


def test_verify_is_silent_on_sound_input():
    result = llptx("verify", SAXPY, "-", stdin=CALLER)
    assert (result.stdout, result.stderr) == ("", "")


def test_unreadable_inputs(tmp_path):
    huge = tmp_path / "huge.ll"
    with huge.open("wb") as file:
        file.truncate(1 << 31)
    for path, why in (tmp_path / "none", "No such file"), (tmp_path, "directory"), (huge, "2 GiB"):
        message = llptx("ptx", path, status=1).stderr
        assert f"cannot read '{path}'" in message
        assert why in message


def test_libdevice_is_linked_unless_refused():
    tools.need("libdevice")
    assert ".extern" not in llptx("ptx", "-", stdin=CALLER).stdout
    assert ".extern" in llptx("ptx", "--no-libdevice", "-", stdin=CALLER).stdout


def test_a_missing_libdevice_says_how_to_get_it():
    message = llptx("run", "--no-libdevice", "-", stdin=CALLER, status=1).stderr
    assert "'__nv_cbrtf' is in NVIDIA's libdevice" in message
    assert "pip install" in message


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        ("CUDA_HOME", "nvvm/libdevice"),
        ("CUDA_PATH", "nvvm/libdevice"),
        ("CONDA_PREFIX", "lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/nvvm/libdevice"),
        ("VIRTUAL_ENV", "lib/python3.9/site-packages/nvidia/cuda_nvcc/nvvm/libdevice"),
        ("PATH", "lib/nvidia-cuda-toolkit/libdevice"),
    ],
)
def test_libdevice_is_found_in_each_layout(variable, folder, tmp_path):
    prefix = tmp_path / "cuda [13] *"
    library = prefix / folder / "libdevice.10.bc"
    library.parent.mkdir(parents=True)
    library.write_text(MARKED_LIBRARY)
    (prefix / "bin").mkdir()
    shutil.copy("/bin/true", prefix / "bin" / "nvcc")
    env = dict.fromkeys(["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"], str(tmp_path))
    env[variable] = f"/nowhere::{prefix}/bin" if variable == "PATH" else str(prefix)
    expected = compiler.compile_ptx(CALLER, compiler.Module(library.read_bytes(), lazy=True))
    assert llptx("ptx", "-", stdin=CALLER, env=env).stdout == expected
    assert llptx("ptx", "-", "--libdevice", library, stdin=CALLER).stdout == expected
