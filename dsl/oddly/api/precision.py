"""With `digits`, bounds are made as narrow as was asked.

Solvers promise a number of bits for what they solve, but a program can go on to widen that by any amount. So it is the
results that are measured, and the whole input is run again with more bits until they are narrow enough.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from oddly.base import LimitError, NotExact, setting
from oddly.base.advice import BOUND_IT, BOUND_IT_OR_DIGITS, TRY_DIGITS, reworded
from oddly.base.context import DIGITS
from oddly.engine.queries.answers import EndlessMap
from oddly.maths.law import Table
from oddly.maths.summaries import Conditioned
from oddly.values.bounds import PRECISION, Enclosure, Imprecise, NeedsExact
from oddly.values.value import Map, Value, abstract_values_in, kind

T = TypeVar("T")
TRIES = 4


def precisely(attempt: Callable[[], T], digits: int | None) -> T:
    """The `attempt` is made with more and more bits while it is `Imprecise`, and at last with exact numbers."""
    if digits is None:
        return _with_bits(attempt, None)
    try:
        with setting(DIGITS, digits):
            return _narrowed(attempt, math.ceil(digits * math.log2(10)) + 2)
    except LimitError as error:  # they were asked for already
        error.hint = reworded(error, {BOUND_IT_OR_DIGITS: BOUND_IT, TRY_DIGITS: ""})
        raise


def _narrowed(attempt: Callable[[], T], bits: int) -> T:
    for _ in range(TRIES):
        try:
            return _with_bits(attempt, bits)
        except Imprecise as error:
            failure, bits = error, bits + (error.lacking or bits)
        if isinstance(failure, NeedsExact):
            break
    try:
        return _with_bits(attempt, None)
    except NotExact:
        raise failure from None


def _with_bits(attempt: Callable[[], T], bits: int | None) -> T:
    with setting(PRECISION, bits):
        return attempt()


def within(value: Value, digits: int) -> Value:
    """The value's bounds are rounded outwards to short decimals. It is `Imprecise` if they are too wide."""
    if kind(value) == "cases":
        return value.mapped(lambda x: within(x, digits))
    abstract = list(abstract_values_in([value]))
    tables = [value] if isinstance(value, Table) else [x.table for x in abstract if isinstance(x, EndlessMap)]
    widths = [kept.width for kept in map(Conditioned, tables) if kept.slack]
    widths += [x.high - x.low for x in abstract if isinstance(x, Enclosure)]
    if (excess := max(widths, default=0) * 10**digits * Fraction(10, 9)) > 1:
        error = Imprecise(f"The bounds could not be narrowed to {digits} digits.", "Ask for fewer digits.")
        error.lacking = int(excess).bit_length() + 6
        raise error
    return _shortened(value, 10 ** (digits + 2)) if widths else value


def _shortened(value: Value, scale: int) -> Value:
    if isinstance(value, Enclosure):
        return Enclosure(Fraction(math.floor(value.low * scale), scale), Fraction(math.ceil(value.high * scale), scale))
    if type(value) is Map:
        return Map(((key, _shortened(item, scale)) for key, item in value.items()), value.is_distribution)
    return tuple(_shortened(item, scale) for item in value) if type(value) is tuple else value
