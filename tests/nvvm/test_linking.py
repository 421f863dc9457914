"""Our PTX and nvcc's call each other, and share variables."""

import struct

import pytest

from harness import tools
from harness.build import run
from harness.device import Buffer, Module, link
from harness.nvvm import compile_ptx

# A C type, the IR's type, and a value of it: the bytes in memory, with no padding.
TYPES = {
    "signed char": ("i8", struct.pack("<b", -5)),
    "unsigned short": ("i16", struct.pack("<H", 0xFEDC)),
    "int": ("i32", struct.pack("<i", -70000)),
    "long": ("i64", struct.pack("<q", -(3**33))),
    "__int128": ("i128", (3**75).to_bytes(16, "little")),
    "float": ("float", struct.pack("<f", 1.25)),
    "double": ("double", struct.pack("<d", -1e100)),
    "void *": ("ptr", struct.pack("<Q", 0x123456789A)),
    "dim3": ("{ i32, i32, i32 }", struct.pack("<3I", 1, 2, 3)),
    "char3": ("{ i8, i8, i8 }", b"abc"),
    "float4": ("<4 x float>", struct.pack("<4f", 1, 2, 3, 4)),
    "Mixed": ("{ double, i32, i16, [2 x i8] }", struct.pack("<dih2s", 0.1, 7, -2, b"xy")),
    "Large": ("{ [20 x i64] }", struct.pack("<20q", *range(-10, 10))),
}

# On each side, a function returns the middle one of its arguments, and a kernel passes a value
# through the other side's function.
CUDA = """
extern "C" __device__ {c} ours{i}(char, {c}, int);
extern "C" __device__ {c} theirs{i}(char, {c} value, int) {{ return value; }}
extern "C" __global__ void from_nvcc{i}({c} *in, {c} *out) {{ *out = ours{i}(1, *in, 2); }}
"""
IR = """
declare {ir} @theirs{i}(i8, {ir}, i32)
define {ir} @ours{i}(i8 %before, {ir} %value, i32 %after) {{
  ret {ir} %value
}}
define ptx_kernel void @from_llptx{i}(ptr %in, ptr %out) {{
  %value = load {ir}, ptr %in
  %result = call {ir} @theirs{i}(i8 1, {ir} %value, i32 2)
  store {ir} %result, ptr %out
  ret void
}}
"""

CUDA_REST = """
__device__ int their_variable = 20;
__constant__ int their_constant = 300;
extern __device__ int our_variable;
extern "C" __device__ int apply(int (*function)(int), int value) {
    return function(value + our_variable);
}
"""
IR_REST = """
@our_variable = addrspace(1) global i32 1
@their_variable = external addrspace(1) global i32
@their_constant = external addrspace(4) global i32
declare i32 @apply(ptr, i32)
define internal i32 @add_variables(i32 %value) {
  %variable = load i32, ptr addrspace(1) @their_variable
  %constant = load i32, ptr addrspace(4) @their_constant
  %both = add i32 %variable, %constant
  %sum = add i32 %value, %both
  ret i32 %sum
}
define ptx_kernel void @call_back(ptr %out) {
  %result = call i32 @apply(ptr @add_variables, i32 4000)
  store i32 %result, ptr %out
  ret void
}
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    source = tmp_path_factory.mktemp("linking") / "theirs.cu"
    source.write_text(
        "struct Mixed { double a; int b; short c; char d[2]; };\nstruct Large { long a[20]; };\n"
        + "".join(CUDA.format(i=i, c=c) for i, c in enumerate(TYPES))
        + CUDA_REST
    )
    theirs = source.with_suffix(".ptx")
    run(tools.need("nvcc"), "-ptx", "-rdc=true", "-arch=sm_75", source, "-o", theirs)
    functions = "".join(IR.format(i=i, ir=ir) for i, (ir, _) in enumerate(TYPES.values()))
    with Module(link(compile_ptx(functions + IR_REST), theirs.read_text())) as linked:
        yield linked


@pytest.mark.parametrize("caller", ["llptx", "nvcc"])
@pytest.mark.parametrize("name", TYPES)
def test_values_cross_both_ways(name, caller, module):
    value = TYPES[name][1]
    with Buffer.of(value) as source, Buffer.zeros(len(value)) as out:
        module.launch(f"from_{caller}{list(TYPES).index(name)}", source, out)
        assert out.bytes() == value


def test_variables_and_function_pointers_are_shared(module):
    with Buffer.zeros(4) as out:
        module.launch("call_back", out)
        assert out.read("i") == [4321]
