"""Programs that are built in each way run on the simulator, and give the right values."""

import shutil
from pathlib import Path

import pytest

from harness.build import ROOT, llptx, run
from harness.cuda import (
    ENVIRONMENT,
    PRELOAD,
    cc,
    execute,
    findings,
    kernel_value,
    launch,
    output_of,
    simulate,
    write,
)
from harness.tools import need

PROJECT = Path(__file__).parent / "project"
ON_SIMULATOR = {**ENVIRONMENT, **PRELOAD, "LLPTX_DEVICE": "sim"}

# A program that prints what its kernel stores.
PRINT_RESULT = """
int main() {
    int *result;
    cudaMallocManaged(&result, sizeof *result);
    compute<<<1, 1>>>(result);
    cudaError_t error = cudaDeviceSynchronize();
    printf("%d\\n", *result);
    return error;
}
"""

TRIPLE_IR = """
define i32 @triple(i32 %x) {
  %y = mul i32 %x, 3
  ret i32 %y
}
"""


def test_run_builds_the_example_and_passes_its_arguments():
    result = llptx(
        "run", "--report", ROOT / "examples/pi.cu", "--", 5000, env=ENVIRONMENT | PRELOAD
    )
    assert result.stdout == "pi is about 3.141592657, from 5000 strips on llptx simulator\n"
    assert "running on the simulator" in result.stderr
    assert "integrate(int)" in result.stderr
    assert not list(Path().iterdir())


def test_run_passes_on_input_and_status():
    write("echo.c", "#include <stdio.h>\nint main(void) { int new = getchar(); return new; }")
    llptx("run", "-O2", "echo.c", stdin="*", status=42, env=ON_SIMULATOR)


def test_every_kind_of_input_goes_into_one_program():
    write("c part.c", "int from_c(void) { return sizeof 'a'; }")
    write("part.cpp", "#include <cuda_runtime.h>\nint from_cxx() { return dim3(20).x; }")
    write("object.c", "int from_object(void) { return 300; }")
    write("member.c", "int from_archive(void) { return 5000; }")
    write("triple.ll", TRIPLE_IR)
    write(
        "café dir/main.cu",
        """\ufeff// As Windows saves it.
        #include <stdio.h>
        extern "C" int from_c(), from_object(), from_archive();
        extern "C" __device__ int triple(int);
        int from_cxx();
        __managed__ int sum = 0;
        __global__ void add(int value) { sum = triple(value) + __LINE__; }
        int main() {
            add<<<1, 1>>>(from_c() + from_cxx() + from_object() + from_archive());
            cudaDeviceSynchronize();
            printf("%d", sum);
        }""".replace("\n", "\r\n"),
    )
    cc("-c", "object.c")
    cc("-lib", "member.c", "-o", "libparts.a")
    inputs = ["-L.", "-lparts", "café dir/main.cu", "c part.c", "part.cpp", "object.o", "triple.ll"]
    assert output_of(*inputs) == str(3 * 5324 + 7)


def test_managed_variables_of_every_form():
    source = """
        #include <stdio.h>
        struct Pair { Pair() = default; int first, second; };
        __managed__ int plain = 1;
        static __device__ __managed__ Pair pairs[2];
        namespace inner { __managed__ __align__(64) double aligned = 0.5; }
        template <class T> __managed__ T each = 7;
        __managed__ int *pointer;
        thread_local int ordinary = 9;
        int early = plain++;
        __global__ void update() {
            plain *= 10;
            pairs[1].second += each<int> + each<char>;
            inner::aligned *= 3;
            *pointer += 1000;
        }
        int main() {
            int *addresses[] = {&plain, &pairs[1].second};
            *addresses[1] = 100;
            pointer = &each<int>;
            update<<<1, 1>>>();
            cudaDeviceSynchronize();
            int copy = 0;
            cudaMemcpyFromSymbol(&copy, plain, sizeof copy);
            printf("%d %d %d %d %g ", early, *addresses[0], copy, pairs[1].second, inner::aligned);
            printf("%d %d %d", each<int>, ordinary, (int)((size_t)&inner::aligned % 64));
        }"""
    assert output_of(write("managed.cu", source)) == "1 20 20 114 1.5 1007 9 0"


