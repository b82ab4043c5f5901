"""A *reading* of a card is something that a program works out from that card alone, such as its rank.

Two cards that agree in all their readings can take each other's place, so `drawing.py` counts them as one.
"""

from collections.abc import Iterator

from oddly.analysis.interpreter import Interpreter
from oddly.analysis.ranges import Range
from oddly.analysis.variables import pinned
from oddly.ir.core import is_op, same
from oddly.ir.graph import Assign, Decide, Graph, Instruction
from oddly.ir.nodes import ASKS, RANDOM, Expr, Var
from oddly.ir.rewrites import copied, substituted


class Reader:
    """A reader finds what a graph makes of a card, which may be anything in the range of the deck's `cards`."""

    def __init__(self, graph: Graph, cards: dict[str, Range]) -> None:
        self.graph, self.cards = graph, cards
        self.followed: dict[str, Expr] = {}

    def readings(self, name: str, value: Expr) -> Iterator[Expr]:
        """A variable may be given this value. Its readings are the largest expressions of it alone that cannot fail."""
        if name in pinned(self.graph) or not same(self.followed.get(name, value), value):
            yield value
        elif name not in self.followed:
            self.followed[name] = value
            for place in self.graph.places:
                if name in (instruction := self.graph.code[place]).value.free and not self.graph.is_idle(place):
                    yield from self.in_instruction(instruction, name, value)

    def in_instruction(self, instruction: Instruction, name: str, value: Expr) -> Iterator[Expr]:
        """This yields the readings of a variable in one instruction. A whole card in `seeing` is not one, since the
        parts of it that nothing else reads have no bearing on the game.
        """
        pending = [instruction.value]
        has_seeing = isinstance(instruction, Decide) and instruction.chooser.seeing
        if has_seeing and isinstance(value, Var) and is_op(instruction.value, "list"):
            pending = [instruction.value.parts[0], *_beyond_variables(instruction.value.parts[1])]
        while pending:
            if name not in (part := pending.pop()).free:
                continue
            is_alone = part.free == {name} and not part.effects & (RANDOM | ASKS)
            if is_alone and (reading := self.safely(part, name, value)):
                goes_on = part is instruction.value and type(instruction) is Assign
                yield from self.readings(min(instruction.writes), reading) if goes_on else [reading]
            elif name in part.reads(frozenset()):
                yield value
            else:
                pending += part.parts

    def safely(self, part: Expr, name: str, value: Expr) -> Expr | None:
        """The result is the part with the value in place of the variable, unless that can fail for some card."""
        part = part.parts[0] if is_op(part, "turned") else part
        reading = copied(substituted(part, name, value))
        can_fail = reading.free - self.cards.keys() or Interpreter().findings(reading, self.cards).risky
        return None if can_fail else reading


def _beyond_variables(shown: Expr) -> Iterator[Expr]:
    """This yields what a list shows, at any depth, other than whole variables."""
    if is_op(shown, "list", "listed"):
        yield from (x for part in shown.parts for x in _beyond_variables(part))
    elif not isinstance(shown, Var):
        yield shown
