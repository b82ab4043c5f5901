"""What is assumed about the symbols, while a program that has some is run for one case of them."""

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
