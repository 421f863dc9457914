"""The calls of nvvm.h. Tests that take `library` run on NVIDIA's too, which keeps them honest."""

import ctypes
import re
import shutil

import pytest

from harness import compiler, nvvm, tools
from harness.build import run
from harness.device import Buffer, Module, f32
from harness.nvvm import Program, Result, compile_ptx

HEADER = """target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
!nvvmir.version = !{!99}
!99 = !{i32 2, i32 0}
"""
CALLER = f"""{HEADER}
declare float @twice(float)
define void @kernel(float* %out, float %x) {{
  %y = call float @twice(float %x)
  store float %y, float* %out
  ret void
}}
!nvvm.annotations = !{{!0}}
!0 = !{{void (float*, float)* @kernel, !"kernel", i32 1}}
"""
LIBRARY = f"""{HEADER}
define float @twice(float %x) {{
  %y = fadd float %x, %x
  ret float %y
}}
define void @unused() {{
  ret void
}}
"""
LTO_MAGIC = b"\xed\x43\x4e\x7f"


@pytest.fixture
def nvidia():
    return tools.libnvvm() or pytest.skip("NVIDIA's libNVVM is not installed")


@pytest.fixture(params=["llptx", "nvidia"])
def library(request):
    return nvvm.OURS if request.param == "llptx" else request.getfixturevalue("nvidia")


def result_of(ptx, x):
    with Module(ptx) as module, Buffer.zeros(4) as out:
        module.launch("kernel", out, f32(x))
        return out.read("f")[0]


def test_the_library_exports_its_header_and_nothing_else():
    symbols = run("nm", "-D", "--defined-only", nvvm.OURS).stdout
    header = (nvvm.HOME / "include" / "nvvm.h").read_text()
    assert set(re.findall(r"(\S+)\n", symbols)) == set(re.findall(r"\b(nvvm\w+)\(", header))
    assert "[libnvvm.so.4]" in run("readelf", "-d", nvvm.OURS).stdout


@pytest.mark.parametrize("home", [nvvm.HOME, nvvm.HOME / "nvvm"])
def test_the_home_folder_is_whole(home):
    assert (home / "lib64" / "libnvvm.so").samefile(nvvm.OURS)
    assert (home / "include" / "nvvm.h").is_file()
    tools.need("libdevice")
    assert (home / "libdevice" / "libdevice.10.bc").read_bytes().startswith(b"BC")


def test_versions_and_names(library):
    calls = nvvm.library(library)
    numbers = [ctypes.c_int() for _ in range(6)]
    assert calls.nvvmVersion(*map(ctypes.byref, numbers[:2])) == Result.SUCCESS
    assert calls.nvvmIRVersion(*map(ctypes.byref, numbers[2:])) == Result.SUCCESS
    assert [number.value for number in numbers] == [2, 0, 2, 0, 3, 2]
    assert calls.nvvmVersion(None, None) == calls.nvvmIRVersion(None, None, None, None) == 0
    calls.nvvmGetErrorString.restype = ctypes.c_char_p
    for result in Result:
        name = f"NVVM_ERROR_{result.name}" if result else "NVVM_SUCCESS"
        assert calls.nvvmGetErrorString(result).decode() == name
    assert calls.nvvmGetErrorString(-1) == calls.nvvmGetErrorString(99) == b"NVVM_ERROR not found"


def test_llvm_version():
    major = ctypes.c_int()
    ask = nvvm.library().nvvmLLVMVersion
    for target in b"compute_75", b"compute_90a", b"compute_120f":
        assert (ask(target, ctypes.byref(major)), major.value) == (Result.SUCCESS, 22)
    for target in None, b"", b"compute_1", b"compute_90" * 9:
        assert ask(target, ctypes.byref(major)) == Result.INVALID_INPUT


def test_null_arguments(library):
    with Program(path=library) as program:
        size = ctypes.c_size_t(3)
        assert program.call("nvvmAddModuleToProgram", None, size, None) == Result.INVALID_INPUT
    assert program.handle.value is None
    assert program.add(CALLER) == program.add(CALLER, lazy=True) == Result.INVALID_PROGRAM
    assert program.compile() == program.verify() == Result.INVALID_PROGRAM
    for getter in "CompiledResult", "CompiledResultSize", "ProgramLog", "ProgramLogSize":
        assert program.call(f"nvvmGet{getter}", ctypes.byref(size)) == Result.INVALID_PROGRAM
    assert program.call("nvvmCreateProgram") == Result.INVALID_PROGRAM
    assert program.call("nvvmDestroyProgram") == Result.INVALID_PROGRAM


def test_arguments_that_crash_nvidias_library():
    with Program(CALLER) as program:
        for getter in "CompiledResult", "CompiledResultSize", "ProgramLog", "ProgramLogSize":
            assert program.call(f"nvvmGet{getter}", None) == Result.INVALID_INPUT
        for count, options in (-1, None), (1, None), (1, (ctypes.c_char_p * 1)()):
            assert program.call("nvvmCompileProgram", count, options) == Result.INVALID_OPTION
        huge = ctypes.c_size_t(-1)
        assert program.call("nvvmAddModuleToProgram", b"", huge, None) == Result.OUT_OF_MEMORY


def test_a_program_needs_an_eager_module(library):
    with Program(path=library) as program:
        assert program.result() == program.log() == b"\0"
        assert program.compile() == Result.NO_MODULE_IN_PROGRAM
        assert program.add(LIBRARY, lazy=True) == Result.SUCCESS
        assert program.compile() == program.verify() == Result.NO_MODULE_IN_PROGRAM


