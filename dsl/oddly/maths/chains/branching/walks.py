"""A walk with no wall is a quasi-birth-death chain: past some level, its moves no longer depend on the level.

It is given as a finite chain in which some states are *far*. Such a state stands for all heights from 0 up, and its
edges change the height. Every move is first cut into moves by one, through states of their own. The walk is then a
grammar with three kinds of node.

- `Fall(s, t)` has the paths from `s` that first get below their starting height in the state `t`. After a move up, that
  takes two falls in a row, which is what makes the equations quadratic.
- A state's own node has the paths from the start that end in it, so its weight is the mean number of visits. A path
  among far states is made of level moves, of moves up that a fall undoes, and of moves up that nothing undoes. The
  last are as many as its final height, which is thus a total like any other.
- An exit has the paths that take it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from oddly.base import budget, cached, ticking
from oddly.base.components import components
from oddly.maths.chains.branching.equations import Node, total
from oddly.maths.chains.branching.grammars import Grammar, Production, Yield, weights_of
from oddly.maths.chains.chain import Chain
from oddly.values.bounds import Enclosure
from oddly.values.value import Value

State: TypeAlias = int | tuple[int, int]  # a pair is a state, and the change of height that is left on the way to it
LEVEL, CLIMB, RESET = range(3)  # what a rule does to the final height
COST_OF_A_FALL = 100  # in states


class Fall(NamedTuple):
    start: State
    end: State
    is_fall: bool = True  # which tells it from a state that is a pair


class Rule(NamedTuple):
    """A rule takes the `edge` with this number, if any, and has these `parts`."""

    edge: int | None
    parts: tuple[Node, ...]
    effect: int = LEVEL


def _towards(state: int, change: int) -> State:
    return (state, change) if change else state


class Walk:
    """The chain's last counter is the change of height, or the height at which a near state's edge arrives.

    An edge from a `far` state to any other forgets the height. A move to a far state that would end so far below the
    height 0 leads to the state that `landing` gives. That is asked only for moves that can happen, and may give a state
    that the chain does not have yet. The walk begins at `start`, and an edge to `home` takes one more exit.
    """

    def __init__(
        self,
        chain: Chain,
        far: Container[int],
        landing: Callable[[int, int], int],
        start: int = 0,
        home: int | None = None,
    ) -> None:
        self.chain, self.far, self.home = chain, far, home
        self.landings: dict[tuple[int, int], int] = {}
        self.rules: dict[Node, list[Rule]] = {start: [Rule(None, ())]}
        self.falls: dict[State, list[State]] = {}
        self.reached: list[State] = [start]
        self.grammars: dict[int, Grammar] = {}
        for state in ticking(self.reached):  # which grows meanwhile
            self.go_on_from(state, landing)

    def is_far(self, state: State) -> bool:
        return type(state) is tuple or state in self.far

    def moves(self, state: State) -> Iterator[tuple[int | None, int, State]]:
        """Each move is given as its edge, its change of height by at most one, and the state that it leads to."""
        if isinstance(state, tuple):
            step = 1 if state[1] > 0 else -1
            yield None, step, _towards(state[0], state[1] - step)
        elif 0 <= state < self.chain.size:
            for edge in self.chain.edges(state):
                change = self.chain.rewards[-1][edge]
                step = ((change > 0) - (change < 0)) * (state in self.far)
                yield edge, step, _towards(self.chain.targets[edge], change - step)

    def arrive(self, state: State, rule: Rule) -> None:
        state = ~self.chain.exits if state == self.home else state
        self.reached += [] if state in self.rules else [state]
        self.rules.setdefault(state, []).append(rule)

    def go_on_from(self, state: State, landing: Callable[[int, int], int]) -> None:
        for edge, step, target in self.moves(state):
            enters = self.is_far(target) and not self.is_far(state)
            resets = self.is_far(state) and isinstance(target, int) and target >= 0 and target not in self.far
            if step >= 0:
                self.arrive(target, Rule(edge, (state,), RESET if resets else step))
            for end in self.falls_from(target) if enters or step > 0 else ():
                last, left = end if isinstance(end, tuple) else (end, 0)
                after = self.landings.setdefault((last, 1 - left), landing(last, 1 - left)) if enters else end
                self.arrive(after, Rule(edge, (state, Fall(target, end))))

    def falls_from(self, start: State) -> list[State]:
        """The result has the states in which a fall from this one can end."""

        def unsolved(state: State) -> Iterator[State]:
            return (x for _, _, x in self.moves(state) if self.is_far(x) and x not in self.falls)

        for states in list(components([start], unsolved)) if start not in self.falls else ():
            self.falls.update({state: [] for state in states})
            size = -1
            while size < (size := sum(len(self.falls[state]) for state in states)):
                for state in states:
                    self.add_falls(state)
        return self.falls[start]

    def add_falls(self, state: State) -> None:
        rows: dict[State, list[Rule]] = {}
        for edge, step, target in (move for move in self.moves(state) if self.is_far(move[2])):
            if step < 0:
                rows.setdefault(target, []).append(Rule(edge, ()))
            for middle in self.falls[target] if step >= 0 else ():
                for end in self.falls[middle] if step else [middle]:
                    parts = Fall(target, middle), Fall(middle, end)
                    rows.setdefault(end, []).append(Rule(edge, parts[: 1 + step]))
        self.falls[state] = list(rows)
        self.rules.update({Fall(state, end): rules for end, rules in rows.items()})
        budget().tick("Following falls", len(self.rules), None)
        budget().need_states(len(self.rules) * COST_OF_A_FALL, "This walk", "steps")

    def parts_among(self, states: Sequence[State]) -> list[list[State]]:
        """The result has the strongly connected components of these states, each after all that it leads to."""
        ahead: dict[Node, list[State]] = {state: [] for state in states}
        for source, target in ((rule.parts[0], x) for x in states for rule in self.rules[x] if rule.parts):
            ahead.get(source, []).append(target)
        return list(components(states, ahead.__getitem__))

    @property
    def is_unbounded(self) -> bool:
        """The height has no bound if a move up that nothing undoes can be made again and again."""
        cycles = map(set, self.parts_among(list(filter(self.is_far, self.reached))))
        return any(x.effect == CLIMB and x.parts[0] in part for part in cycles for s in part for x in self.rules[s])

    def until(self, start: int, home: int) -> Walk:
        return Walk(self.chain, self.far, lambda state, depth: self.landings[state, depth], start, home)

    def productions(self, counter: int | None) -> dict[Node, list[Production]]:
        """The gains are those of this `counter`, if there is one."""
        chain, is_height = self.chain, counter == len(self.chain.rewards) - 1

        def production(edge: int | None, parts: tuple[Node, ...], effect: int) -> Production:
            chance = 1 if edge is None else chain.chances[chain.labels[edge]]
            if is_height:
                return Production(chance, int(effect == CLIMB), tuple([(x, int(effect != RESET)) for x in parts]))
            gain = 0 if edge is None or counter is None else chain.rewards[counter][edge]
            return Production(chance, gain, tuple([(x, 1) for x in parts]))

        return {node: [production(*rule) for rule in rules] for node, rules in self.rules.items()}

    @cached
    def weights(self) -> dict[Node, Value]:
        """These are the weights of the exits and of all that leads to them, which are finite."""
        return weights_of(self.productions(None), [~way for way in range(self.chain.exits + 1)])

    @cached
    def visits(self) -> dict[int, Value]:
        """Each state that is reached has its mean number of visits, which may be `inf`."""
        states = [state for state in self.reached if type(state) is int and state >= 0]
        self.weights = weights_of(self.productions(None), self.reached, are_chances=False)
        return {state: self.weights[state] for state in states if state in self.weights}

    @cached
    def chances(self) -> list[Value]:
        """Each exit has its chance. If the walk `may_never_end`, the chance of that comes last."""
        chances = [self.weights.get(~way, 0) for way in range(self.chain.exits)]
        never = 1 - sum(chances)
        if isinstance(never, Enclosure) and never.low <= 0:  # it surely ends if the mean time that it takes is finite
            never = 0 if total(list(self.visits.values())) != math.inf else never.undecided("tell whether this ends")
        return chances + [never] * (never != 0)

    @property
    def may_never_end(self) -> bool:
        return len(self.chances) > self.chain.exits

    def grammar(self, counter: int) -> Grammar:
        if counter not in self.grammars:
            self.grammars[counter] = Grammar(self.productions(counter), self.weights)
        return self.grammars[counter]

    def unbounded_exits(self, counter: int) -> set[int]:
        return {way for way in range(self.chain.exits) if ~way in self.grammar(counter).unbounded}

    def reward(self, counter: int, way: int) -> Yield:
        return Yield(self.grammar(counter), ~way)

    def regenerated(self) -> Walk | None:
        """The result is the walk from a near state until it is back there. It is `None` unless that takes a finite time
        on average, as getting there does from the start. Its visits are then in proportion to the long run's shares.
        """
        parts = self.parts_among(self.reached)
        home = next(x for part in parts for x in part if isinstance(x, int) and not self.is_far(x))
        if self.chain.exits or not home:
            return None
        first, again = self.until(0, home), self.until(home, home)
        return again if total([*first.visits.values(), *again.visits.values()]) != math.inf else None


def walk_of_total(chain: Chain, counter: int, way: int) -> tuple[Walk, list[tuple[int, int]]]:
    """A total that both rises and falls is the level of a walk, which is far once no one reward can change its sign.

    Each exit of the walk stands for the exit `way`, with a total that is a number plus a multiple of the height. The
    list has those pairs, and the walk's first exit is for all other ways.
    """
    rewards = chain.rewards[counter]
    reach = max(map(abs, rewards))
    states = [(level, state) for level in sorted(range(-reach, reach + 1), key=abs) for state in range(chain.size)]
    numbers = {state: number for number, state in enumerate(states)}
    offsets, targets, labels, heights, ends = [0], list[int](), list[int](), list[int](), dict[tuple[int, int], int]()
    for level, state in ticking(states):
        side = level // reach if abs(level) == reach else 0
        for edge in chain.edges(state):
            after, target = level + rewards[edge], chain.targets[edge]
            if target < 0:
                targets.append(~(ends.setdefault((after, side), len(ends) + 1) if target == ~way else 0))
            else:
                targets.append(numbers[level if side else max(-reach, min(after, reach)), target])
            heights.append(0 if target < 0 else side * rewards[edge] if side else max(abs(after) - reach, 0))
            labels.append(chain.labels[edge])
        offsets.append(len(targets))

    def landing(number: int, depth: int) -> int:
        level, state = states[number]
        return numbers[level - depth * (level // reach), state]

    far = range(len(states) - 2 * chain.size, len(states))
    return Walk(Chain(len(ends) + 1, offsets, targets, labels, chain.chances, (heights,)), far, landing), list(ends)
