"""Each function here checks that a value is of the kind that is needed. Its `role` names it in the message."""

from oddly.base import OddlyError
from oddly.values.notation import describe
from oddly.values.value import FALSE, NUMBERS, TRUE, AbstractValue, Map, Number, Set, Truth, Value, forced, is_symbolic

USE_POOL = "Write `pool(...)` for the separate dice, highest first."
TRY_A_NUMBER = "That has no formula here. Give the symbol a number, or sweep it: `{n: E(f(n)) for n in 1..10}`."


def truth(value: Value, role: str = "A condition") -> bool:
    """As in Python, `none` and whatever is empty are false, and other lists, maps, sets and text are true."""
    if value is TRUE:
        return True
    if value is FALSE:
        return False
    if value is None or isinstance(value, tuple | str | Map | Set):
        return bool(value)
    if isinstance(value, AbstractValue) and value.kind in ("list", "map", "text"):
        length = value.as_list("len")
        return bool(length if type(length) is int else value.force())
    return verdict(value, role)


def verdict(value: Value, role: str) -> bool:
    """Only a truth value is taken."""
    if type(value) is Truth:
        return value is TRUE
    if isinstance(value, AbstractValue) and value.kind == "truth":
        return verdict(value.force(), role)
    hint = "Compare it with something: `x > 0`, or `x in [1, 2]`."
    raise OddlyError(f"{role} must be true or false, not {describe(value)}.", hint)


def _plain(value: Value, role: str) -> Value:
    if is_symbolic(value):
        raise OddlyError(f"{role} must be a known number here, and `{value.show()}` holds a symbol.", TRY_A_NUMBER)
    return forced(value)


def number(value: Value, role: str) -> Number:
    value = _plain(value, role)
    if type(value) is Truth:
        return value.number
    if type(value) not in NUMBERS:
        raise OddlyError(f"{role} must be a number, not {describe(value)}.")
    checked: Number = value
    return checked


def whole(value: Value, role: str) -> int:
    if type(value) is int:
        return value
    if is_symbolic(value) and value.kind == "number" and not value.is_whole:
        hint = "`symbol n` is any real number. For a count, write `symbol n in 1..inf`."
        raise OddlyError(f"{role} must be a whole number, and `{value.show()}` need not be one.", hint)
    value = _plain(value, role)
    if type(value) is Truth:
        return value.number
    if type(value) is not int:
        raise OddlyError(f"{role} must be a whole number, not {describe(value)}.")
    return value


def natural(value: Value, role: str) -> int:
    checked = whole(value, role)
    if checked < 0:
        raise OddlyError(f"{role} cannot be negative, and it is {describe(checked).removeprefix('the number ')}.")
    return checked


def items(value: Value, role: str) -> tuple[Value, ...]:
    """The result has the items of a list, the members of a set, the letters of text or the keys of a map."""
    if type(value) is tuple:
        return value
    if isinstance(value, AbstractValue) and value.kind in ("list", "map", "text"):
        value = value.force()
    if isinstance(value, tuple | str | Map | Set):
        return tuple(value)
    hint = f"Dice give their sum. {USE_POOL}" if type(value) is int else None
    raise OddlyError(f"{role} must be a list, text or a map, not {describe(value)}.", hint)


def mapping(value: Value, role: str) -> Map:
    value = forced(value)
    if not isinstance(value, Map):
        raise OddlyError(f"{role} must be a map, not {describe(value)}.")
    return value
