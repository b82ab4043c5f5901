"""A loop that only moves items one by one from the end of a list to another list moves them all at once.

A slice of a shuffle is a hand, whose cards need not be told apart by their order. The loop is kept for the case that
there are too few items, so that it fails just as it did.

    for _ in 1..5 { hand.append(deck.pop(0)) }    # 13^5 orders
    hand += deck[:5]; deck = deck[5:]    # 6,175 hands
"""

from oddly.ir.assembler import Assembler, Assignments, Label, Targets
from oddly.ir.core import If, Op, is_op, is_var, op, same
from oddly.ir.graph import Assign, Graph, Instruction, is_copy
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import Const, Expr, Var
from oddly.ir.rewrites import renamed, with_instructions
from oddly.values.value import FALSE


def deal_at_once(graph: Graph) -> Graph:
    if not any(is_op(node, "slice", "without item") for node in graph.nodes):
        return graph
    found = {graph.code[head]: deal for head, loop in loops_of(graph).items() if (deal := _deal(loop))}
    after: dict[Instruction, Label] = {}
    ends = {graph.code[test]: head for head, (test, _, _) in found.items()}

    def emit(assembler: Assembler, old: Instruction, targets: Targets) -> None:
        if old in ends:  # the test for another round comes before the head, and knows where the loop ends
            after[ends[old]] = targets[1]
        if old in found and old in after:
            _, enough, assignments = found[old]
            assembler.branch(enough, all_at_once := Label(), one_by_one := Label())
            assembler.mark(all_at_once)
            assembler.assign_all(assignments)
            assembler.jump(after[old])
            assembler.mark(one_by_one)
        assembler.copy(old, targets)

    return with_instructions(graph, emit) if found else graph


def _deal(loop: Loop) -> tuple[int, Expr, Assignments] | None:
    """The results are the place of the loop's test, when all its rounds can be made at once, and what they do."""
    graph, head = loop.graph, loop.graph.code[loop.head]
    if not loop.counts_rounds or len(loop.inside) < 5 or loop.random:
        return None
    *body, test, _, _ = sorted(loop.inside)  # the last two are the counter's step and the head
    values: dict[str, Expr] = {}
    others: list[str] = []  # each of which could fail
    for place in body:
        if type(old := graph.code[place]) is not Assign:
            return None
        others += [] if is_copy(old) else [old.name]
        values[old.name] = renamed(old.value, str, values)
    end, counter = head.value.parts
    assert isinstance(counter, Var)
    needed = {*graph.live[loop.head], *graph.live[graph.code[test].targets[1]]}
    span, count = head.span, op("+", head.value, 1)
    match sorted(((x, value) for x, value in values.items() if x in needed), key=lambda pair: is_op(pair[1], "+")):
        case [(deck, rest), (hand, Op(name="+", operands=(Var() as held, Op(name="list", operands=(card,)))))]:
            if not (is_var(held, hand) and is_op(card, "item") and is_var(cards := card.parts[0], deck)):
                return None
        case _:
            return None
    if len(others) != len({deck, hand, *(name for name in others if same(values[name], card))}):
        return None
    bounds = [x.value if isinstance(x, Const) else x for x in (card.parts[1], *rest.parts[1:])]
    if not (is_op(rest, "slice", "without item") and is_var(rest.parts[0], deck)):
        return None
    if bounds in ([0, 0], [0, 1, None, None]):
        dealt, left = op("slice", cards, None, count, None), op("slice", cards, count, None, None)
    elif bounds in ([-1, -1], [-1, None, -1, None]):
        cut = op("negative", count)
        dealt, left = op("reversed", op("slice", cards, cut, None, None)), op("slice", cards, None, cut, None)
    else:
        return None
    enough: Expr = op("<=", count, op("len", cards))
    for items in (held, cards):
        enough = If(span, op("==", op("kind", items), Const(span, "list")), enough, Const(span, FALSE))
    return test, enough, [(hand, op("+", held, dealt)), (deck, left), (counter.name, end)]
