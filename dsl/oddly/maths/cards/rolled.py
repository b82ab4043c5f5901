"""A list of independent rolls that is read item by item is treated as if it were dealt from a deck that never runs out.

Each position has its own set of faces that may be there, and looking at one says nothing of another. So forgetting a
position leaves no trace, and a loop over the list has as few states as one that rolls as it goes. For any question
that this does not suit, the query starts again with the list as a view, which answers by folds.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

from oddly.base import OddlyError
from oddly.maths.cards.decks import Deck
from oddly.maths.cards.packs import DealSpec, Pack, places_in
from oddly.maths.cards.piles import Cell, KnownCards
from oddly.maths.cards.recall import EVERYTHING, DeckAbstraction
from oddly.maths.law import Law, LazyRoll, Point, Table
from oddly.maths.pools.folds import Fold
from oddly.maths.pools.sequence import Independent
from oddly.maths.splits import together

PLENTY = 10**12  # copies of each face
MOST_FACES, MOST_CASES = 5000, 2000  # the cases are those of a question about several items


class Narrowed(KnownCards):
    """Every position is in just one cell, whose kind is the faces that may be there. The position after the last may
    have any face.
    """

    def narrowed(self, kinds: dict[int, int]) -> tuple[Cell, ...]:
        """The result has the cells once each pile in `kinds` has been given its kind there."""
        piles, changed = dict[int, int](), sum(kinds)
        for pile, kind in [*((pile & ~changed, kind) for kind, pile, _ in self.cells), *kinds.items()]:
            piles[kind] = piles.get(kind, 0) | pile
        return tuple(sorted((kind, pile, pile.bit_count()) for kind, pile in piles.items() if pile))

    def has_forgotten(self, places: int) -> bool:
        return bool(self.spent & places)

    def forgetting(self, places: int) -> KnownCards:
        spent = self.spent | places & sum(self.piles)
        if spent == self.spent:
            return self
        return self._replace(cells=self.narrowed({spent: self.possible(~0)}), unread=self.unread & ~spent, spent=spent)


class RolledPack(Pack):
    """The positions of this pack are independent, and `tables` has the law of each."""

    def __init__(self, deal: DealSpec, recall: DeckAbstraction, tables: Sequence[Table]) -> None:
        super().__init__(deal, recall)
        everywhere = self.unseen.unread
        self.unseen = Narrowed(((self.unseen.possible(everywhere), everywhere, self.size + 1),), everywhere)
        self.copies = lambda kind: PLENTY
        self.tables, self.look = tables, cache(self.kinds)

    def by_piles(self, known: KnownCards, places: int, classes: tuple[int, ...], fold: Fold | None) -> Table:
        assert isinstance(known, Narrowed)
        unknown = [place for place in places_in(places) if not known.tells(1 << place, classes)]
        if len(unknown) > 1 and len(unknown) * math.log(len(classes)) > math.log(MOST_CASES):
            raise self.retry(listed=True)
        looks = together([self.look(self.tables[place], known.possible(1 << place), classes) for place in unknown])
        bits = [1 << place for place in unknown]
        read = known._replace(unread=known.unread & ~0 << places.bit_length())  # those passed over count as read
        return looks.map(lambda kinds: read._replace(cells=known.narrowed(dict(zip(bits, kinds)))))

    def kinds(self, table: Table, possible: int, classes: tuple[int, ...]) -> Table:
        """The result is the law of the set of faces that one roll may have, once its class is known."""
        groups = (possible & group for group in classes)
        weights = {kind: sum(table.weights.get(self.faces[n], 0) for n in places_in(kind)) for kind in groups}
        return Table({kind: weight for kind, weight in weights.items() if weight}, sum(weights.values()))


def deal_for(rolls: Independent) -> DealSpec | None:
    """The result is a deal that stands for the list. It is `None` unless the list is long enough to gain by that, and
    has a few plain faces with plain weights.
    """
    try:
        is_lazy = type(rolls.size) is int and rolls.closed and rolls.table().lazy_rolls
        if not (is_lazy and 0 < len(rolls.faces) <= MOST_FACES):
            return None
    except OddlyError:  # the program may never need its table
        return None
    plain = all(not law.table().abstract_values and type(law.table().total) is int for law, _ in rolls.runs)
    return DealSpec(rolls.size, rolls.faces, (PLENTY,) * len(rolls.faces)) if plain else None


def face_down(rolls: Independent, deal: DealSpec, recall: DeckAbstraction) -> Law:
    if recall.listed or recall.pinned == EVERYTHING or recall.is_visible:
        return rolls
    pack = RolledPack(deal, recall, rolls.tables)
    return Point(Deck(LazyRoll(pack), pack.unseen, range(deal.size)))
