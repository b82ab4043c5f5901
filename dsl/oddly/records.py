"""A base for tree nodes. Like a dataclass, but defining sixty of them costs start-up nothing."""

from typing import Any, ClassVar, Self, dataclass_transform


@dataclass_transform(eq_default=False)
class Record:
    """Annotated fields become the constructor's arguments and the pattern for `match`. Equality is identity."""

    __match_args__: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        fields = [name for name, kind in cls.__annotations__.items() if "ClassVar" not in str(kind)]
        cls.__match_args__ += tuple(fields)  # type: ignore[misc]

    def __init__(self, *values: Any, **named: Any) -> None:
        self.__dict__.update(zip(self.__match_args__, values), **named)

    def replace(self, **changes: Any) -> Self:
        return type(self)(**{name: getattr(self, name) for name in self.__match_args__} | changes)

    def __repr__(self) -> str:
        shown = (repr(getattr(self, name)) for name in self.__match_args__ if name != "span")
        return f"{type(self).__name__}({', '.join(shown)})"
