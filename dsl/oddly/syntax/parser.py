"""Tokens to a tree, by the tables made from `grammar/oddly.lark`."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, TypeVar

from oddly.errors import OddlyError, Source, Span
from oddly.limits import budget, over_limit
from oddly.syntax import habits, tree
from oddly.syntax.builder import Builder
from oddly.syntax.lexer import KEYWORDS, Token, Unfinished, tokens
from oddly.syntax.placement import check_placement
from oddly.syntax.tables import tables
from oddly.syntax.tree import LEVELS, Binary, Block

N = TypeVar("N", bound=tree.Node)
# `a if b else c if ...` nests in the tree though not on the page, so the tree may be deeper than the brackets.
TREE_DEPTH_PER_BRACKET = 10


def parse(source: Source) -> Block:
    most = budget().limits.source
    if len(source.text) > most or len(source.text.encode(errors="replace")) > most:
        raise over_limit("source", f"The program is longer than {most:,} bytes.")
    try:
        program = _reduce(source, tokens(source))
    except OddlyError as error:
        if error.span:
            error.hint = habits.for_line(source.text.split("\n")[error.span.line - 1][:200]) or error.hint
        raise
    check_placement(program)
    return program


def is_unfinished(text: str) -> bool:
    """Whether a bracket is still open."""
    try:
        tokens(Source(text))
    except OddlyError as error:
        return isinstance(error, Unfinished)
    return False


def _reduce(source: Source, found: list[Token]) -> Block:
    actions, rules, state, accept = tables()
    builder = Builder(source)
    deepest = budget().limits.nesting * TREE_DEPTH_PER_BRACKET
    # Each entry: the state before it, the children it stands for, its start and end, and its depth.
    stack: list[tuple[int, list[Any], int, int, int]] = []
    for position, token in enumerate(found):
        if not position % 4096:
            budget().tick()
        while (action := actions[state].get(token.kind)) is not None and action < 0:
            origin, method, kept = rules[~action]
            if kept != [True] or method:
                parts = [stack.pop() for _ in kept][::-1] or [(state, [], token.start, token.start, 0)]
                state, span = parts[0][0], Span(source, parts[0][2], parts[-1][3])
                children: list[Any] = []
                for part, keep in zip(parts, kept):
                    if keep and children:
                        children += part[1]
                    elif keep:
                        children = part[1]
                built = [getattr(builder, method)(span, *children)] if method else children
                depth = max(part[4] for part in parts) + bool(method)
                if method in ("either", "both", "binary") and _goes_on(built[0]):
                    depth = max(parts[0][4], parts[-1][4] + 1)
                if depth > deepest:
                    raise over_limit("nesting", f"This is nested more than {deepest:,} operations deep.").at(span)
                stack.append((state, built, span.start, span.end, depth))
            state = actions[stack[-1][0]][origin]
            if state == accept:
                program: Block = stack[-1][1][0]
                return program
        if action is None:
            raise _unexpected(source, found, position, actions[state])
        stack.append((state, [token], token.start, token.end, 0))
        state = action
    raise AssertionError("the last token is accepted or refused")


def _goes_on(node: object) -> bool:
    """Whether it is one more link of a flat chain, which is no deeper for that."""
    return type(node) is Binary and type(node.left) is Binary and node.left.operator in LEVELS.get(node.operator, ())


def _unexpected(source: Source, found: list[Token], position: int, wanted: dict[str, int]) -> OddlyError:
    token, before = found[position], found[max(position - 1, 0)]
    span = Span(source, token.start, token.end)
    word, last = span.text, source.text[before.start : before.end]
    if token.kind in ("END", "$END"):
        hint = "To go on over several lines, put the expression in brackets." if token.kind == "END" else None
        if "NAME" not in wanted:
            opening = next((t.kind for t in found[:position][::-1] if t.kind in ("if", "while", "for", "def")), None)
            hint = "`a if condition` needs `else b`; a statement needs `{` on the same line." if opening else None
        return OddlyError(f"The line ends too soon: something must come after `{last}`.", hint, span)
    hint = habits.NAMES.get(word) or (habits.NAMES.get(last) if position else None)
    if token.kind == "=":
        hint = "Write `==` to compare."
    elif token.kind == "DIE" and "NAME" in wanted:
        hint = f"`{word}` is a die, so it cannot be a name."
    elif word in KEYWORDS and "NAME" in wanted:
        hint = hint or f"`{word}` is a keyword, so it cannot be a name."
    elif before.kind == "NUMBER" and word == ",":
        hint = "A decimal is written with a point: `0.5`."
    elif last == word == "+" or (last, word) == ("/", "/"):
        hint = "Write `x += 1` to add one."
    elif word == "//":
        hint = "A comment starts with `#`."
    elif token.kind in ("NAME", "NUMBER", "TEXT") and "ADD" in wanted:
        hint = hint or "An operator or a comma is missing between them."
    place = f"after `{last}`" if position and before.kind != "END" else "at the start of a statement"
    return OddlyError(f"`{word or 'def'}` cannot come {place}.", hint, span)


def node_at(span: Span, kind: type[N]) -> N | None:
    """The innermost node of this kind that was written at exactly this place, in a source that parses."""
    nodes = [node for node in tree.walk(parsed(span.source)) if isinstance(node, kind) and node.span == span]
    return nodes[-1] if nodes else None


parsed = lru_cache(maxsize=1)(parse)  # for the few warnings that need the tree again
