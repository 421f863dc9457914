"""Each way of naming architectures puts the right code in the fatbin."""

import struct
from pathlib import Path

import pytest

from harness.cuda import cc, findings, kernel_value, write

KERNEL = "define ptx_kernel void @k(ptr %p) {\n  store i32 1, ptr %p\n  ret void\n}\n"


@pytest.fixture(autouse=True)
def with_cuda_13():
    if not findings()["toolkit"]["version"].startswith("13."):
        pytest.skip("the lists of architectures here are those of CUDA 13")


def images(*flags):
    """The fatbin's contents, by names such as sm_90 and compute_90, and what the build said."""
    said = cc("-fatbin", write("k.ll", KERNEL), *flags).stderr
    data, names = Path("k.fatbin").read_bytes(), []
    offset = 16
    while offset < len(data):
        kind, _, header, payload = struct.unpack_from("<HHIQ", data, offset)
        (number,) = struct.unpack_from("<I", data, offset + 28)
        variant = ["", "a", "f"][struct.unpack_from("<Q", data, offset + 40)[0] >> 20 & 3]
        names.append(f"{'compute' if kind == 1 else 'sm'}_{number}{variant}")
        offset += header + payload
    return " ".join(sorted(names)), said


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", "compute_75"),
        ("--sim", "compute_90"),
        ("--sim -gencode arch=compute_80,code=sm_86", "compute_80"),
        ("-arch=sm_80", "compute_80 sm_80"),
        ("-arch sm_75 --gpu-architecture sm_80", "compute_80 sm_80"),
        ("-arch=compute_80", "compute_80"),
        ("-arch=sm_80 --split-compile 0", "compute_80 sm_80"),
        ("-arch=sm_90a", "compute_90 compute_90a sm_90a"),
        ("-arch=compute_90a", "compute_90 compute_90a"),
        ("-arch=sm_100f", "compute_100 compute_100f sm_100f"),
        ("-gencode arch=compute_100f,code=sm_103", "sm_103f"),
        ("-arch=compute_80 -code=sm_80,sm_86", "sm_80 sm_86"),
        ("-gencode arch=compute_80,code=sm_86", "sm_86"),
        ("-gencode=arch=compute_80,code=[sm_80,compute_80]", "compute_80 sm_80"),
        ('--generate-code arch=compute_80,code="sm_80,compute_80"', "compute_80 sm_80"),
        ('-gencode arch=compute_80,\\"code=sm_80,compute_80\\"', "compute_80 sm_80"),
        ("-gencode code=sm_90,arch=compute_90 -arch=sm_80 -dlto", "compute_80 sm_80 sm_90"),
        ("-gencode arch=compute_90,code=lto_90 -gencode arch=compute_90,code=sm_90", "sm_90"),
        ("-arch=all-major", "compute_120 sm_100 sm_110 sm_120 sm_75 sm_80 sm_90"),
    ],
)
def test_spellings(flags, expected):
    assert images(*flags.split()) == (expected, "")


def test_a_cubin_goes_into_a_fatbin():
    cc("-cubin", "-arch=sm_86", write("k.ll", KERNEL))
    cc("-fatbin", "-arch=sm_86", "k.cubin")
    assert Path("k.cubin").read_bytes() in Path("k.fatbin").read_bytes()


def test_all_is_what_the_toolkit_lists():
    listed = cc("--list-gpu-code").stdout.split()
    assert "sm_86" in listed
    assert images("-arch=all")[0].split() == sorted([*listed, "compute_120"])


@pytest.mark.parametrize(
    ("flags", "expected", "mentioned"),
    [
        ("-arch=native", "compute_75", "no GPU"),
        ("-arch=sm_52", "compute_52", "sm_52"),
        ("-gencode arch=compute_70,code=sm_70 -arch=sm_80", "compute_70 compute_80 sm_80", "sm_70"),
        ("-gencode arch=compute_200,code=sm_200", "compute_121", "sm_200"),
    ],
)
def test_ptx_stands_in_with_a_note(flags, expected, mentioned):
    found, said = images(*flags.split())
    assert found == expected
    assert said.startswith("llptx: note: ")
    assert mentioned in said


def test_code_for_a_dropped_architecture_sees_that_one_and_runs():
    source = write("old.cu", "__global__ void k(int *p) { *p = __CUDA_ARCH__; }")
    assert kernel_value(source, "-arch=sm_61") == 610


def test_present_gpus_get_their_own_code():
    with_gpu = {"LD_LIBRARY_PATH": findings()["simulator"]["path"]}
    steps = cc("--dryrun", "-fatbin", write("k.ll", KERNEL), env=with_gpu).stderr
    assert "kind=elf,sm=90" in steps
    assert "kind=ptx,sm=90" in steps


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-arch=sm_20", "sm_75, sm_80"),
        ("-arch=sm_99", "sm_75, sm_80"),
        ("-arch=sm_200a", "sm_75, sm_80"),
        ("-arch=sm_52 -cubin", "Use one of those, or -ptx"),
        ("-arch=hopper", "not an architecture"),
        ("-code=sm_80", "-code needs -arch"),
        ("-gencode arch=compute_90,code=sm_80", "cannot be made from compute_90"),
        ("-gencode arch=compute_90a,code=sm_100", "cannot be made from compute_90a"),
        ("-gencode arch=compute_90a,code=sm_90", "cannot be made from compute_90a"),
        ("-gencode arch=compute_100f,code=sm_120", "cannot be made from compute_100f"),
        ("-gencode arch=compute_80,code=compute_90", "cannot be kept"),
        ("-gencode arch", "-gencode takes"),
        ("-arch=all -ptx", "needs one architecture"),
        ("-arch=compute_80 -cubin", "needs one real architecture"),
    ],
)
def test_what_cannot_be_served_says_what_to_use(flags, message):
    assert message in cc(write("k.ll", KERNEL), *flags.split(), status=2).stderr


def test_report_gives_what_ptxas_used_and_the_occupancy():
    source = """
        extern "C" __global__ void __launch_bounds__(128) tiles(float *p) {
            __shared__ float tile[10240];
            tile[threadIdx.x] = *p;
            __syncthreads();
            *p = tile[(int)p[1]];
        }
        template <int N> __global__ void crowded(float *p) {
            float held[N];
            #pragma unroll
            for (int i = 0; i < N; i++) held[i] = ((volatile float *)p)[i];
            #pragma unroll
            for (int i = 0; i < N; i++) ((volatile float *)p)[i] = held[N - 1 - i];
        }
        template __global__ void crowded<100>(float *);"""
    write("k.cu", source)
    report = cc("-cubin", "-arch=sm_90", "-maxrregcount", 64, "--report", "k.cu").stdout
    title, _, tiles, crowded = (line.split() for line in report.splitlines())
    assert title == ["k.cu,", "sm_90:"]
    # Five blocks of 41 KiB fit in 228, and have 20 of the 64 warps.
    assert tiles[1:] == ["0", "0", "40960", "128", "31%", "tiles"]
    assert (crowded[0], crowded[5], crowded[7]) == ("64", "50%", "crowded<100>(float*)")
    assert int(crowded[1]) > 0
    assert Path("k.cubin").read_bytes().startswith(b"\x7fELF")
