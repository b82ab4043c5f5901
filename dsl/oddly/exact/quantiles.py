"""This module finds the likeliest outcomes and the quantiles of a law, whose outcomes may be endless."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from oddly.base import NotExact, OddlyError, budget
from oddly.exact.endless.polynomials import EndlessNumber, peeled
from oddly.exact.law import Law, Table
from oddly.exact.splits import lazy_rolls_in, transform
from oddly.exact.summaries import Conditioned, chance, finished
from oddly.values import coercion
from oddly.values.bounds import Enclosure, Imprecise, NeedsExact
from oddly.values.comparisons import equal, less, outcome_order, sorting
from oddly.values.lists import larger, smaller
from oddly.values.notation import brief
from oddly.values.value import TRUE, TRUTHS, Value, assume_nonzero, is_symbolic, kind, ratio

DEEPEST_UNDIRECTED = 64  # outcomes that may lie anywhere can leave a quantile in doubt at every depth


def unfolded(table: Table, depth: int) -> Table:
    """The result is the table with the first `depth` values of each endless count written out."""

    seen = {lazy_roll.source for lazy_roll in table.lazy_rolls}

    def unfold(x: Value) -> Value:
        for lazy_roll in lazy_rolls_in([x]):
            if lazy_roll.source in seen:
                raise peeled(lazy_roll, depth)
        return x

    return transform(table, unfold)


def likeliest(table: Table, count: int, *, ties: bool = False) -> list[tuple[Value, Value]]:
    """The result has the `count` likeliest outcomes of a finished table with their chances, likeliest first.

    An endless table is unfolded until all the weight still folded is less than the chance of the last one chosen,
    so that nothing unseen can beat it.
    """
    depth = 8
    while True:
        opened = finished(unfolded(table, depth)) if table.lazy_rolls else table
        kept = Conditioned(opened)
        folded = {x: weight for x, weight in kept.weights.items() if opened.lazy_rolls and any(lazy_rolls_in([x]))}
        weights = {x: weight for x, weight in kept.weights.items() if x not in folded}
        if not all(type(weight) is int for weight in weights.values()):
            raise OddlyError("Which outcome is likeliest depends on a symbol.", "Fill it in with `subs` first.")
        doubt = sum(folded.values())
        ranked = sorted(weights, key=lambda x: (-weights[x], outcome_order(x)))
        if not folded or (len(ranked) >= count and weights[ranked[count - 1]] > doubt):
            break
        if depth > 64 and len(ranked) >= count and weights[ranked[count - 1]] <= kept.slack:
            raise Imprecise("The bounds are too wide to tell the likeliest outcomes.", "Ask for more digits.")
        depth *= 2
    floor = weights[ranked[min(count, len(ranked)) - 1]] - doubt - kept.slack
    exact = {x: Fraction(weights[x]) for x in ranked if weights[x] >= floor}
    for x in exact if folded else ():
        same = transform(Table(folded, 1), lambda y, x=x: TRUTHS[equal(x, y)])  # type: ignore[misc]
        exact[x] += Fraction(same.weights.get(TRUE, 0), same.total)
    ranked = sorted(exact, key=lambda x: (-exact[x], outcome_order(x)))
    if ties:
        if kept.slack and len(ranked) > 1 and exact[ranked[1]] + kept.slack >= exact[ranked[0]]:
            raise Imprecise("The bounds are too wide to tell the likeliest outcome.", "Leave out --digits.")
        count = sum(exact[x] == exact[ranked[0]] for x in ranked)
    return [(x, kept.share(exact[x]) if kept.slack else ratio(exact[x], kept.total)) for x in ranked[:count]]


def mode(law: Law) -> tuple[Value, ...]:
    table = finished(law)
    for abstract in table.abstract_values:
        if isinstance(abstract, Enclosure):  # different numbers may have the same bounds
            abstract.force()
    if (
        any(map(is_symbolic, table.abstract_values)) and not table.lazy_rolls
    ):  # different formulas may be the same number
        outcomes = list(Conditioned(table).weights)
        table = table.map(lambda x: next(y for y in outcomes if equal(x, y)))
    return tuple(sorting([x for x, _ in likeliest(table, 1, ties=True)], outcome_order))


def _numbers_without_symbols(table: Table) -> bool:
    shifts = [x.shift if isinstance(x, EndlessNumber) else x for x in Conditioned(table).weights]
    return table.plain_weights and all(kind(x) == "number" and not is_symbolic(x) for x in shifts)


def quantile(law: Law, level: Value) -> Value:
    """The result is the least outcome x for which the chance of x or less is at least `level`."""
    level = coercion.number(level, "The level of a quantile")
    if not 0 <= level <= 1:
        raise OddlyError(f"The level of a quantile must be between 0 and 1, not {brief(level)}.")
    table, depth = finished(law), 8
    if table.lazy_rolls and not _numbers_without_symbols(table):
        raise OddlyError("Endless outcomes have quantiles only if they are numbers, with no symbol in them.")
    while True:
        opened = finished(unfolded(table, depth)) if table.lazy_rolls else table
        kept = Conditioned(opened)
        forms = [x for x in kept.weights if opened.lazy_rolls and any(lazy_rolls_in([x]))]
        # Folded outcomes lie at or beyond their shift, so only what comes strictly between those is certain.
        low = reduce(larger, (x.shift for x in forms if x.direction() < 0), -math.inf)
        high = reduce(smaller, (x.shift for x in forms if x.direction() > 0), math.inf)
        at_an_open_end = (level == 0 and low != -math.inf) or (level == 1 and high != math.inf)
        if level == 0 and kept.unexplored:
            raise NeedsExact("The least outcome may be among the runs that were not explored.")
        anywhere = sum(kept.weights[x] for x in forms if not x.direction())
        if at_an_open_end or (anywhere and level in (0, 1)):
            raise OddlyError("These endless outcomes have no such quantile.")
        outcomes = sorting([x for x in kept.weights if x not in forms], outcome_order)
        if anywhere and depth > DEEPEST_UNDIRECTED:
            return _by_comparing(table, outcomes, level)
        passed = sum(weight for x, weight in kept.weights.items() if x in forms and x.direction() < 0)
        for x in outcomes:
            passed += kept.weights[x]
            if level == 0:  # the least outcome that is possible at all
                assume_nonzero(kept.weights[x])
            if not less(kept.share(passed), level):
                if not forms or (
                    less(low, x) and less(x, high) and less(kept.share(passed - kept.weights[x] + anywhere), level or 1)
                ):
                    return x
                break
        if not forms:
            raise Imprecise("The bounds are too wide to find this quantile.", "Ask for more digits.")
        budget().tick()
        depth *= 2


def _by_comparing(table: Table, outcomes: Sequence[Value], level: Value) -> Value:
    """Where counts both add and subtract, no unfolding may decide a quantile. It is then found from the chances of a
    few comparisons.
    """

    def reaches(x: Value) -> bool:
        return not less(chance(table, lambda y: TRUTHS[not less(x, y)]), level)

    first = bisect_left(outcomes, True, key=reaches)
    if first < len(outcomes) and less(chance(table, lambda y: TRUTHS[less(y, outcomes[first])]), level):
        return outcomes[first]
    raise NotExact("This quantile lies too far out among the endless outcomes to be found.")
