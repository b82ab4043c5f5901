"""What has not been read may be meant to be hidden.

A card that has left its deck may be lying face down, and the other player's move may be meant to be made at the same
time. Each such thing is followed through the variables that are sure to hold it, until one of them is read.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from oddly.analysis.dataflow import Dataflow
from oddly.analysis.interpreter import TooLong, ranges_of
from oddly.analysis.sight.containment import SOME_KEY, Holders, Path, Trace, Tracer, assigned, merged
from oddly.analysis.sight.decks import decks_of
from oddly.analysis.sight.doubts import refuse_in_doubt, sighted
from oddly.base import OddlyError, derived
from oddly.ir import core
from oddly.ir.graph import BOTH, Assign, Decide, Function, Graph, Return
from oddly.ir.nodes import Expr, Var, shown_name

CARD = 0  # in place of the owner of a move
LARGEST_HAND = 20  # cards that are told apart by their places
STILL_IN_THE_DECK = "To show a card before the decision, take it out of the deck and give it a name."
AT_ONCE = "For moves made at once, write `a, b = choose(...), oppose(...)`."


def refuse_unread(graph: Graph) -> None:
    """A game is refused if a decision would see a card or a move that has not been read. In its graph, each card or
    hand must leave its deck by an instruction of its own.
    """
    if graph.deals:
        _refuse_searches(graph)
    if graph.deals or len(graph.owners) > 1:
        unread = UnreadThings(graph, frozenset())
        for place in sorted(sighted(graph).keys() & unread.before.keys()):
            unread.refuse_at(place)


def _refuse_searches(graph: Graph) -> None:
    """A game is refused if it looks through a deck before a decision. `# meant` lifts that only if the deck is not used
    again, since the player then sees just what the search gave.
    """
    decks, decisions = decks_of(graph), sighted(graph)
    for search in map(graph.code.__getitem__, sorted(decks.searches)):
        for place in sorted(graph.reachable(search.targets) & decisions.keys()):
            what = f"the order of the face-down cards, which line {search.span.line} looks through"
            if any(name in graph.live[place] for name, _ in decks.before[place]):
                hint = "If it is hidden, do that before shuffling, or list what the player sees in `seeing=[...]`."
                hint += " If it is seen, put the deck in that list."
                raise OddlyError(f"It is in doubt whether this player sees {what}.", hint, decisions[place].span)
            refuse_in_doubt(graph, place, what, search.writes)


class Unread(NamedTuple):
    """A card or a move, by its `owner`, was made at this `line`. The `holders` are sure to hold it, and `name` is the
    first that it was given.
    """

    owner: int
    line: int
    holders: Holders
    name: str = ""


class UnreadThings(Tracer, Dataflow[frozenset[Unread]]):
    """A fact has the cards and moves that may not have been read. A part of one, such as a card's rank, stands for the
    whole.
    """

    sure = True

    def __init__(self, graph: Graph, start: frozenset[Unread]) -> None:
        super().__init__(graph)
        self.takes = decks_of(graph).takes if graph.deals and graph.decisions else set()
        self.cards: Holders = frozenset()  # the holders of all the unread cards, at the instruction in hand
        self.blind: set[Expr] = set()  # the comparisons of two unread cards, which show neither
        self.solve({graph.start: start})

    def transfer(self, place: int, things: frozenset[Unread]) -> Iterable[tuple[int, frozenset[Unread]]]:
        instruction, left = self.graph.code[place], list(self.after_reading(place, things))
        if isinstance(instruction, Assign):
            name, line = instruction.name, instruction.span.line
            left = [(thing._replace(holders=assigned(thing.holders, name, paths)), paths) for thing, paths in left]
            if name in self.graph.live[instruction.targets[0]]:
                left += [(Unread(owner, line, frozenset([(name, path)])), ()) for owner, path in self.made(place)]
        return [(to, frozenset(self.kept(to, (thing for thing, _ in left)))) for to in instruction.targets]

    def join(self, a: frozenset[Unread], b: frozenset[Unread]) -> frozenset[Unread]:
        return a | b

    def after_reading(self, place: int, things: frozenset[Unread]) -> Iterator[tuple[Unread, Iterable[Path]]]:
        """This yields each thing that an instruction does not read, with the paths to it in its value."""
        instruction = self.graph.code[place]
        self.cards = frozenset().union(*(thing.holders for thing in things if thing.owner == CARD))
        is_kept = type(instruction) in (Assign, Return) and not self.is_read_through(place)
        for thing in things:
            trace = self.trace(instruction.value, thing.holders)
            if not (trace if is_kept else trace.when_read).reads:
                yield thing, trace.paths

    def is_read_through(self, place: int) -> bool:
        """A loop over a list reads all of it, unless a decision can come between two rounds."""
        instruction, live = self.graph.code[place], self.graph.live
        if not (isinstance(instruction, Assign) and core.is_op(instruction.value, "listed")):
            return False
        return not any(instruction.name in live[decision] for decision in self.graph.decisions)

    def made(self, place: int) -> Iterator[tuple[int, Path]]:
        """This yields the owner of each card or move that an instruction gives, with the path to it."""
        instruction = self.graph.code[place]
        if isinstance(instruction, Decide) and instruction.chooser.owner != BOTH:
            yield instruction.chooser.owner, (0,) * instruction.chooser.is_paired
        elif core.is_op(instruction.value, "item") and instruction.value in self.takes:
            yield CARD, ()
        elif instruction.value in self.takes:
            yield from ((CARD, path) for path in _paths_in_hand(self.graph, place))

    def kept(self, place: int, things: Iterable[Unread]) -> Iterator[Unread]:
        """Dead variables hold nothing. A move that nothing holds can be forgotten, but a card is still out of its
        deck.
        """
        live = self.graph.live[place]
        for thing in things:
            holders = frozenset(holder for holder in thing.holders if holder[0] in live)
            if holders or thing.owner == CARD:
                name = thing.name or max((shown_name(name) for name, _ in thing.holders), default="")
                yield thing._replace(holders=holders, name=name)

    def itself(self, expr: core.Op, place: int, holders: Holders) -> Trace | None:
        if expr.name == "item" and place == 0:
            return Trace(frozenset([()]))
        is_card = holders <= self.cards
        if is_card and expr.operation.mirror and () in self.trace(expr.parts[1 - place], self.cards - holders).paths:
            self.blind.add(expr)
            return Trace()
        return None

    def other(self, expr: Expr, holders: Holders) -> Trace:
        if not isinstance(expr, core.Call):
            return super().other(expr, holders)
        function = expr.function
        given = [self.trace(x, holders) for x in (*expr.arguments, *(Var(expr.span, name) for name in function.hidden))]
        inner = frozenset((name, path) for name, trace in function.variables(given).items() for path in trace.paths)
        return merged([Trace(reads=bool(inner) and _readers(function)(inner)), *(Trace(reads=x.reads) for x in given)])

    def refuse_at(self, place: int) -> None:
        graph, things = self.graph, [thing for thing, _ in self.after_reading(place, self.before[place])]
        things = [thing for thing in things if thing.owner != graph.decisions[place].chooser.owner]
        if not things:
            return
        owner, line, _, name = min(things, key=lambda thing: (not thing.name, thing.line, thing.name, thing.owner))
        where = f"in `{name}`" if name else f"on line {line}"
        hidden = {holder for thing in things if (thing.line, thing.name) == (line, name) for holder, _ in thing.holders}
        hidden |= {name for x in graph.code if not self.blind.isdisjoint(x.value.walk()) for name in x.writes}
        if owner != CARD:
            refuse_in_doubt(graph, place, f"the other player's move {where}, which nothing has read", hidden, AT_ONCE)
        else:
            what = f"the card {where}, which has left the deck but has not been read"
            refuse_in_doubt(graph, place, what, hidden, "" if name else STILL_IN_THE_DECK)


_readers: Callable[[Function], Callable[[Holders], bool]] = derived(lambda function: cache(partial(_reads, function)))


def _reads(function: Function, holders: Holders) -> bool:
    """This says whether every call reads what these parameters hold. A function that recurses is taken to."""
    if function.recursive:
        return True
    unread = UnreadThings(function.graph, frozenset([Unread(CARD, 0, holders)]))
    returns = (place for place in unread.before if isinstance(function.graph.code[place], Return))
    return not any(any(unread.after_reading(place, unread.before[place])) for place in returns)


def _paths_in_hand(graph: Graph, place: int) -> list[Path]:
    try:
        hand = ranges_of(graph).of(place)
    except TooLong:
        return [(SOME_KEY,)]
    if "list" not in hand.kinds:
        return [()]
    return [(n,) for n in range(int(hand.longest))] if hand.longest <= LARGEST_HAND else [(SOME_KEY,)]
