"""Comparisons that can never be true, as no outcome of one side equals any of the other.

One side must hang on a roll, or this is only a test of a setting. Numbers are never too large or too small, since
asking for an impossible total is a fair question, and a test for `none` or `[]` is a fair guard.
"""

from __future__ import annotations

from typing import TypeGuard

from oddly.analysis import core
from oddly.analysis.core import Expr
from oddly.analysis.shapes import FALLING, Shape, breaks_order, may_equal
from oddly.errors import Span, nearest
from oddly.lint.context import Context, Doubt
from oddly.syntax import tree
from oddly.syntax.parser import node_at
from oddly.syntax.quotes import edited, operand, quoted, unused_name
from oddly.values.writing import quote

NOUNS = {"nothing": "none", "text": "text"}
BITS = frozenset([0, 1])
MOST_LISTED = 8


def never_equal(expr: core.Op, context: Context) -> Doubt | None:
    if expr.name not in ("==", "!=") or not context.is_rolled(expr):
        return None
    a, b = expr.operands if context.is_rolled(expr.operands[0]) else expr.operands[::-1]
    x, y = context.shape(a), context.shape(b)
    if not _apart(x, y):
        return None
    verdict = "can never be true" if expr.name == "==" else "is always true, as its sides are never equal"
    if x.only("list") and y.only("list") and (breaks_order(x, y) or breaks_order(y, x)):
        ordered, order = (a, x.order) if breaks_order(x, y) else (b, y.order)
        reason = f"`{quoted(ordered.span)}` is sorted, {_direction(order)}, and the other list is not"
        return Doubt(
            f"This {verdict}: {reason}.", f"For any order, write `{edited(expr.span, *map(_sorted, (a, b)))}`."
        )
    hint = _as_item(expr, a, x, b, y) or _as_item(expr, b, y, a, x) or _respelt(expr, x, b)
    reason = f"`{quoted(a.span)}` is {_described(x, y)}"
    if not _is_literal(b):
        reason += f", but `{quoted(b.span)}` is {_described(y, x)}"
    return Doubt(f"This {verdict}: {reason}.", hint)


def never_among(expr: core.Op, context: Context) -> Doubt | None:
    if expr.name not in ("in", "count") or len(expr.operands) != 2 or not context.is_rolled(expr):
        return None
    sought, among = expr.operands if expr.name == "in" else expr.operands[::-1]
    x, items = context.shape(sought), context.shape(among)
    if not (items.only("list") or items.only("map")):
        return None
    each = [item for _, item in items.fields] if items.fields and items.only("list") else [items.elements]
    if not all(_apart(x, y) for y in each):
        return None
    start, y = f"`{quoted(sought.span)}` is never among `{quoted(among.span)}`", items.elements
    if x.only("list") and all(breaks_order(x, item) for item in each):
        name = unused_name(expr.span.text, "xs", "ys")
        anyhow = edited(expr.span, _sorted(sought), (among.span, f"[sorted({name}) for {name} in {_operand(among)}]"))
        return Doubt(
            f"{start}: it is sorted, {_direction(x.order)}, and they are not.", f"For any order, write `{anyhow}`."
        )
    if x.only("list") and x.length == 1 and not _apart(x.elements, y):
        hint = f"For its one item, write `{edited(expr.span, (sought.span, f'{_operand(sought)}[0]'))}`."
    else:
        hint = _respelt(expr, x, among) if context.is_rolled(sought) else _respelt(expr, y, sought)
    reason = "" if _is_literal(sought) else f"it is {_described(x, y)}, but "
    return Doubt(f"{start}: {reason}each of those is {_described(y, x)}.", hint)


def _apart(x: Shape, y: Shape) -> bool:
    guards = any(not side.kinds or side.only("nothing") or side.length == 0 for side in (x, y))
    return not guards and not may_equal(x, y, by_size=False)


def _as_item(expr: core.Op, whole: Expr, x: Shape, part: Expr, y: Shape) -> str | None:
    """Where a list is compared with what could be one of its items."""
    if not x.only("list") or _apart(x.elements, y):
        return None
    if x.length == 1:
        return f"For its one item, write `{edited(expr.span, (whole.span, f'{_operand(whole)}[0]'))}`."
    test = "in" if expr.name == "==" else "not in"
    items = quoted(whole.span) if core.is_op(whole, "range") else _operand(whole)
    return f"To look among its items, write `{_operand(part)} {test} {items}`."


def _respelt(expr: Expr, outcomes: Shape, sought: Expr) -> str:
    """With each text that is written in `sought` turned into the one among the outcomes that it is most like."""
    texts = (outcomes.elements if outcomes.only("list") else outcomes).texts or frozenset()
    written = [node for node in sought.walk() if _is_literal(node) and type(node.value) is str]
    likenesses = [(node.span, _most_like(node.value, texts)) for node in written if node.value not in texts]
    if changes := [(span, quote(text)) for span, text in likenesses if text]:
        return f"Did you mean `{edited(expr.span, *changes)}`?"
    if outcomes.only("map") and outcomes.fields:
        return f"Compare one of its fields: {', '.join(str(key) for key, _ in outcomes.fields)}."
    return "Compare it with something that can be rolled."


def _most_like(word: str, texts: frozenset[str]) -> str | None:
    """People write "heads" for "H", and "H" for "heads"."""
    short = [text for text in texts if all(a == b for a, b in zip(text.lower(), word.lower()))]
    return short[0] if len(short) == 1 else nearest(word, texts)


def _described(shape: Shape, other: Shape) -> str:
    """In enough detail to tell it from the other."""

    def noun(name: str) -> str:
        if name == "text" and shape.texts and len(shape.texts) <= MOST_LISTED:
            *others, last = map(quote, sorted(shape.texts))
            return f"{', '.join(others)} or {last}" if others else last
        if name == "list":
            counted = "a list" if shape.length is None else f"a list of {shape.length}"
            by_items = other.only("list") and len({shape.length, other.length} - {None}) < 2
            return f"{counted} in which each is {_described(shape.elements, other.elements)}" if by_items else counted
        if name == "number" and (shape.numbers or BITS) <= BITS:
            return "a number or truth value"
        return NOUNS.get(name, f"a {name}")

    return ", or ".join(map(noun, sorted(shape.kinds)))


def _direction(order: int) -> str:
    return "highest first" if order == FALLING else "lowest first"


def _is_literal(expr: Expr) -> TypeGuard[core.Const]:
    return isinstance(expr, core.Const) and expr.name is None


def _sorted(expr: Expr) -> tuple[Span, str]:
    return expr.span, f"sorted({quoted(expr.span)})"


def _operand(expr: Expr) -> str:
    node = node_at(expr.span, tree.Node)
    return operand(node) if node else f"({quoted(expr.span)})"
