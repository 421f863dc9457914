"""Each form of instruction gives the bits that an H200 gave, or is within its documented error."""

import sys
from pathlib import Path

import numpy as np
import pytest

from harness import build, device
from harness.cuda import PRELOAD
from sim import forms, images, operands, record

RECORDED = Path(__file__).with_name("hardware.txt").read_text()


@pytest.mark.parametrize("family", record.FAMILIES)
def test_gives_the_bits_of_the_hardware(family):
    assert f"{record.checksum(record.results(family))} {family}" in RECORDED.splitlines()


@pytest.mark.skipif(device.ON_GPU, reason="it is about the host's vectors")
@pytest.mark.parametrize("bits", [0, 128, 256])
def test_narrower_vectors_give_the_same(bits):
    settings = {"LLPTX_SIM_VECTOR_BITS": str(bits), "PYTHONPATH": str(build.ROOT / "tests")}
    assert build.run(sys.executable, record.__file__, env=settings | PRELOAD).stdout == RECORDED


def as_floats(kind, bits):
    if kind == "bf16":
        return (bits.astype("I") << 16).view("f").astype("d")
    size = operands.width(kind) // 8
    return bits.astype(f"u{size}").view(f"f{size}").astype("d")


# The errors are relative, and then absolute.
APPROXIMATIONS = [
    ("f32", "rcp.approx<|.ftz>", np.reciprocal, (1e-30, 1e30), 2**-23, 0),
    ("f32", "sqrt.approx<|.ftz>", np.sqrt, (1e-30, 1e30), 2**-22, 0),
    ("f32", "rsqrt.approx<|.ftz>", lambda x: x**-0.5, (1e-30, 1e30), 2**-22, 0),
    ("f32", "ex2.approx<|.ftz>", np.exp2, (0, 100), 2**-21, 0),
    ("f32", "lg2.approx<|.ftz>", np.log2, (1e-30, 1e30), 2**-22, 2**-22),
    ("f32", "sin.approx<|.ftz>", np.sin, (0, 3.14), 0, 2**-20),
    ("f32", "cos.approx<|.ftz>", np.cos, (0, 3.14), 0, 2**-20),
    ("f32", "tanh.approx", np.tanh, (1e-30, 1e30), 2**-11, 0),
    ("f32", "div<.approx|.full><|.ftz>", np.divide, (1e-15, 1e15), 2**-22, 0),
    ("f64", "rcp.approx.ftz", np.reciprocal, (1e-300, 1e300), 2**-19, 0),
    ("f64", "rsqrt.approx<|.ftz>", lambda x: x**-0.5, (1e-300, 1e300), 2**-19, 0),
    ("f16", "ex2.approx", np.exp2, (0, 13), 2**-9.9, 0),
    ("f16", "tanh.approx", np.tanh, (0, 6e4), 0, 2**-10.9),
    ("bf16", "ex2.approx.ftz", np.exp2, (0, 100), 2**-7, 0),
    ("bf16", "tanh.approx", np.tanh, (0, 1e30), 0, 2**-8),
]


@pytest.mark.parametrize(
    ("kind", "names", "exact", "sizes", "relative", "absolute"), APPROXIMATIONS
)
def test_approximations(kind, names, exact, sizes, relative, absolute):
    count = getattr(exact, "nin", 1)
    line = f"{kind} {kind} {kind}: {names}.{kind} %d, " + ("%a, %b" if count == 2 else "%a")
    with np.errstate(all="ignore"):
        given = np.array([as_floats(kind, operands.column(kind, i)) for i in range(count)])
        is_checked = ((abs(given) >= sizes[0]) & (abs(given) <= sizes[1])).all(0) & forms.TAKES_PART
        expected = exact(*given[:, is_checked])
        for found in forms.results(list(forms.expand(line))):
            np.testing.assert_allclose(
                as_floats(kind, found)[is_checked], expected, relative, absolute
            )


def test_filtering_in_three_dimensions():
    """The hardware's weights have 8 bits, and how it rounds them is not documented."""
    form = "3d f4 4 clamp,linear tex.3d.v4.f32.f32"
    texels = images.texels("f4", 4 * 4 * 8 * 4, "8").reshape(4, 4, 8, 4)
    places = images.points(form).view("f")[:, 3:0:-1] - 0.5
    weights = [
        np.maximum(1 - abs(places[:, [axis]].clip(0, size - 1) - np.arange(size)), 0)
        for axis, size in enumerate(texels.shape[:3])
    ]
    expected = np.einsum("pz,py,px,zyxc->pc", *weights, texels)
    np.testing.assert_allclose(images.result(form).view("f").reshape(-1, 4), expected, atol=0.01)
