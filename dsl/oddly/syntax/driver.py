"""Both languages are parsed by this driver. It feeds our own tokens to Lark, which calls a builder for each rule."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple, Protocol

import lark

from oddly.base import OddlyError, Source, Span, budget, over_limit
from oddly.base.folders import cache_folder, data_folder
from oddly.syntax.lexer import Token
from oddly.syntax.tree import LEVELS, Binary

# `a if b else c if ...` nests in the tree though not on the page, so the tree may be deeper than the brackets.
TREE_DEPTH_PER_BRACKET = 10

# The error for the token at a position, given the kinds that could have stood there.
Unexpected = Callable[[Source, list[Token], int, set[str]], OddlyError]


class NodeBuilder(Protocol):
    """A builder has a method for each rule of its grammar, which gets the span and the values of the rule's parts."""

    source: Source


class StackEntry(NamedTuple):
    """Each token or reduced rule on the parser's stack has `values` to pass up, a place, and a tree's `depth`."""

    builder: NodeBuilder
    values: tuple[Any, ...]
    start: int
    end: int
    depth: int
    type: str = ""  # of a token, by which Lark knows it


class Reducer:
    """This is Lark's transformer. One serves every parse, so each entry of the stack carries its builder.

    Terminals and `_` rules are left to Lark.
    """

    def __getattr__(self, rule: str) -> Callable[[list[Any]], StackEntry | None]:
        if not rule[0].islower():
            raise AttributeError(rule)
        return partial(_reduced, str(rule))


def _reduced(rule: str, children: list[Any]) -> StackEntry | None:
    """The builder makes a rule's node from its `children`. A rule that matched nothing gives it `None` instead."""
    if not children:
        return None
    values: list[Any] = []
    first, depth = children[0], 1
    for last in children:
        values += last.values if last else [None]
        depth = max(depth, last.depth + 1) if last else depth
    span = Span(first.builder.source, first.start, last.end)
    node = getattr(first.builder, rule)(span, *values)
    if rule in ("either", "both", "binary") and _goes_on(node):
        depth = max(first.depth, last.depth + 1)
    if depth > TREE_DEPTH_PER_BRACKET and depth > (deepest := budget().limits.nesting * TREE_DEPTH_PER_BRACKET):
        raise over_limit("nesting", f"This is nested more than {deepest:,} operations deep.").at(span)
    return StackEntry(first.builder, (node,), span.start, span.end, depth)


def _goes_on(node: Binary) -> bool:
    """A node goes on a flat chain, and is no deeper for that, if its left side has an operator of the same level."""
    return type(node.left) is Binary and node.left.operator in LEVELS.get(node.operator, ())


@cache
def grammar(name: str) -> tuple[lark.Lark, dict[str, str]]:
    """The pair is the parser and Lark's name for each piece of punctuation. Lark keeps its tables in the cache."""
    with suppress(OSError):
        os.makedirs(cache_folder(), exist_ok=True)
    parser = lark.Lark.open(
        os.path.join(data_folder("grammar"), f"{name}.lark"),
        parser="lalr",
        lexer="basic",
        start="program",
        keep_all_tokens=True,  # so that spans take in their brackets
        maybe_placeholders=False,
        transformer=Reducer(),
        cache=os.path.join(cache_folder(), f"grammar.{name}.{sys.implementation.cache_tag}"),
    )
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


def need_room_for(source: Source) -> None:
    most = budget().limits.source
    if len(source.text) > most or len(source.text.encode(errors="replace")) > most:
        raise over_limit("source", f"The program is longer than {most:,} bytes.")


def parse_tokens(language: str, builder: NodeBuilder, tokens: list[Token], unexpected: Unexpected) -> Any:
    """The result is what the `builder` makes of the tokens, or `None` if there is only their end."""
    parser, punctuation = grammar(language)
    parsing = parser.parse_interactive()
    for position, token in enumerate(tokens):
        if not position % 4096:
            budget().tick()
        mark = punctuation.get(token.kind)
        fed: Any = StackEntry(builder, () if mark else (token,), token.start, token.end, 0, mark or token.kind)
        try:
            program = parsing.feed_token(fed)
        except lark.UnexpectedToken as error:
            raise unexpected(builder.source, tokens, position, error.expected) from None
    return program and program.values[0]
