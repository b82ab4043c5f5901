"""A pilot makes the first runs of a simulation, which need no translating, and counts the work that they take.

The unit of work is one part of an expression, worked out once. A die and an item of a list count as one each.
"""

from collections.abc import Callable
from fractions import Fraction
from operator import length_hint

from oddly.engine.closures import Code, value_of_call
from oddly.engine.quick_forms import CHANGES
from oddly.engine.simulation.samplers import Sampler
from oddly.engine.simulation.translations import HotSampler
from oddly.engine.states import Env, State
from oddly.ir import core
from oddly.ir.graph import Function, Graph, Head
from oddly.ir.nodes import RANDOM, Const, Expr, Var
from oddly.maths.law import Law
from oddly.optimise.passes.pipeline import body_of
from oddly.values.value import Map, Set, Value

WORK_OF_A_CALL, WORK_OF_A_FRACTION, WORK_OF_AN_ENTRY = 5, 80, 15
WORK_OF_A_CLOSURE = 30  # for the forms that are not translated
WORK_OF_A_POOL, WORK_OF_A_POOLED_DIE = 300, 20
FEW_RESIZINGS = 5  # in one run


class Pilot(Sampler):
    """`steps` counts what the clock of the `hot` sampler would: the calls that roll, and the rounds of loops."""

    def __init__(self, hot: HotSampler) -> None:
        super().__init__(hot.variates)
        self.hurried, self.work, self.steps = hot.run_from, 0, 0
        self.resized: list[tuple[int, int]] = []  # each step at which a collection got another length, and that length
        self.courses: list[State] = []  # those of each run so far

    @property
    def is_ragged(self) -> bool:
        """In ragged runs, collections often grow or shrink, and in no two runs alike. Those cannot share columns."""
        runs = len(self.courses)
        return len(set(self.courses)) == runs and sum(map(len, self.courses)) > FEW_RESIZINGS * runs

    def whole_run(self, graph: Graph, env: Env) -> Value:
        self.resized, begun = [], self.steps
        try:
            return self.run(graph, env)
        finally:
            self.courses.append(tuple((step - begun, length) for step, length in self.resized))

    def compiled(self, expr: Expr) -> Code:
        code = super().compiled(expr)
        is_search = isinstance(expr, core.Op) and "list" in expr.operation.takes and expr.name != "slice"
        searched = [part.name for part in expr.parts if isinstance(part, Var) and is_search]
        is_made = not (isinstance(expr, Const | Var | core.Call | core.If | core.Let) or core.is_op(expr, "item"))
        own = 1 if isinstance(expr, Const | Var | core.Op | core.If | core.Let | core.Roll) else WORK_OF_A_CLOSURE
        each = WORK_OF_A_POOLED_DIE if isinstance(expr, core.Pooled) else int(is_made)
        if isinstance(expr, core.Pooled) or (isinstance(expr, core.Roll) and not expr.only_rerolls):
            own = WORK_OF_A_POOL
        changed = expr.parts[0].name if core.is_op(expr, *CHANGES) and isinstance(expr.parts[0], Var) else None

        def metered(env: Env) -> Value:
            value = code(env)
            self.work += own + each * _work_on(value)
            for name in searched:
                self.work += _work_on(env[name])
            if changed and type(value) in (tuple, Map, Set) and len(value) != length_hint(env[changed]):
                self.resized.append((self.steps, len(value)))
            return value

        return metered

    def face(self, die: Law) -> Value:
        self.work += WORK_OF_A_CALL
        return super().face(die)

    def faces(self, die: Law, count: int) -> list[Value]:
        self.work += count
        return super().faces(die, count)

    def run(self, graph: Graph, env: Env) -> Value:
        self.work, self.steps = self.work + WORK_OF_A_CALL, self.steps + 1
        return super().run(graph, env)

    def caller(self, function: Function) -> Callable[[Function, State], Value]:
        return self.call if function.effects & RANDOM else self.certain

    def certain(self, function: Function, arguments: State) -> Value:
        """A function without chance is left to the engine, and is taken to go once over its arguments."""
        graph = body_of(function)
        loops = Head in map(type, graph.code) or core.Each in map(type, graph.nodes)
        rounds = sum(len(x) for x in arguments if type(x) in (tuple, Map)) if loops else 0
        self.work, self.steps = self.work + len(graph.nodes) * (1 + rounds), self.steps + 1 + rounds
        return value_of_call(function, arguments)


def _work_on(value: Value) -> int:
    if type(value) is tuple:
        return len(value)
    return WORK_OF_AN_ENTRY * len(value) if type(value) is Map else WORK_OF_A_FRACTION * (type(value) is Fraction)
