"""The core forms are the few kinds of expression that the engine has to know, with every name resolved."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from oddly.base import derived
from oddly.ir.graph import Chooser, Function
from oddly.ir.model import Model
from oddly.ir.nodes import ASKS, DEALS, DECIDES, OBSERVES, RANDOM, ROLLS, TOP, Const, Expr, Var, fresh
from oddly.values.operations import OPERATIONS, Operation
from oddly.values.suffixes import Cut, Explosion, Suffix
from oddly.values.value import FALSE, TRUE, Value

# What a comprehension starts from, and so what an item that is filtered out adds to it.
IDENTITIES: dict[str, Value] = {"items": (), "lists": (), "sum": 0, "any": FALSE, "all": TRUE}


@dataclass(eq=False, repr=False)
class Op(Expr):
    """An `Op` applies a row of the table of operations to its operands. It is `sure` if it cannot fail where it
    was put, as when a loop takes the next item of its list.
    """

    name: str
    operands: tuple[Expr, ...]
    sure: bool = False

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
    """The `body` is evaluated for each item, and gathered as `items`, joined as `lists`, or by `sum`, `any` or
    `all`.
    """

    gather: str
    name: str
    items: Expr
    body: Expr

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return inner - {self.name}


@dataclass(eq=False, repr=False)
class Roll(Expr):
    """A roll is a dice term. If it is `weighted`, `faces` is a list of pairs. Each suffix has one of the `amounts`."""

    count: Expr
    faces: Expr
    weighted: bool
    suffixes: tuple[Suffix, ...]
    amounts: tuple[Expr, ...]
    own = RANDOM | ROLLS

    @property
    def explodes(self) -> bool:
        return Explosion in map(type, self.suffixes)

    @property
    def compounds(self) -> bool:
        return any(isinstance(suffix, Explosion) and suffix.compounds for suffix in self.suffixes)

    @property
    def keeps_all(self) -> bool:
        return Cut not in map(type, self.suffixes)

    @property
    def only_rerolls(self) -> bool:
        return self.keeps_all and not self.explodes

    def modifiers(self, amounts: Iterable[Value]) -> list[tuple[Suffix, Value]]:
        """The result pairs each suffix with the value of its amount."""
        return list(zip(self.suffixes, amounts))


@dataclass(eq=False, repr=False)
class Draw(Expr):
    """A draw takes `count` cards from a deck without replacement, and lists them highest first."""

    count: Expr
    deck: Expr
    own = RANDOM | ROLLS


@dataclass(eq=False, repr=False)
class Deal(Expr):
    """A deal takes `count` cards from a deck without replacement, and lists them in the order dealt.

    It is a `whole` shuffle if the program did not say how many cards it wants.
    """

    count: Expr
    deck: Expr
    whole: bool = False
    own = RANDOM | ROLLS | DEALS


@dataclass(eq=False, repr=False)
class FaceDown(Expr):
    """A pass marks a list of rolls as face down if the program reads it one item at a time."""

    rolls: Expr
    own = DEALS


@dataclass(eq=False, repr=False)
class Repeat(Expr):
    """The `body` is rolled afresh `count` times, and the results make a list in that order.

    If they count `as_dice`, then `pool` sees them through their sum, as it sees the dice of a dice term.
    """

    count: Expr
    body: Expr
    as_dice: bool = False
    own = RANDOM


@dataclass(eq=False, repr=False)
class Pooled(Expr):
    """A pool lists the separate dice of its `members`, highest first. It looks inside any member that is a dice
    term.
    """

    members: tuple[Expr, ...]
    own = RANDOM


@dataclass(eq=False, repr=False)
class Recipe(Expr):
    """A recipe is the argument for a `Dice` parameter: its `body` is not rolled, but its variables are captured."""

    body: Expr
    passes = ~RANDOM


@dataclass(eq=False, repr=False)
class Mention(Expr):
    """Each mention of a `Dice` parameter is a new roll of it."""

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
    """A reference is a function as a value. Its effects count here, since a call of a variable cannot know them."""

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
    """The `value` is evaluated in the runs in which the `condition` holds, and the other runs are discarded."""

    condition: Expr
    value: Expr
    own = RANDOM | OBSERVES


@dataclass(eq=False, repr=False)
class Choose(Expr):
    """The `chooser` takes one of the `options`. A paired decision also has a `second` list."""

    options: Expr
    chooser: Chooser
    second: Expr | None = None
    own = RANDOM | DECIDES


@dataclass(eq=False, repr=False)
class Played(Expr):
    """This is the outcome of a `game` under best play, so that its decisions do not count as effects outside it."""

    game: Expr
    own = RANDOM | ROLLS
    passes = ~DECIDES


@dataclass(eq=False, repr=False)
class LongRun(Expr):
    """This is the state at a random time in the endless chain that `step` makes from `start`."""

    step: Expr
    start: Expr
    own = RANDOM | ROLLS


@dataclass(eq=False, repr=False)
class Query(Expr):
    """A query is an experiment of its own on `subject`. Its top-level rolls come from the `model`, not the caller."""

    kind: str
    subject: Expr
    settings: tuple[Expr, ...]
    model: Model
    names: object = None  # for a query that prints its working: the `Names` of the top level where it stands
    own = ASKS
    passes = 0

    def reads(self, inner: frozenset[str]) -> frozenset[str]:
        return frozenset(name for name in inner if not name.startswith(TOP))


def _read_once(expr: Expr) -> set[str]:
    direct = [node.name for node in expr.walk() if isinstance(node, Var)]
    inner = [shared(node) for node in expr.walk() if not isinstance(node, Pooled) and node is not expr]
    return {name for name in direct if direct.count(name) == 1}.difference(*inner)


def is_op(expr: Expr, *names: str) -> bool:
    return isinstance(expr, Op) and expr.name in names


def op(name: str, *operands: Expr | int | None) -> Op:
    """The result is an `Op` with the span of its first operand that is an expression. Other operands become
    constants.
    """
    span = next(operand.span for operand in operands if isinstance(operand, Expr))
    return Op(span, name, tuple(x if isinstance(x, Expr) else Const(span, x) for x in operands))


def once(value: Expr, use: Callable[[Expr], Expr]) -> Expr:
    """The value is bound for `use`, which may mention it several times, so that it is rolled only once."""
    if isinstance(value, Const | Var):
        return use(value)
    body = use(Var(value.span, name := fresh()))
    return Let(body.span, name, value, body)


def as_dice(expr: Expr) -> Expr:
    """The result is the list of rolls that a term such as `4 red` adds up, or else the expression itself."""
    return rolls if is_op(expr, "sum") and isinstance(rolls := expr.parts[0], Repeat) and rolls.as_dice else expr


def is_var(expr: Expr, name: str) -> bool:
    return isinstance(expr, Var) and expr.name == name and not expr.unsure


def same(a: Expr, b: Expr, bound: frozenset[tuple[str, str]] = frozenset()) -> bool:
    """Two expressions in one instruction are the same if they are certain to have one value. `bound` pairs the
    variables that they bind in the same places.
    """
    match a, b:
        case Var(name=mine), Var(name=other):
            return (mine, other) in bound or (mine == other and not any(mine in pair for pair in bound))
        case Const(value=mine), Const(value=other):
            return bool(mine == other)
        case Op(name=mine), Op(name=other):
            is_alike = mine == other and len(a.parts) == len(b.parts)
        case Call(function=mine), Call(function=other):
            is_alike = mine is other and not a.own_effects()
        case If(), If():
            is_alike = True
        case (Let() | Each()) as mine, (Let() | Each()) as other:
            is_alike = getattr(mine, "gather", "") == getattr(other, "gather", "")
            inner = bound | {(mine.name, other.name)}
            return is_alike and same(a.parts[0], b.parts[0], bound) and same(mine.body, other.body, inner)
        case _:
            return False
    return is_alike and all(same(mine, other, bound) for mine, other in zip(a.parts, b.parts))


@derived
def shared(expr: Expr) -> frozenset[str]:
    """The shared variables are those of which several parts must see one roll. Others can be rolled where read."""
    match expr:
        case Var():
            return frozenset()
        case If(condition=condition, then=then, otherwise=otherwise):
            return condition.free & (then.free | otherwise.free)
        case Each(body=body) | Repeat(body=body):
            return body.free & expr.free
        case Pooled() | Op(name="tally"):  # these look inside their parts
            return expr.free - _read_once(expr)
        case Op() | Let() | Roll() | Draw() | Given() | Call():
            seen = twice = expr.reads(frozenset())
            for part in expr.parts:
                seen, twice = seen | part.free, twice | seen & part.free
            return twice & expr.free
    return expr.free


def keys_read(expr: Expr, name: str) -> set[Value] | None:
    """The result has the text keys that are looked up in a variable, or is `None` if it is read in another way."""
    match expr:
        case Op(name="item" | "get", operands=(Var(name=read), Const(value=str(key)), *rest)) if read == name:
            return None if any(name in part.free for part in rest) else {key}
    keys = [keys_read(part, name) for part in expr.parts if name in part.free]
    return None if name in expr.reads(frozenset()) or None in keys else set().union(*filter(None, keys))


def has_one_entry_each(expr: Expr) -> bool:
    """This says whether the expression makes a map with one entry for each of some `unique` items, as its key."""
    match expr:
        case Op(name="map of pairs", operands=(Each(gather="items", name=name, items=items, body=entry),)):
            return is_op(items, "unique") and is_op(entry, "list") and is_var(entry.parts[0], name)
    return False


def goes_by_place(expr: Expr) -> bool:
    return is_op(expr, "index", "item", "enumerate", "zip")


def summands(expr: Expr, sign: int = 1) -> Iterator[tuple[int, Expr]]:
    """The summands of an expression are the terms of the sum that it is, each with its sign."""
    if isinstance(expr, Op) and expr.operation.signs:
        for own, operand in zip(expr.operation.signs, expr.operands):
            yield from summands(operand, sign * own)
    else:
        yield sign, expr
