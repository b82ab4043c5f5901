"""Comparisons, extremes and kept dice, for independent rational numbers, from cumulative weights."""

import math
from collections import Counter
from collections.abc import Sequence

from oddly.base import budget
from oddly.exact.convolution import bits_of, coefficients, dense, from_dense, need_room, polynomials, spacing
from oddly.exact.law import Table, Weight, chance_table
from oddly.values.comparisons import RELATIONS
from oddly.values.value import Value


def compared(name: str, a: Table, b: Table) -> Table:
    below = ties = passed = 0
    for x in sorted(a.weights.keys() | b.weights.keys()):
        mine, theirs = a.weights.get(x, 0), b.weights.get(x, 0)
        if theirs != 0:
            below += passed * theirs
            ties += mine * theirs
        passed += mine
    total = a.total * b.total
    shares = zip((below, ties, total - below - ties), (-1, 0, 1))
    return chance_table(sum(weight for weight, order in shares if RELATIONS[name](order, 0)), total)


def extreme(parts: Sequence[tuple[Table, int]], largest: bool) -> Table:
    """The largest is at most x when all of them are."""
    copies: Counter[Table] = Counter()
    for table, times in parts:
        copies[table] += times
    outcomes = sorted({x for table in copies for x in table.weights}, reverse=not largest)
    need_room(len(outcomes), sum(bits_of(table.total, times) for table, times in copies.items()))
    budget().used("the cumulative chances of {:,} outcomes", len(outcomes))
    passed = dict.fromkeys(copies, 0)
    weights: dict[Value, Weight] = {}
    before = 0
    for done, x in enumerate(outcomes):
        within = 1
        for table, times in copies.items():
            passed[table] += table.weights.get(x, 0)
            within *= passed[table] ** times
        if within != before:
            weights[x] = within - before
        before = within
        if done & 255 == 0:
            budget().tick()
    return Table(weights, math.prod(table.total**times for table, times in copies.items()))


def statistic(die: Table, dice: int, above: int) -> Table:
    """The die that has so many `above` it. It is at most x when no more than those show more than x."""
    need_room(len(die.weights), bits_of(die.total, dice))
    budget().used("the order statistics of {:,} dice", dice)
    weights: dict[Value, Weight] = {}
    before = low = 0
    for x in sorted(die.weights):
        low, ways, within = low + die.weights[x], 1, 0
        for higher in range(above + 1):  # by Horner's rule, in `low`
            if not higher & 63:
                budget().tick()
            within, ways = within * low + ways, ways * (dice - higher) * (die.total - low) // (higher + 1)
        within *= low ** (dice - above)
        weights[x], before = within - before, within
    return Table(weights, die.total**dice)


def highest_sum(die: Table, dice: int, keep: int) -> Table:
    """The sum of the `keep` highest of `dice` dice, where 0 < keep <= dice.

    Let the last die kept show v, with weight w, and let `a` dice show more. Of the other dice - a, at least keep - a
    show v and the rest less. Their weight is a number, `ways`; the higher dice add the `a`-th power of the polynomial
    of their excess over v. The sum over `a` is taken by Horner's rule, and the kept dice add keep * v.
    """
    step = spacing([die])
    need_room((max(die.weights) - min(die.weights)) // step * keep + 1, bits_of(die.total, dice))
    budget().used("the order statistics of {:,} dice", dice)
    row = dense(die, step)
    ring = polynomials(len(row) ** 3 * keep * keep // 6, [die])
    sums: list[Weight] = [0] * ((len(row) - 1) * keep + 1)
    lower = 0
    for v, w in enumerate(row):
        if w == 0:
            continue
        excess, total = ring([0, *row[v + 1 :]]), ring([0])
        # `short` is the weight that too few of the dice - a show v. It gains a die and a place with each step.
        dropped = dice - keep + 1
        short, term, within = 0, lower**dropped, (lower + w) ** (dropped - 1)
        for a in range(keep - 1, -1, -1):
            budget().tick()
            need = keep - a
            short = short * (lower + w) + term * math.comb(dice - a - 1, need - 1)
            term, within = term * w, within * (lower + w)
            total = total * excess + ring([math.comb(dice, a) * (within - short)])
        for place, weight in enumerate(coefficients(total), v * keep):
            if weight != 0:
                sums[place] += weight
        lower += w
    return from_dense(sums, min(die.weights) * keep, step, die.total**dice)


def lowest_sum(die: Table, dice: int, keep: int) -> Table:
    return highest_sum(die.map(lambda x: -x), dice, keep).map(lambda x: -x)
