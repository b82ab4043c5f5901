"""The body of a loop over `tally` is run here, to find what one row does to a state."""

from __future__ import annotations

from collections.abc import Callable

from oddly.base import THRESHOLDS, LimitError, OddlyError, cached, derived
from oddly.engine import closures
from oddly.engine.states import Env, Position, State
from oddly.engine.steps import NEVER, PASS, CompiledStep, Routine
from oddly.engine.translator import Translator, attempted
from oddly.ir import core
from oddly.ir.graph import Assign, Branch, Resume
from oddly.ir.nodes import RANDOM, Const
from oddly.maths.law import Lost
from oddly.values.assumptions import has_symbols
from oddly.values.bounds import Imprecise
from oddly.values.value import Value


class TallyBody:
    """Between rows, a state holds the variables `names`. The body neither reads nor writes the `passengers` among
    them.
    """

    def __init__(self, routine: Routine, place: int) -> None:
        self.routine, self.step, graph = routine, routine.steps[place], routine.graph
        self.place = place
        self.end = next(p for p, i in enumerate(graph.code) if isinstance(i, Resume) and i.targets == (place,))
        self.inside = [p for p in routine.steps if place < p < self.end and graph.code[p].targets]
        self.stops = set(routine.steps).difference(self.inside)
        self.names = graph.live[self.end]
        steps = [step for p, step in routine.steps.items() if place < p < self.end]
        items = set(range(len(self.step.value.parts) + 1))
        reads_row = any(self.step.name in step.value.free and step.kind != PASS for step in steps)
        unread = _unread_items(steps, self.step.name, len(items)) if reads_row else items
        self.reads_face, self.reads_counts = 0 not in unread, unread | {0} != items
        inner = [routine.steps[p] for p in self.inside]
        self.rolls = any(step.value.effects & RANDOM for step in inner)
        self.passengers = set(self.names).difference(*[{step.name, *step.value.free} for step in inner])
        self.compiles = not self.rolls and all(type(step.instruction) in (Assign, Branch) for step in inner)
        self.rounds = 0

    def env_at(self, position: Position) -> Env:
        """The result has the variables at a position. The body's end has no step if every round
        leaves the loop.
        """
        place, state = position
        return dict(zip(self.names, state)) if place == self.end else self.routine.steps[place].env(state)

    def after(self, state: State, row: State, *, plain: bool = True) -> Position | Lost:
        """The result is where the body stops after this row. That is short of the `stops` if it must roll or split. A
        `plain` state holds no deferred roll.
        """
        self.rounds += 1
        hot = plain and self.compiles and self.rounds > THRESHOLDS.hot_rounds // 2 and not has_symbols()
        if hot and (following := self.compiled((*state, row))) is not None:
            return self.end, following
        env = dict(zip(self.names, state))
        env[self.step.name] = row
        if (place := self.routine.execute(self.step.next, env, self.stops)) < 0:
            return Lost.NEVER if place == NEVER else Lost.REJECTED
        return place, self.routine.steps[place].pack(env)

    @cached
    def compiled(self) -> Callable[[State], State | None]:
        """This function takes a state and a row, and gives the next state. It gives `None` for a row that leaves the
        loop or fails, which is left to the interpreter.
        """
        translator = Translator(closures.closure)
        body = [
            f"[{translator.listed((*self.names, self.step.name))}] = values",
            f"at = {self.step.next}",
            *translator.statements(self.routine.graph, self.inside, self.step.next),
            f"if at == {self.end}: return ({translator.listed(self.names)})",
        ]
        return translator.function("values", attempted(body))

    def trimmed(self, reached: Position | Lost | None) -> Position | Lost | None:
        """After the last row, the variables that only later rows would read are dropped."""
        if not isinstance(reached, tuple) or reached[0] != self.end:
            return reached
        live = self.routine.graph.live[self.step.otherwise]
        return self.end, tuple([x if name in live else None for name, x in zip(self.names, reached[1])])

    def __call__(self, reached: Position | Lost | None, face: Value, count: int) -> Position | Lost | None:
        """The body can be the step of a `Rule`. It gives `None` for rows that fail, since they may not be in the roll
        at hand.
        """
        if not isinstance(reached, tuple) or reached[0] != self.end:
            return reached
        try:
            reached = self.after(reached[1], (face, count))
        except (LimitError, Imprecise):
            raise
        except OddlyError:
            return None
        return reached if isinstance(reached, Lost) or reached[0] in self.stops else None


_bodies: Callable[[Routine], dict[int, TallyBody]] = derived(lambda routine: {})


def body_at(routine: Routine, place: int) -> TallyBody:
    """A loop has the same body object each time, so that a pool can tell that it has been asked this before."""
    return _bodies(routine).get(place) or _bodies(routine).setdefault(place, TallyBody(routine, place))


def _unread_items(steps: list[CompiledStep], row: str, length: int) -> set[int]:
    """The result has the places in the row that are unpacked into variables which nothing reads."""
    unpacking = [step for step in steps if row in step.value.free and core.is_op(step.value, "unpack")]
    whole = [step.name for step in unpacking if isinstance(n := step.value.parts[1], Const) and n.value == length]
    if len(whole) != 1 or sum(row in step.value.free for step in steps) != 1:
        return set()
    places = (step.value.parts[1] for step in steps if whole[0] in step.value.free and step.unused)
    return {place.value for place in places if isinstance(place, Const)}
