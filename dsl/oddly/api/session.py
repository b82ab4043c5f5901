"""A session is the way into Oddly from Python, and the command line and the page use one too."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Any

from oddly.api.objects import Distribution, result_of
from oddly.api.precision import TRIES, precisely, within
from oddly.api.text_order import has_text_outcomes, texts_in
from oddly.base import (
    USUAL_LIMITS,
    Budget,
    LimitError,
    Limits,
    OddlyError,
    OddlyWarning,
    Progress,
    Source,
    Span,
    setting,
)
from oddly.base.platform import enforce
from oddly.classroom.queries import answer
from oddly.engine.calls.recursion import law_of_call
from oddly.engine.run import CURRENT, Memo, Run
from oddly.engine.toplevel import Shown, TopLevel, program_in
from oddly.lint.findings import Slip
from oddly.lower.given import GivenNames, free_names
from oddly.lower.linker import Lowered
from oddly.lower.names import Entry, Known, Names, entries
from oddly.results.conversion import from_python
from oddly.results.result import Placed, Result
from oddly.syntax import habits, hints, tree
from oddly.syntax.files import ANYDICE, FOLDERS, LANGUAGES, ODDLY, is_anydice_file, plain_lines, read_program
from oddly.values.bounds import precision
from oddly.values.value import AbstractValue

if TYPE_CHECKING:
    from oddly.api.anydice import GlobalScope

# What makes an input's definitions last, once it has not failed.
Keep = Callable[[], None]
# A program's text, or the path of its file.
Input = Source | str | os.PathLike[str]


class Session:
    """A session keeps definitions and variables from one input to the next. A failed input leaves them as they were.

    With `digits`, a number may come back as `Bounds`. `use` can read files under `paths`, and nowhere else.
    `progress` is called now and then during long work. Use a session from one thread at a time, except for `cancel`.
    The `language` of its programs is "oddly" or "anydice", which a file ending in `.anydice` always is.
    """

    _top_level = TopLevel
    _seeds: Random | None = None
    _cancel: Callable[[], None] | None = None  # which stops the session that `exact` works in

    def __init__(
        self,
        *,
        digits: int | None = None,
        limits: Limits | None = None,
        paths: Iterable[str | os.PathLike[str]] = (),
        progress: Callable[[Progress], object] | None = None,
        language: str = ODDLY,
    ) -> None:
        if language not in LANGUAGES:
            raise OddlyError(f'`language` must be "{ODDLY}" or "{ANYDICE}", not {language!r}.')
        if isinstance(paths, str | os.PathLike):
            raise OddlyError("`paths` must be a list of folders.", f"Write `paths=[{str(paths)!r}]`.")
        self.digits, self.limits, self.progress = digits, limits or USUAL_LIMITS, progress
        self._paths = [os.path.realpath(path) for path in paths]
        self._language, self._budget = language, Budget()
        self.reset()

    @property
    def language(self) -> str:
        return self._language

    @property
    def digits(self) -> int | None:
        return self._digits

    @digits.setter
    def digits(self, digits: int | None) -> None:
        if digits is not None and (type(digits) is not int or not 1 <= digits <= 10_000):
            raise OddlyError(f"`digits` must be a whole number from 1 to 10000, not {digits!r}.")
        self._digits = digits

    @property
    def finished(self) -> list[Result]:
        """If the latest input failed or was interrupted, these are the results that it had finished by then."""
        return [result for _, result in self._finished]

    def evaluate(self, source: str, /, **values: Any) -> Any:
        """The program is run with `values` as variables. It gives its last result's value, or `None`."""
        results = self.run(source, **values)
        return results[-1].value if results else None

    def run(self, source: str, /, **values: Any) -> list[Result]:
        """The program is run with `values` as variables, and gives every result in order."""
        if not isinstance(source, str):
            raise OddlyError(f"A program is text, not {type(source).__name__}.")
        return self._run(Source(plain_lines(source)), values)

    def run_file(self, path: str | os.PathLike[str], /, **values: Any) -> list[Result]:
        """The program in a file is run with `values` as variables, and gives every result in order."""
        return self._run(path, values)

    def exact(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Distribution:
        """The result is the distribution of what a Python function returns, with this session's digits and limits.

        The function is read, and never called.
        """
        session = _OfFunction(function, args, kwargs, digits=self.digits, limits=self.limits, progress=self.progress)
        self._cancel = session.cancel
        value = session._run(Source("", python=True), {})[-1].value
        return value if isinstance(value, Distribution) else evaluate("d{x}", x=value)

    def names(self) -> dict[str, Entry]:
        """The mapping describes every name that a program could mention now."""
        if self._language == ODDLY:
            return entries(self._names)
        from oddly.api import anydice

        return anydice.entries(self._scope or anydice.GlobalScope())

    def reset(self) -> None:
        """The session forgets every definition and variable."""
        self._names, self._unused = Names(), GivenNames()
        self._scope: GlobalScope | None = None
        self._lowered: Lowered = {}
        self._finished: Placed = []
        self._memos: dict[int | None, Memo] = {}

    def cancel(self) -> None:
        """The running input stops with a `LimitError`. This may be called from another thread, or from `progress`."""
        self._budget.cancelled = True
        if self._cancel:
            self._cancel()

    def _run(self, given: Input, values: Mapping[str, Any], *, is_last: bool = True) -> list[Result]:
        """The session runs one input. Unless it `is_last`, the next continues the program that has the `values`."""
        findings: dict[Span, OddlyWarning] = {}
        language = ANYDICE if not isinstance(given, Source) and is_anydice_file(os.fspath(given)) else self._language

        def work() -> tuple[Source, Placed, Keep, GivenNames]:
            source = given if isinstance(given, Source) else read_program(given)
            unused = GivenNames(*(names.union(values) for names in self._unused))
            if language == ANYDICE:
                results, keep, unused = self._in_anydice(source, values, unused, findings)
            else:
                results, keep, unused = self._in_oddly(source, values, unused)
            if is_last:
                unused.finish()
            return source, results, keep, GivenNames() if is_last else unused

        self._budget, self._finished = Budget(self.limits, self.progress), []
        try:
            source, results, keep, unused = enforce(self._budget, work)
        finally:  # a warning may explain a failure, and a filter can make it one
            for warning in findings.values():
                warnings.warn(warning, stacklevel=_callers_level())
        keep()
        self._unused, self._finished = unused, []
        self._ran(source, language, values, results)
        return [result for _, result in results]

    def _ran(self, source: Source, language: str, values: Mapping[str, Any], results: Placed) -> None:
        """This is called after each input that succeeds, so that a subclass can keep a record."""

    @contextmanager
    def _attempt(self, earlier: Placed) -> Iterator[Placed]:
        """An attempt adds its results to the `earlier` ones. Of several attempts, the one that gets furthest counts."""
        results = list(earlier)
        try:
            yield results
        finally:
            self._finished = max(results, self._finished, key=len)

    def _in_anydice(
        self, source: Source, values: Mapping[str, Any], unused: GivenNames, findings: dict[Span, OddlyWarning]
    ) -> tuple[Placed, Keep, GivenNames]:
        from oddly.api import anydice

        def attempt() -> tuple[Placed, Keep, GivenNames]:
            with self._attempt([]) as results:
                before = self._scope or anydice.GlobalScope()
                scope, left = anydice.run(source, before, values, unused, self.digits, findings, results)
            return results, partial(setattr, self, "_scope", scope), left

        return precisely(attempt, self.digits)

    def _in_oddly(
        self, source: Source, values: Mapping[str, Any], unused: GivenNames
    ) -> tuple[Placed, Keep, GivenNames]:
        """The session runs an Oddly program. An error gets a hint in the person's own words."""
        results: Placed = []
        try:
            program, names = self._program_in(source)
            names = names.with_variables({name: Known(from_python(value)) for name, value in values.items()})
            if unused.unmentioned:
                earlier = map(free_names, names.definitions.values())
                unused = unused._replace(unmentioned=unused.unmentioned.difference(*earlier))
            names = names._replace(given=unused)
            for digits, part in _by_digits(program, self.digits):
                results, names = precisely(partial(self._once, part, names, digits, results), digits)
        except OddlyError as error:
            if not isinstance(error, LimitError | Slip):
                hints.improve(error, self._names.kind)
                habits.offer_other_language(error)
            raise

        def keep() -> None:
            self._names, self.digits = names, digits

        return results, keep, names.given

    def _program_in(self, source: Source) -> tuple[tree.Block, Names]:
        return program_in(source, self._names)

    def _once(self, program: tree.Block, names: Names, digits: int | None, earlier: Placed) -> tuple[Placed, Names]:
        run = Run(law_of_call, answer, self._memos.setdefault(precision(), Memo()), seeds=self._seeds)
        self._memos = dict(list(self._memos.items())[-TRIES:])
        top = self._top_level(names, self._lowered, self._paths)
        try:
            with setting(CURRENT, run), setting(FOLDERS, self._paths), self._attempt(earlier) as results:
                top.report = lambda shown: results.append((shown.span, self._result(shown, digits)))
                top.run(program)
            names = top.names
            return results, names
        finally:
            kept = set(names.definitions.values())
            self._lowered = {definition: entry for definition, entry in self._lowered.items() if definition in kept}
            run.memo.forget_most()

    def _result(self, shown: Shown, digits: int | None) -> Result:
        try:
            value, assumed = within(shown.value, digits) if digits else shown.value, None
            if isinstance(value, AbstractValue) and value.kind in ("cases", "truth"):
                from oddly.symbolic.translation import assumptions

                assumed = assumptions(value)
            texts = texts_in(shown.graph()) if shown.graph and has_text_outcomes(value) else ()
            result = result_of(shown.span.text, value, shown.style, texts)
            return result._replace(out_of=shown.out_of, assumptions=assumed, round=shown.round, axes=shown.axes)
        except OddlyError as error:
            raise error.at(shown.span) from None


class _OfFunction(Session):
    """The one program of this session is the call of a Python function."""

    def __init__(self, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], **settings: Any):
        super().__init__(**settings)
        self._call = function, args, kwargs

    def _program_in(self, source: Source) -> tuple[tree.Block, Names]:
        from oddly.python.translation import question_about

        return question_about(*self._call), self._names


