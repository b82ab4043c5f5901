"""A survey finds the range of every expression as the person wrote it, for the linter.

It is the abstract interpreter with three changes. It takes both sides of every branch and runs no operation, so that a
refusal does not depend on today's settings, and comes quickly. It looks into queries and `Dice` parameters, since they
hold slips too. And it keeps one range for each expression, over all the calls that it follows.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from oddly.analysis.dataflow import fixpoint
from oddly.analysis.interpreter import Env, Findings, Interpreter, Ranges, TooLong
from oddly.analysis.ranges import (
    ANY,
    NO_VALUE,
    NUMBER,
    TEXT,
    JoinedFaces,
    Origin,
    Range,
    join,
    lists,
    maps,
    range_of,
    union,
    widened,
)
from oddly.analysis.transfer import Effect, arithmetic, effect_of
from oddly.base import derived
from oddly.ir import core
from oddly.ir.graph import Graph, Return
from oddly.ir.model import Fragment, Model, reached
from oddly.ir.nodes import TOP, Const, Expr
from oddly.values.value import Value

MOST_ITEMS = 500  # of a constant, that are looked at
# The range of each query's answer, from that of its subject.
ANSWERS: dict[str, Callable[[Range], Range]] = {
    **dict.fromkeys(("P", "variance", "sd", "covariance", "correlation", "best", "least"), lambda x: NUMBER),
    **dict.fromkeys(("E", "mean"), lambda x: join(NUMBER, arithmetic(x))),
    "sample": lists,
    "mode": lambda x: lists(join(x, x.elements) if "list" in x.kinds else x),
    "median": lambda x: union([x, x.elements, NUMBER]) if "list" in x.kinds else x,
    "quantile": lambda x: x,
    "dist": lambda x: maps(x, NUMBER),
}


class Survey(Interpreter):
    """A known variable that is among the `varying` may also hold any value in the range that is given there."""

    most_steps = 30_000
    longest_unrolled = 0
    narrows = False

    def __init__(self, varying: Mapping[str, Range] | None = None) -> None:
        super().__init__()
        self.varying = varying or {}
        self.seen: dict[Expr, Range] = {}
        self.latest: dict[Expr, tuple[list[Range], Findings]] = {}

    def top_level(self, model: Model, names: Iterable[str]) -> Env:
        """The result has the ranges of these rolled top-level variables."""
        writers = model.writers(name for name in names if name.startswith(TOP))
        behind = reached(writers, lambda fragment: () if _written(fragment) else fragment.sources)
        for fragment in sorted(behind, key=lambda fragment: fragment.serial):
            if not (written := _written(fragment)):
                written |= self.written_by(fragment, _left_by(fragment.sources))
        return _left_by(writers)

    def written_by(self, fragment: Fragment, env: Env) -> Env:
        """A statement gets a survey of its own, so that `seen` does not depend on which ones were remembered."""
        graph, ends = fragment.graph, []
        start = dict.fromkeys(fragment.writes, NO_VALUE) | {x: env.get(x, ANY) for x in graph.live[graph.start]}
        with suppress(TooLong):
            ranges = Ranges(graph, start | {x: env.get(x, ANY) for x in fragment.reads}, Survey(self.varying))
            ends = [after for place, after in ranges.before.items() if isinstance(graph.code[place], Return)]
        return {name: union(after.get(name, ANY) for after in ends) if ends else ANY for name in fragment.writes}

    def findings(self, expr: Expr, env: Env) -> Findings:
        """An instruction is interpreted again only if a variable that it reads has changed since last time."""
        inputs = [env.get(name, ANY) for name in expr.free]
        if expr not in self.latest or self.latest[expr][0] != inputs:
            self.range(expr, env, findings := Findings({}, set()))
            self.latest[expr] = inputs, findings
            for part, held in () if expr.span.source.library else findings.ranges.items():
                self.seen[part] = join(self.seen[part], held) if part in self.seen else held
        return self.latest[expr][1]

    def constant(self, expr: Const) -> Range:
        held = _of_constant(expr)
        return join(held, self.varying[expr.name]) if expr.name and expr.name in self.varying else held

    def operation(self, expr: core.Op, operands: Sequence[Range]) -> Effect:
        if expr.name == "kind":  # a test of it is a fair guard, even where only one kind can come
            return Effect(TEXT, True)
        effect = effect_of(expr.operation, operands)
        width = expr.name == "+" and _width_of_faces(*operands)
        return Effect(effect.result._replace(joined=JoinedFaces(expr, width)), effect.safe) if width else effect

    def sealed(self, expr: Expr, env: Env, findings: Findings) -> Effect:
        if isinstance(expr, core.Query):  # it is an experiment of its own, with its own top-level rolls
            env = {name: env.get(name, ANY) for name in expr.free} | self.top_level(expr.model, expr.subject.free)
        parts, result = [self.range(part, env, findings) for part in expr.parts], ANY
        match expr:
            case core.Mention(name=name):
                result = env.get(name, ANY)
            case core.Recipe() | core.Played():
                result = parts[0]
            case core.Query(kind=kind) if kind in ANSWERS:
                result = ANSWERS[kind](parts[0])
            case core.LongRun(step=core.Reference(function=step)) if len(step.parameters) == 1:
                hidden = [env.get(name, ANY) for name in step.hidden]
                result = fixpoint(lambda state: widened(state, self.call(step, (state, *hidden)).result), parts[1])
        return Effect(result, False)


_written: Callable[[Fragment], Env] = derived(lambda fragment: {})


def _left_by(fragments: Iterable[Fragment]) -> Env:
    """The result has the ranges that these surveyed statements leave in their variables."""
    in_order = sorted(fragments, key=lambda fragment: fragment.serial)
    return {name: held for fragment in in_order for name, held in _written(fragment).items()}


@derived
def _of_constant(constant: Const) -> Range:
    return range_of(constant.value, room=MOST_ITEMS)


def _width_of_faces(a: Range, b: Range) -> int | None:
    """The width is the length of one face, if adding these joins faces that could have been added like vectors."""
    if not all(x.is_a("list") and x.elements.is_a("number") for x in (a, b)):
        return None
    widths = {x.joined.width if x.joined else x.shortest for x in (a, b)}
    has_face = any(x.joined or (x.origin is Origin.FACE and x.length) for x in (a, b))
    return min(widths) if has_face and len(widths) == 1 and min(widths) >= 2 else None


def range_of_result(graph: Graph, variables: Mapping[str, Value]) -> Range:
    """The result allows all that a graph can return when its variables start with these values."""
    with suppress(TooLong):
        return Ranges(graph, {name: range_of(x, room=MOST_ITEMS) for name, x in variables.items()}, Survey()).result
    return ANY
