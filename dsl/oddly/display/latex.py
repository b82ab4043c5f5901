"""A handout is written as LaTeX that the smallest installation compiles. Only plots need a package, pgfplots."""

import math
from dataclasses import replace

from oddly.display.charts import COLOURS, Chart
from oddly.display.derivations import Steps
from oddly.display.diagrams import diagram_of
from oddly.display.handouts import Handout, listing
from oddly.display.layout import Panel, panels
from oddly.display.markup import Code, Math, Sheet, Text, marked_up
from oddly.display.numbers import Style
from oddly.display.text import text_lines
from oddly.results.result import PlotData, Result, TreeData

PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage{amsmath,array,color,graphicx,iftex,longtable}
\IfFileExists{geometry.sty}{\usepackage[margin=25mm]{geometry}}{}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\ifPDFTeX\usepackage[T1]{fontenc}\fi
% A letter that pdfLaTeX has no glyph for is shown by its code point.
\newcommand{\letter}[2]{\ifPDFTeX\ifcsname u8:\detokenize{#2}\endcsname#2\else[U+#1]\fi\else#2\fi}
\definecolor{accent}{RGB}{68,119,170}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\lineskip}{4pt}
\setlength{\lineskiplimit}{4pt}
\setlength{\LTleft}{0pt}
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
# In code these also break ligatures, and keep spaces.
IN_CODE = SPECIAL | {" ": "\\ ", "'": r"\textquotesingle{}", "-": "-{}", ",": ",{}"}
MOST_ROWS, MOST_LEAVES, MOST_POINTS = 25, 40, 3000  # that fit on a page, and in TeX's memory
FINEST = 1000  # spans of an axis from 0, since TeX reckons with few digits
LARGEST = 10_000  # on an axis, since a length in TeX stays below 16,384
LETTER, ROW, PAGE_WIDTH = 5.6, 20, 440  # in points


def latex_handout(handout: Handout, style: Style) -> str:
    blocks = [rf"\section*{{{_line(handout.title)}}}"] * bool(handout.title)
    for part in handout.parts:
        if isinstance(part, Result):
            question = rf"\medskip{{\color{{accent}}{_listing(listing([part.source]))}}}\nopagebreak"
            # A page ends after an answer, if the next question would not fit on it with its own.
            blocks += [question, *(_panel(panel, style) for panel in panels(part, style)), r"\filbreak"]
        else:
            blocks.append(_listing(part) if isinstance(part, Code) else _line(part))
    plots = [PLOTS] * any(isinstance(part, Result) and isinstance(part.value, PlotData) for part in handout.parts)
    return "\n\n".join([PREAMBLE, *plots, r"\begin{document}", *(blocks or [r"\mbox{}"]), r"\end{document}"])


def _escaped(text: str, special: dict[str, str] = SPECIAL) -> str:
    return "".join(special.get(x) or (x if x.isascii() else rf"\letter{{{ord(x):04X}}}{{{x}}}") for x in text)


def _line(text: Text, size: str = r"\displaystyle ") -> str:
    def math(piece: Math) -> str:
        return f"${size}{''.join(c if c.isascii() else _escaped(c) for c in piece.latex())}$"

    return marked_up(text, lambda words: _escaped(words).replace("--", "-{}-"), _code, math)


def _code(text: str) -> str:
    return rf"\texttt{{{_escaped(text, IN_CODE)}}}"


def _listing(code: Code | str) -> str:
    return "\\\\\n".join(rf"\mbox{{}}{_code(line)}" for line in str(code).split("\n"))


def _panel(panel: Panel, style: Style) -> str:
    if isinstance(panel, Text):
        return _line(panel)
    if isinstance(panel, Sheet):
        return _table(panel)
    if isinstance(panel, Steps):
        steps = ("\\\\\n".join(map(_line, (heading, *lines))) for heading, lines in panel.steps)
        return "\n".join([r"\begin{enumerate}", *(rf"\item {step}" for step in steps), r"\end{enumerate}"])
    drawn = _tree(panel, style) if isinstance(panel, TreeData) else _chart(panel)
    if drawn and isinstance(panel, TreeData):
        return drawn
    plain = replace(style, plain=True)
    sketch = rf"{{\small{_listing(chr(10).join(text_lines(panel, plain)))}\par}}"
    return "\n".join([r"\ifdefined\pgfplotsset", drawn, r"\else", sketch, r"\fi"]) if drawn else sketch


def _table(sheet: Sheet) -> str:
    bars = [rf"\textcolor{{accent}}{{\rule{{{90 * share:.1f}pt}}{{7pt}}}}" for share in sheet.bars]
    bars = bars or [""] * len(sheet.rows)
    head = " & ".join(rf"\textit{{{_line(heading)}}}" for heading in sheet.headings)
    rows = (" & ".join([*(_line(cell, "") for cell in row), bar]) + r" \\" for row, bar in zip(sheet.rows, bars))
    kind, columns = "tabular" if len(sheet.rows) <= MOST_ROWS else "longtable", "r" * len(sheet.headings) + "l"
    return "\n".join([rf"\begin{{{kind}}}{{{columns}}}", rf"{head} & \\ \hline", *rows, rf"\end{{{kind}}}"])


def _tree(tree: TreeData, style: Style) -> str | None:
    diagram = diagram_of(tree, style)
    width, height = diagram.width * LETTER, diagram.height * ROW
    if diagram.height > MOST_LEAVES or width > 2 * PAGE_WIDTH:
        return None

    def at(x: float, y: float) -> str:
        return f"({x * LETTER:.1f},{height - (y + 0.5) * ROW:.1f})"

    def stroke(x: float, y: float, to_x: float, to_y: float) -> str:
        if y == to_y:
            return rf"\put{at(x, y)}{{\line(1,0){{{max(to_x - x, 0) * LETTER:.1f}}}}}"
        return rf"\qbezier{at(x, y)}{at((x + to_x) / 2, (y + to_y) / 2)}{at(to_x, to_y)}"

    marks = [stroke(*edge) for edge in diagram.edges]
    marks += [
        rf"\put{at(x, y)}{{\makebox[{(end - x) * LETTER:.1f}pt]{{\dotfill}}}}" for x, y, end, _ in diagram.leaders
    ]
    for x, y, text, role in diagram.labels:
        font = {"heading": r"\itshape ", "chance": r"\footnotesize\color{accent}"}.get(role, "")
        shown = _escaped(str(text)) if role == "chance" else _line(text, "")
        marks.append(rf"\put{at(x, y)}{{\makebox(0,0){'' if role == 'chance' else '[l]'}{{{font}{shown}}}}}")
    scale = min(1, PAGE_WIDTH / width, 28 * ROW / height)
    return "\n".join(
        [rf"\scalebox{{{scale:.3f}}}{{\begin{{picture}}({width:.0f},{height:.0f})", *marks, r"\end{picture}}"]
    )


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
