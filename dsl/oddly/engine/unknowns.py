"""While a recursion is being solved, the weight of each call is an unknown, and so may its result be."""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from typing import Any, NoReturn

from oddly.maths.endless.polynomials import endless_number
from oddly.maths.law import LazyRoll, Unknown, Weight
from oddly.maths.stand_ins import Inspected
from oddly.values.value import Value

MOST_TERMS = 100_000
Unknowns = tuple[int, ...]


class Unsolvable(Exception):
    """The cycle is not of the shape being tried."""


class Polynomial(Unknown):
    """This weight maps products of unknowns, each in order, to their coefficients."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Unknowns, Weight]) -> None:
        self.terms = terms

    def __add__(self, other: Any) -> Polynomial:
        total = dict(self.terms)
        for unknowns, weight in terms_of(other).items():
            total[unknowns] = total.get(unknowns, 0) + weight
        return Polynomial(total)

    def __mul__(self, other: Any) -> Polynomial:
        if not isinstance(other, Polynomial):
            return Polynomial({unknowns: weight * other for unknowns, weight in self.terms.items()})
        if len(self.terms) * len(other.terms) > MOST_TERMS:
            raise Unsolvable
        total: dict[Unknowns, Weight] = {}
        for (a, x), (b, y) in product(self.terms.items(), other.terms.items()):
            unknowns = tuple(sorted(a + b))
            total[unknowns] = total.get(unknowns, 0) + x * y
        return Polynomial(total)

    def __truediv__(self, other: Any) -> Polynomial:
        return self * Fraction(1, other) if type(other) is int else self - other

    def __sub__(self, other: Any) -> NoReturn:
        raise Unsolvable

    __radd__, __rmul__, __rtruediv__, __rsub__ = __add__, __mul__, __sub__, __sub__


def terms_of(weight: Weight) -> dict[Unknowns, Weight]:
    return weight.terms if isinstance(weight, Polynomial) else {(): weight} if weight != 0 else {}


def unknown(number: int) -> Polynomial:
    return Polynomial({(number,): 1})


class Pending:
    """This is the source of a lazy roll that stands for what one call returns. It can only be added and scaled."""

    def __init__(self, call: int) -> None:
        self.call = call

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("__") else Inspected


def pending(call: int) -> Value:
    return endless_number([((LazyRoll(Pending(call)),), 1)])
