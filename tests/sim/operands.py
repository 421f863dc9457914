"""Operands for instructions: every pair of some edge values, and then random ones."""

import functools
import zlib

import numpy as np

ROWS = 2048
# The widths of the exponent and of the fraction.
FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
EDGE_COUNT = 28


def noise(seed, count):
    """Random words that depend on no library's generator."""
    state = np.arange(1, count + 1, dtype="Q") + np.uint64(zlib.crc32(seed.encode()) << 32)
    for factor in 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        state *= np.uint64(factor)
        state ^= state >> np.uint64(31)
    return state


def width(kind):
    if kind in ("pred", "count"):
        return 32
    return 16 if kind.startswith("e") else int(kind.lstrip("bfsut")[:2]) << kind.endswith("x2")


def _integer_edges(bits):
    top, half = 1 << bits - 1, 1 << bits // 2
    sizes = [1, 2, 3, 127, 128, 255, half - 1, half, top // 2, top - 2, top - 1, top // 3]
    return [0, top, 7, 0x1000001, *sizes, *(-size for size in sizes)]


def _float_edges(exponent_bits, fraction_bits):
    unit = 1 << fraction_bits
    one, infinity = ((1 << exponent_bits - 1) - 1) * unit, ((1 << exponent_bits) - 1) * unit
    small = [0, 1, unit - 1, unit, unit + 1, one - unit, one - 1]
    large = [one, one + 1, one + unit // 2, one + unit + unit // 4, infinity - 1, infinity]
    sizes = [*small, *large, infinity + unit // 2 + 5]
    return sizes + [size | 1 << exponent_bits + fraction_bits for size in sizes]


def _random_float(word, style, exponent_bits, fraction_bits):
    """Many are near 1, or near the limits of narrower types, and have few bits, to make ties."""
    bias = (1 << exponent_bits - 1) - 1
    spread = (3, 10, 28, 66, 150, 2 * bias)[style % 6]
    exponent = min(max(bias - spread + (style >> 8) % (2 * spread + 1), 0), 2 * bias)
    dropped = (style >> 32) % fraction_bits if style >> 48 & 1 else 0
    fraction = word % (1 << fraction_bits) >> dropped << dropped
    return (word >> 63 << exponent_bits | exponent) << fraction_bits | fraction


@functools.cache
def column(kind, position):
    """The values of one operand, as bits."""
    if kind.endswith("x2") and not kind.startswith("e"):
        low = column(kind[:-2], position)
        return low | np.roll(low, 333) << np.uint64(16)
    words, styles = (noise(f"{kind} {position} {part}", ROWS).tolist() for part in range(2))
    if kind == "pred":
        return np.array(words, "Q") & np.uint64(1)
    if kind == "count":
        return np.array(
            [word % (70 if style % 8 else 256) for word, style in zip(words, styles, strict=True)],
            "Q",
        )
    bits = width(kind)
    edges = _float_edges(*FLOATS[kind]) if kind in FLOATS else _integer_edges(bits)
    values = []
    for row, (word, style) in enumerate(zip(words, styles, strict=True)):
        if row < EDGE_COUNT**2:
            values.append(edges[(row // EDGE_COUNT, row, word)[min(position, 2)] % EDGE_COUNT])
        elif kind in FLOATS:
            values.append(_random_float(word, style, *FLOATS[kind]))
        else:
            values.append(
                word if style & 1 else (word % (2 << (style >> 8) % bits)) * (1 - (style & 2))
            )
    return np.array([value % (1 << bits) for value in values], "Q")
