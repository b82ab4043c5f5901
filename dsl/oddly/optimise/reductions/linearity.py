"""By linearity, the mean of a sum is the sum of the means of its terms, however they depend on each other.

A *site* is a sum on which the result depends linearly: a comprehension, a chain of `+`, or a loop whose rounds commute
and only add to linear variables. A *part* is the program with only some of the site's n terms. Let m(S) be the mean of
the part with the terms S. It is a polynomial of degree d = 1 in which terms are there, and the variance is one of
degree d = 2. Such a polynomial is fixed by its values on the sets of at most d terms: by inclusion and exclusion, the
whole is the sum of (-1)^(d - k) * comb(n - k - 1, d - k) * m(S) over those sets, where k is the size of S.

Every part keeps all that can fail or observe elsewhere, and each term is in some part, so errors and conditioning stay.
Terms that a symmetry exchanges are alike, and one part stands for all that differ only so.

    for ball in 1..100 { bins[d60 - 1] += 1 }; return count(b == 0 for b in bins)
    60 times: for ball in 1..100 { bins[d60 - 1] += 1 }; return bins[0] == 0    # which slicing makes small
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import combinations_with_replacement
from typing import NamedTuple

from oddly.analysis.demands import linear_parts, linear_variables
from oddly.analysis.interpreter import Findings, ranges_of
from oddly.analysis.symmetry.loops import CommutativeLoop, commutative_loops
from oddly.analysis.symmetry.role_rules import roles_of
from oddly.analysis.symmetry.sorts import PLAIN, Role
from oddly.ir import core
from oddly.ir.assembler import Assembler, Label, Targets
from oddly.ir.core import Op, is_op, op, summands
from oddly.ir.graph import Assign, Branch, Graph, Return
from oddly.ir.nodes import OBSERVES, RANDOM, Const, Expr, Var, fresh
from oddly.ir.rewrites import copied, rewritten
from oddly.optimise.reductions.edits import edited, with_values
from oddly.values.value import Value

MOST_TERMS = 5000
Terms = tuple[int, ...]


class SumSite(NamedTuple):
    """The terms of a site are numbered, and fall into `classes` of like ones. `part` makes the program with some."""

    part: Callable[[Terms], Graph]
    classes: list[list[int]]

    def shares(self, degree: int) -> Iterator[tuple[Terms, int]]:
        """The result has the parts that a moment of this degree is the sum of, each with its factor."""
        count = sum(map(len, self.classes))
        for size in range(degree, -1, -1):
            factor = (-1) ** (degree - size) * math.comb(count - size - 1, degree - size)
            for chosen in map(Counter, combinations_with_replacement(range(len(self.classes)), size)):
                ways = math.prod(math.comb(len(self.classes[n]), times) for n, times in chosen.items())
                if ways * factor:
                    yield tuple(term for n, times in chosen.items() for term in self.classes[n][:times]), ways * factor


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
            yield SumSite(partial(_only_rounds, rounds), alike)


def _alike(role: Role, terms: Sequence[Value]) -> list[list[int]]:
    """The result has the numbers of the terms in classes of like atoms. Terms are named as atoms are."""
    numbers = {term: number for number, term in enumerate(terms)}
    classes = role.sort.classes if set(role.labels) <= numbers.keys() else []
    alike = [[numbers.pop(role.labels[atom]) for atom in atoms] for atoms in classes]
    return sorted([*alike, *([number] for number in numbers.values())])


def _only_rounds(rounds: CommutativeLoop, terms: Terms) -> Graph:
    """The loop gives way to a copy of its body for each of these rounds."""
    loop, graph, values = rounds.loop, rounds.loop.graph, rounds.values or ()
    body = sorted(graph.reachable([loop.first], set(graph.places) - rounds.control))
    [last] = [place for place in rounds.control & loop.inside if isinstance(graph.code[place], Branch)]
    ways: dict[int, Targets] = {}

    def edit(assembler: Assembler, place: int, targets: Targets) -> None:
        if place != loop.head:
            assembler.copy(graph.code[place], ways.setdefault(place, targets))
            return
        for term in terms:
            labels = {inner: Label() for inner in (*body, last)}
            assembler.assign(rounds.counter, Const(graph.code[place].span, values[term]))
            assembler.jump(labels[loop.first])
            for inner in body:
                old = graph.code[inner]
                assembler.mark(labels[inner])
                assembler.copy(old, tuple(labels[target] for target in old.targets), copied(old.value))
            assembler.mark(labels[last])
        assembler.jump(ways[last][1])

    return edited(graph, edit)


def _in_expression(graph: Graph, place: int, expr: Expr) -> Iterator[SumSite]:
    findings, whole = ranges_of(graph).at[place], graph.code[place].value
    if not findings.of(expr).numeric or expr.effects & OBSERVES or sum(node is expr for node in whole.walk()) != 1:
        return

    def site(term: Callable[[int], Expr], classes: list[list[int]]) -> SumSite:
        def part(terms: Terms) -> Graph:
            new = reduce(partial(op, "+"), [copied(term(number)) for number in terms] or [Const(expr.span, 0)])
            return with_values(graph, {place: rewritten(whole, {expr: new}.get)})

        return SumSite(part, classes)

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
        yield site(lambda n: op("*", terms[n][1], terms[n][0]), [[n] for n in range(len(terms))])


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
