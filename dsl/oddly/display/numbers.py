"""Numbers and other values are written as text here. A rounded figure is always marked."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from oddly.base import write_decimal, write_fraction
from oddly.display.markup import Line, Math, Text, between
from oddly.results.bounds import Bounds, as_bounds, as_enclosure, ends
from oddly.results.distribution import DistributionData, leading
from oddly.results.estimate import Estimate
from oddly.results.kinds import is_formula, is_irrational, is_number
from oddly.results.result import MapData
from oddly.values.bounds import Enclosure
from oddly.values.irrationals import Irrational, enclosed, proven_digits, square_root
from oddly.values.notation import printable, quote

LONG_BITS = 100  # a fraction with more than this above and below the line together is shown as a decimal
LONG_FORM = 60  # and so is an irrational number with more letters than this
STAND_INS = str.maketrans("█●·│└├─×", "#o.|++-*", "▏▎▍▌▋▊▉") | {ord("±"): "+/-"}
PROVEN = "~ marks a proven bound: it is right to within 1 in its last digit"
LONG = "Long fractions are shown as decimals"
SIMULATED = "± marks an estimate from a simulation, with its 95% interval"
FINEST_RANGE = Fraction(1, 100)  # the middle of wider bounds, once rounded, can be more than 1% out
LONGEST_TYPESET = 5000  # letters of a list or a map, beyond which its formulas stay text
FORMS = ("fraction", "decimal", "percent")


@dataclass(kw_only=True, eq=False, repr=False)
class Style:
    """A style says how to show results, and collects `notes` on what it shortened. If `plain`, its marks are ASCII.

    With one of the `FORMS`, amounts are shown in that alone. Outcomes and keys are always exact. With a `tail`,
    a table of numbers has the chance of "at least" or "at most" each. A style `for_one_run` knows what it has `said`.
    Without `code`, working is written in a textbook's notation.
    """

    width: int = 80
    full: bool = False
    counts: bool = False
    digits: int | None = None
    switch: str = "--full"
    plain: bool = False
    form: str | None = None
    tail: str | None = None
    code: bool = True
    notes: dict[str, None] = field(default_factory=dict)
    said: set[str] | None = None

    def for_one_run(self) -> "Style":
        """The copy makes its note on long fractions only once, however many results it shows."""
        return replace(self, said=set())

    def marks(self, text: str) -> str:
        """In a `plain` style, Oddly's own marks in `text` become ASCII. `≈` is "about", since `~` means a bound."""
        return re.sub("≈ ?", "about ", text).translate(STAND_INS) if self.plain else text

    def note(self, text: str, more: str = "") -> None:
        """A note is added for the end of the result. It says that the `switch`, if there is one, shows `more`."""
        self.notes[f"{text}: {self.switch} shows {more}." if more and self.switch else f"{text}."] = None

    def note_rounded(self) -> None:
        self.note("These are rounded", "" if self.form else "the fractions")

    def note_no_tail(self) -> None:
        if self.tail:
            self.note(f"These chances are for exactly each outcome. “{self.tail.capitalize()}” needs dice of numbers")

    def note_endless(self, shown: str) -> None:
        self.note(f"There are endlessly many outcomes, and these are {shown}", "" if self.full else "more")

    def note_long(self) -> None:
        if LONG not in (self.said or ()):
            self.note(LONG, "them whole")
        if self.said is not None:
            self.said.add(LONG)

    def is_long(self, x: Any, letters: int = LONG_FORM) -> bool:
        if self.full or self.form == "fraction" or not has_decimal(x):
            return False
        if type(x) is Fraction:
            return x.numerator.bit_length() + x.denominator.bit_length() > LONG_BITS
        return len(as_enclosure(x).show()) > letters

    def value(self, x: Any) -> str:
        """A value is written on one line, as it would be typed."""
        match x:
            case None | bool():
                return str(x).lower()
            case _ if self.is_long(x):
                self.note_long()
                return self.marks("≈") + significant(x, 12)
            case int() | Fraction():
                return write_fraction(x)
            case float():
                return str(x)
            case str():
                return quote(x)
            case Bounds():
                self.note(PROVEN)
                return "~" + write_decimal(middle(x), self.places(x)) if x.high - x.low <= 1 else as_enclosure(x).show()
            case Estimate():
                self.note(self.marks(SIMULATED))
                return self.estimate(x)
            case tuple() | frozenset() | Mapping():
                return "".join(map(str, self.collection(x, self.value)))
        if not is_formula(x):
            return repr(x)
        from oddly.symbolic.translation import written

        if "~" in (text := written(x)):
            self.note(PROVEN)
        return text

    def collection(self, x: Any, write: Callable[[Any], Text]) -> list[Text]:
        """The parts of a list, a set or a map are its marks, and what `write` gives for each item and key."""
        if not isinstance(x, Mapping):
            opening, closing = "[]" if isinstance(x, tuple) else "{}" if x else ("set(", ")")
            return [opening, *[part for item in x for part in (", ", write(item))][1:], closing]
        shown, closing = (leading(x, 5)[0], ", ...}") if isinstance(x, DistributionData) and not x.finite else (x, "}")
        are_texts = all(type(key) is str for key in shown)
        keys = (key if are_texts and _is_name(key) else write(key) for key in shown)
        parts = [part for key, item in zip(keys, shown.values()) for part in (", ", key, ": ", write(item))]
        return ["{", *parts[1:], closing]

    def estimate(self, x: Estimate) -> str:
        """The margin has two figures, and is rounded up so far that the interval loses nothing to rounding."""
        scale, unit = (100, "%") if x.is_chance and self.form != "decimal" else (1, "")
        value, margin = scale * x.value, scale * x.margin
        if not margin:
            return self.marks(f"{significant(value, 6)}{unit} ± 0{unit}")
        step = Fraction(10) ** (last := exponent(margin) - 1)
        near = round(value / step) * step
        margin = math.ceil((margin + abs(near - value)) / step) * step
        return self.marks(" ± ".join(write_decimal(part, max(-last, 0)) + unit for part in (near, margin)))

    def typeset(self, x: Any) -> Text:
        """The text is that of `value`. Mathematics is marked: a fraction, a formula, or those in a list of formulas."""
        text = self.value(x)
        if isinstance(x, tuple | frozenset | Mapping) and len(text) <= LONGEST_TYPESET:
            return _with_formulas(self.collection(x, self.typeset))
        if type(x) is Fraction and "/" in text:
            return fraction(text)
        if not is_formula(x) or self.is_long(x):
            return text
        from oddly.symbolic.latex import latex

        return Math(text, lambda: latex(x), is_formula=True)

    def label(self, key: Any) -> Text:
        """A key that heads a row or a column is written without quotes, unless it could then be misread."""
        bare = type(key) is str and key and key == key.strip() and "  " not in key and key[0] not in ">.`~"
        return printable(key) if bare else self.typeset(key)

    def outcomes(self, outcomes: Sequence[Any], taken: Collection[str] = ()) -> list[Text]:
        """Outcomes are labels, but text keeps its quotes if another outcome reads the same, or the name is `taken`."""
        names = [self.with_decimal(x) if is_irrational(x) else self.label(x) for x in outcomes]
        others = {*taken, *(str(name) for x, name in zip(outcomes, names) if type(x) is not str)}
        return [self.value(x) if type(x) is str and x in others else name for x, name in zip(outcomes, names)]

    def places(self, x: Bounds) -> int:
        proven = max(exponent(1 / (x.high - x.low)), 0) if x.high > x.low else 12
        return min(proven, self.digits or proven)

    def chance(self, x: Any, out_of: int | None = None) -> Text:
        is_count = self.counts and isinstance(x, int | Fraction) and type(out_of) is int and not out_of % x.denominator
        if is_count and out_of and (self.full or out_of.bit_length() <= LONG_BITS):
            return fraction(f"{write_fraction(x * out_of)}/{write_fraction(out_of)}")
        return self.typeset(x)

    def in_form(self, x: Any, form: str | None, *, share: bool) -> tuple[Text, bool]:
        """The pair is `x` in that `form`, and whether it was rounded. Only a `share` of a whole can be a percentage."""
        if form not in FORMS[1:] or not is_number(x):
            return self.typeset(x), False
        share = share and may_be_chance(x)
        if form == "percent" and share and isinstance(x, Bounds):
            self.note(PROVEN)
            return "~" * (x.high - x.low <= FINEST_RANGE) + percent(x), False
        if form == "percent" and share:
            text = percent(x)
            return text, not isinstance(x, int | Fraction) or text[0] == ">" or Fraction(text[:-1]) != 100 * x
        if type(x) is int or isinstance(x, Bounds):
            return self.typeset(x), False
        return (text := significant(x, 6)), is_irrational(x) or Fraction(text) != x

    def cell(self, x: Any, *, share: bool = False, usual: str | None = None) -> Text:
        """An amount is written for a table. If it is rounded it has no mark, since one note covers all the cells."""
        text, rounded = self.in_form(x, self.form or usual, share=share)
        if rounded:
            self.note_rounded()
        return text

    def even_percent(self, x: Any, places: int) -> str:
        """A cell has a percentage with so many `places`. It is never rounded to an impossibility or a certainty."""
        text, unit = write_decimal(100 * Fraction(x), places), Fraction(1, 10**places)
        if (near := Fraction(text)) != 100 * x:
            self.note_rounded()
            if near in (0, 100):
                side = 1 if 100 * x > near else -1
                text = ("<" if side > 0 else ">") + write_decimal(near + side * unit, places)
        return text + "%"

    def decimals(self, items: Any, *, of_chances: bool) -> Text | None:
        """A list, set or map is written again in decimals, after `=` or `≈`, if it is shown with an irrational number
        in it. One `of_chances` needs only a fraction for that.
        """
        numbers: list[Any] = []

        def written(x: Any) -> Text:
            if isinstance(x, tuple | frozenset | MapData):
                return _with_formulas(self.collection(x, written))
            if not has_decimal(x):
                return self.typeset(x)
            numbers.append(x)
            return significant(x, 6)

        text = written(items)
        if self.form or all(self.is_long(x) for x in numbers if of_chances or is_irrational(x)):
            return None
        return Line("= " if all(marked(x, 6)[0] == "=" for x in numbers) else self.marks("≈ "), text)

    def amount(self, x: Any, *, share: bool) -> Text:
        """An amount that stands by itself is written in the chosen form, and is marked if it was rounded."""
        if isinstance(x, tuple):
            return Line("[", between(", ", [self.amount(item, share=share) for item in x]), "]")
        text, rounded = self.in_form(x, self.form, share=share)
        return f"{self.marks('≈')}{text}" if rounded and str(text)[0] != ">" else text

    def number(self, x: Any, *, share: bool = False) -> Text:
        """A number is written with its decimal beside it, unless a form has been chosen."""
        if isinstance(x, Estimate):
            return f"{self.estimate(x)} (an estimate from {x.runs:,} simulated runs, with its 95% interval)"
        return self.amount(x, share=share) if self.form else self.with_decimal(x)

    def with_decimal(self, x: Any) -> Text:
        if has_decimal(x) and not self.is_long(x):
            return Line(self.typeset(x), self.marks(f" {marked(x, 6)}"))
        return self.typeset(x)

    def limits(self, x: Any) -> list[Line]:
        """Each limit of a solved condition that has a square root gets a line with its proven digits."""
        from oddly.symbolic.translation import imported, radical_limits

        if limits := radical_limits(x):
            self.note(PROVEN)
        return [Line("where ", self.typeset(x), f" is {proven_digits(imported(x), self.digits)}") for x in limits]

    def probability(self, x: Any, out_of: int | None = None) -> Text:
        if self.form:
            return self.chance(x, out_of) if self.form == "fraction" else self.amount(x, share=True)
        if not is_number(x):
            return self.typeset(x)
        shown = percent(x)
        if shown[0] == ">":
            return Line(self.chance(x, out_of), f" > {shown[1:]}")
        exact = isinstance(x, int | Fraction) and "e" not in shown and Fraction(shown[:-1]) == 100 * x
        return Line(self.chance(x, out_of), self.marks(f" {'=' if exact else '≈'} {shown}"))


