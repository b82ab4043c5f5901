"""Working keeps the form of its question, so this tells a program that has 0.25 in it from one that has 1/4.

Both are one number, but a decimal is lowered to a constant, and a fraction to a division.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from oddly.ir import core
from oddly.ir.effects import reached_from
from oddly.ir.graph import Graph
from oddly.ir.nodes import Const, Expr
from oddly.lower.names import Known, Names
from oddly.values.value import Map, Value

FIRST_ITEMS = 12  # of a list or a map, which every statement that reads it has to look through


def has_decimals(graph: Graph, names: Names) -> bool:
    """A graph has decimals if it, or a function that it calls, has one written out or reads one from a variable."""
    return any(_is_decimal(node, names) for node in _nodes(graph))


def uncancelled(graph: Graph) -> dict[Value, int]:
    """A chance that is written as 30/40 is mapped to that denominator, and so is its opposite."""
    totals: dict[Value, int] = {}
    for node in _nodes(graph):
        match node:
            case core.Op(name="/", operands=(Const(value=int(top)), Const(value=int(total)))) if 0 < top < total:
                chance = Fraction(top, total)
                totals |= dict.fromkeys([chance, 1 - chance] * (chance.denominator < total), total)
    return totals


def _nodes(graph: Graph) -> Iterator[Expr]:
    functions = reached_from({node.function for node in graph.nodes if isinstance(node, core.Call)})
    return (node for own in (graph, *(x.graph for x in functions)) for node in own.nodes)


def _is_decimal(node: Expr, names: Names) -> bool:
    if not isinstance(node, Const):
        return isinstance(node, core.Query) and node.kind == "read_csv"
    variable = names.variables.get(node.name or "")
    return (variable.in_decimals if isinstance(variable, Known) else not node.name) and holds_fraction(node.value)


def holds_fraction(value: Value) -> bool:
    """A value holds a fraction if it is one, or has one among its first items."""
    if type(value) in (tuple, Map):
        items = value if type(value) is tuple else value.pairs.values()
        return any(map(holds_fraction, islice(items, FIRST_ITEMS)))
    return type(value) is Fraction
