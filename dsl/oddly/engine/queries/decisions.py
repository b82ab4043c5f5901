"""For `best`, `least`, `strategy` and `played`, the whole experiment is explored and solved as one game."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce

import numpy as np

from oddly.base import LimitError, OddlyError, budget
from oddly.engine import growth
from oddly.engine.census import working_on
from oddly.engine.frontier import Frontier
from oddly.engine.loops import heads
from oddly.engine.loops.exits import solved
from oddly.engine.loops.explorer import Explorer, options_at
from oddly.engine.regions import Explored, Region
from oddly.engine.states import Env, Position
from oddly.engine.steps import routine_of
from oddly.exact import summaries
from oddly.exact.chains.games import solve
from oddly.exact.chains.sparse import by_source, reachable
from oddly.exact.law import Law, Lost, Point
from oddly.exact.stand_ins import Inspected, StandIn
from oddly.ir.cuts import CutPoints
from oddly.ir.graph import Graph, Reject
from oddly.ir.nodes import OBSERVES
from oddly.values.arithmetic import add, multiply, numeric
from oddly.values.bounds import Enclosure, NeedsExact
from oddly.values.comparisons import outcome_order
from oddly.values.notation import describe
from oddly.values.value import Map, Value, forced, kind


class DecisionProblem:
    """A game is explored and solved as this is made. `aim` is 1 to make the mean largest, or -1 to make it least."""

    def __init__(self, graph: Graph, env: Env, aim: int, *, only_value: bool = False) -> None:
        self.graph = graph
        self.points, self.routine = CutPoints(graph), routine_of(graph)
        for instruction in (graph.code[place] for place in self.routine.steps):
            if isinstance(instruction, Reject) or instruction.value.effects & OBSERVES:
                hint = "Write what is known into the rules instead."
                raise OddlyError("A decision problem cannot use `given` or `observe`.", hint, instruction.span)
        self.env = self.routine.unset | env
        try:
            payoffs, worth = self.explore(graph.game_totals)
        except Inspected:
            payoffs, worth = self.explore([])
        if not self.explored.chain.rational:
            raise OddlyError("The best choice needs chances that are known fractions.", "Fill any symbols in first.")
        with working_on(partial(self.region.census, self.explored)):
            value, self.best = solve(
                self.explored.chain, [aim * x for x in payoffs], [aim * x for x in worth], only_value
            )
        self.value = multiply(aim, value)

    def explore(self, totals: Sequence[str]) -> tuple[list[Value], list[Value]]:
        points = self.points
        inside, cuts, through = map(frozenset, (points.inside, points.cuts, points.through))
        self.region = Region(self.graph, heads.enter, inside, cuts, dict.fromkeys(totals, 0), {}, {}, {}, through)
        explorer = Explorer(self.region, may_owe=True)
        try:
            self.start = explorer.kernel(self.graph.start, dict(self.env))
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
        if not totals.keys() & env.keys():
            return summaries.mean(law)
        kept = summaries.Conditioned(law)
        numbers = all(kind(x) in ("number", "truth") for x in kept.weights)
        if not numbers or any(lazy_roll.free for lazy_roll in law.table().lazy_rolls):
            raise Inspected
        return reduce(add, (multiply(kept.share(w), numeric(x, "An outcome")) for x, w in kept.weights.items()))

    def decisions(self) -> Iterator[tuple[Position, list[Value]]]:
        """This yields each decision that best play can reach, with the options that tie for best."""
        chain = self.explored.chain
        graph = by_source(chain, self.best.copy())
        graph.eliminate_zeros()
        states = np.flatnonzero(reachable(graph, np.array([0]))[: chain.size] & (np.asarray(chain.owners) != 0))
        for done, state in enumerate(states.tolist()):
            budget().tick("Listing decisions", done, len(states))
            position = self.explored.position(state)
            step = self.routine.steps[position[0]]
            marks = self.best[chain.offsets[state] : chain.offsets[state + 1]]
            chosen = zip(options_at(step, step.env(position[1])), marks)
            yield position, list(dict.fromkeys(option for option, is_best in chosen if is_best))

    def strategy(self) -> tuple[Map, ...]:
        by_place: dict[int, list[tuple[Value, Value]]] = {}
        for (place, state), options in self.decisions():
            by_place.setdefault(place, []).append(summaries.written_out((state, tuple(options))))
        rows = []
        for place, decided in sorted(by_place.items()):
            line, labels = self.graph.code[place].span.line, self.points.labels(place)
            varying = [n for n in range(len(labels)) if len({state[n] for state, _ in decided}) > 1]
            varying = [n for n in varying if kind(decided[0][0][n]) != "recipe"]
            cut_down = [(tuple([state[n] for n in varying]), options) for state, options in decided]
            for values, options in sorted(cut_down, key=lambda row: outcome_order(row[0])):
                shown = Map(zip([labels[n] for n in varying], values))
                rows.append(Map([("line", line), ("state", shown), ("options", tuple(dict.fromkeys(options)))]))
        return tuple(rows)

    def played(self) -> Law:
        first = {position: options[0] for position, options in self.decisions()}

        def policy(place: int, env: Env) -> Value:
            return first[place, self.routine.steps[place].pack(env | self.region.counters)]

        frontier = Frontier(self.routine, heads.enter)
        frontier.resume(solved(self.region._replace(policy=policy), self.start))
        return frontier.run()
