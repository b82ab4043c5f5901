"""Inlining makes one graph of a whole decision problem.

The best choice depends on what the caller does with the result, so a function that decides cannot be summarised apart
from its caller. Its graph is copied in, and every `choose` becomes an instruction of its own. What comes before a
decision in an expression is worked out before it, so that no roll moves across one. Without it, games are refused.

    return d6 == choose(1..6)
    #1 = d6; #2 = decide(1..6); return #1 == #2
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from oddly.base import LimitError, OddlyError
from oddly.ir import core
from oddly.ir.arguments import function_call, plain_variable
from oddly.ir.assembler import Assembler, Label, Targets
from oddly.ir.comprehensions import gather
from oddly.ir.core import IDENTITIES, Op, summands
from oddly.ir.effects import is_recursive
from oddly.ir.graph import BOTH, Assign, Decide, Function, Graph, Instruction, Reject, Return
from oddly.ir.nodes import DECIDES, RANDOM, TOP, Const, Expr, Var, fresh, rebuilt, shown_name
from oddly.ir.rewrites import renamed, with_instructions
from oddly.values.value import TRUE, UNSET

LARGEST_GRAPH = 20_000


class Instance(NamedTuple):
    """A function that has been copied in starts `again` at this label, and has its variables `renamed` so."""

    again: Label
    renamed: Callable[[str], str]


class Continuation(NamedTuple):
    """A continuation says where a call's value goes. Tail calls share it, and put what they add in `extra`."""

    name: str
    extra: str | None
    after: Label
    entries: dict[Function, Instance]


def inline_decisions(graph: Graph, body_of: Callable[[Function], Graph]) -> Graph:
    if graph.owner or not any(instruction.value.effects & DECIDES for instruction in graph.code):
        return graph
    return with_instructions(graph, lambda assembler, old, to: Inliner(assembler, body_of).instruction(old, to, None))


def outer_parts(expr: Expr) -> Iterator[Expr]:
    """The outer parts of an expression are evaluated at most once, so each can become an instruction."""
    yield expr
    plain = isinstance(expr, core.Op | core.Call | core.If | core.Let | core.Roll | core.Draw)
    for part in expr.parts if plain else expr.parts[:1] if isinstance(expr, core.Each) else ():
        yield from outer_parts(part)


def renamer() -> Callable[[str], str]:
    """A renamer gives each variable of one copy of a function a new name. Top-level rolls keep theirs."""
    return cache(lambda name: name if name.startswith(TOP) else fresh(shown_name(name)))


