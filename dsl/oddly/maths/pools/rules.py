"""A rule answers one question about a list, such as its sum, from a few like items at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from oddly.values.arithmetic import add, multiply, power
from oddly.values.comparisons import equal, in_order
from oddly.values.lists import larger, smaller
from oddly.values.value import Value


class Order(Enum):
    """A rule needs its items in one of these orders."""

    ANY = auto()
    WRITTEN = auto()
    RANKED = auto()  # highest first, with all the copies of an item at once

    __hash__ = object.__hash__  # that of `Enum` is written in Python, and these are looked up all the time


class Rule(NamedTuple):
    """A rule's `step` takes the answer so far, an item and its number of copies. A `blind` rule reads only the numbers
    of copies.

    `trim` may be applied to a whole answer, to drop what only the steps needed.
    """

    step: Callable[[Value, Value, int], Value]
    start: Value
    order: Order
    blind: bool = False
    trim: Callable[[Value], Value] | None = None


SUM = Rule(lambda total, item, count: add(total, item * count), 0, Order.ANY)
MAP_SUM = Rule(lambda total, item, count: add(total, multiply(item, count)), 0, Order.ANY)
PRODUCT = Rule(lambda total, item, count: multiply(total, power(item, count)), 1, Order.ANY)
LIST = Rule(lambda items, item, count: items + (item,) * count, (), Order.WRITTEN)
SORTED = Rule(lambda items, item, count: in_order(items + (item,) * count), (), Order.ANY)
# An extreme is a list of one item or none.
LARGEST = Rule(lambda best, item, count: (larger(best[0], item) if best else item,), (), Order.ANY)
SMALLEST = Rule(lambda best, item, count: (smaller(best[0], item) if best else item,), (), Order.ANY)
# Of the different items, each taken once.
DISTINCT_COUNT = Rule(lambda total, item, count: total + 1, 0, Order.RANKED, blind=True)
DISTINCT_SUM = Rule(lambda total, item, count: add(total, item), 0, Order.RANKED)
DISTINCT_SORTED = Rule(lambda items, item, count: (item, *items), (), Order.RANKED)


@dataclass(frozen=True)
class Matches:
    """The answer of this step is how many items of `target` have come so far, or `None` once one has differed."""

    target: tuple[Value, ...]

    def __call__(self, done: int | None, item: Value, count: int) -> int | None:
        if done is None or done + count > len(self.target):
            return None
        return done + count if all(equal(item, x) for x in self.target[done : done + count]) else None
