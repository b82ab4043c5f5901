"""The REPL, notebooks and documents take one input after another: programs, and commands that start with a colon."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from oddly.api.notation import notation
from oddly.api.session import Session
from oddly.base import Budget, OddlyError, Source, did_you_mean
from oddly.base.advice import ADD_ELSE, advises
from oddly.base.platform import enforce
from oddly.base.storage import save_bytes
from oddly.display.numbers import FORMS, Style
from oddly.display.text import all_as_text
from oddly.lower.names import Entry
from oddly.results.conversion import from_python
from oddly.results.result import Result
from oddly.syntax.colours import PIECES
from oddly.syntax.files import ANYDICE, is_anydice_file, is_python_file, plain_lines, read_program
from oddly.syntax.lexer import KEYWORDS, Unfinished, tokens
from oddly.syntax.parser import parse
from oddly.values.notation import printable, write

TOUR = """Type dice or a question, and get exact answers.
  3d6     4d6kh3     d6!           a table of every outcome
  P(2d6 >= 10)       E(adv(d20))   a probability, a mean
  x = d6                           one roll: x - x is 0
  def attack = d20 + 5             a recipe: each mention rolls again
  P(x == 6 given x > 3)            conditioning
  {n: E(n d6kh1) for n in 1..5}    a sweep
  compare(2d6, d12)  plot(3d6)     side by side, a picture
  tree(d4 > d4)  explain(E(3d6))   the working
  pig(hold=20)       dreidel()     games from the library"""
COMMANDS = """Commands
  :help NAME    :source NAME       what a function does, and how
  :names                           what you have defined
  :roll EXPR                       just roll it
  :full                            the last result again, with nothing shortened
  :as decimal   :as off            one form: fraction, decimal or percent
  :digits N     :digits off        allow proven bounds, for very large games
  :load FILE    :save FILE         read a program, write your inputs
  :reset        :quit              Ctrl-C stops long work and loses nothing"""

KINDS = {
    "value": "a known value",
    "roll": "one roll",
    "recipe": "a recipe, rolled anew each time",
    "function": "a function",
}

COMMAND = re.compile(r"\s*:(\w*)")


class Conversation:
    """A conversation answers inputs in one session. If it has a `folder`, it loads only there and cannot save."""

    greeting = "Oddly: exact probability. Try 3d6 or P(adv(d20) >= 13). Type :help for a tour, :quit to leave."
    tour = f"{TOUR}\n{COMMANDS}"
    colours, keywords = PIECES, KEYWORDS

    def __init__(self, session: Session, style: Style, folder: str | None = None) -> None:
        self.session, self.style, self.folder = session, style, folder
        style.switch = ":full"
        self.inputs: list[str] = []
        self.digits_kept: int | None = None  # what running those would leave
        self.last: list[Result] = []
        self.cut_short: list[Result] = []  # what a failed program had finished, until that is shown
        self.commands: dict[str, Callable[[str], str]] = {
            "help": self.help,
            "source": self.source,
            "names": self.names,
            "roll": self.roll,
            "full": self.full,
            "digits": self.digits,
            "as": self.form,
            "load": self.load,
            "save": self.save,
            "reset": self.reset,
        }

    def read(self, source: Source) -> object:
        """The source is read only as far as it takes to find a bracket that is never closed."""
        return tokens(source)

    def is_unfinished(self, text: str) -> bool:
        try:
            self.read(Source(text))
        except OddlyError as error:
            return isinstance(error, Unfinished)
        return False

    def pieces(self, text: str) -> list[str]:
        """Pasted text is cut into commands and programs. A line is no command while a bracket is open."""
        groups: list[list[str]] = []
        for line in plain_lines(text).split("\n"):
            after_command = groups and line.strip() and COMMAND.match(groups[-1][0])
            if not groups or ((after_command or COMMAND.match(line)) and not self.is_unfinished("\n".join(groups[-1]))):
                groups.append([])
            groups[-1].append(line)
        return ["\n".join(lines) for lines in groups]

    def wants_more(self, text: str) -> bool:
        """Input goes on while a bracket is open. Where something else could follow, an empty line ends it."""
        text = self.pieces(text)[-1]
        if COMMAND.match(text):
            return False
        return self.is_unfinished(text) or (bool(text.split("\n")[-1].strip()) and self.could_go_on(text))

    def could_go_on(self, text: str) -> bool:
        """A program could go on with an `else`, or with the `def` that its last comment documents."""
        if text.split("\n")[-1].lstrip().startswith("##"):
            return True
        try:
            return lacks_else(parse(Source(text)))
        except OddlyError as error:
            return advises(error, ADD_ELSE)

    def answer(self, text: str) -> str:
        if byte := re.search("[\udc80-\udcff]", text):
            message = f"The byte 0x{ord(byte[0]) & 0xFF:02X} is not UTF-8 text."
            raise OddlyError(message, "Set the terminal to UTF-8, and type it again.")
        command = COMMAND.match(text)
        if not command:
            return all_as_text(self.run(text), self.style)
        if command[1] not in self.commands:
            hint = did_you_mean(command[1], self.commands) or "Try `:help`."
            raise OddlyError(f"There is no command `:{command[1]}`.", hint)
        return self.commands[command[1]](text[command.end() :].strip())

    def run(self, text: str, path: str | None = None) -> list[Result]:
        """A program is run, and is kept for `:save` after the setting of `:digits` that it ran with."""
        digits = self.session.digits
        try:
            results = self.session.run_file(path) if path else self.session.run(text)
        finally:
            self.cut_short = self.session.finished
        if text.strip() and (self.session.language == ANYDICE or not is_anydice_file(path or "")):
            self.inputs += [self.digits_line(digits)] * (digits != self.digits_kept) + [text.rstrip()]
            self.digits_kept = self.style.digits = self.session.digits
        self.last = results or self.last
        return results

    def finished(self) -> str:
        """After an answer has failed or been stopped, this text has the results that were finished by then."""
        results, self.cut_short = self.cut_short, []
        self.last = results or self.last
        with suppress(OddlyError):  # the first failure is the one to tell of
            return enforce(Budget(self.session.limits), partial(all_as_text, results, self.style, is_all=False))
        return ""

    def digits_line(self, digits: int | None) -> str:
        return f":digits {digits or 'off'}"

    def give(self, name: str, value: Any) -> None:
        """A variable is set to a value that was given on the command line."""
        self.session.run(f"[{name}]", **{name: value})
        self.inputs.append(f"{name} = {write(from_python(value))}")

    def entries(self, name: str) -> list[Entry]:
        names = self.session.names()
        if name not in names:
            raise OddlyError(f"Nothing is called `{name}`." if name else "A name is needed.", did_you_mean(name, names))
        return [names[name]]

    def notation_of(self, text: str) -> list[Entry]:
        """Notation goes by any of its words, or by a whole form such as `d6!`, unless that is a name."""
        if self.session.language == ANYDICE or text in self.session.names():
            return []
        is_word = text.isalpha() and len(text) > 1
        return [entry for entry in notation() if text in entry.signature.split(None if is_word else "   ")]

    def help(self, name: str) -> str:
        if not name:
            return self.tour
        entries = self.notation_of(name) or self.entries(name)
        docs = (f"{entry.signature}\n{entry.doc or KINDS[entry.kind]}" for entry in entries)
        return _lines("\n".join(doc.replace("\n", "\n  ") for doc in docs))

    def source(self, name: str) -> str:
        entry = self.entries(name)[0]
        what = KINDS[entry.kind] if entry.own else "built in"
        return _lines(entry.source or f"`{name}` is {what}, and has no source.")

    def names(self, _: str) -> str:
        own = [entry for entry in self.session.names().values() if entry.own]
        width = max((len(entry.signature) for entry in own), default=0)
        rows = [f"{entry.signature:{width}}  {KINDS[entry.kind]}" for entry in own]
        return _lines("\n".join(rows)) or "Nothing is defined yet."

    def roll(self, expression: str) -> str:
        if not expression:
            raise OddlyError("Say what to roll.", "Write `:roll 3d6`.")
        try:
            return self.style.value(self.rolled(expression))
        except OddlyError as error:
            raise type(error)(error.message, error.hint) from None

    def rolled(self, expression: str) -> Any:
        return self.session.evaluate(f"sample(1, (\n{expression}\n))")[0]

    def full(self, _: str) -> str:
        return all_as_text(self.last, replace(self.style, full=True, form=None)) or "There is no result yet."

    def digits(self, setting: str) -> str:
        if setting and not re.fullmatch(r"off|[0-9]{1,5}", setting):
            raise OddlyError("`:digits` takes a number, or `off`.")
        if setting:
            self.session.digits = self.style.digits = None if setting == "off" else int(setting)
        digits = self.session.digits
        return f"Answers may be proven bounds, to {digits} places." if digits else "Answers are exact."

    def form(self, setting: str) -> str:
        if setting and setting not in (*FORMS, "off"):
            raise OddlyError("`:as` takes `fraction`, `decimal`, `percent` or `off`.", did_you_mean(setting, FORMS))
        if setting:
            self.style.form = None if setting == "off" else setting
        return f"Amounts are shown as {self.style.form}s." if self.style.form else "Amounts are shown as usual."

    def load(self, name: str) -> str:
        if not name:
            raise OddlyError("Say which file to load.", "Write `:load game.odds`.")
        if self.folder is not None:
            self.use(name, self.folder)
            return ""
        path = os.path.expanduser(name.strip("\"'"))
        text = f"use {Style().value(path)}" if is_python_file(path) else read_program(path).text
        return all_as_text(self.run(text, path), self.style) or f"Loaded {printable(name)}."

    def use(self, name: str, folder: str) -> None:
        self.session.run(f"use {Style().value(name)}")

    def save(self, name: str) -> str:
        overwrites, path = name.startswith("!"), os.path.expanduser(name.removeprefix("!").strip().strip("\"'"))
        if self.folder is not None or not path:
            message = "A document cannot save." if path else "Say which file to write."
            raise OddlyError(message, "In the REPL, write `:save game.odds`.")
        if os.path.lexists(path) and not overwrites:
            raise OddlyError(f"{path} exists already.", f"Write `:save! {path}` to replace it.")
        if os.path.lexists(path) and not self.inputs:
            raise OddlyError(f"There is nothing to save, so {path} was left alone.")
        save_bytes(path, "".join(f"{text}\n" for text in self.inputs).replace("\n", os.linesep).encode())
        return f"Saved {len(self.inputs)} input{'' if len(self.inputs) == 1 else 's'} to {printable(path)}."

    def reset(self, _: str) -> str:
        self.session.reset()
        self.inputs, self.digits_kept, self.last = [], None, []
        return "Everything you defined is forgotten."


def lacks_else(block: Sequence[Any]) -> bool:
    """A block lacks an `else` if it ends in an `if` whose last branch has a condition."""
    last = block[-1:]
    while len(last) == 1 and hasattr(last[0], "otherwise"):
        if not (last := last[0].otherwise):
            return True
    return False


def _lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs(4)).rstrip() for line in text.split("\n"))
