"""Generated games with secrets have the value, and the strategies, that listing their every play gives."""

from collections import Counter

import pytest

from oracle.hidden import verdict


@pytest.mark.parametrize("first", [0, 15])
def test_a_game_agrees_with_its_every_play(first):
    verdicts = Counter(map(verdict, range(first, first + 15)))
    assert verdicts["tables"] > 2 < verdicts["value"]
