"""Debug records and metadata as other front ends and optimizers write them."""

import re

import pytest

from debug.debugger import OPTIMIZED_OUT, Debugger
from debug.dwarf import At, Tag, read_unit
from debug.programs import assemble, module
from harness import build, tools
from harness.compiler import compile_ptx
from harness.device import Buffer, Module, u32

PAIR = """!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 64, elements: !{
    !DIDerivedType(tag: DW_TAG_member, name: "a", baseType: !4, size: 32),
    !DIDerivedType(tag: DW_TAG_member, name: "b", baseType: !4, size: 32, offset: 32)})"""
END = "store i32 1, ptr %out, !dbg !19\n ret void, !dbg !19"


def variable(type_="!4"):
    return f'!20 = !DILocalVariable(name: "x", scope: !3, type: {type_})\n{PAIR}\n'


def record(kind, value, operations=""):
    operations = re.sub(r"\b(?=[a-z]|LLVM)", "DW_OP_", operations)
    return f"#dbg_{kind}({value}, !20, !DIExpression({operations}), !11)\n"


def compiled(ir, *options):
    return compile_ptx(ir, options=["--verify-each", "-g", *options])


def values_at_end(body, type_="!4", others=""):
    ptx = compiled(module(body + END, variable(type_), others))
    return [stop["x"] for stop in Debugger(ptx).watch(9, "x")]


@pytest.mark.parametrize(
    ("value", "operations", "expected"),
    [
        ("i32 %n", "", 3),
        ("i32 -7", "", -7),
        ("i64 4294967301", "", 5),
        ("i32 %n", "plus_uconst, 4, stack_value", 7),
        ("i32 %n", "consts, 5, minus, constu, 3, shl, stack_value", -16),
        ("i8 -2", "LLVM_convert, 8, DW_ATE_signed, LLVM_convert, 32, 5, stack_value", -2),
        ("!DIArgList(i32 %n, i32 9)", "LLVM_arg, 1, LLVM_arg, 0, mul, stack_value", 27),
        ("i32 poison", "", OPTIMIZED_OUT),
        ("!{}", "", OPTIMIZED_OUT),
        ("i16 1", "", OPTIMIZED_OUT),
        ("i32 %n", "plus, stack_value", OPTIMIZED_OUT),
        ("i32 %n", "LLVM_arg, 7, stack_value", OPTIMIZED_OUT),
        ("i32 %n", "plus_uconst", OPTIMIZED_OUT),
        ("i32 %n", "LLVM_entry_value, 1", OPTIMIZED_OUT),
        ("i32 %n", "LLVM_fragment, 32, 32", OPTIMIZED_OUT),
        ("ptr null", "deref, plus_uconst, 1, stack_value", OPTIMIZED_OUT),
    ],
)
def test_values(value, operations, expected):
    assert values_at_end(record("value", value, operations)) == [expected]


def test_fragments():
    body = record("value", "i32 %n", "LLVM_fragment, 32, 32")
    body += record("value", "i32 8", "LLVM_fragment, 0, 32")
    assert values_at_end(body, "!6") == [{"a": 8, "b": 3}]


def test_a_value_that_is_lost_later_is_not_shown_stale():
    body = record("value", "i32 %n") + record("value", "i32 poison")
    assert values_at_end(body) == [OPTIMIZED_OUT]


def test_a_value_that_does_not_reach_its_record():
    body = """%small = icmp ult i32 %n, 2
              br i1 %small, label %side, label %join
        side: %value = load i32, ptr %out
              br label %join
        join: """
    assert values_at_end(body + record("value", "i32 %value")) == [OPTIMIZED_OUT]
    assert values_at_end(record("value", "i32 %later") + "%later = add i32 %n, 1\n") == [
        OPTIMIZED_OUT
    ]


def test_a_record_brings_no_symbol_into_the_program():
    body = record("value", "ptr @missing") + END
    ptx = compiled(module(body, variable("!5"), "@missing = external global i32"))
    assert "missing" not in ptx


def test_a_loops_counter_is_current_on_its_first_line():
    body = f"""entry: br label %loop, !dbg !11
        loop: %i = phi i32 [0, %entry], [%next, %loop]
              {record("value", "i32 %i")}
              %next = add i32 %i, 1, !dbg !12
              %again = icmp ult i32 %next, %n, !dbg !13
              br i1 %again, label %loop, label %done, !dbg !13
        done: {END}"""
    stops = Debugger(compiled(module(body, variable()))).watch(2, "x")
    assert stops == [{"x": 0}, {"x": 1}, {"x": 2}]


def test_a_parameter_is_stored_by_the_first_line():
    body = f"""entry: %cell = alloca i32
               store i32 0, ptr %cell
               br label %start
        start: store i32 %n, ptr %cell
               {record("declare", "ptr %cell")}"""
    assert values_at_end(body) == [3]


