"""Each worker of the server's pool imports this module, which warms it up."""

import gc

from oddly.base import Limits
from oddly.web.answers import answer

# Between them they load the grammar, the library, FLINT, NumPy, SciPy and SymPy. None may start a lasting thread.
WARM_UPS = ["pig(hold=5); 200d6; tree(d2); explain(E(d6))", "symbol N in 1..inf; E(d(N))"]


def _warm_up() -> None:
    import scipy.sparse.csgraph
    import scipy.sparse.linalg  # noqa: F401

    for program in WARM_UPS:
        answer({"ask": "results", "program": program}, Limits(), lambda _: None)
    gc.freeze()  # or collecting would copy every page of the process that this was forked from


_warm_up()
