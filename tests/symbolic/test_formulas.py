"""A formula with its symbols filled in is what the numeric engine gives, at the ends of the ranges too."""

import itertools
import json
import pickle
from fractions import Fraction
from random import Random

import pytest
import sympy
from flint import fmpz_poly
from hypothesis import given, settings
from hypothesis import strategies as st

import oddly
from oddly.display.numbers import Style
from oddly.values.real_roots import real_roots

DECLARED = "symbol N in 1..inf; symbol b in 1..N; symbol n in 0..inf; symbol p; symbol t\n"


def filled(template, *parts):
    return st.builds(template.format, *parts)


DICE = st.recursive(
    st.sampled_from(["d(N)", "d(N)", "d4", "d(N + 1)", "2d(N)kl", "3d(N)kh1", "d{1, 1, 3}"]),
    lambda inner: st.one_of(
        filled("max({}, {})", inner, inner),
        filled("min({}, {})", inner, inner | st.just("b")),
        filled("({} + {})", inner, st.sampled_from(["1", "-2", "b"])),
        filled("(N - {})", inner),
        filled("dis({})", inner),
    ),
    max_leaves=3,
)
RELATIONS = st.sampled_from(["<", "<=", "==", "!=", ">", ">="])
WEIGHTED = st.sampled_from(
    ["binomial(3, p)", "geometric(p)", "(flip(p) + d2)", "max(binomial(2, p), d{0, 1})", "2d{1: p, 3: 1 - p}kh"]
)
COUNTED = st.sampled_from(
    ["n d4", "binomial(n, 1/3)", "successes(n d6, 5)", "(n + 1)d4kh", "pig(rolls=n + 1, sides=3)"]
)
ROUNDS = st.sampled_from(
    [
        "k += d3",
        "if flip(p) { k += 1 }",
        "k += 2",
        "if d3 == 1 { break }; k += d2",
        "s = 1 - s; k += s",
        "if flip() { s = 1 }; k += s",
    ]
)
QUESTIONS = st.one_of(
    filled("P({} {} {})", DICE, RELATIONS, st.sampled_from(["b", "3", "N", "d(N)", "5/2"])),
    filled(
        "{}({} + {})",
        st.sampled_from(["E", "variance"]),
        DICE | WEIGHTED | COUNTED,
        st.sampled_from(["0", "t * d2", "d(N)"]),
    ),
    filled("P({} {} {})", WEIGHTED | COUNTED, RELATIONS, st.sampled_from(["0", "2"])),
    filled("k = 0; s = 0; for i in 1..n {{ {} }}\n{}", ROUNDS, st.sampled_from(["E(k)", "variance(k)"])),
)
POINTS = [
    {"N": 1, "b": 1, "n": 0, "p": Fraction(1), "t": 0},
    {"N": 2, "b": 2, "n": 1, "p": Fraction(1, 3), "t": -2},
    {"N": 3, "b": 1, "n": 2, "p": Fraction(1, 2), "t": Fraction(1, 2)},
    {"N": 7, "b": 4, "n": 5, "p": Fraction(2, 7), "t": 3},
]


@given(QUESTIONS)
@settings(max_examples=80)
def test_formulas_agree_with_numbers(question):
    setup, _, query = question.rpartition("\n")
    session = oddly.Session()
    formula = session.evaluate(f"{DECLARED}{setup}\nf = {query}\nf")
    for point in POINTS:
        number = oddly.evaluate("; ".join(f"{name} = {value}" for name, value in point.items()) + "\n" + question)
        assert session.evaluate(f"subs(f, {', '.join(f'{name} = {value}' for name, value in point.items())})") == number
        shown = sympy.sympify(formula)
        assert shown.subs({s: sympy.Rational(point[s.name]) for s in shown.free_symbols}) == number


@pytest.mark.parametrize(
    "body",
    [
        "if not flip(p) { break }; k += 1",
        "if flip(p) { s = 1 - s }; k += s",
        "if s == 0 { if flip(p) { s = 1 } } else if flip() { break }; k += 1",
        "if s == 0 { if flip(p) { s = 1 } } else if flip(t) { break }; k += 1",
        "if flip(p) and flip(t) { break }; k += 1",
    ],
)
def test_a_formula_holds_wherever_its_assumptions_do(body):
    setup, session, answered = f"k = 0; s = 0; for i in 1..n {{ {body} }}\n", oddly.Session(), 0
    session.run(f"{DECLARED}{setup}f = E(k)")
    for p, t in itertools.product(["0", "1/2", "1"], repeat=2):
        try:
            filled_in = session.evaluate(f"subs(f, n = 3, p = {p}, t = {t})")
        except oddly.OddlyError as error:
            assert "The formula assumes" in error.message
        else:
            answered += 1
            assert filled_in == oddly.evaluate(f"n = 3; p = {p}; t = {t}\n{setup}E(k)")
    assert answered >= 4


