"""An abstraction says how much of a shuffle a query remembers. A query starts with the least, and starts again with
more if that fails.

At the head of a loop, the cards that have been read are taken to be finished with. Forgetting never gives a wrong
answer: a question about a forgotten card raises `Retry`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from oddly.maths.cards.piles import KnownCards
from oddly.values.value import Value

EVERYTHING = -1
MOST_MISSES, MISSES_BEFORE_LISTING = 10, 3
FURTHEST = 8


class DeckAbstraction(NamedTuple):
    """The `pinned` positions are remembered, and so are those `near` an unread one. The latest miss was at this
    `distance` from one.

    Where a player would see whatever is known of a shuffle, it `is_visible`, and no card is looked at unasked.
    """

    pinned: int = 0
    near: int = 0
    misses: int = 0
    distance: int | None = None
    facts: bool = True  # whether answers may be kept as facts, after which nothing is forgotten
    piles: bool | None = None  # whether small questions divide the piles; if unsure, until that has added up
    listed: bool = False  # whether every order is simply listed
    is_visible: bool = False

    def kept(self, known: KnownCards) -> int:
        return self.pinned | _widened(known.unread, self.near)

    def after_miss(self, known: KnownCards, lost: int, *, few_orders: bool) -> DeckAbstraction:
        """The result also remembers the `lost` positions. Two misses equally far behind the unread cards are taken for
        a window that moves with them.
        """
        distance = next((n for n in range(FURTHEST) if _widened(known.unread, n) & lost == lost), None)
        if self.misses + 1 >= (MISSES_BEFORE_LISTING if few_orders else MOST_MISSES):
            return self._replace(pinned=EVERYTHING, listed=few_orders)
        missed = self._replace(misses=self.misses + 1, distance=distance)
        if distance and distance == self.distance:
            return missed._replace(pinned=0, near=distance)
        return missed._replace(pinned=self.pinned | lost)


def _widened(places: int, steps: int) -> int:
    for _ in range(steps):
        places |= places << 1 | places >> 1
    return places


class Retry(Exception):
    """The query must start again, keeping track of `better` in place of what it `used` for this `deal`.

    A `RollQuestion` splits the present state and goes on. That will not do here: the card should have been remembered
    at an earlier point, and in every run.
    """

    def __init__(self, deal: Value, used: Any, better: Any) -> None:
        self.deal, self.used, self.better = deal, used, better
