"""SciPy's sparse LU factorisation is run in a thread of its own.

It cannot be interrupted, but it lets go of the interpreter, so the caller can go on ticking and give up when time is
out. SciPy only frees factors in the thread that made them, and leaks them in any other. So they never leave this class.
"""

from typing import Any, Self

from scipy.sparse.linalg import splu

from oddly.base.platform import awaited, threads
from oddly.maths.chains.chain import Stalled
from oddly.maths.chains.sparse import Array, Matrix


class Factoriser:
    """The factors that a factoriser makes last until the end of its `with` block."""

    def __init__(self, phase: str) -> None:
        self.phase, self.thread = phase, threads(1)
        self._factors: list[Any] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self.thread.submit(self._factors.clear)
        self.thread.shutdown(wait=failure is None or failure is Stalled)

    def add(self, matrix: Matrix, ordering: str, **tuning: Any) -> int:
        """This factorises an M-matrix, whose diagonal needs no pivoting. The result is the number to solve with."""
        work = self.thread.submit(lambda: self._factors.append(splu(matrix.tocsc(), ordering, 0.0, **tuning)))  # type: ignore[call-overload, unused-ignore]
        try:
            awaited(work, self.phase)
        except RuntimeError:  # it is singular, to floating point
            raise Stalled from None
        return len(self._factors) - 1

    def solve(self, number: int, b: Array, transpose: bool) -> Array:
        solution: Array = self._factors[number].solve(b, "T" if transpose else "N")
        return solution