@pytest.mark.parametrize("relation", ["<", "<=", "==", "!=", ">", ">="])
@pytest.mark.parametrize("left", ["P(dis(adv(d(N))) >= b)", "P(adv(dis(d(N))) >= b)", "1/2", "P(d6 >= b)"])
def test_solved_conditions_hold_where_the_originals_do(left, relation):
    condition = f"{left} {relation} P(d(N) >= b)"
    solved = sympy.sympify(oddly.evaluate(f"{DECLARED}solve({condition}, b)"))
    for sides, target in [(1, 1), (2, 2), (6, 3), (6, 4), (8, 5), (8, 6), (13, 5), (13, 6), (13, 13)]:
        point = {s: {"N": sides, "b": target}[s.name] for s in solved.free_symbols}
        assert bool(solved.subs(point)) == oddly.evaluate(condition, N=sides, b=target)


@pytest.mark.parametrize(
    ("condition", "simplest"),
    [
        ("P(d(N) >= 13) < 1/2, N", "N <= 23"),
        ("N^3 - 5 * N > 100, N", "N >= 6"),
        ("N^2 == 49, N", "N == 7"),
        ("N^2 > 10^28 + 1, N", "N >= 100000000000001"),
        ("P(binomial(5, p) >= 3) > 1/2, p", "p > 1/2"),
        ("t^2 - t + 1 > 0, t", "true"),
        ("t^3 - t > 1, t", "t > ~1.324718"),
        ("t^3 > 1/2, t", "t > ~0.793701"),
        ("P(binomial(5, p) >= 3) >= 0.65, p", "p >= ~0.581428"),
        ("P(binomial(101, p) >= 51) >= 0.65, p", "p >= ~0.519116"),
        ("t^3 == 2, t", "t == ~1.259921"),
        ("(t^3 - 2)^2 > 0, t", "t > ~1.259921 or t < ~1.259921"),
        ("1 / (t^3 + 2) <= 0, t", "t < ~-1.259921"),
        ("t^3 > 2 / 10^30, t", "t > ~0.00000000012599"),
        ("t^3 > 2 and t^3 < 2 + 10^-9, t", "t > ~1.2599210499 and t < ~1.2599210501"),
        ("t^2 > 10^40 + 10^20 and t > 0, t", "t > ~100000000000000000000.500000"),
        ("N^3 > 100, N", "N >= 5"),
        ("1 / t > 2, t", "t > 0 and t < 1/2"),
    ],
)
def test_solved_conditions_are_simple(condition, simplest):
    assert Style().value(oddly.evaluate(f"{DECLARED}solve({condition})")) == simplest


@pytest.mark.parametrize(
    "query", ["P(d(N) >= 13)", "E(pig(rolls=n + 1))", "P(binomial(3, p) == 2)", "E(max(d(N), d4))"]
)
def test_a_formula_can_be_typed_back_in(query):
    text = Style().value(oddly.evaluate(DECLARED + query))
    for values in ("N = 3; n = 0; p = 1/4\n", "N = 20; n = 4; p = 1\n"):
        assert oddly.evaluate(values + text) == oddly.evaluate(values + query)


WAITS = ["geometric(p)", "geometric(p) + geometric(1/2)", "max(geometric(p), geometric(p))", "d2 - geometric(p)"]
TARGETS = st.sampled_from(["n", "n + 2", "2 * n", "N", "N + n", "3", "-n"])
TESTS = filled("x {} {}", st.sampled_from(["<", "<=", "==", "!=", ">", ">="]), TARGETS)
NEAR_AN_END = filled("x {} {}", st.sampled_from(["<", "==", ">="]), st.sampled_from(["0", "1", "n", "n - 1", "n - 2"]))


def assert_agrees(roll, query):
    session = oddly.Session()
    session.run(f"{DECLARED}x = {roll}; formula = {query}")
    for sides, n in itertools.product([1, 2, 4], [0, 1, 3]):
        want = oddly.evaluate(f"N = {sides}; n = {n}; p = 1/3; x = {roll}; {query}  # meant")
        assert session.evaluate(f"subs(formula, N = {sides}, n = {n}, p = 1/3)") == want


@given(st.sampled_from(WAITS), filled("P({} or {})", TESTS, TESTS) | filled("P({})", TESTS))
@settings(max_examples=25)
def test_a_wait_against_symbols(roll, query):
    assert_agrees(roll, query)


@given(filled("P({} or {})", NEAR_AN_END, NEAR_AN_END) | filled("E(x if {} else 0)", NEAR_AN_END))
@settings(max_examples=25)
def test_a_sum_of_dice_near_its_ends(query):
    assert_agrees("binomial(n, p)", query)


