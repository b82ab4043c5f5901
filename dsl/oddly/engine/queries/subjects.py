"""A query whose subject is a collection would take the whole of it for one outcome, which is seldom meant.

A list that involves no chance is data, if that has one reading. Everything else here is refused. The value is at hand,
so it makes no difference whether it was written in place or came through a variable or a helper.
"""

from collections.abc import Callable

from oddly.analysis.ranges import Origin, Range
from oddly.base import OddlyError
from oddly.engine.queries.answers import EndlessMap
from oddly.ir import core
from oddly.lint.findings import Slip
from oddly.maths import dice, quantiles
from oddly.maths.law import Law
from oddly.syntax import tree
from oddly.syntax.parser import node_at
from oddly.syntax.quotes import edited, quoted, standalone, unused_name
from oddly.values import coercion, lists
from oddly.values.arithmetic import add, divide
from oddly.values.comparisons import equal
from oddly.values.notation import brief
from oddly.values.value import Map, Value, kind

MOMENTS = ("E", "mean", "variance", "sd", "covariance", "correlation")


def _median(data: Value) -> Value:
    """The median of data is its middle item, or the number halfway between the two middle ones."""
    ordered = lists.ascending(data)
    size = coercion.whole(lists.length(ordered), "")
    if not size:
        raise OddlyError("An empty list has no median.")
    low, high = lists.item(ordered, (size - 1) // 2), lists.item(ordered, size // 2)
    if size % 2 or equal(low, high):
        return low
    if not {kind(low), kind(high)} <= {"number", "truth"}:
        hint = "For the lower of the two, roll the list as a die: `d(xs)`."
        raise OddlyError(f"Nothing is halfway between the middle items, {brief(low)} and {brief(high)}.", hint)
    return divide(add(low, high), 2)


def _mode(data: Value) -> Value:
    """The mode of data is the list of all the items that tie for commonest."""
    items = coercion.items(data, "")
    return quantiles.mode(dice.die_of(items)) if items else ()


OF_DATA: dict[str, Callable[[Value], Value]] = {"median": _median, "mode": _mode}


def refuse_collection(query: core.Query, value: Value) -> None:
    """A list or map that involves no chance is refused as a subject, if it was surely meant to be rolled."""
    noun, name = kind(value), query.kind
    if name in MOMENTS:  # those of a map with names for keys are taken key by key
        if isinstance(value, EndlessMap) or (isinstance(value, Map) and value and "text" not in map(kind, value)):
            hint = f"To roll a map of chances, write `{name}({_as_die(query)})`."
            raise OddlyError(f"`{name}` is given a map that involves no chance.", hint)
    elif name == "dist":
        if isinstance(value, EndlessMap) or (isinstance(value, Map) and set(map(kind, value.values())) == {"number"}):
            message = "This whole map would be taken for one certain outcome."
            Slip(message, f"To roll a map of chances, write `{_as_die(query)}`.").refuse(query.span)
    elif noun in ("list", "map"):
        hint = f"To roll it as a die, write `{edited(query.span, (query.subject.span, _as_die(query)))}`."
        hint += " To take items without putting them back, see `deal`." * (name == "sample")
        hint += " To take its values as data, put `values(...)` around it." * (name in OF_DATA)
        message = f"`{name}` takes this whole {noun} for one certain outcome, and does not look inside."
        Slip(message, hint).refuse(query.span)


def _as_die(query: core.Query) -> str:
    node = node_at(query.subject.span, tree.Node)
    return f"d({standalone(node) if node else quoted(query.subject.span)})"


def refuse_rolled_lists(query: core.Query, law: Law, outcomes: Callable[[], Range]) -> None:
    """A median or quantile of rolled lists is refused, since what is meant is an item of each list."""
    if not any(kind(x) == "list" for x in law.table().weights) or outcomes().origin is Origin.FACE:  # such as one card
        return
    subject, length = quoted(query.subject.span), outcomes().length
    if query.kind == "quantile":
        hint = f"For an item of each by its rank, index `sorted({subject})`."
    elif length and length % 2:
        hint = f"For the middle item of each, write `sorted({subject})[{length // 2}]`."
    else:
        name = unused_name(query.span.source.text, "middle_of", "median_of")
        hint = f"For the median of each, add `def {name}(xs) = median(xs)` and write `{name}({subject})`."
    message = f"This is the {query.kind} of all the lists that could be rolled, and so a list itself."
    Slip(message, hint).refuse(query.span)
