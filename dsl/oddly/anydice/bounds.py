"""Where bounds will do, weights are rounded, with a proven error.

A loop that combines a die with itself doubles the length of its weights in every round. So under `--digits` long
weights are rounded, and dice carry an `error`: the most by which the chance of any event about them can be out. That is
their distance in total variation, which obeys three rules. It adds up over independent rolls; no function of the rolls
makes it larger; and leaving out some outcomes divides it by the chance of the rest, at worst.

No weight is rounded to 0. So which outcomes can occur is always exact, and with that all that a program decides.
"""

import math
from fractions import Fraction

from oddly.base import THRESHOLDS
from oddly.maths.law import Table
from oddly.values.bounds import between, precision

EXACT = Fraction(0)


def is_long(table: Table) -> bool:
    """A table is long if its weights have so many digits that they are worth rounding."""
    return table.total.bit_length() > 4 * max(precision() or 0, THRESHOLDS.rounded_bits)


def rounded(table: Table, error: Fraction) -> tuple[Table, Fraction]:
    """The result is the table, rounded if it is long, and its new error. Each of `n` weights moves by under 1 in
    `scale`, and their total by under `n`, so the distance grows by at most `n / scale`.
    """
    if not (bits := precision()):
        return table, error
    scale = 1 << max(bits, THRESHOLDS.rounded_bits)
    if is_long(table):
        weights = {x: max(weight * scale // table.total, 1) for x, weight in table.weights.items()}
        table, error = Table(weights, sum(weights.values())), error + Fraction(len(weights), scale)
    return table, error and Fraction(min(math.ceil(error * scale), scale), scale)


def enclosed(table: Table, error: Fraction) -> Table:
    """The result is the table with each chance widened into bounds by its `error`."""
    if not error:
        return table
    error = max(error, Fraction(1, 2 ** ((precision() or 0) + 64)))  # narrower ones would only be longer to write
    return Table.of((x, between(chance - error, chance + error)) for x, chance in table.chances())
