"""It is a slip to write a comparison that can never be true, as no outcome of one side equals any of the other.

One side must depend on a roll, or this is only a test of a setting. Numbers are never too large or too small, since
asking for an impossible total is a fair question, and a test for `none` or `[]` is a fair guard. A helper may be
written for more outcomes than one call gives it, so a constant in it is a slip only if there is a likely respelling.
"""

from typing import TypeGuard

from oddly.analysis.overlap import breaks_order, may_equal
from oddly.analysis.ranges import FALLING, Range, union
from oddly.base import Span, nearest
from oddly.ir import core
from oddly.ir.nodes import Const, Expr
from oddly.lint.findings import Context, Slip
from oddly.syntax import tree
from oddly.syntax.parser import node_at, parsed
from oddly.syntax.quotes import edited, operand, quoted, unused_name
from oddly.values.notation import quote, write

NOUNS = {"nothing": "none", "text": "text"}
MOST_LISTED = 8


def never_equal(expr: core.Op, context: Context) -> Slip | None:
    """This rule finds `==` or `!=` between a roll and something that it can never equal."""
    if expr.name not in ("==", "!=") or not context.is_rolled(expr):
        return None
    a, b = expr.operands if context.is_rolled(expr.operands[0]) else expr.operands[::-1]
    x, y = context.range(a), context.range(b)
    if not _apart(x, y):
        return None
    verdict = "can never be true" if expr.name == "==" else "is always true, as its sides are never equal"
    if x.is_a("list") and y.is_a("list") and (breaks_order(x, y) or breaks_order(y, x)):
        ordered, order = (a, x.order) if breaks_order(x, y) else (b, y.order)
        reason = f"`{quoted(ordered.span)}` is sorted, {_direction(order)}, and the other list is not"
        return Slip(f"This {verdict}: {reason}.", f"For any order, write `{edited(expr.span, *map(_sorted, (a, b)))}`.")
    if not (hint := _as_item(expr, a, x, b, y) or _as_item(expr, b, y, a, x)):
        hint = _respelt(expr, x, b, y)
        if not _is_a_slip(hint, x, y, expr.span, doubtful=context.in_call and not b.free):
            return None
    reason = f"`{quoted(a.span)}` is {_described(x, y)}"
    if not _is_literal(b):
        reason += f", but `{quoted(b.span)}` is {_described(y, x)}"
    return Slip(f"This {verdict}: {reason}.", hint or _in_general(x))


def never_among(expr: core.Op, context: Context) -> Slip | None:
    """This rule finds `in` or `count` that seeks something which can never be among the items."""
    if expr.name not in ("in", "count") or len(expr.operands) != 2 or not context.is_rolled(expr):
        return None
    sought, among = expr.operands if expr.name == "in" else expr.operands[::-1]
    x, items = context.range(sought), context.range(among)
    if not (items.is_a("list") or items.is_a("map")):
        return None
    each = [item for _, item in items.fields] if items.fields and items.is_a("list") else [items.elements]
    if not (dead := [y for y in each if _apart(x, y)]):
        return None
    some, y = len(dead) < len(each), union(dead)
    start = f"`{quoted(sought.span)}` is never {'some of' if some else 'among'} `{quoted(among.span)}`"
    if x.is_a("list") and all(breaks_order(x, item) for item in dead):
        name = unused_name(expr.span.text, "xs", "ys")
        anyhow = edited(expr.span, _sorted(sought), (among.span, f"[sorted({name}) for {name} in {_operand(among)}]"))
        return Slip(
            f"{start}: it is sorted, {_direction(x.order)}, and they are not.", f"For any order, write `{anyhow}`."
        )
    outcomes, other, written = (x, y, among) if context.is_rolled(sought) else (y, x, sought)
    if x.is_a("list") and x.length == 1 and not _apart(x.elements, y):
        hint: str | None = f"For its one item, write `{edited(expr.span, (sought.span, f'{_operand(sought)}[0]'))}`."
    else:
        hint = _respelt(expr, outcomes, written, other)
    doubtful = some or (context.in_call and not written.free)
    if not _is_a_slip(hint, outcomes, other, expr.span, doubtful=doubtful):
        return None
    reason = "" if _is_literal(sought) else f"it is {_described(x, y)}, but "
    return Slip(f"{start}: {reason}each of those is {_described(y, x)}.", hint or _in_general(outcomes))


def _is_a_slip(respelling: str | None, outcomes: Range, sought: Range, span: Span, *, doubtful: bool) -> bool:
    """A slip has two signs: a respelling, and text that is used nowhere else. A `doubtful` case needs both.

    Where the outcomes are all numbers, it is enough that the text is used nowhere else.
    """
    is_unknown = not (sought.is_a("text") and (doubtful or outcomes.is_a("text")) and _is_known_elsewhere(sought, span))
    if doubtful:
        return is_unknown and bool(respelling or (outcomes.is_a("number") and sought.is_a("text")))
    return is_unknown or bool(respelling)


def _apart(x: Range, y: Range) -> bool:
    guards = any(not side.nouns or side.is_a("nothing") or side.length == 0 for side in (x, y))
    return not guards and not may_equal(x, y, by_size=False)


