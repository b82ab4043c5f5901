"""Samples have the frequencies that the naive evaluator gives, and samplers that are a little biased are caught."""

import bisect
from random import Random

import pytest

import oddly
from oddly.engine.simulation.samplers import Sampler
from oddly.maths import variates
from oracle import comparing, frequencies, naive, programs, simulating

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
    "2d3!kh2",
    "2d3!!kl1",
    "d300 // 50",
    "d{1: 1/1009, 2: 500/1009, 3: 508/1009}",
    "(d3)d2",
    "len(unique(repeat(3, d4)))",
    "pool(2d3, d2)",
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


@pytest.mark.parametrize("way", simulating.WAYS)
@pytest.mark.parametrize("subject", SUBJECTS)
def test_frequencies_fit_the_chances(subject, way):
    with simulating.using(way):
        check(subject)


@pytest.mark.parametrize("family", programs.FAMILIES)
def test_generated_programs_are_simulated_fairly_in_every_way(family):
    for seed in range(2):
        simulating.check(programs.program(family, seed))


def test_bytes_that_are_not_thrown_away_are_caught(monkeypatch):
    """A byte modulo 96 gives the faces 3/256 or 2/256."""
    monkeypatch.setattr(variates.Variates, "_below", lambda self, size: (x % size for x in Random(1).randbytes(SIZE)))
    with simulating.using("translated"), pytest.raises(AssertionError, match="came"):
        check("d96")


def test_a_boundary_that_is_out_by_one_is_caught(monkeypatch):
    monkeypatch.setattr(variates, "bisect_right", bisect.bisect_left)
    with simulating.using("translated"), pytest.raises(AssertionError, match="came"):
        check("d{1: 500, 2: 1, 3: 1}")


def test_a_deal_that_puts_cards_back_is_caught(monkeypatch):
    monkeypatch.setattr(variates.Variates, "hand", lambda self, n, cards: tuple(self.generator.choices(cards, k=n)))
    with simulating.using("translated"), pytest.raises(AssertionError, match="came"):
        check("deal(2, [1, 1, 2, 3])")


def test_a_biased_sampler_fails_a_generated_comparison(monkeypatch):
    """It gives only outcomes that are possible."""
    fair = Sampler.faces
    monkeypatch.setattr(Sampler, "faces", lambda sampler, *dice: max(fair(sampler, *dice), fair(sampler, *dice)))
    with simulating.using("piloted"), pytest.raises(AssertionError, match=r"samples: .* came"):
        comparing.check("x = d4\nx + d2")


def test_a_sampler_that_misses_a_likely_error_is_caught(monkeypatch):
    monkeypatch.setattr(Sampler, "faces", lambda sampler, die, count: [1] * count)
    with simulating.using("piloted"), pytest.raises(AssertionError, match="samples: no run failed"):
        comparing.check("1 / (d2 - 2)")
