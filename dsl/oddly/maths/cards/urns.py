"""An urn is a deck whose counts hold symbols. Its hands are listed, and each has a quotient of falling factorials as
its chance. A range that a symbol ends is an urn too, whose hands `samples/hands.py` leaves unlisted.
"""

import math
from collections import Counter
from functools import reduce
from itertools import combinations_with_replacement, product

from oddly.base import Unmet, budget, ticking
from oddly.maths.law import Table
from oddly.maths.samples.hands import hand_from
from oddly.values import coercion
from oddly.values.arithmetic import add, divide, multiply
from oddly.values.combinatorics import checked_count, falling
from oddly.values.comparisons import face_order, less
from oddly.values.lists import SymbolicRange, length
from oddly.values.notation import brief
from oddly.values.value import Map, Value, is_symbolic

COST_OF_A_FORMULA = 100  # in plain outcomes


def is_urn(deck: Value) -> bool:
    return isinstance(deck, SymbolicRange) or (isinstance(deck, Map) and any(map(is_symbolic, deck.values())))


def _need_cards(size: int, total: Value) -> None:
    if less(total, size):
        raise Unmet(f"Cannot draw {brief(size)} cards from a deck of {brief(total)}.")


def drawn(count: Value, urn: Map | SymbolicRange, *, in_order: bool) -> Table:
    """The result is the law of a hand of `count` cards. They are in the order dealt if `in_order` is set, and otherwise
    highest first.
    """
    size = coercion.natural(count, "The number of cards")
    if isinstance(urn, SymbolicRange):
        _need_cards(size, length(urn))
        return hand_from(size, urn, in_order=in_order)
    cards = sorted(urn, key=face_order, reverse=True)
    copies = {card: checked_count(urn.get(card), f"The count of {brief(card)}") for card in cards}
    _need_cards(size, total := reduce(add, copies.values()))
    hands = len(cards) ** min(size, 100) if in_order else math.comb(len(cards) + size - 1, len(cards) - 1)
    budget().need_states(
        hands * COST_OF_A_FORMULA, "With a symbol in the deck, this", "steps", "Use `draw`, or fewer cards."
    )
    ways = falling(total, size)

    def chance(hand: tuple[Value, ...]) -> Value:
        taken = Counter(hand)
        orders = 1 if in_order else math.factorial(size) // math.prod(map(math.factorial, taken.values()))
        return divide(reduce(multiply, (falling(copies[card], n) for card, n in taken.items()), orders), ways)

    every = product(cards, repeat=size) if in_order else combinations_with_replacement(cards, size)
    return Table.of((hand, chance(hand)) for hand in ticking(every))
