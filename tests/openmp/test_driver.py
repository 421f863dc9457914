"""Building OpenMP programs in each way, and what decides where their regions run."""

import re
from pathlib import Path

import pytest

from harness.build import ROOT, SIMULATOR, llptx, run
from harness.cuda import ENVIRONMENT, PRELOAD, cc, write
from openmp.offloading import NO_DEVICE, offload

WHERE = """#include <omp.h>
#include <stdio.h>
int main(void) {
    int on_host[1] = {-1}, teams = 0;
#pragma omp target teams map(on_host, teams)
    if (omp_get_team_num() == 0) {
        on_host[0] = omp_is_initial_device();
        teams = omp_get_num_teams();
        printf("%s %.1f ", "from", 0.5);
    }
    printf("%s, %d\\n", on_host[0] ? "host" : "device", on_host[0] ? omp_get_num_devices() : teams);
}
"""

SCALE = """#pragma omp declare target
int factor = 6;
int scale(int x) { return factor * x; }
#pragma omp end declare target
"""

USER = """int scale(int x);
#pragma omp declare target to(scale)
int NAME(int x) {
#pragma omp target map(x)
    x = scale(x);
    return x;
}
"""


@pytest.fixture(scope="module")
def where(tmp_path_factory):
    folder = tmp_path_factory.mktemp("déjà vu")
    source = write(folder / "where it; runs.c", "\ufeff" + WHERE.replace("\n", "\r\n"))
    cc("-fopenmp", "-O2", source, "-o", folder / "where")
    return folder / "where"


def test_regions_run_on_the_device_and_obey_the_standards_variables(where):
    assert offload(where, OMP_NUM_TEAMS="3").stdout == "from 0.5 device, 3\n"
    assert offload(where, OMP_TARGET_OFFLOAD="DISABLED").stdout == "from 0.5 host, 0\n"
    assert "host" in offload(where, OMP_DEFAULT_DEVICE="1", CUDA_VISIBLE_DEVICES="0").stdout
    assert "host" in offload(where, OMP_TARGET_OFFLOAD=" disabled\t").stdout
    result = offload(where, OMP_TARGET_OFFLOAD="always", status=1)
    assert "OMP_TARGET_OFFLOAD is 'always'; it takes mandatory or disabled" in result.stderr


LIMITS = """#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **arguments) {
    int teams = 0, threads = 0, device = atoi(arguments[1]);
    if (count > 2)
        return !omp_target_alloc(1, device);
#pragma omp target teams map(teams, threads) device(device)
#pragma omp parallel master
    if (omp_get_team_num() == 0)
        teams = omp_get_num_teams(), threads = omp_get_num_threads();
    printf("%d %d", teams, threads);
}
"""


@pytest.fixture(scope="module")
def limits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    cc("-fopenmp", write(folder / "limits.c", LIMITS), "-o", folder / "limits")
    return folder / "limits"


def test_a_device_has_variables_of_its_own(limits):
    variables = {"OMP_NUM_TEAMS": "2", "OMP_NUM_TEAMS_DEV": "3", "OMP_TEAMS_THREAD_LIMIT_DEV": "9"}
    assert offload(limits, 0, **variables).stdout == "3 9"
    variables |= {"OMP_NUM_TEAMS_DEV_0": " 4 ", "OMP_THREAD_LIMIT_DEV": "5"}
    assert offload(limits, 0, **variables).stdout == "4 5"
    assert "takes a positive number" in offload(limits, 0, OMP_NUM_TEAMS_DEV="x", status=1).stderr


def test_a_number_that_names_no_device(limits):
    for arguments in [(-2,), (-2, "routine")]:
        assert "omp_invalid_device" in offload(limits, *arguments, **NO_DEVICE, status=1).stderr
    assert "there is no device 99" in offload(limits, 99, "routine", status=1).stderr
    assert offload(limits, 99, "routine", **NO_DEVICE, status=1).stderr == ""


def test_without_a_gpu_regions_run_on_the_host_unless_that_is_forbidden(where):
    assert offload(where, **NO_DEVICE).stdout == "from 0.5 host, 0\n"
    result = offload(where, **NO_DEVICE | {"OMP_TARGET_OFFLOAD": "mandatory"}, status=1)
    assert "where it; runs.c:5: error: offloading is mandatory, and there is no" in result.stderr


