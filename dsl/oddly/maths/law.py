"""A law says how likely each outcome is. Every law can give its table; some can answer more cheaply without."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from fractions import Fraction
from itertools import accumulate
from typing import Any, TypeAlias

from oddly.base import OddlyError, budget, cached
from oddly.base.limits import SafePoint
from oddly.values.arithmetic import add, floor, multiply, subtract
from oddly.values.bounds import Enclosure, no_bounds_on_formulas, whole_ends
from oddly.values.irrationals import Irrational
from oddly.values.operations import Forms, Operation
from oddly.values.value import ATOMS, FALSE, TRUE, AbstractValue, Truth, Value, abstract_values_in, is_symbolic, ratio

# A whole number; or an irrational one, a formula, or a sum of unknowns, which add and multiply as whole numbers do.
Weight: TypeAlias = Any
BYTES_PER_OUTCOME = 250


class Lost(Enum):
    """These are the ways in which a run can end without a value. They stand among the outcomes, so that weights always
    add up.
    """

    REJECTED = "an `observe` or `given` discarded it"
    NEVER = "it never ends"
    ROUNDED = "weights were rounded down, and this much belongs to the other outcomes"
    UNEXPLORED = "exploring stopped, and this much belongs to outcomes that may not be listed"

    __hash__ = object.__hash__  # that of `Enum` is written in Python, and these are looked up all the time


class Unknown:
    """Such a weight depends on a call that is still being solved."""

    __slots__ = ()


class Law:
    @property
    def closed(self) -> bool:
        """A law is closed if none of its weight is lost and none of its outcomes depends on a roll made elsewhere."""
        return True

    @property
    def summable(self) -> bool:
        """A law is summable if it is closed and all its outcomes are finite numbers."""
        return False

    @property
    def lazy(self) -> bool:
        """A law is lazy if the outcomes in its table would hold lazy rolls."""
        return False

    @property
    def footprint(self) -> int:
        """The footprint is roughly how many outcomes or items the law keeps in memory now."""
        table = vars(self).get("_table")
        return table.footprint if table else 1

    def table(self) -> Table:
        return self._table

    @cached
    def _table(self) -> Table:
        raise NotImplementedError

    def mean(self) -> Value:
        return self.table().mean()

    def variance(self) -> Value:
        return self.table().variance()

    def apply(self, row: Operation, operands: list[Law]) -> Law | None:
        """The result is the law of an operation on operands that include this law, or `None` if this kind of law has no
        shortcut for it.
        """
        return None


# For a comparison or an extreme of summable laws, each drawn so many times: its law if symbols give it a closed form.
SYMBOLIC_LAWS = Forms[Callable[[Operation, Sequence[tuple[Law, Value]]], Law | None]]()


class Table(Law):
    """Outcome `x` has the chance `weights[x] / total`. An extreme keeps its `origin`, for symbolic targets."""

    origin: tuple[Sequence[tuple[Law, Value]], bool] | None = None

    def __init__(self, weights: dict[Value, Weight], total: int) -> None:
        self.weights = weights
        self.total = total

    @cached
    def footprint(self) -> int:
        first = next(iter(self.weights), None)
        length = len(first) if isinstance(first, tuple | str) else 0
        return len(self.weights) * (1 + self.total.bit_length() // 2000 + length // 8)

    def table(self) -> Table:
        return self

    @staticmethod
    def of(chances: Iterable[tuple[Value, Value]]) -> Table:
        """A table is made from outcomes with their chances. Where those are bounds, the slack becomes
        `Lost.ROUNDED`.
        """
        weights, slack, symbolic, irrational = Weights(), False, False, list[tuple[Value, Value]]()
        for outcome, chance in chances:
            if isinstance(chance, Enclosure):
                weights.add(outcome, *_rounded_down(chance))
                slack = True
            elif chance == 0:
                continue
            elif isinstance(chance, int | Fraction):
                weights.add(outcome, chance.numerator, chance.denominator)
            elif isinstance(chance, Irrational):
                irrational.append((outcome, chance))
            else:
                weights.add(outcome, chance, 1)
                symbolic = symbolic or is_symbolic(chance)
        for outcome, chance in irrational:
            weights.add(outcome, *(_rounded_down(chance.enclosed()) if slack else (chance, 1)))
        if slack and symbolic:
            raise no_bounds_on_formulas()
        if slack:
            known = sum(Fraction(sum(bucket.values()), total) for total, bucket in weights.over.items())
            weights.add(Lost.ROUNDED, *(1 - known).as_integer_ratio())
        return weights.table()

    @cached
    def kinds(self) -> frozenset[type]:
        return frozenset(map(type, self.weights))

    @cached
    def abstract_values(self) -> tuple[AbstractValue, ...]:
        return () if self.kinds <= ATOMS else tuple(abstract_values_in(self.weights))

    @cached
    def lazy_rolls(self) -> tuple[LazyRoll, ...]:
        return tuple(dict.fromkeys(abstract for abstract in self.abstract_values if isinstance(abstract, LazyRoll)))

    @property
    def closed(self) -> bool:
        known = self.plain_weights or not any(isinstance(weight, Unknown) for weight in self.weights.values())
        return (
            known
            and Lost not in self.kinds
            and bool(self.weights)
            and all(lazy_roll.free for lazy_roll in self.lazy_rolls)
        )

    @property
    def lazy(self) -> bool:
        return bool(self.lazy_rolls)

    @property
    def rational(self) -> bool:
        return self.kinds <= {int, Fraction}

    @property
    def summable(self) -> bool:
        others = self.kinds - {int, Fraction, Truth}
        return all(issubclass(kind, AbstractValue) and kind.adds_up for kind in others) and self.closed

    @cached
    def plain_weights(self) -> bool:
        return set(map(type, self.weights.values())) <= {int}

    @cached
    def numeric_weights(self) -> bool:
        """The weights are numbers if no symbol or unknown is in them, though they may be irrational."""
        return self.plain_weights or all(isinstance(x, int | Fraction | Irrational) for x in self.weights.values())

    @cached
    def running_totals(self) -> tuple[list[Value], list[Weight]]:
        """This has the outcomes that are not lost, and their weights added up as far as each."""
        kept = [outcome for outcome in self.weights if type(outcome) is not Lost]
        return kept, list(accumulate(self.weights[outcome] for outcome in kept))

    def chances(self) -> list[tuple[Value, Value]]:
        return [(outcome, ratio(weight, self.total)) for outcome, weight in self.weights.items()]

    def map(self, function: Callable[[Value], Value]) -> Table:
        """The result is the law of `function` applied to each outcome. If those may hold lazy rolls, use `transform`
        instead.
        """
        weights: dict[Value, Weight] = {}
        if len(self.weights) > 32:
            budget().safe_point(SafePoint.BEFORE_LISTING, len(self.weights) / 2)
        for done, (outcome, weight) in enumerate(self.weights.items()):
            result = outcome if type(outcome) is Lost else function(outcome)
            weights[result] = weights[result] + weight if result in weights else weight
            if done & 1023 == 1023:
                budget().tick()
        return Table(weights, self.total)

    def moment(self, order: int) -> Value:
        if self.kinds == {int}:
            return ratio(sum(weight * x**order for x, weight in self.weights.items()), self.total)
        result: Value = 0
        for x, weight in self.weights.items():
            result = add(result, multiply(weight, mean_of(x if order == 1 else multiply(x, x))))
        return multiply(result, ratio(1, self.total))

    def mean(self) -> Value:
        return self.moment(1)

    def variance(self) -> Value:
        return variance_about(self.mean(), lambda: self.moment(2))


def variance_about(mean: Value, mean_square: Callable[[], Value]) -> Value:
    if type(mean) is float:
        raise OddlyError(f"The mean is `{mean}`, so there is no variance.")
    return subtract(mean_square(), multiply(mean, mean))


def _rounded_down(chance: Enclosure) -> tuple[int, int]:
    """The result is a weight and a total, whose quotient is a little below the bounds."""
    low, high, total = whole_ends(chance)
    scale = 1 << ((total // (high - low)).bit_length() // 32 + 2) * 32
    return max(low, 0) * scale // total, scale


def in_parts(weight: Weight, total: Weight, bits: int) -> int:
    """The result is how many whole parts of 2^-bits there are in the chance `weight / total`, which has no symbol."""
    if type(weight) is type(total) is int:
        return (weight << bits) // total
    parts: int = floor(ratio(weight * (1 << bits), total))
    return parts


def mean_of(outcome: Value) -> Value:
    """The result is the mean of one outcome over the rolls in it that have not been looked at."""
    return outcome.mean() if isinstance(outcome, AbstractValue) else outcome


class Point(Table):
    """A point is a law with one certain outcome."""

    total = 1
    plain_weights = True

    def __init__(self, value: Value) -> None:
        self.value = value
        self.kinds = frozenset([type(value)])
        if type(value) in ATOMS:
            self.abstract_values = self.lazy_rolls = ()

    @cached
    def weights(self) -> dict[Value, Weight]:
        return {self.value: 1}


def chance_table(weight: Weight, total: int) -> Table:
    """The result is a law that gives true with the chance `weight / total`, and otherwise false."""
    return Table({outcome: w for outcome, w in ((FALSE, total - weight), (TRUE, weight)) if w != 0}, total)


class LazyRoll(AbstractValue):
    """A lazy roll has been made but not yet looked at. An example is how often a die exploded.

    In a law, a lazy roll is `free`: it stands for a new roll each time the law is drawn from. Drawing replaces it by a
    bound copy, which is the same roll wherever it appears. The rolls of one `family` are not independent.
    """

    __slots__ = ("family", "free", "source")

    def __init__(self, source: Any, family: object = None, free: bool = True) -> None:
        self.source, self.family, self.free = source, family, free


class Weights:
    """This collects weights over many denominators, and brings them to a common one only at the end."""

    __slots__ = ("over",)

    def __init__(self) -> None:
        self.over: dict[int, dict[Value, Weight]] = {}

    def add(self, outcome: Value, weight: Weight, total: int) -> None:
        bucket = self.over.get(total)
        if bucket is None:
            self.over[total] = {outcome: weight}
        else:
            bucket[outcome] = bucket.get(outcome, 0) + weight

    def mix(self, table: Table, weight: Weight, total: int) -> None:
        bucket = self.over.setdefault(total * table.total, {})
        for outcome, share in table.weights.items():
            bucket[outcome] = bucket.get(outcome, 0) + weight * share

    def check(self, what: str = "This distribution", advice: str = "") -> None:
        size = sum(map(len, self.over.values()))
        budget().tick()
        budget().safe_point(SafePoint.BETWEEN_OUTCOMES, 64)  # which is about how often it is called
        budget().need_states(size, what, advice=advice)
        budget().need_memory(size * (BYTES_PER_OUTCOME + max(self.over, default=1).bit_length() // 8), what, advice)

    def table(self) -> Table:
        if len(self.over) == 1:
            [(total, weights)] = self.over.items()
        else:
            total, weights = math.lcm(*self.over), {}
            scale, before = 1, total
            for denominator, bucket in self.over.items():
                # Long denominators tend to grow by short factors, and dividing by those is far quicker.
                factor, left_over = divmod(denominator, before)
                scale, before = total // denominator if left_over else scale // factor, denominator
                for outcome, weight in bucket.items():
                    weights[outcome] = weights.get(outcome, 0) + weight * scale
        return reduced(weights, total)


def reduced(weights: dict[Value, Weight], total: int) -> Table:
    if total.bit_length() > 20_000:  # a common factor of such numbers costs more to find than to carry
        budget().need_bits(total.bit_length(), "A probability here")
        return Table(weights, total)
    try:
        common = math.gcd(total, *weights.values())
    except TypeError:  # formulas
        common = 1
    if common > 1:
        weights, total = {outcome: weight // common for outcome, weight in weights.items()}, total // common
    return Table(weights, total)


def all_lost(result: Law) -> bool:
    return isinstance(result, Table) and result.kinds <= {Lost}
