"""Octave loads and calls what `llptx mex` builds, with the simulator as its GPU."""

import shutil
from pathlib import Path

import pytest

from harness.build import ROOT, llptx, run
from harness.cuda import cc, findings, write
from harness.mex import exports, files, for_octave, function, library, mex, needed_libraries, octave
from harness.tools import need, program

PROGRAMS = Path(__file__).with_name("programs")


def need_packages(*names):
    if run(need("pkg-config"), "--exists", *names, status=None).returncode:
        pytest.skip(f"{' or '.join(names)} is not installed; `scripts/setup test` adds it")


@pytest.mark.parametrize("api", ["-R2017b", "-R2018a"])
def test_a_kernel_gets_each_kind_of_array(api):
    need("octave-config")
    shutil.copy(PROGRAMS / "square.cu", ".")
    octave(f"""
        llptx_mex --sim {api} square.cu
        assert(square(), {int(api == "-R2018a")});
        re = reshape(1:210, 14, 15) / 4;
        im = 9 - fliplr(re);
        for x = {{re, single(re), complex(re, im), single(complex(re, im)), 3i + 1}}
            y = square(x{{1}});
            assert(class(y), class(x{{1}}));
            assert(y, x{{1}} .* x{{1}});
        end
        try
            square(int8(1));
        catch failure
        end
        assert(failure.identifier, 'square:type');
    """)
    marks = {"__mx_has_interleaved_complex__"} if api == "-R2018a" else set()
    assert exports("square.mex") - {"__octave_mex_soversion__"} == {"mexFunction", *marks}


def test_interleaved_arrays_have_room_for_both_parts():
    for_octave("-R2018a", PROGRAMS / "complex_arrays.c")
    octave("""
        z = reshape(complex(0:2:3999, 1:2:3999), 40, 50);
        nested = struct('a', {z, {single(z), 'text', []}}, 'b', {3i, sparse(z)});
        for x = {z, single(z), sparse(triu(z)), 2i, real(z), nested, {nested, int8(3)}, struct()}
            [copy, made{1:6}] = complex_arrays(x{1});
            assert(copy, x{1});
            assert(made, {z, single(z), z, z, single(z), sparse(z)});
        end
    """)


def test_clearing_frees_the_devices_memory():
    for_octave(PROGRAMS / "square.cu", env={"LLPTX_DEVICE": "sim"})
    shutil.copy("square.mex", "other.mex")
    octave("""
        [~, at_first, calls] = square(2, 1e6);
        for command = {'clear square', 'clear functions'}
            [~, free, calls] = square(2, 1e6);
            assert([at_first - free, calls], [1e6, 2]);
            eval(command{1});
            [y, free, calls] = square(3, 1e6);
            assert([y, free, calls], [9, at_first, 1]);
        end

        % While another file uses the device, only the cleared one's variables go.
        other(1);
        clear square
        [y, free, calls] = other(4, 1);
        assert([y, at_first - free, calls], [16, 1e6, 2]);
    """)


def test_the_example_blurs_on_both_paths():
    need_packages("fftw3", "blas")
    if not list(Path(findings()["toolkit"]["path"]).glob("**/include/cufft.h")):
        pytest.skip("the toolkit has no cuFFT; `scripts/setup test` adds it")
    cc("--sim", "-shared", "-fPIC", PROGRAMS / "cufft.c", "-lfftw3", "-o", "libcufft.so")
    for_octave("--sim", ROOT / "examples/mex/blur.cu", "-L.", "-lcufft", "-lfftw3", "-lblas")
    octave("""
        gain = @(n) exp(-0.5 * (1.5 * 2 * pi * min(0:n-1, n:-1:1) / n) .^ 2);
        for shape = [37 20; 16 33; 1 5; 4 1]'
            x = cos(reshape(1:prod(shape), shape') .^ 2);
            expected = real(ifft2(fft2(x) .* (gain(shape(1))' * gain(shape(2)))));
            assert(blur(x, 1.5), expected, 1e-13);
            assert(blur(x, 1.5, 'cpu'), expected, 1e-13);
        end
        assert(blur(zeros(0, 3), 1), zeros(0, 3));
        fail('blur(1i, 1)', 'usage');
    """)


