"""Ranges: the kinds that a value can have, and how large it can be, whatever is rolled.

A range may allow more than can happen, but never less. Unlike a shape, which is for warnings and follows the language's
equality, it tells `true` from 1 and keeps the ends of numbers, which is what shows that an index is in its list.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from oddly.values.value import FALSE, TRUE, UNSET, Map, Number, Truth, Value, identity

MOST_VALUES = 24
MOST_FIELDS = 400  # of a map
MOST_POSITIONS = 16  # of a list, whose items are told apart
LONGEST_VALUE = 5000
DEEPEST = 3
FAR = 1 << 62  # ends stay below this, so that they can be added to `inf`

KINDS = {int: "whole", Fraction: "fraction", float: "infinite", Truth: "truth", str: "text", type(None): "nothing"}
FINITE = frozenset(["whole", "fraction", "truth"])
COLLECTIONS = frozenset(["list", "map"])


class Range(NamedTuple):
    """`low` and `high` bound its numbers and truth values. `values` are all that it can be: a few atoms, or one value.

    Of its lists and maps, `item` and `key` are `None` for anything. `fields` has the item at each position or key, if
    those are always the same, and in the same order. The kind `other` is for functions, formulas and bounds.
    """

    kinds: frozenset[str]
    low: Number = math.inf
    high: Number = -math.inf
    values: frozenset[Value] | None = None
    item: Range | None = None
    key: Range | None = None
    fields: tuple[tuple[Value, Range], ...] | None = None
    shortest: int = 0
    longest: Number = math.inf

    def only(self, *kinds: str) -> bool:
        return self.kinds.issubset(kinds)

    @property
    def numeric(self) -> bool:
        """Whether arithmetic takes it, and gives a finite number."""
        return self.kinds <= FINITE

    @property
    def integral(self) -> bool:
        return self.only("whole", "truth")

    @property
    def known(self) -> bool:
        return self.values is not None and len(self.values) == 1

    @property
    def value(self) -> Value:
        """Of one that is `known`."""
        return next(iter(self.values or ()))

    @property
    def length(self) -> int | None:
        """Of one that is always a list, and always equally long."""
        return self.shortest if self.kinds == {"list"} and self.shortest == self.longest else None

    @property
    def layout(self) -> tuple[Value, ...] | None:
        """The positions or keys, of a list or map that always has the same."""
        if self.kinds == {"map"} and self.fields is not None:
            return tuple(key for key, _ in self.fields)
        return None if self.length is None or self.length > LONGEST_VALUE else tuple(range(self.length))

    @property
    def items(self) -> Range:
        """What indexing gives."""
        return (self.item or ANY) if self.kinds <= COLLECTIONS else ANY

    @property
    def elements(self) -> Range:
        """What a loop over it gets."""
        return self.items if self.only("list") else (self.key or ANY) if self.only("map") else ANY

    def listed(self, most: int = MOST_FIELDS) -> Collection[Value] | None:
        """Every value that it can be, unless there are more than `most`."""
        if self.values is None and self.only("whole") and self.high - self.low < most:
            return range(int(self.low), int(self.high) + 1)
        return self.values


NEVER = Range(frozenset(), values=frozenset())  # of what cannot be reached, or always fails
ANY = Range(frozenset([*KINDS.values(), *COLLECTIONS, "other"]), -math.inf, math.inf)
TEXT = Range(frozenset(["text"]))
TRUTH = Range(frozenset(["truth"]), 0, 1, frozenset([FALSE, TRUE]))


def numbers(low: Number, high: Number, *, whole: bool) -> Range:
    """The finite numbers between these ends."""
    if low > high:
        return NEVER
    low = -math.inf if low < -FAR else min(low, FAR)
    high = math.inf if high > FAR else max(high, -FAR)
    if isinstance(low, Fraction) and (whole or low.denominator > FAR):
        low = math.ceil(low) if whole else math.floor(low)
    if isinstance(high, Fraction) and (whole or high.denominator > FAR):
        high = math.floor(high) if whole else math.ceil(high)
    kinds = frozenset(["whole"] if whole else ["whole", "fraction"])
    return Range(kinds, low, high, frozenset([low]) if whole and low == high else None) if low <= high else NEVER


def lists(item: Range, shortest: Number = 0, longest: Number = math.inf) -> Range:
    least = int(min(max(shortest, 0), FAR))
    return Range(frozenset(["list"]), item=item, shortest=least, longest=max(longest, 0) if longest < FAR else math.inf)


def maps(key: Range, item: Range, shortest: int = 0, longest: Number = math.inf) -> Range:
    return Range(frozenset(["map"]), item=item, key=key, shortest=shortest, longest=longest)


def row(items: Collection[Range]) -> Range:
    """A list of these."""
    fields = tuple(enumerate(items)) if len(items) <= MOST_POSITIONS else None
    return lists(union(items), len(items), len(items))._replace(fields=fields)


def record(fields: Collection[tuple[Value, Range]]) -> Range:
    """A map with these keys, which are different."""
    found = maps(one_of([key for key, _ in fields]), union(item for _, item in fields), len(fields), len(fields))
    return found._replace(fields=tuple(fields)) if len(fields) <= MOST_FIELDS else found


def range_of(value: Value, depth: int = DEEPEST) -> Range:
    if type(value) not in (tuple, Map):
        return Range(frozenset(["unset"])) if value is UNSET else one_of([value]) if type(value) in KINDS else ANY
    if not depth or len(value) > LONGEST_VALUE:
        return Range(frozenset(["list" if type(value) is tuple else "map"]), shortest=len(value), longest=len(value))
    if type(value) is Map:
        found = record([(key, range_of(item, depth - 1)) for key, item in value.items()])
    elif len(value) <= MOST_POSITIONS:
        found = row([range_of(item, depth - 1) for item in value])
    else:
        found = lists(one_of(value, depth - 1), len(value), len(value))
    return found._replace(values=frozenset([value])) if is_data(found) else found


def one_of(values: Collection[Value], depth: int = DEEPEST) -> Range:
    types = set(map(type, values))
    if not types <= KINDS.keys():
        return union(range_of(value, depth) for value in values)
    found = frozenset(values)
    sizes = [identity(value) for value in found if type(value) not in (str, type(None))]
    ends = numbers(min(sizes), max(sizes), whole=False) if sizes else NEVER
    return Range(frozenset(map(KINDS.__getitem__, types)), ends.low, ends.high, _few(found))


def _few(values: frozenset[Value]) -> frozenset[Value] | None:
    return values if len(values) <= MOST_VALUES else None


def is_data(found: Range) -> bool:
    """Whether it is certain to hold nothing but plain values."""
    if not found.kinds.isdisjoint(("other", "unset")):
        return False
    parts = [found.item, *([found.key] if "map" in found.kinds else [])] if found.kinds & COLLECTIONS else []
    return all(part is not None and is_data(part) for part in parts)


def has_no_ties(found: Range) -> bool:
    """Whether two values in it that the language calls equal are the same, so that it cannot matter which is taken."""
    if found.kinds >= {"truth", "whole"} or not found.kinds.isdisjoint(("map", "other")):
        return False
    parts = [found.items] if found.fields is None else [item for _, item in found.fields]
    return "list" not in found.kinds or all(map(has_no_ties, parts))


def union(ranges: Iterable[Range]) -> Range:
    return reduce(join, ranges, NEVER)


def join(a: Range, b: Range) -> Range:
    """A range that allows whatever either does."""
    if a is b or not b.kinds or a == b:
        return a
    if not a.kinds:
        return b
    kinds, ends = a.kinds | b.kinds, (min(a.low, b.low), max(a.high, b.high))
    if COLLECTIONS.isdisjoint(kinds):
        return Range(kinds, *ends, None if a.values is None or b.values is None else _few(a.values | b.values))
    x, y = (b if COLLECTIONS.isdisjoint(a.kinds) else a), (a if COLLECTIONS.isdisjoint(b.kinds) else b)
    fields = None
    if x.fields is not None and y.fields is not None and x.kinds == y.kinds and x.layout == y.layout is not None:
        fields = tuple((key, join(mine, other)) for (key, mine), (_, other) in zip(x.fields, y.fields))
    item, key = x.item and y.item and join(x.item, y.item), x.key and y.key and join(x.key, y.key)
    return Range(kinds, *ends, None, item, key, fields, min(x.shortest, y.shortest), max(x.longest, y.longest))


def widened(old: Range, new: Range, stops: Collection[int], depth: int = DEEPEST) -> Range:
    """Their join, with an end that has moved taken to the next of the `stops` or for ever, so that a loop settles."""
    if (new := join(old, new)) == old or not old.kinds:
        return new
    if new.low < old.low or new.high > old.high:
        low = max((x for x in stops if x <= new.low), default=-math.inf) if new.low < old.low else old.low
        high = min((x for x in stops if x >= new.high), default=math.inf) if new.high > old.high else old.high
        new = new if new.only("truth") else new._replace(low=low, high=high, values=None)
    elif new.values != old.values and not new.kinds.isdisjoint(("whole", "fraction")):
        new = new._replace(values=None)
    if COLLECTIONS.isdisjoint(new.kinds):
        return new
    if not depth:
        return new._replace(item=None, key=None, fields=None, shortest=0, longest=math.inf)
    pairs = zip(old.fields or (), new.fields or ())
    fields = tuple((key, widened(before, after, stops, depth - 1)) for (key, before), (_, after) in pairs)
    return new._replace(
        item=new.item and widened(old.item or NEVER, new.item, stops, depth - 1),
        key=new.key and widened(old.key or NEVER, new.key, stops, depth - 1),
        fields=new.fields if old.fields is None or new.fields is None else fields,
        shortest=0 if new.shortest < old.shortest else new.shortest,
        longest=math.inf if new.longest > old.longest else new.longest,
    )
