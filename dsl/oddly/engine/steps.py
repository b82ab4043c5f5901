"""A graph made ready to run, and running one state through the instructions that involve no chance."""

from collections.abc import Callable, Collection
from typing import NoReturn

from oddly.base import OddlyError, Unmet, budget, derived
from oddly.engine import closures, growth
from oddly.engine.run import Divergence
from oddly.engine.states import Deferred, Env, State, picker
from oddly.exact.splits import Split
from oddly.ir import graph as instructions
from oddly.ir.graph import Graph
from oddly.ir.loops import loops_of
from oddly.ir.nodes import RANDOM
from oddly.values import coercion
from oddly.values.notation import printable, write
from oddly.values.value import FALSE, TRUE, UNSET, Special, Value, settled

# Where `execute` can end up other than at an instruction.
REJECTED, NEVER = -1, -2
ASSIGN, BRANCH, HEAD, PASS, BARRIER = range(5)


class Step:
    """States wait at a barrier, to be merged and dealt with together."""

    def __init__(self, graph: Graph, place: int) -> None:
        self.instruction = instruction = graph.code[place]
        self.value = value = instruction.value
        self.live = graph.live[place]
        self.pack = picker(self.live)
        self.name = instruction.name if isinstance(instruction, instructions.Assign) else ""
        self.next, self.otherwise = [*instruction.targets, REJECTED, REJECTED][:2]
        self.inputs = picker(tuple(value.free))
        deferred = tuple(value.free & graph.deferrable)
        self.deferred: Callable[[Env], State] | None = picker(deferred) if deferred else None
        self.defers = self.name in graph.deferrable
        self.unused = type(instruction) is instructions.Assign and self.name not in graph.live[self.next]
        self.kind = BARRIER
        if graph.is_idle(place) or isinstance(instruction, instructions.Reject):
            self.kind, self.deferred = PASS, None
        elif isinstance(instruction, instructions.Head):
            self.kind = BARRIER if (loop := loops_of(graph)[place]).random else HEAD
            unread = {name for name, total in loop.totals.items() if not total.tests}
            self.recurrent = picker(tuple(name for name in self.live if name not in unread))
        elif not value.effects & RANDOM and type(instruction) in (instructions.Assign, instructions.Branch):
            self.kind = ASSIGN if self.name else BRANCH
        if not value.effects & RANDOM:
            self.closure = closures.closure(value)

    def act(self, env: Env, value: Value) -> int:
        if self.name:
            env[self.name] = value
            return self.next
        if isinstance(self.instruction, instructions.Fail):
            fail(self.instruction, value)
        return self.next if closures.truth(value, self.value) else self.otherwise

    def env(self, state: State) -> Env:
        return dict(zip(self.live, state))


def fail(instruction: instructions.Fail, message: Value) -> NoReturn:
    message = settled(message)
    text = printable(message) if type(message) is str else write(message)
    raise (Unmet if instruction.assumption else OddlyError)(text, instruction.hint, instruction.span)


class Routine:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.steps = {place: Step(graph, place) for place in graph.places}
        self.unset = dict.fromkeys(graph.live[graph.start], UNSET)

    def execute(self, place: int, env: Env, stops: Collection[int] = (), through: Collection[int] = ()) -> int:
        """Run until a barrier, one of the `stops`, or a leaf that must be split. Heads in `through` are passed."""
        steps, watch = self.steps, None
        try:
            while place >= 0 and place not in stops:
                step = steps[place]
                if step.deferred and Deferred in map(type, step.deferred(env)):
                    break
                if step.kind == ASSIGN:
                    env[step.name] = step.closure(env)
                elif step.kind == BRANCH:
                    holds = step.closure(env)
                    if holds is FALSE or (holds is not TRUE and not closures.truth(holds, step.value)):
                        place = step.otherwise
                        continue
                elif step.kind == HEAD:
                    watch = watch or CycleDetector(self)
                    if not watch.another_round(place, env):
                        break
                elif step.kind == BARRIER and place not in through:
                    break
                place = step.next
        except Split:
            pass
        except Divergence:
            return NEVER
        return place


class CycleDetector:
    """Notices a loop without chance that has come back to a state it was in (Brent's method), or runs too long."""

    __slots__ = ("marked", "rounds", "routine")

    def __init__(self, routine: Routine) -> None:
        self.routine, self.rounds, self.marked = routine, 0, (-1, ())

    def another_round(self, place: int, env: Env) -> bool:
        """False if the number of rounds is a symbol, so that they cannot be run one by one."""
        self.rounds += 1
        step = self.routine.steps[place]
        if self.rounds < 64:
            return not isinstance(step.closure(env), Special)
        state = place, step.recurrent(env)
        if state == self.marked:
            raise Divergence
        if not self.rounds & self.rounds - 1:
            self.marked = state
        if not self.rounds & 255:
            budget().tick("Looping", self.rounds, None)
            if self.rounds > budget().limits.states:
                raise growth.too_many(self.routine.graph, place, step.pack(env), self.rounds)
        return True


routine_of = derived(Routine)


def rounds_left(step: Step, env: Env) -> Value:
    """At a head: how many rounds can follow this one, or `None` for a `while` loop."""
    left = step.closure(env)
    return left if left is None or isinstance(left, Special) else coercion.number(left, "The number of rounds")