def _is_name(key: str) -> bool:
    """A key needs no quotes if it is a name, and cannot be taken for dice."""
    return key.isidentifier() and key[:2].lower().strip("d0123456789") != ""


def _with_formulas(parts: Sequence[Text]) -> Text:
    """The parts are joined. They keep their markup only if a formula is among them, and they are short enough."""
    line = Line(*parts)
    has_formula = any(isinstance(piece, Math) and piece.is_formula for piece in line.pieces)
    return line if has_formula and len(line.text) <= LONGEST_TYPESET else line.text


def key_text(key: Any) -> str:
    """A key is written as a plain label, in the usual style."""
    return str(Style().label(key))


def display_width(shown: Text) -> int:
    """The width of a text is the number of columns that it takes up in a terminal."""
    if (text := str(shown)).isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def may_be_chance(x: Any) -> bool:
    """A number may be a chance, or a difference of two, if it lies within 1 of zero. A larger sum may be a mean."""
    low, high = ends(x)
    return bool(low <= 1 and high >= -1)


def fraction(text: str) -> Math:
    return Math(text, lambda: re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text))


def has_decimal(x: Any) -> bool:
    """A number has a decimal beside it unless it is whole, or is written in proven digits already."""
    return type(x) is Fraction or (is_irrational(x) and as_enclosure(x).has_formula)


