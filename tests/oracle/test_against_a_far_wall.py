"""Generated programs with endlessly many states have the answers that they have with a far wall."""

from collections import Counter

from oracle.endless import verdicts


def test_an_endless_program_agrees_with_its_far_wall():
    found = Counter(verdict for seed in range(7) for verdict in verdicts(seed))
    assert found["exact"] > 15 and not found["refused"]
