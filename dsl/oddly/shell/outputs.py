"""This module tells Oddly's output from a person's text, so that `--update` replaces only the output.

An old output cannot be worked out again, so it is known by its layout: a value, a table, a plot, a strategy, a note, an
error. A line that fits none of these, or is in a place where Oddly would not have put it, is taken for the person's.
This only saves a person trouble. It can be fooled, so what keeps their text safe is `journal.py`.
"""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from oddly.base import OddlyError, Source
from oddly.results.languages import PARSERS
from oddly.syntax import tree
from oddly.syntax.files import ODDLY
from oddly.syntax.sites import expression

ANYWHERE = re.compile(
    r"\(.*(:full shows|proven bound|not explored|95% interval).*\)|assuming .*[<=>].*|mean (\S.*, sd \S.*|-?inf)"
    r"|[≈=] \[.*\d.*\]"
    r"|where .*sqrt.* is ~[-\d.]+"
    r"|The (opponent's )?decision on line \d+:|No decision is ever reached\.|This has endlessly many outcomes.*"
    r"|[-+\d.e% ]*(│.*|└─+)|across: .*"
    r"|\(These are rounded\.\)|.*\d\.\d  [● ]*│●*|● .*│ expected in .*"
    r"|branch +chance +outcome +probability|[│ ]*[├└]─ .*|no roll  .*  1|total for .*: ([^:]*\d.*|\w+)"
    r"|What is (cut off|not discarded) has the chance .*|No short derivation was found\.|.*: the empty die"
)
REMARK = re.compile(r"warning: |hint: |\(.*\.\)$")  # which a later release may no longer make
PLACE = re.compile(r"  at .*line \d+, column \d+|  \|( .*)?")
STEP = re.compile(r"\d+\. [A-Z][a-z' ]+: .*")
QUERY = re.compile(r"\b(P|E|mean|variance|sd|best|least)\(.* [=≈]")
EQUATION_END = re.compile(r"[\d⁰-⁹¹²³%]$|\d…$|^ {5}(.*= | {4})(?!.*[a-z]{2}[ ,.]).*[\w)]$")  # a number or a formula
NOTE = re.compile(r"\s(#\s|<-|←)")
REPLY = re.compile(
    r"def |## |Type dice|Amounts are shown|Answers (are exact|may be)|Everything you def|Nothing is def|`\w+` is "
)
PLACEHOLDER = re.compile(r"[?.…]+|[A-Za-z]+( [a-z]+){0,2}")
LEAD_IN = re.compile(r"[^\W\d]+(,? [^\W\d]+)+:")
TEXT = r'"(\\.|[^"\\])*"'
TEXT_OR_KEY = re.compile(TEXT + r"|(?<=[{ ])\w+: ")
MARGIN = re.compile(r" ± [\d.]+%?( \(an estimate from .* interval\))?")
WORDS = re.compile(r"true|false|none|inf|sqrt|exp|set|e\d*")
FORMULA_WORDS = re.compile(r"if|else|and|or|not|in|floor|ceil|min|max|abs|comb|factorial")


def first_stray(
    source: str, old: Sequence[str], new: Sequence[str], symbols: Collection[str], language: str
) -> int | None:
    """The result is the place of the first `old` line under this input that cannot have been output, if any."""
    has_run = old and not source.lstrip().startswith(":") and not old[0].startswith("error: ")
    if has_run and not _parses(source, language):
        return 0  # it goes on, with no dot
    if new and len(old) == 1 and PLACEHOLDER.fullmatch(old[0]):
        return None
    if new and list(old[: len(new)]) == list(new) and len(old) > len(new) and not REMARK.match(old[len(new)]):
        return len(new)  # the output is all there, so what follows was added
    layout = OutputRecogniser(source, old, symbols, language)
    return next((n for n, line in enumerate(old) if line not in new and not layout.fits(n)), None)


def _parses(source: str, language: str) -> bool:
    try:
        PARSERS[language](Source(source))
    except OddlyError:
        return False
    return True


