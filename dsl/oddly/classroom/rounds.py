"""A loop or a game is taken as a few states, each with a row that says what happens in one round from there.

A total that the loop only adds to would make its states endless. So it is set back to its first value at every roll,
and what it gained is put in the row. That is right only if nothing looks at the total, and the outcome is at most the
total plus something. So the total is replaced by a `StandIn`, and stays part of the state if that is inspected.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import NamedTuple, TypeAlias

from oddly.base.components import components
from oddly.classroom.experiments import Experiment
from oddly.classroom.replay import ChoicePoint, Ending, Frames, PendingCall, Replay
from oddly.classroom.terms import Stuck
from oddly.classroom.tutor import Tutor
from oddly.ir import core
from oddly.ir.graph import Graph
from oddly.ir.loops import loops_of
from oddly.maths.law import Lost
from oddly.maths.stand_ins import Inspected, StandIn
from oddly.values.comparisons import RELATIONS, beside_infinity
from oddly.values.value import Value, as_number, kind

MOST_ROLLS = 2  # from one state to the next, so that a reader can see where the chances come from
MOST_TOTALS = 3
FAR_LIMIT = 200


class Way(NamedTuple):
    """A way through a round adds a `gain`, and leads to a `target` state or ends. It may have `lost` the total."""

    gain: Value
    target: ChoicePoint | None
    lost: bool = False


Row: TypeAlias = dict[Way, Value]  # the chance of each way, or at a decision, the options that take it


class Total(StandIn):
    """A total is taken never to reach a limit that is far away. The rule that relies on this measures its error."""

    def operate(self, name: str, a: Value, b: Value) -> Value:
        if name in RELATIONS and type(limit := b if a is self else a) is int and limit >= FAR_LIMIT:
            return beside_infinity(name, *(x if x is self else float("inf") for x in (a, b)))
        return super().operate(name, a, b)


def _amount(total: StandIn) -> Value:
    """The result is what the total is besides its unknown part, which is what it gained before the latest roll."""
    return total.gain if isinstance(total.gain, int | Fraction) else total.force()


class Rounds(Replay):
    """This replay sets the totals of loops back at every roll, except for those that are to stay `in_state`.

    For each face, `gains` has what each total gained, and `dropped` the totals that it did away with. `totals` has all
    that were set back, with their first values, and `scored` those that some outcome holds.
    """

    def __init__(self, graph: Graph, in_state: Collection[str]) -> None:
        super().__init__(graph, {}, at_once=MOST_ROLLS)
        self.in_state, self.totals, self.scored = in_state, dict[str, Value](), set[str]()
        self.gains: dict[tuple[Frames, Value], dict[str, Value]] = {}
        self.dropped: dict[tuple[Frames, Value], set[str]] = {}
        self.gained, self.carried = dict[str, Value](), set[str]()

    def start(self) -> ChoicePoint | Ending:
        self.totals, self.gained = {}, {}
        return super().start()

    def after(self, frames: Frames, face: Value) -> ChoicePoint | Ending:
        self.gained, self.carried = {}, set()
        later = super().after(frames, face)
        held = {x.unknown for frame in frames for _, x in getattr(frame, "variables", ()) if type(x) is Total}
        self.gains[frames, face], self.dropped[frames, face] = self.gained, held - self.carried
        return later

    def outcome(self, value: Value) -> Value:
        if type(value) is not Total:
            return super().outcome(value)
        self.carried.add(value.unknown)
        self.scored.add(value.unknown)
        return _amount(value)

    def frozen(self) -> Frames:
        return tuple([self.set_back(x) if isinstance(x, PendingCall) else x for x in super().frozen()])

    def set_back(self, position: PendingCall) -> PendingCall:
        loops = [loop for loop in loops_of(position.graph).values() if position.place in loop.extent]
        totals = {name for loop in loops for name in loop.totals if name not in self.in_state}
        variables = dict(position.variables)
        amount: Value
        for name, value in position.variables:
            if type(value) is Total or (name in totals and isinstance(value, int | Fraction)):
                total, amount = (value.unknown, _amount(value)) if type(value) is Total else (name, value)
                if total in self.gained:
                    raise Inspected
                self.carried |= {total} if type(value) is Total else set()
                self.gained[total] = amount - (first := self.totals.setdefault(total, amount))
                variables[name] = Total(frozenset([(total, 1)]), first, True)
        return position._replace(variables=tuple(variables.items()))


def rows_of_rounds(tutor: Tutor, experiment: Experiment) -> Iterator[dict[ChoicePoint, Row]]:
    """The rows of an experiment's states are yielded, first with all totals set back, and then with ever more kept."""
    graph, totals = experiment.graph(), list[str]()
    for size in range(MOST_TOTALS + 1):
        for kept in combinations(totals, size):
            rounds = Rounds(graph, kept)
            try:
                tutor.choice_points(rounds)
                rows = _rows(rounds)
            except (Stuck, Inspected):
                rows = {}
            totals += [name for name in rounds.totals if name not in totals][: MOST_TOTALS - len(totals)]
            if rows:
                yield rows


