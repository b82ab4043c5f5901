"""A loop that only compares the items of a roll with numbers need not read those items.

A roll is sorted, so its third highest die is 8 or more just when three dice or more are. Comparing every item with 8 is
therefore one question, of how many are that high. An item that has any other use is read, by more such questions.
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from oddly.anydice import tree
from oddly.anydice.sequences import Items, JoinedSequence, PoolRoll, listed
from oddly.anydice.values import Value
from oddly.values.comparisons import MIRRORED


@dataclass(slots=True, unsafe_hash=True)
class UnreadItem:
    """This is the item of a roll at one `place`, counting from 0, before it has been read."""

    roll: PoolRoll
    place: int

    def reaches(self, number: int) -> bool:
        return self.is_among(self.roll.total(0, self.roll.size, operator.ge, number))

    def is_among(self, highest: int) -> bool:
        return (self.place if self.roll.highest_first else self.roll.size - 1 - self.place) < highest

    def stand_in(self, comparison: str, number: int) -> int:
        """The result is a number that compares with `number` just as this item does."""
        if comparison not in (">", "<=") and not self.reaches(number):
            return number - 1
        return number + 1 if comparison not in ("<", ">=") and self.reaches(number + 1) else number

    def read(self) -> int:
        """The result is the item's face. The faces that it can still have are tried from the start of the roll, where
        the loop has been already.
        """
        faces, roll = self.roll.case.pool.faces, self.roll
        high, low = faces[0], faces[-1]
        for (start, stop, score, number), count in roll.case.answers.items():
            if score is operator.ge and stop - start == roll.size:
                high, low = (high, max(low, number)) if self.is_among(count) else (min(high, number - 1), low)
        left: list[int] = [face for face in faces if low <= face <= high]
        if roll.highest_first:
            return next((face for face in left[:-1] if self.reaches(face)), left[-1])
        return next((face for face in left[:0:-1] if not self.reaches(face + 1)), left[0])


def compared(comparison: str, a: Value, b: Value) -> tuple[Value, Value]:
    """The result is two operands that compare as `a` and `b` do, and are not unread items."""
    if type(b) is int:
        return a.stand_in(comparison, b), b
    if type(a) is int:
        return a, b.stand_in(MIRRORED[comparison], a)
    return a.read() if type(a) is UnreadItem else a, b.read() if type(b) is UnreadItem else b


def unread(items: Items) -> Sequence[int | UnreadItem]:
    if type(items) is JoinedSequence:
        return [item for part in items.parts for item in unread(part)]
    return [UnreadItem(items, place) for place in range(items.size)] if type(items) is PoolRoll else listed(items)


class Loops(NamedTuple):
    """This describes the loops of one function. Its `counters` go through all the places of something, and its
    `holders` are given unread items.
    """

    counters: frozenset[str] = frozenset()
    holders: frozenset[str] = frozenset()

    @staticmethod
    def of(body: tree.Block) -> "Loops":
        nodes = list(tree.walk(body))
        loops = [node for node in nodes if type(node) is tree.Loop]
        assignments = [node for node in nodes if type(node) is tree.Assign]
        lengths = {node.name for node in assignments if _has_length(node.value, set())}
        counting = Loops(frozenset(loop.name for loop in loops if _has_length(loop.over, lengths)))
        taken = {node.name for node in assignments if counting.takes_item(node.value)}
        operands = [x for node in nodes if type(node) is tree.Infix and node.operator in MIRRORED for x in node]
        compared = frozenset(operand.name for operand in operands if type(operand) is tree.Variable)
        return counting._replace(holders=compared & {*taken, *(loop.name for loop in loops)})

    def takes_item(self, node: tree.Expression) -> bool:
        match node:
            case tree.Infix(_, "@", tree.Variable(_, position)):
                return position in self.counters
        return False


def _has_length(expression: tree.Expression, lengths: set[str]) -> bool:
    """The result says whether the expression has a `#` in it, or one of the variables in `lengths`."""
    return any(
        node.operator == "#" if type(node) is tree.Prefix else type(node) is tree.Variable and node.name in lengths
        for node in tree.walk(expression)
    )
