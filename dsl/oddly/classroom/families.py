"""A first course knows a few families of distributions by name, each with formulas for its chances and its moments.

A family is recognised by what a statistic does, and never by the name of a function. So a count of sixes is binomial,
and so is a sum of flips. One rule then serves the chances of all families, and one their means and variances.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from oddly.classroom.equations import lone_round
from oddly.classroom.experiments import Experiment
from oddly.classroom.faces import listed
from oddly.classroom.handfuls import CARD, Handful, each_of, extreme_of, handful_of, matching, summed_of
from oddly.classroom.notation import choices, figure, letter_for, one_minus, over, plus, power, series, times
from oddly.classroom.terms import constant, operation, variable
from oddly.classroom.tutor import ClassroomQuestion, Derivation, Draft, Tutor
from oddly.ir import core
from oddly.ir.nodes import Const
from oddly.syntax.spoken import spoken
from oddly.values.poisson import PoissonChances
from oddly.values.value import FALSE, TRUE, TRUTHS, Value, ratio

MOST_WRITTEN = 4  # terms in a row, beyond which they become a series
MOST_TERMS, LONGEST_SERIES = 10, 1000
MOST_TRIES = 10_000
SHORT_CHANCE = 9  # letters


class Family(NamedTuple):
    """A family has the values from `first` to `last`. Its `term` is the chance of one, divided by any `divisor`.

    `about` says what is counted. `moments` has the reason and the arithmetic for "E" and "variance", where a class
    knows them, and `beyond` the chance of more than a value. The statistic may be only the `value` of such a count.
    """

    name: str
    about: str
    first: int
    last: float
    term: Callable[[int | str], str]
    moments: Mapping[str, tuple[str, str]] = {}
    uses: Sequence[Derivation] = ()
    divisor: str = ""
    beyond: Callable[[int], str] | None = None
    value: Callable[[int], Value] | None = None

    def added(self, counts: Sequence[int]) -> str:
        if len(counts) > MOST_WRITTEN and counts[-1] - counts[0] == len(counts) - 1:
            total = series(self.term(index := letter_for("index")), index, counts[0], counts[-1])
        else:
            total = plus(map(self.term, counts))
        return over(total, self.divisor) if self.divisor else total


def _less(a: int | str, b: int | str) -> int | str:
    return a - b if isinstance(a, int) and isinstance(b, int) else a if b == 0 else f"{a} - {b}"


def _tries(tutor: Tutor, statistic: Experiment) -> Family | None:
    """Things that are tested one by one give a binomial count, or a hypergeometric one if they are cards."""
    term, word = statistic.term, ""
    match term.expr:
        case core.Each(gather="any" | "all" as word):
            handful = each_of(statistic, term.parts[1])
        case core.Op(name="any" | "all" as word):
            handful = handful_of(statistic.about(term.parts[0]))
        case core.Op(name="in", operands=(Const(), _)):
            word, handful = "any", matching(handful_of(statistic.about(term.parts[1])), term.parts[0], statistic)
        case _:
            handful = summed_of(statistic)
    if not handful or not handful.apart or not 1 < (size := handful.size) <= MOST_TRIES:
        return None
    if (table := tutor.table(handful.item)).keys() not in ({TRUE, FALSE}, {0, 1}):
        return None
    build = _hypergeometric if handful.deck else _binomial
    family = build(tutor, handful, table.get(TRUE) or table[1], TRUE in table)
    return family._replace(value=lambda k: TRUTHS[k > 0 if word == "any" else k == size]) if word else family


def _binomial(tutor: Tutor, handful: Handful, chance: Value, is_event: bool) -> Family:
    size, uses = handful.size, [tutor.derive("P", handful.item)] if is_event else []
    hit = uses[0].figure if uses else figure(chance)
    miss = figure(1 - chance, int(out_of) if (out_of := hit.rpartition("/")[2]).isdigit() else None)
    is_short = len(hit) <= SHORT_CHANCE and "(" not in hit
    miss = miss if is_short or not uses else f"({one_minus(hit)})"

    def term(k: int | str) -> str:
        return times("1" if k == size else choices(size, k), power(hit, k), power(miss, _less(size, k)))

    moments = {
        "E": ("the mean is np", f"{size} * {hit}"),
        "variance": ("the variance is np(1 − p)", f"{size} * {hit} * {miss}"),
    }
    about = f"count the successes in {size} independent tries, each with "
    about += f"the chance {spoken(hit)}" if is_short or not uses else "that chance"
    return Family("Binomial", about, 0, size, term, moments, uses)


def _hypergeometric(tutor: Tutor, handful: Handful, chance: Value, is_event: bool) -> Family:
    size, deck, good = handful.size, handful.deck, int(chance * handful.deck)
    event = handful.item.term if is_event else operation("==", handful.item.term, constant(1))
    test = spoken(tutor.wording.knowing(handful.item).phrase(event, undefined=[CARD]).program)
    which = f"that are {plain[1]}" if (plain := re.fullmatch(r"card is (\w+(?: \w+)?)", test)) else f"where {test}"
    return Family(
        "Hypergeometric",
        f"all draws of {size} from {deck} are equally likely. Count how many come from the {good} {which}",
        max(size - deck + good, 0),
        min(size, good),
        lambda k: times(choices(good, k), choices(deck - good, _less(size, k))),
        {"E": ("the mean is the number drawn times their share", f"{size} * {good}/{deck}")},
        divisor=f"comb({deck}, {size})",
    )


def _rates(statistic: Experiment) -> list[Value]:
    """If a statistic is a Poisson count, or a sum of independent ones, these are their means."""
    match (term := (statistic := statistic.opened()).term).expr:
        case core.Roll(count=Const(value=int(count)), faces=Const(value=PoissonChances(average=rate)), suffixes=()):
            return [rate] * count
        case core.Op(name="+") if statistic.independent(term.parts):
            left, right = (_rates(statistic.about(part)) for part in term.parts)
            return left + right if left and right else []
    handful = summed_of(statistic) if not isinstance(term.expr, core.Roll) else None
    return _rates(handful.item) * handful.size if handful and handful.apart and handful.size <= MOST_TERMS else []


def _poisson(tutor: Tutor, statistic: Experiment) -> Family | None:
    if not (rates := _rates(statistic)):
        return None
    mean, added = figure(sum(rates)), f"{plus(map(figure, rates))} = " * (len(rates) > 1)

    def term(k: int | str) -> str:
        top = times(f"exp(-{mean})", power(mean, k))
        return top if k in (0, 1) else f"{top} / factorial({k})"

    moments = {"E": ("that is its mean", mean), "variance": ("its variance equals its mean", mean)}
    return Family("Poisson", f"the count has the mean {added}{spoken(mean)}", 0, math.inf, term, moments)


def _geometric(tutor: Tutor, statistic: Experiment) -> Family | None:
    """A loop that counts its rounds, all alike, is a wait for the first success."""
    if not isinstance(statistic.term.expr, core.Call) or not (found := lone_round(tutor, statistic)):
        return None
    first, chance, out_of = found
    hit, miss = figure(chance, out_of), figure(1 - chance, out_of)
    mean = ("the mean is 1/p", over("1", hit)) if first else ("the mean is (1 − p)/p", over(miss, hit))
    return Family(
        "Geometric",
        f"count the {'tries up to' if first else 'failures before'} the first success, each try with the chance {hit}",
        first,
        math.inf,
        lambda k: times(power(miss, _less(k, first)), hit),
        {"E": mean, "variance": ("the variance is (1 − p)/p²", over(miss, power(hit, 2)))},
        beyond=lambda k: power(miss, k + 1 - first),
    )


def family_of(tutor: Tutor, statistic: Experiment) -> Family | None:
    return next(filter(None, (find(tutor, statistic) for find in (_poisson, _tries, _geometric))), None)


def chance(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """The chance is that of the counts that fit, or 1 less that of the others. A tail goes by the cumulative chance."""
    for statistic, holds in question.experiment.statistics():
        if not (family := family_of(tutor, statistic)):
            continue
        counts = range(family.first, int(min(family.last, MOST_TRIES)) + 1)
        fitting = [k for k in counts if holds(family.value(k) if family.value else k) is TRUE]
        if not fitting or not (others := sorted(set(counts).difference(fitting))):
            return None
        is_upper, is_lower = fitting[0] > others[-1], fitting[-1] < others[0]
        if family.beyond and (is_upper or (is_lower and fitting[1:])):
            most = min(fitting[-1], others[-1])
            reason = f"{family.about}. It is over {most} only if the first {most + 1 - family.first} all fail."
            if is_upper:
                return Draft(family.name, reason, family.beyond(most))
            return Draft(family.name, f"{reason} Take that from 1.", one_minus(family.beyond(most)))
        if is_upper and others[1:] and len(fitting) >= min(len(others) + 1, MOST_WRITTEN) and not family.value:
            named = _as_named(question.experiment, statistic)
            below = tutor.derive("P", named.about(operation("<=", named.term, constant(others[-1]))))
            return Draft("Complement", f"take the chance of {others[-1]} or fewer from 1.", one_minus, [below])
        is_cumulative = is_lower and fitting[1:] and others[1:] and not family.value
        some = fitting if is_cumulative else min(fitting, others, key=len)
        if len(some) > MOST_TERMS and not some[-1] == some[0] + len(some) - 1 <= LONGEST_SERIES:
            return None
        which = f"the chance of exactly {some[0]}" if some[0] else "the chance of none"
        if some[1:]:
            which = f"the chances of {listed(some, (), MOST_TERMS).replace(' or ', ' and ')}"
        if some is fitting:
            reason = f"{family.about}. {'Add' if some[1:] else 'Find'} {which}."
            return Draft(family.name, reason, family.added(some), family.uses)
        return Draft("Complement", f"{family.about}. Take {which} from 1.", one_minus(family.added(some)), family.uses)
    return None


def _as_named(experiment: Experiment, statistic: Experiment) -> Experiment:
    """The statistic is given as the question has it, by its name or its call, if it is a roll or one of the parts."""
    forms = map(experiment.about, [*map(variable, experiment.rolls), *experiment.term.parts])
    return next((form for form in forms if form.opened().term.spelling == statistic.term.spelling), statistic)


def moment(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    if not (family := family_of(tutor, question.experiment)) or family.value or question.kind not in family.moments:
        return None
    reason, working = family.moments[question.kind]
    return Draft(family.name, f"{family.about}. Then {reason}.", working, family.uses)


def extreme_mean(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """This rule finds the mean of the highest or the lowest of like dice, by counting the cases for each value."""
    if not (extreme := extreme_of(question.experiment)):
        return None
    largest, rolls = extreme
    size, (table, *others) = sum(count for _, count in rolls), (tutor.table(roll) for roll, _ in rolls)
    sides, k = len(table), letter_for("index")
    fair_die = dict.fromkeys(range(1, sides + 1), ratio(1, sides))
    if size > LONGEST_SERIES or any(x != fair_die for x in (table, *others)):
        return None
    wide, narrow = (k, f"{k} - 1") if largest else (f"{sides + 1} - {k}", f"{sides} - {k}")
    cases = f"{power(wide, size)} - {power(narrow, size)}"
    total = str(sides**size) if size <= MOST_WRITTEN else power(str(sides), size)
    reason = (
        f"of the {spoken(total)} equally likely outcomes, {spoken(power(wide, size))} have every die "
        f"{'at most' if largest else 'at least'} {k}, so {spoken(cases)} have {k} as the "
        f"{'highest' if largest else 'lowest'}. Multiply each {k} by that count, add, and divide."
    )
    return Draft("Average", reason, over(series(f"{k} * ({cases})", k, 1, sides), total))
