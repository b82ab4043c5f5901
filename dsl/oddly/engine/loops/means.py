"""States can merge if they differ only in variables whose means are all that is wanted."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from oddly.base import NotExact
from oddly.engine.frontier import Frontier
from oddly.engine.states import Particle, State
from oddly.engine.steps import CompiledStep
from oddly.maths.endless.polynomials import EndlessNumber
from oddly.maths.law import Weights
from oddly.maths.splits import Drawer
from oddly.maths.summaries import SLACK
from oddly.values.irrationals import Irrational
from oddly.values.value import Value, ratio


def with_means(frontier: Frontier, step: CompiledStep, entries: list[Particle]) -> list[Particle]:
    """States that differ only in averaged variables become one, which has their means. This is skipped if any weight
    has been rounded.
    """
    slots = [n for n, name in enumerate(step.live) if name in frontier.routine.graph.averaged]
    rounded = any(way in bucket for bucket in frontier.out.over.values() for way in SLACK)
    if rounded or frontier.stops:
        return entries
    plain = [(_without_rolls(state, slots, frontier.drawer), weight, total) for state, weight, total in entries]
    if not all(isinstance(state[n], int | Fraction | Irrational) for state, _, _ in plain for n in slots):
        return entries
    groups: dict[State, list[Particle]] = {}
    for entry in plain:
        groups.setdefault(tuple([x for n, x in enumerate(entry[0]) if n not in slots]), []).append(entry)
    merged = []
    for members in groups.values():
        state, share = list(members[0][0]), sum(weight for _, weight, _ in members)
        for n in slots if len(members) > 1 else ():
            state[n] = _weighted_mean([(other[n], weight) for other, weight, _ in members], share)
        merged.append((tuple(state), share, members[0][2]))
    return merged


def _without_rolls(state: State, slots: list[int], drawer: Drawer) -> State:
    """An endless number in one of the `slots` gives way to its mean, if the other variables do not depend on it."""
    if not any(type(state[n]) is EndlessNumber for n in slots):
        return state
    others = [x for n, x in enumerate(state) if n not in slots]
    is_free = (n in slots and type(x) is EndlessNumber and drawer.law_of(x, others) for n, x in enumerate(state))
    with suppress(NotExact):
        return tuple([x.mean() if free else x for x, free in zip(state, is_free)])
    return state


def _weighted_mean(terms: list[tuple[Value, int]], total: int) -> Value:
    """The weighted mean is reduced to lowest terms once, and not after each addition."""
    if any(isinstance(x, Irrational) for x, _ in terms):
        return ratio(sum(x * weight for x, weight in terms), total)
    sums = Weights()
    for x, weight in terms:
        sums.add(None, x.numerator * weight, x.denominator)
    table = sums.table()
    return ratio(table.weights[None], table.total * total)
