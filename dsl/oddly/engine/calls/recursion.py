"""Calls are remembered by their arguments. Recursion has no depth limit, and may come back to the same arguments."""

from oddly.base import THRESHOLDS, OddlyError, Unsolved, budget
from oddly.base.limits import SafePoint
from oddly.engine import growth
from oddly.engine.calls.cycles import WORK_OF_A_CALL, solve_cycle
from oddly.engine.graphs import law_of_graph
from oddly.engine.run import CallKey, Run, current
from oddly.engine.states import State
from oddly.engine.unknowns import Unsolvable
from oddly.ir.effects import is_recursive
from oddly.ir.graph import Function
from oddly.ir.nodes import ASKS, RANDOM
from oddly.maths.law import BYTES_PER_OUTCOME, Law, Lost, Point
from oddly.maths.splits import Split, lazy_rolls_in
from oddly.maths.stand_ins import Inspected
from oddly.optimise.passes.pipeline import body_of


class TooDeep(Exception):
    def __init__(self, key: CallKey) -> None:
        self.key = key


class Reentry(Exception):
    """The call `key` was made again while it was under way. `path` has all the calls that were under way then."""

    def __init__(self, key: CallKey, path: list[CallKey]) -> None:
        self.key, self.path = key, path


def law_of_call(function: Function, arguments: State) -> Law:
    run, key = current(), (function, arguments)
    if run.cycle and function in run.cycle.functions:
        run.stand_ins += 1
        return run.cycle.stand_in(key)
    if (law := run.memo.calls.get(key)) is not None:
        return law
    if function.height <= THRESHOLDS.tall_calls and not is_recursive(body_of(function)):
        return _remember(run, key)
    if key in run.active:
        raise Reentry(key, list(run.active))
    if not run.depth:
        return _from_outermost(run, key)
    if run.depth >= THRESHOLDS.nested_calls and not run.cycle and not any(lazy_rolls_in(arguments)):
        raise TooDeep(key)
    return _nested(run, key)


def _remember(run: Run, key: CallKey) -> Law:
    stand_ins, samples = run.stand_ins, run.samples
    law = law_of_graph(key[0].graph, key[0].variables(key[1]))
    if run.stand_ins == stand_ins and (run.samples == samples or is_recursive(body_of(key[0]))):
        run.memo.calls[key] = law
        if not len(run.memo.calls) & 255:
            budget().tick("Calling functions", len(run.memo.calls), None)
            budget().safe_point(SafePoint.BEFORE_A_GRAPH)
            budget().need_states(len(run.memo.calls), "This program", "different calls")
            crowded = len(run.memo.calls) * 8 * BYTES_PER_OUTCOME > budget().limits.memory
            if crowded and not is_recursive(body_of(key[0])) and not run.depth:
                run.memo.forget_most()
            budget().need_memory(len(run.memo.calls) * 4 * BYTES_PER_OUTCOME, "Remembering these calls")
    return law


def _nested(run: Run, key: CallKey) -> Law:
    run.active[key] = None
    run.depth += 1
    try:
        return _remember(run, key)
    finally:
        run.depth -= 1
        run.active.pop(key, None)


def _from_outermost(run: Run, root: CallKey) -> Law:
    stack, known = [root], 0
    try:
        while True:
            try:
                law = run.memo.calls.get(stack[-1]) or _nested(run, stack[-1])
            except TooDeep as deeper:
                run.active[stack[-1]] = None
                stack.append(deeper.key)
                if not len(stack) & 63:
                    function, depth = deeper.key[0], len(stack) * THRESHOLDS.nested_calls
                    budget().safe_point(SafePoint.BEFORE_A_GRAPH, 64 * THRESHOLDS.nested_calls * WORK_OF_A_CALL)
                    known = known or growth.scale(body_of(function), root[1], {})
                    budget().need_memory(depth * BYTES_PER_OUTCOME, "This recursion", growth.FOR_CALLS)
                    growth.check(function.parameters, deeper.key[1], depth, depth, known, calls=True)
            except Reentry as cycle:
                solved = _solve(run, cycle)
                while solved in stack[:-1]:
                    run.active.pop(stack.pop(), None)
            else:
                run.active.pop(stack.pop(), None)
                if not stack:
                    return law
    finally:
        for key in stack:
            run.active.pop(key, None)


def _solve(run: Run, cycle: Reentry) -> CallKey:
    """The outermost call that can be solved with the cycle has its law remembered. The result says which call that
    is.
    """
    functions = {function for function, _ in cycle.path[cycle.path.index(cycle.key) :]}
    name = cycle.key[0].name
    if not any(function.effects & RANDOM for function in functions):
        if any(function.effects & ASKS for function in functions):
            hint = "Write the game as a loop, and ask once."
            raise OddlyError(f"`{name}` asks a question about its own result.", hint)
        run.memo.calls[cycle.key] = Point(Lost.NEVER)
        return cycle.key
    outermost = next(key for key in cycle.path if key[0] in functions)
    for key in dict.fromkeys([outermost, cycle.key]):
        try:
            run.memo.calls[key] = solve_cycle(run, key, functions)
            return key
        except (Unsolvable, Inspected, Split):
            continue
    hint = (
        "The results of its calls must have few outcomes, or be only added up and scaled. Cap them with `min`, and "
        "likewise a Poisson number of calls."
    )
    raise Unsolved(f"`{name}` comes back to the same arguments in a way that cannot be solved.", hint)
