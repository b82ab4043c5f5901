"""This module runs the reductions in their order, and says whether they found anything worth restarting for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from oddly.analysis.demands import linear_variables
from oddly.analysis.interpreter import TooLong, ranges_of
from oddly.analysis.ranges import COLLECTIONS, Range, is_data, range_of
from oddly.base import THRESHOLDS
from oddly.ir.core import Call, Draw, goes_by_place, is_op
from oddly.ir.graph import Graph, Head, Reject
from oddly.ir.loops import random_loops
from oddly.ir.nodes import Const
from oddly.optimise.passes.deferral import mark_deferrable
from oddly.optimise.passes.pipeline import optimised, plain_form
from oddly.optimise.passes.totals import mark_totals
from oddly.optimise.reductions import (
    constants,
    copies,
    counting,
    defaults,
    differences,
    elimination,
    folds,
    helpers,
    normal_forms,
    products,
    running_sums,
    saturation,
    slicing,
    splitting,
    streaming,
    tallies,
)
from oddly.optimise.reductions.averages import averaged, pays
from oddly.optimise.reductions.edits import with_values
from oddly.optimise.reductions.linearity import sites_of
from oddly.optimise.reductions.symmetry import use_symmetry
from oddly.values.operations import EXTREMES
from oddly.values.value import UNSET, Value

REDUCTIONS: dict[str, Callable[..., Graph]] = {
    "constants": constants.put_in_constants,
    "normal forms": normal_forms.normalise,
    "counting": counting.count_rounds,
    "defaults": defaults.fill_in_defaults,
    "tallies": tallies.list_tallies,
    "helpers": helpers.open_helpers,
    "coalescing": copies.coalesce,
    "substitution": copies.substitute,
    "streaming": streaming.roll_in_the_loop,
    "splitting": splitting.split_items,
    "folds": folds.fold_lists,
    "slicing": slicing.slice_to_result,
    "saturation": saturation.saturate,
    "products": products.count_factors,
    "differences": differences.keep_differences,
    "countdown": differences.count_down,
    "symmetry": use_symmetry,
    "elimination": elimination.eliminate,
}
SWITCHES = (
    *REDUCTIONS,
    "linearity",
    "running sums",
    "averages",
    "factoring",
    "lumping",
)  # the names that `passes_off` knows
PREPARING = ("constants", "normal forms", "counting", "defaults", "helpers", "coalescing", "substitution")
SHRINKING = ("splitting", "folds", "slicing", "constants", "normal forms", "coalescing", "substitution")
DEGREES = {"mean": 1, "variance": 2}
HAND = 4  # the weight of a hand that is drawn
MOST_ROUNDS, MOST_SUMS = 24, 3
LONGEST_LIST = 1000  # in weighing a state


class Plan(NamedTuple):
    """A plan's `steps` are the reductions that pay, and its `graph` is what they and the passes made.

    If it has `parts`, the moment is their weighted sum. If its last step is "factoring", the graph has several numbers
    in its state, and the engine may try to follow those apart.
    """

    steps: list[str]
    graph: Graph
    parts: Callable[[], Iterator[tuple[int, "Plan"]]] | None = None

    @property
    def gives_numbers(self) -> bool:
        with suppress(TooLong):
            return ranges_of(self.graph).result.numeric
        return False

    @property
    def cannot_fail(self) -> bool:
        """If no run of the graph can fail, then leaving out unlikely runs hides no error."""
        graph = self.graph
        return all(ranges_of(graph).is_safe(p) or isinstance(graph.code[p], Head | Reject) for p in graph.places)


def plans_for(source: Graph, env: dict[str, Value], wanted: str) -> Iterator[Plan]:
    """A graph as lowered is reduced, and each plan that pays is offered in turn.

    What is `wanted` is its "law", "chance", "mean" or "variance". Of a game, it is the "value" or best "play".
    """
    graph = plain_form(source)
    known = {name: env.get(name, UNSET) for name in graph.live[graph.start]}
    span = graph.code[graph.start].span
    first = [(name, Const(span, x)) for name, x in known.items() if x is UNSET or is_data(range_of(x))]
    with suppress(TooLong):
        yield from (plan for plan in _reduced(with_values(graph, {}, first), wanted) if plan.steps)


def covered_by(source: Graph) -> list[Graph]:
    """If a graph is just a call, then reducing it covers the graph of that function too."""
    return [call.function.graph for call in helpers.only_call(plain_form(source))]


def sliced(source: Graph) -> Graph:
    """The result is the graph as lowered without what cannot affect its result, and in its own terms otherwise."""
    with suppress(TooLong):
        return optimised(_repeated(plain_form(source), ("slicing",))[0])
    return optimised(source)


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
    # A variable can hold a law, but must be rolled for a call.
    held = mark_deferrable(graph).deferrable
    paying = {"normal forms", *["helpers"] * any(isinstance(x, Call) and x.free & held for x in graph.nodes)}
    plain, prepared = _repeated(graph, PREPARING)
    graph, done = _repeated(plain, SHRINKING)
    steps = [name for name in SHRINKING[:3] if name in done] if _weight(graph) < _weight(plain) else []
    return graph, [*(name for name in PREPARING if name in (prepared | done) & paying), *steps]


def _reduced(graph: Graph, wanted: str, depth: int = 0) -> Iterator[Plan]:
    """The last plan needs no trial. It may have no steps, and then its graph is only a plainer one of the same size."""
    graph, steps = _shrunk(graph)
    is_game = wanted in ("value", "play")

    def attempt(name: str, *arguments: object) -> bool:
        nonlocal graph
        if not _is_on(name) or (changed := REDUCTIONS[name](graph, *arguments)) is graph:
            return False
        graph, steps[:] = changed, [*(step for step in steps if step != name), name]
        return True

    if depth and not _weights(graph):  # there are many such parts, and nothing is left to reduce
        yield Plan(steps, optimised(graph))
        return
    if (listed := _repeated(graph, ("tallies",))[0]) is not graph:
        # Listing the dice pays only where that lets most of them be left out.
        *_, plan = _reduced(listed, wanted, depth)
        if not {"symmetry", "linearity"}.isdisjoint(plan.steps):
            yield plan
            return
    while attempt("streaming"):
        graph = _shrunk(graph)[0]
    if wanted in DEGREES and depth < 2 and _is_on("linearity") and (parts := _parts(graph, wanted, depth)):
        yield Plan([*steps, "linearity"], optimised(graph), parts)
        return
    for kept_up in islice(running_sums.with_running_sums(graph), MOST_SUMS) if _is_on("running sums") else ():
        smaller = _shrunk(kept_up)[0]
        if _weight(smaller) < _weight(graph) or (_can_shift(smaller) and not _can_shift(graph)):
            graph, steps[:] = smaller, [*steps, "running sums"]
            break
    last = ["averages"] * (wanted == "mean" and _is_on("averages") and pays(graph, averaged(graph)))
    for _ in range(2):  # upwards and downwards
        if not attempt("saturation"):
            break
    if not (wanted == "mean" and averaged(graph)) and not is_game and attempt("products"):
        graph = _repeated(graph, ("slicing",))[0]
    if not is_game and _is_on("factoring") and (max(_weights(graph), default=0) > 1 or _asks_for_leader(graph)):
        yield Plan([*steps, "factoring"], graph)
    attempt("differences", linear_variables(graph) if is_game or wanted == "mean" else ())
    means = averaged(graph) if wanted == "mean" and _is_on("averages") else frozenset()
    # Best play takes the first of the best options, and so minds their order.
    if not (wanted != "play" and attempt("symmetry")) and not is_game and attempt("elimination", means):
        yield Plan(steps, optimised(graph))
        return
    attempt("countdown")
    graph = optimised(graph)
    if means:
        graph = graph.annotated(averaged=means, deferrable=graph.deferrable - means)
    yield Plan([*steps, *last], graph)


def _can_shift(graph: Graph) -> bool:
    return differences.keep_differences(graph) is not graph


def _asks_for_leader(graph: Graph) -> bool:
    """A graph may ask which item leads if it takes an extreme, and also looks at the places of items."""
    return any(is_op(x, *EXTREMES.values()) for x in graph.nodes) and any(map(goes_by_place, graph.nodes))


def _parts(graph: Graph, wanted: str, depth: int) -> Callable[[], Iterator[tuple[int, Plan]]] | None:
    """A moment is taken apart at the first sum of which a part needs at most half as large a state as the whole."""
    whole, degree = max(_weights(graph), default=0), DEGREES[wanted]
    if not whole and degree == 1 and Draw in map(type, graph.nodes):
        whole = HAND  # several questions about one hand cost as much as all their joint answers
    for site in sites_of(graph) if whole > 3 else ():
        terms = sorted(term for alike in site.classes for term in alike)
        # With many more parts, working out each would cost more than a small state does.
        if len(terms) > degree and len(site.classes) ** degree <= degree * whole**2:
            ends = {tuple(terms[:degree]), tuple(terms[-degree:])}
            if all(2 * max(_weights(_shrunk(site.part(end))[0]), default=0) <= whole for end in ends):
                return lambda: ((n, _of_part(site.part(some), wanted, depth + 1)) for some, n in site.shares(degree))
    return None


def _of_part(graph: Graph, wanted: str, depth: int) -> Plan:
    with suppress(TooLong):
        return [*_reduced(graph, wanted, depth)][-1]
    return Plan([], optimised(graph))


def _weights(graph: Graph) -> list[int]:
    """The weight of a random loop is about twice as many numbers as it carries. A running total counts half."""
    graph = optimised(graph) if graph.deals else graph  # which writes out whatever goes card by card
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
