"""The tail of an outcome is the chance of getting at least that, or at most that."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import accumulate
from typing import Any

from oddly.results.bounds import Bounds, as_bounds, as_enclosure, ends
from oddly.results.distribution import DistributionData, has_formulas, weights_of
from oddly.values.bounds import between

AT_LEAST, AT_MOST = TAILS = "at least", "at most"


def tails(chances: Mapping[Any, Any], outcomes: Iterable[Any], tail: str) -> list[Any]:
    """The list has the tail of each of the `outcomes`, by the `chances` of numbers, which need not include them all."""
    if isinstance(chances, DistributionData) and (not chances.finite or has_formulas(chances)):
        return list(map(chances.at_least if tail == AT_LEAST else chances.at_most, outcomes))
    if isinstance(chances, DistributionData):
        kept = weights_of(chances)
        return [as_bounds(kept.share(inside)) for inside, _ in _divided(kept.weights, outcomes, tail)]
    # Bounds may leave out outcomes that were never explored, so only what is surely outside limits a tail.
    surely = {outcome: ends(chance)[0] for outcome, chance in chances.items()}
    return [as_bounds(between(inside, 1 - outside)) for inside, outside in _divided(surely, outcomes, tail)]


def chance_left(chances: Iterable[Any]) -> Any:
    """The chance of all other outcomes is never negative, though the upper bounds of these may add up to over 1."""
    left = as_bounds(1 - sum(map(as_enclosure, chances)))
    return as_bounds(between(max(left.low, Fraction(0)), left.high)) if isinstance(left, Bounds) else left


def _divided(weights: Mapping[Any, Any], outcomes: Iterable[Any], tail: str) -> list[tuple[Any, Any]]:
    """Each outcome gets a pair: the weight in its tail, and the weight outside it."""
    order = sorted(weights)
    sums = list(accumulate((weights[x] for x in order), initial=0))
    lower = [sums[(bisect_left if tail == AT_LEAST else bisect_right)(order, x)] for x in outcomes]
    return [(sums[-1] - low, low) if tail == AT_LEAST else (low, sums[-1] - low) for low in lower]
