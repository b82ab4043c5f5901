"""A race compares endless rolls that have names, as in `a > b` where both are read again.

Say that x and y are geometric counts, and that j of the one are worth k of the other. Let m be how many times both make
those j and k steps. It is geometric, and what is left over is independent of it, because neither count remembers how
far it has come. In the rest one of the two falls short, and so is a plain number. With x = j * m + ... and
y = k * m + ..., m drops out of their difference, which then has one lazy roll fewer.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from oddly.base import NotExact
from oddly.maths.endless.counts import Added, Count, Geometric, Mixed
from oddly.maths.law import LazyRoll, Table
from oddly.maths.splits import JointSplit, Split
from oddly.values.arithmetic import add, multiply
from oddly.values.value import Value

# Each race multiplies the cases by about j + k, so only small ones are run.
MOST_STEPS = 20
MOST_COUNTS = 3
MOST_SPLITS = 5

Endless = Callable[..., Value]  # makes a number from a new roll of a count, a factor and a shift


def race(
    terms: dict[tuple[LazyRoll, ...], Value], endless: Endless, alone: Callable[[LazyRoll], Table]
) -> Split | None:
    """The result is a split that brings rising and falling terms nearer to having one direction, or `None` if there is
    none.
    """
    lazy_rolls, factors = [lazy_roll for product in terms for lazy_roll in product], list(terms.values())
    if len(lazy_rolls) != len(factors) or not all(isinstance(factor, int | Fraction) for factor in factors):
        return None
    if any(
        lazy_roll.family or lazy_roll.source.signed or lazy_roll.source.peelings > MOST_SPLITS
        for lazy_roll in lazy_rolls
    ):
        return None
    if sum(_width(lazy_roll.source) for lazy_roll in lazy_rolls) > MOST_COUNTS:
        return None
    rising, falling = ([(x, abs(f)) for x, f in zip(lazy_rolls, factors) if f * sign > 0] for sign in (1, -1))
    if not (rising and falling):
        return None
    (x, up), (y, down) = rising[0], falling[0]
    for lazy_roll in (x, y):
        if not isinstance(lazy_roll.source, Geometric):
            return Split(lazy_roll, cases) if (cases := _in_geometric_counts(lazy_roll.source, endless)) else None
    j, k = (Fraction(down) / up).as_integer_ratio()
    if max(j, k) > MOST_STEPS or not all(isinstance(lazy_roll.source.success, Fraction) for lazy_roll in (x, y)):
        return None
    return JointSplit(x, y, _paired(x, j, y, k, endless), alone)


def _width(count: Count) -> int:
    """The result is how many geometric counts this count is the sum of, at most. Any other count has the width 1."""
    if isinstance(count, Added | Mixed) and count.unfolds:
        return max(sum(_width(part) for part, _ in case.rest) for case in count.unfolded())
    return 1


def _paired(x: LazyRoll, j: int, y: LazyRoll, k: int, endless: Endless) -> Table:
    p, q = x.source.success, y.source.success

    def fresh(success: Fraction) -> Value:
        count = Geometric(success)
        count.peelings = 1 + max(x.source.peelings, y.source.peelings)
        return endless(count)

    both = p**j * q**k
    m = fresh(both)
    rests = [(short, fresh(q), p**short * (1 - p)) for short in range(j)]
    rests += [(add(j, fresh(p)), short, p**j * q**short * (1 - q)) for short in range(k)]
    return Table.of(((add(multiply(j, m), a), add(multiply(k, m), b)), chance / (1 - both)) for a, b, chance in rests)


def _in_geometric_counts(count: Count, endless: Endless) -> Table | None:
    """The result is the same law, one step nearer to being made of geometric counts, or `None` if that cannot be
    done.
    """
    if isinstance(count, Added | Mixed) and count.unfolds:
        cases = count.unfolded()
        return Table.of((reduce(add, (endless(*part) for part in rest), gain), chance) for chance, gain, rest in cases)
    try:
        function = count.generating
    except NotExact:
        return None
    if function.bottom.degree() != 1:
        return None
    first = function.top.degree()
    *head, term, following = count.terms(first + 2)
    return Table.of([*enumerate(head), (endless(Geometric(following / term), 1, first), 1 - sum(head))])
