"""A lazy list holds dice or cards that have not been looked at, and answers each question by a fold."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from oddly.base import LimitError, OddlyError
from oddly.maths.maps import has_amounts
from oddly.maths.pools.composites import Distinct, joined
from oddly.maths.pools.folds import FaceMap, Fold, ItemsFor, folded, stepped
from oddly.maths.pools.rules import LARGEST, LIST, MAP_SUM, PRODUCT, SMALLEST, SORTED, SUM, Matches, Order, Rule
from oddly.maths.splits import Changes, RollHolder, substitute
from oddly.values import coercion, lists
from oddly.values.bounds import Imprecise
from oddly.values.comparisons import equal
from oddly.values.notation import brief
from oddly.values.value import TRUTHS, Truth, Value, abstract_values_in

KEPT_ITEMS = 50_000


def _one(_: Value) -> int:
    return 1


class LazyList(RollHolder):
    """In a lazy list, each face stands for the `items` that a comprehension makes of it. With no `mapping`, it stands
    for itself.
    """

    kind = "list"
    rank = 6
    mapping: FaceMap | None
    joins = True  # `+` can keep it as a part
    backwards = False  # whether folds see the items last first
    endless = False  # whether explosions may add any number of dice
    shows_any_face = False  # whether every face is sure to be in it in some run

    @property
    def items(self) -> FaceMap:
        raise NotImplementedError

    @property
    def size(self) -> int:
        """The size is the number of faces in the list, each of which may stand for any number of items."""
        raise NotImplementedError

    def ask(self, rule: Rule) -> Value:
        """The result is the rule's answer for this list. If that is not yet known, a `Split` is raised."""
        raise NotImplementedError

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Value:
        """The result is a slice of the list, or `NotImplemented`. There must be one item for each face, unless the list
        is only reversed.
        """
        raise NotImplementedError

    def but(self, **changes: Value) -> Self:
        return type(self)(**vars(self) | changes)

    def show(self) -> str:
        return "a list of rolls"

    def force(self) -> Value:
        return self.ask(LIST)[:: -1 if self.backwards else 1]

    def item(self, index: int) -> Value:
        return (self.sliced(index, index + 1 or None, None).ask(LIST) or (NotImplemented,))[0]

    def highest_first(self) -> LazyList | None:
        """The result has the same items in the order of a pool, or is `None` if they cannot then stay lazy."""
        return None if self.endless or self.items.ranked is None else Ranked(self, range(lists.length(self)))

    def mapped(self, items_for: ItemsFor, key: Hashable = None) -> Self | None:
        """The result is a comprehension over this list. It is `None` if the list must be written out, as when a face
        fails that may not be in the roll.

        Each case of a split asks again, so the result is kept under the `key` of the function, if it has one.
        """
        flip, images = -1 if self.backwards else 1, self.items.images
        if (key, flip) in images:
            return self.but(mapping=images[key, flip])
        try:
            made = {x: items_for(x)[::flip] for x in self.items.distinct}
        except OddlyError as error:
            if isinstance(error, LimitError | Imprecise) or self.shows_any_face:
                raise
            return None
        if next(abstract_values_in(made.values()), None):
            return None
        mapping = FaceMap((face, tuple([y for x in xs for y in made[x]])) for face, xs in self.items.items())
        if key is not None:
            if len(images) * len(made) > KEPT_ITEMS:
                images.clear()
            images[key, flip] = mapping
        return self.but(mapping=mapping)

    def tested(self, rule: Rule, test: Callable[..., int], *given: Value) -> Value:
        """The result is the rule's answer for the list of `test(item, *given)` for each item."""
        marked = self.mapped(lambda x: (int(test(x, *given)),), (test, given))
        return NotImplemented if marked is None else marked.ask(rule)

    def as_list(self, name: str, *arguments: Value) -> Value:
        items = self.items
        match name, *arguments:
            case ("len",):
                return self.size if items.one_each and not self.endless else self.tested(SUM, _one)
            case ("sum",) if items.kinds <= {int, Fraction, Truth}:
                view = self if Truth not in items.kinds else self.mapped(lambda x: (coercion.number(x, ""),))
                return view.ask(SUM) if view else NotImplemented
            case ("sum",) if not self.endless and all(has_amounts(x, (int, Truth, Fraction)) for x in items.distinct):
                return self.ask(MAP_SUM)
            case ("product",) if items.kinds <= {int, Fraction} and not self.endless:
                return self.ask(PRODUCT)
            case ("count", value):
                return self.tested(SUM, lists.counted) if value is lists.MISSING else self.tested(SUM, equal, value)
            case ("any",) | ("all",) | ("in", _):
                test = equal if name == "in" else lists.counted
                extreme = self.tested(SMALLEST if name == "all" else LARGEST, test, *arguments)
                return extreme if extreme is NotImplemented else TRUTHS[extreme[0] if extreme else name == "all"]
            case ("extreme", largest) if items.comparable:
                return (self.ask(LARGEST if largest else SMALLEST) or (NotImplemented,))[0]
            case ("item", int() as index) if items.one_each:
                if not (self.endless or -self.size <= index < self.size):
                    raise OddlyError(f"There is no item {brief(index)} in a list of {self.size}.", lists.FROM_ZERO)
                return self.item(index)
            case ("slice", *_) if items.one_each or arguments == (None, None, -1):
                return self.sliced(*arguments)
            case ("reversed",):
                return self.sliced(None, None, -1)
            case ("sorted",) if items.comparable:
                ranked = self.highest_first()
                return self.ask(SORTED) if ranked is None else ranked.sliced(None, None, -1)
            case ("multiset",) if (ranked := self.highest_first()) is not None:
                return ranked.force()
            case ("open hand",) if items.comparable:
                return self.ask(SORTED)
            case ("unique",) if items.ranked is not None and not self.endless:
                return Distinct((self,))
        return NotImplemented

    def operate(self, name: str, a: Value, b: Value) -> Value:
        other = b if a is self else a
        if name == "+":
            return joined(a, b)
        if name not in ("==", "!=") or type(other) is not tuple or self.endless or any(abstract_values_in([other])):
            return NotImplemented
        matched = self.ask(Rule(Matches(other[:: -1 if self.backwards else 1]), 0, Order.WRITTEN))
        return TRUTHS[(matched == len(other)) == (name == "==")]