def test_a_managed_variable_with_no_device_is_an_error_not_a_crash():
    write("managed.cu", "__managed__ int value;\nint main() { return value; }")
    cc("-arch=compute_90", "managed.cu")
    assert "__managed__" in run("./a.out", status=1, env=ENVIRONMENT).stderr


def test_a_global_constructor_can_launch_a_kernel():
    source = """
        #include <stdio.h>
        __device__ int counter;
        __global__ void count() { counter = counter * 10 + 1; }
        __global__ void compute(int *result) { *result = counter; }
        __attribute__((constructor)) void first() { count<<<1, 1>>>(); }
        struct Early { Early() { count<<<1, 1>>>(); } } early;
        """
    assert output_of(write("early.cu", source + PRINT_RESULT)) == "11\n"


def test_a_source_has_the_headers_that_nvcc_includes():
    source = """
        __global__ void compute(int *result) {
            assert(result);
            int *boxed = new int(sqrt(16.0f) + j0(0.0f));
            *new (result) int = *boxed;
            delete boxed;
        }
        int early = [](float x) {
            float sine, cosine;
            sincos(x, &sine, &cosine);
            assert(time(NULL) > 0 && !isnan(x));
            return printf("%zu %zu %g ", sizeof sqrt(x), sizeof exp10(x), cosine);
        }(0);
        """
    assert output_of(write("bare.cu", source + PRINT_RESULT)) == "4 4 1 5\n"


def test_declarations_may_disagree_on_execution_spaces():
    header = """
        int later(int);
        template <class T> struct Box {
            __host__ __device__ Box();
            __device__ T twice() const;
            __host__ __device__ T &operator[](int);
            T value;
        };
        """
    source = """
        #include <stdio.h>
        #include "box.h"
        __host__ __device__ int later(int x) { return x + 1; }
        template <class T> Box<T>::Box() : value(20) {}
        template <class T> T Box<T>::twice() const { return 2 * value; }
        template <class T> T &Box<T>::operator[](int) { return value; }
        template <class T> __device__ T pick(T) { return 0; }
        template <> int pick<int>(int x) { return 100 * x; }
        __global__ void compute(int *result) {
            Box<int> box;
            box[0] += 1;
            *result = pick(later(box.twice()));
        }
        """
    write("box.h", header)
    result = cc("--sim", write("spaces.cu", source + PRINT_RESULT))
    assert execute() == "4300\n"
    assert result.stderr.count("box.h:2:13: warning") == 1
    assert Path("box.h").read_text() == header


def test_separate_compilation_of_sources_with_one_name(monkeypatch):
    for name in ("main", "scale"):
        Path(name).mkdir()
        shutil.copy(PROJECT / f"{name}.cu", f"{name}/part.cu")
        shutil.copy(PROJECT / "scale.h", name)
        with monkeypatch.context() as inside:
            inside.chdir(name)
            cc("-arch=sm_90", "-dc", "part.cu")
    cc("-lib", "scale/part.o", "-o", "libscale.a")
    objects = ["-arch=sm_90", "-cudart", "shared", "main/part.o", "-L.", "-lscale"]
    cc(*objects, "-o", "implicit")
    assert simulate("implicit") == "1 11 21, 103\n"
    cc(*objects, "-dlink", "-o", "linked.o")
    cc(*objects, "linked.o", "-o", "explicit")
    assert simulate("explicit") == "1 11 21, 103\n"


def test_objects_from_nvcc_and_from_ir_join_a_device_link():
    theirs = write("theirs.cu", "__device__ int plus_one(int x) { return x + 1; }")
    run(need("nvcc"), "-arch=sm_90", "--no-compress", "-dc", theirs)
    source = """
        #include <stdio.h>
        __device__ int plus_one(int);
        extern "C" __device__ int triple(int);
        __global__ void compute(int *result) { *result = triple(plus_one(4)); }
        """
    inputs = [write("ours.cu", source + PRINT_RESULT), write("triple.ll", TRIPLE_IR), "theirs.o"]
    cc("-arch=sm_90", "-rdc=true", "--cudart=shared", *inputs)
    assert simulate("a.out") == "15\n"


