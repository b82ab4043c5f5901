"""For `best`, `least`, `strategy` and `played`, the whole experiment is explored and solved as one game."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from oddly.analysis.visibility import in_doubt, sighted
from oddly.base import THRESHOLDS, LimitError, OddlyError, budget, cached, setting, ticking
from oddly.base.numerals import from_flint
from oddly.engine import growth
from oddly.engine.census import working_on
from oddly.engine.frontier import Frontier
from oddly.engine.loops import heads
from oddly.engine.loops.exits import solved
from oddly.engine.loops.explorer import Explorer, lists_at, options_at
from oddly.engine.regions import Explored, Region
from oddly.engine.states import Env, Position
from oddly.engine.steps import routine_of
from oddly.exact import summaries
from oddly.exact.chains.chain import CHANCE, Stalled
from oddly.exact.chains.sparse import Array, by_source, reachable
from oddly.exact.games.beliefs import Beliefs
from oddly.exact.games.extensive import PLAYERS, Advice, ExtensiveGame, Play
from oddly.exact.games.stages import Stages
from oddly.exact.games.sure_wins import BlindPlay, may_be_sure
from oddly.exact.law import Law, Lost, Point, Table
from oddly.exact.stand_ins import Inspected, StandIn
from oddly.ir.cuts import CutPoints
from oddly.ir.graph import Decide, Graph, Reject
from oddly.ir.nodes import shown_name
from oddly.lower.decisions import FIXED_RULE, TWO_PLAYERS
from oddly.syntax.quotes import is_meant
from oddly.values.arithmetic import add, multiply, numeric
from oddly.values.bounds import PRECISION, Enclosure, NeedsExact, precision
from oddly.values.lists import length
from oddly.values.notation import describe
from oddly.values.value import Value, forced, kind, tidy

ENDLESS_SECRETS = "Secrets and moves made at once need a game that is sure to end within some number of moves."
LIMIT_ROUNDS = "Limit the rounds, as in `for round in 1..20`."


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
        self.graph, self.only_value = graph, only_value
        self.points, self.routine = CutPoints(graph), routine_of(graph)
        self.env = self.routine.unset | env
        self.lists: dict[Position, tuple[Sequence[Value], ...]] = {}  # of each decision, by the values that it reads
        try:
            payoffs, worth = self.explore(graph.game_totals)
        except Inspected:
            payoffs, worth = self.explore([])
        self.chain, self.payoffs, self.worth = self.explored.chain, [aim * x for x in payoffs], [aim * x for x in worth]
        if not self.chain.rational:
            raise OddlyError("The best choice needs chances that are known fractions.", "Fill any symbols in first.")
        with working_on(partial(self.region.census, self.explored)):
            self.value = multiply(aim, self.solve_openly() if self.hides_nothing else self.solve_with_secrets())

    # Exploring

    def explore(self, totals: Sequence[str]) -> tuple[list[Value], list[Value]]:
        points = self.points
        inside, cuts, through = map(frozenset, (points.inside, points.cuts, points.through))
        self.region = Region(self.graph, heads.enter, inside, cuts, dict.fromkeys(totals, 0), {}, {}, {}, through)
        explorer = Explorer(self.region, may_owe=True)
        try:
            self.start = self.conditioned(explorer.kernel(self.graph.start, dict(self.env)))
            self.explored: Explored = explorer.explore(self.start, None, None)
        except growth.Unbounded as error:
            hint = "A decision problem needs finitely many states. Put a cap on it."
            raise LimitError(
                error.message, hint if self.graph.is_open else f"{ENDLESS_SECRETS} {LIMIT_ROUNDS}"
            ) from None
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
            raise OddlyError("There is a way of choosing with which this game may never end.")
        budget().tick()
        frontier, step = Frontier(self.routine, heads.enter), self.routine.steps[end[0]]
        env = step.env(end[1])
        frontier.resume(Point((end[0], step.pack(env | totals))))  # which draws any dice that are still unrolled
        law = frontier.run()
        self.ends_surely &= isinstance(law, Table) and len(law.weights) == 1 and not law.lazy
        if isinstance(law, Table) and {decision.chooser.owner for decision in self.graph.decisions.values()} - {1}:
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
            for state in ticking(np.flatnonzero(self.chain.owners).tolist()):
                decision, _, lists = self.decision_at(state)
                if decision.chooser.seeing is not None:
                    signals[state] = numbers.setdefault((decision.span, lists), len(numbers))
        return signals

    @cached
    def hides_nothing(self) -> bool:
        """`seeing` hides nothing if no two states look alike."""
        return bool(np.max(self.chain.owners) <= 1) and len(set(self.signals.values())) == len(self.signals)

    # Solving

    def solve_openly(self) -> Value:
        from oddly.exact.chains.games import solve

        value, best = solve(self.chain, self.payoffs, self.worth, self.only_value)
        for player in PLAYERS if self.graph.is_open and self.ends_surely else ():
            if (top := may_be_sure(self.chain, self.payoffs, self.worth, value, player)) is not None:
                if isinstance(value, Enclosure) or not len(best):
                    with setting(PRECISION, None):
                        value, best = solve(self.chain, self.payoffs, self.worth, only_value=False)
                if value == top and (states := BlindPlay(self.chain, best, player, self.offered).dilemma()):
                    self.refuse_sure_win(states)
        self.play = OpenPlay(self.chain.offsets, best)
        return value

    def refuse_sure_beliefs(self, beliefs: Beliefs) -> None:
        """A player who is sure to win must still be so without the rolls that a decision with no `seeing` shows."""
        value, seeing_all = (
            from_flint(beliefs.value),
            set(np.flatnonzero(self.chain.owners).tolist()) - set(self.signals),
        )
        if (
            seeing_all
            and self.ends_surely
            and may_be_sure(self.chain, self.payoffs, self.worth, value, beliefs.player) == value
        ):
            numbers: dict[Hashable, int] = {}
            signals = {x: numbers.setdefault(self.offered(x), len(numbers)) for x in (*self.signals, *seeing_all)}
            if (
                Beliefs(ExtensiveGame(self.chain, self.payoffs, self.worth, signals), beliefs.player).value
                != beliefs.value
            ):
                self.refuse_sure_win({x for x in seeing_all if signals[x] == signals[min(seeing_all)]})

    def refuse_sure_win(self, states: Collection[int]) -> None:
        (decision, first, _), *others = map(self.decision_at, sorted(states))
        differing = (name for name in first if any(env.get(name) != first[name] for _, env, _ in others))
        names = [shown_name(name) for name in differing if shown_name(name)]
        if not is_meant(decision.span):
            what = f"`{names[0]}`" if len(names) == 1 else "what was rolled"
            raise in_doubt(decision, f"{what}, and only seeing that makes them sure to win", ", ".join(names))

    def solve_with_secrets(self) -> Value:
        try:
            self.game = game = ExtensiveGame(self.chain, self.payoffs, self.worth, self.signals)
        except Stalled:
            hidden = next(decision for decision in self.graph.decisions.values() if not decision.chooser.is_open)
            raise OddlyError(f"This game can go on for ever. {ENDLESS_SECRETS}", LIMIT_ROUNDS, hidden.span) from None
        if len(owners := {x.chooser.owner for x in self.graph.decisions.values()}) == 1 and owners < set(PLAYERS):
            self.play = beliefs = Beliefs(game, *owners)
            self.refuse_sure_beliefs(beliefs)
            return tidy(from_flint(beliefs.value))
        self.play = stages = Stages(game)
        is_large = self.only_value and self.chain.size > THRESHOLDS.small_game
        if is_large and (bits := precision()) and (value := stages.within(bits)) is not None:
            return value
        return stages.exact_value()

    # Following best play

    def decisions(self) -> Iterator[tuple[Position, list[Value]]]:
        """In a game that hides nothing, this yields each decision that best play can reach, with its best options."""
        assert isinstance(self.play, OpenPlay)
        graph = by_source(self.chain, self.play.best.copy())
        graph.eliminate_zeros()
        reached = reachable(graph, np.array([0]))[: self.chain.size]
        states = np.flatnonzero(reached & (np.asarray(self.chain.owners) != CHANCE))
        for done, state in enumerate(states.tolist()):
            budget().tick("Listing decisions", done, len(states))
            position = self.explored.position(state)
            step = self.routine.steps[position[0]]
            marks = self.play.best[self.chain.offsets[state] : self.chain.offsets[state + 1]]
            chosen = zip(options_at(step, step.env(position[1])), marks)
            yield position, list(dict.fromkeys(option for option, is_best in chosen if is_best))

    def played(self) -> Law:
        frontier = Frontier(self.routine, heads.enter)
        frontier.resume(self.ends_of_open_play() if self.hides_nothing else Table.of(self.ends_of_play()))
        return frontier.run()

    def ends_of_open_play(self) -> Table:
        first = {position: options[0] for position, options in self.decisions()}

        def policy(place: int, env: Env) -> Value:
            return first[place, self.routine.steps[place].pack(env | self.region.counters)]

        return solved(self.region._replace(policy=policy), self.start)

    def ends_of_play(self) -> Iterator[tuple[Position, Fraction]]:
        for (number, rewards), chance in self.game.endings(self.play).items():
            end = self.explored.ends[number]
            assert not isinstance(end, Lost)
            step, totals = self.routine.steps[end[0]], map(multiply, rewards, self.explored.units)
            yield (end[0], step.pack(step.env(end[1]) | dict(zip(self.region.counters, totals)))), from_flint(chance)


def _refuse_separate_aims(outcome: Value | Lost) -> None:
    if not isinstance(outcome, Lost) and kind(outcome) in ("list", "map"):
        if length(outcome) > 2:
            raise OddlyError(f"This game gives scores to {length(outcome)} players. {TWO_PLAYERS}", FIXED_RULE)
        hint = "Return one number, such as the first player's score less the second's."
        message = (
            "This game gives each player a score, but their aims must be opposite: what one wins, the other loses."
        )
        raise OddlyError(message, hint)
