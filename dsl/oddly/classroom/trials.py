"""These rules are about a handful as a whole: whether it is one named hand, or its things all differ or all match."""

from collections import Counter
from fractions import Fraction
from math import perm

from oddly.classroom.experiments import Experiment
from oddly.classroom.families import MOST_TERMS, MOST_TRIES
from oddly.classroom.handfuls import Handful, dice_of, handful_of
from oddly.classroom.notation import choices, figure, one_minus, over, plus, power, times
from oddly.classroom.terms import NOWHERE, Term, constant, operation, variable
from oddly.classroom.tutor import ClassroomQuestion, Draft, Tutor
from oddly.ir import core
from oddly.ir.nodes import Const, fresh
from oddly.maths.dice import deck_of
from oddly.values.value import FALSE, TRUE, Value


def _on_side(holds: bool, draft: Draft) -> Draft:
    """The draft counts some cases, and its reason goes on from "it holds" or "it fails"."""
    if holds:
        return draft._replace(reason=f"it holds {draft.reason}")
    return Draft("Complement", f"it fails {draft.reason} Take that from 1.", one_minus(str(draft.working)))


def one_hand(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """This rule finds the chance of drawing one hand that is named in full, as in a lottery."""
    experiment = question.experiment
    if not core.is_op(experiment.term.expr, "==") or not (known := [x for x in experiment.term.parts if x.known]):
        return None
    for statistic, holds in experiment.statistics():
        match statistic.term.expr, known[0].value:
            case core.Draw(count=Const(value=int(size)), deck=Const(value=cards)), tuple(hand) if len(hand) == size:
                deck, wanted = deck_of(cards), Counter(hand)
                if size > 2 and wanted.keys() <= deck.weights.keys() and holds(tuple(sorted(hand)[::-1])) is TRUE:
                    copies = [(deck.weights[card], count) for card, count in wanted.items()]
                    ways = times(*(choices(n, k) for n, k in copies if n > 1))
                    reason = f"all hands of {size} are equally likely, so count those with just these cards."
                    return Draft("Hypergeometric", reason, over(ways, f"comb({deck.total}, {size})"))
    return None


def all_different(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """This rule finds the chance that a handful's things all differ or all match, from their number of kinds."""
    for statistic, holds in question.experiment.statistics():
        if not core.is_op(statistic.term.expr, "len"):
            continue
        unique = statistic.about(statistic.term.parts[0]).opened()
        unique = unique.about(unique.term.parts[0]) if core.is_op(unique.term.expr, "as set") else unique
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
    ways = times(choices(kinds, size), power(str(handful.deck // kinds), size))
    return Draft("Counting", reason, over(ways, f"comb({handful.deck}, {size})"))


def _same(handful: Handful, table: dict[Value, Value]) -> Draft | None:
    size, deck, kinds = handful.size, handful.deck, Counter(table.values())
    if len(kinds) > MOST_TERMS:
        return None
    reason = f"only if all {size} are the same. Add the ways for each of the {len(table)} kinds."
    if not deck:
        return Draft("Counting", reason, plus(times(str(n), power(figure(p), size)) for p, n in kinds.items()))
    ways = plus(times(str(n), choices(int(p * deck), size)) for p, n in kinds.items() if p * deck >= size)
    return Draft("Counting", reason, over(ways, f"comb({deck}, {size})"))
