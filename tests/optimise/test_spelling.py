"""Speed does not hang on spelling: a respelt case gives the same answer, in at most five times the work."""

from collections import Counter
from random import Random

import pytest

from oracle import respell
from oracle.editing import Program
from oracle.respellings import RESPELLINGS

SEED, SAMPLED_SHARE, MOST_WORK, SECONDS = 1, 0.08, 5000, 2
LEAST_SHARE = 0.98
GAME = "total = 0\nfor turn in 1..5 { total += d6 }\nE(total)"


def test_a_sample_of_respellings_keeps_its_answers_and_mostly_its_speed():
    """Each case draws its own lot, so a new one leaves the rest of the sample as it was."""
    cases = [case for case in respell.cases() if Random(f"{SEED} {case.text}").random() < SAMPLED_SHARE]
    originals = respell.measured(cases, Counter(), MOST_WORK, SECONDS)
    trials = [trial for case, original in originals for trial in respell.trials(case, original, SEED, seconds=SECONDS)]
    assert not [str(trial) for trial in trials if trial.verdict in ("differs", "error")]
    assert sum(trial.verdict == "holds" for trial in trials) >= LEAST_SHARE * len(trials) > 0


@pytest.mark.parametrize("kind", RESPELLINGS)
def test_each_respelling_changes_some_case(kind):
    programs = (Program(case.text) for case in respell.cases())
    program, text = next((program, text) for program in programs for text in RESPELLINGS[kind](program))
    assert text.split() != program.text.split() and Program(text).block


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (GAME.replace("d6", "7 - d6"), "holds"),
        (GAME.replace("d6", "d8"), "differs"),
        (GAME.replace("d6", "d6 / 0"), "error"),
        ("spare = 1\nfor turn in 1..40 { spare = (spare * spare + d100) % 9973 }\nP(spare > 0) * 0 + 35/2", "slow"),
    ],
    ids=["same", "changed", "broken", "wasteful"],
)
def test_the_check_can_fail(text, verdict):
    [(case, original)] = respell.measured([respell.Case("game", GAME)], Counter())
    [trial] = respell.trials(case, original, SEED, {"rewrite": lambda program: [text]})
    assert trial.verdict == verdict
