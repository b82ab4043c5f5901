"""Applying the rules to each top-level statement, and to the person's functions that it reaches."""

import re
from collections.abc import Callable, Iterable, Mapping

from oddly.base import OddlyWarning, Span, cached
from oddly.ir import core
from oddly.ir.effects import is_rolled, rolled_variables
from oddly.ir.graph import Fail, Function, Graph
from oddly.ir.inference import Inference, TooLong
from oddly.ir.model import Model
from oddly.ir.nodes import Expr
from oddly.lint import equality, faces, handfuls, subjects
from oddly.lint.findings import Context, Finding
from oddly.syntax.quotes import TEXT
from oddly.values.shapes import ANY, Shape

Warnings = dict[Span, OddlyWarning]
MEANT = "If this is as you meant it, end the line with `# meant`."
RULES: Mapping[type, list[Callable[..., Finding | None]]] = {
    core.Op: [equality.never_equal, equality.never_among, faces.joined_faces, subjects.one_column],
    core.Roll: [handfuls.rolled_once_for_all],
    core.Call: [handfuls.total_tested_for_faces],
    core.Query: [subjects.list_as_outcome, subjects.chances_as_outcome],
}


class Linter:
    """It adds to `warnings`. `varying` are the variables of the top-level loops that are run round by round."""

    def __init__(self, warnings: Warnings) -> None:
        self.warnings = warnings
        self.varying: frozenset[str] = frozenset()
        self.done: set[Span] = set()

    def statement(self, graph: Graph, span: Span, model: Model, writes: Iterable[str] = ()) -> None:
        pending: list[tuple[Graph, Span, Iterable[str]]] = [(graph, span, ())]
        while pending:
            graph, span, unknown = pending.pop()
            if span not in self.done and not span.source.library:
                self.done.add(span)
                for function in Visit(self, graph, model, unknown).callees:
                    pending.append((function.graph, function.span, (*function.parameters, *writes)))

    def warn(self, span: Span, finding: Finding) -> None:
        text = span.source.text
        lines = text[text.rfind("\n", 0, span.start) + 1 : span.end] + text[span.end :].partition("\n")[0]
        if not re.search(r"(?im)#\s*meant[ \t]*($|[:.,;(])", re.sub(TEXT, "", lines)):
            self.warnings.setdefault(span, OddlyWarning(finding.message, f"{finding.hint} {MEANT}", span))


class Visit:
    """Over one graph. Its shapes are worked out only if a rule asks for one."""

    def __init__(self, linter: Linter, graph: Graph, model: Model, unknown: Iterable[str]) -> None:
        self.linter, self.graph, self.model, self.unknown = linter, graph, model, unknown
        self.callees: list[Function] = []
        for place, rolled in sorted(rolled_variables(graph).items()):
            instruction = graph.code[place]
            targets = (graph.code[target] for target in instruction.targets)
            asserts = len(instruction.targets) == 2 and any(isinstance(x, Fail) and x.assumption for x in targets)
            if not asserts:  # an assertion is meant to be always true
                self.visit(instruction.value, (), rolled)

    @cached
    def shapes(self) -> Mapping[Expr, Shape]:
        inference = Inference(self.linter.varying)
        try:
            names = frozenset[str]().union(*[instruction.value.free for instruction in self.graph.code])
            inference.run(self.graph, {**inference.top_level(self.model, names), **dict.fromkeys(self.unknown, ANY)})
        except TooLong:
            return {}
        return inference.seen

    def shape(self, expr: Expr) -> Shape:
        return self.shapes.get(expr, ANY)

    def visit(self, expr: Expr, around: tuple[Expr, ...], rolled: frozenset[str]) -> bool:
        """Whether there is a doubt in it. Only the innermost is given, as that is the cause of those around it."""
        if isinstance(expr, core.Call | core.Reference):
            self.callees.append(expr.function)
        if isinstance(expr, core.Each | core.Let) and is_rolled(expr.parts[0], rolled):
            rolled |= {expr.name}
        if sum([self.visit(part, (expr, *around[:1]), rolled) for part in expr.parts]):
            return True
        for rule in () if expr.span.source.library else RULES.get(type(expr), ()):
            if finding := rule(expr, Context(around, rolled, self.shape)):
                self.linter.warn(expr.span, finding)
                return True
        return False
