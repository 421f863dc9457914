"""Modules that grow in one direction each, in a dialect that libNVVM reads too. The values come
from memory, so nothing folds away."""

from collections.abc import Callable, Iterable

HEAD = """target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128\
-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
!nvvmir.version = !{!0}
!0 = !{i32 2, i32 0}
!nvvm.annotations = !{!1}
!1 = !{void (i32*)* @kernel, !"kernel", i32 1}
"""


def _module(body: Iterable[str], rest: Iterable[str] = ()) -> str:
    start = "define void @kernel(i32* %p) {\nentry:\n  %x0 = load i32, i32* %p"
    return "\n".join((HEAD, *rest, start, *body, "}\n"))


def _step(i: int) -> str:
    """Makes %x{i + 1} from %x{i} and a word of memory."""
    return f"""  %a{i} = getelementptr i32, i32* %p, i32 {i}
  %w{i} = load i32, i32* %a{i}
  %m{i} = mul i32 %x{i}, %w{i}
  %x{i + 1} = xor i32 %m{i}, {i}
  store i32 %m{i}, i32* %a{i}"""


def many_functions(count: int) -> str:
    functions = (
        f"define i32 @f{i}(i32* %p, i32 %x{i}) {{\n{_step(i)}\n  ret i32 %x{i + 1}\n}}"
        for i in range(count)
    )
    return _module(["  ret void"], functions)


def huge_block(count: int) -> str:
    return _module([*map(_step, range(count)), "  ret void"])


def many_blocks(count: int) -> str:
    """As a front end writes it: a variable for each value, and early exits to one block."""
    slots = (f"  %v{i} = alloca i32" for i in range(count))
    blocks = (
        f"""{_step(i)}
  store i32 %x{i + 1}, i32* %v{i}
  %c{i} = icmp eq i32 %w{i}, 7
  br i1 %c{i}, label %exit, label %b{i}
b{i}:
  %r{i} = load i32, i32* %v{i}
  store i32 %r{i}, i32* %p"""
        for i in range(count)
    )
    return _module([*slots, *blocks, "  br label %exit\nexit:\n  ret void"])


def many_loops(count: int) -> str:
    loops = (
        f"""  br label %before{i}
before{i}:
  br label %loop{i}
loop{i}:
  %i{i} = phi i32 [0, %before{i}], [%n{i}, %loop{i}]
  %a{i} = getelementptr i32, i32* %p, i32 %i{i}
  store i32 {i}, i32* %a{i}
  %n{i} = add nsw i32 %i{i}, 1
  %c{i} = icmp slt i32 %n{i}, %x0
  br i1 %c{i}, label %loop{i}, label %after{i}
after{i}:"""
        for i in range(count)
    )
    return _module([*loops, "  ret void"])


def deep_calls(count: int) -> str:
    def function(i: int) -> str:
        onward = f"call i32 @f{i + 1}(i32* %p, i32 %x{i + 1})" if i + 1 < count else "add i32 0, 1"
        body = f"{_step(i)}\n  %r = {onward}\n  ret i32 %r"
        return f"define internal i32 @f{i}(i32* %p, i32 %x{i}) {{\n{body}\n}}"

    body = "  %r = call i32 @f0(i32* %p, i32 %x0)\n  store i32 %r, i32* %p\n  ret void"
    return _module([body], map(function, range(count)))


def large_initializer(count: int) -> str:
    values = ", ".join(f"i32 {i * 7919 % 65521}" for i in range(30 * count))
    return _module(
        ["  ret void"], [f"@table = addrspace(1) global [{30 * count} x i32] [{values}]"]
    )


def huge_switch(count: int) -> str:
    cases = " ".join(f"i32 {3 * i}, label %b{i}" for i in range(count))
    blocks = (f"b{i}:\n  %y{i} = mul i32 %x0, {i + 3}\n  br label %exit" for i in range(count))
    merged = ", ".join(f"[%y{i}, %b{i}]" for i in range(count))
    end = f"exit:\n  %r = phi i32 [0, %entry], {merged}\n  store i32 %r, i32* %p\n  ret void"
    return _module([f"  switch i32 %x0, label %exit [{cases}]", *blocks, end])


SHAPES: list[Callable[[int], str]] = [
    many_functions,
    huge_block,
    many_blocks,
    many_loops,
    deep_calls,
    large_initializer,
    huge_switch,
]
