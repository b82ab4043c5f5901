"""The algorithm of Berlekamp and Massey finds the shortest linear recurrence of a sequence.

Given twice as many terms as the order that the sequence is known not to exceed, this is a proof and not a guess.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from oddly.base import ticking


def shortest_recurrence(terms: Sequence[Any], one: Any) -> tuple[int, list[Any]]:
    """The result is the order, and factors c with `sum(c[i] * terms[n - i]) == 0` for every n from the order on. `one`
    is the unit of the field.
    """
    current, before = [one], [one]
    order, gap, last = 0, 1, one
    for n in ticking(range(len(terms))):
        miss = sum(c * terms[n - i] for i, c in enumerate(current) if c != 0)
        if miss != 0:
            scale = one * miss / last
            corrected = [a - b * scale for a, b in zip_longest(current, [0] * gap + before, fillvalue=0)]
            if 2 * order <= n:
                before, order, gap, last = current, n + 1 - order, 0, miss
            current = corrected
        gap += 1
    return order, current
