"""Where only the mean of the result is wanted, a number that enters the result linearly need not be state.

The mean of the result is an affine function of the variables that `analysis.demands` finds to be linear. So states that
differ only in those can be merged into one that holds their means.

    for shot in 1..40 { if hit() { damage += 2d6 } }; return damage    # 481 states, or one
"""

import math

from oddly.analysis.demands import linear_variables
from oddly.analysis.interpreter import Findings, ranges_of
from oddly.analysis.ranges import ANY, Range, numbers
from oddly.analysis.variables import writers
from oddly.ir.core import is_var, summands
from oddly.ir.graph import Assign, Graph, Instruction
from oddly.ir.loops import Loop, loops_of, random_loops
from oddly.optimise.passes.totals import mark_totals


def _chancy_loops(graph: Graph) -> list[Loop]:
    """A loop is chancy if it is random, or if its number of rounds has no bound, as when that is an endless roll."""
    at, random = ranges_of(graph).at, random_loops(graph)
    counted = (loop for head, loop in loops_of(graph).items() if head in at and loop.counts_rounds)
    return random + [x for x in counted if x not in random and at[x.head].of(graph.code[x.head].value).high == math.inf]


def averaged(graph: Graph) -> frozenset[str]:
    """The variables to average are the linear ones that a random loop builds up."""
    updates = (graph.code[place] for loop in _chancy_loops(graph) for place in loop.inside)
    return linear_variables(graph) & {i.name for i in updates if isinstance(i, Assign) and i.name in i.value.free}


def pays(graph: Graph, names: frozenset[str]) -> bool:
    """Averaging pays unless each loop has a lone running total and can revisit a state, where that is just a reward."""
    ranges, totals = ranges_of(graph), mark_totals(graph).totals
    for loop in (loop for loop in _chancy_loops(graph) if names & loop.writes):
        own = totals.get(loop.head, {})
        if len(own) != 1 or not (names & loop.writes).issubset(own):
            return True
        for name in loop.carried - names:
            moves = [
                _move(graph.code[place], ranges.at[place]) for place in writers(graph)[name] if place in loop.inside
            ]
            if not ranges.held(name).numeric or all(x.low >= 0 for x in moves) or all(x.high <= 0 for x in moves):
                return True
    return False


def _move(instruction: Instruction, findings: Findings) -> Range:
    """The result is the range of what an instruction adds to its own variable."""
    terms = [
        (sign, findings.of(x))
        for sign, x in summands(instruction.value)
        if not is_var(x, getattr(instruction, "name", ""))
    ]
    if len(terms) != len(list(summands(instruction.value))) - 1 or not all(x.numeric for _, x in terms):
        return ANY
    ends = [sorted([sign * x.low, sign * x.high]) for sign, x in terms]
    return numbers(sum(low for low, _ in ends), sum(high for _, high in ends), whole=False)
