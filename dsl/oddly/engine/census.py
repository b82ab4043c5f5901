"""A census says what makes a loop large. It names the variables with the most values, and suggests one thing to try."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import NamedTuple

from oddly.base import LimitError, budget
from oddly.base.advice import THE_LIMIT_IS, hint_of
from oddly.engine.states import Deferred, Position
from oddly.ir.graph import Graph
from oddly.ir.loops import loops_of
from oddly.ir.nodes import shown_name
from oddly.maths.cards.decks import Deck
from oddly.values.value import Map, Set, Value

IN_A_HURRY = 1000  # states that can be counted before the watchdog steps in
FEWEST_STATES = 500  # to be what is large, unless the limit is lower still
MOST_NAMED = 3


class VariableCount(NamedTuple):
    name: str
    values: int
    kinds: set[type]


class Census(NamedTuple):
    """A census is taken of `size` states of a graph, and `position` gives each by its number. It looks at no more than
    `most` of them.
    """

    graph: Graph
    size: int
    position: Callable[[int], Position]
    most: int = 100_000

    def taken(self) -> tuple[int, list[VariableCount]]:
        """The result is a place where some of the states are, and the variables that have several values, most
        first.
        """
        values, place = dict[str, set[Value]](), 0
        for number in range(self.size - 1, -1, -(self.size // self.most + 1)):
            at, state = self.position(number)
            place = max(place, at)
            for name, value in zip(self.graph.live[at], state) if at >= 0 else ():
                values.setdefault(name, set()).update(_outcomes(value))
        named = [VariableCount(shown_name(name), len(seen), set(map(type, seen))) for name, seen in values.items()]
        return place, sorted((x for x in named if x.name and x.values > 1), key=lambda x: -x.values)[:MOST_NAMED]

    def described(self, place: int, variables: Sequence[VariableCount]) -> str:
        heads = [head for head, loop in loops_of(self.graph).items() if place in loop.extent]
        span = self.graph.code[heads[0] if heads else place].span
        where = f"of the library's {span.source.name}" if span.source.library else f"on line {span.line}"
        least = "at least " * (self.size > self.most)
        counts = [f"`{name}` has {least}{values:,}" for name, values, _ in variables]
        counts[:1] = [f"{first} values" for first in counts[:1]]
        return f"the {'loop' if heads else 'statement'} {where}" + (f", where {', '.join(counts)}" if counts else "")

    def explain(self, error: LimitError) -> None:
        """The refusal is told what is large, unless an inner census has done that or these states are too few to be the
        cause.
        """
        meter = budget()
        if meter.explained is error or meter.cancelled:
            return
        if meter.is_overdue and self.most > IN_A_HURRY:
            return self._replace(most=IN_A_HURRY).explain(error)
        place, variables = self.taken()
        if max([self.size, *(x.values for x in variables)]) >= min(FEWEST_STATES, meter.limits.states // 25):
            meter.explained, error.message = error, f"{error.message} It is {self.described(place, variables)}."
            error.args = (error.message,)
            if error.hint and error.hint.startswith(THE_LIMIT_IS):  # it has no advice of its own
                error.hint = hint_of(_advice(variables), error.hint)


def _outcomes(value: Value) -> Iterable[Value]:
    """A variable that holds a law has all of its outcomes, as far as those are listed."""
    return value.law.table().weights if type(value) is Deferred and value.law.footprint > 1 else [value]


def _advice(variables: Sequence[VariableCount]) -> str:
    if not variables:
        return "Keep fewer things in variables at once."
    (name, values, kinds), *others = variables
    if Deck in kinds:
        return f"Go through `{name}` only once, in one loop, and tell fewer of its items apart."
    if kinds & {tuple, Set, Map, str}:
        return f"Keep only what the question needs of `{name}`, such as a count, or keep it sorted."
    if Fraction in kinds:
        return f"Round `{name}` in each round, so that it has fewer values."
    if others and 4 * others[0].values > values and others[0].kinds == {int}:
        return f"If only the gap between `{name}` and `{others[0].name}` matters, keep that alone."
    return f"Cap `{name}` with `min` or `max` where further values no longer matter."


@contextmanager
def working_on(census: Callable[[], Census]) -> Iterator[None]:
    """While this context lasts, progress reports and refusals can use the census to say what is large."""
    meter = budget()
    outer, meter.subject = meter.subject, lambda: (counted := census()).described(*counted.taken())
    try:
        yield
    except LimitError as error:
        census().explain(error)
        raise
    finally:
        meter.subject = outer
