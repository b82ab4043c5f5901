"""Outcomes that are text sort by the alphabet, so the order that a table shows them in is read from the program."""

from collections.abc import Iterator

from oddly.engine.queries.answers import EndlessMap, Picture
from oddly.ir import core
from oddly.ir.graph import Graph
from oddly.ir.model import NO_MODEL
from oddly.ir.nodes import Const, Expr
from oddly.lower.experiments import graph_of
from oddly.maths.law import Table
from oddly.values.value import Map, Value

TESTS = ("==", "!=", "in")


def has_text_outcomes(value: Value) -> bool:
    """A value may have text for outcomes if it is a roll of text or of maps, or a picture or a sweep of such rolls."""
    match value:
        case Table():
            return not value.kinds.isdisjoint((str, Map))
        case Map():
            return str in map(type, value) if value.is_distribution else any(map(has_text_outcomes, value.values()))
        case EndlessMap():
            return has_text_outcomes(value.table)
    return isinstance(value, Picture) and has_text_outcomes(value.subject)


def texts_in(root: Graph) -> tuple[str, ...]:
    """The texts of a graph and of all that it leads to come in the order written. Those it only tests for are last."""
    graphs, seen = [root], {root}
    written: list[tuple[bool, int, int, Value]] = []
    sources: dict[str, int] = {}
    for graph in graphs:
        nodes: list[tuple[Expr, bool]] = [(instruction.value, False) for instruction in graph.code]
        for node, is_tested in nodes:
            if isinstance(node, Const):
                source = sources.setdefault(node.span.source.text, len(sources))
                written.append((is_tested, source, node.span.start, node.value))
            elif (inner := _graph_behind(node)) and inner not in seen:
                seen.add(inner)
                graphs.append(inner)
            nodes += [(part, is_tested or (isinstance(node, core.Op) and node.name in TESTS)) for part in node.parts]
    written.sort(key=lambda entry: entry[:3])
    return tuple(dict.fromkeys(_texts(tuple(entry[3] for entry in written), set())))


def _graph_behind(node: Expr) -> Graph | None:
    match node:
        case core.Call(function=function) | core.Reference(function=function):
            return function.graph
        case core.Query(subject=subject, model=model):
            return graph_of(subject, model)
        case core.Played(game=game):
            return graph_of(game, NO_MODEL)
    return None


def _texts(value: Value, seen: set[int]) -> Iterator[str]:
    if type(value) is str:
        yield value
    elif isinstance(value, tuple | Map) and id(value) not in seen:
        seen.add(id(value))
        for item in (*value, *value.values()) if isinstance(value, Map) else value:
            yield from _texts(item, seen)
