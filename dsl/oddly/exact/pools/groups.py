"""A group is some like dice, or some cards from one deck. A dealer gives it out to the faces, one face at a time."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from oddly.base import budget
from oddly.exact.law import Law, Table, Weight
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
        bits = table.total.bit_length() * self.size
        if self.size > 100:  # `ways` lists a long number for each count
            budget().need_memory(bits * self.size // 8, "Going through this pool face by face")
        self.total = math.comb(table.total, self.size) if self.cards else table.total**self.size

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
