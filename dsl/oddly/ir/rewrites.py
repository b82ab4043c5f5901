"""These functions do the walking for a pass that makes one graph, or one expression, from another."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from oddly.ir import core
from oddly.ir.assembler import Assembler, Assignments, Targets
from oddly.ir.graph import Graph, Instruction
from oddly.ir.nodes import Expr, Var, rebuilt


def with_expressions(graph: Graph, rule: Callable[[Expr], Expr | None]) -> Graph:
    """The `rule` is tried on each expression, outermost first. If it changes none, the graph is returned.

    The subject of a query is left alone, since it goes through the passes as an experiment of its own. Other sealed
    forms are entered. A pool takes the dice of a member that is a `Roll`, so a rule must not turn a `Roll` into another
    form, or another form into a `Roll`.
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
    """Each instruction is given to `emit` with the labels of its targets. `Assembler.copy` keeps it as is.

    The `first` assignments come before them all.
    """
    assembler = Assembler()
    assembler.assign_all(first)
    assembler.splice(graph, partial(emit, assembler))
    return assembler.finish(graph.owner)


def is_sealed(expr: Expr) -> bool:
    """A sealed form looks at how its parts are written, or keeps them for later, so reductions leave those alone."""
    if isinstance(expr, core.Pooled):
        return not all(isinstance(member, core.Roll | core.Draw | core.Repeat) for member in expr.members)
    return isinstance(expr, core.Query | core.Played | core.LongRun | core.Recipe | core.CallValue)


def unsealed_parts(expr: Expr) -> Iterator[Expr]:
    """The result has the expression and all its parts, outermost first, but nothing inside a sealed form."""
    yield expr
    for part in () if is_sealed(expr) else expr.parts:
        yield from unsealed_parts(part)


def rewritten(expr: Expr, rule: Callable[[Expr], Expr | None]) -> Expr:
    """Each outermost part for which `rule` has a replacement is replaced, except inside a sealed form."""
    return rule(expr) or (expr if is_sealed(expr) else rebuilt(expr, lambda part: rewritten(part, rule)))


def copied(expr: Expr) -> Expr:
    """Every node is copied, since analyses keep their findings by node, and two copies of a roll are two rolls."""
    return expr if is_sealed(expr) else replace(rebuilt(expr, copied))


def renamed(expr: Expr, rename: Callable[[str], str], known: dict[str, Expr]) -> Expr:
    """The variables are renamed, except that the `known` parameters are replaced by their arguments."""
    if isinstance(expr, core.Mention | Var) and expr.name in known:
        argument = known[expr.name]
        return argument.body if isinstance(expr, core.Mention) and isinstance(argument, core.Recipe) else argument
    expr = rebuilt(expr, lambda part: renamed(part, rename, known))
    return (
        replace(expr, name=rename(expr.name)) if isinstance(expr, Var | core.Mention | core.Let | core.Each) else expr
    )


def substituted(expr: Expr, name: str, value: Expr) -> Expr:
    return rewritten(expr, lambda node: value if isinstance(node, Var) and node.name == name else None)
