"""A player who is sure of the best result in the whole game, but only by seeing the dice, was probably meant to guess.

Without the dice, a player knows only the options that are offered and the moves that are made. So they may be in any of
a set of states, and need one option that is best in them all. They can win blind if there is a way of choosing by which
they never come to a set that has no such option.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from oddly.base import budget
from oddly.maths.chains.chain import CHANCE, Chain, Stalled
from oddly.maths.chains.induction import Induction
from oddly.maths.chains.sparse import Array
from oddly.values.bounds import ends
from oddly.values.value import Value, common_step

States = frozenset[int]


def may_be_sure(
    chain: Chain, payoffs: Sequence[Value], worth: Sequence[Value], value: Value, player: int
) -> Value | None:
    """The result is the best that the game can end for the player, if chance has a part and the value may be that."""
    low, high = ends(value)
    if set(chain.chances) == {1} or player not in np.asarray(chain.owners):
        return None
    top = max(payoffs) if player > 0 else min(payoffs)
    if any(worth):
        step = common_step(set(map(Fraction, (*payoffs, *worth))))
        if high // step * step < low:  # no play has such a total
            return None
        top, lucky = None, chain._replace(chances=[1] * len(chain.chances), owners=np.full(chain.size, player))
        with suppress(Stalled):  # with a cycle, luck has no limit
            top = Induction(lucky, payoffs, worth).exactly(only_value=True)[0]
    return top if top is not None and low <= top <= high else None


class BlindPlay:
    """The edges that are `best` keep the player sure to win. `offered` gives what is offered in a state."""

    def __init__(self, chain: Chain, best: Array, player: int, offered: Callable[[int], Hashable]) -> None:
        self.chain, self.best, self.player, self.offered = chain.in_lists(), best, player, offered
        self.owners = np.asarray(chain.owners).tolist()
        self.lost: dict[States, None] = {}
        self.tried: set[States] = set()

    def dilemma(self) -> States | None:
        """The result is states that the player has to tell apart, or `None` if they can win blind.

        A set that comes round again is taken to be safe, so the search is repeated until it finds no new loss.
        """
        while True:
            known, self.tried = len(self.lost), set()
            if not all(map(self.wins, self.next_sets([0]))):
                return next(iter(self.lost))
            if len(self.lost) == known:
                return None

    def wins(self, states: States) -> bool:
        if states not in self.tried and states not in self.lost:
            self.tried.add(states)
            budget().tick("Looking for a way to win blind", len(self.tried), None)
            options = list(zip(*map(self.chain.edges, states)))
            is_mine = self.owners[min(states)] == self.player
            safe = (edges for edges in options if not is_mine or self.best[list(edges)].all())
            outcomes = (all(map(self.wins, self.next_sets(self.chain.targets[e] for e in edges))) for edges in safe)
            if not (any if is_mine else all)(outcomes):
                self.lost[states] = None
        return states not in self.lost

    def next_sets(self, starts: Iterable[int]) -> list[States]:
        """The result has the decisions that chance can lead to from these states, grouped by what is offered."""
        reached, pending, groups = set[int](), list(starts), dict[Hashable, set[int]]()
        while pending:
            if (state := pending.pop()) >= 0 and state not in reached:
                reached.add(state)
                if self.owners[state] == CHANCE:
                    pending += (self.chain.targets[edge] for edge in self.chain.edges(state))
                else:
                    groups.setdefault(self.offered(state), set()).add(state)
        return list(map(frozenset, groups.values()))
