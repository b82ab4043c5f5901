"""Square roots, roots of polynomials, powers of e, and all that `+ - * /` make of them, are held exactly.

Such a number is a quotient of two sums of terms `factor * sqrt(square) * e^exponent`. The square is whole and the
exponent is a fraction. The factor is a fraction too, unless a root of a higher degree is involved: then it is a number
of that root's field, which takes in the square roots as well.

Two square roots are *alike* if their quotient is a fraction. Unlike ones are linearly independent over the fractions
(Besicovitch, 1940), and different powers of e are so over all roots (Lindemann and Weierstrass, 1885). So once like
terms are gathered, a sum is 0 only if none is left, and otherwise narrow enough bounds show its sign.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, partialmethod, reduce
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from oddly.base import TRY_DIGITS, NotExact, OddlyError, Unmet, budget, cached, write_decimal, write_fraction
from oddly.base.context import DIGITS
from oddly.base.numerals import from_flint
from oddly.values import coercion
from oddly.values.arithmetic import FIELD, bits, multiply, numeric
from oddly.values.bounds import Enclosure, between, ends, precision
from oddly.values.comparisons import RELATIONS, beside_infinity, less
from oddly.values.notation import brief
from oddly.values.value import TRUTHS, AbstractValue, Value, offer, tidy

if TYPE_CHECKING:
    from oddly.values.number_fields import FieldNumber
    from oddly.values.power_ratios import PowerRatio

BITS_BESIDE_BOUNDS = 400
LARGEST_FACTOR = 200  # whose square is taken out from under a root
FEWEST_PLACES = 6
FEW_TERMS = 3
Key: TypeAlias = tuple[int, int | Fraction]  # a square and an exponent
Terms: TypeAlias = dict[Key, Any]  # each with its factor
PLAIN: Key = 1, 0
ONE: Terms = {PLAIN: Fraction(1)}


def sqrt(x: Value) -> Value:
    x = numeric(x, "The argument of `sqrt`")
    if less(x, 0):
        raise Unmet(f"A negative number has no square root, and this is {brief(x)}.")
    return square_root(x)


def square_root(x: Value) -> Value:
    """The root is taken of a number that is known not to be negative."""
    if type(x) is float:
        return x
    if isinstance(x, Enclosure):
        places = 16 + int(1 / (x.high - x.low)).bit_length()
        return between(_root_bounds(max(x.low, Fraction(0)), places).low, _root_bounds(x.high, places).high)
    if isinstance(x, AbstractValue):
        return square_root(x.force()) if (root := x.square_root()) is NotImplemented else root
    square, scale = x.numerator * x.denominator, Fraction(1, x.denominator)
    budget().need_seconds(square.bit_length() ** 2 * 1e-12, "This square root")
    for factor in range(2, min(math.isqrt(square), LARGEST_FACTOR) + 1):
        while square % (factor * factor) == 0:
            taken = factor
            while square % taken**4 == 0:  # the chances of many dice have it thousands of times
                taken *= taken
            square, scale = square // taken**2, scale * taken
    return _quotient(_gathered([((square, 0), scale)])) if square else 0


def exp(x: Value) -> Value:
    x = numeric(x, "The argument of `exp`")
    if isinstance(x, Enclosure):
        places = _bits_beside_bounds()
        return between(_exp_bounds(x.low, places).low, _exp_bounds(x.high, places).high)
    if isinstance(x, AbstractValue):
        return exp(coercion.number(x, "The argument of `exp`")) if (raised := x.exp()) is NotImplemented else raised
    if type(x) is float:
        return max(x, 0)
    budget().need_bits(2 * abs(int(x)), "This power of e")
    return _quotient({(1, x): Fraction(1)})


def of_field(x: FieldNumber | Fraction) -> Value:
    """A number of a field becomes a value. In a field of degree 2, it is written with a square root."""
    number = _quotient(_gathered([(PLAIN, x)]))
    return number if isinstance(x, Fraction) or x.modulus.degree() > 2 else number.simplest()


def enclosed(x: Value) -> Value:
    """An irrational number gives way to narrow bounds. Any other number stays as it is."""
    return x.enclosed() if isinstance(x, Irrational) else x


def roughly(x: Value) -> Value:
    """This is `enclosed` for a chance that many others will be multiplied by, whose bounds had better be short."""
    return x.bounds((precision() or BITS_BESIDE_BOUNDS) + 32) if isinstance(x, Irrational) else x


def proven_digits(x: Value, places: int | None = None) -> str:
    """A number is written to at least so many `places`, and is right to within 1 in the last."""
    places = max(places or 0, places_for(x))
    size = int(abs(ends(x.bounds(8) if isinstance(x, Irrational) else x)[0])).bit_length()
    return "~" + write_decimal(x.bounds(4 * places + size + 32).low if isinstance(x, Irrational) else x, places)


def places_for(x: Value) -> int:
    """A number is written to as many places as were asked for, or to more if it would show few figures."""
    size = abs(ends(x.bounds(8) if isinstance(x, Irrational) else x)[0]) or 1
    zeros = next(n for n in itertools.count() if size * 10 ** (n + 2) >= 1)
    return max(DIGITS.get() or 0, FEWEST_PLACES + zeros)


class Irrational(AbstractValue):
    """An irrational number is `top / bottom`. It has Python's operators, so that it can be a weight.

    One that `is_long` has so many powers of e that it is quicker to work with as FLINT's `ratio`. If it was made from
    that, its terms are written out only when something needs them.
    """

    rank = 3

    def __init__(self, top: Terms, bottom: Terms) -> None:
        self.terms = top, bottom
        self.is_long = len(top) + len(bottom) > FEW_TERMS and any(e for x in (top, bottom) for _, e in x)

    @staticmethod
    def of(ratio: PowerRatio) -> Value:
        if not ratio.degree:
            return _quotient(*_terms_of(ratio))
        number = Irrational.__new__(Irrational)
        number.ratio, number.is_long = ratio, True
        return number

    @cached
    def ratio(self) -> Any:
        return _as_ratio(self.top, self.bottom)

    @cached
    def terms(self) -> tuple[Terms, Terms]:
        top, bottom = _terms_of(self.ratio)
        return top, bottom if len(bottom) > 1 else ONE

    @property
    def top(self) -> Terms:
        return self.terms[0]

    @property
    def bottom(self) -> Terms:
        return self.terms[1]

    @cached
    def _bounds(self) -> dict[int, Enclosure]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _quotient, self.terms

    @cached
    def form(self) -> tuple[frozenset[Any], ...]:
        """A square root is squared with its factor and keeps its sign, which gives one form however it was written."""
        return tuple(
            frozenset((e, f * abs(f) * square if type(f) is Fraction else f) for (square, e), f in terms.items())
            for terms in self.terms
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Irrational) and self.form == other.form

    def __hash__(self) -> int:
        return hash(self.form)

    def relates(self, name: str, other: Any) -> bool:
        return bool(RELATIONS[name](0, other) if type(other) is float else RELATIONS[name](_order(self, other), 0))

    __lt__, __le__ = partialmethod(relates, "<"), partialmethod(relates, "<=")
    __gt__, __ge__ = partialmethod(relates, ">"), partialmethod(relates, ">=")

    def __float__(self) -> float:
        return float(self.bounds(64))

    def combined(self, other: Any, *, is_sum: bool) -> Any:
        if isinstance(other, int | Fraction):
            if other == 0:
                return self if is_sum else 0
            other = Irrational({PLAIN: Fraction(other)}, ONE)  # only for as long as this takes
        if not isinstance(other, Irrational):
            return NotImplemented
        is_long = (self.is_long or other.is_long) and self.ratio and other.ratio
        if is_long and (ratio := self.ratio.combined(other.ratio, is_sum=is_sum)):
            return Irrational.of(ratio)
        a, b, c, d = *self.terms, *other.terms
        if not is_sum:
            return _quotient(_product(a, c), _product(b, d))
        if b is d or b == d:
            return _quotient(_gathered(c.items(), a), b)
        return _quotient(_gathered(_product(c, b).items(), _product(a, d)), _product(b, d))

    def __add__(self, other: Any) -> Any:
        return other if type(other) is float else self.combined(other, is_sum=True)

    def __mul__(self, other: Any) -> Any:
        return other * _order(self, 0) if type(other) is float else self.combined(other, is_sum=False)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + other * -1

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        if other == 0:
            raise OddlyError(f"Cannot divide {brief(self)} by zero.")
        return 0 if type(other) is float else self * (Fraction(1) / other)

    def __rtruediv__(self, other: Any) -> Any:
        if self.is_long and (ratio := self.ratio):
            return Irrational.of(ratio._replace(top=ratio.bottom, bottom=ratio.top)) * other
        return _quotient(self.bottom, self.top) * other

    def __pow__(self, exponent: int) -> Any:
        result: Value = 1
        for bit in bin(abs(exponent))[2:]:
            result = multiply(multiply(result, result), self if bit == "1" else 1)
        return result if exponent >= 0 else Fraction(1) / result

    def __abs__(self) -> Any:
        return self * _order(self, 0)

    def bounds(self, places: int) -> Enclosure:
        """The bounds have the number's own sign, and are good to so many binary `places` from its first figure."""
        work = places + 16
        while places not in self._bounds:
            budget().tick()
            top, bottom = (sum(_term_bounds(*term, work) for term in x.items()) for x in self.terms)
            if not ends(bottom)[0] <= 0 <= ends(bottom)[1]:
                low, high = ends(top / bottom)
                if (high - low) * (2 << places) < min(abs(low), abs(high)):
                    self._bounds[places] = _short(low, high, places)
            work *= 2
        return self._bounds[places]

    def enclosed(self) -> Enclosure:
        return self.bounds(_bits_beside_bounds())

    def operate(self, name: str, *operands: Value) -> Value:
        if any(isinstance(x, Enclosure) for x in operands):
            return offer(name, *map(enclosed, operands))
        a, b = operands
        if float in map(type, operands) and name not in FIELD:
            return beside_infinity(name, a, b)
        if not all(isinstance(x, int | Fraction | float | Irrational) for x in operands):
            return NotImplemented
        if name in RELATIONS:
            return TRUTHS[RELATIONS[name](_order(a, b), 0)]
        if name == "^" and type(b) is int:
            return a**b
        result = FIELD[name](a, b) if name in FIELD else NotImplemented
        if isinstance(result, Irrational) and "terms" in vars(result):  # a ratio has been sized already
            budget().need_bits(max(bits(x) for x in (0, *result.top.values()) if type(x) in (int, Fraction)), "This")
        return result

    def rounded(self, rule: Callable[[Fraction], int]) -> Value:
        places = 64
        while rule((within := self.bounds(places)).low) != rule(within.high):
            places *= 2
        return rule(within.low)

    def square_root(self) -> Value:
        return square_root(self.in_bounds(f"The square root of {brief(self)}"))

    def exp(self) -> Value:
        return exp(self.in_bounds(f"The power of e for {brief(self)}"))

    def in_bounds(self, what: str) -> Enclosure:
        if precision() is None:
            raise NotExact(f"{what} has no exact form here.", TRY_DIGITS)
        return self.enclosed()

    def simplest(self) -> Value:
        """A number of a larger field is written with a square root if one will do."""
        factor = self.top.get(PLAIN)
        if len(self.top) + len(self.bottom) > 2 or factor is None or not (quadratic := factor.quadratic()):
            return self
        half, constant = quadratic[0] / 2, quadratic[1]
        return half + square_root(half * half + constant) * _order(self, half)

    def force(self) -> NoReturn:
        hint = "Irrational numbers can be added, multiplied, divided, compared and rounded. Round this one first."
        raise OddlyError(f"{brief(self)} is not a fraction, and one is needed here.", hint)

    def sort_key(self) -> tuple[int, Fraction]:
        return 2, self.bounds(BITS_BESIDE_BOUNDS).low

    @property
    def has_formula(self) -> bool:
        """A number has a formula unless it involves a root of a higher degree than 2."""
        return all(type(factor) is Fraction for terms in self.terms for factor in terms.values())

    def show(self) -> str:
        if not self.has_formula:
            return proven_digits(self)
        factors = [*self.top.values(), *self.bottom.values()]
        scale = 1 if self.bottom is ONE else math.lcm(*(factor.denominator for factor in factors))
        top, bottom = (
            " + ".join(_written(key, scale * f) for key, f in sorted(x.items(), key=by_size)).replace("+ -", "- ")
            for x in self.terms
        )
        return top if self.bottom is ONE else f"({top})/({bottom})" if len(self.top) > 1 else f"{top}/({bottom})"


