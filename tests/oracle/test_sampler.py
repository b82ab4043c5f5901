"""Samples have the frequencies that the naive evaluator gives, and samplers that are a little biased are caught."""

import bisect
from random import Random

import pytest

import oddly
from oddly.engine.queries.sampler import Sampler
from oddly.exact import variates
from oracle import comparing, frequencies, naive

SIZE = 20_000
# There is one for each way in which the sampler comes by a face or a card.
SUBJECTS = [
    "d6",
    "d{1: 5, 2: 1, 3: 14}",
    "d{1: 1/3, 2: 2/3}",
    "d4ro1",
    "d4rr<3",
    "d3!",
    "3d3kh2",
    "draw(2, {1: 3, 2: 2, 3: 1})",
    "deal(2, [1, 1, 2, 3])",
    "deal(2, {1: 3, 2: 1})",
    "d(dist(d3! + d2))",
]
NOT_FOLLOWED_BY_NAIVE = {"d(dist(d3! + d2))": "d3! + d2"}


def check(subject):
    expected = comparing.Expected(*naive.distribution(NOT_FOLLOWED_BY_NAIVE.get(subject, subject), 100))
    size = SIZE // 10 if subject in NOT_FOLLOWED_BY_NAIVE else SIZE
    frequencies.check(oddly.evaluate(f"sample({size}, {subject}, seed = 1)"), expected.weights, expected.unfollowed)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_frequencies_fit_the_chances(subject):
    check(subject)


def test_a_remainder_in_place_of_a_fair_pick_is_caught(monkeypatch):
    """Four bits modulo 6 give the faces 3/16 or 2/16 in place of 1/6."""
    monkeypatch.setattr(Random, "randrange", lambda generator, size: generator.getrandbits(4) % size)
    with pytest.raises(AssertionError, match="came"):
        check("d6")


def test_a_boundary_that_is_out_by_one_is_caught(monkeypatch):
    monkeypatch.setattr(variates, "bisect_right", bisect.bisect_left)
    with pytest.raises(AssertionError, match="came"):
        check("d{1: 5, 2: 1, 3: 14}")


def test_a_deal_that_ignores_how_many_copies_there_are_is_caught(monkeypatch):
    monkeypatch.setattr(Random, "sample", lambda generator, cards, size, counts: [generator.choice(cards)])
    with pytest.raises(AssertionError, match="came"):
        check("deal(2, [1, 1, 2, 3])")


def test_a_biased_sampler_fails_a_generated_comparison(monkeypatch):
    """It gives only outcomes that are possible."""
    fair = Sampler.face
    monkeypatch.setattr(Sampler, "face", lambda sampler, die: max(fair(sampler, die), fair(sampler, die)))
    with pytest.raises(AssertionError, match=r"samples: .* came"):
        comparing.check("x = d4\nx + d2")


def test_a_sampler_that_misses_a_likely_error_is_caught(monkeypatch):
    monkeypatch.setattr(Sampler, "face", lambda sampler, die: 1)
    with pytest.raises(AssertionError, match="samples: no run failed"):
        comparing.check("1 / (d2 - 2)")