MEMORY = """%cell = alloca [2 x i32]
    %inner = alloca [2 x ptr]
    %outer = alloca ptr
    %second = getelementptr i32, ptr %cell, i32 1
    %held = getelementptr ptr, ptr %inner, i32 1
    store i32 11, ptr %cell
    store i32 22, ptr %second
    store ptr %cell, ptr %held
    store ptr %inner, ptr %outer
    %far = getelementptr i32, ptr %out, i32 %n
    store i32 33, ptr %far
    %pointers = getelementptr i8, ptr %out, i32 16
    store ptr %cell, ptr %pointers
    store i32 44, ptr addrspace(3) @tile
    """


@pytest.mark.parametrize(
    ("kind", "address", "operations", "expected"),
    [
        ("declare", "ptr %second", "", 22),
        ("declare", "ptr %cell", "plus_uconst, 4", 22),
        ("declare", "ptr %cell", "constu, 6, swap, xderef", 11),
        ("declare", "ptr %held", "deref", 11),
        ("declare", "ptr %outer", "deref, plus_uconst, 8, deref, plus_uconst, 4", 22),
        ("declare", "ptr %far", "", 33),
        ("declare", "ptr %pointers", "deref, plus_uconst, 4", 22),
        ("declare", "ptr addrspace(3) @tile", "", 44),
        ("declare", "ptr %outer", "deref, deref, deref, deref", OPTIMIZED_OUT),
        ("declare", "ptr poison", "", OPTIMIZED_OUT),
        ("value", "ptr %second", "deref", 22),
    ],
)
def test_addresses(kind, address, operations, expected):
    body = MEMORY + record(kind, address, operations)
    tile = "@tile = internal addrspace(3) global i32 undef"
    assert values_at_end(body, others=tile) == [expected]


def test_a_pointer_into_shared_memory_is_made_generic():
    body = "store i32 44, ptr addrspace(3) @tile\n" + record("value", "ptr addrspace(3) @tile")
    pointer = "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64)"
    ir = module(body + END, variable(pointer), "@tile = addrspace(3) global i32 undef")
    assert Debugger(compiled(ir)).watch(9, "*x") == [{"*x": 44}]


@pytest.mark.parametrize(
    ("types", "arguments"),
    [
        ("metadata, metadata, metadata", "metadata i1 %flag"),
        ("metadata, i64, metadata, metadata", "metadata i1 %flag, i64 0"),
    ],
    ids=["llvm7", "llvm3"],
)
def test_calls_as_numba_writes_them(types, arguments):
    body = f"""%flag = icmp sgt i32 %n, 2, !dbg !11
        call void @"llvm.dbg.value"({arguments}, metadata !20, metadata !DIExpression()), !dbg !11
        """
    boolean = '!DIBasicType(name: "bool", size: 8, encoding: DW_ATE_boolean)'
    assert values_at_end(body, boolean, f"declare void @llvm.dbg.value({types})") == [1]


def test_each_inlined_copy_has_its_own_variables():
    callee = """define internal void @note(ptr %p, i32 %v) alwaysinline !dbg !30 {
        #dbg_value(i32 %v, !31, !DIExpression(), !32)
        store i32 %v, ptr %p, !dbg !32
        store i32 0, ptr %p, !dbg !33
        ret void, !dbg !33 }"""
    metadata = """!30 = distinct !DISubprogram(name: "note", file: !1, line: 30, unit: !0)
        !31 = !DILocalVariable(name: "v", arg: 2, scope: !30, type: !4)
        !32 = !DILocation(line: 31, scope: !30)
        !33 = !DILocation(line: 32, scope: !30)"""
    body = "call void @note(ptr %out, i32 5), !dbg !12\ncall void @note(ptr %out, i32 %n), !dbg !12"
    debugger = Debugger(compiled(module(f"{body}\n{END}", metadata, callee)))
    assert debugger.watch(32, "v") == [{"v": 5}, {"v": 3}]
    assert debugger.frames(32) == [("note", 2), ("kernel", None)]


def test_constants_and_tables_that_were_folded():
    ir = module(
        f"%entry = load i32, ptr addrspace(4) @table\nstore i32 %entry, ptr %out\n{END}",
        """!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
        !31 = distinct !DIGlobalVariable(name: "table", scope: !0, type: !4, isLocal: true)
        !32 = !DIGlobalVariableExpression(
            var: !33, expr: !DIExpression(DW_OP_constu, 4294967291, DW_OP_stack_value))
        !33 = distinct !DIGlobalVariable(name: "limit", scope: !0, type: !4, isLocal: true)""",
        "@table = internal addrspace(4) constant i32 6, !dbg !30",
    ).replace("emissionKind", "globals: !{!30, !32}, emissionKind")
    assert Debugger(compiled(ir)).watch(9, "table", "limit") == [{"table": 6, "limit": -5}]


