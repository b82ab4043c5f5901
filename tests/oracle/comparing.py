"""Checking one generated program against the naive evaluator, with the engine set to use one method or another."""

import contextlib
from collections import Counter
from fractions import Fraction
from unittest import mock

import oddly
from oddly.errors import LimitError
from oracle import naive

ALWAYS_CHAINS = {"engine.loops.FEW_ROUNDS": 1, "engine.loops.FEW_STATES": 0}
ALWAYS_ARRAYS = {
    "exact.chains.absorption.SMALL_COMPONENT": 0,
    "exact.chains.absorption.SMALL_CHAIN": 0,
    "exact.chains.stepping.WORK_BEFORE_IMPORT": 0,
    "exact.chains.stepping.WORK_BEFORE_ARRAYS": 0,
}
METHODS = {
    "usual": {},
    "no shortcuts": {
        "exact.shortcuts.SHORTCUTS": {},
        "exact.shortcuts._own_rule": lambda name, laws: None,
        "exact.pools.pool.Rolled.closed_form": lambda self, fold: None,
        "engine.frontier._worth_holding": lambda law: False,
    },
    "lazy": {
        "exact.pools.sequence.FEW_LISTS": 0,
        "exact.shortcuts.FEW_OUTCOMES": 0,
        "exact.convolution.PLAIN_WORK": 0,
        "exact.chains.elimination.PLAIN_ENTRIES": 0,
        "engine.calls.NESTED_CALLS": 1,
    },
    "chains": ALWAYS_CHAINS,
    "bulk": ALWAYS_CHAINS
    | ALWAYS_ARRAYS
    | {
        "engine.exploring.BULK_STATES": 0,
        "engine.exploring.BULK_STATES_ONCE_LOADED": 0,
        "engine.exploring.BULK_WIDTH": 0,
        "engine.bulk.evaluating.FEW_CALLS": 0,
    },
}
METHODS["bounds"] = METHODS["bulk"]
# What the contract lets the engine refuse, though a value could be given.
REFUSALS = ("two readings", "holds one number", "cannot be solved", "rolls dice of its own")


@contextlib.contextmanager
def using(method):
    with contextlib.ExitStack() as stack:
        for name, value in METHODS[method].items():
            stack.enter_context(mock.patch(f"oddly.{name}", value))
        yield oddly.Session(digits=8 if method == "bounds" else None, limits=oddly.Limits(seconds=5))


def ends(number):
    return (number.low, number.high) if isinstance(number, oddly.Bounds) else (number, number)


def check(text, methods=METHODS, most_runs=1500):
    """How each method fared: "exact", "bounded", "error", "refused", or "unknown" if too many paths were cut off."""
    try:
        expected = naive.distribution(text, most_runs)
    except naive.Failed:
        expected = None
    verdicts, answers = Counter(), []
    for method in methods:
        try:
            with using(method) as session:
                verdicts[_check(session.evaluate(text), expected, answers, method)] += 1
        except oddly.OddlyError as error:
            if isinstance(error, LimitError) or any(words in error.message for words in REFUSALS):
                verdicts["refused"] += 1
            elif expected and expected[2]:
                verdicts["unknown"] += 1
            else:
                assert not (expected and expected[0]), f"{method}: {error}\n{text}"
                verdicts["error"] += 1
        except AssertionError as error:
            raise AssertionError(f"{method}: {error}\n{text}") from None
    return verdicts


def _check(got, expected, answers, method):
    assert expected is not None, "no error"
    weights, _, unfollowed = expected
    got = got if isinstance(got, oddly.Distribution) else {got: 1}
    finite, kept = getattr(got, "finite", True), sum(weights.values())
    if not unfollowed and method != "bounds":
        assert finite and dict(got) == {x: weight / kept for x, weight in weights.items()}, f"got {got}"
        return "exact"
    likeliest = sorted(weights, key=weights.get, reverse=True)[:6]
    figures = [got[x] if isinstance(got, oddly.Distribution) else got.get(x, 0) for x in likeliest]
    for x, chance in zip(likeliest, figures):
        least, most = weights[x] / (kept + unfollowed), (weights[x] + unfollowed) / (kept + unfollowed)
        assert ends(chance)[1] >= least and ends(chance)[0] <= most, f"{x} has {chance}, not {least} to {most}"
    if not finite and method != "bounds" and all(isinstance(x, int | Fraction) for x in weights) and weights:
        figures += [got.mean(), got.variance()]
    for earlier in answers:  # the methods must also agree with each other, exactly
        assert all(ends(a)[0] <= ends(b)[1] and ends(b)[0] <= ends(a)[1] for a, b in zip(earlier, figures)), (
            "methods differ"
        )
    answers.append(figures)
    return "bounded" if unfollowed < Fraction(1, 10) else "unknown"
