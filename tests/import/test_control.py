"""Branches, phis, loops, reflection and what is reached."""

import pytest

from harness import compiler
from harness.expressions import Case, assert_stores, check, integer_samples, results


@pytest.mark.parametrize("width", [1, 3, 8, 32, 64, 128])
def test_switch(width):
    kind = f"i{width}"
    values = integer_samples(width)[1::2]
    targets = " ".join(
        f"{kind} {value}, label %to{index % 2}" for index, value in enumerate(values)
    )
    top = f"""define i32 @choose({kind} %a) {{
    entry:
        switch {kind} %a, label %join [{targets}]
    to0:
        br label %join
    to1:
        br label %join
    join:
        %r = phi i32 [7, %entry], [0, %to0], [1, %to1]
        ret i32 %r
    }}"""
    case = Case(
        "i32", f"call i32 @choose({kind} %a)", lambda a: values.index(a) % 2 if a in values else 7
    )
    check([kind], zip(integer_samples(width)), [case], top=top)


def test_a_phi_of_many_blocks():
    count = 40
    top = "define i32 @square(i32 %a) {\nentry:\nswitch i32 %a, label %join ["
    top += " ".join(f"i32 {i}, label %to{i}" for i in range(count)) + "]\n"
    top += "".join(f"to{i}:\nbr label %join\n" for i in range(count))
    top += "join:\n%r = phi i32 [-1, %entry]" + "".join(
        f", [{i * i}, %to{i}]" for i in range(count)
    )
    case = Case("i32", "call i32 @square(i32 %a)", lambda a: a * a if a < count else -1)
    check(["i32"], zip(range(count + 1)), [case], top=top + "\nret i32 %r\n}")


def test_phis_of_aggregates_swap_in_parallel():
    body = """
    entry:
    br label %loop
    dead:
    br label %loop
    loop:
    %i = phi i32 [%zero, %entry], [%next, %loop], [9, %dead]
    %x = phi {i32, i70} [{i32 1, i70 2}, %entry], [%y, %loop], [undef, %dead]
    %none = phi {} [{}, %entry], [%none, %loop], [undef, %dead]
    %y = phi {i32, i70} [{i32 3, i70 4}, %entry], [%x, %loop], [undef, %dead]
    %next = add i32 %i, 1
    %more = icmp ult i32 %next, 4
    br i1 %more, label %loop, label %done
    done:
    %a = extractvalue {i32, i70} %x, 0
    %wide = extractvalue {i32, i70} %y, 1
    %b = trunc i70 %wide to i32"""
    assert_stores(body + results("i32", "%a", "%b"), [3, 2])


def test_a_loop_with_two_entries():
    top = """define i128 @walk(i32 %n, i1 %starts_right) {
    entry:
        br i1 %starts_right, label %right, label %left
    left:
        %l = phi i128 [1, %entry], [%r.next, %right]
        %l.n = phi i32 [%n, %entry], [%r.less, %right]
        %l.next = mul i128 %l, 1000003
        br label %right
    right:
        %r = phi i128 [5, %entry], [%l.next, %left]
        %r.n = phi i32 [%n, %entry], [%l.n, %left]
        %r.next = udiv i128 %r, 3
        %r.less = sub i32 %r.n, 1
        %done = icmp eq i32 %r.n, 0
        br i1 %done, label %exit, label %left
    exit:
        ret i128 %r.next
    }"""

    def walk(count, starts_right):
        value = 5 if starts_right else 1000003
        for _ in range(count):
            value = value // 3 * 1000003
        return value // 3

    case = Case("i128", "call i128 @walk(i32 %a, i1 %b)", walk)
    check(["i32", "i1"], [(count, side) for count in range(5) for side in (0, 1)], [case], top=top)


@pytest.mark.parametrize(
    ("hint", "copies"),
    [
        ('!"llvm.loop.unroll.disable"', 1),
        ('!"llvm.loop.unroll.count", i32 1', 1),
        ('!"llvm.loop.unroll.full"', 100),
    ],
)
def test_unroll_pragmas(hint, copies):
    source = f"""define void @f() {{
    entry:
        br label %loop
    loop:
        %i = phi i32 [0, %entry], [%next, %loop]
        call void asm sideeffect "pmevent 1;", ""()
        %next = add i32 %i, 1
        %more = icmp ult i32 %next, 100
        br i1 %more, label %loop, label %done, !llvm.loop !0
    done:
        ret void
    }}
    !0 = distinct !{{!0, !1}}
    !1 = !{{{hint}}}"""
    assert compiler.compile_ptx(source, options=["-O3"]).count("pmevent") == copies


FTZ_FLAG = '!llvm.module.flags = !{!0}\n!0 = !{i32 4, !"nvvm-reflect-ftz", i32 1}'


