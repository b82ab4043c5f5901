"""`estimate` simulates a chance or a mean, and says how far off the answer may be.

The margin is the longer arm of a score interval, so the same on either side. For a chance that is Wilson's interval,
which is sound at few hits or none: 0 hits in n runs give 0 ± 3.84/n. For a mean, the same formula has the variance of
the outcomes, and the distance between the extreme ones in place of 1. That comes to Student's interval over many runs,
and widens it where a few outcomes stand far from the rest. No run can show what an outcome that never came would add.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial, reduce

from oddly.analysis.ranges import ANY, Range
from oddly.analysis.survey import range_of_result
from oddly.base import OddlyError, budget
from oddly.engine.simulation.schedule import FEWEST_RUNS, Simulation
from oddly.engine.states import Env
from oddly.ir.graph import Graph
from oddly.maths.law import BYTES_PER_OUTCOME
from oddly.values import coercion
from oddly.values.arithmetic import keys_of_sum
from oddly.values.bounds import ends
from oddly.values.estimates import Estimated
from oddly.values.irrationals import Irrational, enclosed
from oddly.values.notation import brief
from oddly.values.value import NUMBERS, Map, Value, as_number

Z = 1.959964  # the normal law has 95% of its weight within so many standard deviations


def estimate(graph: Graph, env: Env, runs: Value, seed: Value, *, is_chance: bool) -> Value:
    count = None if runs is None else coercion.natural(runs, "`runs`")
    if count is not None and count < FEWEST_RUNS:
        raise OddlyError(f"An estimate needs at least {FEWEST_RUNS} runs, not {count}.")
    outcomes = Counter[Value]()
    for batch in Simulation(graph, env, seed).batches(count, in_order=False):
        outcomes.update(batch)
        budget().need_memory(len(outcomes) * BYTES_PER_OUTCOME, "Counting these outcomes")
    if not is_chance:
        return _mean(outcomes, partial(range_of_result, graph, env))
    hits, total = sum(n for x, n in outcomes.items() if coercion.verdict(x, "An event")), outcomes.total()
    chance = Fraction(hits, total)
    return Estimated(chance, _margin(Z, chance * (1 - chance), abs(1 - 2 * chance), 1, total), total, True)


def _margin(z: float, variance: Fraction, skew: Fraction, width: Fraction | int, runs: int) -> Fraction:
    """The result is the longer arm of Wilson's interval for outcomes that are `width` apart. Its centre is off the mean
    by a share of the `skew`, which is twice the distance from the mean to the middle of the outcomes.
    """
    if not width:
        return Fraction(0)
    pull = z * z / runs
    arm = pull * skew / width / 2 + math.sqrt(pull * (variance / width**2) + pull * pull / 4)
    return Fraction(arm / (1 + pull)) * width


def _student(freedom: int) -> float:
    """The result stands for `Z` where the variance is itself estimated. It is Fisher's series for Student's law."""
    return Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)


def _mean(outcomes: Mapping[Value, int], possible: Callable[[], Range]) -> Value:
    """The mean of maps is taken key by key. If all the outcomes are equal, those that are `possible` give the width."""
    if any(isinstance(x, Map) for x in outcomes):
        maps = [(Map() if x == 0 else coercion.mapping(x, "Beside maps, each outcome"), n) for x, n in outcomes.items()]
        keys = reduce(keys_of_sum, dict.fromkeys(tuple(x) for x, _ in maps))
        return Map((key, _mean(_field(maps, key), partial(_possible_field, possible, key))) for key in keys)
    numbers, runs = [(_number(x), n) for x, n in outcomes.items()], sum(outcomes.values())
    scale = max(x.denominator for x, _ in numbers)  # a power of two
    wholes = [(x.numerator * (scale // x.denominator), n) for x, n in numbers]
    mean, square = (Fraction(sum(x**power * n for x, n in wholes), runs * scale**power) for power in (1, 2))
    low, high = (Fraction(extreme(wholes)[0], scale) for extreme in (min, max))
    if low == high:
        if not ((held := possible()).numeric and math.isfinite(held.high - held.low)):
            message = (
                f"All {runs:,} runs gave {brief(next(iter(outcomes)))}, so they cannot tell how far off that may be."
            )
            raise OddlyError(message, "Ask for more `runs`, or estimate the chance of another outcome.")
        low, high = Fraction(held.low), Fraction(held.high)
    z = _student(runs - 1)
    margin = _margin(z, (square - mean * mean) * runs / (runs - 1), abs(low + high - 2 * mean), high - low, runs)
    return Estimated(mean, margin * Fraction(1 + z * z / runs), runs, False)


def _number(x: Value) -> int | Fraction:
    """An outcome that is not whole is rounded to a float, or many different denominators would be multiplied."""
    if type(x := as_number(x)) is int:
        return x
    if type(x) not in NUMBERS and not isinstance(x, Irrational):
        coercion.number(x, "For an estimate, each outcome")
    if type(x) is float:
        raise OddlyError(f"A run gave `{brief(x)}`, so the mean is not a number that can be estimated.")
    return Fraction(float(ends(enclosed(x))[0]))


def _field(maps: list[tuple[Map, int]], key: Value) -> Counter[Value]:
    counts = Counter[Value]()
    for outcome, count in maps:
        counts[outcome.get(key, 0)] += count
    return counts


def _possible_field(possible: Callable[[], Range], key: Value) -> Range:
    return dict(possible().fields or ()).get(key, ANY)
