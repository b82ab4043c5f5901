"""States, and the values in them that only the engine makes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from oddly.exact.law import Law, Weight
from oddly.exact.splits import Changes, Holder, substitute
from oddly.ir.graph import Function
from oddly.ir.nodes import Expr
from oddly.values.functions import FunctionValue
from oddly.values.value import AbstractValue, Value

Env: TypeAlias = dict[str, Value]
State: TypeAlias = tuple[Value, ...]
Particle: TypeAlias = tuple[State, Weight, int]  # a state, with its chance as a weight over a total
Position: TypeAlias = tuple[int, State]  # a place in a graph, and the state there


@dataclass(unsafe_hash=True, repr=False)
class Deferred(AbstractValue):
    """In a variable that only one instruction reads: the roll is put off until then, and multiplies no states."""

    law: Law


@dataclass(unsafe_hash=True, repr=False)
class Captured(Holder):
    """Code, with the values of its variables as they stood."""

    code: Any
    names: tuple[str, ...]
    values: State

    def inner(self) -> State:
        return self.values

    def changed(self, changes: Changes) -> Value:
        return type(self)(self.code, self.names, substitute(self.values, changes))

    def env(self) -> Env:
        return dict(zip(self.names, self.values))


class Thunk(Captured):
    """The value of a `Dice` parameter."""

    kind = "recipe"
    code: Expr


class Closure(Captured, FunctionValue):
    code: Function

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.code.name


class DirectCall(NamedTuple):
    """A call through a variable, now that the function is known.

    The `arguments` read the caller's variables. The `call` reads their values, and the top-level rolls that the
    function captured, which may have been replaced since.
    """

    arguments: dict[str, Expr]
    call: Expr

    def scope(self, callee: Value, values: Iterable[Value], env: Env) -> Env:
        return callee.env() | dict(zip(self.arguments, values)) if isinstance(callee, Closure) else env


def picker(names: tuple[str, ...]) -> Callable[[Env], State]:
    if len(names) == 1:
        name = names[0]
        return lambda env: (env[name],)
    return itemgetter(*names) if names else lambda env: ()
