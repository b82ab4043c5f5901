"""A move that is compared with a roll that came before it may be meant as a guess at that roll.

A roll that the options are made of is evidently meant to be seen, and so is a variable that the program goes on to
change, such as a pile that only starts at a rolled size.

A roll that one player has in their `seeing` may likewise be meant for that player alone.
"""

from collections.abc import Iterable
from itertools import permutations
from typing import NamedTuple

from oddly.analysis.dataflow import Dataflow
from oddly.analysis.sight.doubts import refuse_in_doubt
from oddly.ir import core
from oddly.ir.graph import Assign, Decide, Graph
from oddly.ir.nodes import ROLLS, Expr, Var, shown_name
from oddly.ir.rewrites import unsealed_parts


class Origin(NamedTuple):
    """A value may be the move that was made at any of the decisions `moves`. If it is sure to be a roll, then
    `shown_at` has the decisions that have seen it unasked, and `listed_by` the last player to have it in `seeing`.
    """

    moves: frozenset[int] = frozenset()
    is_roll: bool = False
    shown_at: frozenset[int] = frozenset()
    listed_by: frozenset[int] = frozenset()

    def either(self, other: "Origin") -> "Origin":
        if not (self.is_roll and other.is_roll):
            return Origin(self.moves | other.moves)
        return Origin(frozenset(), True, self.shown_at | other.shown_at, self.listed_by | other.listed_by)


Origins = dict[str, Origin]


class Guesses(Dataflow[Origins]):
    """A fact has the origin of each live variable."""

    def transfer(self, place: int, origins: Origins) -> Iterable[tuple[int, Origins]]:
        instruction, after = self.graph.code[place], dict(origins)
        if isinstance(instruction, Decide) and instruction.chooser.seeing is None:
            for name, origin in origins.items():
                if origin.is_roll and name not in instruction.value.free:
                    after[name] = origin._replace(shown_at=origin.shown_at | {place})
            after[instruction.name] = Origin(frozenset([place]))
        elif isinstance(instruction, Decide):
            for name in instruction.value.parts[1].free if instruction.chooser.seeing else ():
                if origins[name].is_roll:
                    after[name] = origins[name]._replace(listed_by=frozenset([instruction.chooser.owner]))
            after[instruction.name] = Origin()
        elif isinstance(instruction, Assign):
            is_afresh = type(instruction) is Assign and instruction.name not in instruction.value.free
            after[instruction.name] = _origin_of(instruction.value, origins) if is_afresh else Origin()
        return [(to, {name: after.get(name, Origin()) for name in self.graph.live[to]}) for to in instruction.targets]

    def join(self, a: Origins, b: Origins) -> Origins:
        return {name: origin.either(b[name]) for name, origin in a.items()}


def _origin_of(expr: Expr, origins: Origins) -> Origin:
    if isinstance(expr, Var):
        return origins.get(expr.name, Origin())
    if isinstance(expr, core.If):
        return _origin_of(expr.then, origins).either(_origin_of(expr.otherwise, origins))
    if core.is_op(expr, "item", "unpack") and not expr.effects & ROLLS:  # as for one of two moves made at once
        return Origin(_origin_of(expr.parts[0], origins).moves)
    return Origin(is_roll=bool(expr.effects & ROLLS))


def refuse_guesses(graph: Graph) -> None:
    start = dict.fromkeys(graph.live[graph.start], Origin())
    for place, origins in Guesses(graph).solve({graph.start: start}).items():
        parts = unsealed_parts(graph.code[place].value)
        for relation in (part for part in parts if isinstance(part, core.Op) and part.operation.mirror):
            for move, roll in permutations(relation.parts):
                for guess in sorted(_origin_of(move, origins).moves & _origin_of(roll, origins).shown_at):
                    what = f"the roll `{roll.span.text}`, which line {relation.span.line} compares with their move"
                    refuse_in_doubt(graph, guess, what, roll.free)
        if (decision := graph.decisions.get(place)) and decision.chooser.seeing is None:
            for name in sorted(origins.keys() - decision.value.free):
                if origins[name].listed_by - {decision.chooser.owner}:
                    what = f"the roll `{shown_name(name)}`, which the other has been shown"
                    refuse_in_doubt(graph, place, what, [name])
