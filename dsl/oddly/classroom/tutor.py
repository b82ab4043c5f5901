"""The tutor tries the classroom's rules on a question, and keeps only the lines that the engine agrees with."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from oddly.analysis.survey import range_of_result
from oddly.base import OddlyError, Undecided, budget
from oddly.classroom.experiments import Experiment
from oddly.classroom.futures import Effort, explored
from oddly.classroom.notation import factor, numeral, read_back, total_of, worked_out
from oddly.classroom.phrases import Phrase, Wording
from oddly.classroom.replay import ChoicePoint, Ending, Replay
from oddly.classroom.terms import Stuck, Term
from oddly.engine.graphs import law_of_graph
from oddly.engine.queries.dispatch import SUMMARIES, WANTED
from oddly.engine.recalls import recalling
from oddly.ir import core
from oddly.maths import summaries
from oddly.maths.law import Law
from oddly.values.suffixes import Reroll
from oddly.values.value import TRUTHS, Value, as_number

MOST_STEPS = 14
LONGEST_WORKING = LONGEST_QUANTITY = 400
LONGEST_FORMULA = 100
TOLERANCE = Fraction(1, 10**12)  # as a share of the value
GIVEN = "Given"  # the rule for a chance that the question states, which later steps use without showing it
# Rules may be tried in vain, so a whole derivation gets this many answers from the engine, and this many faces to roll.
QUESTIONS, FACES = 300, 100_000
EFFORT = Effort(choice_points=2000, faces=20_000, deepest=25)


class Equation(NamedTuple):
    """An equation says `unknown = working`, and is solved by `value`. `meaning` says when it applies.

    If the working is the best of several options, `move` names the one to take.
    """

    unknown: str
    working: str
    value: Value
    meaning: str = ""
    move: str = ""


Rows = tuple[tuple[str, ...], ...]  # of a table, with its headings first


class DerivationStep(NamedTuple):
    """A step says that `quantity = formula = working = value`, and the value is `written` in the question's form.

    The formula is the working with earlier quantities in place of their values, or "" if that would not help. The
    working of a step that `is_near` is not exactly its value, but within `TOLERANCE` of it, and the step says so.
    A `table` sets out what the question gives, and `cases` the paths or cases of its solution.
    """

    rule: str
    reason: str
    table: Rows
    cases: Rows
    equations: tuple[Equation, ...]
    quantity: str
    formula: str
    working: str
    value: Value
    written: str
    is_near: bool


class Derivation(NamedTuple):
    value: Value
    steps: tuple[DerivationStep, ...]

    @property
    def figure(self) -> str:
        """The figure is the value as later steps write it."""
        return factor(self.steps[-1].written if self.steps else numeral(self.value))


class Draft(NamedTuple):
    """A draft is a step that has not been checked yet, with the derivations that it `uses`.

    Its `working` is arithmetic, or a function that makes that from a text for each derivation that it uses.
    """

    rule: str
    reason: str
    working: str | Callable[..., str]
    uses: Sequence[Derivation] = ()
    equations: tuple[Equation, ...] = ()
    table: Rows = ()
    cases: Rows = ()
    is_near: bool = False


@dataclass(eq=False)
class ClassroomQuestion:
    """A question wants a `kind` of query, such as "P", of an `experiment`: the one `asked`, opened. The engine gave the
    `value`.
    """

    kind: str
    phrase: Phrase
    asked: Experiment
    experiment: Experiment
    value: Value


Rule = Callable[["Tutor", ClassroomQuestion], Draft | None]


class Tutor:
    """A tutor derives answers by its `rules` for each question, in the order that a teacher would try them."""

    def __init__(self, rules: Callable[[ClassroomQuestion], Iterable[Rule]]) -> None:
        self.rules, self.questions, self.faces = rules, QUESTIONS, FACES
        self.explored: dict[tuple[Term, ...], ChoicePoint | Ending] = {}
        self.open: list[object] = []  # the questions that are being derived
        self.wording = Wording.of_question()
        self.answers: dict[str, Value] = {}  # of quantities, as they are printed

    def ask(self, experiment: Experiment, summary: Callable[[Law], Value], wanted: str = "law") -> Value:
        self.questions -= 1
        if self.questions < 0:
            raise Stuck
        return recalling(lambda: summary(law_of_graph(experiment.graph(), {}, wanted)))

    def answer(self, kind: str, experiment: Experiment) -> Value:
        return self.ask(experiment, summaries.chance if kind == "P" else SUMMARIES[kind], WANTED[kind])

    def table(self, experiment: Experiment) -> dict[Value, Value]:
        """Each outcome of an experiment is mapped to its chance. It is `Stuck` if they are endlessly many."""
        table = self.ask(experiment, summaries.finished)
        if table.lazy_rolls:
            raise Stuck
        return dict(summaries.distribution(table))

    def is_event(self, experiment: Experiment) -> bool:
        may_be = range_of_result(experiment.graph(), {}).kinds == {"truth"}  # which spares most things a table
        return may_be and self.table(experiment).keys() <= set(TRUTHS)

    def choice_points(self, replay: Replay) -> ChoicePoint | Ending:
        """A replay is explored. It is `Stuck` on a roll whose chances cannot be read off the dice."""
        if self.faces < 0:
            raise Stuck
        start = explored(replay, EFFORT)
        self.faces -= sum(len(point.next) for point in replay.choice_points.values())
        for roll in {point.roll.expr for point in replay.choice_points.values()}:
            rerolls_once = isinstance(roll, core.Roll) and any(isinstance(x, Reroll) and x.once for x in roll.suffixes)
            if rerolls_once or isinstance(roll, core.Played | core.LongRun):
                raise Stuck
        return start

    def die_by_die(self, experiment: Experiment) -> ChoicePoint | Ending:
        if (key := (experiment.term, *experiment.rolls.values())) not in self.explored:
            self.explored[key] = self.choice_points(Replay(experiment.graph(), {}, at_once=1))
        return self.explored[key]

    @contextmanager
    def worded(self, wording: Wording) -> Iterator[None]:
        outer, self.wording = self.wording, wording
        try:
            yield
        finally:
            self.wording = outer

    def phrase(self, experiment: Experiment) -> Phrase:
        return self.wording.knowing(experiment).phrase(experiment.term)

    def derive(
        self, kind: str, experiment: Experiment, value: Value = None, phrase: Phrase | None = None
    ) -> Derivation:
        """A derivation has no step if no chance is involved. The caller may know the `value`, or have a `phrase`."""
        opened = experiment.opened()
        if opened.term.known and not opened.conditions:
            return Derivation(0 if kind in ("variance", "sd") else as_number(opened.term.value), ())
        phrase = phrase or self.phrase(experiment)
        value = self.answer(kind, experiment) if value is None else value
        mark = kind, opened.term.spelling, value, [roll.spelling for roll in opened.rolls.values()]
        if mark in self.open:  # it would rest on itself
            raise Stuck
        self.open.append(mark)
        try:
            with self.worded(self.wording.knowing(experiment).knowing(opened)):
                return self.by_rules(ClassroomQuestion(kind, phrase, experiment, opened, value))
        finally:
            self.open.pop()

    def by_rules(self, question: ClassroomQuestion) -> Derivation:
        quantity = question.phrase.quantity(question.kind)
        for rule in self.rules(question):
            try:
                draft = rule(self, question)
                derivation = draft and checked(draft, quantity, question.value)
            except (Stuck, OddlyError, Undecided):  # a part can fail, or be out of reach, where the whole is not
                budget().need_to_go_on()
                continue
            if derivation:
                return self.confirmed(derivation)
        raise Stuck

    def confirmed(self, derivation: Derivation) -> Derivation:
        """This is `Stuck` unless the last quantity, run as it is printed, has the value that its line gives it."""
        quantity = derivation.steps[-1].quantity
        if quantity not in self.answers and len(quantity) <= LONGEST_QUANTITY:
            self.answers[quantity] = read_back(quantity)
        if self.answers.get(quantity) != derivation.value:
            raise Stuck
        return derivation


def checked(draft: Draft, quantity: str, value: Value) -> Derivation | None:
    """The draft becomes the last step of a derivation, provided that it is short and its arithmetic is right."""
    working, formula = draft.working, ""
    if not isinstance(working, str):
        quantities = [used.steps[-1].quantity if used.steps else used.figure for used in draft.uses]
        if any(used.steps for used in draft.uses) and all(map(_is_brief, quantities)):
            formula = working(*quantities)
        working = working(*(used.figure for used in draft.uses))
    written = numeral(value, total_of(working) if quantity.rpartition("; ")[2].startswith("P(") else None)
    formula *= len(formula) <= LONGEST_FORMULA and formula.strip("()") != quantity
    step = DerivationStep(
        *draft[:2], draft.table, draft.cases, draft.equations, quantity, formula, working, value, written, draft.is_near
    )
    earlier: dict[object, DerivationStep] = {}
    for x in (x for used in draft.uses for x in used.steps if x.rule != GIVEN):
        # A step is shown once, even if it comes again under another name that no formula can use.
        earlier.setdefault((x.reason, x.working, x.value, _is_brief(x.quantity) and x.quantity), x)
    steps = (*earlier.values(), step)
    short = len(steps) <= MOST_STEPS and len(re.sub(r"\d+", "0", working)) <= LONGEST_WORKING
    return Derivation(value, steps) if short and is_right(step) else None


def _is_brief(quantity: str) -> bool:
    """A quantity can stand in a formula if it needs no assignment, and holds no call or table that would be noise."""
    return not re.search(r"[;{]|\(.*\w\(", quantity)


def is_right(step: DerivationStep) -> bool:
    unknowns = {equation.unknown: equation.value for equation in step.equations}
    if any(worked_out(equation.working, unknowns) != equation.value for equation in step.equations):
        return False
    result = worked_out(step.working, unknowns)
    if step.is_near and isinstance(error := result - step.value, Fraction):
        return bool(abs(error) < TOLERANCE * abs(step.value))
    return bool(result == step.value)
