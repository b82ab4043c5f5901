"""States of a small graph become one when they lead to the same states, which may then let earlier ones merge too.

States start apart, and merge only on that evidence. So this is right for a graph that is only partly explored, and each
merge can be shown to a reader. `lumping.py` goes the other way: it starts with all states as one, and splits them. That
finds more, but it needs the whole chain, and it needs NumPy to be quick at the sizes where a solver gains by it.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from oddly.base import budget

S = TypeVar("S", bound=Hashable)
MOST_TWINS = 64  # that one state is offered to


class Merger(Generic[S]):
    """`same` has, for each state that has been merged away, one that stands for it."""

    def __init__(self) -> None:
        self.same: dict[S, S] = {}

    def standing_for(self, state: S) -> S:
        while state in self.same:
            state = self.same[state]
        return state

    def merge(
        self,
        states: Iterable[S],
        signature: Callable[[S], Hashable],
        absorbs: Callable[[S, S], bool] = lambda twin, state: True,
    ) -> None:
        """The states are swept in order until nothing merges. Each joins an earlier twin that `absorbs` it.

        Twins have the same `signature`, which says where a state leads in terms of `standing_for`. It may instead put
        the state in `same` by itself.
        """
        left, before = list(states), -1
        while before < len(self.same):
            before, twins = len(self.same), dict[Hashable, list[S]]()
            for state in (state for state in left if state not in self.same):
                budget().tick()
                alike = twins.setdefault(signature(state), [])
                if state in self.same:
                    continue
                if twin := next((twin for twin in alike[-MOST_TWINS:] if absorbs(twin, state)), None):
                    self.same[state] = twin
                else:
                    alike.append(state)
