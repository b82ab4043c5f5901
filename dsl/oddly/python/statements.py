"""This module writes Python's statements as lines of Oddly."""

import ast
from collections.abc import Iterable, Iterator

from oddly.python import operators
from oddly.python.code import Code, unmarked
from oddly.python.expressions import Expressions
from oddly.python.kinds import DICTS, MUTABLE, Kinds, of_type
from oddly.python.library import CHANGES, SHOWS
from oddly.python.nodes import is_slice, refusal, root_of, span_of, within
from oddly.python.script import Variable
from oddly.values.notation import quote

Lines = list[str]
INDENT = "    "
HINTS = {
    ast.Try: "Test for the case with `if`.",
    ast.With: "Write any data into the script as a constant.",
    ast.ClassDef: "Put the class at the top level.",
    ast.Match: "Match only constants, or use `if`.",
}


def is_procedure(function: ast.FunctionDef) -> bool:
    returns = (x.value for x in within(*function.body) if isinstance(x, ast.Return) and x.value)
    return all(ast.unparse(value) == "None" for value in returns)


class Statements(Expressions):
    def block(self, block: Iterable[ast.stmt]) -> Lines:
        return [line for node in block for line in self.statement(node)]

    def braced(self, heading: str, lines: Lines, otherwise: Iterable[ast.stmt] = ()) -> Lines:
        whole, rest = [f"{heading} {{", *(INDENT + line for line in lines)], self.block(otherwise)
        if rest and [type(x) for x in otherwise] == [ast.If] and unmarked(heading).startswith("if "):
            return [*whole, f"}} else {rest[0]}", *rest[1:]]
        return [*whole, *(self.braced("} else", rest) if rest else ["}"])]

    def statement(self, node: ast.stmt) -> Lines:
        lines = self.unmarked_statement(node)
        return self.program.marks.around("\n".join(lines), span_of(node)).split("\n") if lines else []

    def unmarked_statement(self, node: ast.stmt) -> Lines:
        if self.state.is_left_out(node):
            parts = node.value.args if isinstance(node, ast.Expr) else list(ast.iter_child_nodes(node))  # type: ignore[attr-defined]
            return [
                line for part in parts if isinstance(part, ast.expr) for line in self.for_effect(part, is_shown=False)
            ]
        match node:
            case ast.Expr(value=value):
                return self.for_effect(value, is_shown=False)
            case ast.Assign(targets=[ast.Name() as name], value=value) if self.is_alias(name):
                return self.for_effect(value, is_shown=True)
            case ast.Assign(targets=[ast.Subscript() as target], value=value) if is_slice(target):
                return [self.spliced(target, self.items(value))]
            case ast.Assign(targets=[target], value=value):
                code = self.items(value) if isinstance(target, ast.Tuple | ast.List) else self.value(value)
                return [f"{self.pattern(target)} = {code.text}"]
            case ast.Assign(targets=targets, value=value):
                held = self.temporary("value").text
                return [
                    f"{held} = {self.items(value).text if ast.Tuple in map(type, targets) else self.value(value).text}",
                    *(f"{self.pattern(x)} = {held}" for x in targets),
                ]
            case ast.AugAssign():
                return self.augmented(node)
            case ast.Delete(targets=targets):
                items = (x for x in targets if not isinstance(x, ast.Name))
                return [self.spliced(x, Code("[]")) if is_slice(x) else f"del {self.pattern(x)}" for x in items]  # type: ignore[arg-type]
            case ast.If(test=test, body=body, orelse=otherwise):
                lines = (
                    self.braced(f"if {self.condition(test).text}", self.block(body), otherwise)
                    if self.does_something(node)
                    else []
                )
                return lines
            case ast.While(test=test, body=body, orelse=otherwise):
                return self.braced(f"while {self.condition(test).text}", self.block(body), otherwise)
            case ast.For():
                return self.for_loop(node)
            case ast.Return(value=value):
                return [f"return {self.value(value).text if value else 'none'}"]
            case ast.Assert(test=test):
                return [f"assert {self.condition(test).text}"]
            case ast.Raise():
                return [f"assert false, {quote(f'A trial can reach `{ast.unparse(node)}`.')}"]
            case ast.Break() | ast.Continue():
                return [ast.unparse(node)]
            case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.FunctionDef():
                return []
        raise refusal(node, "{} has no translation.", HINTS.get(type(node)))

    def does_something(self, node: ast.stmt) -> bool:
        """A statement does nothing if it only prints, whatever it tests to decide on that."""
        if isinstance(node, ast.If):
            return self.effects.matters(node.test) or any(map(self.does_something, node.body + node.orelse))
        return not (
            isinstance(node, ast.Expr) and self.effects.has(node.value, SHOWS) and not self.effects.matters(node.value)
        )

    def is_alias(self, name: ast.Name) -> bool:
        """A variable that only ever holds a module, a generator or a library function is not needed."""
        return {kind.type for kind in self.inference.held[self.script.variables[name]]} == {"name"}

    def for_effect(self, node: ast.expr, *, is_shown: bool) -> Lines:
        """An expression whose value is not wanted is kept only as far as it does something else.

        Unless it `is_shown`, it must not call anything unknown, which could be there to read or to wait for input.
        """
        effects, targets = self.effects, self.inference.targets.get(node, ())
        is_unknown = isinstance(node, ast.Call) and not (targets and all(target.callee for target in targets))
        if not effects.matters(node) and (is_shown or not is_unknown):
            return []
        if effects.has(node, SHOWS) or isinstance(node, ast.JoinedStr | ast.FormattedValue | ast.Tuple):
            parts = (x.value if isinstance(x, ast.keyword) else x for x in ast.iter_child_nodes(node))
            return [line for x in parts if isinstance(x, ast.expr) for line in self.for_effect(x, is_shown=True)]
        callees = [x for x in effects.callees(node) if isinstance(x, ast.FunctionDef)]
        is_change = effects.has(node, CHANGES) or any(is_procedure(x) and self.shared_by(x) for x in callees)
        return [f"{'' if is_change else self.script.unused('unused') + ' = '}{self.value(node).text}"]

    def shared_by(self, function: ast.FunctionDef) -> list[Variable]:
        """The result has the variables that a function is given, and changes in a way that its caller is to see."""
        own = [Variable(function, name) for name in self.effects.changed_parameters(function)]
        nodes = set(self.effects.run(function))
        changed = {x for change in self.effects.changes_in(function) for x in self.effects.variables_of(change)}
        passed = [
            x for x in self.state.passed_to(function) if x in changed or nodes.intersection(self.script.writes[x])
        ]
        rebinds = {
            x for x in own for name in self.script.writes[x] if not isinstance(self.script.parents[name], ast.AugAssign)
        }
        return [x for x in own if x not in rebinds] + passed

    def spliced(self, target: ast.Subscript, items: Code) -> str:
        """The result gives a slice of a list new items."""
        part, whole = target.slice, self.value(target.value)
        assert isinstance(part, ast.Slice)
        low, high = (end and self.value(end) for end in (part.lower, part.upper))
        if part.step or "array" in self.types(target.value) or not all(x.steady for x in (whole, low, high) if x):
            raise refusal(
                target, "{} is given items, and is no plain slice of a list.", "Assign to each item in a loop."
            )
        if low and high:
            new = "whole[:low] + list(items) + whole[max(len(whole[:low]), len(whole[:high])):]"
        else:
            new = "whole[:low] + list(items)" if low else "list(items) + whole[high:]" if high else "list(items)"
        given = {"whole": whole, "low": low or whole, "high": high or whole, "items": items}
        return f"{whole.text}.become({self.fill(new, given).text})"

    def augmented(self, node: ast.AugAssign) -> Lines:
        """A list, set or dictionary is changed in place. Any key that rolls is evaluated first, so that it rolls once."""
        lines, target, part = Lines(), node.target, node.target
        while isinstance(part, ast.Subscript | ast.Attribute):
            if isinstance(part, ast.Subscript) and not is_slice(part) and not (key := self.value(part.slice)).steady:
                self.written[part.slice] = self.temporary("key")
                lines.insert(0, f"{self.written[part.slice].text} = {key.text}")
            part = part.value  # type: ignore[assignment]
        old, types = self.value(target), self.types(target)
        is_list = bool(types & {"list", "deque"}) or (types == {"outside"} and "list" in self.types(node.value))
        if is_list and isinstance(node.op, ast.Add):
            return [*lines, f"{old.text}.extend({self.items(node.value).text})"]
        new = operators.binary(self, node)
        if types & MUTABLE:
            if not self.surely(self.kinds[target], MUTABLE) or is_slice(target):
                raise refusal(node, "{} may change a value in place, or give a new one.", "Write `x = x + y`.")
            return [*lines, f"{old.text}.become({new.text})"]
        place, operator = self.pattern(target), operators.ARITHMETIC.get(type(node.op))
        if (
            unmarked(old.text) == unmarked(place)
            and new.text.count("\x02")
            and unmarked(new.text).startswith(f"{unmarked(place)} {operator} ")
        ):
            return [*lines, f"{place} {operator}= {self.value(node.value).text}"]
        return [*lines, f"{place} = {new.text}"]

    # Loops

    def for_loop(self, node: ast.For) -> Lines:
        """Python goes through a list as it is at each round, so a loop that changes its list goes by position."""
        names = {self.script.variables[x] for x in within(node.iter) if isinstance(x, ast.Name)}
        live = self.live_objects(node.iter)
        changes = [
            x for x in self.effects.changes_in(*node.body) if x.objects & live and names & self.effects.variables_of(x)
        ]
        is_rebound = any(
            not set(self.script.writes[x]).isdisjoint(self.effects.run(y)) for x in names for y in node.body
        )
        is_lazy = any(
            isinstance(x, ast.GeneratorExp) or "iterator" in self.types(x) and isinstance(x, ast.Name)
            for x in self.sources(node.iter)
        )
        if is_lazy and (
            changes or is_rebound or (isinstance(node.iter, ast.Name) and self.effects.changes_in(*node.body))
        ):
            raise refusal(
                node.iter,
                "{} makes each item only when it is needed, and the loop changes what it reads.",
                "Put `list(...)` around it.",
            )
        items, target = self.items(node.iter), self.pattern(node.target)
        if not changes:
            return self.braced(f"for {target} in {items.text}", self.block(node.body), node.orelse)
        whole, *_ = self.sources(node.iter)
        is_stored = all(
            isinstance(x.node, ast.Subscript) and isinstance(x.node.ctx, ast.Store) and not is_slice(x.node)
            for x in changes
        )
        if self.surely(self.kinds[whole], DICTS):
            key = (
                node.target.elts[0]
                if isinstance(node.target, ast.Tuple) and unmarked(items.text).endswith(".items()")
                else None
            )
            is_of_keys = whole is node.iter or unmarked(items.text).endswith(".keys()")
            if is_of_keys or (
                is_stored and key and all(ast.unparse(x.node.slice) == ast.unparse(key) for x in changes)
            ):  # type: ignore[attr-defined]
                return self.braced(
                    f"for {target} in {self.library('list')}({items.text})", self.block(node.body), node.orelse
                )
        view = [x.name for x in self.inference.targets.get(node.iter, ()) if len(x.bound) == 1]
        parents = Kinds().union(*[self.kinds[x] for x in within(whole) if x is not whole])
        is_moved = is_rebound or any(x.objects & parents for x in self.effects.changes_in(*node.body))
        if (
            is_moved
            or not root_of(whole)
            or not self.surely(self.kinds[whole], ["list", "array"])
            or (whole is not node.iter and view != ["enumerate"])
        ):
            raise refusal(
                changes[0].node, "{} changes what a loop is going through.", "Let the loop go through a copy."
            )
        place, xs, length = self.temporary("place").text, self.value(whole).text, self.library("len")
        taking = f"{target} = {f'{place}, ' if view else ''}{xs}[{place}]"
        if is_stored:
            return self.braced(f"for {place} in 0..{length}({xs}) - 1", [taking, *self.block(node.body)], node.orelse)
        body = [taking, f"{place} += 1", *self.block(node.body)]
        return [f"{place} = 0", *self.braced(f"while {place} < {length}({xs})", body, node.orelse)]

    def sources(self, node: ast.expr) -> Iterator[ast.expr]:
        """An iterator or a view that a call gives is looked through, to the collections that it reads as it goes."""
        if isinstance(node, ast.Call) and self.types(node) & {"iterator", "view"}:
            for argument in (x for target in self.inference.targets[node] for xs in target.bound.values() for x in xs):
                yield from self.sources(argument)
        else:
            yield node

    def live_objects(self, node: ast.expr) -> Kinds:
        parts = (y for x in self.sources(node) for y in (within(x) if isinstance(x, ast.GeneratorExp) else [x]))
        return of_type(Kinds().union(*[self.kinds[x] for x in parts]), MUTABLE)
