"""Differences and extremes of counts that have no closed form get proven bounds here, on their moments too.

Say that the chances of a count X are known from below, and that those bounds leave out the weight s. Whatever values
that weight belongs to, it adds at most `sqrt(s * E(Y^(2n)))` to the mean of X^n, where Y is any count that X never
passes. That is the inequality of Cauchy and Schwarz, for X^n and the share of each run that is left out.
"""

import math
from collections.abc import Mapping, Sequence

from oddly.base import cached, setting
from oddly.maths.convolution import convolve
from oddly.maths.endless.counts import Added, Count, Extreme
from oddly.maths.endless.poisson import NoClosedForm, Transcendental
from oddly.maths.endless.polynomials import cut_short
from oddly.maths.law import Lost, Table
from oddly.values.assumptions import has_symbols
from oddly.values.bounds import PRECISION, between, ends, over, precision
from oddly.values.irrationals import enclosed, square_root
from oddly.values.value import Value, ratio

SPARE_BITS = 32


def _can_be_bracketed(counts: Sequence[Count]) -> bool:
    """Bounds must be allowed, and no count may have a heavy tail, which an infinite moment gives away."""
    return precision() is not None and not has_symbols() and all(count.moment(2) != math.inf for count in counts)


def _from_below(count: Count) -> Table:
    """The result has whole weights, which are rounded down, and so add up to a little less than its total."""
    with setting(PRECISION, 2 * (precision() or 0) + SPARE_BITS):
        table = cut_short(count)
    return Table({x: weight for x, weight in table.weights.items() if type(x) is not Lost and weight}, table.total)


class Bracketed(Transcendental):
    """Each value has at least its weight among the `weights`, out of `total`, and they may share a further `slack`.

    The count is conditioned on being one of its values, which has this `chance`. It never passes the count `cap`.
    """

    def __init__(self, weights: Mapping[int, int], slack: int, total: int, cap: Count) -> None:
        self.weights, self.slack, self.total, self.cap = weights, slack, total, cap
        self.chance = self.share(sum(weights.values()))

    def share(self, weight: int) -> Value:
        return over(weight, weight + self.slack, self.total)

    def first_terms(self, count: int) -> Sequence[Value]:
        return [ratio(self.share(self.weights.get(k, 0)), self.chance) for k in range(count)]

    def moment(self, order: int) -> Value:
        known = ratio(sum(weight * k**order for k, weight in self.weights.items()), self.total)
        square = ends(enclosed(self.cap.moment(2 * order)))[1] * ratio(self.slack, self.total)
        return ratio(between(known, known + ends(enclosed(square_root(square)))[1]), self.chance)


def ahead_and_behind(up: Count, down: Count) -> list[tuple[Value, Count]] | None:
    """The result has `up - down` given that it is not negative, and `down - up - 1` likewise, each after its chance.

    It is `None` if they cannot be bracketed, or if one of those chances is too small to tell from 0.
    """
    if not _can_be_bracketed([up, down]):
        return None
    table = convolve([(_from_below(up), 1), (_from_below(down).map(lambda k: -k), 1)])
    slack = table.total - sum(table.weights.values())
    ahead = Bracketed({k: weight for k, weight in table.weights.items() if k >= 0}, slack, table.total, up)
    behind = Bracketed({-k - 1: weight for k, weight in table.weights.items() if k < 0}, slack, table.total, down)
    return [(ahead.chance, ahead), (behind.chance, behind)] if ahead.weights and behind.weights else None


class BracketedExtreme(Extreme):
    """This extreme has bounds on its moments, if they have no closed form and bounds will do."""

    def moment(self, order: int) -> Value:
        try:
            return super().moment(order)
        except NoClosedForm:
            if not _can_be_bracketed(self.parts()):
                raise
        return self.bracketed.moment(order)

    @cached
    def bracketed(self) -> Bracketed:
        table, cap = _from_below(self), Added([(count, 1, 1) for count in self.parts()])
        return Bracketed(table.weights, table.total - sum(table.weights.values()), table.total, cap)

    def parts(self) -> list[Count]:
        return [part for x in (self.a, self.b) for part in (x.parts() if isinstance(x, BracketedExtreme) else [x])]
