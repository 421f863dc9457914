"""Small kernels for the back end's tests, and the ways to run and to assemble them."""

import re
import tempfile
from pathlib import Path

from harness import build, tools
from harness.compiler import compile_ptx, try_compile
from harness.device import Buffer, Module

LEVELS = ["-O0", "-O3"]
WIDTHS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "<2 x half>": 32, "<2 x bfloat>": 32}
THREAD = "%thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"
DECLARE_THREAD = "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()"


def width_of(kind):
    return WIDTHS.get(kind) or int(kind[1:])


def signed(bits, width):
    return bits - (bits >> (width - 1) << width)


def compiled(ir, *options):
    return compile_ptx(ir, options=["--verify-each", *options])


def error_of(ir, *options):
    result = try_compile(ir, options=options)
    assert result.ptx == ""
    return result.log


def launch(ir, *options, words=1, block=1, arguments=(), initial=None, shared=0):
    """Runs @kernel(ptr %out, ...) and returns the 64-bit words at %out."""
    with (
        Module(compiled(ir, *options)) as module,
        Buffer.pack("Q", initial or [0] * words) as out,
    ):
        module.launch("kernel", out, *arguments, block=block, shared=shared)
        return out.read("Q")


def _from_word(name, kind):
    """Narrow operands are truncated from 64 bits, so their registers have stray high bits."""
    width = width_of(kind)
    cast = "bitcast" if width == 64 else "trunc"
    return f"""
        %{name}.bits = {cast} i64 %{name}.word to i{width}
        %{name} = bitcast i{width} %{name}.bits to {kind}"""


def map_kernel(body, operands, result, declarations=""):
    """A kernel in which `body` computes %r from %a, %b and %c, once for each thread."""
    loads = "".join(
        f"""
        %{name}.at = getelementptr [{len(operands)} x i64], ptr %in, i32 %thread, i32 {index}
        %{name}.word = load i64, ptr %{name}.at{_from_word(name, kind)}"""
        for index, (name, kind) in enumerate(zip("abc", operands, strict=False))
    )
    width = width_of(result)
    return f"""
        {DECLARE_THREAD}
        {declarations}
        define ptx_kernel void @kernel(ptr %out, ptr %in) {{
        entry:
            {THREAD}{loads}
            {body}
            %r.bits = bitcast {result} %r to i{width}
            %r.word = {"bitcast" if width == 64 else "zext"} i{width} %r.bits to i64
            %r.at = getelementptr i64, ptr %out, i32 %thread
            store i64 %r.word, ptr %r.at
            ret void
        }}"""


def each(ir, cases, *options):
    """The bits that a map_kernel gives for each tuple of operands' bits."""
    with Buffer.pack("Q", [bits % 2**64 for case in cases for bits in case]) as inputs:
        return launch(ir, *options, words=len(cases), block=len(cases), arguments=[inputs])


def assemble(ptx):
    """Checks that ptxas accepts the PTX, for its own target or else the oldest that ptxas has."""
    target = re.search(r"\.target (sm_(\d+)\w*)", ptx)
    machine = target[1] if int(target[2]) >= 75 else "sm_75"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "test.ptx")
        source.write_text(ptx)
        build.run(
            tools.need("ptxas"), f"-arch={machine}", "-c", source, "-o", source.with_suffix(".o")
        )
