"""A pack is the source of a shuffle's lazy roll, and finds the cases of each question about it.

A question about one card, or with few answers, divides the piles. Another would list every hand, so its answer is kept
as a fact instead, and found card by card together with the facts before it, as for a pool. The piles then stay as they
are, and count as facts too.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from oddly.base import THRESHOLDS, budget, ticking
from oddly.maths.cards.piles import Case, Copies, KnownCards, counted, turned
from oddly.maths.cards.readings import Reading
from oddly.maths.cards.recall import DeckAbstraction, Retry
from oddly.maths.law import BYTES_PER_OUTCOME, LazyRoll, Table, Weights
from oddly.maths.pools.folds import FaceMap, Fold
from oddly.maths.pools.groups import CardGroup
from oddly.maths.pools.joint_folds import face_by_face
from oddly.maths.pools.rules import SORTED, Rule
from oddly.maths.pools.views import KnownAnswer, Rolls
from oddly.values.value import Value

KEPT_CASES = 100_000
AMONG_PILES = 20  # times as many cases as usual, where a fact would have to be found together with many piles
HANDS_IN_ALL = 3  # times as many as one question may list


class DealSpec(NamedTuple):
    """A deal takes the first `size` cards of a deck that has so many `copies` of each of its `faces`."""

    size: int
    faces: tuple[Value, ...]
    copies: tuple[int, ...]

    @property
    def orders(self) -> float:
        return most_orders(self.size, self.copies)

    def listed(self) -> Table:
        """The result is the table of every order in which the cards can be dealt."""
        rows: dict[Value, tuple[int, tuple[int, ...]]] = {(): (1, self.copies)}
        for _ in range(self.size):
            rows = {
                (*row, face): (weight * left[n], (*left[:n], left[n] - 1, *left[n + 1 :]))
                for row, (weight, left) in ticking(rows.items())
                for n, face in enumerate(self.faces)
                if left[n]
            }
        return Table({row: weight for row, (weight, _) in rows.items()}, math.perm(sum(self.copies), self.size))


def most_orders(size: int, copies: Sequence[int]) -> float:
    """The result is a bound on the number of orders in which so many cards can come. It only decides how to go about a
    question.
    """
    whole = min(sum(copies), 10**12)
    bounds = [size * math.log(len(copies) or 1), math.lgamma(whole + 1) - math.lgamma(whole - size + 1)]
    bounds += [math.lgamma(whole + 1) - sum(math.lgamma(n + 1) for n in copies)] if whole < 10**6 else []
    return round(math.exp(min(*bounds, 700)))


def mask_of(places: Iterable[int]) -> int:
    if isinstance(places, range) and places.step == 1:
        return (1 << len(places)) - 1 << max(places.start, 0)
    return sum(1 << place for place in places)


def places_in(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def fold_over(rule: Rule, places: int, mapping: FaceMap) -> Fold:
    start, stop = next(places_in(places)), places.bit_length()
    return Fold(rule, start, stop, mapping, gaps=frozenset(places_in(mask_of(range(start, stop)) ^ places)))


class Pack(Rolls):
    """A pack has one position for each card that is dealt. All the cards that are not dealt share one more position
    after those.
    """

    def __init__(self, deal: DealSpec, recall: DeckAbstraction) -> None:
        super().__init__()
        budget().need_memory(len(deal.faces) ** 2 // 8, "Telling this many different cards apart")
        self.deal, self.recall, self.size, self.faces = deal, recall, deal.size, deal.faces
        self.orders = deal.orders
        self.few_orders = self.orders <= THRESHOLDS.listed_orders and not recall.is_visible
        everywhere, total = mask_of(range(self.size + (self.size < sum(deal.copies)))), sum(deal.copies)
        self.unseen = KnownCards(((mask_of(range(len(self.faces))), everywhere, total),), everywhere)
        self.copies: Copies = cache(lambda kind: sum(deal.copies[number] for number in places_in(kind)))
        self.reading = cache(lambda items: Reading((items[face], 1 << n) for n, face in enumerate(self.faces)))
        self.mapping = cache(lambda reading: reading.mapping(self.faces))
        self.fold_over = cache(fold_over)
        self.name = cache(lambda number: LazyRoll(self))  # these name its shuffles in a chain
        self.hands = 0  # the cases into which questions about several cards have divided the piles
        self.answers: dict[Value, Table] = {}

    def retry(self, **changes: Value) -> Retry:
        return Retry(self.deal, self.recall, self.recall._replace(**changes))

    def check(self, known: KnownCards, places: int) -> None:
        """Before a question about these positions splits a state, this raises `Retry` if they were forgotten."""
        if known.has_forgotten(places):
            better = self.recall.after_miss(known, known.spent & places, few_orders=self.few_orders)
            raise Retry(self.deal, self.recall, better)

    def answered(self, known: KnownCards, places: int, classes: tuple[int, ...], fold: Fold | None) -> Table:
        """The result is the law of what is known once a question is answered. Only with a `fold` can the answer be kept
        as a fact.
        """
        if (key := (known, places, classes, fold)) not in self.answers:
            if self.few_orders and 2 * len(self.answers) > self.orders:
                raise self.retry(listed=True)
            if len(self.answers) > KEPT_CASES:
                self.answers.clear()
            self.answers[key] = self.by_piles(known, places, classes, fold) or self.by_facts(known, fold)
        return self.answers[key]

    def by_piles(self, known: KnownCards, places: int, classes: tuple[int, ...], fold: Fold | None) -> Table | None:
        if known.facts:
            return None
        cases: Iterable[Case] = (counted if places & places - 1 else turned)(known, places, classes, self.copies)
        if fold and self.recall.facts and places & places - 1:
            most = {False: 1, None: THRESHOLDS.few_hands, True: AMONG_PILES * THRESHOLDS.few_hands}[self.recall.piles]
            if len(cases := list(islice(cases, most + 1))) > most:
                return None
            self.hands += len(cases)
            if self.recall.piles is None and self.hands > HANDS_IN_ALL * THRESHOLDS.few_hands:
                raise self.retry(piles=False)
        weights, knowing = Weights(), known.after(places)
        for done, (cells, weight, total) in enumerate(cases):
            weights.add(knowing(cells), weight, total)
            if done & 255 == 255:
                weights.check("This hand")
                budget().need_memory(done * 4 * BYTES_PER_OUTCOME, "This hand")
        return weights.table()

    def by_facts(self, known: KnownCards, fold: Fold | None) -> Table:
        assert fold is not None
        kinds = Reading((kind, kind) for kind, _, _ in known.cells).mapping(self.faces)
        piles = {pile: list[int]() for pile in sorted(known.piles)[:-1]}  # the last holds all the other cards
        for kind, pile, count in known.cells:
            if pile in piles:
                piles[pile] += [kind] * count
        given = [KnownAnswer(fold_over(SORTED, pile, kinds), tuple(cards)) for pile, cards in piles.items()]
        cases = self.cases((*given, *known.facts), fold)
        return Table({known._replace(facts=(*known.facts, x.fact)): w for x, w in cases.weights.items()}, cases.total)

    def joint(self, folds: Sequence[Fold]) -> Table:
        hands = {place: tuple([fold.covers(place) for fold in folds]) for place in range(max(f.stop for f in folds))}
        sizes = Counter(hand for hand in hands.values() if any(hand))
        places = dict(zip(hands.values(), hands))
        deck = Table(dict(zip(self.faces, self.deal.copies)), sum(self.deal.copies))
        groups = [CardGroup(deck, size) for size in sizes.values()]
        return face_by_face(groups, self.faces, folds, [places[hand] for hand in sizes])
