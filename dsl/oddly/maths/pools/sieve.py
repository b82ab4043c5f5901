"""A rule that only needs to know which faces show can be answered by inclusion and exclusion.

The dice all land within faces of total weight `w` in `w ** size` ways. So a state's weight is a sum of such powers,
kept as their coefficients by `w`. A face that does not show leaves them as they are. One that does adds its weight to
each `w`, less the terms as they were. The work does not grow with the number of dice.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from oddly.base import budget
from oddly.base.limits import SafePoint
from oddly.maths.law import BYTES_PER_OUTCOME, Table, Weight
from oddly.maths.pools.groups import Dealer
from oddly.maths.pools.walks import FACE_BY_FACE

Terms = dict[int, Weight]


def sieve(dice: Dealer, start: Table, shown: Callable[[int, int], int]) -> Table:
    """The result is the law of the last state. `shown` takes a face and a state, and gives the next state if that face
    shows.
    """
    budget().used(FACE_BY_FACE, dice.size)
    states: dict[int, Terms] = {state: {0: weight} for state, weight in start.weights.items()}
    for face, weight in enumerate(dice.weights):
        following = defaultdict[int, Terms](lambda: defaultdict(int))
        for state, terms in states.items():
            budget().tick("Going face by face", face, len(dice.weights))
            budget().safe_point(SafePoint.BETWEEN_FACES, len(terms) / 4)
            absent, present = following[state], following[shown(face, state)]
            for within, coefficient in terms.items():
                absent[within] += coefficient
                present[within] -= coefficient
                present[within + weight] += coefficient
        states = {state: {w: c for w, c in terms.items() if c != 0} for state, terms in following.items()}
        held = sum(map(len, states.values()))
        budget().need_states(held, "This loop over a tally", "states")
        budget().need_memory(held * BYTES_PER_OUTCOME, "This loop over a tally")
    power = cache(lambda within: within**dice.size)
    ways = {state: sum(c * power(w) for w, c in terms.items()) for state, terms in states.items()}
    return Table({state: weight for state, weight in ways.items() if weight != 0}, start.total * dice.total)