def test_faulty_ir_is_found_late_and_named(library):
    with Program(path=library) as program:
        assert program.add("define junk", b"mine.ll") == Result.SUCCESS
        assert program.verify() == Result.INVALID_IR
        assert program.compile() == Result.COMPILATION
        assert program.log().startswith(b"mine.ll")
        assert program.result() == b"\0"
    with Program("junk", path=library) as program:
        assert program.compile() == Result.COMPILATION
        assert program.log().startswith(b"<unnamed>")


def test_a_program_compiles_again(library):
    with Program(CALLER, path=library) as program:
        assert program.compile() == Result.SUCCESS
        first = program.result()
        assert b".target sm_75" in first
        assert first.index(b"\0") == len(first) - 1
        assert (program.verify(), program.result()) == (Result.SUCCESS, first)
        assert (program.compile("-made-up"), program.result()) == (Result.INVALID_OPTION, b"\0")
        assert b"-made-up" in program.log()
        assert (program.compile("-arch=compute_90a"), program.log()) == (Result.SUCCESS, b"\0")
        assert b".target sm_90a" in program.result()


def test_adding_copies_the_buffer_and_takes_a_final_nul(library):
    buffer = ctypes.create_string_buffer(LIBRARY.encode())
    with Program(CALLER, path=library) as program:
        program.call("nvvmAddModuleToProgram", buffer, ctypes.c_size_t(len(buffer)), None)
        ctypes.memset(buffer, ord("?"), len(buffer))
        assert program.compile() == Result.SUCCESS
        assert result_of(program.result().decode()[:-1], 4) == 8


def test_lazy_modules_give_only_what_is_used(library):
    assert re.search(r"\.extern \.func.* twice", compile_ptx(CALLER, path=library))
    assert re.search(r"\.visible \.func unused", compile_ptx(CALLER, LIBRARY, path=library))
    with Program(CALLER.replace("twice", "__nv_cbrtf"), path=library) as program:
        assert program.verify() == Result.SUCCESS
        program.add(compiler.libdevice().data, lazy=True)
        assert program.compile() == Result.SUCCESS
        ptx = program.result().decode()[:-1]
    assert "__nv_sinf" not in ptx
    assert result_of(ptx, 27) == pytest.approx(3)


def test_many_modules():
    modules = [f"define i32 @f{i}() {{\n ret i32 {i}\n}}" for i in range(100)]
    assert compile_ptx(*modules).count(".visible .func") == 100


@pytest.mark.parametrize(
    ("options", "is_fused", "is_flushed"),
    [((), True, False), (("-fma=0",), False, False), (("-ftz=1",), True, True)],
)
def test_floats_follow_the_options(library, options, is_fused, is_flushed):
    def ptx_of(body):
        function = f"{HEADER}define float @twice(float %x) {{\n{body}\nret float %y\n}}"
        return compile_ptx(CALLER, function, options=options, path=library)

    square_less_one = ptx_of("%square = fmul float %x, %x\n%y = fadd float %square, -1.0")
    assert result_of(square_less_one, 1 + 2**-12) == 2**-11 + (2**-24 if is_fused else 0)
    assert result_of(ptx_of("%y = fmul float %x, 0.5"), 2**-126) == (0 if is_flushed else 2**-127)


def test_division_is_precise_whatever_the_ir_allows(library):
    function = f"{HEADER}define float @f(float %x, float %y) {{\n"
    function += "%z = fdiv fast float %x, %y\nret float %z\n}"
    assert "div.rn.f32" in compile_ptx(function, path=library)
    assert "div.rn.f32" not in compile_ptx(function, options=["-prec-div=0"], path=library)


def test_lto_is_passed_on(nvidia, monkeypatch):
    def lto_of(library):
        with Program(CALLER.replace("twice", "__nv_cbrtf"), path=library) as program:
            assert program.verify("-gen-lto") == Result.SUCCESS
            program.add(compiler.libdevice().data, lazy=True)
            assert program.compile("-arch=compute_90", "-gen-lto") == Result.SUCCESS
            assert program.log() == b"\0"
            return program.result()

    monkeypatch.setenv("LLPTX_NVIDIA_LIBNVVM", str(nvidia))
    assert lto_of(nvvm.OURS) == lto_of(nvidia)
    with Program("junk") as program:
        assert program.compile("-gen-lto") == Result.COMPILATION
        assert b"expected top-level entity" in program.log()


def test_the_search_for_nvidias_library_passes_over_ours(nvidia, monkeypatch, tmp_path):
    (tmp_path / "ours" / "lib").mkdir(parents=True)
    shutil.copy(nvvm.OURS, tmp_path / "ours" / "lib")
    (tmp_path / "theirs" / "nvvm" / "lib64").mkdir(parents=True)
    (tmp_path / "theirs" / "nvvm" / "lib64" / "libnvvm.so.4").symlink_to(nvidia)
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "ours"))
    monkeypatch.setenv("CUDA_PATH", str(tmp_path / "theirs"))
    with Program(CALLER) as program:
        assert program.compile("-gen-lto") == Result.SUCCESS
        assert program.result().startswith(LTO_MAGIC)


@pytest.mark.parametrize("path", ["/no/such/libnvvm.so.4", str(nvvm.OURS)])
def test_lto_without_nvidias_library_says_what_to_do(path, monkeypatch):
    monkeypatch.setenv("LLPTX_NVIDIA_LIBNVVM", path)
    with Program(CALLER) as program:
        assert program.compile("-gen-lto") == Result.INVALID_OPTION
        assert f"'{path}' is not that library" in program.log().decode()
        assert b"leave out -gen-lto" in program.log()
        assert program.compile() == Result.SUCCESS
