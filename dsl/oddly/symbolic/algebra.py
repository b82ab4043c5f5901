"""The language's operations on formulas."""

from dataclasses import dataclass
from fractions import Fraction

from oddly.base import Unmet
from oddly.symbolic import facts
from oddly.symbolic.facts import SIGNS
from oddly.symbolic.formula import SYMBOLIC, Formula, Power, of_atom
from oddly.values.arithmetic import FIELD, multiply, power
from oddly.values.assumptions import Signs
from oddly.values.comparisons import RELATIONS, beside_infinity, equal, less
from oddly.values.value import TRUTHS, Special, Value, assume_nonzero


@dataclass(unsafe_hash=True, repr=False)
class Condition(Special):
    """That a formula has one of these signs."""

    kind = "truth"

    formula: Formula
    signs: Signs

    def settle(self) -> Value:
        return TRUTHS[facts.decide(self.formula, self.signs)]


@SYMBOLIC.of(*FIELD, *RELATIONS, "^")
def _operate(name: str, a: Value, b: Value) -> Value:
    if float in (type(a), type(b)):
        return beside_infinity(name, a, b)
    if not all(isinstance(x, int | Fraction | Formula) for x in (a, b)):
        return NotImplemented
    if name in RELATIONS:
        if isinstance(difference := a - b, Formula):
            return Condition(difference, SIGNS[name])
        return TRUTHS[RELATIONS[name](difference, 0)]
    if name == "^" and isinstance(b, Formula):
        return _to_the(a, b)
    if name == "^":
        assume_nonzero(a if type(b) is int and b < 0 else 1)
        return a**b if type(b) is int else NotImplemented
    assume_nonzero(b if name == "/" else 1)
    return FIELD[name](a, b)


def _to_the(base: Value, exponent: Formula) -> Value:
    line = exponent.linear()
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
