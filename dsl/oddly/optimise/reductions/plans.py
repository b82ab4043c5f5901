"""This module runs the reductions in their order, and says whether they found anything worth restarting for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from oddly.analysis.demands import linear_variables
from oddly.analysis.interpreter import TooLong, ranges_of
from oddly.analysis.ranges import is_data, range_of
from oddly.analysis.sight.decks import decks_of
from oddly.analysis.sight.doubts import sighted
from oddly.base import THRESHOLDS
from oddly.ir.core import Call, Draw, goes_by_place, is_op
from oddly.ir.effects import is_recursive
from oddly.ir.graph import Graph, Head, Reject
from oddly.ir.loops import random_loops
from oddly.ir.nodes import Const
from oddly.optimise.passes import sets
from oddly.optimise.passes.deferral import mark_deferrable
from oddly.optimise.passes.pipeline import body_of, optimised, plain_form
from oddly.optimise.reductions import (
    constants,
    copies,
    counting,
    defaults,
    differences,
    drawing,
    elimination,
    folds,
    helpers,
    normal_forms,
    products,
    saturation,
    slicing,
    splitting,
    streaming,
    tallies,
)
from oddly.optimise.reductions.averages import averaged, pays
from oddly.optimise.reductions.edits import with_values
from oddly.optimise.reductions.linearity import SumSite, sites_of
from oddly.optimise.reductions.running_sums import with_running_sums
from oddly.optimise.reductions.symmetry import sorts_that_pay, use_symmetry
from oddly.optimise.reductions.weights import weights_of
from oddly.values.operations import EXTREMES
from oddly.values.value import UNSET, Value

REDUCTIONS: dict[str, Callable[..., Graph]] = {
    "constants": constants.put_in_constants,
    "normal forms": normal_forms.normalise,
    "shuffles": normal_forms.name_shuffles,
    "counting": counting.count_rounds,
    "defaults": defaults.fill_in_defaults,
    "tallies": tallies.list_tallies,
    "sets": partial(sets.as_lists, in_loops=True),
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
    "drawing": drawing.draw_in_turn,
}
SWITCHES = (
    *REDUCTIONS,
    "linearity",
    "running sums",
    "averages",
    "factoring",
    "lumping",
)  # the names that `passes_off` knows
PREPARING = ("constants", "normal forms", "shuffles", "counting", "defaults", "helpers", "coalescing", "substitution")
SHRINKING = ("splitting", "folds", "slicing", "constants", "normal forms", "coalescing", "substitution")
DEGREES = {"mean": 1, "variance": 2}
HAND, MANY_NUMBERS = 4, 24  # as weights of a state
MOST_ROUNDS, MOST_SUMS = 24, 3


class Plan(NamedTuple):
    """A plan's `steps` are the reductions that pay, and its `graph` is what they and the passes made.

    If it has `parts`, the moment is their weighted sum. If its last step is "factoring", the graph has several numbers
    in its state, and the engine may try to follow those apart. If it is "drawing", the graph may raise
    `NotInTurn`, and the `fallback` must then be run.
    """

    steps: list[str]
    graph: Graph
    parts: Callable[[], Iterator[tuple[int, "Plan"]]] | None = None
    fallback: Graph | None = None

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

    What is `wanted` is its "law", "chance", "mean" or "variance". Of a game, it is the "value", best "play" or a
    "strategy".
    """
    graph = plain_form(source)
    known = {name: env.get(name, UNSET) for name in graph.live[graph.start]}
    span = graph.code[graph.start].span
    first = [(name, Const(span, x)) for name, x in known.items() if x is UNSET or is_data(range_of(x))]
    with suppress(TooLong):
        yield from (plan for plan in Reducer(with_values(graph, {}, first), wanted).plans() if plan.steps)


def covered_by(source: Graph) -> list[Graph]:
    """If a graph is just a call, then reducing it covers the graph of that function too."""
    return [call.function.graph for call in helpers.only_call(plain_form(source))]


