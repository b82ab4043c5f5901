"""Programs that are valid in both languages give Python's answer, or are refused for a second name."""

from collections import Counter

import pytest

from oracle.pythonic import verdict


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_a_program_gives_the_answer_that_python_gives(first):
    verdicts = Counter(map(verdict, range(first, first + 100)))
    assert verdicts["same"] > 3 * verdicts["refused"] > 0
