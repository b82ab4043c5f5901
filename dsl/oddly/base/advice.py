"""Sentences of a hint that other code acts on. They are known by their class, so their words are free to change."""

from oddly.base.errors import Diagnostic


class TryDigits(str):
    """It proposes `USUAL_DIGITS` proven digits."""


class TryAnyDice(str):
    """It proposes the other language."""


class TryTally(str):
    """It proposes `tally`, which AnyDice lacks."""


class AddElse(str):
    """It asks for an `else`, which the next line may yet bring."""


class RaiseLimit(str):
    """It names the limit that was passed."""


class Hint(str):
    parts: list[str]


USUAL_DIGITS = 9
TRY_DIGITS = TryDigits(
    f"Proven bounds may be within reach: try --digits {USUAL_DIGITS}, or Session(digits={USUAL_DIGITS}) from Python."
)


def hint_of(*hints: str | None) -> Hint | None:
    """These in a row, each keeping its class."""
    parts = [part for hint in hints for part in _parts(hint)]
    hint = Hint(" ".join(parts))
    hint.parts = parts
    return hint or None


def _parts(hint: str | None) -> list[str]:
    return hint.parts if isinstance(hint, Hint) else [hint] if hint else []


def advises(error: Diagnostic, kind: type[str]) -> bool:
    return any(isinstance(part, kind) for part in _parts(error.hint))


def hint_with(error: Diagnostic, kind: type[str], instead: str | None) -> Hint | None:
    """Its hint, with other words in place of any advice of this kind."""
    return hint_of(*(instead if isinstance(part, kind) else part for part in _parts(error.hint)))
