"""This module runs the reductions in their order, and says whether they found anything worth restarting for."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from oddly.analysis.demands import linear_variables
from oddly.analysis.interpreter import TooLong, ranges_of
from oddly.analysis.ranges import COLLECTIONS, Range, is_data, range_of
from oddly.base import THRESHOLDS
from oddly.ir.graph import Graph, Head, Reject, Tally
from oddly.ir.loops import random_loops
from oddly.ir.nodes import Const
from oddly.optimise.passes.pipeline import optimised
from oddly.optimise.passes.totals import mark_totals
from oddly.optimise.reductions import (
    constants,
    copies,
    differences,
    folds,
    helpers,
    products,
    saturation,
    slicing,
    splitting,
)
from oddly.optimise.reductions.averages import averaged, pays
from oddly.optimise.reductions.edits import with_values
from oddly.optimise.reductions.linearity import sites_of
from oddly.optimise.reductions.symmetry import use_symmetry
from oddly.values.value import UNSET, Value

REDUCTIONS: dict[str, Callable[..., Graph]] = {
    "constants": constants.put_in_constants,
    "helpers": helpers.open_helpers,
    "coalescing": copies.coalesce,
    "substitution": copies.substitute,
    "splitting": splitting.split_items,
    "folds": folds.fold_lists,
    "slicing": slicing.slice_to_result,
    "saturation": saturation.saturate,
    "products": products.count_factors,
    "differences": differences.keep_differences,
    "countdown": differences.count_down,
    "symmetry": use_symmetry,
}
SWITCHES = (*REDUCTIONS, "linearity", "averages", "factoring", "lumping")  # the names that `passes_off` knows
PREPARING = ("constants", "helpers", "coalescing", "substitution")
SHRINKING = ("splitting", "folds", "slicing", "constants", "coalescing", "substitution")
MOST_ROUNDS = 24
LONGEST_LIST = 1000  # in weighing a state


class Plan(NamedTuple):
    """A reduction's `graph` has been through the passes. If it has `parts`, the mean is their weighted sum.

    `steps` are the reductions that pay. Without any, the graph is only a plainer one of the same size.
    """

    steps: list[str]
    graph: Graph
    parts: Callable[[], Iterator[tuple[int, "Plan"]]] | None = None
    separable: Graph | None = None  # one with several numbers in its state, which factoring may follow apart
    covers: Collection[Graph] = ()  # as lowered, that of a function whose call is all there is to this one

    @property
    def cannot_fail(self) -> bool:
        """If no run of the `separable` graph can fail, then leaving out unlikely runs hides no error."""
        graph = self.separable or self.graph
        return all(ranges_of(graph).is_safe(p) or isinstance(graph.code[p], Head | Reject) for p in graph.places)


def plan_for(source: Graph, env: dict[str, Value], wanted: str) -> Plan | None:
    """A graph as lowered is reduced. What is `wanted` is its "law", "chance" or "mean", or a game's "value"."""
    graph = optimised(source)
    if Tally not in map(type, graph.code):
        known = {name: env.get(name, UNSET) for name in graph.live[graph.start]}
        span = graph.code[graph.start].span
        first = [(name, Const(span, x)) for name, x in known.items() if x is UNSET or is_data(range_of(x))]
        with suppress(TooLong):
            plan = _reduced(with_values(graph, {}, first), wanted)
            return plan._replace(covers=[call.function.graph for call in helpers.only_call(graph)])
    return None


def _is_on(name: str) -> bool:
    return name not in THRESHOLDS.passes_off


def _repeated(graph: Graph, names: tuple[str, ...]) -> tuple[Graph, set[str]]:
    """These reductions are done in turn until none finds anything. The result also names those that found any."""
    done = set[str]()
    for _ in range(MOST_ROUNDS):
        before = graph
        for name in filter(_is_on, names):
            if (changed := REDUCTIONS[name](graph)) is not graph:
                graph, done = changed, done | {name}
        if graph is before:
            break
    return graph, done


def _shrunk(graph: Graph) -> tuple[Graph, list[str]]:
    plain = _repeated(graph, PREPARING)[0]
    graph, done = _repeated(plain, SHRINKING)
    steps = [name for name in SHRINKING[:3] if name in done] if _weight(graph) < _weight(plain) else []
    return graph, steps


def _reduced(graph: Graph, wanted: str, depth: int = 0) -> Plan:
    graph, steps = _shrunk(graph)

    def attempt(name: str, *arguments: object) -> bool:
        nonlocal graph
        if not _is_on(name) or (changed := REDUCTIONS[name](graph, *arguments)) is graph:
            return False
        graph, steps[:] = changed, [*(step for step in steps if step != name), name]
        return True

    if wanted == "mean" and depth < 2 and _is_on("linearity") and (parts := _parts(graph, depth)):
        return Plan([*steps, "linearity"], optimised(graph), parts)
    last = ["averages"] * (wanted == "mean" and _is_on("averages") and pays(graph, averaged(graph)))
    for _ in range(2):  # upwards and downwards
        if not attempt("saturation"):
            break
    if not (wanted == "mean" and averaged(graph)) and wanted != "value" and attempt("products"):
        graph = _repeated(graph, ("slicing",))[0]
    separable = graph if wanted != "value" and _is_on("factoring") and max(_weights(graph), default=0) > 1 else None
    attempt("differences", linear_variables(graph) if wanted in ("mean", "value") else ())
    means = averaged(graph) if wanted == "mean" and _is_on("averages") else frozenset()
    attempt("symmetry")
    attempt("countdown")
    graph = optimised(graph)
    if means:
        graph = graph.annotated(averaged=means, deferrable=graph.deferrable - means)
    return Plan([*steps, *last], graph, None, separable)


def _parts(graph: Graph, depth: int) -> Callable[[], Iterator[tuple[int, Plan]]] | None:
    """A mean is taken apart at the first sum of which a term needs at most half as large a state as the whole."""
    whole = max(_weights(graph), default=0)
    for site in sites_of(graph) if whole > 3 else ():
        ends = {site.terms[0][0], site.terms[-1][0]}
        few = len(site.terms) <= whole**2  # or working out each would cost more than a small state does
        if few and all(2 * max(_weights(_shrunk(site.part(term))[0]), default=0) <= whole for term in ends):
            terms = [*site.terms, (None, 1 - sum(times for _, times in site.terms))]
            return lambda: ((times, _reduced(site.part(term), "mean", depth + 1)) for term, times in terms if times)
    return None


def _weights(graph: Graph) -> list[int]:
    """The weight of a random loop is about twice as many numbers as it carries. A running total counts half."""
    ranges, totals = ranges_of(graph), mark_totals(graph).totals

    def size(name: str, held: Range) -> int:
        return LONGEST_LIST if held.only("text") and folds.grows(graph, name) else _size(held)

    return [
        sum(
            1 if name in totals.get(loop.head, ()) and held.numeric else 2 * size(name, held)
            for name, held in ranges.before.get(loop.head, {}).items()
            if name in graph.live[loop.head] and not held.known and name not in graph.code[loop.head].value.free
        )
        for loop in random_loops(graph)
    ]


def _weight(graph: Graph) -> int:
    return sum(_weights(graph))


def _size(held: Range) -> int:
    if not held.kinds <= COLLECTIONS or held.item is None:
        return 1
    if held.fields is not None:
        return sum(_size(item) for _, item in held.fields if not item.known)
    return int(min(held.longest, LONGEST_LIST)) * _size(held.item)
