"""An exploding die has some faces that roll again and add, without limit."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from oddly.base import OddlyError
from oddly.maths.endless.counts import Geometric, Rational
from oddly.maths.endless.polynomials import endless, shared_out
from oddly.maths.endless.shares import Shares
from oddly.maths.law import Law, Point, Table
from oddly.maths.pools.groups import DiceGroup
from oddly.maths.splits import fused
from oddly.values.arithmetic import add, multiply
from oddly.values.value import Value, assume_nonzero, ratio

KeptSum = Callable[[list[DiceGroup], int, int], Law]  # of the dice from one rank up to another


class Explosions(NamedTuple):
    """These are the dice that `!` adds to a pool. `shares` is the law of how many show each of the `faces`."""

    faces: tuple[Value, ...]
    shares: Shares

    def counts(self) -> tuple[tuple[Value, Value], ...]:
        """The result has each face with its endless number of copies, for a new roll."""
        return tuple(zip(self.faces, shared_out(self.shares, len(self.faces))))

    def total(self) -> Value:
        return fused(reduce(add, itertools.starmap(multiply, self.counts())))


class ExplodingDie(Table):
    """The total of one die is any number of the `faces` that explode, and then one of the `lower` ones.

    Unless they are chosen, only the largest explodes.
    """

    def __init__(self, die: Table, chosen: Collection[Value] | None = None) -> None:
        if not die.rational:
            raise OddlyError("Only a die whose faces are numbers can explode.")
        self.faces = (max(die.weights),) if chosen is None else tuple(sorted(chosen, reverse=True))
        if len(die.weights) == len(self.faces):
            why = "This die always shows its largest face" if chosen is None else "Every face of this die explodes"
            raise OddlyError(f"{why}, so it never stops exploding.")
        self.again = dict(enumerate(ratio(die.weights[face], die.total) for face in self.faces))
        rest = 1 - sum(self.again.values())
        assume_nonzero(rest * (self.again[0] if chosen is None else 1))  # or another face would be the largest
        self.lower = Table.of((face, chance / rest) for face, chance in die.chances() if face not in self.faces)
        added = self.explosions(1).total()
        super().__init__({add(added, face): w for face, w in self.lower.weights.items()}, self.lower.total)

    def explosions(self, dice: int) -> Explosions:
        return Explosions(self.faces, Shares(dice, self.again))

    @property
    def top(self) -> Value:
        return self.faces[0]

    @property
    def ordinary(self) -> bool:
        """A die is ordinary if just one face explodes, and a roll that exploded beats every roll that did not."""
        alone = len(self.faces) == 1 and type(self.top) is int and type(self.again[0]) is Fraction
        return alone and _is_plain(self.lower) and self.top > max(self.lower.weights)

    def short_of(self, level: int) -> tuple[Value, Table]:
        """The result is the chance of exploding all the way to `level`, which is a multiple of the top face, and the
        law of the total otherwise.
        """
        terms = Geometric(self.again[0]).terms(level // self.top)
        short, faces = sum(terms), self.lower.chances()
        totals = ((k * self.top + face, term * p / short) for k, term in enumerate(terms) for face, p in faces)
        return 1 - short, Table.of(totals)


def kept_total(groups: Sequence[tuple[Table, int]], start: int, stop: int, finite: KeptSum) -> Table | None:
    """The result is the law of the sum of the dice ranked `start` up to `stop`, highest first, where some of them
    explode.

    Let L be a multiple of every top face. The dice that explode all the way to L outrank the others, and above L they
    are fresh dice again. So the generating function for a handful is a mix, over which of them get that far, of the
    function for those times that of the lower ones. Where all do, it holds the function itself, and is solved for.
    """
    from oddly.maths.endless.series import GeneratingFunction, Z, need_order, to_flint

    dice, sizes = zip(*groups)
    if not all(die.ordinary if isinstance(die, ExplodingDie) else _is_plain(die) for die in dice):
        return None
    level = math.lcm(*(die.top for die in dice if isinstance(die, ExplodingDie)))
    level *= max([1, *(-(-max(die.weights) // level) for die in dice if not isinstance(die, ExplodingDie))])
    need_order(math.prod(size + 1 for size in sizes) * (stop - start) * level // 8)
    chances, lowers = zip(
        *(die.short_of(level) if isinstance(die, ExplodingDie) else (Fraction(0), die) for die in dice)
    )

    def lower_total(counts: Iterable[int], above: int) -> GeneratingFunction:
        table = finite(list(map(DiceGroup, lowers, counts)), max(start - above, 0), max(stop - above, 0)).table()
        return GeneratingFunction.finite(table.weights, table.total)

    functions: dict[tuple[int, ...], GeneratingFunction] = {}
    for handful in itertools.product(*(range(size + 1) for size in sizes)):
        total, again = GeneratingFunction(0), 0 * Z
        for far in itertools.product(*(range(n + 1) for n in handful)) if sum(handful) > start else ():
            share = math.prod(math.comb(n, j) * p**j * (1 - p) ** (n - j) for n, j, p in zip(handful, far, chances))
            lift = level * max(min(stop, sum(far)) - start, 0)
            if far == handful:
                again = to_flint(share) * Z**lift
            elif share:
                total += (functions[far] * lower_total(map(operator.sub, handful, far), sum(far))).scaled(share, lift)
        functions[handful] = total * GeneratingFunction(1, 1 - again) if sum(handful) > start else GeneratingFunction(1)
    return Point(endless(Rational(functions[sizes])))


def _is_plain(die: Table) -> bool:
    return die.plain_weights and die.kinds == {int} and min(die.weights) >= 0
