"""Look for wrong answers for a long while. From `tests/`: python -m oracle.hunt FIRST_SEED SECONDS"""

import itertools
import sys
import time
import traceback
from collections import Counter
from random import Random

from oracle import comparing, programs


def hunt(first, seconds):
    verdicts, end = Counter(), time.monotonic() + seconds
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(first)):
        random = Random(seed)
        text = (programs.program if seed % 4 else programs.pool_program)(random, endless=seed % 3 == 0)
        try:
            verdicts += comparing.check(text)
        except Exception as error:
            detail = str(error) if isinstance(error, AssertionError) else traceback.format_exc(-2) + text
            print(f"seed {seed}: {detail[-700:]}\n", flush=True)
            verdicts["FAULTS"] += 1
        verdicts["programs"] += 1
    print(dict(verdicts))
    return verdicts["FAULTS"]


if __name__ == "__main__":
    sys.exit(bool(hunt(int(sys.argv[1]), float(sys.argv[2]))))