@pytest.mark.parametrize(
    ("flags", "options", "expected"),
    [
        ("", [], [0, 900, 1, 1, 0]),
        ("", ["-ftz=1", "-prec-div=0"], [1, 900, 0, 1, 0]),
        (FTZ_FLAG, ["-prec-sqrt=0"], [1, 900, 1, 0, 0]),
        (FTZ_FLAG, ["-ftz=0"], [0, 900, 1, 1, 0]),
    ],
)
def test_reflection(flags, options, expected):
    names = ["__CUDA_FTZ", "__CUDA_ARCH", "__CUDA_PREC_DIV", "__CUDA_PREC_SQRT", "unknown"]
    top = f"{flags}\ndeclare i32 @__nvvm_reflect(ptr)\ndeclare i32 @llvm.nvvm.reflect(ptr)\n"
    top += "declare i32 @__nvvm_reflect_ocl(ptr)\n"
    body = ""
    for index, name in enumerate(names):
        top += f'@{name} = private addrspace(4) constant [{len(name) + 1} x i8] c"{name}\\00"\n'
        callee = ["__nvvm_reflect", "__nvvm_reflect_ocl"][index % 2]
        body += (
            f"%{name} = call i32 @{callee}(ptr addrspacecast (ptr addrspace(4) @{name} to ptr))\n"
        )
    body += results("i32", *(f"%{name}" for name in names))
    assert_stores(body, expected, top=top, options=options)


def test_only_what_is_reached_is_imported():
    library = """
    @arch = private constant [12 x i8] c"__CUDA_ARCH\\00"
    declare i32 @llvm.nvvm.reflect(ptr)
    declare i32 @llvm.no.such.thing()
    define i32 @unusable() {
        %r = call i32 @llvm.no.such.thing()
        ret i32 %r
    }
    define i32 @pick() {
        %arch = call i32 @llvm.nvvm.reflect(ptr @arch)
        %is_old = icmp ult i32 %arch, 500
        br i1 %is_old, label %old, label %new
    old:
        %r = call i32 @unusable()
        ret i32 %r
    new:
        ret i32 5
    }"""
    others = [compiler.Module(library.encode(), "library.ll", lazy=True)]
    body = "%r = call i32 @pick()" + results("i32", "%r")
    assert_stores(body, [5], top="declare i32 @pick()", others=others)


@pytest.mark.parametrize(
    ("linkage", "is_listed", "is_kept"),
    [
        ("", False, True),
        ("weak_odr", False, True),
        ("linkonce_odr", False, False),
        ("internal", False, False),
        ("available_externally", False, False),
        ("internal", True, True),
        ("linkonce_odr", True, True),
    ],
)
def test_roots(linkage, is_listed, is_kept):
    source = (
        f"define {linkage} void @function() {{ ret void }}\n@variable = {linkage} global i32 1\n"
    )
    if is_listed:
        source += "@llvm.used = appending global [2 x ptr] [ptr @function, ptr @variable]"
    ptx = compiler.compile_ptx(source)
    assert ("function" in ptx, "variable" in ptx) == (is_kept, is_kept)


def test_source_locations():
    source = """define void @f(ptr %p) !dbg !3 {
        store volatile i32 1, ptr %p, !dbg !4
        store volatile i32 2, ptr %p, !dbg !5
        ret void
    }
    !llvm.dbg.cu = !{!1}
    !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: LineTablesOnly)
    !2 = !DIFile(filename: "main.c", directory: "/source/")
    !3 = distinct !DISubprogram(name: "f", file: !2, unit: !1, spFlags: DISPFlagDefinition)
    !4 = !DILocation(line: 12, column: 3, scope: !3)
    !5 = !DILocation(line: 40, column: 7, scope: !6)
    !6 = !DILexicalBlockFile(scope: !3, file: !7, discriminator: 0)
    !7 = !DIFile(filename: "/include/other.h", directory: "/source")"""
    words = " ".join(compiler.compile_ptx(source, options=["-generate-line-info"]).split())
    for line in (
        '.file 1 "/source/main.c"',
        '.file 2 "/include/other.h"',
        ".loc 1 12 3",
        ".loc 2 40 7",
    ):
        assert line in words
    assert ".loc" not in compiler.compile_ptx(source)


def test_a_join_in_an_inner_loop_spares_the_outer_loops_variable():
    body = """
    entry:
    br label %outer
    outer:
    %i = phi i32 [%zero, %entry], [%i.next, %latch]
    %v = phi i32 [5, %entry], [%i.next, %latch]
    %i.next = add i32 %i, 1
    br label %inner
    inner:
    %j = phi i32 [%zero, %outer], [%j.next, %join]
    %is_first = icmp eq i32 %j, 0
    br i1 %is_first, label %other, label %join
    other:
    store volatile i32 0, ptr %out
    br label %join
    join:
    %chosen = phi i32 [9, %other], [%v, %inner]
    %place = getelementptr [2 x i32], ptr %out, i32 %i, i32 %j
    %later = getelementptr i32, ptr %place, i32 1
    store volatile i32 %chosen, ptr %later
    %j.next = add i32 %j, 1
    %more = icmp ult i32 %j.next, 2
    br i1 %more, label %inner, label %latch
    latch:
    %again = icmp ult i32 %i.next, 2
    br i1 %again, label %outer, label %done
    done:"""
    assert_stores(body, [0, 9, 5, 9, 1])


@pytest.mark.parametrize("after", ["unreachable", "br label %good"])
def test_a_call_that_spins_for_ever_stays(after):
    text = f"""
    define internal void @panic() noinline {{
      br label %spin
    spin:
      br label %spin
    }}
    define ptx_kernel void @test(ptr %out, i1 %is_bad) {{
      br i1 %is_bad, label %bad, label %good
    bad:
      call void @panic()
      {after}
    good:
      store i32 1, ptr %out
      ret void
    }}"""
    assert "call.uni panic" in compiler.compile_ptx(text)
