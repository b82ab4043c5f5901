"""A map that gains keys as it goes, but is only read with one default, starts with all the keys that it can get.

Nothing can tell a missing key from one that holds the default. The map then always has the same keys, so that it can be
split, shifted or treated alike as a list can.

    bag = {}; for i in 1..40 { k = d3; bag[k] = get(bag, k, 0) + d6 }; return get(bag, 1, 0)
    bag = {1: 0, 2: 0, 3: 0}; for i in 1..40 { k = d3; bag[k] = bag[k] + d6 }; return bag[1]
"""

from oddly.analysis.interpreter import ranges_of
from oddly.analysis.ranges import union
from oddly.analysis.variables import carried, pinned, writers
from oddly.ir.core import is_op, is_var
from oddly.ir.graph import Assign, Graph
from oddly.ir.nodes import Const, Expr
from oddly.optimise.reductions.edits import with_values
from oddly.values.comparisons import outcome_order
from oddly.values.value import Map


def fill_in_defaults(graph: Graph) -> Graph:
    ranges = ranges_of(graph)
    for name in sorted(carried(graph) - pinned(graph)):
        if not (held := ranges.held(name)).only("map") or held.layout:
            continue
        sets = {p: graph.code[p].value for p in writers(graph)[name] if type(graph.code[p]) is Assign}
        starts = {p: x.value for p, x in sets.items() if isinstance(x, Const) and type(x.value) is Map}
        updates = [(p, x) for p, x in sets.items() if is_op(x, "with item") and is_var(x.parts[0], name)]
        nodes = [node for place in graph.places for node in graph.code[place].value.walk()]
        defaults = [node.parts[2] for node in nodes if _has_default(node, name)]
        is_all = len(starts) + len(updates) == len(writers(graph)[name])
        if not is_all or len(updates) + len(defaults) != sum(is_var(node, name) for node in nodes):
            continue
        keys = union(ranges.at[place].of(update.parts[1]) for place, update in updates)
        listed = keys.texts if keys.only("text") else keys.listed() if keys.only("whole") else None
        if listed and len(values := {x.value for x in defaults if isinstance(x, Const)}) == 1:
            blank = [(key, *values) for key in sorted(listed, key=outcome_order)]
            filled = {p: Map([*blank, *start.items()]) for p, start in starts.items()}
            if any(len(filled[p]) > len(starts[p]) for p in starts):
                return with_values(graph, {p: Const(sets[p].span, start) for p, start in filled.items()})
    return graph


def _has_default(expr: Expr, name: str) -> bool:
    return (
        is_op(expr, "get")
        and is_var(expr.parts[0], name)
        and isinstance(expr.parts[-1], Const)
        and len(expr.parts) == 3
    )
