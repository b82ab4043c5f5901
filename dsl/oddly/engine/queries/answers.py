"""These are the values that only queries give."""

from collections.abc import Callable
from typing import NoReturn

from oddly.analysis.overlap import may_equal
from oddly.analysis.ranges import ANY, Range, range_of
from oddly.base import OddlyError, budget
from oddly.maths import quantiles, summaries
from oddly.maths.dice import die_of
from oddly.maths.law import Law, Lost, Table
from oddly.values.bounds import Enclosure, Imprecise
from oddly.values.comparisons import compare, equal
from oddly.values.irrationals import Irrational
from oddly.values.notation import brief, describe
from oddly.values.value import TRUTHS, AbstractValue, Map, Value, kind


class EndlessMap(AbstractValue):
    """This is a `dist` that cannot be listed: its outcomes are endless, or not all explored, or cannot be keys."""

    kind = "map"

    def __init__(self, table: Table, outcomes: Range = ANY) -> None:
        self.table, self.outcomes = table, outcomes

    def as_list(self, name: str, *arguments: Value) -> Value:
        if name in ("item", "get"):
            chance = self.chance(arguments[0])
            if name == "get" and isinstance(chance, Enclosure) and chance.low <= 0 and not equal(arguments[1], 0):
                message = f"The bounds cannot tell whether {brief(arguments[0])} is an outcome, or the default is due."
                raise Imprecise(message, "Give 0 as the default, which is right either way.")
            if chance == 0 and name == "item":
                raise OddlyError(f"The map has no key {brief(arguments[0])}.", "That is not among its outcomes.")
            return chance if chance != 0 else arguments[1]
        return quantiles.mode(self.table) if name == "argmax" else NotImplemented

    def chance(self, outcome: Value) -> Value:
        """The result is the chance of one outcome. Runs that were not explored could end in anything of the right
        shape.
        """
        if not may_equal(self.outcomes, range_of(outcome)):
            return 0
        return summaries.chance(self.table, lambda x: compare("==", x, outcome))

    def force(self) -> NoReturn:
        hint = "Ask `P(x == k)` for one of them."
        why = "irrational" if _has_irrationals(self.table) and not self.table.lazy_rolls else "endlessly many"
        raise OddlyError(f"This has {why} outcomes, so it cannot be listed.", hint)

    def show(self) -> str:
        return "a map of endlessly many outcomes"


die_of.register(EndlessMap, lambda chances: chances.table)


class Picture(AbstractValue):
    """A picture is what `plot` gives. Its `subject` is a table or a value."""

    kind = "picture"

    def __init__(self, subject: Value, title: str, style: str, at_least: bool) -> None:
        self.subject, self.title, self.style, self.at_least = subject, title, style, at_least


def together(pictures: Map, at_least: bool) -> Picture:
    """The pictures in a map become one, in which each has its key for a label."""
    columns = [
        (label, as_map(x.subject) if isinstance(x.subject, Table) else x.subject) for label, x in pictures.items()
    ]
    for label, column in columns:
        if kind(column) not in ("list", "map"):
            what = "a formula" if kind(column) == "cases" else describe(column)
            message = f"`{label}` is {what}, which cannot be plotted beside something else."
            raise OddlyError(message, "Plot dice, lists of results or sweeps. The one setting is `at_least=true`.")
    if any(isinstance(x.subject, Table) for x in pictures.values()):
        columns = [(label, _untallied(column)) for label, column in columns]
    return Picture(Map(columns), " beside ".join(pictures), "value", at_least)


def _untallied(column: Value) -> Value:
    """Beside dice, a map of counts is a tally of results."""
    counts = list(column.values()) if isinstance(column, Map) else []
    if not all(type(count) is int and count >= 0 for count in counts) or sum(counts) < 2:
        return column
    budget().need_states(sum(counts), "This tally", "results")
    return tuple(result for result, count in column.items() for _ in range(count))


class Working(AbstractValue):
    """This is what `tree` and `explain` give. Its `kind` is "tree" or "explanation", and its `content` is plain
    values.
    """

    def __init__(self, kind: str, title: str, content: Map) -> None:
        self.kind, self.title, self.content = kind, title, content

    def inner(self) -> tuple[Map]:
        return (self.content,)

    def force(self) -> NoReturn:
        raise OddlyError(f"This {self.kind} can be shown, but cannot be used as a value.")


def _has_irrationals(table: Table) -> bool:
    return any(isinstance(x, Irrational) for x in table.abstract_values)


def as_map(law: Law, outcomes: Callable[[], Range] = lambda: ANY) -> Value:
    table = summaries.finished(law)
    kept = summaries.Conditioned(table)
    if kept.unexplored and kept.weights.keys() != set(TRUTHS):
        return EndlessMap(Table({**kept.weights, Lost.UNEXPLORED: kept.slack}, kept.total), outcomes())
    if not (table.lazy_rolls or _has_irrationals(table)):
        return Map(summaries.distribution(table), is_distribution=True)
    return EndlessMap(Table.of(summaries.distribution(table)), outcomes())
