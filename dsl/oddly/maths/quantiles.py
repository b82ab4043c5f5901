"""This module finds the likeliest outcomes and the quantiles of a law, whose outcomes may be endless."""

import math
from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import takewhile

from oddly.base import NotExact, OddlyError, budget, setting
from oddly.maths.endless.compositions import as_counts
from oddly.maths.endless.counts import ROUGH_TAILS, Count, all_fractions, is_far
from oddly.maths.endless.polynomials import EndlessNumber, has_short_counts, peeled
from oddly.maths.law import Law, Table, Weight, in_parts
from oddly.maths.splits import lazy_rolls_in, transform
from oddly.maths.summaries import Conditioned, chance, finished
from oddly.values import coercion
from oddly.values.bounds import Enclosure, Imprecise, NeedsExact, over
from oddly.values.comparisons import compare, equal, less, outcome_order, sorting
from oddly.values.lists import larger, smaller
from oddly.values.notation import brief
from oddly.values.value import TRUE, TRUTHS, Value, assume_nonzero, common_step, is_symbolic, kind, ratio, tidy

DEEPEST_QUANTILE = 64  # values of a count that are written out, before a quantile is searched for instead
ROUGH_BITS = 128


class HeavyTail(NotExact):
    """The chance of the outcomes that are not yet listed falls too slowly to rule them out as the likeliest."""


def unfolded(table: Table, depth: int) -> Table:
    """The result is the table with the first `depth` values of each endless count written out."""

    def unfold(counts: set[Count], x: Value) -> Value:
        for lazy_roll in lazy_rolls_in([x]):
            if lazy_roll.source in counts:
                raise peeled(lazy_roll, depth)
        return x

    if signed := {lazy_roll.source for lazy_roll in table.lazy_rolls if lazy_roll.source.signed}:
        table = transform(table, partial(unfold, signed))  # which may leave counts that go one way
    return transform(table, partial(unfold, {lazy_roll.source for lazy_roll in table.lazy_rolls}))


def likeliest(table: Table, count: int, *, ties: bool = False) -> list[tuple[Value, Value]]:
    """The result has the `count` likeliest outcomes of a finished table with their chances, likeliest first.

    An endless table is unfolded until the most that the folded weight could give to any one outcome is less than the
    chance of the last one chosen, so that nothing unseen can beat it.
    """
    depth, leaders, earlier = 8, list[Value](), 0
    while True:
        opened = finished(unfolded(table, depth)) if table.lazy_rolls else table
        kept = Conditioned(opened)
        folded = {x: weight for x, weight in kept.weights.items() if opened.lazy_rolls and any(lazy_rolls_in([x]))}
        weights = {x: weight for x, weight in kept.weights.items() if x not in folded}
        if not Table(weights, 1).numeric_weights:
            raise OddlyError("Which outcome is likeliest depends on a symbol.", "Fill it in with `subs` first.")
        doubt = sum(weight * _peak(x, depth) for x, weight in folded.items())
        ranked = _ranked(weights)
        if not folded or (len(ranked) >= count and weights[ranked[count - 1]] > doubt):
            break
        if depth > 64 and len(ranked) >= count and weights[ranked[count - 1]] <= kept.slack:
            raise Imprecise("The bounds are too wide to tell the likeliest outcomes.", "Ask for more digits.")
        if len(ranked) > 2 * count and (narrowed := _far_contenders(table, count, depth)):
            return likeliest(narrowed, count, ties=ties)
        rest = ratio(doubt, kept.total)
        is_slow = is_far(depth) and 4 * earlier < 16 * rest < 15 * earlier  # as a power falls, when the depth doubles
        if is_slow and leaders == ranked[:count] and _has_no_order(table):
            raise HeavyTail("These endless outcomes thin out too slowly to prove which are the likeliest.")
        depth, leaders, earlier = 2 * depth, ranked[:count], rest
    floor = weights[ranked[min(count, len(ranked)) - 1]] - doubt - kept.slack
    exact = {x: weights[x] for x in takewhile(lambda x: weights[x] >= floor, ranked)}
    low, high = _gap(folded) if all(isinstance(x, EndlessNumber) and x.direction() for x in folded) else (0, 0)
    for x in (x for x in exact if folded and not (type(x) is int and low < x < high)):
        same = transform(Table(folded, 1), lambda y, x=x: TRUTHS[equal(x, y)])  # type: ignore[misc]
        exact[x] += ratio(same.weights.get(TRUE, 0), same.total)
    ranked = _ranked(exact)
    if ties:
        if kept.slack and len(ranked) > 1 and exact[ranked[1]] + kept.slack >= exact[ranked[0]]:
            raise Imprecise("The bounds are too wide to tell the likeliest outcome.", "Leave out --digits.")
        count = sum(exact[x] >= exact[ranked[0]] for x in ranked)
    return [(x, kept.share(exact[x]) if kept.slack else ratio(exact[x], kept.total)) for x in ranked[:count]]


def _has_no_order(table: Table) -> bool:
    """Only a count with no linear recurrence can have a tail that falls as slowly as a power does."""
    with suppress(NotExact):
        return not all(lazy_roll.source.order() for lazy_roll in table.lazy_rolls)
    return True


def earliest(table: Table, count: int) -> list[tuple[Value, Value]]:
    """The result has the first `count` outcomes that unfolding an endless table gives, each with its whole chance."""
    depth, plain = count, list[Value]()
    while len(plain) < count:
        plain = [x for x in Conditioned(unfolded(table, depth)).in_order() if not any(lazy_rolls_in([x]))]
        depth *= 2
    return [(x, chance(table, partial(compare, "==", x))) for x in plain[:count]]


