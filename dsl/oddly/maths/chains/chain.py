"""Every loop, recursion and game is explored into the one shape that this module defines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Small chains use lists, so that they need not import NumPy.
Indices: TypeAlias = "list[int] | NDArray[Any]"

CHANCE, OPPONENT = 0, -1  # owners of states; the player is 1


class Chain(NamedTuple):
    """A chain has the states `0 .. size - 1`, and `exits` ways to end.

    State 0 is the start, which no edge leads back to. The others are numbered as a breadth-first search finds them.

    The edges of state `s` are `offsets[s]` up to `offsets[s + 1]`. Edge `e` leads to `targets[e]`, where
    `~k` (that is, `-1 - k`) is exit `k`. It is taken with the chance `chances[labels[e]]` and adds the whole
    number `rewards[c][e]` to counter `c`. Several edges may join the same two states.

    Chances are positive `Fraction`s that add up to 1 in each state, or members of another field when they are
    formulas. Where `owners[s]` is not `CHANCE`, each edge is an option instead, and has chance 1. Where it is
    `at_once(n)`, both players move, and the edges are a matrix with a row of `n` for each of the player's options.
    """

    exits: int
    offsets: Indices
    targets: Indices
    labels: Indices
    chances: Sequence[Any]
    rewards: tuple[Indices, ...] = ()
    owners: Indices | None = None

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def edges(self, state: int) -> range:
        return range(self.offsets[state], self.offsets[state + 1])

    def steps(self) -> Iterator[tuple[int, int, Any]]:
        """Each edge of a chain in lists is given as its source, its target and its chance."""
        return ((s, self.targets[e], self.chances[self.labels[e]]) for s in range(self.size) for e in self.edges(s))

    @property
    def rational(self) -> bool:
        return all(isinstance(chance, int | Fraction) for chance in self.chances)

    def in_lists(self) -> Chain:
        """The result is the same chain with lists in place of arrays, which are quicker for walking one edge at a
        time.
        """
        offsets, targets, labels, *rewards = map(as_list, (self.offsets, self.targets, self.labels, *self.rewards))
        return self._replace(offsets=offsets, targets=targets, labels=labels, rewards=tuple(rewards))


def at_once(columns: int) -> int:
    """The result is the owner of a state in which both players move, and the opponent has so many options."""
    return 1 + columns


def as_list(column: Indices) -> list[int]:
    return column if isinstance(column, list) else column.tolist()


class Stalled(Exception):
    """Floating point makes no progress on this chain, or its numbers do not fit machine words."""
