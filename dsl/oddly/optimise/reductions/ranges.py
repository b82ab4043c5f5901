"""Kinds, ranges and effects: running a graph on ranges in place of values.

A branch narrows the variables that it tests. A loop is gone round until its head's ranges stop growing, which widening
hurries, and then once more from what that round gave, which takes back most of the excess. An inner loop is solved
afresh in each round of the outer. A call is followed with the ranges of its arguments, unless it is recursive.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

from oddly.base import budget, derived
from oddly.ir import core
from oddly.ir.graph import Assign, Branch, Decide, Fail, Function, Graph, Head, Reject, Return, Tally
from oddly.ir.loops import loops_of
from oddly.ir.nodes import RANDOM, Const, Expr, Var
from oddly.optimise.reductions.dice import effect_of_roll, members_of
from oddly.values import ranges
from oddly.values.comparisons import RELATIONS
from oddly.values.operations import OPERATIONS
from oddly.values.range_rules import UNKNOWN, Effect, effect_of, total_of
from oddly.values.ranges import ANY, NEVER, TRUTH, Range, join, lists, one_of, union
from oddly.values.value import TRUTHS, identity

MOST_STEPS = 300_000
MOST_REMEMBERED = 64
DEEPEST_CALL = 8
LONGEST_UNROLLED = 1000
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
Env = dict[str, Range]


class TooLong(Exception):
    """Ranges are not worth more work than this."""


class Findings(NamedTuple):
    """For the expressions of one instruction that can be reached. Those that are not safe themselves are `risky`."""

    ranges: dict[Expr, Range]
    risky: set[Expr]

    def of(self, expr: Expr) -> Range:
        return self.ranges.get(expr, NEVER)

    def is_safe(self, expr: Expr) -> bool:
        """Whether it cannot fail, observe or run for ever."""
        return not self.risky or self.risky.isdisjoint(expr.walk())


class Interpreter:
    """For expressions."""

    def __init__(self) -> None:
        self.steps = 0
        self.following: list[Function] = []
        self.calls: dict[tuple[Function, tuple[Range, ...]], Effect] = {}

    def count(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise TooLong
        if self.steps & 1023 < steps:
            budget().tick()

    def findings(self, expr: Expr, env: Env) -> Findings:
        """They are remembered, since each reduction leaves most instructions as they were."""
        known, key = _remembered(expr), tuple([env.get(name, ANY) for name in expr.free])
        if (found := known.get(key)) is None:
            self.range(expr, env, found := Findings({}, set()))
            if len(known) >= MOST_REMEMBERED:
                known.clear()
            known[key] = found
        return found

    def range(self, expr: Expr, env: Env, found: Findings) -> Range:
        self.count(1)
        result, safe = self.effect(expr, env, found)
        found.ranges[expr] = join(found.ranges.get(expr, NEVER), result)
        if not safe:
            found.risky.add(expr)
        return result

    def effect(self, expr: Expr, env: Env, found: Findings) -> Effect:
        match expr:
            case Const():
                return Effect(_of_constant(expr), True)
            case Var(name=name):
                held = env.get(name, ANY)
                if expr.unsure and "unset" in held.kinds:
                    return Effect(held._replace(kinds=held.kinds - {"unset"}), False)
                return Effect(held, True)
            case core.If(condition=condition, then=then, otherwise=otherwise):
                holds = self.range(condition, env, found)
                sides = [
                    self.range((otherwise, then)[way], inner, found) for way, inner in self.ways(condition, env, found)
                ]
                return Effect(union(sides), holds.only("truth"))
            case core.Let(name=name, value=value, body=body):
                return Effect(self.range(body, env | {name: self.range(value, env, found)}, found), True)
            case core.Each():
                return self.each(expr, env, found)
            case core.Query() | core.Played() | core.LongRun() | core.Mention() | core.CallValue():
                for part in expr.parts if isinstance(expr, core.CallValue) else ():
                    self.range(part, env, found)
                return UNKNOWN
            case core.Recipe(body=body):
                return Effect(ANY, not isinstance(body, Var | Const))
        parts = [self.range(part, env, found) for part in expr.parts]
        if not all(part.kinds for part in parts) and not isinstance(expr, core.Repeat):  # which may do it no times
            return Effect(NEVER, True)
        match expr:
            case core.Op(operation=operation):
                return effect_of(operation, parts)
            case core.Roll():
                return effect_of_roll(expr, found.ranges)
            case core.Repeat():
                times = parts[0] if parts[0].integral and parts[0].kinds else ANY
                return Effect(lists(parts[1], times.low, times.high), times.integral and times.low >= 0)
            case core.Draw() | core.Deal():
                count, deck = parts
                fits = count.integral and deck.only("list") and count.low >= 0 and count.high <= deck.shortest
                return Effect(lists(deck.elements, count.low, count.high), fits and ranges.is_data(deck))
            case core.Pooled():
                return members_of(expr, found.ranges)
            case core.Given():
                return Effect(parts[1], False)
            case core.FaceDown():
                return Effect(parts[0], True)
            case core.Call(function=function):
                return self.call(function, (*parts, *(env.get(name, ANY) for name in function.hidden)))
        return Effect(ANY, isinstance(expr, core.Reference))

    def each(self, expr: core.Each, env: Env, found: Findings) -> Effect:
        items, body = self.range(expr.items, env, found), expr.body
        listable = items.only("list") or items.only("map")
        fixed = not body.effects & RANDOM and all(env.get(name, ANY).known for name in body.free - {expr.name})
        if fixed and expr.gather == "items" and items.known and (items.length or math.inf) <= LONGEST_UNROLLED:
            parts = [self.range(body, env | {expr.name: ranges.range_of(x)}, found) for x in items.value]
            if all(part.known for part in parts):
                return Effect(ranges.range_of(tuple(part.value for part in parts)), True)
        part = self.range(body, env | {expr.name: items.elements}, found) if items.elements.kinds else NEVER
        shortest, longest = (items.shortest, items.longest) if listable else (0, math.inf)
        if expr.gather == "items":
            return Effect(lists(part, shortest, longest), listable)
        if expr.gather == "lists":
            most = longest * part.longest if longest and part.longest else 0
            return Effect(lists(part.items, shortest * part.shortest, most), listable and part.only("list"))
        result, safe = total_of(lists(part, shortest, longest)) if expr.gather == "sum" else (TRUTH, part.only("truth"))
        return Effect(result, safe and listable)

    def call(self, function: Function, arguments: tuple[Range, ...]) -> Effect:
        graph = function.graph
        if function.recursive or len(self.following) >= DEEPEST_CALL or Tally in map(type, graph.code):
            return UNKNOWN
        if (key := (function, arguments)) not in self.calls:
            self.following.append(function)
            inner = Ranges(graph, dict(zip(function.parameters + function.hidden, arguments)), self)
            self.calls[key] = Effect(inner.result, all(map(inner.is_safe, inner.before)))
            self.following.pop()
        return self.calls[key]

    def ways(self, condition: Expr, env: Env, found: Findings) -> Iterator[tuple[bool, Env]]:
        """Each way that a condition can go, with the variables as they then are. It is among the findings."""
        for holds in (True, False):
            if (narrower := _narrowed(condition, holds, env, found)) is not None:
                yield holds, narrower


_remembered: Callable[[Expr], dict[tuple[Range, ...], Findings]] = derived(lambda expr: {})


@derived
def _of_constant(constant: Const) -> Range:
    return ranges.range_of(constant.value)


def _narrowed(condition: Expr, holds: bool, env: Env | None, found: Findings) -> Env | None:
    """`None` if the condition cannot go that way."""
    verdicts = found.of(condition)
    if env is None or not verdicts.kinds or (verdicts.values is not None and TRUTHS[holds] not in verdicts.values):
        return None
    match condition:
        case Var(name=name) if verdicts.only("truth"):
            return env | {name: one_of([TRUTHS[holds]])}
        case core.Op(name="not" | "truth", operands=(inner,)):
            return _narrowed(inner, holds != (condition.name == "not"), env, found)
        case core.If(condition=first, then=then, otherwise=otherwise):
            sides = ((then, True), (otherwise, False))
            return joined(*[_narrowed(side, holds, _narrowed(first, way, env, found), found) for side, way in sides])
        case core.Op(name=name, operands=(a, b)) if name in RELATIONS:
            name = name if holds else OPPOSITE[name]
            for mine, relation, other in ((a, name, b), (b, OPERATIONS[name].mirror, a)):
                if isinstance(mine, Var) and mine.name in env and found.of(other).numeric:
                    env = env | {mine.name: (kept := _related(env[mine.name], relation, found.of(other)))}
                    if not kept.kinds:
                        return None
    return env


def _related(mine: Range, relation: str, other: Range) -> Range:
    """The part of one range that can stand in this relation to something in the other."""
    if not mine.numeric:
        return mine
    gap = int(mine.integral and other.integral)
    low = {">": other.low + gap, ">=": other.low, "==": other.low}.get(relation, mine.low)
    high = {"<": other.high - gap, "<=": other.high, "==": other.high}.get(relation, mine.high)
    if relation == "!=" and other.known:
        low, high = low + gap * (low == identity(other.value)), high - gap * (high == identity(other.value))
    low, high = max(low, mine.low), min(high, mine.high)
    if mine.values is not None:
        return one_of([x for x in mine.values if low <= identity(x) <= high])
    if mine.only("whole"):
        return ranges.numbers(low, high, whole=True)
    return mine._replace(low=low, high=high) if low <= high else NEVER


def joined(a: Env | None, b: Env | None) -> Env | None:
    if a is None or b is None:
        return a if b is None else b
    return {name: mine if mine is b[name] else join(mine, b[name]) for name, mine in a.items() if name in b}


class Ranges:
    """`before` each instruction that can be reached, the ranges of the variables. The graph has no `Tally`."""

    def __init__(self, graph: Graph, given: Env, interpreter: Interpreter | None = None) -> None:
        self.graph, self.interpreter = graph, interpreter or Interpreter()
        self.before: dict[int, Env] = {}
        self.at: dict[int, Findings] = defaultdict(lambda: Findings({}, set()))
        self.taken: dict[int, list[int]] = {}  # the targets that each instruction can go on to
        self.heads: dict[int, list[int]] = {}  # of the loops that start at each place, innermost first
        for head, loop in loops_of(graph).items():
            self.heads.setdefault(loop.extent.start, []).append(head)
        unset = dict.fromkeys(graph.unsure(), Range(frozenset(["unset"]))) if graph.owner else {}
        start = dict.fromkeys(graph.live[graph.start], ANY._replace(kinds=ANY.kinds | {"unset"})) | unset | given
        self.sweep(0, len(graph.code), {graph.start: start})

    @property
    def result(self) -> Range:
        return union(self.of(place) for place in self.before if isinstance(self.graph.code[place], Return))

    def of(self, place: int) -> Range:
        """Of the instruction's value."""
        return self.at[place].of(self.graph.code[place].value)

    def held(self, name: str) -> Range:
        """Of a variable, wherever it is still to be read."""
        return union(env.get(name, ANY) for place, env in self.before.items() if name in self.graph.live[place])

    def is_safe(self, place: int) -> bool:
        """Whether the instruction cannot fail or observe, and is not the head of a loop that may go on for ever."""
        instruction, found = self.graph.code[place], self.of(place)
        if isinstance(instruction, Fail | Reject | Decide) or self.at[place].risky:
            return False
        return (
            found.only("truth") if isinstance(instruction, Branch) else found.numeric or type(instruction) is not Head
        )

    def sweep(self, place: int, end: int, waiting: dict[int, Env]) -> None:
        """Go through the places up to `end`. What leads further on is left `waiting`."""
        while place < end:
            if heads := [head for head in self.heads.get(place, ()) if head < end]:
                self.loop(place, heads[-1], waiting)
                place = heads[-1]
            elif place in waiting:
                self.step(place, waiting.pop(place), waiting)
            else:
                self.forget(place)
            place += 1

    def forget(self, place: int) -> None:
        for table in (self.before, self.at, self.taken):
            table.pop(place, None)

    def loop(self, first: int, head: int, waiting: dict[int, Env]) -> None:
        entries = {place: waiting.pop(place) for place in list(waiting) if first <= place <= head}

        def once(back: Env | None) -> dict[int, Env]:
            found = dict(entries)
            _arrive(found, self.graph.code[head].targets[0], back)
            self.sweep(first, head, found)
            return found

        back, found = None, once(None)
        # The second round only joins, which is enough for flags, and for items that are set to a roll.
        for rounds in count():
            grow = join if rounds < 2 else partial(ranges.widened, stops=_caps(self.graph))
            if (arrived := self.live_part(head, found.get(head))) is None:
                break
            wider = {name: grow((back or arrived).get(name, x), x) for name, x in arrived.items()}
            if wider == back:
                found = found if arrived == back else once(arrived)
                break
            found = once(back := wider)
        self.forget(head)
        if head in found:
            self.step(head, found.pop(head), {})
        for place, env in found.items():
            _arrive(waiting, place, env)

    def live_part(self, place: int, env: Env | None) -> Env | None:
        return env and {name: env[name] for name in self.graph.live[place] if name in env}

    def step(self, place: int, env: Env, waiting: dict[int, Env]) -> None:
        instruction = self.graph.code[place]
        self.interpreter.count(1 + len(env) // 16)
        self.before[place] = env
        self.at[place] = found = self.interpreter.findings(instruction.value, env)
        value, targets = found.of(instruction.value), instruction.targets
        ways = [(target, env) for target in targets if value.kinds or self.graph.is_idle(place)]
        if isinstance(instruction, Branch):
            ways = [(targets[not way], inner) for way, inner in self.interpreter.ways(instruction.value, env, found)]
        elif isinstance(instruction, Assign) and ways:
            ways = [(targets[0], env | {instruction.name: value.elements if type(instruction) is Decide else value})]
        self.taken[place] = [target for target, _ in ways]
        for target, after in ways:
            _arrive(waiting, target, after)


@derived
def _caps(graph: Graph) -> set[int]:
    """The numbers at which `min` and `max` hold something."""
    extremes = [node for node in graph.nodes if isinstance(node, core.Op) and node.operation.largest is not None]
    return {x.value for node in extremes for x in node.parts if isinstance(x, Const) and type(x.value) is int}


def _arrive(waiting: dict[int, Env], place: int, env: Env | None) -> None:
    if (found := joined(waiting.get(place), env)) is not None:
        waiting[place] = found


@derived
def ranges_of(graph: Graph) -> Ranges:
    """With nothing known of the variables that it starts with."""
    return Ranges(graph, {})
