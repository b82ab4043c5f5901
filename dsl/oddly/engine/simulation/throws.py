"""Dice are thrown and cards are dealt here for many runs at once, from NumPy's generator."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from oddly.base import budget
from oddly.engine.bulk.columns import LARGEST, LONGEST_ROW, Cells, Wholes, column_of, record_of
from oddly.engine.bulk.vectors import in_order
from oddly.engine.runner import Term, in_pool_order
from oddly.engine.simulation.samplers import Sampler
from oddly.engine.states import State
from oddly.ir import core
from oddly.ir.nodes import Expr
from oddly.maths.chains.sparse import Array
from oddly.maths.law import Law, Lost
from oddly.maths.pools.views import positions
from oddly.maths.sums import Uniform
from oddly.values.value import Value

Piece = tuple[Array, Cells]  # some rows, with what they have rolled
Throw = Callable[[Array], Iterator[Piece]]
LONGEST_DECK = 520
SHORT_TABLE = 4096  # of weight, up to which a face is looked up and not searched for
ABSENT = -LARGEST  # for a die that a row does not have
MOST_EXPLOSIONS = 0.6  # as the chance of each, past which rows are too unlike


class Throws:
    """`cells` counts the dice and cards so far."""

    def __init__(self, sampler: Sampler) -> None:
        self.sampler, self.cells = sampler, 0
        self.generator = np.random.default_rng(sampler.variates.generator.getrandbits(128))

    def of(self, expr: Expr, parts: State, apart: bool) -> Throw | None:
        """The result rolls a dice term, a draw or a deal whose parts have these values, or is `None` if it cannot."""
        if type(count := parts[0]) is not int or count < 1:
            return None
        if not isinstance(expr, core.Roll):
            cards = self.sampler.cards(*parts)[1]
            fits = cards and len(cards) <= LONGEST_DECK and count <= LONGEST_ROW
            return partial(self.dealt, count, cards, isinstance(expr, core.Draw)) if cards and fits else None
        term = self.sampler.term(expr, *parts[1:])
        if isinstance(die := term.die, Uniform):
            largest, is_whole = die.sides, True
        elif (
            (table := die.table()).plain_weights
            and not table.lazy_rolls
            and Lost not in table.kinds
            and not table.total >> 62
        ):
            is_whole = table.kinds == {int}
            largest = max(map(abs, table.weights)) if is_whole else 0
        else:
            return None
        if count == 1 and expr.only_rerolls and not apart and largest < LARGEST:
            return lambda rows: iter([(rows, self.faces(die, len(rows)))])
        again = sum(die.table().weights[face] for face in term.exploding) / die.table().total if term.exploding else 0
        is_short = count <= LONGEST_ROW or not (apart or term.cuts)
        fits = is_whole and is_short and again <= MOST_EXPLOSIONS and count * largest << 10 * bool(again) < LARGEST
        return partial(self.thrown, expr, count, term, apart) if fits else None

    def faces(self, die: Law, size: int) -> Cells:
        self.cells += size
        if isinstance(die, Uniform):
            return Wholes(self.generator.integers(1, die.sides + 1, size, np.int32))
        faces, ends = die.table().running_totals
        picks = self.generator.integers(ends[-1], size=size)
        if ends[-1] > SHORT_TABLE:
            return column_of(faces, np.searchsorted(ends, picks, "right"))
        places = np.searchsorted(ends, np.arange(ends[-1]), "right")
        return column_of(faces, places.take(picks.astype(np.intp, copy=False)))

    def wholes(self, die: Law, size: int) -> Array:
        faces = self.faces(die, size)
        return faces.array if isinstance(faces, Wholes) else np.full(size, faces, np.int32)

    def thrown(self, expr: core.Roll, count: int, term: Term, apart: bool, rows: Array) -> Iterator[Piece]:
        size, is_sum = len(rows), not (apart or term.cuts)
        dice, added, lengths = list[Array](), np.empty((0, size), np.int32), np.full(size, count)
        for _ in range(count):
            budget().tick()
            latest, going = (die := self.wholes(term.die, size)), np.arange(size if term.exploding else 0)
            while term.exploding and len(going := going[np.isin(latest, term.exploding)]):
                latest = self.wholes(term.die, len(going))
                if is_sum or expr.compounds:
                    die[going] += latest
                else:  # each row's next die goes in the first of the added columns that it has free
                    spare = lengths[going] - count
                    added = np.pad(added, ((0, max(0, spare.max() + 1 - len(added))), (0, 0)), constant_values=ABSENT)
                    added[spare, going], lengths[going] = latest, lengths[going] + 1
            dice = [dice[0] + die] if is_sum and dice else [*dice, die]
        if is_sum:
            yield rows, Wholes(dice[0])
            return
        ordered = in_order([Wholes(die) for die in (*dice, *added)], size)[::-1]
        self.cells += size * len(ordered)
        for length in np.unique(lengths).tolist() if len(added) else [count]:
            some = np.flatnonzero(lengths == length) if len(added) else slice(None)
            kept = [ordered[place][some] for place in positions(term.cuts, length)]
            if apart:
                yield rows[some], record_of([Wholes(die) for die in kept])
            else:
                yield rows[some], Wholes(sum(kept[1:], kept[0])) if kept else 0

    def dealt(self, count: int, cards: Sequence[Value], is_sorted: bool, rows: Array) -> Iterator[Piece]:
        """Each row has a deck of its own. A card is taken from a random place, which the last card then fills."""
        size, hand = len(rows), []
        decks, across = np.repeat(np.arange(len(cards), dtype=np.int16), size), np.arange(size)
        for left in range(len(cards), len(cards) - count, -1):
            places = self.generator.integers(left, size=size) * size + across
            hand.append(decks[places])
            decks[places] = decks[(left - 1) * size : left * size]
        self.cells += size * (4 * count + len(cards) // 8)
        if is_sorted:
            cards, hand = in_pool_order(cards), in_order([Wholes(card) for card in hand], size)
        yield rows, record_of([column_of(cards, card) for card in hand])
