"""Line tables, and which options give how much."""

import ctypes
import re

import pytest

from debug.programs import SOURCE, assemble, clang_ir, line_of, module
from harness import build, tools
from harness.compiler import compile_ptx
from harness.device import ON_GPU, Buffer, CudaError, Module, u32

BODY = """%cell = alloca i32
    store i32 %n, ptr %cell, !dbg !11
    %value = load i32, ptr %cell, !dbg !12
    store i32 %value, ptr %out, !dbg !12
    ret void, !dbg !13"""
LINES = "-gline-tables-only", "-O2"
UNOPTIMIZED_LINES = *LINES, "-Xclang", "-disable-llvm-passes"


def amount(ptx):
    has_dwarf = ".section .debug_info" in ptx
    assert has_dwarf == (", debug\n" in ptx)
    assert (".loc " in ptx) == (".file " in ptx)
    return "full" if has_dwarf else "lines" if ".loc " in ptx else "none"


@pytest.mark.parametrize(
    ("kind", "most"),
    [
        ("FullDebug", "full"),
        ("LineTablesOnly", "lines"),
        ("DebugDirectivesOnly", "lines"),
        ("NoDebug", "none"),
    ],
)
def test_the_option_and_the_ir_both_limit_what_is_written(kind, most):
    ir = module(BODY, kind=kind)
    assert amount(compile_ptx(ir)) == "none"
    assert amount(compile_ptx(ir, options=["-lineinfo"])) == most.replace("full", "lines")
    for option in "-g", "-G", "--keep-debug-info":
        assert amount(compile_ptx(ir, options=[option])) == most


@pytest.mark.parametrize(
    ("options", "is_optimized"),
    [
        (["-g"], False),
        (["-g", "-opt=3"], True),
        (["-O3", "-g"], True),
        (["-O3", "-G"], False),
        (["--keep-debug-info"], True),
        (["-lineinfo"], True),
    ],
)
def test_the_level(options, is_optimized):
    assert ("__local_depot" not in compile_ptx(module(BODY), options=options)) == is_optimized


@pytest.mark.parametrize("kind", ["FullDebug", "DebugDirectivesOnly"])
def test_libnvvm_follows_the_ir(kind):
    nvvm = ctypes.CDLL(str(build.BUILD / "lib/llptx/nvvm/lib64/libnvvm.so.4"))
    ir, program = module(BODY, kind=kind).encode(), ctypes.c_void_p()
    ptx = ctypes.create_string_buffer(1 << 16)
    nvvm.nvvmCreateProgram(ctypes.byref(program))
    nvvm.nvvmAddModuleToProgram(program, ir, ctypes.c_size_t(len(ir)), b"module")
    assert nvvm.nvvmCompileProgram(program, 0, None) == 0
    nvvm.nvvmGetCompiledResult(program, ptx)
    nvvm.nvvmDestroyProgram(ctypes.byref(program))
    assert amount(ptx.value.decode()) == ("full" if kind == "FullDebug" else "lines")


@pytest.mark.parametrize("flags", [LINES, UNOPTIMIZED_LINES])
def test_lines_do_not_change_the_code(flags):
    def code(*options):
        ptx = compile_ptx(clang_ir(*flags), options=["-arch=sm_90", *options])
        return re.sub(r"\t\.loc .*\n", "", ptx).partition("\n.file")[0]

    assert code("-lineinfo") == code()


def call_stacks(ptx):
    """For each .loc, its function and line and those of its callers, as ptxas would find them."""
    names = {
        label: bytes(map(int, re.findall(r"\d+", data.replace(".b8", "")))).decode().rstrip("\0")
        for label, data in re.findall(r"(\S+):\n((?:\.b8 .*\n)+)", ptx)
    }
    latest, stacks = {}, set()
    for place, name, call in re.findall(
        r"\.loc (\d+ \d+ \d+)(?:, function_name (\S+), inlined_at (.*))?", ptx
    ):
        latest[place] = ((names.get(name), int(place.split()[1])), *(latest[call] if call else ()))
        stacks.add(latest[place])
    return stacks


@pytest.mark.parametrize("flags", [LINES, UNOPTIMIZED_LINES], ids=["by llvm", "by us"])
def test_inlined_calls(flags, tmp_path):
    ptx = compile_ptx(clang_ir(*flags), options=["-lineinfo"])
    assert f'.file 1 "{SOURCE}"' in ptx
    stacks = {tuple(line for _, line in stack): stack for stack in call_stacks(ptx)}
    inner, outer, top = stacks[line_of("twice") - 1, line_of("inlined"), line_of("call")]
    assert ("twice" in inner[0], "callee" in outer[0], top[0]) == (True, True, None)
    cubin = assemble(ptx, tmp_path, "-lineinfo")
    table = build.run(tools.need("llvm-dwarfdump-22"), "--debug-line", cubin).stdout
    assert str(SOURCE.name) in table


def test_a_version_that_is_too_old_for_inlined_calls(tmp_path):
    ptx = compile_ptx(clang_ir(*LINES), options=["-lineinfo", "-mattr=+ptx63"])
    assert "inlined_at" not in ptx
    assert f".loc 1 {line_of('inlined')} " in ptx
    assemble(ptx, tmp_path, "-lineinfo")


def test_code_without_a_source_counts_as_its_calls():
    callee = """define internal void @plain(ptr %p) {
        store volatile i32 77, ptr %p
        ret void }"""
    body = (
        "store volatile i32 1, ptr %out, !dbg !11\ncall void @plain(ptr %out), !dbg !17\nret void"
    )
    ptx = compile_ptx(module(body, others=callee), options=["-lineinfo"])
    assert re.search(r"\.loc 1 7 0\n.* 77;", ptx)


def test_wrappers_nested_past_the_limit(tmp_path):
    count = 1000
    functions = "".join(
        f"""define internal void @f{i}(ptr %p) !dbg !{100 + i} {{
            call void @f{i + 1}(ptr %p), !dbg !DILocation(line: {i + 1}, scope: !{100 + i})
            ret void }}
        !{100 + i} = distinct !DISubprogram(name: "f{i}", file: !1, unit: !0)\n"""
        for i in range(count)
    )
    functions += f"define internal void @f{count}(ptr %p) {{ store i32 1, ptr %p\n ret void }}"
    ir = module("call void @f0(ptr %out), !dbg !11\nret void", others=functions)
    ptx = compile_ptx(ir, options=["-lineinfo"])
    assert max(map(len, call_stacks(ptx))) <= 201
    assemble(ptx, tmp_path, "-lineinfo")


@pytest.mark.skipif(ON_GPU, reason="the simulator makes the report")
@pytest.mark.parametrize("option", ["-lineinfo", "-g"])
def test_the_simulator_names_the_line_of_a_fault(option):
    body = """%far = getelementptr i32, ptr %out, i32 %n, !dbg !11
        store i32 1, ptr %far, !dbg !17
        ret void, !dbg !18"""
    with (
        Module(compile_ptx(module(body), options=[option])) as loaded,
        Buffer.zeros(4) as out,
        pytest.raises(CudaError, match=r"/project/source\.c:7\b"),
    ):
        loaded.launch("kernel", out, u32(1))
