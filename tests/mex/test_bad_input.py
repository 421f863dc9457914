"""What would not load is named at build time, with its remedy, and the old file stays whole."""

from pathlib import Path

import pytest

from harness.cuda import write
from harness.mex import files, for_octave, function, mex

SIGNATURE = "void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[])"


def refusal(*arguments, status=1, env=None):
    old = write("f.mex", "the old file")
    before = files()
    messages = for_octave(*arguments, status=status, env=env).stderr
    assert old.read_text() == "the old file"
    assert files() == before
    return messages


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("int other;", ["no input defines mexFunction", SIGNATURE]),
        ("void mexFunction(int, void **, int, void **) {}", ["is a C++ function", SIGNATURE]),
        ('extern "C" [[gnu::visibility("hidden")]] void mexFunction() {}', ["is hidden"]),
        ("int broken = ;", ["f.cpp:1:14: error"]),
    ],
)
def test_a_source_without_a_usable_entry(source, parts):
    messages = refusal(write("f.cpp", source))
    assert all(part in messages for part in parts), messages


def test_undefined_names_come_with_their_libraries():
    names = ["cufftPlan1d", "fftwf_init_threads", "fftw_execute", "dgemm_", "mxNoSuchFunction"]
    declarations = "".join(f"int {name}(void);" for name in names)
    messages = refusal(function("f.c", "+".join(f"{name}()" for name in names), declarations))
    assert all(name in messages for name in names)
    advice = messages.splitlines()[-1].split()
    assert set(advice) == {"Add", "-lcufft", "-lfftw3f_threads", "-lfftw3", "-llapack", "-lblas"}


def test_a_missing_library_is_named_before_anything_is_compiled():
    messages = refusal(write("f.c", "broken"), "-lnothing")
    assert "-lnothing was not found\nName its folder with -L" in messages
    assert "broken" not in messages


def test_a_known_library_comes_with_its_package():
    compiler = write("bin/g++", "#!/bin/sh\necho nothing\n")
    compiler.chmod(0o755)
    words = [function("f.c", "1"), f"GCC={compiler}", "-lfftw3f_threads"]
    messages = refusal(*words, env={"PKG_CONFIG_LIBDIR": "none", "PKG_CONFIG_PATH": ""})
    assert "-lfftw3f_threads was not found" in messages
    assert "apt-get install libfftw3-dev" in messages


@pytest.mark.parametrize(
    ("compiled", "linked", "advice"),
    [("-R2018a", "-R2017b", "Add"), ("-R2017b", "-R2018a", "Drop")],
)
def test_an_object_for_the_other_layout(compiled, linked, advice):
    for_octave("-c", compiled, function("f.c", "mxGetScalar(mxCreateDoubleMatrix(1, 1, mxREAL))"))
    assert f"{advice} -R2018a" in refusal("f.o", linked)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["-lmwblas"], 1, "For Octave use -lblas"),
        (["missing.c"], 1, "cannot read 'missing.c'"),
        (["-R2017b", "-R2018a"], 2, "different APIs"),
        (["-compatibleArrayDims"], 2, "no API with 32-bit sizes"),
        (["-output"], 2, "needs a value"),
        (["-output", "f.mexa64"], 2, "the other interpreter"),
        (["-output", "folder/"], 2, "-outdir takes a folder"),
        (["-outdir", "f.c/bin"], 1, "cannot make the folder"),
        (["-setup"], 2, "not supported"),
        (["-R2030a"], 2, "unknown option"),
        (["LINKER=ld"], 2, "no counterpart"),
        (["g.f90"], 2, "Fortran"),
        (["@loop"], 2, "name itself"),
    ],
)
def test_wrong_usage(words, status, message):
    write("loop", "@loop")
    assert message in refusal(function("f.c", "1"), *words, status=status)


@pytest.mark.parametrize(
    ("option", "remedy"), [("--octave=.", "install octave-dev"), ("--matlab=.", "--matlab=ROOT")]
)
def test_a_missing_interpreter(option, remedy):
    messages = mex(option, function("f.c", "1"), status=1).stderr
    assert "was found at '.'" in messages
    assert remedy in messages
    assert files() == ["f.c"]


def test_no_interpreter_at_all():
    if any(Path(folder).exists() for folder in ("/usr/local/MATLAB", "/opt/MATLAB", "/opt/matlab")):
        pytest.skip("MATLAB is installed where it is always found")
    messages = mex(function("f.c", "1"), status=1, env={"PATH": "none", "HOME": "."}).stderr
    assert "neither MATLAB nor Octave" in messages
