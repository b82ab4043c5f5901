"""This module lowers statements from the syntax tree to a graph."""

from collections.abc import Collection, Sequence

from oddly.analysis.aliases import changes_the_top_level
from oddly.base import OddlyError, Span
from oddly.ir import core, graph
from oddly.ir.assembler import Assembler
from oddly.ir.core import Op
from oddly.ir.nodes import Const, Expr, Var, fresh, shown_name
from oddly.lower import changes
from oddly.lower.decisions import has_both_players
from oddly.lower.expressions import Expressions, unpacked
from oddly.lower.hoisting import fixed, hoisted, made
from oddly.lower.sorts import COUNT, sort_of
from oddly.syntax import habits, tree
from oddly.syntax.placement import unused


class Body:
    def __init__(self, scope: Expressions, *, in_function: bool) -> None:
        self.scope, self.in_function = scope, in_function
        self.assembler = Assembler()
        self.homes: dict[str, str] = {}  # where each variable is written
        self.by_reference: Collection[str] = ()  # the parameters whose changes the caller sees

    def block(self, block: Sequence[tree.Statement]) -> None:
        for statement in block:
            self.statement(statement)

    def maybe(self, block: Sequence[tree.Statement]) -> set[str]:
        """This lowers a block that may not run. The result has the variables that are sure to be set if it does."""
        before = set(self.scope.sure)
        self.block(block)
        after, self.scope.sure = self.scope.sure, before
        return after if self.assembler.waiting else set(self.homes.values())

    def value(self, node: tree.Expression) -> Expr:
        """Any changes in the expression are emitted, and the rest of it is lowered."""
        return self.scope.lower(hoisted(self, node))

    def condition(self, node: tree.Expression) -> Expr:
        return self.scope.condition(hoisted(self, node, tested=True))

    def temporary(self, span: Span) -> tree.Name:
        name = fresh()
        self.homes[name] = self.scope.variables[name] = name
        return tree.Name(span, name)

    def statement(self, node: tree.Statement) -> None:
        span, scope, assembler = node.span, self.scope, self.assembler
        match node:
            case tree.Assign(target=tree.Name(name=name)) if self.homes[name] in scope.lambdas:
                pass  # it is written out wherever it is used
            case tree.Assign(target=target, operator=None, value=value):
                self.assign(target, self.value(value))
            case tree.Assign(target=target, operator=str() as operator, value=value):
                self.augment(span, fixed(self, target), operator, value)
            case tree.If(condition=condition, then=then, otherwise=otherwise):
                sure: list[set[str]] = []
                test = self.condition(condition)
                assembler.either(
                    test, lambda: sure.append(self.maybe(then)), lambda: sure.append(self.maybe(otherwise))
                )
                scope.sure |= sure[0] & sure[1]
            case tree.While(condition=condition, body=body) if changes.has_changes(scope.top, condition):
                leave = tree.If(span, condition, (), (tree.Break(span),))
                self.statement(tree.While(span, tree.Literal(condition.span, True), (leave, *body)))
            case tree.While(condition=condition, body=body):
                assembler.while_loop(condition.span, lambda: scope.condition(condition), lambda: self.maybe(body))
            case tree.For():
                self.for_loop(changes.by_keys(scope.top, node))
            case tree.Break() | tree.Continue():
                assembler.leave(done=isinstance(node, tree.Break))
            case tree.Return(value=value):
                result = self.value(value)
                assembler.emit(graph.Return, result.span, result, ())
            case tree.Assert(condition=condition, message=message):
                text = scope.lower(message or tree.Literal(span, f"The assertion `{condition.span.text}` is false."))
                assembler.unless(self.condition(condition), graph.Fail, condition.span, text, None, True)
            case tree.Observe(condition=condition):
                assembler.unless(scope.observation(hoisted(self, condition)), graph.Reject, span, Const(span, None))
            case tree.Show(value=tree.Method() | tree.Call() as value) if changes.places_changed_by(scope.top, value):
                made(self, value)
            case tree.Show() if call := changes.as_method(scope.top, node):
                made(self, call)
            case tree.Show() if changes.is_pass(scope.top, node):
                pass
            case tree.Show(value=value) if self.in_function:
                name = value.function.name if isinstance(value, tree.Call) else ""
                raise unused(span, None if scope.knows(name) else habits.NAMES.get(name))
            case _:
                hint = "Keep the value in a variable, and ask about it after the loop or branch."
                refusal = "A result cannot stand in a `while` loop, or in a loop or branch that is random."
                raise OddlyError(refusal, hint, span)

    def assign(self, target: tree.Expression, value: Expr) -> None:
        span = target.span
        if isinstance(target, tree.Name):
            if (home := self.homes[target.name]) in self.scope.dice:
                message = f"`{target.name}` is a `Dice` parameter, so it cannot be assigned."
                raise OddlyError(message, "Use a new name.", span)
            self.assembler.assign(home, value)
            self.scope.sure.add(home)
            self.scope.variables.setdefault(target.name, home)  # at the top level, for the rest of this statement
        elif isinstance(target, tree.Starred):
            self.assign(target.value, value)
        elif isinstance(target, tree.ListOf):
            if isinstance(value, core.Draw):
                hint = "Write `deal(n, deck)` for the order they come in. To unpack them lowest first, sort the hand."
                raise OddlyError("`draw` gives its cards highest first, not in the order dealt.", hint, value.span)
            whole = unpacked(target, value)
            is_written_out = core.is_op(value, "list") and len(value.parts) == len(target.items)
            if core.is_op(whole, "unpack") and is_written_out and not has_both_players(value):
                parts: Sequence[Expr] = [self.assembler.assign(fresh(), part) for part in value.parts]
            else:
                whole = self.assembler.assign(fresh(), whole)
                parts = [Op(span, "item", (whole, Const(span, place))) for place in range(len(target.items))]
            for item, part in zip(target.items, parts):
                self.assign(item, part)
        else:
            new = self.assembler.simple(value)
            self.update(place := fixed(self, target), self.scope.lower(place), new, span)

    def augment(self, span: Span, place: tree.Expression, operator: str, value: tree.Expression) -> None:
        """In `place += value`, the place is read first, as in Python."""
        old = self.scope.lower(place)
        is_disturbed = changes.root_of(place) in changes.variables_changed_in(self.scope.top, value)
        before = self.assembler.assign(fresh(), old) if is_disturbed else old
        rest = tree.Binary(span, operator, tree.Lowered(place.span, before), hoisted(self, value))
        new = self.scope.binary(rest, sort_of(self.scope, place))
        self.update(place, old, new, span)

    def update(
        self, place: tree.Expression, old: Expr, new: Expr, span: Span, *, shared: bool = False, takes: bool = False
    ) -> None:
        """A variable, or an item deep inside one, is replaced. The keys of the `place` have been `fixed`."""
        value, keys, assigns = new, list[Expr](), not shared
        while isinstance(place, tree.Index):
            shared |= bool(keys) and isinstance(place, changes.Visited)
            keys.insert(0, self.scope.lower(place.key))
            value = Op(span, "with item", (self.scope.lower(place.container), keys[0], value))
            place = place.container
        assert isinstance(place, tree.Name)
        if place.name not in self.homes:
            raise changes_the_top_level(place.name, span)
        shared |= bool(keys) and (place.name in self.by_reference or span.source.python)
        if keys or shared:
            change = graph.Change(span, tuple(keys), old, new, assigns, shared, takes)
            self.assembler.changes[len(self.assembler.code)] = change
        self.assign(place, value)

    def for_loop(self, node: tree.For) -> None:
        scope, assembler, target = self.scope, self.assembler, node.target
        items, before = self.value(node.items), set(scope.sure)
        if isinstance(target, tree.Name) and not shown_name(target.name):
            self.homes[target.name] = scope.variables[target.name] = target.name

        def body(item: Expr) -> None:
            self.assign(target, item)
            self.block(node.body)

        if core.is_op(items, "range"):
            first, last = (Op(items.span, f"{end} of range", (x,)) for end, x in zip(("first", "last"), items.parts))
            if isinstance(target, tree.Name) and target.name not in dict(tree.targets_of(node.body)):
                # The body reads the loop's own counter, so that a count which is only returned is not a state.
                def counted(counter: Var) -> None:
                    self.assign(target, counter)
                    outer, scope.variables[target.name] = scope.variables[target.name], counter.name
                    scope.sure.add(counter.name)
                    scope.data.add(counter.name)
                    scope.sorts[counter.name] = COUNT
                    self.block(node.body)
                    scope.variables[target.name] = outer

                assembler.counting_loop(first, last, target.name, counted, lambda i: self.assign(target, i))
            else:
                assembler.counting_loop(first, last, "", body, lambda i: None)
        elif core.is_op(items, "tally"):
            assembler.tally_loop(items, body)
        else:
            if isinstance(target, tree.Name) and _is_key_in(node.body, target.name):
                assembler.key_loops.add(len(assembler.code))
            assembler.list_loop(items, body)
        scope.sure = before


def _is_key_in(block: tree.Block, name: str) -> bool:
    keys = (node.key for node in tree.walk(block) if isinstance(node, tree.Index))
    return any(isinstance(key, tree.Name) and key.name == name for key in keys)
