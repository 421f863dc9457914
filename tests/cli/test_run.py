"""`llptx run` and `llptx sim`. Most kernels here are PTX, so that only the command is on trial."""

import os
import struct
import sys

import numpy as np
import pytest

from harness import device
from harness.build import ROOT, llptx

SAXPY = ROOT / "examples" / "saxpy.ll"
DEVICE = {"LLPTX_DEVICE": "gpu" if device.ON_GPU else "sim"}

KERNELS = """
// .entry commented_out()
.version 7.0
.target sm_75
.address_size 64
.extern .shared .align 4 .b8 dynamic[];

.visible .entry keep(.param .u64 .ptr .global .align 1 buffer) { ret; }

.visible .entry _Z7scalarsPyhflt(.param .u64 out, .param .u8 a, .param .f32 b, /* ) */
                                 .param .s64 c, .param .b16 d) {
    .reg .b64 %out, %value;
    ld.param.u64 %out, [out];
    ld.param.u8 %value, [a];  st.u64 [%out], %value;
    ld.param.u32 %value, [b]; st.u64 [%out+8], %value;
    ld.param.u64 %value, [c]; st.u64 [%out+16], %value;
    ld.param.u16 %value, [d]; st.u64 [%out+24], %value;
    ret;
}

.visible .entry fields(.param .u64 out, .param .align 8 .b8 record[24]) {
    .reg .b64 %out, %value;
    ld.param.u64 %out, [out];
    ld.param.u64 %value, [record];    st.u64 [%out], %value;
    ld.param.u64 %value, [record+8];  st.u64 [%out+8], %value;
    ld.param.u64 %value, [record+16]; st.u64 [%out+16], %value;
    ret;
}

.visible .entry shape(.param .u64 out) {
    .reg .b64 %out;
    .reg .b32 %value;
    ld.param.u64 %out, [out];
    mov.u32 %value, %nctaid.x; st.u32 [%out], %value;
    mov.u32 %value, %nctaid.y; st.u32 [%out+4], %value;
    mov.u32 %value, %nctaid.z; st.u32 [%out+8], %value;
    mov.u32 %value, %ntid.x;   st.u32 [%out+12], %value;
    mov.u32 %value, %ntid.y;   st.u32 [%out+16], %value;
    mov.u32 %value, %ntid.z;   st.u32 [%out+20], %value;
    mov.u32 %value, %dynamic_smem_size; st.u32 [%out+24], %value;
    ret;
}
"""


def launch(kernel, *arguments, options=(), status=0):
    words = ["run", "-", "--kernel", kernel, *options, "--", *arguments]
    return llptx(*words, stdin=KERNELS, env=DEVICE, status=status)


def test_the_saxpy_example():
    arguments = ["5", "2.5", "in:f32x6=iota", "inout:f32x6=10"]
    result = llptx("run", SAXPY, "--grid=2", "--block", "3", "--", *arguments, env=DEVICE)
    assert (result.stdout, result.stderr) == ("10 12.5 15 17.5 20 10\n", "")


def test_the_mandelbrot_example():
    example = ROOT / "examples" / "mandelbrot.ll"
    picture = llptx("run", example, "--block", "256", env=DEVICE).stdout
    rows = picture.splitlines()
    assert rows == rows[::-1]
    assert rows[10] == "    " + "@" * 57 + rows[10][61:]
    assert picture == llptx("run", example, "-O0", "--block", "7", env=DEVICE).stdout


def test_modules_are_linked(tmp_path):
    helper = tmp_path / "helper.ll"
    helper.write_text("define i32 @answer() {\n  ret i32 42\n}\n")
    kernel = """declare i32 @answer()
        define ptx_kernel void @kernel(ptr %out) {
          %value = call i32 @answer()
          store i32 %value, ptr %out
          ret void
        }"""
    assert llptx("run", "-", helper, "--", "out:i32x1", stdin=kernel, env=DEVICE).stdout == "42\n"


def test_ptx_as_windows_saves_it():
    text = "\ufeff" + KERNELS.replace("\n", "\r\n").rstrip()
    result = llptx("run", "-", "--kernel=keep", "--", "out:u8=7", stdin=text, env=DEVICE)
    assert result.stdout == "7\n"


def test_the_shape_of_the_launch():
    options = ["--grid", "2,3,4", "--block", "5,6", "--shared", "50000"]
    assert launch("shape", "out:u32x7", options=options).stdout == "2 3 4 5 6 1 50000\n"
    assert launch("shape", "out:u32x7").stdout == "1 1 1 1 1 1 0\n"


