"""A group is some like dice, or some cards from one deck. A dealer gives it out to the faces, one face at a time."""

import math
from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from oddly.base import THRESHOLDS, budget
from oddly.maths.hypergeometric import need_room, overlaps
from oddly.maths.law import Law, Table, Weight
from oddly.values.comparisons import face_order
from oddly.values.value import Value


class DiceGroup(NamedTuple):
    law: Law
    size: Value


class CardGroup(NamedTuple):
    """This group is `size` cards. The weights of the table `law` are the numbers of each card in the deck."""

    law: Table
    size: int


Group = DiceGroup | CardGroup


def faces_of(groups: Sequence[Group]) -> tuple[Value, ...]:
    """The result has every face that the groups can show, highest first."""
    faces = dict.fromkeys(face for group in groups for face in group.law.table().weights)
    return tuple(sorted(faces, key=face_order, reverse=True))


class Dealer:
    """A dealer counts the ways in which a group can show each face, given how many of the group are still
    unassigned.
    """

    def __init__(self, group: Group, faces: Sequence[Value]) -> None:
        table = group.law.table()
        self.cards = isinstance(group, CardGroup)
        self.size: int = group.size
        self.weights = [table.weights.get(face, 0) for face in faces]
        self.onward = list(accumulate(reversed(self.weights), initial=0))[::-1]
        self.total = self.all_ways(table.total)

    def all_ways(self, total: int) -> int:
        """The result is the weight of all the ways for the group to fall, given the `total` weight of its faces."""
        if self.size > 100:  # `ways` lists a long number for each count
            budget().need_memory(total.bit_length() * self.size**2 // 8, "Going through this pool face by face")
        return math.comb(total, self.size) if self.cards else total**self.size

    def completions(self, face: int, left: int) -> Weight:
        """The result is the weight of all the ways for `left` of the group to show this face or later ones."""
        return math.comb(self.onward[face], left) if self.cards else self.onward[face] ** left

    def likeness(self, face: int) -> tuple[Weight, int]:
        """The result is the same for faces that are dealt alike. A face that must take what the later ones cannot is
        like no other.
        """
        later = self.onward[face + 1]
        return self.weights[face], min(later, self.size) if self.cards else later == 0

    def ways(self, face: int, left: int, gone: int = 0) -> list[tuple[int, Weight]]:
        """The result has each number of the group that can show this face, with the weight of choosing which do. Other
        hands hold the copies that are `gone`.
        """
        weight, later = self.weights[face], self.onward[face + 1]
        if weight == 0 or not left:
            return [(0, 1)]
        if self.cards:
            weight -= gone
            return [(k, math.comb(weight, k)) for k in range(max(0, left - later), min(left, weight) + 1)]
        if later == 0:
            return [(left, weight**left)]
        counts, choices, power = [(0, 1)], 1, 1
        for k in range(1, left + 1):
            choices, power = choices * (left - k + 1) // k, power * weight
            counts.append((k, choices * power))
        return counts


class Placer(Dealer):
    """A placer deals a large hand by choosing where the copies of each face lie, among the places of the deck that are
    still empty. However many of those are in the hand, a face has the same number of ways in all, and the last has one.
    """

    def all_ways(self, total: int) -> int:
        need_room(total, placed := total - self.weights[-1], placed)
        each = list(map(math.comb, self.onward, self.weights))
        self.rests = list(accumulate(reversed(each), mul, initial=1))[::-1]
        return self.rests[0]

    def completions(self, face: int, left: int) -> Weight:
        return self.rests[face]

    def likeness(self, face: int) -> tuple[Weight, int]:
        return self.weights[face], self.onward[face]

    def ways(self, face: int, left: int, gone: int = 0) -> list[tuple[int, Weight]]:
        return list(overlaps(self.onward[face], self.weights[face], left))[::-1]


def is_large_hand(groups: Sequence[Group]) -> bool:
    return len(groups) == 1 and isinstance(groups[0], CardGroup) and groups[0].size > THRESHOLDS.large_hand


def dealers_for(groups: Sequence[Group], faces: Sequence[Value]) -> list[Dealer]:
    """A large hand gets a placer if it outnumbers the copies of all faces but the last, which keeps weights short."""
    if is_large_hand(groups) and sum(groups[0].law.table().weights.get(x, 0) for x in faces[:-1]) < groups[0].size:
        return [Placer(groups[0], faces)]
    return [Dealer(group, faces) for group in groups]
