"""Dice that have a symbol for their sides, or are compared with one, are handled by their cumulative functions.

The chance of at most k is a polynomial in k between breakpoints. The largest of several dice multiplies these
functions, and a mean is a sum of polynomials over each stretch, which has a closed form.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cmp_to_key
from typing import NoReturn

from oddly.base import OddlyError, Unmet, Unsolved
from oddly.maths.dice import die_of
from oddly.maths.law import SYMBOLIC_LAWS, Law, Point, Table
from oddly.maths.splits import transform
from oddly.maths.sums import Sum, Uniform
from oddly.symbolic.facts import certainly, supposing_positive
from oddly.symbolic.formula import Formula, Symbol, at, of_atom
from oddly.symbolic.tails import as_one_count, is_far
from oddly.values.arithmetic import divide
from oddly.values.coercion import TRY_A_NUMBER
from oddly.values.comparisons import RELATIONS, compare, less
from oddly.values.operations import EXTREMES, Operation
from oddly.values.value import FALSE, TRUE, Value, is_whole_formula, tidy

MOST_STEPS = 40


class Cumulative(Law):
    """This law of whole numbers is given by `at_most(k)`, which is 0 below the `breaks` and 1 from the last of them."""

    summable = True

    def __init__(self, at_most: Callable[[Value], Value], breaks: Iterable[Value]) -> None:
        self.at_most, self.breaks = at_most, set(breaks)

    def table(self) -> NoReturn:
        raise Unsolved("This needs each face in turn, and the number of sides is a symbol.", TRY_A_NUMBER)

    def mean(self) -> Value:
        return tidy(_in_order(self.breaks)[0] + _total(lambda k: 1 - self.at_most(k), self.breaks))

    def variance(self) -> Value:
        square = _in_order(self.breaks)[0] ** 2 + _total(lambda k: (2 * k + 1) * (1 - self.at_most(k)), self.breaks)
        return tidy(square - self.mean() ** 2)

    def moved(self, sign: int, shift: Value) -> Cumulative:
        if sign > 0:
            return Cumulative(lambda k: self.at_most(k - shift), (x + shift for x in self.breaks))
        return Cumulative(lambda k: 1 - self.at_most(shift - k - 1), (shift - x for x in self.breaks))


@die_of.register
def _die_with(sides: Formula) -> Cumulative:
    if not sides.is_whole:
        raise OddlyError(f"`{sides.show()}` sides may not be a whole number.", "Write `symbol N in 1..inf`.")
    if less(sides, 1):
        raise Unmet("A die needs at least one side.")
    return _any_die(sides)


def _any_die(sides: Value) -> Cumulative:
    def at_most(k: Value) -> Value:
        if certainly(k, "<=") or (not certainly(k - sides, ">=") and less(k, 0)):
            return 0
        return 1 if certainly(k - sides, ">=") or less(sides, k) else divide(k, sides)

    return Cumulative(at_most, [0, sides])


def _whole(value: Value) -> bool:
    return type(value) is int or is_whole_formula(value)


def _cumulative(law: Law) -> Cumulative | None:
    if isinstance(law, Cumulative | Uniform):
        return law if isinstance(law, Cumulative) else _any_die(law.sides)
    if isinstance(law, Sum) and len(law.terms) == 1:
        [((part, sign), times)] = law.terms.items()
        if times == 1 and sign in (1, -1) and _whole(law.shift) and (inner := _cumulative(part)):
            return inner.moved(sign, law.shift)
    if not isinstance(law, Table):
        return None
    if law.origin:
        return _extreme(*law.origin)
    if len(law.weights) <= MOST_STEPS and all(map(_whole, law.weights)):
        return Cumulative(lambda k: sum(chance for x, chance in law.chances() if not less(k, x)), law.weights)
    return None


def _extreme(parts: Iterable[tuple[Law, Value]], largest: bool) -> Cumulative | None:
    converted = [(_cumulative(law), times) for law, times in parts]
    dice = [(law, times) for law, times in converted if law and type(times) is int]
    if len(dice) < len(converted):
        return None

    def at_most(k: Value) -> Value:
        if largest:
            return math.prod(law.at_most(k) ** times for law, times in dice)
        return 1 - math.prod((1 - law.at_most(k)) ** times for law, times in dice)

    return Cumulative(at_most, (x for law, _ in dice for x in law.breaks))


def _has_symbol(law: Law) -> bool:
    if isinstance(law, Sum):
        return isinstance(law.shift, Formula) or any(_has_symbol(part) for part, _ in law.terms)
    return isinstance(law, Cumulative) or (isinstance(law, Point) and isinstance(law.value, Formula))


@SYMBOLIC_LAWS.of(*RELATIONS, *EXTREMES.values())
def _closed_form(row: Operation, parts: Sequence[tuple[Law, Value]]) -> Law | None:
    """A comparison or an extreme of summable laws has a closed form, if a symbol is among their sides or targets."""
    if not any(_has_symbol(law) for law, _ in parts) or all(isinstance(law, Point) for law, _ in parts):
        return None
    if row.largest is not None:
        return _extreme(parts, row.largest)
    name, ((left, _), (right, _)) = row.name, parts
    if isinstance(left, Point):
        name, left, right = row.mirror, right, left
    if isinstance(target := right, Point) and is_far(target.value) and (whole := as_one_count(left)) is not left:
        return transform(whole, lambda x: compare(name, x, target.value))
    a, b = _cumulative(left), _cumulative(right)
    if not a or not (b or (isinstance(right, Point) and type(right.value) is Fraction)):
        return None

    def short_by(gap: int) -> Value:
        """This is the chance that the left is less than the right if `gap` is 1, or is no more if `gap` is 0."""
        if isinstance(right, Point):
            return a.at_most(right.value - gap if b else math.floor(right.value))
        assert b
        breaks = {x - back for x in a.breaks | b.breaks for back in (0, 1)}
        return _total(lambda k: (b.at_most(k + 1) - b.at_most(k)) * a.at_most(k + 1 - gap), breaks)

    chance = short_by(0) - short_by(1) if name in ("==", "!=") else short_by(name in ("<", ">="))
    chance = tidy(chance if name in ("<", "<=", "==") else 1 - chance)
    return Table.of([(FALSE, 1 - chance), (TRUE, chance)])


def _in_order(breaks: set[Value]) -> list[Value]:
    def order(a: Value, b: Value) -> int:
        return -1 if certainly(a - b, "<=") else 1 if certainly(a - b, ">=") or less(b, a) else -1

    return sorted(sorted(breaks, key=repr), key=cmp_to_key(order))


def _total(term: Callable[[Value], Value], breaks: set[Value]) -> Value:
    """`term(k)` is summed from the least of the `breaks` up to, but not including, the largest."""
    ends, total = _in_order(breaks), 0
    for start, stop in itertools.pairwise(ends):
        if certainly(stop - start, "<="):
            continue
        symbol = Symbol("k", (start, stop - 1))
        # An empty stretch adds 0 whatever the polynomial, so here it may be taken to be not empty.
        with supposing_positive(stop - start):
            polynomial = term(of_atom(symbol))
        total += _sum_of(polynomial, symbol, start, stop)
    return total


def _sum_of(polynomial: Value, k: Symbol, start: Value, stop: Value) -> Value:
    """A polynomial in `k` is summed from `start` up to `stop` by Newton's series, in which its j-th difference at
    `start` is taken comb(stop - start, j + 1) times.
    """
    total, times, done = 0, stop - start, 1
    while polynomial != 0:
        total += at(polynomial, k, start) * times
        polynomial = at(polynomial, k, of_atom(k) + 1) - polynomial
        times, done = divide(times * (stop - start - done), done + 1), done + 1
    return total