def _ranked(weights: dict[Value, Weight]) -> list[Value]:
    """The heaviest outcomes come first, and those that tie keep their usual order."""
    return sorted(sorted(weights, key=outcome_order), key=weights.__getitem__, reverse=True)


def _peak(folded: Value, depth: int) -> int | Fraction:
    """The result is a chance that no one value of an outcome exceeds, once so many of them have been unfolded."""
    if not isinstance(folded, EndlessNumber) or len(lazy_rolls := folded.inner()) > 1:
        return 1
    count: Count = lazy_rolls[0].source
    return min(count.generating.peak(), Fraction(1)) if count.jumps_to(depth) else 1


def _far_contenders(table: Table, count: int, depth: int) -> Table | None:
    """If the outcomes are those of one count that jumps, the result has only those that may be among the likeliest."""
    kept = Conditioned(table)
    if kept.slack or not is_far(depth) or not (line := as_counts([Table(kept.weights, kept.total)])):
        return None
    start, step, [whole] = line
    if not whole.jumps_to(depth) or sum(term != 0 for term in whole.terms(depth)) < count:
        return None
    from oddly.maths.endless.peaks import contenders

    chances = contenders(whole, count, depth)
    return Table.of((tidy(start + step * k), chance) for k, chance in chances.items())  # they add up to less than 1


def _gap(folded: Collection[EndlessNumber]) -> tuple[Value, Value]:
    """Folded outcomes that go one way lie at or beyond their shift, so none lies strictly between these two numbers."""
    low = reduce(larger, (x.shift for x in folded if x.direction() < 0), -math.inf)
    return low, reduce(smaller, (x.shift for x in folded if x.direction() > 0), math.inf)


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
    return table.numeric_weights and all(kind(x) == "number" and not is_symbolic(x) for x in shifts)


def quantile(law: Law, level: Value) -> Value:
    """The result is the least outcome x for which the chance of x or less is at least `level`."""
    level = coercion.number(level, "The level of a quantile")
    if not 0 <= level <= 1:
        raise OddlyError(f"The level of a quantile must be between 0 and 1, not {brief(level)}.")
    if 0 < level < 1 and has_short_counts(table := law.table()) and _step_of(table):
        return _by_bisection(table, level)
    table, depth = finished(law), 8
    if table.lazy_rolls and not _numbers_without_symbols(table):
        raise OddlyError("Endless outcomes have quantiles only if they are numbers, with no symbol in them.")
    while True:
        opened = finished(unfolded(table, depth)) if table.lazy_rolls else table
        kept = Conditioned(opened)
        forms = [x for x in kept.weights if opened.lazy_rolls and any(lazy_rolls_in([x]))]
        low, high = _gap(forms)
        at_an_open_end = (level == 0 and low != -math.inf) or (level == 1 and high != math.inf)
        if level == 0 and kept.unexplored:
            raise NeedsExact("The least outcome may be among the runs that were not explored.")
        anywhere = sum(kept.weights[x] for x in forms if not x.direction())
        if at_an_open_end or (anywhere and level in (0, 1)):
            raise OddlyError("These endless outcomes have no such quantile.")
        if depth > DEEPEST_QUANTILE and 0 < level < 1:
            return _by_bisection(table, level)
        outcomes = sorting([x for x in kept.weights if x not in forms], outcome_order)
        passed = sum(weight for x, weight in kept.weights.items() if x in forms and x.direction() < 0)
        needed = math.ceil(level * kept.total) - kept.slack if kept.plain else None
        for x in outcomes:
            passed += kept.weights[x]
            if needed is not None and passed < needed:  # this is seen without the long division of a share
                continue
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


def _step_of(table: Table) -> Fraction | None:
    """Every finite outcome is a whole multiple of the step. There is none unless all are made of fractions."""
    outcomes = [x for x in Conditioned(table).weights if type(x) is not float]
    numbers = [n for x in outcomes for n in ([x.shift, *x.factors.values()] if isinstance(x, EndlessNumber) else [x])]
    return common_step(numbers) if table.numeric_weights and all_fractions(numbers) else None


def _by_bisection(table: Table, level: Value) -> Value:
    """A quantile that lies far out is found from the chances of a few comparisons, for a level between 0 and 1.

    The chance of x or less grows only at an outcome, so the quantile is the least multiple of the outcomes' step at
    which it reaches the level. Bounds on far tails settle nearly every comparison, and exact tails settle the rest.
    """
    if not (step := _step_of(table)):
        raise NotExact("This quantile lies too far out among the endless outcomes to be found.")
    rough = Table.of(
        (x, over(share := in_parts(weight, table.total, ROUGH_BITS), share + 1, 1 << ROUGH_BITS))
        for x, weight in table.weights.items()
    )

    def reaches(x: Value, relation: str = "<=") -> bool:
        def is_enough(law: Table) -> bool:
            return not less(chance(law, lambda y: compare(relation, y, tidy(x))), level)

        with suppress(Imprecise), setting(ROUGH_TAILS, ROUGH_BITS):
            return is_enough(rough)
        return is_enough(table)

    if reaches(-math.inf):
        return -math.inf
    if not reaches(math.inf, "<"):
        return math.inf
    low, high = -1, 1
    while reaches(low * step):
        low, high = 2 * low, low
    while not reaches(high * step):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reaches(middle * step) else (middle, high)
    return tidy(high * step)