@dataclass(frozen=True)
class Within:
    """This step applies a fold to a list's items in their ranked order. Its state is a position, and the fold's own
    state.
    """

    fold: Fold

    def __call__(self, state: tuple[int, Value], item: Value, count: int) -> tuple[int, Value]:
        position, answer = state
        if shown := self.fold.overlap(position, count):
            answer = stepped(self.fold.rule, self.fold.items_of(item), shown, answer)
        return min(position + count, self.fold.stop), answer


@dataclass(unsafe_hash=True, repr=False)
class Ranked(LazyList):
    """This list has the `places` of another lazy list once that is sorted, highest first. The other's items are its
    faces.
    """

    whole: LazyList
    places: range
    mapping: FaceMap | None = None
    backwards: bool = False

    @property
    def items(self) -> FaceMap:
        return self.whole.items.as_faces if self.mapping is None else self.mapping

    @property
    def size(self) -> int:
        return len(self.places)

    def inner(self) -> Iterator[Value]:
        return iter([self.whole])

    def changed(self, changes: Changes) -> Value:
        whole = substitute(self.whole, changes)
        if isinstance(whole, LazyList):
            return self.but(whole=whole)
        faces = [face for face, count in lists.tally(whole) for _ in range(count)][self.places.start : self.places.stop]
        return tuple([item for face in faces for item in self.items[face]])[:: -1 if self.backwards else 1]

    def ask(self, rule: Rule) -> Value:
        if not self.places:
            return rule.start
        if self.size == lists.length(self.whole) and rule.order is not Order.WRITTEN:
            whole = self.whole if self.mapping is None else self.whole.mapped(self.mapping.__getitem__)
            assert whole is not None
            return whole.ask(rule)
        if rule.order is Order.RANKED and self.mapping is not None:
            return folded(rule, [((item,), 1) for item in self.ask(LIST)])
        step = Within(Fold(rule, self.places.start, self.places.stop, self.mapping))
        return self.whole.ask(Rule(step, (0, rule.start), Order.RANKED))[1]

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Value:
        places = self.places[:: -1 if self.backwards else 1][start:stop:step]
        if abs(places.step) != 1:
            return NotImplemented
        return self.but(places=places[:: places.step] or range(0), backwards=places.step < 0)

    def highest_first(self) -> LazyList | None:
        return self.but(backwards=False) if self.mapping is None else super().highest_first()
