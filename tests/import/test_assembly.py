"""Inline assembly."""

import operator
import re

import pytest

from harness import compiler
from harness.expressions import Case, assert_stores, check, declare_intrinsics, random_rows, results


@pytest.mark.parametrize(
    ("kind", "letter", "register"),
    [
        ("i1", "b", "pred"),
        ("i1", "r", "b32"),
        ("i8", "c", "b16"),
        ("i8", "r", "b32"),
        ("i16", "h", "b16"),
        ("half", "h", "b16"),
        ("i32", "f", "f32"),
        ("float", "r", "b32"),
        ("<2 x half>", "r", "b32"),
        ("<4 x i8>", "r", "b32"),
        ("i24", "l", "b64"),
        ("double", "d", "f64"),
        ("<2 x i32>", "l", "b64"),
        ("i128", "q", "b128"),
    ],
)
def test_register_classes(kind, letter, register):
    move = f'call {kind} asm "mov.{register} $0, ${{2}};", "=&{letter},{letter},{letter}"'
    move += f"({kind} %a, {kind} %b)"
    tied = f'call {kind} asm "", "={letter},0"({kind} %a)'
    cases = [Case(kind, move, lambda _, b: b), Case(kind, tied, lambda a, _: a)]
    check([kind] * 2, random_rows([kind] * 2, 8), cases)


def test_several_results_with_ties():
    text = """%t = call {i32, i32} asm "add.u32 $0, $3, $1; sub.u32 $1, $2, $4;",
        "=r,=r,1,0,r"(i32 %a, i32 %b, i32 %b)
    %r = extractvalue {i32, i32} %t, """
    cases = [Case("i32", text + "0", operator.add), Case("i32", text + "1", operator.sub)]
    check(["i32"] * 2, random_rows(["i32"] * 2, 8), cases)


@pytest.mark.parametrize(
    ("text", "constraint", "operand", "expected"),
    [
        ("mov.s32 $0, $1;", "n", "i8 -3", -3),
        ("mov.s32 $0, $1;", "i", "i1 true", 1),
        ("mov.s32 $0, 1${1:c};", "n", "i32 2", 12),
        ("mov.s32 $0, ${1:n};", "n", "i32 5", -5),
        ("mov.s32 $0, $1;", "rn", "i32 6", 6),
        ("mov.s32 $0, ${1:r};", "ri", "i32 %zero", 0),
        ("mov.s32 $0, $1;", "r", "{i32, i64} {i32 4, i64 5}", 4),
        ("mov.s32 $0, $(7$|8$);", "r", "i32 0", 7),
        ("bra $$end${:uid}; trap; $$end${:uid}: mov.s32 $0, 9; ${:comment} $1", "r", "i32 0", 9),
        ("ld.global.s32 $0, [$1];", "i", "ptr addrspace(1) @eleven", 11),
        ("ld.global.s32 $0, ${1:a};", "l", "ptr addrspace(1) @eleven", 11),
        ("ld.global.s32 $0, $1;", "*m", "ptr addrspace(1) elementtype(i32) @eleven", 11),
    ],
)
def test_operands(text, constraint, operand, expected):
    call = f'call i32 asm sideeffect "{text}", "=r,{constraint}"({operand})'
    body = f"%a = {call}\n%b = {call}" + results("i32", "%a", "%b")
    assert_stores(body, [expected] * 2, top="@eleven = addrspace(1) global i32 11")


@pytest.mark.parametrize("letter", ["r", "l"])
@pytest.mark.parametrize("how", [', "{}"', ', "{},~{{memory}}"'])
def test_assembly_that_writes_is_ordered_with_accesses(letter, how):
    constraints = how.format(letter)
    body = f"""
    store i32 1, ptr addrspace(3) @cell
    %a = load i32, ptr addrspace(3) @cell
    call void asm sideeffect "red.shared.add.u32 [$0], 4;"{constraints}(ptr addrspace(3) @cell)
    %b = load i32, ptr addrspace(3) @cell"""
    assert_stores(
        body + results("i32", "%a", "%b"), [1, 5], top="@cell = addrspace(3) global i32 undef"
    )