class Inliner:
    def __init__(self, assembler: Assembler, body_of: Callable[[Function], Graph]) -> None:
        self.assembler, self.body_of = assembler, body_of
        self.active: list[Function] = []

    def opens(self, call: core.Call) -> bool:
        """A call is opened if its function's graph is to be copied in."""
        return self.takes_in(call.function) or any(map(self.writes_out, call.arguments))

    def reaches(self, expr: Expr) -> bool:
        """The inliner reaches an expression if some part of that is to become instructions."""
        return bool(expr.effects & DECIDES)

    def reaches_rounds(self, each: core.Each) -> bool:
        return self.reaches(each.body)

    def writes_out(self, argument: Expr) -> bool:
        return isinstance(argument, core.Recipe | core.Reference) and bool(argument.effects & DECIDES)

    def instruction(self, old: Instruction, targets: Targets, result: Continuation | None) -> None:
        if len(self.assembler.code) > LARGEST_GRAPH:
            raise LimitError("With every deciding function written out, this game is too long.", "Use loops.", old.span)
        if isinstance(old, Return) and result:
            self.give_back(old.value, result)
        else:
            self.assembler.copy(old, targets, self.value(old.value))

    def saved(self, expr: Expr) -> Expr:
        return self.assembler.simple(self.value(expr))

    def value(self, expr: Expr) -> Expr:
        """The decisions in `expr` are emitted, and the result is what is left to evaluate after them."""
        if not self.reaches(expr):
            return expr
        assembler, span, result = self.assembler, expr.span, fresh()
        match expr:
            case core.Choose(chooser=chooser):
                lists = tuple(Op(span, "listed", (self.value(part),)) for part in expr.parts)
                if not chooser.is_paired:
                    return assembler.assign(result, lists[0], Decide, chooser)
                pair = assembler.assign(result, Op(span, "list", lists), Decide, chooser)
                return pair if chooser.owner == BOTH else assembler.assign(fresh(), core.op("item", pair, 0))
            case core.If(condition=condition, then=then, otherwise=otherwise):
                if not (self.reaches(then) or self.reaches(otherwise)):
                    return replace(expr, condition=self.value(condition))
                sides = [lambda side=side: assembler.assign(result, self.value(side)) for side in (then, otherwise)]
                assembler.either(self.value(condition), *sides)
                return Var(span, result)
            case core.Let(name=name, value=value, body=body):
                assembler.assign(name, self.value(value))
                return self.value(body)
            case core.Given(condition=condition, value=value):
                assembler.unless(Op(span, "event", (self.value(condition),)), Reject, span, Const(span, None))
                return self.value(value)
            case core.Repeat(count=count, body=body):
                return self.value(core.Each(span, "items", fresh(), Op(span, "range", (Const(span, 1), count)), body))
            case core.Each():
                return self.each(expr)
            case core.Pooled(members=members):
                place = max(n for n, member in enumerate(members) if member.effects & DECIDES)
                earlier = [self.saved(core.Pooled(member.span, (member,))) for member in members[:place]]
                return replace(expr, members=(*earlier, self.value(members[place]), *members[place + 1 :]))
            case core.CallValue(callee=core.Reference(function=function), arguments=arguments, names=names):
                return self.value(function_call(function, span, list(zip(names, arguments))))
            case core.Call(function=function) if self.opens(expr):
                adds = is_recursive(graph := self.body_of(function)) and self.adds_to_calls(graph)
                end = Continuation(
                    result, assembler.assign(fresh(), Const(span, 0)).name if adds else None, Label(), {}
                )
                self.call(expr, end)
                assembler.mark(end.after)
                return Var(span, result)
            case core.Op() | core.Call() | core.Roll() | core.Draw():
                last = max(n for n, part in enumerate(expr.parts) if self.reaches(part))
                places = iter(range(len(expr.parts)))
                return rebuilt(expr, lambda part: self.saved(part) if next(places) <= last else part)
        raise OddlyError("A decision cannot be made here.", "Give its result a name first, and use that.", span)

    def each(self, expr: core.Each) -> Expr:
        assembler, span = self.assembler, expr.span
        items = self.value(expr.items)
        if not self.reaches_rounds(expr):
            return replace(expr, items=items)
        total = assembler.assign(fresh(), Const(span, IDENTITIES[expr.gather]))
        assembler.list_loop(items, lambda item: gather(assembler, total, expr, item, lambda: self.value(expr.body)))
        return total

    def call(self, expr: core.Call, result: Continuation) -> None:
        assembler, function, span = self.assembler, expr.function, expr.span
        recursive = is_recursive(graph := self.body_of(function))
        known = {p: argument for p, argument in zip(function.parameters, expr.arguments) if self.writes_out(argument)}
        given = [(p, argument) for p, argument in zip(function.parameters, expr.arguments) if p not in known]
        saved = [(parameter, assembler.assign(fresh(), self.value(argument))) for parameter, argument in given]
        entry = result.entries.get(function)
        if (entry is None or known) and function in self.active and (recursive or len(self.active) > 50):
            hint = "Return the call itself, or the call with something added; or write it as a loop."
            raise OddlyError(f"`{function.name}` decides, and calls itself with work left to do.", hint, span)
        rename = renamer()
        for parameter, value in saved:
            assembler.assign((entry.renamed if entry else rename)(parameter), value)
        if entry:
            assembler.jump(entry.again)
            return

        def copy(old: Instruction, targets: Targets) -> None:
            new = replace(old, value=renamed(old.value, rename, known))
            new = replace(new, name=rename(new.name)) if isinstance(new, Assign) else new
            self.instruction(new, targets, result)

        def body() -> None:
            if recursive:
                result.entries[function] = Instance(assembler.loops[-1].again, rename)
            for name in graph.unsure():
                assembler.assign(rename(name), Const(span, UNSET))
            self.active.append(function)
            assembler.splice(graph, copy)
            self.active.pop()
            result.entries.pop(function, None)

        if recursive:
            assembler.while_loop(span, lambda: Const(span, TRUE), body)
        else:
            body()

    def give_back(self, expr: Expr, result: Continuation) -> None:
        assembler, span = self.assembler, expr.span
        if isinstance(expr, core.If) and self.reaches(expr):
            sides = [lambda side=side: self.give_back(side, result) for side in (expr.then, expr.otherwise)]
            assembler.either(self.value(expr.condition), *sides)
            return
        if isinstance(expr, core.Let) and self.reaches(expr.value):
            assembler.assign(expr.name, self.value(expr.value))
            self.give_back(expr.body, result)
            return
        terms = list(summands(expr))
        calls = [term for sign, term in terms if sign == 1 and self.goes_round(term)]
        if len(calls) == 1 and isinstance(call := calls[0], core.Call) and self.can_share(call, len(terms), result):
            after = terms[[term for _, term in terms].index(call) + 1 :]
            if not any(term.effects & RANDOM for _, term in after):
                for sign, term in terms:
                    if term is not call and result.extra:
                        step = Op(span, "+" if sign == 1 else "-", (Var(span, result.extra), self.value(term)))
                        assembler.assign(result.extra, step)
                self.call(call, result)
                return
        value = self.value(expr)
        assembler.assign(result.name, Op(span, "+", (Var(span, result.extra), value)) if result.extra else value)
        assembler.jump(result.after)

    def can_share(self, call: core.Call, terms: int, result: Continuation) -> bool:
        """A call that is one of so many terms can share a continuation, if that has room for all that is added."""
        is_new_sum = call.function not in self.active and self.adds_to_calls(self.body_of(call.function))
        return bool(result.extra) or (terms == 1 and not is_new_sum)

    def goes_round(self, expr: Expr) -> bool:
        """A call goes round if it is copied in as a loop."""
        return (
            isinstance(expr, core.Call) and self.takes_in(expr.function) and is_recursive(self.body_of(expr.function))
        )

    def takes_in(self, function: Function) -> bool:
        return bool(function.effects & DECIDES)

    def adds_to_calls(self, graph: Graph) -> bool:
        sums = (node for node in graph.nodes if isinstance(node, Op) and node.operation.signs)
        return any(self.goes_round(part) for node in sums for part in node.parts)


def outer_calls(expr: Expr) -> Iterator[core.Call]:
    """The outer calls of an expression are those that are made at most once."""
    return (part for part in outer_parts(expr) if isinstance(part, core.Call))


class CallInliner(Inliner):
    """This inliner copies in the `calls` that it is given, whether or not they decide, and none of those inside
    them.
    """

    def __init__(self, assembler: Assembler, body_of: Callable[[Function], Graph], calls: set[core.Call]) -> None:
        super().__init__(assembler, body_of)
        self.calls = calls

    def opens(self, call: core.Call) -> bool:
        return call.function in self.active if self.active else call in self.calls

    def takes_in(self, function: Function) -> bool:
        return any(call.function is function for call in self.calls)

    def reaches(self, expr: Expr) -> bool:
        return any(map(self.opens, outer_calls(expr)))

    def reaches_rounds(self, each: core.Each) -> bool:
        return False

    def writes_out(self, argument: Expr) -> bool:
        is_closed = isinstance(argument, core.Recipe) and not argument.free and not plain_variable(argument.body)
        return is_closed or super().writes_out(argument)
