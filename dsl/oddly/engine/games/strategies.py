"""The best play of a solved game is listed here as the rows that `strategy` gives.

A row says what its player knows, in the program's own terms. Where something is hidden, that is what they are shown. If
the best choice also depends on the past, the rows have the number of the player's `turn`, and if even that is too
little, the values that they saw and what they did `earlier`. The last resort is to add the line and the options of
each earlier decision, which can tell something too.
"""

from collections.abc import Generator, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from oddly.analysis.sight.doubts import sighted
from oddly.base import OddlyError, Span, budget
from oddly.base.numerals import from_flint
from oddly.engine.games.plays import open_decisions
from oddly.engine.games.problems import DecisionProblem
from oddly.engine.states import Env
from oddly.ir.core import is_op
from oddly.ir.graph import Graph, Head
from oddly.ir.nodes import shown_name
from oddly.lower.decisions import OWNERS
from oddly.maths.cards.views import cards_turned_in_place, face_up, unseen_cards
from oddly.maths.games.extensive import PLAYERS, Advice, choices, movers
from oddly.values.comparisons import outcome_order
from oddly.values.value import Map, Value, kind, tidy

View = tuple[tuple[str, Value], ...]  # what a player knows, with a label for each value
Choice = tuple[tuple[str, Value], ...]  # the fields of a row that say what to do
PRESENT, TURNS, HISTORY, WHOLE_HISTORY = range(4)  # how much of the past the rows have
OFFERED = "choosing from"
BYTES_PER_VISIT = 600


class Past(NamedTuple):
    """A player has had so many `turns`, in which they saw and did what is `earlier`. Before moves that are made at
    once, they had a `look` at the whole state.
    """

    turns: int = 0
    earlier: tuple[Value, ...] = ()
    look: View = ()


def rows_of(problem: DecisionProblem) -> tuple[Map, ...]:
    graph, viewer = problem.graph, Viewer(problem.graph)
    if graph.is_open:
        by_place: dict[int, dict[View, Choice]] = {}
        for (place, state), options in open_decisions(problem):
            view = viewer.view(dict(zip(graph.live[place], state)))
            choice = (("options", tuple(options)),)
            is_settled = by_place.setdefault(place, {}).setdefault(view, choice) == choice
            assert is_settled, "Best play depends on something that its rows do not show."
        tables = [(graph.code[place].span, table) for place, table in sorted(by_place.items())]
    else:
        tables = [pair for player in PLAYERS for pair in _least_tables(problem, viewer, player).items()]
        tables.sort(key=lambda pair: pair[0].start)
    return tuple(row for span, table in tables for row in _rows(span.line, table))


def _rows(line: int, table: dict[View, Choice]) -> Iterator[Map]:
    """A row has the values that differ between the rows of its decision, and its options if nothing else tells them."""
    views, labels = list(map(dict, table)), dict.fromkeys(label for view in table for label, _ in view)
    if OFFERED in labels and len({view[:-1] for view in table}) == len(table):
        del labels[OFFERED]
    varying = [label for label in labels if len({view.get(label) for view in views}) > 1]
    cut_down = [(tuple([view.get(label) for label in varying]), choice) for view, choice in zip(views, table.values())]
    for values, choice in sorted(cut_down, key=lambda row: outcome_order(row[0])):
        yield Map([("line", line), ("state", Map(zip(varying, values))), *choice])


class Viewer:
    """A viewer shows the pinned variables of a state. A deck is shown as the cards that are `unseen`, however the
    engine keeps it.
    """

    def __init__(self, graph: Graph) -> None:
        variables = set[str]().union(*(decision.chooser.pins for decision in sighted(graph).values()))
        self.has_cards = graph.deals
        draws = (node for node in graph.nodes if is_op(node, "draws"))
        self.counted = dict.fromkeys(tuple(min(x.free) for x in node.parts) for node in draws)  # cards, and counts
        counters = {name for x in graph.code if isinstance(x, Head) for name in x.value.free}
        self.labels = {name: shown_name(name) or ("place" if name in counters else "earlier") for name in variables}

    def view(self, env: Env) -> View:
        names = [name for name, x in env.items() if name in self.labels and kind(x) != "recipe"]
        shown = [(self.labels[name], face_up(env[name])) for name in names]
        if self.has_cards:
            drawn = (Map(zip(env[cards], env[left])) for cards, left in self.counted if left in env)
            for deck in (*unseen_cards(env.values()), *drawn):
                shown.append(("unseen", Map(sorted((x for x in deck.items() if x[1]), key=outcome_order))))
            shown += [("on the deck", cards) for cards in cards_turned_in_place(env.values())]
        return _labelled(shown)


