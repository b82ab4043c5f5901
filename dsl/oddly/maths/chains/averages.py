"""This module finds the share of its time that a chain spends in each state, in the long run.

Every run that does not leave ends up in a closed class: a component with no way out. Within one, the path from a
chosen state back to it is repeated for ever, so each state's share is its mean number of visits on that path, over the
path's mean length. This is the time average, which a periodic class has too. Both the chance of each class and the
visits are questions about a chain that ends.

With symbols an edge may have the chance 0. Elimination assumes that no pivot is 0, which is to say that every state
still leads to the chosen one, so the formula holds wherever its assumptions do.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from oddly.base import THRESHOLDS, need_room_for_arrays, ticking
from oddly.maths.chains.absorption import Absorption
from oddly.maths.chains.chain import Chain, Stalled
from oddly.maths.chains.elimination import System, field, rows_of
from oddly.maths.chains.structure import Structure
from oddly.values.value import Value, ratio


def time_averages(chain: Chain) -> tuple[dict[int, Value], list[Value]]:
    """The result has the share of each state that has one, and the chance of each exit."""
    chain = chain.in_lists()
    classes = [sorted(part) for part in Structure(chain).parts if _is_closed(chain, part)]
    exit_for = {state: ~(chain.exits + n) for n, states in enumerate(classes) for state in states}
    passing = [state for state in range(chain.size) if state not in exit_for]
    chances = Absorption(_part(chain, passing, exit_for, chain.exits + len(classes))).chances
    crowding, shares = _crowding(chain, max(map(len, classes), default=0)), dict[int, Value]()
    for states, chance in zip(ticking(classes), chances[chain.exits :]):
        home = max(states, key=crowding)  # the way back to a rare state is too long for floats
        states = [home, *(state for state in states if state != home)]
        visits = _visits(_part(chain, states, {home: ~0}, 1))
        scale = ratio(chance, sum(visits))
        shares |= {state: scale * count for state, count in zip(states, ticking(visits))}
    return shares, chances[: chain.exits]


def _is_closed(chain: Chain, part: list[int]) -> bool:
    return set(part).issuperset(chain.targets[e] for state in part for e in chain.edges(state))


def _is_large(chain: Chain, size: int) -> bool:
    return chain.rational and size > THRESHOLDS.small_component


def _crowding(chain: Chain, largest: int) -> Callable[[int], float]:
    if not _is_large(chain, largest):
        return lambda state: 0
    need_room_for_arrays()
    from oddly.maths.chains.sparse import crowding

    return crowding(chain).__getitem__


def _part(chain: Chain, states: Sequence[int], exit_for: dict[int, int], exits: int) -> Chain:
    """The result is a chain of these states alone, which starts at the first. An edge to a state in `exit_for` takes
    that exit.
    """
    numbers = {state: number for number, state in enumerate(states)} | exit_for
    offsets, targets, labels = [0], list[int](), list[int]()
    for state in ticking(states):
        edges = slice(chain.offsets[state], chain.offsets[state + 1])
        targets += [target if target < 0 else numbers[target] for target in chain.targets[edges]]
        labels += chain.labels[edges]
        offsets.append(len(targets))
    return Chain(exits, offsets, targets, labels, chain.chances)


def _visits(chain: Chain) -> list[Value]:
    if _is_large(chain, chain.size):
        from oddly.maths.chains.refinement import Refinement

        with suppress(Stalled):
            return Refinement(chain).visits()
    into, back = field(chain.rational, len(chain.targets))
    inflows = ((target, state, into(chance)) for state, target, chance in chain.steps() if target >= 0)
    visits = System(rows_of(range(chain.size), inflows)).solve({0: into(1)})
    return [back(visits[state]) for state in range(chain.size)]
