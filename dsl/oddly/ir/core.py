"""Expressions with every name resolved: the few forms that the engine has to know.

Variables have unique names. A top-level variable that holds a roll is `^name`; one that is known has become a `Const`.
`free` and `effects` look into called functions, so they may be read only once the `Linker` has finished.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from oddly.base.caches import cached
from oddly.base.errors import Span
from oddly.values.operations import OPERATIONS, Operation
from oddly.values.value import Value

if TYPE_CHECKING:
    from oddly.ir.graph import Function
    from oddly.ir.model import Model

# It needs a law and not just a value; it really can roll; it conditions; it decides; it holds a query.
RANDOM, ROLLS, OBSERVES, DECIDES, ASKS = 1, 2, 4, 8, 16
CHANCY = ROLLS | OBSERVES | DECIDES
TOP = "^"


@dataclass(eq=False, repr=False)
class Expr:
    span: Span

    own: ClassVar[int] = 0  # the effects of the form itself
    passes: ClassVar[int] = ~0  # which effects of its parts are also its own

    def fields(self) -> list[Any]:
        return [getattr(self, name) for name in self.__match_args__]

    @cached
    def parts(self) -> tuple[Expr, ...]:
        fields = self.fields()
        return tuple(x for field in fields for x in (field if type(field) is tuple else [field]) if isinstance(x, Expr))

    def own_effects(self) -> int:
        return self.own

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        """Its free variables, given those of its parts."""
        return inner

    @cached
    def free(self) -> frozenset[str]:
        return _summarised(self).free

    @cached
    def effects(self) -> int:
        return _summarised(self).effects

    @cached
    def shared(self) -> frozenset[str]:
        """The variables that its parts must see the same roll of. Each of the others can be rolled where it is read."""
        match self:
            case Var():
                return frozenset()
            case If(condition=condition, then=then, otherwise=otherwise):
                return condition.free & (then.free | otherwise.free)
            case Each(body=body) | Repeat(body=body):
                return body.free & self.free
            case Pooled() | Op(name="tally"):  # these look inside their parts
                return self.free - _read_once(self)
            case Op() | Let() | Roll() | Draw() | Given() | Call():
                seen = self.reads(frozenset())
                shared = seen
                for part in self.parts:
                    seen, shared = seen | part.free, shared | seen & part.free
                return shared & self.free
        return self.free

    def walk(self) -> Iterator[Expr]:
        pending: list[Expr] = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.parts


@dataclass(eq=False, repr=False)
class Const(Expr):
    """`name` is the variable it came from, if any."""

    value: Value
    name: str | None = None
    parts = ()


@dataclass(eq=False, repr=False)
class Var(Expr):
    """It is `unsure` if it may not have been given a value yet."""

    name: str
    unsure: bool = False

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return frozenset([self.name])


@dataclass(eq=False, repr=False)
class Op(Expr):
    """A row of the table of operations, applied to its operands."""

    name: str
    operands: tuple[Expr, ...]

    @property
    def operation(self) -> Operation:
        return OPERATIONS[self.name]


@dataclass(eq=False, repr=False)
class If(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(eq=False, repr=False)
class Let(Expr):
    name: str
    value: Expr
    body: Expr

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return inner - {self.name}


@dataclass(eq=False, repr=False)
class Each(Expr):
    """`body` for each item, gathered as `items`, joined as `lists`, or reduced by `sum`, `any` or `all`."""

    gather: str
    name: str
    items: Expr
    body: Expr

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return inner - {self.name}


@dataclass(eq=False, repr=False)
class Roll(Expr):
    """If `weighted`, `faces` is a list of pairs. Each suffix is a kind and a test, and has one of the `amounts`."""

    count: Expr
    faces: Expr
    weighted: bool
    suffixes: tuple[tuple[str, str | None], ...]
    amounts: tuple[Expr, ...]
    own = RANDOM | ROLLS


@dataclass(eq=False, repr=False)
class Draw(Expr):
    count: Expr
    deck: Expr
    own = RANDOM | ROLLS


@dataclass(eq=False, repr=False)
class Repeat(Expr):
    count: Expr
    body: Expr
    own = RANDOM


@dataclass(eq=False, repr=False)
class Pooled(Expr):
    members: tuple[Expr, ...]
    own = RANDOM


@dataclass(eq=False, repr=False)
class Recipe(Expr):
    """The argument for a `Dice` parameter: `body`, unrolled, with its variables as they stand."""

    body: Expr
    passes = ~RANDOM


@dataclass(eq=False, repr=False)
class Mention(Expr):
    """A new roll of a `Dice` parameter."""

    name: str
    own = RANDOM

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return frozenset([self.name])


@dataclass(eq=False, repr=False)
class Call(Expr):
    function: Function
    arguments: tuple[Expr, ...]

    def own_effects(self) -> int:
        return self.function.effects

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return inner.union(self.function.hidden)


@dataclass(eq=False, repr=False)
class Reference(Expr):
    """A function as a value. What it may do counts here, since a call through a variable cannot know."""

    function: Function

    def own_effects(self) -> int:
        return self.function.effects_as_value & ~RANDOM

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return frozenset(self.function.hidden_as_value)


@dataclass(eq=False, repr=False)
class CallValue(Expr):
    callee: Expr
    arguments: tuple[Expr, ...]
    names: tuple[str | None, ...]
    own = RANDOM


@dataclass(eq=False, repr=False)
class Given(Expr):
    condition: Expr
    value: Expr
    own = RANDOM | OBSERVES


@dataclass(eq=False, repr=False)
class Choose(Expr):
    options: Expr
    owner: int
    own = RANDOM | DECIDES


@dataclass(eq=False, repr=False)
class Played(Expr):
    game: Expr
    own = RANDOM | ROLLS
    passes = ~DECIDES


@dataclass(eq=False, repr=False)
class Query(Expr):
    """An experiment of its own on `subject`. Its top-level rolls come from the `model`, not from the caller."""

    kind: str
    subject: Expr
    settings: tuple[Expr, ...]
    model: Model
    own = ASKS
    passes = 0

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return frozenset(name for name in inner if not name.startswith(TOP))


def _summarised(expr: Expr) -> Expr:
    """With `free` and `effects` filled in. Recursing through the descriptors would use the C stack, which is short."""
    if "free" not in expr.__dict__:
        effects = 0
        for part in expr.parts:
            effects |= _summarised(part).effects
        expr.effects = effects & expr.passes | expr.own_effects()
        expr.free = expr.reads(frozenset().union(*[part.free for part in expr.parts]))
    return expr


def _read_once(expr: Expr) -> set[str]:
    direct = [node.name for node in expr.walk() if isinstance(node, Var)]
    inner = [node.shared for node in expr.walk() if not isinstance(node, Pooled) and node is not expr]
    return {name for name in direct if direct.count(name) == 1}.difference(*inner)


def is_op(expr: Expr, *names: str) -> bool:
    return isinstance(expr, Op) and expr.name in names


def is_chancy(expr: Expr) -> bool:
    """Whether it rolls, conditions or decides, or names a top-level roll."""
    return bool(expr.effects & CHANCY) or any(name.startswith(TOP) for name in expr.free)


def rebuilt(expr: Expr, change: Any) -> Expr:
    """The same form with `change` applied to each part."""

    def field(value: Any) -> Any:
        if isinstance(value, Expr):
            return change(value)
        return tuple([field(item) for item in value]) if type(value) is tuple else value

    return type(expr)(*[field(value) for value in expr.fields()]) if expr.parts else expr


def shown_name(name: str) -> str:
    """A variable as the person wrote it. Those of the engine's own making start with `#`, and give no text."""
    return name.removeprefix(TOP).partition("#")[0]
