"""This module says what a value is.

Numbers are `int`, `Fraction` (never a whole one) and the two infinite floats; lists are tuples. Truth values have a
class of their own, so that `==` and `hash` on values mean "indistinguishable": states and memo keys then tell `true`
from 1 at any depth. The language's own, looser, equality is in `comparisons.py`.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from fractions import Fraction
from functools import singledispatch
from typing import Any, TypeAlias

from oddly.base import OddlyError, cached
from oddly.base.numerals import lowest_terms

# The language is dynamically typed: operations check kinds themselves, to name the mistake.
Value: TypeAlias = Any
Number: TypeAlias = int | Fraction | float


class Truth:
    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        self.number = number

    def __repr__(self) -> str:
        return "true" if self.number else "false"

    def __reduce__(self) -> str:
        return "TRUE" if self.number else "FALSE"


FALSE, TRUE = TRUTHS = Truth(0), Truth(1)
NUMBERS = frozenset([int, Fraction, float])
ATOMS = NUMBERS | {Truth, str, type(None)}
OWN_KEYS = ATOMS - {Truth}  # each is its own `identity`


class AbstractValue:
    """An abstract value stands for more than plain data, such as bounds, a formula, or dice not yet looked at.

    An operation first tries the method for it here. Where that gives `NotImplemented`, it asks for the plain value with
    `force`. Of two abstract operands, the one with the higher `rank` is asked.
    """

    __slots__ = ()
    kind = "number"
    rank = 0
    adds_up = False  # whether it is a finite number that can be a term of an exact sum
    has_moments = False  # whether it and its powers have a `mean`, though it cannot be a term of such a sum
    symbolic = False  # whether it is a formula

    @property
    def is_whole(self) -> bool:
        """This is true if the value is certain to be a whole number."""
        return False

    def operate(self, name: str, a: Value, b: Value) -> Value:
        """This applies an arithmetic operator or a comparison to `a` and `b`, one of which is this value."""
        return NotImplemented

    def rounded(self, rule: Callable[[Fraction], int]) -> Value:
        """This rounds the number by a `rule` that never decreases."""
        return NotImplemented

    def absolute(self) -> Value:
        return NotImplemented

    def square_root(self) -> Value:
        return NotImplemented

    def exp(self) -> Value:
        return NotImplemented

    def enclosed(self) -> Value:
        """The result is narrow bounds on the number, for where it meets others that are only known so."""
        return self.force()

    def as_list(self, name: str, *arguments: Value) -> Value:
        """This does the operation on lists that has this name, such as `len` or `item`."""
        return NotImplemented

    def applied(self, function: Callable[..., Value], before: Value, after: Value) -> Value:
        """This calls `function` with the value between other arguments, if it need not be forced for that."""
        return NotImplemented

    def mean(self) -> Value:
        """The result is the value's mean over the rolls in it that have not been looked at."""
        return self

    def force(self) -> Value:
        """The result is the plain value. Finding it may raise a `Split`, to have a lazy roll looked at."""
        raise OddlyError(f"A {self.kind} cannot be used as a value here.")

    def listed_out(self) -> Value:
        """For a result, lazy dice and cards are forced, but bounds and formulas stay as they are."""
        return self.force() if self.kind in ("list", "text", "truth") else self

    def inner(self) -> Iterable[Value]:
        """The result has the values that this one holds."""
        return ()

    def sort_key(self) -> tuple[Any, ...]:
        """The key says where this value is listed among outcomes."""
        return 6, self.show()

    def show(self) -> str:
        return f"<{self.kind}>"


class Unset(AbstractValue):
    """A variable holds `UNSET` until it has been given a value."""

    kind = "variable with no value"


UNSET = Unset()


class Map:
    """A map keeps its pairs in the order they were added. As in Python, `true` and 1 are the same key.

    One that `dist` made `is_distribution`. That only decides how it is shown, so the language's `==` ignores it.
    """

    __slots__ = ("_hash", "is_distribution", "pairs", "size")

    def __init__(self, pairs: Iterable[tuple[Value, Value]] = (), is_distribution: bool = False) -> None:
        self.is_distribution = is_distribution
        self.pairs: dict[Value, tuple[Value, Value]] = {}
        self._hash: int | None = None
        self.size: Any = None  # once `sizes` has measured it
        for key, value in pairs:
            if type(key) is str or (type(key) is int and key not in self.pairs):
                self.pairs[key] = key, value
            else:
                self.put(key, value)

    def put(self, key: Value, value: Value) -> None:
        """This changes the map in place, so it is only for one that nothing else holds."""
        key = key if type(key) in ATOMS else plain(key)
        slot = identity(key)
        self.pairs[slot] = (self.pairs.get(slot, (key,))[0], value)

    def copy(self) -> "Map":
        copy = Map()
        copy.pairs = self.pairs.copy()
        return copy

    def having(self, key: Value, value: Value) -> "Map":
        """The result is a copy of the map with this one item set."""
        (copy := self.copy()).put(key, value)
        return copy

    def get(self, key: Value, default: Value = None) -> Value:
        pair = self.pairs.get(key if type(key) in (int, str) else identity(key))
        return default if pair is None else pair[1]

    def items(self) -> tuple[tuple[Value, Value], ...]:
        return tuple(self.pairs.values())

    def values(self) -> tuple[Value, ...]:
        return tuple([value for _, value in self.pairs.values()])

    def __contains__(self, key: Value) -> bool:
        return identity(key) in self.pairs

    def __iter__(self) -> Iterator[Value]:
        return iter([key for key, _ in self.pairs.values()])

    def __len__(self) -> int:
        return len(self.pairs)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Map) and self.items() == other.items() and self.is_distribution == other.is_distribution
        )

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(self.items())
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.items(), self.is_distribution)

    def __repr__(self) -> str:
        return f"Map({self.items()!r})"


