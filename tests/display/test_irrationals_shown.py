"""An irrational number always has a decimal beside it, in every medium."""

import json
import pickle

import pytest
import sympy

import oddly
from oddly.display.json_export import as_json
from oddly.display.numbers import Style
from oddly.display.spreadsheets import as_csv
from oddly.display.text import as_text
from oddly.symbolic.latex import latex
from oddly.web.answers import answer

CUBIC = "def t() = true if flip() else (t() and t() and t() and t() and flip(9/10))\n"
WALK = "def steps() { x = 0; n = 0; while x < 1 { x += d{-1, 1}; n += 1 }; return n }\n"


def shown(program, **style):
    text = as_text(oddly.Session().run(program)[-1], Style(**style))
    return [" ".join(line.rstrip("█▏▎▍▌▋▊▉").split()) for line in text.split("\n")]


@pytest.mark.parametrize(
    ("program", "lines"),
    [
        ("P(poisson(1) < 30)", ["≈1.000000000000 > 99.99%"]),
        ("P(poisson(1000) == 0)", ["exp(-1000) ≈ 5.076e-433%"]),
        # Floats lose every figure of this difference.
        ("P(poisson(1) > 20)", ["1 - 6613313319248080001*exp(-1)/2432902008176640000 ≈ 7.543e-19%"]),
        (CUBIC + "P(t())", ["~0.537583 ≈ 53.76%"]),
        ("d{1: exp(-1), 2: 1 - exp(-1)}", ["2 1 - exp(-1) 63.21% 63.21%", "mean 2 - exp(-1) ≈ 1.63212, sd ≈ 0.482228"]),
        ("poisson(2.5)", ["2 ≈0.2565156207 25.65% 71.27%", "mean 5/2 = 2.5, sd ≈ 1.58114"]),
        ("sqrt(d2)", ["sqrt(2) ≈ 1.41421 1/2 50% 50%"]),
        ("compare(sqrt(d2), d2)", ["sqrt(2) ≈ 1.41421 50%", "mean 1.20711 1.5"]),
        ("dist(min(poisson(2), 1))", ["0 exp(-2) 13.53%"]),
        ('{a: [sqrt(2), 1/3], b: "x"}', ['{a: [sqrt(2), 1/3], b: "x"} ≈ {a: [1.41421, 0.333333], b: "x"}']),
        ("{m: P(poisson(m) > 0) for m in 1..2}", ["key value decimal", "1 1 - exp(-1) 0.632121"]),
        (WALK + "steps()", ["3 1/8 12.5% 50%", "mean inf"]),
        ("at = 0; while flip() { at += d{-1, 1} }\nat", ["0 sqrt(3)/3 57.74% 78.87%"]),
    ],
)
def test_text(program, lines):
    assert set(lines) <= set(shown(program))


def test_outcomes_that_are_not_proved_likeliest_are_not_called_so():
    assert "these are the first 20" in shown(WALK + "steps()")[-1]
    with pytest.raises(oddly.LimitError, match="thin out too slowly"):
        oddly.evaluate(WALK + "steps()").head(20)


def test_other_media():
    [result] = results = oddly.Session().run("P(poisson(2.5) >= 2)")
    assert latex(result.value) == r"1 - \frac{7}{2} e^{-5/2}"
    assert json.loads(as_json(results))[0]["value"]["decimal"] == "0.712702504816354"
    assert as_csv(results).endswith(",0.712702504816354,,,1 - 7*exp(-5/2)/2")
    assert shown(result.source, form="percent") == ["≈71.27%"]


def test_the_page():
    request = {"ask": "results", "program": "poisson(2)", "tail": "at most"}
    [part] = json.loads(json.dumps(answer(request, oddly.Limits(), print), allow_nan=False))["parts"]
    assert part["chart"]["series"][0]["points"][1][2:] == ["1", "3*exp(-2) ≈ 40.60%"]


def test_distributions():
    counts = pickle.loads(pickle.dumps(oddly.evaluate("x = poisson(3); x given x > 0")))
    assert counts[1] == 3 * sympy.exp(-3) / (1 - sympy.exp(-3))
    assert (list(counts.head(2)), counts.mode(), counts.quantile(0.9)) == ([2, 3], (2, 3), 5)
    assert float(counts.sd()) == pytest.approx(1.631232, abs=1e-6)
    roots = oddly.evaluate("sqrt(d{2: 3, 4: 1})")
    assert dict(roots.head(1)) == {sympy.sqrt(2): roots[sympy.sqrt(2)]} == {sympy.sqrt(2): 0.75}