@pytest.mark.parametrize(
    ("words", "bits"),
    [
        ("255 2 -3 f16:1.5", [255, 0x40000000, 2**64 - 3, 0x3E00]),
        ("-128 -inf 0xffffffffffffffff i16:-1", [128, 0xFF800000, 2**64 - 1, 0xFFFF]),
        ("u8:010 f32:0x1p-149 i64:+5 bf16:-2", [10, 1, 5, 0xC000]),
    ],
)
def test_scalars(words, bits):
    assert list(map(int, launch("scalars", "out:u64x4", *words.split()).stdout.split())) == bits


def test_a_struct_is_laid_out_as_in_c():
    printed = launch("fields", "out:u8x24", "u8:1,f32:2,f64:3,i16:4,-5").stdout
    assert bytes(map(int, printed.split())) == struct.pack("Bfdhh4x", 1, 2, 3, 4, -5)


@pytest.mark.parametrize(
    ("argument", "printed"),
    [
        ("in:i32=1,2", ""),
        ("out:i16x3", "0 0 0\n"),
        ("inout:i8=-128, 127", "-128 127\n"),
        ("inout:u64x2=0xffffffffffffffff", "18446744073709551615 18446744073709551615\n"),
        ("inout:bf16x4=iota", "0 1 2 3\n"),
        ("inout:f32=0.1,-0,1e30,nan,16777217", "0.1 -0 1e+30 nan 16777216\n"),
        ("inout:f64=0.1,0.30000000000000004", "0.1 0.30000000000000004\n"),
        ("inout:f16=2049,2051,65519,1e-8", "2048 2052 6.55e+04 0\n"),
    ],
)
def test_buffers(argument, printed):
    assert launch("keep", argument).stdout == printed


@pytest.mark.parametrize("size", [2, 4, 8])
def test_floats_survive_a_text_file(size, tmp_path):
    raw = np.random.default_rng(size).bytes(20_000 * size)
    values = np.frombuffer(raw, f"f{size}")
    values = values[~np.isnan(values)]
    first, text, last = tmp_path / "first.bin", tmp_path / "text", tmp_path / "last.RAW"
    first.write_bytes(values.tobytes())
    assert launch("keep", f"in:f{8 * size}=@{first}", options=[f"--save=1={text}"]).stdout == ""
    assert np.array_equal(np.loadtxt(text).astype(values.dtype), values)
    launch("keep", f"in:f{8 * size}=@{text}", options=["--save", f"1={last}"])
    assert last.read_bytes() == values.tobytes()


@pytest.mark.parametrize(
    "text", ["1 2\t3\n4\n", "\ufeff1,2\r\n\r\n3 , 4", "# x, y\r1\r2 #TWO\r3\r4\r", '1;2\n"3","4"']
)
def test_text_files_as_people_save_them(text, tmp_path):
    path = tmp_path / "é = 1,2.csv"
    path.write_bytes(text.encode())
    assert launch("keep", f"inout:i32=@{path}").stdout == "1 2 3 4\n"


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.txt", b"1\n2 x\n", "a.txt:2:3: error: 'x' is not a value of type f32\n2 x\n  ^\n"),
        ("a.csv", b"1,,2", "a.csv:1:3: error: a value is missing"),
        ("a.csv", b"1,2,\n3,4,5", "a.csv:1:5: error: a value is missing"),
        ("a.csv", b"1,5;2,5", "'1,5' is not a value"),
        ("a.csv", b'"1,5","2,5"', "is not a value"),
        ("a.csv", b"1,2\n#N/A,0\n3,4", "a.csv:2:1: error: '#N/A' is not a value"),
        ("a.txt", b"1 2 #DIV/0! 0\n3 4", "'#DIV/0!' is not a value"),
        ("a.tsv", b"1,5\t2,5", "decimals are written with a point"),
        ("a.txt", b"", "gives no values"),
        ("a.txt", b"1", "gives 1 values for 4 elements"),
        ("a.dat", bytes(16), "must end in .bin or .raw"),
        ("a.bin", bytes(15), "no whole number of f32 values"),
    ],
)
def test_faulty_data_files(name, contents, message, tmp_path):
    (tmp_path / name).write_bytes(contents)
    assert message in launch("keep", f"in:f32x4=@{tmp_path / name}", status=1).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nothing", "there is no kernel 'nothing'; --kernel takes one of:\n  keep\n  _Z7scalars"),
        ("fields 0", "'fields(.u64, 24 bytes)' takes 2 arguments after `--`, not 1"),
        ("fields 0 1", "has no type"),
        ("fields 0 f64:1,2,3,4", "takes 24 bytes, but 'f64:1,2,3,4' has 32 bytes"),
        ("fields 0 int:1", "names no known type"),
        ("scalars 0 256 0 0 i16:0", "argument 2 of '_Z7scalarsPyhflt' takes .u8, but '256' is out"),
        ("scalars 0 1.5 0 0 i16:0", "'1.5' is not a value of type u8"),
        ("scalars 0 0 1e39 0 i16:0", "out of range for f32"),
        ("scalars 0 0 i32:1 0 i16:0", "is an integer"),
        ("scalars 0 0 0 f64:1 i16:0", "is a float"),
        ("scalars 0 0 0 i32:1 i16:0", "has 4 bytes"),
        ("scalars 0 0 0 0 1", "could be an integer or a float; write i16:1 or f16:1"),
        ("scalars 0 0 in:f32=1 0 i16:0", "is a buffer, which needs a pointer"),
        ("keep out:f32", "needs a length"),
        ("keep out:floatx4", "'float' is not a type"),
        ("keep out:f32x0", "'0' is not a count"),
        ("keep in:u8=1,-1", "'-1' is out of range for u8"),
        ("keep in:f32x3=1,2", "gives 2 values for 3 elements"),
    ],
)
def test_wrong_arguments(words, message):
    assert message in launch(*words.split(), status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--grid 0", "--grid takes one to three positive numbers"),
        ("--block 1,1,1,1", "--block takes one to three positive numbers"),
        ("--grid 1,70000", "--grid asks for 70000 in y"),
        ("--block 64,64", "--block asks for 4096 threads"),
        ("--shared 4000000", "--shared asks for 4000000 bytes"),
        ("--save 1", "--save takes an argument's number and a file"),
        ("--save 2=/dev/null", "argument 2, which is not a buffer"),
        ("--save 1=/dev/null --save 1=-", "clashes"),
        ("-O2", "'-O2' does not apply"),
    ],
)
def test_wrong_options(options, message):
    assert message in launch("keep", "in:u8=0", options=options.split(), status=2).stderr


