"""Errors and warnings are data. Each says what is wrong, where, and what to try."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Self


class Source(NamedTuple):
    """A source is the text of a program, with the name of its file if it has one. It may be of the `library`.

    If it is `python`, it is what a program was translated from, and the spans of that program are in it.
    """

    text: str
    name: str | None = None
    library: bool = False
    python: bool = False

    @property
    def is_own(self) -> bool:
        """This says whether the person wrote the text in Oddly, so that a hint may respell it."""
        return not (self.library or self.python)


class Span(NamedTuple):
    """A span covers the characters of a source from `start` up to, but not including, `end`."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def holds(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end and self.source == other.source


class Diagnostic(Exception):
    """A diagnostic is an error or a warning. `line` and `column` count from 1, or are `None` if it has no place."""

    def __init__(self, message: str, hint: str | None = None, span: Span | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.span = span

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def column(self) -> int | None:
        return self.span.column if self.span else None

    def at(self, span: Span | None) -> Self:
        """The error is blamed on `span`, unless a place in the person's own program is blamed already."""
        if span is not None and (self.span is None or self.span.source.library):
            self.span = span
        return self

    def __str__(self) -> str:
        place = f"line {self.line}, column {self.column}: " if self.span else ""
        return place + self.message + (f"\n{self.hint}" if self.hint else "")


class OddlyError(Diagnostic):
    """Every failure of a program raises this, with its `message`, `hint`, `line` and `column`."""


class OddlyWarning(Diagnostic, UserWarning):
    """An AnyDice program ran, but a limit of that language cut some weight off. It has the fields of an error."""


class LimitError(OddlyError):
    """The work is too large for the session's limits, or was cancelled."""


class NotExact(LimitError):
    """No exact answer is within reach, though proven bounds may be."""


class Unmet(OddlyError):
    """An `assert` failed. Where it depends on a symbol, the formula assumes that it holds."""


class Unsolved(OddlyError):
    """The program may be sound, but the engine has no method for it."""


class Undecided(Exception):
    """What happens next depends on a symbol."""


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    near = nearest(word, known)
    return None if near is None else f"Did you mean `{near}`?"


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The result is the `known` word that a misspelt `word` is most like, or `None` if none is close."""
    from difflib import get_close_matches

    words = sorted(known)
    same_letters = [other for other in words if sorted(other.lower()) == sorted(word.lower())]
    near = same_letters or get_close_matches(word, words, n=1, cutoff=0.7)
    return near[0] if near else None
