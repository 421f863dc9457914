"""Module-level variables, assembly and line tables."""

import random
import struct

import pytest

from harness.device import Module
from harness.expressions import LEVELS
from harness.tools import assemble
from ptx.kernels import compiled, error_of, launch

levels = pytest.mark.parametrize("level", LEVELS)


@pytest.mark.parametrize("space", [1, 4])
@pytest.mark.parametrize(("size", "alignment"), [(1, 1), (7, 8), (6, 2), (12, 16), (4096, 8)])
def test_initial_bytes(space, size, alignment):
    data = random.Random(size).randbytes(size - size // 3) + bytes(size // 3)
    text = "".join(f"\\{byte:02X}" for byte in data)
    ptx = compiled(f'@v = addrspace({space}) global [{size} x i8] c"{text}", align {alignment}')
    with Module(ptx) as module:
        assert module.variable("v").bytes() == data


def test_huge_empty_variable_costs_no_text():
    assert len(compiled("@v = addrspace(1) global [4000000000 x i8] zeroinitializer")) < 200


def test_long_chain_of_initializers_is_put_in_order():
    count = 5000
    links = [f"@v{i} = addrspace(1) global ptr addrspace(1) @v{i + 1}" for i in range(count)]
    with Module(compiled("\n".join([*links, f"@v{count} = addrspace(1) global i64 7"]))) as module:
        assert module.variable("v0").read("Q") == [module.variable("v1").address]


@levels
def test_shared_memory(level):
    ir = """
        @fixed = internal addrspace(3) global [4 x i64] undef
        @dynamic = external addrspace(3) global [0 x i64]
        define ptx_kernel void @kernel(ptr %out) {
            %index = load i64, ptr %out
            %at = getelementptr i64, ptr addrspace(3) @dynamic, i64 %index
            store volatile i64 5, ptr addrspace(3) %at
            %last = getelementptr i64, ptr addrspace(3) @fixed, i32 3
            store volatile i64 7, ptr addrspace(3) %last
            %generic = addrspacecast ptr addrspace(3) %at to ptr
            store volatile ptr %generic, ptr %out
            %again = load volatile ptr, ptr %out
            %five = load i64, ptr %again
            %other = getelementptr i64, ptr addrspace(3) @fixed, i64 %index
            %seven = load i64, ptr addrspace(3) %other
            %product = mul i64 %five, %seven
            store i64 %product, ptr %out
            ret void
        }"""
    assert launch(ir, level, initial=[3], shared=32) == [35]


@pytest.mark.parametrize("target", ["sm_30", "sm_75"])
def test_linkages_and_kinds(target):
    ir = """
        @weak = weak addrspace(1) global i32 1
        @common = common addrspace(1) global i32 0
        @empty = addrspace(1) global {} zeroinitializer
        @managed = addrspace(1) global i32 9
        @texture = addrspace(1) global i64 0
        @surface = addrspace(1) global i64 0
        !nvvm.annotations = !{!0, !1, !2}
        !0 = !{ptr addrspace(1) @managed, !"managed", i32 1}
        !1 = !{ptr addrspace(1) @texture, !"texture", i32 1}
        !2 = !{ptr addrspace(1) @surface, !"surface", i32 1}"""
    ptx = compiled(ir, f"-arch={target}")
    for words in ".weak .global", ".common", ".managed", ".texref texture", ".surfref surface":
        assert words in ptx
    with Module(ptx) as module:
        assert module.variable("managed").bytes() == struct.pack("<I", 9)
    assemble(ptx)


def test_address_of_shared_memory_cannot_be_an_initializer():
    log = error_of("""@s = addrspace(3) global i32 undef
        @p = addrspace(1) global ptr addrspacecast (ptr addrspace(3) @s to ptr)""")
    assert log.startswith("test.ll:2:")
    assert "shared memory" in log


@levels
def test_assembly(level):
    step = '"{ bra L$$${:uid}; L$$${:uid}: mov.u32 $0, $2; add.u32 $0, $0, $1; } // caf\\C3\\A9"'
    ir = f"""
        module asm ".global .u32 from_assembly = 30;"
        define ptx_kernel void @kernel(ptr %out) {{
        entry:
            %start = call i32 asm "ld.global.u32 $0, [from_assembly];", "=r"()
            br label %loop
        loop:
            %old = phi i32 [%start, %entry], [%new, %loop]
            %new = call i32 asm sideeffect {step}, "=r,r,n"(i32 %old, i32 5)
            %more = icmp ult i32 %new, 43
            br i1 %more, label %loop, label %done
        done:
            %last = call i32 asm sideeffect {step}, "=r,r,n"(i32 %new, i32 -1)
            store i32 %last, ptr %out
            ret void
        }}"""
    assert launch(ir, level) == [44]
    assemble(compiled(ir, level))


def test_line_table():
    ir = r"""
        define ptx_kernel void @kernel(ptr %out) !dbg !3 {
            store i32 1, ptr %out, !dbg !4
            ret void, !dbg !4
        }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
        !1 = !DIFile(filename: "caf\C3\A9 \22x\22\5C.cu", directory: "/src")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(name: "kernel", file: !1, line: 1, unit: !0,
                                    spFlags: DISPFlagDefinition)
        !4 = !DILocation(line: 12, column: 5, scope: !3)"""
    assert ".loc " not in compiled(ir)
    ptx = compiled(ir, "-lineinfo")
    assert ptx.count(".loc 1 12 5\n") == 1
    assert r'.file 1 "/src/caf\303\251 \042x\042\\.cu"' in ptx
    assert launch(ir, "-lineinfo") == [1]
    assemble(ptx)
