"""Queries that are given a collection, and take the whole of it for one outcome."""

from oddly.ir import core
from oddly.ir.nodes import Const
from oddly.lint.findings import Context, Finding
from oddly.syntax import tree
from oddly.syntax.parser import node_at
from oddly.syntax.quotes import edited, quoted, standalone, unused_name

OF_OUTCOMES = ("median", "quantile", "mode", "sample")


def list_as_outcome(query: core.Query, context: Context) -> Finding | None:
    if query.kind not in OF_OUTCOMES or (context.is_rolled(query.subject) and query.kind != "median"):
        return None
    subject, shape = quoted(query.subject.span), context.shape(query.subject)
    if not context.is_rolled(query.subject) and (shape.only("list") or shape.only("map")):
        [noun] = shape.kinds
        node = node_at(query.subject.span, tree.Node)
        die = f"d({standalone(node) if node else subject})"
        lower = ", which gives the lower of two middle values" * (query.kind == "median")
        hint = f"To roll it as a die, write `{edited(query.span, (query.subject.span, die))}`{lower}."
        return Finding(
            f"`{query.kind}` takes this whole {noun} for one certain outcome, and does not look inside.", hint
        )
    if not shape.only("list"):
        return None
    message = "This is the median of all the lists that could be rolled, and so a list itself."
    if shape.length:
        return Finding(message, f"For the middle item of each, write `sorted({subject})[{(shape.length - 1) // 2}]`.")
    name = unused_name(query.span.source.text, "middle_of", "middle_item")
    helper = f"def {name}(xs) = sorted(xs)[(len(xs) - 1) // 2]"
    return Finding(message, f"For the middle item of each, add `{helper}` and write `{name}({subject})`.")


def chances_as_outcome(query: core.Query, context: Context) -> Finding | None:
    """`dist({1: 1/2, 2: 1/2})`. The `dist`s that `compare` makes have the span of their subject."""
    if query.kind != "dist" or query.span == query.subject.span or context.is_rolled(query.subject):
        return None
    if not ((shape := context.shape(query.subject)).only("map") and shape.item and shape.item.only("number")):
        return None
    hint = f"To roll a map of chances, write `d({quoted(query.subject.span)})`."
    return Finding("`dist` lists the chances of a roll, and takes this whole map for one certain outcome.", hint)


def one_column(expr: core.Op, context: Context) -> Finding | None:
    """`compare` of one collection, whose items were meant for the columns. It is lowered to a map of `dist`s."""
    match expr:
        case core.Op(name="map", operands=(Const() as label, core.Query(subject=subject))) if label.span == expr.span:
            node, text = node_at(subject.span, tree.Node), quoted(subject.span)
        case _:
            return None
    message = "`compare` takes this for one roll, and so makes only one column."
    if not context.is_rolled(subject):
        shape = context.shape(subject)
        if shape.only("map") and shape.item and shape.item.only("map"):
            return Finding(message, f"A map of `dist`s is shown side by side already: write just `{text}`.")
        if shape.only("list") and shape.elements.only("map") and node:
            columns = f"{{n: column for n, column in enumerate({standalone(node)}, 1)}}"
            return Finding(message, f"A map of `dist`s is shown side by side: write `{columns}`.")
        return None
    match node:
        case tree.Comprehension(key=tree.Node(), element=element):
            columns = edited(node.span, (element.span, f"dist({quoted(element.span)})"))
        case tree.Comprehension(element=element, clauses=[clause, *_] as clauses):
            loops = " ".join(quoted(part.span) for part in clauses)
            key = ", ".join(quoted(part.target.span) for part in clauses)
            key = key if len(clauses) == 1 and isinstance(clause.target, tree.Name) else f"[{key}]"
            columns = f"{{{key}: dist({quoted(element.span)}) {loops}}}"
        case tree.MapOf(pairs=pairs):
            columns = edited(node.span, *((value.span, f"dist({quoted(value.span)})") for _, value in pairs))
        case tree.ListOf(items=items):
            columns = f"compare({', '.join(quoted(item.span) for item in items)})"
        case tree.Name() if (keys := context.shape(subject).key) and keys.only("number"):
            return Finding(
                message, f"Put `dist(...)` around each value where `{text}` is made, and write just `{text}`."
            )
        case _:
            return None
    return Finding(message, f"For a column with the `dist` of each, write `{columns}`.")
