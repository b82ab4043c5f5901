"""Results for other programs: JSON and CSV. Nothing is rounded or left out, but by `--as` or under `decimal`."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from oddly.api.distribution import Distribution, is_endless
from oddly.api.results import OUTPUT, Explanation, Plot, Result, Tree, Working, subject_of
from oddly.base import write_fraction
from oddly.display.numbers import Style, approximately, are_shares, is_formula, is_number, middle, significant
from oddly.display.sheets import has_columns, has_tails, likely, workings_in
from oddly.display.tails import tails
from oddly.display.trees import twigs, words_for
from oddly.values.bounds import Bounds
from oddly.values.notation import printable

SAFE_IN_A_DOUBLE = 2**53


def as_json(results: list[Result]) -> str:
    entries = []
    for result in results:
        kind = "distribution" if isinstance(result.value, Distribution) or result.kind == OUTPUT else result.kind
        value = _chance(result.value) if kind == "probability" else _plain(result.value)
        value = value or {"outcomes": []} if kind == "distribution" else value
        assumed = {"assumptions": result.assumptions} if result.assumptions else {}
        entries.append({"source": result.source, "kind": kind, "value": value, **assumed})
    return json.dumps(entries, indent=2)


def _chance(x: Any) -> Any:
    return write_fraction(x) if type(x) is int else _plain(x)


def _plain(x: Any) -> Any:
    if x is None or isinstance(x, bool | str) or (type(x) is int and abs(x) < SAFE_IN_A_DOUBLE):
        return x
    if isinstance(x, int | Fraction | float):
        return Style(full=True).value(x)
    if isinstance(x, Bounds):
        return {"low": write_fraction(x.low), "high": write_fraction(x.high)}
    if isinstance(x, Plot):
        return _plain(subject_of(x).value)
    if isinstance(x, Working):
        return _working(x.data)
    if isinstance(x, Distribution):
        shown = likely(x)
        outcomes = [{"outcome": _plain(outcome), "probability": _chance(chance)} for outcome, chance in shown.items()]
        return {"outcomes": outcomes} | ({} if x.finite else {"other": _chance(1 - sum(shown.values()))})
    if isinstance(x, Mapping):
        texts = all(type(key) is str for key in x)
        return {key if texts else Style(full=True).value(key): _plain(item) for key, item in x.items()}
    if is_formula(x):
        from oddly.symbolic.latex import latex
        from oddly.symbolic.translation import written

        return {"formula": written(x), "latex": latex(x)}
    return [_plain(item) for item in x]


def _working(x: Any) -> Any:
    """Its chances and means are strings even where they are whole, as probabilities are. Outcomes are values."""
    if isinstance(x, Mapping):
        return {key: _plain(item) if key in ("outcome", "out_of") else _working(item) for key, item in x.items()}
    return list(map(_working, x)) if isinstance(x, tuple) else _chance(x)


class Amount(NamedTuple):
    """A cell that takes the chosen form. Only a `share` of a whole can be a percentage."""

    value: Any
    share: bool


def as_csv(results: list[Result], form: str | None = None, tail: str | None = None) -> str:
    """A table for each result, with an empty line between. Outputs share one, with a column for their labels."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    labelled = {result.kind for result in results} == {OUTPUT}
    for place, rows in enumerate([_outputs(results, tail)] if labelled else (_rows(x, tail) for x in results)):
        writer.writerows([[]] * bool(place) + [[_cell(x, form) for x in row] for row in rows])
    return out.getvalue().removesuffix("\n")


def _outputs(results: list[Result], tail: str | None) -> Iterator[list[Any]]:
    yield ["output", tail or "outcome", "probability", "decimal"]
    for result in results:
        _, *rows = _rows(result, tail)
        yield from ([result.source, *row] for row in rows or [["", "", ""]])


