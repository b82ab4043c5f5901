"""The tail of an outcome is the chance of getting at least that, or at most that."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import accumulate, chain
from typing import Any

from oddly.results.bounds import Bounds, as_bounds, as_enclosure
from oddly.results.distribution import DistributionData, has_formulas, weights_of
from oddly.values.bounds import Enclosure, between, ends
from oddly.values.irrationals import Irrational, enclosed

AT_LEAST, AT_MOST = TAILS = "at least", "at most"
EXACT = {int, Fraction, Irrational}


def tails(
    chances: Mapping[Any, Any], outcomes: Iterable[Any], tail: str, head: Mapping[Any, Any] | None = None
) -> list[Any]:
    """The list has the tail of each of the `outcomes`, by the `chances` of numbers, which need not include them all.

    If they are endless, it saves time to give those that are known, as their `head`.
    """
    if isinstance(chances, DistributionData) and (not chances.finite or has_formulas(chances)):
        ask, outcomes = cache(chances.at_least if tail == AT_LEAST else chances.at_most), list(outcomes)
        known = {x: as_enclosure(chance) for x, chance in (head or {}).items()}
        if known and {*map(type, outcomes)} <= {int, Fraction} and {*map(type, known.values())} <= EXACT:
            found = dict(_stepped(sorted(outcomes, reverse=tail == AT_MOST), known, lambda x: as_enclosure(ask(x))))
            return [as_bounds(found[x]) for x in outcomes]
        return list(map(ask, outcomes))
    if isinstance(chances, DistributionData):
        kept = weights_of(chances)
        return [as_bounds(kept.share(inside)) for inside, _ in _divided(kept.weights, outcomes, tail)]
    amounts = {as_enclosure(outcome): as_enclosure(chance) for outcome, chance in chances.items()}
    if {*map(type, amounts.values())} <= EXACT and sum(amounts.values()) == 1:
        return [as_bounds(inside) for inside, _ in _divided(amounts, outcomes, tail)]
    # Bounds may leave out outcomes that were never explored, so only what is surely outside limits a tail.
    surely = {outcome: ends(enclosed(chance))[0] for outcome, chance in amounts.items()}
    return [as_bounds(between(inside, 1 - outside)) for inside, outside in _divided(surely, outcomes, tail)]


def _stepped(outcomes: list[Any], head: Mapping[Any, Any], ask: Callable[[Any], Any]) -> Iterator[tuple[Any, Any]]:
    """Each outcome is paired with its tail, from the largest tail down.

    If the tails at both ends differ by just the chances in the `head`, nothing else lies between, and the others follow
    by subtraction. Otherwise each half is tried.
    """
    first, last = ask(outcomes[0]), ask(outcomes[-1])
    passed = list(accumulate((head.get(x, 0) for x in outcomes[:-1]), initial=0))
    if len(outcomes) <= 2:
        yield from zip(outcomes, (first, last))
    elif Enclosure not in (type(first), type(last)) and first - last == passed[-1]:
        yield from zip(outcomes, (first - chance for chance in passed))
    else:
        half = len(outcomes) // 2
        yield from chain(_stepped(outcomes[: half + 1], head, ask), _stepped(outcomes[half:], head, ask))


def chance_left(chances: Iterable[Any]) -> Any:
    """The chance of all other outcomes is never negative, though the upper bounds of these may add up to over 1."""
    left = as_bounds(1 - sum(map(as_enclosure, chances)))
    return as_bounds(between(max(left.low, Fraction(0)), left.high)) if isinstance(left, Bounds) else left


def _divided(weights: Mapping[Any, Any], outcomes: Iterable[Any], tail: str) -> list[tuple[Any, Any]]:
    """Each outcome gets a pair: the weight in its tail, and the weight outside it."""
    order = sorted(weights)
    sums = list(accumulate((weights[x] for x in order), initial=0))
    lower = [sums[(bisect_left if tail == AT_LEAST else bisect_right)(order, as_enclosure(x))] for x in outcomes]
    return [(sums[-1] - low, low) if tail == AT_LEAST else (low, sums[-1] - low) for low in lower]
