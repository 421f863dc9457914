"""Each spelling of each option."""

import re

import pytest

from harness.compiler import Status, compile_ptx, try_compile

IR = """
    declare float @llvm.sqrt.f32(float)
    define internal float @divide(float %a, float %b) {
        %quotient = fdiv float %a, %b
        ret float %quotient
    }
    define ptx_kernel void @kernel(ptr %out, float %a, float %b) {
        %quotient = call float @divide(float %a, float %b)
        %root = call float @llvm.sqrt.f32(float %quotient)
        %product = fmul float %root, %a
        %sum = fadd float %product, %b
        store float %sum, ptr %out
        ret void
    }"""


def ptx(options):
    return compile_ptx(IR, options=options.split())


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (
            r"\.target sm_90a\n",
            ["-arch=compute_90a", "-arch=sm_90a", "--gpu-architecture=sm_90a", "-mcpu=sm_90a"],
        ),
        (
            r"\.version 8\.0\n\.target sm_75",
            ["-mattr=+ptx80", "-mattr=+sm_75,+ptx80", "-ptx-version-target=80"],
        ),
        ("call", ["-opt=0", "-O0", "-O=0", "--optimize=0", "-O3 -O0"]),
        (r"div\.rn\.ftz", ["-ftz=1", "--ftz=true", "-denormal-fp-math-f32=preserve-sign"]),
        (r"div\.full", ["-prec-div=0", "--prec-div=false", "-nvptx-prec-divf32=1"]),
        (r"sqrt\.approx", ["-prec-sqrt=0", "--prec-sqrt=false", "-nvptx-prec-sqrtf32=0"]),
        (r"fma\.rn", ["-fma=1", "--fmad=true", "-fp-contract=fast", "-nvptx-fma-level=2"]),
        (r"mul\.rn", ["-fma=0", "--fmad=false", "-fp-contract=off", "-fma=1 -fma=0"]),
        (r"div\.full\.ftz", ["--use_fast_math", "-ftz=1 -prec-div=0 -prec-sqrt=0 -fma=1"]),
        (r"\.maxnreg 48", ["-maxreg=48", "-maxrregcount=48", "--maxrregcount=48"]),
    ],
)
def test_spellings_agree(expected, spellings):
    first, *others = map(ptx, spellings)
    assert re.search(expected, first)
    assert all(other == first for other in others)


@pytest.mark.parametrize(
    "options",
    [
        "-arch=compute_75 -opt=3",
        "-march=nvptx64 -mtriple=nvptx64-nvidia-cuda",
        "-w -Werror --device-c -split-compile=4 -Ofast-compile=max",
        "-nvvm-latest -ptx-version-target=94",
        "--verify-each",
    ],
)
def test_same_as_the_defaults(options):
    assert ptx(options) == ptx("")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-frobnicate", "unknown option '-frobnicate'"),
        ("arch=sm_90", "unknown option"),
        ("", "unknown option"),
        ("-g=1", "unknown option"),
        ("-arch", "expects a value"),
        ("-arch=sm_91", "the targets are sm_20, "),
        ("-arch=sm_80a", "unknown target"),
        ("-opt=4", "a number from 0 to 3"),
        ("-maxreg=99999999999", "a number from 0 to"),
        ("-ftz=yes", "0, 1, false or true"),
        ("-mattr=+ptx79", "a version of PTX"),
        ("--dump-after=", "the names of passes"),
        ("-ptx-version-target=8.6", "a version of PTX"),
        ("-mattr=+ptx60", "sm_75 needs PTX 6.3"),
        ("-march=nvptx", "expects nvptx64"),
        ("-gen-lto", "LTO"),
        ("--dump-after=all,nothing", "unknown pass, 'nothing'"),
    ],
)
def test_faulty_option(option, message):
    result = try_compile(IR, options=[option])
    assert (result.status, result.ptx) == (Status.ERROR_OPTION, "")
    assert message in result.log


def test_passes_can_be_dumped_and_disabled():
    listing = try_compile(IR, options=["--disable-pass=nothing"]).log
    passes = re.search("the passes are (.*)", listing)[1].split(", ")
    assert "inline" in passes
    assert "call" in ptx("--disable-pass=inline")
    assert ptx(f"--disable-pass={','.join(passes)}") == ptx("--disable-pass=all")
    one, every = (try_compile(IR, options=[f"--dump-after={name}"]) for name in ("inline", "all"))
    assert 0 < len(one.log) < len(every.log)
    assert every.ptx == ptx("")
