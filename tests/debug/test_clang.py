"""What a debugger shows of clang's CUDA C++."""

import functools
import re

import pytest

from debug.debugger import OPTIMIZED_OUT, Debugger
from debug.programs import assemble, clang_ir, line_of
from harness import build, tools
from harness.compiler import compile_ptx

POINT = {"x": 10, "y": 0.5, "tag": [97, 98, 0], "low": 5, "high": -3}
BOX = {"Base": {"id": 9}, "items": [1.0, 2.0]}
AT_END = {
    "n": 3,
    "array": [1, 2, 3],
    "matrix": [[1, 2, 3], [4, 5, -6]],
    "point": POINT,
    "*pointer": POINT,
    "colour": "red",
    "flag": 1,
    "real": 0.75,
    "word": {"bits": 0x3F800000, "real": 1.0},
    "box": BOX,
    "triple": {"values": [4, 5, 6]},
    "z": -1,
    "tile": [211, 214, 217],
    "common": [41, 4],
    "global": 7,
    "table": [1.5, 2.5],
    "counter": 77,
}
OPTIMIZED = "-g", "-O2", "--cuda-noopt-device-debug"


@functools.cache
def debugger(*flags, version=22, options=("-g",)):
    ir = clang_ir(*(flags or ("-g", "-O0")), version=version)
    return Debugger(compile_ptx(ir, options=["--verify-each", *options]))


@pytest.mark.parametrize("version", [14, 19, 22])
def test_variables_of_every_kind(version):
    assert debugger(version=version).watch(line_of("end"), *AT_END) == [AT_END]


@pytest.mark.parametrize("flags", [("-g", "-O0"), OPTIMIZED])
@pytest.mark.parametrize("version", [14, 22])
def test_text_and_bitcode_give_the_same(version, flags):
    assert debugger(*flags, "-S", version=version).ptx == debugger(*flags, version=version).ptx


def test_our_optimizer_keeps_variables():
    optimized = debugger(*OPTIMIZED, "-Xclang", "-disable-llvm-passes", options=("-g", "-O3"))
    assert "call" not in optimized.ptx.partition(".entry kernel")[2].partition("\n}")[0]
    assert optimized.watch(line_of("end"), *AT_END)[-1] == AT_END


def test_llvms_optimizer_leaves_the_right_value_or_none():
    wanted = {name: AT_END[name] for name in ("n", "array", "flag", "real", "colour", "z", "tile")}
    found = debugger(*OPTIMIZED).watch(line_of("end"), *wanted)[-1]
    known = {name: value for name, value in found.items() if value != OPTIMIZED_OUT}
    assert known.items() <= wanted.items()
    assert known.keys() >= {"n", "array", "z", "tile"}


def test_an_inner_variable_hides_an_outer_one():
    assert debugger().watch(line_of("loop"), "i", "z") == [
        {"i": i, "z": 210 + 2 * i} for i in range(3)
    ]


def test_a_block_that_lies_apart_from_its_scope():
    assert debugger().watch(line_of("last"), "i", "z", "last") == [{"i": 3, "z": 216, "last": 216}]
    (place,) = debugger().line_starts(line_of("end"))
    assert not {"i", "last"} & debugger().visible(place).keys()


def test_a_line_that_is_only_a_jump():
    assert debugger().watch(line_of("break"), "i") == [{"i": 3}]


def test_parameters_come_first_and_in_order():
    (scope,) = debugger().scopes(debugger().line_starts(line_of("callee"))[0])
    assert [entry.name for entry in scope.children] == ["x", "point", "y", "twice"]
    first, *_ = debugger().watch(line_of("callee"), "x", "point", "y")
    assert first == {"x": 100, "point": POINT, "y": 210}


def test_an_inlined_call():
    assert debugger().frames(line_of("twice")) == [("twice", line_of("inlined")), ("callee", None)]
    assert debugger().watch(line_of("twice"), "value", "result") == [
        {"value": value, "result": 2 * value} for value in range(100, 104)
    ]


def test_a_method():
    assert debugger().watch(line_of("sum"), "*this", "total") == [{"*this": BOX, "total": 3.0}]


def test_a_result_that_is_built_in_the_callers_frame():
    assert debugger().watch(line_of("made"), "made") == [{"made": {"values": [4, 5, 6]}}]


@pytest.mark.parametrize("flags", [("-g", "-O0"), OPTIMIZED])
def test_ptxas_places_every_scope_and_variable(flags, tmp_path):
    ptx = debugger(*flags).ptx
    cubin = assemble(ptx, tmp_path, "-g")
    dump = build.run(tools.need("llvm-dwarfdump-22"), "--debug-info", cubin)
    assert dump.stderr == ""
    assert dump.stdout.count("DW_OP_fbreg") == ptx.count(".b64 __local_depot")
    assert 'DW_AT_name\t("Box<float, 2>")' in dump.stdout
    ranges = re.findall(r"low_pc\t\((\w+)\)\s+DW_AT_high_pc\t\((\w+)\)", dump.stdout)
    assert len(ranges) == ptx.count(".b64 $L__tmp") // 2
    starts = [int(low, 16) for low, _ in ranges]
    assert starts.count(0) == dump.stdout.count("DW_AT_frame_base")
    assert all(int(low, 16) <= int(high, 16) for low, high in ranges)


def test_ptxas_keeps_an_instruction_for_a_jump(tmp_path):
    cubin = assemble(debugger().ptx, tmp_path, "-g")
    table = build.run(tools.need("llvm-dwarfdump-22"), "--debug-line", cubin).stdout
    lines = {int(line) for line in re.findall(r"^0x\w{16} +(\d+)", table, re.MULTILINE)}
    assert lines >= {line_of(mark) for mark in ("break", "twice", "call", "end")}
