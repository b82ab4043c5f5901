"""The two ways in which a pass makes one graph from another."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from oddly.ir import core
from oddly.ir.assembler import Assembler, Assignments, Targets
from oddly.ir.graph import Graph, Instruction
from oddly.ir.nodes import Expr, Var, rebuilt


def with_expressions(graph: Graph, rule: Callable[[Expr], Expr | None]) -> Graph:
    """With `rule` tried on each expression, outermost first. Where it gives `None` throughout, it is the same graph.

    The subject of a query is left alone: it goes through the passes as an experiment of its own.
    """

    def visit(expr: Expr) -> Expr:
        expr = rule(expr) or expr
        return rebuilt(expr, visit) if expr.parts and not isinstance(expr, core.Query) else expr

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


def is_sealed(expr: Expr) -> bool:
    """Whether it looks at how its parts are written, or keeps them for later, so that they must stay as they are."""
    if isinstance(expr, core.Pooled):
        return not all(isinstance(member, core.Roll | core.Draw | core.Repeat) for member in expr.members)
    return isinstance(expr, core.Query | core.Played | core.LongRun | core.Recipe | core.CallValue)


def unsealed_parts(expr: Expr) -> Iterator[Expr]:
    """Outermost first, and not inside what is sealed."""
    yield expr
    for part in () if is_sealed(expr) else expr.parts:
        yield from unsealed_parts(part)


def rewritten(expr: Expr, rule: Callable[[Expr], Expr | None]) -> Expr:
    """With the outermost parts that `rule` has something for replaced by it."""
    return rule(expr) or (expr if is_sealed(expr) else rebuilt(expr, lambda part: rewritten(part, rule)))


def substituted(expr: Expr, name: str, value: Expr) -> Expr:
    return rewritten(expr, lambda node: value if isinstance(node, Var) and node.name == name else None)
