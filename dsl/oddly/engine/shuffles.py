"""A state that goes round a loop must be plain data, or no state would ever be found twice.

So its lazy rolls are looked at first. The exception is a shuffle that the graph itself deals: what is known of that is
plain data already, and the cards that are finished with can be forgotten. `shuffles_for` chooses once for each graph.
"""

from collections.abc import Callable, Sequence
from operator import attrgetter

from oddly.engine.states import Env, Particle, State
from oddly.ir.graph import Graph
from oddly.maths.cards.packs import Pack
from oddly.maths.cards.states import forgotten, renamed, shuffles_in
from oddly.maths.law import LazyRoll, Point, Table, Weights
from oddly.maths.splits import Drawer, lazy_rolls_in
from oddly.values.value import Value, abstract_values_in, written_out


def look_at(values: Sequence[Value], but: set[LazyRoll], *, keeps_cards: bool = False) -> None:
    """This splits on the first lazy roll in the values, if there is one that is not among those in `but`."""
    for abstract in abstract_values_in(values):
        if abstract.kind in ("list", "number", "text", "map"):
            rolls = [roll for roll in lazy_rolls_in(abstract.inner()) if roll not in but]
            if not all(keeps_cards and isinstance(roll.source, Pack) for roll in rolls):
                written_out(abstract.force() if abstract.kind == "number" else abstract)


class NoShuffles:
    """A graph that deals no cards has nothing to keep or forget. `LazyShuffles` says what each method is for."""

    keeps_cards = False

    def look_at(self, values: Sequence[Value], but: set[LazyRoll]) -> None:
        look_at(values, but, keeps_cards=self.keeps_cards)

    def at_head(self, entries: list[Particle], drawer: Drawer) -> list[Particle]:
        return entries

    def into_chain(self, state: State, drawer: Drawer) -> State:
        return state

    def without_own(self, env: Env, drawer: Drawer) -> Env:
        return env

    def before_round(self, env: Env, drawer: Drawer) -> Env:
        return env

    def at_cut(self, state: State, owns: Callable[[LazyRoll], bool]) -> State:
        return state

    def after_round(self, ends: Table) -> Table:
        return ends


class LazyShuffles(NoShuffles):
    """A graph that deals cards keeps its shuffles lazy through loops and chains."""

    keeps_cards = True

    def at_head(self, entries: list[Particle], drawer: Drawer) -> list[Particle]:
        """The states at the head of a loop forget the cards that are finished with, and merge."""
        merged = Weights()
        for state, weight, total in entries:
            merged.add(forgotten(state, drawer.own.__contains__), weight, total)
        states = merged.table()
        return [(state, weight, states.total) for state, weight in states.weights.items()]

    def into_chain(self, state: State, drawer: Drawer) -> State:
        """A chain takes over the drawer's shuffles, so that it can split them state by state."""
        return renamed(state, drawer.own.__contains__)

    def without_own(self, env: Env, drawer: Drawer) -> Env:
        """A variable that holds such a shuffle changes as more is learnt, even if nothing assigns it."""
        return {name: value for name, value in env.items() if drawer.own.isdisjoint(shuffles_in([value]))}

    def before_round(self, env: Env, drawer: Drawer) -> Env:
        """The drawer of one round takes over the chain's shuffles."""
        [values] = drawer.draw(Point(tuple(env.values()))).weights
        return dict(zip(env, values))

    def at_cut(self, state: State, owns: Callable[[LazyRoll], bool]) -> State:
        """A state of a chain forgets what it can."""
        return forgotten(state, owns)

    def after_round(self, ends: Table) -> Table:
        """The shuffles go back to the chain, under the names that it knows them by."""
        return ends.map(lambda end: (end[0], renamed(end[1], attrgetter("free"))))


def shuffles_for(graph: Graph) -> NoShuffles:
    return LazyShuffles() if graph.deals else NoShuffles()
