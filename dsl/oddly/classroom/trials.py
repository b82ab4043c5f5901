"""These rules are about a handful: how many of its dice or cards fit, and whether they all differ or all match."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from math import perm

from oddly.classroom.experiments import Experiment
from oddly.classroom.handfuls import CARD, Handful, dice_of, each_of, handful_of, matching, summed_of
from oddly.classroom.labels import listed
from oddly.classroom.notation import figure, one_minus, over, plus, power, times
from oddly.classroom.terms import NOWHERE, Term, constant, operation, variable
from oddly.classroom.tutor import ClassroomQuestion, Draft, Tutor
from oddly.ir import core
from oddly.ir.nodes import Const, fresh
from oddly.maths.dice import deck_of
from oddly.values.value import FALSE, TRUE, TRUTHS, Value

MOST_TERMS = 10
MOST_TRIES = 10_000


def _counted(statistic: Experiment) -> tuple[Handful | None, Callable[[int, int], Value]]:
    """The pair is the handful that a statistic tests one by one, and the statistic's value if `k` of the `n` fit."""
    term = statistic.term
    match term.expr:
        case core.Each(gather="any" | "all" as word):
            handful = each_of(statistic, term.parts[1])
        case core.Op(name="any" | "all" as word):
            handful = handful_of(statistic.about(term.parts[0]))
        case core.Op(name="in", operands=(Const(), _)):
            word, handful = "any", matching(handful_of(statistic.about(term.parts[1])), term.parts[0], statistic)
        case _:
            return summed_of(statistic), lambda k, n: k
    return handful, lambda k, n: TRUTHS[k > 0 if word == "any" else k == n]


