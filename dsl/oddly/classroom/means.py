"""These rules find a mean from the means of its parts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from oddly.classroom.experiments import Experiment, body_of_call
from oddly.classroom.handfuls import summed_of
from oddly.classroom.notation import figure, letter_for, scaled
from oddly.classroom.templates import outline
from oddly.classroom.terms import Stuck, Term, constant, one_die, span_of
from oddly.classroom.tutor import ClassroomQuestion, Derivation, Draft, Equation, Tutor
from oddly.engine.laws import die
from oddly.ir import core
from oddly.ir.nodes import Const
from oddly.maths import dice
from oddly.values.suffixes import Explosion
from oddly.values.value import Value, as_number, ratio

MOST_TERMS = 200
MOST_DIFFERENT = 6
Terms = Iterator[tuple[Value, Experiment]]


def _terms(experiment: Experiment, factor: Value = 1) -> Terms:
    """An experiment is taken apart as a sum, and each term is yielded with its factor. A named term keeps its name."""
    opened = experiment.opened()
    term, parts = opened.term, [opened.about(part) for part in opened.term.parts]
    match term.expr:
        case core.Op(operation=row) if row.signs:
            for sign, part in zip(row.signs, parts):
                yield from _terms(part, sign * factor)
            return
        case core.Op(name="negative"):
            return (yield from _terms(parts[0], -factor))
        case core.Op(name="*", operands=(Const(value=int() | Fraction() as number), _)):
            return (yield from _terms(parts[1], factor * number))
        case core.Op(name="*" | "/" as name, operands=(_, Const(value=int() | Fraction() as number))):
            return (yield from _terms(parts[0], factor * number if name == "*" else ratio(factor, number)))
        case core.Op(name="sum" | "count", operands=(_,)) if items := _items(parts[0].opened()):
            return (yield from (pair for item in items for pair in _terms(item, factor)))
    handful = summed_of(opened)
    if handful and (handful.size > 1 or not isinstance(term.expr, core.Roll)):
        yield from _terms(handful.item, factor * handful.size)
    else:
        yield factor, experiment


def _items(listed: Experiment) -> list[Experiment]:
    """A list that is written out, or a comprehension over known things, gives an experiment for each item."""
    match listed.term.expr:
        case core.Op(name="list"):
            return [listed.about(part) for part in listed.term.parts]
        case core.Each(gather="items", name=name, items=Const(value=tuple(items)), body=body) if name in body.free:
            if len(items) > MOST_TERMS:
                raise Stuck
            return [listed.about(listed.term.parts[1].where({name: constant(item)})) for item in items]
    return []


def _mean(tutor: Tutor, experiment: Experiment) -> Derivation:
    """The mean of an experiment is derived, as its chance if it is an event."""
    return tutor.derive("P" if tutor.is_event(experiment) else "E", experiment)


def _phrase_of(tutor: Tutor, experiment: Experiment) -> object:
    """Terms that are worded alike have equal phrases, and one that cannot be worded is like no other."""
    try:
        return tutor.phrase(experiment)
    except Stuck:
        return experiment.term


def linearity(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    terms = list(_terms(question.experiment))
    shift = sum(factor * as_number(part.term.value) for factor, part in terms if part.term.known)
    random = [(factor, part) for factor, part in terms if not part.term.known]
    if not random or (len(terms) == 1 and terms[0][0] == 1):
        return None
    # Terms are told once if they are written alike, or if they are many and have one distribution.
    groups: dict[object, list[tuple[Value, Experiment]]] = {}
    for factor, part in random:
        alike: object = _phrase_of(tutor, part), tutor.answer("E", part)
        if len(random) > MOST_DIFFERENT // 2:
            with suppress(Stuck):
                alike = factor, frozenset(tutor.table(part).items())
        groups.setdefault(alike, []).append((factor, part))
    if len(groups) > MOST_DIFFERENT:
        return None
    uses = [_mean(tutor, group[0][1]) for group in groups.values()]
    factors = [sum(factor for factor, _ in group) for group in groups.values()]
    signed = [
        (x, figure(used.value) if abs(x) == 1 else scaled(figure(abs(x)), figure(used.value)))
        for x, used in zip(factors, uses)
    ]
    signed += [(shift, figure(abs(shift)))] * (shift != 0)
    working = " ".join(f"{'-' if x < 0 else '+'} {text}" for x, text in signed).removeprefix("+ ")
    reason = "the mean of a sum is the sum of the means, whether or not its terms are independent."
    reason += " A test counts as 1 with its chance." * any(x.steps and x.steps[-1].quantity[0] == "P" for x in uses)
    reason += " Terms with one distribution have one mean." * any(
        len({_phrase_of(tutor, x) for _, x in g}) > 1 for g in groups.values()
    )
    return Draft("Linearity", reason, working, uses)


def indicator(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    if not tutor.is_event(experiment := question.experiment):
        return None
    chance = tutor.derive("P", experiment, question.value, question.phrase)
    return Draft(
        "Definition", "a test counts as 1 if it is true, so its mean is its chance.", figure(chance.value), [chance]
    )


def product(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    experiment, term = question.experiment, question.experiment.term
    match term.expr:
        case core.Op(name="*"):
            factors, rule, reason = term.parts, "Independence", "the factors share no roll, so their means multiply."
        case core.Roll(suffixes=()) if not term.parts[0].known:
            factors = term.parts[0], one_die(term)
            rule, reason = "Linearity", "multiply the mean number of dice by the mean of one."
        case _:
            return None
    if not experiment.independent(factors):
        return None
    uses = [_mean(tutor, experiment.about(factor)) for factor in factors]
    return Draft(rule, reason, scaled(*(figure(used.value) for used in uses)), uses)


def explosion(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    term = question.experiment.term
    match term.expr:
        case core.Roll(count=Const(value=1), suffixes=(Explosion(),)) as roll:
            _, faces, amount = (part.value for part in term.parts)
            _, exploding = dice.modified(die(roll, faces), roll.modifiers([amount]))
            text = term.text[: outline(term.text).index("!")]
            once = Term(replace(roll, span=span_of(text), suffixes=(), amounts=()), term.parts[:2], text)
            first = tutor.derive("E", Experiment({}, once))
            again = sum(exploding.again.values()) if exploding else 0
            return _again("one roll counts in any case, and an explosion adds a whole new die.", first, again, question)
    return None


def recursion(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """This rule is for a function that may call itself with the same arguments, and only adds to what that gives."""
    call = question.experiment.term
    if not isinstance(call.expr, core.Call) or not call.expr.function.recursive:
        return None
    body = body_of_call(call)
    ends, goes_on = (Experiment({}, _with_call_as(body, call, constant(value))) for value in (0, 1))
    first = tutor.derive("E", ends)
    again = tutor.answer("E", goes_on) - first.value
    return _again("one round counts in any case, and calling again adds a whole new game.", first, again, question)


def _with_call_as(term: Term, call: Term, value: Term) -> Term:
    """`value` is put in the term in place of the recursive `call`. It is `Stuck` unless the call is only ever added."""
    assert isinstance(call.expr, core.Call)
    if not any(isinstance(x, core.Call) and x.function.recursive for x in term.expr.walk()):
        return term
    match term.expr:
        case core.Call(function=call.expr.function) if [x.value for x in term.parts] == [x.value for x in call.parts]:
            return value
        case core.If() | core.Let():
            if any(isinstance(x, core.Call) and x.function.recursive for x in term.parts[0].expr.walk()):
                raise Stuck
        case core.Op(name="+"):
            pass
        case _:
            raise Stuck
    return term.having([_with_call_as(part, call, value) for part in term.parts])


def _again(reason: str, first: Derivation, again: Value, question: ClassroomQuestion) -> Draft:
    letter = letter_for(question.kind)
    equation = Equation(letter, f"{figure(first.value)} + {scaled(figure(again), letter)}", question.value)
    return Draft("First step", f"call the answer {letter}. {reason.capitalize()}", letter, [first], (equation,))
