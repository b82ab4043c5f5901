"""Dice whose largest face rolls again and adds, without limit."""

from __future__ import annotations

import math
from fractions import Fraction

from oddly.errors import OddlyError
from oddly.exact.endless.counts import Geometric, Rational
from oddly.exact.endless.forms import endless
from oddly.exact.law import Point, Table
from oddly.values.arithmetic import add
from oddly.values.model import Value, ratio


class Exploding(Table):
    """The total of one die: so many times the `top` face, and then one of the `lower` faces."""

    def __init__(self, die: Table) -> None:
        if not die.rational:
            raise OddlyError("Only a die whose faces are numbers can explode.")
        if len(die.weights) == 1:
            raise OddlyError("This die always shows its largest face, so it never stops exploding.")
        self.top = max(die.weights)
        self.explosions = Geometric(ratio(die.weights[self.top], die.total))
        rest = 1 - self.explosions.success
        self.lower = Table.of((face, chance / rest) for face, chance in die.chances() if face != self.top)
        added = endless(self.explosions, self.top)
        super().__init__({add(added, face): w for face, w in self.lower.weights.items()}, self.lower.total)

    @property
    def ordinary(self) -> bool:
        """Whether a die that exploded beats every die that did not."""
        return self.plain_weights and self.lower.kinds == {int} and type(self.top) is int and min(self.lower.weights) >= 0


def kept_total(die: Exploding, dice: int, start: int, stop: int) -> Table:
    """The sum of the ordinary exploding dice ranked `start` up to `stop`, highest first.

    The j dice that explode at once outrank the others, and above their first `top` they are j fresh dice. So the
    generating function for n dice is a mix, over j, of that for j dice times that of the n - j lower ones. The term
    j = n holds the function itself, and is solved for.
    """
    from oddly.exact.endless.generating import Generating, Z, need_order, polynomial, to_flint
    from oddly.exact.pools.pool import Dice, Pool

    need_order(dice * (stop - start) * die.top // 4)

    def lower_total(count: int, first: int, last: int) -> Generating:
        table = Pool((Dice(die.lower, count),)).window(max(first, 0), max(last, 0)).total().table()
        return Generating(polynomial([Fraction(table.weights.get(k, 0), table.total) for k in range(max(table.weights) + 1)]))

    chance: Value = die.explosions.success
    functions: list[Generating] = []
    for n in range(dice + 1):
        kept = min(stop, n) - start
        if kept <= 0:
            functions.append(Generating(1))
            continue
        total = Generating(0)
        for j in range(n):
            share = math.comb(n, j) * chance**j * (1 - chance) ** (n - j)
            both = functions[j] * lower_total(n - j, start - j, stop - j)
            total += both.scaled(share, die.top * max(min(stop, j) - start, 0))
        functions.append(total * Generating(1, 1 - to_flint(chance**n) * Z ** (die.top * kept)))
    return Point(endless(Rational(functions[dice])))
