"""Only a decision without `seeing` can be in doubt. This module finds those, and words the error."""

from oddly.base import OddlyError
from oddly.ir.graph import BOTH, Decide, Graph
from oddly.ir.loops import leading_to


def sighted(graph: Graph) -> dict[int, Decide]:
    """The result has the decisions at which a player sees all that is face up."""
    return {place: decision for place, decision in graph.decisions.items() if decision.chooser.seeing is None}


def before_sighted(graph: Graph) -> set[int]:
    """The result has the places that such a decision can follow."""
    ahead = leading_to(graph, set(sighted(graph)), set(graph.places))
    return {place for place in ahead if not ahead.isdisjoint(graph.code[place].targets)}


def in_doubt(decision: Decide, what: str, name: str = "", more: str = "") -> OddlyError:
    """The error is for a decision at which it is in doubt whether the player sees `what`, which may have a `name`."""
    whose = "both decisions" if decision.chooser.owner == BOTH else "the decision"
    hint = (
        f"If it is hidden, give {whose} a list of what is seen, as in `seeing=[]` for nothing. "
        f"If it is seen, put it in that list, as in `seeing=[{name or '...'}]`, or end this line with `# meant`."
    )
    return OddlyError(f"It is in doubt whether this player sees {what}.", f"{hint} {more}".strip(), decision.span)
