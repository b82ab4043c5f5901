"""These are the bulk forms of operations, for operands of which some are columns. Each gives `None` unless it is sure
to agree with the scalar form.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from oddly.engine.bulk import columns
from oddly.engine.bulk.columns import Cells, Column, Flags, Row, Wholes, as_row, is_flag, is_whole, raw, record_of
from oddly.values.comparisons import RELATIONS
from oddly.values.operations import EXTREMES, OPERATIONS, Forms
from oddly.values.value import Value, identity

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod}
FEW_ITEMS = 16  # which are sorted a column at a time
# `None` is a value of the language too, so results come wrapped.
Found = tuple[Cells] | None


def _numbers(operands: Sequence[Cells]) -> list[Any] | None:
    if not all(is_whole(x) or is_flag(x) for x in operands):
        return None
    return [x.array.astype(np.int32, copy=False) if isinstance(x, columns.Scalars) else int(raw(x)) for x in operands]


def _wholes(array: Any) -> Found:
    fits = array.min() > -columns.LARGEST and array.max() < columns.LARGEST
    return (Wholes(array.astype(np.int32, copy=False)),) if fits else None


def _items(cells: Cells) -> tuple[Cells, ...] | None:
    row = as_row(cells)
    return row.items if row and row.keys is None else None


BULK = Forms[Callable[[str, Sequence[Cells], int], Found]]()


@BULK.of(*ARITHMETIC, *RELATIONS)
def _operator(name: str, operands: Sequence[Cells], size: int) -> Found:
    return _binary(name, operands[0], operands[1], size)


@BULK.of("list", "map")
def _literal(name: str, operands: Sequence[Cells], size: int) -> Found:
    if name == "list":
        return (Row(operands),)
    keys = tuple(operands[::2])
    fixed = not any(isinstance(key, Column) for key in keys) and len(set(map(identity, keys))) == len(keys)
    return (Row(operands[1::2], keys),) if fixed else None


@BULK.of(*EXTREMES.values())
def _extreme(name: str, operands: Sequence[Cells], size: int) -> Found:
    choices = operands if len(operands) > 1 else _items(operands[0]) or [None]
    rule = np.maximum if OPERATIONS[name].largest else np.minimum
    return (Wholes(reduce(rule, map(raw, choices))),) if all(map(is_whole, choices)) else None


@BULK.of("in")
def _among(name: str, operands: Sequence[Cells], size: int) -> Found:
    if (among := _items(operands[1])) and (isinstance(operands[1], Row) or len(among) < 8):
        return _folded(operator.or_, [_binary("==", operands[0], choice, size) for choice in among])
    return None


@BULK.of("range")
def _small_range(name: str, ends: Sequence[Cells], size: int) -> Found:
    small = all(map(is_whole, ends)) and all(np.abs(raw(end)).max() < 64 for end in ends)
    return (tuple(range(columns.only_value(ends[0], size), columns.only_value(ends[1], size) + 1)),) if small else None


@BULK.of("negative", "abs", "positive", "floor", "ceil", "round", "first of range", "last of range")
def _of_wholes(name: str, operands: Sequence[Cells], size: int) -> Found:
    rule = {"negative": np.negative, "abs": np.abs}.get(name, np.asarray)
    return (Wholes(rule(operands[0].array)),) if [*map(type, operands)] == [Wholes] else None


@BULK.of("counted", "not", "truth")
def _of_flags(name: str, operands: Sequence[Cells], size: int) -> Found:
    if type(flags := operands[0]) is not Flags:
        return None
    return (
        Wholes(flags.array.astype(np.int32)) if name == "counted" else Flags(~flags.array) if name == "not" else flags,
    )


def _binary(name: str, a: Cells, b: Cells, size: int) -> Found:
    if not isinstance(a, Column) and not isinstance(b, Column):
        return (OPERATIONS[name].run(a, b),)
    if name in RELATIONS and type(b) is float and (numbers := _numbers([a])):
        return (Flags(RELATIONS[name](numbers[0], b)),)
    if numbers := _numbers([a, b]):
        if name in RELATIONS:
            return (Flags(RELATIONS[name](*numbers)),)
        if name == "*":
            return _wholes(np.multiply(*numbers, dtype=np.int64))
        return None if name in ("//", "%") and not np.all(numbers[1]) else _wholes(ARITHMETIC[name](*numbers))
    xs, ys = _items(a), _items(b)
    if xs is None or ys is None:
        return None
    if name == "+":
        return (Row(xs + ys),)
    if name in ("==", "!=") and len(xs) == len(ys) > 0:
        tests = [_binary(name, x, y, size) for x, y in zip(xs, ys)]
        return _folded(operator.and_ if name == "==" else operator.or_, tests)
    return None


def _folded(rule: Callable[[Any, Any], Any], tests: Sequence[Found]) -> Found:
    flags = [test[0] for test in tests if test and is_flag(test[0])]
    if len(flags) < len(tests) or not any(isinstance(flag, Flags) for flag in flags):
        return None
    return (Flags(reduce(rule, map(raw, flags))),)


@BULK.of("len", "values", "keys", "items", "listed", "unpack", "reversed", "enumerate", "zip", "slice")
@BULK.of("sum", "count", "any", "all", "index", "sorted", "multiset")
def _of_row(name: str, operands: Sequence[Cells], size: int) -> Found:
    if not isinstance(row := operands[0], Row):
        return None
    items = row.items
    if name == "len":
        return (len(items),)
    if row.keys is not None:
        pairs = [record_of(pair) for pair in zip(row.keys, items)]
        listed = {"values": items, "keys": row.keys, "listed": row.keys, "items": pairs}.get(name)
        return None if listed is None else (record_of(listed),)
    match name, *operands[1:]:
        case ("listed",):
            return (row,)
        case ("unpack", count) if count == len(items):
            return (row,)
        case ("reversed",):
            return (record_of(items[::-1]),)
        case ("enumerate",):
            return (Row([record_of(pair) for pair in enumerate(items)]),)
        case ("zip", *others) if all(lists := [_items(other) for other in others]):
            return (record_of([record_of(group) for group in zip(items, *lists)]),)
        case ("slice", *ends) if all(end is None or is_whole(end) for end in ends):
            start, stop, step = (columns.only_value(end, size) for end in ends)
            return None if step == 0 else (record_of(items[start:stop:step]),)
        case ("sum" | "count",) if (name == "sum" or all(map(is_flag, items))) and (numbers := _numbers(items)):
            return _wholes(sum(numbers, np.zeros(size, np.int64 if name == "sum" else np.int32)))
        case ("count", value) if all(tests := [_binary("==", item, value, size) for item in items]):
            return _of_row("count", [Row([test[0] for test in tests if test])], size)
        case ("any" | "all",):
            return _folded(operator.or_ if name == "any" else operator.and_, [(item,) for item in items])
        case ("index", value) if all(tests := [_binary("==", item, value, size) for item in items]):
            hits = np.stack([np.broadcast_to(raw(test[0]), size) for test in tests if test])
            return (Wholes(hits.argmax(axis=0).astype(np.int32)),) if hits.any(axis=0).all() else None
        case ("sorted" | "multiset",) if all(map(is_whole, items)):
            return (Row([Wholes(array) for array in in_order(items, size)]),)
    return None


def in_order(wholes: Sequence[Cells], size: int) -> Any:
    """The result has an array for each of the columns, with the smallest number of each row in the first."""
    arrays = [np.broadcast_to(raw(x), size).astype(np.int32, copy=False) for x in wholes]
    if len(arrays) > FEW_ITEMS:
        return np.sort(arrays, axis=0)
    for turn in range(len(arrays)):  # neighbours are put in order, from even and from odd places in turn
        for n in range(turn % 2, len(arrays) - 1, 2):
            arrays[n : n + 2] = np.minimum(*arrays[n : n + 2]), np.maximum(*arrays[n : n + 2])
    return arrays


def tallied(pools: Sequence[Sequence[Cells]], size: int) -> list[Any]:
    """The first table has each row's different faces, highest first, and the others how often each pool shows them."""
    dice = [np.broadcast_to(raw(x), size) for pool in pools for x in pool]
    if not dice:
        return []
    ordered = np.array(in_order([Wholes(die) for die in dice], size))[::-1] if len(pools) == 1 else np.array(dice)
    owners = np.repeat(np.arange(len(pools)), list(map(len, pools)))[:, None]
    if len(pools) > 1:
        order = np.argsort(-ordered, axis=0)
        ordered, owners = np.take_along_axis(ordered, order, 0), owners[order, 0]
    places = [np.arange(size)]  # of each die in the tables, which is one line further down for each new face
    for a, b in pairwise(ordered):
        places.append(places[-1] + size * (a != b))
    turns = places[-1].max() // size + 1
    faces, counts = np.zeros(turns * size, np.int32), np.zeros((len(pools), turns * size), np.int32)
    for place, face, owner in zip(places, ordered, owners):
        faces[place] = face
        counts.ravel()[place + owner * len(faces)] += 1
    return [table.reshape(turns, size) for table in (faces, *counts)]


