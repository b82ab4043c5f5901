"""Results and handouts are written in Markdown, with GitHub's tables and formulas."""

import re
from functools import partial

from oddly.display.derivations import Steps
from oddly.display.handouts import Handout, listing
from oddly.display.layout import Panel, panels
from oddly.display.markup import Code, Math, Sheet, Text, marked_up
from oddly.display.numbers import Style
from oddly.display.text import text_lines
from oddly.results.result import Result

# What could start emphasis, a link, HTML, a formula or an emoji; and at the start of a line, a list or a rule.
MARKUP = re.compile(r"[\\`*_\[\]<>|$&~#@{}^]|(?<=\w):(?=\S)|:(?=\w+:)|(?<=www)\.")
BLOCK = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+=](?!\d))")


def markdown_handout(handout: Handout, style: Style) -> str:
    blocks = [f"# {_escaped(handout.title)}"] * bool(handout.title)
    for part in handout.parts:
        if isinstance(part, Result):
            source = listing([part.source]).text
            blocks += [_fenced(source) if "\n" in source else f"### {_code(source)}", as_markdown(part, style)]
        else:
            blocks.append(_fenced(part.text) if isinstance(part, Code) else _line(part, typeset=False))
    return "\n\n".join(blocks)


def as_markdown(result: Result, style: Style, *, typeset: bool = False) -> str:
    """A result is written for GitHub, where fractions stay text, or for a notebook, where all is `typeset`."""

    line = partial(_line, typeset=typeset)

    def block(panel: Panel) -> str:
        if isinstance(panel, Sheet):
            head, *rows = ([line(cell) for cell in row] for row in (panel.headings, *panel.rows))
            return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["--:"] * len(head), *rows))
        if isinstance(panel, Steps):
            steps = ([f"{n}. {line(heading)}", *map(line, lines)] for n, (heading, lines) in enumerate(panel.steps, 1))
            return "\n\n".join("\n\n    ".join(step) for step in steps)
        return line(panel) if isinstance(panel, Text) else _fenced("\n".join(text_lines(panel, style)))

    return "\n\n".join(map(block, panels(result, style)))


def in_dollars(math: Math) -> str:
    return f"$\\displaystyle {math.latex()}$"


def _line(text: Text, *, typeset: bool) -> str:
    return BLOCK.sub(r"\1\\\2", marked_up(text, _escaped, _code, in_dollars if typeset else _for_github).strip())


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
