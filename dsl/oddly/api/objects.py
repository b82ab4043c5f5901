"""The engine's values become the public objects. Each of these is a class of `results` that can also show itself.

Most scripts never show one, so `display` is imported only when it is needed. That takes 5 ms off the first answer.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddly.base import budget
from oddly.engine.queries.answers import EndlessMap, Picture, Working
from oddly.maths.law import Table
from oddly.results.bounds import as_bounds
from oddly.results.distribution import DistributionData
from oddly.results.estimate import Estimate
from oddly.results.kinds import for_plotting
from oddly.results.result import PRINTED, ExplanationData, MapData, OrderedSet, PlotData, Result, TreeData, WorkingData
from oddly.values.bounds import Enclosure, precision
from oddly.values.estimates import Estimated
from oddly.values.value import AbstractValue, Map, Set, Truth, Value, tidy

KINDS = {"P": "probability", "sample": "sample", "strategy": "strategy", PRINTED: PRINTED}
OF_CHANCES = {"P": True, "best chance": True, "chances": True, "answers": False}


def _as_text(result: Result, **style: Any) -> str:
    from oddly.display.numbers import Style
    from oddly.display.text import as_text

    return as_text(result, Style(**style))


class ShownInNotebooks:
    def _repr_html_(self) -> str:
        from oddly.display.html import as_html

        return as_html(Result("", self))


class FrozenMap(MapData, ShownInNotebooks):
    """A map of the language is a read-only, hashable mapping."""


class Distribution(DistributionData, ShownInNotebooks):
    """A distribution is a read-only mapping from outcome to probability, in outcome order.

    An impossible outcome gives 0. Where `finite` is false the outcomes are endless: `len` and iteration raise, and
    `head` gives the likeliest.
    """

    def _to_python(self, value: Value) -> Any:
        return to_python(value)

    def plot(self, *, at_least: bool = False) -> "Plot":
        return Plot(Result("", self), at_least=at_least)


class Plot(PlotData, ShownInNotebooks):
    """A plot is a picture that has not been drawn yet. `str` draws it with characters."""

    def __init__(self, subject: Result, *, at_least: bool = False) -> None:
        from oddly.display.charts import chart_in

        super().__init__(subject._replace(value=for_plotting(subject.value, at_least=at_least)), at_least=at_least)
        chart_in(self)  # so that what cannot be drawn is refused now

    def save(
        self,
        path: Any,
        *,
        title: str | None = None,
        across: str | None = None,
        up: str | None = None,
        apart: bool = False,
    ) -> None:
        """The picture is written to a PNG or SVG file, according to the name. `across` and `up` name the axes.

        If they are `apart`, several distributions get a panel of bars each, all on one scale.
        """
        from oddly.display import pictures
        from oddly.display.charts import chart_in

        names = {"title": title, "x_label": across, "y_label": up}
        changes: dict[str, Any] = {field: name for field, name in names.items() if name is not None}
        if apart and chart_in(self).y_label == "probability":
            changes |= {"apart": True, "form": "bars"}
        pictures.save(replace(chart_in(self), **changes), path)

    def __str__(self) -> str:
        return _as_text(Result("", self))

    def __repr__(self) -> str:
        from oddly.display.charts import chart_in

        return f"<Plot of {chart_in(self).title}>"


class ShownWorking(WorkingData, ShownInNotebooks):
    def __str__(self) -> str:
        return _as_text(Result(self.title, self), switch="`data`")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.title}>"


class Explanation(ExplanationData, ShownWorking):
    """`explain` gives an explanation. `str` writes it out, and `data` has it in the form of its JSON."""


class Tree(TreeData, ShownWorking):
    """`tree` gives a probability tree. `str` writes it out, and `data` has it in the form of its JSON."""

    def save(self, path: Any, *, title: str | None = None) -> None:
        """The tree is drawn in a PNG or SVG file, according to the name."""
        from oddly.display import pictures

        pictures.save(self if title is None else Tree(title, self.data), path)


def to_python(value: Value) -> Any:
    """The result is the Python object that stands for a value of the engine's. It is an error if there is none."""
    match value:
        case int() | str() | None | float():
            return value
        case Map():
            return FrozenMap(((to_python(key), to_python(x)) for key, x in value.items()), value.is_distribution)
        case tuple():
            return tuple(map(to_python, value))
        case Set():
            return OrderedSet(map(to_python, value))
        case Truth():
            return bool(value.number)
        case Fraction():
            return tidy(value)
        case Enclosure():
            return as_bounds(value)
        case Estimated():
            return Estimate(Fraction(value.value), Fraction(value.margin), value.runs, value.is_chance)
        case Table():
            return _distribution(value)
        case EndlessMap():
            return _distribution(value.table)
        case Picture():
            return _plot(value)
        case Working():
            return (Tree if value.kind == "tree" else Explanation)(value.title, to_python(value.content))
    assert isinstance(value, AbstractValue)
    if value.kind not in ("number", "truth", "cases"):
        value.force()
    from oddly.symbolic.output import formula_to_python

    return formula_to_python(value, to_python, FrozenMap)


def _distribution(table: Table) -> Distribution:
    for outcome in table.abstract_values:
        is_inexact = isinstance(outcome, Enclosure | Estimated)
        if is_inexact or outcome.kind in ("function", "picture", "recipe", "tree", "explanation"):
            outcome.force()
    return Distribution(table, budget().limits, precision())


def _plot(picture: Picture, texts: tuple[str, ...] = ()) -> Any:
    subject = picture.subject
    if isinstance(subject, Working) and subject.kind == "tree":  # which is a picture already
        return to_python(subject)
    if isinstance(subject, AbstractValue) and subject.kind in ("number", "cases") and type(subject) is not Estimated:
        from oddly.symbolic.output import curve

        subject = curve(subject)
    return Plot(result_of(picture.title, subject, picture.style, texts), at_least=picture.at_least)


def result_of(source: str, value: Value, style: str, texts: tuple[str, ...] = ()) -> Result:
    """A result for Python is made from a value, and from the engine's `style` for showing it."""
    kind = value.kind if isinstance(value, Working) else KINDS.get(style, "value")
    converted = _plot(value, texts) if isinstance(value, Picture) else to_python(value)
    kind = "tree" if isinstance(converted, Tree) else "estimate" if isinstance(converted, Estimate) else kind
    return Result(
        source, converted, kind, of_chances=OF_CHANCES.get(style), texts=texts, is_best_chance=style == "best chance"
    )
