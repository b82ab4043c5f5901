"""A top-level statement that no question has read must still show its errors. In a long model most are proved safe.

Running a statement means running all those behind it, which in a network of them is slow or hopeless. So the ranges of
the variables are carried forward through the model, once, and a statement that they show cannot fail, observe or run
for ever is not run. Those behind it are not excused by that, since each is proved safe or run in its own right.

    rain = flip(0.2); wet = flip(0.9 if rain else 0.1)    # `rain` is a truth value, so the chance is 0.9 or 0.1
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from oddly.analysis.interpreter import Env, Interpreter, Ranges, TooLong
from oddly.analysis.ranges import ANY, NO_VALUE, join, union
from oddly.base import THRESHOLDS, derived
from oddly.ir.graph import Return, Tally
from oddly.ir.model import Fragment, Model, with_sources

UNKNOWN = join(ANY, NO_VALUE)


class Proof(NamedTuple):
    """A proof says whether a statement `is_safe`, and has the ranges of the variables that it has `written`."""

    is_safe: bool
    written: Env


_proofs: Callable[[Fragment], list[Proof]] = derived(lambda fragment: [])  # at most one, kept from input to input


def in_doubt(model: Model) -> Iterator[Fragment]:
    """This yields each statement that must be run. The latest comes first, since running it may check others."""
    fragments = [fragment for _, fragment in model.latest_first()]
    unchecked = [fragment for fragment in fragments if not fragment.checked]
    if len(fragments) >= THRESHOLDS.long_model:
        _prove(sorted(with_sources(unchecked), key=lambda fragment: fragment.serial))
    return (fragment for fragment in unchecked if not fragment.checked)


def _prove(fragments: list[Fragment]) -> None:
    """The statements are taken in order, and each that is proved safe counts as checked from then on."""
    env: Env = {}
    calls = Interpreter().calls
    for fragment in fragments:
        if not (proofs := _proofs(fragment)):
            interpreter = Interpreter()
            interpreter.calls = calls  # each statement has its own allowance of steps, but a call is followed once
            proofs.append(_proof(fragment, {name: env.get(name, UNKNOWN) for name in fragment.reads}, interpreter))
        fragment.checked |= proofs[0].is_safe
        env |= proofs[0].written


def _proof(fragment: Fragment, given: Env, interpreter: Interpreter) -> Proof:
    """A statement with a number that has no bound is not called safe, since it may have no exact answer."""
    graph = fragment.graph
    if Tally not in map(type, graph.code):
        with suppress(TooLong):
            ranges = Ranges(graph, given, interpreter)
            ends = [env for place, env in ranges.before.items() if isinstance(graph.code[place], Return)] or [{}]
            numbers = (held for findings in ranges.at.values() for held in findings.ranges.values() if held.numeric)
            is_bounded = all(-math.inf < held.low and held.high < math.inf for held in numbers)
            written = {name: union(env.get(name, UNKNOWN) for env in ends) for name in fragment.writes}
            return Proof(is_bounded and all(map(ranges.is_safe, ranges.before)), written)
    return Proof(False, dict.fromkeys(fragment.writes, UNKNOWN))
