"""Small programs are forced through each way of simulating here.

From `tests/`, this compares generated ones with the naive evaluator: python -m oracle.simulating FIRST_SEED COUNT
"""

import contextlib
import math
import sys
from unittest import mock

from oddly.engine.simulation import pilots, rows, schedule
from oracle import comparing, programs

IN_ROWS = {"PILOT_WORK": 0, "BULK_WORK": 0, "FEWEST_ROWS": 1}
# Each way has its settings for the schedule, and for rows. The last leaves rows midway, as when they do not pay.
WAYS = {
    "piloted": ({"PILOT_WORK": math.inf}, {}),
    "translated": ({"PILOT_WORK": 0, "BULK_WORK": math.inf}, {}),
    "rows": (
        IN_ROWS | {"ROWS_SHARE": 1e9},
        {"FEW_ROWS": 3, "WORK_OF_A_CELL": 0, "WORK_OF_A_COLUMN": 0, "WORK_OF_A_ROW": 0},
    ),
    "rows at first": (IN_ROWS, {"FEW_ROWS": 20}),
}


@contextlib.contextmanager
def using(way):
    with contextlib.ExitStack() as stack:
        for module, settings in zip((schedule, rows), WAYS[way]):
            for name, value in settings.items():
                stack.enter_context(mock.patch.object(module, name, value))
        stack.enter_context(mock.patch.object(pilots, "FEW_RESIZINGS", math.inf))
        yield


def check(text):
    for way in WAYS:
        with using(way):
            try:
                comparing.check(text, but=comparing.METHODS.keys() - {"samples"})
            except AssertionError as error:
                raise AssertionError(f"{way}, {error}") from None


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        for family in programs.FAMILIES:
            check(programs.program(family, seed))
