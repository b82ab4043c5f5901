"""A column holds one variable over many rows. A value that is the same in every row stays a plain value."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from oddly.maths.chains.sparse import Array
from oddly.values.value import TRUE, TRUTHS, Map, Truth, Value

# Whole numbers stay below this, so that the sum of two cannot wrap round in 32 bits, nor their product in 64.
LARGEST = 1 << 30
LONGEST_ROW = 64
Cells: TypeAlias = Any  # a column, or a plain value


class Unsupported(Exception):
    """This cannot be done in bulk, and is left to the scalar engine."""


class Regroup(Exception):
    """Rows with different `keys` need different shapes. They are parted, and the instruction is tried again."""

    def __init__(self, keys: Array) -> None:
        self.keys = keys


class Column:
    __slots__ = ()


class Scalars(Column):
    __slots__ = ("array",)

    def __init__(self, array: Array) -> None:
        self.array = array


class Wholes(Scalars):
    __slots__ = ()


class Flags(Scalars):
    __slots__ = ()


class Coded(Scalars):
    """This column can hold any values. Each row has the place of its value in a `palette`."""

    __slots__ = ("palette",)

    def __init__(self, array: Array, palette: Sequence[Value]) -> None:
        self.array, self.palette = array, palette


class Row(Column):
    """This column holds lists of one length, or maps with the same `keys`. It has a column for each item."""

    __slots__ = ("items", "keys")

    def __init__(self, items: Sequence[Cells], keys: tuple[Value, ...] | None = None) -> None:
        self.items, self.keys = tuple(items), keys


def record_of(items: Sequence[Cells], keys: tuple[Value, ...] | None = None) -> Cells:
    if any(isinstance(item, Column) for item in items):
        return Row(items, keys)
    return tuple(items) if keys is None else Map(zip(keys, items))


def as_row(cells: Cells) -> Row | None:
    if type(cells) is tuple and len(cells) <= LONGEST_ROW:
        return Row(cells)
    if type(cells) is Map and len(cells) <= LONGEST_ROW:
        return Row(cells.values(), tuple(cells))
    return cells if isinstance(cells, Row) else None


def is_whole(cells: Cells) -> bool:
    return type(cells) is Wholes or (type(cells) is int and -LARGEST < cells < LARGEST)


def is_flag(cells: Cells) -> bool:
    return type(cells) in (Flags, Truth)


def raw(cells: Cells) -> Any:
    return cells.array if isinstance(cells, Scalars) else cells is TRUE if type(cells) is Truth else cells


def layout_of(cells: Cells) -> Any:
    row = as_row(cells)
    return None if row is None else (row.keys, tuple(map(layout_of, row.items)))


def take(cells: Cells, rows: Array) -> Cells:
    if isinstance(cells, Row):
        return Row([take(item, rows) for item in cells.items], cells.keys)
    if isinstance(cells, Coded):
        return Coded(cells.array.take(rows), cells.palette)
    return type(cells)(cells.array.take(rows)) if isinstance(cells, Scalars) else cells


def values_at(cells: Cells, rows: Array) -> list[Value]:
    if isinstance(cells, Row):
        lists = zip(*[values_at(item, rows) for item in cells.items]) if cells.items else [()] * len(rows)
        return list(lists) if cells.keys is None else [Map(zip(cells.keys, items)) for items in lists]
    if not isinstance(cells, Scalars):
        return [cells] * len(rows)
    numbers: list[Value] = cells.array[rows].tolist()
    palette = cells.palette if isinstance(cells, Coded) else TRUTHS
    return numbers if isinstance(cells, Wholes) else [palette[code] for code in numbers]


def column_of(palette: Sequence[Value], codes: Array) -> Cells:
    """The result has the value `palette[code]` for each of the codes, in the most useful kind of column."""
    if len(set(palette)) == 1:
        return palette[0]
    if all(map(is_whole, palette)):
        return Wholes(np.array(palette, np.int32).take(codes))
    if all(map(is_flag, palette)):
        return Flags(np.array([value is TRUE for value in palette])[codes])
    rows = [row for value in palette if (row := as_row(value))]
    if len(rows) == len(palette) and len({(row.keys, len(row.items)) for row in rows}) == 1:
        return Row([column_of(items, codes) for items in zip(*[row.items for row in rows])], rows[0].keys)
    places: dict[Value, int] = {}
    return Coded(np.array([places.setdefault(value, len(places)) for value in palette])[codes], list(places))


def arrays_in(cells: Cells) -> Iterator[Array]:
    for item in cells.items if isinstance(cells, Row) else ():
        yield from arrays_in(item)
    if isinstance(cells, Scalars):
        yield cells.array


def distinct(arrays: Sequence[Array], size: int) -> tuple[Array, Array]:
    """The result has one example row for each different combination in the arrays, and for every row the number of its
    example.
    """
    if not arrays:
        return np.zeros(min(size, 1), np.intp), np.zeros(size, np.intp)
    keys, span = np.zeros(size, np.int64), 1
    for array in arrays:
        low, high = int(array.min()), int(array.max())
        if span * (high - low + 1) >> 62:
            examples, codes = distinct([keys], size)
            keys, span = codes.astype(np.int64, copy=False), len(examples)
        if high > low:
            keys, span = keys * (high - low + 1) + (array.astype(np.int64, copy=False) - low), span * (high - low + 1)
    if span > 4 * size + 1024:
        _, examples, codes = np.unique(keys, return_index=True, return_inverse=True)
        return examples, codes
    table = np.full(span, -1)
    table[keys] = np.arange(size)
    examples = table[table >= 0]
    table[keys[examples]] = np.arange(len(examples))
    return examples, table[keys]


def as_coded(cells: Cells, size: int) -> Coded:
    if isinstance(cells, Coded):
        return cells
    examples, codes = distinct(list(arrays_in(cells)), size)
    return Coded(codes, values_at(cells, examples))


def concatenated(parts: Sequence[Cells], sizes: Sequence[int]) -> Cells:
    """The result has the rows of all the parts, one part after another."""
    first = parts[0]
    if not any(isinstance(part, Column) for part in parts) and all(part is first or part == first for part in parts):
        return first
    for kind, test, dtype in ((Wholes, is_whole, np.int32), (Flags, is_flag, bool)):
        if all(map(test, parts)):
            arrays = [
                part.array if isinstance(part, Scalars) else np.full(size, raw(part), dtype)
                for part, size in zip(parts, sizes)
            ]
            return kind(np.concatenate(arrays))
    rows = [row for part in parts if (row := as_row(part))]
    if len(rows) == len(parts) and len({(row.keys, len(row.items)) for row in rows}) == 1:
        return Row([concatenated(items, sizes) for items in zip(*[row.items for row in rows])], rows[0].keys)
    palette: dict[Value, int] = {}
    coded = [as_coded(part, size) for part, size in zip(parts, sizes)]
    codes = [
        np.array([palette.setdefault(value, len(palette)) for value in part.palette])[part.array] for part in coded
    ]
    return Coded(np.concatenate(codes), list(palette))


def scattered(parts: Sequence[Cells], places: Sequence[Array], size: int) -> Cells:
    """The result has the rows of each part at that part's `places`, which between them cover all the rows."""
    order = np.empty(size, np.intp)
    order[np.concatenate(places)] = np.arange(size)
    return take(concatenated(parts, [len(rows) for rows in places]), order)