def _is_known_elsewhere(sought: Range, span: Span) -> bool:
    """Text is known elsewhere if the program also has it as a face, a card or a result, and not only in tests."""
    if not sought.texts:
        return False
    nodes = list(tree.walk(parsed(span.source)))
    tests = [node for node in nodes if isinstance(node, tree.Comparison) or node.span == span]
    sides = [side for test in tests for side in tree.walk(test)]
    sides += [node.value for node in nodes if isinstance(node, tree.Assign)]
    sides += [value for node in nodes if isinstance(node, tree.Call) for _, value in node.arguments]
    return sought.texts <= {node.value for node in set(nodes).difference(sides) if isinstance(node, tree.Literal)}


def _as_item(expr: core.Op, whole: Expr, x: Range, part: Expr, y: Range) -> str | None:
    """The result is a hint if a list is compared with what could be one of its items, their total or their letters."""
    if not x.is_a("list"):
        return None
    item, word = x.elements, y.atom
    if x.length == 1 and item.nouns & y.nouns:
        changes = [(whole.span, f"{_operand(whole)}[0]"), *_respellings(item, part)]
        return f"For its one item, write `{edited(expr.span, *changes)}`."
    if type(word) is str and len(word) == x.length and item.texts and item.texts >= set(word):
        return f"For its items in turn, write `{edited(expr.span, (part.span, write(tuple(word))))}`."
    if item.is_a("number") and y.is_a("number") and not may_equal(item, y):
        return f"For its total, write `{edited(expr.span, (whole.span, f'sum({quoted(whole.span)})'))}`."
    if _apart(item, y):
        return None
    test = "in" if expr.name == "==" else "not in"
    items = quoted(whole.span) if core.is_op(whole, "range") else _operand(whole)
    return f"To look among its items, write `{_operand(part)} {test} {items}`."


def _respelt(expr: Expr, outcomes: Range, sought: Expr, held: Range) -> str | None:
    if outcomes.nouns.isdisjoint(held.nouns):
        return None
    both_lists = outcomes.is_a("list") and held.is_a("list")
    outcomes, held = (outcomes.elements, held.elements) if both_lists else (outcomes, held)
    texts = (outcomes.texts or frozenset()) - _tested_beside(expr.span)
    if changes := _respellings(outcomes._replace(texts=texts), sought):
        return f"Did you mean `{edited(expr.span, *changes)}`?"
    for word in sorted((held.texts or frozenset()) - (outcomes.texts or frozenset())):  # it was written somewhere else
        if like := _most_like(word, texts):
            return f"Did you mean `{quote(like)}` in place of {quote(word)}?"
    return None


def _tested_beside(span: Span) -> set[object]:
    """The statement around this place tests for these texts, so no other test in it is a misspelling of them."""
    nodes = [node for statement in parsed(span.source) if statement.span.holds(span) for node in tree.walk(statement)]
    sides = [side for node in nodes if isinstance(node, tree.Comparison) for side in node.operands]
    sides += [node.arguments[-1].value for node in nodes if isinstance(node, tree.Call) and node.arguments[1:]]
    sides += [item for side in sides if isinstance(side, tree.ListOf) for item in side.items]
    return {side.value for side in sides if isinstance(side, tree.Literal)}


def _respellings(outcomes: Range, sought: Expr) -> list[tuple[Span, str]]:
    """The result pairs each text in `sought` that is no outcome with the outcome that it is most like."""
    texts = outcomes.texts or frozenset()
    written = [node for node in sought.walk() if _is_literal(node) and type(node.value) is str]
    likenesses = [(node.span, _most_like(node.value, texts)) for node in written if node.value not in texts]
    return [(span, quote(text)) for span, text in likenesses if text]


def _in_general(outcomes: Range) -> str:
    if outcomes.is_a("map") and outcomes.fields:
        return f"Compare one of its fields: {', '.join(str(key) for key, _ in outcomes.fields)}."
    return "Compare it with something that can be rolled."


def _most_like(word: str, texts: frozenset[str]) -> str | None:
    """The result is the text that was probably meant. People write "heads" for "H", and "H" for "heads"."""
    short = [text for text in texts if all(a == b for a, b in zip(text.lower(), word.lower()))]
    return short[0] if len(short) == 1 else nearest(word, texts)


def _described(held: Range, other: Range) -> str:
    """A range is described in enough detail to tell it from the other."""

    def noun(name: str) -> str:
        if name == "text" and held.texts and len(held.texts) <= MOST_LISTED:
            *others, last = map(quote, sorted(held.texts))
            return f"{', '.join(others)} or {last}" if others else last
        if name == "list":
            counted = "a list" if held.size is None else f"a list of {held.size}"
            by_items = other.is_a("list") and len({held.size, other.size} - {None}) < 2
            return f"{counted} in which each is {_described(held.elements, other.elements)}" if by_items else counted
        if name == "number" and "truth" in held.kinds:
            return "a number or truth value"
        return NOUNS.get(name, f"a {name}")

    return ", or ".join(map(noun, sorted(held.nouns)))


def _direction(order: int) -> str:
    return "highest first" if order == FALLING else "lowest first"


def _is_literal(expr: Expr) -> TypeGuard[Const]:
    return isinstance(expr, Const) and expr.name is None


def _sorted(expr: Expr) -> tuple[Span, str]:
    text = quoted(expr.span)
    return expr.span, text if core.is_op(expr, "sorted") and len(expr.parts) == 1 else f"sorted({text})"


def _operand(expr: Expr) -> str:
    node = node_at(expr.span, tree.Node)
    return operand(node) if node else f"({quoted(expr.span)})"
