"""These are the operations on lists, text and maps."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cmp_to_key, reduce
from typing import Any

from oddly.base import OddlyError, Unmet, did_you_mean
from oddly.values import coercion, sets, sizes
from oddly.values.arithmetic import add, multiply, negative, numeric, subtract
from oddly.values.comparisons import compare, equal, face_order, in_order, less, representatives
from oddly.values.notation import brief, describe
from oddly.values.value import (
    ATOMS,
    TRUE,
    TRUTHS,
    AbstractValue,
    Map,
    Set,
    Truth,
    Value,
    abstract_values_in,
    as_number,
    forced,
    identity,
    is_whole,
    is_whole_formula,
    kind,
)

MISSING = object()
FROM_ZERO = "Indexes count from 0."
Items = tuple[Value, ...]


def _shortcut(name: str, xs: Value, *rest: Value) -> Value:
    """An abstract list, such as a pool, is asked to do the operation itself, so that it need not be listed."""
    return xs.as_list(name, *rest) if isinstance(xs, AbstractValue) else NotImplemented


def _of_card(x: Value, function: Callable[..., Value], before: Items, after: Items = ()) -> Value:
    """A card that is face down is asked to apply the function, since cards with one result need not be told apart."""
    return x.applied(function, before, after) if isinstance(x, AbstractValue) else NotImplemented


def _opened(xs: Value) -> Value:
    """An abstract collection is forced. An abstract number is left as it is, to be refused as a number."""
    return xs if isinstance(xs, AbstractValue) and xs.kind == "number" else forced(xs)


def _text(x: Value) -> Value:
    return x.force() if isinstance(x, AbstractValue) and x.kind == "text" else x


def first_of_range(first: Value) -> int:
    return coercion.whole(first, "The start of a range")


def last_of_range(last: Value) -> Value:
    """The end of a `for` loop's range may be a whole number, `inf`, an endless number or a symbol."""
    if last == math.inf or is_whole(last):
        return last
    return coercion.whole(last, "The end of a range")


@dataclass(unsafe_hash=True, repr=False)
class SymbolicRange(AbstractValue):
    """A range that a symbol starts or ends cannot be listed, but can be a deck."""

    kind = "list"

    first: Value
    last: Value

    def inner(self) -> Items:
        return self.first, self.last

    def as_list(self, name: str, *arguments: Value) -> Value:
        return larger(subtract(self.last, self.first - 1), 0) if name == "len" else NotImplemented

    def force(self) -> Value:
        return range_of(first_of_range(self.first), coercion.whole(self.last, "The end of a range"))

    def show(self) -> str:
        return f"{brief(self.first)}..{brief(self.last)}"


def range_of(first: Value, last: Value) -> Value:
    if any(map(is_whole_formula, (first, last))) and all(type(x) is int or is_whole_formula(x) for x in (first, last)):
        return SymbolicRange(first, last)
    if last == math.inf:
        hint = "`a..inf` can follow `in` in a test, in a `for` loop, and in `any` or `all`."
        raise OddlyError("An endless range is not a list.", hint)
    low, high = first_of_range(first), coercion.whole(last, "The end of a range")
    sizes.need_length(high - low + 1)
    return tuple(range(low, high + 1))


