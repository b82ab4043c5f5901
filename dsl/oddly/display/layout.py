"""A result is laid out once, as panels: lines, tables, charts, trees and steps. Each medium then writes those."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from oddly.base import OddlyError
from oddly.display.charts import Chart, chart_in
from oddly.display.derivations import Steps, explained
from oddly.display.endless import cells_of, furthest, listed, stops
from oddly.display.markup import Line, Sheet, Text, note
from oddly.display.numbers import (
    Style,
    display_width,
    exponent,
    has_decimal,
    may_be_chance,
    middle,
    percent,
    root,
    significant,
)
from oddly.display.strategies import strategy_lines
from oddly.display.tails import AT_LEAST, AT_MOST, chance_left, tails
from oddly.display.trees import totals
from oddly.results.bounds import Bounds, as_bounds, as_enclosure, product_of, sum_of
from oddly.results.distribution import DistributionData, has_formulas, weights_of
from oddly.results.estimate import Estimate
from oddly.results.kinds import (
    has_tails,
    in_order,
    in_written_order,
    is_distribution,
    is_formula,
    is_irrational,
    is_number,
    is_ranked,
    keys_of,
    parts_in,
)
from oddly.results.result import OUTPUT, PRINTED, ExplanationData, MapData, PlotData, Result, TreeData
from oddly.values.notation import printable

MOST_ROWS = 60
ROWS_OF_MANY = 30
MOST_PLACES = 8
LONG_CELL = 32  # letters of an irrational chance, beyond which it would crowd out the bars
OTHER = Line("other")  # the name of the row for all the outcomes that are not listed


Panel = Text | Sheet | Chart | TreeData | Steps


def panels(result: Result, style: Style) -> list[Panel]:
    style.notes = {}
    return [
        *([Line(f"for {result.round}:", role="caption")] if result.round else []),
        *_panels(result, style),
        *([f"assuming {result.assumptions}"] if result.assumptions else []),
        *(note(f"({remark})") for remark in style.notes),
    ]


def _panels(result: Result, style: Style) -> list[Panel]:
    value = result.value
    if result.kind == PRINTED:
        return [printable(line) for line in value.split("\n")]
    if isinstance(value, PlotData):
        return [chart_in(value)]
    if isinstance(value, TreeData):
        return [value, *totals(value, style, advises=bool(style.switch))]
    if isinstance(value, ExplanationData):
        return [*explained(value, style)]
    if several := parts_in(value):
        parts = ((key, Result("", item, texts=result.texts)) for key, item in several.items())
        return [x for key, part in parts for x in (_caption(key, style), *_panels(part, style))]
    if result.kind == "sample" and style.form:  # these are outcomes, and no amounts
        return [style.typeset(value)]
    if result.kind == OUTPUT and not value:
        return ["the empty die"]
    if result.kind == "strategy":
        return [*strategy_lines(value, style)]
    if result.kind == "probability" or result.is_best_chance:
        return [style.probability(value, result.out_of)]
    if isinstance(value, DistributionData):
        return _as_far_as_it_goes(_distribution, result, style)
    if isinstance(value, Mapping) and value:
        if all(isinstance(column, Mapping) and column for column in value.values()):
            return _as_far_as_it_goes(_side_by_side, result, style)
        are_amounts = all(is_number(x) or is_formula(x) or isinstance(x, Estimate) for x in value.values())
        if are_amounts and len(result.axes) == 2 and all(type(key) is tuple and len(key) == 2 for key in value):
            return _as_far_as_it_goes(_side_by_side, result._replace(value=_nested(value)), style)
        if are_amounts or len(style.value(value)) > style.width:
            return [_sweep(result, style)]
    is_listed = isinstance(value, tuple | frozenset | MapData)
    if is_listed and (decimals := style.decimals(value, of_chances=type(value) is tuple and bool(result.of_chances))):
        line = Line(exact := style.typeset(value), " ", decimals)
        return [line] if display_width(line) <= style.width else [exact, decimals]
    return [style.number(value, share=bool(result.of_chances)), *(style.limits(value) if is_formula(value) else ())]


def _nested(by_pairs: Mapping[Any, Any]) -> MapData:
    """A sweep whose keys are pairs becomes a sweep of sweeps."""
    columns: dict[Any, dict[Any, Any]] = {}
    for (outer, inner), x in by_pairs.items():
        columns.setdefault(outer, {})[inner] = x
    return MapData((key, MapData(column.items())) for key, column in columns.items())


def _caption(key: Any, style: Style) -> Line:
    return Line(style.label(key), ":", role="caption")


def _as_far_as_it_goes(
    lay_out: Callable[[Result, Style, int], list[Panel]], result: Result, style: Style
) -> list[Panel]:
    """A table is laid out with as many endless outcomes as it can have, and gets the notes of that attempt alone."""

    def attempt(count: int) -> tuple[list[Panel], dict[str, None]]:
        own = replace(style, notes={})
        return lay_out(result, own, count), own.notes

    shown, notes = furthest(result.value, attempt, full=style.full)
    style.notes |= notes
    return shown


def _distribution(result: Result, style: Style, count: int) -> list[Panel]:
    value = result.value
    if not value.finite and has_formulas(value):
        return ["This has endlessly many outcomes, with formulas for chances. Ask for its `E`, or for a `P`."]
    if value.finite and weights_of(value).unexplored:
        style.note("The least likely runs were not explored, and may have other outcomes")
    head = listed(value, count)
    if not value.finite:
        style.note_endless(f"the {len(head)} likeliest" if is_ranked(value) else f"the first {len(head)}")
    outcomes = in_written_order(head, result.texts)
    numeric = all(is_number(x) or type(x) is float for x in outcomes)
    after: list[tuple[Text, Any, Any]] = []
    if value.finite and len(outcomes) > MOST_ROWS and not style.full and not has_formulas(value):
        style.note(f"There are {len(outcomes):,} outcomes", "them all")
        if numeric:
            return [_in_bands(value, outcomes, style), *_summary(value, style)]
        outcomes = list(value.head(ROWS_OF_MANY))
    chances = [head[x] for x in outcomes]
    if not all(map(is_number, chances)):
        style.note_no_tail()
        return [Sheet(["outcome", "probability"], list(zip(style.outcomes(outcomes), map(style.typeset, chances))))]
    if not value.finite or len(outcomes) < len(value):
        after = [(OTHER, chance_left(chances), None)]
    beyond = tails(value, outcomes, style.tail or AT_LEAST, head) if numeric else itertools.repeat(None)
    rows = [*zip(style.outcomes(outcomes, [str(OTHER)] * len(after)), chances, beyond), *after]
    return [
        _chances(rows, weights_of(value).total if value.finite else None, style),
        *(_summary(value, style) if numeric else ()),
    ]


def _in_bands(value: DistributionData, outcomes: list[Any], style: Style) -> Sheet:
    """A long table is shortened by letting neighbouring outcomes share a row. The far tails get one row each."""
    kept = weights_of(value)
    weights = list(itertools.accumulate(kept.weights[as_enclosure(x)] for x in outcomes))
    first = next(n for n, weight in enumerate(weights) if weight * 2000 > weights[-1])
    last = next(n for n, weight in enumerate(weights) if (weights[-1] - weight) * 2000 < weights[-1])
    step = next(s * 10**e for e in itertools.count() for s in (1, 2, 5) if s * 10**e * ROWS_OF_MANY > last - first)
    aligned = first - (outcomes[first] % step if type(outcomes[first]) is int else 0)
    starts = sorted({0, *(n for n in range(aligned, last + step + 1, step) if 0 < n < len(outcomes))})
    rows = []
    for start, stop in zip(starts, [*starts[1:], len(outcomes)]):
        below = weights[start - 1] if start else 0
        named = {AT_LEAST: [start], AT_MOST: [stop - 1], None: [start, stop - 1]}[style.tail]
        name = "..".join(style.value(outcomes[n]) for n in dict.fromkeys(named))
        tail = weights[stop - 1] if style.tail == AT_MOST else weights[-1] - below
        rows.append((name, as_bounds(kept.share(weights[stop - 1] - below)), as_bounds(kept.share(tail))))
    return _chances(rows, kept.total, style)


def _chances(rows: Sequence[tuple[Text, Any, Any]], out_of: int | None, style: Style) -> Sheet:
    """A row has a name, its chance, and that of its tail. The style's `tail` takes the place of the chance."""
    with_tails, heading = rows[0][2] is not None, "probability"
    if with_tails and style.tail:
        rows, with_tails, heading = [(name, x, None) for name, _, x in rows if x is not None], False, style.tail
    else:
        style.note_no_tail()
    # The rest of an irrational table is always far longer than its rows, so it does not decide for them.
    deciding = (x for name, x, _ in rows if (name is not OTHER if is_irrational(x) else not style.counts))
    long = any(style.is_long(chance, LONG_CELL) for chance in deciding)

    def cell(chance: Any) -> Text:
        if style.form in ("decimal", "percent"):
            return style.cell(chance, share=True)
        is_rounded = long or (is_irrational(chance) and style.is_long(chance, LONG_CELL))
        if is_rounded and has_decimal(chance) and chance not in (0, 1):
            style.note_long()
            return style.marks("≈") + significant(chance, 10)
        return style.chance(chance, out_of)

    beside, shown_tail = ([], cell) if style.form else (["percent"], percent)
    cells = [
        [name, cell(p), *(percent(p) for _ in beside), *(["" if tail is None else shown_tail(tail)] * with_tails)]
        for name, p, tail in rows
    ]
    peak = max(middle(chance) for name, chance, _ in rows if name is not OTHER) or 1
    bars = [0.0 if name is OTHER else float(middle(chance) / peak) for name, chance, _ in rows]
    headings = ["outcome", heading, *beside, *["at least"] * with_tails]
    return Sheet(headings, cells, bars, range(len(headings) - 1, 1, -1))


