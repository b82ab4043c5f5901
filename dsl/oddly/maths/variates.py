"""Outcomes of laws and hands of cards are picked at random here, with exactly their chances."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, repeat
from operator import add
from random import Random

from oddly.base import OddlyError, budget, derived, ticking
from oddly.maths.endless.poisson import Poisson
from oddly.maths.endless.polynomials import EndlessNumber, peeled
from oddly.maths.law import Law, LazyRoll, Lost, Point, Table, Weights, in_parts
from oddly.maths.splits import Drawer, lazy_rolls_in, substitute
from oddly.maths.summaries import SLACK
from oddly.maths.sums import Uniform
from oddly.values.arithmetic import ceil, divide
from oddly.values.value import Value, is_symbolic

FIRST_VALUES = 32
POINT_BITS = 32
BYTE, BLOCK = 256, 1024
FEW_PICKS = 4  # of one die, before it is worth a table
KEPT_DICE, KEPT_CASES = 1024, 64
LARGEST_MEAN = 250  # of a Poisson count that is picked in one piece
INEXACT = "Outcomes can only be picked where their chances are exact numbers."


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
        elif (table := die.table()).plain_weights and not table.lazy_rolls and Lost not in table.kinds:
            if table.total <= BYTE:
                faces = [face for face, weight in table.weights.items() for _ in range(weight)]
                yield map(faces.__getitem__, self.below(len(faces)))
            outcomes, ends = table.running_totals
            yield map(outcomes.__getitem__, map(bisect_right, repeat(ends), self._below(ends[-1])))
        elif isinstance(table, Point) and (count := _poisson_count(table.value)):
            times, piece = _in_pieces(count)
            yield map(sum, zip(*[self._stream(piece)] * times))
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
    while type(outcome) is not int and table.lazy_rolls and (lazy_roll := next(lazy_rolls_in([outcome]), None)):
        if isinstance(lazy_roll.source, Poisson):
            times, part = _in_pieces(lazy_roll.source)
            outcome = substitute(outcome, {lazy_roll: sum(pick(part, generator) for _ in ticking(range(times)))})
        else:
            outcome = _pick_row(_cases(outcome, lazy_roll), generator)
    return outcome


def _poisson_count(x: Value) -> Poisson | None:
    is_one_roll = isinstance(x, EndlessNumber) and x == EndlessNumber({(roll := x.inner()[0],): 1}, 0)
    return roll.source if is_one_roll and isinstance(roll.source, Poisson) else None


@derived
def _in_pieces(count: Poisson) -> tuple[int, Table]:
    """A Poisson count is the sum of so many like ones with a small mean, whose likely values are in the table."""
    if is_symbolic(mean := count.moment(1)):
        raise OddlyError(INEXACT)
    times = ceil(divide(mean, LARGEST_MEAN))
    budget().need_states(times, "Sampling a mean so large", "steps")
    piece = Poisson({size: divide(rate, times) for size, rate in count.rates.items()})
    return times, peeled(LazyRoll(piece), (2 + math.isqrt(ceil(divide(mean, times)))) ** 2 + FIRST_VALUES // 4).cases


@lru_cache(KEPT_CASES)
def _cases(outcome: Value, lazy_roll: LazyRoll) -> Table:
    """The table has what the outcome becomes once the first values of one of its lazy rolls are split off."""
    if lazy_roll.source.signed and not lazy_roll.source.by_sign():
        raise OddlyError("These endless outcomes cannot be picked from.", "Use `sample(n, x)` on the program.")
    drawer = Drawer()
    drawer.own.add(lazy_roll)
    cases = drawer.refine(outcome, peeled(lazy_roll, FIRST_VALUES * (1 + lazy_roll.source.peelings)))
    weights = Weights()
    for case, weight, _ in cases:
        weights.add(case, weight, 1)
    return weights.table()


_marks: Callable[[Table], dict[int, list[int]]] = derived(lambda table: {})  # its running totals, to so many bits


def _pick_row(table: Table, generator: Random) -> Value:
    """A random point is put among the running totals. Where those are irrational, more of its bits are drawn for as
    long as it agrees with one of them in all that it has so far.
    """
    if not table.numeric_weights or (Lost in table.kinds and not table.weights.keys().isdisjoint(SLACK)):
        raise OddlyError(INEXACT)
    outcomes, ends = table.running_totals
    if table.plain_weights:
        return outcomes[bisect_right(ends, generator.randrange(ends[-1]))]
    known, point, bits = _marks(table), 0, 0
    while True:
        point, bits = point << POINT_BITS | generator.getrandbits(POINT_BITS), bits + POINT_BITS
        marks = known.get(bits) or known.setdefault(bits, [in_parts(end, ends[-1], bits) for end in ticking(ends)])
        if marks[place := bisect_left(marks, point)] != point:
            return outcomes[place]
