"""A variable is rolled if its value depends on a roll, either directly or through a branch that does."""

from collections.abc import Iterable

from oddly.analysis.dataflow import Dataflow
from oddly.ir import core
from oddly.ir.graph import Assign, Graph
from oddly.ir.nodes import RANDOM, Expr, is_chancy


def is_rolled(expr: Expr, rolled: frozenset[str]) -> bool:
    return bool(is_chancy(expr) or expr.free & rolled or mentions_dice(expr))


def mentions_dice(expr: Expr) -> bool:
    """An expression mentions dice if it rolls a `Dice` parameter anywhere but in a query."""
    if not expr.effects & RANDOM and not isinstance(expr, core.Recipe):
        return False
    return isinstance(expr, core.Mention) or any(map(mentions_dice, expr.parts))


class RolledVariables(Dataflow[frozenset[str]]):
    """A fact names the variables that are rolled. It also has `?n` once the branch at place n has depended on a
    roll.
    """

    def transfer(self, place: int, rolled: frozenset[str]) -> Iterable[tuple[int, frozenset[str]]]:
        instruction = self.graph.code[place]
        if len(instruction.targets) > 1 and is_rolled(instruction.value, rolled):
            rolled |= {f"?{place}"}
        if isinstance(instruction, Assign):
            is_guarded = any(f"?{guard}" in rolled for guard in self.graph.guards[place])
            depends = is_guarded or is_rolled(instruction.value, rolled)
            rolled = rolled | {instruction.name} if depends else rolled - {instruction.name}
        return [(target, rolled) for target in instruction.targets]

    def join(self, a: frozenset[str], b: frozenset[str]) -> frozenset[str]:
        return a | b


def rolled_variables(graph: Graph, parameters: frozenset[str] = frozenset()) -> dict[int, frozenset[str]]:
    """The result has the rolled variables before each instruction of a graph as lowered, given its rolled
    parameters.
    """
    return RolledVariables(graph).solve({graph.start: parameters})
