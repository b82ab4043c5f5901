"""These operations turn values into a program's own text, for `str` and `f"..."`."""

from oddly.base import OddlyError, write_decimal
from oddly.values import sizes
from oddly.values.arithmetic import multiply, numeric, round_
from oddly.values.irrationals import Irrational
from oddly.values.notation import write
from oddly.values.value import TRUE, AbstractValue, Map, Value, is_symbolic


def text_of(x: Value) -> str:
    text = x if type(x := _looked_at(x)) is str else write(x)
    sizes.need_length(len(text), str)
    return text


def _looked_at(x: Value) -> Value:
    if is_symbolic(x):  # `subs` could not reach it there
        raise OddlyError(f"`{x.show()}` holds a symbol, so it cannot be put in text.", "Fill it in with `subs` first.")
    if isinstance(x, AbstractValue) and not isinstance(x, Irrational):
        return _looked_at(x.force())
    if isinstance(x, Map):
        return Map((key, _looked_at(item)) for key, item in x.items())
    return tuple(map(_looked_at, x)) if type(x) is tuple else x


def decimal(x: Value, places: int, percent: Value) -> str:
    """The number is written with so many places, and is rounded as `round` would round it."""
    rounded = round_(multiply(numeric(x, "What is written as a decimal"), 100 if percent is TRUE else 1), places)
    text = write(rounded) if type(rounded := _looked_at(rounded)) is float else write_decimal(rounded, places)
    return text + "%" * (percent is TRUE)
