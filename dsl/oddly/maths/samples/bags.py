"""A bag is a list that is known by which items it may have, and by statistics that say how often it has each.

A sum over it weighs each item by its number of copies. Its largest item is the first, from the top, that is not absent,
and the different items are those that are not absent, once each.

A comprehension may ask something of a sample for each item, as in `[f for f in 1..10 if f in rolls]`. To split the
sample for all of those questions would double the cases ten times. Instead each item is worked out for both answers,
and goes into a bag with the event that gives it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cmp_to_key, reduce
from itertools import accumulate, pairwise
from typing import NamedTuple

from oddly.base import OddlyError, ticking
from oddly.maths.law import LazyRoll, Table
from oddly.maths.samples.statistics import Sample, is_polynomial, sum_of
from oddly.maths.splits import Changes, RollHolder, Split, lazy_rolls_in, substitute
from oddly.values import coercion, lists
from oddly.values.arithmetic import add, multiply, subtract
from oddly.values.comparisons import equal, face_order, less
from oddly.values.value import TRUTHS, Value, as_number, forced, identity, plain

Items = tuple[Value, ...]
# The items that a comprehension makes of one item, given the values of the other variables that it reads.
Body = Callable[[Value, Items], Items]


class Question(Split):
    """A roll is split into two samples by whether an `event` holds, which is a statistic that is 1 or 0."""

    def __init__(self, roll: LazyRoll, event: Value, chance: Value, yes: Sample, no: Sample) -> None:
        super().__init__(roll, Table.of([(LazyRoll(yes), chance), (LazyRoll(no), 1 - chance)]))
        self.answers = (event, yes), (subtract(1, event), no)


class Entry(NamedTuple):
    """The `items` are in a bag so many `times`. `absent` is 1 if that is never, and otherwise 0."""

    items: Items
    times: Value = 1
    absent: Value = 0


@dataclass(unsafe_hash=True, repr=False)
class Bag(RollHolder):
    """Entry `n` of a bag has `items[n]`, and its two statistics are `counts[n]`. If the bag is `ordered`, its list has
    the entries in turn.

    A question mostly reads few of the counts, so they keep the `first` names of their rolls until they are read.
    """

    kind = "list"
    rank = 6

    items: tuple[Items, ...]
    counts: tuple[Items, ...]
    ordered: bool
    first: tuple[LazyRoll, ...]
    rolls: tuple[LazyRoll, ...]

    def inner(self) -> Iterable[Value]:
        return self.items, self.rolls

    def changed(self, changes: Changes) -> Value:
        return replace(self, items=substitute(self.items, changes), rolls=substitute(self.rolls, changes))

    def entries(self, test: Callable[[Value], Value] | None = None) -> list[Entry]:
        """The result has every entry, or only those with an item that passes the `test`."""
        names = dict(zip(self.first, self.rolls))
        chosen = (pair for pair in zip(self.items, self.counts) if test is None or any(map(test, pair[0])))
        return [Entry(items, *substitute(counts, names)) for items, counts in chosen]

    def show(self) -> str:
        return "a list of rolls"

    def force(self) -> Value:
        if not self.has(lambda x: True):
            return ()
        if not self.ordered:
            message = "This needs the items of a list in turn, and their number depends on a symbol."
            raise OddlyError(message, coercion.TRY_A_NUMBER)
        return tuple(x for items, times, _ in self.entries() if items for x in items * coercion.whole(times, "A count"))

    def mapped(self, body: Body, given: Items) -> Bag:
        """The result is a comprehension over this list."""
        entries = (
            Entry(made, multiply(times, event), subtract(1, multiply(subtract(1, absent), event)))
            for items, times, absent in ticking(self.entries())
            for event, made in _by_answers(body, items, given)
        )
        return bag_of(entries, ordered=self.ordered)

    def singles(self) -> list[Entry]:
        return [entry._replace(items=(x,)) for entry in self.entries() for x in entry.items]

    def total(self, amount: Callable[[Value], Value]) -> Value:
        amounts = [(amount(x), times) for items, times, _ in self.entries(lambda x: amount(x) != 0) for x in items]
        are_numbers = all(is_polynomial(x) for x, _ in amounts)
        return sum_of(multiply(x, times) for x, times in amounts) if are_numbers else NotImplemented

    def has(self, test: Callable[[Value], Value]) -> bool:
        return not forced(reduce(multiply, (entry.absent for entry in self.entries(test)), 1))

    def ascending(self) -> Bag:
        order: Callable[[Entry], Value] = cmp_to_key(lambda a, b: -less(a.items[0], b.items[0]))
        return bag_of(sorted(self.singles(), key=order), ordered=True)

    def rows(self) -> list[Entry]:
        """The result has one entry for each different item."""
        rows: dict[Value, Entry] = {}
        for items, times, absent in self.singles():
            old = rows.get(key := identity(items[0]), Entry(items, 0, 1))
            rows[key] = Entry(old.items, add(old.times, times), multiply(old.absent, absent))
        return list(rows.values())

    def highest_first(self) -> Bag:
        return bag_of(sorted(self.rows(), key=lambda row: face_order(plain(row.items[0])), reverse=True), ordered=True)

    def distinct(self) -> Bag:
        entries = [Entry(items, subtract(1, absent), absent) for items, _, absent in self.rows()]
        return bag_of(entries, ordered=self.ordered and len(entries) == sum(map(len, self.items)))

    def end(self, *, last: bool) -> Value:
        """The result is the first or last item of an ordered bag, or `NotImplemented` if it is empty."""
        singles = self.singles()[:: -1 if last else 1]
        if not all(is_polynomial(single.items[0]) for single in singles):
            return next((items[0] for items, _, absent in singles if not forced(absent)), NotImplemented)
        none_yet = list(accumulate((single.absent for single in singles), multiply, initial=1))
        if forced(none_yet[-1]):
            return NotImplemented
        return sum_of(multiply(x.items[0], subtract(*pair)) for x, pair in zip(singles, pairwise(none_yet)))

    def as_list(self, name: str, *arguments: Value) -> Value:
        match name, *arguments:
            case ("len",):
                return self.total(lambda x: 1)
            case ("sum",):
                return self.total(as_number)
            case ("count", value):
                return self.total(lists.counted if value is lists.MISSING else lambda x: int(equal(x, value)))
            case ("in", value):
                return TRUTHS[self.has(lambda x: equal(x, value))]
            case ("any",):
                return TRUTHS[self.has(lists.counted)]
            case ("all",):
                return TRUTHS[not self.has(lambda x: not lists.counted(x))]
            case ("extreme", largest):
                return self.ascending().end(last=bool(largest))
            case ("item", 0 | -1 as index) if self.ordered:
                return self.end(last=index < 0)
            case ("sorted",):
                return self.ascending()
            case ("reversed",) | ("slice", None, None, -1) if self.ordered:
                return replace(self, items=tuple(items[::-1] for items in self.items[::-1]), counts=self.counts[::-1])
            case ("unique",):
                return self.distinct()
        return NotImplemented

    def operate(self, name: str, a: Value, b: Value) -> Value:
        a, b = (as_bag(x) if type(x) is tuple else x for x in (a, b))
        joins = name == "+" and type(a) is type(b) is Bag
        return bag_of(a.entries() + b.entries(), ordered=a.ordered and b.ordered) if joins else NotImplemented


def bag_of(entries: Iterable[Entry], *, ordered: bool) -> Bag:
    listed = list(entries)
    counts = tuple((times, absent) for _, times, absent in listed)
    rolls = tuple(dict.fromkeys(lazy_rolls_in(counts)))
    return Bag(tuple(entry.items for entry in listed), counts, ordered, rolls, rolls)


def as_bag(items: Items) -> Bag:
    return bag_of((Entry((x,)) for x in items), ordered=True)


def _by_answers(body: Body, items: Items, given: Items) -> Iterator[tuple[Value, Items]]:
    """This yields what the body makes of the items for each way of answering its questions, with the event of that."""
    try:
        yield 1, tuple([y for x in items for y in body(x, given)])
    except Question as question:
        if (roll := question.lazy_roll) not in lazy_rolls_in([items, given]):
            raise
        for event, sample in question.answers:
            case = LazyRoll(sample, free=False)
            for later in _by_answers(body, *substitute((items, given), {roll: case})):
                inner, made = substitute(later, {case: roll})
                yield multiply(event, inner), made
