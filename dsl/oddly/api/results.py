"""What programs give to Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from oddly.base import write_whole

if TYPE_CHECKING:
    from oddly.display.charts import Chart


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

    `kind` is "probability", "sample" or "strategy" where the query that gave the value says how to show it, and
    otherwise "value". A probability is a whole number of ways `out_of` a total. A formula may have `assumptions`.
    """

    source: str
    value: Any
    kind: str = "value"
    out_of: int | None = None
    assumptions: str | None = None


class Plot:
    """A picture that has not been drawn yet. `str` draws it with characters."""

    def __init__(self, result: Result, *, at_least: bool = False) -> None:
        from oddly.display.charts import chart_of

        self._subject = result
        self._chart = chart_of(result, at_least)

    def save(self, path: Any, *, title: str | None = None, across: str | None = None, up: str | None = None) -> None:
        """Write a PNG or SVG file, according to the name. `across` and `up` name the axes. Needs the extra `plot`."""
        from oddly.display.pictures import save

        names = {"title": title, "x_label": across, "y_label": up}
        save(self._chart._replace(**{field: name for field, name in names.items() if name is not None}), path)  # type: ignore[arg-type]

    def __str__(self) -> str:
        from oddly.display.numbers import Style
        from oddly.display.sketches import sketch

        return "\n".join(sketch(self._chart, Style()))

    def __repr__(self) -> str:
        return f"<Plot of {self._chart.title}>"

    def _repr_html_(self) -> str:
        from oddly.display.html import as_html

        return as_html(Result("", self))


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
