"""A handful is a list of like things, such as dice, repeats or cards. This module finds them in terms."""

from typing import NamedTuple

from oddly.classroom.experiments import Experiment
from oddly.classroom.templates import outline
from oddly.classroom.terms import (
    NOWHERE,
    Stuck,
    Term,
    choice,
    constant,
    let,
    one_die,
    operation,
    span_of,
    term_of,
    variable,
)
from oddly.ir import core
from oddly.ir.nodes import RANDOM, Const, fresh
from oddly.maths.dice import deck_of
from oddly.values.suffixes import Cut
from oddly.values.value import Map, abstract_values_in, is_symbolic

CARD = fresh("card")  # the variable for any one card of a hand


class Handful(NamedTuple):
    """A handful has `size` things, each of which by itself is distributed as `item` is.

    They are cards from one `deck` of that many, or with 0 for that, each is rolled afresh. If they are not `apart`,
    they also share some other roll.
    """

    size: int
    item: Experiment
    deck: int = 0
    apart: bool = True

    def mapped(self, term: Term, whole: Experiment) -> "Handful":
        """In the new handful each thing is `term`, which holds the old item and may read other rolls of the `whole`."""
        shares = term.expr.free - self.item.term.expr.free or (self.deck and term.parts[-1].expr.effects & RANDOM)
        item = Experiment({**whole.rolls, **self.item.rolls}, term).about(term)
        return self._replace(item=item, apart=self.apart and not shares)


def handful_of(experiment: Experiment) -> Handful | None:
    term = (experiment := experiment.opened()).term
    parts = [experiment.about(part) for part in term.parts]
    match term.expr:
        case core.Pooled(members=(core.Roll() as roll,)):
            return dice_of(parts[0]) if roll.compounds or not roll.explodes else None
        case core.Pooled(members=(_,)) | core.Op(name="sorted" | "reversed", operands=(_,)):
            return handful_of(parts[0])
        case core.Repeat(count=Const(value=int(size))):
            return Handful(size, parts[1], apart=not parts[1].rolls)
        case core.Draw(count=Const(value=int(size)), deck=Const()):
            return _cards(size, term.parts[1])
        case core.Deal(count=Const(value=int(size)), deck=Const()) if size:
            return _cards(size, term.parts[1])
        case core.Op(name="slice", operands=(_, Const(value=start), Const(value=stop), Const(value=step))):
            # Of a sorted list, a slice would be its highest.
            if isinstance(parts[0].opened().term.expr, core.Deal | core.Repeat) and (whole := handful_of(parts[0])):
                return whole._replace(size=len(range(whole.size)[start:stop:step]))
        case core.Each(gather="items"):
            return each_of(experiment, term.parts[1])
    return None


def dice_of(roll: Experiment) -> Handful | None:
    """A dice term is a handful of its dice, provided that it keeps them all."""
    match roll.term.expr:
        case core.Roll(count=Const(value=int(size)), keeps_all=True):
            fixed = all(part.known for part in roll.term.parts)
            return Handful(size, roll.about(one_die(roll.term)), apart=fixed)
    return None


def _cards(size: int, deck: Term) -> Handful:
    if any(map(is_symbolic, abstract_values_in([deck.value]))):
        raise Stuck
    cards, text = deck_of(deck.value), f"draw(1, {deck.text})[0]"
    roll = core.Roll(span_of(text), Const(NOWHERE, 1), Const(NOWHERE, Map(cards.weights.items())), False, (), ())
    card = let(CARD, term_of(roll), variable(CARD))
    return Handful(size, Experiment({}, card), cards.total)


def each_of(comprehension: Experiment, body: Term) -> Handful | None:
    """A comprehension over a handful, or over items that it ignores, is a handful of what `body` gives for each."""
    each, items = comprehension.term.expr, comprehension.term.parts[0]
    assert isinstance(each, core.Each)
    if items.known and each.name not in body.expr.free and type(items.value) is tuple:
        item = comprehension.about(body)
        return Handful(len(items.value), item, apart=not item.rolls)
    source = handful_of(comprehension.about(items))
    return source and source.mapped(let(each.name, source.item.term, body), comprehension)


def summed_of(statistic: Experiment) -> Handful | None:
    """If a statistic adds up or counts like things, the result is the handful of those."""
    term = statistic.term
    parts = [statistic.about(part) for part in term.parts]
    match term.expr:
        case core.Op(name="count", operands=(_, Const())):
            return matching(handful_of(parts[0]), term.parts[1], statistic)
        case core.Op(name="sum" | "count" | "len" as name, operands=(_,)):
            inner = parts[0].opened()
            if isinstance(inner.term.expr, core.Each) and inner.term.expr.gather == "lists":
                body = _kept(inner.term.parts[1], counted=name == "len")
                return each_of(inner, body) if body else None
            return None if name == "len" else handful_of(inner)
        case core.Roll():
            return dice_of(statistic)
    return None


def matching(handful: Handful | None, sought: Term, whole: Experiment) -> Handful | None:
    return handful and handful.mapped(operation("==", handful.item.term, sought), whole)


def _kept(body: Term, *, counted: bool) -> Term | None:
    """The term is what one item adds to the sum or count, given the `body` of a comprehension that has an `if`."""
    match body.expr:
        case core.Let(name=name):
            inner = _kept(body.parts[1], counted=counted)
            return inner and let(name, body.parts[0], inner)
        case core.If(then=Const(value=(1,)), otherwise=Const(value=())):
            return body.parts[0]
        case core.If(then=core.Op(name="list") | Const(value=(_,)), otherwise=Const(value=())):
            condition, then, _ = body.parts
            item = constant(then.value[0]) if then.known else then.parts[0]
            return condition if counted else choice(condition, item, constant(0))
    return None


def extreme_of(statistic: Experiment) -> tuple[bool, list[tuple[Experiment, int]]] | None:
    """For an extreme of independent rolls, the pair says whether it is the largest, and of how many of each."""
    term = statistic.term
    match term.expr:
        case core.Op(operation=row, operands=(_, _, *_)) if row.largest is not None:
            apart = statistic.independent(term.parts) and not any(part.known for part in term.parts)
            return (row.largest, [(statistic.about(part), 1) for part in term.parts]) if apart else None
        case core.Op(operation=row) if row.largest is not None:
            largest, handful = row.largest, handful_of(statistic.about(term.parts[0]))
        case core.Op(name="item", operands=(_, Const(value=0 | -1 as place))):
            pool = statistic.about(term.parts[0]).opened()
            largest, handful = place == 0, handful_of(pool) if isinstance(pool.term.expr, core.Pooled) else None
        case core.Roll(suffixes=(Cut(keeps=True, highest=largest),), amounts=(Const(value=1 | None),)) as roll:
            text = term.text[: outline(term.text).rindex("k")]
            plain = Term(core.Roll(roll.span, roll.count, roll.faces, roll.weighted, (), ()), term.parts[:2], text)
            handful = dice_of(statistic.about(plain))
        case _:
            return None
    return (largest, [(handful.item, handful.size)]) if handful and handful.apart and not handful.deck else None
