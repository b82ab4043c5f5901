"""A tracer follows one thing, such as a card, through expressions that only move it from one list or map to another.

A *path* leads from a value to the thing, with one key for each collection around it. The empty path is the thing
itself. Whatever does more than move the thing *reads* it.
"""

from collections.abc import Iterable
from typing import NamedTuple

from oddly.ir import core
from oddly.ir.nodes import Const, Expr, Var
from oddly.values.value import Value

Path = tuple[Value, ...]
Holders = frozenset[tuple[str, Path]]  # the variables that hold the thing, each with a path to it
SOME_KEY = ...  # in a path, where the key is not known
DEEPEST = 4  # keys, past which a path is not followed
COPYING = ("unpack", "copy", "listed", "as list", "turned")
REORDERING = ("reversed", "slice", "without item")
MEASURING = ("len", "kind")


class Trace(NamedTuple):
    """The value of an expression has the thing at these `paths`, and its evaluation `reads` the thing or not."""

    paths: frozenset[Path] = frozenset()
    reads: bool = False

    @property
    def when_read(self) -> "Trace":
        """This is the trace of anything that reads the whole value."""
        return Trace(reads=self.reads or bool(self.paths))

    def within(self, key: Value) -> "Trace":
        """The result is the trace of a collection that has the value under this key."""
        paths = frozenset((key, *path) for path in self.paths if len(path) < DEEPEST)
        return Trace(paths, self.reads or len(paths) < len(self.paths))


def merged(traces: Iterable[Trace]) -> Trace:
    total = Trace()
    for trace in traces:
        total = Trace(total.paths | trace.paths, total.reads or trace.reads)
    return total


def assigned(holders: Holders, name: str, paths: Iterable[Path]) -> Holders:
    """The result has the holders once the variable has been given a value with the thing at these paths."""
    return frozenset([*(holder for holder in holders if holder[0] != name), *((name, path) for path in paths)])


def key_of(expr: Expr) -> Value:
    """The result is the key that an expression is sure to be. A place that is counted from the end is not known."""
    is_plain = isinstance(expr, Const) and (type(expr.value) is str or (type(expr.value) is int and expr.value >= 0))
    return expr.value if isinstance(expr, Const) and is_plain else SOME_KEY


class Tracer:
    """A tracer that is `sure` finds only what is true of every run, and another finds all that may be true of one."""

    sure: bool

    def trace(self, expr: Expr, holders: Holders) -> Trace:
        match expr:
            case Var(name=name):
                return Trace(frozenset(path for holder, path in holders if holder == name))
            case core.If():
                condition, a, b = (self.trace(part, holders) for part in expr.parts)
                sides = Trace(a.paths & b.paths, a.reads and b.reads) if self.sure else merged([a, b])
                return merged([condition.when_read, sides])
            case core.Let(name=name):
                value = self.trace(expr.value, holders)
                return merged([Trace(reads=value.reads), self.trace(expr.body, assigned(holders, name, value.paths))])
            case core.Op():
                return merged(self.operand(expr, n, self.trace(x, holders), holders) for n, x in enumerate(expr.parts))
        return self.other(expr, holders)

    def other(self, expr: Expr, holders: Holders) -> Trace:
        """Any other form reads all that it is given."""
        named = any(name in expr.reads(frozenset()) for name, _ in holders)
        return merged([Trace(reads=named), *(self.trace(part, holders).when_read for part in expr.parts)])

    def operand(self, expr: core.Op, place: int, trace: Trace, holders: Holders) -> Trace:
        """The result is what the operand at this place adds to the trace of an operation."""
        name, itself = expr.name, Trace(frozenset([()]))
        if not trace.paths or name in MEASURING:
            return Trace(reads=trace.reads)
        if (name in COPYING and place == 0) or (name == "get" and place == 2 and not self.sure):
            return trace
        if name == "list":
            return trace.within(place)
        if (name == "map" and place % 2) or (name == "with item" and place == 2):
            return trace.within(key_of(expr.parts[place - 1]))
        traces = (self.inside(expr, place, path) if path else self.itself(expr, place, holders) for path in trace.paths)
        return merged([Trace(reads=trace.reads), *(itself.when_read if x is None else x for x in traces)])

    def inside(self, expr: core.Op, place: int, path: Path) -> Trace | None:
        """The result is the trace of an operation on a collection that holds the thing, or `None` if it is read."""
        name, first, rest = expr.name, path[0], path[1:]
        if name in ("item", "get") and place == 0:
            key = key_of(expr.parts[1])
            is_taken = not self.sure if SOME_KEY in (key, first) else key == first
            return Trace(frozenset([rest] * is_taken))
        if name in ("+", "with item") and place == 0:
            return Trace(frozenset([path]))
        if name == "+" or (name in REORDERING and place == 0):
            may_drop = name in ("slice", "without item")
            return Trace() if self.sure and may_drop else Trace(frozenset([(SOME_KEY, *rest)]))
        return None

    def itself(self, expr: core.Op, place: int, holders: Holders) -> Trace | None:
        """The result is the trace of an operation on the thing itself, or `None` if that reads it."""
        return None
