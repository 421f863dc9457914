"""Addresses, address spaces, the stack, block operations and atomics."""

import operator
import re

import pytest

from harness import compiler
from harness.exact_floats import FORMATS
from harness.expressions import (
    Case,
    assert_stores,
    check,
    integer_samples,
    lanewise,
    random_rows,
    results,
    signed,
    width_of,
)

LONG_POINTERS = 'target datalayout = "e-i64:64-i128:128"\n'
SHORT_POINTERS = 'target datalayout = "e-p3:32:32-p4:32:32-p5:32:32-i64:64-i128:128"\n'


@pytest.mark.parametrize(
    ("layout", "size"), [(LONG_POINTERS, 8), (SHORT_POINTERS, 4)], ids=["long", "short"]
)
@pytest.mark.parametrize("space", [3, 4, 5])
def test_pointers_have_the_layouts_width(layout, size, space):
    pointer = f"ptr addrspace({space})"
    contents = "undef" if space == 3 else "[i32 10, i32 11, i32 12, i32 13]"
    top = f"""{layout}
    @array = internal addrspace({min(space, 4)}) global [4 x i32] {contents}
    define {pointer} @step({pointer} %p, i64 %n) noinline {{
        %q = getelementptr i32, {pointer} %p, i64 %n
        ret {pointer} %q
    }}"""
    origin = "alloca [4 x i32]" if space == 5 else f"addrspacecast {pointer} @array to ptr"
    fill = "" if space == 4 else "store [4 x i32] [i32 10, i32 11, i32 12, i32 13], ptr %generic"
    body = f"""
    %generic = {origin}
    {fill}
    %start = addrspacecast ptr %generic to {pointer}
    %cells = alloca [2 x i64]
    store volatile [2 x i64] [i64 -1, i64 -1], ptr %cells
    %last = call {pointer} @step({pointer} %start, i64 3)
    store volatile {pointer} %last, ptr %cells
    %loaded = load volatile {pointer}, ptr %cells
    %minus = sub i32 %zero, 1
    %third = getelementptr inbounds i32, {pointer} %loaded, i32 %minus
    %a = load i32, {pointer} %third
    %upper = getelementptr i32, ptr %cells, i32 1
    %b = load volatile i32, ptr %upper
    %from = ptrtoint {pointer} %start to i64
    %to = ptrtoint {pointer} %third to i64
    %distance = sub i64 %to, %from
    %c = trunc i64 %distance to i32
    %number = add i64 %from, 4
    %made = inttoptr i64 %number to {pointer}
    %back = addrspacecast {pointer} %made to ptr
    %d = load i32, ptr %back
    %is_before = icmp ult {pointer} %made, %third
    %e = zext i1 %is_before to i32
    %null = addrspacecast {pointer} null to ptr
    %is_null = icmp eq ptr %null, null
    %f = zext i1 %is_null to i32"""
    expected = [12, 0 if size == 8 else -1, 8, 11, 1, 1]
    assert_stores(body + results("i32", "%a", "%b", "%c", "%d", "%e", "%f"), expected, top=top)


@pytest.mark.parametrize("index", ["i1", "i8", "i20", "i32", "i64", "i128"])
def test_element_addresses(index):
    width = width_of(index)
    text = (
        f"%p = getelementptr {{i8, [5 x {{i16, i64}}]}}, ptr null, {index} %a, i32 1, i32 -2, i32 1"
    )
    cases = [
        Case("i64", text + "\n%r = ptrtoint ptr %p to i64", lambda a: signed(a, width) * 88 - 16),
        Case(
            "i64",
            text
            + "\n%q = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -32)\n%r = ptrtoint ptr %q to i64",
            lambda a: signed(a, width) * 88 - 16 & -32,
        ),
    ]
    check([index], zip(integer_samples(width)), cases)


def test_each_turn_of_a_loop_gets_a_new_alloca():
    body = """
    entry:
    %none = alloca i32
    br label %loop
    loop:
    %i = phi i32 [%zero, %entry], [%next, %loop]
    %previous = phi ptr [%none, %entry], [%cell, %loop]
    %cell = alloca i32
    store i32 %i, ptr %cell
    %next = add i32 %i, 1
    %more = icmp ult i32 %next, 5
    br i1 %more, label %loop, label %done
    done:
    %a = load i32, ptr %previous
    %b = load i32, ptr %cell"""
    assert_stores(body + results("i32", "%a", "%b"), [3, 4])


def test_each_turn_of_a_loop_gets_a_new_array():
    body = """
    entry:
    %kept = alloca [3 x ptr]
    br label %loop
    loop:
    %i = phi i32 [%zero, %entry], [%next, %loop]
    %bytes = alloca i8, i32 4, align 4
    store i32 %i, ptr %bytes
    %place = getelementptr ptr, ptr %kept, i32 %i
    store ptr %bytes, ptr %place
    %next = add i32 %i, 1
    %more = icmp ult i32 %next, 3
    br i1 %more, label %loop, label %done
    done:
    %first = load ptr, ptr %kept
    %a = load i32, ptr %first
    %b = load i32, ptr %bytes"""
    assert_stores(body + results("i32", "%a", "%b"), [0, 2])


