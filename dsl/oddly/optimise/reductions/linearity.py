"""By linearity, the mean of a sum is the sum of the means of its terms, however they depend on each other.

A *site* is a sum on which the result depends linearly: a comprehension, a chain of `+`, or a loop whose rounds commute
and only add to linear variables. With `base` the program with no term there, and `part k` that with term k alone, the
mean is `base + sum(part k - base)`. Every part keeps all that can fail or observe elsewhere, and each term is in some
part, so errors and conditioning stay. Terms that a symmetry exchanges have one mean, and one part stands for them.

    for ball in 1..100 { bins[d60 - 1] += 1 }; return count(b == 0 for b in bins)
    60 times: for ball in 1..100 { bins[d60 - 1] += 1 }; return bins[0] == 0    # which slicing makes small
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from oddly.analysis.demands import linear_parts, linear_variables
from oddly.analysis.interpreter import Findings, ranges_of
from oddly.analysis.symmetry.loops import CommutativeLoop, commutative_loops
from oddly.analysis.symmetry.role_rules import roles_of
from oddly.analysis.symmetry.sorts import PLAIN, Role
from oddly.ir import core
from oddly.ir.core import Op, is_op, op, summands
from oddly.ir.graph import Assign, Branch, Graph, Return
from oddly.ir.nodes import OBSERVES, RANDOM, Const, Expr, Var, fresh
from oddly.ir.rewrites import rewritten
from oddly.optimise.reductions.edits import with_values
from oddly.values.value import FALSE, TRUE, Value

MOST_TERMS = 5000


class SumSite(NamedTuple):
    """A site has `terms`, each with how many it stands for. `part` makes the program with one term, or with `None`."""

    part: Callable[[int | None], Graph]
    terms: list[tuple[int, int]]


def sites_of(graph: Graph) -> Iterator[SumSite]:
    ranges, linear = ranges_of(graph), linear_variables(graph)
    for place in sorted(ranges.before, reverse=True):
        instruction = graph.code[place]
        if type(instruction) is Return or (type(instruction) is Assign and instruction.name in linear):
            yield from _in_expression(graph, place, instruction.value)
    for rounds in commutative_loops(graph):
        carried = rounds.loop.carried - {rounds.counter}
        if (
            rounds.values
            and carried
            and carried <= linear
            and all(rounds.updates.get(name) == "add" for name in carried)
        ):
            alike = _alike(roles_of(graph).variables.get(rounds.counter, PLAIN), rounds.values)
            yield SumSite(partial(_one_round, rounds), alike)


def _alike(role: Role, terms: Sequence[Value]) -> list[tuple[int, int]]:
    """The result has one term of each class of like atoms, with the size of its class. Terms are named as atoms are."""
    sizes = dict.fromkeys(terms, 1)
    for atoms in role.sort.classes if set(role.labels) <= sizes.keys() else ():
        sizes |= {role.labels[atom]: 0 for atom in atoms} | {role.labels[atoms[0]]: len(atoms)}
    return [(place, size) for place, size in enumerate(sizes.values()) if size]


def _one_round(rounds: CommutativeLoop, term: int | None) -> Graph:
    """The counter starts at that term, and no round follows. With no term, the first round adds nothing."""
    graph, values = rounds.loop.graph, dict[int, Expr]()
    assert rounds.values
    for place in rounds.control | rounds.loop.inside:
        old = graph.code[place]
        if place == min(rounds.control):
            values[place] = Const(old.span, rounds.values[term or 0])
        elif place in rounds.control and isinstance(old, Branch):
            values[place] = Const(old.span, TRUE if old.targets[0] == rounds.loop.head else FALSE)
        elif term is None and isinstance(old, Assign) and old.name in rounds.updates:
            values[place] = Var(old.span, old.name)
    return with_values(graph, values)


def _in_expression(graph: Graph, place: int, expr: Expr) -> Iterator[SumSite]:
    findings, whole = ranges_of(graph).at[place], graph.code[place].value
    if not findings.of(expr).numeric or expr.effects & OBSERVES or sum(node is expr for node in whole.walk()) != 1:
        return

    def site(term: Callable[[int], Expr], terms: list[tuple[int, int]]) -> SumSite:
        def part(number: int | None) -> Graph:
            new = Const(expr.span, 0) if number is None else term(number)
            return with_values(graph, {place: rewritten(whole, {expr: new}.get)})

        return SumSite(part, terms)

    if (each := _as_sum(expr, findings)) and (layout := findings.of(each.items).layout) and len(layout) <= MOST_TERMS:
        source = each.items.parts[0] if is_op(each.items, "values") else each.items
        keys = findings.of(source).layout
        if (
            keys
            and not each.items.effects & RANDOM
            and findings.is_safe(each.items)
            and findings.of(each.items).only("list")
        ):
            role = roles_of(graph).expressions.get(source, PLAIN)
            alike = _alike(role if role.form in ("array", "map") else PLAIN, keys)
            yield site(lambda n: core.Let(each.span, each.name, _item(source, keys[n], findings), each.body), alike)
    for position in linear_parts(expr, findings, graph.code[place].writes):
        yield from _in_expression(graph, place, expr.parts[position])
    terms = list(summands(expr))
    if len(terms) > 1 and isinstance(graph.code[place], Return) and all(findings.of(x).numeric for _, x in terms):
        yield site(lambda n: op("*", terms[n][1], terms[n][0]), [(n, 1) for n in range(len(terms))])


def _as_sum(expr: Expr, findings: Findings) -> core.Each | None:
    item = Var(expr.span, fresh())
    match expr:
        case core.Each(gather="sum") if findings.of(expr.body).numeric:
            return expr
        case Op(name="len", operands=(core.Each(gather="lists") as each,)) if findings.of(each.body).only("list"):
            return core.Each(each.span, "sum", each.name, each.items, op("len", each.body))
        case Op(name="sum", operands=(items,)) if findings.of(items).elements.numeric:
            return core.Each(expr.span, "sum", item.name, items, item)
        case Op(name="count", operands=(items, *value)) if not any(x.effects & RANDOM for x in value):
            return core.Each(
                expr.span, "sum", item.name, items, op("counted", op("==", item, *value) if value else item)
            )
    return None


def _item(whole: Expr, key: Value, findings: Findings) -> Expr:
    """The result is one item of a collection, written so that it can be seen to read one item of each variable."""
    match whole:
        case Op(name="zip", operands=lists) if all(findings.of(x).only("list") for x in lists):
            return op("list", *[_item(x, key, findings) for x in lists])
        case Op(name="enumerate", operands=(items,)) if findings.of(items).only("list"):
            return op("list", key, _item(items, key, findings))
        case Op(name="slice", operands=(items, *ends)) if (length := findings.of(items).length) and all(
            findings.of(end).known for end in ends
        ):
            return _item(items, range(length)[slice(*[findings.of(end).value for end in ends])][key], findings)
    return op("item", whole, Const(whole.span, key))