PRINT_BOTH = """
    #include <stdio.h>
    int first(), second();
    int main() { printf("%d %d", first(), second()); }
    """


def test_each_object_launches_its_own_instance_of_a_template():
    source = """
        static __device__ int own = %d;
        template <int> __global__ void get(int *result) { *result = own; }
        int %s() {
            int *result;
            cudaMallocManaged(&result, sizeof *result);
            get<0><<<1, 1>>>(result);
            return cudaDeviceSynchronize() ? -1 : *result;
        }"""
    for number, name in enumerate(["first", "second"], 1):
        write(f"{name}.cu", source % (number, name))
    write(
        "third.cu",
        """template <int> __global__ void get(int *);
        void *by_name = (void *)get<0>;""",
    )
    assert output_of("first.cu", "second.cu", "third.cu", write("main.cpp", PRINT_BOTH)) == "1 2"


def test_each_shared_library_has_its_own_kernels_and_variables():
    source = """
        __constant__ int fixed;
        __managed__ int counter = %d;
        __global__ void update() { counter = counter * 10 + fixed; }
        int %s() {
            cudaMemcpyToSymbol(fixed, &counter, sizeof counter);
            update<<<1, 1>>>();
            return cudaDeviceSynchronize() ? -1 : counter;
        }"""
    for number, name in enumerate(["first", "second"], 1):
        path = write(f"{name}.cu", source % (number, name))
        cc("--sim", "-shared", "-fPIC", "-rdc=true", path, "-o", f"lib{name}.so")
    libraries = ["-L.", "-lfirst", "-lsecond", "-Xlinker", "-rpath,$ORIGIN"]
    assert output_of(write("main.cpp", PRINT_BOTH), *libraries) == "11 22"


def test_the_simulator_takes_the_ptx_of_a_variant():
    source = """
        #include <stdio.h>
        __global__ void compute(int *result) {
        #ifdef __CUDA_ARCH_SPECIFIC__
            *result = __CUDA_ARCH_SPECIFIC__;
        #endif
        }"""
    assert output_of(write("specific.cu", source + PRINT_RESULT), "-arch=sm_90a") == "900\n"


