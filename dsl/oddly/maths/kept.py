"""The sum of the highest or lowest of many like dice has a formula that does not go through their rolls.

Let the last die kept show the face v, with weight w, and let `a` dice show more. Of the other dice - a, at least
keep - a show v and the rest less. The weight of that is a number, `ways[a]`. The higher dice add the `a`-th power of
the polynomial of their excess over v, and the kept dice add keep * v. The law is the sum of this over v and `a`.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from oddly.base import THRESHOLDS, budget, ticking
from oddly.maths.convolution import (
    bits_of,
    coefficients,
    composed,
    dense,
    from_dense,
    interruptibly,
    need_room,
    polynomials,
    spacing,
)
from oddly.maths.law import Table, Weight


def highest_sum(die: Table, dice: int, keep: int) -> Table:
    """The result is the law of the sum of the `keep` highest of so many `dice`, where `0 < keep <= dice`."""
    step = spacing([die])
    length, bits = (max(die.weights) - min(die.weights)) // step * keep + 1, bits_of(die.total, dice)
    need_room(length, bits)
    budget().used("the order statistics of {:,} dice", dice)
    row = dense(die, step)
    if die.plain_weights and set(row) == {1} and keep <= THRESHOLDS.kept_per_face * len(row):
        sums = _of_fair_dice(row, dice, keep)
    else:
        ring = polynomials(len(row) ** 3 * keep * keep // 6, [die])
        sums = interruptibly(length * bits * keep.bit_length(), _of_any_dice, ring, row, dice, keep)
    return from_dense(sums, min(die.weights) * keep, step, die.total**dice)


def lowest_sum(die: Table, dice: int, keep: int) -> Table:
    return highest_sum(die.map(lambda x: -x), dice, keep).map(lambda x: -x)


def _ways(row: list[Weight], dice: int, keep: int) -> Iterator[tuple[int, list[Weight]]]:
    lower, dropped = 0, dice - keep + 1
    binomials = [(math.comb(dice, a), math.comb(dice - a - 1, keep - a - 1)) for a in ticking(range(keep - 1, -1, -1))]
    for v, w in enumerate(row):
        if w == 0:
            continue
        # `short` is the weight that too few of the dice - a show v. It gains a die and a place with each step.
        short, term, within, ways = 0, lower**dropped, (lower + w) ** (dropped - 1), list[Weight]()
        for higher, too_few in binomials:
            if not len(ways) & 63:
                budget().tick()
            short, term, within = short * (lower + w) + term * too_few, term * w, within * (lower + w)
            ways.append(higher * (within - short))
        yield v, ways[::-1]
        lower += w


def _of_any_dice(ring: Any, row: list[Weight], dice: int, keep: int) -> Iterable[Weight]:
    sums = ring([0])
    for v, ways in _ways(row, dice, keep):
        sums += composed(ring, ways, [0, *row[v + 1 :]]).left_shift(v * keep)
    return coefficients(sums)


def _of_fair_dice(row: list[Weight], dice: int, keep: int) -> Iterable[Weight]:
    """The sum is quicker to find for a fair die. With m faces above v, the polynomial of the excess is (1 - x^m) * x /
    (1 - x).

    A power of the first factor has few terms. The second is the same for every v, so its powers are taken by Horner's
    rule, and to multiply by it is to take running totals.
    """
    sums, faces, meter = [0] * ((len(row) - 1) * keep + 1), list(_ways(row, dice, keep)), budget()
    for a in reversed(range(keep)):
        sums = [0, *accumulate(sums[:-1])]
        signed = [1]
        for j in range(a):
            signed.append(-signed[-1] * (a - j) // (j + 1))
        for v, ways in faces:
            if not v & 7:
                meter.tick()
            place, weight, m = v * keep, ways[a], len(row) - 1 - v
            for term in signed:
                sums[place] += weight * term
                place += m
    return sums
