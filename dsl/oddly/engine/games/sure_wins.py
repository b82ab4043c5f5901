"""A game is in doubt if a player is sure of its best result, and would not be without seeing the rolls."""

from collections.abc import Collection, Hashable

import numpy as np

from oddly.analysis.sight.doubts import refuse_in_doubt, sighted
from oddly.base import setting
from oddly.engine.games.problems import DecisionProblem, OpenPlay
from oddly.ir.nodes import shown_name
from oddly.maths.games.beliefs import Beliefs
from oddly.maths.games.extensive import PLAYERS, ExtensiveGame
from oddly.maths.games.sure_wins import BlindPlay, may_be_sure
from oddly.values.arithmetic import multiply
from oddly.values.bounds import PRECISION, Enclosure
from oddly.values.value import Value


def refuse_sure_wins(problem: DecisionProblem) -> None:
    for player in PLAYERS if problem.ends_surely and sighted(problem.graph) else ():
        value = multiply(problem.aim, problem.value)
        if (top := may_be_sure(problem.chain, problem.payoffs, problem.worth, value, player)) is None:
            continue
        if isinstance(problem.play, Beliefs):
            _refuse(problem, _needed_for_beliefs(problem, problem.play))
        elif problem.graph.is_open:
            _refuse(problem, _needed_in_the_open(problem, player, top))


def _needed_in_the_open(problem: DecisionProblem, player: int, top: Value) -> Collection[int]:
    """The result has states that the player must tell apart to be sure of the `top` result, if they can be."""
    if isinstance(problem.value, Enclosure):
        with setting(PRECISION, None):
            problem.value = multiply(problem.aim, problem.solve_openly(only_value=False))
    assert isinstance(problem.play, OpenPlay)
    if multiply(problem.aim, problem.value) != top:
        return ()
    return BlindPlay(problem.chain, problem.play.best, player, problem.offered).dilemma() or ()


def _needed_for_beliefs(problem: DecisionProblem, beliefs: Beliefs) -> Collection[int]:
    """The game is solved again with every decision that has no `seeing` made blind."""
    states, numbers = np.flatnonzero(problem.owners).tolist(), dict[Hashable, int]()
    signals = {state: numbers.setdefault(problem.offered(state), len(numbers)) for state in states}
    blind = Beliefs(ExtensiveGame(problem.game.induction, signals), beliefs.player)
    seeing_all = [state for state in states if state not in problem.signals and blind.value != beliefs.value]
    return [state for state in seeing_all if signals[state] == signals[seeing_all[0]]]


def _refuse(problem: DecisionProblem, states: Collection[int]) -> None:
    if not states:
        return
    first, *others = (problem.decision_at(state)[1] for state in sorted(states))
    hidden = [name for name in first if any(env.get(name) != first[name] for env in others)]
    names = list(filter(None, map(shown_name, hidden)))
    what = f"`{names[0]}`" if len(names) == 1 else "what was rolled"
    place = problem.explored.position(min(states))[0]
    refuse_in_doubt(problem.graph, place, f"{what}, and only seeing that makes them sure to win", hidden)