def either(mask: Array, a: Cells, b: Cells) -> Cells:
    """The result has `a` in the rows where the mask is set, and `b` in the others."""
    if a is b:
        return a
    if is_whole(a) and is_whole(b):
        return Wholes(raw(b) + mask.astype(np.int32) * (raw(a) - raw(b)))  # quicker than `where`, which branches
    if is_flag(a) and is_flag(b):
        return Flags((mask & raw(a)) | (~mask & raw(b)))
    x, y = as_row(a), as_row(b)
    if x and y and (x.keys, len(x.items)) == (y.keys, len(y.items)):
        return record_of([either(mask, p, q) for p, q in zip(x.items, y.items)], x.keys)
    if isinstance(a, Row) or isinstance(b, Row):
        raise Regroup(mask)
    places = [np.flatnonzero(mask), np.flatnonzero(~mask)]
    if not (len(places[0]) and len(places[1])):
        return a if len(places[0]) else b
    return scattered([take(a, places[0]), take(b, places[1])], places, len(mask))


def only_value(cells: Cells, size: int) -> Value:
    """The result is the value that every row has. If the rows differ, `Regroup` is raised to part them."""
    if not isinstance(cells, Column):
        return cells
    examples, codes = distinct(list(arrays_in(cells)), size)
    if len(examples) > 1:
        raise Regroup(codes)
    return values_at(cells, examples)[0]
