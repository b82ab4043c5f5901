"""First-step equations give the answer from each state of a small loop or game, in terms of those one round on."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from typing import TypeAlias

from oddly.base.components import components
from oddly.classroom.experiments import Experiment
from oddly.classroom.faces import listed, statement
from oddly.classroom.labels import naming_of
from oddly.classroom.notation import factor, figure, letter_for, over, plus, power, scaled, times
from oddly.classroom.replay import ChoicePoint, PendingCall
from oddly.classroom.rounds import Row, Way, is_decision, on_cycles, rows_of_rounds
from oddly.classroom.terms import Stuck
from oddly.classroom.tutor import ClassroomQuestion, Draft, Equation, Tutor
from oddly.classroom.vocabulary import vocabulary
from oddly.ir import core
from oddly.ir.nodes import TOP, shown_name
from oddly.maths.chains.elimination import System, rows_of
from oddly.maths.chains.merging import Merger
from oddly.syntax.english import joined, ordinal
from oddly.values.value import UNSET, Value, abstract_values_in, ratio, tidy

MOST_EQUATIONS = 30
MOST_TERMS = 12
Rows: TypeAlias = dict[ChoicePoint, Row]
Members: TypeAlias = dict[ChoicePoint, list[ChoicePoint]]


def lone_round(tutor: Tutor, experiment: Experiment) -> tuple[int, Value, int | None] | None:
    """A geometric wait is given by its least value, its chance of success, and any total that this is counted out of.

    An experiment is such a wait if it has one state, from which each round either ends it or adds 1.
    """
    rows, _ = _lumped(next(rows_of_rounds(tutor, experiment), {}))
    for state, row in rows.items() if len(rows) == 1 else ():
        for first in (0, 1):
            if row.keys() == {Way(1, state), Way(first, None)}:
                return first, row[Way(first, None)], state.out_of
    return None


def first_step(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    for every_row in rows_of_rounds(tutor, question.asked):
        rows, members = _lumped(every_row)
        if any(way.lost for row in rows.values() for way in row):
            if draft := _all_or_nothing(rows):
                return draft
        elif len(rows) <= MOST_EQUATIONS and max(map(len, rows.values())) <= MOST_TERMS:
            return _equations(question, rows, members)
    return None


def _all_or_nothing(rows: Rows) -> Draft | None:
    """A total may be built in so many like rounds, any of which can lose it all. It is then worth its mean gains, if it
    survives.
    """
    rounds, targets = [], [*list(rows)[1:], None]
    for (state, row), target in zip(rows.items(), targets):
        kept = {way: chance for way, chance in row.items() if way != Way(0, None, lost=True)}
        if is_decision(state) or any(way.lost or way.target is not target for way in kept):
            return None
        rounds.append({way.gain: chance for way, chance in kept.items()})
    if any(gains != rounds[0] for gains in rounds):
        return None
    survives, count, letter = sum(rounds[0].values()), len(rounds), letter_for("E")
    shares = {gain: ratio(chance, survives) for gain, chance in rounds[0].items()}
    working = plus(scaled(figure(gain), figure(share)) for gain, share in shares.items())
    if len(set(shares.values())) == 1:
        working = over(plus(map(figure, shares)), str(len(shares)))
    mean = Equation(letter, working, tidy(sum(gain * share for gain, share in shares.items())))
    chance = figure(survives, next(iter(rows)).out_of)
    reason = (
        f"there is a score only if none of the {count} rounds loses it, and each is safe with the chance {chance}. "
        f"A safe round adds {letter} on average."
    )
    return Draft("Total expectation", reason, times(power(chance, count), str(count), letter), (), (mean,))


def _equations(question: ClassroomQuestion, rows: Rows, members: Members) -> Draft:
    def targets(state: ChoicePoint) -> list[ChoicePoint]:
        return [way.target for way in rows[state] if way.target]

    parts = list(components(list(rows), targets))
    has_cycle = bool(on_cycles(list(rows), targets))
    decides, start = any(map(is_decision, rows)), next(iter(rows))
    if (has_cycle and decides) or not (decides or any(map(targets, rows))):
        raise Stuck
    values = _solved(rows) if has_cycle else _backwards(question.kind, {state: rows[state] for [state] in parts})
    meanings, indices = _meanings(members)
    letter = letter_for(question.kind)
    names = {state: f"{letter}{indices.get(state, n or '')}" for n, state in enumerate(rows)}
    # A table that is filled in backwards has each state after all that it needs.
    depths: dict[ChoicePoint, int] = {}
    for state in itertools.chain.from_iterable(parts):
        depths[state] = 1 + max((depths.get(target, 0) for target in targets(state)), default=0)
    order = list(rows) if has_cycle else sorted(rows, key=lambda state: (depths[state], -indices.get(state, 0)))
    equations = tuple(
        Equation(
            names[state],
            _written(question.kind, state, rows[state], names),
            values[state],
            meanings[state] * (len(rows) > 1) if state is not start or state in indices else "",
            _move(rows[state], values, values[state]) if is_decision(state) else "",
        )
        for state in order
    )
    what = "chance" if question.kind == "P" else "mean"
    if any(way.gain and way.target for row in rows.values() for way in row):
        what += ", counted afresh,"
    if len(rows) == 1:
        rule, reason = "First step", f"call the answer {names[start]}, and look one round on."
    elif has_cycle:
        rule, reason = "First step", f"write the {what} from each state by looking one round on, and solve."
    else:
        rule, reason = "Backwards", f"start from the end, and work out the {what} from each state in turn."
        reason += " Where there is a choice, take the best move." * decides
    if is_near := values[start] != question.value:
        reason += " This ignores the limit on the rounds, which changes the answer by less than one part in 10¹²."
    return Draft(rule, reason, names[start], (), equations, is_near=is_near)


def _lumped(rows: Rows) -> tuple[Rows, Members]:
    """States whose equations are the same, but for naming themselves, become one. The result has the row and the
    members of each that is left.
    """
    merger, members = Merger[ChoicePoint](), dict[ChoicePoint, list[ChoicePoint]]()

    def row_of(state: ChoicePoint) -> Row:
        row: Row = {}
        for way, chance in rows[state].items():
            way = way._replace(target=way.target and merger.standing_for(way.target))
            row[way] = row[way] + chance if way in row else chance
        return row

    def signature(state: ChoicePoint) -> object:
        ways = frozenset((g, t is state or t, lost, p) for (g, t, lost), p in row_of(state).items())
        return ways, is_decision(state) and state.roll.expr

    merger.merge(rows, signature)
    for state in rows:
        members.setdefault(merger.standing_for(state), []).append(state)
    return {state: row_of(state) for state in members}, members


def _solved(rows: Rows) -> dict[ChoicePoint, Value]:
    numbers = {state: n for n, state in enumerate(rows)}
    entries = ((numbers[x], numbers[way.target], p) for x in rows for way, p in rows[x].items() if way.target)
    gains = {numbers[state]: sum(way.gain * p for way, p in row.items()) for state, row in rows.items()}
    if not all(isinstance(x, int | Fraction) for row in rows.values() for way, p in row.items() for x in (way.gain, p)):
        raise Stuck
    solution = System(rows_of(range(len(rows)), entries)).solve(gains)
    return {state: tidy(solution.get(n, 0)) for state, n in numbers.items()}


def _backwards(kind: str, rows: Rows) -> dict[ChoicePoint, Value]:
    """Each state gets its value by backward induction. Its row must come after those of all the states it leads to."""
    values: dict[ChoicePoint, Value] = {}
    for state, row in rows.items():
        worths = [_worth(way, values) for way in row]
        if is_decision(state):
            values[state] = max(worths) if _maximises(kind, state) else min(worths)
        else:
            values[state] = tidy(sum(chance * worth for chance, worth in zip(row.values(), worths)))
    return values


def _worth(way: Way, values: dict[ChoicePoint, Value]) -> Value:
    return tidy(way.gain + values[way.target]) if way.target else way.gain


def _maximises(kind: str, state: ChoicePoint) -> bool:
    """A state is worked backwards only if its player sees everything, and moves alone."""
    decision = state.roll.expr
    if not isinstance(decision, core.Choose) or decision.chooser.is_paired or decision.chooser.seeing is not None:
        raise Stuck
    return (decision.chooser.owner == 1) == (kind == "best")


def _move(row: Row, values: dict[ChoicePoint, Value], value: Value) -> str:
    return listed([option for way, options in row.items() if _worth(way, values) == value for option in options], ())


def _written(kind: str, state: ChoicePoint, row: Row, names: dict[ChoicePoint, str]) -> str:
    """A gain that all ways have is written once, and three or more ways with one chance share it as a factor."""
    if len(gains := {way.gain for way in row}) == 1 and gains != {0} and any(way.target for way in row):
        rest = {way._replace(gain=0): chance for way, chance in row.items()}
        return plus([figure(gains.pop()), _written(kind, state, rest, names)])

    def worth(way: Way) -> str:
        return plus([figure(way.gain)] * bool(way.gain or not way.target) + ([names[way.target]] if way.target else []))

    if is_decision(state):
        return f"{'max' if _maximises(kind, state) else 'min'}({', '.join(map(worth, row))})"
    groups: dict[Value, list[str]] = {}
    for way in row:
        groups.setdefault(row[way], []).append(worth(way))
    terms = []
    for chance, worths in groups.items():
        gaining = [text for text in worths if text != "0"]
        for text in [plus(worths)] if len(gaining) > 2 else gaining:
            share = figure(chance, state.out_of)
            terms.append(share if kind == "P" and text == "1" else scaled(share, factor(text)))
    return plus(terms)


def _meanings(members: Members) -> tuple[dict[ChoicePoint, str], dict[ChoicePoint, int]]:
    """For each state, the pair says in words which values of the variables tell it from the others.

    If one whole number does that alone, the pair also has it for each state, as an index for its unknown.
    """
    seen = {point: dict(_named_values(point)) for choice_points in members.values() for point in choice_points}
    groups = {point: state for state, choice_points in members.items() for point in choice_points}

    def values_of(name: str, points: Iterable[ChoicePoint]) -> list[Value]:
        return list(dict.fromkeys(seen[point][name] for point in points if name in seen[point]))

    def clashes(names: Collection[str]) -> int:
        views = {point: tuple(seen[point].get(name, UNSET) for name in names) for point in seen}
        return len({(views[point], groups[point]) for point in seen}) - len(set(views.values()))

    names = list(dict.fromkeys(name for variables in seen.values() for name in variables))
    for name in reversed(names[:]):
        if clashes(fewer := [other for other in names if other != name]) == clashes(names):
            names = fewer
    owns = {
        state: [x for x in names if x in seen[state] and len(values_of(x, points)) < len(values_of(x, seen))]
        for state, points in members.items()
    }
    meanings, indices = dict[ChoicePoint, str](), dict[ChoicePoint, int]()
    for state, choice_points in members.items():
        own = owns[state]
        every = {name: values_of(name, choice_points) for name in own}
        views = {tuple(seen[x].get(name) for name in own) for x in choice_points}
        is_product = math.prod(map(len, every.values())) == len(views)
        words = joined([statement(name, every[name][: None if is_product else 1]) for name in own] or [""], "and")
        words += ", or the like" * (not is_product)
        # States can differ in what has no name, and then the same words fit more than one.
        others = (seen[x] for x in seen if groups[x] is not state and x.roll.expr is state.roll.expr)
        is_shared = any(tuple(variables.get(name) for name in own) in views for variables in others)
        if not words:
            words = f"before {'a later' if is_shared else 'the'} {_roll(state, members)}"
        elif any(groups[x] is not state and owns[groups[x]] and tuple(map(seen[x].get, own)) in views for x in seen):
            words = f"at one point where {words}" if is_shared else f"{words}, before the {_roll(state, members)}"
        meanings[state] = words
        if len(names) == 1 and own and type(index := seen[state][own[0]]) is int and index >= 0:
            indices[state] = index
    return meanings, indices if len(set(indices.values())) == len(members) > 1 else {}


def _roll(point: ChoicePoint, states: Iterable[ChoicePoint]) -> str:
    """The words say what comes next. If they fit several places in the program, those are numbered as they come."""

    def noun(point: ChoicePoint) -> str:
        naming = naming_of(point)
        return "choice" if is_decision(point) else "roll" if "(" in naming.name else naming.heading

    alike = list(dict.fromkeys(state.roll.expr for state in states if noun(state) == noun(point)))
    return f"{ordinal(alike.index(point.roll.expr) + 1)} {noun(point)}" if alike[1:] else noun(point)


def _named_values(point: ChoicePoint) -> Iterator[tuple[str, Value]]:
    """This yields the plain variables at a choice point. One that only shares its spelling with one of the top level is
    called another.
    """
    program = vocabulary()
    for frame in point.frames:
        if isinstance(frame, PendingCall):
            position, variables = frame, frame.variables
        else:  # a variable that is read in one statement only has become part of it
            variables = tuple((frame.expr.name, x) for x in frame.results[:1] if isinstance(frame.expr, core.Let))
        written = {name for instruction in position.graph.code for name in instruction.writes}
        for variable, value in variables:
            name, owner = shown_name(variable), position.graph.owner
            is_top_level = variable.startswith(TOP) or TOP + name in written or program.is_current(variable)
            if program.is_taken(name) and not is_top_level:
                name = f"{name} in {owner.name}" if owner else f"another {name}"
            if name and not any(abstract_values_in([value])):
                yield name, value
