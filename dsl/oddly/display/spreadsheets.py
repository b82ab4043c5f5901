"""Results are written as CSV in such a way that a spreadsheet reads each cell as it was meant.

A spreadsheet takes `1/6` for a date, and runs text that starts with `=`. So by default a fraction is written as a
decimal, with its numerator and denominator in columns of their own, and risky text gets an apostrophe in front. Only
the form "fraction", which is for other programs, has bare fractions.
"""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from oddly.base import write_fraction
from oddly.display.charts import Chart, chart_in
from oddly.display.endless import cells_of, furthest, listed, stops
from oddly.display.numbers import Style, may_be_chance, significant
from oddly.display.tails import chance_left, tails
from oddly.display.trees import nodes_of
from oddly.results.bounds import Bounds, product_of
from oddly.results.distribution import DistributionData, is_endless
from oddly.results.estimate import Estimate
from oddly.results.kinds import (
    ENDLESS_ROWS,
    has_columns,
    has_tails,
    in_order,
    is_irrational,
    is_number,
    keys_of,
    workings_in,
)
from oddly.results.result import OUTPUT, ExplanationData, MapData, PlotData, Result, TreeData
from oddly.values.notation import printable

NEGATIVE = re.compile(r"-[0-9.]+(e-?[0-9]+)?%?")
# Dates, times, and numerals that a spreadsheet would write in another way.
LOOKS_NUMERIC = re.compile(r"\s*([0-9]+(\s*[-/:]\s*[0-9]+|\s+[0-9]+/[0-9]+)+|0[0-9]+|[0-9.]+[eE][-+]?[0-9]+)\s*")
Row = list[Any]


class Amount(NamedTuple):
    """An amount is a cell that takes the chosen form. Only a `share` of a whole can be a percentage."""

    value: Any
    share: bool


class Grid(NamedTuple):
    """A grid is one table. If it `has_main` amounts, they are its last column, and the others label them."""

    headings: Row
    rows: list[Row]
    has_main: bool = False

    def with_first(self, heading: str, cell: Any) -> "Grid":
        return Grid([heading, *self.headings], [[cell, *row] for row in self.rows], self.has_main)


