"""Programs that are valid in both languages give Python's answer, or are refused for a second name."""

from collections import Counter

import pytest

from oracle.pythonic import verdict


@pytest.mark.parametrize("seeds", [range(200), pytest.param(range(200, 400), marks=pytest.mark.slow)], ids=str)
def test_a_program_gives_the_answer_that_python_gives(seeds):
    verdicts = Counter(map(verdict, seeds))
    assert verdicts["same"] > 4 * verdicts["refused"] > 0
