"""An endless count can be compared with a symbol, as in `P(geometric(p) > k)`.

The chances of a count obey a linear recurrence. So does the mean of `(count - k)^j` over the runs that reach k, as k
grows, and its first terms then give it as a formula in k. That is all it takes to split a count at a formula. The parts
below and above can be split again, and have means and variances.

A sum of a symbol's number of dice has no such recurrence, but a target near its top is a small one from that end.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

from oddly.base import OddlyError
from oddly.maths.endless.compositions import as_counts
from oddly.maths.endless.counts import Count, Top, shifted_moment
from oddly.maths.endless.polynomials import FARTHEST_TARGET, endless, split_at, stays_below
from oddly.maths.law import Law, Point, Table
from oddly.symbolic.facts import certainly
from oddly.symbolic.formula import Formula
from oddly.symbolic.recurrences import NoFormula, nth
from oddly.values.comparisons import less
from oddly.values.value import Value, ratio

LONGEST_RECURRENCE = 40
MOST_SPLITS = 12


def excess(count: Count, start: Value, order: int = 0) -> Value:
    """The excess over a `start` of 0 or more is the mean of `(count - start)^order`, with 0 where it is short."""
    if isinstance(count, Truncation):
        return ratio(count.weighed(start, order), count.chance)

    def from_number(k: int) -> Value:
        whole = shifted_moment(count, -k, order)
        return whole - sum(term * (n - k) ** order for n, term in enumerate(count.terms(k)))

    if type(start) is int:
        return from_number(start)
    if (size := count.least_order()) > LONGEST_RECURRENCE:
        raise NoFormula("These outcomes are too intricate for a formula.")
    return nth([from_number(k) for k in range(2 * size)], start)


class Truncation(Count):
    """A truncation keeps the runs in which a `whole` count is on one side of a `target`, and counts outwards from 0."""

    side: int

    def __init__(self, whole: Count, target: Value) -> None:
        self.whole, self.target, self.peelings = whole, target, whole.peelings + 1
        self.chance = self.weighed(0, 0)

    def weighed(self, start: Value, order: int) -> Value:
        """The result is this count's `excess` over `start`, times the chance of being on this side."""
        raise NotImplementedError

    def terms(self, count: int) -> Sequence[Value]:
        return [excess(self, k) - excess(self, k + 1) for k in range(count)]

    def moment(self, order: int) -> Value:
        return excess(self, 0, order)

    def beyond(self, start: int) -> tuple[Value, Count]:
        return excess(self, start), type(self)(self.whole, self.target + self.side * start)

    def order(self) -> int:
        raise OddlyError("Once it is compared with a symbol, this can only be averaged, or compared again.")


class Above(Truncation):
    """This side has the runs in which the count is at the target or above it."""

    side = 1

    def weighed(self, start: Value, order: int) -> Value:
        return excess(self.whole, self.target + start, order)


class Below(Truncation):
    side = -1

    def weighed(self, start: Value, order: int) -> Value:
        """The power of `end - 1 - whole` is averaged over all runs, and those that reach `end` are taken off."""
        if less(end := self.target - start, 0):
            return 0
        reaching = sum(math.comb(order, k) * excess(self.whole, end, k) for k in range(order + 1))
        return (-1) ** order * (shifted_moment(self.whole, 1 - end, order) - reaching)


class Shortfall(Count):
    """A shortfall counts how far the `whole` count is below its largest value."""

    def __init__(self, whole: Count, top: Top) -> None:
        self.whole, self.top, self.peelings = whole, top, whole.peelings + 1

    def terms(self, count: int) -> Sequence[Value]:
        return self.top.terms(count)

    def moment(self, order: int) -> Value:
        return (-1) ** order * shifted_moment(self.whole, -self.top.value, order)

    def from_top(self) -> Top:
        return Top(self.top.value, self.whole.terms)

    def order(self) -> int:
        return self.whole.order()


def is_far(target: Value) -> bool:
    """A target is far if it is a whole formula that may be too large to go through its values case by case."""
    return isinstance(target, Formula) and target.is_whole and not certainly(FARTHEST_TARGET + 1 - target, ">=")


def _largest(count: Count) -> Value:
    """The result is a formula that the count never passes, or `None` if none is known."""
    if isinstance(count, Below):
        return count.target - 1
    if isinstance(count, Above):
        return None if (largest := _largest(count.whole)) is None else largest - count.target
    return top.value if (top := count.from_top()) else None


@stays_below.register
def _stays_below(target: Formula, count: Count) -> bool:
    return (largest := _largest(count)) is not None and certainly(target - largest, ">")


@split_at.register
def _split_at(target: Formula, count: Count) -> Table | None:
    if not is_far(target) or count.peelings > MOST_SPLITS:
        return None
    if top := count.from_top():
        return None if is_far(top.value - target) else Point(endless(Shortfall(count, top), -1, top.value))
    if less(target, 0):
        return None
    with suppress(NoFormula):
        below, above = Below(count, target), Above(count, target)
        return Table.of([(endless(below, -1, target - 1), below.chance), (endless(above, 1, target), above.chance)])
    return None


def as_one_count(law: Law) -> Law:
    """A law that lists its first outcomes apart from the rest is made one count, or each would be a case."""
    counted = as_counts([table]) if law.lazy and len((table := law.table()).weights) > 1 else None
    return Point(endless(counted[2][0], counted[1], counted[0])) if counted else law
