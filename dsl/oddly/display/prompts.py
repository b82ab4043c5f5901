"""A question that has no comment is put into words, for the copies of a handout that do not show its code."""

from collections.abc import Mapping

from oddly.results.kinds import parts_in
from oddly.results.result import PlotData, Result, TreeData
from oddly.syntax import tree
from oddly.syntax.spoken import without_code

QUANTITIES = {
    "P": "probability",
    "E": "expected value",
    "mean": "mean",
    "variance": "variance",
    "sd": "standard deviation",
    "median": "median",
    "mode": "mode",
    "dist": "distribution",
}
KINDS = {"probability": "Find the probability.", "strategy": "Find the best strategy.", "sample": "Try it out."}


def prompt_for(result: Result, node: tree.Node | None) -> str:
    """The prompt says what the `node` asks, if that is simple enough, or else what kind of answer is wanted."""
    match node:
        case tree.Call(function=tree.Name(name="explain"), arguments=[argument]):
            return prompt_for(result, argument.value) + " Show your working."
        case tree.Call(function=tree.Name(name=name), arguments=[argument]) if name in QUANTITIES:
            if not (words := without_code(argument.value.span.text)):
                return f"Find the {QUANTITIES[name]}."
            return f"Find P({words})." if name == "P" else f"Find the {QUANTITIES[name]} of {words}."
        case tree.Dice() if words := without_code(node.span.text):
            return f"Find the distribution of {words}."
    value = next(iter(parts_in(result.value).values()), result.value)
    if isinstance(value, TreeData | PlotData):
        return "Draw the graph." if isinstance(value, PlotData) else "Complete the tree."
    return KINDS.get(result.kind, "Complete the table." if isinstance(value, Mapping) else "Work out the answer.")
