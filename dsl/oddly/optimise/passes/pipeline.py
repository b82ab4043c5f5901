"""The pipeline lists the passes in order. Every graph goes through them once, when the engine first needs it."""

from collections.abc import Callable, Iterator
from itertools import takewhile

from oddly.base import THRESHOLDS, derived
from oddly.ir.graph import Function, Graph
from oddly.optimise.passes import (
    cards,
    dealing,
    deferral,
    equalities,
    faces,
    fusion,
    gathering,
    inlining,
    named_tallies,
    returns,
    sets,
    tail_calls,
    totals,
)

PASSES: dict[str, Callable[[Graph], Graph]] = {
    "sets": sets.as_lists,
    "fusion": fusion.fuse,
    "dealing": dealing.deal_at_once,
    "named tallies": named_tallies.keep_pools,
    "gathering": gathering.gather_loops,
    "equalities": equalities.compare_with_constants,
    "faces": faces.go_face_by_face,
    "tail calls": tail_calls.eliminate_tail_calls,
    "inlining": lambda graph: inlining.inline_decisions(graph, body_of),
    "cards": lambda graph: cards.write_out(graph, body_of),
    "returns": returns.name_results,
    # These only mark the graph, and a pass that rewrites it drops the marks, so they come last.
    "totals": totals.mark_totals,
    "deferral": deferral.mark_deferrable,
}
EARLY = list(takewhile("cards".__ne__, PASSES))
_versions: Callable[[Graph], dict[frozenset[str], Graph]] = derived(lambda graph: {})


def stages(graph: Graph) -> Iterator[tuple[str, Graph]]:
    """The result has each pass that changes the graph, with what that pass makes of it."""
    for name, run in PASSES.items():
        if name not in THRESHOLDS.passes_off and (changed := run(graph)) is not graph:
            yield name, (graph := changed)


def optimised(graph: Graph) -> Graph:
    if (off := THRESHOLDS.passes_off) not in (versions := _versions(graph)):
        versions[off] = [graph, *(changed for _, changed in stages(graph))][-1]
    return versions[off]


def plain_form(graph: Graph) -> Graph:
    """The reductions start from a graph that has been through the passes before "cards", which hide nothing."""
    return [graph, *(changed for name, changed in takewhile(lambda stage: stage[0] in EARLY, stages(graph)))][-1]


def body_of(function: Function) -> Graph:
    return optimised(function.graph)
