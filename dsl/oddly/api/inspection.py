"""`oddly --show-ir` prints the graphs of a program, before and after the passes, and the plans that it follows.

A plan depends on the values that reach a loop, so the only way to know it is to run the program. Each result is
therefore run for a little while with a journal, and its value is thrown away.
"""

import textwrap
import time
from collections.abc import Callable, Hashable, Iterator
from functools import partial

from oddly.api.session import Session
from oddly.base import RUNNING, Budget, OddlyError, Span, budget, setting
from oddly.engine.graphs import law_of_graph
from oddly.engine.journal import JOURNAL, JournalEntry
from oddly.engine.queries.outcomes import certain, outcome_of
from oddly.engine.run import CURRENT, current
from oddly.engine.toplevel import Shown, TopLevel
from oddly.ir import core
from oddly.ir.graph import Graph, Head
from oddly.ir.model import NO_MODEL
from oddly.ir.nodes import ASKS, shown_name
from oddly.ir.printer import printed
from oddly.lower.experiments import graph_of
from oddly.optimise.passes.pipeline import stages
from oddly.syntax import tree
from oddly.syntax.quotes import quoted
from oddly.values.notation import printable
from oddly.values.value import Value

MOST_WORK, MOST_SECONDS = 100_000, 5  # work on large numbers and arrays is hardly counted, so there is a clock too


class Trial(Budget):
    """A trial has the limits of the budget around it, so that it makes the same choices, but is soon cancelled."""

    def __init__(self, outer: Budget) -> None:
        super().__init__(outer.limits)
        self.outer, self.end = outer, time.monotonic() + MOST_SECONDS

    def need_to_go_on(self) -> None:
        self.outer.need_to_go_on()
        self.cancelled |= self.work > MOST_WORK or time.monotonic() > self.end
        super().need_to_go_on()

    def need_seconds(self, estimate: float, what: str) -> None:
        self.cancelled |= estimate > MOST_SECONDS
        super().need_seconds(estimate, what)


class Lister(TopLevel):
    """A lister works out known values as usual, since later statements are lowered with them, but shows no result."""

    def show(self, node: tree.Expression, label: Span | None = None, *, prints: bool = False) -> None:
        expr, model = self.lower(node), self.names.model
        self.add(node.span, graph_of(expr, model), partial(outcome_of, expr, model, {}))

    def run_now(self, span: Span, graph: Graph) -> Value:
        if any(instruction.value.effects & ASKS or isinstance(instruction, Head) for instruction in graph.code):
            self.add(span, graph, lambda: certain(law_of_graph(graph, {})))
        return super().run_now(span, graph)

    def add(self, span: Span, graph: Graph, attempt: Callable[[], Value]) -> None:
        if not self.using:
            text = listing(_one_line(span), graph) + plans_of(partial(self.by_cases, graph, attempt))
            self.report(Shown(span, text, "value", None))


class Listing(Session):
    """The results of this session are listings, in place of values."""

    _top_level = Lister


def listing(title: str, root: Graph) -> str:
    """The result shows this graph, and those of the functions and queries that it leads to."""
    pending, seen, sections = [(title, root)], {root}, []
    for title, graph in pending:
        changes = dict(stages(graph))
        after = [graph, *changes.values()][-1]
        sections.append(f"{title}\n{printed(graph)}")
        sections[-1] += f"\nafter {', '.join(changes)}\n{printed(after)}" if changes else "\nno pass changes it"
        for inner_title, inner in (*_reached(graph), *_reached(after)):
            pending += [] if inner in seen else [(inner_title, inner)]
            seen.add(inner)
    return "\n\n".join(sections)


def plans_of(attempt: Callable[[], Value]) -> str:
    """The result lists the plans that a trial of the attempt follows, in order. It is empty if there are none."""
    journal, run, trial, ending = dict[Hashable, JournalEntry](), current(), Trial(budget()), []
    try:
        with setting(JOURNAL, journal), setting(RUNNING, trial), setting(CURRENT, run.afresh()):
            attempt()
    except OddlyError:
        budget().need_to_go_on()
        ending = ["and perhaps more: the run was cut short" if trial.cancelled else "and then it stops with an error"]
    lines = dict.fromkeys([*(plan.described() for plan in journal.values()), *ending])
    return "\n\nplan\n" + textwrap.indent("\n".join(lines), "  ") if journal else ""


def _reached(graph: Graph) -> Iterator[tuple[str, Graph]]:
    nodes = [instruction.value for instruction in graph.code]
    for node in nodes:
        match node:
            case core.Call(function=function) | core.Reference(function=function):
                parameters = ", ".join(map(shown_name, function.parameters))
                yield f"def {function.name.replace(' ', '_')}({parameters})", function.graph
            case core.Query(kind=kind, subject=subject, model=model):
                yield f"the subject of {kind}: {_one_line(subject.span)}", graph_of(subject, model)
                continue
            case core.Played(game=game):
                yield f"the game: {_one_line(game.span)}", graph_of(game, NO_MODEL)
                continue
        nodes += node.parts


def _one_line(span: Span) -> str:
    return printable(quoted(span))
