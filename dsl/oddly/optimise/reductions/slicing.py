"""Slicing leaves out whatever the result does not depend on.

Working backwards, an instruction is needed if it returns, decides, is not safe, or sets a variable that a needed one
reads. A branch is needed if its sides come to different needed instructions. A `while` loop is always needed, since it
may never end, and a `for` loop if anything in it is. Of an assignment that is needed only because a part of it is not
safe, that part alone is kept. In a game, a loop with no way out keeps its assignments, which show what it costs.

    log = []; for turn in 1..30 { roll = d6; log += [roll]; total += roll }; return total
    for turn in 1..30 { roll = d6; total += roll }; return total
"""

from collections.abc import Iterator

from oddly.analysis.interpreter import Findings, ranges_of
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import Op
from oddly.ir.graph import Assign, Branch, Graph, Head
from oddly.ir.loops import leading_to, loops_of
from oddly.ir.nodes import Expr, fresh
from oddly.optimise.reductions.edits import edited

AGAIN = -1  # as what comes next, where that is another round of a loop that is not needed


def _checks(expr: Expr, findings: Findings) -> Iterator[Expr]:
    """The checks are the parts of an expression that must still be evaluated, in order, if its value is not wanted."""
    if isinstance(expr, Op) and expr not in findings.risky:
        for operand in expr.operands:
            yield from _checks(operand, findings)
    elif not findings.is_safe(expr):
        yield expr


class ProgramSlice:
    """A slice has the instructions that are `kept`, and the variables that each place `needs`."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.ranges = graph, ranges_of(graph)
        places, ends = set(graph.places), {place for place in graph.places if not graph.code[place].targets}
        self.kept = places - leading_to(graph, ends, places) if graph.decisions else set()
        self.needs = dict.fromkeys(graph.places, frozenset[str]())
        self.coming: dict[int, int] = {}  # the first instruction from each place on that does anything
        while any([self.visit(place) for place in reversed(graph.places)]):  # noqa: C419
            pass

    def visit(self, place: int) -> bool:
        """What is known of one place is brought up to date, and the result says whether anything changed."""
        instruction, before = self.graph.code[place], (len(self.kept), self.needs[place], self.coming.get(place))
        later = frozenset[str]().union(*[self.needs[target] for target in instruction.targets])
        if self.is_needed(place, later):
            self.kept.add(place)
        if place in self.kept:
            self.needs[place], self.coming[place] = (later - instruction.writes) | instruction.value.free, place
        elif isinstance(instruction, Head):
            self.needs[place], self.coming[place] = later, AGAIN
        else:
            checks = list(_checks(instruction.value, self.ranges.at[place]))
            self.needs[place] = later.union(*[check.free for check in checks])
            self.coming[place] = place if checks else max(self.ways(place))
        return before != (len(self.kept), self.needs[place], self.coming[place])

    def ways(self, place: int) -> list[int]:
        """The result has the next instruction that does anything, along each edge. An unneeded loop is gone through
        once.
        """
        loops = loops_of(self.graph)
        skips = {to for to in self.graph.code[place].targets if to in loops and to not in self.kept}
        skips = {head for head in skips if place not in loops[head].inside}
        return [self.coming[loops[to].first if to in skips else to] for to in self.graph.code[place].targets]

    def is_needed(self, place: int, later: frozenset[str]) -> bool:
        instruction, safe = self.graph.code[place], self.ranges.is_safe(place)
        if type(instruction) is Assign:
            return instruction.name in later
        if isinstance(instruction, Branch):
            return not safe or len(set(self.ways(place)) - {AGAIN}) > 1
        if isinstance(instruction, Head):
            loop = loops_of(self.graph)[place]
            return not (safe and loop.counts_rounds) or any(self.coming.get(inner) == inner for inner in loop.inside)
        return True

    def edit(self, assembler: Assembler, place: int, targets: Targets) -> None:
        instruction = self.graph.code[place]
        if place in self.kept:
            assembler.copy(instruction, targets)
        else:
            assembler.assign_all((fresh(), check) for check in _checks(instruction.value, self.ranges.at[place]))
            assembler.jump(targets[(ways := self.ways(place)).index(max(ways))])


def slice_to_result(graph: Graph) -> Graph:
    sliced = ProgramSlice(graph)
    checked = {
        p for p in graph.places if list(_checks(graph.code[p].value, sliced.ranges.at[p])) == [graph.code[p].value]
    }
    return graph if (sliced.kept | checked).issuperset(graph.places) else edited(graph, sliced.edit)
