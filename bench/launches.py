"""How each kernel is launched, as its NAME.toml says, and how two runs' outputs are compared.
docs/benchmarks.md describes the format."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bench.prepare import SOURCES

Array = NDArray[Any]
Size = Literal["full", "medium", "small"]

TYPES = {
    f"{kind}{8 * size}": np.dtype(f"{kind}{size}").type
    for kind, sizes in (("i", (1, 2, 4, 8)), ("u", (1, 2, 4, 8)), ("f", (2, 4, 8)))
    for size in sizes
}
# Random data repeats after this many values, a prime, which makes large inputs quick to build.
PERIOD = 1_000_003


@dataclass(frozen=True)
class Launch:
    grid: int | tuple[int, ...]
    block: int | tuple[int, ...]
    shared: int
    arguments: dict[str, Array | bytes]  # an array is a buffer; bytes are passed by value
    outputs: list[str]
    tolerance: float
    outliers: float

    def mismatch(self, name: str, actual: Array, expected: Array) -> str | None:
        """How an output differs by more than is allowed, if it does."""
        wrong = np.flatnonzero(actual != expected)
        if self.tolerance and wrong.size and expected.dtype.kind == "f":
            typical = np.abs(expected[:PERIOD].astype(np.float64)).mean()
            wanted = expected[wrong].astype(np.float64)
            is_close = np.abs(actual[wrong] - wanted) <= self.tolerance * (np.abs(wanted) + typical)
            wrong = wrong[~is_close]
        if wrong.size <= self.outliers * expected.size:
            return None
        first = wrong[0]
        return (
            f"{wrong.size} of {expected.size} values differ: "
            f"{name}[{first}] is {actual[first]}, not {expected[first]}"
        )


def _vocabulary() -> dict[str, Any]:
    """What the expressions of a description may use. The seed is the same for every launch."""
    random = np.random.default_rng(1)

    def repeated(kind: type, count: int, draw: Callable[[int], Array]) -> Array:
        return np.resize(draw(min(int(count), PERIOD)).astype(kind), int(count))

    def uniform(kind: type, count: int, low: float = -1, high: float = 1) -> Array:
        return repeated(kind, count, lambda size: random.uniform(low, high, size))

    def integers(kind: type, count: int, low: int, high: int) -> Array:
        return repeated(kind, count, lambda size: random.integers(low, high, size))

    def bits(kind: type, count: int) -> Array:
        return repeated(kind, count, lambda size: random.integers(0, 1 << 64, size, np.uint64))

    def offsets(kind: type, count: int, shortest: int, longest: int) -> Array:
        lengths = integers(kind, count, shortest, longest + 1)
        return np.concatenate(([0], lengths.cumsum())).astype(kind)

    return {
        **TYPES,
        **{function.__name__: function for function in (uniform, integers, bits, offsets)},
        "zeros": lambda kind, count: np.zeros(count, kind),
        "record": lambda *fields: b"".join(field.tobytes() for field in fields),
        "blocks": lambda count, size: -(-count // size),
    }


def load(name: str, size: Size) -> Launch:
    description = tomllib.loads((SOURCES / f"{name}.toml").read_text())
    scope = _vocabulary() | description[size]
    grid, block, shared = (
        eval(description.get(key, "0"), scope) for key in ("grid", "block", "shared")
    )
    arguments = {}
    for key, expression in description["arguments"].items():
        value = scope[key] = eval(expression, scope)
        arguments[key] = value.tobytes() if isinstance(value, np.generic) else value
    tolerance, outliers = description.get("tolerance", 0), description.get("outliers", 0)
    return Launch(grid, block, shared, arguments, description["outputs"], tolerance, outliers)
