"""A routine is a graph made ready to run. It takes one state at a time through the instructions that involve no
chance.
"""

from collections.abc import Callable, Collection
from typing import NoReturn

from oddly.base import THRESHOLDS, OddlyError, Unmet, budget, derived
from oddly.base.limits import SafePoint
from oddly.engine import closures, growth
from oddly.engine.hot_loops import HotLoop
from oddly.engine.run import Divergence
from oddly.engine.shuffles import shuffles_for
from oddly.engine.states import Deferred, Env, Position, State, picker
from oddly.ir import graph as instructions
from oddly.ir.core import Op, is_op, is_var, op
from oddly.ir.graph import Graph
from oddly.ir.loops import loops_of
from oddly.ir.nodes import RANDOM
from oddly.maths.splits import Split
from oddly.values import coercion
from oddly.values.assumptions import has_symbols
from oddly.values.notation import printable, write
from oddly.values.value import FALSE, TRUE, UNSET, AbstractValue, Value, forced

# Where `execute` can end up other than at an instruction.
REJECTED, NEVER = -1, -2
ASSIGN, BRANCH, HEAD, PASS, BARRIER = range(5)


class CompiledStep:
    """A step is one instruction made ready to run. If it is a barrier, states wait there to be merged and dealt with
    together.
    """

    def __init__(self, graph: Graph, place: int, *, paused: bool) -> None:
        self.instruction = instruction = graph.code[place]
        self.value = value = instruction.value
        if type(instruction) is instructions.Branch and not (
            isinstance(value, Op) and value.operation.gives == "truth"
        ):
            self.value = op("truth", value)  # a lazy list must be asked if it is empty while its state can still split
        self.live = graph.live[place]
        self.pack = picker(self.live)
        self.name = instruction.name if isinstance(instruction, instructions.Assign) else ""
        self.next, self.otherwise = [*instruction.targets, REJECTED, REJECTED][:2]
        self.inputs = picker(tuple(value.free))
        deferred = tuple(value.free & graph.deferrable)
        self.deferred: Callable[[Env], State] | None = picker(deferred) if deferred else None
        self.defers, self.averages = self.name in graph.deferrable, self.name in graph.averaged
        around = [head for head, loop in loops_of(graph).items() if place in loop.inside]
        # In a graph that is `paused`, the states that split here wait for each other at the heads around, and forget.
        self.paused, self.pauses = paused, around if paused else []
        self.carried = any(self.name in graph.live[head] for head in around)  # into another round
        self.unused = type(instruction) is instructions.Assign and self.name not in graph.live[self.next]
        # A hand of cards can only forget its order together with the rest of its state.
        self.gathers = paused and is_op(value, "multiset") and is_var(value.parts[0], self.name)
        self.kind = BARRIER
        if graph.is_idle(place) or isinstance(instruction, instructions.Reject):
            self.kind, self.deferred = PASS, None
        elif isinstance(instruction, instructions.Head):
            self.kind = BARRIER if (loop := loops_of(graph)[place]).random else HEAD
            unread = {name for name, total in loop.totals.items() if not total.tests}
            self.recurring = tuple(name for name in self.live if name not in unread)
            self.recurrent, self.loop, self.rounds = picker(self.recurring), loop, 0
            self.hot: HotLoop | None = None
        elif not value.effects & RANDOM and type(instruction) in (instructions.Assign, instructions.Branch):
            self.kind = BARRIER if self.gathers else ASSIGN if self.name else BRANCH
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
    message = forced(message)
    text = printable(message) if type(message) is str else write(message)
    raise (Unmet if instruction.assumption else OddlyError)(text, instruction.hint, instruction.span)


class Routine:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.shuffles = graph, shuffles_for(graph)
        self.steps = {place: CompiledStep(graph, place, paused=self.shuffles.keeps_cards) for place in graph.places}
        self.unset = dict.fromkeys(graph.live[graph.start], UNSET)

    def execute(
        self,
        place: int,
        env: Env,
        stops: Collection[int],
        through: Collection[int] = (),
        pauses: Collection[int] = (),
    ) -> int:
        """The state in `env` runs until it comes to a barrier, one of the `stops`, or a lazy roll that must be split.
        The result is that place.

        Heads in `through` are passed, and those in `pauses` are barriers.
        """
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
                    if place in pauses or not watch.another_round(place, env):
                        break
                    step.rounds += 1
                    if step.rounds + watch.rounds >= THRESHOLDS.hot_rounds and (hot := self.hot_loop(step, env, stops)):
                        place = watch.run(hot, env)
                        continue
                elif step.kind == BARRIER and place not in through:
                    break
                place = step.next
        except Split:
            pass
        except Divergence:
            return NEVER
        return place

    def hot_loop(self, head: CompiledStep, env: Env, stops: Collection[int]) -> HotLoop | None:
        inside = head.loop.inside
        if (stops and not inside.isdisjoint(stops)) or has_symbols():
            return None
        if any(type(env.get(name)) is Deferred for name in self.graph.deferrable & head.loop.reads):
            return None
        if head.hot is None and all(self.steps[place].kind != BARRIER for place in inside):
            head.hot = HotLoop(head.loop, env, lambda place: self.steps[place].recurring)
        # An inner loop would lose more by not having its buffers than this one would gain.
        inner = [hot for place in inside if self.steps[place].kind == HEAD and (hot := self.steps[place].hot)]
        return head.hot if head.hot and all(hot.buffered <= head.hot.buffered for hot in inner) else None


class CycleDetector:
    """A detector notices when a loop without chance comes back to a state that it was in (by Brent's method), or runs
    too long.
    """

    __slots__ = ("looked", "marked", "remark", "rounds", "routine")

    def __init__(self, routine: Routine) -> None:
        self.routine, self.rounds, self.looked, self.remark = routine, 0, 0, 0
        self.marked: Position = -1, ()

    def another_round(self, place: int, env: Env) -> bool:
        """This counts a round. The result is false if the number of rounds is a symbol, so that they cannot be run one
        by one.
        """
        self.rounds += 1
        step = self.routine.steps[place]
        if self.rounds < 64:
            return not isinstance(step.closure(env), AbstractValue)
        state = place, step.recurrent(env)
        if state == self.marked:
            raise Divergence
        if self.rounds >= self.remark:
            self.marked, self.remark = state, 2 * self.rounds
        if self.rounds >= self.looked + 256:
            self.looked = self.rounds
            budget().tick("Looping", self.rounds, None)
            budget().safe_point(SafePoint.BETWEEN_ROUNDS)
            if self.rounds > budget().limits.states:
                raise growth.too_many(self.routine.graph, place, "rounds")
        return True

    def run(self, hot: HotLoop, env: Env) -> int:
        place, rounds = hot.run(env, self.marked)
        self.rounds += rounds
        return place


routine_of = derived(Routine)


def rounds_left(step: CompiledStep, env: Env) -> Value:
    """The result is how many rounds can follow this one at the head `step`. It is `None` for a `while` loop."""
    left = step.closure(env)
    return left if left is None or isinstance(left, AbstractValue) else coercion.number(left, "The number of rounds")
