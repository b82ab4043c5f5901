"""This module tests whether the frequencies in a sample fit known chances.

By Chernoff's bound, an event of chance p is seen with a frequency as far out as f, in n runs, with a chance of at most
exp(-n * D), where D is the relative entropy of f from p. A sample is refused if that is below `FALSE_ALARM` for some
event. Every sample has a fixed seed, so the verdict is the same each time.
"""

import math
from collections import Counter
from fractions import Fraction

FALSE_ALARM = 1e-7


def surprise(count, size, low, high):
    """The result is `size * D` for the chance from `low` to `high` that fits the count best."""
    frequency = Fraction(count, size)
    chance = min(max(frequency, low), high)
    terms = [(frequency, chance), (1 - frequency, 1 - chance)]
    return size * sum(f * (math.log(f) - math.log(p)) if p else math.inf for f, p in terms if f)


def events(outcomes):
    """Each outcome is an event, and so are all of them, the first few in order of chance, and the lowest few."""
    yield from ([x] for x in outcomes)
    numbers = sorted(x for x in outcomes if isinstance(x, int | Fraction))
    for order in (outcomes, numbers):
        yield from (order[:end] for end in range(len(order), 1, -(len(order) // 20 + 1)))


def check(sample, chances, slack=0):
    """The chance of each event is at least what `chances` gives it, and at most `slack` more."""
    counts = Counter(sample)
    for event in events(sorted(chances, key=chances.get, reverse=True)):
        count, low = sum(counts[x] for x in event), sum(chances[x] for x in event)
        assert surprise(count, len(sample), low, min(low + slack, 1)) < -math.log(FALSE_ALARM), (
            f"{event} came {count} times in {len(sample)}, with a chance of {low}"
        )