def by_size(term: tuple[Key, Any]) -> tuple[Value, int]:
    return -term[0][1], term[0][0]


def _written(key: Key, factor: Fraction) -> str:
    square, exponent = key
    parts = [f"sqrt({write_fraction(square)})"] * (square > 1) + [f"exp({write_fraction(exponent)})"] * (exponent != 0)
    if not parts:
        return write_fraction(factor)
    top, bottom = map(write_fraction, factor.as_integer_ratio())
    return f"{ {'1': '', '-1': '-'}.get(top, f'{top}*') }{'*'.join(parts)}/{bottom}".removesuffix("/1")


# Sums of terms


def _like(square: int, others: Iterable[int]) -> tuple[int, Fraction] | None:
    """If one of the `others` has a root like that of `square`, the pair is that one and the quotient of the roots."""
    budget().tick()
    for other in others:
        if (root := math.isqrt(square * other)) ** 2 == square * other:
            return other, Fraction(root, other)
    return None


def _gathered(terms: Iterable[tuple[Key, Any]], unlike: Terms | None = None) -> Terms:
    """The `terms` are added, like term to like term, to others that are known to be `unlike` each other."""
    factors = dict(unlike or {})
    squares = {1, *(square for square, _ in factors)}
    for (square, exponent), factor in terms:
        if square not in squares:
            square, quotient = _like(square, squares) or (square, Fraction(1))
            factor *= quotient
            squares.add(square)
        factors[square, exponent] = factors[square, exponent] + factor if (square, exponent) in factors else factor
    if len(squares) > 1 and any(type(factor) is not Fraction for factor in factors.values()):
        from oddly.values.number_fields import FieldNumber

        return _gathered(((1, e), f * FieldNumber.square_root(n) if n > 1 else f) for (n, e), f in factors.items())
    return {key: factor for key, factor in factors.items() if factor != 0}