def test_a_variable_declared_in_a_loop_takes_no_more_stack_on_each_turn():
    """On a target that cannot move the stack pointer. Only an inner loop carries the address."""
    body = """
    entry:
    br label %outer
    outer:
    %i = phi i32 [%zero, %entry], [%next, %latch]
    %cells = alloca [64 x i32]
    %end = getelementptr i32, ptr %cells, i32 2
    br label %inner
    inner:
    %cell = phi ptr [%cells, %outer], [%after, %inner]
    store volatile i32 %i, ptr %cell
    %after = getelementptr i32, ptr %cell, i32 1
    %is_full = icmp eq ptr %after, %end
    br i1 %is_full, label %latch, label %inner
    latch:
    %next = add i32 %i, 1
    %more = icmp ult i32 %next, 3000
    br i1 %more, label %outer, label %done
    done:
    %last = alloca i32, i32 2
    store volatile i32 1, ptr %last
    %a = load volatile i32, ptr %cell"""
    assert_stores(body + results("i32", "%a"), [2999], options=["-arch=sm_50"])


def test_dynamic_alloca_is_released_by_stackrestore():
    body = """
    entry:
    %count = add i32 %zero, 50
    br label %loop
    loop:
    %i = phi i32 [0, %entry], [%next, %loop]
    %top = call ptr @llvm.stacksave.p0()
    %array = alloca i32, i32 %count, align 32
    %last = getelementptr i32, ptr %array, i32 49
    store volatile i32 %i, ptr %last
    %a = load volatile i32, ptr %last
    %address = ptrtoint ptr %array to i32
    %b = and i32 %address, 31
    call void @llvm.stackrestore.p0(ptr %top)
    %next = add i32 %i, 1
    %more = icmp ult i32 %next, 3000
    br i1 %more, label %loop, label %done
    done:"""
    assert_stores(body + results("i32", "%a", "%b"), [2999, 0])


@pytest.mark.parametrize("size", ["5", "%five"])
def test_block_operations(size):
    top = '@text = addrspace(4) constant [8 x i8] c"abcdefgh"'
    body = f"""
    %five = add i32 %zero, 5
    %at1 = getelementptr i8, ptr %out, i32 1
    %at8 = getelementptr i8, ptr %out, i32 8
    call void @llvm.lifetime.start.p0(i64 8, ptr %out)
    call void @llvm.assume(i1 true)
    call void @llvm.memcpy.p0.p4.i32(ptr align 4 %out, ptr addrspace(4) @text, i32 {size}, i1 false)
    call void @llvm.memmove.p0.p0.i32(ptr %at1, ptr %out, i32 {size}, i32 1, i1 false)
    call void @llvm.memset.p0.i32(ptr align 8 %at8, i8 122, i32 {size}, i1 true)"""
    assert_stores(body, b"aabcde\0\0zzzzz\0", code="B", top=top)


def test_metadata_on_accesses_changes_no_value():
    top = "@cells = global [2 x i32] [i32 200, i32 -3]"
    body = """
    %second = getelementptr i32, ptr @cells, i32 1
    %a = load i32, ptr @cells, !range !{i32 0, i32 4, i32 100, i32 256}, !invariant.load !{}
    %b = load i32, ptr %second, !range !{i32 -5, i32 5}, !nontemporal !{i32 1}
    %a.7 = lshr i32 %a, 7
    %b.31 = lshr i32 %b, 31
    %size = call i32 @llvm.objectsize.i32.p0(ptr %out, i1 false, i1 true, i1 false)
    %caller = call ptr @llvm.returnaddress(i32 0)
    %c = ptrtoint ptr %caller to i32"""
    assert_stores(body + results("i32", "%a.7", "%b.31", "%size", "%c"), [1, 1, -1, 0], top=top)


def test_lanes_lie_without_padding():
    body = """
    %lane = getelementptr <4 x i24>, ptr %out, i32 0, i32 1
    store i8 1, ptr %lane
    %two = add i32 %zero, 2
    %other = getelementptr <4 x i24>, ptr %out, i32 0, i32 %two
    store i8 2, ptr %other"""
    assert_stores(body, [0, 0, 0, 1, 0, 0, 2, 0, 0], code="B")


