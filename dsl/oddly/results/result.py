"""A result is a value with the text that asked for it. Here too are the values that Python has no class for."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, Self

from oddly.base import Source, Span, write_whole
from oddly.values.notation import printable

OUTPUT, PRINTED = "output", "printed"


class Result(NamedTuple):
    """A program gives one result for each expression at its top level: the `source` text and its `value`.

    `kind` is "probability", "estimate", "sample", "strategy", "tree" or "explanation" where the query that gave the
    value says how to show it, "printed" for text from `print`, and otherwise "value".
    A probability is a whole number of ways `out_of` a total.
    A formula may have `assumptions`. An AnyDice program's results are of the kind "output", and `source` is the label.
    `of_chances` says whether the numbers in the value are chances, and is `None` if no query gave them.
    A result from a loop has its `round`, such as "n = 2". For tables, `axes` has the variables of a sweep, outermost
    first, and `texts` has the order in which the program wrote its texts. The `best` or `least` of a truth value
    `is_best_chance`, and is shown as a probability though its kind is "value".
    """

    source: str
    value: Any
    kind: str = "value"
    out_of: int | None = None
    assumptions: str | None = None
    of_chances: bool | None = None
    round: str | None = None
    axes: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    is_best_chance: bool = False


Placed = list[tuple[Span, Result]]  # each result with the place where it was asked for


class Program(NamedTuple):
    """This program was given the `values`, and gave the `results`, each with the place where it was asked for."""

    source: Source
    language: str
    values: Mapping[str, Any]
    results: Placed


class OrderedSet(frozenset[Any]):
    """This `frozenset` gives its members in the order in which outcomes sort, so that it is always written alike."""

    members: tuple[Any, ...]

    def __new__(cls, members: Iterable[Any]) -> Self:
        self = super().__new__(cls, ordered := tuple(members))
        self.members = ordered
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(self.members)

    def __repr__(self) -> str:
        return f"frozenset({{{', '.join(map(repr, self))}}})" if self else "frozenset()"


class MapData(Mapping[Any, Any]):
    """A map of the language is read-only and hashable. It remembers whether it was made as a distribution."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]] = (), is_distribution: bool = False) -> None:
        self._pairs, self._is_distribution = dict(pairs), is_distribution

    def __getitem__(self, key: Any) -> Any:
        return self._pairs[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._pairs)

    def __len__(self) -> int:
        return len(self._pairs)

    def __hash__(self) -> int:
        return hash(frozenset(self._pairs.items()))

    def __repr__(self) -> str:
        return short_repr(self._pairs)


class PlotData:
    """A program has asked for a picture of `subject`: of the chance of `at_least` each outcome, if that is set."""

    def __init__(self, subject: Result, *, at_least: bool = False) -> None:
        self.subject, self.at_least = subject, at_least


class WorkingData:
    """The `data` of a tree or an explanation has the form of its JSON, with fractions as numbers."""

    def __init__(self, title: str, data: Mapping[str, Any]) -> None:
        self.title, self.data = one_line(title), data


class TreeData(WorkingData):
    """The query `tree` gives this."""


class ExplanationData(WorkingData):
    """The query `explain` gives this."""


def title_of(result: Result) -> str:
    """A title tells a result from the others of its program."""
    return one_line(f"{result.source} for {result.round}" if result.round else result.source)


def one_line(source: str) -> str:
    """A piece of a program is made fit to be a title."""
    return printable(" ".join(source.split()))


def short_repr(value: Any) -> str:
    """The text is that of `repr`, also for numbers that are longer than Python will write."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{short_repr(key)}: {short_repr(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Fraction):
        return f"Fraction({write_whole(value.numerator)}, {write_whole(value.denominator)})"
    return write_whole(value) if type(value) is int else repr(value)
