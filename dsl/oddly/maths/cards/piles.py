"""What is known of a shuffle is how many cards of each kind lie in each pile.

A kind is a set of the deck's different cards, and a pile a set of positions. Both are bit masks. Given these counts,
every order that fits them is as likely as any other, because nothing else has been learnt. Cutting a pile in two, or
dividing a kind in two, is then a hypergeometric draw; and merging piles forgets their order without changing the law
of any other position.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from oddly.maths.hypergeometric import in_roles, overlaps
from oddly.maths.pools.views import KnownAnswer

KIND, PILE = 0, 1
Cell = tuple[int, int, int]  # a kind, a pile, and how many of the one are in the other
Case = tuple[list[Cell], int, int]  # with its chance, as a weight over a total
Taking = tuple[tuple[int, ...], int, int, int, int]  # shares so far, cards to take, cards to take from, and a chance
Copies = Callable[[int], int]  # how many cards of a kind the deck has


class KnownCards(NamedTuple):
    """This is what one state knows of a shuffle. No question has been about the `unread` positions, and `spent` is the
    pile whose order is forgotten.

    `facts` are answers that would have taken too many piles. The positions `in_hand` have been read, but are not
    finished with.
    """

    cells: tuple[Cell, ...]
    unread: int
    spent: int = 0
    facts: tuple[KnownAnswer, ...] = ()
    in_hand: int = 0

    def possible(self, places: int) -> int:
        """The result is the mask of the cards that may lie at these positions."""
        cards = 0
        for kind, pile, _ in self.cells:
            if pile & places:
                cards |= kind
        return cards

    def tells(self, places: int, classes: Iterable[int]) -> bool:
        """The result says whether all the cards that may lie at these positions are of one class."""
        cards = self.possible(places)
        return any(cards & group == cards for group in classes)

    def has_forgotten(self, places: int) -> bool:
        """It is still known which cards are spent, though not their order. So only a question about a part of that pile
        cannot be answered.
        """
        return 0 != self.spent & places != self.spent

    @property
    def piles(self) -> set[int]:
        return {pile for _, pile, _ in self.cells}

    def piles_within(self, places: int) -> int:
        return sum(pile for pile in self.piles if pile & places == pile)

    def after(self, read: int) -> Callable[[Sequence[Cell]], KnownCards]:
        """The result makes what is known from the cells of one case of a question about the positions `read`. What a
        cut leaves over is unread once more.
        """
        cut = sum(pile for pile in self.piles if pile & read)
        unread = (self.unread | cut & ~self.spent) & ~read
        return lambda cells: KnownCards(_canonical(cells), unread, *self[2:])

    def forgetting(self, places: int) -> KnownCards:
        """The result knows the same, except that the piles which lie within these positions have joined the spent
        pile.
        """
        spent = self.spent | self.piles_within(places)
        if spent == self.spent:
            return self
        return self._replace(cells=self.merged({spent: spent}), unread=self.unread & ~spent, spent=spent)

    def merged(self, piles: dict[int, int]) -> tuple[Cell, ...]:
        """The result has the cells once all the piles within each key are one pile, at the positions of its value."""
        counts: dict[tuple[int, int], int] = {}
        for kind, pile, count in self.cells:
            key = kind, next((new for old, new in piles.items() if pile & old), pile)
            counts[key] = counts.get(key, 0) + count
        return _canonical([(kind, pile, count) for (kind, pile), count in counts.items()])


def _canonical(cells: Sequence[Cell]) -> tuple[Cell, ...]:
    """Kinds that lie wholly in one pile are one kind there, since that says just as much."""
    seen = several = 0
    for kind, _, _ in cells:
        several |= seen & kind
        seen |= kind
    whole: dict[int, Cell] = {}
    for kind, pile, count in cells:
        if not kind & several:
            others, _, more = whole.get(pile, (0, 0, 0))
            whole[pile] = kind | others, pile, count + more
    return tuple(sorted([*[cell for cell in cells if cell[KIND] & several], *whole.values()]))


def _shares(counts: Sequence[int], taken: int) -> Iterator[tuple[tuple[int, ...], int, int]]:
    """This yields each way to take so many cards from heaps of these sizes: how many come from each, and its chance as
    a weight over a total.
    """

    def after(shares: tuple[int, ...], left: int, rest: int, ways: int, total: int) -> Iterator[Taking]:
        chosen, fixed = in_roles(rest, heap := counts[len(shares)], left)
        total *= math.comb(rest, chosen)
        for share, more in overlaps(rest, chosen, fixed):
            yield (*shares, share), left - share, rest - heap, ways * more, total

    pending: list[Iterator[Taking]] = [iter([((), taken, sum(counts), 1, 1)])]
    while pending:
        if (taking := next(pending[-1], None)) is None:
            pending.pop()
            continue
        shares, left, rest, ways, total = taking
        if left in (0, rest) or len(shares) == len(counts) - 1:
            yield (*shares, *[min(count, left) for count in counts[len(shares) :]]), ways, total
        else:
            pending.append(after(*taking))


def _halved(case: Case, axis: int, whole: int, part: int, taken: int) -> Iterator[Case]:
    """This yields the cases in which a kind is divided, or a pile is cut, so that `taken` of its cards go to the
    `part`.
    """
    cells, weight, total = case
    line, others = [c for c in cells if c[axis] == whole], [c for c in cells if c[axis] != whole]
    counts = [count for _, _, count in line]
    for shares, ways, out_of in _shares(counts, taken):
        halves = [
            (half, pile, n) if axis == KIND else (kind, half, n)
            for (kind, pile, count), share in zip(line, shares)
            for half, n in ((part, share), (whole ^ part, count - share))
            if n
        ]
        yield others + halves, weight * ways, total * out_of


def turned(known: KnownCards, place: int, classes: Sequence[int], copies: Copies) -> Iterator[Case]:
    """This yields the cases in which the class of one card is known. That card's kind is divided only by the class that
    it has.
    """
    line = [(kind, pile ^ place, count) for kind, pile, count in known.cells if pile & place]
    elsewhere, total = [cell for cell in known.cells if not cell[PILE] & place], sum(count for _, _, count in line)
    for n, (kind, pile, weight) in enumerate(line):
        others = [*elsewhere, *line[:n], *[(kind, pile, weight - 1)] * (weight > 1), *line[n + 1 :]]
        for part in filter(None, map(kind.__and__, classes)):
            if part == kind:
                yield [*others, (kind, place, 1)], weight, total
                continue
            case = others, weight * copies(part), total * copies(kind)
            for rest, ways, out_of in _halved(case, KIND, kind, part, copies(part) - 1):
                yield [*rest, (part, place, 1)], ways, out_of


def census(
    cells: Sequence[Cell], places: int, classes: Sequence[int], copies: Copies
) -> list[int] | tuple[int, int, int]:
    """The result says how many cards of each class lie at these positions. If that is not yet known, it is the axis,
    the whole and the part of the next kind or pile to halve.
    """
    counts, inside, overlapping = [0] * len(classes), dict[int, int](), dict[int, int]()
    for kind, pile, count in cells:
        if pile & places == pile:
            inside[kind] = inside.get(kind, 0) + count
        elif pile & places:
            overlapping[pile] = overlapping.get(pile, 0) | kind
    for pile, cards in overlapping.items():
        number = next(n for n, group in enumerate(classes) if group & cards)
        if cards & ~classes[number]:
            return PILE, pile, pile & places
        counts[number] += (pile & places).bit_count()
    for kind, count in inside.items():
        parts = [(n, kind & group) for n, group in enumerate(classes) if kind & group]
        if len(parts) > 1 and count < copies(kind):
            return KIND, kind, parts[0][1]
        for number, part in parts:
            counts[number] += count if len(parts) == 1 else copies(part)
    return counts


def counted(known: KnownCards, places: int, classes: Sequence[int], copies: Copies) -> Iterator[Case]:
    """This yields the cases in which the `census` of these positions is known."""
    pending: list[Iterator[Case]] = [iter([(list(known.cells), 1, 1)])]
    while pending:
        if (case := next(pending[-1], None)) is None:
            pending.pop()
        elif isinstance(step := census(case[0], places, classes, copies), list):
            yield case
        else:
            axis, whole, part = step
            pending.append(_halved(case, axis, whole, part, copies(part) if axis == KIND else part.bit_count()))
