"""These are the built-in functions. Each is called as a program's own is, so it is run for each roll where it takes no
dice.
"""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple, Protocol

from oddly.anydice.operators import EQUAL, combine, count, each, kept
from oddly.anydice.sequences import backwards, ranked
from oddly.anydice.settings import Settings
from oddly.anydice.tree import Parameter, Signature
from oddly.anydice.values import CONVERSIONS, EMPTY, Dice, Value, as_items, dice_of
from oddly.base import budget
from oddly.base.folders import help_sections
from oddly.maths.convolution import bits_of, need_room
from oddly.maths.law import reduced
from oddly.maths.sums import Uniform

WHOLE = Fraction(1)


class CallContext(Protocol):
    settings: Settings

    def warn(self, topic: str, message: str, hint: str, weight: Fraction = WHOLE) -> None: ...


class Builtin(NamedTuple):
    """A built-in function's `run` takes the context, and then the arguments."""

    parameters: tuple[Parameter, ...]
    conversions: tuple[Callable[[Value], Value], ...]
    run: Callable[..., Value]
    doc: str


DOCS = help_sections("anydice", "library.md")  # where `oddly test` can update each example
POOLS = ("D:d", "A:d and B:d", "A:d and B:d and C:d")
BUILTINS: dict[Signature, Builtin] = {}


def _builtin(name: str, run: Callable[..., Value]) -> None:
    words = name.split()
    parameters = tuple(Parameter(*f"{word}:?".split(":")[:2]) for word in words if not word.islower())
    signature = " ".join(word if word.islower() else "?" for word in words)
    BUILTINS[signature] = Builtin(parameters, tuple(CONVERSIONS[kind] for _, kind in parameters), run, DOCS[name])


def _explode(context: CallContext, dice: Dice) -> Dice:
    """An exploding die shows its highest face `k` times and then another face, or any face at all once `k` is the
    depth.
    """
    if dice.is_empty:
        return EMPTY
    die, depth, weights = dice.total, context.settings.explode_depth, Counter[int]()
    top = max(die.weights)
    need_room(len(die.weights) * (depth + 1), bits_of(die.total, depth + 1))
    for k in range(depth + 1):
        budget().tick()
        lead = die.weights[top] ** k * die.total ** (depth - k)
        for face, weight in die.weights.items():
            if face != top or k == depth:
                weights[k * top + face] += lead * weight
    _warn_of_cut(context, dice, Fraction(die.weights[top], die.total) ** (depth + 1))
    return dice_of(reduced(dict(weights), die.total ** (depth + 1)), (depth + 1) * dice.error)


def _warn_of_cut(context: CallContext, dice: Dice, cut: Fraction) -> None:
    depth = context.settings.explode_depth
    chance = str(cut) if cut.denominator < 10**9 else f"about {float(cut):.2g}" if cut > 1e-99 else "under 1e-99"
    own = f"d{dice.law.sides}!" if isinstance(dice.law, Uniform) and dice.count == 1 else "explode(die, on=[face])"
    message = f"The explode depth is {depth}, so the rolls that would go on are cut off. Their chance is {chance}."
    raised = f'Raise it with `set "explode depth" to {2 * depth}`.'
    context.warn("explode", message, f"{raised} In Oddly's own language, `{own}` has no limit.", cut)


def _keep(skipped: Callable[[int], int], _: CallContext, number: int, *pools: Dice) -> Dice:
    """The result is the sum of `number` of the dice. Given how many are not kept, `skipped` says how many of those lie
    above the ones that are.
    """
    size = sum(dice.count for dice in pools if not dice.is_empty)
    number = max(min(number, size), 0)
    start = skipped(size - number)
    return kept(pools, [range(start, start + number)])


def _count(_: CallContext, values: Value, items: Value) -> int:
    values = as_items(values)
    return count(items, EQUAL, values[0]) if len(values) == 1 else count(items, _occurrences, values)


def _occurrences(item: int, values: tuple[int, ...]) -> int:
    return values.count(item)


_builtin("absolute N", lambda _, value: each(abs, value))
_builtin("S:s contains N:n", lambda _, items, n: min(count(items, EQUAL, n), 1))
_builtin("count VALUES:s in S:s", _count)
_builtin("explode D:d", _explode)
_builtin("maximum of D:d", lambda _, dice: max(dice.total.weights, default=0))
_builtin("reverse S:s", lambda _, items: backwards(items))
_builtin("sort S:s", lambda context, items: ranked(items, context.settings.highest_first))
_builtin("middle N:n of D:d", partial(_keep, lambda spare: spare // 2))
for _end, _skipped in (("highest", lambda spare: 0), ("lowest", lambda spare: spare)):
    _builtin(f"{_end} of A and B", lambda _, a, b, name=_end: combine(name, a, b))
    for _pools in POOLS:
        _builtin(f"{_end} N:n of {_pools}", partial(_keep, _skipped))
