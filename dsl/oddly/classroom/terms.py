"""Expressions that keep their text while values are put into them, and while calls are written out."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeAlias

from oddly.base import OddlyError, Source, Span, budget, cached
from oddly.engine.closures import closure
from oddly.engine.run import Divergence
from oddly.ir import core
from oddly.ir.graph import Assign, Branch, Fail, Graph, Head, Reject, Return
from oddly.ir.nodes import RANDOM, Const, Expr, Var, fresh, rebuilt, shown_name
from oddly.syntax.quotes import TEXT, quoted
from oddly.values.notation import brief, printable
from oddly.values.value import ATOMS, FALSE, TRUE, Value

NOWHERE = Span(Source(""), 0, 0)
DISJUNCTION = r"\b(or|if|given)\b"  # and whatever binds more loosely
COMPARISON = rf"[<>=]|\b(and|not|in)\b|{DISJUNCTION}"
UPDATE = re.compile(r"\w+\s*[-+*/%]+=")
MOST_INSTRUCTIONS = 300  # that one call is written out to
Scope: TypeAlias = Mapping[str, "Term"]


class Stuck(Exception):
    """This way leads to no short derivation."""


class Hole(NamedTuple):
    """Where the text has a variable."""

    name: str


@dataclass(eq=False)
class Term:
    expr: Expr
    parts: tuple[Term, ...]
    pieces: tuple[str | Hole, ...]

    @cached
    def text(self) -> str:
        written = "".join(shown_name(x.name) if isinstance(x, Hole) else x for x in self.pieces)
        return printable(quoted(Span(Source(written), 0, len(written))))

    @property
    def operand(self) -> str:
        """Its text, in brackets unless it can stand beside any operator."""
        return self.text if re.fullmatch(r"[\w!.(]+", _outline(self.text)) else f"({self.text})"

    def beside(self, looser: str) -> str:
        """Its text, in brackets if it has one of these operators outside any."""
        return f"({self.text})" if re.search(looser, _outline(self.text)) else self.text

    @property
    def known(self) -> bool:
        return isinstance(self.expr, Const)

    @property
    def value(self) -> Value:
        if not isinstance(self.expr, Const):
            raise Stuck
        return self.expr.value

    def called(self, text: str) -> Term:
        return Term(self.expr, self.parts, (text,))

    def having(self, parts: Sequence[Term]) -> Term:
        return _made(self.expr, parts, self.pieces)

    def where(self, scope: Scope) -> Term:
        """With these terms in place of variables, and with whatever is then known worked out."""
        expr, pieces = self.expr, tuple(self._filled(scope))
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
        return _made(expr, [part.where(scope) for part in self.parts], pieces)

    def _filled(self, scope: Scope) -> Iterator[str | Hole]:
        for before, piece, after in zip(("(", *self.pieces), self.pieces, (*self.pieces[1:], ")")):
            if not isinstance(piece, Hole) or piece.name not in scope:
                yield piece
                continue
            new = scope[piece.name]
            alone = str(before).rstrip().endswith(tuple("([,:")) and str(after).startswith(tuple(")]},"))
            yield from new.pieces if alone else _bracketed(new)


def _bracketed(term: Term) -> tuple[str | Hole, ...]:
    return term.pieces if term.operand == term.text else ("(", *term.pieces, ")")


def _outline(text: str) -> str:
    """As long as the text, with whatever is in quotes or brackets blanked out."""
    text, depth, outline = re.sub(TEXT, lambda found: "_" * len(found[0]), text), 0, ""
    for letter in text:
        depth += letter in "([{"
        outline += letter if not depth else "(" if depth == 1 and letter in "([{" else "_"
        depth -= letter in ")]}"
    return outline


def term_of(expr: Expr) -> Term:
    if isinstance(expr, core.Reference | core.Played | core.LongRun) and expr.free:
        raise Stuck
    if isinstance(expr, core.Call) and expr.function.hidden:  # the top-level rolls that it reads become arguments
        function = copy.copy(old := expr.function)
        function.parameters, function.hidden = old.parameters + old.hidden, ()
        function.dice += (False,) * len(old.hidden)
        expr = core.Call(expr.span, function, (*expr.arguments, *(Var(NOWHERE, name) for name in old.hidden)))
    if isinstance(expr, core.Query):
        return Term(expr, (), tuple(_pieces(expr))) if expr.free else constant(closure(expr)({}))
    parts = [term_of(part) for part in expr.parts]
    if isinstance(expr, core.Op) and len(parts) == 2 and UPDATE.match(expr.span.text):
        return _made(expr, parts, (*parts[0].pieces, f" {expr.name} ", *_bracketed(parts[1])))
    return _made(expr, parts, parts[1].pieces if isinstance(expr, core.Let) else tuple(_pieces(expr)))


def _pieces(expr: Expr) -> Iterator[str | Hole]:
    span, at = expr.span, expr.span.start
    reads = (x for x in expr.walk() if isinstance(x, Var | core.Mention) and span.holds(x.span))
    for start, (end, name) in sorted({x.span.start: (x.span.end, x.name) for x in reads}.items()):
        if span.source.text[start:end] == shown_name(name) and start >= at:
            yield from filter(None, (span.source.text[at:start], Hole(name)))
            at = end
    yield from filter(None, [span.source.text[at : span.end]])


def _made(expr: Expr, parts: Sequence[Term], pieces: tuple[str | Hole, ...]) -> Term:
    budget().tick()
    new = iter(parts)
    term = Term(expr := rebuilt(expr, lambda _: next(new).expr), tuple(parts), pieces)
    if isinstance(expr, core.If) and parts[0].known:
        return parts[1 if parts[0].value is TRUE else 2]
    if isinstance(expr, core.Let) and parts[0].known:
        return parts[1].where({expr.name: parts[0]})
    if not (expr.free or expr.effects & RANDOM or isinstance(expr, Const | core.Recipe)):
        with suppress(OddlyError, Divergence):  # then no run comes here
            value = closure(expr)({})
            return constant(value) if type(value) in ATOMS else Term(Const(expr.span, value), (), pieces)
    return term


def constant(value: Value) -> Term:
    return Term(Const(NOWHERE, value), (), (brief(value),))


def variable(name: str) -> Term:
    return Term(Var(NOWHERE, name), (), (Hole(name),))


def operation(name: str, *operands: Term, text: str = "") -> Term:
    """An operator is written between its operands, unless it has a `text`."""
    expr = core.Op(NOWHERE, name, tuple(operand.expr for operand in operands))
    return _made(expr, operands, (text or f" {name} ".join(x.beside(COMPARISON) for x in operands),))


def choice(condition: Term, then: Term, otherwise: Term, text: str = "") -> Term:
    parts = (condition, then, otherwise)
    written = text or f"{then.text} if {condition.text} else {otherwise.operand}"
    return _made(core.If(NOWHERE, *(part.expr for part in parts)), parts, (written,))


def both(a: Term, b: Term) -> Term:
    return choice(a, b, constant(FALSE), f"{a.beside(DISJUNCTION)} and {b.beside(DISJUNCTION)}")


def let(name: str, value: Term, body: Term) -> Term:
    return _made(core.Let(NOWHERE, name, value.expr, body.expr), (value, body), body.pieces)


def one_die(roll: Term) -> Term:
    """Of a term for several."""
    assert isinstance(roll.expr, core.Roll)
    single = replace(roll.expr, count=Const(NOWHERE, 1))
    letter = re.search(r"(?<![^\W\d_])[dD][\d(%F]", _outline(roll.text))
    return Term(single, (constant(1), *roll.parts[1:]), (roll.text[letter.start() if letter else 0 :],))


def written_out(graph: Graph, scope: Scope) -> Term:
    """What a graph returns, as one term. It is `Stuck` on a loop whose course is random."""
    left, loops = iter(range(MOST_INSTRUCTIONS)), any(isinstance(instruction, Head) for instruction in graph.code)

    def on_from(place: int, scope: Scope) -> Term:
        instruction = graph.code[place]
        if next(left, None) is None or type(instruction) not in (Assign, Branch, Head, Return):
            raise Stuck
        if isinstance(instruction, Head) or graph.is_idle(place):
            return on_from(instruction.targets[0], scope)
        if not instruction.value.free <= scope.keys():
            raise Stuck
        value = term_of(instruction.value).where(scope)
        if isinstance(instruction, Assign):
            rest = partial(on_from, instruction.targets[0])
            return named(instruction.name, value, scope, rest, renames=bool(shown_name(instruction.name)))
        if isinstance(instruction, Return):
            return value
        yes, no = instruction.targets
        if value.known or isinstance(graph.code[no], Fail):  # the engine has answered, so no assertion fails
            return on_from(yes if not value.known or value.value is TRUE else no, scope)
        if loops:
            raise Stuck
        if isinstance(graph.code[no], Reject):
            kept = on_from(yes, scope)
            text = f"{kept.text} given {value.text}"
            return _made(core.Given(NOWHERE, value.expr, kept.expr), (value, kept), (text,))
        return choice(value, on_from(yes, scope), on_from(no, scope))

    return on_from(graph.start, scope)


def named(name: str, value: Term, scope: Scope, rest: Callable[[Scope], Term], *, renames: bool = False) -> Term:
    """The `rest`, in which `name` is one roll of `value`. A variable keeps its own name, unless this `renames` it."""
    if isinstance(value.expr, Const | core.Recipe) or (isinstance(value.expr, Var) and not renames):
        return rest({**scope, name: value})
    new, shown = standing_for(name, value)
    return let(new, value, rest({**scope, name: shown}))


def standing_for(name: str, value: Term) -> tuple[str, Term]:
    """A new variable, and how it is shown: by this name if a person gave it, and otherwise as its value."""
    new = fresh(shown_name(name))
    return new, variable(new) if shown_name(name) else variable(new).called(value.text)
