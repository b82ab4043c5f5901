"""Two values hold a shuffle. A `Deck` is a list of some of its positions, and a `Card` is one position."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from oddly.base import THRESHOLDS, budget
from oddly.maths.cards.packs import DealSpec, Pack, fold_over, mask_of, most_orders
from oddly.maths.cards.piles import KnownCards, census
from oddly.maths.cards.readings import FAILS, Reading
from oddly.maths.cards.recall import DeckAbstraction
from oddly.maths.law import LazyRoll, Point, Table
from oddly.maths.pools.composites import Composite
from oddly.maths.pools.folds import FaceMap, Fold, folded
from oddly.maths.pools.lazy_lists import LazyList
from oddly.maths.pools.rules import LARGEST, LIST, SMALLEST, SUM, Order, Rule
from oddly.maths.splits import Changes, PartlyKnown, RollHolder, RollQuestion
from oddly.values import lists
from oddly.values.operations import OPERATIONS
from oddly.values.sizes import need_length, need_room_for
from oddly.values.value import ATOMS, Value, abstract_values_in, kind

LAZY_KINDS = ("number", "text", "list", "map")
ONLY_ITEM = operator.itemgetter(0)
USE_DRAW = "Ask about the cards that matter, or write `draw(n, deck)` if their order does not."


def dealt(deal: DealSpec, recall: DeckAbstraction) -> Table:
    """The result is the law of the cards in the order dealt. Unless the orders are few, its one outcome is a lazy
    deck.
    """
    need_length(deal.size)
    need_room_for([(deal.faces, deal.size)])
    if recall.listed or (deal.orders <= THRESHOLDS.few_orders and not recall.is_visible) or not deal.size:
        return deal.listed()
    pack = Pack(deal, recall)
    return Point(Deck(LazyRoll(pack), pack.unseen, range(deal.size)))


class Dealt(PartlyKnown):
    """This value holds some positions of a shuffle. A question about it asks for the classes of the cards at some
    positions, and may have a fold.
    """

    known: KnownCards

    @property
    def pack(self) -> Pack:
        pack: Pack = self.lazy_roll.source
        return pack

    @property
    def reach(self) -> int:
        """The positions that this value holds are the bits of this number."""
        raise NotImplementedError

    def inner(self) -> Iterator[Value]:
        return iter([self.lazy_roll])

    def is_unturned(self, places: int) -> bool:
        """A card that is face down counts as unseen until it is asked about, even if it can be only one thing."""
        return self.pack.recall.is_visible and places.bit_count() == 1 and bool(places & self.known.unread)

    def question(self, places: int, classes: tuple[int, ...], fold: Fold | None) -> RollQuestion:
        self.pack.check(self.known, places)
        return RollQuestion(self.lazy_roll, (places, classes, fold))

    def cases_for(self, asked: tuple[int, tuple[int, ...], Fold | None]) -> Table | None:
        (places, classes, fold), known = asked, self.known
        answered = isinstance(census(known.cells, places, classes, self.pack.copies), list)
        answered = answered and not self.is_unturned(places)
        if answered or any(fact.fold == fold for fact in known.facts) or (known.facts and not fold):
            return None
        self.pack.check(known, places)
        return self.pack.answered(known, places, classes, fold)

    def fact(self, fold: Fold, places: int, classes: tuple[int, ...]) -> Value:
        for fact in self.known.facts:
            if fact.fold == fold:
                return fact.answer
        raise self.question(places, classes, fold)

    def value_at(self, place: int, reading: Reading) -> Value:
        if (value := reading.of(self.known.possible(place))) is not NotImplemented:
            return value
        if not self.known.facts:
            raise self.question(place, reading.classes, None)
        return self.fact(fold_over(LIST, place, self.pack.mapping(reading)), place, reading.classes)[0]

    def card_at(self, place: int, reading: Reading) -> Value:
        """The result is the card at one position. It is looked at only as far as it takes to know what kind of value it
        is.
        """
        if (value := reading.of(self.known.possible(place))) is not NotImplemented:
            return value
        if (its_kind := self.value_at(place, reading.through(kind))) in LAZY_KINDS:
            return Card(self.lazy_roll, self.known, place, reading, its_kind)
        return self.value_at(place, reading)


@dataclass(unsafe_hash=True, repr=False)
class Card(Dealt):
    """A card is a `reading` of whatever lies at one `place`, which is given as a bit. Its items are cards too. Any
    other operation splits by its result.
    """

    rank = 7

    lazy_roll: LazyRoll
    known: KnownCards
    place: int
    reading: Reading
    kind: str

    @property
    def reach(self) -> int:
        return self.place

    @property
    def is_whole(self) -> bool:
        return self.reading.through(type).of(self.known.possible(self.place)) is int

    def changed(self, changes: Changes) -> Value:
        new = changes.get(self.lazy_roll, self.lazy_roll)
        if isinstance(new, LazyRoll):
            return Card(new, self.known, self.place, self.reading, self.kind)
        value = self.reading.of(new.possible(self.place))
        return Card(self.lazy_roll, new, self.place, self.reading, self.kind) if value is NotImplemented else value

    def show(self) -> str:
        return "a card"

    def force(self) -> Value:
        return self.value_at(self.place, self.reading)

    listed_out = force

    def applied(self, function: Callable[..., Value], before: Value, after: Value, *, lazy: bool = False) -> Value:
        others = (*before, *after)
        if ATOMS.issuperset(map(type, others)) or not any(abstract_values_in(others)):
            reading = self.reading.through(function, before, after)
            if (result := (self.card_at if lazy else self.value_at)(self.place, reading)) is not FAILS:
                return result
        return function(*before, self.force(), *after)

    def operate(self, name: str, a: Value, b: Value) -> Value:
        """Of two cards, the earlier is turned over: it is the likelier to be compared again."""
        if a is self and isinstance(b, Card) and b.place < self.place:
            b = b.force()
        return self.applied(OPERATIONS[name].run, *(((), (b,)) if a is self else ((a,), ())))

    def as_list(self, name: str, *arguments: Value) -> Value:
        if name == "unpack" and self.applied(lists.length, (), ()) == arguments[0]:
            whole = self.applied(lists.unpack, (), arguments, lazy=True)
            return tuple([lists.item(whole, place) for place in range(arguments[0])])
        if name in ("item", "get"):
            return self.applied(OPERATIONS[name].run, (), arguments, lazy=True)
        return self.applied(lists.contains, arguments, ()) if name == "in" else NotImplemented


@dataclass(unsafe_hash=True, repr=False)
class Deck(Dealt, LazyList):
    """A deck is a lazy list of the cards at some `places` of a shuffle. No position comes twice among them."""

    lazy_roll: LazyRoll
    known: KnownCards
    places: Sequence[int]
    mapping: FaceMap | None = None

    @property
    def items(self) -> FaceMap:
        return self.pack.unmapped if self.mapping is None else self.mapping

    @property
    def size(self) -> int:
        return len(self.places)

    @property
    def reach(self) -> int:
        return mask_of(self.places)

    def changed(self, changes: Changes) -> Value:
        new = changes.get(self.lazy_roll, self.lazy_roll)
        lazy_roll, known = (new, self.known) if isinstance(new, LazyRoll) else (self.lazy_roll, new)
        return Deck(lazy_roll, known, self.places, self.mapping)

    def show(self) -> str:
        return "a list of cards"

    def ask(self, rule: Rule) -> Value:
        reading, places = self.pack.reading(self.items), self.reach
        if rule.order is Order.WRITTEN:
            return folded(rule, [(self.value_at(1 << place, reading), 1) for place in self.places])
        counts = census(self.known.cells, places, reading.classes, self.pack.copies)
        if isinstance(counts, list):
            return folded(rule, zip(reading.values, counts))
        is_long_count = len(reading.classes) == 2 and self.size > THRESHOLDS.large_hand  # which `extreme` would ask
        if rule in (LARGEST, SMALLEST) and not (self.known.facts or is_long_count) and self.items.kinds == {int}:
            return self.extreme(rule)
        return self.fact(self.pack.fold_over(rule, places, self.items), places, reading.classes)

    def extreme(self, rule: Rule) -> Value:
        """Asking for each value in turn, from the best, leaves all the worse cards as one kind."""
        reading, cards = self.pack.reading(self.items), self.known.possible(self.reach)
        values = {x for items, group in zip(reading.values, reading.classes) if group & cards for x in items}
        for value in sorted(values, reverse=rule is LARGEST):
            if self.tested(SUM, operator.eq, value):
                return (value,)
        return ()

    def item(self, index: int) -> Value:
        place, cards = 1 << self.places[index], self.known.possible(1 << self.places[index])
        if self.is_unturned(place) and cards.bit_count() == 1:
            raise self.question(place, (cards,), None)
        return self.card_at(place, self.pack.reading(self.items).through(ONLY_ITEM))

    def force(self) -> Value:
        """The deck becomes a tuple of cards, which are still not looked at."""
        return tuple(map(self.item, range(self.size))) if self.items.one_each else self.listed_out()

    def listed_out(self) -> Value:
        pack, known = self.pack, self.known
        classes = pack.reading(self.items).classes
        unknown = sum(not known.tells(1 << place, classes) for place in self.places)
        orders = most_orders(unknown, [pack.copies(group) for group in classes])
        if pack.few_orders and 4 * orders >= pack.orders:
            raise pack.retry(listed=True)
        budget().need_states(orders, "This list of cards", "orders", USE_DRAW)
        return self.ask(LIST)

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Value:
        if not self.items.one_each:
            return NotImplemented
        places = self.places[start:stop:step]
        return Deck(self.lazy_roll, self.known, places, self.mapping) if places else ()

    def as_list(self, name: str, *arguments: Value) -> Value:
        if name == "listed" and self.items.one_each:
            return self
        if name == "multiset" and type(self.known) is KnownCards and self.items.one_each:
            # The owner of a real shuffle can forget the order of a hand unseen, which pays unless the hands are few.
            hands = math.comb(self.size + len(self.items.distinct) - 1, self.size)
            return self if hands > THRESHOLDS.few_orders else super().as_list(name)
        if name == "unique" and self.mapping is None and max(self.pack.deal.copies) == 1 and self.items.ranked:
            return self
        if name == "zip":
            return Zipped(arguments)
        if name == "cards in" and self.known == self.pack.unseen and self.mapping is None:
            return self.pack.faces, self.pack.deal.copies
        return super().as_list(name, *arguments)

    def operate(self, name: str, a: Value, b: Value) -> Value:
        if name != "+":  # card by card, which stops at the first that differs
            return NotImplemented
        if type(a) is type(b) and (a.lazy_roll, a.mapping) == (b.lazy_roll, b.mapping) and not a.reach & b.reach:
            return Deck(self.lazy_roll, self.known, (*a.places, *b.places), self.mapping)
        return super().operate(name, a, b)


class Zipped(Composite):
    """This is the `zip` of its parts, which are as long as each other. A loop over it holds no card before it comes to
    that card.
    """

    def force(self) -> Value:
        return tuple(zip(*[part.force() if isinstance(part, RollHolder) else part for part in self.parts]))

    def as_list(self, name: str, *arguments: Value) -> Value:
        size = lists.length(self.parts[0])
        match name, *arguments:
            case ("len",):
                return size
            case ("listed",):
                return self
            case ("zip", *parts):
                return Zipped(tuple(parts))
            case ("item", int() as index) if -size <= index < size:
                return tuple([lists.item(part, index) for part in self.parts])
            case ("slice", *ends):
                return Zipped(tuple([lists.part(part, *ends) for part in self.parts]))
        return NotImplemented
