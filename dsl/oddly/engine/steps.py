"""A graph made ready to run, and running one state through the instructions that involve no chance."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NoReturn

from oddly.base.errors import OddlyError, Unmet
from oddly.base.limits import budget
from oddly.engine import closures, growth
from oddly.engine.run import Env, Forever, Held, State
from oddly.exact.splits import Split
from oddly.ir import graph as instructions
from oddly.ir.core import RANDOM
from oddly.ir.graph import Graph
from oddly.ir.loops import loop_at
from oddly.values import coercion
from oddly.values.notation import printable, write
from oddly.values.value import FALSE, TRUE, UNSET, Special, Value, settled

# Where `coast` can end up other than at an instruction.
REJECTED, NEVER = -1, -2
ASSIGN, BRANCH, HEAD, PASS, STATION = range(5)


class Step:
    """States wait at a station, to be merged and dealt with together."""

    def __init__(self, graph: Graph, place: int) -> None:
        self.instruction = instruction = graph.code[place]
        self.value = value = instruction.value
        self.live = graph.live[place]
        self.pack = closures.picker(self.live)
        self.name = instruction.name if isinstance(instruction, instructions.Assign) else ""
        self.next, self.otherwise = [*instruction.targets, REJECTED, REJECTED][:2]
        self.inputs = closures.picker(tuple(value.free))
        held = tuple(value.free & graph.holdable)
        self.held: Callable[[Env], State] | None = closures.picker(held) if held else None
        self.holds = self.name in graph.holdable
        self.unused = type(instruction) is instructions.Assign and self.name not in graph.live[self.next]
        self.kind = STATION
        if graph.is_idle(place) or isinstance(instruction, instructions.Reject):
            self.kind, self.held = PASS, None
        elif isinstance(instruction, instructions.Head):
            self.kind = STATION if loop_at(graph, place).random else HEAD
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


class Program:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.steps = {place: Step(graph, place) for place in graph.reachable([graph.start])}
        self.unset = dict.fromkeys(graph.live[graph.start], UNSET)

    def coast(self, place: int, env: Env, stops: Collection[int] = (), through: Collection[int] = ()) -> int:
        """Run until a station, one of the `stops`, or a leaf that must be split. Heads in `through` are passed."""
        steps, watch = self.steps, None
        try:
            while place >= 0 and place not in stops:
                step = steps[place]
                if step.held and Held in map(type, step.held(env)):
                    break
                if step.kind == ASSIGN:
                    env[step.name] = step.closure(env)
                elif step.kind == BRANCH:
                    holds = step.closure(env)
                    if holds is FALSE or (holds is not TRUE and not closures.truth(holds, step.value)):
                        place = step.otherwise
                        continue
                elif step.kind == HEAD:
                    watch = watch or Watch(self)
                    if not watch.another_round(place, env):
                        break
                elif step.kind == STATION and place not in through:
                    break
                place = step.next
        except Split:
            pass
        except Forever:
            return NEVER
        return place


class Watch:
    """Notices a loop without chance that has come back to a state it was in (Brent's method), or runs too long."""

    __slots__ = ("marked", "program", "rounds")

    def __init__(self, program: Program) -> None:
        self.program, self.rounds, self.marked = program, 0, (-1, ())

    def another_round(self, place: int, env: Env) -> bool:
        """False if the number of rounds is a symbol, so that they cannot be run one by one."""
        self.rounds += 1
        step = self.program.steps[place]
        if self.rounds < 64:
            return not isinstance(step.closure(env), Special)
        graph = self.program.graph
        if ("state", place) not in graph.prepared:
            free = {counter.name for counter in loop_at(graph, place).counters.values() if not counter.bounds}
            graph.prepared["state", place] = closures.picker(tuple(name for name in step.live if name not in free))
        state = place, graph.prepared["state", place](env)
        if state == self.marked:
            raise Forever
        if not self.rounds & self.rounds - 1:
            self.marked = state
        if not self.rounds & 255:
            budget().tick("Looping", self.rounds, None)
            if self.rounds > budget().limits.states:
                raise growth.too_many(graph, place, step.pack(env), self.rounds)
        return True


def program_of(graph: Graph) -> Program:
    if Program not in graph.prepared:
        graph.prepared[Program] = Program(graph)
    program: Program = graph.prepared[Program]
    return program


def rounds_left(step: Step, env: Env) -> Value:
    """At a head: how many rounds can follow this one, or `None` for a `while` loop."""
    left = step.closure(env)
    return left if left is None or isinstance(left, Special) else coercion.number(left, "The number of rounds")
