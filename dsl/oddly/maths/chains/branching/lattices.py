"""Lattice reduction (Lenstra, Lenstra and Lovász) finds a short sum of whole multiples of some rows.

FLINT's own reduction stops Pyodide with a fatal error on some rows with long entries. So a browser uses de Weger's
form of the method, which is slower but needs only whole numbers. Let `volumes[k]` be the squared volume that the first
k rows span, and `shares[k][j]` be `volumes[j + 1]` times the Gram-Schmidt coefficient of row j in row k. Both are
whole. Each row is shortened by those before it, and changes places with the last of them if that makes a volume smaller
by a quarter or more.
"""

import sys
from collections.abc import Sequence
from typing import Any

from flint import fmpz_mat

from oddly.base import budget


def short_vector(rows: Sequence[Sequence[Any]]) -> list[int]:
    """The result is the first row of a reduced basis. The rows must be independent."""
    reduced = reduced_in_integers(rows) if sys.platform == "emscripten" else fmpz_mat(rows).lll().tolist()
    return list(map(int, reduced[0]))


def reduced_in_integers(given: Sequence[Sequence[Any]]) -> list[list[Any]]:
    rows = [list(row) for row in given]
    volumes, shares = _orthogonalised(rows)
    k = 1
    while k < len(rows):
        budget().tick()
        for j in reversed(range(k)):
            if times := (2 * shares[k][j] + volumes[j + 1]) // (2 * volumes[j + 1]):
                rows[k] = [x - times * y for x, y in zip(rows[k], rows[j])]
                shares[k][: j + 1] = [x - times * y for x, y in zip(shares[k], [*shares[j], volumes[j + 1]])]
        share = shares[k][k - 1]
        swapped = (volumes[k - 1] * volumes[k + 1] + share**2) // volumes[k]
        if 4 * swapped > 3 * volumes[k]:
            k += 1
            continue
        rows[k - 1], rows[k] = rows[k], rows[k - 1]
        shares[k - 1], shares[k] = shares[k][:-1], [*shares[k - 1], share]
        for later in shares[k + 1 :]:
            old = later[k]
            later[k] = (volumes[k + 1] * later[k - 1] - share * old) // volumes[k]
            later[k - 1] = (swapped * old + share * later[k]) // volumes[k + 1]
        volumes[k], k = swapped, max(k - 1, 1)
    return rows


def _orthogonalised(rows: list[list[Any]]) -> tuple[list[Any], list[list[Any]]]:
    volumes: list[Any] = [1]
    shares: list[list[Any]] = []
    for k, row in enumerate(rows):
        shares.append([])
        for j in range(k + 1):
            share = sum(x * y for x, y in zip(row, rows[j]))
            for i in range(j):
                share = (volumes[i + 1] * share - shares[k][i] * shares[j][i]) // volumes[i]
            (volumes if j == k else shares[k]).append(share)
    return volumes, shares
