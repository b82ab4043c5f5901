"""The options of the command line are read and checked here. A wrong call ends with status 2."""

import os
import re
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from oddly.api.objects import Distribution
from oddly.api.session import evaluate
from oddly.base import USUAL_LIMITS, Limits, OddlyError
from oddly.display.numbers import FORMS
from oddly.syntax.files import ANYDICE, ODDLY, is_anydice_file, is_file, is_python_file

EXAMPLES = """examples:
  oddly                                 start the REPL
  oddly serve                           open a page to work in
  oddly 'P(adv(d20) >= 13)'             answer a question
  oddly game.odds --set goal=30         run a file
  oddly 'pig(hold=20)' --plot pig.png   draw a picture
  oddly quiz.odds --html quiz.html      make a handout
  oddly quiz.odds --questions quiz.tex  make a worksheet
  oddly attack.anydice                  run an AnyDice program
  oddly sim.py 'E(turn())'              solve a simulation that is written in Python
  oddly test README.md                  check the examples in a document

exit status: 0; 1 for an error in the program; 2 for a wrong call; 3 for a limit"""

LIMITS = {
    "source": "bytes of source",
    "nesting": "depth of brackets",
    "states": "states or outcomes",
    "memory": "bytes of working memory",
    "number_digits": "digits in one number",
    "seconds": "time for one input",
}
HANDOUTS = {
    "html": ("as one web page, to FILE.html if that follows", (".html", ".htm")),
    "latex": ("in LaTeX, to FILE.tex if that follows", (".tex",)),
    "markdown": ("in Markdown, to FILE.md if that follows", (".md", ".markdown")),
}
COPIES = {
    "questions": "write the pupil's copy of a handout, with no code or answers",
    "no-code": "write the teacher's copy of a handout without its code",
}
PORT = 8620
PAGE_LIMITS = Limits(memory=2_000_000_000, seconds=60)  # a link can hold any program
SCALES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}


class Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("oddly", version("oddly"))
        parser.exit()


def _amount(text: str) -> int | float:
    parts = re.fullmatch(r"([0-9_]*\.?[0-9]+(?:e[0-9]{1,2})?)([kmg]?)b?", text.lower())
    if not parts or not (amount := float(parts[1].replace("_", "")) * SCALES[parts[2]]):
        raise ArgumentTypeError(f"{text!r} is not a number above 0, such as 30, 50M or 8G")
    return int(amount) if amount.is_integer() else amount


def _whole(least: int, most: int) -> Callable[[str], int]:
    def whole(text: str) -> int:
        if not (text.isascii() and text.isdigit() and least <= int(text) <= most):
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return whole


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = map(str.strip, text.partition("="))
    if not (name.isidentifier() and equals and value):
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    try:
        evaluated = evaluate(value)
    except OddlyError as error:
        if not value.isidentifier():
            raise ArgumentTypeError(f"{name}: {error.message}") from None
        evaluated = value  # a bare word is text
    if isinstance(evaluated, Distribution):
        hint = f"write `dist({value})` and roll it with `d({name})`"
        raise ArgumentTypeError(f"{name} must be a value and not a roll; {hint}")
    return name, evaluated


def for_programs(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        "oddly",
        description="Exact probability.",
        epilog=EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("given", nargs="*", metavar="PROGRAM", help="files ending in .odds, .anydice or .py, then a program's text")
    add("-e", dest="programs", action="append", type=lambda text: ("-e", text), metavar="TEXT", help="run this text")
    add("-f", dest="programs", action="append", type=lambda path: ("-f", path), metavar="FILE", help="run this file")
    add("--anydice", action="store_true", help="read programs in AnyDice's language")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="write JSON, with fractions as strings")
    form.add_argument("--csv", action="store_true", help="write CSV")
    for name, (what, _) in HANDOUTS.items():
        form.add_argument(f"--{name}", dest="handout", action="store_const", const=name, help=f"write a handout {what}")
    copy = parser.add_mutually_exclusive_group()
    for name, what in COPIES.items():
        what += ", to FILE.html, .tex or .md if that follows"
        copy.add_argument(f"--{name}", dest="copy", action="store_const", const=name, help=what)
    form.add_argument("--show-ir", action="store_true", help="show the compiled program in place of its results")
    form.add_argument("--show-oddly", action="store_true", help="write a Python script as an Oddly program")
    add(
        "--digits",
        type=_whole(1, 10_000),
        metavar="N",
        help="allow proven bounds, at most 10^-N apart, where they are quicker",
    )
    add("--as", dest="form", choices=FORMS, help="show amounts in this form alone, also in CSV")
    add("--full", action="store_true", help="show long fractions and long tables whole")
    add("--counts", action="store_true", help="show 6/36 in place of 1/6")
    add("--plot", metavar="FILE", help="draw the last result, or all outputs, in a .png or .svg file")
    add("--set", action="append", type=_setting, default=[], metavar="NAME=VALUE", help="give a variable a value")
    add("--strict", action="store_true", help="exit with status 1 if there is a warning")
    add("--version", action=Version, nargs=0, help="show the version")
    _add_limits(parser)
    # A program may begin with a minus sign.
    arguments = [f" {text}" if re.match(r"-+([0-9(]|[dD][0-9({%F])", text) else text for text in arguments]
    target, ending = _handout_file(arguments)
    chosen = parser.parse_intermixed_args(arguments, Namespace(target=target))
    _choose_handout(parser, chosen, ending)
    if chosen.given[:1] == ["test"] and any(text.endswith((".md", ".markdown")) for text in chosen.given):
        parser.error("`test` comes first, before its options")
    if sum(not is_file(text) for text in chosen.given) > 1:
        parser.error("put the program in quotes, so that the shell passes it whole")
    chosen.programs = [*(chosen.programs or []), *(("-f" if is_file(text) else "-e", text) for text in chosen.given)]
    if chosen.given:  # files come first, so that the text can use them
        chosen.programs.sort(key=lambda program: program[0] != "-f")
    _need_files(parser, [path for flag, path in chosen.programs if flag == "-f"])
    if target and any(flag == "-f" and os.path.realpath(x) == os.path.realpath(target) for flag, x in chosen.programs):
        parser.error(f"{target} is the program, so the handout needs another name")
    if chosen.plot and not chosen.plot.lower().endswith((".png", ".svg")):
        parser.error("the name after --plot must end in .png or .svg")
    if chosen.show_ir and chosen.plot:
        parser.error("--show-ir works out no result, so there is nothing for --plot to draw")
    if chosen.show_oddly and [flag == "-f" and is_python_file(text) for flag, text in chosen.programs] != [True]:
        parser.error("--show-oddly takes one file ending in .py, and no question")
    anydice_files = {is_anydice_file(path) for flag, path in chosen.programs if flag == "-f"}
    chosen.language = ANYDICE if chosen.anydice or anydice_files == {True} else ODDLY
    if chosen.show_ir and (chosen.anydice or any(anydice_files)):
        parser.error("an AnyDice program is not compiled, so there is nothing for --show-ir to show")
    chosen.limits, chosen.values = _limits_in(chosen), dict(chosen.set)
    return chosen


