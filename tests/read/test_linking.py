"""Which definition prevails, and what lazy modules give."""

import pytest

from harness import compiler, device
from harness.compiler import Module
from harness.expressions import assert_stores, results
from read.forms import INPUTS, bitcode, errors

CALL = "%value = call i32 @f()" + results("i32", "%value")
DECLARATION = "declare i32 @f()"


def defined(linkage, value, after=""):
    return f"define {linkage} i32 @f() {after} {{ ret i32 {value} }}"


def lazy(text):
    return Module(text.encode(), "library.ll", lazy=True)


@pytest.mark.parametrize("form", [str, bitcode], ids=["text", "bitcode"])
@pytest.mark.parametrize(
    ("first", "second", "winner"),
    [
        ("weak", "", 2),
        ("", "weak", 1),
        ("weak", "weak", 1),
        ("linkonce", "weak", 2),
        ("weak_odr", "linkonce_odr", 1),
        ("linkonce_odr", "linkonce_odr", 1),
        ("available_externally", "linkonce", 2),
        ("internal", "", 2),
        ("", "private", 1),
    ],
)
def test_linkage(first, second, winner, form):
    others = [form(defined(first, 1)), form(defined(second, 2))]
    assert_stores(CALL, [winner], top=DECLARATION, others=others)


def test_internal_names_stay_apart():
    other = f"""{defined("internal", 2)}
    @0 = private constant i32 20
    define i32 @g() {{ %a = call i32 @f() %b = load i32, ptr @0 %c = add i32 %a, %b ret i32 %c }}"""
    body = "%a = call i32 @f()\n%b = load i32, ptr @0\n%c = call i32 @g()"
    top = f"{defined('internal', 1)}\n@0 = private constant i32 10\ndeclare i32 @g()"
    assert_stores(body + results("i32", "%a", "%b", "%c"), [1, 10, 22], top=top, others=[other])


@pytest.mark.parametrize("form", [str, bitcode], ids=["text", "bitcode"])
def test_a_comdat_is_kept_whole_from_its_first_module(form):
    first = "$group = comdat any\n" + defined("linkonce", 1, "comdat($group)")
    second = "$group = comdat any\n" + defined("weak", 2, "comdat($group)")
    assert_stores(CALL, [1], top=DECLARATION, others=[form(first), form(second)])


def test_the_largest_common_variable_prevails():
    ptx = compiler.compile_ptx(
        "@pool = common addrspace(1) global [4 x i8] zeroinitializer, align 16",
        "@pool = common addrspace(1) global [40 x i8] zeroinitializer, align 1",
    )
    assert ".align 16 " in ptx
    with device.Module(ptx) as module:
        assert module.variable("pool").bytes() == bytes(40)


def test_used_lists_of_all_modules_count():
    module = "@{0} = internal global i32 1\n@llvm.used = appending global [1 x ptr] [ptr @{0}]"
    ptx = compiler.compile_ptx(module.format("kept_first"), module.format("kept_second"))
    assert "kept_first" in ptx
    assert "kept_second" in ptx


def test_an_annotation_holds_for_another_modules_definition():
    annotated = 'declare void @k()\n!nvvm.annotations = !{!0}\n!0 = !{ptr @k, !"kernel", i32 1}'
    assert ".entry k(" in compiler.compile_ptx(annotated, "define void @k() { ret void }")


def test_an_eager_definition_prevails_over_a_lazy_one():
    others = [lazy(defined("", 1)), defined("weak", 2)]
    assert_stores(CALL, [2], top=DECLARATION, others=others)


def test_lazy_modules_are_searched_in_order_and_serve_each_other():
    first = lazy("declare i32 @g()\ndefine i32 @f() { %a = call i32 @g() ret i32 %a }")
    second = lazy(defined("", 1) + "\ndefine i32 @g() { ret i32 7 }")
    assert_stores(CALL, [7], top=DECLARATION, others=[lazy(defined("internal", 3)), first, second])


def test_a_lazy_module_is_read_only_as_far_as_it_is_used():
    assert_stores("store i32 1, ptr %out", [1], others=[lazy("not IR at all")])
    assert_stores(
        CALL, [4], top=DECLARATION, others=[lazy(defined("", 4) + "define void @g() { nonsense }")]
    )


def test_lazy_bitcode_of_llvm_7():
    library = Module((INPUTS / "typed.llvm7.bc").read_bytes(), lazy=True)
    body = "%value = call i32 @twice(i32 4)" + results("i32", "%value")
    assert_stores(body, [8], top="declare i32 @twice(i32)", others=[library])


def test_libdevice_gives_functions_of_equally_long_names():
    names = ["__nv_fminf", "__nv_fmaxf", "__nv_fmodf", "__nv_copysignf"]
    body = "".join(f"%{name} = call float @{name}(float 7.0, float -4.0)\n" for name in names)
    assert_stores(
        body + results("float", *(f"%{name}" for name in names)),
        [-4, 7, 3, -7],
        code="f",
        top="".join(f"declare float @{name}(float, float)\n" for name in names),
        others=[compiler.libdevice()],
    )


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (defined("", 1), defined("", 2), "'f' is defined in both 'a.ll' and 'b.ll'"),
        (defined("weak", 1), "@f = weak global i32 0", "'f' is a function in only one of"),
        (
            "@f = appending global [1 x i8] [i8 1]",
            "@f = appending global [1 x i32] [i32 1]",
            "'f' is appending, and differs in linkage or type",
        ),
        ('target datalayout = "e-i64:64"', 'target datalayout = "e-i64:32"', "layout conflicts"),
        (
            'target datalayout = "e-p3:32:32"',
            'target datalayout = "e" @p = global ptr addrspace(3) null',
            "in which 'ptr addrspace(3)' takes 4 bytes",
        ),
    ],
)
def test_conflicts(first, second, message):
    [error] = errors(Module(first.encode(), "a.ll"), Module(second.encode(), "b.ll"))
    assert error.startswith("b.ll:1:")
    assert message in error
