"""A stretch of a game in which two players have secrets is solved in its sequence form (Koller, Megiddo and von
Stengel, 1994).

An *information set* is a decision as its player knows it: by its signal, and by all that they saw and did before. A
*sequence* is such a set with one of its options, and sequence 0 is the start. A *plan* gives each sequence the product
of the chances with which its player takes the options on the way. The mean payoff is then linear in each player's plan,
so the best plans solve a linear program and its dual, which are only as large as the game.

Whatever found the plans, the value lies between what the two best replies to them get. Those are worked out in
fractions, so if they agree the value is proved, and otherwise they are proven bounds on it.
"""

import heapq
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from flint import fmpq

from oddly.base import budget
from oddly.maths.chains.chain import OPPONENT
from oddly.maths.chains.elimination import Scalar
from oddly.maths.games.extensive import ONE, PLAYERS, Advice, ExtensiveGame, widths
from oddly.maths.games.linear_programs import LinearProgram, Solution, Vector

Sequences = tuple[int, int]  # the latest of the player, and that of the opponent
Flow = dict[Sequences, tuple[Scalar, Scalar]]  # the chance of each by the dice alone, and its mean gain times that
BYTES_PER_PLAY = 400
FLOAT_BITS = 60  # to which the plans that floats find are rounded


class InformationSet(NamedTuple):
    """An information set follows the `parent` sequence, and its options make the `sequences`."""

    parent: int
    sequences: range


