"""Going face by face gives what listing every roll gives, for folds and for loops over `tally` alike."""

import itertools
import math
from collections import Counter
from fractions import Fraction
from random import Random

import pytest

import oddly
from oddly.maths.kept import highest_sum
from oddly.maths.law import Table
from oddly.maths.order import statistic
from oddly.maths.pools.folds import Fold
from oddly.maths.pools.groups import CardGroup, Dealer, DiceGroup, faces_of
from oddly.maths.pools.joint_folds import face_by_face
from oddly.maths.pools.rules import DISTINCT_COUNT, LIST, SUM
from oddly.maths.pools.sieve import sieve
from oracle import comparing

each_seed = pytest.mark.parametrize("seed", range(15))
RULES = {SUM: sum, LIST: tuple, DISTINCT_COUNT: lambda items: len(set(items))}


def random_die(random):
    """Half of them are fair, so that their faces can be taken together."""
    most = random.choice([1, 3])
    weights = {face: random.randint(1, most) for face in range(1, random.randint(3, 6))}
    return Table(weights, sum(weights.values()))


def listed(groups, answer):
    """The result is the law of `answer` for the whole roll, highest first."""
    rolls = []
    for group in groups:
        items = list(Counter(group.law.weights).elements())
        every = itertools.product(items, repeat=group.size)
        rolls.append(Counter(itertools.combinations(items, group.size) if type(group) is CardGroup else every).items())
    ways = Counter()
    for parts in itertools.product(*rolls):
        ways[answer(sorted((x for roll, _ in parts for x in roll), reverse=True))] += math.prod(n for _, n in parts)
    return {x: Fraction(n, ways.total()) for x, n in ways.items()}


@each_seed
def test_folds_over_windows_of_a_mixed_pool(seed):
    random = Random(seed)
    groups = [random.choice([DiceGroup, DiceGroup, CardGroup])(random_die(random), 2) for _ in range(2)]
    added = ((2, 1),) * (seed % 3 == 0)
    folds = [Fold(rule, start := random.randrange(3), random.randint(start + 1, 4), None, added) for rule in RULES]

    def answers(roll):
        roll = sorted(roll + [2] * len(added), reverse=True)
        return tuple(RULES[fold.rule](roll[fold.start : fold.stop]) for fold in folds)

    assert dict(face_by_face(groups, faces_of(groups), folds).chances()) == listed(groups, answers)


@each_seed
def test_a_fold_that_is_blind_to_faces_takes_like_ones_together(seed):
    groups = [DiceGroup(Table(dict.fromkeys(range(6), 1), 6), 1 + seed % 3), DiceGroup(random_die(Random(seed)), 2)]
    law = face_by_face(groups, faces_of(groups), [Fold(DISTINCT_COUNT, 0, 3 + seed % 3)])
    assert dict(law.chances()) == listed(groups, lambda roll: (len(set(roll)),))


@each_seed
def test_two_hands_from_one_deck(seed):
    deck = random_die(Random(seed))
    deck = Table({card: copies + 1 for card, copies in deck.weights.items()}, deck.total + len(deck.weights))
    deals = Counter((a + b, c) for a, b, c in itertools.permutations(Counter(deck.weights).elements(), 3))
    hands = [CardGroup(deck, 2), CardGroup(deck, 1)]
    law = face_by_face(hands, faces_of(hands), [Fold(SUM, 0, 2), Fold(SUM, 2, 3)], [0, 2])
    assert dict(law.chances()) == {sums: Fraction(n, deals.total()) for sums, n in deals.items()}


@each_seed
def test_the_formulas_for_kept_dice_and_the_sieve(seed):
    dice, keep = DiceGroup(random_die(Random(seed)), 4), 1 + seed % 3
    assert dict(highest_sum(dice.law, 4, keep).chances()) == listed([dice], lambda roll: sum(roll[:keep]))
    assert dict(statistic(dice.law, 4, keep).chances()) == listed([dice], lambda roll: roll[keep])
    different = sieve(Dealer(dice, faces_of([dice])), Table({0: 1}, 1), lambda face, state: state + 1)
    assert dict(different.chances()) == listed([dice], lambda roll: len(set(roll)))


@pytest.mark.parametrize(
    "pools", ["3d5", "4d3kh2", "4d3dh1", "draw(3, [1, 1, 2, 3, 4, 5])", "pool(2d4, d6)", "2d3!(1)"]
)
@pytest.mark.parametrize(
    "body", ["t = max(t, n)", "t = 2 * t + face", "t += 1", "t += n * d2", "if n > 1 { return face }; t += n"]
)
def test_a_loop_over_tally_agrees_with_the_naive_evaluator(pools, body):
    text = f"def f() {{ t = 0; for face, n in tally({pools}) {{ {body} }}; return t }}\nf()"
    verdict = comparing.check(text, 3000, but=set(comparing.METHODS) - {"usual"})["usual"].result
    assert verdict == ("bounded" if "!" in pools else "exact")


def test_a_row_of_two_pools_has_both_counts():
    text = "def f() { t = 0; for face, a, b in tally(3d3kh2, 2d4) { t = 3 * t + a - b }; return t }\nf()"
    assert comparing.check(text)["usual"].result == "exact"
    assert oddly.evaluate("P(pairs_won(3d6, 2d6) == 2)") == Fraction(2890, 7776)
