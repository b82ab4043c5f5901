"""This module defines equality and order as the language means them, where `true` equals 1."""

import operator
from collections.abc import Callable, Collection
from functools import cmp_to_key
from typing import Any

from oddly.base import OddlyError
from oddly.values.coercion import truth
from oddly.values.notation import describe
from oddly.values.value import (
    ATOMS,
    FALSE,
    NUMBERS,
    TRUE,
    TRUTHS,
    AbstractValue,
    Map,
    Set,
    Truth,
    Value,
    abstract_values_in,
    forced,
    identity,
    kind,
    offer,
)

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _comparison(name: str) -> Callable[[Value, Value], Value]:
    relation = RELATIONS[name]

    def comparison(a: Value, b: Value) -> Value:
        if type(a) is type(b) and (type(a) is int or type(a) is str):
            return TRUE if relation(a, b) else FALSE
        return compare(name, a, b)

    return comparison


COMPARISONS = {name: _comparison(name) for name in RELATIONS}


def compare(name: str, a: Value, b: Value) -> Value:
    """The result of a comparison is a truth value, or a condition if symbols are compared."""
    a, b = a.number if type(a) is Truth else a, b.number if type(b) is Truth else b
    if (type(a) in NUMBERS and type(b) in NUMBERS) or (type(a) is str and type(b) is str):
        return TRUTHS[RELATIONS[name](a, b)]
    if "truth" in (kind(a), kind(b)):
        return compare(name, *(forced(side) if kind(side) == "truth" else side for side in (a, b)))
    equality = name in ("==", "!=")
    if kind(a) == kind(b) != "function" and (isinstance(a, AbstractValue) or isinstance(b, AbstractValue)):
        result = offer(name, a, b)
        return compare(name, forced(a), forced(b)) if result is NotImplemented else result
    if type(a) is Set and type(b) is Set:
        return TRUTHS[RELATIONS[name](a.keys, b.keys)]
    if equality:
        return TRUTHS[_same(a, b) == (name == "==")]
    if type(a) is tuple and type(b) is tuple:
        for x, y in zip(a, b):
            if not equal(x, y):
                return compare(name, x, y)
        return compare(name, len(a), len(b))
    hint = "To roll a map of chances, write `d(m)`." if {kind(a), kind(b)} == {"map", "number"} else None
    raise OddlyError(f"Cannot tell which is larger: {describe(a)} or {describe(b)}.", hint)


def beside_infinity(name: str, a: Value, b: Value) -> Value:
    """An operator between `inf` and an abstract number is worked out with 0 in place of that number.

    Which finite number it is matters to no comparison or sum. Any other operator gives `NotImplemented`.
    """
    a, b = (x if type(x) is float else 0 for x in (a, b))
    if name in RELATIONS:
        return compare(name, a, b)
    return a + b if name == "+" else a - b if name == "-" else NotImplemented


def _same(a: Value, b: Value) -> bool:
    if type(a) is tuple and type(b) is tuple:
        return len(a) == len(b) and all(map(equal, a, b))
    if isinstance(a, Map) and isinstance(b, Map):
        return len(a) == len(b) and all(key in b and equal(item, b.get(key)) for key, item in a.items())
    return bool(a == b)


def equal(a: Value, b: Value) -> bool:
    if type(a) is type(b) and (type(a) is int or type(a) is str):
        return bool(a == b)
    return truth(compare("==", a, b))


def less(a: Value, b: Value) -> bool:
    return a < b if type(a) is int and type(b) is int else truth(compare("<", a, b))


def in_order(values: tuple[Value, ...]) -> tuple[Value, ...]:
    """The values are sorted by the language's own `<`."""
    kinds = set(map(type, values))
    if kinds <= NUMBERS or kinds == {str}:
        return tuple(sorted(values))
    return tuple(sorted(values, key=cmp_to_key(lambda a, b: -less(a, b))))


def representatives(values: Collection[Value]) -> dict[Value, Value] | None:
    """The result maps each value to one that stands for all that equal it, or is `None` if none need merging."""
    if set(map(type, values)).isdisjoint((Truth, tuple, Map, Set)):
        return None
    keys = {x: x if type(x) not in ATOMS and any(abstract_values_in([x])) else identity(x) for x in values}
    first: dict[Value, Value] = {}
    for x, key in keys.items():
        first[key] = _numbers_win(first[key], x) if key in first else x
    return None if len(first) == len(keys) else {x: first[key] for x, key in keys.items()}


def _numbers_win(a: Value, b: Value) -> Value:
    """Two equal values are merged into one, which has a number wherever one has that and the other a truth."""
    if type(a) is tuple:
        return tuple(map(_numbers_win, a, b))
    if type(a) is Set:
        return Set(_numbers_win(a.members, b.members))
    if isinstance(a, Map):
        a, b = sorted((a, b), key=outcome_order)
        return Map((key, _numbers_win(item, b.get(key))) for key, item in a.items())
    return b if type(a) is Truth else a


def outcome_order(value: Value) -> tuple[Any, ...]:
    """This sort key orders outcomes of any mix of kinds. Abstract values may need `sorting` to be placed."""
    if type(value) in NUMBERS:
        return 2, value
    match value:
        case None:
            return (0,)
        case Truth():
            return 1, value.number
        case str():
            return 3, value
        case tuple():
            return 4, tuple(map(outcome_order, value))
        case Set():
            return 4.5, tuple(map(outcome_order, value))
        case Map():
            return 5, tuple(map(outcome_order, value.items()))
    key: tuple[Any, ...] = value.sort_key()
    return key


def face_order(value: Value) -> tuple[Any, ...]:
    """This sort key orders the faces in a pool, where a truth value is as high as the number that it equals."""
    if type(value) is Truth:
        return 2, value.number
    if isinstance(value, Map):
        return 5, tuple(map(face_order, value.items()))
    if type(value) is Set:
        return 4.5, tuple(map(face_order, value))
    return (4, tuple(map(face_order, value))) if type(value) is tuple else outcome_order(value)


def sorting(values: Collection[Value], key: Callable[[Value], tuple[Any, ...]]) -> list[Value]:
    """The values are sorted by `outcome_order` or `face_order`, and abstract ones are forced as far as that takes."""
    if not any(abstract_values_in(values)):
        return sorted(values, key=key)

    def order(a: Value, b: Value) -> int:
        a, b = (x if kind(x) == "number" else forced(x) for x in (a, b))
        if isinstance(a, AbstractValue) or isinstance(b, AbstractValue):
            if {kind(a), kind(b)} == {"number"} or (key is face_order and "truth" in (kind(a), kind(b))):
                return less(b, a) - less(a, b)
            a, b = (0 if isinstance(x, AbstractValue) else x for x in (a, b))
        if type(a) is type(b) and type(a) in (tuple, Map):
            a, b = (x.items() if type(x) is Map else x for x in (a, b))
            return next((sign for sign in map(order, a, b) if sign), len(a) - len(b))
        return (key(a) > key(b)) - (key(a) < key(b))

    return sorted(values, key=cmp_to_key(order))
