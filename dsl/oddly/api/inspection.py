"""`oddly --show-ir`: the graphs of a program, before and after the passes."""

from collections.abc import Iterator
from typing import NamedTuple

from oddly.api.session import Session
from oddly.base import Span
from oddly.engine.queries.dispatch import WANTED
from oddly.engine.toplevel import Shown, TopLevel
from oddly.ir import core
from oddly.ir.experiments import graph_of
from oddly.ir.graph import Graph, Head
from oddly.ir.model import NO_MODEL
from oddly.ir.nodes import ASKS, TOP, shown_name
from oddly.ir.printer import printed
from oddly.optimise.passes.pipeline import stages
from oddly.syntax import tree
from oddly.syntax.quotes import quoted
from oddly.values.notation import printable
from oddly.values.value import Value


class Section(NamedTuple):
    """If something is `wanted` of the graph, it is an experiment that may be reduced."""

    title: str
    graph: Graph
    wanted: str | None


class Lister(TopLevel):
    """It works out known values as usual, since later statements are lowered with them, but no result."""

    def show(self, node: tree.Expression) -> None:
        self.add(node.span, graph_of(self.lower(node), self.names.model))

    def run_now(self, span: Span, graph: Graph) -> Value:
        if any(instruction.value.effects & ASKS or isinstance(instruction, Head) for instruction in graph.code):
            self.add(span, graph)
        return super().run_now(span, graph)

    def add(self, span: Span, graph: Graph) -> None:
        if not self.using:
            self.results.append(Shown(span, listing(_one_line(span), graph), "value", None))


class Listing(Session):
    """A session whose results are listings."""

    _top_level = Lister


def listing(title: str, root: Graph) -> str:
    """Of this graph, and of the functions and queries that it leads to."""
    pending, seen, sections = [Section(title, root, "law")], {root}, []
    for title, graph, wanted in pending:
        changes = dict(stages(graph))
        after = [graph, *changes.values()][-1]
        sections.append(f"{title}\n{printed(graph)}")
        sections[-1] += f"\nafter {', '.join(changes)}\n{printed(after)}" if changes else "\nno pass changes it"
        sections[-1] += _reduced(graph, wanted) if wanted else ""
        for inner in (*_reached(graph), *_reached(after)):
            pending += [] if inner.graph in seen else [inner]
            seen.add(inner.graph)
    return "\n\n".join(sections)


def _reduced(graph: Graph, wanted: str) -> str:
    from oddly.optimise.reductions.plans import plan_for

    arguments = [name for name in graph.live[graph.start] if not name.startswith(TOP)]
    if arguments or not (plan := plan_for(graph, {}, wanted)) or not plan.steps:
        return ""
    steps, first = ", ".join(plan.steps), next(plan.parts())[1] if plan.parts else plan
    return f"\nif that is heavy, after {steps}{' (one of its parts)' * bool(plan.parts)}\n{printed(first.graph)}"


def _reached(graph: Graph) -> Iterator[Section]:
    nodes = [instruction.value for instruction in graph.code]
    for node in nodes:
        match node:
            case core.Call(function=function) | core.Reference(function=function):
                parameters = ", ".join(map(shown_name, function.parameters))
                yield Section(f"def {function.name.replace(' ', '_')}({parameters})", function.graph, None)
            case core.Query(kind=kind, subject=subject, model=model):
                title = f"the subject of {kind}: {_one_line(subject.span)}"
                yield Section(title, graph_of(subject, model), WANTED.get(kind))
                continue
            case core.Played(game=game):
                yield Section(f"the game: {_one_line(game.span)}", graph_of(game, NO_MODEL), None)
                continue
        nodes += node.parts


def _one_line(span: Span) -> str:
    return printable(quoted(span))
