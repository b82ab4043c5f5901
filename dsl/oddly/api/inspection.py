"""`oddly --show-ir`: the graphs of a program, before and after the passes."""

from collections.abc import Iterator

from oddly.api.session import Session
from oddly.base import Span
from oddly.engine.toplevel import Shown, TopLevel
from oddly.ir import core
from oddly.ir.experiments import graph_of
from oddly.ir.graph import Graph, Head
from oddly.ir.model import NO_MODEL
from oddly.ir.nodes import ASKS, shown_name
from oddly.ir.printer import printed
from oddly.passes.pipeline import stages
from oddly.syntax import tree
from oddly.syntax.quotes import quoted
from oddly.values.notation import printable
from oddly.values.value import Value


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
    pending, seen, sections = [(title, root)], {root}, []
    for title, graph in pending:
        changes = dict(stages(graph))
        after = [graph, *changes.values()][-1]
        sections.append(f"{title}\n{printed(graph)}")
        sections[-1] += f"\nafter {', '.join(changes)}\n{printed(after)}" if changes else "\nno pass changes it"
        for name, inner in (*_reached(graph), *_reached(after)):
            pending += [] if inner in seen else [(name, inner)]
            seen.add(inner)
    return "\n\n".join(sections)


def _reached(graph: Graph) -> Iterator[tuple[str, Graph]]:
    nodes = [instruction.value for instruction in graph.code]
    for node in nodes:
        match node:
            case core.Call(function=function) | core.Reference(function=function):
                yield (
                    f"def {function.name.replace(' ', '_')}({', '.join(map(shown_name, function.parameters))})",
                    function.graph,
                )
            case core.Query(kind=kind, subject=subject, model=model):
                yield f"the subject of {kind}: {_one_line(subject.span)}", graph_of(subject, model)
                continue
            case core.Played(game=game):
                yield f"the game: {_one_line(game.span)}", graph_of(game, NO_MODEL)
                continue
        nodes += node.parts


def _one_line(span: Span) -> str:
    return printable(quoted(span))
