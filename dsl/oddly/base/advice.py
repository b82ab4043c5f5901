"""These sentences go into hints. Other code looks for them there, to reword them or to make a button of them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from oddly.base.caches import derived
from oddly.base.errors import Diagnostic, Span

USUAL_DIGITS = 9
TRY_DIGITS = (
    f"Proven bounds may be within reach: try --digits {USUAL_DIGITS}, or Session(digits={USUAL_DIGITS}) from Python."
)
BOUND_IT = "Keep it within bounds, as by tracking a difference."
BOUND_IT_OR_DIGITS = f"{BOUND_IT[:-1]}; or use --digits {USUAL_DIGITS} for proven bounds on probabilities."
TRY_TALLY = "Write the rule as a `for` loop over `tally(...)`, which goes face by face."
TRY_ANYDICE = (
    "An AnyDice program runs as it is with `oddly --anydice`, from a file ending in `.anydice`, "
    'or in `Session(language="anydice")`.'
)
TRY_PYTHON = "A Python simulation is solved as it is by `oddly sim.py 'E(trial())'`, or by `oddly.exact(trial)`."
TRY_A_RULE = "Best play cannot be simulated. Write a rule in place of each `choose`, and use `estimate(E(...))`."
GIVE_PATHS = "Paste the file's text in or, from Python, give it `Session(paths=[folder])`."
INSTALL_IT = "Install it for work of this size."
ADD_ELSE = "`a if condition` needs `else b`; a statement needs `{` on the same line."
THE_LIMIT_IS = "The limit is"  # which begins the sentence that names a limit


class Offer(NamedTuple):
    """The text of the `span` could be replaced by this `code`. That may ask only for the mean of what `is_other`."""

    span: Span
    code: str
    is_other: bool


# The innermost question that an error leaves decides what is offered, if anything, and leaves one entry here.
offers: Callable[[Diagnostic], list[Offer | None]] = derived(lambda error: [])


def hint_of(*sentences: str | None) -> str | None:
    """The hint has those of the `sentences` that are not empty, in a row."""
    return " ".join(filter(None, sentences)) or None


def advises(error: Diagnostic, *sentences: str) -> bool:
    return any(sentence in (error.hint or "") for sentence in sentences)


def reworded(error: Diagnostic, changes: Mapping[str, str]) -> str | None:
    """The result is the error's hint, with other words or none in place of each sentence that is a key of `changes`."""
    hint = error.hint or ""
    for old, new in changes.items():
        before, sentence, after = hint.partition(old)
        if sentence:
            hint = hint_of(before.rstrip(), new, after.lstrip()) or ""
    return hint or None
