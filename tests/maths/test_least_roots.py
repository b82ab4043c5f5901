"""A guess or a box is accepted only if it is proved to be, or to hold, the least root."""

from fractions import Fraction

import pytest
from flint import arb, ctx

from oddly.base import NotExact
from oddly.maths.chains.branching import roots
from oddly.maths.chains.branching.relations import Guesser

THIRD = Fraction(1, 3)
FAMILY = [{(): THIRD, (0, 0): 2 * THIRD}]  # whose roots are 1/2 and 1


def test_the_least_root_is_found():
    assert roots.least_root(FAMILY) == [Fraction(1, 2)]


@pytest.mark.parametrize("guess", [1, Fraction(1, 2) + Fraction(1, 10**60)])
@pytest.mark.parametrize("has_box", [True, False])
def test_a_guess_that_is_a_larger_root_or_no_root_is_not_taken(monkeypatch, guess, has_box):
    monkeypatch.setattr(Guesser, "root_of", lambda *_: [guess])
    if not has_box:
        monkeypatch.setattr(roots, "_box", lambda *_: None)
    with pytest.raises(NotExact):
        roots.least_root(FAMILY)


@pytest.mark.parametrize(("near", "is_proved"), [("0.5", True), ("1", False), ("0.5001", False), ("0.4999", False)])
def test_a_box_is_proved_only_around_the_least_root(near, is_proved):
    with ctx.workprec(200):
        balls = [{own: roots._ball(x) for own, x in FAMILY[0].items()}]
        assert bool(roots._box(balls, [arb(near).mid()], 64)) == is_proved
