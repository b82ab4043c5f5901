"""What one input remembers while it runs, and the values that only the engine makes."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Hashable
from contextvars import ContextVar
from itertools import accumulate, islice
from typing import Any, TypeAlias

from oddly.base.thresholds import THRESHOLDS
from oddly.exact.law import Law
from oddly.exact.splits import Changes, Holder, substitute
from oddly.ir.core import Expr
from oddly.ir.graph import Function
from oddly.values.functions import FunctionValue
from oddly.values.value import Map, Special, Value

Env: TypeAlias = dict[str, Value]
State: TypeAlias = tuple[Value, ...]
Position: TypeAlias = tuple[int, State]  # a place in a graph, and the state there
CallKey: TypeAlias = tuple[Function, State]


class Run:
    """`memo` may come from earlier inputs at the same precision. Its keys hold all that a result depends on."""

    def __init__(self, memo: dict[Hashable, Any], assumed: tuple[Value, ...] = ()) -> None:
        self.memo = memo
        self.assumed = assumed  # about symbols, by the top level
        self.out_of: int | None = None  # the number of ways that the latest `P` was counted over
        self.active: dict[CallKey, None] = {}  # the recursive calls under way, outermost first
        self.depth = 0
        self.cycle: Any = None  # while a cycle of calls is being solved, what stands in for their results
        self.stand_ins = 0
        self.samples = 0  # those without a seed, which must not be remembered

    def forget_most(self) -> None:
        """Keep only the latest entries, so that a long session does not grow without end."""
        sizes = list(accumulate(map(_size, reversed(self.memo.values()))))
        if len(sizes) > THRESHOLDS.kept_entries or (sizes and sizes[-1] > THRESHOLDS.kept_outcomes):
            kept = list(
                islice(
                    reversed(self.memo.items()),
                    min(THRESHOLDS.kept_entries // 2, bisect(sizes, THRESHOLDS.kept_outcomes // 2)),
                )
            )
            self.memo.clear()
            self.memo.update(reversed(kept))


def _size(entry: Any) -> int:
    """Roughly, in outcomes or items."""
    if isinstance(entry, Law):
        return entry.footprint
    return len(entry) if isinstance(entry, tuple | Map) else 1


CURRENT: ContextVar[Run] = ContextVar("run")
current = CURRENT.get


class Divergence(Exception):
    """Code that involves no chance has come back to a state it was in."""


class Deferred(Special):
    """In a variable that only one instruction reads: the roll is put off until then, and multiplies no states."""

    __slots__ = ("law",)

    def __init__(self, law: Law) -> None:
        self.law = law

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deferred) and self.law == other.law

    def __hash__(self) -> int:
        return hash(self.law)


class Captured(Holder):
    """Code, with the values of its variables as they stood."""

    def __init__(self, code: Any, names: tuple[str, ...], values: State) -> None:
        self.code, self.names, self.values = code, names, values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Captured) and self.code is other.code and self.values == other.values

    def __hash__(self) -> int:
        return hash((self.code, self.values))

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
