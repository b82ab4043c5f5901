"""One generated program is checked against the naive evaluator, with the engine set to use one method or another."""

import contextlib
import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple
from unittest import mock

import oddly
from oddly.base.errors import LimitError
from oddly.base.limits import Budget
from oddly.base.thresholds import THRESHOLDS
from oddly.display.numbers import Style
from oddly.engine import restarts
from oddly.maths.law import Table
from oddly.optimise.passes.pipeline import PASSES
from oddly.optimise.reductions.plans import SWITCHES
from oddly.results.distribution import is_endless
from oddly.values.bounds import Imprecise
from oracle import frequencies, naive
from oracle.checks import allowing_slips
from oracle.plain import QUERIES, Failed, kind

LAZY_CARDS = {"few_orders": 0, "listed_orders": 0, "few_rolls": 0}
ALWAYS_CHAINS = {"few_rounds": 1, "few_states": 0} | LAZY_CARDS
ALWAYS_ARRAYS = dict.fromkeys(
    ["small_component", "small_chain", "plain_steps", "bulk_states", "bulk_width", "few_calls"], 0
)
NO_RESTARTS = {"heavy_work": math.inf}
# The thresholds that send a small program down each path.
METHODS = {
    "usual": NO_RESTARTS,
    "no shortcuts": {"shortcuts": False},
    "lazy": {"few_lists": 0, "few_outcomes": 0, "plain_products": 0, "plain_entries": 0, "nested_calls": 1}
    | LAZY_CARDS,
    "facts": {"few_lists": 0, "few_hands": 0, "hot_rounds": 0} | LAZY_CARDS,
    "chains": ALWAYS_CHAINS,
    "bulk": ALWAYS_CHAINS | ALWAYS_ARRAYS | NO_RESTARTS,
}
NO_PROBES = {"probed_bits": 0}  # the clock stops a probe, so its work is not the same on every machine
METHODS["bounds"] = METHODS["bulk"] | NO_PROBES
METHODS["one pass off"] = {"few_orders": 0, "few_hands": 3}
METHODS["no passes"] = {"passes_off": frozenset(PASSES) - {"inlining"}} | LAZY_CARDS
AT_ONCE = {"heavy_work": 0, "hot_rounds": 0, "wide_round": 0, "trial_work": 0} | LAZY_CARDS
METHODS["reduced"] = METHODS["one reduction off"] = AT_ONCE
METHODS["factored"] = AT_ONCE | {"trial_work": 20_000}
METHODS["eliminated"] = AT_ONCE | {"saved_bits": -math.inf, "passes_off": frozenset(["factoring", "symmetry"])}
METHODS["layers"] = ALWAYS_CHAINS | ALWAYS_ARRAYS
METHODS["layers"] |= dict.fromkeys(["wide_states", "wide_steps", "wide_chain", "wide_layer"], 0)
METHODS["layers"] |= dict.fromkeys(["wide_sweep", "lone_limbs", "shared_product", "iterate_from"], 0)
METHODS["reduced bounds"] = METHODS["layers"] | METHODS["factored"] | NO_PROBES
# These start again part of the way through the work that "usual" took. One goes on with the reductions. The other
# drops its work even where they find nothing, and runs the same graph again with whatever the caches then hold.
METHODS["reduced midway"] = METHODS["dropped midway"] = {}
METHODS["samples"] = METHODS["formulas"] = {}
SYMBOLS = "symbol K in 0..inf; symbol Q"
PLAIN_DIE = re.compile(r"(?<=[\d (\[)-])d([234])\b(?!!)|^d([234])\b(?!!)", re.MULTILINE)
SAMPLE_SIZE = 250
# What the contract lets the engine refuse, though a value could be given.
REFUSALS = (
    "two readings",
    "holds one number",
    "cannot be solved",
    "rolls dice of its own",
    "rolled earlier",
    "whose course is random",
    "while a random loop",
    "inside a loop over `tally`",
    "A decision cannot be made here",
    "work left to do",
    "only if their faces are numbers",
    "one joint roll",
    "the order of the face-down cards",
)
# What the contract lets it refuse where a number is a symbol.
NO_FORMULA = (
    "holds a symbol",
    "the number of sides is a symbol",
    "no formula",
    "too many cases",
    "endlessly many cases",
    "too many states for a formula",
    "symbol's number of",
    "With a symbol for",
    "depends on its symbol",
    "depends on a symbol",
    "known fractions",
)
# Work is the outcomes put in tables and the ticks of the budget, on any machine. The clock is only a backstop.
MOST_WORK, WORK_OF_A_TICK = 200_000, 10
MOST_SECONDS = 120


