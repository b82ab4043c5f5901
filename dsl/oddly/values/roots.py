"""Square roots of fractions, and all that `+ - * /` make of them, are held exactly.

Two roots are *alike* if their quotient is a fraction. Unlike roots are linearly independent over the fractions
(Besicovitch, 1940), so once like ones are gathered, a number has one form, and is a fraction only if no root is left.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import NoReturn

from oddly.base import OddlyError, Unmet, budget, cached, write_fraction
from oddly.values.arithmetic import FIELD, divide, multiply, numeric
from oddly.values.bounds import Enclosure, between, ends
from oddly.values.comparisons import RELATIONS, beside_infinity, less
from oddly.values.notation import brief
from oddly.values.value import TRUTHS, AbstractValue, Value, offer, tidy

BITS_BESIDE_BOUNDS = 400
LARGEST_POWER = 64
LARGEST_FACTOR = 200  # whose square is taken out from under a root
Terms = Iterable[tuple[int, Fraction]]  # whole numbers, each with the factor of its root


def sqrt(x: Value) -> Value:
    x = numeric(x, "The argument of `sqrt`")
    if less(x, 0):
        raise Unmet(f"A negative number has no square root, and this is {brief(x)}.")
    return x if type(x) is float else square_root(x)


def square_root(x: Value) -> Value:
    """The root is taken of a number that is known not to be negative."""
    if isinstance(x, Enclosure):
        bits = 16 + int(1 / (x.high - x.low)).bit_length()
        return between(_root_bounds(max(x.low, Fraction(0)), bits)[0], _root_bounds(x.high, bits)[1])
    if isinstance(x, AbstractValue):
        return square_root(x.force()) if (root := x.square_root()) is NotImplemented else root
    square, scale = x.numerator * x.denominator, Fraction(1, x.denominator)
    budget().need_seconds(square.bit_length() ** 2 * 1e-12, "This square root")
    for factor in range(2, min(math.isqrt(square), LARGEST_FACTOR) + 1):
        while square % (factor * factor) == 0:
            taken = factor
            while square % taken**4 == 0:  # the chances of many dice have it thousands of times
                taken *= taken
            square, scale = square // taken**2, scale * taken
    return _gathered([(square, scale)]) if square else 0


def enclosed(x: Value) -> Value:
    """A root, which Python cannot compare, gives way to narrow bounds. Any other number stays as it is."""
    return x.bounds(BITS_BESIDE_BOUNDS) if isinstance(x, Root) else x


def _root_bounds(x: Fraction, bits: int) -> tuple[Fraction, Fraction]:
    low = math.isqrt((x.numerator << 2 * bits) // x.denominator)
    return Fraction(low, 1 << bits), Fraction(low + 1, 1 << bits)


def _like(square: int, others: Iterable[int]) -> tuple[int, Fraction] | None:
    """If one of the `others` has a root like that of `square`, the pair is that one and the quotient of the roots."""
    budget().tick()
    for other in others:
        if (root := math.isqrt(square * other)) ** 2 == square * other:
            return other, Fraction(root, other)
    return None


def _gathered(terms: Terms, unlike: Terms = ()) -> Value:
    """The `terms` are added, like root to like root, to others that are known to be `unlike` each other."""
    factors = {1: Fraction(0), **dict(unlike)}
    for square, scale in terms:
        square, quotient = _like(square, factors) or (square, Fraction(1))
        factors[square] = factors.get(square, 0) + scale * quotient
    factors = {square: scale for square, scale in sorted(factors.items()) if scale}
    return Root(factors) if factors.keys() - {1} else tidy(factors.get(1, 0))


def _terms(x: Value) -> Terms:
    return x.terms.items() if isinstance(x, Root) else [(1, Fraction(x))]


def _product(a: Value, b: Value) -> Value:
    def term(x: int, y: int, scale: Fraction) -> tuple[int, Fraction]:
        return x * y // (common := math.gcd(x, y)) ** 2, scale * common

    return _gathered(term(x, y, f * g) for x, f in _terms(a) for y, g in _terms(b))


class Root(AbstractValue):
    """A root is irrational. `terms` maps each square to the factor of its root, and 1 to the rational part."""

    rank = 3

    def __init__(self, terms: dict[int, Fraction]) -> None:
        self.terms = terms

    @cached
    def signed_squares(self) -> frozenset[Fraction]:
        """Each term is squared and keeps its sign, which gives the same set however the number was written."""
        return frozenset(scale * abs(scale) * square for square, scale in self.terms.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Root) and self.signed_squares == other.signed_squares

    def __hash__(self) -> int:
        return hash(self.signed_squares)

    def bounds(self, bits: int) -> Enclosure:
        parts = (Enclosure(*_root_bounds(abs(x), bits)) * (1 if x > 0 else -1) for x in self.signed_squares)
        within: Enclosure = reduce(Enclosure.__add__, parts)
        return within

    def operate(self, name: str, *operands: Value) -> Value:
        if any(isinstance(x, Enclosure) for x in operands):
            return offer(name, *map(enclosed, operands))
        if float in map(type, operands):
            return beside_infinity(name, *operands)
        if not all(isinstance(x, int | Fraction | Root) for x in operands):
            return NotImplemented
        a, b = operands
        if name in RELATIONS:
            return TRUTHS[RELATIONS[name](_order(a, b), 0)]
        if name == "^" and type(b) is int and abs(b) <= LARGEST_POWER:
            product = reduce(multiply, [self] * abs(b), 1)
            return product if b >= 0 else divide(1, product)
        if name in ("+", "-"):
            return _gathered(((square, FIELD[name](0, scale)) for square, scale in _terms(b)), _terms(a))
        if name == "/":
            while isinstance(b, Root):
                a, b = _product(a, conjugate := b.conjugate()), _product(b, conjugate)
            if b == 0:
                raise OddlyError(f"Cannot divide {brief(a)} by zero.")
            return _product(a, 1 / Fraction(b))
        return _product(a, b) if name == "*" else NotImplemented

    def conjugate(self) -> "Root":
        """The conjugate of `u + v` is `u - v`, where `u` has only products of all the independent roots but the last.

        Their product is `u^2 - v^2`, in which that last root has gone.
        """
        fewer, products = [1], [1]
        for square in self.terms:
            if not _like(square, products):
                fewer, products = products, products + [square * x // math.gcd(square, x) ** 2 for x in products]
                budget().need_states(len(products) ** 2, "Dividing by this sum of roots", "terms")
        return Root({square: scale if _like(square, fewer) else -scale for square, scale in self.terms.items()})

    def rounded(self, rule: Callable[[Fraction], int]) -> Value:
        bits = 64
        while rule((within := self.bounds(bits)).low) != rule(within.high):
            bits *= 2
        return rule(within.low)

    def force(self) -> NoReturn:
        hint = "Square roots can be added, multiplied, divided, compared and rounded. Round this one first."
        raise OddlyError(f"{brief(self)} is not a fraction, and one is needed here.", hint)

    def sort_key(self) -> tuple[int, Fraction]:
        return 2, self.bounds(BITS_BESIDE_BOUNDS).low

    def show(self) -> str:
        return " + ".join(map(_written, self.terms, self.terms.values())).replace("+ -", "- ")


def _written(square: int, scale: Fraction) -> str:
    if square == 1:
        return write_fraction(scale)
    top, bottom = map(write_fraction, scale.as_integer_ratio())
    times = {"1": "", "-1": "-"}.get(top, f"{top}*")
    return f"{times}sqrt({write_fraction(square)})/{bottom}".removesuffix("/1")


def _order(a: Value, b: Value) -> int:
    """The result is the sign of `a - b`. Their bounds are narrowed until they part, as unequal numbers must."""
    bits = 64
    while a != b:
        (a_low, a_high), (b_low, b_high) = (ends(x.bounds(bits) if isinstance(x, Root) else x) for x in (a, b))
        if a_high < b_low or b_high < a_low:
            return -1 if a_high < b_low else 1
        bits *= 2
    return 0
