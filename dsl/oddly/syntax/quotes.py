"""These functions quote pieces of a person's program, for hints that are written in their own words."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from oddly.base import Span
from oddly.syntax import tree

MEANT = r"(?im)#\s*meant[ \t]*($|[:.,;(])"
TEXT = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
TIGHT = (tree.Literal, tree.Template, tree.Name, tree.MapOf, tree.Index, tree.Slice, tree.Call)


def quoted(span: Span) -> str:
    """The text of a span is put on one line, without its comments."""
    return _one_line(span.text)


def edited(span: Span, *changes: tuple[Span, str]) -> str:
    """The text of a span is put on one line, with each of the `changes` made to a part of it."""
    text = span.text
    for part, new in sorted(changes, key=lambda change: -change[0].start):
        text = text[: part.start - span.start] + new + text[part.end - span.start :]
    return _one_line(text)


def _one_line(text: str) -> str:
    return re.sub(rf"({TEXT})|(?:[ \t]*(?:#.*)?\n)+[ \t]*", lambda piece: piece[1] or " ", text)


def operand(node: tree.Node) -> str:
    """A node's text is put in brackets, unless it can stand beside any operator."""
    text = quoted(node.span)
    closed = isinstance(node, tree.ListOf | tree.Comprehension) and text.endswith(("]", "}"))
    return text if isinstance(node, TIGHT) or closed else f"({text})"


def standalone(node: tree.Node) -> str:
    """A generator has no brackets of its own, and needs them anywhere but as the only argument."""
    text = quoted(node.span)
    return f"[{text}]" if isinstance(node, tree.Comprehension) and node.lazy else text


def suffixes_of(suffixes: Iterable[tree.Suffix], *kinds: type) -> str:
    """The result is the text of those suffixes whose meanings are of these kinds."""
    return "".join(quoted(suffix.span) for suffix in suffixes if isinstance(suffix.meaning, kinds))


def is_meant(span: Span) -> bool:
    """A line that ends in `# meant` is as its author meant it."""
    text = span.source.text
    lines = text[text.rfind("\n", 0, span.start) + 1 : span.end] + text[span.end :].partition("\n")[0]
    return bool(re.search(MEANT, re.sub(TEXT, "", lines)))


def unused_name(text: str, *choices: str) -> str:
    """The name is the first of the `choices` that is no word of `text`, or else the first with a number after it."""
    words = {*re.findall(r"\w+", text), *text.split()}  # a name can have vowel marks, which are not \w
    numbered = (f"{choices[0]}_{n}" for n in range(1, len(words) + 2))
    return next(name for name in (*choices, *numbered) if name not in words)


class DiceText(NamedTuple):
    """A dice term is cut into three texts: `(n + 1)d6kh2` has the `number` `n + 1`, the `die` `d6` and then `kh2`."""

    number: str
    die: str
    suffixes: str

    @classmethod
    def of(cls, node: tree.Dice) -> DiceText:
        span = node.span
        start = node.count.span.end if node.count else span.start
        end = node.suffixes[0].span.start if node.suffixes else span.end
        die = quoted(span._replace(start=start, end=end)).lstrip(") ")
        return cls(quoted(node.count.span) if node.count else "1", die, quoted(span._replace(start=end)))

    @property
    def text(self) -> str:
        plain = self.number.isidentifier() and not re.match("[dD][0-9F]", self.number)
        count = self.number if self.number.isdigit() else f"{self.number} " if plain else f"({self.number})"
        return count + self.die + self.suffixes


def blanked_out(source: str, opaque: str = TEXT) -> str:
    """The result is as long as the source, and shows only what is outside its brackets and its `opaque` matches.

    Each outermost pair of brackets leaves a `(`, and all else that is hidden becomes underscores.
    """
    depth, letters = 0, []
    for letter in re.sub(opaque, lambda match: "_" * len(match[0]), source):
        depth += letter in "([{"
        letters.append(letter if not depth else "(" if depth == 1 and letter in "([{" else "_")
        depth -= letter in ")]}"
    return "".join(letters)
