"""These operations have meanings of Python's that Oddly's own lack. A script that is translated needs them."""

import operator
from fractions import Fraction

from oddly.base import OddlyError
from oddly.values import coercion, lists
from oddly.values.notation import brief
from oddly.values.value import TRUE, Map, Set, Value, as_number, forced, kind, tidy

# CPython keeps each of these in the slot of its own number, unless a larger one was there first. A difference of sets
# is built afresh, and so cannot have had one, if it has at most six items.
SMALLEST_TABLE, BUILT_AFRESH = range(8), 6


def nearest_float(x: Value) -> Value:
    """Each fraction in a value is replaced by the fraction that the nearest float is."""
    match x := forced(x):
        case Fraction() if abs(x) < 2**1023:
            return tidy(Fraction(float(x)))
        case Fraction():
            raise OddlyError(f"{brief(x)} is too large for one of Python's floats.")
        case tuple():
            return tuple(map(nearest_float, x))
        case Set():
            return Set(nearest_float(x.members))
        case Map():
            return Map(map(nearest_float, x.items()))
    return x


def bitwise(name: str, a: Value, b: Value) -> Value:
    operation = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.get(name)
    if not operation:
        raise OddlyError(f'A bitwise operation is "and", "or" or "xor", not {brief(name)}.')
    return operation(*[coercion.whole(x, f"An operand of a bitwise {name}") for x in (a, b)])


def in_set_order(xs: Value, has_only_grown: Value) -> Value:
    """A set is let through only if Python is sure to give its items in sorted order too."""
    if kind(xs) != "set" or len(xs := forced(xs)) < 2:
        return xs
    if not (has_only_grown is TRUE and len(xs) <= BUILT_AFRESH and all(as_number(x) in SMALLEST_TABLE for x in xs)):
        message = f"The order in which Python gives the items of the set {brief(xs)} could change the result."
        raise OddlyError(message, "Put `sorted(...)` around it.")
    return xs


def unseeded(seed: Value) -> str:
    """All generators are alike, and this text stands for any of them."""
    if seed is not None:
        raise OddlyError("A seed here would settle every roll of the trial.", "Seed the generator outside the trial.")
    return "random"


def paired(arrays: Value) -> Value:
    """The result has the first items of some arrays, then their second items, and so on."""
    arrays = coercion.items(arrays, "What is paired")
    if len({coercion.whole(lists.length(xs), "A length") for xs in arrays}) != 1:
        raise OddlyError("These arrays are not of one length.")
    return lists.zipped(*arrays)
