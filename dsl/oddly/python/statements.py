"""This module writes Python's statements as lines of Oddly."""

import ast
from collections.abc import Iterable

from oddly.python import loops, operators, places
from oddly.python.code import Code, listed, unmarked
from oddly.python.expressions import Expressions
from oddly.python.kinds import BOOL, MUTABLE, NUMBERS, SEQUENCES, types_of
from oddly.python.library import CHANGES, SHOWS
from oddly.python.nodes import is_slice, refusal, span_of, within
from oddly.python.script import Variable
from oddly.values.notation import quote

Lines = list[str]
INDENT = "    "
IN_PLACE = (ast.Add, ast.Sub, ast.Mult, ast.BitOr, ast.BitAnd, ast.BitXor)  # some collection has each of these
HINTS = {
    ast.Try: "Test for the case with `if`.",
    ast.With: "Write any data into the script as a constant.",
    ast.ClassDef: "Put the class at the top level.",
    ast.Match: "Match only constants, or use `if`.",
}


def is_procedure(function: ast.FunctionDef) -> bool:
    returns = (x.value for x in within(*function.body) if isinstance(x, ast.Return) and x.value)
    return all(ast.unparse(value) == "None" for value in returns)


def _operands_of(node: ast.stmt) -> list[ast.expr]:
    """The result has what is evaluated by a statement that only writes to a variable."""
    match node:
        case ast.Expr(value=ast.Call(args=arguments)):
            return arguments
        case ast.Assign(targets=[target], value=value) | ast.AugAssign(target=target, value=value):
            return [value, target.slice] if isinstance(target, ast.Subscript) else [value]
    return []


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
            return [line for x in _operands_of(node) for line in self.for_effect(x, is_shown=False)]
        match node:
            case ast.Expr(value=value):
                return self.for_effect(value, is_shown=False)
            case ast.Assign(targets=[ast.Name() as name], value=value) if self.is_alias(name):
                return self.for_effect(value, is_shown=True)
            case ast.Assign(targets=[ast.Subscript() as target], value=value) if is_slice(target):
                return [self.spliced(target, self.items(value))]
            case ast.Assign(targets=[ast.Subscript() as target], value=value) if self.is_masked(target):
                places.need_to_store(self, target)
                new, whole, mask = map(self.value, (value, target.value, target.slice))
                function = "spread" if self.types(value) & SEQUENCES else "filled"
                return [f"{whole.text}.become(python.{function}({listed([new, whole, mask])}))"]
            case ast.Assign(targets=[target], value=value):
                code = self.items(value) if isinstance(target, ast.Tuple | ast.List) else self.value(value)
                return [f"{places.pattern(self, target)} = {code.text}"]
            case ast.Assign(targets=targets, value=value):
                held = self.temporary("value").text
                code = self.items(value) if ast.Tuple in map(type, targets) else self.value(value)
                return [f"{held} = {code.text}", *(f"{places.pattern(self, x)} = {held}" for x in targets)]
            case ast.AugAssign():
                return self.augmented(node)
            case ast.Delete(targets=targets):
                return [self.deletion(x) for x in targets if not isinstance(x, ast.Name)]
            case ast.If() if not self.does_something(node):
                return []
            case ast.If(test=test, body=body, orelse=otherwise):
                return self.braced(f"if {self.condition(test).text}", self.block(body), otherwise)
            case ast.While(test=test, body=body, orelse=otherwise):
                return self.braced(f"while {self.condition(test).text}", self.block(body), otherwise)
            case ast.For():
                before, heading, first = loops.opening(self, node)
                return [*before, *self.braced(heading, [*first, *self.block(node.body)], node.orelse)]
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
        return not (isinstance(node, ast.Expr) and self.effects.has(node.value, SHOWS)) or self.effects.matters(node)

    def is_masked(self, node: ast.Subscript) -> bool:
        """This says whether an array's items are picked by truth values, with no roll or change on the way to it."""
        is_mask = types_of(self.heap.items(self.kinds[node.slice])) == {BOOL.type}
        return is_mask and places.is_selection(self, node) and self.value(node.value).steady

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

    def deletion(self, target: ast.expr) -> str:
        if isinstance(target, ast.Subscript) and is_slice(target):
            return self.spliced(target, Code("[]"))
        return f"del {places.pattern(self, target)}"

    def spliced(self, target: ast.Subscript, items: Code) -> str:
        """The result gives a slice of a list new items."""
        part, whole = target.slice, self.value(target.value)
        assert isinstance(part, ast.Slice)
        low, high = (end and self.value(end) for end in (part.lower, part.upper))
        if part.step or "array" in self.types(target.value) or not all(x.steady for x in (whole, low, high) if x):
            raise refusal(target, "{} is given items, and is no plain slice of a list.", "Assign each in a loop.")
        if low and high:
            new = "whole[:low] + list(items) + whole[max(len(whole[:low]), len(whole[:high])):]"
        else:
            new = "whole[:low] + list(items)" if low else "list(items) + whole[high:]" if high else "list(items)"
        given = {"whole": whole, "low": low or whole, "high": high or whole, "items": items}
        return f"{whole.text}.become({self.fill(new, given).text})"

    def augmented(self, node: ast.AugAssign) -> Lines:
        """A list, set or dictionary is changed in place. A key that rolls is evaluated first, and so only once."""
        lines, target = Lines(), node.target
        part: ast.expr = target
        while isinstance(part, ast.Subscript | ast.Attribute):
            if isinstance(part, ast.Subscript) and not is_slice(part) and not (key := self.value(part.slice)).steady:
                self.written[part.slice] = self.temporary("key")
                lines.insert(0, f"{self.written[part.slice].text} = {key.text}")
            part = part.value
        old, types = self.value(target), self.types(target)
        is_list = bool(types & {"list", "deque"}) or (types == {"outside"} and "list" in self.types(node.value))
        if is_list and isinstance(node.op, ast.Add):
            return [*lines, f"{old.text}.extend({self.items(node.value).text})"]
        new = operators.binary(self, node)
        if types & MUTABLE:
            if is_slice(target) or places.is_selection(self, target):
                raise refusal(node, "{} changes several items at once.", "Change each item in a loop.")
            if not self.surely(self.kinds[target], MUTABLE):
                raise refusal(node, "{} may change a value in place, or give a new one.", "Write `x = x + y`.")
            return [*lines, f"{old.text}.become({new.text})"]
        is_step = not isinstance(node.op, ast.Mult) and self.types(node.value) <= {*NUMBERS, "str"}
        if "outside" in types and not is_step and isinstance(node.op, IN_PLACE):
            reason = quote(f"`{ast.unparse(node)}` may change an argument in place. Write `x = x + y`, or a method.")
            lines.append(f"assert python.is_plain({old.text}), {reason}")
        place, operator = places.pattern(self, target), operators.ARITHMETIC.get(type(node.op))
        if unmarked(old.text) == unmarked(place) and unmarked(new.text).startswith(f"{unmarked(place)} {operator} "):
            return [*lines, f"{place} {operator}= {self.value(node.value).text}"]
        return [*lines, f"{place} = {new.text}"]