def test_the_kernel_must_be_clear():
    assert "several kernels" in llptx("run", "-", stdin=KERNELS, env=DEVICE, status=2).stderr
    assert "defines no kernel" in llptx("run", "-", stdin="", env=DEVICE, status=1).stderr


def test_refused_ptx_shows_the_log_of_the_driver():
    text = KERNELS.replace("{ ret; }", "{ frobnicate; }")
    result = llptx("run", "-", "--kernel=keep", "--", "0", stdin=text, env=DEVICE, status=1)
    assert "frobnicate" in result.stderr


def test_a_buffer_that_is_too_large():
    assert "cannot allocate" in launch("keep", f"out:f64x{1 << 45}", status=1).stderr


def test_a_faulty_kernel_delivers_nothing(tmp_path):
    saved = tmp_path / "y.txt"
    saved.write_text("precious")
    words = ["run", SAXPY, "--save", f"4={saved}", "--", "1", "1", "0", "out:f32x1"]
    result = llptx(*words, env=DEVICE, status=1)
    assert "fault in kernel 'saxpy'" in result.stderr
    assert "CUDA_ERROR_ILLEGAL_ADDRESS" in result.stderr
    assert saved.read_text() == "precious"


def test_the_choice_of_device(tmp_path):
    (tmp_path / "libcuda.so.1").write_text("a driver that cannot be loaded")

    def run_on(choice, status):
        env = {"LLPTX_DEVICE": choice, "LD_LIBRARY_PATH": str(tmp_path)}
        words = ["run", "-", "--kernel=keep", "--", "out:u8=7"]
        return llptx(*words, stdin=KERNELS, env=env, status=status)

    fallback = run_on("", 0)
    assert fallback.stdout == "7\n"
    assert fallback.stderr.startswith("llptx: running on the simulator")
    assert fallback.stderr.count("\n") == 1
    assert run_on("sim", 0).stderr == ""
    assert "asks for a GPU" in run_on("gpu", 1).stderr
    assert "must be 'gpu' or 'sim'" in run_on("tpu", 2).stderr


def test_sim_gives_a_program_the_simulator():
    script = """if True:
        import ctypes, os, sys
        print(ctypes.CDLL("libcuda.so.1").cuInit(0), os.environ["LLPTX_DEVICE"], sys.argv[1:])
        print("llptx/sim/libcuda" in open("/proc/self/maps").read())
        sys.exit(7)"""
    env = {}
    if runtime := os.environ.get("LLPTX_SANITIZER_RUNTIME"):
        env = {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"}
    result = llptx("sim", sys.executable, "-c", script, "--help", "a b", env=env, status=7)
    assert result.stdout == "0 sim ['--help', 'a b']\nTrue\n"


def test_sim_needs_a_program():
    assert "no program" in llptx("sim", status=2).stderr
    assert "cannot run '/nowhere'" in llptx("sim", "/nowhere", status=1).stderr
