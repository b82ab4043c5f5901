"""Transfer functions: the shape of what an operation gives, from the shapes of its operands."""

from oddly.values import shapes
from oddly.values.shapes import ANY, BOTTOM, MAP, NUMBER, TEXT, WHOLE, Shape, join, list_of, row_of, union


def numeric(*operands: Shape) -> Shape:
    return WHOLE if all(x.whole or "number" not in x.kinds for x in operands) else NUMBER


def _maps(*operands: Shape) -> Shape:
    """What arithmetic makes of them if one is a map."""
    return MAP._replace(item=NUMBER) if any("map" in x.kinds for x in operands) else BOTTOM


def linear(*operands: Shape) -> Shape:
    return join(numeric(*operands), _maps(*operands))


def quotient(a: Shape, b: Shape) -> Shape:
    return join(NUMBER, _maps(a))


def plus(a: Shape, b: Shape) -> Shape:
    kinds = a.kinds & b.kinds
    results = {"number": numeric(a, b), "text": _joined(a.texts, b.texts)}
    if "list" in kinds:
        length = None if a.length is None or b.length is None else a.length + b.length
        results["list"] = list_of(join(a.item or ANY, b.item or ANY), length)._replace(shortest=a.shortest + b.shortest)
    return union([_maps(a, b), *(result for name, result in results.items() if name in kinds)])


def _joined(a: shapes.Atoms, b: shapes.Atoms) -> Shape:
    if a is None or b is None or len(a) * len(b) > shapes.MOST_ATOMS:
        return TEXT
    texts = frozenset(x + y for x in a for y in b)
    return TEXT if any(len(text) > shapes.LONGEST_TEXT for text in texts) else TEXT._replace(texts=texts)


def times(a: Shape, b: Shape) -> Shape:
    number = numeric(a, b) if "number" in a.kinds & b.kinds else BOTTOM
    return union([number, _some_of(a), _some_of(b), _maps(a, b)])


def _some_of(xs: Shape) -> Shape:
    """A list or text made from parts of this one."""
    parts = {"list": list_of(xs.item or ANY), "text": TEXT}
    return union(shape for name, shape in parts.items() if name in xs.kinds)


def part(xs: Shape, start: Shape, stop: Shape, step: Shape) -> Shape:
    return _some_of(xs)._replace(order=xs.order if step.only("nothing") else 0)


def total(xs: Shape, start: Shape = WHOLE) -> Shape:
    return linear(start, xs.elements) if start.only("number") else ANY


def item(xs: Shape, key: Shape) -> Shape:
    found = dict(xs.fields or ()).get(key.atom) or xs.item or ANY
    return join(found if xs.kinds & shapes.COLLECTIONS else BOTTOM, TEXT if "text" in xs.kinds else BOTTOM)


def with_item(xs: Shape, key: Shape, value: Shape) -> Shape:
    fields = None
    if xs.fields and key.atom in dict(xs.fields):
        fields = tuple((name, value if name == key.atom else old) for name, old in xs.fields)
    every_item, every_key = xs.item and join(xs.item, value), xs.key and join(xs.key, key)
    return xs._replace(item=every_item, key=every_key, fields=fields, order=0, origin="")


def listed(xs: Shape, *_: Shape) -> Shape:
    return xs if xs.only("list") else list_of(xs.elements)


def unpacked(xs: Shape, count: Shape) -> Shape:
    """Each item has a name of its own now, so a list that was joined is no longer taken for one of its parts."""
    return listed(xs)._replace(joined=None, origin="")


def _reordered(xs: Shape, order: int) -> Shape:
    return list_of(xs.elements, xs.length if xs.only("list") else None, order)


def extreme(first: Shape, *others: Shape) -> Shape:
    return union([first, *others]) if others else first.elements


def within_range(first: Shape, last: Shape) -> Shape:
    """Any item of a range."""
    low, high = first.atom, last.atom
    if type(low) is type(high) is int and 0 <= high - low < shapes.MOST_ATOMS:
        return WHOLE._replace(numbers=frozenset(range(low, high + 1)))
    return WHOLE


def range_of(first: Shape, last: Shape) -> Shape:
    numbers = within_range(first, last).numbers
    return shapes.shape_of(tuple(sorted(numbers))) if numbers else list_of(WHOLE)


def halves(entries: Shape) -> tuple[Shape, Shape]:
    """The first and the second items of a list of pairs."""
    return item(entries.elements, shapes.shape_of(0)), item(entries.elements, shapes.shape_of(1))


def of_pairs(entries: Shape) -> Shape:
    return MAP._replace(key=halves(entries)[0], item=halves(entries)[1])


def get(m: Shape, key: Shape, default: Shape | None = None) -> Shape:
    return join(item(m, key), default or shapes.shape_of(None))


def ascending(xs: Shape, *reverse: Shape) -> Shape:
    return _reordered(xs, 0 if reverse else shapes.RISING)


def backwards(xs: Shape) -> Shape:
    return _reordered(xs, -xs.order if xs.only("list") else 0)


def unique(xs: Shape) -> Shape:
    return list_of(xs.elements, None, xs.order if xs.only("list") else 0)


def keys(m: Shape) -> Shape:
    return list_of(m.elements)


def values(m: Shape) -> Shape:
    return list_of(m.item or ANY)


def pairs(m: Shape) -> Shape:
    return list_of(row_of(m.key or ANY, m.item or ANY))


def numbered(xs: Shape, *_: Shape) -> Shape:
    return list_of(row_of(WHOLE, xs.elements))


def zipped(*lists: Shape) -> Shape:
    return list_of(row_of(*[xs.elements for xs in lists]))


def tally(*pools: Shape) -> Shape:
    return list_of(row_of(union(xs.elements for xs in pools), *[WHOLE] * len(pools)))


def rows(xs: Shape, *_: Shape) -> Shape:
    return list_of(list_of(xs.elements))
