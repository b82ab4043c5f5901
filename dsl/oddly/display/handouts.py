"""A handout sets out a program's comments, code and results in the order in which they were written.

All that differs between its copies is decided here, so that a writer only sets what it is handed.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from oddly.display.blanks import LONG, Block, blanked, stated
from oddly.display.charts import Chart
from oddly.display.comments import MARKER, divided
from oddly.display.derivations import Steps
from oddly.display.diagrams import outline_of
from oddly.display.entries import Entry, entries_of, is_label
from oddly.display.givens import Givens
from oddly.display.layout import panels
from oddly.display.markup import Blank, Code, Line, Sheet, Text, is_code
from oddly.display.numbers import Style
from oddly.display.paper import narrowed
from oddly.display.prompts import prompt_for
from oddly.results.result import OUTPUT, PRINTED, Program, Result, TreeData, one_line
from oddly.syntax import tree
from oddly.values.notation import printable

COPIES = WHOLE, NO_CODE, QUESTIONS = "whole", "no-code", "questions"
TITLED = re.compile(r"((#!.*\n)?\s*#(?!!).*\w.*|\s*\\[^\\\n]*\w[^\\\n]*\\ *)\n[ \t]*\n")


class Question(NamedTuple):
    """A question has the lines of its `heading`, any `code`, and its answer or room for one. A stem has neither."""

    heading: Sequence[str]
    code: Code | None
    blocks: Sequence[Block]


class Handout(NamedTuple):
    """Each part of a handout is a question, the `Code` that questions rest on, or a paragraph."""

    title: str
    parts: list[Question | Text]


def handout_of(programs: Sequence[Program], style: Style, copy: str = WHOLE) -> Handout:
    """The title is the first comment of the first program with a result, if it is one line and an empty one follows."""
    read = [list(entries_of(program)) for program in programs]
    statements = [x.statement for entries in read for x in entries if isinstance(x.statement, tree.Node)]
    values = {name: x for program in programs for name, x in program.values.items()}
    title, givens = "", Givens(statements, values)
    first = next((n for n, program in enumerate(programs) if program.results), 0)
    if TITLED.match(programs[first].source.text) and not MARKER.match(read[first][0].comments[0][0].text):
        title = read[first][0].comments.pop(0)[0].text
    setter = Setter(replace(style, code=copy == WHOLE).for_one_run(), copy, _stand_ins(statements))
    parts: list[Question | Text] = [Line("Name: ", Blank(40))] * (copy == QUESTIONS)
    parts += setter.settings(values, " ".join(x.text for y in read for z in y for p in z.comments for x in p))
    for entries in read:
        entries = list(map(givens.judged, entries))
        starts = [n for n, entry in enumerate(entries) if entry.comments or not n]
        for start, stop in itertools.pairwise([*starts, len(entries)]):
            parts += setter.stretch(entries[start:stop])
    return Handout(title, parts)


def listing(texts: Sequence[str]) -> Code:
    return Code("\n".join(printable(line.expandtabs(4)) for text in texts for line in text.split("\n")))


def _stand_ins(statements: Sequence[tree.Node]) -> dict[str, str]:
    """`compare` and `plot` label what they are given by its code. Unless that is a name or dice, it gets a letter."""
    calls = (x for x in tree.walk(statements) if isinstance(x, tree.Call) and x.function.name in ("compare", "plot"))
    several = (call.arguments for call in calls if call.function.name == "compare" or len(call.arguments) > 1)
    labels = (one_line(x.span.text) for arguments in several for name, x in arguments if not name)
    codes = dict.fromkeys(filter(is_code, labels))
    return {code: chr(ord("A") + n % 26) * (n // 26 + 1) for n, code in enumerate(codes)}


class Setter:
    """A setter makes the parts of one `copy`. Where that has no code, labels that are code have `stand_ins`."""

    def __init__(self, style: Style, copy: str, stand_ins: Mapping[str, str]) -> None:
        self.style, self.copy, self.stand_ins = style, copy, stand_ins

    def settings(self, values: Mapping[str, Any], wording: str) -> Iterator[Text]:
        """A pupil is told only of the values whose names are in the `wording`, since any other could be an answer."""
        for name, value in values.items():
            shown = Style(full=True).value(value)
            if self.copy == WHOLE:
                yield Line("With ", Code(f"{name} = {shown}"), ".")
            elif self.copy == NO_CODE or re.search(rf"\b{re.escape(name)}\b", wording):
                yield f"Here {name} is {shown}."

    def stretch(self, entries: Sequence[Entry]) -> Iterator[Question | Text]:
        """The parts are yielded for some statements of which only the first has comments."""
        asking = [n for n, entry in enumerate(entries) if entry.asks]
        showing = [n for n, entry in enumerate(entries) if entry.results]
        adjoins = bool(showing) and all(entry.adjoins for entry in entries[: showing[0] + 1])
        prose, headings = divided(entries[0].comments, len(asking or showing), adjoins=adjoins)
        headed = dict(zip(asking if len(headings) > 1 else showing, headings))
        for remark in prose:
            if remark.table:
                yield Question([], None, narrowed(remark.table))
            else:
                yield Question([remark.text], None, []) if remark.is_numbered else remark.text
        # A comment that asks nothing, and stands right over several questions, does not say which is which.
        has_several = len(asking) > 1 and all(entry.adjoins for entry in entries[asking[0] + 1 : asking[1] + 1])
        is_shared = has_several and len(headings) == 1 and not re.search(r"[?]|^\(", " ".join(headings[0]))
        code: list[str] = []
        for n, entry in enumerate(entries):
            if code and entry.results and not (entry.adjoins and n in headed):
                yield listing(code)
                code = []
            code += [entry.code] if entry.code and self.style.code else []
            if entry.results:
                yield from self.questions(entry, headed.get(n, []), listing(code) if code else None, is_shared)
                code = []
        if code:
            yield listing(code)

    def questions(self, entry: Entry, heading: list[str], code: Code | None, is_shared: bool) -> Iterator[Question]:
        if self.copy == QUESTIONS and entry.tells:
            yield Question(heading or ["Work out the answer."], None, LONG)
            return
        are_several = len({span for span, _ in entry.results}) > 1
        for n, (span, result) in enumerate(entry.results):
            is_given, captions = span in entry.given, list[Text]([f"for {result.round}:"] * bool(result.round))
            if is_label(span) or (result.kind == OUTPUT and not re.fullmatch(r"output \d+", result.source)):
                captions.append(printable(result.source))
            elif self.style.code:
                captions += [listing([result.source])] * (are_several and result.kind != PRINTED)
            elif not (is_given or result.kind == PRINTED) and (are_several or (not n and (is_shared or not heading))):
                prompt = prompt_for(result, entry.node_at(span))
                heading, captions = (heading, [*captions, prompt]) if heading else ([prompt], captions)
            result, data = result._replace(round=None), () if n or self.style.code else entry.data
            lay_out = (
                panels if self.style.code else stated if is_given else blanked if self.copy == QUESTIONS else panels
            )
            shown = [
                *(x for column in data for x in stated(Result("", column), self.style)),
                *lay_out(result, self.style),
            ]
            yield Question(heading, code, [*captions, *(x for block in shown for x in self.on_paper(block, result))])
            heading, code = [], None

    def on_paper(self, block: Block, result: Result) -> Sequence[Block]:
        match block:
            case TreeData():
                return [outline_of(block, self.style)]
            case Steps(steps):
                lines = (
                    [y for x in step.lines for y in (narrowed(x) if isinstance(x, Sheet) else [x])] for step in steps
                )
                return [Steps([step._replace(lines=own) for step, own in zip(steps, lines)])]
            case Sheet() if not self.style.code:
                first, *others = (self.stand_ins.get(str(heading), heading) for heading in block.headings)
                first = result.axes[0].replace("_", " ") if first == "key" and len(result.axes) == 1 else first
                return narrowed(block._replace(headings=[first, *others]))
            case Sheet():
                return narrowed(block)
            case Chart() if not self.style.code:
                return [self.without_code(block)]
            case str() if result.kind == "strategy" and not self.style.code:
                return [re.sub(r"(?<=decision) on line \d+", "", block)]
        return [block]

    def without_code(self, chart: Chart) -> Chart:
        def named(name: str) -> str:
            if name not in chart.expected:
                return self.stand_ins.get(name, name)
            words, _, label = name.partition(": ")
            return words if len(chart.expected) == 1 else f"{words}: {self.stand_ins.get(label, label)}"

        series = {named(name): points for name, points in chart.series.items()}
        exact = {named(name): pairs for name, pairs in chart.exact.items()}
        return replace(chart, title="A chart", series=series, exact=exact, expected=tuple(map(named, chart.expected)))