def _summary(value: DistributionData, style: Style) -> list[Panel]:
    parts: list[Text] = []
    with suppress(OddlyError):  # the table stands without them
        parts += ["mean ", style.number(value.mean())]
        parts += [f", sd {style.marks(root(value.variance()))}"]
    return [Line(*parts)] if parts else []


def _sweep(result: Result, style: Style) -> Sheet:
    if is_distribution(value := result.value):
        outcomes = in_written_order(value, result.texts)
        return _chances([(name, value[x], None) for name, x in zip(style.outcomes(outcomes), outcomes)], None, style)
    if not all(map(is_number, value.values())):
        cell = partial(style.cell, share=bool(result.of_chances))
        cells = (style.with_decimal(x) if is_irrational(x) and not style.form else cell(x) for x in value.values())
        return Sheet(["key", "value"], list(zip(map(style.label, value), cells)))
    rows = [[style.label(key), style.cell(x, share=bool(result.of_chances))] for key, x in value.items()]
    peak = max(map(middle, value.values()))
    bars = [float(middle(x) / peak) for x in value.values()] if peak > 0 <= min(map(middle, value.values())) else []
    if style.form or all(not has_decimal(x) or style.is_long(x) for x in value.values()):
        return Sheet(["key", "value"], rows, bars)
    decimals = ["" if isinstance(x, Bounds) else significant(x, 6) for x in value.values()]
    return Sheet(["key", "value", "decimal"], [[*row, decimal] for row, decimal in zip(rows, decimals)], bars, [2])


