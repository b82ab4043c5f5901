"""A network is a program with no loop, branch or list: each node is one value, worked out from earlier nodes.

A node that cannot fail is worked out whether or not the program would have come to it, so its place in the order is
free. Any other node has a *guard*, the tests that lead to it, and is `none` where they do not hold. It also keeps its
side of each observation, since a run that is discarded first cannot fail.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, reduce
from itertools import product
from typing import NoReturn

from oddly.analysis.interpreter import Findings, Interpreter
from oddly.analysis.ranges import COLLECTIONS, NEVER, Range, range_of, union
from oddly.analysis.transfer import Effect
from oddly.base import OddlyError, Span
from oddly.ir import core
from oddly.ir.graph import Fail, Reject
from oddly.ir.nodes import OBSERVES, RANDOM, Const, Expr, Var, fresh
from oddly.values.operations import EXTREMES, OPERATIONS
from oddly.values.value import FALSE, TRUE, UNSET, AbstractValue, Map, Value, abstract_values_in, as_number

MOST_CASES = 32
UNKNOWN_BITS = 10
LONGEST_SPINE = 6  # of additions to one total between a test and the end of its sides


class Stuck(Exception):
    """The program cannot be written as a network, or not as a small one."""


class Node(AbstractValue):
    """A node's `value` reads its `inputs`. Unless it is `safe`, it must also come `after` some others, and be kept.

    An operation keeps its `operands`. A node that has an `exit` is a condition, and runs leave there if it is false.
    """

    def __init__(self, number: int, value: Expr, inputs: list[Node], held: Range, *, safe: bool) -> None:
        self.number = number
        self.name, self.value, self.inputs, self.held, self.safe = fresh(), value, inputs, held, safe
        self.operation = ""
        self.operands: tuple[Value, ...] = ()
        self.after: list[Node] = []
        self.exit: Reject | Fail | None = None
        self.guarded = False
        self.bits = bits_of(held)

    def force(self) -> NoReturn:
        raise Stuck


Guard = tuple[tuple[Node, bool], ...]


def bits_of(held: Range) -> float:
    """The result is roughly the logarithm of how many values a range has. It only guides the choice of an order."""
    if held.values is not None:
        return math.log2(len(held.values) or 1)
    if held.kinds <= COLLECTIONS and held.item and held.longest < math.inf:
        return held.longest * bits_of(held.item)
    return math.log2(held.high - held.low + 1) if held.integral and held.high - held.low < math.inf else UNKNOWN_BITS


def held_by(value: Value) -> Range:
    return value.held if type(value) is Node else range_of(value)


def is_plain(*values: Value) -> bool:
    return not any(abstract_values_in(values))


def fold_of(node: Node) -> str:
    """The result names the operation that commutes and associates by which a node is made, if there is one."""
    row = OPERATIONS.get(node.operation)
    if not (row and node.safe and len(node.operands) == 2):
        return ""
    if row.largest is not None:
        return row.name if node.held.only("whole") or node.held.only("truth") else ""
    return "+" if node.held.numeric and (row.signs or (row.name == "*" and any(map(is_plain, node.operands)))) else ""


def shares(node: Node) -> Iterator[tuple[Value, Value]]:
    """The result has each term of a node that `fold_of` knows, after its factor."""
    if node.operation == "*":
        factor, term = sorted(node.operands, key=is_plain, reverse=True)
        return iter([(as_number(factor), term)])
    return zip(OPERATIONS[node.operation].signs or (1, 1), node.operands)


def _spine(total: Value) -> dict[Node, list[tuple[str, Value]]]:
    """The result has each earlier total that a sum was built from, with what has been added or taken since."""
    steps: dict[Node, list[tuple[str, Value]]] = {}
    since: list[tuple[str, Value]] = []
    while type(total) is Node and total.safe and total.held.only("whole", "fraction") and len(steps) < LONGEST_SPINE:
        steps[total] = since
        if total.operation not in ("+", "-"):
            break
        since, total = [(total.operation, total.operands[1]), *since], total.operands[0]
    return steps


class Network:
    """Values here are plain ones, nodes, and lists and maps of those. Whatever needs no node is worked out at once."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.known: dict[tuple[Value, ...], Value] = {}  # so that one operation on the same operands is one node
        self.interpreter = Interpreter()
        self.barrier: Node | None = None  # the latest node that can discard a run
        self.risks: list[Node] = []  # the nodes since then that can fail
        self.cases, self.holds = cache(self._cases), cache(self._holds)

    def written(self, value: Value, span: Span) -> Expr:
        if type(value) is Node:
            return Var(span, value.name)
        if is_plain(value):
            return Const(span, value)
        parts = value if type(value) is tuple else [part for pair in value.items() for part in pair]
        return core.Op(span, "list" if type(value) is tuple else "map", tuple(self.written(x, span) for x in parts))

    def node(self, value: Expr, guard: Guard) -> Value:
        """The result stands for an expression that reads only nodes."""
        held, safe = self.effect(value)
        if not safe and value.effects & RANDOM and (cases := self.effects(value)):
            held, safe = union(case.result for case in cases), all(case.safe for case in cases)
        safe = safe and not any(x.guarded for x in self.inputs(value))
        if safe and held.known:
            return held.value
        if not safe and guard:
            value = core.If(value.span, self.written(self.holds((), guard), value.span), value, Const(value.span, None))
        node = self.added(value, held, safe=safe)
        node.guarded = bool(guard) and not safe
        if not safe and value.effects & OBSERVES:
            self.bar(node)
        elif not safe:
            node.after += [self.barrier] if self.barrier else []
            self.risks.append(node)
        return node

    def inputs(self, value: Expr) -> list[Node]:
        """An expression reads these nodes. Any other variable that it reads is one that the graph starts with."""
        return [self.nodes[name] for name in sorted(value.free) if name in self.nodes]

    def added(self, value: Expr, held: Range, *, safe: bool) -> Node:
        node = Node(len(self.nodes), value, self.inputs(value), held, safe=safe)
        self.nodes[node.name] = node
        return node

    def bar(self, node: Node) -> None:
        node.after, self.barrier, self.risks = self.risks or ([self.barrier] if self.barrier else []), node, []

    def leave(self, instruction: Reject | Fail, guard: Guard) -> None:
        """The runs in which the guard holds leave by this instruction. Observations in a row become one."""
        span, earlier = instruction.span, self.barrier
        stays = self.apply("not", (self.holds((), guard),), span, ())
        if earlier and type(earlier.exit) is type(instruction) is Reject and not self.risks:
            del self.nodes[earlier.name]
            stays = self.select(earlier.operands[0], stays, FALSE, span, ())
            self.risks, self.barrier = earlier.after, None
        node = self.added(self.written(stays, span), NEVER, safe=False)
        node.exit, node.operands = instruction, (stays,)
        self.bar(node)

    # What can fail

    def effect(self, value: Expr, ranges: Iterable[Range] = ()) -> Effect:
        """The effect of an expression is found from the ranges of its inputs, or from narrower ones that are given."""
        inputs, findings = self.inputs(value), Findings({}, set())
        env = {node.name: node.held for node in inputs} | {node.name: held for node, held in zip(inputs, ranges)}
        return Effect(self.interpreter.range(value, env, findings), not findings.risky)

    def effects(self, value: Expr) -> list[Effect] | None:
        """The result has the effect in each case of the inputs, if those are few. So a die from a table is safe."""
        cases = list(map(self.cases, self.inputs(value)))
        is_few = 1 < math.prod(map(len, cases)) <= MOST_CASES
        return [self.effect(value, ranges) for ranges in product(*cases)] if is_few else None

    def _cases(self, node: Node) -> list[Range]:
        if (values := node.held.listed(MOST_CASES)) is not None:
            return list(map(range_of, values))
        effects = self.effects(node.value) if node.operation == "item" else None
        return [effect.result for effect in effects] if effects else [node.held]

    # Operations

    def apply(self, name: str, operands: tuple[Value, ...], span: Span, guard: Guard) -> Value:
        row = OPERATIONS[name]
        moved = row.moved(operands)
        if is_plain(*[x for place, x in enumerate(operands) if place not in moved]):
            with suppress(OddlyError):  # or it becomes a node that fails
                result = row.run(*operands)
                if moved or is_plain(result):  # a square root is not
                    return result
        if (result := self.known.get(key := (name, *operands), UNSET)) is not UNSET:
            return result
        if (result := self.item_by_item(name, operands, span, guard)) is NotImplemented:
            result = self.node(core.Op(span, name, tuple(self.written(x, span) for x in operands)), guard)
            if type(result) is Node:
                result.operation, result.operands = name, operands
        if not any(node.guarded for node in abstract_values_in([result]) if type(node) is Node):
            self.known[key] = result
        return result

    def item_by_item(self, name: str, operands: tuple[Value, ...], span: Span, guard: Guard) -> Value:
        """An operation that gathers the items of a list becomes a node for each, if that cannot fail.

        A comparison of two numbers becomes one of their difference, so that two sums need only one total.
        """

        def step(name: str, *operands: Value) -> Value:
            return self.apply(name, operands, span, guard)

        def gathered(name: str, items: Value, *start: Value) -> Value:
            return reduce(lambda a, b: step(name, a, b), items, *start)

        def are(items: Value, *kinds: str) -> bool:
            return type(items) is tuple and any(all(held_by(x).only(kind) for x in items) for kind in kinds)

        row = OPERATIONS[name]
        match () if is_plain(*operands) else (name, *operands):
            case ("not", Node(operation="not", safe=True) as x):
                return x.operands[0]
            case ("truth", x) if held_by(x).only("truth"):
                return x
            case ("sum", tuple(items)) | ("count", tuple(items)) if name == "sum" or are(items, "truth"):
                return gathered("+", items, 0)
            case ("len" | "sum" | "count", Node(operation="+" | "select") as xs, *_) if self.adds_up(
                name, operands, span
            ):
                *test, a, b = xs.operands  # a list that was filtered is summed up part by part
                a, b = step(name, a, *operands[1:]), step(name, b, *operands[1:])
                return self.select(test[0], a, b, span, guard) if test else step("+", a, b)
            case ("==" | "!=", tuple(a), tuple(b)) if len(a) == len(b):
                return step("all" if name == "==" else "any", tuple(step(name, *pair) for pair in zip(a, b)))
            case ("any" | "all", items) if are(items, "truth"):
                return gathered(EXTREMES[name == "any"], items)
            case ("count", tuple(items), sought) | ("in", sought, tuple(items)) if not is_plain(items):
                return step("count" if name == "count" else "any", tuple(step("==", x, sought) for x in items))
            case (_, items) if row.largest is not None and are(items, "whole"):
                return gathered(name, items)
            case _ if row.largest is not None and len(operands) > 2 and are(operands, "whole"):
                return gathered(name, operands)
            case (_, Node(operation="+" | "-") as a, Node() as b) if row.mirror and a.held.numeric and b.held.numeric:
                return step(name, step("-", a, b), 0)
        return NotImplemented

    def adds_up(self, name: str, operands: tuple[Value, ...], span: Span) -> bool:
        """An operation on a list adds up over any parts of that list, if neither of them can fail."""
        whole = core.Op(span, name, tuple(self.written(x, span) for x in operands))
        return bool(operands[0].safe and operands[0].held.only("list") and self.effect(whole).safe)

    # Tests

    def select(self, test: Value, a: Value, b: Value, span: Span, guard: Guard) -> Value:
        """The result is `a` where the test holds, and `b` elsewhere. Lists and maps are taken item by item."""
        if type(test) is not Node or a is b or a == b:
            return b if test is FALSE else a
        if a is UNSET or b is UNSET:
            return UNSET
        if type(a) is type(b) is tuple and len(a) == len(b):
            return tuple([self.select(test, x, y, span, guard) for x, y in zip(a, b)])
        if type(a) is type(b) is Map and tuple(a) == tuple(b):
            return Map(zip(a, self.select(test, a.values(), b.values(), span, guard)))
        # As `max` and `min`, `or` and `and` can take their terms in any order. So can a sum that one side adds to.
        if (a, b) == (TRUE, FALSE):
            return test
        for sure, other, way in ((a, b, True), (b, a, False)):
            if sure in (TRUE, FALSE) and type(other) is Node and other.held.only("truth") and not other.guarded:
                decisive = test if way == (sure is TRUE) else self.apply("not", (test,), span, guard)
                return self.apply(EXTREMES[sure is TRUE], (decisive, other), span, guard)
        mine, others = _spine(a), _spine(b)
        if base := next((total for total in mine if total in others), None):
            a, b = (self.total(spine[base], span, guard) for spine in (mine, others))
            return self.apply("+", (base, self.select(test, a, b, span, guard)), span, guard)
        if type(either := self.node(core.If(span, *(self.written(x, span) for x in (test, a, b))), guard)) is Node:
            either.operation, either.operands = "select", (test, a, b)
        return either

    def total(self, steps: list[tuple[str, Value]], span: Span, guard: Guard) -> Value:
        return reduce(lambda total, step: self.apply(step[0], (total, step[1]), span, guard), steps, 0)

    def _holds(self, given: Guard, more: Guard) -> Value:
        """The result says whether some `more` tests all go their way, in the runs in which those `given` have."""
        if not more:
            return TRUE
        (test, way), span = more[-1], more[-1][0].value.span
        last = test if way else self.apply("not", (test,), span, given + more[:-1])
        return self.select(self.holds(given, more[:-1]), last, FALSE, span, given)
