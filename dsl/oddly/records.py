"""Light stand-ins for dataclasses and cached properties, where the standard ones cost too much time."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, Self, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False)
class Record:
    """Annotated fields become the constructor's arguments and the pattern for `match`. Equality is identity."""

    __match_args__: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        fields = [name for name, kind in cls.__annotations__.items() if "ClassVar" not in str(kind)]
        cls.__match_args__ += tuple(fields)  # type: ignore[misc]

    def __init__(self, *values: Any, **named: Any) -> None:
        self.__dict__.update(zip(self.__match_args__, values), **named)

    def fields(self) -> list[Any]:
        names: tuple[str, ...] = self.__match_args__
        return [getattr(self, name) for name in names]

    def replace(self, **changes: Any) -> Self:
        return type(self)(**{name: getattr(self, name) for name in self.__match_args__} | changes)

    def __repr__(self) -> str:
        shown = (repr(getattr(self, name)) for name in self.__match_args__ if name != "span")
        return f"{type(self).__name__}({', '.join(shown)})"


class cached(Generic[T]):
    """As `functools.cached_property`, without the slow lock that Python 3.11 shares between threads."""

    def __init__(self, method: Callable[[Any], T]) -> None:
        self.method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.method.__name__] = self.method(instance)
        return value
