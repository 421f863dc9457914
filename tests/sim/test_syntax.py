"""PTX as people write it, and text that is not PTX."""

import contextlib
import random
import re

import numpy as np
import pytest

from harness import build, device
from harness.device import CudaError, Module
from sim import forms, images, matrices
from sim.ptx import HEADER, kernel, run

FETCH = "tex.1d.v4.f32.f32 {%r0, %r1, %r2, %r3}, "

only_simulated = pytest.mark.skipif(device.ON_GPU, reason="NVIDIA's driver has its own words")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("0x1F", 31),
        ("017", 15),
        ("0b101", 5),
        ("-1", 2**32 - 1),
        ("7U", 7),
        ("(1 << 4) + 2 * 3", 22),
        ("~0 >> 60", 15),
        ("1 < 2 ? 8 : 9", 8),
        ("((1U < 2U) - 2) >> 40", 2**32 - 1),
        ("((-7 % 4) - 9) >> 40", 2**24 - 1),
        ("1.5 < 2.0", 1),
        ("%ntid.g", 1),
        ("WARP_SZ", 32),
        ("0f3F800000", 0x3F800000),
    ],
)
def test_constants(value, expected):
    assert run(kernel(f"mov.b32 %r0, {value}; st.u32 [%at], %r0;")).tolist() == [expected]


def test_arithmetic_on_real_constants():
    body = "mov.f32 %r0, 1.0 / 4.0 - 1.5 * 2.0 + 0.5; st.u32 [%at], %r0;"
    assert run(kernel(body), np.zeros(1, "f")).tolist() == [-2.25]


def test_real_constants_as_arguments():
    add = """.func (.reg .f64 sum) add(.reg .f64 a, .reg .f32 b) {
        cvt.f64.f32 sum, b; add.f64 sum, sum, a; ret;
    }"""
    body = ".reg .f64 x; call (x), add, (0.1, -2.5); st.f64 [%out], x;"
    assert run(kernel(body, add), np.zeros(1, "d")).tolist() == [0.1 - 2.5]


def test_arrays_as_operands():
    body = """
        ld.global.u32 %r0, table[1 + 2];
        ld.global.u32 %r1, table[%thread + 1];
        mov.u64 %q0, table[%thread]; ld.global.u32 %r2, [%q0];
        add.u32 %r0, %r0, %r1; add.u32 %r0, %r0, %r2; st.u32 [%at], %r0;"""
    source = kernel(body, ".global .u32 table[] = {1, 20, 300, 4000};")
    assert run(source, block=2).tolist() == [4021, 4320]


def test_the_one_initializer_of_a_common_variable_counts():
    user = kernel("ld.global.u32 %r0, [v]; st.u32 [%at], %r0;", ".common .global .u32 v;")
    assert run(device.link(user, HEADER + ".common .global .u32 v = 7;")).tolist() == [7]


def test_initializers():
    variables = """
        .global .f32 reals[2][2] = {{1.5, -2.5e1}, {0f40400000}};
        .const .u16 words[] = {1, 2, 3};
        .global .u64 pointers[2] = {generic(reals) + 4, generic(words) + 4};"""
    body = """
        ld.global.u64 %q0, [pointers]; ld.u32 %r0, [%q0]; st.u32 [%out], %r0;
        ld.global.u64 %q0, [pointers+8]; ld.u16 %r0, [%q0]; st.u32 [%out+4], %r0;"""
    assert run(kernel(body, variables), np.zeros(2, "I")).tolist() == [0xC1C80000, 3]
    with Module(kernel(body, variables)) as module:
        assert module.variable("reals").read("f") == [1.5, -25, 3, 0]
        assert module.variable("words").read("H") == [1, 2, 3]


def test_scopes_vectors_and_comments():
    body = """
        .reg .v2 .u32 pair; mov.v2.u32 pair, {1, 2};
        { .reg .u32 pair; mov.u32 pair, 7; bra end; /* over
          two lines */ trap; end: mov.u32 %r0, pair; }
        { bra end; trap; end: add.u32 %r0, %r0, pair.y; } // the same label again
        st.u32 [%at], %r0;"""
    assert run(kernel(body)).tolist() == [9]


@only_simulated
def test_a_file_as_an_editor_saves_it():
    assert run("\ufeff" + kernel("st.u32 [%at], 4;").replace("\n", "\r\n")).tolist() == [4]


@only_simulated
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("hello", "1:1: error: PTX must start with .version"),
        (
            kernel("frob.u32 %r0;"),
            "18:9: error: the simulator does not know the instruction 'frob.u32'",
        ),
        (kernel("add.u32 %r0, %r1, %r99;"), "'%r99' is not declared"),
        (kernel("add.u32 %r0, %r1, %q0;"), "'%q0' is not a register of the type"),
        (kernel("add.u32 %r0, %r1;"), "expected ','"),
        (kernel("ld.u32 %r0, %q0;"), "expected an address in brackets"),
        (kernel("mov.f32 %r0, 1.0 + 1;"), "'+' cannot take these operands"),
        (kernel(FETCH + "[%in, %out, {%r0}];"), "lacks independent samplers"),
        (kernel(FETCH + "[%in, {%r0}], 0.5;"), "lacks depth comparison"),
        (kernel(FETCH + "[%in, {%r0}], {%r1}, %r2;"), "lacks depth comparison"),
        (kernel("bra nowhere;"), "there is no label 'nowhere'"),
        (kernel("call missing;", ".extern .func missing();"), "'missing' is not defined"),
        (kernel("mov.u32 %r0, 1 / 0;"), "division by zero"),
        (kernel("mov.u32 %r0, " + "(" * 100_000), "nested too deeply"),
        (kernel("{" * 100_000), "nested more than 1000 deep"),
        (HEADER + ".const .b8 large[70000];", "constant variables take more than"),
        (HEADER + ".global .b64 huge[1000000000000][1000000000000];", "too large"),
        (HEADER + "/* open", "this comment does not end"),
    ],
    ids=lambda value: value[-30:],
)
def test_errors(source, message):
    with pytest.raises(CudaError, match="INVALID_PTX") as error:
        Module(source)
    assert message in error.value.log


@only_simulated
@pytest.mark.fuzz
def test_damaged_kernels_harm_nothing():
    """Words are swapped with words of other kernels, and the result is run if it loads."""
    generator = random.Random(1)
    sources = [
        forms.source_of([generator.choice(forms.forms_of(family))])[0] for family in forms.FAMILIES
    ]
    sources += [matrices.source_of(matrices.forms_of(family)[0])[0] for family in matrices.FAMILIES]
    sources += [images.source_of(images.forms_of(family)[-1]) for family in images.FAMILIES]
    kernels = [re.findall(r"[%\w]+|.", source[len(HEADER) :], re.DOTALL) for source in sources]
    words = sorted({word for pieces in kernels for word in pieces} - {"done"})
    room, run_count = np.zeros(1 << 14, "I"), 0
    for _ in range(1500 * build.FUZZ_SCALE):
        pieces = generator.choice(kernels).copy()
        index = generator.choice([i for i, piece in enumerate(pieces) if piece[0].isalnum()][25:])
        pieces[index] = generator.choice(
            [word for word in words if word[0].isdigit() == pieces[index][0].isdigit()]
        )
        with contextlib.suppress(CudaError):
            run(HEADER + "".join(pieces), room, room, block=32)
            run_count += 1
    assert run_count > 30
