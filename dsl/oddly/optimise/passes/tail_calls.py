"""This pass turns a function into a loop if it calls itself only as the whole of what it returns.

Each such call becomes an assignment to the parameters and a jump to the start. All arguments are worked out before
any parameter changes, and variables lose their values, as they would in a new call. It can then be solved as a chain.

    def f(n) = n if flip() else f(n + 1)    # endlessly many calls
    while true { if flip() { return n }; n = n + 1 }    # one state, as `n` is a running total
"""

from functools import partial

from oddly.ir.assembler import Assembler
from oddly.ir.core import Call, If, Query
from oddly.ir.effects import calls_owner
from oddly.ir.graph import Graph, Return, Tally
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.values.value import TRUE, UNSET


def eliminate_tail_calls(graph: Graph) -> Graph:
    if not (function := graph.owner) or not function.recursive or not _only_tail_calls(graph):
        return graph
    assembler, span = Assembler(), function.span

    def give_back(value: Expr) -> None:
        if isinstance(value, If) and calls_owner(graph, value):
            assembler.either(value.condition, partial(give_back, value.then), partial(give_back, value.otherwise))
        elif isinstance(value, Call) and value.function is function:
            _start_again(assembler, value)
        else:
            assembler.emit(Return, value.span, value, ())

    def body() -> None:
        for name in graph.unsure():
            assembler.assign(name, Const(span, UNSET))
        assembler.splice(
            graph, lambda old, to: give_back(old.value) if type(old) is Return else assembler.copy(old, to)
        )

    assembler.while_loop(span, lambda: Const(span, TRUE), body)
    return assembler.finish(function)


def _start_again(assembler: Assembler, call: Call) -> None:
    """A tail call becomes assignments and a jump. The last needs no copy, so an addition still looks like one."""
    given = zip(call.function.parameters, call.arguments)
    changed = [(name, new) for name, new in given if not (isinstance(new, Var) and new.name == name)]
    saved = [(name, assembler.assign(fresh(), new)) for name, new in changed[:-1]]
    for name, new in reversed([*saved, *changed[-1:]]):
        assembler.assign(name, new)
    assembler.jump(assembler.loops[-1].again)


def _only_tail_calls(graph: Graph) -> bool:
    def tails(value: Expr) -> int:
        if isinstance(value, If):
            return tails(value.then) + tails(value.otherwise)
        return isinstance(value, Call) and value.function is graph.owner

    code = graph.code
    if any(isinstance(part, Tally | Query) for part in (*code, *graph.nodes)):
        return False
    calls = sum(calls_owner(graph, instruction.value) for instruction in code)
    return 0 < calls == sum(tails(instruction.value) for instruction in code if isinstance(instruction, Return))
