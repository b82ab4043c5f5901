"""This module lowers expressions from the syntax tree to the core forms."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from oddly.analysis.aliases import read_too_late
from oddly.base import OddlyError, Span
from oddly.ir import core
from oddly.ir.comprehensions import as_loop, is_endless
from oddly.ir.core import IDENTITIES, Each, If, Let, Op, once
from oddly.ir.nodes import TOP, Const, Expr, Var, fresh, shown_name
from oddly.lower import calls, changes, dotted, lambdas, tabletop
from oddly.lower.links import LONG_CHAIN, balanced, links_of
from oddly.lower.names import FORMS, Known, Rolled
from oddly.lower.scope import Callee, Scope
from oddly.lower.sorts import COUNT, COUNTER, KEPT_BY, SET, TRUTH, sort_of, sort_of_items
from oddly.syntax import tree
from oddly.values.functions import BuiltinValue
from oddly.values.operations import BUILTINS
from oddly.values.value import FALSE, TRUE, TRUTHS, AbstractValue


class Expressions(Scope):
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
            case tree.Lowered(expr=Expr() as expr):
                return expr
            case tree.ListOf(items=items):
                return self.listed(span, items)
            case tree.SetOf(items=items):
                return Op(span, "as set", (Op(span, "unique", (self.listed(span, items),)),))
            case tree.MapOf(pairs=pairs):
                return self.op(span, "map", *(part for pair in pairs for part in pair))
            case tree.Range(first=first, last=last):
                return Op(span, "range", (self.lower(first), _folded(self.lower(last))))
            case tree.Comprehension(key=None):
                return self.comprehension(node, "items", lambda: self.lower(node.element))
            case tree.Comprehension(key=tree.Node() as key):
                entries = self.comprehension(node, "items", lambda: self.op(span, "list", key, node.element))
                return Op(span, "map of pairs", (entries,))
            case tree.Unary(operator="not", operand=operand):
                return Op(span, "not", (self.condition(operand),))
            case tree.Unary(operator=operator, operand=operand):
                if operator == "-" and isinstance(operand, tree.Literal) and type(operand.value) is int:
                    return Const(span, -operand.value)
                return self.op(span, "negative" if operator == "-" else "positive", operand)
            case tree.Binary(left=tree.Binary()) if len(links := links_of(node)) > LONG_CHAIN:
                if links[0].operator != "*":
                    return self.lower(balanced(links))
                operators = Const(span, tuple(link.operator for link in links[1:]))  # these cannot be regrouped
                return Op(span, "in turn", (operators, *[self.lower(link.operand) for link in links]))
            case tree.Binary(operator="and" | "or"):
                return self.either(node)
            case tree.Binary():
                return self.binary(node)
            case tree.Comparison() if test := dotted.uniform_test(self, node):
                return self.lower(test)
            case tree.Comparison(operators=operators, operands=operands):
                first, *others = operands if operators[0].endswith("in") else self.as_sets(*operands)
                return self.chain(span, self.lower(first), operators, others)
            case tree.Conditional(condition=condition, then=then, otherwise=otherwise):
                return If(span, self.condition(condition), self.lower(then), self.lower(otherwise))
            case tree.Given(value=given, condition=condition):
                return core.Given(span, self.observation(condition), self.lower(given))
            case tree.Index(container=container, key=index):
                if tabletop.is_labelled(self, node):
                    return self.lower(container)
                if (module := dotted.module_of(self, container)) and (field := tree.field_of(node)):
                    return dotted.constant_of(self, module, field, span)
                return self.item(container, self.lower(container), self.lower(index), span)
            case tree.Slice():
                ends = (end or tree.Literal(span, None) for end in (node.start, node.stop, node.step))
                return self.op(span, "slice", node.container, *ends)
            case tree.Call():
                if changes.places_changed_by(self.top, node):
                    raise calls.misplaced_change(span)
                return calls.call(self, node)
            case tree.Method():
                return calls.method(self, node)
            case tree.Lambda():
                return lambdas.as_value(self, node, kept=True)
            case tree.Dice():
                return tabletop.dice_term(self, node)
            case tree.Rolls():
                return tabletop.rolls(self, node)
            case tree.Group():
                return tabletop.group(self, node)
            case tree.Naming():
                raise calls.misplaced_change(span)
        raise OddlyError("`*` spreads items only in a list, a set or a call.", "Put it in square brackets.", span)

    def passed(self, node: tree.Expression) -> Expr:
        """An argument is lowered. If it is a `lambda`, it is taken to be called at once."""
        known = self.lambdas.get(self.variables.get(node.name, "")) if isinstance(node, tree.Name) else node
        return lambdas.as_value(self, known, kept=False) if isinstance(known, tree.Lambda) else self.lower(node)

    def callee(self, node: tree.Expression) -> Callee | None:
        return calls.callee(self, node)

    def subject(self, node: tree.Expression, *, is_event: bool = False) -> Expr:
        """What a query asks about is an experiment of its own, so nothing outside sees the changes in it."""
        if changes.has_changes(self.top, node):
            return lambdas.apart(self, node, changes.variables_changed_in(self.top, node))
        if is_event and isinstance(node, tree.Given):
            return core.Given(node.span, self.observation(node.condition), self.subject(node.value, is_event=True))
        return self.condition(node) if is_event and _is_connective(node) else self.lower(node)

    def item(self, written: tree.Expression, container: Expr, key: Expr, span: Span) -> Expr:
        is_counter = sort_of(self, written) == COUNTER
        return Op(span, "get", (container, key, Const(span, 0))) if is_counter else Op(span, "item", (container, key))

    def binary(self, node: tree.Binary, left_sort: str | None = None) -> Expr:
        operator = node.operator
        left, right = self.as_sets(node.left, node.right) if operator in KEPT_BY[SET] else (node.left, node.right)
        if operator in KEPT_BY[SET]:
            sorts = {left_sort or sort_of(self, left), sort_of(self, right)}
            if COUNTER in sorts:
                raise calls.not_for_counters(node.span)
            operator = "symmetric difference" if operator == "^" and SET in sorts else operator
        return self.op(node.span, operator, left, right)

    def as_sets(self, *sides: tree.Expression) -> list[tree.Expression]:
        """The `keys()` or `items()` of a map count as a set beside another such, or beside a set."""
        views = [x for x in sides if isinstance(x, tree.Method) and x.name in ("keys", "items")]
        if not views or not all(x in views or sort_of(self, x) == SET for x in sides):
            return list(sides)
        return [tree.SetOf(x.span, (tree.Starred(x.span, x),)) if x in views else x for x in sides]

    def inset(self, node: tree.Inset) -> Expr:
        span, value = node.value.span, self.lower(node.value)
        if node.places is None:
            return Op(span, "str", (value,))
        return Op(span, "decimal", (value, Const(span, node.places), Const(span, TRUTHS[node.percent])))

    # Conditions

    def condition(self, node: tree.Expression) -> Expr:
        """Only whether the node holds is wanted. A count holds unless it is 0, and any other number is refused."""
        span = node.span
        match node:
            case tree.Binary(left=tree.Binary()) if _is_connective(node) and len(links := links_of(node)) > LONG_CHAIN:
                return self.condition(balanced(links))
            case tree.Binary(right=right) if self.is_alternative(node):
                hint = f"For one of several values, write `in [...]`. Otherwise write `{right.span.text} != 0`."
                raise OddlyError(f"`{right.span.text}` is a number, and is compared with nothing.", hint, right.span)
            case tree.Binary(operator="and", left=left, right=right):
                return If(span, self.condition(left), self.as_truth(right), Const(span, FALSE))
            case tree.Binary(operator="or", left=left, right=right):
                return If(span, self.condition(left), Const(span, TRUE), self.as_truth(right))
        return core.op("!=", self.lower(node), 0) if sort_of(self, node) == COUNT else self.lower(node)

    def is_alternative(self, node: tree.Binary) -> bool:
        """This says whether the last operand is a bare number after a test, as in `roll == low or high`."""
        test = node.left.right if _is_connective(node.left) else node.left  # type: ignore[union-attr]
        is_bare = isinstance(node.right, tree.Literal) or (isinstance(node.right, tree.Name) and node.operator == "or")
        is_test = _is_connective(node) and isinstance(test, tree.Comparison)
        return is_test and is_bare and sort_of(self, node.right) == COUNT

    def as_truth(self, node: tree.Expression) -> Expr:
        condition = self.condition(node)
        return condition if isinstance(node, tree.Comparison) else Op(node.span, "truth", (condition,))

    def observation(self, node: tree.Expression) -> Expr:
        """What is observed must be true or false, since `given coin` or `given x` is meant in some other way."""
        is_plain = _is_connective(node) or sort_of(self, node) == TRUTH
        return self.condition(node) if is_plain else self.op(node.span, "event", node)

    def either(self, node: tree.Binary) -> Expr:
        """`and` and `or` give one of their operands, as in Python, but a truth value if the last is one."""
        span, left, right = node.span, node.left, node.right
        if sort_of(self, right) == TRUTH or (node.operator == "or" and self.is_alternative(node)):
            return self.condition(node)

        def choice(test: Expr, first: Expr) -> Expr:
            second = self.lower(right)
            return If(span, test, second, first) if node.operator == "and" else If(span, test, first, second)

        if sort_of(self, left) == TRUTH:
            return choice(self.condition(left), Const(span, TRUTHS[node.operator == "or"]))
        return once(self.lower(left), lambda first: choice(Op(left.span, "bool", (first,)), first))

    def chain(self, span: Span, left: Expr, operators: Sequence[str], operands: Sequence[tree.Expression]) -> Expr:
        operator, operand = operators[0], operands[0]
        is_last_search = len(operators) == 1 and operator.endswith("in")
        is_set = is_last_search and isinstance(operand, tree.SetOf)
        right = self.listed(operand.span, operand.items) if is_set else self.lower(operand)  # type: ignore[union-attr]
        if is_last_search and core.is_op(right, "range"):
            test = Op(span, "in range", (left, *right.parts))
            return test if operator == "in" else Op(span, "not", (test,))

        def link(a: Expr, b: Expr) -> Expr:
            return Op(span, "not", (Op(span, "in", (a, b)),)) if operator == "not in" else Op(span, operator, (a, b))

        def rest(a: Expr, b: Expr) -> Expr:
            return If(span, link(a, b), self.chain(span, b, operators[1:], operands[1:]), Const(span, FALSE))

        return link(left, right) if len(operators) == 1 else once(left, lambda a: once(right, lambda b: rest(a, b)))

    # Names and comprehensions

    def name(self, node: tree.Name) -> Expr:
        span, name = node.span, node.name
        if inner := self.variables.get(name):
            if inner in self.lambdas:
                return lambdas.as_value(self, self.lambdas[inner], kept=True)
            return core.Mention(span, inner) if inner in self.dice else Var(span, inner, inner not in self.sure)
        match self.top.variable(name):
            case Known() as binding:
                return known_value(span, name, binding)
            case Rolled(unsure, stale=stale):
                if stale:
                    raise read_too_late(shown_name(name), span, stale)
                return Var(span, TOP + name, unsure)
        if definition := self.top.definition(name):
            if self.top.own_definition(name) and (changed := changes.changed_parameters(self.top, definition)):
                message = f"`{name}` changes its parameter `{changed[0]}`, so it can only be called."
                raise OddlyError(message, f"Let it work on a copy: `{changed[0]} = {changed[0]}.copy()`.", span)
            function = self.top.link(definition)
            return core.Call(span, function, ()) if function.is_recipe else core.Reference(span, function)
        if name in BUILTINS:
            return Const(span, BuiltinValue(name))
        if name in FORMS:
            raise OddlyError(f"`{name}` can only be called.", f"Write `{name}({FORMS[name][0]})`.", span)
        raise self.unknown(node)

    def comprehension(self, node: tree.Comprehension, gather: str, element: Callable[[], Expr], start: int = 0) -> Expr:
        span, clause = node.span, node.clauses[start]
        simple = start == len(node.clauses) - 1 and not clause.conditions
        items, outer, item = self.lower(clause.items), dict(self.variables), fresh()
        bindings = self.bind(clause.target, Var(clause.target.span, item))
        if isinstance(clause.target, tree.Name):
            self.sorts[bindings[0][0]] = sort_of_items(self, clause.items)
        conditions = [self.condition(condition) for condition in clause.conditions]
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
        if isinstance(target, tree.Starred):
            return self.bind(target.value, value)
        assert isinstance(target, tree.ListOf)
        span, whole = target.span, fresh()
        bindings: list[tuple[str, Expr]] = [(whole, unpacked(target, value))]
        for place, part in enumerate(target.items):
            bindings += self.bind(part, Op(span, "item", (Var(span, whole), Const(span, place))))
        return bindings


def unpacked(target: tree.ListOf, value: Expr) -> Expr:
    """The result is a list with one item for each part of the target."""
    span, count = target.span, len(target.items)
    match [place for place, item in enumerate(target.items) if isinstance(item, tree.Starred)]:
        case []:
            return Op(span, "unpack", (value, Const(span, count)))
        case [place]:
            return Op(span, "unpack around", (value, Const(span, place), Const(span, count - place - 1)))
    raise OddlyError("Only one name can take the rest with `*`.", None, span)


def _is_connective(node: tree.Expression) -> bool:
    return isinstance(node, tree.Binary) and node.operator in ("and", "or")


def _folded(end: Expr) -> Expr:
    """The end of `range(1, n + 1)` is that of `1..n`."""
    match end:
        case Op(name="-", operands=(Const(value=int(stop), name=None), Const(value=1, name=None))):
            return Const(end.span, stop - 1)
        case Op(name="-", operands=(Op(name="+", operands=(n, Const(value=1))), Const(value=1))):
            return n
    return end


def known_value(span: Span, name: str, binding: Known) -> Expr:
    """A known variable becomes a constant. A formula that is in cases is forced, to be read case by case."""
    value = binding.value
    known = Const(span, value, name, binding.of_chances)
    return Op(span, "force", (known,)) if isinstance(value, AbstractValue) and value.kind == "cases" else known
