"""Help while typing: colours, completion, when a line is not the end, and habits from other dice tools."""

import re
from collections.abc import Callable, Iterator, Sequence

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from oddly.api.session import Session
from oddly.base import OddlyError, Source
from oddly.lower.names import parameters_in
from oddly.shell.conversation import COMMAND, pieces
from oddly.syntax import tree
from oddly.syntax.colours import PIECES
from oddly.syntax.lexer import KEYWORDS
from oddly.syntax.parser import is_unfinished, parse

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
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        return lambda n: [
            (f"class:{piece.lastgroup or 'plain'}", piece[0]) for piece in PIECES.finditer(document.lines[n])
        ]


class Completions(Completer):
    def __init__(self, session: Session, commands: Sequence[str]) -> None:
        self.session, self.commands = session, commands

    def signature_at(self, before: str) -> str:
        """That of the innermost call that is still open."""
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
                offers |= dict.fromkeys(KEYWORDS, "")
        for text, meta in offers.items():
            if text.startswith(word):
                yield Completion(text, -len(word), display_meta=meta)


def wants_more(text: str) -> bool:
    """While a bracket is open; and, until an empty line, where an `else` or a `def` could follow."""
    text = pieces(text)[-1]
    last = text.split("\n")[-1].strip()
    if COMMAND.match(text) or (not last and not is_unfinished(text)):
        return False
    if is_unfinished(text) or last.startswith("##"):
        return True
    try:
        statement = parse(Source(text))[-1:]
    except OddlyError as error:
        return "needs `else" in (error.hint or "")
    while len(statement) == 1 and isinstance(statement[0], tree.If):
        statement = statement[0].otherwise
        if not statement:
            return True
    return False


def habit_hint(text: str) -> tuple[str, str] | None:
    """A name for a misleading habit in this input, and what to say about it."""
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
