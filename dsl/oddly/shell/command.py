"""The command line runs programs, and also starts the REPL, `oddly test` and `oddly serve`."""

from __future__ import annotations

import errno
import gc
import itertools
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from oddly.api.inspection import Listing
from oddly.api.objects import Plot, Tree
from oddly.api.session import Session, deferred_warnings, run_in_turn
from oddly.api.transcript import Transcript
from oddly.base import Budget, LimitError, Limits, OddlyError, Source
from oddly.base.platform import enforce, has_other_threads
from oddly.base.storage import save_bytes
from oddly.display.charts import chart_in
from oddly.display.comparisons import comparison_of
from oddly.display.json_export import as_json
from oddly.display.numbers import Style
from oddly.display.pictures import save
from oddly.display.text import all_as_text, error_text
from oddly.results.kinds import is_formula
from oddly.results.result import OUTPUT, Result
from oddly.shell.terminal import (
    ProgressLine,
    abandon,
    columns,
    complain,
    needs_plain_marks,
    write,
    write_data,
)
from oddly.syntax.files import decode, is_file, is_python_file, plain_lines, read_program

if TYPE_CHECKING:
    from argparse import Namespace

FAILED, LIMIT, INTERRUPTED = 1, 3, 130  # a wrong call is 2, from argparse


def start() -> None:
    """The program `oddly` starts here. After a limit or Ctrl-C, it waits neither for a thread nor to free memory."""
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    status = main()
    if status in (LIMIT, INTERRUPTED) or has_other_threads():
        os._exit(status)
    gc.freeze()  # a last collection would free only what the system is about to
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    if sys.stdout is None:
        complain("error: Standard output is closed, so there is nowhere to write.")
        return FAILED
    try:
        try:
            return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        finally:
            sys.stdout.flush()
    except OddlyError as error:
        complain(error_text(error, columns()))
        return LIMIT if isinstance(error, LimitError) else FAILED
    except KeyboardInterrupt:
        complain("Stopped.")
        return INTERRUPTED
    except OSError as error:  # files report their own failures
        abandon(sys.stdout)
        if isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL):
            return 0  # the reader has all it wants
        complain(f"error: Cannot write the output: {error.strerror}.")
        return FAILED


def _dispatch(arguments: list[str]) -> int:
    if len(arguments) == 1 and re.match(r"(?!(test|serve)\Z)[\w(\[{]", arguments[0]) and not is_file(arguments[0]):
        # The commonest call, without the milliseconds that the options cost.
        session, style = Session(paths=["."]), Style(width=columns(), plain=needs_plain_marks())
        return _answer(session, [("-e", arguments[0])], {}, partial(_as_text, session=session, style=style), write)
    from oddly.shell import options

    if arguments[:1] == ["test"]:
        from oddly.shell.documents import test_files

        chosen = options.for_test(arguments[1:])
        totals = test_files(chosen.files, Limits(**chosen.limits), update=chosen.update, strict=chosen.strict)
        return LIMIT if totals.limited else FAILED if totals.failed else 0
    # After a file, an `-e` or a `--set`, the word is a name of that program's.
    if arguments[:1] == ["serve"] and not any(is_file(x) or re.match("-[ef]|--set", x) for x in arguments):
        chosen = options.for_serve(arguments[1:])
        from oddly.web.server import serve

        serve(chosen.port, chosen.limits, browse=not chosen.no_browser, any_user=chosen.any_user)
        return 0
    return _with_options(options.for_programs(arguments))


def _with_options(chosen: Namespace) -> int:
    if chosen.programs and all(flag == "-f" and is_python_file(path) for flag, path in chosen.programs):
        return _of_script(chosen)
    folders = [".", *(os.path.dirname(path) or "." for flag, path in chosen.programs if flag == "-f")]
    session = (Listing if chosen.show_ir else Transcript if chosen.handout else Session)(
        digits=chosen.digits, limits=Limits(**chosen.limits), paths=folders, language=chosen.language
    )
    style = Style(full=chosen.full, counts=chosen.counts, digits=chosen.digits, form=chosen.form)
    if chosen.handout:
        style.switch = ""
    else:
        style.width, style.plain = columns(), needs_plain_marks()
    if not (chosen.programs or chosen.show_ir or chosen.handout) and sys.stdin and sys.stdin.isatty():
        from oddly.shell.repl import repl

        return repl(session, style, chosen.values)
    programs = chosen.programs or [("-e", _standard_input(int(session.limits.source)))]

    lay_out = partial(_output, session=session, style=style, chosen=chosen)
    show = write_data if chosen.json or chosen.csv or chosen.handout else write
    return _answer(session, programs, chosen.values, lay_out, show, strict=chosen.strict)


