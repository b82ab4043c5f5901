"""A game in extensive form is a chain without cycles, together with what its players are shown."""

import heapq
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from flint import fmpq

from oddly.base import budget, cached
from oddly.maths.chains.chain import CHANCE, OPPONENT, Chain
from oddly.maths.chains.elimination import Scalar
from oddly.maths.chains.induction import Induction
from oddly.maths.chains.sparse import Array
from oddly.maths.endless.series import to_flint

PLAYERS = (1, OPPONENT)
ONE = fmpq(1)


class Advice(NamedTuple):
    """Best play takes the `options` with these numbers. It mixes them by their `chances`, or else they tie."""

    options: tuple[int, ...]
    chances: tuple[Scalar, ...] | None = None

    @staticmethod
    def mixing(chances: Sequence[Scalar] | Array) -> "Advice":
        options = tuple(n for n, chance in enumerate(chances) if chance)
        return Advice(options, tuple(chances[n] for n in options))

    @property
    def followed(self) -> dict[int, Scalar]:
        """This has the chance of each option that is played. A tie goes to the first."""
        return dict(zip(self.options, self.chances or [ONE]))


class Play(Protocol):
    """Best play can be followed through the chain. Its `memory` of the way so far is `None` at the start."""

    def advice(self, state: int, memory: Hashable, player: int) -> Advice: ...

    def after(self, state: int, memory: Hashable, branch: int) -> Hashable:
        """The result is the memory once the edge with this number, among those of the state, has been taken."""


class Arrival(NamedTuple):
    """Play comes to the decision or exit `node` with this `chance`. `gain` is the mean gain on the way times that."""

    node: int
    chance: Scalar
    gain: Scalar


def movers(owner: int) -> tuple[int, ...]:
    """The movers are the players who choose in a state that has this owner."""
    return PLAYERS if owner > 1 else () if owner == CHANCE else (owner,)


def choices(owner: int, branch: int) -> dict[int, int]:
    """The result has the number of each mover's option, on the edge with this number among those of a decision."""
    return dict(zip(PLAYERS, divmod(branch, owner - 1))) if owner > 1 else {owner: branch}


def widths(owner: int, edges: int) -> dict[int, int]:
    """The result has how many options each mover has, at a decision with so many edges."""
    return {player: last + 1 for player, last in choices(owner, edges - 1).items()}


class ExtensiveGame:
    """The nodes are the states of the chain that `induction` has put in order, and then its exits. A decision that is
    not in `signals` sees the whole state, and all that led to it.
    """

    def __init__(self, induction: Induction, signals: Mapping[int, int]) -> None:
        self.induction, self.size, self.signals = induction, induction.chain.size, signals
        self.payoffs, self.worth = list(map(to_flint, induction.payoffs)), list(map(to_flint, induction.worth))

    # A game that has only moves at once is solved in arrays, and needs none of these lists for its value.

    @cached
    def chain(self) -> Chain:
        chain = self.induction.chain.in_lists()
        return chain._replace(chances=list(map(to_flint, chain.chances)))

    @cached
    def owners(self) -> list[int]:
        return [*self.induction.owners.tolist(), *[CHANCE] * len(self.payoffs)]

    @cached
    def targets(self) -> list[int]:
        targets: list[int] = self.induction.targets.tolist()
        return targets

    @cached
    def heights(self) -> list[int]:
        """Every edge leads to a node of less height."""
        heights: list[int] = self.induction.layers.tolist()
        return heights

    def gain(self, edge: int) -> Scalar:
        return sum([worth * column[edge] for worth, column in zip(self.worth, self.chain.rewards)])

    def arrivals(self, starts: Mapping[int, Scalar], stops: Callable[[int], bool]) -> Iterator[Arrival]:
        """This yields where chance leads from nodes that have these chances, up to the next decisions, exits or
        `stops`.
        """
        chain, waiting = self.chain, {node: (chance, 0) for node, chance in starts.items()}
        queue = sorted((-self.heights[node], node) for node in starts)
        while queue:
            chance, gain = waiting.pop(node := heapq.heappop(queue)[1])
            if node >= self.size or self.owners[node] != CHANCE or stops(node):
                yield Arrival(node, chance, gain)
                continue
            budget().tick()
            for edge in chain.edges(node):
                target, share = self.targets[edge], chain.chances[chain.labels[edge]]
                if target not in waiting:
                    heapq.heappush(queue, (-self.heights[target], target))
                before, gained = waiting.get(target, (0, 0))
                waiting[target] = before + chance * share, gained + (gain + chance * self.gain(edge)) * share

    def endings(self, play: Play) -> dict[tuple[int, tuple[int, ...]], Scalar]:
        """The result has the chance that this play comes to each exit, with each set of rewards."""
        chain = self.chain
        waiting: dict[int, dict[tuple[Hashable, tuple[int, ...]], Scalar]] = {0: {(None, (0,) * len(self.worth)): ONE}}
        for node in sorted(range(self.size), key=self.heights.__getitem__, reverse=True):
            for (memory, rewards), chance in waiting.pop(node, {}).items():
                budget().tick("Playing", 0, None)
                for edge, share, later in self._moves(play, node, memory):
                    gained = tuple([x + column[edge] for x, column in zip(rewards, chain.rewards)])
                    target = self.targets[edge]
                    table, key = waiting.setdefault(target, {}), (later if target < self.size else None, gained)
                    table[key] = table.get(key, 0) + chance * share
        return {(end - self.size, gained): x for end, table in waiting.items() for (_, gained), x in table.items()}

    def _moves(self, play: Play, node: int, memory: Hashable) -> Iterator[tuple[int, Scalar, Hashable]]:
        chain, owner = self.chain, self.owners[node]
        mixtures = {player: play.advice(node, memory, player).followed for player in movers(owner)}
        for branch, edge in enumerate(chain.edges(node)):
            chance = chain.chances[chain.labels[edge]]
            for player, option in choices(owner, branch).items() if mixtures else ():
                chance *= mixtures[player].get(option, 0)
            if chance:
                yield edge, chance, play.after(node, memory, branch)
