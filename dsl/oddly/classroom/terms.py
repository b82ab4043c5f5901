"""Terms are expressions that keep their text while values are put into them, and while calls are written out."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeAlias

from oddly.base import OddlyError, Source, Span, budget
from oddly.classroom.templates import DIE, UNWRITTEN, filled, hole, holes_in, operand, outline, template_of
from oddly.classroom.vocabulary import vocabulary
from oddly.engine.closures import closure
from oddly.engine.run import Divergence
from oddly.ir import core
from oddly.ir.graph import Assign, Branch, Fail, Graph, Head, Reject, Return
from oddly.ir.nodes import RANDOM, Const, Expr, Var, fresh, rebuilt, shown_name
from oddly.values.operations import BUILTINS
from oddly.values.value import ATOMS, FALSE, TRUE, Value

NOWHERE = Span(Source(""), 0, 0)
DISJUNCTION = r"\b(or|if|given)\b"  # and whatever binds more loosely
COMPARISON = rf"[<>=]|\b(and|not|in)\b|{DISJUNCTION}"
UPDATE = r"[-+*/%^]=(?!=)"
RELATIONS = ("==", "!=", "<", "<=", ">", ">=", "in")
# Lowering puts these operations around an expression, and the source has no text for them.
IMPLICIT = ("truth", "listed", "unpack", "force", "first of range", "last of range")
MOST_INSTRUCTIONS = 300  # that one call is written out to
Scope: TypeAlias = Mapping[str, "Term"]


class Stuck(Exception):
    """This way leads to no short derivation."""


@dataclass(eq=False)
class Term:
    """A term is an expression with a term for each of its `parts`. Its `text` is a template, which may have holes."""

    expr: Expr
    parts: tuple[Term, ...]
    text: str

    @property
    def spelling(self) -> str:
        """The spelling is the text with each variable as the person spelt it, so it is the same for all copies."""
        return filled(self.text, {name: shown_name(name) or "_" for name in holes_in(self.text)})

    @property
    def operand(self) -> str:
        return operand(self.text)

    def beside(self, looser: str) -> str:
        """The text is put in brackets if, outside any of its own, it has an operator that matches `looser`."""
        return f"({self.text})" if re.search(looser, outline(self.text)) else self.text

    @property
    def known(self) -> bool:
        return isinstance(self.expr, Const)

    @property
    def value(self) -> Value:
        if not isinstance(self.expr, Const):
            raise Stuck
        return self.expr.value

    def called(self, text: str) -> Term:
        return Term(self.expr, self.parts, text)

    def having(self, parts: Sequence[Term]) -> Term:
        return _made(self.expr, parts, _composed(self.expr, parts))

    def where(self, scope: Scope) -> Term:
        """The terms of `scope` are put in place of variables, and whatever is then known is worked out."""
        expr = self.expr
        if expr.free.isdisjoint(scope):
            return self
        if isinstance(expr, Var):
            return scope[expr.name]
        if isinstance(expr, core.Mention):
            if not isinstance((recipe := scope[expr.name]).expr, core.Recipe):
                raise Stuck
            return recipe.parts[0]
        if isinstance(expr, core.Query):  # its subject is another experiment, so it can only be given its variables
            names = expr.free & scope.keys()
            return constant(closure(expr)({name: scope[name].value for name in names})) if names == expr.free else self
        text = filled(self.text, {name: scope[name].text for name in holes_in(self.text) if name in scope})
        return _made(expr, [part.where(scope) for part in self.parts], text)


def term_of(expr: Expr, claimed: Span | None = None) -> Term:
    """Lowering can make several nodes from one piece of source. Its text is then `claimed` by the outermost."""
    if isinstance(expr, Const):
        is_named = type(expr.value) not in ATOMS and expr.name and vocabulary().has_value(expr.name, expr.value)
        return Term(expr, (), expr.name if expr.name and is_named else vocabulary().spelt(expr.value))
    if isinstance(expr, Var | core.Mention):
        return Term(expr, (), hole(expr.name))
    if isinstance(expr, core.Reference | core.Played | core.LongRun) and expr.free:
        raise Stuck
    if isinstance(expr, core.Call) and expr.function.hidden:  # the top-level rolls that it reads become arguments
        function = copy.copy(old := expr.function)
        function.parameters, function.hidden = old.parameters + old.hidden, ()
        function.dice += (False,) * len(old.hidden)
        expr = core.Call(expr.span, function, (*expr.arguments, *(Var(NOWHERE, name) for name in old.hidden)))
    if isinstance(expr, core.Query):
        return Term(expr, (), template_of(expr)) if expr.free else constant(closure(expr)({}))
    if isinstance(expr, core.Recipe) or core.is_op(expr, *IMPLICIT):
        parts = [term_of(part, claimed) for part in expr.parts]
        return _made(expr, parts, parts[0].text)
    parts = [term_of(part, expr.span) for part in expr.parts]
    text = template_of(expr)
    if _is_from_statement(expr, text) or (expr.span == claimed and not isinstance(expr, core.Call)):
        text = _composed(expr, parts)
    elif isinstance(expr, core.Each) and expr.gather in ("any", "all"):  # its span is that of the generator
        text = f"{expr.gather}({text})"
    return _made(expr, parts, text)


def _is_from_statement(expr: Expr, text: str) -> bool:
    """An update, an unpacking and a loop over a list each make operations that nobody wrote as expressions."""
    takes_next_item = core.is_op(expr, "item") and expr.parts[0].span == expr.span
    return takes_next_item or core.is_op(expr, "with item") or bool(re.search(UPDATE, outline(text)))


def _composed(expr: Expr, parts: Sequence[Term]) -> str:
    """This writes an expression from the texts of its parts."""
    listed = ", ".join(part.beside(r",|\bfor\b") for part in parts)
    match expr:
        case core.If() if parts[2].known and parts[2].value is FALSE:
            return f"{parts[0].beside(DISJUNCTION)} and {parts[1].beside(DISJUNCTION)}"
        case core.If():
            condition, then, otherwise = (part.beside(r",|\b(if|given)\b") for part in parts)
            return f"{then} if {condition} else {otherwise}"
        case core.Let():
            return parts[1].text
        case core.Each(gather="any" | "all" as word, name=name) if shown_name(name):
            body = filled(parts[1].text, {name: shown_name(name)})
            return f"{word}({body} for {shown_name(name)} in {parts[0].beside(DISJUNCTION)})"
        case core.Op(name=name) if name in RELATIONS:
            return f" {name} ".join(part.beside(COMPARISON) for part in parts)
        case core.Op(name=name) if not name[0].isalpha():
            return f" {name} ".join(part.operand for part in parts)
        case core.Op(name="not"):
            return f"not {parts[0].operand}"
        case core.Op(name="in range"):
            return "{} in {}..{}".format(*(part.operand for part in parts))
        case core.Op(name="item"):
            return f"{parts[0].operand}[{parts[1].text}]"
        case core.Op(name="list"):
            return f"[{listed}]"
        case core.Op(name=name) if name in BUILTINS:
            return f"{name}({listed})"
    return UNWRITTEN


def _made(old: Expr, parts: Sequence[Term], text: str) -> Term:
    budget().tick()
    new = iter(parts)
    expr = rebuilt(old, lambda _: next(new).expr)
    if expr is not old:  # the branches of a tree are labelled from spans
        expr.span = span_of(text)
    if isinstance(expr, core.If) and parts[0].known:
        return parts[1 if parts[0].value is TRUE else 2]
    if isinstance(expr, core.Let) and parts[0].known:
        return parts[1].where({expr.name: parts[0]})
    if not (expr.free or expr.effects & RANDOM or isinstance(expr, Const | core.Recipe)):
        with suppress(OddlyError, Divergence):  # then no run comes here
            value = closure(expr)({})
            return constant(value) if type(value) in ATOMS or holes_in(text) else constant(value).called(text)
    return Term(expr, tuple(parts), text)


def span_of(text: str) -> Span:
    return Span(Source(text), 0, len(text))


def constant(value: Value) -> Term:
    return Term(Const(NOWHERE, value), (), vocabulary().spelt(value))


def variable(name: str) -> Term:
    return Term(Var(NOWHERE, name), (), hole(name))


def operation(name: str, *operands: Term) -> Term:
    expr = core.Op(NOWHERE, name, tuple(part.expr for part in operands))
    return _made(expr, operands, _composed(expr, operands))


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    parts = (condition, then, otherwise)
    expr = core.If(NOWHERE, *(part.expr for part in parts))
    return _made(expr, parts, _composed(expr, parts))


def both(a: Term, b: Term) -> Term:
    return choice(a, b, constant(FALSE))


def let(name: str, value: Term, body: Term) -> Term:
    return _made(core.Let(NOWHERE, name, value.expr, body.expr), (value, body), body.text)


def one_die(roll: Term) -> Term:
    """A term for several dice is turned into the term for one of them."""
    assert isinstance(roll.expr, core.Roll)
    letter = re.search(rf"(?<![^\W\d_]){DIE}", outline(roll.text))
    text = roll.text[letter.start() if letter else 0 :]
    single = replace(roll.expr, span=span_of(text), count=Const(NOWHERE, 1))
    return Term(single, (constant(1), *roll.parts[1:]), text)


def written_out(graph: Graph, scope: Scope, endings: list[Scope] | None = None) -> Term:
    """This makes one term of what a graph returns, and adds the variables at each `return` to the `endings`.

    It is `Stuck` on a loop whose course is random.
    """
    left, loops = iter(range(MOST_INSTRUCTIONS)), any(isinstance(instruction, Head) for instruction in graph.code)
    vocabulary().learn_receivers(graph)

    def on_from(place: int, scope: Scope, until: Join | None = None) -> Term:
        if until and place == until.place:
            return term_of(Var(NOWHERE, until.variable)).where(scope)
        instruction, rest = graph.code[place], partial(on_from, until=until)
        if next(left, None) is None or type(instruction) not in (Assign, Branch, Head, Return):
            raise Stuck
        if isinstance(instruction, Head) or graph.is_idle(place):
            return rest(instruction.targets[0], {k: x for k, x in scope.items() if k not in instruction.writes})
        if isinstance(instruction, Branch) and isinstance(graph.code[instruction.targets[1]], Fail):
            return rest(instruction.targets[0], scope)  # the engine has answered, so no assertion fails
        if not instruction.value.free <= scope.keys():
            raise Stuck
        value = term_of(instruction.value).where(scope)
        if isinstance(instruction, Assign):
            if until and instruction.targets[0] == until.place and instruction.name == until.variable:
                return value
            return named(instruction.name, value, scope, partial(rest, instruction.targets[0]), renames=True)
        if isinstance(instruction, Return):
            if endings is not None:
                endings.append(scope)
            return value
        yes, no = instruction.targets
        if value.known:
            return rest(yes if value.value is TRUE else no, scope)
        if loops:
            raise Stuck
        if isinstance(graph.code[no], Reject):
            kept = rest(yes, scope)
            text = f"{kept.text} given {value.text}"
            return _made(core.Given(NOWHERE, value.expr, kept.expr), (value, kept), text)
        if (join := _join_of(graph, place)) and join != until:
            either = choice(value, on_from(yes, scope, join), on_from(no, scope, join))
            if either.expr.free.isdisjoint([join.variable]):
                return named(join.variable, either, scope, partial(rest, join.place), renames=True)
        return choice(value, rest(yes, scope), rest(no, scope))

    return on_from(graph.start, scope)


class Join(NamedTuple):
    """The two sides of an `if` meet again at this `place`, having set one `variable` that is read from there on."""

    place: int
    variable: str


def _join_of(graph: Graph, branch: int) -> Join | None:
    """Such an `if` is written out as `variable = a if test else b`, so that both spellings get one derivation."""
    yes, no = (graph.reachable([target]) for target in graph.code[branch].targets)
    place = min(yes & no, default=0)
    sides = [graph.code[other] for other in yes | no if other < place]
    written = {name for instruction in sides for name in instruction.writes}.intersection(graph.live[place])
    stays_inside = all(type(x) in (Assign, Branch) and max(x.targets) <= place for x in sides)
    return Join(place, written.pop()) if len(written) == 1 and stays_inside else None


def named(name: str, value: Term, scope: Scope, rest: Callable[[Scope], Term], *, renames: bool = False) -> Term:
    """The term is the `rest`, where `name` is one roll of `value`.

    A variable is given a second name only if this `renames`, and that name is one of the person's.
    """
    is_alias = isinstance(value.expr, Var) and not (renames and shown_name(name))
    if is_alias or isinstance(value.expr, Const | core.Recipe):
        return rest({**scope, name: value})
    new = fresh(shown_name(name))
    vocabulary().receivers[new] = vocabulary().receivers.get(name, {})
    return let(new, value, rest({**scope, name: variable(new)}))
