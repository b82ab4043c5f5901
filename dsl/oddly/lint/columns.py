"""It is a slip to give `compare` one collection whose items were meant for the columns."""

from oddly.ir import core
from oddly.ir.nodes import Const
from oddly.lint.findings import Context, Slip
from oddly.syntax import tree
from oddly.syntax.parser import node_at
from oddly.syntax.quotes import edited, quoted, standalone


def one_column(expr: core.Op, context: Context) -> Slip | None:
    """This rule finds `compare` of one collection, which has been lowered to a map of one `dist`."""
    match expr:
        case core.Op(name="map", operands=(Const() as label, core.Query(subject=subject))) if label.span == expr.span:
            node, text = node_at(subject.span, tree.Node), quoted(subject.span)
        case _:
            return None
    message = "`compare` takes this for one roll, and so makes only one column."
    if not context.is_rolled(subject):
        held = context.range(subject)
        if held.is_a("map") and held.item and held.item.is_a("map"):
            return Slip(message, f"A map of `dist`s is shown side by side already: write just `{text}`.")
        if held.is_a("list") and held.elements.is_a("map") and node:
            columns = f"{{n: column for n, column in enumerate({standalone(node)}, 1)}}"
            return Slip(message, f"A map of `dist`s is shown side by side: write `{columns}`.")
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
        case _ if (held := context.range(subject)).is_a("map") or (held.is_a("list") and not held.order):
            hint = f"Put `dist(...)` around each value where `{text}` is made, make it a map, and write just `{text}`."
            hint += " To list the chances of the whole, use `dist` in place of `compare`."
            return Slip(message, hint)
        case _:
            return None
    return Slip(message, f"For a column with the `dist` of each, write `{columns}`.")
