"""These operations count and list arrangements, and find divisors. What can be large is sized before it is made."""

import itertools
import math
import sys
from collections.abc import Callable, Iterator
from functools import reduce

from oddly.base import Unmet, budget, ticking
from oddly.values import coercion, sizes
from oddly.values.arithmetic import divide, multiply, subtract
from oddly.values.comparisons import less
from oddly.values.value import Value, is_whole_formula, kind

Items = tuple[Value, ...]


def checked_count(count: Value, role: str) -> Value:
    """A count must be a whole number that is not negative. A whole formula is accepted, and stays a formula."""
    if not is_whole_formula(count):
        return coercion.natural(count, role)
    if less(count, 0):
        raise Unmet(f"{role} cannot be negative.")
    return count


def falling(n: Value, k: int) -> Value:
    """The falling factorial is `n (n - 1) ... (n - k + 1)`."""
    return reduce(multiply, (subtract(n, i) for i in ticking(range(k))), 1)


def factorial(n: Value) -> int:
    checked = coercion.natural(n, "The argument of `factorial`")
    budget().need_bits(checked * max(checked.bit_length() - 2, 0), "This factorial")
    if checked < 5000:
        return math.factorial(checked)
    from flint import fmpz

    return int(fmpz.fac_ui(checked))


def comb(n: Value, k: Value) -> Value:
    size = checked_count(n, "An argument of `comb`")
    if is_whole_formula(size):
        return divide(falling(size, coercion.natural(k, "The number chosen")), factorial(k))
    chosen = coercion.natural(k, "An argument of `comb`")
    if chosen > size:
        return 0
    fewer = min(chosen, size - chosen)
    length = min(size, fewer * (size // max(fewer, 1) * 3).bit_length())
    budget().need_bits(length, "This number of combinations")
    if fewer < 2000 or size > sys.maxsize:  # FLINT takes one machine word
        budget().need_seconds(length * length * 1e-12, "This number of combinations")
        return math.comb(size, fewer)
    from flint import fmpz

    return int(fmpz.bin_uiui(size, fewer))


def _of_wholes(name: str, pair: Callable[[int, int], int], start: int) -> Callable[..., int]:
    def combined(first: Value, *others: Value) -> int:
        result = start
        for x in (first, *others) if others or kind(first) != "list" else coercion.items(first, ""):
            number = coercion.whole(x, f"An argument of `{name}`")
            budget().need_seconds(result.bit_length() * number.bit_length() * 1e-12, f"This `{name}`")
            budget().need_bits((result := pair(result, number)).bit_length(), "This number")
        return result

    return combined


gcd, lcm = _of_wholes("gcd", math.gcd, 0), _of_wholes("lcm", math.lcm, 1)


def subsets(xs: Value, k: Value = None) -> Items:
    items = coercion.items(xs, "The first argument of `subsets`")
    if k is None:
        every = (chosen for size in range(len(items) + 1) for chosen in itertools.combinations(items, size))
        return _listed(every, 2 ** len(items), items, len(items) // 2)
    size = min(coercion.natural(k, "The size of a subset"), len(items) + 1)
    return _listed(itertools.combinations(items, size), comb(len(items), size), items, size)


def permutations(xs: Value, k: Value = None) -> Items:
    items = coercion.items(xs, "The first argument of `permutations`")
    size = len(items) if k is None else min(coercion.natural(k, "The length of a permutation"), len(items) + 1)
    return _listed(itertools.permutations(items, size), comb(len(items), size) * factorial(size), items, size)


def multisets(xs: Value, k: Value) -> Items:
    items, size = coercion.items(xs, "What is chosen from"), coercion.natural(k, "The number chosen")
    sizes.need_length(size)
    count = comb(len(items) + size - 1, size) if items else 1
    return _listed(itertools.combinations_with_replacement(items, size), count, items, size)


def cartesian(repeat: Value, *lists: Value) -> Items:
    """The result has every way to take one item from each of the lists, which are gone through `repeat` times."""
    columns = tuple(coercion.items(xs, "An argument of `product`") for xs in lists)
    columns = multiply(columns, coercion.natural(repeat, "`repeat`"))
    count = reduce(multiply, map(len, columns), 1)
    return _listed(itertools.product(*columns), count, tuple(itertools.chain(*set(columns))), len(columns))


def isqrt(n: Value) -> int:
    checked = coercion.natural(n, "The argument of `isqrt`")
    budget().need_seconds(checked.bit_length() ** 2 * 1e-12, "This root")
    return math.isqrt(checked)


def _listed(rows: Iterator[Items], count: int, items: Items, length: int) -> Items:
    """The `count` rows are listed if there is room, given that each holds `length` of the items on average."""
    sizes.need_length(count)
    sizes.need_room_for_rows(count, length, items)
    budget().need_seconds(count * length * sizes.SECONDS_PER_ITEM, "This list")
    return tuple(rows)