@pytest.mark.parametrize("kind", ["<2 x i8>", "<2 x float>", "<8 x half>", "<4 x i32>", "i128"])
def test_volatile_accesses_are_not_split(kind):
    def through(pointer):
        return f"store volatile {kind} %a, {pointer}\n%r = load volatile {kind}, {pointer}"

    ptx = compiler.compile_ptx(
        f"define void @f(ptr %p, {kind} %a) {{{through('ptr %p')} ret void}}"
    )
    assert re.findall(r"(\w+)\.volatile", ptx) == ["st", "ld"]

    top = f"""{CELL}
    define {kind} @pass(ptr %p, {kind} %a) noinline {{ {through("ptr %p")} ret {kind} %r }}"""
    texts = [
        through("ptr addrspace(3) @cell"),
        f"%p = alloca {kind}\n{through('ptr %p')}",
        f"%p = alloca {kind}\n%r = call {kind} @pass(ptr %p, {kind} %a)",
    ]
    check([kind], random_rows([kind], 2), [Case(kind, text, int) for text in texts], top=top)


def in_memory(kind, instruction, gives_old):
    """Runs an instruction on a shared cell that holds %a, and gives its result or the cell."""
    text = f"store {kind} %a, ptr addrspace(3) @cell\n%t = {instruction}\n"
    return text + (
        f"%r = freeze {kind} %t" if gives_old else f"%r = load {kind}, ptr addrspace(3) @cell"
    )


def update_cases(kind, functions):
    cases = []
    for name, function in functions.items():
        instruction = f"atomicrmw {name} ptr addrspace(3) @cell, {kind} %b seq_cst"
        cases.append(Case(kind, in_memory(kind, instruction, True), lambda a, _: a))
        cases.append(Case(kind, in_memory(kind, instruction, False), function))
    return cases


CELL = "@cell = internal addrspace(3) global i128 undef, align 16"


@pytest.mark.parametrize("width", [8, 16, 32, 64, 128])
def test_integer_atomics(width):
    kind = f"i{width}"
    functions = {
        "xchg": lambda _, b: b,
        "add": operator.add,
        "sub": operator.sub,
        "and": operator.and_,
        "or": operator.or_,
        "xor": operator.xor,
        "nand": lambda a, b: ~(a & b),
        "umin": min,
        "umax": max,
        "min": lambda a, b: min(signed(a, width), signed(b, width)),
        "max": lambda a, b: max(signed(a, width), signed(b, width)),
        "uinc_wrap": lambda a, b: 0 if a >= b else a + 1,
        "udec_wrap": lambda a, b: b if a == 0 or a > b else a - 1,
        "usub_cond": lambda a, b: a - b if a >= b else a,
        "usub_sat": lambda a, b: max(a - b, 0),
    }
    cell = "ptr addrspace(3) @cell"
    swap = f'cmpxchg {cell}, {kind} %b, {kind} 77 syncscope("block") release acquire'
    field = f"store {kind} %a, {cell}\n%t = {swap}\n%r = extractvalue {{{kind}, i1}} %t, "
    passed = f"store atomic {kind} %b, {cell} release, align 16\n"
    passed += 'fence syncscope("singlethread") seq_cst\nfence syncscope("device") acq_rel\n'
    passed += f"%r = load atomic {kind}, {cell} acquire, align 16"
    cases = [
        *update_cases(kind, functions),
        Case(kind, in_memory(kind, swap, False), lambda a, b: 77 if a == b else a),
        Case(kind, field + "0", lambda a, _: a),
        Case("i1", field + "1", operator.eq),
        Case(kind, passed, lambda _, b: b),
    ]
    samples = integer_samples(width)[::2]
    check([kind] * 2, [(a, b) for a in samples for b in samples], cases, top=CELL)


@pytest.mark.parametrize(
    "kind", [*FORMATS, "<2 x half>", "<2 x bfloat>", "<4 x half>", "<4 x float>"]
)
def test_float_atomics(kind):
    form = FORMATS[kind.strip("<>").split()[-1]]
    functions = {"fadd": operator.add, "fsub": operator.sub, "fmin": min, "fmax": max}
    functions |= {"fminimum": min, "fmaximum": max}
    on_lanes = {
        name: lanewise(kind, kind, lambda a, b, f=f: form.bits(f(form.value(a), form.value(b))))
        for name, f in functions.items()
    }
    # Numbers of either sign between one and two.
    ordinary = lanewise(kind, kind, lambda bits: bits & ~form.infinity | form.bits(1.0))
    rows = [tuple(map(ordinary, row)) for row in random_rows([kind] * 2, 8)]
    check([kind] * 2, rows, update_cases(kind, on_lanes), top=CELL)


def test_atomic_loops_lose_no_update():
    body = """
    %wide = getelementptr i128, ptr %out, i32 1
    atomicrmw usub_cond ptr %out, i64 0 monotonic
    atomicrmw add ptr %wide, i128 9223372036854775808 monotonic
    %second = getelementptr i64, ptr %out, i32 1
    atomicrmw fadd ptr %second, <2 x float> <float 1.0, float 0.0> acq_rel"""
    assert_stores(body, [0, FORMATS["float"].bits(64), 0, 32], code="Q", threads=64)