class Meter:
    """A meter counts work, and refuses the program once there has been more than `most`."""

    def __init__(self, most):
        self.most, self.work = most, 0
        self.spent = 0  # as the engine counts it

    def counting(self, owner, name, cost):
        method = getattr(owner, name)

        def counted(instance, *given, **named):
            self.work += cost(*given)
            if self.work > self.most:
                raise LimitError("This is too much work for a test.")
            method(instance, *given, **named)
            self.spent = max(self.spent, getattr(instance, "work", 0))

        return mock.patch.object(owner, name, counted)

    @contextlib.contextmanager
    def running(self):
        with (
            self.counting(Budget, "tick", lambda *progress: WORK_OF_A_TICK),
            self.counting(Table, "__init__", lambda weights, total: len(weights)),
            self.counting(Budget, "safe_point", lambda *point: 0),
        ):
            yield


class Verdict(NamedTuple):
    """`result` is "exact", "bounded", "error", "refused", or "unknown" if too many paths were cut off."""

    result: str
    work: int


@contextlib.contextmanager
def using(method, **thresholds):
    with contextlib.ExitStack() as stack:
        for name, value in (METHODS[method] | thresholds).items():
            stack.enter_context(mock.patch.object(THRESHOLDS, name, value))
        stack.enter_context(allowing_slips())
        if method == "dropped midway":
            stack.enter_context(always_restarting())
        limits = oddly.Limits(states=10**6, seconds=MOST_SECONDS)
        yield oddly.Session(digits=8 if method.endswith("bounds") else None, limits=limits)


def always_restarting():
    until_due = restarts._until_due

    def dropping(graph, plain, patience, reconsider):
        return until_due(graph, plain, patience, lambda point: plain)

    return mock.patch.object(restarts, "_until_due", dropping)


def ends(number):
    return (number.low, number.high) if isinstance(number, oddly.Bounds) else (number, number)


def overlap(a, b):
    return ends(a)[0] <= ends(b)[1] and ends(b)[0] <= ends(a)[1]


class Expected(NamedTuple):
    weights: dict
    discarded: Fraction
    unfollowed: Fraction

    def likeliest(self, count):
        return sorted(self.weights, key=self.weights.get, reverse=True)[:count]

    def chance(self, x):
        whole = 1 - self.discarded
        return oddly.Bounds(self.weights[x] / whole, (self.weights[x] + self.unfollowed) / whole)

    @property
    def verdict(self):
        return "exact" if not self.unfollowed else "bounded" if self.unfollowed < Fraction(1, 10) else "unknown"


class Failing(NamedTuple):
    """A program fails in a run of this chance, so nothing is expected of its outcomes."""

    chance: Fraction

    def __bool__(self):
        return False


def check(text, most_runs=800, most_work=MOST_WORK, but=()):
    """The result has the verdict on each method. A wrong answer, a wrong error or a crash is an `AssertionError`."""
    try:
        expected = Expected(*naive.distribution(text, most_runs))
    except Failed as failure:
        expected = Failing(failure.chance)
    verdicts, answers, whole_work = {}, defaultdict(list), THRESHOLDS.heavy_work
    for method in [name for name in METHODS if name not in _idle(text) and name not in but]:
        meter, thresholds = Meter(most_work), {}
        if names := {"one pass off": PASSES, "one reduction off": SWITCHES}.get(method):
            thresholds["passes_off"] = frozenset([min(names, key=lambda name: _lot(name + text))])
        if method.endswith("midway"):
            thresholds["heavy_work"] = whole_work * _lot(method + text)
        try:
            with using(method, **thresholds) as session, meter.running():
                verdicts[method] = Verdict(_result(method, session, text, expected, answers), meter.work)
        except AssertionError as error:
            raise AssertionError(f"{method}: {error}\n{text}") from None
        if method == "usual":
            whole_work = meter.spent
    return verdicts


def _idle(text):
    """These methods would do nothing with the program that another does not."""
    idle = set() if with_symbols(text) else {"formulas"}
    if not re.search("def|for|while", text):
        idle |= {
            "one reduction off",
            "factored",
            "eliminated",
            "layers",
            "reduced bounds",
            "reduced midway",
            "dropped midway",
        }
    return idle if re.search("shuffle|deal|tally", text) else idle | {"facts"}


