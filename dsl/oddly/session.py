"""Sessions: the way into Oddly from Python."""

from __future__ import annotations

import math
import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from oddly.analysis.linker import Lowered
from oddly.analysis.names import Entry, Known, Names, entries
from oddly.conversion import KINDS, from_python, to_python
from oddly.engine.run import CURRENT, Run
from oddly.engine.toplevel import Shown, TopLevel
from oddly.errors import NotExact, OddlyError, Source
from oddly.exact.law import Table
from oddly.exact.summaries import Kept
from oddly.limits import RUNNING, Budget, Limits, Progress, over_limit
from oddly.results import Result
from oddly.syntax import tree
from oddly.syntax.files import plain_lines, read_program
from oddly.syntax.parser import parse
from oddly.values.bounds import Bounds, Imprecise
from oddly.values.model import Map, Special, Value, specials_in

FRAMES_PER_BRACKET = 70
TRIES = 4


class Session:
    """Definitions and variables that last from one input to the next. A failed input leaves them as they were.

    With `digits`, a number may come back as `Bounds`. `use` can read files under `paths`, and nowhere else.
    `progress` is called now and then during long work. Use a session from one thread at a time, except for `cancel`.
    """

    def __init__(
        self,
        *,
        digits: int | None = None,
        limits: Limits | None = None,
        paths: Iterable[str | os.PathLike[str]] = (),
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        if isinstance(paths, str | os.PathLike):
            raise OddlyError("`paths` must be a list of folders.", f"Write `paths=[{str(paths)!r}]`.")
        self.digits, self.limits, self.progress = digits, limits or Limits(), progress
        self._paths = [os.path.realpath(path) for path in paths]
        self._budget = Budget()
        self.reset()

    @property
    def digits(self) -> int | None:
        return self._digits

    @digits.setter
    def digits(self, digits: int | None) -> None:
        if digits is not None and (type(digits) is not int or not 1 <= digits <= 10_000):
            raise OddlyError(f"`digits` must be a whole number from 1 to 10000, not {digits!r}.")
        self._digits = digits

    def evaluate(self, source: str, /, **values: Any) -> Any:
        """The value of the last result, or `None` if there is none. `values` become variables."""
        results = self.run(source, **values)
        return results[-1].value if results else None

    def run(self, source: str, /, **values: Any) -> list[Result]:
        """Every result, in order."""
        if not isinstance(source, str):
            raise OddlyError(f"A program is text, not {type(source).__name__}.")
        return self._run(Source(plain_lines(source)), values)

    def run_file(self, path: str | os.PathLike[str], /, **values: Any) -> list[Result]:
        """As `run`, for a program in a file."""
        return self._run(path, values)

    def names(self) -> dict[str, Entry]:
        """Everything that a program could mention now."""
        return entries(self._names)

    def reset(self) -> None:
        """Forget every definition and variable."""
        self._names = Names()
        self._lowered: Lowered = {}
        self._memos: dict[int | None, dict[Hashable, Any]] = {}

    def cancel(self) -> None:
        """Make the input that is running, in another thread or around a progress call, stop with a `LimitError`."""
        self._budget.cancelled = True

    def _run(self, source: Source | str | os.PathLike[str], values: Mapping[str, Any]) -> list[Result]:
        self._budget = Budget(self.limits, self.progress)
        token = RUNNING.set(self._budget)
        try:
            with _room_to_recurse(int(self.limits.nesting * FRAMES_PER_BRACKET)):
                program = parse(source if isinstance(source, Source) else read_program(source))
                _check_mentioned(values, program, self._names)
                names = self._names.with_variables({name: Known(from_python(value)) for name, value in values.items()})
                results, self._names = self._precisely(program, names)
                return results
        except RecursionError:
            raise over_limit("nesting", "Calls or values are nested too deeply.") from None
        except (MemoryError, OverflowError):
            raise over_limit("memory", "This needs more memory than there is.") from None
        finally:
            RUNNING.reset(token)

    def _precisely(self, program: tree.Block, names: Names) -> tuple[list[Result], Names]:
        """Run with more and more bits, until every bound is as narrow as was asked; or else exactly."""
        if self.digits is None:
            return self._once(program, names, None)
        bits = math.ceil(self.digits * math.log2(10)) + 2
        for _ in range(TRIES):
            try:
                return self._once(program, names, bits)
            except Imprecise as error:
                failure, bits = error, bits + getattr(error, "lacking", bits)
        try:
            return self._once(program, names, None)
        except NotExact:
            raise failure from None

    def _once(self, program: tree.Block, names: Names, bits: int | None) -> tuple[list[Result], Names]:
        self._budget.bits = bits
        run = Run(self._memos.setdefault(bits, {}))
        self._memos = dict(list(self._memos.items())[-TRIES:])
        token = CURRENT.set(run)
        try:
            top = TopLevel(names, self._lowered, self._paths)
            results = [self._result(shown) for shown in top.run(program)]
            kept = set(top.names.definitions.values())
            self._lowered = {definition: entry for definition, entry in self._lowered.items() if definition in kept}
            return results, top.names
        finally:
            CURRENT.reset(token)
            run.forget_most()

    def _result(self, shown: Shown) -> Result:
        try:
            value, assumed = shown.value, None
            if self.digits:
                value = _within(value, self.digits)
            if isinstance(value, Special) and hasattr(value, "cases"):
                from oddly.symbolic.export import assumptions

                assumed = assumptions(value)
            out_of = shown.out_of if type(shown.out_of) is int else None
            return Result(shown.span.text, to_python(value), KINDS.get(shown.style, "value"), out_of, assumed)
        except OddlyError as error:
            raise error.at(shown.span) from None


def evaluate(source: str, /, **values: Any) -> Any:
    """The value of a program's last result, or `None` if there is none. `values` become variables."""
    return Session().evaluate(source, **values)


def _check_mentioned(values: Mapping[str, Any], program: tree.Block, names: Names) -> None:
    for name in values:
        mentions = [node for node in tree.walk((*program, *names.definitions.values())) if _is_name(node, name)]
        if not mentions and not any(isinstance(statement, tree.Use) for statement in program):
            raise OddlyError(f"A value was given for `{name}`, but the program never mentions it.")
        first = next((s for s in program if isinstance(s, tree.Assign) and mentions[:1] == [s.target]), None)
        if first and not first.operator and not any(_is_name(node, name) for node in tree.walk(first.value)):
            hint = "Take that line out, or the value given would have no effect."
            raise OddlyError(f"A value was given for `{name}`, but the program sets it itself.", hint, first.span)


def _is_name(node: tree.Node, name: str) -> bool:
    return isinstance(node, tree.Name) and node.name == name


def _within(value: Value, digits: int) -> Value:
    """The value with its bounds rounded outwards to short decimals, if they are narrow enough."""
    tables = [value] if isinstance(value, Table) else [x.table for x in specials_in([value]) if hasattr(x, "table")]
    widths = [Fraction(kept.slack, kept.total) for kept in map(Kept, tables) if kept.slack]
    widths += [x.high - x.low for x in specials_in([value]) if isinstance(x, Bounds)]
    if (excess := max(widths, default=0) * 10**digits * Fraction(10, 9)) > 1:
        error = Imprecise(f"The bounds could not be narrowed to {digits} digits.", "Ask for fewer digits.")
        vars(error)["lacking"] = int(excess).bit_length() + 6
        raise error
    return _shortened(value, 10 ** (digits + 2)) if widths else value


def _shortened(value: Value, scale: int) -> Value:
    if isinstance(value, Bounds):
        return Bounds(Fraction(math.floor(value.low * scale), scale), Fraction(math.ceil(value.high * scale), scale))
    if type(value) is Map:
        return Map((key, _shortened(item, scale)) for key, item in value.items())
    return tuple(_shortened(item, scale) for item in value) if type(value) is tuple else value


_RECURSION_LOCK = threading.Lock()
_RECURSION_LIMITS: list[int] = []


@contextmanager
def _room_to_recurse(frames: int) -> Iterator[None]:
    """Python's limit is shared by all threads, so the last session to finish puts it back."""
    with _RECURSION_LOCK:
        _RECURSION_LIMITS.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_RECURSION_LIMITS[-1], min(frames, 100_000)))
    try:
        yield
    finally:
        with _RECURSION_LOCK:
            earlier = _RECURSION_LIMITS.pop()
            if not _RECURSION_LIMITS:
                sys.setrecursionlimit(earlier)
