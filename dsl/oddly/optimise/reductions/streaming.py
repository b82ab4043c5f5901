"""A list of like rolls that one loop takes item by item, and nothing else reads, is rolled as that loop goes.

The rolls are independent and cannot fail, so it makes no difference when they are made, unless a player could have seen
them. A pool or a sorted list has the same rolls, so it serves too if the rounds of its loop commute. The list stays
only as blanks, for its length.

    dice = pool(20d6); for roll in dice { if roll == 6 { hits += 2 } }
    for i in 0..19 { roll = d6; if roll == 6 { hits += 2 } }
"""

from dataclasses import replace

from oddly.analysis.interpreter import ranges_of
from oddly.analysis.symmetry.loops import commutative_loops
from oddly.analysis.variables import pinned, writers
from oddly.ir import core
from oddly.ir.core import is_op, is_var, op
from oddly.ir.graph import Assign, Decide, Graph
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import RANDOM, Const, Expr, Var
from oddly.ir.rewrites import rewritten
from oddly.optimise.passes.inlining import outer_parts
from oddly.optimise.reductions.edits import with_values


def roll_in_the_loop(graph: Graph) -> Graph:
    ranges = ranges_of(graph)
    for name, (place, *others) in {} if Decide in map(type, graph.code) else writers(graph).items():
        old = graph.code[place]
        if others or type(old) is not Assign or name in pinned(graph) or not (rolls := _like_rolls(old.value)):
            continue
        count, one = rolls
        is_movable = one.effects & RANDOM and not one.free and place in ranges.before and ranges.is_safe(place)
        if not is_movable or not (reader := _only_reader(graph, place, name)):
            continue
        loop, at, taken = reader
        commutes = any(x.loop is loop and x.over == name and not x.ordered for x in commutative_loops(graph))
        if commutes or (isinstance(old.value, core.Repeat | core.Each) and taken not in ranges.at[at].risky):
            blanks = op("*", Const(old.span, (None,)), count)
            return with_values(graph, {place: blanks, at: rewritten(graph.code[at].value, {taken: one}.get)})
    return graph


def _like_rolls(expr: Expr) -> tuple[Expr, Expr] | None:
    """If the expression lists so many rolls of one thing, the results are their number and one of them."""
    match expr:
        case core.Repeat(count=count, body=body):
            return count, body
        case core.Each(gather="items", items=items, body=body):
            return op("len", items), body
        case core.Pooled(members=(core.Roll(only_rerolls=True) as dice,)):
            return dice.count, replace(dice, count=Const(dice.span, 1))
        case core.Pooled(members=(core.Repeat() as rolls,)) | core.Op(name="sorted", operands=(rolls,)):
            return _like_rolls(rolls)
    return None


def _only_reader(graph: Graph, rolled: int, name: str) -> tuple[Loop, int, Expr] | None:
    """The results are the loop, place and part that take each item of the list at most once after it is `rolled`."""
    nodes = [(place, node) for place in graph.places for node in graph.code[place].value.walk()]
    reads = sum(is_var(node, name) - (is_op(node, "len") and is_var(node.parts[0], name)) for _, node in nodes)
    takes = [(place, node) for place, node in nodes if is_op(node, "item") and is_var(node.parts[0], name)]
    if reads != 1 or len(takes) != 1:
        return None
    [(place, taken)] = takes
    match [loop for loop in loops_of(graph).values() if place in loop.inside and name in graph.live[loop.head]]:
        case [loop] if loop.counts_rounds and rolled not in loop.inside and place not in graph.in_tallies(graph.places):
            counter, index = graph.code[loop.head].value.parts[-1], taken.parts[1]
            in_turn = isinstance(counter, Var) and is_var(index, counter.name)
            in_turn = in_turn and ranges_of(graph).at[place].of(index).low >= 0
            return (loop, place, taken) if in_turn and taken in outer_parts(graph.code[place].value) else None
    return None
