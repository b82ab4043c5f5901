"""Covariance and correlation are found from the law of a pair of numbers."""

from operator import itemgetter

from oddly.base import OddlyError, Unmet
from oddly.maths.law import Law
from oddly.maths.pools.sequence import Independent
from oddly.maths.splits import transform
from oddly.maths.summaries import mean, variance
from oddly.values.arithmetic import divide, multiply, numeric, subtract
from oddly.values.comparisons import equal, less
from oddly.values.irrationals import square_root
from oddly.values.value import Value, assume_nonzero, forced, is_symbolic, kind


def covariance(pairs: Law) -> Value:
    return _apart(pairs)[2]


def correlation(pairs: Law) -> Value:
    xs, ys, joint = _apart(pairs)
    if not is_symbolic(both := multiply(variance(xs), variance(ys))) and equal(both, 0):
        raise Unmet("One of these never varies, so they have no correlation.")
    assume_nonzero(both)
    if is_symbolic(joint):  # under one root, symbols can cancel
        return multiply(-1 if less(joint, 0) else 1, square_root(divide(multiply(joint, joint), both)))
    return divide(joint, square_root(both))


def _apart(pairs: Law) -> tuple[Law, Law, Value]:
    """The result has the law of each number of the pair alone, and their covariance."""
    if isinstance(pairs, Independent) and all(law.summable for law, _ in pairs.runs):
        return pairs.runs[0][0], pairs.runs[1][0], 0
    table = transform(pairs, lambda pair: tuple(map(_number, forced(pair))))
    xs, ys, products = (transform(table, part) for part in (itemgetter(0), itemgetter(1), lambda xy: multiply(*xy)))
    return xs, ys, subtract(mean(products), multiply(mean(xs), mean(ys)))


def _number(x: Value) -> Value:
    if kind(x) == "list":
        hint = "For paired data, roll one pair: `x, y = d(zip(xs, ys))`."
        raise OddlyError("A covariance needs outcomes that are numbers, not lists.", hint)
    return numeric(x, "For a covariance, each outcome")