def as_csv(results: list[Result], form: str | None = None, tail: str | None = None, *, full: bool = False) -> str:
    """Each result gets a table, with an empty line between. AnyDice's outputs share one, with a column of labels."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    if {result.kind for result in results} == {OUTPUT}:
        tables = [_written(_outputs(results, tail), form)]
    else:
        tables = [
            _written(grid, form, result.assumptions, result.round)
            for result in results
            for grid in _grids(result, tail, full=full)
        ]
    for place, rows in enumerate(tables):
        writer.writerows([[]] * bool(place) + rows)
    return out.getvalue().removesuffix("\n")


# What a result's table holds


def _outputs(results: list[Result], tail: str | None) -> Grid:
    rows = [[result.source, *row] for result in results for row in _grid(result, tail).rows or [["", ""]]]
    return Grid(["output", tail or "outcome", "probability"], rows, has_main=True)


def _grids(result: Result, tail: str | None, *, full: bool) -> list[Grid]:
    """A result has one table, except that in a list or sweep the trees share one and the explanations another."""
    if not (several := workings_in(result.value)):
        subject = result.value.subject if isinstance(result.value, PlotData) else result
        return [furthest(subject.value, partial(_grid, result, tail), full=full)]
    merged: dict[type, Grid] = {}
    for key, working in several.items():
        grid = _grid(Result("", working)).with_first("key", key)
        merged.setdefault(type(working), grid._replace(rows=[])).rows.extend(grid.rows)
    return list(merged.values())


def _grid(result: Result, tail: str | None = None, count: int = ENDLESS_ROWS) -> Grid:
    value, share = result.value, bool(result.of_chances)
    if isinstance(value, PlotData):
        chart, subject = chart_in(value), value.subject
        if (tail := tail or chart.tail) and has_tails(subject.value):
            return _tails(subject.value, tail, count)
        parts = subject.value.values() if isinstance(subject.value, MapData) else [subject.value]
        has_samples = subject.kind != "strategy" and tuple in map(type, parts)
        return _points(chart) if chart.tail or has_samples else _grid(subject, count=count)
    if tail and has_tails(value):
        return _tails(value, tail, count)
    if result.kind == "strategy":
        return _strategy(value)
    if isinstance(value, TreeData):
        return _leaves(value)
    if isinstance(value, ExplanationData):
        return Grid(["rule", "reason", "quantity", "working", "value"], list(_steps(value.data)))
    if result.kind == "sample":
        return Grid(["outcome"], [[outcome] for outcome in value])
    if not isinstance(value, Mapping):
        return Grid(["source", "value"], [[result.source, Amount(value, share)]], has_main=True)
    if has_columns(value):
        return _side_by_side(value, share, count)
    pairs, is_roll = list(listed(value, count).items()), isinstance(value, DistributionData)
    if is_endless(value):
        pairs.append((_other(dict(pairs)), chance_left(chance for _, chance in pairs)))
    rows = [[key, Amount(x, share or is_roll)] for key, x in pairs]
    return Grid(["outcome", "probability"] if is_roll else ["key", "value"], rows, has_main=True)


def _side_by_side(columns: Mapping[Any, Mapping[Any, Any]], share: bool, count: int) -> Grid:
    heads = [listed(column, count) for column in columns.values()]
    keys = keys_of(heads)
    cells = [cells_of(column, head, keys) for column, head in zip(columns.values(), heads)]
    rows = [
        [key, *(Amount(column.get(key, ""), share) for column in cells)]
        for key in (in_order(keys) if all(map(is_number, keys)) else keys)
    ]
    if stops(columns):
        rows.append([_other(keys), *(Amount(chance_left(column.values()), share) for column in cells)])
    return Grid(["key", *columns], rows)


def _other(keys: Collection[Any]) -> str:
    """The row for all the outcomes that are not listed gets a name that no listed outcome has."""
    return next(name for n in itertools.count() if (name := "(" * n + "other" + ")" * n) not in keys)


def _tails(value: Mapping[Any, Any], tail: str, count: int) -> Grid:
    is_one = isinstance(value, DistributionData)
    columns = {"probability": value} if is_one else value
    heads = [listed(column, count) for column in columns.values()]
    outcomes = in_order(keys_of(heads))
    amounts = [[Amount(x, True) for x in tails(c, outcomes, tail, head)] for c, head in zip(columns.values(), heads)]
    rows = [*map(list, zip(outcomes, *amounts)), *[["and so on", *[""] * len(columns)]] * stops(value)]
    return Grid([tail, *columns], rows, has_main=is_one)


def _points(chart: Chart) -> Grid:
    """The table of a chart that was counted from samples has the points that it draws."""
    columns = [dict(pairs) for pairs in chart.exact.values()]
    keys = keys_of(columns)
    rows = [
        [key, *(Amount(column.get(key, 0), chart.is_of_chances) for column in columns)]
        for key in (keys if chart.categories else in_order(keys))
    ]
    unnamed = "probability" if chart.is_of_chances else chart.y_label
    return Grid([chart.tail or chart.x_label, *(name or unnamed for name in chart.exact)], rows)


def _strategy(decisions: Any) -> Grid:
    """Where two players may mix their moves, each option has a row of its own."""
    names, is_mixed = keys_of(decision["state"] for decision in decisions), any("chances" in x for x in decisions)
    rows = []
    for decision in decisions:
        options, known = decision["options"], [decision["line"], *(decision["state"].get(name, "") for name in names)]
        if is_mixed:
            rows += [[decision["player"], *known, *pair] for pair in zip(options, decision["chances"])]
        else:
            rows.append([*known, options[0] if len(options) == 1 else options])
    return Grid(["player", "line", *names, "option", "chance"] if is_mixed else ["line", *names, "options"], rows)


def _leaves(tree: TreeData) -> Grid:
    rows = []
    for node in (node for node in nodes_of(tree) if node.is_leaf):
        path, outcome = (
            ", then ".join(branch["words"] for branch in node.path),
            node.node.get("outcome", str(node.ending(Style()))),
        )
        rows.append([path, outcome, Amount(node.weight, True)])
    return Grid(["path", "outcome", "probability"], rows, has_main=True)


def _steps(explanation: Mapping[str, Any]) -> Iterator[Row]:
    for step in explanation["steps"]:
        yield from (["", x["meaning"], x["unknown"], x["working"], x["value"]] for x in step["equations"])
        yield [step[key] for key in ("rule", "reason", "quantity", "working", "value")]
    if not explanation["steps"]:
        yield ["", explanation["method"], explanation["question"], "", explanation["answer"]]


# How its cells are written


def _written(
    grid: Grid, form: str | None, assumptions: str | None = None, looped: str | None = None
) -> list[tuple[str, ...]]:
    """A table is written as rows of text, with the columns that its form adds on the right."""
    columns = [[row[n] for row in grid.rows] for n in range(len(grid.headings))]
    values = [[x.value if isinstance(x, Amount) else x for x in column] for column in columns]
    names = [_cell(heading, form or "decimal") for heading in grid.headings]
    written = [[name, *(_cell(x, form) for x in column)] for name, column in zip(names, columns)]
    if grid.has_main:
        main = values.pop()
        decimals = ("" if form == "fraction" and is_irrational(x) else _decimal(x) for x in main)
        written += [["decimal", *decimals]] if form else _exact_columns("", main, always=True)
    for name, column in () if form else zip(names, values):
        written += _exact_columns(f"{name} ", column, always=False)
    for name, column in zip(names, columns):
        written += _estimate_columns(name, [x.value if isinstance(x, Amount) else x for x in column])
    for name, remark in (("assumptions", form != "fraction" and assumptions), ("round", looped)):
        written += [[name, *[_cell(remark, form)] * len(grid.rows)]] if remark else []
    return list(zip(*written))


def _exact_columns(prefix: str, column: Row, *, always: bool) -> Iterator[list[str]]:
    """The extra columns hold the exact values that the decimals of this column round."""
    if always or any(type(x) is Fraction and x.denominator > 1 for x in column):
        for part in ("numerator", "denominator"):
            cells = (write_fraction(getattr(x, part)) if type(x) in (int, Fraction) else "" for x in column)
            yield [prefix + part, *cells]
    irrational = [isinstance(x, Bounds) or is_irrational(x) for x in column]
    if any(irrational):
        yield [f"{prefix}exact", *(_cell(x, "fraction") if wanted else "" for x, wanted in zip(column, irrational))]


def _estimate_columns(name: str, column: Row) -> Iterator[list[str]]:
    """An estimate's own cell is text, with its `±`. The extra columns hold its parts as numbers."""
    if any(isinstance(x, Estimate) for x in column):
        for heading, part in (("estimate", "value"), ("margin", "margin"), ("runs", "runs")):
            yield [f"{name} {heading}", *(_decimal(getattr(x, part)) if type(x) is Estimate else "" for x in column)]


def _decimal(x: Any) -> str:
    if isinstance(x, Bounds):
        return Style().value(x).removeprefix("~")
    return significant(x, 15) if is_number(x) else ""


def _cell(cell: Any, form: str | None) -> str:
    x, share = cell if isinstance(cell, Amount) else (cell, False)
    rounds = form is None or (form != "fraction" and isinstance(cell, Amount))
    if rounds and is_number(x) and share and form == "percent" and may_be_chance(x):
        text = _decimal(product_of([100, x])) + "%"
    elif rounds and is_number(x):
        text = write_fraction(x) if isinstance(x, int | Fraction) and x.denominator == 1 else _decimal(x)
    elif isinstance(x, Bounds):
        text = f"{write_fraction(x.low)}..{write_fraction(x.high)}"
    else:
        text = printable(x) if type(x) is str else Style(full=True, form=form or "decimal").value(x)
        if form != "fraction" and LOOKS_NUMERIC.fullmatch(text):
            return f"'{text}"
    runs = text.lstrip()[:1] in tuple("=+-@") and not NEGATIVE.fullmatch(text)
    return f"'{text}" if runs else text
