"""A pool is the law of some dice and cards as one list, highest first."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from oddly.base import THRESHOLDS, OddlyError, budget, cached
from oddly.base.advice import TRY_TALLY
from oddly.maths import order
from oddly.maths.convolution import is_scattered
from oddly.maths.extremes import extreme_of
from oddly.maths.hypergeometric import HandTotal, hypergeometric
from oddly.maths.kept import highest_sum, lowest_sum
from oddly.maths.law import BYTES_PER_OUTCOME, Law, LazyRoll, Point, Table
from oddly.maths.maps import adds_by_key, maps_summed
from oddly.maths.pools.composites import JoinedList
from oddly.maths.pools.explosions import Explosions, kept_total
from oddly.maths.pools.folds import Fold
from oddly.maths.pools.groups import CardGroup, DiceGroup, Group, faces_of, is_large_hand
from oddly.maths.pools.joint_folds import face_by_face
from oddly.maths.pools.lazy_lists import LazyList
from oddly.maths.pools.rules import LARGEST, LIST, SMALLEST, SORTED, SUM
from oddly.maths.pools.views import Rolls, Slices, View, positions
from oddly.maths.samples.bags import Bag
from oddly.maths.samples.dice import rolled
from oddly.maths.splits import bind, together, transform
from oddly.maths.sums import summed
from oddly.values import coercion, lists
from oddly.values.comparisons import equal, face_order, less, sorting
from oddly.values.notation import describe
from oddly.values.operations import Operation
from oddly.values.sizes import need_room_for
from oddly.values.value import ATOMS, TRUTHS, AbstractValue, Value, kind

HIGHEST, LOWEST = (0, 1), (-1, None)


class Pool(Law):
    """A pool has `groups` of dice or cards. `added` are the dice that `!` brings, which may be any number. `slices` say
    which are kept.
    """

    def __init__(self, groups: Sequence[Group], added: Sequence[Explosions] = (), slices: Slices = ()) -> None:
        self.groups = tuple(group for group in groups if group.size != 0)
        self.added, self.slices = tuple(added), slices

    lazy = True

    @property
    def closed(self) -> bool:
        return all(group.law.closed for group in self.groups)

    @staticmethod
    def of(items: Sequence[Value]) -> Pool:
        counts: dict[Value, int] = {}
        for item in items:
            counts[item] = counts.get(item, 0) + 1
        return Pool([DiceGroup(Point(item), count) for item, count in counts.items()])

    def window(self, start: int | None, stop: int | None) -> Pool:
        return Pool(self.groups, self.added, (*self.slices, (start, stop)))

    @cached
    def size(self) -> int:
        return sum(coercion.natural(group.size, "The number of dice") for group in self.groups)

    @property
    def kept(self) -> range:
        return positions(self.slices, self.size)

    @property
    def unsliced(self) -> bool:
        return not self.slices or (not self.added and len(self.kept) == self.size)

    @property
    def independent(self) -> bool:
        return not self.added and all(isinstance(group, DiceGroup) for group in self.groups)

    @property
    def any_size(self) -> bool:
        return any(isinstance(group.size, AbstractValue) for group in self.groups)

    @cached
    def plain(self) -> bool:
        """A pool is plain if every face is plain data, so that its dice can go face by face."""
        tables = (group.law.table() for group in self.groups)
        return not self.any_size and all(table.closed and not table.abstract_values for table in tables)

    def apply(self, row: Operation, operands: list[Law]) -> Law | None:
        name, rest = row.name, [operand.value if isinstance(operand, Point) else operand for operand in operands[1:]]
        if name == "in" and self.any_size and isinstance(sought := operands[0], Point) and self.unsliced:
            return extreme_of([(Point(0), 1), *self.showing(sought.value)], True).table().map(TRUTHS.__getitem__)
        if operands[0] is not self:
            return None
        summable = all(group.law.summable for group in self.groups)
        match name, *rest:
            case ("slice", int() | None as start, int() | None as stop, None):
                return self.window(start, stop)
            case ("sum",) if summable or all(adds_by_key(group.law) for group in self.groups):
                return self.total()
            case ("count", face) if self.any_size and self.unsliced and not isinstance(face, Law):
                return summed((law, 1, n) for law, n in self.showing(face))
            case ("count", face) if is_large_hand(self.groups) and self.unsliced and type(face) in ATOMS:
                deck = self.groups[0].law.table()
                marked = sum(copies for card, copies in deck.weights.items() if equal(card, face))
                if not self.added and deck.total > 1:
                    return hypergeometric(deck.total, marked, self.size)
            case ("len",) if not (self.added or self.any_size):
                return Point(len(self.kept))
        if self.added or not summable or not self.independent:
            return None
        index = rest[0] if name == "item" else None if rest or row.largest is None else 0 if row.largest else -1
        if type(index) is int:
            one = self.window(index, index + 1 or None)
            if (one.single_end() or one.kept) and not any(_has_truths(group.law) for group in self.groups):
                return one.total()
        return None

    def showing(self, face: Value) -> list[tuple[Law, Value]]:
        """For each group, the result has a law that is 1 if a die shows this face and 0 if not, and the number of
        dice.
        """
        return [(transform(law, lambda x: int(equal(x, face))), n) for law, n in self.groups]

    @property
    def keeps_an_end(self) -> bool:
        """A pool keeps an end if it is the highest or lowest few of like dice, whose sum has a formula in
        polynomials.
        """
        kept, die = self.kept, self.groups[0].law.table()
        at_an_end = len(self.groups) == 1 and (kept.start == 0 or kept.stop == self.size)
        return at_an_end and die.rational and not is_scattered(die, len(kept))

    def single_end(self) -> tuple[int | None, int | None] | None:
        """The result is `HIGHEST` or `LOWEST` if only that die is kept, even where the number of dice is a symbol."""
        if self.any_size:
            cut = (self.slices[0][0] or 0, self.slices[0][1]) if len(self.slices) == 1 else None
            return cut if cut in (HIGHEST, LOWEST) and all(less(0, group.size) for group in self.groups) else None
        if len(self.kept) != 1:
            return None
        return HIGHEST if 0 in self.kept else LOWEST if self.size - 1 in self.kept else None

    def total(self) -> Law:
        """The result is the law of the sum of the kept dice."""
        for group in self.groups:
            if not group.law.summable:
                for face in group.law.table().weights:
                    if kind(face) not in ("number", "truth", "map"):
                        message = f"Dice add up only if their faces are numbers or maps of them, not {describe(face)}."
                        raise OddlyError(message, coercion.USE_POOL)
                whole = self.independent and not self.slices and maps_summed((law, 1, n) for law, n in self.groups)
                return whole or transform(self, lists.total)
        if self.independent and self.slices and (end := self.single_end()):
            return summed([(extreme_of([(law, n) for law, n in self.groups], end == HIGHEST), 1, 1)])
        if self.unsliced and all(isinstance(group, DiceGroup) for group in self.groups):
            added = [(Point(explosions.total()), 1, 1) for explosions in self.added]
            return summed([*((law, 1, n) for law, n in self.groups), *added])
        deck = self.groups[0].law.table() if is_large_hand(self.groups) and self.unsliced and not self.added else None
        if deck and deck.rational and deck.total > 1:
            return HandTotal(deck, self.size, partial(transform, self, lists.total))
        if self.independent:
            dice, kept = [(law.table(), n) for law, n in self.groups], self.kept
            if not kept:
                return Point(0)
            if self.keeps_an_end:
                return (lowest_sum if kept.start else highest_sum)(dice[0][0], self.size, len(kept))
            is_one = len(kept) == len(dice) == 1 and self.size <= THRESHOLDS.statistic_dice
            if is_one and dice[0][0].rational and dice[0][0].plain_weights:
                return order.statistic(dice[0][0], self.size, kept.start)
            if any(die.lazy_rolls for die, _ in dice) and (
                exploded := kept_total(dice, kept.start, kept.stop, _kept_sum)
            ):
                return exploded
        return transform(self, lists.total)

    def added_counts(self) -> tuple[tuple[Value, Value], ...]:
        return tuple(pair for explosions in self.added for pair in explosions.counts())

    @cached
    def _table(self) -> Table:
        if self.plain:
            rolls = PoolRolls([type(group)(group.law.table(), group.size) for group in self.groups], self.added)
            return Point(View(LazyRoll(rolls), self.added_counts(), self.slices))
        if self.any_size and self.independent and not self.slices and (bag := rolled(self.groups, pooled=True)):
            return bag
        budget().need_states(self.size, "This pool", "dice")
        need_room_for((law.table().weights, n) for law, n in self.groups)
        parts = [Pool([group]) if isinstance(group, CardGroup) else None for group in self.groups]
        dice = [group.law for group, part in zip(self.groups, parts) if not part for _ in range(group.size)]
        others = Pool([part.groups[0] for part in parts if part], self.added)

        def arranged(both: Value) -> Value:
            items = (*both[1:], *coercion.items(both[0], ""))
            chosen = positions(self.slices, len(items))
            return highest_first(items)[chosen.start : chosen.stop]

        return transform(together([others, *dice], "This pool"), arranged)


def _kept_sum(dice: list[DiceGroup], start: int, stop: int) -> Law:
    return Pool(dice).window(start, stop).total()


def _has_truths(law: Law) -> bool:
    return isinstance(law, Table) and any(kind(face) == "truth" for face in law.weights)


def highest_first(items: Sequence[Value]) -> tuple[Value, ...]:
    return tuple(reversed(sorting(items, face_order)))


def merged(laws: Sequence[Law]) -> Law:
    """The result is one pool of the items of all these laws of lists. Any that is not a whole pool is listed, and its
    items join as fixed dice.
    """
    if len(laws) == 1 and isinstance(laws[0], Pool):
        return laws[0]
    whole = [law for law in laws if isinstance(law, Pool) and law.unsliced]
    others = [law for law in laws if not any(law is pool for pool in whole)]
    groups, added = [g for pool in whole for g in pool.groups], [a for pool in whole for a in pool.added]

    def joined(listed: Value) -> Law:
        is_alone = not whole and len(listed) == 1
        if is_alone and isinstance(listed[0], LazyList | Bag) and (ranked := listed[0].highest_first()):
            return Point(ranked)
        parts = [part for xs in listed for part in (xs.parts if isinstance(xs, JoinedList) else [xs])]
        items = [item for xs in parts for item in coercion.items(lists.ascending(xs) if _sortable(xs) else xs, "")]
        return Pool([*groups, *Pool.of(items).groups], added) if whole else Point(highest_first(items))

    if all(isinstance(law, Point) and not law.abstract_values for law in others):
        return joined([law.value for law in others if isinstance(law, Point)]) if others else Pool(groups, added)
    return bind(together(others, "This pool"), joined)


def _sortable(xs: Value) -> bool:
    return isinstance(xs, LazyList) and xs.items.comparable


class PoolRolls(Rolls):
    """This is the law of the dice of a pool, before any are cut or added."""

    descending = True

    def __init__(self, groups: Sequence[Group], added: Sequence[Explosions]) -> None:
        super().__init__()
        self.groups = groups
        self.size = sum(group.size for group in groups)
        self.faces = faces_of([*groups, *(DiceGroup(Point(face), 1) for more in added for face in more.faces)])

    @cached
    def rolled(self) -> list[int]:
        """This has the places, among all the faces, of those that the pool's own dice can show."""
        return [self.faces.index(face) for face in faces_of(self.groups)] or [0]

    def joint(self, folds: Sequence[Fold]) -> Table:
        fold = folds[-1]
        if fold.rule in (LIST, SORTED):
            self.need_room(fold)
        if THRESHOLDS.shortcuts and len(folds) == 1 and (law := self.closed_form(fold)):
            return law.table().map(lambda answer: (answer if fold.rule is SUM else (answer,),))
        return face_by_face(self.groups, self.faces, folds)

    def closed_form(self, fold: Fold) -> Law | None:
        """Sums and extremes of whole pools of dice, and the kept sum of like dice, need no walk. For any other fold the
        result is `None`.
        """
        dice = [group for group in self.groups if isinstance(group, DiceGroup)]
        if fold.added or len(dice) < len(self.groups):
            return None
        whole = (fold.start, fold.stop) == (0, self.size)
        mapping = fold.mapping or self.unmapped
        if fold.rule is SUM and whole:
            return summed((law.table().map(lambda face: sum(mapping[face])), 1, n) for law, n in dice)
        if fold.rule is SUM and fold.mapping is None:
            kept = Pool(dice).window(fold.start, fold.stop)
            return kept.total() if kept.keeps_an_end else None
        if fold.rule in (LARGEST, SMALLEST) and whole and mapping.one_each and mapping.kinds == {int}:
            return order.extreme(
                [(law.table().map(lambda x: mapping[x][0]), n) for law, n in dice], fold.rule is LARGEST
            )
        return None

    def need_room(self, fold: Fold) -> None:
        length = min(fold.stop - fold.start, self.size)
        need_room_for([(self.faces if fold.mapping is None else fold.mapping.values(), length)])
        kinds = len(self.faces) if fold.mapping is None else len(set(fold.mapping.values()))
        count = math.comb(length + kinds - 1, min(length, kinds - 1, 2000))
        if len(self.groups) == 1 and isinstance(deck := self.groups[0], CardGroup):
            count = min(count, math.comb(deck.law.total, min(deck.size, deck.law.total - deck.size, 2000)))
        budget().need_states(count, "This pool", "different rolls", TRY_TALLY)
        budget().need_memory(count * (2 * BYTES_PER_OUTCOME + 8 * length), "Listing this pool", TRY_TALLY)