TAGGED_UNION = """
    !30 = !DICompositeType(tag: DW_TAG_structure_type, name: "Shape", size: 64, elements: !{!31})
    !31 = !DICompositeType(tag: DW_TAG_variant_part, size: 64, discriminator: !32, elements: !{
        !DIDerivedType(tag: DW_TAG_member, name: "Dot", baseType: !4, offset: 32, extraData: i32 0),
        !DIDerivedType(tag: DW_TAG_member, name: "Line", baseType: !4, offset: 32, extraData: i32 3)
    })
    !32 = !DIDerivedType(tag: DW_TAG_member, baseType: !4, size: 32, flags: DIFlagArtificial)"""


def tagged_union(language, form, folder):
    body = record("value", f"i64 {7 << 32 | 3}") + END
    ir = module(body, variable("!30") + TAGGED_UNION, language=language)
    if form == "text":
        return compiled(ir)
    build.run(tools.need("llvm-as-22"), "-o", folder / "module.bc", stdin=ir)
    return compiled(folder / "module.bc")


@pytest.mark.parametrize("form", ["text", "bitcode"])
def test_a_tagged_union(form, tmp_path):
    unit = read_unit(tagged_union("C_plus_plus", form, tmp_path))
    (part,) = (entry for entry in unit.walk() if entry.tag == Tag.VARIANT_PART)
    tag, *variants = part.children
    assert part[At.DISCRIMINANT] is tag
    found = {variant.children[0].name: variant[At.DISCRIMINANT_VALUE] for variant in variants}
    assert found == {"Dot": 0, "Line": 3}


def test_a_rust_enum_names_its_variant(tmp_path):
    stops = Debugger(tagged_union("Rust", "text", tmp_path)).watch(9, "x")
    assert stops == [{"x": {"tag": "Line", "Dot": 7, "Line": 7}}]


def chain(count, node):
    """Nodes from !100 on, each of which names the next."""
    return "\n".join(f"!{i} = {node.format(f'!{i + 1}')}" for i in range(100, 100 + count))


@pytest.mark.parametrize(
    ("type_", "scope", "inlined_at", "metadata"),
    [
        ("!100", "!3", "null", "!100 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !100)"),
        ("!100", "!3", "null", "!100 = !DICompositeType(scope: !100, elements: !{!100, null})"),
        ("!1", "!3", "null", ""),
        ("null", "!3", "!4", ""),
        ("!4", "!100", "null", "!100 = !DILexicalBlock(scope: !100, file: !1)"),
        ("!4", "!4", "null", ""),
        ("!4", "!3", "!100", "!100 = !DILocation(line: 1, scope: !3, inlinedAt: !100)"),
        ("!100", "!3", "null", "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: {})"),
        ("!100", "!3", "null", '!DICompositeType(tag: DW_TAG_class_type, name: "C", scope: {})'),
        ("!4", "!100", "null", "!DILexicalBlock(scope: {}, file: !1)"),
        ("!4", "!3", "!100", "!DILocation(line: 1, scope: !3, inlinedAt: {})"),
    ],
)
def test_cycles_long_chains_and_nonsense(type_, scope, inlined_at, metadata, tmp_path):
    if "{}" in metadata:
        metadata = chain(20000, metadata).replace("!20100", "!3")
    ir = module(
        "#dbg_value(i32 %n, !20, !DIExpression(), !21)\nstore i32 %n, ptr %out, !dbg !21\nret void",
        f"""!20 = !DILocalVariable(name: "x", scope: {scope}, type: {type_})
            !21 = !DILocation(line: 5, scope: {scope}, inlinedAt: {inlined_at})
            {metadata}""",
    )
    for ptx in compiled(ir), compile_ptx(ir, options=["-lineinfo"]):
        with Module(ptx) as loaded, Buffer.zeros(4) as out:
            loaded.launch("kernel", out, u32(3))
            assert out.read("I") == [3]
        assemble(ptx, tmp_path)


def test_symbols_with_the_names_of_our_labels_and_frame(tmp_path):
    symbols = "@__local_depot0 = global i32 1\n@$L__tmp1 = global i32 2\n@$L__line = global i32 3"
    body = "%sum = add i32 %n, 1, !dbg !11\n" + record("value", "i32 %sum") + END
    ptx = compiled(module(body, variable(), symbols))
    assert Debugger(ptx).watch(9, "x") == [{"x": 4}]
    cubin = assemble(ptx, tmp_path, "-g")
    assert "DW_OP_fbreg" in build.run(tools.need("llvm-dwarfdump-22"), cubin).stdout


@pytest.mark.parametrize("space", [0, 1, 3, 4])
@pytest.mark.parametrize("flags", [(), ("-c",)])
def test_a_variable_that_no_kernel_uses(space, flags, tmp_path):
    ir = module(
        END,
        """!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
        !31 = distinct !DIGlobalVariable(name: "idle", scope: !0, type: !4)""",
        f"@idle = addrspace({space}) global i32 undef, !dbg !30",
    ).replace("emissionKind", "globals: !{!30}, emissionKind")
    cubin = assemble(compiled(ir), tmp_path, "-g", *flags)
    assert '("idle")' in build.run(tools.need("llvm-dwarfdump-22"), cubin).stdout
