"""Averages: where only the mean of the result is wanted, a number that enters it linearly need not be state.

A variable is *linear* if it is only added, and multiplied by what is not linear itself, on its way to other such
variables and to the result; nothing tests it. Whatever else has happened, the mean of the result is then an affine
function of these variables. So states that differ only in them can be merged into one that holds their means.

    for shot in 1..40 { if hit() { damage += 2d6 } }; return damage    # 481 states, or one
"""

from collections.abc import Collection

from oddly.base import derived
from oddly.ir import core
from oddly.ir.core import summands
from oddly.ir.graph import Assign, Graph, Instruction, Return
from oddly.ir.nodes import Expr, Var
from oddly.optimise.passes.totals import mark_totals
from oddly.optimise.reductions.edits import is_var, pinned, random_loops, writers
from oddly.optimise.reductions.ranges import Findings, ranges_of
from oddly.values.ranges import ANY, Range, numbers


def linear_parts(expr: Expr, found: Findings, own: Collection[str]) -> list[Expr]:
    """The parts in which it is affine. Of a product that is one side: best the one that reads its `own` variable."""
    if isinstance(expr, core.If):
        return [expr.then, expr.otherwise]
    if not isinstance(expr, core.Op) or not all(found.of(operand).numeric for operand in expr.operands):
        return []
    if expr.name == "*":
        return [max(expr.operands, key=lambda operand: (not operand.free.isdisjoint(own), len(operand.free)))]
    return list(expr.operands[: len(expr.operation.signs) or expr.name in ("/", "negative", "positive")])


def _inspected(expr: Expr, found: Findings, own: set[str]) -> frozenset[str]:
    if isinstance(expr, Var):
        return frozenset()
    linear = linear_parts(expr, found, own)
    if not linear:
        return expr.free
    rest = list(expr.parts)
    for part in linear:
        rest.remove(part)
    return frozenset[str]().union(*[part.free for part in rest], *[_inspected(part, found, own) for part in linear])


@derived
def linear_variables(graph: Graph) -> frozenset[str]:
    ranges = ranges_of(graph)
    linear = {name for name in writers(graph).keys() - pinned(graph) if ranges.held(name).numeric}
    before = None
    while before != (before := len(linear)):
        for place in ranges.before:
            instruction = graph.code[place]
            own = instruction.writes
            if type(instruction) is Return or (type(instruction) is Assign and own <= linear):
                linear -= _inspected(instruction.value, ranges.at[place], own)
            elif not graph.is_idle(place):
                linear -= instruction.value.free
    return frozenset(linear)


def averaged(graph: Graph) -> frozenset[str]:
    """The linear variables that a loop which rolls builds up."""
    updates = (graph.code[place] for loop in random_loops(graph) for place in loop.inside)
    return linear_variables(graph) & {i.name for i in updates if isinstance(i, Assign) and i.name in i.value.free}


def pays(graph: Graph, names: frozenset[str]) -> bool:
    """A lone running total of a loop that can come back to a state is a reward as it is, and no state."""
    ranges, totals = ranges_of(graph), mark_totals(graph).totals
    for loop in (loop for loop in random_loops(graph) if names & loop.writes):
        own = totals.get(loop.head, {})
        if len(own) != 1 or not (names & loop.writes).issubset(own):
            return True
        for name in loop.writes.intersection(graph.live[loop.head]) - names:
            moves = [
                _move(graph.code[place], ranges.at[place]) for place in writers(graph)[name] if place in loop.inside
            ]
            if not ranges.held(name).numeric or all(x.low >= 0 for x in moves) or all(x.high <= 0 for x in moves):
                return True
    return False


def _move(instruction: Instruction, found: Findings) -> Range:
    """What it adds to its own variable."""
    terms = [
        (sign, found.of(x))
        for sign, x in summands(instruction.value)
        if not is_var(x, getattr(instruction, "name", ""))
    ]
    if len(terms) != len(list(summands(instruction.value))) - 1 or not all(x.numeric for _, x in terms):
        return ANY
    ends = [sorted([sign * x.low, sign * x.high]) for sign, x in terms]
    return numbers(sum(low for low, _ in ends), sum(high for _, high in ends), whole=False)
