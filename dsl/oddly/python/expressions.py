"""This module writes Python's expressions in Oddly."""

import ast
import math

from oddly.python import calls, floats, operators, uniforms
from oddly.python.code import Code, Level, listed, unmarked
from oddly.python.kinds import BOOL, DICTS, MUTABLE, NONE, SEQUENCES, of_type, types_of
from oddly.python.library import CONSTANTS, GONE_THROUGH, Row
from oddly.python.nodes import (
    Comprehension,
    Imported,
    Instance,
    Unsupported,
    is_slice,
    parameters_of,
    refusal,
    root_of,
    span_of,
    within,
)
from oddly.python.script import Variable
from oddly.python.simplify import PLAIN_CLASS
from oddly.python.writer import Writer
from oddly.values.notation import ESCAPES, quote

GENERATORS = ("random", "numpy.random")


class Expressions(Writer):
    def value(self, node: ast.expr) -> Code:
        if node in self.written:
            return self.written[node]
        uniforms.check(self, node)
        if "iterator" in self.types(node) and not self.is_used_up(node):
            raise refusal(
                node,
                "{} is an iterator that is kept, and Python makes its items only once.",
                "Put `list(...)` around it.",
            )
        code = self.bare(node)
        is_new = (
            bool(of_type(self.kinds[node], MUTABLE)) and not root_of(node) and "dict.fromkeys" in self.consumers(node)
        )
        steady = isinstance(node, ast.Constant | ast.Name) or not (
            is_new or self.effects.rolls(node) or self.effects.matters(node)
        )
        return Code(self.program.marks.around(code.text, span_of(node)), code.level, steady)

    def consumers(self, node: ast.AST) -> list[str]:
        return [target.name for target in self.inference.targets.get(self.script.parents[node], ())]

    def bare(self, node: ast.expr) -> Code:
        if isinstance(node, ast.Name | ast.Attribute | Imported) and self.types(node) == {"name"}:
            is_passed = self.effects.callees(self.script.parents[node])  # each call of it there is written out
            if not is_passed and any(kind.site not in GENERATORS for kind in self.kinds[node]):
                raise refusal(node, "{} has no translation as a value.", "Write a number, or a `lambda` that calls it.")
            return Code('"random"')
        match node:
            case ast.Constant(value=constant):
                return self.constant(node, constant)
            case Unsupported(error=error):
                raise error.at(span_of(node))
            case Instance(of=name) if not self.script.definition_of(Variable(None, name)):
                raise refusal(node, f"`{name}` is not a simple class.", PLAIN_CLASS)
            case ast.Name():
                return self.name(node)
            case ast.Attribute():
                return self.attribute(node)
            case ast.Subscript():
                return self.subscript(node)
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return Code(f"[{listed(map(self.value, parts))}]")
            case ast.Set(elts=parts):
                self.need_keys(node)
                return Code(f"{{{listed(map(self.value, parts))}}}")
            case ast.Dict(keys=keys, values=values) if all(keys):
                pairs = (f"{self.key(key).text}: {self.value(x).text}" for key, x in zip(keys, values) if key)
                return Code(f"{{{', '.join(pairs)}}}")
            case ast.Starred(value=items):
                return Code(f"*{self.items(items).at(Level.TERM)}")
            case ast.JoinedStr(values=parts):
                return Code(" + ".join(self.value(x).text for x in parts) or '""', Level.SUM)
            case ast.FormattedValue(value=part, conversion=-1, format_spec=None) if self.types(part) <= {
                "int",
                "str",
                "outside",
            }:
                return self.fill("str(x)", {"x": self.value(part)})
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return Code(f"not {self.condition(operand).at(Level.NOT)}", Level.NOT)
            case ast.UnaryOp():
                return operators.unary(self, node)
            case ast.BinOp():
                return operators.binary(self, node)
            case ast.Compare():
                return operators.comparison(self, node)
            case ast.BoolOp():
                return self.condition(node) if self.types(node) == {BOOL.type} else self.either(node, node.values)
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                yes, condition, no = self.value(then), self.condition(test), self.value(otherwise)
                return Code(
                    f"{yes.at(Level.OR)} if {condition.at(Level.OR)} else {no.at(Level.CONDITIONAL)}", Level.CONDITIONAL
                )
            case ast.NamedExpr(target=target, value=part):
                return Code(f"({self.target(target).text} := {self.value(part).text})")
            case ast.Lambda(args=arguments, body=body):
                is_key = getattr(self.script.parents[node], "arg", "") == "key"
                [result] = floats.decided(self, [body], [self.value(body)]) if is_key else [self.value(body)]
                names = listed(self.parameters(arguments))  # with none, `lambda:` could be a key or begin a slice
                return (
                    Code(f"lambda {names}: {result.text}", Level.LAMBDA) if names else Code(f"(lambda: {result.text})")
                )
            case ast.Call():
                return calls.call(self, node)
            case _ if isinstance(node, Comprehension):
                return self.comprehension(node)
        raise refusal(node, "{} has no translation.", "Write it in plainer Python.")

    def constant(self, node: ast.expr, constant: object) -> Code:
        if isinstance(constant, str) and all(
            letter.isprintable() or letter in (*ESCAPES, "\u200d") for letter in constant
        ):
            return Code(quote(constant))
        if (
            constant is None
            or isinstance(constant, bool | int)
            or (isinstance(constant, float) and not math.isnan(constant))
        ):
            return Code(text := repr(constant).lower(), Level.SIGN if text.startswith("-") else Level.TERM)
        raise refusal(node, "{} is no value of Oddly's.", "Use numbers and plain text.")

    def parameters(self, arguments: ast.arguments) -> list[Code]:
        for rest in filter(None, [arguments.vararg, arguments.kwarg]):
            raise refusal(rest, "{} takes any number of arguments.", "Pass a list, or name each parameter.")
        found = []
        for name, default in parameters_of(arguments).items():
            if default and self.effects.rolls(default):
                raise refusal(default, "{} is rolled once, for all the trials.", "Roll it inside the function.")
            found.append(Code(self.legal(name) + (f" = {self.value(default).text}" if default else "")))
        return found

    # Conditions

    def condition(self, node: ast.expr) -> Code:
        """Oddly takes no number for a condition, so anything but a truth value goes through `bool`."""
        if isinstance(node, ast.BoolOp):
            word, level = ("and", Level.AND) if isinstance(node.op, ast.And) else ("or", Level.OR)
            text = f" {word} ".join(self.condition(x).at(Level(level + 1)) for x in node.values)
            return Code(self.program.marks.around(text, span_of(node)), level)
        if "array" in self.types(node):
            raise refusal(node, "{} is an array, which is not true or false.", "Write `.any()` or `.all()`.")
        return self.truth(node, self.value(node))

    def truth(self, node: ast.expr, code: Code) -> Code:
        if self.types(node) == {BOOL.type}:
            return code
        return self.fill(
            "bool(x)", {"x": floats.decided(self, [node], [code])[0] if "inexact" in self.types(node) else code}
        )

    def either(self, node: ast.BoolOp, operands: list[ast.expr]) -> Code:
        """As a value, `and` or `or` is the operand that decides it."""
        first, *others = operands
        if not others:
            return self.value(first)
        self.truth(first, code := self.value(first))
        rest = self.either(node, others)._replace(steady=True)  # it is evaluated once at most
        template = (
            "rest if bool(first) else first" if isinstance(node.op, ast.And) else "first if bool(first) else rest"
        )
        return self.fill(template, {"first": code, "rest": rest})

    # Places

    def name(self, node: ast.Name) -> Code:
        variable = self.script.variables[node]
        if function := self.script.definition_of(variable):
            if self.state.passed_to(function) or self.effects.changed_parameters(function):
                message = "{} changes its arguments or reads variables from further out, so it can only be called."
                raise refusal(node, message, "Call it by its name, or from a `lambda`.")
            return Code(self.program.link(function, self))
        is_state = variable in self.state.changes and self.function is not None
        if variable.owner is None and not is_state:
            self.program.need(node)
        return self.target(node)

    def target(self, node: ast.Name) -> Code:
        """A variable that another function gives new values is kept in a map, which can be passed to that."""
        variable = self.script.variables[node]
        is_boxed = variable in self.state.rebound and variable not in self.state.unread and self.function is not None
        return Code(self.spelling(variable) + ".value" * is_boxed)

    def attribute(self, node: ast.Attribute) -> Code:
        if paths := [f"{x.site}.{node.attr}" for x in of_type(self.kinds[node.value], ["name"])]:
            if paths[0] not in CONSTANTS:
                raise refusal(node, "{} cannot be given a value.")
            return Code(CONSTANTS[paths[0]])
        owner, getters = self.value(node.value), self.effects.callees(node)
        classes = {kind.site for kind in of_type(self.kinds[node.value], ["object"])}
        if getters and len(classes) == 1 and isinstance(getter := getters[0], ast.FunctionDef):
            return calls.own(self, getter, [owner])
        if node.attr == "size" and self.surely(self.kinds[node.value], ["array"]):
            return self.fill("len(xs)", {"xs": owner})
        if not self.types(node.value) <= {"object", "outside", NONE.type} or any(
            (x, node.attr) in self.script.methods for x in classes
        ):
            raise refusal(
                node, "{} is not a field of a simple object.", "To keep a method for later, write a `lambda`."
            )
        return Code(f"{owner.at(Level.TERM)}.{node.attr}")

    def subscript(self, node: ast.Subscript) -> Code:
        owners, whole = self.kinds[node.value], self.value(node.value)
        if isinstance(part := node.slice, ast.Slice):
            changed = {x for changes in self.effects.changes.values() for change in changes for x in change.objects}
            is_kept = isinstance(self.script.parents[node], ast.Assign | ast.Return | ast.Tuple | ast.List) or any(
                self.effects.callees(self.script.parents[node])
            )
            if is_kept and changed & of_type(owners | self.kinds[node], ["array"]):
                raise refusal(node, "{} is a view of an array, and one of the two is changed.", "Add `.copy()`.")
            ends = [self.value(x).at(Level.CONDITIONAL) if x else "" for x in (part.lower, part.upper, part.step)]
            return Code(f"{whole.at(Level.TERM)}[{':'.join(ends if part.step else ends[:2])}]")
        given = {"whole": whole, "key": self.key(part, is_bare=True)}
        if "array" in self.types(node.value) and self.surely(self.kinds[part], SEQUENCES):
            is_mask = self.heap.items(self.kinds[part]) >= {BOOL}
            picked = "x for x, y in python.paired([whole, key]) if y" if is_mask else "whole[x] for x in key"
            return self.fill(f"[{picked}]", given)
        if isinstance(node.ctx, ast.Load) or isinstance(self.script.parents[node], ast.AugAssign):
            if defaults := {self.default_of(kind.site) for kind in of_type(owners, ["defaultdict"])}:
                if len(defaults) > 1 or not self.surely(owners, ["defaultdict"]):
                    raise refusal(node, "{} may have more than one default.", "Use a variable for each dictionary.")
                method = "setdefault" if isinstance(node.ctx, ast.Load) or of_type(self.kinds[node], MUTABLE) else "get"
                return Code(f"{whole.at(Level.TERM)}.{method}({given['key'].text}, {defaults.pop()})")
            if "Counter" in self.types(node.value) and self.surely(owners, DICTS):
                return self.fill("whole.get(key, 0)", given)
        return self.fill("whole[key]", given)

    def default_of(self, site: tuple[ast.Call, ast.expr]) -> str:
        """The result is the text of what a `defaultdict` that was made at this site gives for a missing key."""
        body = getattr(site[0].args[0], "body", site[0])
        names = (x for x in within(body) if isinstance(x, ast.Name))
        if body is site[0] or any(self.script.variables[x].owner for x in names) or not self.value(body).steady:
            raise refusal(site[0], "{} has a default that may not always be the same.", "Use `setdefault`.")
        return unmarked(self.value(body).text)

    def key(self, node: ast.expr, *, is_bare: bool = False) -> Code:
        """In a map that is written out, a key is put in brackets, since a bare name would be text."""
        operators.need_to_match(self, node, self.kinds[node], of_type(self.effects.deep(node), ["object"]))
        code = self.value(node)
        is_plain = is_bare or (isinstance(node, ast.Constant) and type(node.value) in (int, str))
        return code if is_plain else Code(f"({code.text})", steady=code.steady)

    def need_keys(self, node: ast.expr) -> None:
        items = self.heap.items(self.kinds[node])
        operators.need_to_match(self, node, items, items)

    # Going through items

    def items(self, node: ast.expr) -> Code:
        """The items of this expression are taken in turn. If it is a set whose order shows, that is checked."""
        code = self.value(node)
        if "set" in self.types(node) and not self.order.is_hidden(node):
            return Code(self.program.marks.around(f"python.in_order({code.text})", span_of(node)), steady=code.steady)
        return code

    def comprehension(self, node: Comprehension) -> Code:
        clauses = ""
        for clause in node.generators:
            clauses += f" for {self.pattern(clause.target)} in {self.items(clause.iter).at(Level.OR)}"
            clauses += "".join(f" if {self.condition(x).at(Level.OR)}" for x in clause.ifs)
        if isinstance(node, ast.SetComp | ast.DictComp):
            self.need_keys(node)
        if isinstance(node, ast.DictComp):
            return Code(f"{{{self.value(node.key).text}: {self.value(node.value).text}{clauses}}}")
        opener, closer = {ast.ListComp: "[]", ast.SetComp: "{}", ast.GeneratorExp: "()"}[type(node)]
        return Code(f"{opener}{self.value(node.elt).text}{clauses}{closer}")

    def pattern(self, node: ast.expr, *, is_inner: bool = False) -> str:
        """The result is the text of what a `for` or an assignment gives values to."""
        match node:
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                text = ", ".join(self.pattern(x, is_inner=True) for x in parts)
                return f"[{text}]" if is_inner or len(parts) == 1 else text
            case ast.Starred(value=rest):
                return f"*{self.pattern(rest, is_inner=True)}"
            case ast.Name():
                return self.program.marks.around(self.target(node).text, span_of(node))
        if is_slice(node):
            raise refusal(node, "{} can be given items only in a statement of its own.")
        if isinstance(node, ast.Subscript) and "array" in self.types(node.value):
            types = types_of(self.heap.items(self.kinds[node.value]))
            if self.types(node.slice) & SEQUENCES or not (
                types in ({"int"}, {"bool"}) or self.is_of_floats(node.value)
            ):
                raise refusal(
                    node, "{} is in an array, which would change the type of what is put there.", "Use a list."
                )
        assert isinstance(node, ast.Subscript | ast.Attribute)
        key = f"[{self.key(node.slice, is_bare=True).text}]" if isinstance(node, ast.Subscript) else ""
        text = self.value(node.value).text + key if key else self.attribute(node).text  # type: ignore[arg-type]
        return self.program.marks.around(text, span_of(node))

    def is_of_floats(self, node: ast.expr) -> bool:
        """An array holds floats if the row that made it says so, whatever has been put in it since."""
        sites = (kind.site for kind in of_type(self.kinds[node], ["array"]))
        return all(isinstance(site, tuple) and ast.unparse(site[1]) == "array[float]" for site in sites)

    def is_used_up(self, node: ast.expr) -> bool:
        """An iterator is as good as a list if it is gone through at once, and only once."""
        script = self.script
        if isinstance(node, ast.Name):
            [write, *others], reads = (
                script.writes[script.variables[node]] or [node, node],
                script.reads[script.variables[node]],
            )
            if others or len(reads) > 1 or self.loop_around(node) is not self.loop_around(write):
                return False
        match parent := script.parents[node]:
            case ast.Assign(targets=[ast.Name() as name]):
                later = script.following(parent)
                return (
                    not self.effects.matters(node)
                    and bool(later)
                    and set(script.reads[script.variables[name]]) <= set(within(later or parent))
                )
            case ast.For() | ast.Compare(ops=[ast.In() | ast.NotIn()]):
                return not self.effects.matters(node)
            case ast.comprehension(iter=items):
                return node is items and not self.effects.matters(node)
            case ast.Starred() | ast.Assign(targets=[ast.Tuple() | ast.List()]) | ast.AugAssign():
                return True
        for _, row, bound in self.inference.targets.get(parent, ()):
            if isinstance(row, Row) and any(node in bound.get(x, ()) for x in (*GONE_THROUGH, "generator")):
                is_lazy = row.gives.startswith("iterator") or "generator" in bound
                return not (is_lazy and self.effects.matters(node))
        return False

    def loop_around(self, node: ast.AST) -> ast.AST | None:
        """The result is the innermost loop, comprehension or function that may evaluate the node again and again."""
        chain = list(self.script.around(node))
        for outer in chain[1:]:
            first = outer.generators[0] if isinstance(outer, Comprehension) else outer
            if (
                isinstance(outer, ast.For | ast.While | ast.Lambda | ast.FunctionDef | Comprehension)
                and getattr(first, "iter", None) not in chain
            ):
                return outer
        return None
