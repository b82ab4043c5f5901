"""A function can be a value, which can be passed about and called but is refused anywhere else."""

from dataclasses import dataclass, replace
from typing import NoReturn

from oddly.base import OddlyError
from oddly.values.value import AbstractValue, Value


class FunctionValue(AbstractValue):
    kind = "function"
    name: str

    def force(self) -> NoReturn:
        raise OddlyError(f"`{self.name}` is a function, so it must be called.", f"Write `{self.name}(...)`.")

    def show(self) -> str:
        return self.name


@dataclass(unsafe_hash=True, repr=False)
class BuiltinValue(FunctionValue):
    name: str


def with_captures(closure: Value, names: tuple[str, ...], *values: Value) -> Value:
    """A `lambda` takes along the values that the variables around it have."""
    return replace(closure, names=closure.names + names, values=closure.values + values)
