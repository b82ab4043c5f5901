"""The linter applies the rules to each top-level statement, and to the person's functions that it reaches.

A function is read in two ways: once by itself, with nothing known of its parameters, and once for each statement that
calls it, with the ranges of all the arguments that the statement leads to.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from oddly.analysis.interpreter import Ranges, TooLong
from oddly.analysis.ranges import ANY, Range
from oddly.analysis.rolled import is_rolled, rolled_variables
from oddly.analysis.survey import Survey
from oddly.base import Span
from oddly.ir import core
from oddly.ir.graph import Branch, Fail, Function, Graph
from oddly.ir.model import Model
from oddly.ir.nodes import Expr
from oddly.lint import columns, draws, equality, faces, handfuls, readings
from oddly.lint.findings import Context, Slip

RULES: Mapping[type, list[Callable[..., Slip | None]]] = {
    core.Op: [
        draws.read_in_order,
        draws.compared_in_order,
        faces.joined_faces,
        equality.never_equal,
        equality.never_among,
        columns.one_column,
        readings.always_true_part,
        readings.percentage_of_nothing,
    ],
    core.If: [readings.always_true_part],
    core.Roll: [handfuls.rolled_once_for_all],
    core.Call: [handfuls.total_tested_for_faces],
}
# A function that is called, with those of its parameters whose arguments depend on a roll.
Callee = tuple[Function, frozenset[str]]


class Linter:
    """A linter checks one input. `varying` has the variables of top-level loops that run round by round."""

    def __init__(self) -> None:
        self.varying: dict[str, Range] = {}
        self.done: set[Span] = set()

    def statement(self, graph: Graph, span: Span, model: Model, writes: Iterable[str] = ()) -> None:
        """The first `Slip` in a statement, or in a function that it calls, is raised."""
        if span in self.done or span.source.python:
            return
        self.done.add(span)
        range_of = self.ranges_in(graph, model, ())
        callees = Visit(range_of).graph(graph)
        for function, rolled in callees:
            inner: list[Callee] = []
            if function.span not in self.done:
                self.done.add(function.span)
                alone = self.ranges_in(function.graph, model, (*function.parameters, *writes))
                inner += Visit(alone).graph(function.graph)
            # One that asks the `kind` of a value is written for several, so some of its tests cannot hold for each.
            if not any(core.is_op(node, "kind") for node in function.graph.nodes):
                inner += Visit(range_of, span).graph(function.graph, rolled)
            callees += [callee for callee in dict.fromkeys(inner) if callee not in callees]

    def ranges_in(self, graph: Graph, model: Model, unknown: Iterable[str]) -> Callable[[Expr], Range]:
        """The result gives the range of each expression that the graph reaches. The survey waits until asked."""

        @cache
        def ranges() -> Mapping[Expr, Range]:
            survey = Survey(self.varying)
            names = frozenset[str]().union(*[instruction.value.free for instruction in graph.code])
            try:
                Ranges(graph, survey.top_level(model, names) | dict.fromkeys(unknown, ANY), survey)
            except TooLong:
                return {}
            return survey.seen

        return lambda expr: ranges().get(expr, ANY)


class Visit:
    """A visit applies the rules to a graph. If the ranges are those of a call, `caller` is the calling statement."""

    def __init__(self, range_of: Callable[[Expr], Range], caller: Span | None = None) -> None:
        self.range_of, self.caller = range_of, caller
        self.callees: dict[Callee, None] = {}

    def graph(self, graph: Graph, parameters: frozenset[str] = frozenset()) -> list[Callee]:
        """Each instruction is checked with these parameters as rolls. The result is the person's functions in it."""
        for place, rolled in sorted(rolled_variables(graph, parameters).items()):
            instruction = graph.code[place]
            targets = (graph.code[target] for target in instruction.targets)
            asserts = len(instruction.targets) == 2 and any(isinstance(x, Fail) and x.assumption for x in targets)
            if not asserts:  # an assertion is meant to be always true
                self.expression(instruction.value, (), rolled)
            context = Context((), rolled, self.range_of, bool(self.caller))
            tested = readings.always_true(instruction.value, context) if type(instruction) is Branch else None
            if slip := tested or draws.left_in_order(graph, place, context):
                slip.refuse(*filter(None, [instruction.span, self.caller]))
        return list(self.callees)

    def expression(self, expr: Expr, around: tuple[Expr, ...], rolled: frozenset[str]) -> None:
        """The parts of an expression are checked first, since a slip in one is the cause of any around it."""
        if isinstance(expr, core.Call | core.Reference) and expr.function.span.source.is_own:
            given = zip(expr.function.parameters, expr.parts)
            self.callees[expr.function, frozenset(name for name, part in given if is_rolled(part, rolled))] = None
        if isinstance(expr, core.Each | core.Let) and is_rolled(expr.parts[0], rolled):
            rolled |= {expr.name}
        inside = (expr, *around[:1], *around[1:][-1:])
        for part in expr.parts:
            self.expression(part, inside, rolled)
        for rule in RULES.get(type(expr), ()) if expr.span.source.is_own else ():
            if slip := rule(expr, Context(around, rolled, self.range_of, in_call=bool(self.caller))):
                slip.refuse(*filter(None, [slip.span, expr.span, self.caller]))