def middle(x: Any) -> Fraction:
    """The result is halfway between bounds. An irrational number is first given bounds that are good to 20 figures."""
    if isinstance(number := as_enclosure(x), Irrational):
        return number.bounds(70).low
    return (x.low + x.high) / 2 if isinstance(x, Bounds) else Fraction(number)


def exponent(x: Fraction) -> int:
    """The exponent is the power of ten at which `x` has its first digit."""
    guess = math.floor(math.log10(abs(x.numerator)) - math.log10(x.denominator))
    return next(e for e in (guess + 1, guess, guess - 1) if abs(x) >= Fraction(10) ** e)


def significant(number: Any, digits: int) -> str:
    if not (x := middle(number)):
        return "0"
    power = exponent(x)
    if not -7 < power < 15:
        first = significant(x / Fraction(10) ** power, digits)
        if abs(Fraction(first)) == 10:  # it was rounded up
            first, power = write_decimal(Fraction(first) / 10, digits - 1), power + 1
        return f"{first}e{power}"
    text = write_decimal(x, max(digits - 1 - power, 0))
    return text.rstrip("0").rstrip(".") if "." in text and Fraction(text) == number else text


def marked(x: Any, digits: int) -> str:
    text = significant(x, digits)
    return f"{'=' if 'e' not in text and Fraction(text) == x else '≈'} {text}"


