"""IEEE formats in exact arithmetic. A float is its bits, and a finite one's value a Fraction."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Format:
    name: str
    suffix: str
    width: int
    fraction_bits: int

    @property
    def sign(self) -> int:
        return 1 << self.width - 1

    @property
    def infinity(self) -> int:
        return self.sign - (1 << self.fraction_bits)

    @property
    def nan(self) -> int:
        return self.sign - 1

    @property
    def bias(self) -> int:
        return self.infinity >> self.fraction_bits + 1

    def is_nan(self, bits: int) -> bool:
        return bits & ~self.sign > self.infinity

    def is_finite(self, bits: int) -> bool:
        return bits & ~self.sign < self.infinity

    def value(self, bits: int) -> float:
        """Exact, since every format fits in a double."""
        field, fraction = divmod(bits & ~self.sign, 1 << self.fraction_bits)
        if not self.is_finite(bits):
            magnitude = math.nan if fraction else math.inf
        else:
            significand = fraction + (bool(field) << self.fraction_bits)
            magnitude = math.ldexp(significand, max(field, 1) - self.bias - self.fraction_bits)
        return -magnitude if bits & self.sign else magnitude

    def bits(self, number: float | Fraction) -> int:
        """The nearest float, with ties to even."""
        if isinstance(number, float) and not (number and math.isfinite(number)):
            sign = self.sign if math.copysign(1, number) < 0 else 0
            return self.nan if math.isnan(number) else sign | (self.infinity if number else 0)
        magnitude = abs(Fraction(number))
        exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
        exponent -= magnitude < Fraction(2) ** exponent
        exponent = max(exponent, 1 - self.bias) if magnitude else 1 - self.bias
        significand = round(magnitude / Fraction(2) ** (exponent - self.fraction_bits))
        bits = (exponent + self.bias - 1 << self.fraction_bits) + significand
        return min(bits, self.infinity) | (self.sign if number < 0 else 0)

    def samples(self, count: int) -> list[int]:
        """The edges of the format, some plain numbers, and `count` seeded random ones."""
        normal = 1 << self.fraction_bits
        edges = [0, 1, normal - 1, normal, self.infinity - 1, self.infinity]
        edges += [self.bits(0.5) - 1, *map(self.bits, (0.5, 1.0, 1.5, 2.5, 7.0, 200.75))]
        generator = random.Random(self.width)
        randoms = [generator.getrandbits(self.width) for _ in range(count)]
        return [*edges, *(bits | self.sign for bits in edges), self.nan, *randoms]


HALF = Format("half", "f16", 16, 10)
BFLOAT = Format("bfloat", "bf16", 16, 7)
FLOAT = Format("float", "f32", 32, 23)
DOUBLE = Format("double", "f64", 64, 52)
FORMATS = {form.name: form for form in (HALF, BFLOAT, FLOAT, DOUBLE)}
