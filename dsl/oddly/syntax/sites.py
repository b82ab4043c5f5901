"""The text around an error may not parse, so it is read here by its brackets alone."""

import re
from collections.abc import Callable

from oddly.base import OddlyError, Source, Span, cached
from oddly.syntax import tree
from oddly.syntax.lexer import KEYWORDS
from oddly.syntax.parser import parse
from oddly.syntax.quotes import TEXT, quoted

IN_TERM = re.compile(r"[\w.%!]")


def expression(text: str) -> tree.Expression | None:
    try:
        match parse(Source(f"({text})")):
            case [tree.Show(value=value)]:
                return value
    except OddlyError:
        pass
    return None


class ErrorSite:
    """A site is an error with the text around it. `earlier` says what a name was before this input, if anything: a
    "value", a "roll", a "recipe" or a "function".
    """

    def __init__(self, error: OddlyError, span: Span, earlier: Callable[[str], str | None]) -> None:
        self.message, self.hint, self.span, self.earlier = error.message, error.hint or "", span, earlier
        # Text and comments are blanked out, so that what is in them is not taken for code.
        self.code = re.sub(rf"({TEXT})|#.*", lambda x: ("_" if x[1] else " ") * len(x[0]), span.source.text)
        self.partners: dict[int, int] = {}
        opened: list[int] = []
        for bracket in re.finditer(r"([(\[{])|[)\]}]", self.code):
            if bracket[1]:
                opened.append(bracket.start())
            elif opened:
                start = opened.pop()
                self.partners[start], self.partners[bracket.start()] = bracket.start(), start

    @cached
    def node(self) -> tree.Expression | None:
        """The text that is blamed is parsed, if it is an expression."""
        return expression(quoted(self.span))

    def text(self, start: int, end: int) -> str:
        return quoted(Span(self.span.source, start, end)).strip()

    def kind(self, name: str) -> str | None:
        if defined := re.search(rf"\bdef\s+{name}\b\s*(\()?", self.code):
            return "function" if defined[1] else "recipe"
        if re.search(rf"\b{name}\s*:\s*Dice\b", self.code):
            return "recipe"
        if assigned := re.search(rf"\b{name}\s*=(?!=)\s*([0-9]*[dD][0-9F%({{])?", self.code):
            return "roll" if assigned[1] else "value"
        return self.earlier(name)

    def term(self, place: int, step: int) -> str:
        """The text is the next name, number, dice term or call from `place`, going right (1) or left (-1)."""
        while self.code[place : place + 1] in (" ", "\t"):
            place += step
        end = place
        while 0 <= end < len(self.code):
            if (self.partners.get(end, end) - end) * step > 0:
                end = self.partners[end]
            elif not IN_TERM.match(self.code[end]):
                break
            end += step
        text = self.text(place, end) if step > 0 else self.text(end + 1, place + 1)
        return "" if text in KEYWORDS else text

    def enclosing(self) -> int | None:
        """The result is the place at which the innermost bracket around the error opens, if there is one."""
        return max((start for start, end in self.partners.items() if start < self.span.start < end), default=None)

    def items(self, start: int) -> list[str]:
        """The list has the texts that commas part, in the bracket that opens at `start`."""
        place, commas = start + 1, [start]
        while place < self.partners[start]:
            commas += [place] * (self.code[place] == ",")
            place = self.partners.get(place, place) + 1
        return [item for a, b in zip(commas, [*commas[1:], place]) if (item := self.text(a + 1, b))]
