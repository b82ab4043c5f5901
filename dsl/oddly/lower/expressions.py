"""This module lowers expressions from the syntax tree to the core forms."""

import re
from collections.abc import Callable, Sequence
from functools import reduce

from oddly.base import OddlyError, Span, did_you_mean
from oddly.ir import core
from oddly.ir.arguments import builtin_call, function_call
from oddly.ir.comprehensions import as_loop, is_endless
from oddly.ir.core import IDENTITIES, Each, If, Let, Op
from oddly.ir.nodes import TOP, Const, Expr, Var, fresh
from oddly.lower import forms
from oddly.lower.links import LONG_CHAIN, balanced, links_of
from oddly.lower.names import FORMS, Globals, Known, Rolled
from oddly.syntax import habits, idioms, tree
from oddly.values.functions import BuiltinValue
from oddly.values.operations import BUILTINS
from oddly.values.value import FALSE, TRUE, TRUTHS, AbstractValue, kind


class Scope:
    """A scope has the variables that are in sight, with the names that they have in the core forms."""

    def __init__(self, top: Globals) -> None:
        self.top = top
        self.variables: dict[str, str] = {}
        self.sure: set[str] = set()  # those that certainly have a value by now
        self.dice: set[str] = set()
        self.data: set[str] = set()  # those that certainly hold no function

    def lower(self, node: tree.Expression) -> Expr:
        span = node.span
        match node:
            case tree.Literal(value=value):
                return Const(span, TRUTHS[value] if isinstance(value, bool) else value)
            case tree.Template(parts=parts):
                pieces = [Const(span, part) if isinstance(part, str) else self.inset(part) for part in parts]
                return Op(span, "in turn", (Const(span, ("+",) * len(pieces)), Const(span, ""), *pieces))
            case tree.Name():
                return self.name(node)
            case tree.ListOf(items=items):
                return self.op(span, "list", *items)
            case tree.MapOf(pairs=pairs):
                return self.op(span, "map", *(part for pair in pairs for part in pair))
            case tree.Range(first=first, last=last):
                return self.op(span, "range", first, last)
            case tree.Comprehension(key=None):
                return self.comprehension(node, "items", lambda: self.lower(node.element))
            case tree.Comprehension(key=tree.Node() as key):
                entries = self.comprehension(node, "items", lambda: self.op(span, "list", key, node.element))
                return Op(span, "map of pairs", (entries,))
            case tree.Unary(operator=operator, operand=operand):
                if operator == "-" and isinstance(operand, tree.Literal) and type(operand.value) is int:
                    return Const(span, -operand.value)
                return self.op(span, {"-": "negative", "+": "positive"}.get(operator, operator), operand)
            case tree.Binary(left=tree.Binary()) if len(links := links_of(node)) > LONG_CHAIN:
                if links[0].operator != "*":
                    return self.lower(balanced(links))
                operators = Const(span, tuple(link.operator for link in links[1:]))  # these cannot be regrouped
                return Op(span, "in turn", (operators, *[self.lower(link.operand) for link in links]))
            case tree.Binary(operator="and", left=left, right=right):
                return If(span, self.lower(left), self.as_truth(right), Const(span, FALSE))
            case tree.Binary(operator="or", left=left, right=right):
                return If(span, self.lower(left), Const(span, TRUE), self.as_truth(right))
            case tree.Binary(operator=operator, left=left, right=right):
                return self.op(span, operator, left, right)
            case tree.Comparison(operators=operators, operands=operands):
                return self.chain(span, self.lower(operands[0]), operators, operands[1:])
            case tree.Conditional(condition=condition, then=then, otherwise=otherwise):
                return If(span, self.lower(condition), self.lower(then), self.lower(otherwise))
            case tree.Given(value=given, condition=condition):
                return core.Given(span, self.lower(condition), self.lower(given))
            case tree.Index(container=container, key=index):
                return self.op(span, "item", container, index)
            case tree.Slice():
                ends = (end or tree.Literal(span, None) for end in (node.start, node.stop, node.step))
                return self.op(span, "slice", node.container, *ends)
            case tree.Call():
                return self.call(node)
            case tree.Dice():
                return self.dice_term(node)
        raise AssertionError(node)

    def op(self, span: Span, name: str, *operands: tree.Expression) -> Op:
        return Op(span, name, tuple([self.lower(operand) for operand in operands]))

    def inset(self, node: tree.Inset) -> Expr:
        span, value = node.value.span, self.lower(node.value)
        if node.places is None:
            return Op(span, "str", (value,))
        return Op(span, "decimal", (value, Const(span, node.places), Const(span, TRUTHS[node.percent])))

    def as_truth(self, node: tree.Expression) -> Expr:
        return self.lower(node) if isinstance(node, tree.Comparison) else self.op(node.span, "truth", node)

    def chain(self, span: Span, left: Expr, operators: Sequence[str], operands: Sequence[tree.Expression]) -> Expr:
        operator, operand = operators[0], operands[0]
        if len(operators) == 1 and operator.endswith("in") and isinstance(operand, tree.Range):
            test = Op(span, "in range", (left, self.lower(operand.first), self.lower(operand.last)))
            return test if operator == "in" else Op(span, "not", (test,))

        def link(a: Expr, b: Expr) -> Expr:
            return Op(span, "not", (Op(span, "in", (a, b)),)) if operator == "not in" else Op(span, operator, (a, b))

        def rest(a: Expr, b: Expr) -> Expr:
            return If(span, link(a, b), self.chain(span, b, operators[1:], operands[1:]), Const(span, FALSE))

        right = self.lower(operand)
        return link(left, right) if len(operators) == 1 else once(left, lambda a: once(right, lambda b: rest(a, b)))

    # Names

    def name(self, node: tree.Name) -> Expr:
        span, name = node.span, node.name
        if inner := self.variables.get(name):
            return core.Mention(span, inner) if inner in self.dice else Var(span, inner, inner not in self.sure)
        match self.top.variable(name):
            case Known() as binding:
                return known_value(span, name, binding)
            case Rolled(unsure):
                return Var(span, TOP + name, unsure)
        if function := self.top.function(name):
            return core.Call(span, function, ()) if function.is_recipe else core.Reference(span, function)
        if name in BUILTINS:
            return Const(span, BuiltinValue(name))
        if name in FORMS:
            raise OddlyError(f"`{name}` can only be called.", f"Write `{name}({FORMS[name][0]})`.", span)
        raise self.unknown(node)

    def unknown(self, node: tree.Name) -> OddlyError:
        name, hint = node.name, habits.NAMES.get(node.name)
        if glued := re.fullmatch(r"(\w+?)([dD](?:[0-9]+|F)(?:[kdr]\w*)?)", name):
            hint = f"Write `{glued[1]} {glued[2]}`, with a space, for a computed number of dice."
        elif re.fullmatch(r"d\w+", name) and (name[1:] in self.variables or self.top.variable(name[1:])):
            hint = f"Write `d({name[1:]})` for computed sides."
        line = node.span.source.text.split("\n")[node.span.line - 1][:200]
        hint = hint or habits.for_line(line) or did_you_mean(name, self.top.everything() | self.variables.keys())
        return OddlyError(f"Nothing is called `{name}`.", hint, node.span)

    def may_hold_function(self, name: str) -> bool:
        if name in self.variables:
            return self.variables[name] not in self.data
        if isinstance(binding := self.top.variable(name), Known):
            return kind(binding.value) == "function"
        return binding is not None and binding.may_call

    def call(self, node: tree.Call) -> Expr:
        name, span = node.function.name, node.span
        variable = name in self.variables or self.top.variable(name) is not None
        direct = self.top.defines(name) or name in BUILTINS or name in FORMS
        if not variable and not direct:
            if name == forms.DEALT and len(node.arguments) == 2:
                return core.Deal(span, *[self.lower(argument) for _, argument in node.arguments])
            error = self.unknown(node.function)
            error.hint = idioms.for_function(name, node.arguments) or error.hint
            raise error
        if self.may_hold_function(name) or not direct:
            labels = tuple(label for label, _ in node.arguments)
            arguments = tuple(self.lower(argument) for _, argument in node.arguments)
            through = core.CallValue(span, self.name(node.function), arguments, labels)
            if not direct or not isinstance(through.callee, Var | core.Mention):
                return through
            holds = Op(span, "is function", (Var(span, through.callee.name),))
            try:
                return If(span, holds, through, self.direct_call(node))
            except OddlyError:  # the arguments do not fit the other function of that name, so the variable is meant
                return through
        return self.direct_call(node)

    def direct_call(self, node: tree.Call) -> Expr:
        name, span = node.function.name, node.span
        function = self.top.function(name)
        if function and function.is_recipe:
            raise OddlyError(f"`{name}` is a recipe, so it takes no brackets.", f"Write just `{name}`.", span)
        if not function and name in FORMS:
            return forms.lower(self, node)
        match node.arguments:  # `any` and `all` take from a generator only until they are decided
            case [(None, tree.Comprehension(lazy=True) as inner)] if not function and name in ("any", "all"):
                return self.comprehension(inner, name, lambda: self.lower(inner.element))
        given = [(label, self.lower(argument)) for label, argument in node.arguments]
        return function_call(function, span, given) if function else builtin_call(name, span, given)

    # Dice and comprehensions

    def dice_term(self, node: tree.Dice) -> Expr:
        span, faces = node.span, node.faces
        count = Const(span, 1) if node.count is None else self.lower(node.count)
        listed = self.faces(faces) if isinstance(faces, tree.Faces) else self.lower(faces)
        amounts = tuple(self.lower(suffix.amount) if suffix.amount else Const(span, None) for suffix in node.suffixes)
        weighted = isinstance(faces, tree.Faces) and faces.weights is not None
        return core.Roll(span, count, listed, weighted, tuple(suffix.meaning for suffix in node.suffixes), amounts)

    def faces(self, node: tree.Faces) -> Expr:
        span, runs = node.span, list[Expr]()
        for place, face in enumerate(node.faces):
            weight = self.lower(node.weights[place]) if node.weights else None
            item = self.lower(face)
            if isinstance(face, tree.Range):
                runs.append(_each_with(item, weight) if weight else item)
                continue
            before = runs.pop().parts if runs and isinstance(runs[-1], Op) and runs[-1].name == "list" else ()
            runs.append(Op(span, "list", (*before, Op(span, "list", (item, weight)) if weight else item)))
        return reduce(lambda a, b: Op(span, "+", (a, b)), runs or [Op(span, "list", ())])

    def comprehension(self, node: tree.Comprehension, gather: str, element: Callable[[], Expr], start: int = 0) -> Expr:
        span, clause = node.span, node.clauses[start]
        simple = start == len(node.clauses) - 1 and not clause.conditions
        items, outer, item = self.lower(clause.items), dict(self.variables), fresh()
        bindings = self.bind(clause.target, Var(clause.target.span, item))
        conditions = [self.lower(condition) for condition in clause.conditions]
        if start + 1 < len(node.clauses):
            body = self.comprehension(node, gather, element, start + 1)
        else:
            body = Op(span, "list", (element(),)) if gather == "items" and not simple else element()
        self.variables = outer
        gather = "lists" if gather == "items" and not simple else gather
        for condition in reversed(conditions):
            body = If(span, condition, body, Const(span, IDENTITIES[gather]))
        if isinstance(clause.target, tree.Name):
            item = bindings.pop()[0]
        for name, value in reversed(bindings):
            body = Let(span, name, value, body)
        each = Each(span, gather, item, items, body)
        if not (is_endless(items) and gather in ("any", "all")):
            return each
        self.top.anonymous((call := as_loop(each)).function)  # only a loop can go on without end
        return call

    def bind(self, target: tree.Expression, value: Expr) -> list[tuple[str, Expr]]:
        """The names in a comprehension's target come into sight, and the result says what each is to be bound to."""
        if isinstance(target, tree.Name):
            self.variables[target.name] = name = fresh(target.name)
            self.sure.add(name)
            return [(name, value)]
        assert isinstance(target, tree.ListOf)
        span, whole = target.span, fresh()
        bindings: list[tuple[str, Expr]] = [(whole, Op(span, "unpack", (value, Const(span, len(target.items)))))]
        for place, part in enumerate(target.items):
            bindings += self.bind(part, Op(span, "item", (Var(span, whole), Const(span, place))))
        return bindings


def _each_with(faces: Expr, weight: Expr) -> Expr:
    span, face = faces.span, Var(faces.span, fresh())
    return once(weight, lambda known: Each(span, "items", face.name, faces, Op(span, "list", (face, known))))


def known_value(span: Span, name: str, binding: Known) -> Expr:
    """A known variable becomes a constant. A formula that is in cases is forced, to be read case by case."""
    value = binding.value
    known = Const(span, value, name, binding.of_chances)
    return Op(span, "force", (known,)) if isinstance(value, AbstractValue) and value.kind == "cases" else known


def once(value: Expr, use: Callable[[Expr], Expr]) -> Expr:
    """The value is bound for `use`, which may mention it several times, so that it is rolled only once."""
    if isinstance(value, Const | Var):
        return use(value)
    body = use(Var(value.span, name := fresh()))
    return Let(body.span, name, value, body)
