"""These operations keep a face-down deck as plain data: a list of blanks, and the counts of the cards not yet drawn."""

from oddly.base import Unsolved
from oddly.values import lists
from oddly.values.value import AbstractValue, Value

BLANK = "\0"  # and then the number of a position, so that blanks sort in the order of their positions
Counts = tuple[int, ...]


class NotInTurn(Unsolved):
    """A deck is used in a way that blanks cannot stand for, so the program must be run as it was written."""


def blanks(deck: Value) -> tuple[str, ...]:
    return tuple(f"{BLANK}{position:09}" for position in range(lists.length(deck)))


def cards_in(deck: Value) -> tuple[tuple[Value, ...], Counts]:
    """The result has the different cards that a fresh shuffle was made of, and the number of copies of each."""
    if not isinstance(deck, AbstractValue) or (cards := deck.as_list("cards in")) is NotImplemented:
        raise NotInTurn("This is not a fresh shuffle.")
    return cards  # type: ignore[no-any-return]


def merged_counts(counts: Counts, readings: tuple[Value, ...]) -> Counts:
    """The first of the cards that have one reading gets the copies of them all."""
    merged, firsts = [0] * len(counts), dict[Value, int]()
    for number, (count, reading) in enumerate(zip(counts, readings)):
        merged[firsts.setdefault(reading, number)] += count
    return tuple(merged)


def draws(cards: tuple[Value, ...], counts: Counts) -> tuple[tuple[tuple[Value, Counts], int], ...]:
    """The result has each card that can be drawn, with the counts that it leaves, and then its weight."""
    return tuple([((cards[n], (*counts[:n], x - 1, *counts[n + 1 :])), x) for n, x in enumerate(counts) if x])


def widened(taken: tuple[str, ...], blank: Value) -> tuple[str, str]:
    """The result has the first and last positions that have been taken, once this blank is. It must not lie between
    those before it, since it might then have been taken already.
    """
    if not _is_blank(blank) or (taken and taken[0] <= blank <= taken[1]):
        raise NotInTurn("A card may be taken twice.")
    return min([blank, *taken]), max([blank, *taken])


def blank_in(row: Value) -> Value:
    """The result is the only blank in a row that `zip` or `enumerate` has made, or `none` if there is not just one."""
    blanks = [x for x in (row if type(row) is tuple else [row]) if _is_blank(x)]
    return blanks[0] if len(blanks) == 1 else None


def filled(row: Value, card: Value) -> Value:
    return tuple([card if _is_blank(x) else x for x in row]) if type(row) is tuple else card


def _is_blank(x: Value) -> bool:
    return type(x) is str and x.startswith(BLANK)