def kinds_in(cells: Cells, size: int) -> Wholes | None:
    """The result has the number of different items in each list, or is `None` unless they are whole numbers."""
    if not (isinstance(cells, Row) and (items := _items(cells)) and all(map(is_whole, items))):
        return None
    return Wholes(sum((a != b for a, b in pairwise(in_order(items, size))), np.ones(size, np.int32)))


@BULK.of("item", "with item")
def _indexed(name: str, operands: Sequence[Cells], size: int) -> Found:
    row, key, new = as_row(operands[0]), operands[1], operands[2:]
    if row is None or not (new or isinstance(operands[0], Row)):  # a constant table is looked up once for each key
        return None
    places = _places(row, key, size)
    if places is None:
        return None
    if isinstance(places, int):
        return (
            record_of([*row.items[:places], *new, *row.items[places + 1 :]], row.keys) if new else row.items[places],
        )
    if new:
        return (record_of([columns.either(places == n, new[0], item) for n, item in enumerate(row.items)], row.keys),)
    chosen = row.items[0]
    for n, item in enumerate(row.items[1:], 1):
        chosen = columns.either(places == n, item, chosen)
    return (chosen,)


def _places(row: Row, key: Cells, size: int) -> Any:
    """The result is the place of the key in each list or map, or `None` if some row does not have that key."""
    length = len(row.items)
    if row.keys is None:
        if not is_whole(key):
            return None
        low, high = (key.array.min(), key.array.max()) if isinstance(key, Wholes) else (key, key)
        if low < -length or high >= length:
            return None
        return int(low) % length if low == high else raw(key) % length if low < 0 else raw(key)
    where: dict[Value, int] = {identity(name): n for n, name in enumerate(row.keys)}
    if not isinstance(key, Column):
        return where.get(identity(key))
    coded = columns.as_coded(key, size)
    places = np.array([where.get(identity(name), -1) for name in coded.palette])[coded.array]
    return None if places.min() < 0 else places
