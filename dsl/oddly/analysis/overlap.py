"""If two ranges have no value in common, then nothing in the one ever equals anything in the other."""

from itertools import pairwise

from oddly.analysis.ranges import ANY, FALLING, NUMERIC, Range
from oddly.values.value import as_number, kind


def may_equal(a: Range, b: Range, *, by_size: bool = True) -> bool:
    """The ranges may hold values that the language calls equal. Unless `by_size`, any two numbers may be equal."""
    nouns = a.nouns & b.nouns
    return bool(
        nouns - {"number", "text", "list"}
        or ("number" in nouns and (not by_size or (_allows_a_number(a, b) and _allows_a_number(b, a))))
        or ("text" in nouns and (a.texts is None or b.texts is None or a.texts & b.texts))
        or ("list" in nouns and _allows_a_list(a, b, by_size) and _allows_a_list(b, a, by_size))
    )


def _allows_a_number(a: Range, b: Range) -> bool:
    """The range `a` may allow one of the numbers of `b`."""
    if not b.numeric or b.values is None:
        return True
    is_whole = a.kinds & NUMERIC <= {"whole", "truth"}
    inside = {x for x in map(as_number, b.values) if a.low <= x <= a.high and (type(x) is int or not is_whole)}
    return bool(inside if a.values is None else inside.intersection(map(as_number, a.values)))


def _allows_a_list(a: Range, b: Range, by_size: bool) -> bool:
    """The range `a` may allow one of the lists of `b`."""
    if (b.size is not None and a.shortest > b.size) or breaks_order(a, b):
        return False
    own = dict(a.fields or ())
    return all(may_equal(own.get(place, a.item or ANY), item, by_size=by_size) for place, item in b.fields or ())


def breaks_order(a: Range, b: Range) -> bool:
    """The list `b` breaks the order of `a` if `a` is sorted, and `b` certainly is not sorted in that direction."""
    neighbours = pairwise(item.atom for _, item in b.fields or ())
    comparable = ((x, y) for x, y in neighbours if x is not None and y is not None and kind(x) == kind(y))
    return any(x < y if a.order == FALLING else x > y for x, y in comparable) if a.order else False
