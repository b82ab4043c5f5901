"""A conversation can also be held in AnyDice's language."""

import os
from contextlib import suppress
from typing import Any

from oddly.anydice import lexer, parser, tree
from oddly.api.session import Session
from oddly.base import OddlyError, Source
from oddly.display.numbers import Style
from oddly.lower.names import Entry
from oddly.shell.conversation import COMMANDS, Conversation, lacks_else
from oddly.syntax.files import ANYDICE, find_program

TOUR = """Type AnyDice statements, and get exact answers.
  output 3d6 named "damage"        a table of every outcome
  output [highest 3 of 4d6]        a built-in function: also lowest, middle,
                                   count, contains, explode, absolute,
                                   maximum, sort, reverse
  ATTACK: d20 + 5                  a die: each mention rolls again
  function: hits ROLL:s { result: ROLL >= 8 }
  loop N over {1..5} { output [hits Nd10] named "[N] dice" }"""


class AnyDiceConversation(Conversation):
    greeting = "Oddly, in AnyDice's language. Try output 3d6. Type :help for a tour, :quit to leave."
    tour = f"{TOUR}\n{COMMANDS.replace('.odds', '.anydice')}"
    colours, keywords = lexer.PIECES, frozenset(lexer.KEYWORDS)

    def read(self, source: Source) -> object:
        return parser.parse(source)

    def could_go_on(self, text: str) -> bool:
        """A program could go on with an `else`, or with a block whose brace has a line to itself."""
        with suppress(OddlyError):
            return lacks_else(parser.parse(Source(text)))
        with suppress(OddlyError):
            return isinstance(parser.parse(Source(f"{text} {{}}"))[-1], tree.Define | tree.Loop | tree.If)
        return False

    def digits_line(self, digits: int | None) -> str:
        return f"\\ with --digits {digits} \\" if digits else "\\ exactly \\"

    def give(self, name: str, value: Any) -> None:
        self.session.run(f"{name}: {name}", **{name: value})
        self.inputs.append(f"{name}: {Style(full=True).value(value).replace('[', '{').replace(']', '}')}")

    def entries(self, name: str) -> list[Entry]:
        """A function goes by any of its words, and the person's own come first."""
        names, words = self.session.names(), set(name.split())
        matches = [entry for key, entry in names.items() if words and words <= set(key.split())]
        return sorted(matches, key=lambda entry: not entry.own) or super().entries(name)

    def use(self, name: str, folder: str) -> None:
        self.session.run_file(find_program(name, Source(""), [os.path.realpath(folder)], ".anydice"))

    def rolled(self, expression: str) -> Any:
        outcomes = self.session.evaluate(f"output {expression}")
        if not outcomes:
            raise OddlyError("The empty die cannot be rolled.")
        return outcomes.sample(1)[0]


def conversation_in(session: Session, style: Style, folder: str | None = None) -> Conversation:
    return (AnyDiceConversation if session.language == ANYDICE else Conversation)(session, style, folder)
