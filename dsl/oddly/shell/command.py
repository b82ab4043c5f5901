"""The command line."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from oddly import LimitError, Limits, OddlyError, Plot, Result, Session
from oddly.display.numbers import Style, is_formula
from oddly.display.text import all_as_text, error_text
from oddly.enforcing import enforce
from oddly.limits import Budget
from oddly.shell.terminal import ProgressLine, columns, write
from oddly.syntax.files import decode

if TYPE_CHECKING:
    from argparse import Namespace

FAILED, LIMIT, INTERRUPTED = 1, 3, 130  # a wrong call is 2, from argparse


def start() -> None:
    """The program `oddly`. It does not wait for what a limit or Ctrl-C left: a factorisation, or memory to free."""
    status = main()
    if status in (LIMIT, INTERRUPTED) or threading.active_count() > 1:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
        return status
    except OddlyError as error:
        write(error_text(error, columns()), sys.stderr)
        return LIMIT if isinstance(error, LimitError) else FAILED
    except KeyboardInterrupt:
        write("Stopped.", sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # the reader has all it wants; Python must not try to flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _dispatch(arguments: list[str]) -> int:
    if len(arguments) == 1 and re.match(r"(?!test\Z)[\w(\[{]", arguments[0]) and not is_file(arguments[0]):
        # The commonest call, without the milliseconds that the options cost.
        return _print(_as_text(_run(Session(paths=["."]), [("-e", arguments[0])], {}), Style(width=columns())))
    from oddly.shell import options

    if arguments[:1] == ["test"]:
        from oddly.shell.documents import test_files

        chosen = options.for_test(arguments[1:])
        return FAILED if test_files(chosen.files, update=chosen.update) else 0
    return _with_options(options.for_programs(arguments))


def is_file(argument: str) -> bool:
    return argument.endswith(".odds") or (bool(re.search(r"[./]", argument)) and os.path.isfile(argument))


def _with_options(chosen: Namespace) -> int:
    folders = [".", *(os.path.dirname(path) or "." for flag, path in chosen.programs if flag == "-f")]
    session = Session(digits=chosen.digits, limits=Limits(**chosen.limits), paths=folders)
    style = Style(width=columns(), full=chosen.full, counts=chosen.counts, digits=chosen.digits)
    if not chosen.programs and sys.stdin.isatty():
        from oddly.shell.repl import repl

        return repl(session, style, chosen.values)
    programs = chosen.programs or [("-e", decode(sys.stdin.buffer.read(4 * session.limits.source + 8), "The input")[0])]
    # Laying out a long result takes time too, and counts towards that of the last program.
    results = _run(session, programs[:-1], chosen.values)
    values = chosen.values if len(programs) == 1 else {}

    def finish() -> str | None:
        return _output(results + _run(session, programs[-1:], values), session, style, chosen)

    return _print(enforce(Budget(session.limits), finish))


def _output(results: list[Result], session: Session, style: Style, chosen: Namespace) -> str | None:
    if chosen.plot:
        if not results:
            raise OddlyError("There is no result to plot.")
        plots = [result.value for result in results if isinstance(result.value, Plot)]
        (plots[-1] if plots else _plot_of(session, results[-1])).save(chosen.plot)
        results = [result for result in results if not isinstance(result.value, Plot)]
    if not (chosen.json or chosen.csv):
        return _as_text(results, style)
    from oddly.display.exports import as_csv, as_json

    return (as_json if chosen.json else as_csv)(results)


def _plot_of(session: Session, result: Result) -> Any:
    return session.evaluate(f"plot({result.source})") if is_formula(result.value) else Plot(result)


def _run(session: Session, programs: list[tuple[str, str]], values: dict[str, Any]) -> list[Result]:
    results = []
    with ProgressLine() as session.progress:
        for flag, program in programs:
            results += (session.run_file if flag == "-f" else session.run)(program, **values)
            values = {}
    return results


def _as_text(results: list[Result], style: Style) -> str | None:
    return all_as_text(results, style, gap="\n") if results else None


def _print(text: str | None) -> int:
    if text is not None:
        write(text)
    return 0
