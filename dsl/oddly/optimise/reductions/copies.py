"""Copy propagation gives one name to a value that passes through several, so that an update looks like one.

Two variables, one copied from the other, are *coalesced* unless one is set while the other is still to be read. A
variable that one later instruction alone reads is replaced there by its value. That value moves only if it is safe, or
if nothing that could tell comes in between.

    #1 = xs[i] + 1; ys = xs; ys[i] = #1; xs = ys
    xs[i] = xs[i] + 1
"""

from collections import defaultdict

from oddly.analysis.interpreter import ranges_of
from oddly.analysis.variables import pinned
from oddly.ir import core
from oddly.ir.graph import Assign, Branch, Graph, Head, Return, is_copy
from oddly.ir.nodes import RANDOM, Expr, Var, fresh, shown_name
from oddly.ir.rewrites import substituted
from oddly.optimise.reductions.edits import with_names, with_values


def coalesce(graph: Graph) -> Graph:
    rivals, copies = defaultdict[str, set[str]](set), []
    counters = {name for instruction in graph.code if isinstance(instruction, Head) for name in instruction.value.free}
    for place in graph.places:
        if isinstance(instruction := graph.code[place], Assign):
            source = instruction.value.free if is_copy(instruction) else frozenset()
            for other in set(graph.live[instruction.targets[0]]) - source - {instruction.name}:
                rivals[other].add(instruction.name)
                rivals[instruction.name].add(other)
            if source and not graph.is_idle(place):
                copies.append((instruction.name, *source))
    groups = {name: {name} for pair in copies for name in pair}
    for a, b in copies:
        apart = pinned(graph).union(counters, *[rivals[name] for name in groups[a]])
        if groups[a] is not groups[b] and apart.isdisjoint(groups[a] | groups[b]):
            groups |= dict.fromkeys(both := groups[a] | groups[b], both)
    names = {name: min(group, key=lambda x: (not shown_name(x), x)) for name, group in groups.items() if len(group) > 1}
    return with_names(graph, names) if names else graph


def substitute(graph: Graph) -> Graph:
    ranges, values, gone = ranges_of(graph), dict[int, Expr](), set[int]()
    for place in graph.places:
        old = graph.code[place]
        if type(old) is not Assign or old.name in pinned(graph) or place in values or place not in ranges.before:
            continue
        rolls = bool(old.value.effects & RANDOM)
        movable = ranges.is_safe(place) and (not rolls or _is_comprehension(old.value))
        if (reader := _only_reader(graph, place, movable)) is None:
            continue
        value = values.get(reader, graph.code[reader].value)
        if (
            _fits(old, value)
            if movable and not rolls
            else (movable or ranges.is_safe(reader)) and _comes_first(old, value)
        ):
            values[reader] = substituted(value, old.name, old.value)
            gone.add(place)
        elif movable and core.is_op(old.value, "sorted") and type(graph.code[reader]) is Return:
            # A ranking is then never a value of its own, of which every outcome would have to be listed.
            name = fresh(shown_name(old.name))
            values[reader] = core.Let(old.span, name, old.value, substituted(value, old.name, Var(old.span, name)))
            gone.add(place)

    return with_values(graph, values, skips=dict.fromkeys(gone, 0)) if gone else graph


def _only_reader(graph: Graph, place: int, movable: bool) -> int | None:
    """The result is the assignment's only reader, if that follows in a straight line before its inputs change."""
    old = graph.code[place]
    assert isinstance(old, Assign)
    while (place := graph.code[place].targets[0]) not in graph.joins:
        later = graph.code[place]
        written = later.name if isinstance(later, Assign) else None
        if old.name in later.value.free:
            last = written == old.name or not any(old.name in graph.live[target] for target in later.targets)
            return place if last and type(later) in (Assign, Branch, Return) and not graph.is_idle(place) else None
        if type(later) is not Assign or not movable or written in (old.name, *old.value.free):
            break
    return None


def _fits(old: Assign, reader: Expr) -> bool:
    """A value fits into its reader if it would be evaluated no more often there than before, or costs nothing."""
    slight = not old.value.parts or (core.is_op(old.value, "+", "-") and not any(x.parts for x in old.value.parts))
    repeated = any(old.name in node.body.free for node in reader.walk() if isinstance(node, core.Each | core.Repeat))
    return slight or (not repeated and sum(isinstance(x, Var) and x.name == old.name for x in reader.walk()) == 1)


def _is_comprehension(expr: Expr) -> bool:
    return isinstance(expr, core.Repeat) or (isinstance(expr, core.Each) and expr.gather in ("items", "lists"))


def _comes_first(old: Assign, reader: Expr) -> bool:
    """The reader is certain to evaluate the variable just once.

    A roll only goes into an update of an item, and a list of rolls into what goes through it or measures it.
    """
    if isinstance(reader, Var):
        return True
    readers = [part for part in reader.parts if old.name in part.free]
    if len(readers) != 1 or not (
        isinstance(reader, core.Op) or (isinstance(reader, core.Each) and readers[0] is reader.items)
    ):
        return False
    if _is_comprehension(old.value) and old.value.effects & RANDOM:
        takes_it = isinstance(reader, core.Each) or core.is_op(reader, "len")
        return (takes_it or not isinstance(readers[0], Var)) and _comes_first(old, readers[0])
    into_item = (
        core.is_op(reader, "with item") and readers[0] is reader.parts[2] and old.value.free & reader.parts[0].free
    )
    return bool(into_item or not old.value.effects & RANDOM) and _comes_first(old, readers[0])
