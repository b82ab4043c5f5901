"""The least root of a strongly connected system `x = f(x)` that is not linear is found and proved here.

Newton's method climbs to it from 0, but only proposes. Bounds are proved by two points `low <= high` and a vector v > 0
with f(high) < high, f(low) > low and f'(high) v < v. Then f contracts the box from 0 to `high`, so that holds just one
root, which is the least and lies above `low`.

An exact root is guessed from the digits, and put into the equations. It is the least if it lies in that box. At a
critical point there is no box. But f is convex along positive directions, so a root x above the least one q has
f'(x)(x - q) >= x - q, strictly somewhere. A root is therefore the least just when f' has no eigenvalue above 1 there,
which the pivots of I - f' show.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from oddly.base import TRY_DIGITS, NotExact, Unsolved, budget, ticking
from oddly.base.numerals import from_flint
from oddly.maths.chains.branching.relations import Guesser
from oddly.maths.chains.elimination import Diverges, GeometricSeries, rows_of
from oddly.maths.endless.counts import all_fractions
from oddly.maths.endless.series import Z, polynomial, to_flint
from oddly.values.arithmetic import divide
from oddly.values.bounds import Enclosure, between, ends, precision
from oddly.values.comparisons import less
from oddly.values.irrationals import Irrational
from oddly.values.value import Value, is_symbolic

Polynomials = Sequence[dict[tuple[int, ...], Any]]  # each maps a product of unknowns to its coefficient
ATTEMPTS = (128, 2), (512, 6), (2048, 20)  # so many bits tell a root of up to this degree
MOST_WORK = 4 * 10**9  # bits times the cube of the number of unknowns
MOST_STEPS = 400
HIGHEST_DEGREE = 100  # of the polynomial that a system with one true unknown comes to


def least_root(system: Polynomials) -> list[Value]:
    """The root is exact where it can be guessed. Where it cannot, or not soon, it has bounds if those are allowed."""
    coefficients = [x for row in system for x in row.values()]
    if any(map(is_symbolic, coefficients)):
        return [_by_formula(system)]
    if any(ends(x)[1] < 0 for x in coefficients):
        raise NotExact("This mean is of a sum whose terms have both signs, and it has no method here.")
    if len(system) ** 3 * ATTEMPTS[0][0] > MOST_WORK:
        hint = "Put a wall far away, as with `min(x, 200)`."
        raise NotExact(f"This needs {len(system):,} equations that are not linear, which is too many.", hint)
    wanted, is_exact, near = precision(), Enclosure not in map(type, coefficients), [arb(0)] * len(system)
    for bits, degree in (attempt for attempt in ATTEMPTS if len(system) ** 3 * attempt[0] <= MOST_WORK):
        bits = max(bits, 2 * (wanted or 0) + 64)
        with ctx.workprec(2 * bits + 64):
            balls = [{own: _ball(x) for own, x in row.items()} for row in system]
            if not (near := _newton(balls, near, bits)):
                raise NotExact("This sum could not be proved to converge, and its mean may be `inf`.")
            box = _box(balls, near, bits)
            guess = _guessed(system, Guesser(near, bits, degree)) if is_exact else None
        if guess and _is_least_root(system, guess, box):
            return guess
        if wanted and box:
            return box
    raise NotExact("These chances are roots of too high a degree to be found exactly.", TRY_DIGITS)


def _by_formula(system: Polynomials) -> Value:
    """One quadratic whose coefficients add up to 1 has the root 1, and so the quotient of its ends for the other."""
    row = system[0]
    if len(system) > 1 or max(map(len, row)) > 2 or sum(row.values()) != 1:
        raise Unsolved("With a symbol in its chances, this has no formula here.", "Sweep the symbol instead.")
    if not less(0, row[()]):
        return 0
    return divide(row[()], row[0, 0]) if less(row[()], row[0, 0]) else 1


def _values(system: Polynomials, x: Sequence[Any]) -> list[Any]:
    return [sum(math.prod((x[j] for j in own), start=c) for own, c in row.items()) for row in system]


def _slopes(system: Polynomials, x: Sequence[Any]) -> Iterator[tuple[int, int, Any]]:
    """Each term of the derivative of f at `x` is given as its row, its column and its amount."""
    for i, row in enumerate(system):
        for own, c in row.items():
            for j in set(own):
                place = own.index(j)
                yield i, j, math.prod((x[k] for k in own[:place] + own[place + 1 :]), start=c * own.count(j))


def _ball(x: Value) -> Any:
    low, high = ends(x.bounds(ctx.prec) if isinstance(x, Irrational) else x)
    return arb(to_flint(low)).union(arb(to_flint(high)))


def _solved(system: Polynomials, x: Sequence[Any], right: Sequence[Any]) -> list[Any]:
    """The result is roughly the inverse of I - f'(x), times `right`."""
    matrix = arb_mat(len(x), len(x), 1)
    for i, j, slope in _slopes(system, x):
        matrix[i, j] -= slope
    return [y.mid() for y in matrix.solve(arb_mat(len(x), 1, right), nonstop=True, algorithm="approx").entries()]


