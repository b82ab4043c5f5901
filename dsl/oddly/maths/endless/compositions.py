"""A sum, difference or extreme of independent endless numbers is fused into a single count."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from oddly.base import NotExact, OddlyError
from oddly.maths.convolution import dense, spacing
from oddly.maths.endless.brackets import BracketedExtreme, ahead_and_behind
from oddly.maths.endless.counts import Count, Mixed, Powered, Rational, Short, normalised
from oddly.maths.endless.poisson import NoClosedForm, added
from oddly.maths.endless.polynomials import EndlessNumber, endless
from oddly.maths.law import Point, Table
from oddly.values.arithmetic import multiply
from oddly.values.bounds import precision
from oddly.values.value import AbstractValue, Value, common_step, ratio, tidy


def _linear(x: Value) -> tuple[Value, list[tuple[Count, Value]]] | None:
    """If `x` moves one way with independent counts, the result is its shift, and those counts with their factors."""
    if isinstance(x, int | Fraction):
        return x, []
    if not isinstance(x, EndlessNumber) or not x.direction() or isinstance(x.shift, AbstractValue):
        return None
    counts = x.independent_counts()
    return (x.shift, counts) if counts and not any(isinstance(count, Short) for count, _ in counts) else None


def as_counts(tables: Sequence[Table]) -> tuple[Value, Value, list[Count]] | None:
    """The result is a start, a step and a count for each table, such that each table is the law of
    `start + step * count`. It is `None` if there are none.
    """
    parts = [[(_linear(x), chance) for x, chance in table.chances()] for table in tables]
    lines = [line for part in parts for line, _ in part if line]
    factors = [factor for _, counts in lines for _, factor in counts]
    if len(lines) < sum(map(len, parts)) or len({factor > 0 for factor in factors}) != 1:
        return None
    sign = 1 if factors[0] > 0 else -1
    start = sign * min(sign * shift for shift, _ in lines)
    gaps = factors + [shift - start for shift, _ in lines]
    step = sign * common_step(gaps)
    shared: dict[tuple[tuple[Count, Value], ...], Count] = {}

    def count_of(counts: list[tuple[Count, Value]]) -> Count | None:
        if len(counts) == 1 and counts[0][1] == step:
            return counts[0][0]
        return shared.setdefault(tuple(counts), added([(c, int(f / step), 1) for c, f in counts])) if counts else None

    mixes = [[(p, int((line[0] - start) / step), count_of(line[1])) for line, p in part if line] for part in parts]
    counts = [mix[0][2] if len(mix) == 1 and mix[0][1] == 0 and mix[0][2] else Mixed(mix) for mix in mixes]
    return start, tidy(step), counts


def fused_sum(parts: Sequence[tuple[Table, int]]) -> tuple[Table, list[tuple[Table, int]]]:
    """The result is the law of the sum of those parts that can be fused, and a list of the parts that cannot."""
    if len(parts) == 1 and parts[0][1] == 1:
        return parts[0][0], []
    shift: Value = 0
    fused, others = [], []
    for table, times in parts:
        if as_count := as_counts([table]):
            shift += as_count[0] * times
            fused.append((as_count[2][0], as_count[1], times))
        else:
            others.append((table, times))
    if not fused:
        return Point(0), others
    steps = [step for _, step, _ in fused]
    unit = common_step(steps)
    rising, falling = ([(c, int(abs(s) / unit), n) for c, s, n in fused if s * sign > 0] for sign in (1, -1))
    up, down, shift, step = added(rising), added(falling), tidy(shift), tidy(unit)
    if not (rising and falling):
        return Point(endless(up, step, shift) if rising else endless(down, -step, shift)), others
    try:
        ahead = normalised(up.generating.excess(down.generating))
        behind = normalised(down.generating.excess(up.generating.scaled(1, 1)))
    except NotExact as error:
        if precision() is None and not isinstance(error, NoClosedForm):
            raise
        if not (isinstance(error, NoClosedForm) and (sides := ahead_and_behind(up, down))):
            # The two stay apart, which still gives the means of polynomials in them.
            return Point(endless(up, step, shift)), [*others, (Point(endless(down, -step)), 1)]
        ahead, behind = sides
    cases = [(endless(ahead[1], step, shift), ahead[0]), (endless(behind[1], -step, tidy(shift - step)), behind[0])]
    return Table.of(cases), others


def fused_extreme(tables: Sequence[Table], largest: bool) -> Table | None:
    scaled = as_counts(tables)
    if scaled is None:
        return None
    start, step, counts = scaled
    return Point(endless(reduce(lambda a, b: BracketedExtreme(a, b, largest == (step > 0)), counts), step, start))


def any_number_of(die: Table, factor: Value, times: Value) -> Table:
    """The result is the law of `factor` times the sum of a symbol's number of dice."""
    if not die.rational:
        raise OddlyError("With a symbol for the number of dice, their faces must be plain numbers.")
    least, step = min(die.weights), spacing([die])
    count = Powered([ratio(weight, die.total) for weight in dense(die, step)], times)
    return Point(endless(count, multiply(factor, step), multiply(multiply(factor, least), times)))


def compounded(counts: Table, die: Table) -> Table | None:
    """The result is the law of the sum of an endless number of dice, or `None` if it cannot be fused. Their faces must
    be whole and not negative, and may be endless too.
    """
    from oddly.maths.endless.series import GeneratingFunction, Z

    scaled = as_counts([counts])
    if scaled is None or not (die.plain_weights and counts.plain_weights):
        return None
    if not die.lazy_rolls:
        one = GeneratingFunction.finite(die.weights, die.total)
    elif (face := as_counts([die])) and type(face[0]) is type(face[1]) is int and min(face[:2]) >= 0:
        one = face[2][0].generating.of(Z ** face[1]).scaled(1, face[0])
    else:
        return None
    start, step, (count,) = scaled
    return Point(endless(Rational(count.generating.after(one**step) * one**start)))
