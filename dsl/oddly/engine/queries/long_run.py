"""For `long_run(step, start)`, the loop `while true { x = step(x) }` is explored like any other, and then averaged."""

from typing import cast

from oddly.base import NotExact, OddlyError, Unmet, setting
from oddly.base.advice import BOUND_IT_OR_DIGITS, TRY_DIGITS, reworded
from oddly.engine import closures, laws
from oddly.engine.loops.heads import enter
from oddly.engine.loops.levels import FarChain
from oddly.engine.loops.unbounded import explore_any
from oddly.engine.regions import Explored, Region
from oddly.engine.shuffles import look_at
from oddly.engine.states import Closure, Env, Position, picker
from oddly.ir import core
from oddly.ir.assembler import Assembler
from oddly.ir.graph import Graph, Return
from oddly.ir.loops import loops_of
from oddly.ir.nodes import OBSERVES, Const, Var, fresh
from oddly.maths.chains.averages import time_averages
from oddly.maths.chains.branching.grammars import Yield
from oddly.maths.endless.polynomials import endless
from oddly.maths.law import Table
from oddly.maths.splits import bind, transform
from oddly.values.bounds import PRECISION
from oddly.values.functions import FunctionValue
from oddly.values.notation import describe
from oddly.values.value import TRUE, Value, ratio

FINITE = "A long run can have one counter with no bound. Cap anything else with `min`, or take its remainder."


def long_run(expr: core.LongRun, env: Env) -> Table:
    return bind(laws.law(expr.step, env), lambda step: _averaged(expr, step, env)).table()


def _averaged(expr: core.LongRun, step: Value, env: Env) -> Table:
    if not isinstance(step, FunctionValue):
        hint = "Define it as `def step(state) = ...`, and give its name with no brackets."
        raise OddlyError(f"The step must be a function, not {describe(step)}.", hint, expr.step.span)
    if isinstance(step, Closure) and step.code.effects & OBSERVES:
        hint = "Roll again until the condition holds."
        raise OddlyError("The step of a long run cannot condition.", hint, expr.step.span)
    graph, name = _endless_loop(expr, step)
    [(head, loop)], captured = loops_of(graph).items(), step.env() if isinstance(step, Closure) else {}
    pack, slot = picker(graph.live[head]), graph.live[head].index(name)

    def position(state: Value) -> Position:
        look_at([state], set())
        return head, pack(captured | {name: state})

    start = transform(laws.law(expr.start, env), position)
    explored = _explored(Region(graph, enter, frozenset(loop.inside), frozenset([head]), {}, {}, captured, {}), start)
    if isinstance(explored, FarChain):
        return _without_wall(explored, slot)
    shares, exits = time_averages(explored.chain)
    return Table.of([*((explored.position(n)[1][slot], x) for n, x in shares.items()), *zip(explored.ends, exits)])


def _without_wall(far: FarChain, slot: int) -> Table:
    """Each state of a walk has its share of the visits between two returns, and a far one has a height as well."""
    if not (walk := far.walk.regenerated()):
        message = "This has no long run: it may drift away, or take for ever on average to come back."
        raise Unmet(message, "A queue settles only if it shrinks on average, and only in one way.")
    whole, heights = sum(walk.visits.values()), walk.grammar(0)

    def state(number: int) -> Value:
        position = far.explored.position(number)
        return far.at_height(position, endless(Yield(heights, number)) if number in walk.far else 0)[1][slot]

    return Table.of((state(number), ratio(visits, whole)) for number, visits in walk.visits.items())


def _endless_loop(expr: core.LongRun, step: Value) -> tuple[Graph, str]:
    """The result is the graph of the loop that applies `step` for ever, and the name of its one variable."""
    span, assembler = expr.step.span, Assembler()
    parameters = step.code.parameters if isinstance(step, Closure) else ()
    state = Var(span, fresh(*parameters[:1]))
    direct = closures.called(core.CallValue(span, expr.step, (state,), (None,)), step)

    def body() -> None:
        for name, argument in direct.arguments.items():
            assembler.assign(name, argument)
        assembler.assign(state.name, direct.call)

    assembler.while_loop(span, lambda: Const(span, TRUE), body)
    assembler.emit(Return, span, state, ())
    return assembler.finish(), state.name


def _explored(region: Region, start: Table) -> Explored | FarChain:
    """The region is explored exactly, since any weight that a step rounded away would be all of it in the long run."""
    try:
        with setting(PRECISION, None):
            return cast("Explored | FarChain", explore_any(region, start))  # it averages no variable
    except NotExact as error:
        error.hint = reworded(error, {BOUND_IT_OR_DIGITS: FINITE, TRY_DIGITS: FINITE})
        raise
