"""This module makes small random chains and games, and solves them in the plainest way, with no code of the real
solvers.
"""

import itertools
from collections import Counter
from fractions import Fraction
from random import Random

from oddly.maths.chains.chain import CHANCE, Chain

EXITS = 2


def built(rows, owners=None, exits=EXITS):
    """Each row lists the edges of a state as a target, a chance and a reward. The states are numbered breadth first."""
    order = [0]
    for state in order:
        order += [
            target for target in dict.fromkeys(t for t, _, _ in rows[state]) if target >= 0 and target not in order
        ]
    edges = [edge for state in order for edge in rows[state]]
    chances = list(dict.fromkeys(chance for _, chance, _ in edges))
    return Chain(
        exits,
        list(itertools.accumulate((len(rows[state]) for state in order), initial=0)),
        [target if target < 0 else order.index(target) for target, _, _ in edges],
        [chances.index(chance) for _, chance, _ in edges],
        chances,
        ([reward for _, _, reward in edges],),
        [owners[state] if owners else CHANCE for state in order],
    )


def chancy(random, targets, rewards=(0, 0, 1, 2)):
    weights = [random.randint(1, 3) for _ in targets]
    return [(t, Fraction(w, sum(weights)), random.choice(rewards)) for t, w in zip(targets, weights)]


def random_chain(seed, size=7, *, cycles=True, rewards=(0, 0, 1, 2)):
    """Every state can move on to the next, and the last can take each exit, so every run ends."""
    random = Random(seed)
    rows = [chancy(random, [1, random.randrange(1, size)], [0])]
    for state in range(1, size):
        onward = [state + 1] if state + 1 < size else [~0, ~1]
        others = [~0, ~1, *range(1 if cycles else state + 1, size)]
        rows.append(chancy(random, onward + random.choices(others, k=2), rewards))
    return built(rows)


def random_game(seed, size=7, *, cycles=True):
    """A decision only leads forwards, and chance can always take an exit, so every way of choosing ends."""
    random = Random(seed)
    owners = [CHANCE, *(random.choice([CHANCE, 1, -1]) for _ in range(size - 2)), CHANCE]
    rows = [[(1, Fraction(1), 0)]]
    for state in range(1, size):
        later = [~0, ~1, *range(state + 1, size)]
        onward = later[min(2, len(later) - 1)]
        if owners[state] == CHANCE:
            rows.append(chancy(random, [onward, ~0, random.randrange(1, size) if cycles else random.choice(later)]))
        else:
            rows.append([(target, Fraction(1), random.randint(-1, 1)) for target in (onward, random.choice(later))])
    return built(rows, owners)


def in_arrays(chain):
    import numpy as np

    offsets, targets, labels, rewards = (
        np.array(x) for x in (chain.offsets, chain.targets, chain.labels, *chain.rewards)
    )
    return chain._replace(offsets=offsets, targets=targets, labels=labels, rewards=(rewards,))


def edges_of(chain, state):
    return [(chain.targets[e], chain.chances[chain.labels[e]], chain.rewards[0][e]) for e in chain.edges(state)]


def solved(matrix, constants):
    """The result is the `x` with `x = constants + matrix @ x`, by Gauss-Jordan elimination on the dense matrix."""
    size = len(matrix)
    rows = [[Fraction(i == j) - matrix[i][j] for j in range(size)] + [constants[i]] for i in range(size)]
    for i in range(size):
        pivot = rows.pop(next(k for k in range(i, size) if rows[k][i]))
        pivot = [x / pivot[i] for x in pivot]
        rows = [[x - row[i] * y for x, y in zip(row, pivot)] for row in rows]
        rows.insert(i, pivot)
    return [row[-1] for row in rows]


def values(rows, gained):
    """The result has, for each state, the mean sum of `gained(target, reward)` over the edges of a run from there."""
    matrix = [[sum(p for t, p, _ in row if t == other) for other in range(len(rows))] for row in rows]
    return solved(matrix, [sum(p * gained(t, reward) for t, p, reward in row) for row in rows])


def moments(chain):
    """For the powers 0, 1 and 2, the result has the mean of that power of the total, counting only one exit."""
    rows = [edges_of(chain, state) for state in range(chain.size)]

    def at(way):
        zeroth = dict(enumerate(values(rows, lambda t, r: t == ~way))) | {~way: 1}
        first = dict(enumerate(values(rows, lambda t, r: r * zeroth.get(t, 0))))
        second = values(rows, lambda t, r: r * r * zeroth.get(t, 0) + 2 * r * first.get(t, 0))
        return zeroth[0], first[0], second[0]

    return [list(row) for row in zip(*map(at, range(chain.exits)))]


def stepped(chain, rounds):
    """The result has the chance of leaving after each number of rounds by each exit, and of each last state."""
    weights, ended = {0: Fraction(1)}, Counter()
    for done in range(-1, rounds):
        following = Counter()
        for state, weight in weights.items():
            for target, chance, _ in edges_of(chain, state):
                if target < 0:
                    ended[done, ~target] += weight * chance
                else:
                    following[target] += weight * chance
        weights = following
    return dict(ended), dict(weights)


def game_value(chain, payoffs, worth):
    """The result is the best that the player can be sure of, found by trying every pair of strategies."""
    rows = [edges_of(chain, state) for state in range(chain.size)]

    def strategies(owner):
        own = [state for state in range(chain.size) if chain.owners[state] == owner]
        return [dict(zip(own, edges)) for edges in itertools.product(*(rows[state] for state in own))]

    def value(chosen):
        played = [[chosen[state]] if state in chosen else row for state, row in enumerate(rows)]
        return values(played, lambda target, reward: worth * reward + (payoffs[~target] if target < 0 else 0))[0]

    return max(min(value(mine | theirs) for theirs in strategies(-1)) for mine in strategies(1))