GROWTH = filled(
    "{} * n^{} * ({})^n", st.integers(-9, 9), st.integers(0, 3), st.sampled_from(["1", "2", "1/2", "5/6", "11/10"])
)


@given(st.lists(GROWTH, min_size=1, max_size=3).map(" + ".join), st.sampled_from(["<", "<=", "==", ">"]))
@settings(max_examples=40)
def test_solved_exponents_hold_where_the_originals_do(left, relation):
    solved = sympy.sympify(oddly.evaluate(f"{DECLARED}solve({left} {relation} 8, n)"))
    assert "^n" not in Style().value(solved)
    truths = oddly.evaluate(f"[{left} {relation} 8 for n in 0..200]")
    assert tuple(bool(solved.subs(dict.fromkeys(solved.free_symbols, n))) for n in range(201)) == truths


def test_an_exponent_in_the_millions():
    assert Style().value(oddly.evaluate(f"{DECLARED}solve((1 - 1/13983816)^n < 1/2, n)")) == "n >= 9692843"


@pytest.mark.parametrize(
    ("program", "assumed"),
    [
        ("x = d4; observe x > K; E(x)", "K < 4"),
        ("x = d{1: Q, 3: 1 - Q}; E(x given x > K)", "Q >= 0 and Q <= 1 and (K < 1 or K >= 1 and K < 3 and Q < 1)"),
        (
            "def f(x) { assert x > K or K > 7; return x }; E(f(d{3: Q, 5: 1 - Q}))",
            "Q >= 0 and Q <= 1 and (K > 7 or K < 3)",
        ),
    ],
)
def test_every_case_that_is_left_out_shows_in_the_assumptions(program, assumed):
    assert oddly.Session().run(f"symbol K in 0..inf; symbol Q; {program}")[-1].assumptions == assumed


MAJORITY = "symbol p; solve(P(binomial(5, p) >= 3) >= 0.65, p)"


@pytest.mark.parametrize("digits", [None, 3, 60])
def test_an_irrational_limit_is_proven_to_the_digits_asked_for(command, digits):
    value = json.loads(command(MAJORITY, "--json", *["--digits", digits] * bool(digits))[1])[0]["value"]
    low, high = (Fraction(value["limits"][0][end]) for end in ("low", "high"))
    decimal, places = value["formula"].removeprefix("p >= ~"), max(digits or 0, 6)
    below, above = (oddly.evaluate("P(binomial(5, p) >= 3)", p=end) for end in (low, high))
    assert below < Fraction("0.65") < above and len(decimal) == 2 + places and value["latex"].endswith(decimal)
    assert max(abs(Fraction(decimal) - end) for end in (low, high)) * 10**places < 1


def test_an_irrational_limit_is_a_number_to_sympy():
    solved = pickle.loads(pickle.dumps(oddly.evaluate(MAJORITY)))
    assert str(solved) == "p >= ~0.581428" and str(solved.rhs.evalf(20)) == "0.58142832094931302270"
    assert [bool(solved.subs(solved.lhs, sympy.Rational(n, 10**9))) for n in (581428320, 581428321)] == [False, True]


def test_a_limit_with_a_square_root_has_its_digits_too(command):
    shown = command("--digits", 9, "symbol p; solve(p^2 > 2 and p > 0, p)")[1]
    assert shown.startswith("p > sqrt(2)\nwhere sqrt(2) is ~1.414213562\n")


@pytest.mark.parametrize("seed", range(20))
def test_real_roots_agree_with_sympys(seed):
    generator, x = Random(seed), sympy.Symbol("x")
    coefficients = [generator.randint(-9, 9) * 10 ** generator.randint(0, 4) or 1 for _ in range(4 + seed % 6)]
    part = max((part for part, _ in fmpz_poly(coefficients).factor()[1]), key=fmpz_poly.degree)
    expected = sympy.Poly(list(map(int, reversed(part.coeffs()))), x).nroots(30, maxsteps=500)
    roots = [float(root.bounds(100)) for root in real_roots(part)]
    assert roots == pytest.approx([float(z) for z in expected if z.is_real], rel=1e-12)


def test_a_polynomial_of_many_terms_is_not_factored_in_full(monkeypatch):
    """FLINT cannot be interrupted, and takes minutes over some of these, though their degree is low."""
    sizes = []
    monkeypatch.setattr("oddly.symbolic.formula._irreducible", lambda x: sizes.append(len(x)) or (1, [(x, 1)]))
    oddly.evaluate("symbol p; symbol q; (p + q + 1)^64 + p")
    oddly.evaluate("symbol p; symbol q; p * q + 1")
    assert max(sizes) == 2
