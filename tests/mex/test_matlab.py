"""Builds for a mock of MATLAB's tree, whose interpreter loads and calls the result. As MATLAB does,
it puts an old libstdc++ first on the library path, and raises errors as exceptions."""

import os
import shutil
from pathlib import Path

import pytest

from harness.build import run
from harness.cuda import PRELOAD, findings, write
from harness.mex import exports, function, library, mex, needed_libraries
from harness.tools import need

SUM = """
    double dasum_(LLPTX_BLAS_INT *, double *, LLPTX_BLAS_INT *);
    static double sum(void) {
        LLPTX_BLAS_INT sizes[] = {3, 1};
        return dasum_(&sizes[0], (double[]){1, 2, 4}, &sizes[1]);
    }"""

OTHER_BLAS = "double dasum_() { return 5; } void dgemm_() {}"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("home") / "MATLAB" / "R2024b it's, é"
    shutil.copytree(Path(__file__).with_name("matlab"), root)
    libraries = root / "bin/glnxa64"
    library(libraries / "libmx.so", (root / "sources/mx.c").read_text())
    library(libraries / "libmwblas.so", (root / "sources/blas.c").read_text())
    library(libraries / "libmwlapack.so", "")
    library(libraries / "libut.so", "int utIsInterruptPending(void) { return 0; }")
    library(root / "sys/os/glnxa64/libstdc++.so.6", "")
    hidden = ["-static-libstdc++", "-Wl,--exclude-libs,ALL,-soname,libmex.so"]
    libmex = libraries / "libmex.so"
    run(need("g++"), "-shared", "-fPIC", root / "sources/mex.cpp", *hidden, "-o", libmex)
    run("gcc", libmex, "-o", root / "bin/matlab")
    return root


def library_path(root):
    # The sanitizer's runtime needs a whole libstdc++.
    old = "" if PRELOAD else f"{root}/sys/os/glnxa64:"
    return {"LD_LIBRARY_PATH": f"{old}{root}/bin/glnxa64"}


def build(root, *arguments, status=0):
    """As from MATLAB's prompt."""
    return mex(f"--matlab={root}", *arguments, status=status, env=library_path(root))


def call(root, *values, file="f.mexa64"):
    environment = {**library_path(root), **PRELOAD}
    return run(root / "bin/matlab", f"./{file}", *values, env=environment).stdout.splitlines()


def test_cuda_runs_beside_an_old_libstdcxx_and_is_cleared(root):
    before = """
        #include <string>
        __global__ void triple(double *x) { *x *= 3; }
        static double run(double value) {
            std::string digits = std::to_string(int(value));
            size_t free, total;
            double *x;
            cudaMemGetInfo(&free, &total);
            if (total - free >= 1 << 20)
                mexErrMsgTxt("leaked");
            cudaMallocManaged(&x, 1 << 20);
            if (value < 0)
                mexErrMsgTxt("negative");
            *x = std::stod(digits + "0");
            triple<<<1, 1>>>(x);
            cudaDeviceSynchronize();
            return *x;
        }"""
    build(root, "--sim", function("f.cu", "run(mxGetScalar(prhs[0]))", before), "-lstdc++")
    assert call(root, 4, -1, 5) == ["700 120", "700 negative", "700 150"]
    assert exports("f.mexa64") == {"mexFunction", "mexfilerequiredapiversion"}
    assert "libstdc++.so.6" not in needed_libraries("f.mexa64")


@pytest.mark.parametrize(
    ("options", "api"),
    [
        (["-R2017b"], 700),
        (["-R2018a"], 800),
        (["-largeArrayDims"], 700),
        (["-compatibleArrayDims"], 32),
    ],
)
def test_the_source_and_the_version_agree_on_the_api(root, options, api):
    build(root, *options, function("f.c", "MOCK_API"))
    assert call(root, 0) == [f"{api} {api}"]


def test_the_command_lines_have_the_flags_of_mex(root):
    lines = build(root, "-n", function("f.c", "1")).stderr.splitlines()
    compile_f, compile_version, link, check = (set(line.split()) for line in lines[-4:])
    flags = {"-DMATLAB_MEX_FILE", "-D_GNU_SOURCE", "-DMATLAB_DEFAULT_RELEASE=R2017b", "-DNDEBUG"}
    flags |= {"-fexceptions", "-fPIC", "-fno-omit-frame-pointer", "-pthread", "-O2", "-fwrapv"}
    assert flags <= compile_f & compile_version
    assert f"{root}/extern/version/c_mexapi_version.c" in lines[-3]
    assert {"-shared", "-pthread", "-Wl,--as-needed"} <= link
    assert f"--version-script={root}/extern/lib/glnxa64/c_exportsmexfileversion.map" in lines[-2]
    assert "-Wl,--no-undefined" in check


def test_blas_means_matlabs_and_says_so(root):
    messages = build(root, function("f.c", "sum()", SUM), "-lblas", "-llapack").stderr
    assert "-lblas is MATLAB's own, whose integers have 64 bits" in messages
    assert "-llapack is MATLAB's own" in messages
    assert call(root, 0) == ["700 1007"]
    assert build(root, "f.c", "-lmwblas").stderr == ""
    assert "64-bit" in build(root, "f.c", "-lmwblas", "-compatibleArrayDims", status=2).stderr


def test_another_blas_never_mixes_with_matlabs(root):
    function("f.c", "sum()", SUM)
    shared = library("libfast.so", OTHER_BLAS)
    archive = library("libwhole.a", OTHER_BLAS)
    for words in (["-L.", "-lfast"], [shared], [archive, "-lmwlapack"]):
        assert "another BLAS" in build(root, "f.c", *words, status=1).stderr
    assert not Path("f.mexa64").exists()
    build(root, "f.c", archive)
    assert call(root, 0) == ["700 5"]
    user = library("libsolver.so", "void dgemm_(); void solve(void) { dgemm_(); }")
    assert "built for 64-bit integers" in build(root, "f.c", user, "-lmwblas").stderr


def test_our_libraries_outrank_matlabs_copies(root):
    library("ours/libshared.so", "int which(void) { return 1; }")
    library(root / "bin/glnxa64/libshared.so", "int which(void) { return 2; }")
    declarations = "int which(void), utIsInterruptPending(void);"
    function("f.c", "which() + utIsInterruptPending()", declarations)
    build(root, "f.c", "-Lours", "-lshared", "-lut")
    assert call(root, 0) == ["700 1"]


def test_matlab_is_found(root):
    Path("bin").mkdir()
    Path("bin/matlab").symlink_to(root / "bin/matlab")
    places = [{"MATLAB_ROOT": str(root)}, {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}]
    if "MATLAB" not in findings()["mex"]["detail"].split():
        places.append({"HOME": str(root.parents[1])})
    for place in places:
        assert f"-I{root}/extern/include" in mex("-n", function("f.c", "1"), env=place).stderr


def test_a_damaged_installation_is_named():
    write("root/extern/include/mex.h", "")
    assert "lacks libmx.so" in mex("--matlab=root", function("f.c", "1"), status=1).stderr
