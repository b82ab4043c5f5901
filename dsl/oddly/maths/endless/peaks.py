"""The likeliest values of a count are found here without listing those before them, however far out they lie.

Between two places a and b, a sequence whose second differences are at most M in size stays within M * (b - a)^2 / 8 of
the straight line between its ends. So a stretch can be ruled out from its two end terms, and all that lies past a place
from the tail there. The stretch that might hold the most is halved, until none can match the terms that were found.
Terms are only bounded during the search, and those that may be among the best are then worked out exactly.
"""

import heapq
import math
from fractions import Fraction
from functools import cache

from oddly.maths.endless.counts import Count
from oddly.maths.endless.series import GeneratingFunction, Z
from oddly.values.bounds import ends
from oddly.values.value import Value


def contenders(count: Count, wanted: int, start: int) -> dict[int, Value]:
    """The result has the `wanted` likeliest values with their chances, and perhaps some others.

    The count must jump to `start`, and have at least so many possible values before it.
    """
    function, first = count.generating, count.terms(start + 1)
    best = heapq.nlargest(wanted, first)[::-1]  # a heap of chances that different values are known to have at least
    bits = 2 * math.ceil(1 / Fraction(best[0])).bit_length() + 128
    bend = (function * GeneratingFunction((1 - Z) ** 2)).onward(start + 2).peak()
    tail = cache(lambda place: function.bounded_tail(place, bits))
    most, stretches = {start: first[start]}, [(-1, start, 0)]  # one that stops at 0 has no end
    while stretches and -stretches[0][0] >= best[0]:
        _, a, b = heapq.heappop(stretches)
        middle = (a + b) // 2 if b else 2 * a
        least, most[middle] = ends(tail(middle) - tail(middle + 1))
        heapq.heappushpop(best, least)
        for low, high in ((a, middle), (middle, b)):
            if not high:
                heapq.heappush(stretches, (-ends(tail(low))[1], low, high))
            elif high - low > 1:
                heapq.heappush(stretches, (-max(most[low], most[high]) - bend * (high - low) ** 2 / 8, low, high))
    far = {place: function.onward(place).terms(1)[0] for place, chance in most.items() if chance >= best[0]}
    return {place: chance for place, chance in enumerate(first) if chance >= best[0]} | far
