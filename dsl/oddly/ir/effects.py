"""This module finds which functions a function can call, and what calling it can do."""

from collections.abc import Iterable

from oddly.base import derived
from oddly.ir import core
from oddly.ir.graph import Function, Graph, Reject
from oddly.ir.nodes import OBSERVES, RANDOM, TOP, Expr


def callees(graph: Graph) -> set[Function]:
    """The callees of a graph are the functions that it calls or mentions, also in its owner's defaults."""
    exprs = [
        *(graph.code[place].value for place in graph.places),
        *(graph.owner.defaults.values() if graph.owner else ()),
    ]
    return {node.function for expr in exprs for node in expr.walk() if isinstance(node, core.Call | core.Reference)}


def reached_from(functions: set[Function]) -> set[Function]:
    """The result has these functions, and all that they can lead to."""
    reached, pending = set(functions), list(functions)
    while pending:
        more = pending.pop().callees - reached
        reached |= more
        pending += more
    return reached


def calls_owner(graph: Graph, expr: Expr) -> int:
    """The result counts the calls in `expr` to the function whose graph it is part of."""
    return sum(isinstance(node, core.Call) and node.function is graph.owner for node in expr.walk())


@derived
def is_recursive(graph: Graph) -> bool:
    """A graph is recursive if it can call its owner, which after the passes it may no longer do."""
    return bool(graph.owner and graph.owner.recursive and graph.owner in reached_from(callees(graph)))


def summarise(function: Function) -> bool:
    """A function's effects and hidden variables are updated from its callees. The result says if they changed."""
    before, reached = dict(vars(function)), [function.graph.code[place] for place in function.graph.places]
    effects, free = _summary([instruction.value for instruction in reached])
    more_effects, more_free = _summary(function.defaults.values())
    function.effects = effects | (RANDOM | OBSERVES if Reject in map(type, reached) else 0)
    function.effects_as_value = function.effects | more_effects
    function.hidden = tuple(sorted(name for name in free if name.startswith(TOP)))
    function.hidden_as_value = tuple(sorted(name for name in free | more_free if name.startswith(TOP)))
    return before != vars(function)


def linked(call: core.Call) -> core.Call:
    """The result is the same call, once the function that a pass has made for it knows its callees and effects."""
    call.function.callees = callees(call.function.graph)
    summarise(call.function)
    return call


def _summary(exprs: Iterable[Expr]) -> tuple[int, frozenset[str]]:
    """The result has the `effects` and `free` of them all. It is not remembered, since callees may yet change."""
    effects, free = 0, frozenset[str]()
    for expr in exprs:
        inner_effects, inner_free = _summary(expr.parts)
        effects, free = effects | inner_effects & expr.passes | expr.own_effects(), free | expr.reads(inner_free)
    return effects, free
