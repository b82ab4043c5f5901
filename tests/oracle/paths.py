"""Every path of an experiment is followed here. An experiment is a function that replays a list of rolls and decisions,
and asks for more.
"""

import heapq
import itertools
from fractions import Fraction

from oracle.plain import Failed, need, number

MISTAKES = (ArithmeticError, LookupError, TypeError, ValueError)


class Discarded(Exception):
    pass


class TooLong(Exception):
    pass


class Fork(Exception):
    """A roll is next. Its argument is the faces with their chances."""


class Decision(Exception):
    """A decision is next. Its arguments are the options, and 1 for the player or -1 for the opponent."""


def weights_of(experiment, most_runs):
    """The result has the weight of each outcome, of the discarded runs, and of the runs not followed. The likeliest
    paths go first.
    """
    weights, discarded, order = {}, 0, itertools.count()
    paths, unfollowed = [(-Fraction(1), 0, ())], 0
    for _ in range(most_runs):
        if not paths:
            break
        weight, _, path = heapq.heappop(paths)
        try:
            value = experiment(path)
            weights[value] = weights.get(value, 0) - weight
        except Discarded:
            discarded -= weight
        except TooLong:
            unfollowed -= weight
        except Fork as fork:
            for face, chance in fork.args[0]:
                heapq.heappush(paths, (weight * chance, next(order), (*path, face)))
        except (Decision, *MISTAKES) as error:
            raise Failed(repr(error), chance=-weight) from None
        except Failed as failure:
            failure.chance = -weight
            raise
    return weights, discarded, unfollowed - sum(weight for weight, _, _ in paths)


def chances_of(experiment, most_runs):
    weights, discarded, unfollowed = weights_of(experiment, most_runs)
    if unfollowed:
        raise TooLong
    need(weights, "impossible")
    return {x: weight / (1 - discarded) for x, weight in weights.items()}


def best_play(experiment, aim, most_runs):
    """The result is the mean and the chances of the outcomes, where each decision takes the first of its best
    options.
    """
    runs = itertools.count()

    def play(path):
        if next(runs) > most_runs:
            raise TooLong
        try:
            outcome = experiment(path)
        except Fork as fork:
            (faces,) = fork.args
        except Decision as decision:
            options, owner = decision.args
            return max([play((*path, option)) for option in options], key=lambda played: played[0] * owner * aim)
        except (Discarded, *MISTAKES) as error:
            raise Failed(repr(error)) from None
        else:
            return number(outcome), {outcome: Fraction(1)}
        mean, chances = 0, {}
        for face, chance in faces:
            value, onward = play((*path, face))
            mean += chance * value
            for x, p in onward.items():
                chances[x] = chances.get(x, 0) + chance * p
        return mean, chances

    return play(())
