"""While a person types, the REPL offers colours and completions, and notes habits from other dice tools."""

import re
from collections.abc import Callable, Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from oddly.base import OddlyError, Source
from oddly.lower.names import parameters_in
from oddly.shell.conversation import Conversation
from oddly.syntax import tree
from oddly.syntax.parser import parse

COLOURS = Style.from_dict(
    {
        "keyword": "ansiblue bold",
        "dice": "ansimagenta bold",
        "number": "ansicyan",
        "text": "ansigreen",
        "comment": "ansibrightblack",
        "rprompt": "ansibrightblack",
    }
)


class Highlighter(Lexer):
    def __init__(self, colours: re.Pattern[str]) -> None:
        self.colours = colours

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        return lambda n: [
            (f"class:{piece.lastgroup or 'plain'}", piece[0]) for piece in self.colours.finditer(document.lines[n])
        ]


class Completions(Completer):
    def __init__(self, talk: Conversation) -> None:
        self.session, self.commands, self.keywords = talk.session, [*talk.commands, "quit"], talk.keywords

    def signature_at(self, before: str) -> str:
        """The signature is that of the innermost call that is still open `before` the cursor, or else empty."""
        opened: list[str] = []
        for bracket in re.finditer(r"(\w*)\(|\)", before[-2000:]):
            opened = [*opened, bracket[1]] if bracket[0] != ")" else opened[:-1]
        entry = self.session.names().get(opened[-1]) if opened else None
        return entry.signature if entry else ""

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        before = document.text_before_cursor
        if path := re.match(r":(?:load|save!?)\s+(.*)", before):
            yield from PathCompleter(expanduser=True).get_completions(Document(path[1]), complete_event)
            return
        word = re.findall(r"\w*\Z", before)[0]
        if before == f":{word}":
            offers = dict.fromkeys(self.commands, "")
        else:
            offers = {f"{name}=": "parameter" for name in parameters_in(self.signature_at(before))}
            if word:
                offers |= {name: entry.signature for name, entry in self.session.names().items()}
                offers |= dict.fromkeys(self.keywords, "")
        for text, meta in offers.items():
            if text.startswith(word):
                yield Completion(text, -len(word), display_meta=meta)


def habit_hint(text: str) -> tuple[str, str] | None:
    """If an input shows a misleading habit, the pair is a name for that habit and what to say about it."""
    try:
        nodes = list(tree.walk(parse(Source(text))))
    except OddlyError:
        return None
    for node in nodes:
        match node:
            case tree.Comparison(
                operators=(">=" | ">" | "==" as test,),
                operands=(
                    tree.Dice(
                        count=tree.Literal(value=int() as n), faces=tree.Literal(value=int() as sides), suffixes=()
                    ) as dice,
                    tree.Literal(value=int() as target),
                ),
            ) if n > 1 and target <= sides:
                counted = f"count(x {test} {target} for x in pool({dice.span.text}))"
                return "sum", f"`{node.span.text}` compares the sum. To count the dice that pass, write `{counted}`."
            case tree.Binary(operator="*", left=tree.Literal(value=int() as n), right=tree.Dice(count=None) as die) if (
                n > 1
            ):
                return "times", f"`{node.span.text}` multiplies one roll. For separate dice write `{n}{die.span.text}`."
            case tree.Assign(target=tree.Name(name=name), operator=None, value=tree.Dice() as dice):
                recipe = f"def {name} = {dice.span.text}"
                return "roll", f"`{name}` is one roll. To roll at every mention, write `{recipe}`."
    return None
