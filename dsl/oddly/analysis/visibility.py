"""A game is refused where it is in doubt what a player sees, and the error has the spelling for each reading.

A decision without `seeing` sees every roll that has been made, every card that has been read, and the moves so far.
That is unlikely to be meant in these cases, which are found from the program as it was written:

- A card has left its deck, but has not been read. It may be lying face down.
- The program has searched a deck, which would show the player its order.
- The other player has made a move that nothing has read. The two may be meant to move at once.
- The move is compared with a roll that came before it. The player may be meant to guess that roll.

Being sure to win by seeing a roll is in doubt too, but only solving the game shows that.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from oddly.analysis.containment import SOME_KEY, Holders, Path, Trace, Tracer, assigned, merged
from oddly.analysis.dataflow import Dataflow
from oddly.analysis.decks import Decks
from oddly.analysis.interpreter import TooLong, ranges_of
from oddly.base import OddlyError, Span
from oddly.ir import core
from oddly.ir.effects import callees, reached_from
from oddly.ir.graph import BOTH, Assign, Decide, Function, Graph, Head, Return
from oddly.ir.loops import leading_to
from oddly.ir.nodes import ROLLS, TOP, Expr, Var, shown_name
from oddly.ir.rewrites import unsealed_parts
from oddly.syntax.quotes import is_meant

CARD = 0  # in place of the owner of a move
LARGEST_HAND = 20  # cards that are told apart by their places
GAMES = ("best", "least", "strategy")


def sighted(graph: Graph) -> dict[int, Decide]:
    """The result has the decisions at which a player sees all that is face up."""
    return {place: decision for place, decision in graph.decisions.items() if decision.chooser.seeing is None}


def before_sighted(graph: Graph) -> set[int]:
    """The result has the places that such a decision can follow."""
    ahead = leading_to(graph, set(sighted(graph)), set(graph.places))
    return {place for place in ahead if not ahead.isdisjoint(graph.code[place].targets)}


def in_doubt(decision: Decide, what: str, name: str = "") -> OddlyError:
    """The error is for a decision at which it is in doubt whether the player sees `what`, which may have a `name`."""
    whose = "both decisions" if decision.chooser.owner == BOTH else "the decision"
    hint = (
        f"If it is hidden, give {whose} a list of what is seen, as in `seeing=[]` for nothing. "
        f"If it is seen, put it in that list, as in `seeing=[{name or '...'}]`, or end this line with `# meant`."
    )
    return OddlyError(f"It is in doubt whether this player sees {what}.", hint, decision.span)


def refuse_doubts(graph: Graph) -> None:
    """The graph is a whole game, in which each card or hand leaves its deck by an instruction of its own."""
    decisions = sighted(graph)
    if graph.deals and (searches := Decks(graph).searches & before_sighted(graph)):
        search = graph.code[min(searches)]
        decision = decisions[min(graph.reachable(search.targets) & decisions.keys())]
        raise in_doubt(decision, f"the order of the face-down cards, which line {search.span.line} looks through")
    owners = {decision.chooser.owner for decision in graph.decisions.values()}
    if graph.deals or len(owners) > 1:
        unread = UnreadThings(graph, frozenset())
        for place, decision in decisions.items():
            if place in unread.before and not is_meant(decision.span):
                unread.refuse_at(place)
    _refuse_guesses(graph)


class Unread(NamedTuple):
    """A card or a move, by its `owner`, was made at this `line`. The `holders` are sure to hold it."""

    owner: int
    line: int
    holders: Holders


class UnreadThings(Tracer, Dataflow[frozenset[Unread]]):
    """A fact has the cards and moves that may not have been read. A part of one, such as a card's rank, stands for the
    whole.
    """

    sure = True

    def __init__(self, graph: Graph, start: frozenset[Unread]) -> None:
        super().__init__(graph)
        self.takes = Decks(graph).takes if graph.deals and graph.decisions else set()
        self.cards: Holders = frozenset()  # the holders of all the unread cards, at the instruction in hand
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
        """This yields each thing that an instruction does not read, with the paths to it in that instruction's value."""
        instruction = self.graph.code[place]
        self.cards = frozenset().union(*(thing.holders for thing in things if thing.owner == CARD))
        moves = isinstance(instruction, Return | Head) or (
            type(instruction) is Assign and not self.is_read_through(place)
        )
        for thing in things:
            trace = self.trace(instruction.value, thing.holders)
            if not (trace if moves else trace.when_read).reads:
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
                yield thing._replace(holders=holders)

    def itself(self, expr: core.Op, place: int, holders: Holders) -> Trace | None:
        if expr.name == "item" and place == 0:
            return Trace(frozenset([()]))
        is_card = holders <= self.cards
        if is_card and expr.operation.mirror and () in self.trace(expr.parts[1 - place], self.cards - holders).paths:
            return Trace()  # comparing two face-down cards shows neither
        return None

    def other(self, expr: Expr, holders: Holders) -> Trace:
        if not isinstance(expr, core.Call):
            return super().other(expr, holders)
        function = expr.function
        given = [self.trace(x, holders) for x in (*expr.arguments, *(Var(expr.span, name) for name in function.hidden))]
        inner = frozenset((name, path) for name, trace in function.variables(given).items() for path in trace.paths)
        return merged([Trace(reads=bool(inner) and _reads(function, inner)), *(Trace(reads=x.reads) for x in given)])

    def refuse_at(self, place: int) -> None:
        decision = self.graph.decisions[place]
        things = [thing for thing, _ in self.after_reading(place, self.before[place])]
        for owner, line, holders in sorted(things, key=lambda thing: (thing.line, sorted(map(repr, thing.holders)))):
            name = max((shown_name(name) for name, _ in holders), default="")
            where = f"in `{name}`" if name else f"on line {line}"
            if owner == CARD:
                raise in_doubt(decision, f"the card {where}, which has left the deck but has not been read", name)
            if owner != decision.chooser.owner:
                error = in_doubt(decision, f"the other player's move {where}, which nothing has read", name)
                error.hint = f"{error.hint} For moves made at once, write `a, b = choose(...), oppose(...)`."
                raise error


