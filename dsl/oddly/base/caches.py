"""These decorators work a result out once, and keep it on the object that it is about."""

from collections.abc import Callable
from itertools import count
from typing import Any, Generic, TypeVar

K = TypeVar("K")
T = TypeVar("T")
_SERIALS = count()


class cached(Generic[T]):
    """This is `functools.cached_property`, without the slow lock that Python 3.11 shares between threads."""

    def __init__(self, method: Callable[[Any], T]) -> None:
        self.method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.method.__name__] = self.method(instance)
        return value


def derived(function: Callable[[K], T]) -> Callable[[K], T]:
    """A function of one object keeps its result on that object, whose class need not know of the function."""
    name = f"{function.__name__} {next(_SERIALS)}"

    def remembered(owner: K) -> T:
        known: dict[str, T] = owner.__dict__
        if name not in known:
            known[name] = function(owner)
        return known[name]

    return remembered
