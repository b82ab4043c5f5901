"""Results are written as JSON for other programs. Nothing exact is rounded or left out."""

import json
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from oddly.base import write_fraction
from oddly.display.endless import furthest, listed
from oddly.display.numbers import Style, significant
from oddly.display.tails import chance_left
from oddly.results.bounds import Bounds
from oddly.results.distribution import DistributionData
from oddly.results.estimate import Estimate
from oddly.results.kinds import ENDLESS_ROWS, is_formula, is_irrational
from oddly.results.result import OUTPUT, PlotData, Result, WorkingData

SAFE_IN_A_DOUBLE = 2**53


def as_json(results: list[Result], *, full: bool = False) -> str:
    entries = []
    for result in results:
        kind = "distribution" if isinstance(result.value, DistributionData) or result.kind == OUTPUT else result.kind
        value = result.value.subject.value if isinstance(result.value, PlotData) else result.value
        value = _chance(value) if kind == "probability" else furthest(value, partial(_plain, value), full=full)
        value = value or {"outcomes": []} if kind == "distribution" else value
        assumed = {"assumptions": result.assumptions} if result.assumptions else {}
        looped = {"round": result.round} if result.round else {}
        entries.append({"source": result.source, "kind": kind, "value": value, **assumed, **looped})
    return json.dumps(entries, indent=2)


def _chance(x: Any) -> Any:
    return write_fraction(x) if type(x) is int else _plain(x)


def _plain(x: Any, count: int = ENDLESS_ROWS) -> Any:
    if x is None or isinstance(x, bool | str) or (type(x) is int and abs(x) < SAFE_IN_A_DOUBLE):
        return x
    if isinstance(x, int | Fraction | float):
        return Style(full=True).value(x)
    if isinstance(x, Bounds):
        return {"low": write_fraction(x.low), "high": write_fraction(x.high)}
    if isinstance(x, Estimate):
        return {"estimate": significant(x.value, 15), "margin": significant(x.margin, 15), "runs": x.runs}
    if isinstance(x, PlotData):
        return _plain(x.subject.value)
    if isinstance(x, WorkingData):
        return _working(x.data)
    if isinstance(x, DistributionData):
        shown = listed(x, count)
        outcomes = [{"outcome": _plain(outcome), "probability": _chance(chance)} for outcome, chance in shown.items()]
        return {"outcomes": outcomes} | ({} if x.finite else {"other": _chance(chance_left(shown.values()))})
    if isinstance(x, Mapping):
        texts = all(type(key) is str for key in x)
        return {key if texts else Style(full=True).value(key): _plain(item, count) for key, item in x.items()}
    if is_formula(x):
        from oddly.symbolic.latex import latex
        from oddly.symbolic.translation import real_roots_in, written

        limits = [_plain(Bounds(*root.bounds())) for root in real_roots_in(x)]
        decimal = {"decimal": significant(x, 15)} if is_irrational(x) else {}
        return {"formula": written(x), "latex": latex(x)} | decimal | ({"limits": limits} if limits else {})
    return [_plain(item) for item in x]


def _working(x: Any) -> Any:
    """In a tree or an explanation, chances and means are strings even where they are whole. Outcomes stay values."""
    if isinstance(x, Mapping):
        return {key: _plain(item) if key in ("outcome", "out_of") else _working(item) for key, item in x.items()}
    return list(map(_working, x)) if isinstance(x, tuple) else _chance(x)
