"""A question that has no comment is put into words, for the copies of a handout that do not show its code."""

from collections.abc import Mapping
from contextlib import suppress

from oddly.results.kinds import parts_in
from oddly.results.result import PlotData, Result, TreeData
from oddly.syntax import tree
from oddly.values.notation import printable

QUANTITIES = {
    "P": "the probability of",
    "E": "the expected value of",
    "mean": "the mean of",
    "variance": "the variance of",
    "sd": "the standard deviation of",
    "median": "the median of",
    "mode": "the mode of",
    "dist": "the distribution of",
}
EXTREMES = {"max": "the higher of", "min": "the lower of"}
RELATIONS = {
    "==": "is",
    "!=": "is not",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
}
OPERATORS = {"+": "plus", "-": "minus", "*": "times", "and": "and", "or": "or"}
KINDS = {"probability": "Find the probability.", "strategy": "Find the best strategy.", "sample": "Try it out."}


def prompt_for(result: Result, node: tree.Node | None) -> str:
    """The prompt says what the `node` asks, if that is simple enough, or else what kind of answer is wanted."""
    match node:
        case tree.Call(function=tree.Name(name="explain"), arguments=[argument]):
            return prompt_for(result, argument.value) + " Show your working."
        case tree.Call(function=tree.Name(name=name), arguments=[argument]) if name in QUANTITIES:
            with suppress(KeyError):
                is_clause = name == "P" and any(isinstance(x, tree.Comparison) for x in tree.walk(argument.value))
                return f"Find {'the probability that' if is_clause else QUANTITIES[name]} {_words(argument.value)}."
            return f"Find {QUANTITIES[name].rpartition(' ')[0]}."
        case tree.Dice():
            with suppress(KeyError):
                return f"Find {QUANTITIES['dist']} {_words(node)}."
    value = next(iter(parts_in(result.value).values()), result.value)
    if isinstance(value, TreeData | PlotData):
        return "Draw the graph." if isinstance(value, PlotData) else "Complete the tree."
    return KINDS.get(result.kind, "Complete the table." if isinstance(value, Mapping) else "Work out the answer.")


def _words(node: tree.Node) -> str:
    """An expression is read aloud. It is a `KeyError` if it has no plain reading, or needs its brackets."""
    match node:
        case tree.Name(name=name):
            return name.replace("_", " ")
        case tree.Literal(value=value):
            return printable(value if isinstance(value, str) else node.span.text)
        case tree.Dice(count=None | tree.Literal() as count, faces=tree.Literal(value=faces), suffixes=[]):
            sided = "" if faces == 6 else f" with {faces} faces"
            is_one = not count or count.value == 1
            return f"the score on a die{sided}" if is_one else f"the total of {count and count.value} dice{sided}"
        case tree.Comparison(operators=[relation], operands=[left, right]):
            return f"{_words(left)} {RELATIONS[relation]} {_words(right)}"
        case tree.Binary(operator=operator, left=left, right=right):
            if not isinstance(right, tree.Binary) and (not isinstance(left, tree.Binary) or left.operator == operator):
                return f"{_words(left)} {OPERATORS[operator]} {_words(right)}"
        case tree.Unary(operator="not", operand=tree.Name() as operand):
            return f"not {_words(operand)}"
        case tree.Given(value=value, condition=condition):
            return f"{_words(value)}, given {'that ' * isinstance(condition, tree.Comparison)}{_words(condition)}"
        case tree.Call(function=tree.Name(name=name), arguments=[first, second]):
            return f"{EXTREMES[name]} {_words(first.value)} and {_words(second.value)}"
    raise KeyError(node)
