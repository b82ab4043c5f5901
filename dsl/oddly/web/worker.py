"""A worker of the server's pool. Importing this warms it up."""

import gc
import json
from collections.abc import Callable

from oddly.base import Limits
from oddly.web.answers import answer

# Between them they load the grammar, the library, FLINT, NumPy, SciPy and SymPy. None may start a lasting thread.
WARM_UPS = ["pig(hold=5); 200d6; tree(d2); explain(E(d6))", "symbol N; E(d(N))"]


def respond(request: bytes, limits: Limits, send: Callable[[bytes], None]) -> bytes:
    reply = answer(json.loads(request), limits, lambda note: send(json.dumps({"note": note}).encode()))
    return json.dumps({"reply": reply}).encode()


def _warm_up() -> None:
    import scipy.sparse.csgraph
    import scipy.sparse.linalg  # noqa: F401

    for program in WARM_UPS:
        answer({"ask": "results", "program": program}, Limits(), lambda _: None)
    gc.freeze()  # or collecting would copy every page of the process that this was forked from


_warm_up()