def test_openmp_offloads_and_is_cleared():
    for_octave("--sim", "-fopenmp", PROGRAMS / "offload.c")
    assert exports("offload.mex") - {"__octave_mex_soversion__"} == {"mexFunction"}
    before = "#include <cuda_runtime.h>\nstatic size_t available;"
    for_octave(
        "--sim", function("free_bytes.c", "(cudaMemGetInfo(&available, 0), available)", before)
    )
    shutil.copy("offload.mex", "other.mex")
    octave("""
        function check(n)
            [on_device, on_host] = offload(1:n);
            assert([on_device, on_host], sumsq(1:n) * [n, 1]);
            clear offload
        end
        at_first = free_bytes();
        check(300);
        check(7);
        assert(at_first - free_bytes() < 2^19);

        [~, ~] = other(1:2);
        check(40);
        check(9);
        [on_device, ~] = other(1:3);
        assert(on_device, 14 * 2);
    """)


def test_a_portable_build_has_every_architecture_and_ptx():
    steps = for_octave("--portable", "-n", PROGRAMS / "square.cu").stderr
    fatbinary = next(line for line in steps.splitlines() if "/fatbinary " in line)
    for target in cc("--list-gpu-code").stdout.split():
        assert f"kind=elf,sm={target.removeprefix('sm_')}," in fatbinary
    assert "kind=ptx" in fatbinary
    assert not files()


def test_a_build_for_gpus_has_its_own_runtime():
    for_octave("-arch=sm_90", PROGRAMS / "square.cu", "-lcudart")
    assert not any(name.startswith("libcuda") for name in needed_libraries("square.mex"))
    assert exports("square.mex") - {"__octave_mex_soversion__"} == {"mexFunction"}
    octave("assert(square(), 0); fail('square(2)', 'square: .*(driver|device)');")


def test_system_libraries_by_name():
    need_packages("fftw3", "fftw3f", "blas", "lapack")
    declarations = """
        #include <fftw3.h>
        typedef LLPTX_BLAS_INT Int;
        double ddot_(Int *, double *, Int *, double *, Int *);
        void dgesv_(Int *, Int *, double *, Int *, Int *, double *, Int *, Int *);
        static double solve(void) {
            double a[] = {2, 0, 0, 4}, b[] = {6, 16};
            Int one = 1, two = 2, pivots[2], info;
            dgesv_(&two, &one, a, &two, pivots, b, &two, &info);
            return ddot_(&two, b, &one, b, &one);
        }"""
    function("f.c", "solve() + !!fftwf_init_threads() + !!fftw_init_threads()", declarations)
    libraries = ["-lfftw3f_threads", "-lfftw3_threads", "-lblas", "-llapack", "-lm"]
    assert for_octave("f.c", *libraries).stderr == ""
    assert octave("disp(f())") == "27\n"


def test_libraries_load_from_wherever_they_were_found():
    need("pkg-config")
    library("a, folder/libone.so", "int one(void) { return 1; }")
    library("by path/libtwo.so", "int two(void) { return 20; }")
    library("prefix é/lib/libother.so", "int three(void) { return 300; }")
    library("a, folder/libfour.a", "int four(void) { return 4000; }")
    write("prefix é/include/three.h", "int three(void);")
    prefix = Path("prefix é").resolve()
    write(
        "pc/three.pc",
        f'Name: 3\nDescription: 3\nVersion: 3\nCflags: "-I{prefix}/include"\n'
        f'Libs: "-L{prefix}/lib" -lother\n',
    )
    declarations = "#include <three.h>\nint one(void), two(void), four(void);"
    function("f.c", "one() + two() + three() + four()", declarations)
    words = ["-La, folder", "-lone", "by path/libtwo.so", "-lthree", "-lfour"]
    for_octave("f.c", *words, "-outdir", "out/bin", env={"PKG_CONFIG_PATH": "pc"})
    assert octave("cd out/bin; disp(f())") == "4321\n"
    assert exports("out/bin/f.mex") - {"__octave_mex_soversion__"} == {"mexFunction"}


