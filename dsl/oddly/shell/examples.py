"""Finding the examples in a Markdown or `.odds` file, and putting new outputs in their place."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from oddly import OddlyError
from oddly.syntax.files import decode, read_bytes


class Example(NamedTuple):
    """Lines count from 0. The expected output is at `output`, each line after `margin`.

    Text before the first prompt of a block is a program whose results are not checked: its `expected` is `None`.
    """

    line: int
    source: str
    expected: list[str] | None
    output: range
    margin: str


class Document:
    def __init__(self, path: str) -> None:
        self.path, self.data = path, read_bytes(path)
        text, self.encoding = decode(self.data, path)
        self.mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.lines: list[str] = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text.removeprefix(self.mark))
        self.is_program = path.endswith(".odds")

    def examples(self) -> Iterator[Example]:
        for first, block in self.comments() if self.is_program else self.fences():
            block = [re.sub(r"\A([>.])\xa0", r"\1 ", line) for line in block]
            starts = [n for n, line in enumerate(block) if line.startswith("> ")]
            if not self.is_program and (setup := "\n".join(block[: starts[0] if starts else None])).strip():
                yield Example(first, setup, None, range(0), "")
            for start, stop in zip(starts, [*starts[1:], len(block)]):
                outputs = (n for n in range(start + 1, stop) if block[n].rstrip() != "." and block[n][:2] != ". ")
                end = next(outputs, stop)
                if self.is_program:  # prose may follow an empty line
                    stop = next((n for n in range(end, stop) if not block[n].strip()), stop)
                while stop > end and not block[stop - 1].strip():
                    stop -= 1
                whole = self.lines[first + start].rstrip("\r\n")
                source = "\n".join(line[2:] for line in block[start:end])
                expected, margin = [line.rstrip() for line in block[end:stop]], whole[: -len(block[start])]
                yield Example(first + start, source, expected, range(first + end, first + stop), margin)

    def fences(self) -> Iterator[tuple[int, list[str]]]:
        from markdown_it import MarkdownIt

        for token in MarkdownIt().parse("".join(self.lines)):
            if token.type == "fence" and token.map and token.info.split()[:1] == ["oddly"]:
                yield token.map[0] + 1, token.content.removesuffix("\n").split("\n")

    def comments(self) -> Iterator[tuple[int, list[str]]]:
        block: list[str] = []
        for number, line in enumerate([*self.lines, ""]):
            if comment := re.match(r"\s*##[ \xa0]?([^\r\n]*)", line):
                block.append(comment[1])
            elif block:
                yield number - len(block), block
                block = []

    def rewrite(self, outputs: Mapping[int, tuple[Example, list[str]]]) -> None:
        """Every other byte stays. The file is replaced in one step, so it is never left half written."""
        lines = list(self.lines)
        usual = next((found[0] for line in lines if (found := re.search(r"\r\n|\r|\n", line))), "\n")
        for _, (example, output) in sorted(outputs.items(), reverse=True):
            start, stop = example.output.start, example.output.stop
            open_ended = not lines[stop - 1].endswith(("\r", "\n"))
            before = lines[start - 1].rstrip("\r\n")
            ending = lines[start - 1][len(before) :] or usual
            new = [before, *((example.margin + line).rstrip() for line in output)]
            lines[start - 1 : stop] = [ending.join(new) + ("" if open_ended else ending)]
        path = os.path.realpath(self.path)
        if read_bytes(path) != self.data:
            raise OddlyError(f"{self.path} changed while its examples ran, so it was left alone.")
        draft = None
        try:
            handle, draft = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".oddly-")
            with os.fdopen(handle, "wb") as file:
                file.write((self.mark + "".join(lines)).encode(self.encoding))
                file.flush()
                os.fsync(handle)
            shutil.copymode(path, draft)
            os.replace(draft, path)
        except OSError as error:
            raise OddlyError(f"Cannot write {self.path}: {error.strerror}.") from None
        finally:
            if draft and os.path.exists(draft):
                os.remove(draft)
