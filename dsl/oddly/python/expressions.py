"""This module writes Python's expressions in Oddly."""

import ast

from oddly.python import calls, floats, iterators, operators, places, rewrites, uniforms
from oddly.python.classes import PLAIN_CLASS
from oddly.python.code import Code, Level, listed
from oddly.python.kinds import BOOL, MUTABLE, of_type
from oddly.python.library import CONSTANTS
from oddly.python.nodes import (
    Comprehension,
    Imported,
    Instance,
    Unsupported,
    parameters_of,
    refusal,
    root_of,
    span_of,
)
from oddly.python.script import Variable
from oddly.python.writer import Writer
from oddly.values.notation import ESCAPES, quote

GENERATORS = ("random", "numpy.random")
BRACKETS = {ast.ListComp: "[%s]", ast.SetComp: "{%s}", ast.GeneratorExp: "(%s)"}


class Expressions(Writer):
    def value(self, node: ast.expr) -> Code:
        if node in self.written:
            return self.written[node]
        uniforms.check(self, node)
        iterators.check(self, node)
        rewrites.check(self.effects, node)
        code, effects = self.bare(node), self.effects
        is_new = bool(of_type(self.kinds[node], MUTABLE)) and not root_of(node)
        takers = effects.names_of(self.script.parents[node])
        is_once = (is_new and "dict.fromkeys" in takers) or effects.rolls(node) or effects.matters(node)
        return Code(self.program.marks.around(code.text, span_of(node)), code.level, steady=not is_once)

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
            case Imported(path=path) if path in CONSTANTS:
                return Code(CONSTANTS[path])
            case ast.Name():
                return places.name(self, node)
            case ast.Attribute():
                return places.attribute(self, node)
            case ast.Subscript():
                return places.subscript(self, node)
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return Code(f"[{listed(map(self.value, parts))}]")
            case ast.Set(elts=parts):
                self.need_keys(node)
                return Code(f"{{{listed(map(self.value, parts))}}}")
            case ast.Dict(keys=keys, values=values):
                pairs = (self.entry(key, x) for key, x in zip(keys, values) if key)
                return Code(f"{{{', '.join(pairs)}}}")
            case ast.Starred(value=items):
                return Code(f"*{self.items(items).at(Level.TERM)}")
            case ast.JoinedStr(values=parts):
                return Code(" + ".join(self.value(x).text for x in parts) or '""', Level.SUM)
            case ast.FormattedValue(value=part, conversion=-1, format_spec=None):
                calls.need_to_spell(node, self.kinds[part])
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
                text = f"{yes.at(Level.OR)} if {condition.at(Level.OR)} else {no.at(Level.CONDITIONAL)}"
                return Code(text, Level.CONDITIONAL)
            case ast.NamedExpr(target=target, value=part) if not self.is_boxed(self.script.variables[target]):
                return Code(f"({places.pattern(self, target)} := {self.value(part).text})")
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
        match constant:
            case str() if all(letter.isprintable() or letter in (*ESCAPES, "\u200d") for letter in constant):
                return Code(quote(constant))
            case None | int() | float():
                return Code(text := repr(constant).lower(), Level.SIGN if text.startswith("-") else Level.TERM)
        raise refusal(node, "{} is no value of Oddly's.", "Use numbers and plain text.")

    def parameters(self, arguments: ast.arguments) -> list[Code]:
        for rest in filter(None, [arguments.vararg, arguments.kwarg]):
            raise refusal(rest, "{} takes any number of arguments.", "Pass a list, or name each parameter.")
        found, defaults = [], parameters_of(arguments)
        for parameter in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs):
            text, span = self.legal(parameter.arg), span_of(parameter)
            if default := defaults[parameter.arg]:
                if self.effects.rolls(default):
                    raise refusal(default, "{} is rolled once, for all the trials.", "Roll it inside the function.")
                text, end = f"{text} = {self.value(default).text}", span_of(default)
                span = span._replace(end=max(span.end, end.end)) if end.source is span.source else span
            found.append(Code(self.program.marks.around(text, span)))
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
        [code] = floats.decided(self, [node], [code]) if "inexact" in self.types(node) else [code]
        return self.fill("bool(x)", {"x": code})

    def either(self, node: ast.BoolOp, operands: list[ast.expr]) -> Code:
        """As a value, `and` or `or` is the operand that decides it."""
        first, *others = operands
        if not others:
            return self.value(first)
        self.truth(first, code := self.value(first))
        rest = self.either(node, others)._replace(steady=True)  # it is evaluated once at most
        is_and = isinstance(node.op, ast.And)
        template = "rest if bool(first) else first" if is_and else "first if bool(first) else rest"
        return self.fill(template, {"first": code, "rest": rest})

    # Collections

    def entry(self, key: ast.expr, value: ast.expr) -> str:
        """In a map that is written out, a key is put in brackets, since a bare name would be text."""
        text, is_plain = places.key(self, key).text, isinstance(key, ast.Constant) and type(key.value) in (int, str)
        return f"{text if is_plain else f'({text})'}: {self.value(value).text}"

    def need_keys(self, node: ast.expr) -> None:
        items = self.heap.items(self.kinds[node])
        operators.need_to_match(self, node, items, items)

    def items(self, node: ast.expr) -> Code:
        """The items of this expression are taken in turn. If it is a set whose order shows, that is checked."""
        code = self.value(node)
        if "set" in self.types(node) and not self.order.is_hidden(node):
            text = f"python.in_order({code.text}{', false' * self.order.takes_from_sets})"
            return Code(self.program.marks.around(text, span_of(node)), steady=code.steady)
        return code

    def comprehension(self, node: Comprehension) -> Code:
        clauses = ""
        for clause in node.generators:
            clauses += f" for {places.pattern(self, clause.target)} in {self.items(clause.iter).at(Level.OR)}"
            clauses += "".join(f" if {self.condition(x).at(Level.OR)}" for x in clause.ifs)
        if isinstance(node, ast.SetComp | ast.DictComp):
            self.need_keys(node)
        if isinstance(node, ast.DictComp):
            return Code(f"{{{self.value(node.key).text}: {self.value(node.value).text}{clauses}}}")
        return Code(BRACKETS[type(node)] % f"{self.value(node.elt).text}{clauses}")
