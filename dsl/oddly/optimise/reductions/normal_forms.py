"""Where the language has several ways to say one thing, these rewrites choose the one that other reductions know best.

Each applies only where ranges show that both forms have the same value, and cannot fail.

    sorted(xs)[-1];  argmax(m);  [k for k in m];  for face, n in tally(2d6) { ... }
    max(xs);  [k for k in keys if m[k] == max(values(m))];  [k for k in keys];  for face in unique(dice) { ... }
"""

from dataclasses import replace
from functools import partial

from oddly.analysis.interpreter import Findings, ranges_of
from oddly.analysis.ranges import has_no_ties
from oddly.ir import core
from oddly.ir.assembler import Assembler, Label, Targets
from oddly.ir.core import Op, op
from oddly.ir.graph import Graph, Head, Instruction, Resume, Tally
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.ir.rewrites import rewritten, with_instructions
from oddly.optimise.reductions.edits import with_values
from oddly.values.operations import EXTREMES
from oddly.values.value import TRUE

FEW_DICE = 5


def normalise(graph: Graph) -> Graph:
    ranges = ranges_of(graph)
    values = {p: rewritten(graph.code[p].value, partial(_normal, findings=ranges.at[p])) for p in ranges.before}
    return graph if all(new is graph.code[p].value for p, new in values.items()) else with_values(graph, values)


def _normal(expr: Expr, findings: Findings) -> Expr | None:
    span, of = expr.span, findings.of
    match expr:
        case Op(name="item", operands=(Op(name="sorted", operands=(xs, *reverse)) as ranked, Const(value=end))):
            is_plain = of(xs).only("list") and has_no_ties(of(xs).items) and findings.risky.isdisjoint((expr, ranked))
            if is_plain and end in (0, -1) and all(isinstance(flag, Const) for flag in reverse):
                return op(EXTREMES[(end == -1) != any(of(flag).value is TRUE for flag in reverse)], xs)
        case Op(name="argmax" | "argmin", operands=(Var() as m,)) if of(m).only("map") and of(m).layout:
            key, best = Var(span, fresh()), Var(span, fresh())
            kept = core.If(span, op("==", op("item", m, key), best), op("list", key), Const(span, ()))
            ties = core.Each(span, "lists", key.name, Const(span, of(m).layout), kept)
            extreme = op(expr.name.removeprefix("arg"), op("values", m))
            return core.Let(span, best.name, extreme, ties) if of(m).items.numeric else None
        case core.Each(items=Var(unsure=False) as m) if of(m).only("map") and of(m).layout:
            return replace(expr, items=Const(m.span, of(m).layout))
    return None


def list_small_tallies(graph: Graph) -> Graph:
    """A loop over the tally of a few dice becomes a loop over their different faces, in the same order."""
    ranges = ranges_of(graph)
    for place in sorted(ranges.before):
        if isinstance(tally := graph.code[place], Tally) and len(tally.value.parts) == 1:
            dice = ranges.at[place].of(tally.value.parts[0])
            if dice.longest <= FEW_DICE and dice.items.only("whole"):
                return _over_faces(graph, tally)
    return graph


def _over_faces(graph: Graph, tally: Tally) -> Graph:
    dice, faces, counter, end = (Var(tally.span, fresh()) for _ in range(4))
    first, step, head, after = Label(), Label(), Label(), Label()

    def emit(assembler: Assembler, old: Instruction, targets: Targets) -> None:
        if old is tally:
            assembler.assign_all([(dice.name, tally.value.parts[0]), (faces.name, op("unique", dice))])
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
