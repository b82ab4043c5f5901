"""AnyDice's operators are defined here for every kind of operand."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

from oddly.anydice.bounds import EXACT
from oddly.anydice.rolls import Score
from oddly.anydice.sequences import Items, LazySequence, listed, size_of, total_of
from oddly.anydice.values import EMPTY, Dice, Value, as_dice, as_items, as_number, dice_of, die_from
from oddly.base import OddlyError, write_whole
from oddly.maths import order
from oddly.maths.convolution import convolve
from oddly.maths.law import Table, reduced
from oddly.maths.pools import groups
from oddly.maths.pools.folds import Fold
from oddly.maths.pools.pool import Pool, PoolRolls
from oddly.maths.pools.rules import SUM
from oddly.maths.splits import bind
from oddly.maths.sums import Compound, summed
from oddly.values import arithmetic
from oddly.values.comparisons import MIRRORED

OnNumbers = Callable[[int, int], int]


def divide(a: int, b: int) -> int:
    """Division rounds towards zero, and dividing by zero gives zero."""
    return 0 if not b else a // b if (a < 0) == (b < 0) else -(-a // b)


def power(a: int, b: int) -> int:
    return 0 if b < 0 and abs(a) > 1 else int(arithmetic.power(a, b))


ON_NUMBERS: dict[str, OnNumbers] = {
    "+": operator.add,
    "-": operator.sub,
    "*": arithmetic.multiply,
    "/": divide,
    "^": power,
    "&": lambda a, b: 1 if a and b else 0,
    "|": lambda a, b: 1 if a or b else 0,
    "==": lambda a, b: 1 if a == b else 0,
    "!=": lambda a, b: 1 if a != b else 0,
    "<": lambda a, b: 1 if a < b else 0,
    "<=": lambda a, b: 1 if a <= b else 0,
    ">": lambda a, b: 1 if a > b else 0,
    ">=": lambda a, b: 1 if a >= b else 0,
    "highest": max,
    "lowest": min,
}
EQUAL = ON_NUMBERS["=="]


def combine(name: str, a: Value, b: Value) -> Value:
    """The operation `name` of `ON_NUMBERS` is applied to two values of any kind."""
    if type(a) is type(b) is int:
        return ON_NUMBERS[name](a, b)
    if type(a) is Dice or type(b) is Dice:
        return _with_dice(name, a, b)
    if name not in MIRRORED:
        return ON_NUMBERS[name](as_number(a), as_number(b))
    if type(a) is int:
        return count(b, ON_NUMBERS[MIRRORED[name]], a)
    if type(b) is int:
        return count(a, ON_NUMBERS[name], b)
    for place in range(min(length(a), length(b))):
        if (x := total_of(a, place, place + 1)) != (y := total_of(b, place, place + 1)):
            return ON_NUMBERS[name](x, y)
    return ON_NUMBERS[name](length(a), length(b))


def count(items: Items, score: Score, given: Value) -> int:
    """The result is the sum of `score(item, given)` over a sequence."""
    if score is EQUAL and type(items) is tuple:
        return items.count(given)
    return total_of(items, 0, size_of(items), score, given)


def _with_dice(name: str, a: Value, b: Value) -> Value:
    a_is_empty, b_is_empty = type(a) is Dice and a.is_empty, type(b) is Dice and b.is_empty
    if a_is_empty or b_is_empty:
        if a_is_empty == b_is_empty or name not in ("+", "-", "|"):
            return EMPTY
        a, b = (0, b) if a_is_empty else (a, 0)
        return combine(name, a, b)
    function = ON_NUMBERS[name]
    if type(b) is not Dice:
        number = as_number(b)
        return each(lambda x: function(x, number), a)
    if type(a) is not Dice:
        return each(partial(function, as_number(a)), b)
    return dice_of(_of_two(name, a.total, b.total), a.error + b.error)


def _of_two(name: str, a: Table, b: Table) -> Table:
    if name in ("+", "-"):
        return convolve([(a, 1), (b if name == "+" else b.map(operator.neg), 1)])
    if name in ("highest", "lowest"):
        return order.extreme([(a, 1), (b, 1)], name == "highest")
    if name in MIRRORED:
        table = order.compared(name, a, b).map(lambda truth: truth.number)
        return reduced(table.weights, table.total)
    if name in ("&", "|"):
        a, b = a.map(_negation).map(_negation), b.map(_negation).map(_negation)
    return bind(a, lambda x: b.map(partial(ON_NUMBERS[name], x))).table()


def each(function: Callable[[int], int], value: Value) -> Value:
    """The function is applied to a number, or to each total of some dice."""
    if type(value) is not Dice:
        return function(as_number(value))
    return EMPTY if value.is_empty else dice_of(value.total.map(function), value.error)


def _negation(number: int) -> int:
    return 0 if number else 1


def negative(value: Value) -> Value:
    """Each of several dice is negated by itself, so they stay separate."""
    if type(value) is not Dice:
        return -as_number(value)
    return value if value.is_empty else Dice(value.die.map(operator.neg), value.count, value.error)


def length(value: Value) -> int:
    if type(value) is int:
        return len(write_whole(abs(value)))
    return value.count if type(value) is Dice else size_of(value)


PREFIXES: dict[str, Callable[[Value], Value]] = {
    "+": lambda value: value,
    "-": negative,
    "!": partial(each, _negation),
    "#": length,
}


def roll(times: Value, faces: Value) -> Dice:
    """This is the operator `d`. A die that is given as `times` is rolled first, and the dice that it asks for are added
    up into one.
    """
    dice = faces if type(faces) is Dice else die_from(faces if type(faces) is int else listed(faces))
    if type(times) is Dice:
        if times.is_empty or dice.is_empty:
            return Dice(EMPTY.law)  # which counts as one die
        counts, one = times.total, dice.total
        law = bind(counts, lambda n: summed([(one, n // (abs(n) or 1), abs(n))])) if min(counts.weights) < 0 else None
        error = times.error + max(map(abs, counts.weights)) * dice.error
        return dice_of((law or Compound(counts, one)).table(), error)
    number = as_number(times)
    if dice.is_empty or number == 1:
        return dice
    if number == 0:
        return die_from(0)
    rolled = Dice(dice.law if dice.count == 1 else dice.total, abs(number), abs(number) * dice.error)
    return rolled if number > 0 else negative(rolled)


def access(positions: Value, subject: Value, highest_first: bool) -> Value:
    """This is the operator `@`. Positions count from 1, and one that is not there adds nothing."""
    if type(positions) is Dice:
        hint = "Pass the die to a function that takes a number: `function: item N:n of S { result: N@S }`."
        raise OddlyError("A position must be a number or a sequence, not a die.", hint)
    sign, size = 1, length(subject)
    if type(subject) is int:
        sign, subject = -1 if subject < 0 else 1, tuple(map(int, write_whole(abs(subject))))[:: highest_first or -1]
    places = [position - 1 for position in as_items(positions) if 0 < position <= size]
    if type(subject) is tuple:
        return sign * sum([subject[place] for place in places])
    if isinstance(subject, LazySequence):
        return sum([subject.total(run.start, run.stop) for run in _runs(places)])
    return kept([subject], _runs(places if highest_first else [size - 1 - place for place in places]))


def _runs(places: list[int]) -> list[range]:
    """The places are sorted and grouped into ranges of neighbours."""
    runs = ([place for _, place in run] for _, run in groupby(enumerate(sorted(places)), lambda x: x[1] - x[0]))
    return [range(run[0], run[-1] + 1) for run in runs]


def kept(pools: Sequence[Dice], runs: Sequence[range]) -> Dice:
    """The result is the sum of the dice at these places, when all are rolled together and put highest first."""
    if not (pools := [dice for dice in pools if not dice.is_empty]):
        return EMPTY
    if not any(runs):
        return as_dice(0)
    rolled = [groups.DiceGroup(dice.die, dice.count) for dice in pools]
    if len(runs) == 1:
        table = Pool(rolled).window(runs[0].start, runs[0].stop).total().table()
    else:
        table = PoolRolls(rolled, ()).joint([Fold(SUM, run.start, run.stop) for run in runs]).map(sum)
    return dice_of(table, sum((dice.error for dice in pools), EXACT))
