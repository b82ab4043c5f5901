"""SciPy's sparse LU, in a thread of its own.

It cannot be interrupted, but it lets go of the interpreter, so the caller can go on ticking and give up when time is
out. SciPy only frees factors in the thread that made them, and leaks them in any other. So they never leave this class.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Self

from scipy.sparse.linalg import splu

from oddly.base.limits import REPORT_INTERVAL, budget
from oddly.exact.chains.sparse import Array, Matrix


class Stalled(Exception):
    """Floating point makes no progress on this chain, or its numbers do not fit machine words."""


class Factoriser:
    """Factors last until the end of its `with` block."""

    def __init__(self, phase: str) -> None:
        self.phase, self.thread = phase, ThreadPoolExecutor(1)
        self._factors: list[Any] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self.thread.submit(self._factors.clear)
        self.thread.shutdown(wait=failure is None or failure is Stalled)

    def add(self, matrix: Matrix, ordering: str, **tuning: Any) -> int:
        """Factorise an M-matrix, whose diagonal needs no pivoting, and give the number to solve with."""
        work = self.thread.submit(lambda: self._factors.append(splu(matrix.tocsc(), ordering, 0.0, **tuning)))  # type: ignore[call-overload, unused-ignore]
        while wait([work], REPORT_INTERVAL).not_done:
            budget().tick(self.phase)
        try:
            work.result()
        except RuntimeError:  # it is singular, to floating point
            raise Stalled from None
        return len(self._factors) - 1

    def solve(self, number: int, b: Array, transpose: bool) -> Array:
        solution: Array = self._factors[number].solve(b, "T" if transpose else "N")
        return solution