class SequenceForm:
    """The stretch goes from `start` to the nodes for which `value_of` does not give `None`."""

    def __init__(self, game: ExtensiveGame, start: int, value_of: Callable[[int], Scalar | None]) -> None:
        self.game = game
        self.sets: dict[int, dict[Hashable, InformationSet]] = {player: {} for player in PLAYERS}
        self.counts = dict.fromkeys(PLAYERS, 1)  # of sequences
        self.mixtures: dict[int, list[Scalar]] = {}  # the chance of each sequence, once its set is reached
        self.ends = self.explore(start, value_of)
        budget().used("a linear program for {:,} sequences of moves", sum(self.counts.values()))

    def explore(self, start: int, value_of: Callable[[int], Scalar | None]) -> Flow:
        """Plays that come to one node with the same sequences are merged. The result has the plays that have ended."""
        game, ends, plays = self.game, Flow(), 0
        waiting: dict[int, Flow] = {}
        queue: list[tuple[int, int]] = []

        def arrive(target: int, extra: Scalar, flow: Flow) -> None:
            for node, share, gain in game.arrivals(
                {target: ONE}, lambda node: node != start and value_of(node) is not None
            ):
                if (value := None if node == start else value_of(node)) is None and node not in waiting:
                    heapq.heappush(queue, (-game.heights[node], node))
                table = waiting.setdefault(node, {}) if value is None else ends
                gain += share * (extra + (value or 0))
                for sequences, (chance, gained) in flow.items():
                    before, gained_before = table.get(sequences, (0, 0))
                    table[sequences] = before + chance * share, gained_before + gained * share + chance * gain

        arrive(start, 0, {(0, 0): (ONE, 0)})
        while queue:
            flow = waiting.pop(node := heapq.heappop(queue)[1])
            plays += len(flow) * len(edges := game.chain.edges(node))
            budget().tick("Listing plays", plays, None)
            budget().need_states(plays, "With its secrets, this game", "plays")
            budget().need_memory(plays * BYTES_PER_PLAY, "With its secrets, this game")
            for edge, moved in zip(edges, zip(*[self.following(node, sequences) for sequences in flow])):
                arrive(game.targets[edge], game.gain(edge), dict(zip(moved, flow.values())))
        return ends

    def set_at(self, node: int, sequences: Sequences, player: int) -> InformationSet:
        """A player who sees everything knows the other's sequence too."""
        game, parent = self.game, sequences[player == OPPONENT]
        key = (parent, game.signals[node]) if node in game.signals else (sequences, node)
        if (known := self.sets[player].get(key)) is None:
            first = self.counts[player]
            self.counts[player] += widths(game.owners[node], len(game.chain.edges(node)))[player]
            known = self.sets[player][key] = InformationSet(parent, range(first, self.counts[player]))
        return known

    def following(self, node: int, sequences: Sequences) -> list[Sequences]:
        """The result has the sequences after each edge of a decision."""
        owner = self.game.owners[node]
        mine = sequences[:1] if owner == OPPONENT else self.set_at(node, sequences, 1).sequences
        theirs = sequences[1:] if owner == 1 else self.set_at(node, sequences, OPPONENT).sequences
        return [(a, b) for a in mine for b in theirs]

    def program(self) -> LinearProgram:
        """The variables are what the player is sure of from the start, their plan, and what they are sure of from each
        of the opponent's sets. The rows are those of the plan, and then one for each of the opponent's sequences.

        Payoffs are moved and scaled to lie from 0 to 1. More weight then never hurts the player, so the weights of a
        set need only add up to at most that of its parent.
        """
        means = [gain / chance for chance, gain in self.ends.values()]
        low, spread = min(means), max(means) - min(means) or 1
        heaviest = max(chance for chance, _ in self.ends.values())
        plan: list[Vector] = [{1: ONE}]
        plan += ({1 + x.parent: -ONE} | {1 + s: ONE for s in x.sequences} for x in self.sets[1].values())
        replies, width = [{0: ONE}], 1 + self.counts[1]
        for column, (parent, sequences) in enumerate(self.sets[OPPONENT].values(), width):
            replies[parent][column] = -ONE
            replies += ({column: ONE} for _ in sequences)
        for (mine, theirs), (chance, gain) in self.ends.items():
            if entry := low * chance - gain:
                replies[theirs][1 + mine] = entry / (spread * heaviest)
        return LinearProgram(plan + replies, width + len(self.sets[OPPONENT]))

    def solve(self, tolerance: float = 0) -> tuple[Scalar, Scalar]:
        """The result is bounds on the value that are at most `tolerance` apart."""
        program = self.program()
        if not program.is_small:
            rough = program.in_floats()
            if tolerance:
                low, high = self.bounds(Solution(*({k: _rounded(x) for k, x in side.items()} for side in rough)))
                if float(high - low) <= tolerance:
                    return low, high
        low, high = self.bounds(program.exactly())
        assert low == high, "The best replies disagree."
        return low, high

    def bounds(self, solution: Solution) -> tuple[Scalar, Scalar]:
        """The solution's plans are taken on, and the result has what the best reply to each gets."""
        mine = self.adopt(1, solution.values, 1)
        theirs = self.adopt(OPPONENT, solution.prices, 1 + len(self.sets[1]))
        return self.best_reply(OPPONENT, mine), self.best_reply(1, theirs)

    def adopt(self, player: int, weights: Mapping[int, Scalar], first: int) -> list[Scalar]:
        """The player mixes the options of each set in proportion to their weights, which are numbered from `first`. The
        result is the plan that this makes.
        """
        plan, mixture = [ONE], [ONE]
        for parent, sequences in self.sets[player].values():
            shares = [weights.get(first + s, 0) for s in sequences]
            total = sum(shares)
            chances = [x / total for x in shares] if total else [ONE] + [0] * (len(shares) - 1)
            mixture += chances
            plan += [plan[parent] * chance for chance in chances] if plan[parent] else [0] * len(chances)
        self.mixtures[player] = mixture
        return plan

    def best_reply(self, player: int, plan: list[Scalar]) -> Scalar:
        """The result is the mean payoff when this player does their best against the other's plan."""
        own, best = (0, max) if player == 1 else (1, min)
        worth: list[Scalar] = [fmpq(0)] * self.counts[player]
        for sequences, (_, gain) in self.ends.items():
            if weight := plan[sequences[1 - own]]:
                worth[sequences[own]] += weight * gain
        for parent, options in reversed(self.sets[player].values()):
            worth[parent] += best(worth[options.start : options.stop])
        return worth[0]

    def advice(self, node: int, sequences: Sequences, player: int) -> Advice:
        return Advice.mixing([self.mixtures[player][s] for s in self.set_at(node, sequences, player).sequences])


def _rounded(weight: float) -> Scalar:
    return fmpq(int(weight * 2**FLOAT_BITS)) if 0 < weight < 2**FLOAT_BITS else 0
