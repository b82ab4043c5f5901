"""These rules find the chance of an event that is made of other events."""

from collections import Counter
from collections.abc import Iterator

from oddly.classroom.experiments import Experiment
from oddly.classroom.handfuls import extreme_of
from oddly.classroom.notation import figure, one_minus, over, plus, power, times
from oddly.classroom.terms import Term, both, constant, operation
from oddly.classroom.tutor import ClassroomQuestion, Derivation, Draft, Tutor
from oddly.ir import core
from oddly.ir.nodes import Const
from oddly.values.value import FALSE, TRUE, Truth, is_symbolic

MOST_OPERANDS = 6


def conditioning(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    experiment = question.experiment
    if not isinstance(experiment.term.expr, core.Given) or experiment.conditions_early:
        return None
    condition, event = experiment.term.parts
    while isinstance((inner := experiment.about(event).opened()).term.expr, core.Given):
        experiment = Experiment({**experiment.rolls, **inner.rolls}, inner.term)
        condition, event = both(condition, inner.term.parts[0]), inner.term.parts[1]
    joint, alone = experiment.about(both(event, condition)), experiment.about(condition)
    if joint.conditions:
        return None
    reason, within = "divide the chance of both by the chance of what is given.", experiment.about(event)
    if tutor.answer("P", within) == tutor.answer("P", joint):
        reason, joint = "the event happens only if what is given does, so divide one chance by the other.", within
    uses = [tutor.derive("P", joint), tutor.derive("P", alone)]
    # The condition is evidence if one of its rolls is made with a chance that depends on the event's.
    causes = experiment.behind(event)
    bayes = any(
        roll.expr.free & causes and roll.expr.effects for name, roll in alone.rolls.items() if name not in causes
    )
    return Draft("Bayes' rule" if bayes else "Conditioning", reason, over, uses)


def complement(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    if not core.is_op((experiment := question.experiment).term.expr, "not"):
        return None
    opposite = tutor.derive("P", experiment.about(experiment.term.parts[0]))
    return Draft("Complement", "take the opposite from 1.", one_minus, [opposite])


def _operands(term: Term, word: str) -> Iterator[Term]:
    match term.expr, word:
        case core.If(otherwise=Const(value=Truth(number=0))), "and":
            yield from (x for part in term.parts[:2] for x in _operands(part, word))
        case core.If(then=Const(value=Truth(number=1))), "or":
            yield from (x for part in term.parts[::2] for x in _operands(part, word))
        case core.Op(name="truth"), _:
            yield from _operands(term.parts[0], word)
        case _:
            yield term


def independence(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    experiment = question.experiment
    for word in ("and", "or"):
        events = list(_operands(experiment.term, word))
        if not 1 < len(events) <= MOST_OPERANDS or any(x.known for x in events) or not experiment.independent(events):
            continue
        uses = [tutor.derive("P", experiment.about(event)) for event in events]
        if word == "and":
            return Draft("Independence", "the events are independent, so multiply their chances.", times, uses)
        reason = "the events are independent, so multiply the chances that each fails, and take that from 1."
        misses = (figure(1 - x.value) if is_symbolic(x.value) else f"({one_minus(x.figure)})" for x in uses)
        return Draft("Complement", reason, one_minus(times(*misses)), uses)
    return None


def addition(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    experiment = question.experiment
    events = list(_operands(experiment.term, "or"))
    if not 1 < len(events) <= MOST_OPERANDS:
        return None
    uses = [tutor.derive("P", experiment.about(event)) for event in events]
    if sum(used.value for used in uses) == question.value:  # which it is only if no two can happen together
        return Draft("Addition", "no two of these can happen together, so add their chances.", lambda *x: plus(x), uses)
    if len(events) > 2:
        return None
    overlap = tutor.derive("P", experiment.about(both(*events)))
    reason = "add the two, and take off what was counted twice."
    return Draft("Addition", reason, "{} + {} - {}".format, [*uses, overlap])


def extremes(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """The highest is below a mark if all are, and the lowest is above one if all are."""
    for statistic, holds in question.experiment.statistics():
        if not (extreme := extreme_of(statistic)):
            continue
        (largest, rolls), outcomes = extreme, list(tutor.table(statistic))
        if TRUE in outcomes or FALSE in outcomes:  # which are not listed in their order among numbers
            return None
        outcomes = outcomes if largest else outcomes[::-1]
        places = [place for place, outcome in enumerate(outcomes) if holds(outcome) is TRUE]
        if not places or places != list(range(places[0], places[-1] + 1)) or len(places) == len(outcomes):
            return None
        first, last = constant(outcomes[places[0]]), constant(outcomes[places[-1]])
        word, within, short = ("highest", "at most", "below") if largest else ("lowest", "at least", "above")
        if places[0] == 0:
            uses, working = _all(tutor, rolls, "<=" if largest else ">=", last)
            reason = f"the {word} is {within} {last.text} only if every roll is, and their chances multiply."
            return Draft("Independence", reason, working, uses)
        missing, misses = _all(tutor, rolls, "<" if largest else ">", first)
        if places[-1] == len(outcomes) - 1:
            reason = f"the {word} is {short} {first.text} only if every roll is, and they are independent."
            return Draft("Complement", reason, one_minus(misses), missing)
        uses, working = _all(tutor, rolls, "<=" if largest else ">=", last)
        reason = f"every roll must be {within} {last.text}, but not every one {short} {first.text}."
        return Draft("Independence", reason, f"{working} - {misses}", [*uses, *missing])
    return None


def _all(tutor: Tutor, rolls: list[tuple[Experiment, int]], relation: str, mark: Term) -> tuple[list[Derivation], str]:
    uses = [tutor.derive("P", roll.about(operation(relation, roll.term, mark))) for roll, _ in rolls]
    factors = Counter(used.figure for used, (_, count) in zip(uses, rolls) for _ in range(count))
    return uses, times(*(power(text, count) for text, count in factors.items()))
