"""These functions say what a player can see of the shuffles in a state, for the rows of a strategy."""

from collections.abc import Iterable, Iterator

from oddly.maths.cards.packs import places_in
from oddly.maths.cards.piles import PILE
from oddly.maths.cards.states import reach_of, shuffles_in
from oddly.values.value import ATOMS, AbstractValue, Map, Value, written_out


def face_up(value: Value) -> Value:
    """The result is a value as a player sees it, with `none` in place of any cards that are face down."""
    if type(value) is Map:
        return Map((key, face_up(item)) for key, item in value.items())
    if type(value) is tuple:
        return value if ATOMS.issuperset(map(type, value)) else tuple(map(face_up, value))
    return None if isinstance(value, AbstractValue) and shuffles_in([value]) else written_out(value)


def unseen_cards(values: Iterable[Value]) -> Iterator[Map]:
    """For each shuffle in these values, this yields how many of each card have not been turned over."""
    for holder, *_ in shuffles_in(values).values():
        pack, unread = holder.pack, (cell for cell in holder.known.cells if cell[PILE] & holder.known.unread)
        yield Map((pack.faces[n], min(x, pack.deal.copies[n])) for cards, _, x in unread for n in places_in(cards))


def cards_turned_in_place(values: Iterable[Value]) -> Iterator[tuple[Value, ...]]:
    """For each shuffle in these values, this yields the cards that are face up in it and will be read again."""
    for holders in shuffles_in(values).values():
        pack, known = holders[0].pack, holders[0].known
        turned = places_in(reach_of(holders) & ~known.unread & ~known.spent)
        yield tuple(pack.faces[known.possible(1 << place).bit_length() - 1] for place in turned)
