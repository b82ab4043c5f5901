"""What a running input shares is kept in context variables, so that threads stay apart. This sets one for a while."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
DIGITS: ContextVar[int | None] = ContextVar("digits", default=None)  # the decimal places that were asked for


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[T]:
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)
