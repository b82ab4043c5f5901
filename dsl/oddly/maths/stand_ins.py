"""A stand-in takes the place of a value that is not known yet, to find out whether a result is linear in that value.

Code runs as usual with it. Adding to it or scaling it gives another stand-in, and any other use raises `Inspected`. So
a result that comes out holds for whatever the value turns out to be. This serves the result of a recursive call that is
still being solved, the running totals of a game, the level of a walk, and the total in first-step equations.

    2 * (total + 3)    # with a stand-in for `total`, this has the factor 2 and the gain 6
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NoReturn

from oddly.maths.splits import Changes, RollHolder, substitute
from oddly.values.arithmetic import add, divide, multiply, subtract
from oddly.values.comparisons import RELATIONS, beside_infinity, compare
from oddly.values.value import Value, forced, kind


class Inspected(Exception):
    """The value behind a stand-in matters in some other way than by a fixed amount for each unit."""


@dataclass(unsafe_hash=True, repr=False)
class StandIn(RollHolder):
    """This is `gain` plus each unknown times its factor. The gain is `None` until some arithmetic has been done."""

    rank = 9
    factors: frozenset[tuple[Hashable, Value]]
    gain: Value
    is_number: bool

    @staticmethod
    def of(unknown: Hashable, gain: Value = None, *, is_number: bool = True) -> StandIn:
        return StandIn(frozenset([(unknown, 1)]), gain, is_number)

    @property
    def unknown(self) -> Value:
        """The result is the one unknown that this is, apart from its gain. Anything else counts as inspecting it."""
        (unknown, factor), *others = self.factors
        return unknown if factor == 1 and not others else self.force()

    @property
    def kind(self) -> str:  # type: ignore[override]
        return "number" if self.is_number else self.force()

    def force(self) -> NoReturn:
        raise Inspected

    def show(self) -> str:
        return "a number"

    def inner(self) -> tuple[Value]:
        return (self.gain,)

    def changed(self, changes: Changes) -> Value:
        return type(self)(self.factors, substitute(self.gain, changes), self.is_number)

    def operate(self, name: str, a: Value, b: Value) -> Value:
        other = b if a is self else a
        if type(other) is float and self.is_number:
            return beside_infinity(name, a, b)
        if kind(other) != "number" or type(other) is float:
            return NotImplemented
        if name in ("+", "-"):
            return self.combination([(a, 1), (b, 1 if name == "+" else -1)])
        if name in RELATIONS and not isinstance(difference := subtract(a, b), StandIn):
            return compare(name, difference, 0)
        if name == "^" and a is self and b in (0, 1):
            return self.combination([(self, 1)]) if b else 1
        if name == "*" or (name == "/" and a is self):
            # A card can be turned over, but an endless number is no fixed amount.
            number = forced(other) if isinstance(other, RollHolder) and not other.adds_up else other
            if not isinstance(number, RollHolder | float):
                return self.combination([(self, number if name == "*" else divide(1, number))])
        return self.force()

    def combination(self, terms: list[tuple[Value, Value]]) -> Value:
        """The result is the sum of these numbers and stand-ins, each times a known number."""
        factors: dict[Hashable, Value] = {}
        gain: Value = 0
        for term, times in terms:
            for unknown, factor in term.factors if isinstance(term, StandIn) else ():
                factors[unknown] = add(factors.get(unknown, 0), multiply(factor, times))
            known = (term.gain or 0) if isinstance(term, StandIn) else term
            gain = add(gain, known if times == 1 else multiply(known, times))
        left = frozenset(pair for pair in factors.items() if pair[1] != 0)
        return type(self)(left, gain, self.is_number) if left else gain
