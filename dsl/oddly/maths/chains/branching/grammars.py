"""A weighted grammar gives a total its law. Each production adds a gain to multiples of the totals of its parts.

Let each node have a series in t, which is the sum over its derivations of their weights times `e^(t * total)`, or
times `t^total`. A production multiplies the series of its parts by its own. The constant terms are then a least
solution, and each later term is linear in itself once those before it are known. The first series has the moments, and
the second has the chances.

    size = 2/3: 1, or 1/3: 1 + size + size    # its mean m is 2/3 + (1 + 2 * m) / 3
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, NoReturn

from oddly.base import TRY_DIGITS, NotExact, budget, cached, ticking
from oddly.base.components import components
from oddly.maths.chains.branching.equations import Node, Term, least_solution, product, total
from oddly.maths.chains.elimination import System, field, rows_of
from oddly.maths.endless.counts import Count, all_fractions, mean_given
from oddly.maths.endless.polynomials import no_mean
from oddly.values.arithmetic import power
from oddly.values.value import Value, ratio

Part = tuple[Node, Value]  # a node, and the multiple of its total that is added
Series = dict[Node, list[Value]]


class Production(NamedTuple):
    chance: Value
    gain: int
    parts: tuple[Part, ...] = ()


Productions = Mapping[Node, Sequence[Production]]


def weights_of(productions: Productions, wanted: Collection[Node], *, are_chances: bool = True) -> dict[Node, Value]:
    """The weight of a node is that of all its finite derivations. One that has none is left out."""
    equations = {node: [(x.chance, _nodes(x.parts)) for x in row] for node, row in productions.items()}
    return least_solution(equations, wanted, are_chances=are_chances)


def _nodes(parts: Sequence[Part]) -> tuple[Node, ...]:
    return tuple([node for node, _ in parts])


class Grammar:
    """A grammar is made from productions and the finite `weights` of their nodes.

    It keeps only the nodes whose totals may not be 0, and takes any other part into the chance of its production.
    """

    def __init__(self, productions: Productions, weights: Mapping[Node, Value]) -> None:
        rows = {node: [x for x in productions[node] if all(part in weights for part, _ in x.parts)] for node in weights}
        self.weights, self.rows, self.unbounded = weights, dict[Node, list[Production]](), set[Node]()
        for nodes in components(rows, lambda node: (part for x in rows[node] for part, scale in x.parts if scale)):
            own, inside = [x for node in nodes for x in rows[node]], set(nodes)
            if any(x.gain or any(scale and part in self.rows for part, scale in x.parts) for x in own):
                self.rows.update({node: [] for node in nodes})
                self.rows.update({node: list(map(self.trimmed, rows[node])) for node in nodes})
                if any(self.grows(x, inside) for node in nodes for x in self.rows[node]):
                    self.unbounded |= inside
        self.known: dict[object, Series] = {}  # the moments by how they were taken, and the chances under `None`
        self.productions = [x for row in self.rows.values() for x in row]
        gains, scales = {x.gain for x in self.productions}, {scale for x in self.productions for _, scale in x.parts}
        self.sign = -1 if max(gains, default=0) <= 0 else 1
        self.has_one_sign = min([self.sign * gain for gain in gains] + [0, *scales]) == 0
        self.is_whole = all(type(scale) is int for scale in scales)

    def trimmed(self, x: Production) -> Production:
        parts = tuple([(part, scale) for part, scale in x.parts if scale and part in self.rows])
        others = (self.weights[part] for part, scale in x.parts if not (scale and part in self.rows))
        return Production(product([x.chance, *others]), x.gain, parts)

    def grows(self, x: Production, inside: set[Node]) -> bool:
        """A production makes its total unbounded if it has such a part, or changes the total on its way round."""
        changes = x.gain or len(x.parts) > 1 or any(scale != 1 for _, scale in x.parts)
        return any(part in self.unbounded or (changes and part in inside) for part, _ in x.parts)

    @cached
    def is_linear(self) -> bool:
        return all(not x.parts or (len(x.parts) == 1 and x.parts[0][1] == 1) for x in self.productions)

    def moment(self, node: Node, order: int) -> Value:
        """The result is a moment of the size of a total that has one sign, or else of the total itself. That exists
        only if the moment is finite with every sign dropped.
        """
        size = self.moments(abs, order)[node][order]
        if not self.has_one_sign and size == math.inf:
            raise no_mean()
        moment = size if self.has_one_sign else self.moments(operator.pos, order)[node][order]
        return product([moment, math.factorial(order)])

    def moments(self, taken: Callable[[Value], Value], order: int) -> Series:
        """Each node has its moments up to this order, over their factorials. Each gain and multiple is `taken` through
        a function first.
        """
        series = self.known.setdefault(taken, {node: [self.weights[node]] for node in self.rows})
        for n in range(len(next(iter(series.values()))), order + 1):
            equations: dict[Node, list[Term]] = {node: [] for node in self.rows}
            for node, (chance, gain, parts) in ticking((node, x) for node, row in self.rows.items() for x in row):
                lower = [product([chance, Fraction(taken(gain) ** k, math.factorial(k))]) for k in range(n + 1)]
                for place, (part, scale) in enumerate(parts):
                    lower = _times(lower, [product([x, taken(scale) ** k]) for k, x in enumerate(series[part])])
                    others = (self.weights[x] for x in _nodes(parts[:place] + parts[place + 1 :]))
                    equations[node].append((product([chance, taken(scale) ** n, *others]), (part,)))
                equations[node].append((lower[n], ()))
            solution = least_solution(equations, equations)
            series = self.known[taken] = {node: [*terms, solution.get(node, 0)] for node, terms in series.items()}
        return series

    def first_chances(self, node: Node, count: int) -> list[Value]:
        if len(self.known.get(None, {}).get(node, ())) < count:
            self.known[None] = self.chances(count)
        return self.known[None][node][:count]

    def chances(self, count: int) -> Series:
        """The result has, for each node, the weights with which the size of its total is 0, 1, ... up to `count`."""
        flat = {node: [(x.chance, _nodes(x.parts)) for x in row if not x.gain] for node, row in self.rows.items()}
        first, numbers = least_solution(flat, flat, are_chances=True), {node: n for n, node in enumerate(self.rows)}
        is_rational = all_fractions([*first.values(), *(x.chance for x in self.productions)])
        into, back = field(is_rational, len(self.productions) * count)
        rows = [[(into(x.chance), abs(x.gain), x.parts) for x in row] for row in self.rows.values()]
        # The series of a product of parts is that of all but the last, times that of the last.
        wholes = {x.parts[:n] for x in self.productions for n in range(1, len(x.parts) + 1)}
        series: Series = {node: [into(first.get(node, 0))] for node in self.rows}
        products: Series = {(): [1] + [0] * count} | {parts: [] for parts in sorted(wholes, key=len)}

        def extend(k: int) -> None:
            for parts in (parts for parts in products if parts):
                before, (part, scale) = products[parts[:-1]], parts[-1]  # type: ignore[index]
                steps = range(k // scale + 1) if len(parts) > 1 else [] if k % scale else [k // scale]  # type: ignore[arg-type]
                products[parts][k:] = [sum(before[k - j * scale] * series[part][j] for j in steps)]

        slopes = (
            (n, numbers[part], math.prod((series[x][0] for x in _nodes(parts[:j] + parts[j + 1 :])), start=chance))
            for n, row in enumerate(rows)
            for chance, gain, parts in row
            for j, (part, scale) in enumerate(parts)
            if scale == 1 and not gain
        )
        system = System(rows_of(range(len(rows)), (slope for slope in slopes if slope[2] != 0)))
        extend(0)
        for k in range(1, count):
            budget().tick("Following totals", k, count)
            for terms in series.values():
                terms.append(0)
            extend(k)
            known = (sum(x * products[parts][k - gain] for x, gain, parts in row if gain <= k) for row in rows)
            solution = system.solve({n: x for n, x in enumerate(known) if x != 0})
            for n, terms in enumerate(series.values()):
                terms[k] = solution.get(n, 0)
            extend(k)
        return {node: list(map(back, terms)) for node, terms in series.items()}


def _times(a: list[Value], b: list[Value]) -> list[Value]:
    """The result has as many terms of the product of two series as the first has."""
    return [total([product([a[k - j], y]) for j, y in enumerate(b[: k + 1])]) for k in range(len(a))]


class Yield(Count):
    """A yield is the size of the total of a node's derivation, given that this is finite. One that is `signed` has only
    moments.
    """

    def __init__(self, grammar: Grammar, node: Node) -> None:
        self.grammar, self.node, self.chance = grammar, node, grammar.weights[node]
        self.signed = not (grammar.has_one_sign and grammar.is_whole)
        self.sign = grammar.sign if grammar.has_one_sign else 1

    def first_terms(self, count: int) -> Sequence[Value]:
        if self.node not in self.grammar.rows:
            return [1] + [0] * (count - 1)
        return [ratio(x, self.chance) for x in self.grammar.first_chances(self.node, count)]

    def moment(self, order: int) -> Value:
        return mean_given(self.grammar.moment(self.node, order) if self.node in self.grammar.rows else 0, self.chance)

    def power_mean(self, base: Value) -> Value:
        grammar = self.grammar
        if not (grammar.is_whole and all(scale == 1 for x in grammar.productions for _, scale in x.parts)):
            self.has_no_recurrence()
        equations = {
            node: [(x.chance * power(base, self.sign * x.gain), _nodes(x.parts)) for x in row]
            for node, row in grammar.rows.items()
        }
        equations.setdefault(self.node, [(self.chance, ())])
        return mean_given(least_solution(equations, [self.node]).get(self.node, 0), self.chance)

    def order(self) -> int:
        if not self.grammar.is_linear:
            self.has_no_recurrence()
        return sum(max(abs(x.gain) for x in row) for row in self.grammar.rows.values()) + 1

    def has_no_recurrence(self) -> NoReturn:
        raise NotExact("These endless outcomes can be added up, averaged and compared with numbers.", TRY_DIGITS)
