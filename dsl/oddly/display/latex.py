"""A handout is written as LaTeX that the smallest installation compiles. Only plots need a package, pgfplots."""

import math
from dataclasses import replace

from oddly.display.blanks import SQUARES_ACROSS, SQUARES_UP, Axes, Block, Room
from oddly.display.charts import COLOURS, Chart
from oddly.display.derivations import ShownStep, Steps
from oddly.display.diagrams import Outline
from oddly.display.handouts import Handout, Question
from oddly.display.markup import Blank, Code, Math, Sheet, Text, marked_up
from oddly.display.numbers import Style, display_width
from oddly.display.paper import WIDEST_TABLE, WRAPPED_CELL, Piece, pieces_on_paper
from oddly.display.text import text_lines

PREAMBLE = r"""\documentclass[11pt,a4paper]{article}
\usepackage{amsmath,array,color,graphicx,iftex}
\setlength{\textwidth}{174mm}\setlength{\oddsidemargin}{-7.4mm}
\setlength{\textheight}{259mm}\setlength{\topmargin}{-9.4mm}\setlength{\headheight}{0pt}\setlength{\headsep}{0pt}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\ifPDFTeX\usepackage[T1]{fontenc}\fi
% A letter that pdfLaTeX has no glyph for is shown by its code point.
\newcommand{\letter}[2]{\ifPDFTeX\ifcsname u8:\detokenize{#2}\endcsname#2\else[U+#1]\fi\else#2\fi}
\newcommand{\blank}[1]{\rule{0pt}{22pt}\rule[-2pt]{#1}{0.4pt}}
\newcommand{\cell}[1]{\rule[-9pt]{0pt}{25pt}\raisebox{-6pt}{\framebox(#1,19){}}}
\newcommand{\ruled}{\nopagebreak\hbox to\linewidth{\rule{0pt}{21pt}\color[gray]{0.5}\dotfill}}
\definecolor{accent}{RGB}{68,119,170}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\lineskip}{4pt}
\setlength{\lineskiplimit}{4pt}
\renewcommand{\arraystretch}{1.3}
\raggedright"""
PLOTS = r"\IfFileExists{pgfplots.sty}{\usepackage{pgfplots}\pgfplotsset{compat=1.14}}{}"
SPECIAL = {letter: rf"\symbol{{{ord(letter)}}}" for letter in '\\{}^~"<>|'} | {x: f"\\{x}" for x in "#$%&_"}
SPECIAL |= {
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "≈": r"\ensuremath{\approx}",
    "−": r"\ensuremath{-}",
}
SPECIAL |= {"≤": r"\ensuremath{\le}", "≥": r"\ensuremath{\ge}", "≠": r"\ensuremath{\ne}", "±": r"\ensuremath{\pm}"}
SPECIAL |= {"∪": r"\ensuremath{\cup}", "∩": r"\ensuremath{\cap}", "√": r"\ensuremath{\surd}"}
SPECIAL |= {letter: rf"\textsuperscript{{{digit}}}" for digit, letter in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
# In code these also break ligatures, and keep spaces.
IN_CODE = SPECIAL | {" ": "\\ ", "'": r"\textquotesingle{}", "-": "-{}", ",": ",{}"}
MOST_ROWS, MOST_POINTS = 24, 3000  # that fit on a page, and in TeX's memory
FINEST = 1000  # spans of an axis from 0, since TeX reckons with few digits
LARGEST = 10_000  # on an axis, since a length in TeX stays below 16,384
LETTER = 5.5  # points


def latex_handout(handout: Handout, style: Style) -> str:
    blocks = [rf"\section*{{{_line(handout.title)}}}"] * bool(handout.title)
    for part in handout.parts:
        if isinstance(part, Question):
            opening = [rf"\textbf{{{_line(line)}}}" for line in part.heading]
            opening += [rf"{{\color{{accent}}{_listing(part.code)}}}"] if part.code else []
            # A page ends after an answer, if the next question would not fit on it with its own.
            blocks += [r"\medskip", *(rf"{line}\par\nopagebreak" for line in opening)]
            blocks += [_block(block, style) for block in part.blocks] + [r"\filbreak"] * bool(part.blocks)
        else:
            blocks.append(_listing(part) if isinstance(part, Code) else _line(part))
    plots = [PLOTS] * any(isinstance(x, Chart) for y in handout.parts if isinstance(y, Question) for x in y.blocks)
    return "\n\n".join([PREAMBLE, *plots, r"\begin{document}", *(blocks or [r"\mbox{}"]), r"\end{document}"])


def _escaped(text: str, special: dict[str, str] = SPECIAL) -> str:
    return "".join(special.get(x) or (x if x.isascii() else rf"\letter{{{ord(x):04X}}}{{{x}}}") for x in text)


def _line(text: Text, *, in_table: bool = False) -> str:
    size = "" if in_table else r"\displaystyle "

    def blank(letters: int) -> str:
        return rf"\cell{{{letters * LETTER}}}" if in_table else rf"\blank{{{letters * LETTER}pt}}"

    def math(piece: Math) -> str:
        return f"${size}{''.join(c if c.isascii() else _escaped(c) for c in piece.latex())}$"

    return marked_up(text, lambda words: _escaped(words).replace("--", "-{}-"), _code, math, blank)


def _code(text: str) -> str:
    return rf"\texttt{{{_escaped(text, IN_CODE)}}}"


def _listing(code: Code | str) -> str:
    return "\\\\\n".join(rf"\mbox{{}}{_code(line)}" for line in str(code).split("\n"))


def _block(block: Block, style: Style) -> str:
    match block:
        case Sheet():
            return _table(block)
        case Steps(steps):
            return "\n".join([r"\begin{enumerate}", *map(_step, steps), r"\end{enumerate}"])
        case Outline():
            return "\n\\allowbreak\\nointerlineskip".join(map(_tree, pieces_on_paper(block)))
        case Room():
            return r"\ruled" * block.lines
        case Axes():
            return _axes(block)
        case Chart():
            sketch = rf"{{\small{_listing(chr(10).join(text_lines(block, replace(style, plain=True))))}\par}}"
            drawn = _chart(block)
            return "\n".join([r"\ifdefined\pgfplotsset", drawn, r"\else", sketch, r"\fi"]) if drawn else sketch
    assert isinstance(block, Text)
    return _line(block)


def _step(step: ShownStep) -> str:
    lines = (_table(line) if isinstance(line, Sheet) else _line(line) for line in step.lines)
    return "\n\n".join([rf"\item {_line(step.heading)}\par\nopagebreak", *lines])


def _table(sheet: Sheet) -> str:
    """In a table that is too wide, the long columns share what room is left, and their cells are wrapped.

    A long one is set in lengths that fit on a page, since `longtable` would need a second run to line up its headings.
    """
    widths = [max(map(display_width, column)) + 2 for column in zip(sheet.headings, *sheet.rows)]
    long = [width for width in widths if width > WRAPPED_CELL] if sum(widths) > WIDEST_TABLE - 6 else []
    share = max((WIDEST_TABLE - 6 - sum(widths) + sum(long)) / (len(long) or 1) - 2, 10) * LETTER
    flush = [("l", "right") if n in sheet.left else ("r", "left") for n in range(len(widths))]
    columns = (
        "".join(rf">{{\ragged{b}}}p{{{share:.0f}pt}}" if x in long else a for x, (a, b) in zip(widths, flush)) + "l"
    )
    room = min(90, max(WIDEST_TABLE - sum(widths), 0) * LETTER)
    bars = [rf"\textcolor{{accent}}{{\rule{{{room * bar:.1f}pt}}{{7pt}}}}" for bar in sheet.bars]
    head = " & ".join(rf"\textit{{{_line(heading, in_table=True)}}}" for heading in sheet.headings)
    rows = [
        " & ".join([*(_line(cell, in_table=True) for cell in row), bar]) + r" \\"
        for row, bar in zip(sheet.rows, bars or [""] * len(sheet.rows))
    ]
    count = max(MOST_ROWS // math.ceil(max(long, default=1) * LETTER / share), 1)
    opening = rf"\begin{{tabular}}{{{columns}}}{head} & \\ \hline"
    lengths = ([opening, *rows[n : n + count], r"\end{tabular}"] for n in range(0, len(rows) or 1, count))
    return "\n\n".join(map("\n".join, lengths))


def _axes(axes: Axes) -> str:
    wide, high = SQUARES_ACROSS, SQUARES_UP
    marks = [
        rf"\color[gray]{{0.8}}\multiput(0,0)(1,0){{{wide + 1}}}{{\line(0,1){{{high}}}}}",
        rf"\multiput(0,0)(0,1){{{high + 1}}}{{\line(1,0){{{wide}}}}}\color{{black}}\thicklines",
        rf"\put(3,2){{\line(0,1){{{high - 2}}}}}\put(3,2){{\line(1,0){{{wide - 3}}}}}",
        rf"\put(3,0){{\makebox({wide - 3},1){{{_line(axes.across)}}}}}",
        rf"\put(0,2){{\makebox(1,{high - 2}){{\rotatebox{{90}}{{{_line(axes.up)}}}}}}}",
    ]
    return "\n".join([rf"{{\unitlength=5mm\begin{{picture}}({wide},{high})", *marks, r"\end{picture}}"])


def _tree(piece: Piece) -> str:
    """Fractions stay on one line, since stacked ones would be too small to read."""
    diagram, letter, row = piece

    def at(x: float, y: float, drop: float = 0) -> str:
        return f"({x * letter:.1f},{(diagram.height - y - 0.5) * row - drop:.1f})"

    def stroke(x: float, y: float, to_x: float, to_y: float) -> str:
        if y == to_y:
            return rf"\put{at(x, y)}{{\line(1,0){{{max(to_x - x, 0) * letter:.1f}}}}}"
        if x == to_x:
            return rf"\put{at(x, y)}{{\line(0,-1){{{(to_y - y) * row:.1f}}}}}"
        return rf"\qbezier{at(x, y)}{at((x + to_x) / 2, (y + to_y) / 2)}{at(to_x, to_y)}"

    marks = [stroke(*edge) for edge in diagram.edges]
    marks += [
        rf"\put{at(x, y)}{{\makebox[{(end - x) * letter:.1f}pt]{{\dotfill}}}}" for x, y, end, _ in diagram.leaders
    ]
    for x, y, text, role in diagram.labels:
        font = {"heading": r"\itshape ", "chance": r"\color{accent}"}.get(role, "")
        if isinstance(text, Blank):
            marks.append(
                rf"\put{at(x, y, piece.box / 2)}{{\framebox({len(text.text) * letter:.1f},{piece.box:.1f}){{}}}}"
            )
        else:
            shown = rf"{font}\strut {_line(str(text))}"
            marks.append(rf"\put{at(x, y)}{{\makebox(0,0){'' if role == 'chance' else '[l]'}{{{shown}}}}}")
    size = r"\footnotesize" if piece.font < 9.5 else r"\small"  # which are 9 and 10 points
    frame = f"({diagram.width * letter:.0f},{diagram.height * row:.1f})"
    return "\n".join([rf"\hbox{{{size}\begin{{picture}}{frame}", *marks, r"\end{picture}}"])


def _chart(chart: Chart) -> str | None:
    too_fine = max(map(abs, chart.places)) > FINEST * (chart.places[-1] - chart.places[0] or chart.gap)
    if too_fine or sum(map(len, chart.series.values())) > MOST_POINTS:
        return None
    chart = _within_range(chart)
    share = 100 if chart.is_of_chances else 1
    options = ["width=13cm", "height=7cm", "axis lines*=left", "scaled ticks=false", "legend pos=outer north east"]
    options += ["legend style={draw=none}", "legend cell align=left", "tick label style={/pgf/number format/fixed}"]
    options += [f"xlabel={{{_line(chart.x_label)}}}", f"ylabel={{{_line(chart.y_label + ', %' * (share > 1))}}}"]
    options += ["height=3cm", "hide y axis"] * (chart.form == "regions" and not chart.y_label)
    options += ["ymin=0"] * (chart.form in ("bars", "dots"))
    options += ["xtick distance=1"] * (chart.gap == 1 and chart.places[-1] - chart.places[0] <= 15)
    if chart.categories:
        options += [f"xtick={{0,...,{len(chart.categories) - 1}}}", "enlarge x limits=0.2"]
        options.append(f"xticklabels={{{','.join(f'{{{_line(name)}}}' for name in chart.categories)}}}")
    lines = [rf"\definecolor{{c{n}}}{{rgb}}{{{_rgb(COLOURS[n % len(COLOURS)])}}}" for n in range(len(chart.series))]
    lines.append(rf"\resizebox{{0.9\linewidth}}{{!}}{{\begin{{tikzpicture}}\begin{{axis}}[{', '.join(options)}]")
    for n, (name, points) in enumerate(chart.series.items()):
        if chart.stacks(name):
            look, points = f"only marks, mark size={min(3, 60 / chart.peak):.1f}pt", chart.dots(name)
        elif chart.form in ("lines", "regions"):
            look = "thick, mark=*, mark size=1pt" if chart.form == "lines" else "only marks, mark=square*"
        else:
            width, shift = chart.bar(name)
            look = f"ybar, area legend, fill=c{n}, draw=none, bar width={width:.6g}"
            look += ", opacity=0.35" * (name in chart.expected)
            points = [(x + shift, y) for x, y in points]
        lines.append(
            rf"\addplot[c{n}, {look}] coordinates {{{' '.join(f'({x:.8g},{share * y:.6g})' for x, y in points)}}};"
        )
        lines += [rf"\addlegendentry{{{_line(name)}}}"] * bool(name)
    return "\n".join([*lines, r"\end{axis}\end{tikzpicture}}"])


def _within_range(chart: Chart) -> Chart:
    """An axis whose numbers are too large or small for TeX is scaled by a power of ten, which its label gives."""
    points = [point for series in chart.series.values() for point in series]
    sizes = [max(abs(point[axis]) for point in points) or 1 for axis in (0, 1)]
    across, up = (0 if 1 / LARGEST <= size <= LARGEST else math.floor(math.log10(size)) for size in sizes)

    def labelled(label: str, power: int) -> str:
        return f"{label} (in units of 1e{power})".strip() if power else label

    series = {name: [(x / 10**across, y / 10**up) for x, y in series] for name, series in chart.series.items()}
    return replace(chart, series=series, x_label=labelled(chart.x_label, across), y_label=labelled(chart.y_label, up))


def _rgb(colour: str) -> str:
    return ",".join(f"{part / 255:.3f}" for part in bytes.fromhex(colour[1:]))
