"""The shape of what each operation gives, from the shapes of its operands. One that is not here may give anything."""

from __future__ import annotations

from collections.abc import Callable

from oddly.values import shapes
from oddly.values.comparisons import COMPARISONS
from oddly.values.shapes import ANY, BOTTOM, MAP, NUMBER, TEXT, WHOLE, Shape, join, list_of, row_of, union


def _arithmetic(*operands: Shape) -> Shape:
    return WHOLE if all(x.whole or "number" not in x.kinds for x in operands) else NUMBER


def _sum(a: Shape, b: Shape) -> Shape:
    kinds = a.kinds & b.kinds
    results = {"number": _arithmetic(a, b), "text": _joined(a.texts, b.texts)}
    if "list" in kinds:
        length = None if a.length is None or b.length is None else a.length + b.length
        results["list"] = list_of(join(a.item or ANY, b.item or ANY), length)._replace(shortest=a.shortest + b.shortest)
    return union(result for name, result in results.items() if name in kinds)


def _joined(a: shapes.Atoms, b: shapes.Atoms) -> Shape:
    if a is None or b is None or len(a) * len(b) > shapes.MOST_ATOMS:
        return TEXT
    texts = frozenset(x + y for x in a for y in b)
    return TEXT if any(len(text) > shapes.LONGEST_TEXT for text in texts) else TEXT._replace(texts=texts)


def _product(a: Shape, b: Shape) -> Shape:
    number = _arithmetic(a, b) if "number" in a.kinds & b.kinds else BOTTOM
    return union([number, _some_of(a), _some_of(b)])


def _some_of(xs: Shape) -> Shape:
    """A list or text made from parts of this one."""
    parts = {"list": list_of(xs.item or ANY), "text": TEXT}
    return union(part for name, part in parts.items() if name in xs.kinds)


def _slice(xs: Shape, start: Shape, stop: Shape, step: Shape) -> Shape:
    return _some_of(xs)._replace(order=xs.order if step.only("nothing") else 0)


def _total(xs: Shape, start: Shape = WHOLE) -> Shape:
    return _arithmetic(start, xs.elements) if start.only("number") else ANY


def _item(xs: Shape, key: Shape) -> Shape:
    found = dict(xs.fields or ()).get(key.atom) or xs.item or ANY
    return join(found if xs.kinds & shapes.COLLECTIONS else BOTTOM, TEXT if "text" in xs.kinds else BOTTOM)


def _with_item(xs: Shape, key: Shape, value: Shape) -> Shape:
    fields = None
    if xs.fields and key.atom in dict(xs.fields):
        fields = tuple((name, value if name == key.atom else item) for name, item in xs.fields)
    item, keys = xs.item and join(xs.item, value), xs.key and join(xs.key, key)
    return xs._replace(item=item, key=keys, fields=fields, order=0, is_face=False)


def _listed(xs: Shape, *_: Shape) -> Shape:
    return xs if xs.only("list") else list_of(xs.elements)


def _reordered(xs: Shape, order: int) -> Shape:
    return list_of(xs.elements, xs.length if xs.only("list") else None, order)


def _extreme(first: Shape, *others: Shape) -> Shape:
    return union([first, *others]) if others else first.elements


def within_range(first: Shape, last: Shape) -> Shape:
    """Any item of a range."""
    low, high = first.atom, last.atom
    if type(low) is type(high) is int and 0 <= high - low < shapes.MOST_ATOMS:
        return WHOLE._replace(numbers=frozenset(range(low, high + 1)))
    return WHOLE


def _range(first: Shape, last: Shape) -> Shape:
    numbers = within_range(first, last).numbers
    return shapes.shape_of(tuple(sorted(numbers))) if numbers else list_of(WHOLE)


def halves(pairs: Shape) -> tuple[Shape, Shape]:
    """The first and the second items of a list of pairs."""
    return _item(pairs.elements, shapes.shape_of(0)), _item(pairs.elements, shapes.shape_of(1))


def _always(shape: Shape) -> Callable[..., Shape]:
    return lambda *_: shape


TESTS = (*COMPARISONS, "not", "truth", "in", "in range", "any", "all", "is function")
TRANSFERS: dict[str, Callable[..., Shape]] = {
    **dict.fromkeys(TESTS, _always(shapes.TRUTH)),
    **dict.fromkeys(("count", "counted", "len", "index", "comb", "factorial", "first of range"), _always(WHOLE)),
    **dict.fromkeys(("/", "^", "round", "floor", "ceil"), _always(NUMBER)),
    **dict.fromkeys(("-", "//", "%", "negative", "positive", "abs", "last of range"), _arithmetic),
    **dict.fromkeys(("min", "max"), _extreme),
    **dict.fromkeys(("listed", "unpack"), _listed),
    **dict.fromkeys(("keys", "argmax", "argmin"), lambda xs: list_of(xs.elements)),
    "unique": lambda xs: list_of(xs.elements, None, xs.order if xs.only("list") else 0),
    "+": _sum,
    "*": _product,
    "sum": _total,
    "kind": _always(TEXT),
    "range": _range,
    "list": lambda *items: row_of(list(items)),
    "map": lambda *parts: shapes.map_of(list(zip(parts[::2], parts[1::2]))),
    "map of pairs": lambda pairs: MAP._replace(key=halves(pairs)[0], item=halves(pairs)[1]),
    "item": _item,
    "get": lambda m, key, *default: join(_item(m, key), default[0] if default else shapes.shape_of(None)),
    "with item": _with_item,
    "slice": _slice,
    "sorted": lambda xs, *reverse: _reordered(xs, 0 if reverse else shapes.RISING),
    "reversed": lambda xs: _reordered(xs, -xs.order if xs.only("list") else 0),
    "values": lambda m: list_of(m.item or ANY),
    "items": lambda m: list_of(row_of([m.key or ANY, m.item or ANY])),
    "enumerate": lambda xs, *_: list_of(row_of([WHOLE, xs.elements])),
    "zip": lambda *lists: list_of(row_of([xs.elements for xs in lists])),
    "tally": lambda *pools: list_of(row_of([union(xs.elements for xs in pools), *[WHOLE] * len(pools)])),
}