def sliced(source: Graph) -> Graph:
    """The result is the graph as lowered without what cannot affect its result, and in its own terms otherwise."""
    with suppress(TooLong):
        return _repeated(plain_form(source), ("slicing",))[0]
    return source


def with_state_pinned(game: Graph) -> Graph:
    """Each decision pins the variables that it sees. Totals and decks are left out, since a strategy does not
    show them as they stand.
    """
    code, totals, holders = list(game.code), optimised(game).game_totals, decks_of(game).before if game.deals else {}
    for place, old in sighted(game).items():
        decks = {name for name, path in holders.get(place, ()) if not path}
        pins = frozenset(game.live[place]).difference(decks, totals)
        code[place] = replace(old, chooser=old.chooser._replace(pins=pins))
    for place in game.decisions.keys() - sighted(game).keys():
        old = game.decisions[place]
        code[place] = replace(old, chooser=old.chooser._replace(pins=old.value.free))
    return Graph(code, game.start)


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
    """The results are the graph in its normal form without what it need not keep, and the steps of that which pay."""
    # A variable can hold a law, but must be rolled for a call. A shuffle stays face down in any case.
    held = frozenset() if graph.deals else mark_deferrable(graph).deferrable
    paying = {"normal forms", *["helpers"] * any(isinstance(x, Call) and x.free & held for x in graph.nodes)}
    plain, prepared = _repeated(graph, PREPARING)
    paying |= {"helpers"} if _recurses(graph) and not _recurses(plain) else set()  # a loop may have no bound
    graph, done = _repeated(plain, SHRINKING)
    steps = [name for name in SHRINKING[:3] if name in done] if sum(weights_of(graph)) < sum(weights_of(plain)) else []
    return graph, [*(name for name in PREPARING if name in (prepared | done) & paying), *steps]


