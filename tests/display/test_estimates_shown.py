"""An estimate is marked as one in every form of output, and cannot be used as an exact number."""

import json
import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oddly
from oddly.display.charts import chart_in
from oddly.display.handouts import Handout, Question
from oddly.display.html import as_html
from oddly.display.json_export import as_json
from oddly.display.latex import latex_handout
from oddly.display.layout import panels
from oddly.display.markdown import as_markdown
from oddly.display.numbers import Style
from oddly.display.spreadsheets import as_csv
from oddly.display.text import as_text
from oddly.shell.outputs import first_stray
from oddly.web.views import views_of

CHANCE = oddly.Estimate(Fraction("0.51234"), Fraction("0.00305"), 100_000, True)
MEAN = oddly.Estimate(Fraction("-1234.5"), Fraction(150), 400, False)
NOTE = "(± marks an estimate from a simulation, with its 95% interval.)"


def result_of(program):
    return oddly.Session().run(f"both = [p, m]; {program}", p=CHANCE, m=MEAN)[-1]


@pytest.mark.parametrize(
    ("program", "style", "shown"),
    [
        ("p", {}, "51.23% ± 0.31% (an estimate from 100,000 simulated runs, with its 95% interval)"),
        ("m", {"plain": True}, "-1230 +/- 160 (an estimate from 400 simulated runs, with its 95% interval)"),
        ("[p]", {"form": "decimal"}, f"[0.5123 ± 0.0031] {NOTE}"),
        ("[p]", {"form": "fraction", "full": True}, f"[51.23% ± 0.31%] {NOTE}"),
        ("{a: p, b: 1/2}", {}, f"key value a 51.23% ± 0.31% b 1/2 {NOTE}"),
        ("{a: {1: p}, b: {1: m}}", {}, f"a b 1 51.23% ± 0.31% -1230 ± 160 {NOTE}"),
    ],
)
def test_text(program, style, shown):
    text = as_text(result_of(program), Style(**style))
    assert " ".join(text.split()) == shown
    assert "plain" in style or first_stray(program, text.split("\n"), [], (), "oddly") is None


@given(st.fractions(), st.fractions(min_value=Fraction(1, 10**9)))
def test_the_interval_that_is_shown_holds_the_one_that_was_found(value, margin):
    near, reach = map(Fraction, Style().estimate(oddly.Estimate(value, margin, 100, False)).split(" ± "))
    assert abs(near - value) + margin <= reach <= margin * Fraction(6, 5)


def as_latex(result, style):
    return latex_handout(Handout("", [Question([], None, panels(result, style))]), style)


@pytest.mark.parametrize("program", ["p", "[p]", "{1: p, 2: p}"])
@pytest.mark.parametrize("write", [as_markdown, as_html, as_latex, lambda x, style: str(views_of([x], style))])
def test_every_medium_has_the_margin_and_says_what_it_is(program, write):
    shown = write(result_of(program), Style())
    assert "51.23" in shown and "0.31" in shown and "an estimate from" in shown


def test_data_for_other_programs():
    value = {"estimate": "0.51234", "margin": "0.00305", "runs": 100_000}
    assert json.loads(as_json([result_of("p")])) == [{"source": "p", "kind": "estimate", "value": value}]
    assert as_csv([result_of("p")]).split("\n") == [
        "source,value,numerator,denominator,value estimate,value margin,value runs",
        "p,0.5123 ± 0.0031,,,0.51234,0.00305,100000",
    ]


def test_a_sweep_of_estimates_is_plotted_as_such():
    chart = chart_in(result_of("plot({1: p, 2: m})").value)
    assert chart.y_label == "estimate" and chart.series[""] == [(1, 0.51234), (2, -1234.5)]


def test_python_gets_a_record_and_no_number():
    estimate = pickle.loads(pickle.dumps(result_of("p").value))
    assert estimate == CHANCE != CHANCE.value and float(estimate) == 0.51234 and "±" in repr(estimate)
    never = oddly.Estimate(Fraction(0), Fraction(1, 9), 30, True)
    assert (never.low, never.high, MEAN.low) == (0, Fraction(1, 9), Fraction("-1384.5"))
    with pytest.raises(TypeError):
        estimate + 1
    with pytest.raises(oddly.OddlyError, match="estimate"):
        result_of("p if flip() else m")
