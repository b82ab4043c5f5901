"""What programs give to Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from oddly.base import Span, write_whole
from oddly.values.notation import printable

if TYPE_CHECKING:
    from oddly.display.charts import Chart

OUTPUT = "output"


class FrozenMap(Mapping[Any, Any]):
    """A map of the language: read-only and hashable."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]] = ()) -> None:
        self._pairs = dict(pairs)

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

    def _repr_html_(self) -> str:
        from oddly.display.html import as_html

        return as_html(Result("", self))


class Result(NamedTuple):
    """One result of a program: its text and its value.

    `kind` is "probability", "sample", "strategy", "tree" or "explanation" where the query that gave the value says how
    to show it, and otherwise "value". A probability is a whole number of ways `out_of` a total.
    A formula may have `assumptions`. An AnyDice program's results are of the kind "output", and `source` is the label.
    `of_chances` says whether the numbers in the value are chances, and is `None` if no query gave them.
    """

    source: str
    value: Any
    kind: str = "value"
    out_of: int | None = None
    assumptions: str | None = None
    of_chances: bool | None = None


# Results, each with where it was asked for.
Placed = list[tuple[Span, Result]]


class Plot:
    """A picture that has not been drawn yet. `str` draws it with characters."""

    def __init__(self, result: Result, *, at_least: bool = False) -> None:
        from oddly.display.charts import chart_of
        from oddly.display.tails import AT_LEAST

        self._subject = result
        self._chart = chart_of(result, AT_LEAST if at_least else None)

    def save(
        self,
        path: Any,
        *,
        title: str | None = None,
        across: str | None = None,
        up: str | None = None,
        apart: bool = False,
    ) -> None:
        """Write a PNG or SVG file, according to the name. `across` and `up` name the axes.

        If they are `apart`, several distributions get a panel of bars each, all on one scale.
        """
        from oddly.display.pictures import save

        names = {"title": title, "x_label": across, "y_label": up}
        changes: dict[str, Any] = {field: name for field, name in names.items() if name is not None}
        if apart and self._chart.y_label == "probability":
            changes |= {"apart": True, "form": "bars"}
        changed = copy(self)
        changed._chart = replace(self._chart, **changes)
        save(changed, path)

    def __str__(self) -> str:
        from oddly.display.numbers import Style
        from oddly.display.sketches import sketch

        return "\n".join(sketch(self._chart, Style()))

    def __repr__(self) -> str:
        return f"<Plot of {self._chart.title}>"

    def _repr_html_(self) -> str:
        from oddly.display.html import as_html

        return as_html(Result("", self))


class Working:
    """`str` writes it out, and `data` has it in the form of its JSON, with fractions as numbers."""

    def __init__(self, title: str, data: Mapping[str, Any]) -> None:
        self._title, self.data = title, data

    def __str__(self) -> str:
        from oddly.display.numbers import Style
        from oddly.display.text import as_text

        return as_text(Result(self._title, self), Style(switch="`data`"))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {title_of(self)}>"

    def _repr_html_(self) -> str:
        from oddly.display.html import as_html

        return as_html(Result(self._title, self))


class Explanation(Working):
    """What `explain` gives."""


class Tree(Working):
    """What `tree` gives."""

    def save(self, path: Any, *, title: str | None = None) -> None:
        """Write a PNG or SVG file, according to the name."""
        from oddly.display.pictures import save

        save(self if title is None else Tree(title, self.data), path)


def kind_of(working: Working) -> str:
    return type(working).__name__.lower()


def title_of(shown: Plot | Working) -> str:
    return shown._chart.title if isinstance(shown, Plot) else printable(" ".join(shown._title.split()))


def subject_of(plot: Plot) -> Result:
    return plot._subject


def chart_in(plot: Plot) -> Chart:
    return plot._chart


def short_repr(value: Any) -> str:
    """As `repr`, but safe for numbers longer than Python will write."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{short_repr(key)}: {short_repr(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Fraction):
        return f"Fraction({write_whole(value.numerator)}, {write_whole(value.denominator)})"
    return write_whole(value) if type(value) is int else repr(value)