def test_pure_assembly_with_an_address_does_not_run_early():
    body = """
    entry:
    %is_set = icmp ne i32 %zero, 0
    br i1 %is_set, label %read, label %done
    read:
    %value = call i32 asm "ld.global.nc.u32 $0, [$1];", "=r,l"(ptr null) memory(none)
    br label %done
    done:
    %r = phi i32 [3, %entry], [%value, %read]"""
    assert_stores(body + results("i32", "%r"), [3])


def add_in_place(result, tied, other):
    text = '"add.u32 $0, $0, 1; add.u32 $0, $0, $2;", "=&r,0,r"'
    return f"\n{result} = call i32 asm sideeffect {text}(i32 {tied}, i32 {other})"


def test_a_tie_spares_an_input_that_is_still_needed():
    body = "entry:\n%a = add i32 %zero, 10\n%outside = add i32 %zero, 100"
    body += add_in_place("%b", "%a", 0)  # %a is read later
    body += "\n%c = add i32 %zero, 20" + add_in_place("%d", "%c", "%c")  # %c is read twice
    body += """
    br label %loop
    loop:
    %i = phi i32 [%zero, %entry], [%next, %loop]
    %kept = phi i32 [%zero, %entry], [%fresh, %loop]
    %sum = phi i32 [%zero, %entry], [%sum2, %loop]"""
    body += add_in_place("%fresh", "%outside", "%i")  # the next round reads %outside
    body += add_in_place("%last", "%kept", 0)  # outlives the move into %kept
    body += add_in_place("%sum1", "%sum", "%i") + add_in_place("%sum2", "%sum1", 0)
    body += """
    %next = add i32 %i, 1
    %again = icmp ult i32 %next, 4
    br i1 %again, label %loop, label %done
    done:"""
    names = "%a", "%b", "%d", "%fresh", "%last", "%sum2"
    assert_stores(body + results("i32", *names), [10, 11, 41, 104, 104, 14])


def test_a_chain_of_ties_stays_in_one_register():
    """ptxas serializes wgmma instructions that have moves between them."""
    chain = add_in_place("%b", "%a", "%n") + add_in_place("%sum", "%b", "%n")
    chain += f"""
    %is_full = icmp ugt i32 %sum, 50
    br i1 %is_full, label %flush, label %latch
    flush: {add_in_place("%flushed", "%sum", "%n")}
    br label %latch
    latch:
    %c = phi i32 [0, %flush], [%sum, %loop]"""
    ptx = compiler.compile_ptx(f"""define i32 @f(i32 %n) {{
    entry:
    %skips = icmp eq i32 %n, 0
    br i1 %skips, label %done, label %loop
    loop:
    %a = phi i32 [0, %entry], [%c, %latch] {chain}
    %again = call i1 asm sideeffect "setp.eq.u32 $0, %laneid, 99;", "=b"()
    br i1 %again, label %loop, label %done
    done:
    %d = phi i32 [7, %entry], [%c, %latch] {add_in_place("%e", "%d", "%n")}
    ret i32 %e
    }}""")
    assert len(set(re.findall(r"add\.u32 (%r\d+)", ptx))) == 1
    assert not re.search(r"mov\S* %r\d+, %r", ptx)


def test_addresses_that_differ_by_constants_share_their_arithmetic():
    body = "%thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n%first = shl i32 %thread, 2"
    for i in range(4):
        body += f"""
        %index{i} = or disjoint i32 %first, {i}
        %place{i} = getelementptr i32, ptr %out, i32 %index{i}
        call void asm sideeffect "st.u32 [$0], $1;", "l,r"(ptr %place{i}, i32 %index{i})"""
    assert_stores(body, range(12), threads=3)
    kernel = f"define ptx_kernel void @f(ptr %out) {{\n{body}\nret void\n}}"
    assert compiler.compile_ptx(declare_intrinsics(kernel)).count(".wide") == 1
