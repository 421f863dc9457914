"""Built-in functions at the values for which libclc's own are wrong."""

import math

import numpy as np
import pytest

from harness import build, tools

INF, NAN = math.inf, math.nan
KINDS = {"half": "f2", "float": "f4", "double": "f8", "long": "i8"}
LANES = 3

# An expression, its operands x, y and z, and its value. `n` is y as an int; `other` and `count`
# take second results.
FOR_EVERY_FLOAT = [
    ("tanpi(x)", [1], -0.0),
    ("tanpi(x)", [-3], 0.0),
    ("tanpi(x)", [2], 0.0),
    ("tanpi(x)", [1.5], -INF),
    ("fract(x, &other)", [-INF], -0.0),
    ("fract(x, &other)", [-0.0], -0.0),
    ("fract(x, &other)", [NAN], NAN),
    ("fract(x, &other) + 4 * other", [-1.25], -7.25),
    ("lgamma_r(x, &count)", [-INF], INF),
    ("(lgamma_r(x, &count), FROM(count))", [0], 0),
    ("(lgamma_r(x, &count), FROM(count))", [-3], 0),
    ("(lgamma_r(x, &count), FROM(count))", [-2.5], -1),
    ("(lgamma_r(x, &count), FROM(count))", [-1.5], 1),
    ("remquo(x, y, &count)", [1001, -2], 1),
    ("(remquo(x, y, &count), FROM(count))", [1003, -2], -(502 % 128)),
    ("(remquo(x, y, &count), FROM(count))", [255.5, 2], 0),
    ("(remquo(x, y, &count), FROM(count))", [1, 0], 0),
    ("rint(rootn(x, n))", [-8, 3], -2),
    ("rootn(x, n)", [-8, 2], NAN),
    ("rootn(x, n)", [-0.0, -3], -INF),
    ("powr(x, y)", [1, INF], NAN),
    ("powr(x, y)", [-0.0, -1], INF),
    ("(V)normalize(x.x)", [NAN], NAN),
    ("(V)normalize(x.x)", [-5], -1),
    ("FROM(convert_long3_sat(x))", [NAN], 0),
    ("FROM(convert_ulong3_sat_rtp(x))", [NAN], 0),
    ("FROM(convert_int3_sat_rte(x))", [NAN], 0),
    ("FROM(convert_short3_sat_rtn(x))", [-2.5], -3),
    ("FROM(convert_uchar3_sat(x))", [300], 255),
    ("FROM(convert_long3_sat(x) - LONG_MAX)", [INF], 0),
    ("FROM(convert_ulong3_sat(x))", [-INF], 0),
]
CASES = {
    "half": [*FOR_EVERY_FLOAT, ("fract(x, &other)", [-0.001], 1 - 2 * 2**-11)],
    "float": [
        *FOR_EVERY_FLOAT,
        ("ldexp(x, n)", [7, -150], 2**-147),
        ("ldexp(x, n.x)", [2**-149, 149], 1),
        ("rootn(x, n)", [2**-140, 1], 2**-140),
        ("remquo(x, y, &count)", [2**-140, 1.5], 2**-140),
        ("floor(lgamma_r(x, &count))", [-1e-21], 48),
    ],
    "double": [
        *FOR_EVERY_FLOAT,
        ("ldexp(x, n)", [-2, 2**31 - 1], -INF),
        ("powr(x, y)", [1e-200, 1e114], 0.0),
        ("remquo(x, y, &count)", [1.75 * 2**1023, 2.0**1022], -(2.0**1021)),
    ],
    "long": [
        ("mad_sat(x, y, z)", [-5, 0, 7], 7),
        ("mad_sat(x, y, z)", [2**62, 2, -5], 2**63 - 5),
        ("mad_sat(x, y, z)", [-(2**62), 3, 2**62 + 1], 1 - 2**63),
        ("mad_sat(x, y, z)", [2**62, 2, 0], 2**63 - 1),
        ("mad_sat(x, y, z)", [2**62, -2, -1], -(2**63)),
    ],
}


def source_for(name):
    """Each case has a row of its result and three operands."""
    lines = "".join(
        f"x = *++row; y = *++row; z = *++row; n = convert_int3(y); row++[-3] = {expression};\n"
        for expression, _, _ in CASES[name]
    )
    return f"""
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        #define FROM convert_{name}3
        typedef {name}3 V;
        kernel void k(global V *row) {{ V x, y, z, other; int3 n, count; {lines} }}"""


@pytest.mark.parametrize("name", CASES)
def test_values(cl, name):
    rows = np.zeros((len(CASES[name]), 4, LANES + 1), KINDS[name])
    for row, (_, operands, _) in zip(rows, CASES[name], strict=True):
        row[1 : 1 + len(operands)] = np.array(operands, rows.dtype)[:, None]
    buffer = cl.buffer(rows)
    cl.launch(cl.kernel(cl.build(source_for(name)), "k", buffer), (1,))
    for row, case in zip(cl.read(buffer, rows), CASES[name], strict=True):
        # Spelled out, a NaN equals itself, and the two zeros differ.
        assert str(row[0, :LANES].tolist()) == str([rows.dtype.type(case[2]).item()] * LANES), case


def test_ptxas_takes_them(tmp_path):
    (tmp_path / "k.cl").write_text(source_for("float"))
    tools.assemble(build.llptx("ptx", tmp_path / "k.cl").stdout)


@pytest.mark.parametrize("name", ["float", "double"])
def test_storing_tiny_numbers_as_halves(cl, name):
    program = cl.build(f"""kernel void k(global half *out, {name} tiny) {{
        vstore_half_rtp(tiny, 0, out);
        vstore_half_rtn(-tiny, 1, out);
        vstore_half3_rtp(({name}3)(tiny, -tiny, 1 + 1e4f * tiny), 1, out);
        vstorea_half3_rtn(({name}3)(tiny, -tiny, 2), 2, out);
    }}""")
    out, least = np.full(12, 9, np.float16), 2**-24
    buffer = cl.buffer(out)
    cl.launch(cl.kernel(program, "k", buffer, np.array(1e-9, KINDS[name])), (1,))
    expected = [least, -least, 9, least, 0, 1 + 2**-10, 9, 9, 0, -least, 2, 9]
    assert cl.read(buffer, out).tolist() == expected