def stepped_range(*ends: Value) -> Items:
    start, stop, step = (coercion.whole(end, "An argument of `range`") for end in ends)
    if step == 0:
        raise OddlyError("The step of a range cannot be zero.")
    sizes.need_length((stop - start) // step)
    return tuple(range(start, stop, step))


def in_range(x: Value, first: Value, last: Value) -> Value:
    if (result := _of_card(x, in_range, (), (first, last))) is not NotImplemented:
        return result
    low, high = first_of_range(first), last_of_range(last)
    if isinstance(x, AbstractValue) and x.kind == "number" and not (less(x, low) or less(high, x)):
        return TRUE if x.is_whole else in_range(x.force(), low, high)
    x = as_number(x)
    return TRUTHS[type(x) is int and low <= x and not less(high, x)]


def contains(x: Value, xs: Value) -> Value:
    if (result := _of_card(x, contains, (), (xs,))) is not NotImplemented:
        return result
    if type(xs) is not tuple:
        if (result := _shortcut("in", xs, x)) is not NotImplemented:
            return result
        xs = _opened(xs)
        if type(xs) is str:
            x = _text(x)
            if type(x) is not str:
                raise OddlyError(f"Only text can be in text, not {describe(x)}.")
            return TRUTHS[x in xs]
        if isinstance(xs, Map) and not isinstance(x, AbstractValue):
            return TRUTHS[x in xs]
        if type(xs) is Set and not any(abstract_values_in([x])):
            return TRUTHS[identity(x) in xs.keys]
    return TRUTHS[any(equal(x, item) for item in coercion.items(xs, "What follows `in`"))]


def item(xs: Value, key: Value) -> Value:
    if type(xs) is tuple and type(key) is int and -len(xs) <= key < len(xs):
        return xs[key]
    if (result := _of_card(key, item, (xs,))) is not NotImplemented:
        return result
    if (result := _shortcut("item", xs, key)) is not NotImplemented:
        return result
    xs, key = _opened(xs), _text(key)
    if isinstance(xs, Map):
        entry = xs.get(key, MISSING)
        if entry is MISSING:
            raise OddlyError(f"The map has no key {brief(key)}.", _for_missing_key(xs, key))
        return entry
    xs = xs.members if _is_lone(xs) else xs
    return xs[_position(xs, key)]


def _for_missing_key(m: Map, key: Value) -> str:
    """The hint offers a default only if the key is like those of the map, since otherwise it would hide a slip."""
    if type(key) is str and (near := did_you_mean(key, [k for k in m if type(k) is str])):
        return near
    is_alike = not m or any(kind(as_number(other)) == kind(as_number(key)) for other in m)
    return f"Its keys are {brief(tuple(m))}." + " For a key that may be missing, write `get(m, key, 0)`." * is_alike


def _is_lone(xs: Value) -> bool:
    """A set of one member or none has only one order, so `pop` can take from it."""
    return type(xs) is Set and len(xs) < 2


def _in_order(xs: Value, role: str) -> Items:
    if type(xs) is Set:
        raise OddlyError("A set has no order, so it has no first or last item.", "Write `sorted(...)` around it.")
    return coercion.items(xs, role)


def _position(xs: Value, key: Value) -> int:
    if type(key) is str:
        hint = "Write `len(xs)`." if key in ("length", "size", "len") else None
        raise OddlyError(f"Only a map has fields such as {brief(key)}, and this is {describe(xs)}.", hint)
    size = len(_in_order(xs, "What is indexed"))
    position = coercion.whole(key, "An index")
    if not -size <= position < size:
        raise OddlyError(f"There is no item {brief(position)} in {describe(xs)}.", FROM_ZERO)
    return position % size


def with_item(xs: Value, key: Value, value: Value) -> Value:
    xs = _opened(xs)
    if type(value) not in ATOMS or type(key) not in ATOMS:
        sizes.checked_list(xs, key, value)
    if isinstance(xs, Map):
        return xs.having(key, value)
    if type(xs) is str:
        raise OddlyError("A letter of text cannot be replaced.", "Join slices: `t[:i] + letter + t[i + 1:]`.")
    position = key if type(xs) is tuple and type(key) is int and 0 <= key < len(xs) else _position(xs, key)
    return (*xs[:position], value, *xs[position + 1 :])


def without_item(xs: Value, key: Value) -> Value:
    """The result is the list without the item at this position, or the map without this key."""
    item(xs, key)
    if kind(xs) == "map":
        return Map(pair for pair in forced(xs).items() if not equal(pair[0], key))
    place = coercion.whole(key, "An index")
    before, after = part(xs, None, place, None), part(xs, place + 1, None, None)
    return after if place == 0 else before if place == -1 else add(before, after)


def part(xs: Value, *ends: Value) -> Value:
    start, stop, step = (None if end is None else coercion.whole(end, "An end of a slice") for end in ends)
    if step == 0:
        raise OddlyError("The step of a slice cannot be zero.")
    if (result := _shortcut("slice", xs, start, stop, step)) is not NotImplemented:
        return result
    xs = _opened(xs)
    if isinstance(xs, Map):
        raise OddlyError("A map cannot be sliced.", "Slice `items(m)`.")
    if _is_lone(xs):
        return Set(xs.members[start:stop:step])
    return (xs if type(xs) is str else _in_order(xs, "What is sliced"))[start:stop:step]


def unpack(xs: Value, count: int) -> Items:
    if (parts := xs if type(xs) is tuple else _shortcut("unpack", xs, count)) is NotImplemented:
        parts = coercion.items(xs, "What is unpacked")
    if len(parts) != count:
        raise OddlyError(f"{brief(parts)} has {len(parts)} item{'s' * (len(parts) != 1)}, and {count} are needed.")
    return parts


def unpack_around(xs: Value, before: int, after: int) -> Items:
    """The result has the first items, then a list of all that are left over, and then the last items."""
    xs = as_list(xs, "What is unpacked")
    if less(length(xs), before + after):
        raise OddlyError(f"{brief(xs)} is too short: {before + after} or more items are needed.")
    first, last = ([item(xs, place) for place in places] for places in (range(before), range(-after, 0)))
    return (*first, part(xs, before, -after or None, None), *last)


def as_list(xs: Value, role: str = "The argument of `list`") -> Value:
    return xs if kind(xs) == "list" else coercion.items(xs, role)


def listed(xs: Value, role: str = "What follows `in`") -> Value:
    """The result is a tuple of the items, or an abstract list that can give them one at a time."""
    result = _shortcut("listed", xs)
    return coercion.items(xs, role) if result is NotImplemented else result


def length(xs: Value) -> Value:
    result = _shortcut("len", xs)
    return len(coercion.items(xs, "The argument of `len`")) if result is NotImplemented else result


def total(xs: Value, start: Value = 0) -> Value:
    if (result := _shortcut("sum", xs)) is not NotImplemented:
        return add(start, result)
    return reduce(add, coercion.items(xs, "The argument of `sum`"), start)


def product(xs: Value) -> Value:
    if (result := _shortcut("product", xs)) is not NotImplemented:
        return result
    factors = coercion.items(xs, "The argument of `product`")
    return reduce(multiply, (numeric(x, "An item of a product") for x in factors), 1)


def count(xs: Value, value: Value = MISSING) -> Value:
    if value is MISSING and type(xs) is tuple and {Truth}.issuperset(map(type, xs)):
        return xs.count(TRUE)
    if (result := _shortcut("count", xs, value)) is not NotImplemented:
        return result
    if value is MISSING:
        return sum(counted(x) for x in coercion.items(xs, "The argument of `count`"))
    if type(xs := _text(xs)) is str and type(value := _text(value)) is str:
        return xs.count(value)
    return sum(equal(x, value) for x in coercion.items(xs, "The first argument of `count`"))


def counted(x: Value) -> int:
    return int(coercion.truth(x, "An item that is counted or tested"))


def any_of(xs: Value) -> Value:
    if (result := _shortcut("any", xs)) is not NotImplemented:
        return result
    return TRUTHS[any(map(counted, coercion.items(xs, "The argument of `any`")))]


def all_of(xs: Value) -> Value:
    if (result := _shortcut("all", xs)) is not NotImplemented:
        return result
    return TRUTHS[all(map(counted, coercion.items(xs, "The argument of `all`")))]


def larger(a: Value, b: Value) -> Value:
    return b if less(a, b) else a


def smaller(a: Value, b: Value) -> Value:
    return b if less(b, a) else a


def _extreme(name: str, pick: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    def extreme(first: Value, *others: Value, default: Value = MISSING) -> Value:
        if others:
            return reduce(pick, others, first)
        if (result := _shortcut("extreme", first, pick is larger)) is not NotImplemented:
            return result
        candidates = coercion.items(first, f"The one argument of `{name}`")
        if not candidates and default is MISSING:
            raise Unmet(f"An empty list has no `{name}`.", f"Write `{name}(xs, default = 0)`.")
        return reduce(pick, candidates) if candidates else default

    return extreme


maximum, minimum = _extreme("max", larger), _extreme("min", smaller)


def absolute(x: Value) -> Value:
    x = numeric(x, "The argument of `abs`")
    if not isinstance(x, AbstractValue):
        return abs(x)
    result = x.absolute()
    return (negative(x) if less(x, 0) else x) if result is NotImplemented else result


def ascending(xs: Value, reverse: Value = TRUTHS[0]) -> Value:
    result = _shortcut("sorted", xs)
    if result is NotImplemented:
        result = in_order(coercion.items(xs, "The argument of `sorted`"))
    return backwards(result) if coercion.truth(reverse, "`reverse`") else result


def ascending_by(keyed: Value, reverse: Value = TRUTHS[0]) -> Value:
    """Pairs of a key and an item are sorted into a list of the items. Ties keep their order, also in reverse."""
    by_key: Callable[[Items], Any] = cmp_to_key(lambda a, b: -less(a[0], b[0]))
    return tuple(x for _, x in sorted(_pairs(keyed), key=by_key, reverse=coercion.truth(reverse, "`reverse`")))


def extreme_by(largest: bool, keyed: Value, default: Value = MISSING) -> Value:
    """From pairs of a key and an item, the result is the first item whose key is the largest or the smallest."""
    candidates, extreme = _pairs(keyed), maximum if largest else minimum
    best = extreme(tuple(key for key, _ in candidates), default=default)
    return next((x for key, x in candidates if key is best), best)


def _pairs(keyed: Value) -> list[Items]:
    return list(map(forced, forced(keyed)))


def backwards(xs: Value) -> Value:
    result = _shortcut("reversed", xs)
    return coercion.items(xs, "The argument of `reversed`")[::-1] if result is NotImplemented else result


def zipped(*lists: Value) -> Value:
    """Only as much of a list is looked at as the shortest has."""
    lazy = [isinstance(xs, AbstractValue) and xs.kind == "list" for xs in lists]
    columns = [xs if is_lazy else coercion.items(xs, "An argument of `zip`") for xs, is_lazy in zip(lists, lazy)]
    shortest = coercion.whole(reduce(smaller, map(length, columns)), "") if any(lazy) else min(map(len, columns))
    sizes.need_length(shortest * (1 + len(columns)))
    columns = [
        listed(part(xs, None, shortest, None)) if isinstance(xs, AbstractValue) else xs[:shortest] for xs in columns
    ]
    if lazy_list := next((xs for xs in columns if isinstance(xs, AbstractValue)), None):
        return lazy_list.as_list("zip", *columns)
    return tuple(zip(*sizes.checked_list(*columns)))


def numbered(xs: Value, start: Value = 0) -> Value:
    xs, first = listed(xs, "The argument of `enumerate`"), coercion.whole(start, "`start`")
    return tuple(enumerate(xs, first)) if type(xs) is tuple else zipped(tuple(range(first, first + length(xs))), xs)


def index(xs: Value, value: Value) -> int:
    if type(xs := _text(xs)) is str and type(value := _text(value)) is str and value in xs:
        return xs.index(value)
    for position, x in enumerate(coercion.items(xs, "The first argument of `index`")):
        if equal(x, value):
            return position
    raise OddlyError(f"{brief(value)} is not in {brief(xs)}.")


def without(deck: Value, cards: Value) -> Value:
    if type(deck) is Set:
        return sets.as_set(without(deck.members, cards))
    if kind(deck) not in ("list", "map"):
        raise Unmet("deck must be a list of cards or a map of counts")
    if kind(cards) != "list":
        raise Unmet("cards must be a list")
    for card in coercion.items(cards, ""):
        if not coercion.truth(contains(card, deck)) or (kind(deck) == "map" and less(item(deck, card), 1)):
            raise Unmet(f"{brief(card)} cannot be taken out of {brief(deck)}, which has none left.")
        if kind(deck) == "map":
            deck = with_item(deck, card, subtract(item(deck, card), 1))
        else:
            place = index(deck, card)
            deck = add(part(deck, None, place, None), part(deck, place + 1, None, None))
    return deck


def unique(xs: Value) -> Value:
    if (result := _shortcut("unique", xs)) is not NotImplemented:
        return result
    first: dict[Value, Value] = {}
    for x in coercion.items(xs, "The argument of `unique`"):
        first.setdefault(identity(x), x)
    return tuple(first.values())


def tally(*pools: Value) -> Items:
    counts = [Counter(map(identity, coercion.items(pool, "A pool"))) for pool in pools]
    shown = [face for pool in pools for face in coercion.items(pool, "A pool")]
    one_for = representatives(shown)
    faces = unique(tuple(one_for.values() if one_for else shown))
    rows = [(face, *(n[identity(face)] for n in counts)) for face in sorted(faces, key=face_order)]
    return tuple(reversed(rows))


def get(m: Value, key: Value, default: Value = None) -> Value:
    if type(m) is Map and not isinstance(key, AbstractValue):
        return m.get(key, default)
    if (result := _of_card(key, get, (m,), (default,))) is not NotImplemented:
        return result
    if (result := _shortcut("get", m, key, default)) is not NotImplemented:
        return result
    return coercion.mapping(m, "The first argument of `get`").get(key, default)


def pairs(m: Value) -> Items:
    return coercion.mapping(m, "The argument of `items`").items()


def keys(m: Value) -> Items:
    return tuple(coercion.mapping(m, "The argument of `keys`"))


def values(m: Value) -> Items:
    return coercion.mapping(m, "The argument of `values`").values()


def updated(target: Value, other: Value) -> Value:
    """A set gains the items of the other collection, and a map the entries of a map or of a list of pairs."""
    if type(target) is Set:
        return sets.union(target, sets.as_set(unique(other)))
    return sets.union(coercion.mapping(target, "What is updated"), as_map(other))


def as_map(entries: Value) -> Value:
    if kind(entries) == "map":
        return forced(entries)
    return sizes.checked_map(unpack(pair, 2) for pair in coercion.items(entries, "The argument of `dict`"))


def emptied(xs: Value) -> Value:
    return Set(()) if type(xs) is Set else Map() if kind(xs) == "map" else part(xs, 0, 0, None)


def chained(*collections: Value) -> Value:
    return reduce(add, (as_list(xs, "An argument of `chain`") for xs in collections), ())


def _ties(name: str, beats: str) -> Callable[[Value], Items]:
    def ties(m: Value) -> Items:
        if (result := _shortcut(name, m)) is not NotImplemented:
            return tuple(result)
        table = coercion.mapping(m, f"The argument of `{name}`")
        if not table:
            raise OddlyError(f"An empty map has no `{name}`.")
        best: list[tuple[Value, Value]] = []
        for key, value in table.items():
            if not best or coercion.truth(compare(beats, value, best[0][1])):
                best = [(key, value)]
            elif equal(value, best[0][1]):
                best.append((key, value))
        return tuple(key for key, _ in best)

    return ties


argmax, argmin = _ties("argmax", ">"), _ties("argmin", "<")
