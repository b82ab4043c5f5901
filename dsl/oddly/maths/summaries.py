"""These are the questions that can be asked of a law. Each is taken over the runs that were not discarded."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from oddly.base import OddlyError, Unmet
from oddly.maths.law import Law, Lost, Table, Weight, mean_of, variance_about
from oddly.maths.maps import MapLaw
from oddly.maths.splits import transform
from oddly.values import coercion
from oddly.values.arithmetic import add, divide, keys_of_sum, multiply, numeric
from oddly.values.assumptions import has_symbols
from oddly.values.bounds import Imprecise, Unexplored, between, ends, no_bounds_on_formulas, over
from oddly.values.comparisons import compare, outcome_order, representatives
from oddly.values.irrationals import enclosed, roughly
from oddly.values.notation import brief
from oddly.values.value import (
    FALSE,
    TRUE,
    TRUTHS,
    AbstractValue,
    Map,
    Value,
    abstract_values_in,
    assume_nonzero,
    is_symbolic,
    kind,
    ratio,
    written_out,
)

SLACK = (Lost.ROUNDED, Lost.UNEXPLORED)


def rounded_if_bounded(table: Table) -> Table:
    """A table that has slack anyway has any irrational weights rounded down to whole ones."""
    if table.plain_weights or not table.numeric_weights or table.weights.keys().isdisjoint(SLACK):
        return table
    return Table.of((x, roughly(chance)) for x, chance in table.chances())


class Conditioned:
    """This has the weights of the outcomes of the runs that count. A further weight `slack` belongs to some of them, or
    to none.
    """

    def __init__(self, law: Law) -> None:
        table = rounded_if_bounded(law.table())
        self.weights, self.slack, self.total = table.weights, 0, table.total
        self.unexplored, self.plain = Lost.UNEXPLORED in table.weights, table.plain_weights
        if Lost not in table.kinds:
            return
        self.weights = {x: weight for x, weight in table.weights.items() if type(x) is not Lost}
        self.slack = sum(table.weights.get(way, 0) for way in SLACK)
        self.total = sum(self.weights.values()) + self.slack
        if Lost.NEVER in table.weights:
            never = table.weights[Lost.NEVER]
            chance = ratio(never, table.total)
            if self.slack and self.plain:
                chance = between(chance, ratio(never + self.slack, table.total))
            how = "never ends" if chance == 1 else f"may never end: the chance that it runs for ever is {brief(chance)}"
            hint = "Check that every run can reach a way out."
            hint += " For the chance that it ends, ask `P` of something that is then always true." * (chance != 1)
            raise (Unmet if has_symbols() else OddlyError)(f"A loop or recursion here {how}.", hint)
        assume_nonzero(self.total)
        if not self.weights:
            if self.slack:
                raise Imprecise("No run that meets the condition was found.", "It may be impossible.")
            raise Unmet("The condition is impossible: it is never true.")

    def in_order(self) -> list[Value]:
        plain = set(map(type, self.weights)) <= {int, Fraction}
        return sorted(self.weights, key=None if plain else outcome_order)

    @property
    def width(self) -> Fraction:
        """This is the width of the bounds on each chance."""
        if self.slack and not self.plain:
            raise no_bounds_on_formulas()
        return Fraction(self.slack, self.total) if self.slack else Fraction(0)

    def share(self, weight: Weight) -> Value:
        if self.slack:
            if not self.plain:
                raise no_bounds_on_formulas()
            top, bottom = weight.as_integer_ratio()  # a part of an endless outcome's weight is a fraction
            return over(top, top + self.slack * bottom, self.total * bottom)
        return ratio(weight, self.total)


def chance(law: Law, event: Callable[[Value], Value] = lambda x: x) -> Value:
    """If every run that ends is true, the chance can only be that of ending, so one that never ends counts as false."""
    table = transform(law, lambda x: TRUTHS[coercion.verdict(event(x), "An event")])
    if table.weights.keys() - set(SLACK) == {TRUE, Lost.NEVER}:
        table = Table({FALSE if x is Lost.NEVER else x: weight for x, weight in table.weights.items()}, table.total)
    kept = Conditioned(table)
    if not kept.unexplored and len(kept.weights) == 1:
        return int(TRUE in kept.weights)
    return kept.share(kept.weights.get(TRUE, 0))


def _moment(kept: Conditioned, what: str, of: Callable[[Value], Value]) -> Value:
    if kept.unexplored:
        hint = "With endlessly many states, --digits gives bounds on probabilities only."
        raise Unexplored(
            f"The {what} has no proven bounds: the runs that were not explored could have any value.", hint
        )
    if any(kind(x) == "list" for x in kept.weights):
        hint = f"For the {what} of a list's items, roll it as a die: `d(xs)`."
        if len(kept.weights) > 1 or any(
            abstract_values_in(kept.weights)
        ):  # a query would average over the rolls as well
            helper = "add `def spread(items) = variance(d(items))`, and write `spread(xs)`"
            hint = f"For the {what} of each list, " + ("write `sum(xs) / len(xs)`." if what == "mean" else f"{helper}.")
        raise OddlyError(f"A {what} needs outcomes that are numbers, not lists.", hint)
    means = [mean_of(of(numeric(x, f"For a {what}, each outcome"))) for x in kept.weights]
    if infinite := [(mean, weight) for mean, weight in zip(means, kept.weights.values()) if type(mean) is float]:
        assume_nonzero(sum(weight for _, weight in infinite))
        return reduce(add, (mean for mean, _ in infinite))
    total = reduce(add, map(multiply, kept.weights.values(), means))
    if kept.width:
        if any(map(is_symbolic, means)):
            raise no_bounds_on_formulas()
        limits = [end for mean in means for end in ends(enclosed(mean))]
        spread = between(min(limits), max(limits))
        total = add(total, multiply(kept.slack, spread))
    return divide(total, kept.total)


def _numbers(law: Law) -> Conditioned:
    """The law is conditioned once any card that is a number has been turned over."""
    table = law.table()

    def turned(x: Value) -> Value:
        is_card = isinstance(x, AbstractValue) and x.kind == "number" and not (x.adds_up or x.has_moments)
        return x.listed_out() if is_card else x

    return Conditioned(transform(table, turned) if table.lazy_rolls else table)


def mean(law: Law) -> Value:
    if law.summable or isinstance(law, MapLaw):
        return law.mean()
    if not any(kind(x) == "map" for x in law.table().weights if type(x) is not Lost):
        return _moment(_numbers(law), "mean", lambda x: x)
    maps = transform(law, lambda x: add(Map(), x) if x == 0 else coercion.mapping(x, "Beside maps, each outcome"))
    keys = reduce(keys_of_sum, dict.fromkeys(map(tuple, Conditioned(maps).weights)))
    return Map((key, mean(transform(maps, lambda x, key=key: x.get(key, 0)))) for key in keys)  # type: ignore[misc]


def variance(law: Law) -> Value:
    if law.summable:
        return law.variance()
    kept = _numbers(law)
    moment = partial(_moment, kept, "variance")
    return variance_about(moment(lambda x: x), partial(moment, lambda x: multiply(x, x)))


def finished(law: Law) -> Table:
    """The result is the law's table with every lazy list written out, and with the outcomes that the language calls
    equal merged.
    """
    table = law.table()
    if table.abstract_values:
        table = transform(table, written_out)
    one_for = representatives(table.weights) if len(table.weights) > 1 else None
    return table.map(one_for.__getitem__) if one_for else table


def distribution(table: Table) -> list[tuple[Value, Value]]:
    """The result lists the outcomes of a finished, finite table in order, with their chances."""
    kept = Conditioned(table)
    return [(x, kept.share(kept.weights[x])) for x in kept.in_order()]


def at_least(law: Law, least: Value) -> Value:
    return chance(law, lambda x: compare(">=", x, least))


def at_most(law: Law, most: Value) -> Value:
    return chance(law, lambda x: compare("<=", x, most))
