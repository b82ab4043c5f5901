"""The language's arithmetic and comparisons are extended to formulas here."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import starmap
from typing import Any, cast

from oddly.base import OddlyError, Unmet
from oddly.symbolic import facts
from oddly.symbolic.facts import SIGNS
from oddly.symbolic.formula import SYMBOLIC, Atom, Exponential, Formula, Power, Radical, of_atom, of_irrational
from oddly.values.arithmetic import FIELD, multiply, power
from oddly.values.assumptions import Signs
from oddly.values.comparisons import RELATIONS, beside_infinity, compare, equal, less
from oddly.values.irrationals import Irrational, exp, square_root
from oddly.values.value import TRUTHS, AbstractValue, Value, assume_nonzero, ratio


@dataclass(unsafe_hash=True, repr=False)
class Condition(AbstractValue):
    """A condition says that its `formula` has one of its `signs`. Forcing it may split the case at hand."""

    kind = "truth"

    formula: Formula
    signs: Signs

    def force(self) -> Value:
        return TRUTHS[facts.decide(self.formula, self.signs)]


@SYMBOLIC.of(*FIELD, *RELATIONS, "^")
def _operate(name: str, a: Value, b: Value) -> Value:
    if float in (type(a), type(b)):
        return beside_infinity(name, a, b)
    a, b = (of_irrational(x) if isinstance(x, Irrational) else x for x in (a, b))
    if not all(isinstance(x, int | Fraction | Formula) for x in (a, b)):
        return NotImplemented
    if name in RELATIONS:
        if isinstance(difference := _roots_reduced(a - b), Formula):
            return Condition(difference, SIGNS[name])
        return compare(name, difference, 0)
    if name == "^" and isinstance(b, Formula):
        return _to_the(a, b)
    if name == "^":
        assume_nonzero(a if type(b) is int and b < 0 else 1)
        return _roots_reduced(a**b) if type(b) is int else NotImplemented
    assume_nonzero(b if name == "/" else 1)
    return _roots_reduced(FIELD[name](a, b))


def _roots_reduced(value: Value) -> Value:
    """A polynomial takes a root for one more symbol, so its even powers are replaced here by those of its square.

    If no symbol is left, the result is a number.
    """
    if not isinstance(value, Formula) or {Radical, Exponential}.isdisjoint(map(type, value.atoms)):
        return value

    def raised(atom: Atom, n: int) -> Value:
        return atom.square ** (n // 2) * of_atom(atom) ** (n % 2) if isinstance(atom, Radical) else of_atom(atom) ** n

    top, bottom = (
        sum(math.prod(starmap(raised, atoms), start=factor) for factor, atoms in value.terms(polynomial))
        for polynomial in (value.top, value.bottom)
    )
    if isinstance(value := ratio(top, bottom), Formula) and not value.symbols():
        return value.with_values(lambda atom: (exp if isinstance(atom, Exponential) else square_root)(*cast(Any, atom)))
    return value


def _to_the(base: Value, exponent: Formula) -> Value:
    line = exponent.linear()
    if real := next((symbol for symbol in exponent.symbols() if not symbol.within), None):
        hint = f"Declare it with a range: `symbol {real.name} in 0..inf`."
        raise OddlyError(f"An exponent must be whole, and the symbol `{real.name}` is any real number.", hint)
    if line is None or not exponent.is_whole:
        return NotImplemented
    if base == 0:
        if less(exponent, 0):
            raise Unmet("A negative power of 0 divides by zero.")
        return int(equal(exponent, 0))
    result = power(base, line[0])
    for symbol, times in line[1].items():
        if (raised := power(base, times)) != 1:
            result = multiply(result, of_atom(Power(raised, symbol)))
    return result