class Reducer:
    """A reducer takes one graph through the reductions, and notes the `steps` that pay. `depth` counts the sums that it
    is a part of.
    """

    def __init__(self, graph: Graph, wanted: str, depth: int = 0) -> None:
        self.graph, self.steps = _shrunk(graph)
        self.wanted, self.depth, self.is_game = wanted, depth, wanted in ("value", "play", "strategy")
        while self.attempt("streaming"):
            self.graph = _shrunk(self.graph)[0]

    def attempt(self, name: str, *arguments: object) -> bool:
        if not _is_on(name) or (changed := REDUCTIONS[name](self.graph, *arguments)) is self.graph:
            return False
        self.graph, self.steps = changed, [*(step for step in self.steps if step != name), name]
        return True

    def plans(self) -> Iterator[Plan]:
        """The last plan needs no trial. It may have no steps, and then its graph is only a plainer one as large."""
        if self.depth and not weights_of(self.graph):  # there are many such parts, and nothing is left to reduce
            yield Plan(self.steps, optimised(self.graph))
        elif self.wanted == "strategy":  # the later reductions change variables that are pinned
            yield self.of_game()
        elif plan := self.listed("tallies") or self.listed("sets") or self.in_parts():
            yield plan
        else:
            self.narrow_the_state()
            yield from self.ways_to_run()

    def listed(self, name: str) -> Plan | None:
        """Listing the dice of a tally, or the members of a set, pays only where that lets most of them be left out."""
        if (listed := _repeated(self.graph, (name,))[0]) is self.graph:
            return None
        *_, plan = Reducer(listed, self.wanted, self.depth).plans()
        return None if {"symmetry", "linearity"}.isdisjoint(plan.steps) else plan

    def in_parts(self) -> Plan | None:
        """A moment is taken apart at the first sum of which a part needs at most half as large a state as the whole."""
        if not (self.wanted in DEGREES and self.depth < 2 and _is_on("linearity")):
            return None
        whole, degree = _heaviest(self.graph), DEGREES[self.wanted]
        if not whole and degree == 1 and Draw in map(type, self.graph.nodes):
            whole = HAND  # several questions about one hand cost as much as all their joint answers
        for site in sites_of(self.graph) if whole > 3 else ():
            terms = sorted(term for alike in site.classes for term in alike)
            # With many more parts, working out each would cost more than a small state does.
            if len(terms) > degree and len(site.classes) ** degree <= degree * whole**2:
                ends = {tuple(terms[:degree]), tuple(terms[-degree:])}
                if all(2 * _heaviest(_shrunk(site.part(end))[0]) <= whole for end in ends):
                    return Plan([*self.steps, "linearity"], optimised(self.graph), partial(self.parts_of, site))
        return None

    def parts_of(self, site: SumSite) -> Iterator[tuple[int, Plan]]:
        for terms, factor in site.shares(DEGREES[self.wanted]):
            part = site.part(terms)
            try:
                *_, plan = Reducer(part, self.wanted, self.depth + 1).plans()
            except TooLong:
                plan = Plan([], optimised(part))
            yield factor, plan

    def narrow_the_state(self) -> None:
        for kept_up in islice(with_running_sums(self.graph), MOST_SUMS) if _is_on("running sums") else ():
            smaller = _shrunk(kept_up)[0]
            is_lighter = sum(weights_of(smaller)) < sum(weights_of(self.graph))
            if is_lighter or (_can_shift(smaller) and not _can_shift(self.graph)):
                self.graph, self.steps = smaller, [*self.steps, "running sums"]
                break
        for _ in range(2):  # upwards and downwards
            if not self.attempt("saturation"):
                break
        if not (self.is_game or (self.wanted == "mean" and averaged(self.graph))) and self.attempt("products"):
            self.graph = _repeated(self.graph, ("slicing",))[0]

    def of_game(self) -> Plan:
        before = optimised(self.graph)
        fallback = before if self.attempt("drawing") else None
        return Plan(self.steps, optimised(self.graph), fallback=fallback)

    def means(self) -> frozenset[str]:
        return averaged(self.graph) if self.wanted == "mean" and _is_on("averages") else frozenset()

    def ways_to_run(self) -> Iterator[Plan]:
        """Factoring, symmetry and elimination exclude each other. Factoring suits a few numbers, and so is tried first,
        unless there are many that are not alike.
        """
        last, heaviest = ["averages"] * pays(self.graph, self.means()), _heaviest(self.graph)
        is_network = not self.is_game and heaviest > MANY_NUMBERS and not sorts_that_pay(self.graph)
        if is_network and self.attempt("elimination", self.means()):
            yield Plan(self.steps, optimised(self.graph))
            return
        has_state = not last or any(loop.carried - self.means() for loop in random_loops(self.graph))
        if not self.is_game and _is_on("factoring") and has_state and (heaviest > 1 or _asks_for_leader(self.graph)):
            yield Plan([*self.steps, "factoring"], self.graph)
        self.attempt("differences", linear_variables(self.graph) if self.is_game or self.wanted == "mean" else ())
        means = self.means()
        # Best play takes the first of the best options, and so minds their order. With secrets, options that lead to
        # like states still differ, since the chooser may be in another state.
        is_symmetric = self.wanted != "play" and self.graph.is_open and self.attempt("symmetry")
        if not (is_symmetric or is_network or self.is_game) and self.attempt("elimination", means):
            yield Plan(self.steps, optimised(self.graph))
            return
        self.attempt("countdown")
        if self.is_game:
            yield self.of_game()
            return
        graph = optimised(self.graph)
        if means:
            graph = graph.annotated(averaged=means, deferrable=graph.deferrable - means)
        yield Plan([*self.steps, *last], graph)


def _recurses(graph: Graph) -> bool:
    return any(isinstance(x, Call) and is_recursive(body_of(x.function)) for x in graph.nodes)


def _heaviest(graph: Graph) -> int:
    return max(weights_of(graph), default=0)


def _can_shift(graph: Graph) -> bool:
    return differences.keep_differences(graph) is not graph


def _asks_for_leader(graph: Graph) -> bool:
    """A graph may ask which item leads if it takes an extreme, and also looks at the places of items."""
    return any(is_op(x, *EXTREMES.values()) for x in graph.nodes) and any(map(goes_by_place, graph.nodes))