def test_the_trace_has_each_transfer_and_launch(where):
    log = offload(where, LLPTX_OPENMP_TRACE="1", OMP_NUM_TEAMS="2").stderr
    assert sorted(re.findall(r"runs\.c:5: (.*), [\d.]+ us", log)) == [
        "copy on_host from device 0: 4 bytes",
        "copy on_host to device 0: 4 bytes",
        "copy teams from device 0: 4 bytes",
        "copy teams to device 0: 4 bytes",
        "launch on device 0: 2 teams of 1 threads",
    ]


@pytest.mark.parametrize(
    ("flags", "place"),
    [
        ("-fopenmp=libomp -fopenmp-targets=nvptx64 -Xopenmp-target -march=sm_80 -g", "device"),
        ("-fopenmp --offload-arch=sm_90,sm_70 -foffload-lto -lineinfo -march=native", "device"),
        ("-fopenmp -foffload=nvptx-none -foffload-options=-lm -Wl,--gc-sections -s", "device"),
        ("-fopenmp -foffload=disable", "host"),
    ],
)
def test_the_flags_of_clang_and_gcc(flags, place):
    cc(*flags.split(), write("where.c", WHERE))
    assert offload("a.out", OMP_NUM_TEAMS="1").stdout.startswith(f"from 0.5 {place}")
    assert b".llvm.offloading\0" not in Path("a.out").read_bytes()


def test_another_kind_of_device_is_refused():
    result = cc("-fopenmp", "-fopenmp-targets=amdgcn-amd-amdhsa", write("a.c", WHERE), status=2)
    assert "only to nvptx64" in result.stderr
    assert "'gfx90a' is no NVIDIA GPU" in cc("--offload-arch=gfx90a", "a.c", status=2).stderr


def test_sources_archives_and_shared_libraries():
    write("scale.c", SCALE)
    write("user.c", USER)
    write("other.c", USER.replace("scale", "missing").replace("NAME", "unused"))
    write("plugin.c", USER.replace("NAME", "in_plugin"))
    write(
        "main.c",
        """#include <dlfcn.h>
        #include <stdio.h>
        int in_archive(int);
        int main(void) {
            printf("%d", in_archive(7));
            for (int i = 1; i < 3; i++) {
                void *plugin = dlopen("./plugin.so", RTLD_NOW);
                printf(" %d", ((int (*)(int))dlsym(plugin, "in_plugin"))(i));
                dlclose(plugin);
            }
        }""",
    )
    cc("-fopenmp", "-fPIC", "-MMD", "-DNAME=in_archive", "-c", "scale.c", "user.c", "other.c")
    assert Path("user.d").read_text().startswith("user.o")
    run("ar", "rc", "libparts.a", "other.o", "user.o", "scale.o")
    cc("-fopenmp", "-fPIC", "-shared", "plugin.c", "scale.o", "-o", "plugin.so")
    cc("-fopenmp", "main.c", "-L.", "-lparts")
    assert offload("a.out").stdout == "42 6 12"


def test_a_function_without_device_code_is_named_and_leaves_no_output():
    write("scale.c", "int scale(int x) { return x; }\nint main(void) { return 0; }")
    result = cc("-fopenmp", "scale.c", write("user.c", USER), status=1)
    assert re.match(r"user\.c: error: .*'scale' is not defined for the device", result.stderr)
    assert not Path("a.out").exists()


SCAN = """reduction(inscan, + : sum)
for (int i = 0; i < n; i++) {
    sum += i;
#pragma omp scan inclusive(sum)
    a[i] = sum;
}"""

REFUSED = {
    "update to(present, \\\r\n iterator(i = 0 : n) : a[i])": r"body\.h:1: .* ignores `iterator`",
    f"parallel\n#pragma omp for {SCAN}": r"body\.h:2: clang 22 computes a scan on `for` wrongly",
    f"\n#pragma omp parallel for {SCAN}": r"main\.c: .*_l1'.* share an array of variable length",
    "\n#pragma omp task detach(event)\n;": r"main\.c: .*_l1'.* cannot have a `detach` clause",
}

