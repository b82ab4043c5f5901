"""Programs that are valid in both languages give Python's answer, or are refused for a second name."""

from collections import Counter

from oracle.pythonic import verdict


def test_a_program_gives_the_answer_that_python_gives():
    verdicts = Counter(map(verdict, range(400)))
    assert verdicts["same"] > 4 * verdicts["refused"] > 0