def _of_script(chosen: Namespace) -> int:
    """A Python script has no results of its own. It is printed in Oddly, or else the error says what to ask of it."""
    from oddly.api.python import Translator

    path, translator = chosen.programs[-1][1], Translator(limits=Limits(**chosen.limits))
    text = enforce(Budget(translator.limits), lambda: translator.as_oddly(read_program(path)))
    if not chosen.show_oddly:
        hint = (
            f"Add a question, as in `oddly {path} 'E({translator.call()})'`, or see the translation with --show-oddly."
        )
        raise OddlyError("A Python script is only read, and has no results of its own.", hint)
    write_data(text)
    return 0


def _standard_input(most: int) -> str:
    if sys.stdin is None:
        raise OddlyError("No program was given, and standard input is closed.", "Write `oddly '3d6'`.")
    try:
        return decode(sys.stdin.buffer.read(4 * most + 8), "The input")[0]
    except OSError as error:
        raise OddlyError(f"Cannot read standard input: {error.strerror}.") from None


def _answer(
    session: Session,
    programs: list[tuple[str, str]],
    values: dict[str, Any],
    lay_out: Callable[[list[Result], bool], str | None],
    show: Callable[[str], None],
    *,
    strict: bool = False,
) -> int:
    """The programs run in turn. `lay_out` gets their results, and whether those are all or the run was cut short."""
    runs = run_in_turn(
        session, [text if flag == "-f" else Source(plain_lines(text)) for flag, text in programs], values
    )
    done: list[list[Result]] = []
    progress = session.progress = ProgressLine(session.language)

    def run(count: int) -> list[Result]:
        with progress:
            done.extend(itertools.islice(runs, count))
        return [result for results in done for result in results]

    def answer(work: Callable[[], str | None]) -> None:
        if (text := enforce(Budget(session.limits), work)) is not None:
            show(text)
            sys.stdout.flush()

    with deferred_warnings(lambda warning: complain(error_text(warning, columns()))) as warnings:
        try:
            run(len(programs) - 1)
            answer(lambda: lay_out(run(1), True))  # laying out takes time too, which counts towards the last program's
        except (OddlyError, KeyboardInterrupt):
            if len(done) < len(programs) and (finished := run(0) + session.finished):
                with suppress(OddlyError):  # the first failure is the one to tell of
                    answer(partial(lay_out, finished, False))
            raise
    return FAILED if strict and warnings else 0


def _output(results: list[Result], is_all: bool, session: Session, style: Style, chosen: Namespace) -> str | None:
    if chosen.handout and not is_all:  # a file is not replaced by part of one
        return None
    if chosen.show_ir:
        return "\n\n".join(result.value for result in results) or "The program has no result to show."
    if chosen.plot and is_all:
        if not results:
            raise OddlyError("There is no result to plot.")
        plots = [result.value for result in results if isinstance(result.value, Plot | Tree)]
        picture = plots[-1] if plots else _plot_of(session, results)
        save(picture if isinstance(picture, Tree) else chart_in(picture), chosen.plot, style)
        results = [result for result in results if chosen.handout or not isinstance(result.value, Plot)]
    if isinstance(session, Transcript):
        return _handout(session, results, style, chosen)
    if not chosen.csv:
        return as_json(results, full=chosen.full) if chosen.json else _as_text(results, is_all, session, style)
    from oddly.display.spreadsheets import as_csv

    return as_csv(results, chosen.form, full=chosen.full)


def _handout(session: Transcript, results: list[Result], style: Style, chosen: Namespace) -> str | None:
    from oddly.display.writers import written

    if not results:
        raise OddlyError("There is no result to make a handout of.")
    style.digits = session.digits
    text = written(session.programs, chosen.handout, chosen.copy, style)
    if not chosen.target:
        return text
    save_bytes(chosen.target, f"{text}\n".encode())
    return None


def _plot_of(session: Session, results: list[Result]) -> Any:
    """The plot shows the last result, or all of an AnyDice program's outputs together."""
    result, outputs = results[-1], [x for x in results if x.kind == OUTPUT and x.value]
    if result.kind == OUTPUT and outputs:
        result = comparison_of(outputs)._replace(source="") if len(outputs) > 1 else outputs[0]
    return session.evaluate(f"plot({result.source})") if is_formula(result.value) else Plot(result)


def _as_text(results: list[Result], is_all: bool, session: Session, style: Style) -> str | None:
    style.digits = session.digits  # the program may have set them
    return all_as_text(results, style, gap="\n", is_all=is_all) if results else None
