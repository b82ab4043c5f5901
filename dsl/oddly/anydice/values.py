"""AnyDice has three kinds of value, and each can stand in for another.

A number is an `int`, and a sequence a tuple of them. One that holds a roll may be `LazySequence`.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from oddly.anydice.bounds import EXACT, rounded
from oddly.anydice.sequences import LazySequence
from oddly.base import OddlyError, cached, write_whole
from oddly.maths.dice import die_of
from oddly.maths.law import Law, Point, Table
from oddly.maths.sums import Uniform, summed

Value: TypeAlias = Any


class Dice:
    """This is `count` like dice, which are rolled anew at each mention. The module `bounds` says what their `error`
    is.
    """

    def __init__(self, law: Law, count: int = 1, error: Fraction = EXACT) -> None:
        self.law, self.count, self.error = law, count, error
        self.is_empty = isinstance(law, Table) and not law.weights

    @cached
    def die(self) -> Table:
        return self.law.table()

    @cached
    def total(self) -> Table:
        return self.die if self.count <= 1 else summed([(self.law, 1, self.count)]).table()


EMPTY = Dice(Table({}, 1), 0)


def dice_of(table: Table, error: Fraction) -> Dice:
    """The result is one die whose table was worked out from others. It is rounded if that is allowed and worth it."""
    table, error = rounded(table, error)
    return Dice(table, 1, error)


def die_from(faces: int | tuple[int, ...]) -> Dice:
    if type(faces) is tuple:
        return Dice(die_of(faces)) if faces else EMPTY
    assert isinstance(faces, int)
    return Dice(die_of(faces) if faces > 0 else summed([(die_of(-faces), -1, 1)]) if faces else Point(0))


def as_number(value: Value, role: str = "This") -> int:
    """A sequence stands for its sum."""
    kind = type(value)
    if kind is Dice:
        raise OddlyError(f"{role} must be a number, not {describe(value)}.", TO_ROLL)
    number: int = value if kind is int else sum(value) if kind is tuple else value.total(0, value.size)
    return number


def as_dice(value: Value) -> Dice:
    return value if type(value) is Dice else Dice(Point(as_number(value)))


def as_items(value: Value) -> tuple[int, ...]:
    """The result is what a value puts in a sequence. Dice put in each of their totals once."""
    kind = type(value)
    if kind is Dice:
        return tuple(sorted(value.total.weights))
    items: tuple[int, ...] = value if kind is tuple else (value,) if kind is int else value.items()
    return items


# For each kind of parameter, of an argument that is not rolled.
CONVERSIONS: dict[str, Callable[[Value], Value]] = {
    "n": as_number,
    "s": lambda value: (value,) if type(value) is int else value,
    "d": as_dice,
    "?": lambda value: value,
}


def is_sequence(value: Value) -> bool:
    return isinstance(value, tuple | LazySequence)


def write(value: Value) -> str:
    """The result is the value as a label shows it."""
    if type(value) is int:
        return write_whole(value)
    if is_sequence(value):
        return "{?}" if value else "{}"
    sides = write_whole(value.law.sides) if isinstance(value.law, Uniform) else "{}" if value.is_empty else "{?}"
    return f"{write_whole(value.count) if value.count > 1 else ''}d{sides}"


def describe(value: Value) -> str:
    if type(value) is Dice:
        return "the empty die" if value.is_empty else "a die" if value.count == 1 else "dice"
    return "a sequence" if is_sequence(value) else "a number"


TO_ROLL = "To go by what dice show, pass them to a parameter that is marked `:n`: `function: name ROLL:n { ... }`."
