"""Runs snippets of LLVM IR on many operands, and compares the results with Python's.

A value of any type is the integer that its bits make, and a vector's first lane is its lowest.
"""

import itertools
import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from harness import compiler, device
from harness.exact_floats import FORMATS

LEVELS = ("-O0", "-O3")
OPTIONS = ("-arch=sm_90", "--verify-each")


def modules(*sources: compiler.Source, options: Sequence[str] = ()) -> Iterator[device.Module]:
    """The program, loaded once for each level of optimization."""
    for level in LEVELS:
        ptx = compiler.compile_ptx(*sources, options=[*OPTIONS, level, *options])
        with device.Module(ptx) as module:
            yield module


def declare_intrinsics(text: str) -> str:
    """The text, with a declaration for each intrinsic that it calls."""
    calls = re.findall(r"call (?:(?:afn|fast|contract) )?(.*) (@llvm\.[\w.]+)\((.*)\)", text)
    declarations = {}
    for result, name, arguments in calls:
        plain = re.sub(r"> <[^>]*>", "> _", arguments)
        plain = re.sub(r" align \d+|(?<=metadata )[^@]*(?=@)", "", plain)
        types = ", ".join(argument.rpartition(" ")[0] for argument in plain.split(", "))
        declarations[name] = f"declare {result} {name}({types})\n"
    return text + "\n" + "".join(declarations.values())


def assert_stores(
    body: str,
    expected: Sequence[float],
    *,
    code: str = "i",
    top: str = "",
    threads: int = 1,
    others: Sequence[compiler.Source] = (),
    options: Sequence[str] = (),
) -> None:
    """Runs `body` as a kernel, which must fill the zeroed buffer %out with `expected`.

    %zero is an i32 zero that the compiler cannot know. `top` goes before the kernel.
    """
    kernel = f"{top}\ndefine ptx_kernel void @test(ptr %out, i32 %zero) {{\n{body}\nret void\n}}"
    for module in modules(declare_intrinsics(kernel), *others, options=options):
        with device.Buffer.pack(code, [0] * len(expected)) as out:
            module.launch("test", out, device.u32(0), block=threads)
            assert out.read(code) == list(expected)


def results(kind: str, *names: str) -> str:
    """Instructions that store the named values in %out, one after another."""
    return "".join(
        f"\n%out.{index} = getelementptr {kind}, ptr %out, i32 {index}"
        f"\nstore {kind} {name}, ptr %out.{index}"
        for index, name in enumerate(names)
    )


def lanes_of(kind: str) -> tuple[int, str]:
    vector = re.fullmatch(r"<(\d+) x (.*)>", kind)
    return (int(vector[1]), vector[2]) if vector else (1, kind)


def width_of(kind: str) -> int:
    count, lane = lanes_of(kind)
    return count * (FORMATS[lane].width if lane in FORMATS else int(lane[1:]))


def signed(bits: int, width: int) -> int:
    return bits - (bits >> width - 1 << width)


def split(bits: int, kind: str) -> list[int]:
    count, lane = lanes_of(kind)
    width = width_of(lane)
    return [bits >> index * width & (1 << width) - 1 for index in range(count)]


def join(lanes: Iterable[int], width: int) -> int:
    return sum(lane % (1 << width) << index * width for index, lane in enumerate(lanes))


def integer_samples(width: int, count: int = 4) -> list[int]:
    """The edges of a width and of its limbs, and seeded random numbers of several lengths."""
    generator = random.Random(width)
    edges = [0, 1, 3, -1, -2, width - 1, 1 << width - 1, (1 << width - 1) - 1]
    edges += [64, (1 << 64) - 1, 1 << 64] if width > 64 else []
    randoms = [generator.getrandbits(max(width - i * width // count, 1)) for i in range(count)]
    return sorted({number % (1 << width) for number in (*edges, *randoms, -randoms[-1])})


def random_rows(kinds: Sequence[str], count: int = 32) -> list[tuple[int, ...]]:
    generator = random.Random(" ".join(kinds))
    return [tuple(generator.getrandbits(width_of(kind)) for kind in kinds) for _ in range(count)]


@dataclass(frozen=True)
class Case:
    """Instructions that compute %r, of type `result`, from the operands %a, %b and %c.

    `expected` gives the bits of %r from those of the operands, or None where any will do. It may
    give a negative or overlong number, and any NaN for any other.
    """

    result: str
    text: str
    expected: Callable[..., int | None]


def lanewise(kind: str, result: str, function: Callable[..., int]) -> Callable[..., int]:
    """Turns a function of lanes into one of vectors of type `kind`."""
    width = width_of(lanes_of(result)[1])
    return lambda *vectors: join(map(function, *(split(each, kind) for each in vectors)), width)


def _canonical(bits: int, kind: str) -> list[int]:
    form = FORMATS.get(lanes_of(kind)[1])
    return [form.nan if form and form.is_nan(lane) else lane for lane in split(bits, kind)]


def _kernel(kinds: Sequence[str], cases: Sequence[Case], slot: int) -> str:
    lines = [
        "define ptx_kernel void @test(ptr %in, ptr %out) {",
        "%row = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()",
    ]

    def address(name: str, base: str, count: int, index: int) -> str:
        return (
            f"{name} = getelementptr [{count} x [{slot} x i8]], ptr {base}, i32 %row, i32 {index}"
        )

    for index, (name, kind) in enumerate(zip("abc", kinds, strict=False)):
        lines.append(address(f"%in{index}", "%in", len(kinds), index))
        lines.append(f"%{name} = load {kind}, ptr %in{index}, align 16")
    for index, case in enumerate(cases):
        text = case.text if "%r = " in case.text else f"%r = {case.text}"
        lines.append(re.sub(r"%(?![abc]\b)(\w+)", rf"%\1.{index}", text))
        lines.append(address(f"%out{index}", "%out", len(cases), index))
        lines.append(f"store {case.result} %r.{index}, ptr %out{index}, align 16")
    return "\n".join([*lines, "ret void", "}"])


def check(
    kinds: Sequence[str],
    rows: Iterable[Sequence[int]],
    cases: Sequence[Case],
    *,
    top: str = "",
    others: Sequence[compiler.Source] = (),
    options: Sequence[str] = (),
) -> None:
    """Runs every case on every row of operands, whose types are `kinds`."""
    table = list(rows)
    widest = max(map(width_of, [*kinds, *(case.result for case in cases)]))
    slot = (widest + 127) // 128 * 16
    source = declare_intrinsics(top + "\n" + _kernel(kinds, cases, slot))
    data = b"".join(operand.to_bytes(slot, "little") for row in table for operand in row)
    wanted = [(row, case, case.expected(*row)) for row, case in itertools.product(table, cases)]
    assert any(bits is not None for _, _, bits in wanted)
    for level, module in zip(LEVELS, modules(source, *others, options=options), strict=True):
        with device.Buffer.of(data) as operands, device.Buffer.zeros(slot * len(wanted)) as out:
            module.launch("test", operands, out, grid=len(table))
            output = out.bytes()
        for index, (row, case, bits) in enumerate(wanted):
            found = int.from_bytes(output[index * slot : (index + 1) * slot], "little")
            if bits is not None and bits != found:
                assert _canonical(found, case.result) == _canonical(bits, case.result), (
                    f"{level}: {case.text} on {[hex(operand) for operand in row]}"
                    f" gave {found:#x}, not {bits % (1 << width_of(case.result)):#x}"
                )
