"""Builds and runs kernels that call intrinsics."""

import re
import struct

import numpy as np

from harness import compiler
from harness.device import Buffer, Module
from harness.expressions import LEVELS, declare_intrinsics

# How a value of each type is packed; a bfloat or a pair is given as its bits.
CODES = {
    "i1": "B",
    "i8": "B",
    "i16": "H",
    "i32": "I",
    "i64": "Q",
    "half": "e",
    "bfloat": "H",
    "float": "f",
    "double": "d",
    "<2 x half>": "I",
    "<2 x bfloat>": "I",
}
_TYPE = r"\{[^}]*\}|<[^>]*>|\w+(?: addrspace\(\d+\))?"


def split(text):
    """The items of a list with commas, in which `4*i32` stands for four."""
    items = []
    for item in filter(None, map(str.strip, text.split(","))):
        count, _, rest = item.rpartition("*")
        items += [rest] * int(count or 1)
    return items


def result_type(results):
    return "void" if not results else results[0] if len(results) == 1 else struct_type(results)


def struct_type(members):
    return "{" + ", ".join(members) + "}"


def kernel(body, parameters="ptr %out", outside="", attributes=""):
    """A module whose kernel `test` has this body, and its thread's index in %tid."""
    return declare_intrinsics(
        f"{outside}\ndefine ptx_kernel void @test({parameters}) {attributes} {{\nentry:\n"
        f"%tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n{body}\nret void\n}}\n"
    )


def put(type_name, *values):
    """Lines that store the values, of one type, as the thread's row of %out."""
    return "".join(
        f"\n%put{i} = getelementptr [{len(values)} x {type_name}], ptr %out, i32 %tid, i32 {i}"
        f"\nstore {type_name} {value}, ptr %put{i}"
        for i, value in enumerate(values)
    )


def load(source, level="-O3", arch="sm_90"):
    return Module(compiler.compile_ptx(source, options=[f"-arch={arch}", level, "--verify-each"]))


def run(source, like, *arguments, arch="sm_90", prepare=None, **launch):
    """Runs `test` unoptimized and optimized, and returns the one result that both must give.

    Its first argument starts as a copy of the array `like`. Others that are arrays become buffers.
    """
    results = []
    for level in LEVELS:
        values = [Buffer.of(v) if isinstance(v, np.ndarray) else v for v in (like, *arguments)]
        with load(source, level, arch) as module:
            if prepare:
                prepare(module)
            module.launch("test", *values, **launch)
        results.append(values[0].bytes())
        for value in values:
            if isinstance(value, Buffer):
                value.close()
    assert results[0] == results[1], "the optimizer changed the result"
    return np.frombuffer(results[0], like.dtype).reshape(like.shape)


def bits(type_name, value):
    code = CODES[type_name]
    if code in "BHIQ":
        return int(value) % (1 << 8 * struct.calcsize(code))
    return int.from_bytes(struct.pack(code, value), "little")


def _width(type_name):
    return 1 if type_name == "i1" else 8 * struct.calcsize(CODES[type_name])


def call_lines(label, name, signature, operand):
    """A call whose result is %label. `operand(index, type)` gives the lines and the value for each
    parameter that the signature does not follow with a constant."""
    results, parameters = map(
        split, re.fullmatch(r"(.*?)(?<!addrspace)\((.*)\)", signature).groups()
    )
    text, arguments = "", []
    for index, parameter in enumerate(parameters):
        if re.fullmatch(_TYPE, parameter):
            lines, value = operand(index, parameter)
            text += lines
            arguments.append(f"{parameter} {value}")
        else:
            arguments.append(parameter)
    call = f"call {result_type(results)} @llvm.nvvm.{name}({', '.join(arguments)})\n"
    return text + (f"%{label} = " if results else "") + call, results


def evaluate(name, signature, cases, is_exact=True):
    """The bits of an intrinsic's one result for each list of arguments. Each call is made with
    arguments from memory and again with constants, which the compiler may fold. An approximation
    gets no constants, since ptxas folds it to other bits than the GPU gives."""
    body, inputs, rounds = "", [], 2 if is_exact else 1
    for number, case in enumerate(cases * rounds):
        values = iter(case)

        def operand(index, type_name, number=number, values=values):
            word, integer = bits(type_name, next(values)), f"i{_width(type_name)}"
            value = f"%a{number}.{index}"
            if number >= len(cases):
                return f"{value} = bitcast {integer} {word} to {type_name}\n", value
            inputs.append(word)
            address = f"{value}.at = getelementptr i64, ptr %in, i32 {len(inputs) - 1}\n"
            return f"{address}{value} = load {type_name}, ptr {value}.at\n", value

        lines, (result,) = call_lines(f"r{number}", name, signature, operand)
        body += f"{lines}%o{number} = getelementptr i64, ptr %out, i32 {number}\n"
        body += f"store {result} %r{number}, ptr %o{number}\n"
    out = run(
        kernel(body, "ptr %out, ptr %in"), np.zeros((rounds, len(cases)), "Q"), np.uint64(inputs)
    )
    assert out[0].tolist() == out[-1].tolist(), "constant arguments changed the result"
    return out[0].tolist()


def function_calling(label, name, signature):
    """A kernel that makes one call, with arguments from memory, and stores its result."""

    def operand(index, type_name):
        return f"%a{index} = load volatile {type_name}, ptr %p\n", f"%a{index}"

    lines, results = call_lines("r", name, signature, operand)
    store = f"store volatile {result_type(results)} %r, ptr %p\n" if results else ""
    return f"define ptx_kernel void @{label}(ptr %p) {{\n{lines}{store}ret void\n}}\n"
