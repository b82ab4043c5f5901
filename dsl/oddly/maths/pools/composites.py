"""These lists and texts are made from lazy lists, and pass questions on to those where they can."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from oddly.maths.pools.folds import ItemsFor
from oddly.maths.pools.rules import DISTINCT_COUNT, DISTINCT_SORTED, DISTINCT_SUM
from oddly.maths.splits import Changes, RollHolder, substitute
from oddly.values import lists
from oddly.values.arithmetic import add
from oddly.values.value import TRUTHS, Value, forced


@dataclass(unsafe_hash=True, repr=False)
class Composite(RollHolder):
    """A composite is made of `parts`. Once all of those are plain, it becomes plain too."""

    kind = "list"
    rank = 6
    parts: tuple[Value, ...]

    def inner(self) -> Iterator[Value]:
        return iter(self.parts)

    def changed(self, changes: Changes) -> Value:
        new = type(self)(substitute(self.parts, changes))
        return new if any(isinstance(part, RollHolder) for part in new.parts) else new.force()

    def show(self) -> str:
        return f"a {self.kind} of rolls"


class Distinct(Composite):
    """This is the result of `unique` for its one part."""

    def force(self) -> Value:
        return lists.unique(forced(self.parts[0]))

    def as_list(self, name: str, *arguments: Value) -> Value:
        [whole] = self.parts
        if name == "len":
            return whole.ask(DISTINCT_COUNT)
        if name == "sum" and whole.items.kinds <= {int, Fraction}:
            return whole.ask(DISTINCT_SUM)
        if name == "sorted" and whole.items.comparable:
            return whole.ask(DISTINCT_SORTED)
        return whole.as_list(name, *arguments) if name in ("in", "extreme") else NotImplemented


class JoinedList(Composite):
    """This list is its parts, end to end. Each part is a tuple or a lazy list."""

    joins = True

    def force(self) -> Value:
        return reduce(add, map(forced, self.parts))

    def mapped(self, items_for: ItemsFor, key: Hashable = None) -> JoinedList | None:
        """A comprehension is applied to each part, as in `LazyList.mapped`."""
        parts = [
            tuple([y for x in part for y in items_for(x)]) if type(part) is tuple else part.mapped(items_for, key)
            for part in self.parts
        ]
        return None if None in parts else JoinedList(tuple(parts))

    def operate(self, name: str, a: Value, b: Value) -> Value:
        return joined(a, b) if name == "+" else NotImplemented

    def as_list(self, name: str, *arguments: Value) -> Value:
        adders = {"len": lists.length, "sum": lists.total, "count": lists.count}
        if name in adders:
            return reduce(add, [adders[name](part, *arguments) for part in self.parts])
        if name == "in":
            return TRUTHS[any(lists.contains(arguments[0], part).number for part in self.parts)]
        if name in ("any", "all"):
            test, gather = (lists.any_of, any) if name == "any" else (lists.all_of, all)
            return TRUTHS[gather(test(part).number for part in self.parts)]
        if name == "extreme" and all(map(_comparable, self.parts)):
            pick = lists.maximum if arguments[0] else lists.minimum
            return pick(tuple([pick(part) for part in self.parts if lists.length(part) != 0]))
        return NotImplemented


def _comparable(part: Value) -> bool:
    return type(part) is tuple or bool(part.items.comparable)


def joined(a: Value, b: Value) -> Value:
    """The result is `a + b`, where at least one of them is a lazy list."""
    if not all(type(x) is tuple or getattr(x, "joins", False) for x in (a, b)):
        return NotImplemented
    first, second = ([x] if not isinstance(x, JoinedList) else list(x.parts) for x in (a, b))
    if type(first[-1]) is type(second[0]) is tuple:
        first[-1] = add(first[-1], second.pop(0))
    parts = [part for part in (*first, *second) if part != ()]
    return JoinedList(tuple(parts)) if len(parts) > 1 else parts[0]


class Spelled(Composite):
    """This is a text, and its one part is the lazy list of its letters."""

    kind = "text"

    def force(self) -> Value:
        return "".join(forced(self.parts[0]))

    def mapped(self, items_for: ItemsFor, key: Hashable = None) -> Value:
        return self.parts[0].mapped(items_for, key)

    def as_list(self, name: str, *arguments: Value) -> Value:
        letter = name in ("count", "in") and type(arguments[0]) is str and len(arguments[0]) == 1
        return self.parts[0].as_list(name, *arguments) if letter or name == "len" else NotImplemented
