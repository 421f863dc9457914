"""NVIDIA's debugger, on a GPU."""

import pytest

from debug.programs import module
from harness import build, tools
from harness.device import ON_GPU


@pytest.mark.skipif(not ON_GPU, reason="cuda-gdb needs a GPU; set LLPTX_DEVICE=gpu")
def test_a_breakpoint_and_local_variables(tmp_path):
    body = """%cell = alloca i32
        #dbg_declare(ptr %cell, !20, !DIExpression(), !11)
        store i32 42, ptr %cell, !dbg !11
        %next = add i32 %n, 1, !dbg !12
        #dbg_value(i32 %next, !21, !DIExpression(), !12)
        store i32 %next, ptr %out, !dbg !13
        ret void, !dbg !14"""
    variables = """!20 = !DILocalVariable(name: "stored", scope: !3, type: !4)
        !21 = !DILocalVariable(name: "computed", scope: !3, type: !4)"""
    path = tmp_path / "module.ll"
    path.write_text(module(body, variables))
    commands = "set breakpoint pending on", "break source.c:3", "run", "info locals", "continue"
    session = build.run(
        *(tools.need("cuda-gdb"), "-batch", *(f"-ex={command}" for command in commands)),
        *("--args", build.LLPTX, "run", "-g", path, "--", "out:i32x1", "6"),
    )
    assert "source.c:3\n" in session.stdout
    assert "stored = 42\ncomputed = 7\n" in session.stdout