def exact(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Distribution:
    """The result is the distribution of what a Python function returns. The function is read, and never called."""
    return Session().exact(function, *args, **kwargs)


def evaluate(source: str, /, **values: Any) -> Any:
    """A program is run in a new session, with `values` as variables. It gives its last result's value, or `None`."""
    return Session().evaluate(source, **values)


def run_in_turn(session: Session, inputs: Sequence[Input], values: Mapping[str, Any]) -> Iterator[list[Result]]:
    """The inputs run as the parts of one program, which is given the `values`. Each yields its own results."""
    for place, part in enumerate(inputs):
        yield session._run(part, {} if place else values, is_last=place == len(inputs) - 1)


@contextmanager
def deferred_warnings(report: Callable[[OddlyWarning], None]) -> Iterator[list[OddlyWarning]]:
    """Oddly's warnings are reported at the end, and so under a result or above an error. Others go as usual."""
    deferred: list[OddlyWarning] = []
    usual = warnings.showwarning

    def show(message: Any, *rest: Any) -> None:
        deferred.append(message) if isinstance(message, OddlyWarning) else usual(message, *rest)

    with warnings.catch_warnings(action="always", category=OddlyWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        try:
            yield deferred
        finally:
            for warning in deferred:
                report(warning)


def _by_digits(program: tree.Block, digits: int | None) -> Iterator[tuple[int | None, tree.Block]]:
    """A program is cut at its `:digits` lines, and each stretch is yielded with the setting that holds in it."""
    start = 0
    for place, statement in enumerate(program):
        if isinstance(statement, tree.Digits):
            yield digits, program[start:place]
            digits, start = statement.places, place + 1
    yield digits, program[start:]


def _callers_level() -> int:
    """A warning with this `stacklevel` points at the first frame outside this module."""
    level, frame = 0, sys._getframe()
    while frame.f_back and frame.f_globals is globals():
        level, frame = level + 1, frame.f_back
    return level
