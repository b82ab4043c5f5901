"""The shuffles in a whole state change at four points: at the head of a loop, where a hand becomes a multiset, on
entering a chain, and before a decision.
"""

from collections.abc import Callable, Iterable

from oddly.base import budget
from oddly.exact.cards.decks import Card, Dealt, Deck
from oddly.exact.cards.packs import mask_of, most_orders, places_in
from oddly.exact.cards.piles import KnownCards
from oddly.exact.law import LazyRoll
from oddly.exact.splits import substitute
from oddly.values.value import Value, abstract_values_in

State = tuple[Value, ...]
MOST_TURNED = 2  # cards that a loop may look at one by one as facts, which are never forgotten
MOST_FORESEEN = 9  # cards, past which a game is taken to read them all
STATES_OF_AN_ORDER = 100
FEWER_CARDS = "Offer fewer cards, or write `draw(n, deck)` if their order does not matter."


def shuffles_in(values: Iterable[Value]) -> dict[LazyRoll, list[Dealt]]:
    """For each shuffle in these values, the result has the values that hold it."""
    holders: dict[LazyRoll, list[Dealt]] = {}
    for abstract in abstract_values_in(values):
        if isinstance(abstract, Dealt):
            holders.setdefault(abstract.lazy_roll, []).append(abstract)
    return holders


def _reach(holders: Iterable[Dealt]) -> int:
    places = 0
    for holder in holders:
        places |= holder.reach
    return places


def _knowing(state: State, owns: Callable[[LazyRoll], bool], change: Callable[[list[Dealt]], KnownCards]) -> State:
    """The result is the state with `change` made to what is known of each shuffle that the caller `owns`. Only an owner
    sees all the holders, so only it may do this.
    """
    owned = [holders for lazy_roll, holders in shuffles_in(state).items() if owns(lazy_roll)]
    changes = {holders[0].lazy_roll: known for holders in owned if (known := change(holders)) is not holders[0].known}
    return substitute(state, changes) if changes else state


def forgotten(state: State, owns: Callable[[LazyRoll], bool]) -> State:
    """The state forgets the order of the cards that nothing holds, and of those that have been read, in the hope that
    they are finished with.
    """
    return _knowing(state, owns, _less)


def _less(holders: list[Dealt]) -> KnownCards:
    known, pack, reach = holders[0].known, holders[0].pack, _reach(holders)
    if known.facts:
        if pack.recall.piles is False:
            raise pack.retry(piles=True)
        if sum(fact.fold.stop - fact.fold.start == 1 for fact in known.facts) > MOST_TURNED:
            raise pack.retry(facts=False)
        return known
    held = _reach(holder for holder in holders if isinstance(holder, Card))
    kept = reach if known.sealed else reach & (pack.recall.kept(known) | held | known.in_hand)
    return known.forgetting(~(kept | 1 << pack.size))


def gathered(state: State, slot: int, owns: Callable[[LazyRoll], bool]) -> State:
    """The state forgets the order of the hand in this slot, which nothing will read, and of cards that nothing holds.

    The piles that lie within the hand become one, if nothing else holds them. Positions are only names, so that pile
    then trades places with spent cards until it has the last of them all. States that differ only in where a card was
    taken from the hand are then the same.
    """
    hand = state[slot]
    if type(hand) is not Deck or type(hand.known) is not KnownCards or not owns(hand.lazy_roll):
        return state
    if hand.known.facts or hand.known.sealed:
        return state
    others = _reach(shuffles_in(state[:slot] + state[slot + 1 :]).get(hand.lazy_roll, ())) | 1 << hand.pack.size
    known = hand.known.forgetting(~(hand.reach | others))
    if pile := known.piles_within(hand.reach & ~others & ~known.spent):
        free = pile | known.spent & ~others & ~hand.reach
        moved = mask_of([*places_in(free)][-pile.bit_count() :])
        spent = (known.spent | pile) & ~moved
        known = known._replace(
            cells=known.merged({pile: moved, known.spent: spent}), unread=known.unread & ~free, spent=spent
        )
        hand = hand.but(places=tuple(places_in(hand.reach & ~pile | moved)))
    known = known._replace(in_hand=known.in_hand & others | hand.reach)
    return tuple(substitute((*state[:slot], hand, *state[slot + 1 :]), {hand.lazy_roll: known}))


def renamed(state: State, owns: Callable[[LazyRoll], bool]) -> State:
    """Each shuffle gets a free lazy roll that is the same for every shuffle of the same cards, so that a chain can find
    the state again.
    """
    lazy_rolls = [lazy_roll for lazy_roll in shuffles_in(state) if owns(lazy_roll)]
    return (
        substitute(state, {lazy_roll: lazy_roll.source.name(n) for n, lazy_roll in enumerate(lazy_rolls)})
        if lazy_rolls
        else state
    )


def foreseen(state: State, owns: Callable[[LazyRoll], bool]) -> State:
    """Before a decision, the state is split until it knows all that the game will go on to read of its shuffles."""
    return _knowing(state, owns, _sealed)


def _sealed(holders: list[Dealt]) -> KnownCards:
    known, pack, reach = holders[0].known, holders[0].pack, _reach(holders)
    if known.sealed:
        return known
    ahead = sorted((place, classes) for place, classes in pack.recall.foreseen if place & reach)
    if unknown := [(place, classes) for place, classes in ahead if not known.tells(place, classes)]:
        finest = max((classes for _, classes in unknown), key=len)
        cards = reach.bit_count() if len(dict(ahead)) > MOST_FORESEEN else len(dict(unknown))
        orders = most_orders(cards, [pack.copies(group) for group in finest])
        budget().need_states(orders * STATES_OF_AN_ORDER, "This game", "states", FEWER_CARDS)
        raise holders[0].question(*unknown[0], None)
    return known._replace(sealed=True)
