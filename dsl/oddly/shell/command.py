"""The command line."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from oddly import LimitError, Limits, OddlyError, Plot, Result, Session
from oddly.display.numbers import Style
from oddly.display.text import all_as_text, error_text
from oddly.shell.terminal import ProgressLine, columns, write
from oddly.syntax.files import decode

if TYPE_CHECKING:
    from argparse import Namespace

FAILED, LIMIT, INTERRUPTED = 1, 3, 130  # a wrong call is 2, from argparse


def start() -> None:
    """The program `oddly`. It does not wait for a factorisation that a limit or Ctrl-C left running."""
    status = main()
    if threading.active_count() > 1:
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
        return _print(_run(Session(paths=["."]), [("-e", arguments[0])], {}), Style(width=columns()))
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
    results = _run(session, programs, chosen.values)
    if chosen.plot:
        if not results:
            raise OddlyError("There is no result to plot.")
        plots = [result.value for result in results if isinstance(result.value, Plot)]
        (plots[-1] if plots else _plot_of(session, results[-1])).save(chosen.plot)
        results = [result for result in results if not isinstance(result.value, Plot)]
    if not (chosen.json or chosen.csv):
        return _print(results, style)
    from oddly.display.exports import as_csv, as_json

    write((as_json if chosen.json else as_csv)(results))
    return 0


def _plot_of(session: Session, result: Result) -> Any:
    is_formula = hasattr(result.value, "free_symbols")
    return session.evaluate(f"plot({result.source})") if is_formula else Plot(result)


def _run(session: Session, programs: list[tuple[str, str]], values: dict[str, Any]) -> list[Result]:
    results = []
    with ProgressLine() as session.progress:
        for flag, program in programs:
            results += (session.run_file if flag == "-f" else session.run)(program, **values)
            values = {}
    return results


def _print(results: list[Result], style: Style) -> int:
    if results:
        write(all_as_text(results, style, gap="\n"))
    return 0