def _side_by_side(result: Result, style: Style, count: int) -> list[Panel]:
    value = result.value
    chances = all(map(is_distribution, value.values()))
    heads = [listed(column, count) for column in value.values()]
    if is_cut := stops(value):
        which = f"the {count} likeliest" if all(map(is_ranked, value.values())) else str(count)
        style.note_endless(f"{which} of each endless column")
    keys = keys_of(heads)
    numeric = all(map(is_number, keys))
    if chances:
        keys = in_order(keys) if numeric else in_written_order(keys, result.texts)

    amounts = [x for head in heads for x in head.values()]
    rounds = not style.full and all(map(is_number, amounts))
    shares = chances or (bool(result.of_chances) and all(map(may_be_chance, filter(is_number, amounts))))
    usual = None if not rounds else "percent" if shares else "decimal"
    if rounds and chances and not style.form and Bounds not in map(type, amounts):
        style.note_rounded()
    cell: Callable[[Any], Text] = partial(style.cell, share=shares, usual=usual)
    if shares and not chances and (style.form or usual) == "percent" and {*map(type, amounts)} <= {int, Fraction}:
        largest = Fraction(max(map(abs, amounts)) or 1)
        if (places := max(2, -exponent(largest))) <= MOST_PLACES:  # so that the largest has three figures or more
            cell = partial(style.even_percent, places=places)
    tail = style.tail if style.tail and has_tails(value) else None
    if chances and not tail:
        style.note_no_tail()
    columns = [
        dict(zip(keys, tails(column, keys, tail, head))) if tail else cells_of(column, head, keys)
        for column, head in zip(value.values(), heads)
    ]
    has_other = chances and not tail and is_cut
    names = style.outcomes(keys, [str(OTHER)] * has_other)
    rows = [[name, *(cell(c[key]) if key in c else "" for c in columns)] for name, key in zip(names, keys)]
    if has_other:
        rows.append([OTHER, *(cell(chance_left(c.values())) for c in columns)])
    if chances and numeric:
        rows.append(["mean", *(_mean(column, style, usual) for column in value.values())])
    across, down, *_ = *result.axes, "", ""
    corner = (tail or "outcome" if chances else down) + f" \\ {across}" * bool(across)
    return [Sheet([corner.strip(), *map(style.label, value)], rows, even=bool(across) or not chances)]


def _mean(column: Mapping[Any, Any], style: Style, usual: str | None) -> Text:
    try:
        mean = column.mean() if isinstance(column, DistributionData) else sum_of(map(product_of, column.items()))
    except OddlyError:  # the table stands without it
        return ""
    return style.cell(mean, usual=usual)
