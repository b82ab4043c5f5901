"""A symbol touches only the questions that can read it, so every other question is answered as if there were none."""

from collections.abc import Iterable

from oddly.ir import core
from oddly.ir.graph import Graph
from oddly.ir.nodes import TOP, Const, Expr
from oddly.values.bounds import Enclosure
from oddly.values.functions import BuiltinValue
from oddly.values.value import Value, abstract_values_in


def may_hold_symbol(values: Iterable[Value]) -> bool:
    """Any abstract value but bounds or a built-in is taken to hold a symbol, as a function that mentions one does."""
    return any(not isinstance(x, Enclosure | BuiltinValue) for x in abstract_values_in(values))


def reads_symbol(graph: Graph) -> bool:
    """A graph reads a symbol if one is in it, in a function that it reaches, or in a statement behind its queries."""
    seen: set[object] = {graph}
    pending: list[Expr] = list(graph.nodes)
    while pending:
        match pending.pop():
            case Const(value=value) if may_hold_symbol([value]):
                return True
            case core.Call(function=function) | core.Reference(function=function) if function not in seen:
                seen.add(function)
                pending += [*function.graph.nodes, *(x for value in function.defaults.values() for x in value.walk())]
            case core.Query(subject=subject, model=model):
                behind = set(model.slice(name for name in subject.free if name.startswith(TOP))) - seen
                seen |= behind
                pending += [node for fragment in behind for node in fragment.graph.nodes]
    return False
