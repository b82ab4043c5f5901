"""The journal has the plans that the engine follows, for `--show-ir` and the tests. Usually none is kept."""

from collections.abc import Hashable
from contextvars import ContextVar
from typing import Protocol, TypeVar


class JournalEntry(Protocol):
    def described(self) -> str:
        """The result says what the plan is for and what it does, for a person."""


P = TypeVar("P", bound=JournalEntry)
# Of the plans that come under one key, such as those for each round of one loop, it keeps the first.
JOURNAL: ContextVar[dict[Hashable, JournalEntry] | None] = ContextVar("journal", default=None)


def noted(plan: P, *key: Hashable) -> P:
    if (journal := JOURNAL.get()) is not None:
        journal.setdefault(key, plan)
    return plan
