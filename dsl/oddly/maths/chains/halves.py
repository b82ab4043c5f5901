"""Sparse products are made quicker here, by putting rows in an order that suits the processor and sharing them between
two threads.
"""

import numpy as np

from oddly.base import THRESHOLDS
from oddly.base.platform import Executor
from oddly.maths.chains.sparse import Array, Matrix

NEIGHBOURHOOD = 4096


def by_length(rows: Array, lengths: Array) -> Array:
    """Neighbouring rows are sorted by length, which spares the processor a wrong guess at the end of each."""
    ordered: Array = rows[np.argsort(rows // NEIGHBOURHOOD * 16 + np.minimum(lengths[rows], 15), kind="stable")]
    return ordered


class Halves:
    """The later rows of this matrix are multiplied in another thread. Memory is the limit, so more threads would not
    help.
    """

    def __init__(self, matrix: Matrix, thread: Executor) -> None:
        self.thread, self.height = thread, matrix.shape[0]
        self.middle = np.searchsorted(matrix.indptr, len(matrix.data) // 2)
        shared = len(matrix.data) >= THRESHOLDS.shared_product
        self.parts = [matrix[: self.middle], matrix[self.middle :]] if shared else [matrix]

    def __matmul__(self, vector: Array) -> Array:
        if len(self.parts) == 1:
            product: Array = self.parts[0] @ vector
            return product
        product = np.empty(self.height, vector.dtype)
        later = self.thread.submit(lambda: np.copyto(product[self.middle :], self.parts[1] @ vector))
        product[: self.middle] = self.parts[0] @ vector
        later.result()
        return product

    def transposed(self, vector: Array) -> Array:
        """The result is the product of the matrix's transpose with the vector."""
        product: Array = self.parts[0].T @ vector[: self.parts[0].shape[0]]
        for part in self.parts[1:]:
            product += part.T @ vector[self.middle :]
        return product
