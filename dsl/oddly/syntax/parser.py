"""The parser turns tokens into a tree by `grammar/oddly.lark`, and explains a token that cannot come where it does."""

from functools import lru_cache
from typing import TypeVar

from oddly.base import OddlyError, Source, Span
from oddly.base.advice import ADD_ELSE
from oddly.syntax import habits, tree
from oddly.syntax.builder import TreeBuilder
from oddly.syntax.driver import need_room_for, parse_tokens
from oddly.syntax.lexer import KEYWORDS, Token, tokens
from oddly.syntax.placement import check_placement
from oddly.syntax.tree import Block

N = TypeVar("N", bound=tree.Node)


def parse(source: Source) -> Block:
    need_room_for(source)
    try:
        program: Block = parse_tokens("oddly", TreeBuilder(source), tokens(source), _unexpected) or ()
    except OddlyError as error:
        if error.span:
            error.hint = habits.for_line(source.text.split("\n")[error.span.line - 1][:200]) or error.hint
        raise
    check_placement(program)
    return program


def _unexpected(source: Source, scanned: list[Token], position: int, wanted: set[str]) -> OddlyError:
    if [token.kind for token in scanned[max(position - 2, 0) : position + 1]] == ["NUMBER", "NAME", "NUMBER"]:
        position -= 1  # the word in `52 choose 5` was meant as an operator, and not as something to roll
    token, before = scanned[position], scanned[max(position - 1, 0)]
    span = Span(source, token.start, token.end)
    word, last = span.text, source.text[before.start : before.end]
    if token.kind in ("END", "$END"):
        hint = "To go on over several lines, put the expression in brackets." if token.kind == "END" else None
        if "NAME" not in wanted:
            opening = next((t.kind for t in scanned[:position][::-1] if t.kind in ("if", "while", "for", "def")), None)
            hint = ADD_ELSE if opening else None
        return OddlyError(f"The line ends too soon: something must come after `{last}`.", hint, span)
    hint = habits.NAMES.get(word) or (habits.NAMES.get(last) if position else None)
    if token.kind == "=":
        hint = "Write `==` to compare."
    elif token.kind == "DIE" and "NAME" in wanted:
        hint = f"`{word}` is a die, so it cannot be a name."
    elif token.kind == "CONSTANT" and "NAME" in wanted:
        hint = f"`{word}` is a value, so it cannot be a name."
    elif word in KEYWORDS and "NAME" in wanted:
        hint = hint or f"`{word}` is a keyword, so it cannot be a name."
    elif before.kind == "NUMBER" and word == ",":
        hint = "A number has no comma in it: write `0.5` or `1000`."
    elif last == word == "+" or (last, word) == ("/", "/"):
        hint = "Write `x += 1` to add one."
    elif word == "//":
        hint = "A comment starts with `#`."
    elif token.kind in ("NAME", "NUMBER", "TEXT") and "ADD" in wanted:
        hint = hint or habits.MISSING_OPERATOR
    place = f"after `{last}`" if position and before.kind != "END" else "at the start of a statement"
    return OddlyError(f"`{word or 'def'}` cannot come {place}.", hint, span)


def node_at(span: Span, kind: type[N]) -> N | None:
    """The result is the innermost node of this `kind` that was written at exactly this place, if that was in Oddly."""
    program = () if span.source.python else parsed(span.source)
    nodes = [node for node in tree.walk(program) if isinstance(node, kind) and node.span == span]
    return nodes[-1] if nodes else None


parsed = lru_cache(maxsize=1)(parse)  # for the few warnings that need the tree again