def _product(a: Terms, b: Terms) -> Terms:
    if a is ONE or b is ONE:
        return b if a is ONE else a
    budget().need_states(len(a) * len(b), "This product of irrational numbers", "terms")
    return _gathered(
        ((x * y // (common := math.gcd(x, y)) ** 2, e + d), f * g if common == 1 else f * g * common)
        for (x, e), f in a.items()
        for (y, d), g in b.items()
    )


def _quotient(top: Terms, bottom: Terms = ONE) -> Value:
    """The quotient is put in its simplest form, which is a fraction if it can be.

    The bottom is divided by its part with the highest power of e, so that it is 1 unless it has several such powers.
    """
    if top and bottom is not ONE:
        if len(top) > 1 < len({exponent for _, exponent in bottom}) and (ratio := _as_ratio(top, bottom)):
            top, bottom = _terms_of(ratio)
        if (leading := _leading(bottom)) != ONE:
            inverse = _inverse(leading)
            top, bottom = _product(top, inverse), _product(bottom, inverse)
        if len(bottom) == 1:
            bottom = ONE
        elif not _gathered(((key, f * -1) for key, f in _product(bottom, _leading(top)).items()), top):
            top, bottom = _leading(top), ONE
    if not top or (bottom is ONE and len(top) == 1 and type(top.get(PLAIN)) is Fraction):
        return tidy(top.get(PLAIN, 0))
    return Irrational(top, bottom)


def _leading(terms: Terms) -> Terms:
    highest = max(exponent for _, exponent in terms)
    return {key: factor for key, factor in terms.items() if key[1] == highest}


def _inverse(terms: Terms) -> Terms:
    """The result is 1 over a sum whose terms all have the same power of e."""
    top = ONE
    while len(terms) > 1:
        top, terms = _product(top, conjugate := _conjugate(terms)), _product(terms, conjugate)
    [((square, exponent), factor)] = terms.items()
    return _product(top, {(square, -exponent): Fraction(1, square) / factor})


def _conjugate(terms: Terms) -> Terms:
    """The conjugate of `u + v` is `u - v`, where `u` has only products of all the independent roots but the last.

    Their product is `u^2 - v^2`, in which that last root has gone.
    """
    fewer, products = [1], [1]
    for square, _ in sorted(terms):
        if not _like(square, products):
            fewer, products = products, products + [square * x // math.gcd(square, x) ** 2 for x in products]
            budget().need_states(len(products) ** 2, "Dividing by this sum of roots", "terms")
    return {key: factor if _like(key[0], fewer) else -factor for key, factor in terms.items()}


def _as_ratio(top: Terms, bottom: Terms) -> PowerRatio | None:
    """A quotient can be FLINT's if it has no root in it."""
    if not all(square == 1 and type(f) is Fraction for x in (top, bottom) for (square, _), f in x.items()):
        return None
    from oddly.values.power_ratios import PowerRatio

    return PowerRatio.of(*({exponent: f for (_, exponent), f in x.items()} for x in (top, bottom)))


def _terms_of(ratio: PowerRatio) -> list[Terms]:
    return [{(1, exponent): f for exponent, f in factors.items()} for factors in ratio.factors()]


# Bounds


def _bits_beside_bounds() -> int:
    return max(BITS_BESIDE_BOUNDS, 2 * (precision() or 0))


def _short(low: Fraction, high: Fraction, places: int) -> Enclosure:
    """Ends of one sign are rounded outwards, to a few more binary `places` from their first figure than are given."""
    scale = Fraction(2) ** (places + 8 + low.denominator.bit_length() - low.numerator.bit_length())
    return Enclosure(math.floor(low * scale) / scale, math.ceil(high * scale) / scale)


def _term_bounds(key: Key, factor: Any, places: int) -> Value:
    square, exponent = key
    parts = [factor if type(factor) is Fraction else factor.bounds(places)]
    parts += [_root_bounds(Fraction(square), places)] if square > 1 else []
    return reduce(FIELD["*"], [*parts, _exp_bounds(exponent, places)] if exponent else parts)


def _root_bounds(x: Fraction, places: int) -> Enclosure:
    low = math.isqrt((x.numerator << 2 * places) // x.denominator)
    return Enclosure(Fraction(low, 1 << places), Fraction(low + 1, 1 << places))


@lru_cache(maxsize=256)
def _exp_bounds(x: int | Fraction, places: int) -> Enclosure:
    from flint import arb, ctx, fmpq

    budget().need_bits(2 * abs(int(x)), "This power of e")
    with ctx.workprec(places + int(x).bit_length()):
        ball = arb(fmpq(*x.as_integer_ratio())).exp()
        return Enclosure(from_flint(ball.lower().fmpq()), from_flint(ball.upper().fmpq()))


def _order(a: Value, b: Value) -> int:
    """The result is the sign of `a - b`. That is worked out only if their bounds do not soon part."""
    for places in (16, 1024) if b != 0 != a else ():
        (a_low, a_high), (b_low, b_high) = (ends(x.bounds(places) if isinstance(x, Irrational) else x) for x in (a, b))
        if a_high < b_low or b_high < a_low:
            return -1 if a_high < b_low else 1
    difference = a - b
    size = difference.bounds(1).low if isinstance(difference, Irrational) else difference
    return int(size > 0) - int(size < 0)
