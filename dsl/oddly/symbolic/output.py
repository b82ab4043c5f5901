"""A formula leaves the engine as a SymPy object, or as the points of a curve."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from oddly.base import OddlyError, Unmet
from oddly.maths import summaries
from oddly.maths.law import Table
from oddly.symbolic.cases import Cases, SymbolicCase, cases_of, symbols_in
from oddly.symbolic.solving import Solved
from oddly.symbolic.substitution import Substitution
from oddly.symbolic.translation import exported, piecewise
from oddly.values.value import Map, Value, kind, tidy

POINTS_OF_A_CURVE = 40


def formula_to_python(value: Value, to_python: Callable[[Value], Any], mapping: Callable[..., Any]) -> Any:
    """A formula becomes a SymPy object. A list or map in cases becomes one whose items have the cases."""
    if isinstance(value, Solved):
        limits = value.limits()
        return limits if limits.free_symbols else bool(limits)
    if not isinstance(value, Cases):
        return exported(value)
    cases = cases_of(value)
    if all(case.value == cases[0].value for case in cases):
        return to_python(cases[0].value)
    values = [Map(summaries.distribution(x)) if isinstance(x, Table) else x for _, x in cases]
    kinds = set(map(kind, values))

    def part(pick: Callable[[Value], Value]) -> Any:
        return to_python(Cases([SymbolicCase(case.facts, pick(x)) for case, x in zip(cases, values)], complete=True))

    if kinds == {"list"} and len(set(map(len, values))) == 1:
        return tuple(part(lambda xs, n=n: xs[n]) for n in range(len(values[0])))  # type: ignore[misc]
    if kinds == {"map"} and (isinstance(cases[0].value, Table) or len(set(map(frozenset, values))) == 1):
        keys = dict.fromkeys(key for pairs in values for key in pairs)
        return mapping((to_python(key), part(lambda m, key=key: m.get(key, 0))) for key in keys)  # type: ignore[misc]
    if kinds not in ({"number"}, {"truth"}):
        raise OddlyError("The shape of this result depends on a symbol.", "Fill the symbol in with `subs`.")
    return piecewise([(case.facts, exported(x)) for case, x in zip(cases, values)])


def curve(formula: Value) -> Map:
    """The curve maps the start of a whole symbol's range, or 0 to 1 for a real one, to the formula's values there."""
    symbols = symbols_in(formula)
    if len(symbols) != 1:
        raise OddlyError("A formula can be plotted if it has exactly one symbol.", "Fill the others in with `subs`.")
    [symbol] = symbols
    if symbol.within:
        low, high = symbol.within
        last = low + POINTS_OF_A_CURVE // 2 if high == math.inf else min(high, low + 500)
        places: list[Value] = list(range(low, last + 1))
    else:
        places = [tidy(Fraction(k, POINTS_OF_A_CURVE)) for k in range(POINTS_OF_A_CURVE + 1)]
    points = []
    for x in places:
        with contextlib.suppress(Unmet):
            points.append((x, Substitution(formula, {symbol.name: x}).filled(formula)))
    return Map(points)
