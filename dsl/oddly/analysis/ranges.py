"""A range says what is certain about a value, whatever is rolled: its kinds, how large it is, and what it holds.

A range stands for a set of values, and may allow more than can happen, but never less. So `coin` is one of the texts
"H" and "T", `2d6` is a whole number from 2 to 12, and `draw(2, deck)` is a list of two of the deck's cards, highest
first. That is enough to show that an index is in its list, or that two values can never be equal.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterable
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from oddly.values.value import FALSE, TRUE, UNSET, Map, Number, Truth, Value, as_number, identity, kind

MOST_VALUES = 24
MOST_TEXTS = 100
MOST_FIELDS = 400  # of a map
MOST_POSITIONS = 16  # of a list whose items are told apart
LONGEST_VALUE = 5000
DEEPEST = 3
FAR = 1 << 62  # ends stay below this, so that they can be added to `inf`
RISING, FALLING = 1, -1

KINDS = {int: "whole", Fraction: "fraction", float: "infinite", Truth: "truth", str: "text", type(None): "nothing"}
INTEGRAL = frozenset(["whole", "truth"])
FINITE = INTEGRAL | {"fraction"}
NUMERIC = FINITE | {"infinite", "abstract"}
COLLECTIONS = frozenset(["list", "map"])


class Origin(Enum):
    """A value may be certain to come straight from one of these, which tells the linter what was meant by it."""

    FACE = auto()  # a listed face of a die
    DRAW = auto()  # a draw that can have several cards


class JoinedFaces(NamedTuple):
    """The expression `total` joins faces of dice end to end, and each face is a list of `width` numbers."""

    total: Hashable
    width: int


class Range(NamedTuple):
    """Each field limits the values of some of the `kinds`, and says nothing where those kinds are absent.

    `low` and `high` bound the numbers and truth values. The kind "abstract" is for functions, formulas, bounds and
    sets. `values` are all that the value can be, if those are a few atoms or a single collection. `item` and `key`
    cover all that is in a list or map. `fields` has the item at each position or key, if those are always the same and
    in the same order. Wherever a field is `None`, anything is allowed.
    """

    kinds: frozenset[str]
    low: Number = math.inf
    high: Number = -math.inf
    values: frozenset[Value] | None = None
    texts: frozenset[str] | None = None
    origin: Origin | None = None
    item: Range | None = None
    key: Range | None = None
    fields: tuple[tuple[Value, Range], ...] | None = None
    shortest: int = 0
    longest: Number = math.inf
    order: int = 0  # `RISING` or `FALLING`, if the list is sorted
    joined: JoinedFaces | None = None  # if the list may have been made so

    def only(self, *kinds: str) -> bool:
        """The value is never of any other kind. That is also true of `NEVER`."""
        return self.kinds.issubset(kinds)

    @property
    def nouns(self) -> frozenset[str]:
        """The nouns are the kinds as a person would name them, with one word for all numbers and truth values."""
        return frozenset("number" if name in NUMERIC else name for name in self.kinds) - {"unset"}

    def is_a(self, noun: str) -> bool:
        """The value can occur, and is always of the kind that this one of the `nouns` names."""
        return self.nouns == {noun}

    @property
    def numeric(self) -> bool:
        """A numeric value is one from which arithmetic is sure to make a finite number."""
        return self.kinds <= FINITE

    @property
    def integral(self) -> bool:
        return self.kinds <= INTEGRAL

    @property
    def known(self) -> bool:
        return self.values is not None and len(self.values) == 1

    @property
    def value(self) -> Value:
        """This is the one value of a range that is `known`, and `None` for any other range."""
        return next(iter(self.values)) if self.values and len(self.values) == 1 else None

    @property
    def atom(self) -> Value:
        """This is the known value if it is a number or text, with a truth value as 1 or 0. Otherwise it is `None`."""
        return as_number(self.value) if self.kinds.isdisjoint(COLLECTIONS) else None

    @property
    def size(self) -> int | None:
        """The size is the number of items, if that is the same whenever the value is a list or map."""
        return self.shortest if self.shortest == self.longest else None

    @property
    def length(self) -> int | None:
        """Only a value that is always a list, and always equally long, has a length."""
        return self.size if self.kinds == {"list"} else None

    @property
    def layout(self) -> tuple[Value, ...] | None:
        """The layout lists the positions or keys of a list or map that always has the same ones."""
        if self.kinds == {"map"} and self.fields is not None:
            return tuple(key for key, _ in self.fields)
        return None if self.length is None or self.length > LONGEST_VALUE else tuple(range(self.length))

    @property
    def items(self) -> Range:
        """The items are what indexing the value can give."""
        if self.kinds.isdisjoint(COLLECTIONS):
            return TEXT if "text" in self.kinds else ANY
        return join(self.item or ANY, TEXT if "text" in self.kinds else NEVER)

    @property
    def elements(self) -> Range:
        """The elements are what a loop over the value gets: items, keys or letters."""
        parts = {"list": self.item or ANY, "map": self.key or ANY, "text": TEXT}
        return ANY if self.kinds.isdisjoint(parts) else union([x for name, x in parts.items() if name in self.kinds])

    @property
    def depth(self) -> int:
        """The depth is how many collections are known to lie one inside another."""
        return self.item.depth + 1 if self.item else 0

    def listed(self, most: int = MOST_FIELDS) -> Collection[Value] | None:
        """The result has every value that is allowed, or is `None` if there are more than `most`."""
        if self.values is None and self.only("whole") and self.high - self.low < most:
            return range(int(self.low), int(self.high) + 1)
        return self.values


NEVER = Range(frozenset(), values=frozenset())  # for what cannot be reached, or always fails
ANY = Range(frozenset([*KINDS.values(), *COLLECTIONS, "abstract"]), -math.inf, math.inf)
NUMBER = Range(NUMERIC - {"truth"}, -math.inf, math.inf)
WHOLE = Range(frozenset(["whole"]), -math.inf, math.inf)
TEXT = Range(frozenset(["text"]))
TRUTH = Range(frozenset(["truth"]), 0, 1, frozenset([FALSE, TRUE]))
NO_VALUE = Range(frozenset(["unset"]))


@lru_cache(maxsize=1024, typed=True)
def numbers(low: Number, high: Number, *, whole: bool) -> Range:
    """The result allows the finite numbers between these ends."""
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


def lists(item: Range, shortest: Number = 0, longest: Number = math.inf, order: int = 0) -> Range:
    least, most = int(min(max(shortest, 0), FAR)), max(longest, 0) if longest < FAR else math.inf
    return Range(frozenset(["list"]), item=item, shortest=least, longest=most, order=order)


def maps(key: Range, item: Range, shortest: int = 0, longest: Number = math.inf) -> Range:
    return Range(frozenset(["map"]), item=item, key=key, shortest=shortest, longest=longest)


def row(items: Collection[Range]) -> Range:
    """A row is a list that has one item from each of these ranges."""
    fields = tuple(enumerate(items)) if len(items) <= MOST_POSITIONS else None
    return Range(frozenset(["list"]), item=union(items), fields=fields, shortest=len(items), longest=len(items))


def record(fields: Collection[tuple[Value, Range]]) -> Range:
    """A record is a map with just these keys, which must be different."""
    whole = maps(one_of([key for key, _ in fields]), union(item for _, item in fields), len(fields), len(fields))
    return whole._replace(fields=tuple(fields)) if len(fields) <= MOST_FIELDS else whole


def range_of(value: Value, depth: int = DEEPEST, room: Number = math.inf) -> Range:
    """The result allows this value. It looks only so many levels down, and at no more than `room` items on each."""
    if type(value) not in (tuple, Map):
        if type(value) in KINDS:
            return _of_atom(value)
        return NO_VALUE if value is UNSET else NUMBER if kind(value) == "number" else ANY
    if not depth or len(value) > min(room, LONGEST_VALUE):
        return Range(frozenset([kind(value)]), shortest=len(value), longest=len(value))
    room /= len(value) or 1
    if type(value) is Map:
        whole = record([(key, range_of(item, depth - 1, room)) for key, item in value.items()])
    elif len(value) <= MOST_POSITIONS:
        whole = row([range_of(item, depth - 1, room) for item in value])
    else:
        whole = lists(one_of(value, depth - 1, room), len(value), len(value))
    return whole._replace(values=frozenset([value])) if is_data(whole) else whole


@lru_cache(maxsize=1024, typed=True)
def _of_atom(atom: Value) -> Range:
    return one_of([atom])


def one_of(values: Collection[Value], depth: int = DEEPEST, room: Number = math.inf) -> Range:
    types = set(map(type, values))
    if not types <= KINDS.keys():
        return union(range_of(value, depth, room) for value in values)
    atoms = frozenset(values)
    sizes = [identity(value) for value in atoms if type(value) not in (str, type(None))]
    ends = numbers(min(sizes), max(sizes), whole=False) if sizes else NEVER
    texts = _few(frozenset(value for value in atoms if type(value) is str), MOST_TEXTS) if str in types else None
    return Range(frozenset(map(KINDS.__getitem__, types)), ends.low, ends.high, _few(atoms, MOST_VALUES), texts)


def _few(values: frozenset[Value], most: int) -> frozenset[Value] | None:
    return values if len(values) <= most else None


def is_data(held: Range) -> bool:
    """Data is certain to hold nothing but plain values."""
    if not held.kinds.isdisjoint(("abstract", "unset")):
        return False
    parts = [held.item, *([held.key] if "map" in held.kinds else [])] if held.kinds & COLLECTIONS else []
    return all(part is not None and is_data(part) for part in parts)


def has_no_ties(held: Range) -> bool:
    """A range has no ties if any two of its values that the language calls equal are the same, unlike `true` and 1."""
    if held.kinds >= {"truth", "whole"} or not held.kinds.isdisjoint(("map", "abstract")):
        return False
    parts = [held.item or ANY] if held.fields is None else [item for _, item in held.fields]
    return "list" not in held.kinds or all(map(has_no_ties, parts))


def union(ranges: Iterable[Range]) -> Range:
    return reduce(join, ranges, NEVER)


def join(a: Range, b: Range) -> Range:
    """The join of two ranges allows whatever either does."""
    if a is b or not b.kinds or a == b:
        return a
    if not a.kinds:
        return b
    kinds, ends, origin = a.kinds | b.kinds, (min(a.low, b.low), max(a.high, b.high)), a.origin
    texts = a.texts if "text" not in b.kinds else b.texts if "text" not in a.kinds else _either(a.texts, b.texts)
    if COLLECTIONS.isdisjoint(kinds):
        values = _either(a.values, b.values, MOST_VALUES)
        return Range(kinds, *ends, values, texts, origin if origin is b.origin else None)
    # Where only one of them allows a collection, that one alone says what the collection is like.
    x, y = (b if COLLECTIONS.isdisjoint(a.kinds) else a), (a if COLLECTIONS.isdisjoint(b.kinds) else b)
    fields = None
    alike = x.kinds & COLLECTIONS == y.kinds & COLLECTIONS
    if x.fields is not None and y.fields is not None and alike and [k for k, _ in x.fields] == [k for k, _ in y.fields]:
        fields = tuple((key, join(mine, other)) for (key, mine), (_, other) in zip(x.fields, y.fields))
    return Range(
        kinds,
        *ends,
        texts=texts,
        origin=x.origin if x.origin is y.origin else None,
        item=x.item and y.item and join(x.item, y.item),
        key=x.key and y.key and join(x.key, y.key),
        fields=fields,
        shortest=min(x.shortest, y.shortest),
        longest=max(x.longest, y.longest),
        order=y.order if x.longest == 0 else x.order if x.order == y.order or y.longest == 0 else 0,
        joined=x.joined or y.joined,
    )


def _either(a: frozenset[Value] | None, b: frozenset[Value] | None, most: int = MOST_TEXTS) -> frozenset[Value] | None:
    return None if a is None or b is None else _few(a | b, most)


def widened(old: Range, new: Range, stops: Collection[int] = (), depth: int = DEEPEST) -> Range:
    """The result is their join, in which an end that has moved goes on to the next of the `stops`, or to infinity."""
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
