"""Best play is followed forwards here, from the start of a solved game."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from oddly.base import budget
from oddly.base.numerals import from_flint
from oddly.engine.frontier import Frontier
from oddly.engine.games.problems import DecisionProblem, OpenPlay
from oddly.engine.loops import heads
from oddly.engine.loops.exits import solved
from oddly.engine.loops.explorer import lists_at, options_of
from oddly.engine.states import Env, Position
from oddly.maths.chains.chain import CHANCE
from oddly.maths.chains.sparse import graph_of, nodes, reachable, sources
from oddly.maths.law import Law, Lost, Table
from oddly.values.arithmetic import multiply
from oddly.values.value import Value


def open_decisions(problem: DecisionProblem) -> Iterator[tuple[Position, list[Value]]]:
    """In a game that hides nothing, this yields each decision that best play can reach, with its best options."""
    assert isinstance(problem.play, OpenPlay)
    chain, best = problem.chain, problem.play.best
    graph = graph_of(sources(chain)[best], nodes(chain)[best], chain.size + chain.exits)
    reached = reachable(graph, np.array([0]))[: chain.size]
    states = np.flatnonzero(reached & (problem.owners != CHANCE))
    for done, state in enumerate(states.tolist()):
        budget().tick("Listing decisions", done, len(states))
        position = problem.explored.position(state)
        step = problem.routine.steps[position[0]]
        marks = best[chain.offsets[state] : chain.offsets[state + 1]]
        chosen = zip(options_of(lists_at(step, step.env(position[1]))), marks)
        yield position, list(dict.fromkeys(option for option, is_best in chosen if is_best))


def played(problem: DecisionProblem) -> Law:
    """The result is the law of the outcome under best play."""
    frontier = Frontier(problem.routine, heads.enter)
    frontier.resume(_ends_of_open_play(problem) if problem.hides_nothing else Table.of(_ends_of_play(problem)))
    return frontier.run()


def _ends_of_open_play(problem: DecisionProblem) -> Table:
    first = {position: options[0] for position, options in open_decisions(problem)}

    def policy(place: int, env: Env) -> Value:
        return first[place, problem.routine.steps[place].pack(env | problem.region.counters)]

    return solved(problem.region._replace(policy=policy), problem.start)


def _ends_of_play(problem: DecisionProblem) -> Iterator[tuple[Position, Fraction]]:
    for (number, rewards), chance in problem.game.endings(problem.play).items():
        end = problem.explored.ends[number]
        assert not isinstance(end, Lost)
        step, totals = problem.routine.steps[end[0]], map(multiply, rewards, problem.explored.units)
        yield (end[0], step.pack(step.env(end[1]) | dict(zip(problem.region.counters, totals)))), from_flint(chance)
