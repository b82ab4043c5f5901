"""This reduction inlines the calls that hide what a program does with its state.

These are the call that holds the whole experiment, so that what is asked of its result can be seen, and helpers that
take a list or map that changes, two numbers that do, or a fraction that can be anything. A short expression is put in
place of its call wherever that is. Other calls stay, since the law of one is worked out once for the same arguments.
Nothing changes its order, except that a recursion which only adds numbers to its own call becomes a loop.

    def mark(have) { have[d6 - 1] = true; return have }; while not all(have) { have = mark(have) }
    while not all(have) { have#1 = have; have#1[d6 - 1] = true; have = have#1 }
"""

import math
from functools import partial, reduce

from oddly.analysis.interpreter import Findings, ranges_of
from oddly.analysis.ranges import COLLECTIONS
from oddly.base import OddlyError, derived
from oddly.ir import core
from oddly.ir.effects import is_recursive, reached_from
from oddly.ir.graph import Function, Graph
from oddly.ir.loops import loops_of, random_loops
from oddly.ir.nodes import ASKS, DECIDES, RANDOM, Const, Expr
from oddly.ir.rewrites import copied, renamed, rewritten
from oddly.optimise.passes.inlining import CallInliner, outer_calls, renamer
from oddly.optimise.passes.pipeline import body_of, plain_form
from oddly.optimise.reductions.edits import edited, with_values

SHORT = 12  # nodes of an expression
LONGEST_GRAPH = 600


@derived
def _plain_body(function: Function) -> Graph:
    return plain_form(function.graph)


@derived
def rolls_in_a_loop(function: Function) -> bool:
    """A function rolls in a loop if it or a function that it calls has a random loop or recursion."""
    graphs = [body_of(other) for other in reached_from({function}) if other.effects & RANDOM]
    return any(is_recursive(graph) or random_loops(graph) for graph in graphs)


def _can_open(function: Function) -> bool:
    return not function.effects & (ASKS | DECIDES)


def _shares_state(call: core.Call, findings: Findings) -> bool:
    changing = [findings.of(argument) for argument in call.arguments if not findings.of(argument).known]
    if any(x.kinds <= COLLECTIONS for x in changing) or call.function.hidden:
        return not call.function.span.source.library
    endless = any(x.numeric and x.high - x.low == math.inf and "fraction" in x.kinds for x in changing)
    return (
        (len(changing) > 1 or endless) and not call.function.span.source.library and not rolls_in_a_loop(call.function)
    )


def _whole_experiment(graph: Graph) -> list[core.Call]:
    """The whole experiment is the one call that loops and rolls, if no random loop comes before it. In a lone
    expression, it may also be the one call that rolls at all.

    An earlier loop might enter the call with many states, and then it is better left as a call.
    """
    calls = [node for node in graph.nodes if isinstance(node, core.Call) and node.function.effects & RANDOM]
    if not (graph.expression and len(calls) == 1 and not calls[0].function.span.source.library):
        calls = [call for call in calls if rolls_in_a_loop(call.function)]
    if len(calls) != 1:
        return []
    place = next(place for place, instruction in enumerate(graph.code) if calls[0] in instruction.value.walk())
    looped = any(place in loop.inside or (loop.random and head < place) for head, loop in loops_of(graph).items())
    return [] if looped else calls


def _in_place(expr: Expr, findings: Findings) -> Expr | None:
    if not isinstance(expr, core.Call) or not _can_open(function := expr.function) or any(function.dice):
        return None
    body = None if function.recursive else _plain_body(function).expression
    if (
        not body
        or (len(list(body.walk())) > SHORT and not _shares_state(expr, findings))
        or function.span.source.library
    ):
        return None
    rename = renamer()
    arguments = [rewritten(argument, lambda part: _in_place(part, findings)) for argument in expr.arguments]
    bindings = reversed(list(zip(map(rename, function.parameters), arguments)))
    return reduce(
        lambda inner, pair: core.Let(expr.span, pair[0], pair[1], inner), bindings, copied(renamed(body, rename, {}))
    )


def open_helpers(graph: Graph) -> Graph:
    """One level of calls is inlined, so that the ranges can be found again before the next."""
    if len(graph.code) > LONGEST_GRAPH or core.Call not in map(type, graph.nodes):
        return graph
    ranges, values, calls = ranges_of(graph), dict[int, Expr](), set(whole := _whole_experiment(graph))
    for place in ranges.before:
        findings, old = ranges.at[place], graph.code[place].value
        if (new := rewritten(old, partial(_in_place, findings=findings))) is not old:
            values[place] = new
        calls.update(call for call in outer_calls(old) if _shares_state(call, findings))
    if values:
        return with_values(graph, values)
    calls &= {call for place in graph.places for call in outer_calls(graph.code[place].value)}
    calls = {call for call in calls if _can_open(call.function) and (call in whole or not call.function.recursive)}
    if not calls:
        return graph
    try:
        opened = edited(
            graph,
            lambda assembler, place, to: CallInliner(assembler, _plain_body, calls).instruction(
                graph.code[place], to, None
            ),
        )
    except OddlyError:  # it calls itself with work left to do
        return graph
    # What a recursion adds after its call is added before it in a loop, which is the same only for numbers.
    looped = any(is_recursive(body_of(call.function)) for call in calls)
    return graph if looped and not _adds_only_numbers(opened, calls) else opened


def _adds_only_numbers(graph: Graph, calls: set[core.Call]) -> bool:
    ranges, functions = ranges_of(graph), {call.function for call in calls}
    sums = [
        (place, node) for place in ranges.before for node in graph.code[place].value.walk() if core.is_op(node, "+")
    ]
    left = any(isinstance(node, core.Call) and node.function in functions for node in graph.nodes)
    return not left and all(ranges.at[place].of(part).numeric for place, node in sums for part in node.parts)


def only_call(graph: Graph) -> list[core.Call]:
    """The result has the call that is the whole experiment, if it can be inlined and its arguments are all known."""
    calls = _whole_experiment(graph) if graph.expression else []
    known = [call for call in calls if all(isinstance(argument, Const) for argument in call.arguments)]
    return [call for call in known if _can_open(call.function) and call in outer_calls(graph.code[graph.start].value)]
