"""A weighted sum that is read after a loop is kept up as the loop goes, so that its terms need not be kept for it.

The sum is found to be linear by unrolling it. Each variable in it then gets a running total of its own share, which is
moved by as much as an addition to the variable, or to one of its items, adds to the sum. That pays if the variable is
then no longer read, or is read only for its differences.

    while max(s) - min(s) < 2 { s[d2 - 1] += 1 }; return sum(s)
    while max(s) - min(s) < 2 { s[d2 - 1] += 1; total += 1 }; return total
"""

from collections.abc import Iterator
from functools import partial, reduce

from oddly.analysis.interpreter import TooLong, ranges_of
from oddly.analysis.ranges import Range, union
from oddly.analysis.variables import carried, pinned, writers
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import is_op, is_var, op, same, summands
from oddly.ir.graph import Assign, Graph
from oddly.ir.loops import random_loops
from oddly.ir.nodes import Const, Expr, Var, fresh, shown_name
from oddly.ir.rewrites import rewritten
from oddly.optimise.passes.inlining import outer_parts
from oddly.optimise.reductions.edits import edited
from oddly.optimise.reductions.network import Node, Stuck, fold_of, shares
from oddly.optimise.reductions.unrolling import Unroller
from oddly.values.value import Map, Value, as_number, tidy

Weights = dict[str, dict[Value, Value]]  # of each variable, by position or key; a number has one weight, under `None`


def with_running_sums(graph: Graph) -> Iterator[Graph]:
    """The result has the graph as it would be with each such sum kept up, outermost sum first."""
    ranges, looped = ranges_of(graph), {place for loop in random_loops(graph) for place in loop.inside}
    state = carried(graph) - pinned(graph)
    for place in sorted(ranges.before.keys() - looped):
        findings, whole = ranges.at[place], graph.code[place].value
        for expr in (x for x in outer_parts(whole) if x.parts and x.free <= state and not x.effects):
            held = findings.of(expr)  # which has no kinds if no run comes to it
            if held.kinds and held.numeric and findings.is_safe(expr) and (form := _linear(graph, expr)):
                weights, constant = form
                totals = {name: Var(expr.span, fresh(shown_name(name))) for name in weights}
                read = {place: rewritten(whole, {expr: _sum([Const(expr.span, constant), *totals.values()])}.get)}
                yield edited(graph, partial(_edit, graph, weights, totals, read))


def _sum(terms: list[Expr]) -> Expr:
    return reduce(partial(op, "+"), terms)


def _held(graph: Graph, name: str) -> Range:
    return union([ranges_of(graph).held(name), *map(ranges_of(graph).of, writers(graph)[name])])


def _laid_out(items: dict[Value, Value], held: Range) -> Value:
    """Items that are given by position or key are laid out as a variable with this range is."""
    return Map(items.items()) if held.only("map") else tuple(items.values()) if held.layout else items[None]


def _linear(graph: Graph, expr: Expr) -> tuple[Weights, Value] | None:
    """If the expression is a weighted sum of several whole numbers, the results are their weights and a constant."""
    unroller, nodes = Unroller(()), dict[str, dict[Value, Node]]()
    for name in sorted(expr.free):
        held = _held(graph, name)
        number = held.items if held.layout else held
        is_assigned = all(type(graph.code[place]) is Assign for place in writers(graph)[name])
        if not (is_assigned and number.only("whole")) or None in (held.layout or ()):
            return None
        nodes[name] = {key: unroller.added(Var(expr.span, name), number, safe=True) for key in held.layout or [None]}
    factors, constant = dict.fromkeys(unroller.nodes.values(), 0), 0
    try:
        pending = [(1, unroller.value(expr, {x: _laid_out(nodes[x], _held(graph, x)) for x in nodes}, ()))]
    except (Stuck, TooLong):
        return None
    while pending:
        factor, term = pending.pop()
        if type(term) is not Node:
            constant += factor * as_number(term)
        elif term in factors:
            factors[term] += factor
        elif fold_of(term) == "+":
            pending += [(factor * share, part) for share, part in shares(term)]
        else:
            return None
    weights = {name: {key: tidy(factors[node]) for key, node in own.items()} for name, own in nodes.items()}
    return (weights, tidy(constant)) if sum(map(bool, factors.values())) > 1 else None


def _edit(
    graph: Graph,
    weights: Weights,
    totals: dict[str, Var],
    read: dict[int, Expr],
    assembler: Assembler,
    place: int,
    targets: Targets,
) -> None:
    old = graph.code[place]
    if not isinstance(old, Assign) or old.name not in weights or graph.is_idle(place):
        assembler.copy(old, targets, read.get(place))
        return
    whole, total, own = Var(old.span, old.name), totals[old.name], weights[old.name]

    def at(collection: Expr, key: Expr | None) -> Expr:
        return op("item", collection, key) if key else collection

    value = read.get(place, old.value)
    is_update = is_op(value, "with item") and is_var(value.parts[0], old.name)
    key, terms = (value.parts[1], list(summands(value.parts[2]))) if is_update else (None, list(summands(value)))
    mine = [n for n, (sign, term) in enumerate(terms) if sign == 1 and same(term, at(whole, key))]
    if mine and (key or None in own):  # it adds to one number
        del terms[mine[0]]
        gain = assembler.assign(fresh(), _sum([Const(old.span, 0), *(op("*", term, sign) for sign, term in terms)]))
        more = op("+", at(whole, key), gain)
        assembler.assign(old.name, op("with item", whole, key, more) if key else more)
        weight = at(Const(old.span, _laid_out(own, _held(graph, old.name))), key)
        assembler.assign(total.name, op("+", total, op("*", weight, gain)))
    else:
        assembler.assign(old.name, value)
        numbers = [whole] if None in own else [op("item", whole, Const(old.span, key)) for key in own]
        assembler.assign(total.name, _sum([op("*", x, Const(old.span, k)) for x, k in zip(numbers, own.values())]))
    assembler.jump(targets[0])
