"""A fold is a rule applied to part of a list of rolls, once each face has been mapped to its items."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from oddly.base import OddlyError, cached
from oddly.maths.pools.rules import Order, Rule
from oddly.values.comparisons import face_order, in_order, representatives
from oddly.values.value import Truth, Value, identity

ItemsFor = Callable[[Value], tuple[Value, ...]]


class FaceMap(dict[Value, tuple[Value, ...]]):
    """A face map says what each face becomes in a comprehension's result, which is any number of items. It is never
    changed.
    """

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    @cached
    def _hash(self) -> int:
        return hash(tuple(self.values()))

    @cached
    def images(self) -> dict[Hashable, "FaceMap"]:
        """This caches the maps that further comprehensions have made of this one."""
        return {}

    @cached
    def distinct(self) -> tuple[Value, ...]:
        return tuple(dict.fromkeys(item for items in self.values() for item in items))

    @cached
    def as_faces(self) -> "FaceMap":
        """This map takes the items as faces, and leaves each as it is."""
        return unmapped(self.distinct)

    @cached
    def kinds(self) -> set[type]:
        return set(map(type, self.distinct))

    @cached
    def one_each(self) -> bool:
        return all(len(items) == 1 for items in self.values())

    @cached
    def comparable(self) -> bool:
        """The items are comparable if `<` puts them all in order, with no two that tie and yet differ."""
        try:
            return Truth not in self.kinds and len(set(map(identity, in_order(self.distinct)))) == len(self.distinct)
        except OddlyError:
            return False

    @cached
    def ranked(self) -> tuple[Value, ...] | None:
        """This has the items highest first, as in a pool. It is `None` if two are equal and yet differ."""
        return None if representatives(self.distinct) else tuple(sorted(self.distinct, key=face_order, reverse=True))


def unmapped(faces: Iterable[Value]) -> FaceMap:
    return FaceMap((face, (face,)) for face in faces)


class Fold(NamedTuple):
    """A fold applies its `rule` to the positions from `start` up to `stop`, but for the `gaps`, which only a deck has.

    `added` faces, each with a count, stand in a pool beside the rolled ones.
    """

    rule: Rule
    start: int
    stop: int
    mapping: FaceMap | None = None
    added: tuple[tuple[Value, int], ...] = ()
    gaps: frozenset[int] = frozenset()

    def covers(self, position: int) -> bool:
        return self.start <= position < self.stop and position not in self.gaps

    def overlap(self, position: int, count: int) -> int:
        """The result is how many of the `count` positions from `position` on the fold covers."""
        return max(min(position + count, self.stop) - max(position, self.start), 0)

    def items_of(self, face: Value) -> tuple[Value, ...]:
        return (face,) if self.mapping is None else self.mapping[face]

    @property
    def needs_order(self) -> bool:
        return self.rule.order is Order.WRITTEN and self.stop - self.start > 1


def stepped(rule: Rule, items: tuple[Value, ...], count: int, answer: Value) -> Value:
    """The result is the rule's answer after `count` more copies of a run of items. The rule must not need them
    ranked.
    """
    if len(items) > 1 and rule.order is Order.WRITTEN:
        items, count = items * count, 1
    for item in items:
        answer = rule.step(answer, item, count)
    return answer


def folded(rule: Rule, runs: Iterable[tuple[tuple[Value, ...], int]]) -> Value:
    """The result is the rule's answer for runs of known items, each of which comes so many times."""
    if rule.order is Order.RANKED:
        copies = Counter[Value]()
        for items, count in runs:
            copies.update({item: count * items.count(item) for item in items})
        runs = [((item,), copies[item]) for item in sorted(copies, key=face_order, reverse=True)]
    answer = rule.start
    for items, count in runs:
        answer = stepped(rule, items, count, answer) if count else answer
    return answer
