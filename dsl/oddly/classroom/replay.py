"""A replay is a run that stops at each roll, and can be taken up again with any face.

While it runs, every expression that can roll has a frame, with the results of those of its parts that are done. Every
call has one with its place and its live variables. At a roll, these frames are the whole of what is left to do, as
plain data. So runs that have come to the same frames are one `ChoicePoint`, and a loop comes back to one that it has
seen. To go on, the frames are entered again from the outside, and a part that is done gives its result without running.

    d6 + d6 > 7    # after a 3: [return, `>` with (), `+` with (3,), `d6` with ()]
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple, NoReturn, TypeAlias

from oddly.base import OddlyError, budget, cached
from oddly.classroom.vocabulary import vocabulary
from oddly.engine import laws
from oddly.engine.closures import Code, closure
from oddly.engine.run import Divergence
from oddly.engine.runner import Discarded, Runner, rows_left
from oddly.engine.states import Env, State
from oddly.ir import core
from oddly.ir.graph import Assign, Function, Graph, Return
from oddly.ir.nodes import RANDOM, Expr
from oddly.maths import dice
from oddly.maths.cards.recall import Retry
from oddly.maths.cards.urns import drawn, is_urn
from oddly.maths.law import Law, Lost, Table
from oddly.maths.pools.pool import highest_first
from oddly.maths.summaries import finished
from oddly.optimise.passes import fusion, tail_calls, totals
from oddly.values import coercion
from oddly.values.bounds import NeedsExact
from oddly.values.comparisons import outcome_order
from oddly.values.operations import ORDERLESS
from oddly.values.value import AbstractValue, Map, Value, plain

MOST_FACES = 10_000
# A class takes a small hand card by card, and does not know that the second card is as good as the first.
SMALL_HAND, FEW_HANDS = 3, 150


class PendingCall(NamedTuple):
    graph: Graph
    place: int
    variables: tuple[tuple[str, Value], ...]

    def expr(self) -> Expr:
        return self.graph.code[self.place].value


class PendingExpression(NamedTuple):
    """An expression is under way, with the `results` of those of its parts that are done."""

    expr: Expr
    results: State


Frames: TypeAlias = tuple[PendingCall | PendingExpression, ...]


class Pause(Exception):
    """A roll of `die` is next, less the cards that are `gone`.

    A card has its `place` in the hand, from 0. It stands for all the `alike` ones, if some cannot be told from it.
    """

    def __init__(self, die: Law, gone: State = (), place: int | None = None, alike: Map | None = None) -> None:
        self.die, self.gone, self.place, self.alike = die, gone, place, alike


class Chances(Table):
    """The weights of this die were written as chances. Those of any other are counts."""


class ChoicePoint:
    """A choice point is where a run stands just before a roll, or a decision.

    For each face that is explored, `next` has what follows. `settled` has the values that the face gives to those
    frames which need no other roll, under their places among the frames.
    """

    def __init__(self, frames: Frames, envs: Sequence[Env], pause: Pause) -> None:
        self.envs = envs  # the variables of each frame
        self.frames, self.place, self.alike = frames, pause.place, pause.alike
        self.whole, self.gone = pause.die, pause.gone
        self.next: dict[Value, ChoicePoint | Ending] = {}
        self.settled: dict[Value, dict[int, Value]] = {}

    @cached
    def die(self) -> Table:
        table = self.whole.table()
        if self.gone:
            left = ((card, copies - self.gone.count(card)) for card, copies in table.weights.items())
            return Table({card: copies for card, copies in left if copies != 0}, table.total - len(self.gone))
        if Lost in table.kinds:
            raise NeedsExact("A tree needs exact chances, and some here are only known as bounds.")
        if table.lazy_rolls or len(table.weights) > MOST_FACES:
            size = "endlessly many" if table.lazy_rolls else f"{len(table.weights):,}"
            message = f"This roll has {size} faces, and a tree can branch on {MOST_FACES:,} at most."
            raise OddlyError(message, None, self.roll.expr.span)
        return table

    @property
    def out_of(self) -> int | None:
        """If the weights of the die are counts, this is their total."""
        return self.die.total if self.die.plain_weights and not isinstance(self.whole, Chances) else None

    @property
    def roll(self) -> PendingExpression:
        last = self.frames[-1]
        assert isinstance(last, PendingExpression)
        return last


class Ending(NamedTuple):
    """A run has ended with this `outcome`, which is `Lost.REJECTED` if the run is discarded."""

    outcome: Value


class FaceDownCard(AbstractValue):
    """This card of a deal has not been looked at. Cards are exchangeable, so it needs no level of the tree."""

    def __init__(self, deal: Value, turned: frozenset[int], place: int) -> None:
        self.deal, self.turned, self.place = deal, turned, place

    @property
    def kind(self) -> NoReturn:  # type: ignore[override]
        self.force()

    def force(self) -> NoReturn:
        raise Retry(self.deal, self.turned, self.turned | {self.place})


class ReplayFrame:
    """A frame is an expression or a call under way. It has given out `read` of its `results` since it was entered."""

    __slots__ = ("env", "place", "read", "results", "site")

    def __init__(self, site: Expr | Graph, env: Env, results: State = ()) -> None:
        self.site, self.env, self.place = site, env, 0
        self.results, self.read = list(results), 0


class Replay(Runner):
    """A replay runs a graph up to its next roll. A named sum of no more than `at_once` dice counts as one roll."""

    def __init__(self, graph: Graph, env: Env, *, at_once: float) -> None:
        super().__init__(cache)
        self.as_written, self.kinds = cache(_as_written), cache(_kinds)
        self.graph, self.env, self.at_once = self.as_written(graph), env, at_once
        self.frames: list[ReplayFrame] = []
        self.saved: list[PendingCall | PendingExpression] = []  # still to be entered again, innermost first
        self.settled: dict[int, Value] = {}
        self.choice_points: dict[Frames, ChoicePoint] = {}
        self.turned: dict[Value, frozenset[int]] = {}  # the places that the program looks at, for each size and deck

    def start(self) -> ChoicePoint | Ending:
        self.choice_points = {}
        return self.resumed(())

    def after(self, frames: Frames, face: Value) -> ChoicePoint | Ending:
        *outer, (expr, results) = frames  # type: ignore[misc]
        return self.resumed((*outer, PendingExpression(expr, (*results, face))))

    def resumed(self, frames: Frames) -> ChoicePoint | Ending:
        self.frames, self.saved, self.settled = [], list(reversed(frames)), {}
        try:
            return Ending(self.outcome(self.run(self.graph, self.env)))
        except Discarded:
            return Ending(Lost.REJECTED)
        except Divergence:
            raise OddlyError("A loop or recursion here never ends.") from None
        except Pause as pause:
            if (frames := self.frozen()) not in self.choice_points:
                self.choice_points[frames] = ChoicePoint(frames, [frame.env for frame in self.frames], pause)
            return self.choice_points[frames]

    def frozen(self) -> Frames:
        return tuple(map(_frozen, self.frames, [None, *self.frames]))

    def outcome(self, value: Value) -> Value:
        return plain(value) if self.turned else value

    # Frames

    def face(self, die: Law) -> Value:
        frame = self.frames[-1]
        if frame.read == len(frame.results):
            raise Pause(die)
        frame.read += 1
        return frame.results[frame.read - 1]

    def tracked(self, expr: Expr, code: Code, env: Env) -> Value:
        outer = self.frames[-1]
        if outer.read == len(outer.results):
            self.frames.append(ReplayFrame(expr, env, self.saved.pop().results if self.saved else ()))  # type: ignore[union-attr]
            outer.results.append(code(env))
            self.frames.pop()
            self.settled.setdefault(len(self.frames), outer.results[-1])
        outer.read += 1
        return outer.results[outer.read - 1]

    def compiled(self, expr: Expr) -> Code:
        code = super().compiled(expr)
        return partial(self.tracked, expr, code) if expr.effects & RANDOM else code

    def kept_dice(self, expr: core.Roll) -> Code:
        return partial(self.tracked, expr, super().kept_dice(expr))

    def prepare(self, graph: Graph) -> tuple[Env, dict[int, Code]]:
        def marked(place: int, code: Code, env: Env) -> Value:
            frame = self.frames[-1]
            frame.place, frame.env, frame.results, frame.read = place, env, [], 0
            return code(env)

        unset, closures = super().prepare(graph)
        rolling = (place for place in closures if graph.code[place].value.effects & RANDOM)
        return unset, closures | {place: partial(marked, place, closures[place]) for place in rolling}

    def run(self, graph: Graph, env: Env) -> Value:
        budget().need_states(len(self.frames) * 1000, "This recursion", "steps")
        self.frames.append(ReplayFrame(graph, env))
        if self.saved and isinstance(position := self.saved.pop(), PendingCall):
            value = self.run_from(position.place, graph, dict(position.variables))
        else:
            value = super().run(graph, env)
        self.frames.pop()
        return value

    def call(self, function: Function, arguments: State) -> Value:
        return self.run(self.as_written(function.graph), function.variables(arguments))

    def choose_(self, expr: core.Choose) -> Code:
        options = self.closure(expr.options)
        return lambda env: self.face(dice.weighted((option, 1) for option in coercion.items(options(env), "Options")))

    # Dice and cards

    def die(self, expr: core.Roll, faces: Value) -> Law:
        die, pairs = super().die(expr, faces), faces if expr.weighted else faces.items() if type(faces) is Map else ()
        return Chances(die.table().weights, die.table().total) if any(type(x) is not int for _, x in pairs) else die

    def roll_(self, expr: core.Roll) -> Code:
        by_dice, count = super().roll_(expr), self.closure(expr.count)
        if any(part.effects & RANDOM for part in expr.parts) or expr.explodes:
            return by_dice

        def roll(env: Env) -> Value:
            call = self.frames[-2]
            named = isinstance(call.site, Graph) and isinstance(call.site.code[call.place], Assign)
            whole = named and type(size := count(env)) is int and 1 < size <= self.at_once
            return self.face(finished(laws.law(expr, env))) if whole else by_dice(env)

        return roll

    def cards(self, deck: Table, places: Sequence[int]) -> list[Value]:
        frame = self.frames[-1]
        hand = frame.results[frame.read :]
        if len(hand) == len(places):
            return hand
        alike = None
        if reader := self.only_reader():
            each, env = reader
            deck, alike = self.kinds(deck, each, tuple((name, env[name]) for name in each.body.free - {each.name}))
        raise Pause(deck, tuple(hand), places[len(hand)], alike)

    def only_reader(self) -> tuple[core.Each, Env] | None:
        """If the cards go straight into a comprehension that sees each only through its body, this finds it."""
        for inner, frame in pairwise(reversed(self.frames)):
            match frame.site:
                case core.Each(gather=gather, body=body) as each if not body.effects & RANDOM:
                    sorts = isinstance(self.frames[-1].site, core.Draw) and gather in ("items", "lists")
                    return None if sorts else (each, frame.env)
                case Graph(code=code) if isinstance(code[frame.place], Return):
                    pass
                case site if not (isinstance(site, core.Call) and isinstance(inner.site, Graph)):
                    break
        return None

    def draw_(self, expr: core.Draw) -> Code:
        (count, deck), cards_of = map(self.closure, expr.parts), cache(_cards_of)

        def draw(env: Env) -> Value:
            cards, size = cards_of(count(env), deck(env))
            return highest_first(self.cards(cards, range(size)))

        return draw

    def deal_(self, expr: core.Deal) -> Code:
        (count, deck), cards_of = map(self.closure, expr.parts), cache(_cards_of)

        def deal(env: Env) -> Value:
            if (asked := (count(env), deck(env)))[0] == 0:
                return ()
            cards, size = cards_of(*asked)
            is_small = size <= SMALL_HAND and len(cards.weights) ** size <= FEW_HANDS
            turned = self.turned.setdefault(asked, frozenset(range(size * is_small)))
            seen = dict(zip(places := sorted(turned), self.cards(cards, places)))
            return tuple(
                [seen[place] if place in seen else FaceDownCard(asked, turned, place) for place in range(size)]
            )

        return deal


def _cards_of(count: Value, deck: Value) -> tuple[Table, int]:
    """The pair is a deck, whose counts may be formulas, and the number of cards that are taken from it."""
    if not (isinstance(deck, Map) and is_urn(deck)):
        return dice.cards_of(count, deck)
    drawn(count, deck, in_order=False)  # for its errors and its assumptions
    copies = {card: count for card, count in deck.items() if count != 0}
    return Table(copies, sum(copies.values())), count


def _kinds(deck: Table, each: core.Each, variables: tuple[tuple[str, Value], ...]) -> tuple[Table, Map | None]:
    """Cards for which the body of `each` gives the same become one card. The map says which cards each stands for."""
    body, kinds = closure(each.body), dict[Value, list[Value]]()
    try:
        for card in deck.weights:
            kinds.setdefault(body({**dict(variables), each.name: card}), []).append(card)
    except OddlyError:  # perhaps no run gets as far as that card
        return deck, None
    weights = {cards[0]: sum(deck.weights[card] for card in cards) for cards in kinds.values()}
    return Table(weights, deck.total), Map((cards[0], tuple(cards)) for cards in kinds.values())


def _as_written(graph: Graph) -> Graph:
    """A graph goes through only those passes that keep every roll where it stands."""
    vocabulary().learn_receivers(graph)
    return totals.mark_totals(tail_calls.eliminate_tail_calls(fusion.fuse(graph)))


def _frozen(frame: ReplayFrame, outer: ReplayFrame | None) -> PendingCall | PendingExpression:
    """Results whose order cannot matter are sorted, and those that are only added up are added, so that runs meet."""
    site, results = frame.site, frame.results
    if isinstance(site, Graph):
        names = (*site.live[frame.place], *(rows_left(p) for p in range(frame.place) if rows_left(p) in frame.env))
        return PendingCall(site, frame.place, tuple([(name, frame.env[name]) for name in names]))
    if len(results) > 1 and outer and _is_orderless(site, outer.site):
        adds = _is_sum(site, outer.site) and all(type(result) is int for result in results)
        results = [sum(results), *[0] * (len(results) - 1)] if adds else sorted(results, key=outcome_order)
    return PendingExpression(site, tuple(results))


def _is_sum(expr: Expr, user: Expr | Graph) -> bool:
    if isinstance(expr, core.Roll):
        return user is expr and not expr.suffixes
    if isinstance(expr, core.Repeat):
        return isinstance(user, core.Op) and user.operation.summand == ()
    return isinstance(expr, core.Each)


def _is_orderless(expr: Expr, user: Expr | Graph) -> bool:
    match expr, user:
        case core.Roll() | core.Draw(), _:
            explodes = isinstance(expr, core.Roll) and expr.explodes
            return not explodes and not any(part.effects & RANDOM for part in expr.parts)
        case core.Each(gather="sum", items=items), _:
            return not items.effects & RANDOM
        case core.Repeat(count=count), _ if count.effects & RANDOM:
            return False
        case core.Repeat(), core.Op(name="count", operands=(items, *_)) | core.Op(name="in", operands=(_, items)):
            return items is expr
        case core.Repeat(), core.Op(operands=(_,), operation=row):
            return row.summand is not None or ORDERLESS in row.traits
    return isinstance(expr, core.Repeat) and isinstance(user, core.Pooled)
