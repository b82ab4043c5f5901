"""Errors and warnings as JSON."""

from collections.abc import Iterable
from typing import Any

from oddly.base import Diagnostic, Span
from oddly.base.advice import USUAL_DIGITS, TryAnyDice, TryDigits, advises, hint_with
from oddly.values.notation import printable, shortened

MOST_WARNINGS, LONGEST_MESSAGE = 50, 2000


def problems(error: Diagnostic | None, warnings: Iterable[Diagnostic] = ()) -> dict[str, Any]:
    return {"error": error and _problem(error), "warnings": [_problem(x) for x in warnings][:MOST_WARNINGS]}


def place_of(span: Span) -> dict[str, int]:
    """In code points."""
    return {"from": span.start, "to": span.end, "line": span.line}


def _problem(error: Diagnostic) -> dict[str, Any]:
    """`digits` are those that its hint proposes. Where that proposes AnyDice, the page has a button in its place."""
    advice = hint_with(error, TryAnyDice, None) or ""
    message, hint = (shortened(printable(text), LONGEST_MESSAGE) for text in (error.message, advice))
    place = place_of(error.span) if error.span and not error.span.source.library else None
    offers = {"digits": USUAL_DIGITS if advises(error, TryDigits) else None, "isAnyDice": advises(error, TryAnyDice)}
    return {"message": message, "hint": hint, "place": place, **offers}
