"""First-step equations give the answer from each state of a small loop, in terms of the states one round on.

A total that the loop only adds to would make its states endless. So it is set back to its first value at every roll,
and what it gained is added to the equation. That is right only if the outcome is the total plus something, so the
total is replaced by a `StandIn`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from oddly.base.components import components
from oddly.classroom.labels import joined, listed, name_of, word_for
from oddly.classroom.notation import figure, letter_for, plus, scaled
from oddly.classroom.replay import ChoicePoint, Ending, Frames, PendingCall, Replay
from oddly.classroom.terms import Stuck
from oddly.classroom.tutor import ClassroomQuestion, Draft, Equation, Tutor
from oddly.classroom.vocabulary import vocabulary
from oddly.ir.graph import Graph
from oddly.ir.loops import loops_of
from oddly.ir.nodes import TOP, shown_name
from oddly.maths.chains.elimination import System, rows_of
from oddly.maths.chains.merging import Merger
from oddly.maths.law import Lost
from oddly.maths.stand_ins import Inspected, StandIn
from oddly.values.value import Value, abstract_values_in, as_number, tidy

MOST_EQUATIONS = 10
MOST_TERMS = 12
EARLIER = "earlier gains"
MOST_ROLLS = 2  # from one state to the next, so that a reader can see where the chances come from
# The chance of each gain with the state that follows it, or with `None` if that is the end.
Row: TypeAlias = dict[tuple[Value, ChoicePoint | None], Fraction]


def _amount(total: StandIn) -> Value:
    """The result is what the total is besides its unknown part, which is what it gained before the latest roll."""
    return total.gain if total.unknown == EARLIER and isinstance(total.gain, int | Fraction) else total.force()


class Rounds(Replay):
    """This replay sets a loop's total back at every roll. `gains` has what the total gained after each face."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph, {}, at_once=MOST_ROLLS)
        self.gains: dict[tuple[Frames, Value], Value] = {}
        self.first_value: Value = None
        self.gained: Value = 0
        self.has_total = False
        self.is_carried = False  # whether the total from before the latest roll is still there, and not a new one

    def start(self) -> ChoicePoint | Ending:
        self.first_value, self.has_total = None, False
        return super().start()

    def after(self, frames: Frames, face: Value) -> ChoicePoint | Ending:
        self.gained, self.has_total, self.is_carried = 0, False, False
        later = super().after(frames, face)
        if not self.is_carried and any(type(x) is StandIn for _, x in _variables(frames)):
            raise Stuck  # what it had gained is lost
        self.gains[frames, face] = self.gained
        return later

    def outcome(self, value: Value) -> Value:
        self.is_carried = type(value) is StandIn
        return _amount(value) if type(value) is StandIn else super().outcome(value)

    def frozen(self) -> Frames:
        return tuple([self.set_back(x) if isinstance(x, PendingCall) else x for x in super().frozen()])

    def set_back(self, position: PendingCall) -> PendingCall:
        loops = [loop for loop in loops_of(position.graph).values() if position.place in loop.extent]
        totals = {name for loop in loops for name, total in loop.totals.items() if not total.tests}
        variables = dict(position.variables)
        for name, value in position.variables:
            if type(value) is StandIn or (name in totals and isinstance(value, int | Fraction)):
                if self.has_total:
                    raise Stuck
                self.is_carried = type(value) is StandIn
                amount = _amount(value) if type(value) is StandIn else value
                self.first_value = amount if self.first_value is None else self.first_value
                self.has_total, self.gained, variables[name] = (
                    True,
                    amount - self.first_value,
                    StandIn.of(EARLIER, self.first_value),
                )
        return position._replace(variables=tuple(variables.items()))


def _variables(frames: Frames) -> Iterable[tuple[str, Value]]:
    return (pair for frame in frames if isinstance(frame, PendingCall) for pair in frame.variables)


