"""One input after another, as the REPL and documents take them: programs, and commands that start with a colon."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from oddly import OddlyError, Result, Session
from oddly.analysis.names import Entry
from oddly.display.numbers import Style
from oddly.display.text import all_as_text
from oddly.errors import did_you_mean
from oddly.syntax.files import read_program
from oddly.values.writing import printable

TOUR = """Type dice or a question, and get exact answers.
  3d6     4d6kh3     d6!           a table of every outcome
  P(2d6 >= 10)       E(adv(d20))   a probability, a mean
  x = d6                           one roll: x - x is 0
  def attack = d20 + 5             a recipe: each mention rolls again
  P(x == 6 given x > 3)            conditioning
  {n: E(n d6kh1) for n in 1..5}    a sweep
  compare(2d6, d12)  plot(3d6)     side by side, a picture
  pig(hold=20)       dreidel()     games from the library
Commands
  :help NAME    :source NAME       what a function does, and how
  :names                           what you have defined
  :roll EXPR                       just roll it
  :full                            the last result again, with nothing shortened
  :digits N     :digits off        allow proven bounds, for very large games
  :load FILE    :save FILE         read a program, write your inputs
  :reset        :quit              Ctrl-C stops long work and loses nothing"""

KINDS = {
    "value": "a known value",
    "roll": "one roll",
    "recipe": "a recipe, rolled anew each time",
    "function": "a function",
}


class Conversation:
    """`folder` is where `:load` looks. A document may read only there, and may not save."""

    def __init__(self, session: Session, style: Style, folder: str | None = None) -> None:
        self.session, self.style, self.folder = session, style, folder
        style.switch = ":full"
        self.inputs: list[str] = []
        self.last: list[Result] = []
        self.commands: dict[str, Callable[[str], str]] = {
            "help": self.help,
            "source": self.source,
            "names": self.names,
            "roll": self.roll,
            "full": self.full,
            "digits": self.digits,
            "load": self.load,
            "save": self.save,
            "reset": self.reset,
        }

    def answer(self, text: str) -> str:
        command = re.match(r"\s*:(\w*)(.*)", text, re.DOTALL)
        if not command:
            return self.shown(self.session.run(text), text)
        if command[1] not in self.commands:
            hint = did_you_mean(command[1], self.commands) or "Try `:help`."
            raise OddlyError(f"There is no command `:{command[1]}`.", hint)
        return self.commands[command[1]](command[2].strip())

    def shown(self, results: list[Result], text: str | None = None) -> str:
        self.inputs += [text] if text else []
        self.last = results or self.last
        return all_as_text(results, self.style)

    def entry(self, name: str) -> Entry:
        names = self.session.names()
        if name not in names:
            raise OddlyError(f"Nothing is called `{name}`." if name else "A name is needed.", did_you_mean(name, names))
        return names[name]

    def help(self, name: str) -> str:
        if not name:
            return TOUR
        entry = self.entry(name)
        doc = (entry.doc or KINDS[entry.kind]).split("\n")
        return _lines("\n  ".join([entry.signature, *doc]))

    def source(self, name: str) -> str:
        entry = self.entry(name)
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
            return self.style.value(self.session.evaluate(f"sample(1, (\n{expression}\n))")[0])
        except OddlyError as error:
            raise type(error)(error.message, error.hint) from None

    def full(self, _: str) -> str:
        style = Style(width=self.style.width, full=True, counts=self.style.counts, digits=self.style.digits)
        return all_as_text(self.last, style) or "There is no result yet."

    def digits(self, setting: str) -> str:
        if setting and not re.fullmatch(r"off|[0-9]{1,5}", setting):
            raise OddlyError("`:digits` takes a number, or `off`.")
        if setting:
            self.session.digits = self.style.digits = None if setting == "off" else int(setting)
        digits = self.session.digits
        return f"Answers may be proven bounds, to {digits} places." if digits else "Answers are exact."

    def load(self, name: str) -> str:
        if not name:
            raise OddlyError("Say which file to load.", "Write `:load game.odds`.")
        if self.folder is not None:
            self.session.run(f"use {Style().value(name)}")
            return ""
        path = os.path.expanduser(name.strip("\"'"))
        return self.shown(self.session.run_file(path), read_program(path).text.rstrip()) or f"Loaded {printable(name)}."

    def save(self, name: str) -> str:
        replace, path = name.startswith("!"), os.path.expanduser(name.removeprefix("!").strip().strip("\"'"))
        if self.folder is not None or not path:
            message = "A document cannot save." if path else "Say which file to write."
            raise OddlyError(message, "In the REPL, write `:save game.odds`.")
        try:
            with open(path, "w" if replace else "x", encoding="utf-8") as file:
                file.writelines(f"{text.rstrip()}\n" for text in self.inputs)
        except FileExistsError:
            raise OddlyError(f"{path} exists already.", f"Write `:save! {path}` to replace it.") from None
        except OSError as error:
            raise OddlyError(f"Cannot write {path}: {error.strerror}.") from None
        return f"Saved {len(self.inputs)} input{'' if len(self.inputs) == 1 else 's'} to {printable(path)}."

    def reset(self, _: str) -> str:
        self.session.reset()
        self.inputs, self.last = [], []
        return "Everything you defined is forgotten."


def _lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs(4)).rstrip() for line in text.split("\n"))