def _lot(text):
    """The result is a number from 0 to 1 that is fixed by the text. So a new pass leaves most programs their lots."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()) / 2**256


def with_symbols(text):
    """The result is the same program with a first line that sets `K` and `Q`, or `None` if it has no use for them.

    Unless it has such a line already, one of its fair dice gets the chance `Q` of showing 1.
    """
    if text.startswith("K = "):
        return text
    if not (dice := list(PLAIN_DIE.finditer(text))):
        return None
    die = dice[int(_lot(text) * len(dice))]
    sides = int(die[1] or die[2])
    faces = ["1: Q", f"2: 2/{sides} - Q", *(f"{face}: 1/{sides}" for face in range(3, sides + 1))]
    return f"K = 0; Q = 1/{sides}\n{text[: die.start()]}d{{{', '.join(faces)}}}{text[die.end() :]}"


def _result(method, session, text, expected, answers):
    checks = {"samples": _check_samples, "formulas": _check_formulas}
    try:
        return checks.get(method, _check_law)(session, text, expected, answers)
    except oddly.OddlyError as error:
        assert "--max-seconds" not in str(error.hint), "it takes minutes, with little work counted"
        allowed = (
            REFUSALS + NO_FORMULA * (method == "formulas") + ("needs an aim",) * ("inlining" in THRESHOLDS.passes_off)
        )
        endless_run = method == "samples" and "may never end" in error.message  # the others must then say so too
        is_refusal = isinstance(error, LimitError | Imprecise) or any(words in error.message for words in allowed)
        if is_refusal and not endless_run:
            return "refused"
        if expected and expected.unfollowed:
            if method != "formulas" and not session.digits:
                _agree(answers["fails"], [1])
            return "unknown"
        assert not (expected and expected.weights), error
        return "error"


def _check_law(session, text, expected, answers):
    got = session.evaluate(text)
    assert expected and (expected.weights or expected.unfollowed), "no error"
    if not session.digits:
        _agree(answers["fails"], [0])
    if isinstance(got, int | Fraction | oddly.Bounds):
        _agree(answers["number"], [got])
    if isinstance(got, oddly.Bounds):
        assert all(overlap(got, x) for x in expected.weights), f"got {got}"
        return expected.verdict
    if isinstance(got, Mapping) and not isinstance(got, oddly.Distribution) and oddly.Bounds in map(type, got.values()):
        assert all(set(x) == set(got) and all(overlap(got[key], x[key]) for key in x) for x in expected.weights), got
        return expected.verdict
    got = got if isinstance(got, oddly.Distribution) else Counter([got])
    if not expected.unfollowed and not session.digits:
        assert not is_endless(got) and dict(got) == {x: expected.chance(x).low for x in expected.weights}, f"got {got}"
        return "exact"
    figures = [got[x] for x in expected.likeliest(6)]
    for x, chance in zip(expected.likeliest(6), figures):
        assert overlap(chance, expected.chance(x)), f"{x} has {chance}, not {expected.chance(x)}"
    if is_endless(got) and not session.digits and expected.weights and set(map(kind, expected.weights)) == {"number"}:
        figures += _summaries(got)
    _agree(answers["figures"], figures)
    return expected.verdict


def _agree(others, figures):
    """The methods must also agree with each other, exactly, where the naive evaluator cannot follow every run."""
    assert all(all(map(overlap, other, figures)) for other in others), f"methods differ: {figures}, {others[0]}"
    others.append(figures)


def _summaries(endless):
    """Moments and chances are found in different ways, so the likeliest outcomes check the mean and the variance."""
    mean, variance, head = endless.mean(), endless.variance(), endless.head(25)
    rest, spread = 1 - sum(head.values()), variance - sum(p * (x - mean) ** 2 for x, p in head.items())
    assert sum(p * (x - mean) for x, p in head.items()) ** 2 <= rest * spread, "the mean is not that of the chances"
    assert spread <= rest * (variance + 100 * max((x - mean) ** 2 for x in head)) * 100, "the variance is too large"
    median = endless.median()
    assert endless.at_most(median) - endless[median] < Fraction(1, 2) <= endless.at_most(median), "not the median"
    return [mean, variance]


def _check_samples(session, text, expected, answers):
    """The frequencies of a sample fit the chances, and an error that is likely enough is met."""
    setup, _, result = text.rpartition("\n")
    sample = session.evaluate(f"{setup}\nsample({SAMPLE_SIZE}, {result}, seed = 1)")
    if not expected:
        assert (1 - expected.chance) ** SAMPLE_SIZE > frequencies.FALSE_ALARM, "no run failed"
        return "unknown"
    assert expected.weights or expected.unfollowed, "every run should have been discarded"
    chances = {x: expected.chance(x).low for x in expected.weights}
    frequencies.check(sample, chances, expected.unfollowed / (1 - expected.discarded))
    return expected.verdict


def _check_formulas(session, text, expected, answers):
    """Filling in a formula gives what the numbers give. Where they give an error, so must it."""
    numbers, *setup, result = with_symbols(text).split("\n")
    session.run("\n".join([SYMBOLS, *setup]))

    def filled(query):
        return session.evaluate(f"subs({query}, {numbers.replace(';', ',')})")

    if not expected:
        try:
            naive.distribution("\n".join([numbers, *setup, "0"]))
        except Failed:  # a formula need not assume what only a statement that it does not read needs
            return "unknown"
        raise AssertionError(f"no error, but {filled(f'P(({result}) == 0)')}")
    for x in expected.likeliest(2):
        written = Style(full=True).value(x)
        assert overlap(chance := filled(f"P(({result}) == {written})"), expected.chance(x)), f"{x} has {chance}"
    if expected.weights and not expected.unfollowed and set(map(kind, expected.weights)) == {"number"}:
        chances = {x: expected.chance(x).low for x in expected.weights}
        for name in ("E",) if float in map(type, chances) else ("E", "variance"):  # `inf` has no variance
            assert (got := filled(f"{name}({result})")) == QUERIES[name](chances), f"{name} is {got}"
    return expected.verdict
