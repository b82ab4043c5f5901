"""A reading is what a program makes of a card, such as its rank, or whether it is an ace."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from oddly.base import THRESHOLDS, OddlyError
from oddly.maths.pools.folds import FaceMap
from oddly.values.value import AbstractValue, Value


class Failure(AbstractValue):
    kind = "failure"


FAILS = Failure()  # for the cards on which a function fails, which may not be there


class Reading:
    """A reading has its possible `values`, and for each of them the class of the cards that give it."""

    def __init__(self, pairs: Iterable[tuple[Value, int]]) -> None:
        cards: dict[Value, int] = {}
        for value, mask in pairs:
            cards[value] = cards.get(value, 0) | mask
        self.values, self.classes = tuple(cards), tuple(cards.values())
        self.further: dict[Value, Reading] = {}

    def of(self, cards: int) -> Value:
        """The result is the value that all these cards give, or `NotImplemented` if they differ."""
        for value, group in zip(self.values, self.classes):
            if cards & group:
                return NotImplemented if cards & ~group else value
        raise AssertionError(cards)

    def through(self, function: Callable[..., Value], before: Value = (), after: Value = ()) -> Reading:
        """The result is the reading that applies `function` to this one, between the arguments `before` and `after`."""

        def result(value: Value) -> Value:
            try:
                return FAILS if value is FAILS else function(*before, value, *after)
            except OddlyError:
                return FAILS

        if (key := (function, before, after)) not in self.further:
            if len(self.further) >= THRESHOLDS.kept_steps:
                self.further.clear()
            self.further[key] = Reading(zip(map(result, self.values), self.classes))
        return self.further[key]

    def mapping(self, faces: Sequence[Value]) -> FaceMap:
        return FaceMap((face, (self.of(1 << number),)) for number, face in enumerate(faces))