def first_step(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    rounds = Rounds(graph := question.asked.graph())
    try:
        tutor.choice_points(rounds)
        return _equations(question.kind, list(rounds.choice_points.values()), rounds.gains)
    except (Stuck, Inspected):
        if rounds.first_value is None:  # there is no total, so it is the same with none set back
            raise
        tutor.choice_points(replay := Replay(graph, {}, at_once=MOST_ROLLS))
        return _equations(question.kind, list(replay.choice_points.values()), {})


def _later(point: ChoicePoint) -> list[ChoicePoint]:
    if not point.next:
        raise Stuck
    return [then for then in point.next.values() if isinstance(then, ChoicePoint)]


def _site(point: ChoicePoint) -> object:
    """The result says where in the program a choice point is, whatever its variables hold."""
    return tuple((x.graph, x.place) if isinstance(x, PendingCall) else len(x.results) for x in point.frames)


def _states(choice_points: list[ChoicePoint]) -> list[ChoicePoint]:
    """The result has the choice points that get an unknown. They are those where a round starts, or with no cycle,
    those where a statement does.
    """
    parts = list(components(choice_points, _later))
    sites = {_site(part[0]) for part in parts if len(part) > 1 or part[0] in _later(part[0])}
    if not sites:
        sites = {_site(x) for x in choice_points if not any(getattr(frame, "results", ()) for frame in x.frames)}
    others = {point for point in choice_points if _site(point) not in sites}
    inner = components(
        [point for point in choice_points if point in others], lambda x: [y for y in _later(x) if y in others]
    )
    sites |= {_site(x) for part in inner if len(part) > 1 or part[0] in _later(part[0]) for x in part}
    return [point for point in choice_points if point is choice_points[0] or _site(point) in sites]


def _equations(kind: str, choice_points: list[ChoicePoint], gains: dict[tuple[Frames, Value], Value]) -> Draft | None:
    """The result is a draft with an equation for each state, or `None` if that is too long. The choice points come in
    the order in which they were found.
    """
    if not choice_points:
        return None
    states = dict.fromkeys(_states(choice_points))

    @cache
    def row_of(point: ChoicePoint, rolls: int = 0) -> Row:
        if rolls > MOST_ROLLS:
            raise Stuck
        row: Row = {}
        for face, chance in point.die.chances():
            then, gain = point.next[face], gains.get((point.frames, face), 0)
            if isinstance(then, ChoicePoint):
                onward: Row = {(0, then): Fraction(1)} if then in states else row_of(then, rolls + 1)
            elif then.outcome is Lost.REJECTED:
                raise Stuck
            else:
                onward = {(as_number(then.outcome), None): Fraction(1)}
            for (more, target), share in onward.items():
                row[gain + more, target] = row.get((gain + more, target), 0) + chance * share
        return row

    rows, members = _lumped({state: row_of(state) for state in states})
    if len(rows) > MOST_EQUATIONS or max(map(len, rows.values())) > MOST_TERMS:
        return None
    letter = letter_for(kind)
    names, meanings = {state: f"{letter}{n or ''}" for n, state in enumerate(rows)}, _meanings(members)
    equations = tuple(
        Equation(
            names[state], _written(row, names, kind), value, meanings[state] if state is not choice_points[0] else ""
        )
        for (state, row), value in zip(rows.items(), _solved(list(rows.values()), list(rows)))
    )
    afresh = ", counting afresh" * any(gains.values())
    others = f" The others are the same from later states{afresh}." * (len(rows) > 1)
    return Draft("First step", f"call the answer {letter}, and look one round on.{others}", letter, (), equations)


def _lumped(rows: dict[ChoicePoint, Row]) -> tuple[dict[ChoicePoint, Row], dict[ChoicePoint, list[ChoicePoint]]]:
    """States whose equations are the same, but for naming themselves, become one. The result has the row and the
    members of each that is left.
    """
    merger, members = Merger[ChoicePoint](), dict[ChoicePoint, list[ChoicePoint]]()

    def row_of(state: ChoicePoint) -> Row:
        row: Row = {}
        for (gain, target), chance in rows[state].items():
            way = gain, target and merger.standing_for(target)
            row[way] = row.get(way, 0) + chance
        return row

    merger.merge(rows, lambda state: frozenset((g, t is state or t, p) for (g, t), p in row_of(state).items()))
    for state in rows:
        members.setdefault(merger.standing_for(state), []).append(state)
    return {state: row_of(state) for state in members}, members


def _solved(rows: list[Row], states: list[ChoicePoint]) -> list[Value]:
    entries = ((n, states.index(to), chance) for n, row in enumerate(rows) for (_, to), chance in row.items() if to)
    matrix = rows_of(range(len(rows)), entries)
    solution = System(matrix).solve({n: sum(g * p for (g, _), p in row.items()) for n, row in enumerate(rows)})
    return [tidy(solution.get(n, 0)) for n in range(len(rows))]


def _written(row: Row, names: dict[ChoicePoint, str], kind: str) -> str:
    terms = []
    for (gain, target), chance in sorted(row.items(), key=lambda pair: names.get(pair[0][1], "")):  # type: ignore[arg-type]
        if target:
            terms.append(scaled(figure(chance), f"({figure(gain)} + {names[target]})" if gain else names[target]))
        elif gain:
            terms.append(figure(chance) if kind == "P" else scaled(figure(chance), figure(gain)))
    return plus(terms)


def _meanings(members: dict[ChoicePoint, list[ChoicePoint]]) -> dict[ChoicePoint, str]:
    """For each state, the result says in words which values of the variables tell it from the others."""
    seen = {point: dict(_named_values(point)) for choice_points in members.values() for point in choice_points}
    values: dict[str, set[Value]] = {}
    for name, value in (pair for variables in seen.values() for pair in variables.items()):
        values.setdefault(name, set()).add(value)
    meanings: dict[ChoicePoint, str] = {}
    for state, choice_points in members.items():
        own = {name: value for name, value in seen[state].items() if len(values[name]) > 1}
        every = {name: list(dict.fromkeys(seen[x][name] for x in choice_points if name in seen[x])) for name in own}
        if len(own) == 1 and all(type(value) is int for value in own.values()):
            words = [f"{name} is {listed(own_values, ())}" for name, own_values in every.items()]
        else:
            words = [f"{name} is {word_for(value)}" for name, value in own.items()]
            words[-1:] = [f"{last}, or the like" if choice_points[1:] else last for last in words[-1:]]
        # States can differ in what has no name, and then the same words fit more than one.
        told = [{name: seen[x].get(name) for name in own}.items() for x in choice_points]
        others = [variables.items() for other, variables in seen.items() if other not in choice_points]
        when = "at one point where" if any(mine <= theirs for mine in told for theirs in others) else "once"
        meanings[state] = f"{when} {joined(words, 'and')}" if words else f"before a later {name_of(state)}"
    return meanings


def _named_values(point: ChoicePoint) -> Iterator[tuple[str, Value]]:
    """This yields the plain variables at a choice point. One that only shares its spelling with one of the top level is
    called another.
    """
    program = vocabulary()
    for position in (frame for frame in point.frames if isinstance(frame, PendingCall)):
        written = {name for instruction in position.graph.code for name in instruction.writes}
        for variable, value in position.variables:
            name, owner = shown_name(variable), position.graph.owner
            is_top_level = variable.startswith(TOP) or TOP + name in written or program.is_current(variable)
            if program.is_taken(name) and not is_top_level:
                name = f"{name} in {owner.name}" if owner else f"another {name}"
            if name and not any(abstract_values_in([value])):
                yield name, value
