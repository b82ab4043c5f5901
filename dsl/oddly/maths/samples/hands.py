"""A hand of a few cards from a range that a symbol ends has its cards, by rank, as statistics.

A term is a product of cards, and lists their ranks from 1 for the lowest. If c cards are drawn from 1..M, the gaps
between them are spread as in Polya's urn. So for ranks r(1) <= r(2) <= ..., the product of the (card of rank r(j)) +
j - 1 has as its mean the product of the (r(j) + j - 1) (M + j) / (c + j). Multiplying that out gives the mean of a term
from those of shorter ones.

To compare a card with a number, the range is cut there, and the hand is split by how many cards lie on each side. The
cards of each block are then a hand from that block alone. The order of a deal is a lazy roll of its own, which gives a
place its rank only when that is asked for.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress, product
from typing import NamedTuple

from oddly.base import budget, ticking
from oddly.maths.law import LazyRoll, Point, Table
from oddly.maths.samples.bags import Bag, Body, Items, as_bag
from oddly.maths.samples.statistics import Sample, of_term, too_many_values, whole_compared
from oddly.maths.splits import Changes, Split
from oddly.values.combinatorics import falling
from oddly.values.comparisons import compare, less
from oddly.values.lists import SymbolicRange
from oddly.values.value import Value, forced, is_symbolic, ratio

Ranks = tuple[int, ...]


class Block(NamedTuple):
    """The cards that have these `ranks` are the ones from `low` to `high`."""

    low: Value
    high: Value
    ranks: range

    @property
    def size(self) -> Value:
        return self.high - self.low + 1

    @property
    def ways(self) -> Value:
        return ratio(falling(self.size, len(self.ranks)), math.factorial(len(self.ranks)))


class Hand(Sample):
    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks, self.moment = [block for block in blocks if block.ranks], cache(self._moment)

    def block_of(self, rank: int) -> Block:
        return next(block for block in self.blocks if rank in block.ranks)

    def product(self, a: Ranks, b: Ranks) -> Iterable[tuple[Ranks, int]]:
        return [(tuple(sorted(a + b)), 1)]

    def mean(self, term: Ranks) -> Value:
        return math.prod(self.moment(block, tuple(r for r in term if r in block.ranks)) for block in self.blocks)

    def _moment(self, block: Block, term: Ranks) -> Value:
        count, first = len(block.ranks), block.ranks.start
        mean = math.prod(ratio((r - first + j) * (block.size + j), count + j) for j, r in enumerate(term, 1))
        for kept in ticking(product((True, False), repeat=len(term))):
            if not all(kept):
                shifts = math.prod(j - block.low for j, is_kept in enumerate(kept, 1) if not is_kept)
                mean -= shifts * self.moment(block, tuple(compress(term, kept)))
        return mean

    def at_most(self, roll: LazyRoll, rank: int, most: Value) -> bool:
        low, high, ranks = block = self.block_of(rank)
        if most == high or less(high, most):
            return True
        if most == low - 1 or less(most, low - 1):
            return False
        others = [other for other in self.blocks if other is not block]
        cuts = ((Block(low, most, ranks[:k]), Block(most + 1, high, ranks[k:])) for k in range(len(ranks) + 1))
        cases = ((LazyRoll(Hand([*others, a, b])), ratio(a.ways * b.ways, block.ways)) for a, b in cuts)
        raise Split(roll, Table.of(cases))

    def value(self, roll: LazyRoll, term: Ranks) -> Value:
        def card(rank: int) -> Value:
            if is_symbolic((block := self.block_of(rank)).size):
                raise too_many_values()
            return next(block.low + k for k in range(block.size) if self.at_most(roll, rank, block.low + k))

        return math.prod(map(card, term))

    def compared(self, roll: LazyRoll, name: str, terms: dict[Ranks, Value], target: Value) -> Value:
        """One card is compared by cutting its block. Two are compared by their ranks."""
        match sorted(terms.items()):
            case [((rank,), scale)]:
                return whole_compared(name, scale, target, partial(self.at_most, roll, rank))
            case [((_,), lower), ((_,), higher)] if lower == -higher and target == 0:
                return compare(name, higher, 0)
        return NotImplemented


@dataclass(unsafe_hash=True, repr=False)
class Dealt(Bag):
    """A dealt hand has an entry for each rank. The source of its `order` has the entry at each place, or `None` where
    that is not yet known.
    """

    order: LazyRoll

    def inner(self) -> Iterable[Value]:
        return *super().inner(), self.order

    def changed(self, changes: Changes) -> Value:
        return replace(super().changed(changes), order=changes.get(self.order, self.order))

    def mapped(self, body: Body, given: Items) -> Bag:
        return replace(self, items=tuple(tuple(y for x in items for y in body(x, given)) for items in self.items))

    def highest_first(self) -> Bag:
        return as_bag(forced(self.ascending())[::-1])

    def at(self, places: Iterable[int]) -> Items:
        known = self.order.source
        for place in (places := list(places)):
            if known[place] is None:
                left = [n for n in range(len(known)) if n not in known]
                orders = [LazyRoll((*known[:place], n, *known[place + 1 :])) for n in left]
                raise Split(self.order, Table(dict.fromkeys(orders, 1), len(left)))
        return tuple(x for place in places for x in self.items[known[place]])

    def force(self) -> Value:
        return self.at(range(len(self.items)))

    def as_list(self, name: str, *arguments: Value) -> Value:
        places, is_one_each = range(len(self.items)), all(len(items) == 1 for items in self.items)
        match name, *arguments:
            case ("item", int() as index) if is_one_each and -len(places) <= index < len(places):
                return self.at([places[index]])[0]
            case ("slice", *_) if is_one_each:
                return self.at(places[slice(*arguments)])
        return super().as_list(name, *arguments)


def hand_from(size: int, deck: SymbolicRange, *, in_order: bool) -> Table:
    """The result is the law of a hand of `size` cards. They are in the order dealt if `in_order` is set, and otherwise
    highest first.
    """
    budget().need_states(size * size, "This hand", "pairs of cards")
    block = Block(deck.first, deck.last, range(1, size + 1))
    roll = LazyRoll(Hand([block]))
    cards = tuple(of_term(roll, (rank,)) for rank in reversed(block.ranks))
    bag, order = as_bag(cards), LazyRoll((None,) * size)
    return Point(Dealt(bag.items, bag.counts, False, (), (), order) if in_order else cards)
