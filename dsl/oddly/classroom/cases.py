"""The laws of total probability and of total expectation take a question case by case, on its first roll."""

from contextlib import suppress

from oddly.classroom.experiments import Experiment
from oddly.classroom.faces import listed
from oddly.classroom.futures import forks_after, future_of
from oddly.classroom.notation import figure, numeral, plus, power, scaled
from oddly.classroom.replay import ChoicePoint, Ending
from oddly.classroom.terms import Stuck, Term, constant, operation, variable
from oddly.classroom.tutor import ClassroomQuestion, Derivation, Draft, Tutor
from oddly.ir import core
from oddly.ir.nodes import RANDOM, Var, fresh, shown_name
from oddly.syntax.spoken import without_code
from oddly.values.value import FALSE, TRUE, Value

MOST_CASES = 6
MOST_FACES = 200


def by_branches(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """A mean that branches into further rolls, as the damage of an attack does, is taken by cases before all else."""
    experiment, term = question.experiment, question.experiment.term
    if not isinstance(term.expr, core.If):
        return None
    tested, sides = experiment.behind(term.parts[0]), term.parts[1:]
    rolls_more = any(side.expr.effects & RANDOM or experiment.behind(side) - tested for side in sides)
    return by_cases(tutor, question) if rolls_more else None


def by_values(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """A mean that has few values can be taken by cases on those, which gives its table of chances."""
    experiment, exponent = question.asked.as_power()
    opened = experiment.opened()
    if exponent == 1 and len(opened.rolls) == 1 and not opened.term.expr.effects & RANDOM:  # a function of one roll
        [name] = opened.rolls
        if isinstance(opened.term.expr, core.If) or set(map(type, tutor.table(opened.about(variable(name))))) == {int}:
            return by_cases(tutor, question)
    # The engine may have found the mean without the whole table, so that is asked for only if the tree is small.
    is_small = all(fork.leads for part in forks_after(future_of(tutor.die_by_die(experiment))) for fork in part)
    if not is_small or not 1 < len(table := tutor.table(experiment)) <= MOST_CASES:
        return None
    uses = [tutor.derive("P", experiment.about(_shows(experiment.term, [value]))) for value in table]
    rows = (("Value", "Chance"), *((numeral(value), used.figure) for value, used in zip(table, uses)))
    working = plus(scaled(power(figure(value), exponent), used.figure) for value, used in zip(table, uses))
    return Draft("Definition", "multiply each value by its chance, and add.", working, uses, cases=rows)


def by_cases(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """The faces that leave the same question behind are one case."""
    experiment, term = question.experiment, question.experiment.term
    name, rolls = next(iter(experiment.rolls), ""), experiment.rolls
    if isinstance(term.expr, core.If) and not isinstance(term.parts[0].expr, Var):
        switch, *sides = term.parts
        if all(experiment.independent([switch, side]) for side in sides):
            name = fresh()
            experiment = Experiment({**rolls, name: switch}, term.having([variable(name), *sides]))
    if not name:
        return None
    roll = experiment.rolls[name]
    first = experiment.about(variable(name) if shown_name(name) else roll)
    if len(table := tutor.table(first)) > MOST_FACES:
        return None
    cases: dict[object, tuple[Experiment, list[Value]]] = {}
    for face in sorted(table, key=lambda face: face is FALSE):
        rest = experiment.fixed(name, face)
        cases.setdefault(tuple(x.spelling for x in (rest.term, *rest.rolls.values())), (rest, []))[1].append(face)
    if not 1 < len(cases) <= MOST_CASES:
        return None
    is_plain, out_of = False, None  # the chances of one roll are read off, and need no steps
    with suppress(Stuck):
        if isinstance(start := tutor.die_by_die(first), ChoicePoint):
            is_plain, out_of = all(isinstance(then, Ending) for then in start.next.values()), start.out_of
    uses, rows = list[Derivation](), []
    for rest, faces in cases.values():
        test = first.about(_shows(first.term, faces))
        uses += [] if is_plain else [tutor.derive("P", test)]
        chance = figure(sum(table[face] for face in faces), out_of) if is_plain else uses[-1].figure
        condition = tutor.phrase(test)
        # A private roll cannot be named after `given`, so there the case goes by what is left of the text.
        phrase = question.phrase.given(condition) if tutor.wording.is_public(name) else None
        with tutor.worded(tutor.wording.in_case(experiment, name, faces[0], condition)):
            uses.append(tutor.derive(question.kind, rest, phrase=phrase))
        rows.append((without_code(condition.program) or f"the roll is {listed(faces, table)}", chance, uses[-1].figure))
    word, rule = ("chance", "Total probability") if question.kind == "P" else ("mean", "Total expectation")
    reason = f"multiply the chance of each case by the {word} in that case, and add."
    headings = ("Case", "Chance", f"{word.capitalize()} in that case")
    if question.kind == "E" and all(rest.opened().term.known for rest, _ in cases.values()):
        rule, reason, headings = "Definition", "multiply each value by its chance, and add.", (*headings[:2], "Value")
    return Draft(rule, reason, plus(scaled(*row[1:]) for row in rows), uses, cases=(headings, *rows))


def _shows(roll: Term, faces: list[Value]) -> Term:
    """The term tests whether a roll shows one of these faces."""
    if faces in ([TRUE], [FALSE]):
        return roll if TRUE in faces else operation("not", roll)
    if len(faces) == 1:
        return operation("==", roll, constant(faces[0]))
    if len(faces) > 2 and all(type(face) is int for face in faces) and max(faces) - min(faces) == len(faces) - 1:
        return operation("in range", roll, constant(min(faces)), constant(max(faces)))
    return operation("in", roll, constant(tuple(faces)))
