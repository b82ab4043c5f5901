"""These rules find a mean or a variance from those of its parts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from oddly.classroom.experiments import Experiment, body_of_call
from oddly.classroom.families import family_of
from oddly.classroom.handfuls import summed_of
from oddly.classroom.notation import figure, letter_for, numeral, plus, power, scaled, times
from oddly.classroom.templates import operand, outline
from oddly.classroom.terms import Stuck, Term, constant, one_die, operation, span_of
from oddly.classroom.tutor import ClassroomQuestion, Derivation, Draft, Equation, Tutor
from oddly.engine.laws import die
from oddly.ir import core
from oddly.ir.nodes import Const, Var
from oddly.maths import dice
from oddly.values.suffixes import Explosion
from oddly.values.value import Value, as_number, is_symbolic, ratio

MOST_TERMS = 200
MOST_DIFFERENT = 6


class Summand(NamedTuple):
    """A sum has so many `copies` of a `part`, each times a `factor`. The copies may be rolled `apart`."""

    part: Experiment
    factor: Value = 1
    copies: int = 1
    apart: bool = True


def _summands(tutor: Tutor, whole: Summand, *, is_question: bool = False) -> Iterator[Summand]:
    """A sum is taken apart, as far as the person's names and the families that have formulas of their own."""
    opened, expr = whole.part.opened(), whole.part.term.expr
    is_named = (
        tutor.wording.is_public(expr.name) if isinstance(expr, Var) else isinstance(expr, core.Call) and not expr.parts
    )
    is_count = isinstance(expr, core.Call) or core.is_op(expr, "sum", "count", "len")
    if not is_question and (is_named or (is_count and family_of(tutor, opened))):
        return (yield whole)
    term, parts = opened.term, [opened.about(part) for part in opened.term.parts]
    scaled_parts: list[tuple[Experiment, Value]]
    match term.expr:
        case core.Op(operation=row) if row.signs:
            scaled_parts = list(zip(parts, row.signs))
        case core.Op(name="negative"):
            scaled_parts = [(parts[0], -1)]
        case core.Op(name="*", operands=(Const(value=int() | Fraction() as number), _)):
            scaled_parts = [(parts[1], number)]
        case core.Op(name="*" | "/" as name, operands=(_, Const(value=int() | Fraction() as number))):
            scaled_parts = [(parts[0], number if name == "*" else ratio(1, number))]
        case core.Op(name="sum" | "count", operands=(_,)) if items := _items(parts[0].opened()):
            scaled_parts = [(item, 1) for item in items]
        case _ if (handful := summed_of(opened)) and (handful.size > 1 or not isinstance(term.expr, core.Roll)):
            apart = whole.apart and handful.apart and not handful.deck
            whole, scaled_parts = whole._replace(copies=whole.copies * handful.size, apart=apart), [(handful.item, 1)]
        case _:
            return (yield whole)
    for part, factor in scaled_parts:
        yield from _summands(tutor, whole._replace(part=part, factor=whole.factor * factor))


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


def _grouped(tutor: Tutor, question: ClassroomQuestion) -> tuple[list[list[Summand]], Value]:
    """The pair has the random terms of a sum, in groups that are told once, and what its other terms add up to.

    Terms are in one group if they have one factor and are written alike, or if they are many and have one distribution.
    """
    terms = list(_summands(tutor, Summand(question.experiment), is_question=True))
    merged: dict[object, Summand] = {}  # a name that comes twice is one term
    for x in (x for x in terms if not x.part.term.known):
        key = expr.name if isinstance(expr := x.part.term.expr, Var) and x.copies == 1 else object()
        merged[key] = x._replace(factor=x.factor + merged[key].factor) if key in merged else x
    random = [x for x in merged.values() if x.factor]
    groups: dict[object, list[Summand]] = {}
    for x in random:
        alike: object = _phrase_of(tutor, x.part), tutor.answer("E", x.part)
        if len(random) > MOST_DIFFERENT // 2:
            with suppress(Stuck):
                alike = frozenset(tutor.table(x.part).items())
        groups.setdefault((x.factor, alike), []).append(x)
    if not 0 < len(groups) <= MOST_DIFFERENT or (len(terms) == 1 and terms[0].factor == terms[0].copies == 1):
        raise Stuck
    # A lone term with no name to go by, such as a table or a function of a roll, is left in its sum.
    lone = random[0].part
    is_nameless = "{" in lone.term.text or (lone.rolls and isinstance(lone.term.expr, core.Op | core.If))
    if len(random) == random[0].copies == 1 and is_nameless and not family_of(tutor, lone.opened()):
        raise Stuck
    shift = sum(x.factor * x.copies * as_number(x.part.term.value) for x in terms if x.part.term.known)
    return list(groups.values()), shift


