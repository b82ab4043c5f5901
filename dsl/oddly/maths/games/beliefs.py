"""A game of one player who does not see everything is solved by backward induction over beliefs.

A *belief* gives a weight to each state that the player may be in, in proportion to its chance given all that they have
seen and done. Nothing else about the past matters, so equal beliefs are one state. Taking an option moves the weights
on to the next decisions, and those that give one signal make up one of the beliefs that can follow.

Weights are whole numbers without a common factor, and the value of a belief is not divided by their sum. It is then
linear in the weights, and has no denominators but those of the dice.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from flint import fmpq

from oddly.base import budget
from oddly.maths.chains.chain import CHANCE
from oddly.maths.chains.elimination import Scalar
from oddly.maths.games.extensive import ONE, Advice, Arrival, ExtensiveGame

Belief = tuple[tuple[int, int], ...]  # nodes with their weights, in order
ROLLING = ~0  # in place of a signal, at a roll
BYTES_PER_WEIGHT, BYTES_PER_OPTION = 150, 500


class Step(NamedTuple):
    """An edge gives a mean `gain`, with the payoffs of any exits. Each entry of `nodes` has a signal, a node that the
    edge leads to, and that node's weight over `total`.
    """

    gain: Scalar
    nodes: list[tuple[int, int, int]]
    total: int


class Sequel(NamedTuple):
    """An option gives a `gain`. Each signal that can follow has the number of a belief, and a factor over `total` for
    that belief's weights.
    """

    gain: Scalar
    beliefs: dict[int, tuple[int, int]]
    total: int


class Beliefs:
    """The game is solved as this is made. A memory is the number of a belief, with the option that was taken."""

    def __init__(self, game: ExtensiveGame, player: int) -> None:
        self.game, self.player = game, player
        self.numbers: dict[Belief, int] = {}
        self.beliefs: list[Belief] = []
        self.steps: dict[int, Step] = {}
        self.first = self.sequel([(self.step(0, 0), 1)])
        self.options: list[list[Sequel]] = []
        self.explore()
        self.values: list[Scalar] = [0] * len(self.beliefs)
        heights = [max([game.heights[node] for node, _ in belief]) for belief in self.beliefs]
        best = max if player > 0 else min
        for done, number in enumerate(sorted(range(len(heights)), key=heights.__getitem__)):
            self.values[number] = best(map(self.worth, self.options[number]))
            if not done & 255:
                budget().tick("Working backwards", done, len(heights))
        self.value = self.worth(self.first)

    def explore(self) -> None:
        game, meter, memory = self.game, budget(), 0
        of_node: dict[int, list[Step]] = {}
        for done, belief in enumerate(self.beliefs):  # which grows
            for node, _ in belief:
                if node not in of_node:
                    of_node[node] = [self.step(game.targets[e], game.gain(e)) for e in game.chain.edges(node)]
            rows = [[(step, weight) for step in of_node[node]] for node, weight in belief]
            self.options.append(list(map(self.sequel, zip(*rows))))
            memory += BYTES_PER_WEIGHT * len(belief) + BYTES_PER_OPTION * len(rows[0])
            if not done & 63:
                meter.tick("Exploring beliefs", len(self.beliefs), None)
                meter.need_states(len(self.beliefs), "This game", "beliefs")
                meter.need_memory(memory, "This game")
        meter.used("backward induction over {:,} beliefs", len(self.beliefs))

    def signal(self, node: int) -> int:
        return ROLLING if self.game.owners[node] == CHANCE else self.game.signals.get(node, ~node)

    def step(self, target: int, gain: Scalar) -> Step:
        """An edge is followed through one roll at most, so that the rolls after that are made once for a belief."""
        if target not in self.steps:
            self.steps[target] = self.step_to(self.game.arrivals({target: ONE}, target.__ne__))
        return self.steps[target]._replace(gain=self.steps[target].gain + gain)

    def step_to(self, arrivals: Iterable[Arrival]) -> Step:
        game, gain, chances = self.game, 0, dict[int, Scalar]()
        for node, chance, gained in arrivals:
            gain += gained if node < game.size else gained + chance * game.payoffs[node - game.size]
            if node < game.size:
                chances[node] = chance
        total = math.lcm(*(int(chance.q) for chance in chances.values()))
        return Step(gain, [(self.signal(node), node, int(chance * total)) for node, chance in chances.items()], total)

    def sequel(self, steps: Sequence[tuple[Step, int]]) -> Sequel:
        total, gain = math.lcm(*[step.total for step, _ in steps]), 0
        by_signal: dict[int, dict[int, int]] = {}
        for step, weight in steps:
            if step.gain:
                gain += step.gain * weight
            weight *= total // step.total
            for signal, node, share in step.nodes:
                weights = by_signal.setdefault(signal, {})
                weights[node] = weights.get(node, 0) + weight * share
        if rolling := by_signal.pop(ROLLING, None):
            chances = {node: fmpq(weight, total) for node, weight in rolling.items()}
            further = self.step_to(self.game.arrivals(chances, lambda node: False))
            nodes = [(signal, *pair) for signal, weights in by_signal.items() for pair in weights.items()]
            return self.sequel([(Step(gain, nodes, total), 1), (further, 1)])
        following = {}
        for signal, weights in by_signal.items():
            common = math.gcd(*weights.values())
            belief = tuple(sorted([(node, weight // common) for node, weight in weights.items()]))
            if (number := self.numbers.setdefault(belief, len(self.beliefs))) == len(self.beliefs):
                self.beliefs.append(belief)
            following[signal] = number, common
        return Sequel(gain, following, total)

    def worth(self, sequel: Sequel) -> Scalar:
        ahead = sum([self.values[number] * factor for number, factor in sequel.beliefs.values()], fmpq(0))
        return sequel.gain + ahead / sequel.total

    def belief_at(self, state: int, memory: Hashable) -> int:
        sequel = self.options[memory[0]][memory[1]] if isinstance(memory, tuple) else self.first
        return sequel.beliefs[self.signal(state)][0]

    def advice(self, state: int, memory: Hashable, player: int) -> Advice:
        number = self.belief_at(state, memory)
        return Advice(tuple(n for n, x in enumerate(self.options[number]) if self.worth(x) == self.values[number]))

    def after(self, state: int, memory: Hashable, branch: int) -> Hashable:
        return memory if self.game.owners[state] == CHANCE else (self.belief_at(state, memory), branch)
