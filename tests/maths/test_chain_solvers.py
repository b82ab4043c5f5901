"""Each solver for chains gives, on small random chains, what the plain methods of `oracle/chains.py` give."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from oddly.base import THRESHOLDS, OddlyError, setting
from oddly.maths.chains import games, lumping
from oddly.maths.chains.absorption import Absorption
from oddly.maths.chains.averages import time_averages
from oddly.maths.chains.chain import CHANCE, Stalled
from oddly.maths.chains.elimination import System
from oddly.maths.chains.floats import _floats, float_stepper
from oddly.maths.chains.flows import Flow
from oddly.maths.chains.induction import Induction
from oddly.maths.chains.limbs import FixedPointStepper, limb_stepper
from oddly.maths.chains.merging import Merger
from oddly.maths.chains.phases import lags
from oddly.maths.chains.refinement import Refinement
from oddly.maths.chains.rewards import Reward
from oddly.maths.chains.sparse import SparseStructure
from oddly.maths.chains.stepper import Stepper
from oddly.maths.chains.structure import Structure
from oddly.values.bounds import PRECISION, ends
from oracle import chains

each_seed = pytest.mark.parametrize("seed", range(12))
BITS = 30
HALF, ONE = Fraction(1, 2), Fraction(1)
PAYOFFS, WORTH = [3, Fraction(-1, 2)], Fraction(2, 3)


def encloses(bounds, number, bits=BITS):
    low, high = ends(bounds)
    return low <= number <= high and (high - low) * 2 ** (bits - 4) < 1


@pytest.fixture(autouse=True)
def narrow_layers(monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "wide_layer", 0)
    monkeypatch.setattr(THRESHOLDS, "wide_sweep", 0)


@each_seed
def test_elimination_solves_a_sparse_system_for_all_unknowns_or_for_some(seed):
    random, size = Random(seed), 8
    matrix = [[Fraction(random.choice([0, 0, 1, -1]), 9) for _ in range(size)] for _ in range(size)]
    constants = [Fraction(random.randint(-3, 3)) for _ in range(size)]
    expected = chains.solved(matrix, constants)
    for wanted in (None, [2, 5]):
        rows = {i: {j: x for j, x in enumerate(row) if x} for i, row in enumerate(matrix)}
        solution = System(rows, wanted).solve(dict(enumerate(constants)))
        assert all(solution.get(i, 0) == expected[i] for i in wanted or range(size))


@each_seed
@pytest.mark.parametrize("plain_entries", [0, 10**6])
def test_absorption_finds_moments_in_either_field(seed, plain_entries, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "plain_entries", plain_entries)
    absorption = Absorption(chain := chains.random_chain(seed, rewards=(-1, 0, 2)))
    assert [absorption.moments(0, order) for order in range(3)] == chains.moments(chain)


def test_runs_that_never_end_become_one_more_exit():
    chain = chains.built([[(1, HALF, 0), (2, HALF, 0)], [(1, HALF, 0), (~0, HALF, 0)], [(2, ONE, 0)]], exits=1)
    for absorption in (Absorption(chain), Absorption(chains.in_arrays(chain))):
        assert absorption.may_never_end and absorption.chances == [HALF, HALF]


@each_seed
def test_the_terms_of_a_reward_are_the_chances_of_its_totals(seed):
    """With a reward of 1 for every round, a total is a number of rounds. With 2 for each, no clock can be stepped."""
    ended, _ = chains.stepped(chains.random_chain(seed, rewards=[1]), 6)
    for size in (1, 2):
        reward = Reward(Absorption(chains.random_chain(seed, rewards=[size])), 0, 1)
        terms = [term * reward.chance for term in reward.terms(6 * size + 1)]
        assert terms[size::size] == [ended.get((done, 1), 0) for done in range(6)]


@each_seed
def test_refinement_is_exact(seed):
    chain = chains.random_chain(seed, rewards=(-1, 0, 2))
    assert Refinement(chain).moments(0, 2) == chains.moments(chain)


@each_seed
@pytest.mark.parametrize("iterate_from", [0, 10**6])
def test_refinement_gives_narrow_bounds_by_factors_or_by_iteration(seed, iterate_from, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "iterate_from", iterate_from)
    chain = chains.random_chain(seed)
    with setting(PRECISION, BITS):
        rows = Refinement(chain).moments(0, 2)
    for row, expected in zip(rows, chains.moments(chain), strict=True):
        assert all(map(encloses, row, expected))


@each_seed
@pytest.mark.parametrize("cycles", [False, True])
def test_weight_flows_forwards_once_short_cycles_are_taken_out(seed, cycles):
    chain = chains.random_chain(seed, 6, cycles=cycles, rewards=(-1, 0, 2))
    assert Flow(chain).moments(0, 2) == chains.moments(chain)


@each_seed
def test_lists_and_arrays_have_one_structure(seed):
    chain = chains.random_chain(seed, cycles=seed % 2, rewards=(0, 0, 0, 0, 1))
    plain, sparse = Structure(chain), SparseStructure(chains.in_arrays(chain))
    assert plain.largest_component == sparse.largest_component
    assert (plain.unbounded_exits(0), plain.extent(0)) == (sparse.unbounded_exits(0), sparse.extent(0))
    assert seed % 2 or (plain.largest_component, plain.unbounded_exits(0)) == (1, set())


def stepper_of(kind, chain, rounds):
    if kind == "plain":
        return Stepper(chain)
    if kind == "floats":
        return float_stepper(chain, rounds, BITS, *lags(chain))
    return limb_stepper(chain, rounds, BITS if kind == "fixed point" else None, *lags(chain))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["plain", "limbs", "floats", "fixed point"])
def test_steppers_say_when_a_chain_ends_and_where_the_rest_is(seed, kind):
    chain, rounds = chains.random_chain(seed, 5), 120
    stepper, (ended, playing) = stepper_of(kind, chain, rounds), chains.stepped(chain, rounds)
    fits = Fraction.__eq__ if kind in ("plain", "limbs") else lambda exact, bounds: encloses(bounds, exact)
    assert isinstance(stepper, FixedPointStepper) == (kind == "fixed point")
    chances = stepper.run(rounds)
    assert chances.keys() == ended.keys() and all(fits(ended[key], chances[key]) for key in ended)
    states = [int(state) for state in stepper.in_play()]
    assert sorted(states) == sorted(playing)
    places = list(range(len(states)))
    each_its_own_exit = chain._replace(
        exits=len(states), offsets=[*places, len(states)], targets=[~n for n in places], labels=[0] * len(states)
    )
    last = stepper.finish(each_its_own_exit._replace(chances=[ONE], rewards=()))
    assert all(fits(playing[state], chance) for state, chance in zip(states, last, strict=True))


@pytest.mark.parametrize("kind", [np.float64, np.longdouble])
def test_a_chance_fills_every_bit_of_a_float(kind):
    chances = [Fraction(n, 97) for n in range(1, 97)]
    errors = [Fraction(*x.as_integer_ratio()) / chance - 1 for x, chance in zip(_floats(chances, kind), chances)]
    assert max(map(abs, errors)) * 2 ** (np.finfo(kind).nmant + 1) <= 3


def with_twins(chain, changed=None):
    """Each state but the start comes three times, and each edge is shared among the copies. One may be `changed`."""
    rows, size = [], chain.size
    for state in range(3 * size):
        edges = chains.edges_of(chain, state % size)
        extra = state == changed
        rows.append([(t if t < 0 else t + n * size, p / 3, r + extra) for t, p, r in edges for n in range(3)])
    return chains.built(rows)


@each_seed
def test_lumping_finds_the_twins_and_keeps_every_moment(seed):
    chain = chains.random_chain(seed, 5)
    smaller = lumping.lumped(with_twins(chain))
    assert smaller.size <= chain.size and chains.moments(smaller.in_lists()) == chains.moments(chain)


@each_seed
def test_lumping_keeps_apart_a_twin_with_other_rewards(seed):
    chain = with_twins(chains.random_chain(seed, 5), changed=7)
    assert chains.moments(lumping.lumped(chain).in_lists()) == chains.moments(chain)


def test_one_merge_leads_to_the_next():
    leads, merger = {"a": "c", "b": "d", "c": "end", "d": "end", "e": "e"}, Merger()
    merger.merge(leads, lambda state: merger.standing_for(leads[state]))
    assert merger.same == {"b": "a", "d": "c"}


@each_seed
@pytest.mark.parametrize("small_component", [0, 100])
def test_time_averages_are_stationary_by_elimination_or_by_refinement(seed, small_component, monkeypatch):
    """The exits of a random chain lead back to its first state, but one of them may also lead to a state of its own."""
    monkeypatch.setattr(THRESHOLDS, "small_component", small_component)
    chain = chains.random_chain(seed)
    rows = [[(max(t, 1), p, 0) for t, p, _ in chains.edges_of(chain, state)] for state in range(chain.size)]
    rows[0] = [(1, Fraction(2, 3), 0), (len(rows), Fraction(1, 3), 0)]
    chain = chains.built([*rows, [(len(rows), ONE, 0)]], exits=0)
    shares, exits = time_averages(chain)
    inflows = dict.fromkeys(shares, 0)
    for state, share in shares.items():
        for target, chance, _ in chains.edges_of(chain, state):
            inflows[target] += share * chance
    assert inflows == shares and sum(shares.values()) == 1 and shares[2] == Fraction(1, 3) and not exits


@each_seed
@pytest.mark.parametrize("most_sweeps", [0, 150])
def test_a_game_has_the_value_of_its_best_strategies(seed, most_sweeps, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "most_sweeps", most_sweeps)
    game = chains.random_game(seed)
    value, best = games.Game(game, PAYOFFS, [WORTH]).solve()
    assert value == chains.game_value(game, PAYOFFS, WORTH)
    rows = [[x for x, e in zip(chains.edges_of(game, s), game.edges(s)) if best[e]] for s in range(game.size)]
    played = chains.built([row if game.owners[s] == CHANCE else row[-1:] for s, row in enumerate(rows)])
    assert chains.game_value(played, PAYOFFS, WORTH) == value


@each_seed
def test_backward_induction_is_exact_or_narrow(seed):
    game = chains.random_game(seed, cycles=False)
    backwards, value = Induction(game, PAYOFFS, [WORTH]), chains.game_value(game, PAYOFFS, WORTH)
    assert backwards.exactly(only_value=False)[0] == value and encloses(backwards.within(BITS), value)


def stalling_game(seed):
    """Edges lead anywhere. Each step costs one side, but for a few that gain, and some games have no opponent."""
    random, rows = Random(seed), [[(1, ONE, 0)]]
    sides = random.choice([[1], [1, -1]])
    owners, loser = [CHANCE, 1, *random.choices([CHANCE, *sides], k=4)], random.choice(sides)
    rewards = [-loser * cost for cost in random.choice([(1, 2, 3), (-1, 2, 3)])]
    for state in range(1, 6):
        targets = random.choices([~0, ~1, state, *range(1, 6)], k=random.randint(1 + (state == 1), 3))
        options = [(target, ONE, random.choice(rewards)) for target in targets]
        rows.append(options if owners[state] else chains.chancy(random, targets, rewards))
    return chains.built(rows, owners), min(x * -loser for x in rewards) > 0


def iterated(game, start):
    """Value iteration, slowed by half so that no cycle makes it swing, gives the value after 300 and 600 sweeps."""
    rows = [[(t, float(p), r) for t, p, r in chains.edges_of(game, state)] for state in range(game.size)]
    values, firsts = [start] * game.size + [4.0, 0.0], []
    for _ in range(600):
        for state, (row, owner) in enumerate(zip(rows, game.owners)):
            terms = [p * (r + values[t]) for t, p, r in row]
            values[state] = (values[state] + [sum, max, min][owner](terms)) / 2
        firsts.append(values[0])
    return firsts[299], firsts[-1]


@pytest.mark.parametrize("floats", ["help", "are useless"])
def test_a_game_with_stalls_has_the_value_that_iteration_finds_from_any_start(floats, monkeypatch):
    if floats == "are useless":
        monkeypatch.setattr(games, "EPS", 1.0)
        monkeypatch.setattr(THRESHOLDS, "most_sweeps", 0)
    answered = 0
    for game, always_costs in map(stalling_game, range(40)):
        try:
            value = games.solve(game, [0, 4], [1], only_value=False).value
        except OddlyError:
            early, late = iterated(game, 0.0)
            assert not always_costs or abs(late - early) > 1  # which is an infinite value
        else:
            answered += 1
            assert [iterated(game, start)[1] for start in (-50.0, 50.0)] == pytest.approx([value] * 2, abs=0.01)
    assert answered > 20


def test_a_game_in_which_a_player_can_stall_for_free_is_refused():
    game = chains.built([[(1, ONE, 0)], [(1, ONE, 0), (~0, ONE, 0)]], [CHANCE, 1], exits=1)
    with pytest.raises(Stalled):
        Induction(game, [1], [0])
    with pytest.raises(OddlyError, match="may never end"):
        games.solve(game, [1], [0], only_value=True)
