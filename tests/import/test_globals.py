"""Initializers, constant expressions, aliases and launch bounds."""

import struct

import pytest

from harness import compiler
from harness.expressions import assert_stores, modules, results


@pytest.mark.parametrize(
    ("constant", "expected"),
    [
        ("i1 true", b"\1"),
        ("i24 -2", b"\xfe\xff\xff\0"),
        ("i128 -2", b"\xfe" + b"\xff" * 15),
        ("half 1.5", struct.pack("<e", 1.5)),
        (
            "{i8, i32, [2 x i16]} {i8 1, i32 2, [2 x i16] [i16 3, i16 4]}",
            struct.pack("<b3xihh", 1, 2, 3, 4),
        ),
        ("<{i8, double}> <{i8 1, double 2.0}>", struct.pack("<bd", 1, 2.0)),
        ("<4 x i1> <i1 1, i1 0, i1 0, i1 1>", b"\x09"),
        ("<2 x i12> <i12 1, i12 -1>", b"\x01\xf0\xff\0"),
        ("<2 x i16> splat (i16 7)", b"\7\0\7\0"),
        (
            "[2 x <3 x i8>] [<3 x i8> <i8 1, i8 2, i8 3>, <3 x i8> splat (i8 4)]",
            b"\1\2\3\0\4\4\4\0",
        ),
        (
            "i64 ptrtoint (ptr getelementptr ({i8, i64}, ptr null, i32 1) to i64)",
            struct.pack("<q", 16),
        ),
        ("ptr inttoptr (i32 -1 to ptr)", struct.pack("<Q", 2**32 - 1)),
        ("i32 bitcast (<2 x i16> <i16 1, i16 2> to i32)", b"\1\0\2\0"),
        ("[3 x i32] zeroinitializer", bytes(12)),
    ],
)
def test_initial_bytes(constant, expected):
    for module in modules(f"@variable = addrspace(1) global {constant}"):
        assert module.variable("variable").bytes() == expected


@pytest.mark.parametrize(("kind", "alignment"), [("{i32, i32}", 8), ("[17 x i8]", 16)])
def test_variables_are_aligned_as_llvm_assumes(kind, alignment):
    top = f"@odd = addrspace(3) global i8 undef\n@cell = addrspace(3) global {kind} undef"
    body = f"""
    store volatile i8 0, ptr addrspace(3) @odd
    store volatile i64 5, ptr addrspace(3) @cell, align {alignment}
    %a = load volatile i32, ptr addrspace(3) @cell
    %address = ptrtoint ptr addrspace(3) @cell to i32
    %b = urem i32 %address, {alignment}"""
    assert_stores(body + results("i32", "%a", "%b"), [5, 0], top=top)


@pytest.mark.parametrize(
    ("attribute", "annotation"),
    [('"nvvm.cluster_dim"="0,0,0"', ""), ("", ', !"cluster_dim_x", i32 0')],
)
def test_a_cluster_of_no_size_is_left_to_the_launch(attribute, annotation):
    text = f"""
    define ptx_kernel void @k() {attribute} {{ ret void }}
    !nvvm.annotations = !{{!{{ptr @k{annotation}}}}}"""
    ptx = compiler.compile_ptx(text, options=["-arch=sm_90"])
    assert ".explicitcluster" in ptx
    assert ".reqnctapercluster" not in ptx


def test_addresses_in_initializers():
    top = """
    @numbers = addrspace(1) global [3 x i32] [i32 10, i32 20, i32 30]
    @fixed = addrspace(4) constant [2 x i32] [i32 40, i32 50]
    define i32 @sixty() { ret i32 60 }
    %Table = type {ptr, ptr addrspace(1), i64, ptr, ptr addrspace(4), ptr}
    @table = global %Table {
        ptr getelementptr (i32, ptr addrspacecast (ptr addrspace(1) @numbers to ptr), i32 2),
        ptr addrspace(1) @numbers,
        i64 add (i64 ptrtoint (ptr addrspace(1) @numbers to i64), i64 4),
        ptr addrspacecast (ptr addrspace(4)
            getelementptr (i32, ptr addrspace(4) @fixed, i32 1) to ptr),
        ptr addrspace(4) @fixed,
        ptr @sixty}"""
    body = "%t = load %Table, ptr @table\n"
    body += "".join(f"%p{index} = extractvalue %Table %t, {index}\n" for index in range(6))
    body += """
    %a = load i32, ptr %p0
    %b = load i32, ptr addrspace(1) %p1
    %made = inttoptr i64 %p2 to ptr addrspace(1)
    %c = load i32, ptr addrspace(1) %made
    %d = load i32, ptr %p3
    %e = load i32, ptr addrspace(4) %p4
    %f = call i32 %p5()"""
    assert_stores(
        body + results("i32", "%a", "%b", "%c", "%d", "%e", "%f"), [30, 10, 20, 50, 40, 60], top=top
    )


def test_constants_are_read_after_they_are_known():
    top = """
    @inner = internal constant [2 x i32] [i32 3, i32 4]
    @outer = internal constant ptr getelementptr (i32, ptr @inner, i32 1)"""
    body = "%p = load ptr, ptr @outer\n%a = load i32, ptr %p\n%b = load i32, ptr @inner"
    assert_stores(body + results("i32", "%a", "%b"), [4, 3], top=top)


def test_an_externally_initialized_constant_is_not_folded():
    source = """
    @setting = addrspace(4) externally_initialized constant i32 1
    @copy = addrspace(1) global i32 0
    define ptx_kernel void @test() {
        %value = load i32, ptr addrspace(4) @setting
        store i32 %value, ptr addrspace(1) @copy
        ret void
    }"""
    for module in modules(source):
        module.variable("setting").write(struct.pack("<i", 9))
        module.launch("test")
        assert module.variable("copy").read("i") == [9]


def test_aliases():
    top = """
    @numbers = global [2 x i32] [i32 1, i32 2]
    @second = internal alias i32, ptr getelementptr (i32, ptr @numbers, i32 1)
    @again = internal alias i32, ptr @second
    define i32 @three() { ret i32 3 }
    @other_name = internal alias i32 (), ptr @three"""
    body = "%a = load i32, ptr @again\n%b = call i32 @other_name()"
    assert_stores(body + results("i32", "%a", "%b"), [2, 3], top=top)
    exported = compiler.compile_ptx(top.replace("internal alias i32 ()", "alias i32 ()"))
    assert ".alias other_name, three;" in exported


def test_a_declaration_in_another_address_space_finds_the_definition():
    others = ["@elsewhere = addrspace(4) global i32 8"]
    body = "%a = load i32, ptr @elsewhere" + results("i32", "%a")
    assert_stores(body, [8], top="@elsewhere = external global i32", others=others)
