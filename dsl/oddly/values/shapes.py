"""Shapes: what is certain about a value, whatever is rolled.

A shape stands for a set of values, and may allow more than can happen but never less. So `coin` has the shape "one of
the texts H and T", and `draw(2, deck)` "a list of two of the deck's cards, highest first". If two shapes have no value
in common, nothing of the one ever equals anything of the other.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from oddly.values.value import AbstractValue, Map, Value, as_number, kind

MOST_ATOMS = 100
LONGEST_TEXT = 32
MOST_FIELDS = 16
MOST_ITEMS = 500
DEEPEST = 3
RISING, FALLING = 1, -1
FACE, DRAW = "a listed face of a die", "a draw that can have several cards"

Atoms = frozenset[Value] | None  # `None` is any


class Joined(NamedTuple):
    """The expression `total` joins faces of dice end to end, and each face is a list of `width` numbers."""

    total: Hashable
    width: int


class Shape(NamedTuple):
    """Each part limits the values of one kind, and says nothing where that kind is absent. Truth values are numbers."""

    kinds: frozenset[str]
    numbers: Atoms = None
    whole: bool = False
    texts: Atoms = None
    # Of lists and maps. `None` is anything.
    item: Shape | None = None
    key: Shape | None = None
    fields: tuple[tuple[Value, Shape], ...] | None = None  # every position or key, with its item
    length: int | None = None
    shortest: int = 0
    order: int = 0
    origin: str = ""  # `FACE` or `DRAW`, if it is certain to come straight from there
    joined: Joined | None = None  # if it may be a list that was made so

    def only(self, name: str) -> bool:
        return self.kinds == {name}

    @property
    def elements(self) -> Shape:
        """What a loop over it gets: items, keys or letters."""
        parts = {"list": self.item or ANY, "map": self.key or ANY, "text": TEXT}
        return union(part for name, part in parts.items() if name in self.kinds)

    @property
    def atom(self) -> Value:
        """Its one value, if that is a number or text, and otherwise `None`."""
        atoms = self.numbers if self.only("number") else self.texts if self.only("text") else None
        return next(iter(atoms)) if atoms and len(atoms) == 1 else None


BOTTOM = Shape(frozenset())
ANY = Shape(frozenset(["nothing", "number", "text", "list", "map", "function"]))
NUMBER, WHOLE = Shape(frozenset(["number"])), Shape(frozenset(["number"]), whole=True)
TEXT, LIST, MAP = (Shape(frozenset([name])) for name in ("text", "list", "map"))
TRUTH = WHOLE._replace(numbers=frozenset([0, 1]))
COLLECTIONS = frozenset(["list", "map"])


def list_of(item: Shape, length: int | None = None, order: int = 0) -> Shape:
    return LIST._replace(item=item, length=length, shortest=length or 0, order=order)


def row_of(*items: Shape) -> Shape:
    fields = tuple(enumerate(items)) if len(items) <= MOST_FIELDS else None
    return list_of(union(items), len(items))._replace(fields=fields)


def map_of(*parts: Shape) -> Shape:
    """From keys and items in turn."""
    pairs = list(zip(parts[::2], parts[1::2]))
    fields = {key.atom: item for key, item in pairs}
    known = tuple(fields.items()) if len(fields) <= MOST_FIELDS and None not in fields else None
    return MAP._replace(key=union(key for key, _ in pairs), item=union(item for _, item in pairs), fields=known)


def shape_of(value: Value, room: int = MOST_ITEMS) -> Shape:
    """It looks at no more than `room` items on each level."""
    if type(value) is tuple:
        if len(value) > room or not room:
            return list_of(ANY, len(value))
        return row_of(*[shape_of(item, room // (len(value) + 1)) for item in value])
    if type(value) is Map:
        if len(value) > room or not room:
            return MAP
        room //= len(value) + 1
        return map_of(*[shape_of(part, room) for pair in value.items() for part in pair])
    if isinstance(value, AbstractValue):
        return (WHOLE if value.is_whole else NUMBER) if value.kind == "number" else ANY
    if type(value) is str:
        return TEXT._replace(texts=frozenset([value]))
    if value is None:
        return Shape(frozenset([kind(value)]))
    number = as_number(value)
    return Shape(NUMBER.kinds, frozenset([number]), type(number) is int)


def union(shapes: Iterable[Shape]) -> Shape:
    return reduce(join, shapes, BOTTOM)


def join(a: Shape, b: Shape) -> Shape:
    """A shape that allows whatever either does."""
    if a == b or not b.kinds:
        return a
    if not a.kinds:
        return b
    x, y = _having(a, b, NUMBER.kinds)
    numbers, whole = _either(x.numbers, y.numbers), x.whole and y.whole
    x, y = _having(a, b, TEXT.kinds)
    atoms = a.kinds | b.kinds, numbers, whole, _either(x.texts, y.texts)
    if COLLECTIONS.isdisjoint(atoms[0]):
        return Shape(*atoms)
    x, y = _having(a, b, COLLECTIONS)
    fields = None
    if x.fields is not None and y.fields is not None and dict(x.fields).keys() == dict(y.fields).keys():
        fields = tuple((key, join(item, dict(y.fields)[key])) for key, item in x.fields)
    return Shape(
        *atoms,
        item=x.item and y.item and join(x.item, y.item),
        key=x.key and y.key and join(x.key, y.key),
        fields=fields,
        length=x.length if x.length == y.length else None,
        shortest=min(x.shortest, y.shortest),
        order=y.order if x.length == 0 else x.order if x.order == y.order or y.length == 0 else 0,
        origin=x.origin if x.origin == y.origin else "",
        joined=x.joined or y.joined,
    )


def _having(a: Shape, b: Shape, kinds: frozenset[str]) -> tuple[Shape, Shape]:
    """Both, or twice the one that has any of these kinds."""
    return (b if kinds.isdisjoint(a.kinds) else a), (a if kinds.isdisjoint(b.kinds) else b)


def _either(a: Atoms, b: Atoms) -> Atoms:
    return None if a is None or b is None or len(a | b) > MOST_ATOMS else a | b


def trimmed(shape: Shape, depth: int = DEEPEST) -> Shape:
    """With nothing known of what is nested deeper, so that `x = [x]` in a loop comes to rest."""
    if COLLECTIONS.isdisjoint(shape.kinds):
        return shape
    if not depth:
        return shape._replace(item=None, key=None, fields=None)
    return shape._replace(
        item=shape.item and trimmed(shape.item, depth - 1),
        key=shape.key and trimmed(shape.key, depth - 1),
        fields=shape.fields and tuple((key, trimmed(item, depth - 1)) for key, item in shape.fields),
    )


def may_equal(a: Shape, b: Shape, *, by_size: bool = True) -> bool:
    """Unless `by_size`, any number may equal any other."""
    kinds = a.kinds & b.kinds
    return bool(
        kinds - {"number", "text", "list"}
        or ("number" in kinds and (not by_size or _numbers_meet(a, b)))
        or ("text" in kinds and (a.texts is None or b.texts is None or a.texts & b.texts))
        or ("list" in kinds and _lists_meet(a, b, by_size) and _lists_meet(b, a, by_size))
    )


def _numbers_meet(a: Shape, b: Shape) -> bool:
    a, b = (b, a) if a.numbers is None else (a, b)
    if a.numbers is None:
        return True
    return any((type(x) is int or not b.whole) and (b.numbers is None or x in b.numbers) for x in a.numbers)


def _lists_meet(a: Shape, b: Shape, by_size: bool) -> bool:
    if (b.length is not None and a.shortest > b.length) or breaks_order(a, b):
        return False
    own = dict(a.fields or ())
    return all(may_equal(own.get(place, a.item or ANY), item, by_size=by_size) for place, item in b.fields or ())


def breaks_order(a: Shape, b: Shape) -> bool:
    """Whether `a` is sorted, and `b` certainly is not."""
    neighbours = pairwise(item.atom for _, item in b.fields or ())
    comparable = ((x, y) for x, y in neighbours if x is not None and y is not None and kind(x) == kind(y))
    return any(x < y if a.order == FALLING else x > y for x, y in comparable) if a.order else False
