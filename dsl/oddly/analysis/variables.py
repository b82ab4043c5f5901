"""These functions say where a graph's variables are set, which of them are state, and which must be left alone."""

from oddly.base import derived
from oddly.ir import core
from oddly.ir.graph import Assign, Graph
from oddly.ir.loops import random_loops
from oddly.ir.nodes import Var
from oddly.ir.rewrites import is_sealed, unsealed_parts


@derived
def writers(graph: Graph) -> dict[str, list[int]]:
    """The result lists the places that set each variable."""
    places: dict[str, list[int]] = {}
    for place in graph.places:
        if isinstance(instruction := graph.code[place], Assign):
            places.setdefault(instruction.name, []).append(place)
    return places


@derived
def pinned(graph: Graph) -> frozenset[str]:
    """A pinned variable must keep its name and value, since it is given from outside, read out of sight or shown."""
    names = set(graph.live[graph.start]).union(*(decision.chooser.pins for decision in graph.decisions.values()))
    for node in (node for place in graph.places for node in unsealed_parts(graph.code[place].value)):
        if is_sealed(node) or isinstance(node, core.Mention | core.Reference):
            names |= node.free
        elif isinstance(node, Var) and node.unsure:
            names.add(node.name)
        elif isinstance(node, core.Call):
            names.update(node.function.hidden)
    return frozenset(names)


@derived
def carried(graph: Graph) -> frozenset[str]:
    """A carried variable is one that a random loop both changes and takes into its next round."""
    return frozenset(name for loop in random_loops(graph) for name in loop.carried)
