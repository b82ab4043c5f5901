"""Each worker of the server's pool imports this module, which warms it up, and calls `respond` for each request."""

import gc
import json
import traceback
from collections.abc import Callable

from oddly.base import Limits, OddlyError
from oddly.web.answers import answer
from oddly.web.pool import LONGEST_LINE
from oddly.web.problems import problems

# Between them they load the grammar, the library, FLINT, NumPy, SciPy and SymPy. None may start a lasting thread.
WARM_UPS = ["pig(hold=5); 200d6; tree(d2); explain(E(d6))", "symbol N in 1..inf; E(d(N))"]


def respond(request: bytes, limits: Limits, send: Callable[[bytes], None]) -> None:
    """The answer is sent as lines of JSON: any notes, and then the reply."""
    try:
        reply = answer(json.loads(request), limits, lambda note: send(_line(note=note)))
    except ConnectionError:
        raise
    except Exception as fault:
        traceback.print_exc()
        hint = "The terminal that runs `oddly serve` has the details, for a report."
        reply = problems(OddlyError(f"This met a fault in Oddly itself: {type(fault).__name__}.", hint))
    if len(line := _line(reply=reply)) > LONGEST_LINE:
        error = OddlyError(f"The answer is longer than {LONGEST_LINE:,} bytes.", "Use the command line.")
        line = _line(reply=problems(error))
    send(line)


def _line(**message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"


def _warm_up() -> None:
    import scipy.sparse.csgraph
    import scipy.sparse.linalg  # noqa: F401

    for program in WARM_UPS:
        answer({"ask": "results", "program": program}, Limits(), lambda _: None)
    gc.freeze()  # or collecting would copy every page of the process that this was forked from


_warm_up()
