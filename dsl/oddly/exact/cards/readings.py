"""What a program makes of a card: its rank, say, or whether it is an ace."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from oddly.base import THRESHOLDS, OddlyError
from oddly.exact.pools.folds import FaceMap
from oddly.values.value import AbstractValue, Value


class Failure(AbstractValue):
    kind = "failure"


FAILS = Failure()  # for the cards on which a function fails, which may not be there


class Reading:
    """Each value that it can have, with the `classes` of cards that give it."""

    def __init__(self, pairs: Iterable[tuple[Value, int]]) -> None:
        cards: dict[Value, int] = {}
        for value, mask in pairs:
            cards[value] = cards.get(value, 0) | mask
        self.values, self.classes = tuple(cards), tuple(cards.values())
        self.further: dict[Value, Reading] = {}

    def of(self, cards: int) -> Value:
        """The value that all these cards give, or `NotImplemented`."""
        for value, group in zip(self.values, self.classes):
            if cards & group:
                return NotImplemented if cards & ~group else value
        raise AssertionError(cards)

    def through(self, function: Callable[..., Value], before: Value = (), after: Value = ()) -> Reading:
        """The reading of a function of this one, with these other arguments."""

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
