"""This hunts for wrong answers. From `tests/`: python -m oracle.hunt FIRST_SEED SECONDS [FAMILY ...]"""

import itertools
import sys
import time
import traceback
from collections import Counter

from oracle import comparing, programs
from oracle.checks import checking_passes, counting_firings


def hunt(first, seconds, families, fired):
    firings = Counter()
    verdicts, end = {family: Counter() for family in families}, time.monotonic() + seconds
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(first)):
        for family, counts in verdicts.items():
            text = programs.program(family, seed)
            try:
                counts.update([verdict.result for verdict in comparing.check(text).values()], programs=1)
            except Exception as error:
                detail = str(error) if isinstance(error, AssertionError) else traceback.format_exc(-2) + text
                print(f"{family} {seed}: {detail[-1000:]}\n", flush=True)
                counts.update(programs=1, FAULTS=1)
            firings.update(fired)
            fired.clear()
    for family, counts in verdicts.items():
        print(family, dict(sorted(counts.items())))
    print("programs for which each reduction fired:", dict(firings.most_common()))
    return any(counts["FAULTS"] for counts in verdicts.values())


if __name__ == "__main__":
    with checking_passes(), counting_firings() as fired:
        sys.exit(hunt(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3:] or programs.FAMILIES, fired))