def percent(x: Any) -> str:
    """A percentage has four figures. It is never rounded up to 100, and has no digit that bounds do not prove."""
    share = 100 * middle(x)
    if isinstance(x, Bounds) and x.high - x.low > FINEST_RANGE:
        return f"{math.floor(100 * x.low)}..{math.ceil(100 * x.high)}%"
    if isinstance(x, Bounds) and x.high > x.low and (x.high - x.low) * 10**6 > share / 100:
        proven, wanted = max(exponent(1 / (x.high - x.low)) - 2, 0), 3 - exponent(share or Fraction(1))
        return write_decimal(share, min(proven, wanted)) + "%"
    if 100 - Fraction(1, 100) < share < 100 and not isinstance(x, Bounds):
        return ">99.99%"
    return significant(100 * as_enclosure(x) if is_irrational(x) else share, 4) + "%"


def root(x: Any, digits: int = 6) -> str:
    """The square root of a variance is written as a decimal, which is marked if it is not exact."""
    if type(x) is float:
        return str(x)
    deviation = square_root(enclosed(as_enclosure(x)))
    if isinstance(x, Bounds):
        return Style(digits=4).value(as_bounds(deviation))
    if isinstance(deviation, Enclosure):
        return "≈ " + significant(deviation.low, digits)
    return marked(deviation, digits).removeprefix("= ")
