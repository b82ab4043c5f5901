"""These rules go by the first roll: along the paths of the tree, or case by case."""

import itertools
from collections import deque
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from oddly.classroom.experiments import Experiment
from oddly.classroom.futures import Fork, Future, future_of
from oddly.classroom.labels import word_for
from oddly.classroom.notation import figure, one_minus, over, plus, scaled, times
from oddly.classroom.terms import Term, constant, operation, variable
from oddly.classroom.tutor import ClassroomQuestion, Derivation, Draft, Tutor
from oddly.ir import core
from oddly.ir.nodes import Const, fresh, shown_name
from oddly.maths.law import Lost
from oddly.values.value import FALSE, TRUE, Value

MOST_PATHS = 8
MOST_FORKS = 100
MOST_TOLD = 4  # paths that are put into words
MOST_CASES = 6


class Turn(NamedTuple):
    words: str
    chance: Value
    written: str


class Path(NamedTuple):
    """A path takes `turns` through the tree. If it was not followed to its end, its outcome is `Lost.UNEXPLORED`."""

    turns: tuple[Turn, ...]
    outcome: Value

    @property
    def chance(self) -> Value:
        return prod(turn.chance for turn in self.turns)

    @property
    def written(self) -> str:
        return times(*(turn.written for turn in self.turns))

    @property
    def words(self) -> str:
        runs = [(words, len(list(run))) for words, run in itertools.groupby(turn.words for turn in self.turns)]
        return ", then ".join(words + f" ({n} times)" * (n > 1) for words, n in runs)


def _paths(tutor: Tutor, question: ClassroomQuestion) -> Iterator[Path]:
    """The paths of a question's tree are yielded, shortest first."""
    root = future_of(tutor.die_by_die(question))
    waiting, forks = deque[tuple[Future, tuple[Turn, ...]]]([(root, ())]), 0
    while waiting:
        future, turns = waiting.popleft()
        if not isinstance(future, Fork):
            yield Path(turns, future.outcome)
        elif not future.leads or (forks := forks + 1) > MOST_FORKS:
            yield Path(turns, Lost.UNEXPLORED)
        else:
            for label, chance, then in future.branches:
                left = future.point.die.total  # cards are counted out of those that are left
                written = figure(chance) if future.point.place is None else f"{chance * left}/{left}"
                waiting.append((then, (*turns, Turn(f"{future.name} is {label}", chance, written))))


def _told(paths: list[Path]) -> str:
    return f": {'; or '.join(path.words for path in paths)}" if len(paths) <= MOST_TOLD else ""


def along_paths(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """Paths that add up to the answer are all that there are, even if the tree goes on for ever."""
    paths = list(_paths(tutor, question))
    fit, miss = ([path for path in paths if path.outcome is side] for side in (TRUE, FALSE))
    if not paths[0].turns:
        if paths[0].outcome is Lost.UNEXPLORED:  # no roll made a difference, as far as they were followed
            return None
        return Draft("Tree", f"every path ends in {word_for(paths[0].outcome)}.", figure(question.value))
    if any(path.outcome is Lost.REJECTED for path in paths):
        if len(fit + miss) > MOST_PATHS or any(path.outcome is Lost.UNEXPLORED for path in paths):
            return None
        working = over(*(plus(path.written for path in some) for some in (fit, fit + miss)))
        return Draft("Conditioning", "divide the paths of the tree that fit by all those that are possible.", working)
    if sum(path.chance for path in fit) == question.value:
        miss = _leaving(fit, paths)
    elif sum(path.chance for path in miss) == 1 - question.value:
        fit = _leaving(miss, paths)
    for some, chance in sorted([(fit, question.value), (miss, 1 - question.value)], key=lambda pair: len(pair[0])):
        if not 0 < len(some) <= MOST_PATHS or sum(path.chance for path in some) != chance:
            continue
        working = plus(path.written for path in some)
        if len(fit) == 1 and all(len(path.turns) == 1 for path in paths):
            return Draft("One roll", f"read off the chance that {fit[0].words}.", fit[0].written)
        count = "the one path" if len(some) == 1 else f"each of the {len(some)} paths"
        end = ("true" if some is fit else "false") + ", and add" * bool(some[1:])
        reason = f"multiply along {count} to {end}{_told(some)}.{' Take that from 1.' * (some is miss)}"
        return Draft("Tree", reason, working) if some is fit else Draft("Complement", reason, one_minus(working))
    return None


def _leaving(some: list[Path], paths: list[Path]) -> list[Path]:
    """Each path that is not among `some` is cut off at the turn where it leaves them all, and like ones are merged."""
    taken = {start for path in some for start in _starts(path)}
    starts = (next((x for x in _starts(path) if x not in taken), None) for path in paths)
    return [Path(turns, None) for turns in dict.fromkeys(starts) if turns]


def _starts(path: Path) -> Iterator[tuple[Turn, ...]]:
    return (path.turns[: n + 1] for n in range(len(path.turns)))


def over_paths(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    paths = list(_paths(tutor, question))
    kept = [path for path in paths if path.outcome is not Lost.REJECTED]
    if len(kept) > MOST_PATHS + MOST_TOLD or any(path.outcome is Lost.UNEXPLORED for path in paths):
        return None
    working = plus(scaled(figure(path.outcome), path.written) for path in kept)
    if len(kept) < len(paths):
        reason = "weigh each outcome by its path in the tree, and divide by the paths that are possible."
        return Draft("Conditioning", reason, over(working, plus(path.written for path in kept)))
    if all(len(path.turns) == 1 for path in paths):
        return Draft("Definition", "weigh each outcome by its chance.", working)
    return Draft("Tree", "weigh each outcome by the chances along its path.", working)


def by_cases(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    experiment, term = question.experiment, question.experiment.term
    if isinstance(term.expr, core.If) and not experiment.behind(term.parts[0]):
        named = variable(name := fresh())
        experiment = Experiment({name: term.parts[0], **experiment.rolls}, term.having([named, *term.parts[1:]]))
    if not experiment.rolls:
        return None
    name, roll = next(iter(experiment.rolls.items()))
    first = experiment.about(variable(name) if shown_name(name) else roll)
    if not 1 < len(table := tutor.table(first)) <= MOST_CASES:
        return None
    plain = isinstance(die := first.opened().term.expr, core.Roll) and not die.suffixes and _is_one(die.count)
    uses, terms = list[Derivation](), []
    for value, chance in sorted(table.items(), key=lambda pair: pair[0] is FALSE):
        test = first.about(_shows(first.term, value))
        uses += [] if plain else [tutor.derive("P", test)]
        condition = tutor.phrase(test)
        # A private roll cannot be named after `given`, so there the case goes by what is left of the text.
        phrase = question.phrase.given(condition) if tutor.wording.is_public(name) else None
        with tutor.worded(tutor.wording.in_case(experiment, name, value, condition)):
            uses.append(tutor.derive(question.kind, experiment.fixed(name, value), phrase=phrase))
        terms.append(scaled(figure(chance), figure(uses[-1].value)))
    return Draft("Cases", f"weigh each case of {tutor.phrase(first).in_words()} by its chance.", plus(terms), uses)


def _shows(roll: Term, value: Value) -> Term:
    if value is FALSE:
        return operation("not", roll)
    return roll if value is TRUE else operation("==", roll, constant(value))


def _is_one(count: object) -> bool:
    return isinstance(count, Const) and count.value == 1
