"""These rules count equally likely cases. A count is shown only with the way that it was made."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from oddly.classroom.experiments import Experiment
from oddly.classroom.faces import column, keys_of, listed, word_for
from oddly.classroom.labels import naming_of
from oddly.classroom.notation import figure, one_minus, over, plus, power, scaled, times
from oddly.classroom.replay import ChoicePoint, Ending
from oddly.classroom.terms import Stuck
from oddly.classroom.tutor import ClassroomQuestion, Draft, Rows, Tutor
from oddly.engine.states import State
from oddly.ir import core
from oddly.maths.law import Lost
from oddly.syntax.english import joined
from oddly.values.comparisons import outcome_order
from oddly.values.value import FALSE, TRUE, Truth, Value

MOST_CASES = 8000
MOST_LISTED = 12
MOST_VALUES = 20
WIDEST_TABLE = 8


def _cases(tutor: Tutor, experiment: Experiment) -> tuple[ChoicePoint, dict[State, Value]]:
    """Each way that the dice can fall is mapped to its outcome. All must have as many fair rolls, of as many faces."""
    start = tutor.die_by_die(experiment)
    if not isinstance(start, ChoicePoint):
        raise Stuck
    level, cases = dict[State, ChoicePoint]({(): start}), dict[State, Value]()
    while level:
        sides = {len(point.next) if len(point.next) == point.die.total else 0 for point in level.values()}
        if cases or len(sides) > 1 or not 0 < len(level) * max(sides) <= MOST_CASES:
            raise Stuck
        ways = {(*way, face): then for way, point in level.items() for face, then in point.next.items()}
        level = {way: then for way, then in ways.items() if isinstance(then, ChoicePoint)}
        cases = {way: then.outcome for way, then in ways.items() if isinstance(then, Ending)}
    return start, {way: outcome for way, outcome in cases.items() if outcome is not Lost.REJECTED}


def is_fair(point: ChoicePoint) -> bool:
    """A roll is fair if its faces are equally likely."""
    return len(point.die.weights) == point.die.total > 1


def _among(question: ClassroomQuestion, start: ChoicePoint, cases: dict[State, Value]) -> str:
    noun = "outcomes" if len(next(iter(cases))) > 1 or start.place is None else "draws"
    return f"the {len(cases):,} equally likely {noun}{' that are possible' * question.experiment.conditions}"


def favourable(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    start, cases = _cases(tutor, question.asked)
    fit, miss = ([way for way, outcome in cases.items() if outcome is side] for side in (TRUE, FALSE))
    among = f"of {_among(question, start, cases)}"
    if not fit or not miss:
        return Draft("Counting", f"{among}, {'all fit' if fit else 'none fits'}.", over(str(len(fit)), str(len(cases))))
    if len(fit[0]) == 1:
        faces, every = [face for (face,) in fit], [face for (face,) in cases]
        which = ": " + re.sub(" or (one of )?", " and ", listed(faces, every, MOST_VALUES))
        if keys_of(every):
            which = f", {naming_of(start).of_some(faces, every)}"
        reason = f"{among}, {len(fit):,} {'fit' if fit[1:] else 'fits'}{which}."
        return Draft("Counting", reason, over(str(len(fit)), str(len(cases))))
    for count in (_one_by_one, _by_first_roll, _by_sets, _by_orders, _by_patterns):
        for ways in (fit, miss):
            if counted := count(start, ways):
                verb = (("fits", "fit") if ways is fit else ("does not fit", "do not fit"))[len(ways) > 1]
                share = over(counted[1], str(len(cases)))
                reason = f"{among}, {len(ways):,} {verb}: {counted[0]}."
                table = _sample_space(tutor, question, cases)
                return Draft("Counting", reason, share if ways is fit else one_minus(share), table=table)
    return None


def _sample_space(tutor: Tutor, question: ClassroomQuestion, cases: dict[State, Value]) -> Rows:
    """Two small rolls get a table of the number that the question is about, with the first roll down the side."""
    for statistic, _ in question.experiment.statistics() if len(next(iter(cases))) == 2 else ():
        # A remainder is only a way to ask for a multiple.
        if question.kind == "P" and core.is_op(statistic.term.expr, "%"):
            continue
        try:
            start, values = _cases(tutor, statistic)
        except Stuck:
            break
        sides = [column(values, place) for place in keys_of(values)]
        is_whole = values.keys() == cases.keys() and len(values) == math.prod(map(len, sides))
        if is_whole and max(map(len, sides)) <= WIDEST_TABLE and Truth not in map(type, values.values()):
            second = next(iter(start.next.values()))
            assert isinstance(second, ChoicePoint)
            rows = ((word_for(a), *(word_for(values[a, b]) for b in sides[1])) for a in sides[0])
            names = {naming.heading: None for naming in map(naming_of, (start, second)) if "(" not in naming.heading}
            return (" \\ ".join(names if len(names) > 1 else ("1st", "2nd")), *map(word_for, sides[1])), *rows
    return ()


def _written(way: Sequence[Value]) -> str:
    return f"({', '.join(map(word_for, way))})"


def _one_by_one(start: ChoicePoint, ways: list[State]) -> tuple[str, str] | None:
    return (joined(list(map(_written, ways)), "and"), str(len(ways))) if len(ways) <= MOST_LISTED else None


def _by_first_roll(start: ChoicePoint, ways: list[State]) -> tuple[str, str] | None:
    firsts = Counter(sorted((first for first, *_ in ways), key=outcome_order))
    if len(ways[0]) != 2 or len(firsts) > MOST_VALUES:
        return None
    counts = list(map(str, firsts.values()))
    where = f"where the first roll is {listed(list(firsts), list(start.next))}"
    if len(set(counts)) == 1:
        return f"{counts[0]} each {where}", scaled(str(len(counts)), counts[0])
    if not where.endswith(word_for(list(firsts)[-1])):  # it is abridged, so no reader could pair them off
        return None
    return f"{joined(counts, 'and')} of them in turn, {where}", plus(counts)


def _sets(ways: list[State]) -> Counter[State] | None:
    """Each set of faces is mapped to its number of orders, provided that all of those are among the `ways`."""
    sets = Counter(tuple(sorted(way, key=outcome_order)) for way in ways)
    whole = all(
        n * math.prod(map(math.factorial, Counter(x).values())) == math.factorial(len(x)) for x, n in sets.items()
    )
    return sets if whole else None


def _by_sets(start: ChoicePoint, ways: list[State]) -> tuple[str, str] | None:
    if not (sets := _sets(ways)) or len(sets) > MOST_LISTED:
        return None
    return f"every order of {joined(list(map(_written, sets)), 'and')}", plus(map(str, sets.values()))


def _by_patterns(start: ChoicePoint, ways: list[State]) -> tuple[str, str] | None:
    """Sets that repeat their faces alike are counted together, if all such sets fit, as they do for a full house."""
    patterns: dict[State, list[State]] = {}
    for faces in (sets := _sets(ways) or Counter()):
        patterns.setdefault(tuple(sorted(Counter(faces).values())), []).append(faces)
    for pattern, like in patterns.items():
        swaps = math.prod(map(math.factorial, Counter(pattern).values()))
        if len(like) * swaps != math.perm(len(start.next), len(pattern)):
            return None
    words = [f"{len(like)} sets like {_written(like[0])} in {sets[like[0]]} orders" for like in patterns.values()]
    terms = (times(str(len(like)), str(sets[like[0]])) for like in patterns.values())
    return (joined(words, "and"), plus(terms)) if 0 < len(patterns) <= MOST_LISTED // 2 else None


def _by_orders(start: ChoicePoint, ways: list[State]) -> tuple[str, str] | None:
    """Only the order matters if every set of different faces fits in as many orders, as a rising run does in one."""
    sets, size = Counter(map(frozenset, ways)), len(ways[0])
    orders = set(sets.values())
    if len(orders) > 1 or set(map(len, sets)) != {size} or len(sets) != math.comb(len(start.next), size):
        return None
    if (count := orders.pop()) == math.factorial(size):
        return "those that all differ, with one choice fewer each time", f"perm({len(start.next)}, {size})"
    words = f"each of the {len(sets):,} sets of {size}, in {count} of its orders"
    return words, scaled(f"comb({len(start.next)}, {size})", str(count))


def average(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    start, cases = _cases(tutor, question.asked)
    counts = Counter(sorted(cases.values(), key=outcome_order))
    among = _among(question, start, cases)
    values = list(counts)
    if len(counts) == len(cases) > MOST_LISTED and len({b - a for a, b in pairwise(values)}) == 1:
        reason = f"{among} give evenly spaced values, so the mean is halfway."
        return Draft("Average", reason, over(plus(map(figure, (values[0], values[-1]))), "2"))
    if len(counts) > MOST_VALUES or len(cases) > MOST_VALUES**2:
        return None
    if len(counts) == len(cases):
        values_written = value_writer(tutor, question)
        written = [values_written(way) for way in sorted(cases, key=lambda way: outcome_order(cases[way]))]
        return Draft("Average", f"add up what {among} give, and divide.", over(plus(written), str(len(cases))))
    total = plus(scaled(figure(value), str(count)) for value, count in counts.items())
    reason = f"multiply each value by how many of {among} give it, add, and divide."
    return Draft("Average", reason, over(total, str(len(cases))), table=_sample_space(tutor, question, cases))


def value_writer(tutor: Tutor, question: ClassroomQuestion) -> Callable[[State], str]:
    """The function writes the value that some faces give. A power is left for the reader to work out, as in `3^2`."""
    base, exponent = question.asked.as_power()

    def written(faces: State) -> str:
        point = tutor.die_by_die(base)
        for face in faces:
            point = point.next[face] if isinstance(point, ChoicePoint) else point
        if not isinstance(point, Ending):
            raise Stuck
        return power(figure(point.outcome), exponent)

    return written
