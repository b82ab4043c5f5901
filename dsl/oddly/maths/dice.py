"""The laws of dice terms and decks are made here, once their parts have been evaluated."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce, singledispatch

from oddly.base import OddlyError, Unmet
from oddly.maths.cards.packs import DealSpec
from oddly.maths.endless.poisson import Poisson
from oddly.maths.endless.polynomials import EndlessNumber, endless
from oddly.maths.law import Law, Lost, Point, Table
from oddly.maths.pools.explosions import ExplodingDie
from oddly.maths.pools.groups import CardGroup, DiceGroup
from oddly.maths.pools.lazy_lists import LazyList
from oddly.maths.pools.pool import Pool
from oddly.maths.pools.random_lists import RandomList, are_endless_counts
from oddly.maths.splits import bind, transform
from oddly.maths.sums import uniform
from oddly.values import coercion
from oddly.values.arithmetic import add, divide
from oddly.values.combinatorics import checked_count
from oddly.values.comparisons import compare, equal, less
from oddly.values.irrationals import Irrational
from oddly.values.notation import brief, describe
from oddly.values.poisson import PoissonChances
from oddly.values.suffixes import Cut, Explosion, Reroll, Suffix
from oddly.values.value import Map, Set, Value, forced, is_symbolic, is_whole_formula, kind, written_out

Modifier = tuple[Suffix, Value]  # a suffix with its amount


@singledispatch
def die_of(faces: Value) -> Law:
    """The result is the law of one die, given a number of sides, a list of faces or a map of weights."""
    faces = forced(faces)
    if type(faces) in (tuple, Set):
        return weighted((face, 1) for face in faces)
    if isinstance(faces, Map):
        return weighted(faces.items())
    if type(faces) is str or faces is None:
        raise OddlyError(f"A die needs a number of sides, a list of faces or a map of weights, not {describe(faces)}.")
    sides = coercion.whole(faces, "The number of sides")
    if sides < 1:
        raise OddlyError(f"A die needs at least one side, not {brief(sides)}.")
    return uniform(sides)


@die_of.register
def _poisson(chances: PoissonChances) -> Law:
    return Point(endless(Poisson({1: chances.average})) if chances.average != 0 else 0)


def weighted(pairs: Iterable[tuple[Value, Value]]) -> Table:
    weights: dict[Value, Value] = {}
    whole = True
    for face, weight in pairs:
        if type(weight) is not int or weight < 0:
            weight = _checked(face, weight)
            whole = whole and (type(weight) is int or is_whole_formula(weight))
        weights[face] = weights.get(face, 0) + weight
    total = reduce(add, weights.values(), 0)
    if total == 0:
        raise Unmet("A die needs at least one face" + (" with a weight above 0." if weights else "."))
    if not whole and not equal(total, 1):
        hint = "Whole weights are relative, and need not add up to anything."
        raise Unmet(f"These weights are chances, so they must add up to 1, not {brief(total)}.", hint)
    if whole and type(total) is int and all(type(weight) is int for weight in weights.values()):
        return Table({face: weight for face, weight in weights.items() if weight}, total)
    return Table.of((face, divide(weight, total) if whole else weight) for face, weight in weights.items())


def _checked(face: Value, weight: Value) -> Value:
    if not (is_symbolic(weight) or isinstance(weight, Irrational)):
        weight = coercion.number(weight, f"The weight of {brief(face)}")
    if less(weight, 0) or weight == math.inf:
        raise Unmet(f"A weight cannot be negative or endless, and that of {brief(face)} is {brief(weight)}.")
    return weight


def dice_count(count: Value, what: str = "dice") -> Value:
    if isinstance(count, EndlessNumber) and count.is_whole and not less(count, 0):
        count.ask_for_law()
    return checked_count(count, f"The number of {what}")


def pool_of(count: Value, die: Law, suffixes: Sequence[Modifier]) -> Pool:
    """The result is the pool of the dice that a term keeps."""
    count = dice_count(count)
    die, exploding = modified(die, suffixes)
    if exploding is None or count == 0:
        pool = Pool([DiceGroup(die, count)])
    elif any(isinstance(suffix, Explosion) and suffix.compounds for suffix, _ in suffixes):
        pool = Pool([DiceGroup(exploding, count)])
    else:
        pool = Pool(
            [DiceGroup(exploding.lower, count)], [exploding.explosions(coercion.whole(count, "The number of dice"))]
        )
    for suffix, amount in suffixes:
        if isinstance(suffix, Cut):
            pool = pool.window(*suffix.window(amount))
    return pool


def random_list_of(counts: Law, die: Law, suffixes: Sequence[Modifier]) -> RandomList | None:
    """If the number of dice is endless, the result is the law of a term's dice before any are dropped. Otherwise it is
    `None`.
    """
    if not are_endless_counts(counts) or (one := pool_of(1, die, suffixes)).added or not one.closed:
        return None
    return RandomList(counts, one.groups[0].law, pooled=True)


def modified(die: Law, suffixes: Sequence[Modifier]) -> tuple[Law, ExplodingDie | None]:
    """The result is the law of one roll after its rerolls, and how that explodes, or `None` for that if none of its
    faces does.
    """
    for suffix, face in suffixes:
        if isinstance(suffix, Reroll):
            die = rerolled(die.table(), suffix.relation, face, once=suffix.once)
    for suffix, named in suffixes:
        if isinstance(suffix, Explosion):
            if not (suffix.listed and die.table().rational):
                return die, ExplodingDie(die.table())
            sought = _faces_named(die.table(), named, "exploded")
            chosen = [face for face in die.table().weights if any(equal(face, x) for x in sought)]
            return die, ExplodingDie(die.table(), chosen) if chosen else None
    return die, None


def _faces_named(die: Table, named: Value, fate: str) -> tuple[Value, ...]:
    """The result has the faces that a suffix names. A list stands for its items, unless it is a face itself. `none`
    names no face.
    """
    kinds = {kind(face) for face in die.weights} | {"nothing"}
    kinds |= {"number", "truth"} if kinds & {"number", "truth"} else set()
    faces: tuple[Value, ...] = (named,)
    if kind(named) == "list" and not any(equal(face, named) for face in die.weights if kind(face) == "list"):
        faces = forced(named)
    for face in faces:
        if kind(face) not in kinds and kind(named) not in kinds:
            hint = "Name one of its faces, or a list of them."
            raise OddlyError(f"No face of this die is like {describe(face)}, so that cannot be {fate}.", hint)
    return faces


def rerolled(die: Table, test: str, face: Value, *, once: bool) -> Table:
    sought = _faces_named(die, face, "rerolled") if test == "==" else (face,)

    def again(x: Value) -> bool:  # it can split an endless face, so it is asked only while drawing
        return any(coercion.truth(compare(test, x, y)) for y in sought)

    if once:
        return bind(die, lambda x: die if again(x) else Point(x)).table()
    first = transform(die, lambda x: Lost.REJECTED if again(x) else x)
    if not (kept := [(x, chance) for x, chance in first.chances() if x is not Lost.REJECTED]):
        raise OddlyError("Every face of this die is rerolled, so it never stops.")
    total = sum(chance for _, chance in kept)
    return Table.of((x, divide(chance, total)) for x, chance in kept)


def deck_of(deck: Value) -> Table:
    """The result has the number of copies of each card as its weight, given a list of cards or a map of counts."""
    unordered = deck.highest_first() if isinstance(deck, LazyList) else None
    deck = written_out(unordered or deck)
    counts: dict[Value, int] = {}
    if not isinstance(deck, tuple | Map | str | Set):
        raise OddlyError(f"A deck must be a list of cards or a map of counts, not {describe(deck)}.")
    for card, count in deck.items() if isinstance(deck, Map) else ((card, 1) for card in deck):
        if count := coercion.natural(count, f"The count of {brief(card)}"):
            counts[card] = counts.get(card, 0) + count
    return Table(counts, sum(counts.values()))


def cards_of(count: Value, deck: Value) -> CardGroup:
    cards, size = deck_of(deck), coercion.natural(count, "The number of cards")
    if size > cards.total:
        raise OddlyError(f"Cannot draw {brief(size)} cards from a deck of {cards.total}.")
    if cards.abstract_values:
        raise OddlyError("The cards of a deck must be plain values.")
    return CardGroup(cards, size)


def hand_of(count: Value, deck: Value) -> Pool:
    return Pool([cards_of(count, deck)])


def deal_of(count: Value, deck: Value) -> DealSpec:
    cards, size = cards_of(count, deck) if count != 0 else (Table({}, 0), 0)
    return DealSpec(size, tuple(cards.weights), tuple(cards.weights.values()))
