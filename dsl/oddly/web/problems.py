"""Errors and warnings go to the page as JSON."""

from collections.abc import Iterable
from typing import Any

from oddly.base import Diagnostic, Span
from oddly.base.advice import BOUND_IT_OR_DIGITS, TRY_ANYDICE, TRY_DIGITS, USUAL_DIGITS, advises, offers, reworded
from oddly.values.notation import printable, shortened

MOST_WARNINGS, LONGEST_MESSAGE = 50, 2000


def problems(error: Diagnostic | None, warnings: Iterable[Diagnostic] = ()) -> dict[str, Any]:
    return {"error": error and _problem(error), "warnings": [_problem(x) for x in warnings][:MOST_WARNINGS]}


def place_of(span: Span) -> dict[str, int]:
    """The page is told a span's line, and its two ends as counts of code points."""
    return {"from": span.start, "to": span.end, "line": span.line}


def _problem(error: Diagnostic) -> dict[str, Any]:
    """A problem says which `digits` its hint proposes. Advice to run it as AnyDice becomes a button instead."""
    advice = reworded(error, {TRY_ANYDICE: ""}) or ""
    message, hint = (shortened(printable(text), LONGEST_MESSAGE) for text in (error.message, advice))
    place = place_of(error.span) if error.span and not error.span.source.library else None
    digits = USUAL_DIGITS if advises(error, TRY_DIGITS, BOUND_IT_OR_DIGITS) else None
    offer = next(iter(offers(error)), None)
    return {
        "message": message,
        "hint": hint,
        "place": place,
        "digits": digits,
        "isAnyDice": advises(error, TRY_ANYDICE),
        "estimate": offer and place_of(offer.span) | {"code": offer.code, "isOther": offer.is_other},
    }
