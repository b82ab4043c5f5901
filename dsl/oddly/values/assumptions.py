"""A program with symbols is run once for each case of them, and `FACTS` has what the current case assumes."""

from contextvars import ContextVar
from typing import NamedTuple

from oddly.values.value import Value

Signs = frozenset[int]


class Fact(NamedTuple):
    formula: Value
    signs: Signs


FACTS: ContextVar[list[Fact]] = ContextVar("facts")


def has_symbols() -> bool:
    return FACTS.get(None) is not None
