"""The least solution of `x = f(x)` is found here, where f has polynomials with no negative coefficient.

That solution is the sum of the weights of all finite derivations, and may be `inf`. Unknowns that have no derivation
are 0. The others are solved one strongly connected component at a time. A linear component is a geometric series of
matrices, which converges just when every pivot of its elimination is above 0. Any other is left to `roots`.

Linear equations may have negative coefficients too, if they are known to converge with every sign dropped.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from fractions import Fraction

from oddly.base import Unmet, budget, ticking
from oddly.base.components import components
from oddly.maths.chains.elimination import Diverges, GeometricSeries, Rows, System, field
from oddly.maths.endless.polynomials import no_mean
from oddly.values.lists import absolute
from oddly.values.value import Value, is_symbolic, tidy

Node = Hashable
Term = tuple[Value, tuple[Node, ...]]  # a coefficient, and the unknowns that it multiplies
Equations = Mapping[Node, Sequence[Term]]


def derivable(equations: Equations) -> dict[Node, list[Term]]:
    """The result has only the unknowns that have a derivation, with the terms that are made of such."""
    terms = [(node, term) for node, row in equations.items() for term in row if term[0] != 0]
    lacking, users = [len(parts) for _, (_, parts) in terms], dict[Node, list[int]]()
    for number, (_, (_, parts)) in enumerate(terms):
        for part in parts:
            users.setdefault(part, []).append(number)
    kept: dict[Node, list[Term]] = {}
    ready = [number for number, count in enumerate(lacking) if not count]
    for node, term in (terms[number] for number in ticking(ready)):  # which grows meanwhile
        for user in () if node in kept else users.get(node, ()):
            lacking[user] -= 1
            ready += [] if lacking[user] else [user]
        kept.setdefault(node, []).append(term)
    return kept


def least_solution(equations: Equations, wanted: Collection[Node], *, are_chances: bool = False) -> dict[Node, Value]:
    """The result has the `wanted` unknowns and all that they depend on, but for those that are 0.

    If they `are_chances`, they are known to be finite, so a formula for them needs no cases.
    """
    rows, solution = derivable(equations), dict[Node, Value]()
    roots = (node for node in wanted if node in rows)
    for nodes in components(roots, lambda node: (part for _, parts in rows[node] for part in parts)):
        budget().tick("Solving", len(solution), len(rows))
        numbers = {node: number for number, node in enumerate(nodes)}
        own = [_with_known(rows[node], numbers, solution) for node in nodes]
        solution.update(zip(nodes, map(tidy, _of_component(own, are_chances))))
    return solution


def signed_solution(equations: Equations, wanted: Collection[Node]) -> dict[Node, Value]:
    """This is `least_solution` for linear equations of either sign, which must converge if any sign is negative."""
    unsigned = {node: [(absolute(x), parts) for x, parts in row] for node, row in equations.items()}
    sizes = least_solution(unsigned, wanted)
    if math.inf in sizes.values() and any(map(is_symbolic, (x for row in equations.values() for x, _ in row))):
        raise Unmet("This mean does not converge.")
    if unsigned == equations:
        return sizes
    if math.inf in sizes.values():
        raise no_mean()
    return least_solution(equations, wanted)


def product(factors: Sequence[Value]) -> Value:
    """The result is the product of some weights, in which 0 wins over `inf`."""
    if any(factor == 0 for factor in factors):
        return 0
    return math.inf if float in map(type, factors) else math.prod(factors[1:], start=factors[0])


def total(terms: Sequence[Value]) -> Value:
    """The result is the sum of some weights, of which any may be `inf`."""
    return math.inf if float in map(type, terms) else sum(terms)


def _with_known(row: Sequence[Term], numbers: Mapping[Node, int], known: Mapping[Node, Value]) -> dict[Node, Value]:
    """The result maps each product of the component's unknowns, by their `numbers`, to its coefficient."""
    gathered: dict[Node, list[Value]] = {}
    for coefficient, parts in row:
        own = tuple(sorted([numbers[part] for part in parts if part in numbers]))
        gathered.setdefault(own, []).append(product([coefficient, *(known[x] for x in parts if x not in numbers)]))
    return {own: total(terms) for own, terms in gathered.items()}


def _of_component(rows: list[dict[Value, Value]], are_chances: bool) -> Sequence[Value]:
    coefficients = [x for row in rows for x in row.values()]
    if float in map(type, coefficients):
        return [math.inf] * len(rows)
    if not (degree := max(len(own) for row in rows for own in row)):
        return coefficients
    if degree > 1:
        from oddly.maths.chains.branching.roots import least_root

        return least_root(rows)
    into, back = field(all(isinstance(x, int | Fraction) for x in coefficients), len(coefficients))
    matrix: Rows = {i: {own[0]: into(x) for own, x in row.items() if own} for i, row in enumerate(rows)}
    try:
        system = (System if are_chances and any(map(is_symbolic, coefficients)) else GeometricSeries)(matrix)
    except Diverges:
        return [math.inf] * len(rows)
    solution = system.solve({i: into(row[()]) for i, row in enumerate(rows) if () in row})
    return [back(solution.get(i, 0)) for i in range(len(rows))]
