"""This module keeps lists and maps within the limits, measured as they would be when written out.

A value can hold another many times over without copying it, so sixty rounds of `x = [x, x]` take no time or memory.
But hashing the result would take for ever, in C, where nothing can interrupt it. So whatever builds a list or a map
checks it here. Long numbers and long text count as one item for every 64 bytes.
"""

from collections.abc import Collection, Iterable
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from oddly.base import budget, over_limit
from oddly.values.value import ATOMS, Map, Set, Truth, Value

Items = tuple[Value, ...]
SHORT_LIST = 64
LONG_LIST = 1000
SMALL = 1 << 62
DEPTH_PER_BRACKET = 10
SECONDS_PER_ITEM = 5e-8
BYTES_PER_LIST = 56


class Size(NamedTuple):
    items: int
    depth: int


SLIGHT = Size(0, 0)


def need_length(length: int, kind: type = tuple) -> None:
    if length > LONG_LIST:
        what, unit = ("This text", "letters") if kind is str else ("This list", "items")
        budget().need_states(length, what, unit)
        budget().need_seconds(0 if kind is str else length * SECONDS_PER_ITEM, what)


def _need_room(size: Size) -> None:
    if size.items > SHORT_LIST:
        budget().need_states(size.items, "This list, with all that is in it,", "items")
    if size.depth > DEPTH_PER_BRACKET and size.depth > (most := budget().limits.nesting * DEPTH_PER_BRACKET):
        raise over_limit("nesting", f"Lists and maps are nested more than {most:,} deep.")


def _measured(value: Value, seen: dict[int, Size]) -> Size:
    kind = type(value)
    if kind is Set:
        return _measured(value.members, seen)
    if kind is Map and value.size:
        size: Size = value.size
        return size
    if kind is not tuple and kind is not Map:
        bits = 8 * len(value) if kind is str else 0
        if kind is int or kind is Fraction:
            bits = value.numerator.bit_length() + value.denominator.bit_length()
        return Size(bits >> 9, 0) if bits >> 9 else SLIGHT
    if kind is tuple and len(value) < 8 and all(type(x) is int and -SMALL < x < SMALL for x in value):
        return Size(len(value), 1)
    if known := budget().sizes.get(id(value)):
        return Size(*known[1:])
    if id(value) not in seen:
        parts = value if kind is tuple else tuple(chain.from_iterable(value.items()))
        if (kinds := set(map(type, parts))) <= {int}:
            seen[id(value)] = Size(len(value) + (sum(map(int.bit_length, parts)) >> 9), 1)
        elif kinds <= {Truth, type(None)}:
            seen[id(value)] = Size(len(value), 1)
        else:
            items, depths = zip(*[_measured(part, seen) for part in parts])
            seen[id(value)] = Size(len(value) + sum(items), 1 + max(depths))
    if kind is Map:
        value.size = seen[id(value)]
    return seen[id(value)]


def size_of(value: Value) -> Size:
    return _measured(value, {})


def _remembered(value: Value, size: Size) -> Value:
    """A size is remembered, since a loop often builds on what it built last. Holding the value keeps its `id`."""
    if size.items > SHORT_LIST:
        sizes = budget().sizes
        sizes[id(value)] = value, *size
        if len(sizes) > 8:
            del sizes[next(iter(sizes))]
    return value


def _slight(xs: Collection[Value]) -> bool:
    return len(xs) <= SHORT_LIST and ATOMS.issuperset(map(type, xs))


def is_small(value: Value, depth: int = 3) -> bool:
    """A small value can be put in a short list with no check. This is quicker to tell than its size."""
    if type(value) is Map:
        items, own_depth = value.size or size_of(value)
        return items <= SHORT_LIST and own_depth <= depth
    if type(value) is not tuple or len(value) > SHORT_LIST or not depth:
        return type(value) in ATOMS
    for item in value:  # noqa: SIM110
        if type(item) not in ATOMS and not is_small(item, depth - 1):
            return False
    return True


def checked_list(*items: Value) -> Value:
    """The items become a list, which is refused if it is too large or too deep with all that is in it."""
    if _slight(items) or (len(items) <= 2 and all(map(is_small, items))):
        return items
    _need_room(size := size_of(items))
    return _remembered(items, size)


def checked_map(pairs: Iterable[tuple[Value, Value]]) -> Value:
    """The pairs become a map, which is refused if it is too large or too deep with all that is in it."""
    return checked(Map(pairs))


def checked(result: Map) -> Value:
    """The map is given back, unless it is too large or too deep."""
    if len(result) <= SHORT_LIST and ATOMS.issuperset(map(type, chain.from_iterable(result.pairs.values()))):
        return result
    _need_room(size := size_of(result))
    return _remembered(result, size)


def joined(a: Items, b: Items) -> Value:
    if _slight(a) and _slight(b):
        return a + b
    need_length(len(a) + len(b))
    x, y = size_of(a), size_of(b)
    _need_room(size := Size(x.items + y.items, max(x.depth, y.depth)))
    return _remembered(a + b, size)


def repeated(xs: Items, times: int) -> Value:
    one = size_of(xs)
    _need_room(size := Size(one.items * times, one.depth))
    return _remembered(xs * times, size)


def collected(items: Iterable[Value]) -> Items:
    """The items are gathered into a list, which is refused as soon as it has become too large."""
    gathered, inside, depth = [], 0, 0
    for item in items:
        gathered.append(item)
        if item.bit_length() >> 9 if type(item) is int else type(item) is not Truth:
            size = size_of(item)
            _need_room(Size(len(gathered) + (inside := inside + size.items), 1 + (depth := max(depth, size.depth))))
        if not len(gathered) & 15:
            budget().tick()
            need_length(len(gathered))
    return tuple(gathered)


def need_room_for(choices: Iterable[tuple[Collection[Value], int]]) -> None:
    """There must be room for a list that holds the given number of items from each of these collections."""
    items = depth = 0
    for values, times in choices:
        if times > SHORT_LIST or not ATOMS.issuperset(map(type, values)):
            largest, deepest = map(max, zip(Size(0, 0), *map(size_of, values), Size(0, 0)))
            items, depth = items + times * largest, max(depth, deepest)
    _need_room(Size(items, 1 + depth))


def need_room_for_rows(count: int, length: int, items: Items) -> None:
    """There must be room for `count` lists of `length` of these items, with each item used equally often."""
    whole = size_of(items)
    _need_room(Size(count + count * length * whole.items // max(len(items), 1), 1 + whole.depth))
    budget().need_memory(count * (BYTES_PER_LIST + 8 * length), "This list")
