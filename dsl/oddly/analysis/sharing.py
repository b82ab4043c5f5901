"""This module keeps track of which parts of which variables Python would hold as one and the same object.

A *place* is a variable and a path of keys into it. A *pair* of places may be one object, and then so may whatever lies
at the same path below each. A key that is not a constant is `ANY`, so a place that is paired with itself stands for a
list that has one object twice, as `[[]] * 3` does. Pairs are only ever over-estimated.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from oddly.ir import core
from oddly.ir.nodes import Const, Expr


class Round(NamedTuple):
    """This key is the `counter` of a loop, as it is now or as it was in some past round."""

    counter: str
    is_past: bool


Key = str | int | None | tuple[str] | Round
Path = tuple[Key, ...]
ANY: Key = None
SHAPE: Key = ("shape",)  # which items a collection has, on which a loop or a view of it depends
VIEWED: Key = ("viewed",)  # where a loop or a view keeps that
DEEPEST = 4


class Place(NamedTuple):
    name: str
    path: Path = ()

    def at(self, *keys: Key) -> Place:
        return Place(self.name, (self.path + keys)[:DEEPEST])

    def in_any_round(self) -> Place:
        return Place(self.name, tuple(ANY if isinstance(key, Round) else key for key in self.path))

    def meets(self, other: Place) -> bool:
        """One of two places that meet may be the other, or lie inside it."""
        return self.name == other.name and all(map(_may_match, self.path, other.path))


def key_of(expr: Expr) -> Key:
    value = expr.value if isinstance(expr, Const) else None
    return value if type(value) is str or (type(value) is int and value >= 0) else ANY


def _may_match(a: Key, b: Key) -> bool:
    if isinstance(a, Round) and isinstance(b, Round) and a.counter == b.counter:
        return a.is_past == b.is_past
    is_open = any(key is ANY or isinstance(key, Round) for key in (a, b))
    return a == b or (is_open and type(a) is not tuple and type(b) is not tuple)


Pair = tuple[Place, Place]


class Sharing:
    """Each pair is kept in both orders, under the variable of its first place."""

    def __init__(self, pairs: Iterable[Pair] = ()) -> None:
        self.of: dict[str, set[Pair]] = {}
        for a, b in pairs:
            self.add(a, b)

    def pairs(self) -> frozenset[Pair]:
        return frozenset().union(*self.of.values())

    def add(self, a: Place, b: Place) -> None:
        if a != b or any(key is ANY or (isinstance(key, Round) and key.is_past) for key in a.path):
            self.of.setdefault(a.name, set()).add((a, b))
            self.of.setdefault(b.name, set()).add((b, a))

    def put(self, target: Place, source: Place, *, moves: bool = False) -> None:
        """The `target` comes to hold the object at `source`. If that `moves`, the source itself no longer does."""
        for a, b in list(self.of.get(source.name, ())):
            if a.meets(source):
                self.add(inside := target.at(*a.path[len(source.path) :]), b.at(*source.path[len(a.path) :]))
                if b.meets(source):  # the object has something twice
                    self.add(inside, target.at(*b.path[len(source.path) :]))
        if not moves:
            self.add(target, source)

    def holders(self, place: Place) -> Iterator[Place]:
        """Each other place through which a change to the object at this one would show is yielded."""
        shape = Place(place.name, (*place.path, SHAPE))
        for a, b in self.of.get(place.name, ()):
            if len(a.path) <= len(shape.path) and a.meets(shape):
                yield b.at(*place.path[len(a.path) :])

    def after_round(self, counter: str, *, goes_on: bool) -> Sharing:
        """The result holds once a loop's counter `goes_on` to its next value, or else starts afresh."""
        new = Round(counter, is_past=True) if goes_on else ANY

        def moved(place: Place) -> Place:
            return Place(
                place.name, tuple(new if isinstance(x, Round) and x.counter == counter else x for x in place.path)
            )

        return Sharing((moved(a), moved(b)) for a, b in self.pairs())

    def forget(self, name: str) -> None:
        for a, b in self.of.pop(name, ()):
            self.of.get(b.name, set()).discard((b, a))

    def shuffle(self, place: Place) -> None:
        """The items of the list at this place may now be at any position."""
        depth = len(place.path)
        for a, b in list(self.of.get(place.name, ())):
            if len(a.path) > depth and a.meets(place) and type(a.path[depth]) in (int, Round):
                self.add(Place(a.name, (*a.path[:depth], ANY, *a.path[depth + 1 :])), b)


def routes(expr: core.Op, place: int, word: str) -> Sequence[tuple[Path, Path]]:
    """Each route is a path in an operation's result, and the path in one of its operands whose object ends up there."""
    item, row, operands = (ANY,), (ANY, ANY), expr.operands
    match expr.name:
        case "list":
            return [((place,), ())]
        case "map":
            return [((key_of(operands[place - 1]),), ())] * (place % 2)
        case "get":
            return [] if place == 1 else [((), () if place else (key_of(operands[1]),))]
        case "with item":
            return [] if place == 1 else [((key_of(operands[1]),), ())] if place else [(item, item)]
        case "*":
            return [(item, item)] * 2
        case "sum":
            return [(item, row)]
        case "keys":
            return []
        case "zip":
            return [((ANY, place), item)]
        case "enumerate" | "items":
            return [((ANY, 1), item)]
        case "map of pairs" | "sorted by key":
            return [(item, (ANY, 1))]
        case "as map":
            return [(item, (ANY, 1)), (item, item)]
        case "max by key" | "min by key":
            return [((), () if place else (ANY, 1))]
        case "max" | "min" | "max or default" | "min or default":
            return [((), item if len(operands) == 1 or word == "list" else ())]
        case "unpack around":
            return [((at,), item) for at in range(key_of(operands[1]) or 0)] + [(row, item)]  # type: ignore[arg-type]
        case "spread":
            return [(row, row)] * 2
        case "with captures":
            return [(item, ())]
    return [(row, item)] * 2 if expr.operation.gives == "rows" else [(item, () if word == "item" else item)]
