"""Every operation on values that involves no chance, by name."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from oddly.values import arithmetic, coercion, lists, sizes
from oddly.values.comparisons import COMPARISONS
from oddly.values.value import FALSE, TRUE, TRUTHS, Value, kind, settled


class Builtin(NamedTuple):
    """`signature` is as a person would write it: `...` repeats a parameter, and `=` marks one that may be left out."""

    run: Callable[..., Value]
    signature: str
    doc: str


BUILTINS = {
    "min": Builtin(lists.minimum, "x, ...", "The smallest argument, or the smallest item of one list."),
    "max": Builtin(lists.maximum, "x, ...", "The largest argument, or the largest item of one list."),
    "sum": Builtin(lists.total, "xs, start = 0", "The items added up."),
    "count": Builtin(lists.count, "xs, value = true", "How many items are true, or equal to `value`."),
    "any": Builtin(lists.any_of, "xs", "Whether some item is true."),
    "all": Builtin(lists.all_of, "xs", "Whether every item is true."),
    "len": Builtin(lists.length, "xs", "The number of items, letters or keys."),
    "abs": Builtin(lists.absolute, "x", "The number without its sign."),
    "floor": Builtin(arithmetic.floor, "x", "The number rounded down."),
    "ceil": Builtin(arithmetic.ceil, "x", "The number rounded up."),
    "round": Builtin(arithmetic.round_, "x, places = 0", "The number rounded, with halves going away from zero."),
    "sorted": Builtin(lists.ascending, "xs, reverse = false", "The items, smallest first."),
    "reversed": Builtin(lists.backwards, "xs", "The items, last first."),
    "zip": Builtin(lists.zipped, "xs, ...", "The first items together, then the second items, and so on."),
    "enumerate": Builtin(lists.numbered, "xs, start = 0", "Each item as `[position, item]`."),
    "index": Builtin(lists.index, "xs, value", "The first position of `value`."),
    "unique": Builtin(lists.unique, "xs", "The items without repeats, in their first order."),
    "get": Builtin(lists.get, "m, key, default = none", "The value of `key` in a map, or `default`."),
    "items": Builtin(lists.pairs, "m", "Each entry of a map as `[key, value]`."),
    "keys": Builtin(lists.keys, "m", "The keys of a map."),
    "values": Builtin(lists.values, "m", "The values of a map."),
    "comb": Builtin(arithmetic.comb, "n, k", "The number of ways to choose `k` things from `n`."),
    "factorial": Builtin(arithmetic.factorial, "n", "The product of 1 to `n`."),
    "kind": Builtin(kind, "x", 'One of "nothing", "truth", "number", "text", "list" and "map".'),
    "argmax": Builtin(lists.argmax, "m", "Every key of a map that ties for the largest value."),
    "argmin": Builtin(lists.argmin, "m", "Every key of a map that ties for the smallest value."),
}


def _opposite(x: Value) -> Value:
    return FALSE if coercion.truth(x, "What follows `not`") else TRUE


def _in_turn(operators: tuple[str, ...], result: Value, *operands: Value) -> Value:
    for operator, operand in zip(operators, operands):
        result = OPERATIONS[operator](result, operand)
    return result


OPERATIONS: dict[str, Callable[..., Value]] = {
    **{name: builtin.run for name, builtin in BUILTINS.items()},
    **COMPARISONS,
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "//": arithmetic.floor_divide,
    "%": arithmetic.remainder,
    "^": arithmetic.power,
    "in turn": _in_turn,
    "negative": arithmetic.negative,
    "positive": arithmetic.positive,
    "not": _opposite,
    "truth": lambda x: TRUTHS[coercion.truth(x)],
    "in": lists.contains,
    "range": lists.range_of,
    "in range": lists.in_range,
    "first of range": lists.first_of_range,
    "last of range": lists.last_of_range,
    "list": sizes.listed,
    "listed": lambda xs: coercion.items(xs, "What follows `in`"),
    "map": lambda *parts: sizes.mapped(zip(parts[::2], parts[1::2])),
    "map of pairs": lambda pairs: sizes.mapped(map(settled, settled(pairs))),
    "item": lists.item,
    "with item": lists.with_item,
    "slice": lists.part,
    "unpack": lists.unpack,
    "max or": lambda xs, default: lists.maximum(xs, default=default),
    "min or": lambda xs, default: lists.minimum(xs, default=default),
    "settle": settled,
    "is function": lambda x: TRUTHS[kind(x) == "function"],
    "counted": lists.counted,
    "tally": lists.tally,
}
