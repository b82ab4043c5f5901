"""For independent rational numbers, cumulative weights give comparisons, extremes, and single dice of a pool."""

import math
from collections import Counter
from collections.abc import Sequence

from oddly.base import budget
from oddly.maths.convolution import Unread, bits_of, need_room
from oddly.maths.law import Table, Weight, chance_table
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
    return _relation(name, below, ties, a.total * b.total)


def compared_with(name: str, table: Unread, bound: Value) -> Table:
    below, ties = table.below_and_at(bound)
    return _relation(name, below, ties, table.total)


def _relation(name: str, below: Weight, ties: Weight, total: int) -> Table:
    shares = zip((below, ties, total - below - ties), (-1, 0, 1))
    return chance_table(sum(weight for weight, order in shares if RELATIONS[name](order, 0)), total)


def extreme(parts: Sequence[tuple[Table, int]], largest: bool) -> Table:
    """The result is the law of the largest or smallest of so many draws from each table. The largest is at most x when
    all of them are.
    """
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
    """The result is the law of the die that has so many `above` it in a pool. It is at most x when no more than that
    many show more than x.
    """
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
