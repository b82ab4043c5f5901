"""Commas that could be part of a number, as in `1,000` and `0,5`, are refused.

A comma is *tight* if a digit touches it on each side. Inside brackets people also write `[1,2,3]`, so there it takes
more evidence: a group of three digits that starts with 0, or other commas that do have a space after them.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from oddly.base import OddlyError, Span
from oddly.syntax import tree

TIGHT = re.compile(r"(?<=[0-9]),[0-9]")
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
PADDED = re.compile(r"(^|,)[1-9][0-9]{0,2}(,00)*,0[0-9]{2}\b")
DECIMAL = re.compile(r"[0-9]+(\.[0-9]{3})*,[0-9]+")


def check_commas(items: Sequence[tree.Expression], *, bracketed: bool = True) -> None:
    """A comma between these items, of a list, a die or a call, is refused if it has two readings."""
    if len(items) < 2:
        return
    source = items[0].span.source
    tight = [a.span.end for a, _ in pairwise(items) if TIGHT.match(source.text, a.span.end)]
    is_spaced = bool(tight) and any(
        re.match(r", +\S", source.text[a.span.end : b.span.end]) for a, b in pairwise(items)
    )
    for run in _runs(items, set(tight)):
        is_a_number = THOUSANDS.fullmatch(run.text) or DECIMAL.fullmatch(run.text)
        if PADDED.search(run.text) or (is_a_number and (is_spaced or not bracketed)):
            raise OddlyError("This comma could be part of a number, or stand between items.", _spellings(run.text), run)


def _runs(items: Sequence[tree.Expression], tight: set[int]) -> list[Span]:
    """A run is a stretch of numerals that are joined by tight commas."""
    runs: list[Span] = []
    for before, after in pairwise(item.span for item in items):
        left = re.search(r"(?<![\w.])[0-9.]+\Z", before.text) if before.end in tight else None
        if left and (right := re.match(r"[0-9]+(\.[0-9]+)?\b", after.text)):
            start = before.start + left.start()
            if runs and runs[-1].end == before.end:
                start = runs.pop().start
            runs.append(Span(before.source, start, after.start + right.end()))
    return runs


def _spellings(run: str) -> str:
    numbers = [run.replace(",", "")] if THOUSANDS.fullmatch(run) else []
    numbers += [run.replace(".", "").replace(",", ".")] if DECIMAL.fullmatch(run) else []
    as_one = f"{' or '.join(f'`{number}`' for number in numbers)} for one number, or " if numbers else ""
    return f"Write {as_one}`{run.replace(',', ', ')}` for separate items."
