"""Arithmetic on enclosures must hold the result for every number that its operands hold."""

import operator

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from oddly.values.bounds import Enclosure, Imprecise, ends

FRACTIONS = st.fractions(-5, 5, max_denominator=2**300)


@st.composite
def enclosed(draw):
    """Each draw is a number, and an enclosure of it."""
    low, number, high = sorted(draw(FRACTIONS) for _ in range(3))
    assume(low < high)
    return number, Enclosure(low, high)


def holds(enclosure, number):
    low, high = ends(enclosure)
    return low <= number <= high


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
@given(enclosed(), enclosed())
def test_sums_and_products(operation, left, right):
    (a, around_a), (b, around_b) = left, right
    for operands in [(around_a, around_b), (a, around_b), (around_a, b)]:
        assert holds(operation(*operands), operation(a, b))


@given(enclosed(), enclosed())
def test_a_divisor_must_be_clear_of_zero(left, right):
    (a, around_a), (b, around_b) = left, right
    if holds(around_b, 0):
        with pytest.raises(Imprecise):
            around_a / around_b
    else:
        assert holds(around_a / around_b, a / b)


@given(enclosed(), st.integers(-4, 5))
def test_powers(base, exponent):
    number, around = base
    assume(exponent >= 0 or not holds(around, 0))
    assert holds(around**exponent, number**exponent)


@given(enclosed())
def test_the_absolute_value(operand):
    number, around = operand
    assert holds(around.absolute(), abs(number))
    assert ends(around.absolute())[0] >= 0