def test_a_shared_library_under_gcc_options_and_a_sanitizer():
    source = """
        __global__ void compute(int *result) { *result = __CUDA_ARCH_LIST__; }
        #ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
        #error
        #endif
        extern "C" int printf(const char *, ...);
        """
    write("library.cu", source + PRINT_RESULT.replace("int main", 'extern "C" int entry'))
    flags = ["-Xcompiler", "-fPIC,-flto -fno-gnu-unique", "-O2", "-g", "-G", "-Wall", "-pthread"]
    flags += ["-fsanitize=address", "--default-stream", "per-thread", "-arch=sm_80"]
    cc("--sim", "-shared", *flags, "library.cu", "-o", "libentry.so")
    write("main.c", "int entry(void);\nint main(void) { return entry(); }")
    cc("--sim", "-fsanitize=address", "main.c", "-L.", "-lentry", "-Xlinker", "-rpath,$ORIGIN")
    assert run("./a.out", env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout == "800\n"


def test_openmp_on_the_host_and_macros_that_clangs_headers_use():
    if not list(Path(findings()["clang"]["path"]).resolve().parents[1].glob("lib*/libomp.so")):
        pytest.skip("clang's OpenMP library is not installed")
    source = """
        #include <omp.h>
        #include <stdio.h>
        __global__ void add(int *sum, int value) { atomicAdd(sum, value); }
        int main() {
            int *sum;
            cudaMallocManaged(&sum, sizeof *sum);
            *sum = 0;
            #pragma omp parallel num_threads(N)
            add<<<1, X>>>(sum, omp_get_thread_num());
            cudaDeviceSynchronize();
            printf("%d", *sum);
        }"""
    flags = ["-DN=4", "-DX=10", "-Xcompiler", "-fopenmp", "-lgomp"]
    assert output_of(write("threads.cu", source), *flags) == "60"


def test_a_program_links_nvidias_runtime_by_default():
    source = """
        #include <stdio.h>
        int main() {
            int version;
            cudaRuntimeGetVersion(&version);
            cudaFree(0);
            printf("%d", version);
        }"""
    result = cc("-arch=sm_90", "-run", write("version.cu", source))
    assert int(result.stdout) >= 12000
    assert "libcudart" not in run("readelf", "-d", "a.out").stdout
    assert "-cudart shared" in llptx("sim", "./a.out", env=PRELOAD).stderr


SUBNORMAL = """
    __device__ float tiny = 1e-40f, one = 1;
    __global__ void compute(int *result) { *result = tiny * one != 0; }"""


@pytest.mark.parametrize(
    ("flags", "is_kept"),
    [
        ([], True),
        (["-Xcompiler=-ffast-math"], True),
        (["-ftz=true"], False),
        (["--use_fast_math"], False),
        (["--ftz", "false", "-use_fast_math"], True),
    ],
)
def test_only_device_options_flush_subnormals(flags, is_kept):
    assert kernel_value(write("tiny.cu", SUBNORMAL), *flags) == is_kept


def test_fast_math_takes_nvccs_approximations():
    source = """
        __device__ float base = -2, exponent = 2;
        __global__ void compute(int *result) { *result = isnan(powf(base, exponent)); }"""
    assert kernel_value(write("power.cu", source)) == 0
    assert kernel_value("power.cu", "--use_fast_math") == 1
    write("tanh.cu", "__global__ void k(float *p) { *p = tanhf(*p); }")
    ptx = cc("-ptx", "-arch=sm_90", "--use_fast_math", "tanh.cu", "-o", "-").stdout
    assert "tanh.approx" in ptx


def test_unused_device_functions_may_call_undefined_ones():
    source = """
        #include <stdio.h>
        __device__ int undefined();
        __device__ int unused() { return undefined(); }
        __device__ int six() { return 6; }
        __device__ int (*pointer)() = six;
        __global__ void compute(int *result) { *result = pointer(); }
        """
    assert output_of(write("a,b=c.cu", source + PRINT_RESULT)) == "6\n"
    said = cc("-arch=sm_90", "a,b=c.cu", "--keep-device-functions", status=1).stderr
    assert "_Z9undefinedv" in said


def test_files_that_come_beside_an_object_reach_its_folder():
    Path("out").mkdir()
    flags = ["-c", "-Xcompiler", "-g,-gsplit-dwarf,-MMD,-MF,out/rule"]
    for name in ("a.c", "b.cu"):
        cc(*flags, write(name, "void function(void) {}"), "-o", "out/result.o")
        assert b"function" in Path("out", name).with_suffix(".dwo").read_bytes()
        assert Path("out/rule").read_text().startswith(f"out/result.o : {name}")


def test_ptx_takes_cuda_with_the_compilers_options():
    source = 'extern "C" __device__ int triple(int);\n__global__ void k(int *p) { *p = triple(7); }'
    files = [write("K.CU", source), "--library", write("triple.ll", TRIPLE_IR)]
    flags = [
        "-mcpu=sm_90",
        "-O1",
        "-mattr",
        "+ptx85",
        "-ftz=1",
        "--no-libdevice",
        "-Xcompiler",
        "-Os",
    ]
    ptx = llptx("ptx", *flags, *files, env=ENVIRONMENT).stdout
    assert ".version 8.5" in ptx
    assert launch(ptx) == 21


def test_source_from_standard_input():
    source = "__global__ void k(int *p) { *p = 5; }"
    assert launch(cc("-x", "cu", "-ptx", "-arch=sm_90", "-", "-o", "-", stdin=source).stdout) == 5