def linearity(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    groups, shift = _grouped(tutor, question)
    uses = [_mean(tutor, group[0].part) for group in groups]
    factors = [group[0].factor for group in groups]
    sizes = [times(figure(abs(group[0].factor)), str(sum(x.copies for x in group))) for group in groups]

    def working(*means: str) -> str:
        signed = [(x, mean if size == "1" else scaled(size, mean)) for x, size, mean in zip(factors, sizes, means)]
        if is_symbolic(shift):
            signed.append((1, figure(shift)))
        elif shift != 0:
            signed.insert(0 if factors[0] < 0 else len(signed), (shift, figure(abs(shift))))
        return re.sub(r"^\+ |(?<=^-) ", "", " ".join(f"{'-' if x < 0 else '+'} {text}" for x, text in signed))

    is_sum = sum(x.copies for group in groups for x in group) > 1
    reason = "the mean of a sum is the sum of the means." if is_sum else "E(aX + b) = a E(X) + b."
    reason += " A test counts as 1 with its chance." * any(x.steps and x.steps[-1].quantity[0] == "P" for x in uses)
    is_varied = any(len({_phrase_of(tutor, x.part) for x in group}) > 1 for group in groups)
    return Draft("Linearity", reason + " Terms with one distribution have one mean." * is_varied, working, uses)


def variance_of_sum(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    groups, _ = _grouped(tutor, question)
    terms = [x for group in groups for x in group]
    read = [name for x in terms for name in x.part.rolls]
    if len(read) > len(set(read)) or not all(x.apart for x in terms):
        return None
    uses = [tutor.derive("variance", group[0].part) for group in groups]
    counts = [str(sum(x.copies for x in group)) for group in groups]
    squares = ["1" if abs(group[0].factor) == 1 else power(numeral(group[0].factor), 2) for group in groups]
    factors, reason = list(map(times, counts, squares)), "Var(aX + b) = a² Var(X)."
    if counts != ["1"]:
        reason = "the terms are independent, so their variances add"
        reason += ", even where a term is taken away" * any(x.factor < 0 for x in terms)
        reason += "." + " A factor counts as its square." * (set(squares) != {"1"})
    return Draft(
        "Variance", reason, lambda *each: plus(x if n == "1" else scaled(n, x) for n, x in zip(factors, each)), uses
    )


def variance_by_squares(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    experiment, phrase = question.asked, question.phrase
    mean = tutor.derive("E", experiment, phrase=phrase)
    squared = experiment.about(operation("^", experiment.term, constant(2)))
    square = tutor.derive("E", squared, phrase=phrase._replace(text=f"{operand(phrase.text)}^2"))
    reason = "take the square of the mean from the mean of the square."
    return Draft("Variance", reason, lambda mean, square: f"{square} - {power(mean, 2)}", [mean, square])


def deviation(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    variance = tutor.derive("variance", question.asked, phrase=question.phrase)
    return Draft("Standard deviation", "take the square root of the variance.", "sqrt({})".format, [variance])


def indicator(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    if not tutor.is_event(experiment := question.experiment):
        return None
    chance = tutor.derive("P", experiment, question.value, question.phrase)
    return Draft("Definition", "a test counts as 1 if it is true, so its mean is its chance.", str, [chance])


def product(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    experiment, term = question.experiment, question.experiment.term
    match term.expr:
        case core.Op(name="*") if not any(part.known for part in term.parts):
            factors, rule, reason = term.parts, "Independence", "the factors are independent, so multiply their means."
        case core.Roll(suffixes=()) if not term.parts[0].known:
            factors = term.parts[0], one_die(term)
            rule, reason = "Linearity", "multiply the mean number of rolls by the mean of one."
        case _:
            return None
    if not experiment.independent(factors):
        return None
    uses = [_mean(tutor, experiment.about(factor)) for factor in factors]
    return Draft(rule, reason, scaled, uses)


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
    equation = Equation(letter, f"{first.figure} + {scaled(figure(again), letter)}", question.value)
    return Draft("First step", f"call the answer {letter}. {reason.capitalize()}", letter, [first], (equation,))
