"""These are the arithmetic operators. Each takes a short path for small whole numbers."""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce

from oddly.base import OddlyError, budget
from oddly.values import coercion, sets, sizes
from oddly.values.comparisons import outcome_order
from oddly.values.notation import brief, describe
from oddly.values.value import NUMBERS, AbstractValue, Map, Number, Set, Truth, Value, forced, kind, offer, tidy

SMALL = 1 << 256
# The operators that bounds and formulas have in Python too.
FIELD: dict[str, Callable[[Value, Value], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
JOINING = {
    "list": "Put the item in a list: `xs + [x]`.",
    "text": 'To put a value in text, write `f"AC {x}"` or `str(x)`.',
}
FOR_SETS = {"+": "Write `a | b` for the members of both.", "^": "Write `a.symmetric_difference(b)`."}
VERBS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "//": "divide", "%": "divide", "^": "raise"}


def add(a: Value, b: Value) -> Value:
    if type(a) is int and type(b) is int:
        return a + b
    if type(a) is tuple and type(b) is tuple:
        return sizes.joined(a, b)
    if type(a) is str and type(b) is str:
        sizes.need_length(len(a) + len(b), str)
        return a + b
    return _general("+", add, a, b)


def subtract(a: Value, b: Value) -> Value:
    return a - b if type(a) is int and type(b) is int else _general("-", subtract, a, b)


def multiply(a: Value, b: Value) -> Value:
    if type(a) is int and type(b) is int and -SMALL < a < SMALL and -SMALL < b < SMALL:
        return a * b
    for repeated, times in ((a, b), (b, a)):
        if type(repeated) in (tuple, str):
            count = max(coercion.whole(times, "The number of repeats"), 0) * bool(repeated)
            sizes.need_length(len(repeated) * count, type(repeated))
            return sizes.repeated(repeated, count) if type(repeated) is tuple else repeated * count
    return _general("*", multiply, a, b)


def divide(a: Value, b: Value) -> Value:
    return _general("/", divide, a, b)


def floor_divide(a: Value, b: Value) -> Value:
    return a // b if type(a) is int and type(b) is int and 0 < b < SMALL else _general("//", floor_divide, a, b)


def remainder(a: Value, b: Value) -> Value:
    return a % b if type(a) is int and type(b) is int and 0 < b < SMALL else _general("%", remainder, a, b)


def power(a: Value, b: Value) -> Value:
    return _general("^", power, a, b)


def polynomial_at(coefficients: Sequence[Value], x: Value) -> Value:
    """The constant comes first among the coefficients."""
    return reduce(lambda total, coefficient: add(multiply(total, x), coefficient), reversed(coefficients), 0)


def negative(a: Value) -> Value:
    return -a if type(a) is int else multiply(-1, a if isinstance(a, Map) else numeric(a, "What follows `-`"))


def positive(a: Value) -> Value:
    return numeric(a, "What follows `+`")


def numeric(value: Value, role: str) -> Value:
    """The value is checked to be a number, but an abstract number is given back without being forced."""
    return value if isinstance(value, AbstractValue) and value.kind == "number" else coercion.number(value, role)


def bits(number: Number) -> int:
    return 0 if isinstance(number, float) else max(number.numerator.bit_length(), number.denominator.bit_length())


def _general(name: str, again: Callable[[Value, Value], Value], a: Value, b: Value) -> Value:
    a, b = a.number if type(a) is Truth else a, b.number if type(b) is Truth else b
    if type(a) in NUMBERS and type(b) in NUMBERS:
        if b == 0 and name in ("/", "//", "%"):
            raise OddlyError(f"Cannot divide {brief(a)} by zero.")
        if name == "^":
            if type(b) is Fraction and b.denominator == 2:
                root = f"sqrt({brief(a)})" + ("" if b.numerator == 1 else f" ^ {brief(b.numerator)}")
                raise OddlyError(f"An exponent must be a whole number, not {describe(b)}.", f"Write `{root}`.")
            return _power(a, coercion.whole(b, "An exponent"))
        return _infinite(name, a, b) if float in (type(a), type(b)) else _finite(name, a, b)
    if type(a) is Set and type(b) is Set and name == "-":
        return sets.difference(a, b)
    if (isinstance(a, Map) or isinstance(b, Map)) and (result := _key_by_key(name, again, a, b)) is not None:
        return result
    if isinstance(a, AbstractValue) or isinstance(b, AbstractValue):
        if (result := offer(name, a, b)) is not NotImplemented:
            return result
        # An endless number is not listed only to find that it cannot be added to text.
        if name == "*" or "number" not in (kinds := {kind(a), kind(b)}) or kinds <= {"number", "truth", "function"}:
            return again(forced(a), forced(b))
    hint = next((hint for word, hint in JOINING.items() if name == "+" and word in (kind(a), kind(b))), None)
    hint = FOR_SETS.get(name) if Set in (type(a), type(b)) else hint
    raise OddlyError(f"Cannot {VERBS[name]} with `{name}`: here are {describe(a)} and {describe(b)}.", hint)


def _key_by_key(name: str, again: Callable[[Value, Value], Value], a: Value, b: Value) -> Map | None:
    """Maps of numbers add and subtract, and 0 is the empty one. They scale by a number."""
    if name in ("+", "-"):
        a, b = (Map() if type(x) is int and x == 0 else x for x in (a, b))
        if isinstance(a, Map) and isinstance(b, Map):
            keys = keys_of_sum(tuple(a), tuple(b))
            return Map((key, again(_amount(a, key), _amount(b, key))) for key in keys)
    elif name == "*" and kind(a) in ("number", "truth"):
        return Map((key, again(a, _amount(b, key))) for key in b)
    elif name in ("*", "/", "//") and kind(b) in ("number", "truth"):
        return Map((key, again(_amount(a, key), b)) for key in a)
    return None


def keys_of_sum(a: tuple[Value, ...], b: tuple[Value, ...]) -> tuple[Value, ...]:
    """The keys of a sum of two maps are sorted if the maps differ in them, so that the order of adding is moot."""
    return a or b if a == b or not (a and b) else tuple(sorted({*a, *b}, key=outcome_order))


def _amount(amounts: Map, key: Value) -> Value:
    if type(x := amounts.get(key, 0)) is not int and kind(x) not in ("number", "truth"):
        raise OddlyError(f"Only maps of numbers can be added or scaled, and {brief(key)} holds {describe(x)}.")
    return x


FINITE = FIELD | {"/": lambda a, b: Fraction(a) / b, "//": operator.floordiv, "%": operator.mod}


def _finite(name: str, a: Number, b: Number) -> Value:
    if (size := bits(a) + bits(b)) < 10_000:
        return tidy(FINITE[name](a, b))
    budget().tick()
    divides = name in ("/", "//", "%") or Fraction in (type(a), type(b))
    budget().need_seconds(size * size * 3e-13 if divides else 0, "This arithmetic")
    result = tidy(FINITE[name](a, b))
    budget().need_bits(bits(result), "This number")
    return result


def _infinite(name: str, a: Number, b: Number) -> Value:
    if name == "/" and type(a) is not float:
        return 0
    if name in FIELD:
        # Only the sign of a finite operand matters, and a large one would not fit a float.
        x, y = (side if type(side) is float else float((side > 0) - (side < 0)) for side in (a, b))
        result = FIELD[name](x, y)
        if not math.isnan(result):
            return result
    raise OddlyError(f"`{brief(a)} {name} {brief(b)}` has no value.")


def _power(base: Number, exponent: int) -> Value:
    if base == 0 and exponent < 0:
        raise OddlyError("A negative power of 0 divides by zero.")
    if isinstance(base, float):
        return int(exponent == 0) if exponent <= 0 else base if exponent % 2 else math.inf
    if base in (0, 1, -1):
        return base ** (2 - exponent % 2) if exponent else 1
    largest = max(abs(base.numerator), base.denominator)
    size = int(math.log2(largest) * 1024) * abs(exponent) // 1024
    budget().need_bits(size, "This power")
    budget().need_seconds(size**1.585 * 2e-11, "This power")
    return tidy(Fraction(base) ** exponent)


def floor(x: Value) -> Value:
    return x if type(x) is int else _rounded("floor", math.floor, x)


def ceil(x: Value) -> Value:
    return x if type(x) is int else _rounded("ceil", math.ceil, x)


def round_(x: Value, places: Value = 0) -> Value:
    scale = power(10, coercion.whole(places, "The number of places"))

    def away_from_zero(y: Fraction) -> int:
        return int(abs(y) + Fraction(1, 2)) * (1 if y >= 0 else -1)

    return divide(_rounded("round", away_from_zero, multiply(numeric(x, "What is rounded"), scale)), scale)


def _rounded(name: str, rule: Callable[[Fraction], int], x: Value) -> Value:
    """The `rule` never decreases, so a number that is known only between two ends is rounded if they agree."""
    if isinstance(x, AbstractValue) and (result := x.rounded(rule)) is not NotImplemented:
        return result
    checked = coercion.number(x, f"The argument of `{name}`")
    return checked if isinstance(checked, float) else rule(Fraction(checked))