def _handout_file(arguments: list[str]) -> tuple[str | None, str | None]:
    """The name after a handout's option is taken out of the `arguments` if it ends as a format does, which is given."""
    for place, (option, name) in enumerate(pairwise(arguments)):
        for form, (_, endings) in HANDOUTS.items():
            if option[:2] == "--" and option[2:] in (*HANDOUTS, *COPIES) and name.lower().endswith(endings):
                return arguments.pop(place + 1), form
    return None, None


def _choose_handout(parser: ArgumentParser, chosen: Namespace, ending: str | None) -> None:
    """A copy that is given no format has that of its file's `ending`, or else HTML."""
    if ending and chosen.handout not in (None, ending):
        parser.error(
            f"--{chosen.handout} writes a file ending in {HANDOUTS[chosen.handout][1][0]}, not {chosen.target}"
        )
    if chosen.copy:
        for other in ("json", "csv", "show_ir", "show_oddly"):
            if getattr(chosen, other):
                parser.error(f"--{chosen.copy} writes a handout, so it cannot go with --{other.replace('_', '-')}")
        chosen.handout = chosen.handout or ending or "html"
    for name in chosen.given if chosen.handout else ():
        if re.fullmatch(r"[\w/.-]+\.(pdf|docx?|odt|txt|html?|tex|md)", name.lower()):
            parser.error(f"a handout goes to one file ending in .html, .tex or .md, right after its option: not {name}")
    chosen.copy = chosen.copy or "whole"


def for_test(arguments: list[str]) -> Namespace:
    parser = ArgumentParser("oddly test", description="Check the examples in Markdown and .odds files.")
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, or a folder to search")
    parser.add_argument("--update", action="store_true", help="rewrite the outputs that differ")
    parser.add_argument("--strict", action="store_true", help="fail on a warning that the document does not show")
    _add_limits(parser)
    chosen = parser.parse_intermixed_args(arguments)
    _need_files(parser, chosen.files)
    chosen.limits = _limits_in(chosen)
    return chosen


def for_serve(arguments: list[str]) -> Namespace:
    parser = ArgumentParser("oddly serve", description="Open a page to work in, served from this computer.")
    parser.add_argument(
        "--port", type=_whole(0, 65_535), default=PORT, metavar="N", help=f"the port, or 0 for any ({PORT})"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    parser.add_argument("--any-user", action="store_true", help="answer other users of this computer too")
    _add_limits(parser, PAGE_LIMITS)
    chosen = parser.parse_args(arguments)
    chosen.limits = replace(PAGE_LIMITS, **_limits_in(chosen))
    return chosen


def _add_limits(parser: ArgumentParser, defaults: Limits = USUAL_LIMITS) -> None:
    limits = parser.add_argument_group("limits")
    for name, what in LIMITS.items():
        usual = getattr(defaults, name)
        limits.add_argument(
            f"--max-{name.replace('_', '-')}",
            type=_amount,
            metavar="N",
            help=f"{what} ({f'{usual:,}' if usual else 'no limit'})",
        )


def _limits_in(chosen: Namespace) -> dict[str, Any]:
    return {name: amount for name in LIMITS if (amount := getattr(chosen, f"max_{name}"))}


def _need_files(parser: ArgumentParser, paths: list[str]) -> None:
    for path in paths:
        if not os.path.exists(path):
            parser.error(f"there is no file {path!r}")
