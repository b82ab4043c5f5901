"""Outcomes of laws and hands of cards are picked at random here, with exactly their chances."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, repeat
from operator import add
from random import Random

from oddly.base import OddlyError, budget
from oddly.exact.endless.polynomials import peeled
from oddly.exact.law import Law, Lost, Table
from oddly.exact.splits import Drawer, lazy_rolls_in
from oddly.exact.sums import Uniform
from oddly.values.value import Value

FIRST_VALUES = 32
BYTE, BLOCK = 256, 1024
FEW_PICKS = 4  # of one die, before it is worth a table
KEPT_DICE = 1024


class Variates:
    """Each die has an endless `stream` of outcomes, so that a roll is one `next` and runs no Python code.

    If its weights add up to no more than 256, a stream is made from random bytes, a block at a time. The bytes past the
    last whole multiple of that total are thrown away, so the remainders of the others are equally likely. For a
    larger total, random bits are drawn until they make a number below it.
    """

    def __init__(self, generator: Random) -> None:
        self.generator = generator
        self.stream, self.below = lru_cache(KEPT_DICE)(self._stream), lru_cache(KEPT_DICE)(self._below)
        self._ways = cache(lambda size: [self.below(left) for left in range(size, 0, -1)])

    def _stream(self, die: Law) -> Iterator[Value]:
        return chain.from_iterable(self._blocks(die))

    def _blocks(self, die: Law) -> Iterator[Iterable[Value]]:
        yield map(pick, repeat(die, FEW_PICKS), repeat(self.generator))
        if isinstance(die, Uniform) and die.sides > BYTE:
            yield map(add, self._below(die.sides), repeat(1))
        elif not (table := die.table()).lazy_rolls and Lost not in table.kinds:
            if table.total <= BYTE:
                faces = [face for face, weight in table.weights.items() for _ in range(weight)]
                yield map(faces.__getitem__, self.below(len(faces)))
            outcomes, ends = table.running_totals
            yield map(outcomes.__getitem__, map(bisect_right, repeat(ends), self._below(ends[-1])))
        while True:
            budget().tick()
            yield map(pick, repeat(die, BLOCK), repeat(self.generator))

    def _below(self, size: int) -> Iterator[int]:
        """This stream has the numbers from 0 up to, but not including, the size."""
        if size > BYTE:
            return filter(size.__gt__, map(self.generator.getrandbits, repeat(size.bit_length())))
        remainders, spare = bytes(byte % size for byte in range(BYTE)), bytes(range(BYTE - BYTE % size, BYTE))

        def block() -> bytes:
            budget().need_to_go_on()
            return self.generator.randbytes(BLOCK).translate(remainders, spare)

        return chain.from_iterable(iter(block, None))

    def hand(self, count: int, cards: Sequence[Value]) -> tuple[Value, ...]:
        """So many of the cards are dealt, each from a random place among those that are left."""
        if len(cards) > BYTE:
            return tuple(self.generator.sample(cards, count))
        return tuple(map(list(cards).pop, map(next, self._ways(len(cards))[:count])))


def pick(law: Law, generator: Random) -> Value:
    if isinstance(law, Uniform):
        return generator.randrange(law.sides) + 1
    outcome = _pick_row(table := law.table(), generator)
    while table.lazy_rolls and (lazy_roll := next(lazy_rolls_in([outcome]), None)):
        if lazy_roll.source.signed:
            raise OddlyError("These endless outcomes cannot be picked from.", "Use `sample(n, x)` on the program.")
        drawer = Drawer()
        drawer.own.add(lazy_roll)
        cases = drawer.refine(outcome, (peeled(lazy_roll, FIRST_VALUES * (1 + lazy_roll.source.peelings))))
        outcome = _pick_row(Table({case: weight for case, weight, _ in cases}, 1), generator)
    return outcome


def _pick_row(table: Table, generator: Random) -> Value:
    if not table.plain_weights or Lost.UNEXPLORED in table.weights or Lost.ROUNDED in table.weights:
        raise OddlyError("Outcomes can only be picked where their chances are exact fractions.")
    outcomes, ends = table.running_totals
    return outcomes[bisect_right(ends, generator.randrange(ends[-1]))]
