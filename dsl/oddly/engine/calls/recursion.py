"""Calls are remembered by their arguments. Recursion has no depth limit, and may come back to the same arguments."""

from __future__ import annotations

from oddly.base.errors import OddlyError
from oddly.base.limits import budget
from oddly.base.thresholds import THRESHOLDS
from oddly.engine import frontier, growth, laws
from oddly.engine.run import CallKey, Divergence, Run, State, current
from oddly.exact.law import BYTES_PER_OUTCOME, Law, Lost, Point
from oddly.exact.splits import Split, leaves_in
from oddly.ir.core import ASKS, RANDOM
from oddly.ir.graph import Function
from oddly.values.value import Value


class TooDeep(Exception):
    def __init__(self, key: CallKey) -> None:
        self.key = key


class Reentry(Exception):
    """`path` are the calls under way when `key`, which is one of them, was made again."""

    def __init__(self, key: CallKey, path: list[CallKey]) -> None:
        self.key, self.path = key, path


def value_of_call(function: Function, arguments: State) -> Value:
    """For a function that involves no chance."""
    law = law_of_call(function, arguments)
    [value] = [law.value] if isinstance(law, Point) else law.table().weights
    if value is Lost.NEVER:
        raise Divergence
    return value


def law_of_call(function: Function, arguments: State) -> Law:
    run, key = current(), (function, arguments)
    if run.cycle and function in run.cycle.functions:
        run.stand_ins += 1
        stand_in: Law = run.cycle.stand_in(key)
        return stand_in
    law: Law | None = run.memo.get(key)
    if law is not None:
        return law
    if not function.recursive:
        return _remember(run, key)
    if key in run.active:
        raise Reentry(key, list(run.active))
    if not run.depth:
        return _from_outermost(run, key)
    if run.depth >= THRESHOLDS.nested_calls and not run.cycle and not any(leaves_in(arguments)):
        raise TooDeep(key)
    return _nested(run, key)


def body(key: CallKey) -> Law:
    function, arguments = key
    env = dict(zip(function.parameters + function.hidden, arguments))
    if function.expression and function.expression.free <= env.keys():
        return laws.law(function.expression, env)
    return frontier.run_graph(function.graph, env)


def _remember(run: Run, key: CallKey) -> Law:
    stand_ins, samples = run.stand_ins, run.samples
    law = body(key)
    if run.stand_ins == stand_ins and (run.samples == samples or key[0].recursive):
        run.memo[key] = law
        if not len(run.memo) & 255:
            budget().tick("Calling functions", len(run.memo), None)
            budget().need_states(len(run.memo), "This program", "different calls")
            crowded = len(run.memo) * 8 * BYTES_PER_OUTCOME > budget().limits.memory
            if crowded and not key[0].recursive and not run.depth:
                run.forget_most()
            budget().need_memory(len(run.memo) * 4 * BYTES_PER_OUTCOME, "Remembering these calls")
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
                law = run.memo.get(stack[-1]) or _nested(run, stack[-1])
            except TooDeep as deeper:
                run.active[stack[-1]] = None
                stack.append(deeper.key)
                if not len(stack) & 63:
                    function, depth = deeper.key[0], len(stack) * THRESHOLDS.nested_calls
                    known = known or growth.scale(function.graph, root[1], {})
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
    """Remember the law of the outermost call that can be solved with the cycle, and say which that is."""
    from oddly.engine.calls.cycles import Unsolvable, solve_cycle

    functions = {function for function, _ in cycle.path[cycle.path.index(cycle.key) :]}
    name = cycle.key[0].name
    if not any(function.effects & RANDOM for function in functions):
        if any(function.effects & ASKS for function in functions):
            hint = "Write the game as a loop, and ask once."
            raise OddlyError(f"`{name}` asks a question about its own result.", hint)
        run.memo[cycle.key] = Point(Lost.NEVER)
        return cycle.key
    outermost = next(key for key in cycle.path if key[0] in functions)
    for key in dict.fromkeys([outermost, cycle.key]):
        try:
            run.memo[key] = solve_cycle(run, key, functions)
            return key
        except (Unsolvable, Split):
            continue
    hint = (
        "A cycle needs one call on each path, whose result is returned, only added to, or has finitely many outcomes."
    )
    raise OddlyError(f"`{name}` comes back to the same arguments in a way that cannot be solved.", hint)
