"""Many matrix games of one shape are solved together, by the simplex method on arrays of floats or of fractions.

Once the payoffs have been moved and scaled to lie from 1 to 2, the opponent's mixture is in proportion to the `y` with
the largest sum for which no row of the payoffs times `y` is above 1. The prices of those rows give the player's
mixture. Arrays have the number of the game as their last index, so that each step of the method works on long runs of
memory.
"""

import itertools
from typing import NamedTuple

import numpy as np

from oddly.base import budget
from oddly.maths.chains.sparse import Array

TOLERANCE = 1e-12  # below which a float is taken for 0


class Equilibria(NamedTuple):
    """Each game has a mixture of its `rows` and one of its `columns`. The best reply to the first gets `low`, and that
    to the second gets `high`, so the value lies between those.
    """

    rows: Array
    columns: Array
    low: Array
    high: Array


def equilibria(payoffs: Array) -> Equilibria:
    """The payoffs go to the player who picks the row. With fractions, `low` and `high` are equal."""
    (height, width, count), least = payoffs.shape, payoffs.min(axis=(0, 1))
    spread = payoffs.max(axis=(0, 1)) - least
    tableau = np.empty((height + 1, width + 1, count), payoffs.dtype)
    tableau[:-1, :-1] = (payoffs - least) / np.where(spread == 0, 1, spread) + 1
    one = least * 0 + 1
    tableau[:-1, -1], tableau[-1, :-1], tableau[-1, -1] = one, -one, one - 1
    weights = np.maximum(simplex(tableau)[0], 0)
    columns, rows = (side / side.sum(axis=0) for side in (weights[:width], weights[width:]))
    low, high = (payoffs * rows[:, None]).sum(axis=0).min(axis=0), (payoffs * columns).sum(axis=1).max(axis=0)
    return Equilibria(rows, columns, low, high)


def simplex(tableau: Array) -> tuple[Array, Array]:
    """The first result has the value of each variable, and then the price of each row. The second is the basis of the
    games that were last to end, in which the slacks of the rows are numbered after the variables.

    The last row of a tableau has the prices of the variables that are `outside` the basis, and the last column has the
    values of those `inside`. The steepest price is taken at first. After a while it is the variable with the least
    number, as in ties for the pivot's row, since by Bland's rule that cannot go round in a circle. Floats give up in
    the end.
    """
    height, width, count = tableau.shape[0] - 1, tableau.shape[1] - 1, tableau.shape[2]
    size, is_exact = height + width, tableau.dtype == object
    tolerance, games, result = 0 if is_exact else TOLERANCE, np.arange(count), np.zeros((size, count), tableau.dtype)
    outside, inside = (np.tile(np.arange(*ends, dtype=np.int32)[:, None], count) for ends in ((width,), (width, size)))
    for step in itertools.count():
        budget().tick()
        improves = (tableau[-1, :-1] < -tolerance) & (is_exact or step < 10 * size)
        if not (going := improves.any(axis=0)).all():
            done = np.flatnonzero(~going)
            result[inside[:, done], games[done]] = tableau[:-1, -1, done] * (inside[:, done] < width)
            result[outside[:, done], games[done]] = tableau[-1, :-1, done].T * (outside[:, done] >= width)
            if not going.any():
                break
            tableau, outside, inside, improves, games = (
                x.compress(going, axis=-1) for x in (tableau, outside, inside, improves, games)
            )
        each = np.arange(len(games))
        j = (tableau[-1, :-1] if step < 2 * size else np.where(improves, outside, size)).argmin(axis=0)
        column = tableau[:, j, each]
        limits = column[:-1] > tolerance
        ratios = tableau[:-1, -1] / np.where(limits, column[:-1], 1)
        ratios = np.where(limits, ratios, ratios.max(axis=0) + 1)
        i = np.where(ratios == ratios.min(axis=0), inside, size).argmin(axis=0)
        pivot = column[i, each]
        row = tableau[i, :, each].T / pivot
        tableau -= column[:, None] * row
        tableau[:, j, each], tableau[i, :, each], tableau[i, j, each] = -column / pivot, row.T, 1 / pivot
        inside[i, each], outside[j, each] = outside[j, each], inside[i, each]
    return result, inside
