"""Functions as values."""

from typing import Any, NoReturn

from oddly.base.errors import OddlyError
from oddly.values.value import Special


class FunctionValue(Special):
    kind = "function"
    name: str

    def settle(self) -> NoReturn:
        raise OddlyError(f"`{self.name}` is a function, so it must be called.", f"Write `{self.name}(...)`.")

    def show(self) -> str:
        return self.name


class BuiltinValue(FunctionValue):
    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, BuiltinValue) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)
