"""The two ways in which a pass makes one graph from another."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from oddly.ir.assembler import Assembler, Assignments, Targets
from oddly.ir.core import Query
from oddly.ir.graph import Graph, Instruction
from oddly.ir.nodes import Expr, rebuilt


def with_expressions(graph: Graph, rule: Callable[[Expr], Expr | None]) -> Graph:
    """With `rule` tried on each expression, outermost first. Where it gives `None` throughout, it is the same graph.

    The subject of a query is left alone: it goes through the passes as an experiment of its own.
    """

    def visit(expr: Expr) -> Expr:
        expr = rule(expr) or expr
        return rebuilt(expr, visit) if expr.parts and not isinstance(expr, Query) else expr

    if not any(map(rule, graph.nodes)):
        return graph
    code = [old if (new := visit(old.value)) is old.value else replace(old, value=new) for old in graph.code]
    return graph if code == graph.code else Graph(code, graph.start, owner=graph.owner)


def with_instructions(
    graph: Graph, emit: Callable[[Assembler, Instruction, Targets], object], first: Assignments = ()
) -> Graph:
    """`emit` gets each instruction with the labels of its targets. `Assembler.copy` keeps it as it is.

    The `first` assignments come before them all.
    """
    assembler = Assembler()
    assembler.assign_all(first)
    assembler.splice(graph, partial(emit, assembler))
    return assembler.finish(graph.owner)
