"""Examples in Markdown are in fenced blocks marked `oddly`, or in those marked `anydice` that begin with a prompt."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from oddly.syntax.files import ANYDICE, ODDLY

VERBATIM = re.compile(r"<(!--|(pre|script|style|textarea)\b)", re.IGNORECASE)


class Fence(NamedTuple):
    """A fence opens on `line`, counted from 0. One that is not `closed` runs on over other text."""

    line: int
    content: list[str]
    closed: bool
    language: str = ODDLY


def fences(lines: Sequence[str]) -> Iterator[Fence]:
    """The blocks with examples are yielded. So, with no content, is any other that was left open and swallowed one."""
    for token in _tokens(lines):
        assert token.map
        (first, stop), mark = token.map, token.markup
        content = token.content.removesuffix("\n").split("\n") if token.content else []
        language, *_ = *token.info.lower().split(), ""
        if language == ODDLY or (language == ANYDICE and token.content.startswith("> ")):
            runs_on = any(re.match(r"\s*(``|~~~)", line) for line in content)
            yield Fence(first, content, stop - first == len(content) + 2 and not runs_on, language)
        elif any(re.match(rf" {{0,3}}{mark}+\s*oddly\b", line, re.IGNORECASE) for line in content):
            yield Fence(first, [], False)


def _tokens(lines: Sequence[str]) -> list[Token]:
    reader, text = MarkdownIt().disable("inline"), "".join(lines)
    reader.block.ruler.at("html_block", _verbatim_html, {"alt": ["paragraph", "reference", "blockquote"]})
    by_line = {token.map[0]: token for token in reader.parse(text) if token.type == "fence" and token.map}
    # People indent what is inside <details>, and do not mean a literal block by that.
    changes = (len(re.findall(r"(?i)^\s*<details\b", line)) - line.lower().count("</details>") for line in lines)
    depths = list(itertools.accumulate(changes, lambda depth, change: max(depth + change, 0)))
    if any(depths):
        indented = (token for token in reader.disable("code").parse(text) if token.type == "fence")
        by_line |= {token.map[0]: token for token in indented if token.map and depths[token.map[0]] > 0}
    return [by_line[line] for line in sorted(by_line)]


def _verbatim_html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """In Markdown any tag hides the fences that follow it closely. Here only comments and their like do."""
    opens = VERBATIM.match(state.src, state.bMarks[start] + state.tShift[start])
    return bool(opens) and html_block(state, start, end, silent)
