"""A tree is compiled to closures over a frame of variables. The compiler also notes what they read, assign and call."""

import re
from collections.abc import Callable
from typing import Protocol

from oddly.anydice import tree
from oddly.anydice.expansion import Body, Frame, UnsetVariable
from oddly.anydice.items import Loops, UnreadItem, compared, unread
from oddly.anydice.operators import ON_NUMBERS, PREFIXES, access, combine, roll
from oddly.anydice.sequences import Items, LazySequence, PoolRoll, joined, listed
from oddly.anydice.settings import Settings
from oddly.anydice.values import TO_ROLL, Dice, Value, as_items, as_number, describe, is_sequence, write
from oddly.base import OddlyError, Span, budget
from oddly.values.comparisons import MIRRORED
from oddly.values.sizes import LONG_LIST, need_length

MENTION = re.compile(r"\[([A-Z_]+)\]")


class Machine(Protocol):
    """This is what the closures need from the run that they are part of."""

    settings: Settings

    def remembered(self, function: Callable[..., Value], *operands: Value) -> Value: ...

    def call(self, node: tree.Call, arguments: list[Value], frame: Frame) -> Value: ...

    def output(self, span: Span, value: Value, label: str | None) -> None: ...

    def define(self, node: tree.Define) -> None: ...

    def change(self, name: str, value: Value) -> None: ...


class Uses:
    """This has the variables that a body `reads` when they may not be bound, and those that it has `assigned`.

    `calls` has what is bound at each call, since the function called sees its caller's variables.
    """

    def __init__(self) -> None:
        self.reads: set[str] = set()
        self.assigned: set[str] = set()
        self.calls: set[tuple[tree.Signature, frozenset[str]]] = set()


