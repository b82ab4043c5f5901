"""Deferral finds the rolls that are given a name, but need not be made until they are read.

It marks the variables that only one instruction reads before they change. Nothing else can depend on such a roll, so
making it there changes no law, and it multiplies no states in between. The engine defers only rolls that cannot fail
or be discarded, and none inside a chain, so none moves past a decision.

    a = d20; b = d20; return max(a, b)    # 400 states before the `return`, or one if `a` and `b` hold their laws
"""

from oddly.analysis.dataflow import fixpoint
from oddly.ir.graph import Assign, Graph
from oddly.ir.nodes import RANDOM


def mark_deferrable(graph: Graph) -> Graph:
    if not (once := {i.name for i in graph.code if type(i) is Assign}):
        return graph
    for place in graph.places:
        instruction = graph.code[place]
        if graph.is_idle(place):
            continue
        later = {name for target in instruction.targets for name in graph.live[target]}
        once -= instruction.value.free & (later - instruction.writes)
    # Only a variable that is given a roll, or another such variable, ever holds a law.
    sets = [(i.name, i.value) for i in graph.code if isinstance(i, Assign) and i.name in once]
    deferred = fixpoint(lambda laws: {name for name, x in sets if x.effects & RANDOM or x.free & laws}, set[str]())
    return graph.annotated(deferrable=frozenset(deferred)) if deferred else graph