def successes(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    for statistic, holds in question.experiment.statistics():
        handful, value = _counted(statistic)
        if not handful or not handful.apart or not 1 < handful.size <= MOST_TRIES:
            continue
        table, size = tutor.table(handful.item), handful.size
        if len(table) != 2 or not (table.keys() <= {TRUE, FALSE} or table.keys() <= {0, 1}):
            continue
        chance = table.get(TRUE) or table[1]
        good = int(chance * handful.deck)
        possible = range(max(size - handful.deck + good, 0), min(size, good) + 1) if handful.deck else range(size + 1)
        fitting = [k for k in possible if holds(value(k, size)) is TRUE]
        others = sorted(set(possible).difference(fitting))
        counts = min(fitting, others, key=len)
        if not 0 < len(counts) <= MOST_TERMS:
            return None
        if handful.deck:
            return _on_side(counts is fitting, _hands(tutor, handful, good, TRUE in table, counts))
        return _on_side(counts is fitting, _tries(tutor, handful, chance, TRUE in table, counts))
    return None


def _on_side(holds: bool, draft: Draft) -> Draft:
    """The draft counts some cases, and its reason goes on from "it holds" or "it fails"."""
    if holds:
        return draft._replace(reason=f"it holds {draft.reason}")
    rule = "Complement" if draft.rule in ("Independence", "Counting") else draft.rule
    return Draft(rule, f"it fails {draft.reason} Take that from 1.", one_minus(draft.working), draft.uses)


def _tries(tutor: Tutor, handful: Handful, chance: Value, is_event: bool, counts: list[int]) -> Draft:
    size, uses = handful.size, [tutor.derive("P", handful.item)] if is_event else []
    hit, miss = figure(chance), figure(1 - chance)
    if counts in ([0], [size]):
        verb, each = ("succeed", hit) if counts[0] else ("fail", miss)
        reason = f"only if all {size} independent tries {verb}, each with the chance {each}."
        return Draft("Independence", reason, power(each, size), uses)
    reason = f"if {_how_many(counts, size)} of {size} independent tries succeed, each with the chance {hit}."
    ways = ["1" if k in (0, size) else _choices(size, k) for k in counts]
    if hit == miss:
        return Draft("Binomial", reason, over(plus(ways), f"2^{size}"), uses)
    terms = (times(way, power(hit, k), power(miss, size - k)) for way, k in zip(ways, counts))
    return Draft("Binomial", reason, plus(terms), uses)


def _hands(tutor: Tutor, handful: Handful, good: int, is_event: bool, counts: list[int]) -> Draft:
    size, deck = handful.size, handful.deck
    event = handful.item.term if is_event else operation("==", handful.item.term, constant(1))
    test = tutor.wording.knowing(handful.item).phrase(event, undefined=[CARD]).in_words()
    reason = (
        f"if {_how_many(counts, size)} of the {size} drawn are among the {good} for which {test}. "
        "All draws are equally likely."
    )
    terms = (times(_choices(good, k), _choices(deck - good, size - k)) for k in counts)
    return Draft("Hypergeometric", reason, over(plus(terms), f"comb({deck}, {size})"))


def _how_many(counts: list[int], size: int) -> str:
    if len(counts) > 1 and counts == list(range(len(counts))):
        return f"at most {counts[-1]}"
    if len(counts) > 1 and counts == list(range(counts[0], size + 1)):
        return f"at least {counts[0]}"
    return f"exactly {listed(counts, ())}"


def _choices(n: int, k: int) -> str:
    return f"comb({n}, {k})" if k else "1"


def one_hand(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """This rule finds the chance of drawing one hand that is named in full, as in a lottery."""
    experiment = question.experiment
    if not core.is_op(experiment.term.expr, "==") or not (known := [x for x in experiment.term.parts if x.known]):
        return None
    for statistic, holds in experiment.statistics():
        match statistic.term.expr, known[0].value:
            case core.Draw(count=Const(value=size), deck=Const(value=cards)), tuple(hand) if len(hand) == size:
                deck, wanted = deck_of(cards), Counter(hand)
                if size > 2 and wanted.keys() <= deck.weights.keys() and holds(tuple(sorted(hand)[::-1])) is TRUE:
                    copies = [(deck.weights[card], count) for card, count in wanted.items()]
                    ways = times(*(_choices(n, k) for n, k in copies if n > 1))
                    reason = f"all hands of {size} are equally likely, so count those with just these cards."
                    return Draft("Hypergeometric", reason, over(ways, f"comb({deck.total}, {size})"))
    return None


def all_different(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """This rule finds the chance that a handful's things all differ or all match, from their number of kinds."""
    for statistic, holds in question.experiment.statistics():
        if not core.is_op(statistic.term.expr, "len"):
            continue
        unique = statistic.about(statistic.term.parts[0]).opened()
        handful = handful_of(unique.about(unique.term.parts[0])) if core.is_op(unique.term.expr, "unique") else None
        if not handful or not handful.apart or not 1 < handful.size <= MOST_TRIES:
            return None
        table, size = tutor.table(handful.item), handful.size
        for side in (TRUE, FALSE):
            counts = [k for k in range(1, min(size, len(table)) + 1) if holds(k) is side]
            if draft := _different(handful, table) if counts == [size] else counts == [1] and _same(handful, table):
                return _on_side(side is TRUE, draft)
    return None


def all_different_by_rule(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """A function of dice may say "all different" in its own words. The engine is asked whether it means just that."""
    for statistic, holds in question.experiment.statistics():
        call = statistic.term
        if not isinstance(call.expr, core.Call) or list(map(type, call.expr.arguments)) != [core.Recipe]:
            continue
        roll = call.parts[0].parts[0]
        handful = dice_of(statistic.about(roll)) or handful_of(statistic.about(roll))
        if (
            not handful
            or not handful.apart
            or handful.deck
            or not (draft := _different(handful, table := tutor.table(handful.item)))
        ):
            return None
        apart = Fraction(perm(len(table), handful.size), len(table) ** handful.size)
        if question.value not in (apart, 1 - apart):
            return None
        pool = variable(name := fresh())
        differ = operation("==", operation("len", operation("unique", pool)), constant(handful.size))
        pair = operation("list", call.having([call.parts[0].having([pool])]), differ)
        pooled = Term(core.Pooled(NOWHERE, (roll.expr,)), (roll,), f"pool({roll.text})")
        agreements = {holds(value) is differs for value, differs in tutor.table(Experiment({name: pooled}, pair))}
        return None if len(agreements) > 1 else _on_side(True in agreements, draft)
    return None


def _different(handful: Handful, table: dict[Value, Value]) -> Draft | None:
    size, kinds = handful.size, len(table)
    if len(set(table.values())) > 1:
        return None
    if not handful.deck:
        reason = f"only if all {size} differ. Of {kinds} equally likely choices, each has one fewer than the last."
        return Draft("Counting", reason, over(f"perm({kinds}, {size})", f"{kinds}^{size}"))
    reason = f"only if all {size} differ. Choose {size} of the {kinds} kinds, and one card of each."
    ways = times(_choices(kinds, size), power(str(handful.deck // kinds), size))
    return Draft("Counting", reason, over(ways, f"comb({handful.deck}, {size})"))


def _same(handful: Handful, table: dict[Value, Value]) -> Draft | None:
    size, deck, kinds = handful.size, handful.deck, Counter(table.values())
    if len(kinds) > MOST_TERMS:
        return None
    reason = f"only if all {size} are the same. Add the ways for each of the {len(table)} kinds."
    if not deck:
        return Draft("Counting", reason, plus(times(str(n), power(figure(p), size)) for p, n in kinds.items()))
    ways = plus(times(str(n), _choices(int(p * deck), size)) for p, n in kinds.items() if p * deck >= size)
    return Draft("Counting", reason, over(ways, f"comb({deck}, {size})"))
