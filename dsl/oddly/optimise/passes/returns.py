"""This pass has what is returned after a loop worked out before the `return`, one field at a time.

Only names are added, and the order stays. Whatever reads no running total can then be done in bulk with the loop, so
that a million ways out become a few.

    return {winner: index(coins, max(coins)), turns: turns}
    #1 = index(coins, max(coins)); return {winner: #1, turns: turns}
"""

from __future__ import annotations

from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import is_op
from oddly.ir.effects import calls_owner
from oddly.ir.graph import Graph, Head, Instruction, Return
from oddly.ir.nodes import Const, Var, rebuilt
from oddly.ir.rewrites import with_instructions


def name_results(graph: Graph) -> Graph:
    after = graph.reachable([place for place, instruction in enumerate(graph.code) if isinstance(instruction, Head)])
    returns = {graph.code[place] for place in after if isinstance(graph.code[place], Return)}
    returns = {old for old in returns if not isinstance(old.value, Const | Var)}

    def emit(assembler: Assembler, old: Instruction, targets: Targets) -> None:
        if old in returns and is_op(old.value, "list", "map"):
            assembler.copy(old, targets, rebuilt(old.value, assembler.simple))
        elif old in returns and not calls_owner(graph, old.value):
            assembler.copy(old, targets, assembler.simple(old.value))
        else:
            assembler.copy(old, targets)

    return with_instructions(graph, emit) if returns else graph
