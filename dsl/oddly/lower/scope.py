"""A scope is what lowering knows at one place in a program. The modules that lower each kind of expression share it."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import groupby

from oddly.base import OddlyError, Span, did_you_mean
from oddly.ir.core import Each, Op, is_op, op
from oddly.ir.nodes import Expr
from oddly.lower.names import FORMS, Globals, Known, Names
from oddly.syntax import habits, tree
from oddly.values.operations import BUILTINS
from oddly.values.value import kind

# This lowers a call of a function that is known by its spelling, given the span and the arguments.
Callee = Callable[[Span, Sequence[tree.Argument]], Expr]


class Scope(ABC):
    """A scope has the variables that are in sight, with the names that they have in the core forms."""

    def __init__(self, top: Globals, *, is_library: bool = False) -> None:
        self.top, self.is_library = top, is_library
        self.variables: dict[str, str] = {}
        self.outermost: dict[str, str] = {}  # the same, outside any comprehension or `lambda`
        self.sure: set[str] = set()  # those that certainly have a value by now
        self.dice: set[str] = set()
        self.data: set[str] = set()  # those that certainly hold no function
        self.steady: set[str] = set()  # those that are set only once
        self.sorts: dict[str, str | None] = {}
        self.depth = 0  # of the calls that have been looked into, to find a sort
        self.lambdas: dict[str, tree.Lambda] = {}  # what each that only ever holds one `lambda` stands for

    def in_library(self) -> Scope:
        scope = type(self)(Globals(Names(), self.top.linker), is_library=True)
        scope.sorts = self.sorts
        return scope

    @abstractmethod
    def lower(self, node: tree.Expression) -> Expr: ...

    @abstractmethod
    def name(self, node: tree.Name) -> Expr: ...

    @abstractmethod
    def condition(self, node: tree.Expression) -> Expr: ...

    @abstractmethod
    def passed(self, node: tree.Expression) -> Expr: ...

    @abstractmethod
    def subject(self, node: tree.Expression, *, is_event: bool = False) -> Expr: ...

    @abstractmethod
    def callee(self, node: tree.Expression) -> Callee | None: ...

    @abstractmethod
    def comprehension(self, node: tree.Comprehension, gather: str, element: Callable[[], Expr]) -> Expr: ...

    def op(self, span: Span, name: str, *operands: tree.Expression) -> Op:
        return Op(span, name, tuple([self.lower(operand) for operand in operands]))

    def listed(self, span: Span, items: Sequence[tree.Expression]) -> Expr:
        runs: list[Expr] = []
        for is_starred, run in groupby(items, lambda item: isinstance(item, tree.Starred)):
            if is_starred:
                runs += [as_list(self.lower(x.value)) for x in run if isinstance(x, tree.Starred)]
            else:
                runs.append(self.op(span, "list", *run))
        return reduce(lambda a, b: Op(span, "+", (a, b)), runs or [Op(span, "list", ())])

    def has_variable(self, name: str) -> bool:
        return name in self.variables or self.top.variable(name) is not None

    def knows(self, name: str) -> bool:
        return self.has_variable(name) or self.top.defines(name) or name in BUILTINS or name in FORMS

    def unknown(self, node: tree.Name) -> OddlyError:
        name, hint = node.name, habits.NAMES.get(node.name)
        if glued := re.fullmatch(r"(\w+?)([dD](?:[0-9]+|F)(?:[kdr]\w*)?)", name):
            hint = f"Write `{glued[1]} {glued[2]}`, with a space, for a computed number of dice."
        elif re.fullmatch(r"d\w+", name) and (name[1:] in self.variables or self.top.variable(name[1:])):
            hint = f"Write `d({name[1:]})` for computed sides."
        line = node.span.source.text.split("\n")[node.span.line - 1][:200]
        hint = hint or habits.for_line(line) or did_you_mean(name, self.top.everything() | self.variables.keys())
        advice = None if node.span.source.python else self.top.names.advice
        return OddlyError(f"Nothing is called `{name}`.", advice or hint, node.span)

    def may_hold_function(self, name: str) -> bool:
        if name in self.variables:
            return self.variables[name] not in self.data
        if isinstance(binding := self.top.variable(name), Known):
            return kind(binding.value) == "function"
        return binding is not None and binding.may_call


def as_list(items: Expr) -> Expr:
    return items if isinstance(items, Each) or is_op(items, "range") else op("as list", items)
