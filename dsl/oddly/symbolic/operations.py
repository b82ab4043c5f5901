"""The language's operations on formulas."""

from __future__ import annotations

from fractions import Fraction

from oddly.errors import OddlyError, Unmet
from oddly.symbolic import facts
from oddly.symbolic.facts import SIGNS, Signs
from oddly.symbolic.formula import Formula, Power, Radical, of_atom
from oddly.symbolic.sides import any_die
from oddly.values.arithmetic import add, multiply, power, subtract
from oddly.values.comparing import RELATIONS, equal, less
from oddly.values.model import TRUTHS, Special, Value


class Condition(Special):
    """That a formula has one of these signs."""

    kind = "truth"
    rank = 3

    def __init__(self, formula: Formula, signs: Signs) -> None:
        self.formula, self.signs = formula, signs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Condition) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.formula, self.signs))

    def settle(self) -> Value:
        return TRUTHS[facts.decide(self.formula, self.signs)]


def operate(formula: Formula, name: str, operands: tuple[Value, ...]) -> Value:
    match name, *operands:
        case "whole", _:
            return formula.is_whole
        case "repeats" | "round", *_:
            return formula if formula.is_whole else NotImplemented
        case "weight", _:
            return formula
        case "nonzero", _:
            return facts.assume_nonzero(formula)
        case "root", _:
            return of_atom(Radical(formula))
        case "die", _:
            if not formula.is_whole:
                raise OddlyError(f"`{formula.show()}` sides may not be a whole number.", "Write `symbol N in 1..inf`.")
            if less(formula, 1):
                raise Unmet("A die needs at least one side.")
            return any_die(formula)
        case _, a, b if name in ("+", "-") and float in (type(a), type(b)):
            return (add if name == "+" else subtract)(*(0 if x is formula else x for x in operands))
        case _, int() | Fraction() | Formula() as a, int() | Fraction() | Formula() as b:
            return _binary(name, a, b)
    return NotImplemented


def _binary(name: str, a: Value, b: Value) -> Value:
    if name in RELATIONS:
        difference = a - b
        return (
            Condition(difference, SIGNS[name])
            if isinstance(difference, Formula)
            else TRUTHS[RELATIONS[name](difference, 0)]
        )
    if name == "^" and isinstance(b, Formula):
        return _to_the(a, b)
    divisor = b if name == "/" else a if name == "^" and b < 0 else None
    if isinstance(divisor, Formula):
        facts.assume_nonzero(divisor)
    if name == "^":
        return a**b if type(b) is int else NotImplemented
    return (
        a + b
        if name == "+"
        else a - b
        if name == "-"
        else a * b
        if name == "*"
        else a / b
        if name == "/"
        else NotImplemented
    )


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
