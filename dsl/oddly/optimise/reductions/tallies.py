"""A loop over the tally of some dice becomes a loop over their different faces, in the same order.

That lists the dice, which a tally never does. But symmetry can then roll them over orbits, as it can any other pool.

    for face, n in tally(2d30) { have[face - 1] = true }
    dice = pool(2d30); for face in unique(dice) { n = count(dice, face); have[face - 1] = true }
"""

from dataclasses import replace

from oddly.analysis.interpreter import ranges_of
from oddly.analysis.variables import writers
from oddly.ir.assembler import Assembler, Label, Targets
from oddly.ir.core import Draw, Pooled, Repeat, Roll, op
from oddly.ir.graph import Graph, Head, Instruction, Resume, Tally
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.ir.rewrites import with_instructions
from oddly.optimise.reductions.edits import with_values

MOST_DICE = 12


def list_tallies(graph: Graph) -> Graph:
    ranges = ranges_of(graph)
    for place in sorted(ranges.before):
        if isinstance(tally := graph.code[place], Tally) and len(tally.value.parts) == 1:
            dice = ranges.at[place].of(tally.value.parts[0])
            if dice.longest <= MOST_DICE and dice.items.only("whole"):
                return _over_faces(graph, tally)
    return graph


def _over_faces(graph: Graph, tally: Tally) -> Graph:
    dice, faces, counter, end = (Var(tally.span, fresh()) for _ in range(4))
    first, step, head, after = Label(), Label(), Label(), Label()
    pool = _plainly(graph, tally.value.parts[0])

    def emit(assembler: Assembler, old: Instruction, targets: Targets) -> None:
        if old is tally:
            assembler.assign_all([(dice.name, pool), (faces.name, op("unique", dice))])
            assembler.assign_all([(counter.name, Const(old.span, 0)), (end.name, op("-", op("len", faces), 1))])
            assembler.branch(op("<=", counter, end), head, after)
            assembler.mark(first)
            face = assembler.assign(fresh(), op("item", faces, counter))
            assembler.assign(tally.name, op("list", face, op("count", dice, face)))
            assembler.jump(targets[0])
            after.place = targets[1]
        elif isinstance(old, Resume) and graph.code[old.targets[0]] is tally:
            assembler.branch(op("<", counter, end), step, after)
            assembler.mark(step)
            assembler.assign(counter.name, op("+", counter, 1))
            assembler.mark(head)
            assembler.emit(Head, tally.span, op("-", end, counter), (first,))
        else:
            assembler.copy(old, targets)

    return with_values(with_instructions(graph, emit), {})


def _plainly(graph: Graph, pool: Expr) -> Expr:
    """A pool of one member is rewritten, where it can be, as the same list in a form that symmetry knows."""
    match pool.parts:
        case [Var(name=name) as held] if name not in graph.live[graph.start]:
            return held if all(isinstance(graph.code[p].value, Pooled | Draw) for p in writers(graph)[name]) else pool
        case [Repeat(count=Const() as count, body=Roll(count=Const(value=1), faces=Const(), suffixes=()) as die)]:
            return Pooled(pool.span, (replace(die, count=count),))
        case [Draw() as hand]:
            return hand
    return pool
