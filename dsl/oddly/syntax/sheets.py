"""A CSV file is read here as a list of maps, in the ways that spreadsheets save one.

Whatever has two readings, such as `1.250` between semicolons, is refused with the line and the way to settle it.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import zip_longest
from typing import NamedTuple

from oddly.base import OddlyError, Source, budget
from oddly.syntax.files import read_table
from oddly.values import coercion
from oddly.values.notation import brief
from oddly.values.sizes import collected
from oddly.values.value import FALSE, TRUE, Map, Value

SEPARATORS = "\t;,|"  # of those that fit equally well, the first is taken, as cells often have commas in them
TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
WORDS = {"": None, "true": TRUE, "false": FALSE}
FRACTION = re.compile(r"([-+]?\d{1,99})/(\d{1,99})")
MONEY = r"(?:[$€£¥]\s?)?"
NUMERALS = {
    mark: re.compile(
        rf"{MONEY}(?P<sign>[-+]?){MONEY}(?=[{mark}]?\d)(?P<whole>[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+(?![eE])|\d*)"
        rf"(?:[{mark}](?P<part>\d+))?(?P<power>[eE][-+]?\d{{1,3}})?\s?(?P<unit>[%$€£¥]?)"
    )
    for mark, other in (".,", ",.")
}
MARKS = 'Give `decimal="."` or `decimal=","`'


class Row(NamedTuple):
    line: int
    cells: Sequence[str]


class Cell(NamedTuple):
    line: int
    column: str
    text: str

    def __str__(self) -> str:
        return f"line {self.line} has {brief(self.text)} under {brief(self.column)}"

    @property
    def as_text(self) -> str:
        return f"`text=[{brief(self.column)}]` to keep the column as text"


def read_csv(user: Source, name: Value, decimal: Value, text: Value) -> Value:
    """The result has a map for each row of the file that the program `user` names. The columns in `text` stay text."""
    if type(name) is not str:
        raise OddlyError("`read_csv` takes the name of a file, in quotes.", 'Write `read_csv("cards.csv")`.')
    if decimal not in (None, *NUMERALS):
        raise OddlyError(f"`decimal` cannot be {brief(decimal)}.", f"{MARKS}.")
    as_text = () if text is None else (text,) if type(text) is str else coercion.items(text, "`text`")
    content = read_table(name, user)
    try:
        separator, rows = _split(content)
        names, rows = _headed(rows)
        for column in as_text:
            if column not in names:
                raise OddlyError(f"no column is named {brief(column)}.", f"It has {brief(tuple(names))}.")
        table = [[Cell(line, *pair) for pair in zip(names, cells)] for line, cells in rows]
        mark = decimal or _decimal_mark([x for row in table for x in row if x.column not in as_text], separator)
        return collected(
            Map((x.column, x.text if x.column in as_text else _value(x, mark)) for x in row) for row in table
        )
    except OddlyError as error:
        raise type(error)(f"In {name}, {error.message}", error.hint) from None


def _split(content: str) -> tuple[str, list[Row]]:
    """The result has the separator that splits most rows alike, unless a `sep=` line names one, and those rows."""

    def fit(separator: str) -> int:
        widths = Counter(len(row.cells) for row in _rows(content, separator, strict=False))
        return max((count for width, count in widths.items() if width > 1), default=0)

    if named := re.match(r'"?sep=([^\w\n"])"?$', content, re.MULTILINE):
        separator, content = named[1], content[named.end() :]
    else:
        separator = max(SEPARATORS, key=fit)
    return separator, _rows(content, separator, strict=True)


def _rows(content: str, separator: str, *, strict: bool) -> list[Row]:
    """The result has the rows that are not empty, each with the line on which it starts."""
    reader = csv.reader(io.StringIO(content), delimiter=separator, skipinitialspace=True, strict=strict)
    rows, line = [], 1
    try:
        for cells in reader:
            budget().tick()
            if any(cells := [cell.strip() for cell in cells]):
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        hint = 'A cell that opens with `"` must close with one, and any inside it must be doubled.'
        raise OddlyError(f"the row on line {line} cannot be read: {error}.", hint) from None
    return rows


def _headed(rows: list[Row]) -> tuple[Sequence[str], list[Row]]:
    """The result has the names of the columns, and the rows below them. Titles and empty columns are left out."""
    if not rows:
        raise OddlyError("there are no rows.", "Its first row must name the columns.")
    rows = rows[next((place for place, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0) :]
    for line, cells in rows[1:]:
        if len(rows[0].cells) > 1 and (len(cells) == 1 or (line == rows[-1].line and TOTAL.fullmatch(cells[0]))):
            hint = f"Every row below the names on line {rows[0].line} is data, so delete any other."
            raise OddlyError(f"line {line} has {brief(cells[0])}, which seems to be a note or a total.", hint)
    columns = [column for column in zip_longest(*[row.cells for row in rows], fillvalue="") if any(column)]
    (line, names), *rows = map(Row, [row.line for row in rows], zip(*columns))
    for place, name in enumerate(names):
        if any(_number(name, mark) is not None for mark in NUMERALS):
            hint = "Put a row of names above the data, with a word in each, as in `level 1`."
            raise OddlyError(f"line {line} should name the columns, but has the number {name}.", hint)
        if place and not name:
            stray = next(row for row in rows if row.cells[place])
            hint = f"Name that column, quote any cell with a separator in it, or delete line {line} if it is a title."
            raise OddlyError(f"line {stray.line} has {brief(stray.cells[place])} under no name on line {line}.", hint)
        if name in names[:place]:
            raise OddlyError(f"line {line} names two columns {brief(name)}.", "Rename one of them.")
    return names, rows


def _decimal_mark(cells: list[Cell], separator: str) -> str:
    """The mark is the one with which every number can be read. Between commas, it is taken to be a point."""
    readings = [(cell, _number(cell.text, "."), _number(cell.text, ",")) for cell in cells if not cell.text.isalnum()]
    unlike = [reading for reading in readings if reading[1] != reading[2]]
    point = next((cell for cell, _, by_comma in unlike if by_comma is None), None)
    comma = next((cell for cell, by_point, _ in unlike if by_point is None), None)
    if comma and (point or separator == ","):
        doubt = f"but {point}" if point else "which may have a decimal comma"
        raise OddlyError(f"{comma}, {doubt}.", f"{MARKS}, or {comma.as_text}.")
    if unlike and not (point or comma or separator == ","):
        raise OddlyError(f"{unlike[0][0]}, which may have decimals or thousands.", f"{MARKS}.")
    return "," if comma else "."


def _number(text: str, mark: str) -> Fraction | None:
    if not (numeral := NUMERALS[mark].fullmatch(text.replace("−", "-"))):
        return None
    sign, whole, part, power, unit = numeral.groups("")
    number = Fraction(Decimal(f"{sign}0{''.join(filter(str.isdecimal, whole))}.{part}{power}"))
    return number / 100 if unit == "%" else number


def _value(cell: Cell, mark: str) -> Value:
    if fraction := FRACTION.fullmatch(cell.text):
        above, below = map(int, fraction.groups())
        if not (below and above % below):  # as with a card's attack and defence
            raise OddlyError(f"{cell}, which may not be a fraction.", f"Write a whole number, or give {cell.as_text}.")
        return Fraction(above, below)
    if (number := _number(cell.text, mark)) is None:
        return WORDS.get(cell.text.lower(), cell.text)
    return number.numerator if number.denominator == 1 else number
