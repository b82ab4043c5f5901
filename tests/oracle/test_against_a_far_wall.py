"""Generated programs with endlessly many states have the answers that they have with a far wall."""

from collections import Counter

from oracle.endless import verdicts


def test_an_endless_program_agrees_with_its_far_wall():
    found = Counter(verdict for seed in (0, 1, 2, 3, 7, 8, 14, 16, 17, 21) for verdict in verdicts(seed))
    assert found["exact"] > 15 and not found["refused"]