class OutputRecogniser:
    def __init__(self, source: str, lines: Sequence[str], symbols: Collection[str], language: str) -> None:
        self.source, self.lines, self.symbols, self.language = source, lines, symbols, language

    def fits(self, n: int) -> bool:
        line, before, after = self.lines[n], self.line(n - 1), self.line(n + 1)
        if command := re.match(r"\s*:(help|source|names|digits|as|reset)\b\s*(\w*)", self.source):
            begins = REPLY.match(line) or re.fullmatch(rf"{command[2]}(\(.*\))?|\w+(\(.*\))?  +\w.*", line)
            if begins if n == 0 else re.match(r"  |Commands$|[})\]]$|$|\S.*  a?.* ", line):
                return True
        if PLACE.fullmatch(line):
            return True
        if NOTE.search(re.sub(r"`.*?`|\".*?\"", "", line)):
            return False
        if line.startswith(("error: ", "warning: ")):  # only an error can have no place
            return bool(PLACE.fullmatch(after)) or (line[0] == "e" and (n == 0 or self.is_labelled(self.lines[0])))
        if line.startswith("hint: "):
            return bool(PLACE.fullmatch(before)) or before.startswith("error: ")
        if ANYWHERE.fullmatch(line) or self.is_row(line) or self.is_derived(n):
            return True
        if self.is_value(line):  # alone, under its source, or the ends of a plot's axis
            return n == 0 or before.endswith(":") or "└" in before
        if line.startswith("  ") and before.startswith(("The decision", "The opponent's decision")):
            return True
        if line.startswith("  ") and re.search(r": |more lines$", line):  # of a strategy
            return before.startswith("  ")
        if self.is_row(after) or "│" in after:  # the headings of a table, or the title of a plot
            axis = re.match(r" *(\w+)  ", line)
            if axis and re.search(rf"\bfor {axis[1]} in\b", self.source):
                return True
            return bool(re.match(r" *(outcome|key|\w* ?\\ \w+)  |outcome \\ |  [^█]*$", line)) or "plot" in self.source
        if " beside " in line and after.startswith("outcome  seen"):
            return True
        if line.startswith("● "):  # a legend
            return "└" in self.line(n - 2)
        # Several results follow their sources, and so do the fields of a map.
        return all(map(self.is_labelled, (line, self.lines[0]))) and bool(after or not line.endswith(":"))

    def line(self, n: int) -> str:
        return self.lines[n] if 0 <= n < len(self.lines) else ""

    def is_derived(self, n: int) -> bool:
        """Line `n` is derived if it is in a step of an explanation, up to its last equation, or stands in for steps."""
        if "No short derivation was found." in (self.line(n - 1), self.line(n - 2)):
            return self.lines[n].startswith("The method was ") or bool(QUERY.search(self.lines[n]))
        first = next((k for k in range(n, -1, -1) if not self.lines[k].startswith("   ")), 0)
        body = takewhile(lambda line: line.startswith("   "), self.lines[max(n, first + 1) :])
        return bool(STEP.fullmatch(self.lines[first])) and any(map(EQUATION_END.search, body))

    def is_labelled(self, line: str) -> bool:
        if self.language == ODDLY and LEAD_IN.fullmatch(line):  # only AnyDice's labels can be any words
            # Two words in a row may be `n red`, but are far more often prose.
            return (label := expression(line[:-1])) is not None and tree.Rolls not in map(type, tree.walk(label))
        values = (line[colon.end() :] for colon in re.finditer(": ", line))
        return not line.startswith(("#", ">", ".")) and (line.endswith(":") or any(map(self.is_value, values)))

    def is_row(self, line: str) -> bool:
        name, *cells = re.split(r"  +", re.sub(TEXT, "0", line).strip().rstrip(" █▏▎▍▌▋▊▉"))
        return bool(cells) and name[0] not in ">." and all(self.is_value(cell.lstrip("<>")) for cell in cells)

    def is_value(self, text: str) -> bool:
        bare = TEXT_OR_KEY.sub("0", MARGIN.sub("", text.strip()))
        if not re.fullmatch(r"(-(?! )|[\w~≈(\[{])[-+*/^%<=>!~≈\w.,:()\[\]{} ]*", bare):
            return False
        words = {word for word in re.findall(r"[^\W\d]\w*", bare) if not WORDS.fullmatch(word)}
        if not words.isdisjoint(self.symbols):
            return all(word in self.symbols or FORMULA_WORDS.fullmatch(word) for word in words)
        return not words and ("sqrt" in bare or "exp(" in bare or not re.search(r"[*^(]|\d ?[-+]|[=!<>]=", bare))