class BodyCompiler:
    """A compiler serves one function, or the top level. A statement's closure gives `None`, or the result of its
    function.

    `bound` are the variables that are sure to have been assigned at this point.
    """

    def __init__(self, machine: Machine, parameters: frozenset[str] = frozenset(), body: tree.Block = ()) -> None:
        self.machine, self.bound, self.loops = machine, parameters, Loops.of(body) if body else Loops()
        self.uses = Uses()

    def block(self, statements: tree.Block) -> Body:
        steps = [self.statement(statement) for statement in statements]

        def run(frame: Frame) -> Value:
            for step in steps:
                if (result := step(frame)) is not None:
                    return result
            return None

        return steps[0] if len(steps) == 1 else run

    def statement(self, node: tree.Statement) -> Body:
        match node:
            case tree.Assign():
                return self.assignment(node)
            case tree.Return():
                return self.expression(node.value)
            case tree.If():
                return self.branch(node)
            case tree.Loop():
                return self.loop(node)
            case tree.Output():
                return self.output(node)
            case tree.Setting(span, name, value):
                setting = (lambda _: value) if isinstance(value, str) else self.expression(value)
                return _blaming(span, lambda frame: self.machine.change(name, setting(frame)))
        return lambda _: self.machine.define(node)

    def bind(self, name: str) -> None:
        self.uses.assigned.add(name)
        self.bound |= {name}

    def assignment(self, node: tree.Assign) -> Body:
        name, value = node.name, (self.unread if node.name in self.loops.holders else self.expression)(node.value)
        self.bind(name)

        def run(frame: Frame) -> None:
            frame[name] = value(frame)

        return run

    def branch(self, node: tree.If) -> Body:
        condition, before = self.expression(node.condition), self.bound
        then, after_then = self.block(node.then), self.bound
        self.bound = before
        otherwise = self.block(node.otherwise) if node.otherwise else None
        self.bound &= after_then

        def run(frame: Frame) -> Value:
            if type(truth := condition(frame)) is not int:
                hint = "Compare it with a number, or add 0 for its sum." if is_sequence(truth) else TO_ROLL
                raise OddlyError(f"A condition must be a number, not {describe(truth)}.", hint, node.condition.span)
            if truth:
                return then(frame)
            return otherwise(frame) if otherwise else None

        return run

    def loop(self, node: tree.Loop) -> Body:
        name, over, before = node.name, self.expression(node.over), self.bound
        self.bind(name)
        body, self.bound = self.block(node.body), before
        items_of = unread if name in self.loops.holders else listed

        def run(frame: Frame) -> Value:
            if not is_sequence(items := over(frame)):
                hint = "Write `{1..N}` to count to `N`, or `{DICE}` for each total that dice can show."
                raise OddlyError(f"A loop goes over a sequence, not {describe(items)}.", hint, node.over.span)
            for done, frame[name] in enumerate(taken := items_of(items)):
                if not done & 63:
                    budget().tick(*("Looping", done, len(taken)) if done else ())
                if (result := body(frame)) is not None:
                    return result
            return None

        return run

    def output(self, node: tree.Output) -> Body:
        value = self.expression(node.value)

        def run(frame: Frame) -> None:
            def mentioned(mention: re.Match[str]) -> str:
                return write(self.variable(tree.Variable(node.span, mention[1]))(frame))

            self.machine.output(node.span, value(frame), node.label and MENTION.sub(mentioned, node.label))

        return _blaming(node.span, run)

    def expression(self, node: tree.Expression) -> Body:
        match node:
            case tree.Number(_, number):
                return lambda _: number
            case tree.Variable(_, name) if name in self.loops.holders:
                held = self.variable(node)
                return lambda frame: x.read() if type(x := held(frame)) is UnreadItem else x
            case tree.Variable():
                return self.variable(node)
            case tree.Prefix(span, "d", faces):
                return self.dice(span, tree.Number(span, 1), faces)
            case tree.Prefix():
                return self.prefix(node)
            case tree.Infix(span, "d", times, faces):
                return self.dice(span, times, faces)
            case tree.Infix():
                return self.access(node) if node.operator == "@" else self.arithmetic(node)
            case tree.Sequence():
                return self.sequence(node)
        return self.call(node)

    def unread(self, node: tree.Expression) -> Body:
        """This compiles like `expression`, except that the closure may give an `UnreadItem`."""
        if type(node) is tree.Infix and self.loops.takes_item(node):
            return self.access(node, unread=True)
        return self.variable(node) if type(node) is tree.Variable else self.expression(node)

    def variable(self, node: tree.Variable) -> Body:
        name = node.name
        if name not in self.bound:
            self.uses.reads.add(name)

        def run(frame: Frame) -> Value:
            try:
                return frame[name]
            except KeyError:
                raise UnsetVariable(name, node.span) from None

        return run

    def prefix(self, node: tree.Prefix) -> Body:
        function, operand, remembered = PREFIXES[node.operator], self.expression(node.operand), self.machine.remembered
        return lambda frame: remembered(function, x) if type(x := operand(frame)) is Dice else function(x)

    def arithmetic(self, node: tree.Infix) -> Body:
        name, operand = node.operator, self.unread if node.operator in MIRRORED else self.expression
        left, right = operand(node.left), operand(node.right)
        on_numbers, remembered = ON_NUMBERS[name], self.machine.remembered

        def run(frame: Frame) -> Value:
            a, b = left(frame), right(frame)
            try:
                if type(a) is int and type(b) is int:
                    return on_numbers(a, b)
                if type(a) is UnreadItem or type(b) is UnreadItem:
                    a, b = compared(name, a, b)
                return remembered(combine, name, a, b) if type(a) is Dice or type(b) is Dice else combine(name, a, b)
            except OddlyError as error:
                raise error.at(node.span) from None

        return run

    def dice(self, span: Span, times: tree.Expression, faces: tree.Expression) -> Body:
        left, right, remembered = self.expression(times), self.expression(faces), self.machine.remembered
        return _blaming(span, lambda frame: remembered(roll, left(frame), right(frame)))

    def access(self, node: tree.Infix, *, unread: bool = False) -> Body:
        left, right, machine = self.expression(node.left), self.expression(node.right), self.machine

        def run(frame: Frame) -> Value:
            a, b = left(frame), right(frame)
            if type(a) is int and type(b) is tuple:
                return b[a - 1] if 0 < a <= len(b) else 0
            try:
                if type(a) is int and type(b) is PoolRoll and 0 < a <= b.size:
                    return UnreadItem(b, a - 1) if unread else b.total(a - 1, a)
                order = machine.settings.highest_first
                return machine.remembered(access, a, b, order) if type(b) is Dice else access(a, b, order)
            except OddlyError as error:
                raise error.at(node.span) from None

        return run

    def sequence(self, node: tree.Sequence) -> Body:
        parts = [self.item(item) for item in node.items]

        def run(frame: Frame) -> Value:
            items: list[int] = []
            before: list[Items] = []
            for part in parts:
                if type(value := part(frame)) is int:
                    items.append(value)
                elif isinstance(value, LazySequence) and value.size < LONG_LIST:
                    before, items = [*before, tuple(items), value], []
                else:
                    items += as_items(value)
                    need_length(len(items))
            return joined([*before, tuple(items)]) if before else tuple(items)

        return _blaming(node.span, parts[0] if len(parts) == 1 and node.items[0].last else run)

    def item(self, node: tree.Item) -> Body:
        first, last, times = (part and self.expression(part) for part in (node.first, node.last, node.times))
        assert first

        def run(frame: Frame) -> Value:
            items = _range(first(frame), last(frame)) if last else as_items(first(frame))
            copies = max(as_number(times(frame), "A number of repeats"), 0) if times else 1
            need_length(len(items) * copies)
            return items * copies if items else ()

        return run if last or times else first

    def call(self, node: tree.Call) -> Body:
        arguments, call = [self.expression(argument) for argument in node.arguments], self.machine.call
        self.uses.calls.add((node.signature, self.bound))
        return lambda frame: call(node, [argument(frame) for argument in arguments], frame)


def _range(first: Value, last: Value) -> tuple[int, ...]:
    start, stop = as_number(first, "The start of a range"), as_number(last, "The end of a range") + 1
    need_length(stop - start)
    return tuple(range(start, stop))


def _blaming(span: Span, body: Body) -> Body:
    def run(frame: Frame) -> Value:
        try:
            return body(frame)
        except OddlyError as error:
            raise error.at(span) from None

    return run
