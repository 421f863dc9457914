"""Loops that ptxas 13.0 miscounts unless it is told not to unroll them. Only a GPU shows that in
the values, so the tests also look for the pragma."""

import operator

import pytest

from harness.device import u64
from harness.expressions import signed
from ptx.kernels import compiled, launch

PRAGMA = '.pragma "nounroll";'
NOT_UNROLLED = "--disable-pass=unroll,unroll-partially"

# Width, start, step, test, bound, the value that is tested, and which of the ends are unknown.
MISCOUNTED = [
    (32, -222, 32, "ugt", 2, "%i", ""),
    (64, 1, -1, "ugt", -3, "%next", ""),
    (32, -147, 1, "ule", 3, "%next", ""),
    (32, 2, -1, "ule", -131, "%next", "bound"),
    (32, 2**31 - 3, 1, "slt", 3 - 2**31, "%next", "start bound"),
    (64, 2**63 - 174, 1, "sle", -217, "%next", "start"),
    (32, 81 - 2**31, -2, "sgt", 2 - 2**31, "%i", ""),
    (32, 2**31 - 4, 1, "ne", 1 - 2**31, "%next", "start bound"),
    (32, 166, 2**30, "ne", 166 - 2**31, "%next", "bound"),
    (32, -1_599_983, 999_983, "ult", -500_000, "%next", "bound"),
]


def counting_loop(width, start, step, test, bound, tested, unknown):
    kind, cast = f"i{width}", "bitcast" if width == 64 else "trunc"
    return f"""
        define ptx_kernel void @kernel(ptr %out, i64 %first, i64 %second) {{
        entry:
            %start = {cast} i64 %first to {kind}
            %bound = {cast} i64 %second to {kind}
            br label %loop
        loop:
            %i = phi {kind} [{"%start" if "start" in unknown else start}, %entry], [%next, %loop]
            %count = load volatile i64, ptr %out
            %more = add i64 %count, 1
            store volatile i64 %more, ptr %out
            %next = add {kind} %i, {step}
            %goes_on = icmp {test} {kind} {tested}, {"%bound" if "bound" in unknown else bound}
            br i1 %goes_on, label %loop, label %done
        done:
            ret void
        }}"""


def iterations(width, start, step, test, bound, tested, _):
    def read(value):
        return signed(value % 2**width, width) if test[0] == "s" else value % 2**width

    count = 1
    while getattr(operator, test[-2:])(read(start + step * (tested == "%next")), read(bound)):
        start, count = start + step, count + 1
    return count


@pytest.mark.parametrize("level", ["-O0", "-O1", NOT_UNROLLED, "-O3"])
@pytest.mark.parametrize("case", MISCOUNTED, ids=str)
def test_a_loop_that_ptxas_would_miscount(case, level):
    ir = counting_loop(*case)
    arguments = [u64(case[1] % 2**64), u64(case[4] % 2**64)]
    assert launch(ir, level, arguments=arguments) == [iterations(*case)]
    assert level == "-O3" or PRAGMA in compiled(ir, level)


@pytest.mark.parametrize(
    "case",
    [
        (32, 0, 3, "slt", 1000, "%next", ""),
        (32, 0, 256, "ult", 1000, "%next", "start bound"),
        (64, 0, 12, "ult", 1200, "%next", "bound"),
        (32, 1000, -1, "ne", 0, "%next", "start"),
    ],
    ids=str,
)
def test_ptxas_may_unroll_other_loops(case):
    assert PRAGMA not in compiled(counting_loop(*case), NOT_UNROLLED)
