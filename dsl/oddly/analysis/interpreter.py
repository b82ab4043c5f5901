"""The abstract interpreter runs a graph on ranges in place of values, to find what can happen and what cannot fail.

A branch narrows the variables that it tests. A loop is widened after its second round, and then narrowed. A call is
followed with the ranges of its arguments, unless its function is recursive: then nothing is assumed of them.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from oddly.analysis import dice
from oddly.analysis.dataflow import Dataflow
from oddly.analysis.ranges import (
    ANY,
    COLLECTIONS,
    DEEPEST,
    NEVER,
    NO_VALUE,
    TRUTH,
    Range,
    join,
    lists,
    numbers,
    one_of,
    range_of,
    row,
    union,
    widened,
)
from oddly.analysis.transfer import UNKNOWN, Effect, exact_effect_of, times, total_of
from oddly.base import budget, derived
from oddly.ir import core
from oddly.ir.graph import BOTH, Assign, Branch, Decide, Fail, Function, Graph, Head, Reject, Return, Tally
from oddly.ir.nodes import RANDOM, Const, Expr, Var
from oddly.values.comparisons import RELATIONS
from oddly.values.operations import OPERATIONS
from oddly.values.value import TRUTHS, identity

MOST_REMEMBERED = 64
DEEPEST_CALL = 12
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
Env = dict[str, Range]


class TooLong(Exception):
    """The analysis has given up, since it is not worth more work than it has had."""


class Findings(NamedTuple):
    """The findings on an instruction have the range of each part that can be reached, and the parts that are `risky`.

    A part is risky if it may itself fail, observe or run for ever, even when all its own parts are safe.
    """

    ranges: dict[Expr, Range]
    risky: set[Expr]

    def of(self, expr: Expr) -> Range:
        return self.ranges.get(expr, NEVER)

    def is_safe(self, expr: Expr) -> bool:
        """An expression is safe if no part of it is risky."""
        return not self.risky or self.risky.isdisjoint(expr.walk())


class Interpreter:
    """An interpreter finds the ranges of expressions. It counts its steps, and remembers the calls that it follows."""

    most_steps = 300_000
    longest_unrolled = 1000  # items of a known list, for each of which the body of a comprehension is interpreted
    narrows = True

    def __init__(self) -> None:
        self.steps = 0
        self.following: list[Function] = []
        self.calls: dict[tuple[Function, tuple[Range, ...]], Effect] = {}

    def count(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.most_steps:
            raise TooLong
        if self.steps & 1023 < steps:
            budget().tick()

    def findings(self, expr: Expr, env: Env) -> Findings:
        """Findings are remembered on the expression, since each reduction leaves most instructions as they were."""
        known, key = _remembered(expr), tuple([env.get(name, ANY) for name in expr.free])
        if (findings := known.get(key)) is None:
            self.range(expr, env, findings := Findings({}, set()))
            if len(known) >= MOST_REMEMBERED:
                known.clear()
            known[key] = findings
        return findings

    def range(self, expr: Expr, env: Env, findings: Findings) -> Range:
        """The range of the expression is returned, and is added to the findings along with those of its parts."""
        self.count(1)
        result, safe = self.effect(expr, env, findings)
        if result.item and result.depth > 2 * DEEPEST:  # `x = [x, x]` would double the work each time
            result = result._replace(item=None, key=None, fields=None)
        findings.ranges[expr] = join(findings.ranges[expr], result) if expr in findings.ranges else result
        if not safe:
            findings.risky.add(expr)
        return result

    def effect(self, expr: Expr, env: Env, findings: Findings) -> Effect:
        match expr:
            case Const():
                return Effect(self.constant(expr), True)
            case Var():
                held = env.get(expr.name, ANY)
                if expr.unsure and "unset" in held.kinds:
                    return Effect(held._replace(kinds=held.kinds - {"unset"}), False)
                return Effect(held, True)
            case core.Op():
                parts = [self.range(part, env, findings) for part in expr.operands]
                result, safe = self.operation(expr, parts) if all(part.kinds for part in parts) else (NEVER, True)
                return Effect(result, safe or expr.sure)
            case core.If(condition=condition, then=then, otherwise=otherwise):
                holds, ways = self.range(condition, env, findings), self.ways(condition, env, findings)
                sides = [self.range(then if way else otherwise, inner, findings) for way, inner in ways]
                return Effect(union(sides), holds.only("truth"))
            case core.Let(name=name, value=value, body=body):
                return Effect(self.range(body, env | {name: self.range(value, env, findings)}, findings), True)
            case core.Each():
                return self.each(expr, env, findings)
            case core.Query() | core.Played() | core.LongRun() | core.Mention() | core.Recipe():
                return self.sealed(expr, env, findings)
        parts = [self.range(part, env, findings) for part in expr.parts]
        if not all(part.kinds for part in parts) and not isinstance(expr, core.Repeat):  # which may do it no times
            return Effect(NEVER, True)
        match expr:
            case core.Roll():
                return dice.effect_of_roll(expr, findings.ranges)
            case core.Repeat():
                count = parts[0] if parts[0].integral and parts[0].kinds else ANY
                return Effect(lists(parts[1], count.low, count.high), count.integral and count.low >= 0)
            case core.Draw() | core.Deal():
                return dice.effect_of_draw(expr, *parts)
            case core.Pooled():
                return dice.effect_of_pool(expr, findings.ranges)
            case core.Given():
                return Effect(parts[1], False)
            case core.Choose(chooser=chooser):
                taken = [part.elements for part in parts]
                return Effect(row(taken) if chooser.owner == BOTH else taken[0], False)
            case core.FaceDown():
                return Effect(parts[0], True)
            case core.Call(function=function):
                return self.call(function, (*parts, *(env.get(name, ANY) for name in function.hidden)))
        return Effect(ANY, isinstance(expr, core.Reference))

    def constant(self, expr: Const) -> Range:
        return _of_constant(expr)

    def operation(self, expr: core.Op, operands: Sequence[Range]) -> Effect:
        return exact_effect_of(expr.operation, operands)

    def sealed(self, expr: Expr, env: Env, findings: Findings) -> Effect:
        """A form that runs its parts later, or as an experiment of their own, is not looked into."""
        return Effect(ANY, isinstance(expr, core.Recipe) and not isinstance(expr.body, Var | Const))

    def each(self, expr: core.Each, env: Env, findings: Findings) -> Effect:
        items, body = self.range(expr.items, env, findings), expr.body
        unrolls = expr.gather == "items" and items.known and (items.length or math.inf) <= self.longest_unrolled
        if unrolls and not body.effects & RANDOM and all(env.get(x, ANY).known for x in body.free - {expr.name}):
            parts = [self.range(body, env | {expr.name: range_of(x)}, findings) for x in items.value]
            if all(part.known for part in parts):
                return Effect(range_of(tuple(part.value for part in parts)), True)
        part = self.range(body, env | {expr.name: items.elements}, findings) if items.elements.kinds else NEVER
        listable = items.kinds <= COLLECTIONS
        shortest, longest = (items.shortest, items.longest) if listable else (0, math.inf)
        if expr.gather == "items":
            return Effect(lists(part, shortest, longest), listable)
        if expr.gather == "lists":
            joined = lists(part.items, shortest * part.shortest, times(longest, part.longest))
            return Effect(joined, listable and part.only("list"))
        result, safe = total_of(lists(part, shortest, longest)) if expr.gather == "sum" else (TRUTH, part.only("truth"))
        return Effect(result, safe and listable)

    def call(self, function: Function, arguments: tuple[Range, ...]) -> Effect:
        if function in self.following or len(self.following) >= DEEPEST_CALL:
            return UNKNOWN
        arguments = (ANY,) * len(arguments) if function.recursive else arguments
        if (key := (function, arguments)) not in self.calls:
            self.following.append(function)
            inner = Ranges(function.graph, function.variables(arguments), self)
            self.calls[key] = Effect(inner.result, not function.recursive and all(map(inner.is_safe, inner.before)))
            self.following.pop()
        return self.calls[key]

    def ways(self, condition: Expr, env: Env, findings: Findings) -> Iterator[tuple[bool, Env]]:
        """The result has each way that a condition among the findings can go, with the variables as they then are."""
        for holds in (True, False):
            if (narrower := _narrowed(condition, holds, env, findings) if self.narrows else env) is not None:
                yield holds, narrower


_remembered: Callable[[Expr], dict[tuple[Range, ...], Findings]] = derived(lambda expr: {})


@derived
def _of_constant(constant: Const) -> Range:
    return range_of(constant.value)


def _narrowed(condition: Expr, holds: bool, env: Env | None, findings: Findings) -> Env | None:
    """The result has the variables once the condition has gone this way, and is `None` if it cannot."""
    verdicts = findings.of(condition)
    if env is None or not verdicts.kinds:
        return None
    if verdicts.only("truth") and verdicts.values is not None and TRUTHS[holds] not in verdicts.values:
        return None
    match condition:
        case Var(name=name) if verdicts.only("truth"):
            return env | {name: one_of([TRUTHS[holds]])}
        case core.Op(name="not" | "truth", operands=(inner,)):
            return _narrowed(inner, holds != (condition.name == "not"), env, findings)
        case core.If(condition=first, then=then, otherwise=otherwise):
            a = _narrowed(then, holds, _narrowed(first, True, env, findings), findings)
            b = _narrowed(otherwise, holds, _narrowed(first, False, env, findings), findings)
            return b if a is None else a if b is None else _joined(a, b)
        case core.Op(name=name, operands=(left, right)) if name in RELATIONS:
            name = name if holds else OPPOSITE[name]
            for mine, relation, other in ((left, name, right), (right, OPERATIONS[name].mirror, left)):
                if isinstance(mine, Var) and mine.name in env and findings.of(other).numeric:
                    env = env | {mine.name: _related(env[mine.name], relation, findings.of(other))}
                    if not env[mine.name].kinds:
                        return None
    return env


def _related(mine: Range, relation: str, other: Range) -> Range:
    """The result is the part of one range that can stand in this relation to something in the other."""
    if not mine.numeric:
        return mine
    gap = int(mine.integral and other.integral)
    low = {">": other.low + gap, ">=": other.low, "==": other.low}.get(relation, mine.low)
    high = {"<": other.high - gap, "<=": other.high, "==": other.high}.get(relation, mine.high)
    if relation == "!=" and other.known:
        low, high = low + gap * (low == other.atom), high - gap * (high == other.atom)
    low, high = max(low, mine.low), min(high, mine.high)
    if mine.values is not None:
        return one_of([x for x in mine.values if low <= identity(x) <= high])
    if mine.only("whole"):
        return numbers(low, high, whole=True)
    return mine._replace(low=low, high=high) if low <= high else NEVER


def _joined(a: Env, b: Env) -> Env:
    """A variable that only one side has is dropped. If it is read after all, it is taken to hold anything."""
    return {name: mine if mine is b[name] else join(mine, b[name]) for name, mine in a.items() if name in b}


class Ranges(Dataflow[Env]):
    """The ranges of a graph are those of its variables `before` each instruction, and the findings `at` each.

    They follow from what is `given` at its start, or else from the variables at some other `starts`.
    """

    def __init__(
        self, graph: Graph, given: Env, interpreter: Interpreter | None = None, starts: dict[int, Env] | None = None
    ) -> None:
        super().__init__(graph)
        self.interpreter = interpreter or Interpreter()
        self.narrows = self.interpreter.narrows
        self.at: dict[int, Findings] = defaultdict(lambda: Findings({}, set()))
        self.taken: dict[int, list[int]] = {}  # the targets that each instruction can go on to
        unknown = dict.fromkeys(graph.live[graph.start], join(ANY, NO_VALUE))
        unknown |= dict.fromkeys(graph.unsure() if graph.owner else (), NO_VALUE)
        self.solve({graph.start: unknown | given} if starts is None else starts)
        for place in self.at.keys() - self.before.keys():
            del self.at[place], self.taken[place]

    @property
    def result(self) -> Range:
        return union(self.of(place) for place in self.before if isinstance(self.graph.code[place], Return))

    def of(self, place: int) -> Range:
        """The result is the range of the value of the instruction at this place."""
        return self.at[place].of(self.graph.code[place].value)

    def held(self, name: str) -> Range:
        """The result is the range of a variable over all the places where it is still to be read."""
        return union(env.get(name, ANY) for place, env in self.before.items() if name in self.graph.live[place])

    def is_safe(self, place: int) -> bool:
        """A safe instruction cannot fail, observe or decide, and is not the head of a loop that may never end."""
        instruction, value = self.graph.code[place], self.of(place)
        if isinstance(instruction, Fail | Reject | Decide | Tally) or self.at[place].risky:
            return False
        if isinstance(instruction, Branch):
            return value.only("truth")
        return value.numeric or type(instruction) is not Head

    def transfer(self, place: int, env: Env) -> Iterable[tuple[int, Env]]:
        instruction = self.graph.code[place]
        self.interpreter.count(1 + len(env) // 16)
        self.at[place] = findings = self.interpreter.findings(instruction.value, env)
        value, targets = findings.of(instruction.value), instruction.targets
        if isinstance(instruction, Branch):
            ways = [(targets[not way], inner) for way, inner in self.interpreter.ways(instruction.value, env, findings)]
        else:
            if isinstance(instruction, Decide) and instruction.chooser.is_paired:
                sides = [x for _, x in value.fields] if value.fields else [value.elements] * 2
                env = env | {instruction.name: row([side.elements for side in sides])}
            elif isinstance(instruction, Assign):
                env = env | {instruction.name: value if type(instruction) is Assign else value.elements}
            elif isinstance(instruction, Head) and self.narrows:  # dead variables would only delay the fixpoint
                env = {name: env[name] for name in self.graph.live[place] if name in env}
            ways = [(target, env) for target in targets if value.kinds or self.graph.is_idle(place)]
        self.taken[place] = [target for target, _ in ways]
        return ways

    def join(self, a: Env, b: Env) -> Env:
        return _joined(a, b)

    def widen(self, old: Env, new: Env, rounds: int) -> Env:
        """One round that only joins is enough for flags, and for items that are set to a roll."""
        if rounds < 2 and self.narrows:
            return _joined(old, new)
        caps = _caps(self.graph)
        return {name: widened(old[name], x, caps.get(name, caps[""])) for name, x in new.items() if name in old}


@derived
def _caps(graph: Graph) -> dict[str, set[int]]:
    """Widening stops first at the caps. For every variable, under "", those are where `min` and `max` hold something.

    A variable that a loop counts up to a limit has caps beside that too, so that it stays among the keys of a map.
    """
    extremes = [node for node in graph.nodes if isinstance(node, core.Op) and node.operation.largest is not None]
    caps = {"": {x.value for node in extremes for x in node.parts if isinstance(x, Const) and type(x.value) is int}}
    for branch in graph.code:
        match branch.value:
            case core.Op(name="<" | "<=", operands=(Var(name=name), Const(value=int(limit)))) if type(branch) is Branch:
                caps[name] = caps.get(name, caps[""]) | {limit - 1, limit}
    return caps


@derived
def ranges_of(graph: Graph) -> Ranges:
    """The result has the ranges of a graph when nothing is known of the variables that it starts with."""
    return Ranges(graph, {})