def _labelled(values: Iterable[tuple[str, Value]]) -> View:
    """Primes tell apart the values that have one label."""
    view: dict[str, Value] = {}
    for label, value in values:
        while label in view:
            label += "'"
        view[label] = value
    return tuple(view.items())


def _least_tables(problem: DecisionProblem, viewer: Viewer, player: int) -> dict[Span, dict[View, Choice]]:
    """The result has a table for each of a player's decisions, with no more of the past than best play depends on."""
    for depth in (PRESENT, TURNS, HISTORY, WHOLE_HISTORY):
        tables: dict[Span, dict[View, Choice]] = {}
        visits = Follower(problem, viewer, player, depth).decisions()
        if all(tables.setdefault(span, {}).setdefault(view, choice) == choice for span, view, choice in visits):
            return tables
    message = "Best play depends on what the other player was shown, which no variable holds any longer."
    raise OddlyError(message, "Give every decision `seeing=[...]`, with that in it where it is known.")


class Follower:
    """A follower goes through every way that a game can go while one player keeps to best play."""

    def __init__(self, problem: DecisionProblem, viewer: Viewer, player: int, depth: int) -> None:
        self.problem, self.viewer, self.player, self.depth = problem, viewer, player, depth
        self.chain, self.owners = problem.chain.in_lists(), problem.owners.tolist()
        self.is_duel = not problem.graph.owners < set(PLAYERS)
        self.visits: list[tuple[int, Hashable, Past]] = [(0, None, Past())]
        self.known = set(self.visits)

    def decisions(self) -> Iterator[tuple[Span, View, Choice]]:
        chain, play, meter = self.chain, self.problem.play, budget()
        for state, memory, past in self.visits:  # which grows
            meter.tick("Listing decisions", len(self.visits), None)
            meter.need_states(len(self.visits), "This strategy", "cases")
            meter.need_memory(len(self.visits) * BYTES_PER_VISIT, "This strategy")
            owner, pasts = self.owners[state], None
            if self.player in movers(owner):
                pasts = yield from self.turn(state, memory, past)
            for branch, edge in enumerate(chain.edges(state)):
                later = past if pasts is None else pasts.get(choices(owner, branch)[self.player])
                if later is not None and chain.targets[edge] >= 0:
                    visit = chain.targets[edge], play.after(state, memory, branch), later
                    if visit not in self.known:
                        self.known.add(visit)
                        self.visits.append(visit)

    def turn(
        self, state: int, memory: Hashable, past: Past
    ) -> Generator[tuple[Span, View, Choice], None, dict[int, Past]]:
        """This yields the row for one of the player's decisions. The result has their past after each option of best
        play.
        """
        decision, env, lists = self.problem.decision_at(state)
        seeing, options = decision.chooser.seeing, lists[self.owners[state] > 1 and self.player < 0]
        view = self.viewer.view(env) if seeing is None else past.look
        if seeing:
            view = tuple(zip(seeing, lists[1][0]))
        seen = tuple(value for _, value in view)
        if options == (None,):
            return {0: past._replace(look=view, earlier=(*past.earlier, seen) if self.depth >= HISTORY else ())}
        advice = self.problem.play.advice(state, memory, self.player)
        remembered = [("turn", past.turns + 1), ("earlier", past.earlier)][: self.depth]
        offered = [] if seeing is None else [(OFFERED, tuple(options))]
        yield decision.span, _labelled([*remembered, *view, *offered]), self.choice(options, advice)
        past = past._replace(turns=past.turns + (self.depth >= TURNS))
        if self.depth < HISTORY:
            return dict.fromkeys(advice.options, past)
        seen = (decision.span.line, tuple(options), *seen) if self.depth == WHOLE_HISTORY else seen
        entries = {n: (*seen, options[n]) if seen else options[n] for n in advice.options}
        return {n: past._replace(earlier=(*past.earlier, entry)) for n, entry in entries.items()}

    def choice(self, options: Sequence[Value], advice: Advice) -> Choice:
        if not self.is_duel:
            return (("options", tuple(dict.fromkeys(options[n] for n in advice.options))),)
        mixture: dict[Value, Value] = {}
        for n, chance in advice.followed.items():
            mixture[options[n]] = tidy(mixture.get(options[n], 0) + from_flint(chance))
        name = next(name for name, owner in OWNERS.items() if owner == self.player)
        return ("options", tuple(mixture)), ("chances", tuple(mixture.values())), ("player", name)
