"""The law of a comprehension is found from the laws of its items, which come in runs of independent copies."""

from collections.abc import Callable, Hashable, Iterable
from itertools import groupby

from oddly.base import OddlyError, budget
from oddly.base.limits import SafePoint
from oddly.maths.extremes import extreme_of
from oddly.maths.law import Law, Point, Table, all_lost
from oddly.maths.maps import maps_summed
from oddly.maths.pools.lazy_lists import LazyList
from oddly.maths.pools.rules import SORTED
from oddly.maths.pools.sequence import Independent
from oddly.maths.shortcuts import operate
from oddly.maths.splits import bind, transform
from oddly.maths.sums import summed
from oddly.values import coercion, lists
from oddly.values.operations import OPERATIONS
from oddly.values.value import FALSE, TRUE, TRUTHS, Value, written_out


def alike_runs(xs: LazyList, body: Callable[[Value], Law], *, unordered: bool) -> list[tuple[Law, int]] | None:
    """The result has the laws of a comprehension's items, in runs, or is `None` if the list must be written out. The
    lazy list `xs` is asked only which law each item has.
    """
    numbered_laws: dict[Hashable, tuple[int, Law]] = {}

    def number(face: Value) -> tuple[int]:
        part = body(face)
        key = (*part.weights.items(), part.total) if isinstance(part, Table) and not part.lazy_rolls else part
        return (numbered_laws.setdefault(key, (len(numbered_laws), part))[0],)

    try:
        numbered = xs.mapped(number)
    except OddlyError:  # an earlier item may end the run first
        return None
    if numbered is None or not all(part.closed for _, part in numbered_laws.values()):
        return None
    parts = [part for _, part in numbered_laws.values()]
    numbers = numbered.ask(SORTED) if unordered else written_out(numbered)
    return [(parts[n], len(list(run))) for n, run in groupby(numbers)]


def gathered(gather: str, lazy_runs: Iterable[tuple[Law, Value]]) -> Law:
    if gather in ("any", "all"):
        return _searched(lazy_runs, TRUE if gather == "any" else FALSE)
    runs = []
    for run in lazy_runs:
        budget().tick()
        budget().safe_point(SafePoint.BETWEEN_FACES)
        runs.append(run)
        if all_lost(run[0]):
            break
    if gather == "sum" and all(part.summable for part, _ in runs):
        return summed((part, 1, times) for part, times in runs)
    if gather == "sum" and (maps := maps_summed((part, 1, times) for part, times in runs)):
        return maps
    if gather == "items":
        return Independent(runs)
    total: Law = Point(0 if gather == "sum" else ())
    for part, times in runs:
        for _ in range(coercion.whole(times, "The number of items")):
            total = operate(OPERATIONS["+"], [total, part])
    return total


def _searched(runs: Iterable[tuple[Law, Value]], decisive: Value) -> Law:
    """The result is the law of `any` or `all`. An item is rolled only in the runs that are still undecided."""
    undecided = TRUTHS[1 - decisive.number]
    result: Table = Point(undecided)
    for part, times in runs:
        test = transform(part, lambda x: TRUTHS[lists.counted(x)])
        if test.closed and times != 1:
            parts = [(Point(undecided.number), 1), (test.map(lists.counted), times)]
            test = extreme_of(parts, decisive is TRUE).table().map(TRUTHS.__getitem__)
            times = 1
        for _ in range(coercion.whole(times, "The number of items")):
            result = bind(result, lambda so_far, test=test: test if so_far is undecided else Point(so_far)).table()  # type: ignore[misc]
        budget().tick()
        budget().safe_point(SafePoint.BETWEEN_FACES)
        if undecided not in result.weights:
            break
    return result
