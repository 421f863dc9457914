"""The programs that the tests debug."""

import functools
import tempfile
from pathlib import Path

from harness import build, tools

HERE = Path(__file__).parent
SOURCE = HERE / "variables.cu"


def line_of(mark, path=SOURCE):
    """The line that ends in a comment with this word."""
    lines = path.read_text().splitlines()
    (number,) = (i for i, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return number


@functools.cache
def clang_ir(*flags, version=22):
    """SOURCE as bitcode, or with -S as text."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "module"
        build.run(
            *(tools.need(f"clang-{version}"), "-x", "cuda", "--cuda-device-only", "-nocudainc"),
            *(
                "-nocudalib",
                "--cuda-gpu-arch=sm_75",
                *tools.CLANG_PTX_VERSION,
                "-std=c++17",
                "-w",
                "-emit-llvm",
                "-c",
                *flags,
            ),
            *(SOURCE, "-o", output),
        )
        return output.read_bytes()


def module(body, metadata="", others="", kind="FullDebug", language="C"):
    """IR around the body of `kernel(ptr %out, i32 %n)`, which is !3 and lies in the file !1. The
    type !4 is int, !5 is long, and !11 to !19 are its lines 1 to 9."""
    lines = "\n".join(f"!{10 + i} = !DILocation(line: {i}, scope: !3)" for i in range(1, 10))
    return f"""
        define ptx_kernel void @kernel(ptr %out, i32 %n) !dbg !3 {{ {body} }}
        {others}
        !llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{!2}}
        !0 = distinct !DICompileUnit(language: DW_LANG_{language}, file: !1, emissionKind: {kind})
        !1 = !DIFile(filename: "source.c", directory: "/project")
        !2 = !{{i32 2, !"Debug Info Version", i32 3}}
        !3 = distinct !DISubprogram(name: "kernel", file: !1, line: 100, unit: !0,
                                    type: !DISubroutineType(types: !{{null}}),
                                    spFlags: DISPFlagDefinition)
        !4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
        !5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
        {lines}
        {metadata}"""


def assemble(ptx, folder, *flags):
    """Runs ptxas, which is to have no complaint, and returns the cubin."""
    source, cubin = folder / "module.ptx", folder / "module.cubin"
    source.write_text(ptx)
    assert build.run(tools.need("ptxas"), "-arch=sm_75", *flags, source, "-o", cubin).stderr == ""
    return cubin