def is_decision(point: ChoicePoint) -> bool:
    return isinstance(point.roll.expr, core.Choose)


def _later(point: ChoicePoint) -> list[ChoicePoint]:
    if not point.next:
        raise Stuck
    return [then for then in point.next.values() if isinstance(then, ChoicePoint)]


def _site(point: ChoicePoint) -> object:
    """The result says where in the program a choice point is, whatever its variables hold."""
    return tuple((x.graph, x.place) if isinstance(x, PendingCall) else len(x.results) for x in point.frames)


def on_cycles(points: list[ChoicePoint], later: Callable[[ChoicePoint], list[ChoicePoint]]) -> list[ChoicePoint]:
    """The result has one choice point from each strongly connected component that holds a cycle."""
    return [first for first, *others in components(points, later) if others or first in later(first)]


def _states(choice_points: list[ChoicePoint]) -> list[ChoicePoint]:
    """The result has the choice points that get an unknown. They are those where a round starts, or with no cycle,
    those where a statement does. So are decisions, and whatever directly follows one.
    """
    sites = set(map(_site, on_cycles(choice_points, _later)))
    if not sites:
        sites = {_site(x) for x in choice_points if not any(getattr(frame, "results", ()) for frame in x.frames)}
    sites |= {_site(x) for point in filter(is_decision, choice_points) for x in (point, *_later(point))}
    others = dict.fromkeys(point for point in choice_points if _site(point) not in sites)
    while inner := on_cycles(list(others), lambda x: [y for y in _later(x) if y in others]):
        sites |= set(map(_site, inner))
        for point in [point for point in others if _site(point) in sites]:
            del others[point]
    return [point for point in choice_points if point is choice_points[0] or _site(point) in sites]


def _rows(rounds: Rounds) -> dict[ChoicePoint, Row]:
    """The states come in the order in which they were found, so the first is where the experiment starts."""
    if len(rounds.scored) > 1:
        raise Stuck
    states, total = dict.fromkeys(_states(list(rounds.choice_points.values()))), min(rounds.scored, default="")

    @cache
    def row_of(point: ChoicePoint, rolls: int = 0) -> Row:
        if rolls > MOST_ROLLS:
            raise Stuck
        row: Row = {}
        for face, chance in point.die.chances():
            then, key = point.next[face], (point.frames, face)
            if isinstance(then, ChoicePoint):
                onward: Row = {Way(0, then): 1} if then in states else row_of(then, rolls + 1)
            elif then.outcome is Lost.REJECTED or kind(as_number(then.outcome)) != "number":
                raise Stuck
            else:
                onward = {Way(as_number(then.outcome), None): 1}
            for (more, target, lost), share in onward.items():
                way = Way(rounds.gains[key].get(total, 0) + more, target, lost or total in rounds.dropped[key])
                row[way] = (*row.get(way, ()), face) if is_decision(point) else row.get(way, 0) + chance * share
        return row

    return {state: row_of(state) for state in states}
