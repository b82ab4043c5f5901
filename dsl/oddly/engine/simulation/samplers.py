"""A sampler is a runner whose faces and cards come from a random generator."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import islice

from oddly.base import OddlyError
from oddly.engine import laws
from oddly.engine.closures import Code
from oddly.engine.runner import Runner, in_pool_order
from oddly.engine.states import Env, State
from oddly.ir import core
from oddly.maths import dice
from oddly.maths.law import Law
from oddly.maths.variates import KEPT_DICE, Variates
from oddly.values.sizes import need_length
from oddly.values.value import Value

LONGEST_DECK = 10_000  # that is written out card by card


class Sampler(Runner):
    def __init__(self, variates: Variates) -> None:
        super().__init__(cache)
        self.variates = variates
        self.term = lru_cache(KEPT_DICE)(self.term)  # type: ignore[method-assign]
        self.cards: Callable[[Value, Value], tuple[int, Sequence[Value] | None]] = lru_cache(KEPT_DICE)(_cards)

    def die(self, expr: core.Roll, faces: Value) -> Law:
        return laws.new_die(expr, faces)

    def face(self, die: Law) -> Value:
        return next(self.variates.stream(die))

    def faces(self, die: Law, count: int) -> list[Value]:
        return list(islice(self.variates.stream(die), count))

    def hand(self, count: Value, deck: Value) -> State:
        if type(deck) is tuple and type(count) is int and 0 <= count <= len(deck):
            return self.variates.hand(count, deck)
        size, cards = self.cards(count, deck)
        if cards is not None:
            return self.variates.hand(size, cards)
        copies = dice.deck_of(deck).weights
        return tuple(self.variates.generator.sample(list(copies), size, counts=copies.values()))

    def deal_(self, expr: core.Deal | core.Draw) -> Code:
        count, deck = map(self.closure, expr.parts)
        ordered: Callable[[State], State] = in_pool_order if isinstance(expr, core.Draw) else tuple

        def deal(env: Env) -> Value:
            try:
                return ordered(self.hand(count(env), deck(env)))
            except OddlyError as error:
                raise error.at(expr.span) from None

        return deal

    draw_ = deal_


def _cards(count: Value, deck: Value) -> tuple[int, Sequence[Value] | None]:
    """The result is the size of a hand, and every card of the deck unless those are too many to list."""
    copies, size = dice.cards_of(count, deck)
    need_length(size)
    if copies.total > LONGEST_DECK:
        return size, None
    return size, [card for card, number in copies.weights.items() for _ in range(number)]
