"""Questions about a law, taken over the runs that were not discarded."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from oddly.errors import NotExact, OddlyError
from oddly.exact.drawing import Split, leaves_in, transform
from oddly.exact.endless.forms import Form, cut_short, peeled
from oddly.exact.law import Law, Lost, Table, Weight, mean_of
from oddly.limits import budget
from oddly.values import expecting
from oddly.values.arithmetic import add, divide, multiply, numeric, subtract
from oddly.values.bounds import Imprecise, between, ends
from oddly.values.comparing import compare, equal, less, outcome_order, representatives
from oddly.values.model import (
    ATOMS,
    TRUE,
    TRUTHS,
    Map,
    Special,
    Value,
    assume_nonzero,
    is_symbolic,
    kind,
    ratio,
    settled,
)
from oddly.values.writing import brief

SLACK = (Lost.ROUNDED, Lost.UNEXPLORED)


class Kept:
    """The outcomes of the runs that count. `slack` more weight belongs to some of them, or to none."""

    def __init__(self, law: Law) -> None:
        table = law.table()
        self.weights, self.slack, self.total = table.weights, 0, table.total
        self.unexplored = Lost.UNEXPLORED in table.weights
        if Lost not in table.kinds:
            return
        self.weights = {x: weight for x, weight in table.weights.items() if type(x) is not Lost}
        self.slack = sum(table.weights.get(way, 0) for way in SLACK)
        self.total = sum(self.weights.values()) + self.slack
        if Lost.NEVER in table.weights:
            never = table.weights[Lost.NEVER]
            chance = (
                between(Fraction(never, table.total), Fraction(never + self.slack, table.total)) if self.slack else None
            )
            chance = chance or ratio(never, table.total)
            how = "never ends" if chance == 1 else f"may never end: the chance that it runs for ever is {brief(chance)}"
            raise OddlyError(f"A loop or recursion here {how}.", "Check that every run can reach a way out.")
        assume_nonzero(self.total)
        if not self.weights:
            if self.slack:
                raise Imprecise("No run that meets the condition was found.", "It may be impossible.")
            raise OddlyError("The condition is impossible: it is never true.")

    def in_order(self) -> list[Value]:
        plain = set(map(type, self.weights)) <= {int, Fraction}
        return sorted(self.weights, key=None if plain else outcome_order)

    def share(self, weight: Weight) -> Value:
        if self.slack:
            return between(Fraction(weight, self.total), Fraction(weight + self.slack, self.total))
        return ratio(weight, self.total)


def chance(law: Law, event: Callable[[Value], Value] = lambda x: x) -> Value:
    kept = Kept(transform(law, lambda x: TRUTHS[expecting.truth(event(x), "An event")]))
    if not kept.unexplored and len(kept.weights) == 1:
        return int(TRUE in kept.weights)
    return kept.share(kept.weights.get(TRUE, 0))


def _moment(kept: Kept, what: str, of: Callable[[Value], Value]) -> Value:
    if kept.unexplored:
        hint = "With endlessly many states, --digits gives bounds on probabilities only."
        raise NotExact(f"The {what} has no proven bounds: the runs that were not explored could have any value.", hint)
    if any(kind(x) == "list" for x in kept.weights):
        hint = f"For the {what} of a list's items, roll it as a die: `d(xs)`."
        raise OddlyError(f"A {what} needs outcomes that are numbers, not lists.", hint)
    means = [mean_of(of(numeric(x, f"For a {what}, each outcome"))) for x in kept.weights]
    if infinite := [mean for mean in means if type(mean) is float]:
        return reduce(add, infinite)
    total = reduce(add, map(multiply, kept.weights.values(), means))
    if kept.slack:
        spread = between(min(ends(mean)[0] for mean in means), max(ends(mean)[1] for mean in means))
        total = add(total, multiply(kept.slack, spread))
    return divide(total, kept.total)


def mean(law: Law) -> Value:
    return law.mean() if law.summable else _moment(Kept(law), "mean", lambda x: x)


def variance(law: Law) -> Value:
    if law.summable:
        return law.variance()
    kept = Kept(law)
    centre = _moment(kept, "variance", lambda x: x)
    if type(centre) is float:
        raise OddlyError("An outcome is `inf`, so there is no variance.")
    return subtract(_moment(kept, "variance", lambda x: multiply(x, x)), multiply(centre, centre))


def finished(law: Law) -> Table:
    """The table with every pool listed, and with outcomes that the language calls equal merged."""
    table = law.table()
    if table.specials:
        table = transform(table, listed)
    one_for = representatives(table.weights) if len(table.weights) > 1 else None
    return table.map(one_for.__getitem__) if one_for else table


def listed(x: Value) -> Value:
    if isinstance(x, Special) and kind(x) in ("list", "truth"):
        x = settled(x)
    if type(x) is tuple:
        return x if ATOMS.issuperset(map(type, x)) else tuple(map(listed, x))
    return Map((key, listed(item)) for key, item in x.items()) if type(x) is Map else x


def distribution(table: Table) -> list[tuple[Value, Value]]:
    """The outcomes of a finished, finite table in order, with their chances."""
    kept = Kept(table)
    return [(x, kept.share(kept.weights[x])) for x in kept.in_order()]


def unfolded(table: Table, depth: int) -> Table:
    """The table with the first `depth` values of each endless count written out."""

    seen = {leaf.source for leaf in table.leaves}

    def unfold(x: Value) -> Value:
        for leaf in leaves_in([x]):
            if leaf.source in seen:
                raise Split(leaf, cut_short(leaf.source) if leaf.source.signed else peeled(leaf.source, depth))
        return x

    return transform(table, unfold)


def likeliest(table: Table, count: int, *, ties: bool = False) -> list[tuple[Value, Value]]:
    """The likeliest outcomes of a finished table, with their chances, likeliest first.

    An endless table is unfolded until all the weight still folded is less than the chance of the last one chosen,
    so that nothing unseen can beat it.
    """
    depth = 8
    while True:
        opened = finished(unfolded(table, depth)) if table.leaves else table
        kept = Kept(opened)
        folded = {x: weight for x, weight in kept.weights.items() if opened.leaves and any(leaves_in([x]))}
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
    return tuple(x for x, _ in likeliest(finished(law), 1, ties=True))


def quantile(law: Law, level: Value) -> Value:
    """The least outcome that is reached or undercut with at least this chance."""
    level = expecting.number(level, "The level of a quantile")
    if not 0 <= level <= 1:
        raise OddlyError(f"The level of a quantile must be between 0 and 1, not {brief(level)}.")
    table, depth = finished(law), 8
    if table.leaves and (
        any(kind(x) != "number" for x in Kept(table).weights)
        or not table.plain_weights
        or any(is_symbolic(x.shift if isinstance(x, Form) else x) for x in table.weights)
    ):
        raise OddlyError("Endless outcomes have quantiles only if they are numbers, with no symbol in them.")
    while True:
        opened = finished(unfolded(table, depth)) if table.leaves else table
        kept = Kept(opened)
        forms = [x for x in kept.weights if opened.leaves and any(leaves_in([x]))]
        # Folded outcomes lie at or beyond their shift, so only what comes strictly between those is certain.
        low = max((x.shift for x in forms if x.direction() < 0), default=-math.inf)
        high = min((x.shift for x in forms if x.direction() > 0), default=math.inf)
        if (
            any(not x.direction() for x in forms)
            or (level == 0 and low > -math.inf)
            or (level == 1 and high < math.inf)
        ):
            raise OddlyError("These endless outcomes have no such quantile.")
        passed = sum(weight for x, weight in kept.weights.items() if x in forms and x.direction() < 0)
        for x in sorted(kept.weights.keys() - set(forms), key=outcome_order):
            passed += kept.weights[x]
            if not less(kept.share(passed), level):
                if not forms or (low < x < high and less(kept.share(passed - kept.weights[x]), level or 1)):
                    return x
                break
        if not forms:
            raise Imprecise("The bounds are too wide to find this quantile.", "Ask for more digits.")
        budget().tick()
        depth *= 2


def at_least(law: Law, least: Value) -> Value:
    return chance(law, lambda x: compare(">=", x, least))


def at_most(law: Law, most: Value) -> Value:
    return chance(law, lambda x: compare("<=", x, most))
