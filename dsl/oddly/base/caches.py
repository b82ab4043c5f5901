"""Results that are worked out once, and kept on the object that they are about."""

from collections.abc import Callable
from itertools import count
from typing import Any, Generic, TypeVar

K = TypeVar("K")
T = TypeVar("T")
_SERIALS = count()


class cached(Generic[T]):
    """As `functools.cached_property`, without the slow lock that Python 3.11 shares between threads."""

    def __init__(self, method: Callable[[Any], T]) -> None:
        self.method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.method.__name__] = self.method(instance)
        return value


def derived(function: Callable[[K], T]) -> Callable[[K], T]:
    """As `cached`, for a function of an object whose class does not know of it, such as a later layer's."""
    name = f"{function.__name__} {next(_SERIALS)}"

    def remembered(owner: K) -> T:
        known: dict[str, T] = owner.__dict__
        if name not in known:
            known[name] = function(owner)
        return known[name]

    return remembered
