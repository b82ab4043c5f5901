"""Only a decision without `seeing` can be in doubt. This module finds those, and words the error."""

from collections.abc import Collection
from contextlib import suppress

from oddly.analysis.interpreter import TooLong, ranges_of
from oddly.analysis.sight.decks import decks_of
from oddly.base import OddlyError
from oddly.ir.graph import BOTH, Decide, Graph
from oddly.ir.loops import leading_to
from oddly.ir.nodes import TOP, shown_name
from oddly.syntax.quotes import is_meant


def sighted(graph: Graph) -> dict[int, Decide]:
    """The result has the decisions at which a player sees all that is face up."""
    return {place: decision for place, decision in graph.decisions.items() if decision.chooser.seeing is None}


def before_sighted(graph: Graph) -> set[int]:
    """The result has the places that such a decision can follow."""
    ahead = leading_to(graph, set(sighted(graph)), set(graph.places))
    return {place for place in ahead if not ahead.isdisjoint(graph.code[place].targets)}


def refuse_in_doubt(graph: Graph, place: int, what: str, hidden: Collection[str], more: str = "") -> None:
    """It is in doubt whether the decision at this place sees `what`, which is in the `hidden` variables. The decision
    is refused, unless its line ends in `# meant`.
    """
    decision = graph.decisions[place]
    if is_meant(decision.span):
        return
    whose = "each decision" if decision.chooser.owner == BOTH else "the decision"
    hint = (
        f"If it is hidden, give {whose} a list of all that the player does see, as in "
        f"`seeing=[{', '.join(_others_in_sight(graph, place, hidden))}]`. Anything that is left out is hidden too. "
        f"If it is seen, end this line with `# meant`. {more}"
    )
    raise OddlyError(f"It is in doubt whether this player sees {what}.", hint.strip(), decision.span)


def _others_in_sight(graph: Graph, place: int, hidden: Collection[str]) -> list[str]:
    """The result has the other variables that a decision could list, but for decks and those that never differ."""
    decks = {name for name, _ in decks_of(graph).before.get(place, ())} if graph.deals else set()
    names = set(graph.live[place]).difference(decks, hidden)
    with suppress(TooLong):
        names -= {name for name, held in ranges_of(graph).before.get(place, {}).items() if held.known}
    scope = graph.decisions[place].chooser.scope
    return sorted({shown_name(name) for name in names if name.startswith(TOP) or shown_name(name) in scope})
