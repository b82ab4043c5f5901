"""An experiment is one graph that joins a question to the top-level statements behind it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from oddly.analysis.sight.outside import refuse_secrets_from_outside
from oddly.base import derived
from oddly.ir.assembler import Assembler, Label, Targets
from oddly.ir.graph import Graph, Instruction, Return
from oddly.ir.model import Fragment, Model
from oddly.ir.nodes import TOP, Expr


def experiment(fragments: Sequence[Fragment], subject: Expr) -> Graph:
    """The experiment runs these statements, and then returns the subject."""
    if not fragments:
        return Graph([Return(subject.span, subject, ())])
    assembler = Assembler()
    for fragment in fragments:
        after = Label()

        def copy(instruction: Instruction, targets: Targets, after: Label = after) -> None:
            if isinstance(instruction, Return):
                assembler.jump(after)
            else:
                assembler.copy(instruction, targets)

        assembler.splice(fragment.graph, copy)
        assembler.mark(after)
        fragment.checked = True
    assembler.emit(Return, subject.span, subject, ())
    return assembler.finish()


_graphs: Callable[[Expr], dict[Model, Graph]] = derived(lambda subject: {})


def graph_of(subject: Expr, model: Model) -> Graph:
    if model not in (graphs := _graphs(subject)):
        graph = experiment(model.slice(name for name in subject.free if name.startswith(TOP)), subject)
        refuse_secrets_from_outside(graph)
        graphs[model] = graph
    return graphs[model]
