"""In a game, a deck that cards are only taken from becomes the counts of the cards that are left.

The positions of a shuffle that have not been looked at are exchangeable. So wherever a card is taken from, it is a
fresh draw from those not yet drawn, as long as no position is taken twice. The deck itself stays as a list of blanks,
which can be measured, sliced and passed about as before. Taking a blank checks its position, and raises `NotInTurn` if
that may have been taken already. Cards that the program reads alike, such as those of one rank, are counted as one.

    deck = shuffle(cards); total += deck[i][0]
    deck = blanks; left = counts; taken = widened(taken, deck[i]); card, left = one of draws(left); total += card[0]
"""

from collections.abc import Iterator

from oddly.analysis.interpreter import Interpreter, ranges_of
from oddly.analysis.ranges import Range, union
from oddly.analysis.sight.decks import Decks
from oddly.analysis.variables import pinned
from oddly.ir import core
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import Each, Op, is_op, op, same
from oddly.ir.graph import Assign, Branch, Decide, Graph, Instruction
from oddly.ir.nodes import ASKS, RANDOM, Const, Expr, Var, fresh
from oddly.ir.rewrites import copied, substituted, with_instructions
from oddly.optimise.passes.turning import hoisted, with_takes_apart

CUTTING, PAIRING = ("slice", "without item", "reversed"), ("enumerate", "zip")


def draw_in_turn(graph: Graph) -> Graph:
    if not graph.deals:
        return graph
    apart = with_takes_apart(graph)
    drawn = apart = hoisted(apart, Decks(apart).sources)
    for source in sorted(Decks(apart).sources, key=lambda source: source.span.start):
        decks = Decks(drawn, lambda expr, source=source: expr is source)  # type: ignore[misc]
        if _is_only_taken_from(decks, source):
            drawn = Drawing(decks, source).rewritten()
    return graph if drawn is apart else drawn


def _is_only_taken_from(decks: Decks, source: Expr) -> bool:
    """Every hand must be one that is turned over anyway, since drawing its cards one by one tells their order."""
    graph, code = decks.graph, decks.graph.code
    if (
        decks.searches
        or decks.calls - {source}
        or not all(is_op(x, *CUTTING, *PAIRING) for x in decks.keepers - {source})
    ):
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
        pair = assembler.assign(
            fresh(), core.Roll(span, Const(span, 1), op("draws", self.cards, self.left), True, (), ())
        )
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


class Reader:
    """A reader finds what a graph makes of a card, which may be anything in the range of the deck's `cards`."""

    def __init__(self, graph: Graph, cards: dict[str, Range]) -> None:
        self.graph, self.cards = graph, cards
        self.followed: dict[str, Expr] = {}

    def readings(self, name: str, value: Expr) -> Iterator[Expr]:
        """A variable may be given this value. Its readings are the largest expressions of it alone that cannot fail."""
        if name in pinned(self.graph) or not same(self.followed.get(name, value), value):
            yield value
        elif name not in self.followed:
            self.followed[name] = value
            for place in self.graph.places:
                if name in (instruction := self.graph.code[place]).value.free and not self.graph.is_idle(place):
                    yield from self.in_instruction(instruction, name, value)

    def in_instruction(self, instruction: Instruction, name: str, value: Expr) -> Iterator[Expr]:
        """A whole card in `seeing` is no reading, since what else it shows has no bearing on the game."""
        pending = [instruction.value]
        has_seeing = isinstance(instruction, Decide) and instruction.chooser.seeing
        if has_seeing and isinstance(value, Var) and is_op(instruction.value, "list"):
            pending = [instruction.value.parts[0], *_beyond_variables(instruction.value.parts[1])]
        while pending:
            if name not in (part := pending.pop()).free:
                continue
            is_alone = part.free == {name} and not part.effects & (RANDOM | ASKS)
            if is_alone and (reading := self.safely(part, name, value)):
                goes_on = part is instruction.value and type(instruction) is Assign
                yield from self.readings(min(instruction.writes), reading) if goes_on else [reading]
            elif name in part.reads(frozenset()):
                yield value
            else:
                pending += part.parts

    def safely(self, part: Expr, name: str, value: Expr) -> Expr | None:
        """The result is the part with the value in place of the variable, unless that can fail for some card."""
        part = part.parts[0] if is_op(part, "turned") else part
        reading = copied(substituted(part, name, value))
        return (
            None if reading.free - self.cards.keys() or Interpreter().findings(reading, self.cards).risky else reading
        )


def _beyond_variables(shown: Expr) -> Iterator[Expr]:
    """This yields what a list shows, at any depth, other than whole variables."""
    if is_op(shown, "list", "listed"):
        yield from (x for part in shown.parts for x in _beyond_variables(part))
    elif not isinstance(shown, Var):
        yield shown
