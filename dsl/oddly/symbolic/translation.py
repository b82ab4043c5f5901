"""Formulas become SymPy objects, and those become text that can be typed back in. SymPy never parses any text."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import sympy
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from oddly.base import setting, write_fraction
from oddly.symbolic.algebra import Condition
from oddly.symbolic.cases import Cases, cases_of
from oddly.symbolic.facts import ANY_SIGN, SIGNS, certainly, signs_of, simplest
from oddly.symbolic.formula import Atom, Exponential, Formula, Power, Symbol, of_atom
from oddly.symbolic.real_roots import RealRoot
from oddly.values.arithmetic import add, multiply, power
from oddly.values.assumptions import FACTS, Fact
from oddly.values.bounds import Enclosure, no_bounds_on_formulas
from oddly.values.comparisons import MIRRORED
from oddly.values.irrationals import Irrational, exp, square_root
from oddly.values.value import Truth, Value, tidy

RELATION_OF = {signs: name for name, signs in SIGNS.items()}
# SymPy looks for square factors under a root, which is only quick for short numbers.
SHORT_ROOT = 10**40


def exported(value: Value) -> Any:
    match value:
        case Truth():
            return sympy.true if value.number else sympy.false
        case int() | Fraction():
            return sympy.Rational(value.numerator, value.denominator)
        case float():
            return sympy.oo if value > 0 else -sympy.oo
        case Irrational():
            return _irrational(value if value.has_formula else value.simplest())
        case Formula():
            return _factored(value)
        case Enclosure():
            raise no_bounds_on_formulas()
        case Condition():
            return relation(simplest(value.formula, value.signs))
    return piecewise([(facts, exported(inner)) for facts, inner in cases_of(value)])


def _irrational(number: Irrational) -> Any:
    if not number.has_formula:
        return RealRoot(number)
    is_short = all(square < SHORT_ROOT for terms in (number.top, number.bottom) for square, _ in terms)

    def term(square: int, exponent: Value, factor: Fraction) -> Any:
        parts = exported(factor), sympy.sqrt(square, evaluate=square < SHORT_ROOT), sympy.exp(exported(exponent))
        return sympy.Mul(*(part for part in parts if part != 1), evaluate=is_short)

    top, bottom = (
        sympy.Add(*(term(*key, factor) for key, factor in sorted(terms.items())), evaluate=is_short)
        for terms in (number.top, number.bottom)
    )
    return top if bottom == 1 else sympy.Mul(top, 1 / bottom, evaluate=is_short)


@lru_cache(maxsize=1024)
def imported(number: Any) -> Value:
    """A SymPy number becomes the engine's, whose signs and digits are proven. SymPy's own rest on floats.

    The result is `None` for a form that the engine has no exact number for.
    """
    if number.is_Rational or isinstance(number, RealRoot):
        return tidy(Fraction(int(number.p), int(number.q))) if number.is_Rational else number.number
    parts = [imported(part) for part in number.args]
    if any(part is None for part in parts):
        return None
    if number.is_Add or number.is_Mul:
        return reduce(add if number.is_Add else multiply, parts)
    if number is sympy.E or (isinstance(number, sympy.exp) and not isinstance(parts[0], Irrational)):
        return exp(*parts or [1])
    if number.is_Pow and number.exp.is_Integer:
        return power(*parts)
    is_root = number.is_Pow and number.base.is_Rational and parts[0] > 0 and (2 * number.exp).is_Integer
    return power(square_root(parts[0]), int(2 * parts[1])) if is_root else None


def symbol_of(symbol: Symbol) -> Any:
    if not symbol.within:
        return sympy.Symbol(symbol.name, real=True)
    with setting(FACTS, []):
        signs = {"positive": True} if certainly(of_atom(symbol), ">") else {}
    return sympy.Symbol(symbol.name, integer=True, **signs)


def _atom(atom: Atom) -> Any:
    if isinstance(atom, Symbol):
        return symbol_of(atom)
    if isinstance(atom, Power):
        return exported(atom.base) ** symbol_of(atom.exponent)
    if isinstance(atom, Exponential):
        return sympy.exp(exported(atom.exponent))
    return sympy.sqrt(exported(atom.square), evaluate=False)


def expanded(polynomial: Formula) -> Any:
    terms = (sympy.Mul(c, *(_atom(atom) ** n for atom, n in atoms)) for c, atoms in polynomial.terms(polynomial.top))
    return sympy.Add(*terms)


def _factored(formula: Formula) -> Any:
    number, factors = formula.factors()
    # A minus sign reads better inside a difference: p*(1 - p).
    for place, (factor, exponent) in enumerate(factors):
        signs = [c > 0 for c, _ in factor.terms(factor.top)]
        worth_turning = number < 0 if exponent % 2 else len(signs) == 2 and not factor.is_whole
        if len(signs) > 1 and not signs[-1] and worth_turning:
            number, factors[place] = number * (-1) ** abs(exponent), (-factor, exponent)
    exponents = {expanded(factor): exponent for factor, exponent in factors}
    for raised in [x for x in exponents if x.is_Pow and exponents.get(x.base, 0) < 0]:  # q^k / q reads as q^(k - 1)
        exponents[raised.base] += raised.exp * exponents.pop(raised)
    product = sympy.Mul(*(base**exponent for base, exponent in exponents.items()))
    if product.is_Add and number != 1:  # or SymPy would multiply it out
        return sympy.Mul(exported(number), product, evaluate=False)
    return exported(number) * product


def relation(fact: Fact) -> Any:
    formula, signs = fact
    if signs in (ANY_SIGN, frozenset()):
        return sympy.true if signs else sympy.false
    name = RELATION_OF[signs]
    if not (line := formula.linear()):
        return sympy.Rel(exported(formula), 0, name, evaluate=False)
    symbol = max(line[1], key=lambda symbol: symbol.order)
    factor = line[1][symbol]
    rest = exported(of_atom(symbol) - formula / factor)
    name = name if factor > 0 else MIRRORED[name]
    return sympy.Rel(symbol_of(symbol), rest, name, evaluate=False)


def conjunction(facts: Iterable[Fact]) -> Any:
    """The facts are joined with `and`, leaving out those that the others imply."""
    kept = list(dict.fromkeys(facts))
    for fact in list(kept):
        if _imply([other for other in kept if other != fact], [fact]):
            kept.remove(fact)
    return sympy.And(*map(relation, kept))


def piecewise(cases: list[tuple[tuple[Fact, ...], Any]]) -> Any:
    if all(value == cases[0][1] for _, value in cases):
        return cases[0][1]
    shared = set.intersection(*(set(facts) for facts, _ in cases))
    pieces = [(value, conjunction(fact for fact in facts if fact not in shared)) for facts, value in cases]
    if all(isinstance(value, sympy.logic.boolalg.Boolean) and not value.is_Symbol for value, _ in pieces):
        return sympy.Or(*(sympy.And(value, condition) for value, condition in pieces))
    return sympy.Piecewise(*pieces[:-1], (pieces[-1][0], True), evaluate=False)


def assumptions(value: Value) -> str | None:
    """The text says what must hold, beyond the ranges of the symbols, for some case of the value to apply."""
    if not isinstance(value, Cases) or value.complete:
        return None
    conditions = [facts for facts, _ in cases_of(value)]
    shared, cases = [fact for fact in conditions[0] if all(fact in facts for facts in conditions)], list[list[Fact]]()
    for facts in reversed(conditions):
        own = [fact for fact in facts if fact not in shared]
        while cases and (both := _joined(shared, own, cases[-1])) is not None:
            own = both
            cases.pop()
        cases.append(own)
    if len(cases) == 1:
        return written(conjunction([*shared, *cases[0]]))
    return written(sympy.And(conjunction(shared), sympy.Or(*map(conjunction, cases))))


def _joined(known: list[Fact], a: list[Fact], b: list[Fact]) -> list[Fact] | None:
    """Two cases become one if they part on the last fact of `a`, and `a` implies all that `b` goes on to need."""
    if not a or len(b) < len(a) or a[:-1] != b[: len(a) - 1]:
        return None
    (*before, last), (other, *rest) = a, b[len(a) - 1 :]
    opposite = Fact(last.formula, ANY_SIGN - last.signs)
    fits = _imply([*known, *before, opposite], [other]) and _imply([*known, *a], rest)
    return [*before, *rest] if fits else None


def _imply(known: list[Fact], facts: Iterable[Fact]) -> bool:
    with setting(FACTS, known):
        return all(signs_of(fact.formula) <= fact.signs for fact in facts)


class OddlyPrinter(StrPrinter):  # type: ignore[misc]
    def _print_Rational(self, number: Any) -> str:
        return write_fraction(Fraction(int(number.p), int(number.q)))

    _print_Integer = _print_Rational

    def _print_Exp1(self, _: Any) -> str:
        return "exp(1)"

    def _print_Infinity(self, _: Any) -> str:
        return "inf"

    def _print_NegativeInfinity(self, _: Any) -> str:
        return "-inf"

    def _print_Abs(self, size: Any) -> str:
        return f"abs({self._print(size.args[0])})"

    def _print_Relational(self, test: Any) -> str:
        return f"{self._print(test.lhs)} {test.rel_op} {self._print(test.rhs)}"

    def _print_And(self, test: Any) -> str:
        parts = sorted(test.args, key=_by_side)
        return " and ".join(f"({self._print(x)})" if isinstance(x, sympy.Or) else self._print(x) for x in parts)

    def _print_Or(self, test: Any) -> str:
        return " or ".join(map(self._print, test.args))

    def _print_BooleanTrue(self, _: Any) -> str:
        return "true"

    def _print_BooleanFalse(self, _: Any) -> str:
        return "false"

    def _print_Piecewise(self, pieces: Any) -> str:
        parts = [
            f"{self.parenthesize(value, PRECEDENCE['Or'])} if {self._print(test)}" for value, test in pieces.args[:-1]
        ]
        return " else ".join([*parts, self._print(pieces.args[-1][0])])


def _by_side(test: Any) -> tuple[str, bool]:
    return (written(test.lhs), test.rel_op[0] != ">") if test.is_Relational else ("~", True)


def written(expression: Any) -> str:
    """An irrational number has the engine's own form, in which the powers of e come in order."""
    if expression.is_number and isinstance(number := imported(expression), Irrational) and number.has_formula:
        return number.show()
    return str(OddlyPrinter().doprint(expression)).replace("**", "^")


def real_roots_in(expression: Any) -> list[RealRoot]:
    """The list has the limits in a solved condition that are written as proven digits, in rising order."""
    return sorted(expression.atoms(RealRoot), key=RealRoot.bounds)


def radical_limits(expression: Any) -> list[Any]:
    """The list has the limits in a solved condition that are written with square roots."""
    tests = [] if isinstance(expression, sympy.Expr) else expression.atoms(sympy.Rel)
    return sorted({test.rhs for test in tests if test.rhs.is_number and not test.rhs.is_Atom}, key=written)
