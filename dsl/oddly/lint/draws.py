"""It is a slip to read a draw of text cards as if it were in the order dealt.

A draw is sorted, highest first. That is of use for numbers, but nobody wants the colour that is last in the alphabet.
"""

from oddly.analysis.ranges import COLLECTIONS, Origin, Range
from oddly.ir import core
from oddly.ir.graph import Fail, Graph, Reject
from oddly.ir.loops import loops_of
from oddly.ir.nodes import TOP, Const, Expr, Var
from oddly.lint.findings import Context, Slip
from oddly.syntax.quotes import edited, quoted
from oddly.values.value import TRUE

BY_POSITION = ("item", "slice", "unpack", "index", "enumerate")
TESTS = ("==", "!=", "count")


def read_in_order(expr: core.Op, context: Context) -> Slip | None:
    """This rule finds a draw of text that is read by position, as in `draw(2, bag)[0]`."""
    if expr.name not in BY_POSITION or not context.is_rolled(hand := expr.operands[0]):
        return None
    held = context.range(hand)
    if not _is_sorted_by_text(held) or (expr.name == "item" and not _is_fixed(expr.operands[1], context)):
        return None
    if isinstance(hand, Var) and context.around and _asks_if_alike(context.around[-1], hand.name, held.length):
        return None
    return _not_as_dealt(expr, hand)


def left_in_order(graph: Graph, place: int, context: Context) -> Slip | None:
    """This rule finds a `for` loop over a draw, at this place, whose outcome shows at which card it was left.

    A loop that only asks whether some card makes it leave is let through: it has one way out before the end, and
    nothing that a round sets is read after that.
    """
    listed = graph.code[place].value
    if not core.is_op(listed, "listed") or not context.is_rolled(hand := listed.parts[0]):
        return None
    count, _, enter = graph.code[place + 1 : place + 4]  # as `Assembler.list_loop` lays them out
    loop = loops_of(graph)[enter.targets[0]]
    rounds = (graph.code[inner] for inner in loop.inside if inner != loop.head - 2)  # that one is the test for the end
    targets = {target for instruction in rounds for target in instruction.targets} - loop.inside
    exits = [target for target in targets if not isinstance(graph.code[target], Fail | Reject)]
    # Later statements may read what a top-level loop carries, unless it is set afresh on the way out.
    carried = {name for name in graph.live[loop.head] if name.startswith(TOP)}
    afresh = {name for inner in graph.reachable(exits, loop.extent) for name in graph.code[inner].writes}
    read = (carried - afresh).union(*(graph.live[way] for way in exits))
    shows = len(exits) > 1 or (exits and read & (loop.writes | count.writes))
    return _not_as_dealt(hand, hand) if shows and _is_sorted_by_text(context.range(hand)) else None


def compared_in_order(expr: core.Op, context: Context) -> Slip | None:
    """This rule finds `draw(2, bag) == ["red", "blue"]`, which could be red and then blue, or one of each."""
    if expr.name not in ("==", "!=", "in") or not context.is_rolled(expr):
        return None
    for hand, other in (expr.operands, expr.operands[::-1]):
        wanted = context.range(other)
        rows = [row for _, row in wanted.fields or ()] if expr.name == "in" else [wanted]
        mixed = [row for row in rows if len({card.atom for _, card in row.fields or ()} - {None}) > 1]
        if mixed and _is_sorted_by_text(held := context.range(hand)) and held.length in (None, mixed[0].length):
            anyhow = edited(expr.span, *((side.span, f"sorted({quoted(side.span)})") for side in expr.operands))
            hint = _for_order_dealt(expr, hand) + f" For any order, write `{anyhow}`." * (expr.name != "in")
            return Slip(f"`{quoted(hand.span)}` is sorted, highest first, and is not in the order dealt.", hint)
    return None


def _not_as_dealt(expr: Expr, hand: Expr) -> Slip:
    text = quoted(hand.span)
    hint = f"{_for_order_dealt(expr, hand)} For the cards in alphabetical order, write `sorted({text})`."
    return Slip(f"`{text}` is sorted, highest first, and is not in the order dealt.", hint)


def _is_fixed(index: Expr, context: Context) -> bool:
    """An index is fixed if it picks one position for a whole question, and does not go along the hand."""
    queries = [node for whole in context.around[-1:] for node in whole.walk() if isinstance(node, core.Query)]
    is_swept = any(index.free <= query.free and index in query.walk() for query in queries)
    return not context.is_rolled(index) and (is_swept or not index.free or context.range(index).atom is not None)


def _is_sorted_by_text(hand: Range) -> bool:
    if hand.origin is not Origin.DRAW:
        return False
    card = hand.elements
    first = card.fields[0][1] if card.nouns <= COLLECTIONS and card.fields else card
    return first.is_a("text") or bool("text" in first.nouns and first.texts)


def _for_order_dealt(expr: Expr, hand: Expr) -> str:
    if isinstance(hand, core.Draw) and expr.span.holds(hand.span):
        dealt = f"deal{quoted(hand.span).removeprefix('draw')}"
        return f"For that order, write `{edited(expr.span, (hand.span, dealt))}`."
    return "For that order, take the cards with `deal` in place of `draw`."


def _asks_if_alike(whole: Expr, hand: str, length: int | None) -> bool:
    """An expression may only ask whether all the cards of a hand match, and then no order can change it.

    It must compare the cards with nothing but each other, and read every one. With more than two, its tests must all
    be `==` and be joined by `and`.
    """
    nodes = list(whole.walk())
    hands = {node for node in nodes if isinstance(node, Var) and node.name == hand}
    items = {node for node in nodes if core.is_op(node, "item") and node.parts[0] in hands}
    slices = {node for node in nodes if core.is_op(node, "slice") and node.parts[0] in hands}
    fields = {node for node in nodes if core.is_op(node, "item") and node.parts[0] in items}
    cards = hands | items | slices | fields
    binders = [node for node in nodes if isinstance(node, core.Let | core.Each) and node.parts[0] in cards]
    cards |= {node for node in nodes if isinstance(node, Var) and any(node.name == x.name for x in binders)}
    tests = [node for node in nodes if core.is_op(node, *TESTS) and not cards.isdisjoint(node.parts)]
    compared = {part for test in tests for part in test.parts} | {binder.parts[0] for binder in binders}
    opened = {node.parts[0] for node in items | slices | fields}
    if not (items and cards - opened <= compared <= cards):
        return False
    places = {index.value % length for item in items if isinstance(index := item.parts[1], Const) and length}
    reads_all = (len(places) == length and len(tests) >= length - 1) or len(hands) > len(items)
    has_or = any(isinstance(x, core.If) and isinstance(x.then, Const) and x.then.value is TRUE for x in nodes)
    return reads_all and (length == 2 or not (has_or or any(core.is_op(test, "!=") for test in tests)))