def test_the_options_of_mex():
    write("a b/value.h", "#define HEADER 1\n")
    before = """
        #include <value.h>
        int part(void);
        #ifdef __OPTIMIZE__
        #define FAST 10
        #else
        #define FAST 0
        #endif
        #ifdef NDEBUG
        #define QUICK 100
        #else
        #define QUICK 0
        #endif"""
    function("f.c", "HEADER + FAST + QUICK + part()", before)
    write("parts/part.cpp", 'extern "C" int part() { int all[] = {LIST}; return all[1]; }')
    write("words", '\ufeff-g\r\n-O\r\n-output "both"')
    common = ['-I"a b"', "-DLIST=0,TWO", "CXXFLAGS=$CXXFLAGS -DTWO=2000"]
    assert for_octave("-c", *common, "parts/*.cpp", "-outdir=objects").stdout == ""
    common += ["f.c", "objects/part.o"]
    assert "'f.mex' for Octave" in for_octave(*common).stdout
    assert mex(*common, "-g", "-o", "debug.mex", "-silent").stdout == ""
    assert "--version-script" in for_octave(*common, "@words", "-v").stderr
    assert octave("printf('%d ', f(), debug(), both())") == "2111 2001 2111 "


def test_the_prompt_takes_any_path_and_reloads():
    need("octave-config")
    folder = 'it\'s "a" $(touch x) `b` \\ é%s'
    function(f"{folder}/f.c", "sizeof TEXT", "")
    write("broken.c", "int broken = ;\n")
    quoted = folder.replace("'", "''")
    printed = octave(f"""
        folder = '{quoted}';
        file = llptx_mex([folder '/f.c'], {{'-outdir', folder}}, '', '-DTEXT="a b"', '-silent');
        assert(file, [folder '/f.mex']);
        cd(folder);
        assert(f(), 4);
        llptx_mex f.c '-DTEXT="longer"'
        assert(f(), 7);
        try
            llptx_mex ../broken.c -output f
        catch failure
        end
        assert(failure.identifier, 'llptx:mex:failed');
        assert(!isempty(strfind(failure.message, 'broken.c:1:14: error')));
        assert(f(), 7);
        fail('llptx_mex(3)', 'takes text');
        fail('llptx_mex', 'no input file');
    """)
    assert printed.startswith("Built 'f.mex' for Octave")
    assert printed.count("\n") == 1
    assert files() == ["broken.c", folder]


def test_octave_10_gets_its_library_and_version():
    need("octave-config")
    headers = run("octave-config", "-p", "OCTINCLUDEDIR").stdout.strip()
    library("root/lib/liboctmex.so.7", "void *mxCreateDoubleScalar(double x) { return 0; }")
    Path("root/lib/liboctmex.so").symlink_to("liboctmex.so.7")
    for name in ("liboctinterp.so", "liboctave.so"):
        shutil.copy(library("empty.so", ""), f"root/lib/{name}")
    script = f"""#!/bin/sh
        case $2 in VERSION) echo 10.3.0;; OCTLIBDIR) echo "$PWD/root/lib";;
        *) echo {headers};; esac"""
    write("root/bin/octave-config", script).chmod(0o755)
    assert "for Octave 10.3.0" in mex("--octave=root", function("f.c", "1")).stdout
    assert "liboctmex.so.7" in needed_libraries("f.mex")
    reader = (
        "from ctypes import *; print(c_int.in_dll(CDLL('./f.mex'), '__octave_mex_soversion__'))"
    )
    assert run(program("python3"), "-c", reader).stdout == "c_int(7)\n"


def test_the_help_tells_where_the_prompts_function_is():
    folder = llptx("mex", "--help").stdout.split("addpath('")[1].split("')")[0]
    assert Path(folder, "llptx_mex.m").is_file()
