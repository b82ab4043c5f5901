"""Square roots, held exactly, for standard deviations."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import NoReturn

from oddly.base import OddlyError, write_fraction
from oddly.values.arithmetic import FIELD, divide, multiply
from oddly.values.bounds import Bounds, between, ends
from oddly.values.comparisons import RELATIONS, beside_infinity
from oddly.values.value import TRUTHS, Special, Value, offer, tidy

BITS_BESIDE_BOUNDS = 400
LARGEST_POWER = 64


def square_root(x: Value) -> Value:
    if isinstance(x, Bounds):
        bits = 16 + int(1 / (x.high - x.low)).bit_length()
        return between(_root_bounds(max(x.low, Fraction(0)), bits)[0], _root_bounds(x.high, bits)[1])
    if isinstance(x, Special):
        return x.square_root()
    top, bottom = math.isqrt(x.numerator), math.isqrt(x.denominator)
    if (top * top, bottom * bottom) == (x.numerator, x.denominator):
        return tidy(Fraction(top, bottom))
    return Root(Fraction(0), Fraction(1), Fraction(x))


def _root_bounds(x: Fraction, bits: int) -> tuple[Fraction, Fraction]:
    low = math.isqrt((x.numerator << 2 * bits) // x.denominator)
    return Fraction(low, 1 << bits), Fraction(low + 1, 1 << bits)


class Root(Special):
    """The irrational number `shift + scale * sqrt(square)`."""

    rank = 3

    def __init__(self, shift: Fraction, scale: Fraction, square: Fraction) -> None:
        self.shift, self.scale, self.square = shift, scale, square

    def identity(self) -> tuple[Fraction, Fraction]:
        return self.shift, self.scale * abs(self.scale) * self.square

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Root) and self.identity() == other.identity()

    def __hash__(self) -> int:
        return hash(self.identity())

    def bounds(self, bits: int) -> Bounds:
        within: Bounds = Bounds(*_root_bounds(self.square, bits)) * self.scale + self.shift
        return within

    def operate(self, name: str, *operands: Value) -> Value:
        if any(isinstance(x, Bounds) for x in operands):
            return offer(name, *(self.bounds(BITS_BESIDE_BOUNDS) if x is self else x for x in operands))
        if float in map(type, operands):
            return beside_infinity(name, *operands)
        if name in RELATIONS:
            return TRUTHS[RELATIONS[name](_order(*operands), 0)]
        if name == "^" and type(exponent := operands[1]) is int and abs(exponent) <= LARGEST_POWER:
            product = reduce(multiply, [self] * abs(exponent), 1)
            return product if exponent >= 0 else divide(1, product)
        parts = [self.parts(operand) for operand in operands]
        if name not in FIELD or parts[0] is None or parts[1] is None:
            return NotImplemented
        (a, b), (c, d) = parts[0], parts[1]
        if name == "/":
            norm = c * c - d * d * self.square
            if not norm:
                raise OddlyError("Cannot divide by zero.")
            c, d = c / norm, -d / norm
        if name in ("*", "/"):
            shift, scale = a * c + b * d * self.square, a * d + b * c
        else:
            shift, scale = (a + c, b + d) if name == "+" else (a - c, b - d)
        return Root(shift, scale, self.square) if scale else tidy(shift)

    def parts(self, x: Value) -> tuple[Fraction, Fraction] | None:
        """`x` as a shift and a multiple of this root, if it is one."""
        if isinstance(x, Root):
            factor = square_root(x.square / self.square)
            return None if isinstance(factor, Root) else (x.shift, x.scale * factor)
        return (Fraction(x), Fraction(0)) if isinstance(x, int | Fraction) else None

    def rounded(self, rule: Callable[[Fraction], int]) -> Value:
        bits = 64
        while rule((within := self.bounds(bits)).low) != rule(within.high):
            bits *= 2
        return rule(within.low)

    def settle(self) -> NoReturn:
        hint = "A square root can be shown, rounded and compared. Round it first, or use `variance`."
        raise OddlyError(f"{self.show()} is not a fraction, and one is needed here.", hint)

    def sort_key(self) -> tuple[int, Fraction]:
        return 2, self.bounds(BITS_BESIDE_BOUNDS).low

    def show(self) -> str:
        root = f"sqrt({write_fraction(self.scale**2 * self.square)})"
        sign = "+" if self.scale > 0 else "-"
        return f"{write_fraction(self.shift)} {sign} {root}" if self.shift else root if sign == "+" else sign + root


def _order(a: Value, b: Value) -> int:
    """Narrow both until they part, as unequal numbers must."""
    bits = 64
    while a != b:
        (a_low, a_high), (b_low, b_high) = (ends(x.bounds(bits) if isinstance(x, Root) else x) for x in (a, b))
        if a_high < b_low or b_high < a_low:
            return -1 if a_high < b_low else 1
        bits *= 2
    return 0
