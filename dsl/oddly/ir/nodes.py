"""This module has what all expressions share, and the two forms that have no parts.

Variables have unique names. A top-level variable that holds a roll is `^name`; one that is known has become a `Const`.
`free` and `effects` look into called functions, so they may be read only once those are linked.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, ClassVar

from oddly.base import Span, cached
from oddly.values.value import Value

# It needs a law and not just a value; it really can roll; it conditions; it decides; it holds a query; it shuffles.
RANDOM, ROLLS, OBSERVES, DECIDES, ASKS, DEALS = 1, 2, 4, 8, 16, 32
CHANCY = ROLLS | OBSERVES | DECIDES
TOP = "^"
_SERIALS = count()


@dataclass(eq=False, repr=False)
class Expr:
    """An expression's `effects` are its `own`, together with those of its parts' effects that it `passes` on."""

    span: Span

    own: ClassVar[int] = 0
    passes: ClassVar[int] = ~0

    def fields(self) -> list[Any]:
        return [getattr(self, name) for name in self.__match_args__]

    @cached
    def parts(self) -> tuple[Expr, ...]:
        flat = [x for field in self.fields()[1:] for x in (field if type(field) is tuple else [field])]
        return tuple([x for x in flat if isinstance(x, Expr)])

    def own_effects(self) -> int:
        return self.own

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        """The result has the free variables of this expression, given those of its parts."""
        return inner

    @cached
    def free(self) -> frozenset[str]:
        return _summarised(self).free

    @cached
    def effects(self) -> int:
        return _summarised(self).effects

    def walk(self) -> Iterator[Expr]:
        pending: list[Expr] = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.parts


@dataclass(eq=False, repr=False)
class Const(Expr):
    """A constant may come from the variable `name`, and may be known to hold nothing but chances."""

    value: Value
    name: str | None = None
    of_chances: bool = False
    parts = ()


@dataclass(eq=False, repr=False)
class Var(Expr):
    """A variable is `unsure` if it may not have been given a value yet."""

    name: str
    unsure: bool = False
    parts = ()

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return frozenset([self.name])


def _summarised(expr: Expr) -> Expr:
    """This fills in `free` and `effects`. Recursing through their descriptors would exhaust the short C stack."""
    if "free" not in expr.__dict__:
        effects = 0
        for part in expr.parts:
            effects |= _summarised(part).effects
        expr.effects = effects & expr.passes | expr.own_effects()
        expr.free = expr.reads(frozenset().union(*[part.free for part in expr.parts]))
    return expr


def is_chancy(expr: Expr) -> bool:
    """An expression is chancy if it rolls, conditions or decides, or names a top-level roll."""
    return bool(expr.effects & CHANCY) or any(name.startswith(TOP) for name in expr.free)


def rebuilt(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """The result is the same form with `change` applied to each part, or the same object if that changes none."""
    parts = [change(part) for part in expr.parts]
    if all(map(operator.is_, parts, expr.parts)):
        return expr
    new = iter(parts)

    def field(value: Any) -> Any:
        if isinstance(value, Expr):
            return next(new)
        return tuple([field(item) for item in value]) if type(value) is tuple else value

    return type(expr)(*[field(value) for value in expr.fields()])


def shown_name(name: str) -> str:
    """The result is a variable's name as the person wrote it, and is empty for one that Oddly itself made."""
    return name.removeprefix(TOP).partition("#")[0]


def fresh(name: str = "") -> str:
    """The result is a variable name that nothing else has."""
    return f"{name}#{next(_SERIALS)}"
