"""The lexer turns text into tokens. Nothing needs a space around it: `NdSIDES` is three tokens, told apart by their
case.
"""

import re

from oddly.anydice import hints
from oddly.anydice.tree import Parameter
from oddly.base import Source, Span, read_whole, ticking
from oddly.syntax.lexer import CLOSERS, TYPESET, Scanner, Token

KEYWORDS = ("else", "function", "if", "loop", "named", "output", "over", "result", "set", "to")
KINDS = {
    **dict.fromkeys("&|", "LOGIC"),
    **dict.fromkeys(["=", "!=", "<", "<=", ">", ">="], "COMPARE"),
    **dict.fromkeys("+-", "ADD"),
    **dict.fromkeys("*/", "MULTIPLY"),
    **dict.fromkeys("!#", "PREFIX"),
    "^": "POWER",
    "@": "AT",
    "d": "DICE",
    **{mark: mark for mark in [*KEYWORDS, *"()[]{},:", ".."]},
}

PIECE = re.compile(
    r"(?:\s|\\[^\\]*\\)*+(?:(?P<NUMBER>[0-9]+)|(?P<VARIABLE>[A-Z_]+)|(?P<WORD>[a-z]+)"
    r'|(?P<TEXT>"[^"]*"|[“”„][^"“”]*["“”])|(?P<mark>\.\.|[!<>]=|.)|\Z)'
)
KIND_OF_PARAMETER = re.compile(r"(?:\s|\\[^\\]*\\)*+:\s*([nsd?])")
KEYWORD = re.compile("|".join([*KEYWORDS, "d"]))

# What an editor colours. The page runs this too, so it keeps to what JavaScript's patterns have.
PIECES = re.compile(
    r'(?P<comment>\\[^\\]*\\?)|(?P<text>"[^"]*"?)|(?P<dice>[0-9]*(?<![a-z:])d(?![a-z])[0-9]*)|(?P<number>[0-9]+)'
    rf"|(?P<keyword>(?:{'|'.join(KEYWORDS)})(?![a-z]))|[a-z]+|[A-Z_]+|."
)


def tokens(source: Source) -> list[Token]:
    return Lexer(source).run()


class Lexer(Scanner):
    defining = False  # between `function` and its block

    def run(self) -> list[Token]:
        for piece in ticking(iter(lambda: PIECE.match(self.text, self.at), None)):
            if not (kind := piece.lastgroup):
                break
            self.at, text = piece.start(kind), piece[kind]
            if kind == "NUMBER":
                self.emit(kind, read_whole(text), len(text))
            elif kind == "TEXT":
                self.emit(kind, self.source.text[self.at + 1 : piece.end() - 1], len(text))
            else:
                getattr(self, kind.lower())(text)
        # What is never closed may be only the sign of a slip before it, which the parser will find.
        return self.ended(self.never_closed() if self.open else None)

    def variable(self, name: str) -> None:
        if not self.defining:
            return self.emit("VARIABLE", name, len(name))
        typed = KIND_OF_PARAMETER.match(self.text, self.at + len(name))
        self.emit("PARAMETER", Parameter(name, typed[1] if typed else "?"), len(name) + len(typed[0] if typed else ""))

    def word(self, word: str) -> None:
        """Outside a function's name, keywords may touch, as in `elseif`."""
        keywords = KEYWORD.findall(word)
        in_call = self.open and self.open[-1].kind == "[" and word != "d"
        if self.defining or in_call or "".join(keywords) != word:
            return self.emit("WORD", word, len(word))
        self.emit(KINDS[keywords[0]], keywords[0], len(keywords[0]))
        self.defining = keywords[0] == "function"

    def mark(self, written: str) -> None:
        mark = TYPESET.get(written, written)
        if mark not in KINDS:
            raise hints.stray(Span(self.source, self.at, self.at + len(written)))
        self.emit(KINDS[mark], "==" if mark == "=" else mark, len(written))  # as the rest of Oddly calls it
        if mark in CLOSERS:
            self.defining = False
        elif self.open and mark == CLOSERS[self.open[-1].kind]:
            self.open.pop()
