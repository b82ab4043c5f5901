"""A game is explored as one chain, whose exits are given their mean payoffs, and is then solved."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from oddly.analysis.sight.doubts import sighted
from oddly.base import THRESHOLDS, LimitError, OddlyError, budget, cached, ticking
from oddly.base.numerals import from_flint
from oddly.engine import growth
from oddly.engine.census import working_on
from oddly.engine.frontier import Frontier
from oddly.engine.loops import heads
from oddly.engine.loops.explorer import Explorer, lists_at
from oddly.engine.regions import Explored, Region
from oddly.engine.states import Env, Position
from oddly.engine.steps import routine_of
from oddly.ir.cuts import CutPoints
from oddly.ir.graph import Decide, Graph, Reject
from oddly.lower.decisions import FIXED_RULE, TWO_PLAYERS
from oddly.maths import summaries
from oddly.maths.chains.chain import Stalled
from oddly.maths.chains.sparse import Array
from oddly.maths.chains.stalls import MAY_NEVER_END
from oddly.maths.games.beliefs import Beliefs
from oddly.maths.games.extensive import PLAYERS, Advice, Play
from oddly.maths.games.stages import Stages
from oddly.maths.law import Lost, Point, Table
from oddly.maths.stand_ins import Inspected, StandIn
from oddly.optimise.passes.totals import totals_of_game
from oddly.values.arithmetic import add, multiply, numeric
from oddly.values.bounds import Enclosure, NeedsExact, precision
from oddly.values.lists import length
from oddly.values.notation import describe
from oddly.values.value import Value, forced, kind, tidy

ENDLESS_SECRETS = "Secrets and moves made at once need a game that is sure to end within some number of moves."
NOT_OPPOSITE = "This game gives each player a score, but their aims must be opposite: what one wins, the other loses."
LIMIT_ROUNDS = "Limit the rounds, as in `for round in 1..20`, and put a cap on any dice that explode."


class Trapped(OddlyError):
    """Some runs never come to the next state of the game, nor to its end."""


class OpenPlay(NamedTuple):
    """Where nothing is hidden, best play needs no memory. `best` marks its edges."""

    offsets: Sequence[int] | Array
    best: Array

    def advice(self, state: int, memory: Hashable, player: int) -> Advice:
        return Advice(tuple(np.flatnonzero(self.best[self.offsets[state] : self.offsets[state + 1]]).tolist()))

    def after(self, state: int, memory: Hashable, branch: int) -> Hashable:
        return None


class DecisionProblem:
    """A game is explored and solved as this is made. `aim` is 1 to make the mean largest, or -1 to make it least."""

    play: Play
    ends_surely = True  # whether chance has no more say after the last state

    def __init__(self, graph: Graph, env: Env, aim: int, *, only_value: bool = False) -> None:
        self.graph, self.aim = graph, aim
        self.points, self.routine = CutPoints(graph), routine_of(graph)
        self.env = self.routine.unset | env
        self.lists: dict[Position, tuple[Sequence[Value], ...]] = {}  # of each decision, by the values that it reads
        try:
            payoffs, worth = self.explore(graph.game_totals)
        except Trapped:
            if not graph.is_open:
                raise
            self.points = CutPoints(graph, with_traps=True)
            payoffs, worth = self.explore(totals_of_game(self.points))
        self.chain, self.payoffs, self.worth = self.explored.chain, [aim * x for x in payoffs], [aim * x for x in worth]
        self.owners = np.asarray(self.chain.owners)
        if not self.chain.rational:
            raise OddlyError("The best choice needs chances that are known fractions.", "Fill any symbols in first.")
        with working_on(partial(self.region.census, self.explored)):
            solve = self.solve_openly if self.hides_nothing else self.solve_with_secrets
            self.value = multiply(aim, solve(only_value=only_value))

    # Exploring

    def explore(self, totals: Sequence[str]) -> tuple[list[Value], list[Value]]:
        """The results are the payoff of each exit and the worth of each total. If one is inspected, all are state."""
        try:
            return self.explore_with(totals)
        except Inspected:
            return self.explore_with([])

    def explore_with(self, totals: Sequence[str]) -> tuple[list[Value], list[Value]]:
        points = self.points
        inside, cuts, through = map(frozenset, (points.inside, points.cuts, points.through))
        self.region = Region(self.graph, heads.enter, inside, cuts, dict.fromkeys(totals, 0), {}, {}, {}, through)
        explorer = Explorer(self.region, may_owe=True)
        try:
            self.start = self.conditioned(explorer.kernel(self.graph.start, dict(self.env)))
            self.explored: Explored = explorer.explore(self.start, None, None)
        except growth.Unbounded as error:
            raise LimitError(error.message, "A decision problem needs finitely many states. Put a cap on it.") from None
        except OddlyError:
            if totals:  # a total may not be a number at all; if something else is wrong, it comes again
                raise Inspected from None
            raise
        stand_ins = {name: StandIn.of((self, name), 0) for name in totals}
        means = [self.payoff(end, stand_ins) for end in self.explored.ends]
        slopes = {mean.factors if isinstance(mean, StandIn) else frozenset() for mean in means}
        slope = dict(slopes.pop() if slopes else ())
        payoffs = [mean.gain if isinstance(mean, StandIn) else mean for mean in means]
        worth = [multiply(slope.pop((self, name), 0), unit) for name, unit in zip(totals, self.explored.units)]
        if slopes or slope:  # a total is worth more at one end than at another, or is not this game's
            raise Inspected
        for amount in (*payoffs, *worth):
            if not isinstance(forced(amount) if isinstance(amount, Enclosure) else amount, int | Fraction):
                raise OddlyError(f"The best choice needs outcomes that are known fractions, not {describe(amount)}.")
        return payoffs, worth

    def conditioned(self, start: Table) -> Table:
        """The result is the law of the first positions, over the runs that are not discarded on the way."""
        if not (self.points.conditions and self.graph.decisions):
            return start
        is_rejected = {place for place in self.points.conditions if isinstance(self.graph.code[place], Reject)}
        start = start.map(lambda end: Lost.REJECTED if end[0] in is_rejected else end)
        kept = summaries.Conditioned(start)
        return Table({end: weight for end, weight in start.weights.items() if end is not Lost.REJECTED}, kept.total)

    def payoff(self, end: Position | Lost, totals: dict[str, StandIn]) -> Value:
        """The result is the mean outcome from an end at which no decision is left, in terms of the stand-ins for the
        totals.
        """
        if end is Lost.UNEXPLORED:
            raise NeedsExact("The best choice needs exact chances, and some here are only known as bounds.")
        if isinstance(end, Lost):
            raise Trapped(MAY_NEVER_END)
        budget().tick()
        frontier, step = Frontier(self.routine, heads.enter), self.routine.steps[end[0]]
        env = step.env(end[1])
        frontier.resume(Point((end[0], step.pack(env | totals))))  # which draws any dice that are still unrolled
        law = frontier.run()
        if isinstance(law, Table) and Lost.NEVER in law.weights:
            raise Trapped(MAY_NEVER_END)
        self.ends_surely &= isinstance(law, Table) and len(law.weights) == 1 and not law.lazy
        if isinstance(law, Table) and self.graph.owners - {1}:
            _refuse_separate_aims(next(iter(law.weights)))
        if not totals.keys() & env.keys():
            return summaries.mean(law)
        kept = summaries.Conditioned(law)
        numbers = all(kind(x) in ("number", "truth") for x in kept.weights)
        if not numbers or any(lazy_roll.free for lazy_roll in law.table().lazy_rolls):
            raise Inspected
        return reduce(add, (multiply(kept.share(w), numeric(x, "An outcome")) for x, w in kept.weights.items()))

    # What the players are shown

    def decision_at(self, state: int) -> tuple[Decide, Env, tuple[Sequence[Value], ...]]:
        """The results are the instruction of a state in which someone decides, its variables, and its lists."""
        place, values = self.explored.position(state)
        env = (step := self.routine.steps[place]).env(values)
        if (key := (place, step.inputs(env))) not in self.lists:
            self.lists[key] = lists_at(step, env)
        return self.graph.decisions[place], env, self.lists[key]

    def offered(self, state: int) -> Hashable:
        """A player is always shown which decision of the program's text this is, and its lists."""
        decision, _, lists = self.decision_at(state)
        return decision.span, lists

    @cached
    def signals(self) -> dict[int, int]:
        """Each state at a decision with `seeing` has a number for what its player is shown."""
        signals, numbers = dict[int, int](), dict[Hashable, int]()
        if len(sighted(self.graph)) < len(self.graph.decisions):
            for state in ticking(np.flatnonzero(self.owners).tolist()):
                decision, _, lists = self.decision_at(state)
                if decision.chooser.seeing is not None:
                    signals[state] = numbers.setdefault((decision.span, lists), len(numbers))
        return signals

    @cached
    def hides_nothing(self) -> bool:
        """`seeing` hides nothing if no two states look alike."""
        return bool(self.owners.max() <= 1) and len(set(self.signals.values())) == len(self.signals)

    # Solving

    def solve_openly(self, *, only_value: bool) -> Value:
        from oddly.maths.chains.games import solve

        value, best = solve(self.chain, self.payoffs, self.worth, only_value)
        self.play = OpenPlay(self.chain.offsets, best)
        return value

    def solve_with_secrets(self, *, only_value: bool) -> Value:
        try:
            stages = Stages(self.chain, self.payoffs, self.worth, self.signals)
        except Stalled:
            hidden = next(decision for decision in self.graph.decisions.values() if not decision.chooser.is_open)
            raise OddlyError(f"This game can go on for ever. {ENDLESS_SECRETS}", LIMIT_ROUNDS, hidden.span) from None
        self.game = stages.game
        if self.graph.owners < set(PLAYERS):
            self.play = beliefs = Beliefs(self.game, *self.graph.owners)
            return tidy(from_flint(beliefs.value))
        self.play = stages
        is_large = only_value and self.chain.size > THRESHOLDS.small_game
        if is_large and (bits := precision()) and (value := stages.within(bits)) is not None:
            return value
        return stages.exact_value()


def _refuse_separate_aims(outcome: Value | Lost) -> None:
    if not isinstance(outcome, Lost) and kind(outcome) in ("list", "map"):
        if length(outcome) > 2:
            raise OddlyError(f"This game gives scores to {length(outcome)} players. {TWO_PLAYERS}", FIXED_RULE)
        raise OddlyError(NOT_OPPOSITE, "Return one number, such as the first player's score less the second's.")
