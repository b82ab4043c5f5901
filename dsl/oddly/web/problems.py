"""Errors and warnings go to the page as JSON, in words that fit the page."""

import re
from collections.abc import Iterable
from typing import Any

from oddly.base import Diagnostic, LimitError, NotExact, Span
from oddly.base.advice import (
    BOUND_IT_OR_DIGITS,
    GIVE_PATHS,
    INSTALL_IT,
    THE_LIMIT_IS,
    TRY_ANYDICE,
    TRY_DIGITS,
    TRY_PYTHON,
    USUAL_DIGITS,
    advises,
    offers,
    reworded,
)
from oddly.engine.growth import Unbounded
from oddly.values.notation import printable, shortened

MOST_WARNINGS, LONGEST_MESSAGE = 50, 2000
# The page has buttons, or words of its own, for what these sentences advise.
SENTENCES = {
    INSTALL_IT: "",
    TRY_ANYDICE: "",
    TRY_PYTHON: "",
    TRY_DIGITS: "Proven bounds may be within reach.",
    GIVE_PATHS: "Paste the file's text in.",
}
RAISING = re.compile(rf"{THE_LIMIT_IS} `\w+`: .*?(--max-[a-z-]+).*? from Python\.")
SWITCH = re.compile(r"""`[^`]*`|"[^"]*"|--(digits(?: [0-9]+)?)|(:full)""")


def problems(error: Diagnostic | None, warnings: Iterable[Diagnostic] = ()) -> dict[str, Any]:
    return {"error": error and _problem(error), "warnings": [_problem(x) for x in warnings][:MOST_WARNINGS]}


def place_of(span: Span) -> dict[str, int]:
    """The page is told a span's line, and its two ends as counts of code points."""
    return {"from": span.start, "to": span.end, "line": span.line}


def for_the_page(text: str) -> str:
    """The switches of the command line and the REPL are replaced by the page's own, except in what is quoted."""
    return SWITCH.sub(lambda x: f"`:{x[1]}`" if x[1] else "“In full”" if x[2] else x[0], text)


def _problem(error: Diagnostic) -> dict[str, Any]:
    """A problem says which `digits` its hint proposes, and whether it is only a matter of size."""
    advice, limit = RAISING.subn(r"`oddly serve \1 N` sets the limit.", for_the_page(reworded(error, SENTENCES) or ""))
    message, hint = (shortened(printable(text), LONGEST_MESSAGE) for text in (error.message, advice))
    never_answered = Unbounded if limit or advises(error, INSTALL_IT) else NotExact
    offer = next(iter(offers(error)), None)
    return {
        "message": message,
        "hint": hint,
        "place": place_of(error.span) if error.span and not error.span.source.library else None,
        "digits": USUAL_DIGITS if advises(error, TRY_DIGITS, BOUND_IT_OR_DIGITS) else None,
        "isTooLarge": isinstance(error, LimitError) and not isinstance(error, never_answered),
        "estimate": offer and place_of(offer.span) | {"code": offer.code, "isOther": offer.is_other},
    }