def _rows(result: Result, tail: str | None = None) -> Iterator[list[Any]]:
    value = result.value
    if isinstance(value, Plot):
        yield from _rows(subject_of(value), tail)
    elif tail and has_tails(value):
        yield from _tails(value, tail)
    elif result.kind == "strategy":
        names = list(dict.fromkeys(name for row in value for name in row["state"]))
        yield ["line", *names, "options"]
        for row in value:
            options = row["options"]
            state = [row["state"].get(name, "") for name in names]
            yield [row["line"], *state, options[0] if len(options) == 1 else options]
    elif isinstance(value, Tree):
        yield from _leaves(value)
    elif isinstance(value, Explanation):
        yield from _steps(value.data)
    elif several := workings_in(value):
        for place, (key, item) in enumerate(several.items()):
            head, *rows = _rows(Result("", item))
            yield from [["key", *head]] * (not place) + [[key, *row] for row in rows]
    elif result.kind == "sample":
        yield from ([outcome] for outcome in ("outcome", *value))
    elif not isinstance(value, Mapping):
        yield ["source", "value", "decimal"]
        yield [result.source, Amount(value, result.kind == "probability" or are_shares([value])), _decimal(value)]
    elif has_columns(value):
        keys = dict.fromkeys(key for column in value.values() for key in likely(column))
        share = are_shares(x for column in value.values() for x in likely(column).values())
        yield ["key", *value]
        for key in sorted(keys) if all(map(is_number, keys)) else keys:
            yield [key, *(Amount(column.get(key, ""), share) for column in value.values())]
        if any(map(is_endless, value.values())):
            yield ["other", *(Amount(1 - sum(c.get(key, 0) for key in keys), share) for c in value.values())]
    else:
        yield ["outcome", "probability", "decimal"] if isinstance(value, Distribution) else ["key", "value", "decimal"]
        pairs = list(likely(value).items())
        pairs += [("other", 1 - sum(chance for _, chance in pairs))] if is_endless(value) else []
        share = isinstance(value, Distribution) or are_shares(x for _, x in pairs)
        yield from ([key, Amount(x, share), _decimal(x)] for key, x in pairs)


def _tails(value: Mapping[Any, Any], tail: str) -> Iterator[list[Any]]:
    is_one = isinstance(value, Distribution)
    columns = {"probability": value} if is_one else value
    outcomes = sorted({x for column in columns.values() for x in likely(column)})
    yield [tail, *columns, *["decimal"] * is_one]
    for outcome, *chances in zip(outcomes, *(tails(column, outcomes, tail) for column in columns.values())):
        yield [outcome, *(Amount(x, True) for x in chances), *(_decimal(x) for x in chances if is_one)]


def _leaves(tree: Tree) -> Iterator[list[Any]]:
    yield ["path", "outcome", "probability", "decimal"]
    for twig in (twig for twig in twigs(tree) if twig.is_leaf):
        path, outcome = ", then ".join(map(words_for, twig.path)), twig.node.get("outcome", twig.ending(Style()))
        yield [path, outcome, Amount(twig.weight, True), _decimal(twig.weight)]


def _steps(explanation: Mapping[str, Any]) -> Iterator[list[Any]]:
    yield ["rule", "reason", "quantity", "working", "value"]
    for step in explanation["steps"]:
        yield from (["", x["meaning"], x["unknown"], x["working"], x["value"]] for x in step["equations"])
        yield [step[key] for key in ("rule", "reason", "quantity", "working", "value")]
    if not explanation["steps"]:
        yield ["", explanation["method"], explanation["question"], "", explanation["answer"]]


def _decimal(x: Any) -> str:
    if isinstance(x, Bounds):
        return Style().value(x).removeprefix("~")
    return significant(middle(x), 15) if is_number(x) else ""


def _cell(x: Any, form: str | None) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    x, share = x if isinstance(x, Amount) else (x, None)
    if share is not None and form in ("decimal", "percent") and is_formula(x) and (near := approximately(x)):
        x, share = near, share and abs(near) <= 1
    if share and form == "percent" and is_number(x):
        text = _decimal(100 * x) + "%"
    elif share is not None and form in ("decimal", "percent") and is_number(x) and type(x) is not int:
        text = _decimal(x)
    elif isinstance(x, Bounds):
        text = f"{write_fraction(x.low)}..{write_fraction(x.high)}"
    else:
        text = printable(x) if type(x) is str else Style(full=True).value(x)
    runs = text.lstrip()[:1] in tuple("=+-@") and not re.fullmatch(r"-[0-9.]+(e-?[0-9]+)?%?", text)
    return "'" + text if runs else text
