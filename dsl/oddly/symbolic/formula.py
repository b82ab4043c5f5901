"""A formula is a quotient of polynomials in lowest terms, so equal formulas are equal as keys.

The variables are atoms: symbols, and the powers, roots and exponentials that arise from them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple, NoReturn

from flint import fmpq_mpoly_ctx, fmpz_mpoly_ctx

from oddly.base import LimitError, OddlyError, budget
from oddly.values.arithmetic import add, divide, multiply, power
from oddly.values.bounds import no_bounds_on_formulas
from oddly.values.coercion import TRY_A_NUMBER
from oddly.values.irrationals import Irrational, Terms
from oddly.values.notation import write
from oddly.values.operations import OPERATIONS, Forms
from oddly.values.value import AbstractValue, Value, tidy

# The operators need the facts of the case at hand, which are made of formulas, so they are registered from above.
SYMBOLIC = Forms[Callable[[str, Value, Value], Value]]()
_SERIALS = count()
MOST_TERMS = 20_000
HIGHEST_DEGREE = 2000
HARD_DEGREE, HARD_BITS, HARD_TERMS = 200, 20_000, 2000


class Symbol:
    """A symbol is whole if it has a range to lie `within`, whose ends may be formulas. Otherwise it is real."""

    def __init__(self, name: str, within: tuple[Value, Value] | None = None) -> None:
        self.name, self.within = name, within
        self.order = (next(_SERIALS), "")


class Power(NamedTuple):
    base: Value
    exponent: Symbol

    @property
    def order(self) -> tuple[int, str]:
        return self.exponent.order[0], repr(self.base) if isinstance(self.base, Formula) else write(self.base)


class Radical(NamedTuple):
    """A radical is the square root of a formula or of a whole number."""

    square: Value

    @property
    def order(self) -> tuple[int, str]:
        return -1, repr(self.square) if isinstance(self.square, Formula) else write(self.square)


@dataclass(frozen=True)
class Exponential:
    """An exponential is e to the power of a formula or of a fraction."""

    exponent: Value

    @property
    def order(self) -> tuple[int, str]:
        return -2, repr(self.exponent) if isinstance(self.exponent, Formula) else write(self.exponent)

    def __iter__(self) -> Iterator[Value]:
        yield self.exponent


Atom = Symbol | Power | Radical | Exponential


def _ring(size: int) -> Any:
    return fmpz_mpoly_ctx.get(("x", size), "lex")


def _moved(polynomial: Any, old: tuple[Atom, ...], new: tuple[Atom, ...]) -> Any:
    if old == new:
        return polynomial
    places = [old.index(atom) if atom in old else None for atom in new]
    terms = polynomial.to_dict().items()
    return _ring(len(new)).from_dict({tuple(0 if p is None else powers[p] for p in places): c for powers, c in terms})


def quotient(atoms: tuple[Atom, ...], top: Any, bottom: Any) -> Value:
    """The quotient of two polynomials is put in lowest terms. It is a plain number if no atom is left."""
    budget().tick()
    if len(top) + len(bottom) > MOST_TERMS or max(top.total_degree(), bottom.total_degree()) > HIGHEST_DEGREE:
        raise LimitError("This formula grows too long to work with.", "Fill in some symbols, or make the game smaller.")
    if top.is_zero():
        return 0
    if not bottom.is_one():
        common = top.gcd(bottom) * (1 if bottom.leading_coefficient() > 0 else -1)
        top, bottom = top / common, bottom / common
    used = tuple(atom for atom, a, b in zip(atoms, top.degrees(), bottom.degrees()) if a > 0 or b > 0)
    if not used:
        return tidy(Fraction(int(top.leading_coefficient()), int(bottom.leading_coefficient())))
    return Formula(used, _moved(top, atoms, used), _moved(bottom, atoms, used))


def _factored(polynomial: Any) -> Any:
    """A polynomial is split into irreducible factors, or only into square-free ones where that could take seconds."""
    content, parts = polynomial.factor_squarefree()
    all_factors = []
    for part, times in parts:
        is_large = part.total_degree() > HARD_DEGREE or len(part) > HARD_TERMS
        hard = is_large or max(c.bit_length() for c in part.coeffs()) > HARD_BITS
        unit, factors = (1, [(part, 1)]) if hard or part.total_degree() == 1 else _irreducible(part)
        content *= unit**times
        all_factors += [(factor, times * n) for factor, n in factors]
    return content, all_factors


def _irreducible(polynomial: Any) -> tuple[int, list[tuple[Any, int]]]:
    """Factors are found over the fractions, as python-flint 0.9 overflows in sorting whole ones. They stay whole."""
    ring = polynomial.context()
    unit, factors = fmpq_mpoly_ctx.get(ring.names(), "lex").from_dict(polynomial.to_dict()).factor()
    whole = [(ring.from_dict({powers: c.p for powers, c in factor.to_dict().items()}), n) for factor, n in factors]
    return int(unit), whole


def of_atom(atom: Atom) -> Formula:
    return Formula((atom,), _ring(1).gen(0), _ring(1).constant(1))


def of_irrational(number: Irrational) -> Value:
    """An irrational number that meets a formula is written in atoms, whose relations to each other are then unknown."""
    if not number.has_formula:
        raise OddlyError(f"{number.show()} has no formula, so it cannot be combined with a symbol.")

    def in_atoms(terms: Terms) -> Value:
        return sum(
            factor * (of_atom(Radical(n)) if n > 1 else 1) * (of_atom(Exponential(e)) if e else 1)
            for (n, e), factor in terms.items()
        )

    return in_atoms(number.top) / in_atoms(number.bottom)


def at(value: Value, symbol: Symbol, x: Value) -> Value:
    """The value is worked out with `x` in place of the `symbol`, wherever that stands outside any power or root."""
    if not isinstance(value, Formula):
        return value
    return value.with_values(lambda atom: x if atom is symbol else of_atom(atom))


def divisors(values: Iterable[Value]) -> list[Formula]:
    """The list has each factor that is below the line in any of the `values`."""
    quotients = (x for x in values if isinstance(x, Formula) and not x.bottom.is_constant())
    bottoms = dict.fromkeys(quotient(x.atoms, x.bottom, _ring(len(x.atoms)).constant(1)) for x in quotients)
    return list(dict.fromkeys(factor for bottom in bottoms for factor, _ in bottom.factors()[1]))


class Formula(AbstractValue):
    """A formula has Python's operators, so that it can be a weight. They assume nothing about divisors."""

    rank = 4
    adds_up = True
    symbolic = True

    def __init__(self, atoms: tuple[Atom, ...], top: Any, bottom: Any) -> None:
        self.atoms, self.top, self.bottom = atoms, top, bottom

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Formula) or self.atoms != other.atoms:
            return False
        return (self.top, self.bottom) == (other.top, other.bottom)

    def __hash__(self) -> int:
        return hash((self.atoms, len(self.top), int(self.top.leading_coefficient()), int(self.top.coeffs()[-1])))

    def __repr__(self) -> str:
        return f"({self.top})/({self.bottom}) in {[atom.order for atom in self.atoms]}"

    def __reduce__(self) -> tuple[Any, ...]:
        parts = (
            {tuple(map(int, powers)): int(c) for powers, c in p.to_dict().items()} for p in (self.top, self.bottom)
        )
        return _restored, (self.atoms, *parts)

    def combined(self, other: Any, rule: Callable[[Any, Any, Any, Any], tuple[Any, Any]]) -> Any:
        other = of_irrational(other) if isinstance(other, Irrational) else other
        if isinstance(other, int | Fraction):
            return quotient(self.atoms, *rule(self.top, self.bottom, other.numerator, other.denominator))
        if not isinstance(other, Formula):
            return NotImplemented
        atoms = tuple(sorted({*self.atoms, *other.atoms}, key=lambda atom: atom.order))
        return quotient(atoms, *rule(*(_moved(p, x.atoms, atoms) for x in (self, other) for p in (x.top, x.bottom))))

    def __add__(self, other: Any) -> Any:
        return self.combined(other, lambda a, b, c, d: (a * d + c * b, b * d))

    def __mul__(self, other: Any) -> Any:
        return self.combined(other, lambda a, b, c, d: (a * c, b * d))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Formula:
        return Formula(self.atoms, -self.top, self.bottom)

    def __sub__(self, other: Any) -> Any:
        return self + other * -1

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        if other == 0:
            raise OddlyError(f"Cannot divide {self.show()} by zero.")
        return self.combined(other, lambda a, b, c, d: (a * d, b * c))

    def __rtruediv__(self, other: Any) -> Any:
        return self.combined(other, lambda a, b, c, d: (c * b, d * a))

    def __pow__(self, exponent: int) -> Any:
        result: Value = 1
        for bit in bin(abs(exponent))[2:]:
            result = result * result * (self if bit == "1" else 1)
        return result if exponent >= 0 else 1 / result

    def terms(self, polynomial: Any) -> Iterator[tuple[int, list[tuple[Atom, int]]]]:
        for powers, factor in polynomial.to_dict().items():
            yield int(factor), [(atom, int(n)) for atom, n in zip(self.atoms, powers) if n]

    def linear(self) -> tuple[Value, dict[Symbol, Value]] | None:
        """A linear formula gives its constant and the factor of each symbol. Any other gives `None`."""
        only_symbols = all(isinstance(atom, Symbol) for atom in self.atoms)
        if not (only_symbols and self.bottom.is_constant() and self.top.total_degree() <= 1):
            return None
        scale = int(self.bottom.leading_coefficient())
        factors: dict[Any, Value] = {
            atoms[0][0] if atoms else None: divide(c, scale) for c, atoms in self.terms(self.top)
        }
        return factors.pop(None, 0), factors

    def factors(self) -> tuple[Fraction, list[tuple[Formula, int]]]:
        """The formula is a number times powers of polynomials. Their exponents are negative below the line."""
        budget().tick()
        (above, ups), (below, downs) = _factored(self.top), _factored(self.bottom)
        one = _ring(len(self.atoms)).constant(1)
        parts = [
            (quotient(self.atoms, p, one), sign * int(n)) for sign, powers in ((1, ups), (-1, downs)) for p, n in powers
        ]
        return Fraction(int(above), int(below)), parts

    def with_values(self, value_of: Callable[[Atom], Value]) -> Value:
        values = {atom: value_of(atom) for atom in self.atoms}

        def evaluated(polynomial: Any) -> Value:
            total: Value = 0
            for product, atoms in self.terms(polynomial):
                for atom, exponent in atoms:
                    product = multiply(product, power(values[atom], exponent))
                total = add(total, product)
            return total

        return divide(evaluated(self.top), evaluated(self.bottom))

    def symbols(self) -> set[Symbol]:
        symbols: set[Symbol] = set()
        for atom in self.atoms:
            for part in [atom] if isinstance(atom, Symbol) else atom:
                symbols |= (
                    part.symbols() if isinstance(part, Formula) else {part} if isinstance(part, Symbol) else set()
                )
        return symbols

    @property
    def is_whole(self) -> bool:
        return bool(self.bottom.is_one()) and all(isinstance(atom, Symbol) and atom.within for atom in self.atoms)

    def rounded(self, rule: Callable[[Fraction], int]) -> Value:
        return self if self.is_whole else NotImplemented

    def square_root(self) -> Formula:
        return of_atom(Radical(self))

    def exp(self) -> Formula:
        return of_atom(Exponential(self))

    def enclosed(self) -> NoReturn:
        raise no_bounds_on_formulas()

    def operate(self, name: str, a: Value, b: Value) -> Value:
        form = SYMBOLIC.get(OPERATIONS[name])
        return form(name, a, b) if form else NotImplemented

    def force(self) -> NoReturn:
        raise OddlyError(f"This needs a known number, and `{self.show()}` holds a symbol.", TRY_A_NUMBER)

    def show(self) -> str:
        return write(self)


def _restored(atoms: tuple[Atom, ...], top: dict[Any, int], bottom: dict[Any, int]) -> Formula:
    return Formula(atoms, _ring(len(atoms)).from_dict(top), _ring(len(atoms)).from_dict(bottom))
