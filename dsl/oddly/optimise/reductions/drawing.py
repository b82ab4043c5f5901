"""In a game, a deck that cards are only taken from becomes the counts of the cards that are left.

The positions of a shuffle that have not been looked at are exchangeable. So wherever a card is taken from, it is a
fresh draw from those not yet drawn, as long as no position is taken twice. The deck itself stays as a list of blanks,
which can be measured, sliced and passed about as before. Taking a blank checks its position, and raises `NotInTurn` if
that may have been taken already. Cards that the program reads alike, such as those of one rank, are counted as one.

    deck = shuffle(cards); total += deck[i][0]
    deck = blanks; left = counts; taken = widened(taken, deck[i]); card, left = one of draws(left); total += card[0]
"""

from collections.abc import Iterator

from oddly.analysis.interpreter import ranges_of
from oddly.analysis.ranges import union
from oddly.analysis.sight.decks import Decks, decks_of
from oddly.ir import core
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import Each, Op, is_op, op
from oddly.ir.graph import Assign, Branch, Graph, Instruction
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.ir.rewrites import with_instructions
from oddly.optimise.passes.turning import hoisted, with_takes_apart
from oddly.optimise.reductions.readings import Reader

CUTTING, PAIRING = ("slice", "without item", "reversed"), ("enumerate", "zip")


def draw_in_turn(graph: Graph) -> Graph:
    if not graph.deals:
        return graph
    apart = with_takes_apart(graph)
    drawn = apart = hoisted(apart, decks_of(apart).sources)
    for source in sorted(decks_of(apart).sources, key=lambda source: source.span.start):
        decks = Decks(drawn, lambda expr, source=source: expr is source)  # type: ignore[misc]
        if _is_only_taken_from(decks, source):
            drawn = Drawing(decks, source).rewritten()
    return graph if drawn is apart else drawn


def _is_only_taken_from(decks: Decks, source: Expr) -> bool:
    """This says whether counts can stand for the deck that `source` makes. The program may only cut it and take cards
    from it, and every hand must be one that is turned over anyway, since drawing cards one by one tells their order.
    """
    graph, code = decks.graph, decks.graph.code
    is_only_cut = all(is_op(keeper, *CUTTING, *PAIRING) for keeper in decks.keepers - {source})
    if decks.searches or decks.calls - {source} or not is_only_cut:
        return False
    if any(paths and type(code[place]) not in (Assign, Branch) for place, paths in decks.values.items()):
        return False
    shuffles = [place for place in decks.before if code[place].value is source]
    if [decks.values[place] for place in shuffles] != [{()}]:
        return False
    # The counts serve one shuffle at a time.
    is_alone = not any(name in graph.live[code[shuffles[0]].targets[0]] for name, _ in decks.before[shuffles[0]])
    turned = {name for node in graph.nodes if is_op(node, "turned") and not node.parts[0].parts for name in node.free}
    hands = [x for x in code if x.value in decks.takes and not is_op(x.value, "item")]
    wholes = {instruction.value for instruction in code}
    return is_alone and decks.takes <= wholes and all(x.writes <= turned for x in hands)


class Drawing:
    """A drawing rewrites a graph so that the cards of one shuffle are drawn from counts."""

    def __init__(self, decks: Decks, source: Expr) -> None:
        self.graph, self.takes, self.source = decks.graph, decks.takes, source
        self.has_rows = any(is_op(x, *PAIRING) for x in decks.keepers)  # in which a blank may have company
        self.cards, self.left, self.taken = (Var(source.span, fresh(name)) for name in ("", "unseen", ""))

    def rewritten(self) -> Graph:
        return with_instructions(self.graph, self.emit)

    def emit(self, assembler: Assembler, old: Instruction, targets: Targets) -> None:
        if old.value is self.source:
            assembler.copy(old, targets, self.shuffled(assembler))
        elif old.value not in self.takes:
            assembler.copy(old, targets)
        elif is_op(old.value, "item"):
            assembler.copy(old, targets, self.drawn(assembler, old.value))
        else:
            hand = assembler.assign(fresh(), Const(old.span, ()))
            assembler.list_loop(
                old.value, lambda x: assembler.assign(hand.name, op("+", hand, op("list", self.drawn(assembler, x))))
            )
            assembler.copy(old, targets, hand)

    def shuffled(self, assembler: Assembler) -> Expr:
        span, deck = self.source.span, assembler.assign(fresh(), self.source)
        both, card = assembler.assign(fresh(), op("cards in", deck)), Var(span, fresh())
        assembler.assign(self.cards.name, op("item", both, 0))
        readings = Each(span, "items", card.name, self.cards, Op(span, "list", tuple(self.readings(card))))
        assembler.assign(self.left.name, op("merged counts", op("item", both, 1), readings))
        assembler.assign(self.taken.name, Const(span, ()))
        return op("blanks", deck)

    def drawn(self, assembler: Assembler, item: Expr) -> Expr:
        span, row = item.span, assembler.simple(item) if self.has_rows else None
        blank = op("blank in", row) if row else item
        assembler.assign(self.taken.name, op("widened", self.taken, blank))
        draw = core.Roll(span, Const(span, 1), op("draws", self.cards, self.left), True, (), ())
        pair = assembler.assign(fresh(), draw)
        assembler.assign(self.left.name, op("item", pair, 1))
        return op("filled", row, op("item", pair, 0)) if row else op("item", pair, 0)

    def readings(self, card: Var) -> Iterator[Expr]:
        """Between them, the readings have all that the program can learn of a card."""
        deck = union(findings.of(self.source) for findings in ranges_of(self.graph).at.values())
        takes = [instruction for instruction in self.graph.code if instruction.value in self.takes]
        if self.has_rows or not all(is_op(take.value, "item") for take in takes):
            yield card
        else:
            reader = Reader(self.graph, {card.name: deck.items})
            yield from (x for take in takes for name in take.writes for x in reader.readings(name, card))