@cache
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


class Label(NamedTuple):
    """A variable is a "roll", a roll that is "shown" at the `decision`, or the "move" that was made there."""

    role: str
    decision: int = -1


Labels = dict[str, frozenset[Label]]


class Guesses(Dataflow[Labels]):
    """A fact has the labels of each variable. A roll that the options are made of is evidently meant to be seen."""

    def transfer(self, place: int, labels: Labels) -> Iterable[tuple[int, Labels]]:
        instruction = self.graph.code[place]
        if isinstance(instruction, Decide) and instruction.chooser.seeing is None:
            rolls = (name for name in labels.keys() - instruction.value.free if Label("roll") in labels[name])
            labels = labels | {name: labels[name] | {Label("shown", place)} for name in rolls}
            labels[instruction.name] = frozenset([Label("move", place)])
        elif isinstance(instruction, Assign):
            is_plain = type(instruction) is Assign
            labels = labels | {instruction.name: _labels_of(instruction.value, labels) if is_plain else frozenset()}
        live = self.graph.live
        return [(to, {name: labels[name] for name in live[to] if labels.get(name)}) for to in instruction.targets]

    def join(self, a: Labels, b: Labels) -> Labels:
        return a | {name: a.get(name, frozenset()) | labels for name, labels in b.items()}


def _labels_of(expr: Expr, labels: Labels) -> frozenset[Label]:
    if isinstance(expr, Var):
        return labels.get(expr.name, frozenset())
    if isinstance(expr, core.If):
        return _labels_of(expr.then, labels) | _labels_of(expr.otherwise, labels)
    if expr.effects & ROLLS and not any(labels.get(name) for name in expr.free):
        return frozenset([Label("roll")])
    is_part = core.is_op(expr, "item", "unpack")  # as one of two moves that are made at once is
    return frozenset(x for x in _labels_of(expr.parts[0], labels) if x.role == "move") if is_part else frozenset()


def _refuse_guesses(graph: Graph) -> None:
    for place, labels in Guesses(graph).solve({graph.start: {}}).items():
        for node in unsealed_parts(graph.code[place].value):
            for move, roll in (
                (node.parts, node.parts[::-1]) if isinstance(node, core.Op) and node.operation.mirror else ()
            ):
                for role, decision in sorted(_labels_of(move, labels)):
                    if (
                        role == "move"
                        and Label("shown", decision) in _labels_of(roll, labels)
                        and not is_meant(graph.code[decision].span)
                    ):
                        name = shown_name(roll.name) if isinstance(roll, Var) else ""
                        what = (
                            f"the roll `{name or roll.span.text}`, which line {node.span.line} compares with their move"
                        )
                        raise in_doubt(graph.decisions[decision], what, name)


def refuse_secrets_from_outside(graph: Graph) -> None:
    """A game is solved for each value of the variables that it is given, so none of those can be a secret."""
    for inner in (graph, *(function.graph for function in reached_from(callees(graph)))):
        for place, holders in (decks := Decks(inner)).before.items() if inner.deals and _has_game(inner) else ():
            for node in inner.code[place].value.walk():
                is_game = _is_game(node) or (isinstance(node, core.Call) and _has_game(node.function.graph))
                given = node.parts if isinstance(node, core.Call) else [Var(node.span, name) for name in node.free]
                if is_game and any(decks.trace(part, holders).paths for part in given):
                    raise given_from_outside("a deck that was shuffled", node.span)
        for node in inner.nodes:
            is_given_a_roll = isinstance(node, core.Played) and any(name.startswith(TOP) for name in node.free)
            if is_given_a_roll and any(isinstance(x, core.Choose) and x.chooser.seeing is not None for x in _all(node)):
                raise given_from_outside("a roll that was made", node.span)


def given_from_outside(what: str, span: Span) -> OddlyError:
    hint = "Shuffle and roll inside the game's own function."
    return OddlyError(f"This game is given {what} outside it, and so its players would see that.", hint, span)


def _is_game(expr: Expr) -> bool:
    return isinstance(expr, core.Played) or (isinstance(expr, core.Query) and expr.kind in GAMES)


def _has_game(graph: Graph) -> bool:
    return any(_is_game(node) for instruction in graph.code for node in _all(instruction.value))


def _all(expr: Expr) -> Iterator[Expr]:
    """This yields the parts of an expression, and those of every function that it can lead to."""
    yield from expr.walk()
    for function in reached_from({node.function for node in expr.walk() if isinstance(node, core.Call)}):
        yield from function.graph.nodes
