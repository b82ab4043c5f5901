"""These are laws of maps of numbers, as for dice with several symbols on a face. Their means need no table.

To add such dice up, the amounts of a face are written as the signed digits of one whole number, in a base wide enough
that no digit of any sum carries. Adding faces is then adding numbers. Sums are kept apart by the keys that they have.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial, reduce

from oddly.base import budget, cached
from oddly.base.limits import SafePoint
from oddly.maths.law import BYTES_PER_OUTCOME, Law, Point, Table, Weight
from oddly.maths.splits import together, transform
from oddly.maths.sums import summed
from oddly.values.arithmetic import add, keys_of_sum, multiply
from oddly.values.operations import Operation
from oddly.values.value import Map, Truth, Value

Keys = tuple[Value, ...]
Packed = dict[Keys, dict[int, Weight]]


class MapLaw(Law):
    """Such a law is closed, its outcomes are maps, and its `mean` is the map of their means."""


class Fields(MapLaw):
    """This is the law of a map whose keys are known, and whose values have independent summable laws."""

    def __init__(self, keys: Sequence[Value], laws: Sequence[Law]) -> None:
        self.keys, self.laws = keys, laws

    @property
    def lazy(self) -> bool:
        return any(law.lazy for law in self.laws)

    def mean(self) -> Value:
        return Map(zip(self.keys, (law.mean() for law in self.laws)))

    @cached
    def _table(self) -> Table:
        return transform(together(list(self.laws)), lambda values: Map(zip(self.keys, values)))


def has_amounts(face: Value, kinds: tuple[type, ...] = (int, Truth)) -> bool:
    """A face has amounts if it is a map whose values are of these kinds, and whose keys are equal only if they are the
    same.
    """
    return type(face) is Map and all(type(x) in kinds and type(key) in (str, int) for key, x in face.items())


def adds_by_key(law: Law) -> bool:
    """A law adds by key if it is a sum of maps, or can be one of the dice in such a sum."""
    if isinstance(law, Fields) and not law.lazy:
        law = law.table()
    return isinstance(law, MapSum) or (isinstance(law, Table) and all(map(has_amounts, law.weights)) and law.closed)


class MapSum(MapLaw):
    """This is the law of a sum of at least two dice whose faces are maps of whole numbers. Each die comes with how
    often it is rolled.
    """

    def __init__(self, dice: Sequence[tuple[Table, int]]) -> None:
        self.dice = dice

    def mean(self) -> Value:
        return reduce(add, (multiply(times, die.mean()) for die, times in self.dice), Map())

    def apply(self, row: Operation, operands: list[Law]) -> Law | None:
        """The amount under one key is an ordinary sum of numbers, so looking it up needs no table of maps."""
        if (
            row.name != "item"
            or operands[0] is not self
            or not isinstance(key := operands[1], Point)
            or key.abstract_values
        ):
            return None
        if not any(all(key.value in face for face in die.weights) for die, _ in self.dice):
            return None
        return summed((die.map(lambda face: face.get(key.value, 0)), 1, n) for die, n in self.dice)

    def only(self, keys: set[Value]) -> MapSum:
        """The result is the same sum with all but these keys left out."""

        def kept(face: Map) -> Map:
            return Map(pair for pair in face.items() if pair[0] in keys)

        return MapSum([(die.map(kept), times) for die, times in self.dice])

    @cached
    def _table(self) -> Table:
        keys = dict.fromkeys(key for die, _ in self.dice for face in die.weights for key in face)
        places, most, place = {}, {}, 1
        for key in keys:
            most[key] = sum(n * max(abs(face.get(key, 0)) for face in die.weights) for die, n in self.dice)
            places[key], place = place, place * (2 * most[key] + 1)
        total = 1
        for die, times in self.dice:
            budget().need_bits(total.bit_length() + die.total.bit_length() * times, "A probability of this sum")
            total *= die.total**times
        sums = reduce(_added, (_several(_packed(die, places), times) for die, times in self.dice))
        offset, weights = sum(most[key] * places[key] for key in keys), {}
        for own, numbers in sums.items():
            digits = [(key, places[key], 2 * most[key] + 1, most[key]) for key in own]
            for done, (number, weight) in enumerate(numbers.items()):
                weights[Map([(key, (number + offset) // at % base - m) for key, at, base, m in digits])] = weight
                if done & 1023 == 1023:
                    budget().tick()
        return Table(weights, total)


def _packed(die: Table, places: dict[Value, int]) -> Packed:
    packed: Packed = defaultdict(dict)
    for face, weight in die.weights.items():
        packed[tuple(face)][sum(x * places[key] for key, x in face.items())] = weight
    return packed


def _several(die: Packed, times: int) -> Packed:
    total = die
    for _ in range(times - 1):
        total = _added(total, die)
    return total


def _added(a: Packed, b: Packed) -> Packed:
    total: Packed = {}
    for mine, numbers in a.items():
        for theirs, others in b.items():
            into = total.setdefault(keys_of_sum(mine, theirs), defaultdict(int))
            for y, share in others.items():
                for x, weight in numbers.items():
                    into[x + y] += weight * share
                budget().tick()
                budget().safe_point(SafePoint.BETWEEN_OUTCOMES)
                budget().need_states(len(into), "This sum")
                budget().need_memory(len(into) * 4 * BYTES_PER_OUTCOME, "This sum")
    return total


def maps_summed(parts: Iterable[tuple[Law, int, Value]]) -> Law | None:
    """This is `summed` for maps. The result is `None` unless there are at least two dice and each law `adds_by_key`."""
    dice: list[tuple[Table, int]] = []
    for law, factor, times in parts:
        if type(times) is not int or not adds_by_key(law):
            return None
        if isinstance(law, MapSum) and factor == 1:
            dice += [(die, count * times) for die, count in law.dice]
        else:
            inner = law.dice if isinstance(law, MapSum) else [(law.table(), 1)]
            dice += [(die.map(partial(multiply, factor)), count * times) for die, count in inner]
    return MapSum(dice) if sum(times for _, times in dice) > 1 else None
