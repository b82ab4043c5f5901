"""The checker tests what the engine takes for granted of a graph. The tests run it before and after every pass."""

import operator
from collections.abc import Iterator
from functools import reduce
from inspect import signature

from oddly.ir import core
from oddly.ir.graph import Assign, Branch, Fail, Graph, Head, Reject, Resume, Return, Tally
from oddly.ir.nodes import DEALS
from oddly.values.operations import OPERATIONS

TARGETS = {Branch: 2, Tally: 2, Return: 0, Reject: 0, Fail: 0}  # the others have one


def faults(graph: Graph, before: Graph | None = None) -> list[str]:
    """The result lists what is wrong with a graph, or with it as what a pass made of `before`."""
    places = range(len(graph.code))
    if not {graph.start, *(target for instruction in graph.code for target in instruction.targets)} <= {*places}:
        return ["an edge leads out of the graph"]
    local = [f"{place}: {fault}" for place in places for fault in _of_instruction(graph, place)]
    return local or [*_of_variables(graph, before), *_of_marks(graph)]


def _of_instruction(graph: Graph, place: int) -> Iterator[str]:
    instruction = graph.code[place]
    if len(targets := instruction.targets) != TARGETS.get(type(instruction), 1):
        yield "it has the wrong number of targets"
    elif isinstance(instruction, Resume) and not isinstance(graph.code[targets[0]], Tally):
        yield "it resumes no tally"
    elif not isinstance(instruction, Head | Resume) and any(target <= place for target in targets):
        yield "an edge goes back, but not from the head of a loop"
    if isinstance(instruction, Tally):
        resumed = any(isinstance(other, Resume) and other.targets == (place,) for other in graph.code[place:])
        yield from [] if resumed and core.is_op(instruction.value, "tally") else ["it is no loop over a tally"]
    for node in instruction.value.walk():
        match node:
            case core.Op(name=name, operands=operands):
                try:
                    signature(OPERATIONS[name].run).bind(*operands)
                except (KeyError, TypeError):
                    yield f"no operation `{name}` takes {len(operands)} operands"
            case core.Call(function=function, arguments=arguments) if len(arguments) != len(function.parameters):
                yield f"`{function.name}` gets the wrong number of arguments"
            case core.Each(gather=gather) if gather not in core.IDENTITIES:
                yield f"nothing is gathered by `{gather}`"


def _of_variables(graph: Graph, before: Graph | None) -> Iterator[str]:
    given = {*graph.unsure(), *(before.live[before.start] if before else ())}
    if graph.owner:
        given.update(graph.owner.parameters, graph.owner.hidden)
    for name in sorted(set(graph.live[graph.start]) - given) if before or graph.owner else ():
        yield f"`{name}` is read before it is set"
    if before and _effects(graph) & ~_effects(before) & ~DEALS:
        yield "it has an effect that it did not have"


def _effects(graph: Graph) -> int:
    return reduce(operator.or_, (graph.code[place].value.effects for place in graph.places))


def _of_marks(graph: Graph) -> Iterator[str]:
    for head, totals in graph.totals.items():
        if not isinstance(graph.code[head], Head) or not totals.keys() <= set(graph.live[head]):
            yield f"{head}: its running totals are not those of a loop"
    assigned = {instruction.name for instruction in graph.code if isinstance(instruction, Assign)}
    for name in sorted({*graph.deferrable, *graph.game_totals} - assigned):
        yield f"`{name}` is marked, but never set"