def _newton(system: Polynomials, x: list[Any], bits: int) -> list[Any]:
    """The result is near the least root, to so many `bits`, or is empty if the steps leave the positive numbers.

    At a critical point each step only halves the error. Where steps are seen to do so, the next is nearly doubled.
    """
    last = arb(0)
    for _ in range(MOST_STEPS):
        budget().tick("Finding roots", 0, None)
        steps = _solved(system, x, [y - z for y, z in zip(_values(system, x), x)])
        size = sum(map(abs, steps), arb(0)).mid()
        doubt = 16 * abs(size / last - fmpq(1, 2)).mid().sqrt() + arb(2) ** -(bits + 16) / size
        factor, last = (2 - doubt.mid(), arb(0)) if doubt < 1 else (1, size)
        x = [(y + factor * step).mid() for y, step in zip(x, steps)]
        if not all(y > -1 for y in x):
            break
        if all(abs(step) * 2 ** (bits + 8) < y for y, step in zip(x, steps)):
            return x
    return []


def _box(system: Polynomials, x: list[Any], bits: int) -> list[Value] | None:
    """The result has proven bounds on the least root, if `x` is near enough to that and it is not critical."""
    v, blur = _solved(system, x, x), max((c.rad() / c.mid()).mid() for row in system for c in row.values())
    width = arb(2) ** -bits + 16 * blur
    low, high = ([(y + side * width * w).mid() for y, w in zip(x, v)] for side in (-1, 1))
    moved = [arb(0)] * len(x)
    for i, j, slope in _slopes(system, high):
        moved[i] += slope * v[j]
    rows = zip(low, _values(system, low), _values(system, high), high, moved, v)
    if not all(0 < a < f_a and f_b < b and shrunk < w and w > 0 for a, f_a, f_b, b, shrunk, w in rows):
        return None
    return [between(from_flint(a.fmpq()), from_flint(b.fmpq())) for a, b in zip(low, high)]


def _guessed(system: Polynomials, guesser: Guesser) -> list[Value] | None:
    """Unknowns that many terms use are guessed first, and any whose equation has only known ones is worked out.

    If one guess will do, the others are polynomials in it, and its own equation gives the polynomial that it solves.
    """
    uses, inputs = Counter(j for row in system for own in row for j in own), [set().union(*row) for row in system]
    guessed, order = list[int](), dict[int, None]()
    while left := [i for i in range(len(system)) if i not in order]:
        if not (ready := [i for i in left if all(j in order for j in inputs[i])]):
            guessed += (ready := [max(left, key=lambda i: (() in system[i], uses[i]))])
        order |= dict.fromkeys(ready)

    def completed(system: Polynomials, values: list[Any]) -> list[Any]:
        known: Any = dict(zip(guessed, values))
        for i in ticking(i for i in order if i not in guessed):
            [known[i]] = _values([system[i]], known)
        return [known[i] for i in range(len(system))]

    degrees = dict.fromkeys(guessed, 1)
    for i in (i for i in order if i not in guessed):
        degrees[i] = max(sum(degrees[j] for j in own) for own in system[i])
    is_short = max(degrees.values()) <= HIGHEST_DEGREE and all_fractions([x for row in system for x in row.values()])
    if len(guessed) == 1 and is_short and not precision():
        whole = [{own: polynomial([x]) for own, x in row.items()} for row in system]
        values = guesser.root_of(_values([whole[guessed[0]]], completed(whole, [Z]))[0] - Z, guessed[0])
    else:
        values = guesser.exact(guessed)
    return values and completed(system, values)


def _is_least_root(system: Polynomials, x: list[Value], box: list[Value] | None) -> bool:
    if not all(y > 0 and y - z == 0 for y, z in zip(x, _values(system, x))):
        return False
    if box:
        return all(y <= bounds.high for y, bounds in zip(x, box))
    try:
        GeometricSeries(rows_of(range(len(x)), ((i, j, Fraction(1) * slope) for i, j, slope in _slopes(system, x))))
    except Diverges as divergence:
        return divergence.is_critical
    return True
