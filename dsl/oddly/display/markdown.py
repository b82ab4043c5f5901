"""Results and handouts are written in Markdown, with GitHub's tables and formulas."""

import re
from functools import partial
from textwrap import indent

from oddly.display.blanks import SQUARES_UP, Axes, Block, Room
from oddly.display.derivations import Steps
from oddly.display.diagrams import Outline
from oddly.display.handouts import Handout, Question
from oddly.display.layout import panels
from oddly.display.markup import Blank, Code, Math, Sheet, Text, marked_up
from oddly.display.numbers import Style
from oddly.display.text import outline_lines, text_lines
from oddly.results.result import Result

# What could start emphasis, a link, HTML, a formula or an emoji; and at the start of a line, a list or a rule.
MARKUP = re.compile(r"[\\`*_\[\]<>|$&~#@{}^]|(?<=\w):(?=\S)|:(?=\w+:)|(?<=www)\.")
BLOCK = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+=](?!\d))")
RULE = Blank(72)


def markdown_handout(handout: Handout, style: Style) -> str:
    blocks = [f"# {_escaped(handout.title)}"] * bool(handout.title)
    for part in handout.parts:
        if isinstance(part, Question):
            blocks += [f"### {_escaped(line)}" for line in part.heading[:1]] + list(map(_line, part.heading[1:]))
            blocks += [_fenced(part.code.text)] if part.code else []
            blocks += [_block(block, style) for block in part.blocks]
        else:
            blocks.append(_fenced(part.text) if isinstance(part, Code) else _line(part))
    return "\n\n".join(blocks)


def as_markdown(result: Result, style: Style, *, typeset: bool = False) -> str:
    """A result is written for GitHub, where fractions stay text, or for a notebook, where all is `typeset`."""
    return "\n\n".join(_block(panel, style, typeset=typeset) for panel in panels(result, style))


def _block(block: Block, style: Style, *, typeset: bool = False) -> str:
    line = partial(_line, typeset=typeset)
    match block:
        case Sheet():
            head, *rows = ([line(cell) for cell in row] for row in (block.headings, *block.rows))
            rule = [":--" if n in block.left else "--:" for n in range(len(head))]
            return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *rows))
        case Steps(steps):
            written = (
                [f"{n}. {line(heading)}", *(indent(_block(x, style, typeset=typeset), "    ") for x in lines)]
                for n, (heading, lines) in enumerate(steps, 1)
            )
            return "\n\n".join("\n\n".join(step) for step in written)
        case Axes(across, up):
            return _fenced("\n".join([up, *["│"] * SQUARES_UP, f"└{'─' * 60} {across}"]))
        case Room(lines):
            return "\n\n".join([line(RULE)] * lines)
        case Outline():
            return _fenced("\n".join(outline_lines(block, style)))
    return line(block) if isinstance(block, Text) else _fenced("\n".join(text_lines(block, style)))


def in_dollars(math: Math) -> str:
    return f"$\\displaystyle {math.latex()}$"


def _line(text: Text, *, typeset: bool = False) -> str:
    written = marked_up(text, _escaped, _code, in_dollars if typeset else _for_github, lambda letters: r"\_" * letters)
    return BLOCK.sub(r"\1\\\2", written.strip())


def _for_github(math: Math) -> str:
    """Only a formula is typeset. It goes in backticks, or GitHub would take its backslashes for escapes."""
    return f"$`\\displaystyle {math.latex()}`$" if math.is_formula else _escaped(math.text)


def _escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", text)


def _ticks(text: str, least: int) -> str:
    """The fence for a text has at `least` so many backticks, and more than the text has in a row."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    ticks, space = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{space}{text}{space}{ticks}"


def _fenced(text: str) -> str:
    return f"{_ticks(text, 3)}text\n{text}\n{_ticks(text, 3)}"