class Set:
    """A set holds plain `members`, no two of them equal, in the order of `face_order`."""

    def __init__(self, members: tuple[Value, ...]) -> None:
        self.members = members

    @cached
    def keys(self) -> frozenset[Value]:
        """These are the identities of the members."""
        return frozenset(map(identity, self.members))

    def __iter__(self) -> Iterator[Value]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def __eq__(self, other: object) -> bool:
        return type(other) is Set and self.members == other.members

    def __hash__(self) -> int:
        return hash(self.members)

    def __repr__(self) -> str:
        return f"Set({self.members!r})"


def plain(value: Value) -> Value:
    """Every abstract value inside this one is forced, as it must be in a key."""
    if type(value) is tuple and ATOMS.issuperset(map(type, value)):
        return value
    if isinstance(value, AbstractValue) and value.kind != "function":
        value = value.force()
    if type(value) is Map:
        return Map((key, plain(item)) for key, item in value.items())
    return tuple(map(plain, value)) if type(value) is tuple else value


def identity(value: Value) -> Value:
    """The identity is a key that is the same for all the values that the language calls equal."""
    if type(value) is Truth:
        return value.number
    if type(value) is tuple:
        return value if OWN_KEYS.issuperset(map(type, value)) else tuple(map(identity, value))
    if isinstance(value, Map):
        return frozenset((identity(key), identity(item)) for key, item in value.items())
    if isinstance(value, AbstractValue) and value.kind != "function":
        return identity(value.force())
    return (Set, value.keys) if type(value) is Set else value


def written_out(x: Value) -> Value:
    """The result is the value with every lazy list and card in it looked at, at any depth."""
    if isinstance(x, AbstractValue):
        x = x.listed_out()
    if type(x) is tuple:
        return x if ATOMS.issuperset(map(type, x)) else tuple(map(written_out, x))
    return Map((key, written_out(item)) for key, item in x.items()) if type(x) is Map else x


def forced(value: Value) -> Value:
    return value.force() if isinstance(value, AbstractValue) else value


def offer(name: str, a: Value, b: Value) -> Value:
    """An operator is offered to its abstract operand, which gives the result or `NotImplemented`."""
    first = isinstance(a, AbstractValue) and not (isinstance(b, AbstractValue) and b.rank > a.rank)
    return (a if first else b).operate(name, a, b)


def as_number(value: Value) -> Value:
    """A truth value becomes 1 or 0, and anything else stays as it is."""
    return value.number if type(value) is Truth else value


def is_symbolic(value: Value) -> bool:
    return isinstance(value, AbstractValue) and value.symbolic


def is_whole(value: Value) -> bool:
    """The value is a whole number that arithmetic can use as it is. A card is not, as it must be looked at first."""
    return type(value) is int or (isinstance(value, AbstractValue) and value.adds_up and value.is_whole)


def is_whole_formula(value: Value) -> bool:
    return is_symbolic(value) and value.is_whole


def abstract_values_in(values: Iterable[Value]) -> Iterator[AbstractValue]:
    """The result has every abstract value that is in these values, at any depth."""
    for value in values:
        if type(value) is tuple:
            if not ATOMS.issuperset(map(type, value)):
                yield from abstract_values_in(value)
        elif isinstance(value, Map):
            yield from abstract_values_in(value.values())
        elif isinstance(value, AbstractValue):
            yield value
            yield from abstract_values_in(value.inner())


def kind(value: Value) -> str:
    if type(value) in NUMBERS:
        return "number"
    if isinstance(value, AbstractValue):
        return value.kind
    return {type(None): "nothing", Truth: "truth", str: "text", tuple: "list", Set: "set"}.get(type(value), "map")


@singledispatch
def assume_nonzero(divisor: Value) -> None:
    """Where a divisor is a formula, the answer only holds if it is not 0. Nothing need be assumed of a number."""


def tidy(number: Value) -> Value:
    """A fraction that is whole becomes an `int`."""
    return number.numerator if type(number) is Fraction and number.denominator == 1 else number


def common_step(numbers: Collection[int | Fraction]) -> Fraction:
    """The step is the largest fraction of which each number is a whole multiple, or 1 if they are all 0."""
    return Fraction(math.gcd(*(x.numerator for x in numbers)) or 1, math.lcm(*(x.denominator for x in numbers)))


def ratio(top: Any, bottom: Any) -> Value:
    """The result is the quotient of two weights, which are whole numbers unless they are formulas or bounds."""
    return tidy(lowest_terms(top, bottom) if type(top) is int and type(bottom) is int else top / bottom)


def added_up(chances: Collection[Any]) -> Any:
    """Fractions are added over a growing denominator, and put in lowest terms only once."""
    if len(chances) < 3 or not {int, Fraction}.issuperset(map(type, chances)):
        return sum(chances)
    top, bottom = 0, 1
    for chance in chances:
        common = math.gcd(bottom, chance.denominator)
        scale = chance.denominator // common
        top, bottom = top * scale + chance.numerator * (bottom // common), bottom * scale
    return lowest_terms(top, bottom)
