"""This module lowers statements from the syntax tree to a graph."""

from collections.abc import Callable, Sequence

from oddly.base import OddlyError, Span
from oddly.ir import core, graph
from oddly.ir.assembler import Assembler, Label
from oddly.ir.core import Op
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.lower.expressions import Scope
from oddly.syntax import tree


class Body:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.assembler = Assembler()
        self.homes: dict[str, str] = {}  # where each variable is written

    def block(self, block: Sequence[tree.Statement]) -> None:
        for statement in block:
            self.statement(statement)

    def maybe(self, block: Sequence[tree.Statement]) -> set[str]:
        """This lowers a block that may not run. The result has the variables that are sure to be set if it does."""
        before = set(self.scope.sure)
        self.block(block)
        after, self.scope.sure = self.scope.sure, before
        return after if self.assembler.waiting else set(self.homes.values())

    def statement(self, node: tree.Statement) -> None:
        span, lower, assembler = node.span, self.scope.lower, self.assembler
        match node:
            case tree.Assign(target=target, operator=None, value=value):
                self.assign(target, lower(value))
            case tree.Assign(target=target, operator=str() as operator, value=value):
                self.update(target, lambda old: Op(span, operator, (old, lower(value))))
            case tree.If(condition=condition, then=then, otherwise=otherwise):
                sure: list[set[str]] = []
                assembler.either(
                    lower(condition), lambda: sure.append(self.maybe(then)), lambda: sure.append(self.maybe(otherwise))
                )
                self.scope.sure |= sure[0] & sure[1]
            case tree.While(condition=condition, body=body):
                assembler.while_loop(condition.span, lambda: lower(condition), lambda: self.maybe(body))
            case tree.For():
                self.for_loop(node)
            case tree.Break() | tree.Continue():
                assembler.leave(done=isinstance(node, tree.Break))
            case tree.Return(value=value):
                assembler.emit(graph.Return, (result := lower(value)).span, result, ())
            case tree.Assert(condition=condition, message=message):
                text = lower(message) if message else Const(span, f"The assertion `{condition.span.text}` is false.")
                self.unless(lower(condition), graph.Fail, condition.span, text, None, True)
            case tree.Observe(condition=condition):
                self.unless(lower(condition), graph.Reject, span, Const(span, None))
            case _:
                hint = "Keep the value in a variable, and ask about it after the loop or branch."
                refusal = "A result cannot stand in a `while` loop, or in a loop or branch that is random."
                raise OddlyError(refusal, hint, span)

    def unless(self, condition: Expr, kind: type[graph.Instruction], span: Span, value: Expr, *rest: object) -> None:
        holds, fails = Label(), Label()
        self.assembler.branch(condition, holds, fails)
        self.assembler.mark(fails)
        self.assembler.emit(kind, span, value, (), *rest)
        self.assembler.mark(holds)

    def assign(self, target: tree.Expression, value: Expr) -> None:
        span = target.span
        if isinstance(target, tree.Name):
            if (home := self.homes[target.name]) in self.scope.dice:
                message = f"`{target.name}` is a `Dice` parameter, so it cannot be assigned."
                raise OddlyError(message, "Use a new name.", span)
            self.assembler.assign(home, value)
            self.scope.sure.add(home)
            self.scope.variables.setdefault(target.name, home)  # at the top level, for the rest of this statement
        elif isinstance(target, tree.ListOf):
            if isinstance(value, core.Draw):
                hint = "Write `deal(n, deck)` for the order they come in. To unpack them lowest first, sort the hand."
                raise OddlyError("`draw` gives its cards highest first, not in the order dealt.", hint, value.span)
            if isinstance(value, Op) and value.name == "list" and len(value.operands) == len(target.items):
                parts: Sequence[Expr] = [self.assembler.assign(fresh(), part) for part in value.operands]
            else:
                whole = self.assembler.assign(fresh(), Op(span, "unpack", (value, Const(span, len(target.items)))))
                parts = [Op(span, "item", (whole, Const(span, place))) for place in range(len(target.items))]
            for item, part in zip(target.items, parts):
                self.assign(item, part)
        else:
            new = self.assembler.simple(value)
            self.update(target, lambda old: new)

    def update(self, target: tree.Expression, change: Callable[[Expr], Expr]) -> None:
        """A variable, or an item deep inside one, is replaced by what `change` makes of it."""
        span, keys = target.span, list[tree.Expression]()
        while isinstance(target, tree.Index):
            keys.insert(0, target.key)
            target = target.container
        levels = [self.scope.lower(target)]
        fixed = [self.assembler.simple(self.scope.lower(key)) for key in keys]
        for key in fixed:
            levels.append(Op(span, "item", (levels[-1], key)))
        value = change(levels.pop())
        for container, key in reversed(list(zip(levels, fixed))):
            value = Op(span, "with item", (container, key, value))
        self.assign(target, value)

    def for_loop(self, node: tree.For) -> None:
        scope, assembler, target = self.scope, self.assembler, node.target
        before = set(scope.sure)

        def body(item: Expr) -> None:
            self.assign(target, item)
            self.block(node.body)

        if isinstance(node.items, tree.Range):
            first = scope.op(node.items.span, "first of range", node.items.first)
            last = scope.op(node.items.span, "last of range", node.items.last)
            if isinstance(target, tree.Name) and target.name not in dict(tree.targets_of(node.body)):
                # The body reads the loop's own counter, so that a count which is only returned is not a state.
                def counted(counter: Var) -> None:
                    self.assign(target, counter)
                    outer, scope.variables[target.name] = scope.variables[target.name], counter.name
                    scope.sure.add(counter.name)
                    scope.data.add(counter.name)
                    self.block(node.body)
                    scope.variables[target.name] = outer

                assembler.counting_loop(first, last, target.name, counted, lambda i: self.assign(target, i))
            else:
                assembler.counting_loop(first, last, "", body, lambda i: None)
        elif core.is_op(items := scope.lower(node.items), "tally"):
            assembler.tally_loop(items, body)
        else:
            assembler.list_loop(items, body)
        scope.sure = before
