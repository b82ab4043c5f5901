"""A state has the values of a graph's live variables. This module also has the values that only the engine makes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from oddly.ir.graph import Function
from oddly.ir.nodes import Expr
from oddly.maths.law import Law, Weight
from oddly.maths.splits import Changes, RollHolder, substitute
from oddly.values.functions import FunctionValue
from oddly.values.value import AbstractValue, Value

Env: TypeAlias = dict[str, Value]
State: TypeAlias = tuple[Value, ...]
Particle: TypeAlias = tuple[State, Weight, int]  # a state, with its chance as a weight over a total
Position: TypeAlias = tuple[int, State]  # a place in a graph, and the state there


@dataclass(unsafe_hash=True, repr=False)
class Deferred(AbstractValue):
    """A variable that only one instruction reads can hold a law. The roll is put off until then, so it multiplies no
    states.
    """

    law: Law


@dataclass(unsafe_hash=True, repr=False)
class Captured(RollHolder):
    """Captured code carries the values that its variables had when it was captured."""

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
    """A thunk is the value of a `Dice` parameter: an expression that is rolled again at each mention."""

    kind = "recipe"
    code: Expr


class Closure(Captured, FunctionValue):
    code: Function

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.code.name


class DirectCall(NamedTuple):
    """A call through a variable becomes a direct call once the function is known.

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
