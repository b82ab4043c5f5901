"""This module finds the examples in a Markdown or `.odds` file, and puts new outputs in their place."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddly.base import Limits, OddlyError, over_limit
from oddly.base.storage import save_bytes
from oddly.shell.fences import Fence, fences
from oddly.shell.journal import keep_replaced
from oddly.shell.outputs import first_stray
from oddly.syntax.files import ODDLY, decode, read_bytes

LEFT_ALONE = "so the file was left as it was."


class Example(NamedTuple):
    """An example begins at `line`, counted from 0. Its expected output begins at `output`, each line after `margin`.

    Text before the first prompt of a block is a program whose results are not checked: its `expected` is `None`.
    """

    line: int
    source: str
    expected: list[str] | None
    output: int
    margin: str
    language: str = ODDLY

    def recorded(self, got: Sequence[str]) -> list[str]:
        """The recorded output is the `expected` one, less any comments at its end. A line that was `got` is none."""
        # Text that is copied from a web page has no-break spaces for some of its own.
        exact = set(got)
        lines = [line if line in exact else line.replace("\xa0", " ") for line in self.expected or []]
        while lines and (not lines[-1] or (lines[-1].lstrip().startswith("#") and lines[-1] not in got)):
            lines.pop()
        return lines


class Document:
    def __init__(self, path: str, limits: Limits) -> None:
        self.path, self.most = path, int(limits.source)
        self.data = read_bytes(path, self.most)
        text, self.encoding = decode(self.data, path)
        if len(text.encode()) > self.most:
            raise over_limit("source", f"{path} is longer than {self.most:,} bytes.")
        self.mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.lines: list[str] = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text.removeprefix(self.mark))
        self.is_program = path.lower().endswith(".odds")
        self.blocks = list(self.comments() if self.is_program else fences(self.lines))

    def comments(self) -> Iterator[Fence]:
        block: list[str] = []
        for number, line in enumerate([*self.lines, ""]):
            if comment := re.match(r"\s*##[ \xa0]?([^\r\n]*)", line):
                block.append(comment[1])
            elif block:
                yield Fence(number - len(block) - 1, block, True)
                block = []

    def examples(self) -> Iterator[Example]:
        for fence in self.blocks:
            first, block = fence.line + 1, [re.sub(r"\A([>.])\xa0", r"\1 ", line) for line in fence.content]
            starts = [n for n, line in enumerate(block) if line.startswith("> ")]
            if not self.is_program and (setup := "\n".join(block[: starts[0] if starts else None])).strip():
                yield Example(first, setup, None, 0, "")
            for start, stop in zip(starts, [*starts[1:], len(block)]):
                outputs = (n for n in range(start + 1, stop) if block[n].rstrip() != "." and block[n][:2] != ". ")
                end = next(outputs, stop)
                if self.is_program:  # prose may follow an empty line
                    stop = next((n for n in range(end, stop) if not block[n].strip()), stop)
                whole = self.lines[first + start].rstrip("\r\n")
                source = "\n".join(line[2:] for line in block[start:end])
                expected, margin = [line.rstrip() for line in block[end:stop]], whole[: -len(block[start])]
                yield Example(first + start, source, expected, first + end, margin, fence.language)

    def open_fences(self) -> list[str]:
        """The list has a message for each fence that is not closed."""
        return [f"The fence that opens on line {f.line + 1} is not closed" for f in self.blocks if not f.closed]

    def rewrite(self, outputs: Sequence[tuple[Example, list[str]]]) -> None:
        """These outputs go in once the lines that they replace are in the journal. Every other byte stays."""
        lines, symbols = list(self.lines), re.findall(r"\bsymbol +(\w+)", "".join(self.lines))
        usual = next((line_end[0] for line in lines if (line_end := re.search(r"\r\n|\r|\n", line))), "\n")
        for example, output in outputs:
            stray = first_stray(example.source, example.recorded(output), output, symbols, example.language)
            if stray is not None:
                raise self.refusal(example.output + stray, example.margin)
        for example, output in reversed(outputs):
            start, stop = example.output, example.output + len(example.recorded(output))
            open_ended = not lines[stop - 1].endswith(("\r", "\n"))
            before = lines[start - 1].rstrip("\r\n")
            ending = lines[start - 1][len(before) :] or usual
            new = [before, *((example.margin + line).rstrip() for line in output)]
            lines[start - 1 : stop] = [ending.join(new) + ("" if open_ended else ending)]
        if read_bytes(self.path, self.most) != self.data:
            raise OddlyError(f"The text changed while its examples ran, {LEFT_ALONE}")
        keep_replaced(self.path, [(x.output, x.recorded(output)) for x, output in outputs])
        save_bytes(self.path, (self.mark + "".join(lines)).encode(self.encoding))

    def refusal(self, stray: int, margin: str) -> OddlyError:
        while not (text := self.lines[stray].removeprefix(margin.rstrip()).strip()):
            stray += 1
        opening = max(fence.line for fence in self.blocks if fence.line < stray)
        ending = "put an empty `##` line" if self.is_program else f"close the fence of line {opening + 1}"
        hint = (
            "An input starts with `> ` and goes on with `. `, and a comment after its output starts with `#`. "
            f"If this is prose, {ending} before it. If it is old output, delete it."
        )
        return OddlyError(f"Line {stray + 1}, `{text[:40]}`, does not look like output, {LEFT_ALONE}", hint)
