"""Arithmetic on irrational numbers is compared with mpmath's, which is done to far more places than are checked."""

import operator
import pickle
from fractions import Fraction

import mpmath
import pytest
from flint import fmpz_poly
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import oddly
from oddly.results.bounds import as_bounds, as_enclosure
from oddly.values.arithmetic import add, divide, floor, multiply, subtract
from oddly.values.comparisons import equal, less
from oddly.values.irrationals import Irrational, exp, of_field, square_root
from oddly.values.number_fields import FieldNumber
from oddly.values.real_roots import real_roots
from oddly.values.value import tidy

REAL = mpmath.mp.clone()
REAL.prec = 600
CLOSE = REAL.mpf(2) ** -400
OPERATORS = {add: operator.add, subtract: operator.sub, multiply: operator.mul, divide: operator.truediv}


def real(x):
    return REAL.mpf(x.numerator) / x.denominator


def combined(function, a, b):
    assume(function is not divide or abs(b[1]) > CLOSE)
    return function(a[0], b[0]), OPERATORS[function](a[1], b[1])


def made_of(atoms, leaves):
    """Each draw is a number, and the same number in mpmath."""
    return st.recursive(atoms, lambda x: st.builds(combined, st.sampled_from([*OPERATORS]), x, x), max_leaves=leaves)


SMALL = st.builds(Fraction, st.integers(-4, 4), st.integers(1, 3)).map(tidy)
FRACTIONS = SMALL.map(lambda x: (x, real(x)))
ROOTS = st.sampled_from([2, 3, 6, 8, 2 * 211**2]).map(lambda n: (square_root(n), REAL.sqrt(n)))
POWERS = SMALL.map(lambda x: (exp(x), REAL.exp(real(x))))
CUBIC = (
    of_field(FieldNumber(real_roots(fmpz_poly([-1, 1, 1, 1]))[0])),
    REAL.findroot(lambda x: x**3 + x**2 + x - 1, 0.5),
)
OF_POWERS = made_of(FRACTIONS | POWERS, 8)
WITH_FORMULAS = OF_POWERS | made_of(FRACTIONS | ROOTS | POWERS, 5)
NUMBERS = WITH_FORMULAS | made_of(FRACTIONS | POWERS | st.sampled_from([CUBIC, (square_root(2), REAL.sqrt(2))]), 4)
FEW = settings(max_examples=40, deadline=None)


@FEW
@given(NUMBERS, NUMBERS)
def test_bounds_and_order(left, right):
    (a, near_a), (b, near_b) = left, right
    if isinstance(a, Irrational):
        within = a.bounds(100)
        assert real(within.low) < near_a < real(within.high) < real(within.low) + abs(near_a) * 2**-99
        assert floor(a) == int(REAL.floor(near_a))
    else:
        assert abs(real(a) - near_a) < CLOSE
    assert less(a, b) == (near_b - near_a > CLOSE)
    assert equal(a, b) == (abs(near_b - near_a) < CLOSE)


@FEW
@given(NUMBERS, NUMBERS)
def test_what_cancels_leaves_a_fraction(left, right):
    (a, _), (b, _) = left, right
    assert subtract(subtract(multiply(add(a, b), subtract(a, b)), multiply(a, a)), multiply(-1, multiply(b, b))) == 0
    assert b == 0 or subtract(divide(add(multiply(a, b), b), b), a) == 1


@FEW
@given(OF_POWERS, OF_POWERS)
def test_powers_of_e_have_one_form_however_they_are_made(left, right):
    (a, _), (b, _) = left, right
    long = add(b, sum(exp(Fraction(k, 7)) for k in range(1, 5)))
    again = divide(multiply(subtract(add(a, long), long), long), long)
    assert (again, hash(again)) == (a, hash(a))
    assert pickle.loads(pickle.dumps(again)) == a


@FEW
@given(WITH_FORMULAS)
def test_written_forms_are_the_same_number(pair):
    number, near = pair
    assume(isinstance(number, Irrational))
    assert float(as_bounds(number).evalf(30)) == pytest.approx(float(near), rel=1e-14)
    assert equal(as_enclosure(as_bounds(number)), number)
    assert equal(as_enclosure(oddly.evaluate(number.show())), number)