AROUND = """#include <omp.h>
int main(int n, char **arguments) {
    int a[8], sum = 0;
    omp_event_handle_t event;
#include "body.h"
}
"""


@pytest.mark.parametrize("body", REFUSED, ids=["iterator", "scan", "long scan", "detach"])
def test_what_would_be_wrong_is_refused(body):
    write("body.h", f"#pragma omp target {body}\n")
    assert re.search(REFUSED[body], cc("-fopenmp", write("main.c", AROUND), status=1).stderr)
    assert not Path("a.out").exists()


def test_directives_that_only_look_like_those_are_built():
    write(
        "body.h",
        """#if 0
        #pragma omp target update to(iterator(i = 0 : n) : a[i])
        #endif
        #pragma omp target map(to : a[:(n)]) map(sum) depend(iterator(i = 0 : n), in : a[i])
        sum = 7;
        return sum;
        """,
    )
    cc("-fopenmp", write("main.c", AROUND))
    offload("a.out", status=7)


def test_a_missing_clang_is_explained():
    absent = {**ENVIRONMENT, "LLPTX_CLANG": "/nonexistent"}
    result = cc("-fopenmp", write("a.c", WHERE), status=1, env=absent)
    assert "-fopenmp needs clang 22, and none was found" in result.stderr
    assert re.search("openmp +unavailable", llptx("doctor", status=1, env=absent).stdout)


def test_run_builds_the_example():
    example = ROOT / "examples/logistic.cpp"
    environment = {**ENVIRONMENT, **PRELOAD, "LLPTX_DEVICE": "sim"}
    result = llptx("run", "-fopenmp", example, "--", 100, env=environment)
    assert re.fullmatch(r"100 points settle at 0.6000, in \S+ s on the GPU\n", result.stdout)


def test_the_benchmark_agrees_with_cuda_and_its_kernels_keep_no_state():
    folder = ROOT / "bench/openmp"
    cc("--sim", "-fopenmp", folder / "main.c", folder / "kernels.cu")
    assert "geometric mean" in offload("a.out", "small", LLPTX_DEVICE="sim").stdout
    ptx = cc("-fopenmp", "-ptx", folder / "main.c", "-o", "-").stdout
    assert not re.search(r"\.local|\bcall\b", ptx)
    for name in ("triad", "stencil", "product"):
        kernel = re.search(rf"\.entry \w+_{name}_l\d+\(.*?\n}}", ptx, re.S)[0]
        assert not re.search(r"\.shared|barrier", kernel)


TWO_DEVICES = """int cuCtxCreate_v2(void **, unsigned, int), cuCtxPopCurrent_v2(void **);
int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDeviceGet(int *device, int number) { *device = 0; return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) {
    return cuCtxCreate_v2(context, 0, device) || cuCtxPopCurrent_v2(context);
}
"""

ON_BOTH = """#include <omp.h>
#include <stdio.h>
int own = 10;
#pragma omp declare target to(own)
int main(void) {
    int x = 0, *copies[2];
    for (int device = 0; device < omp_get_num_devices(); device++) {
#pragma omp target enter data map(to : x) device(device)
#pragma omp target map(alloc : x) device(device)
        x = own += omp_get_device_num() + 1;
        copies[device] = omp_get_mapped_ptr(&x, device);
    }
    omp_target_memcpy(copies[0], copies[1], sizeof x, 0, 0, 0, 1);
#pragma omp target update from(x, own) device(0)
    printf("%d %d", x, own);
}
"""


def test_two_devices_keep_their_own_data():
    """The driver is the simulator under another name, with a context for each device."""
    Path("libcudb.so.1").write_bytes(SIMULATOR.read_bytes().replace(b"libcuda.so", b"libcudb.so"))
    shim = write("two.c", TWO_DEVICES)
    run("cc", "-shared", "-fPIC", shim, "./libcudb.so.1", "-o", "libcuda.so.1")
    cc("-fopenmp", write("both.c", ON_BOTH))
    assert offload("a.out", LLPTX_DEVICE="gpu", LD_LIBRARY_PATH=".").stdout == "12 11"
