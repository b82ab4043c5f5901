"""Working must keep the form and the words of its question, so that it can be handed out as it is printed."""

import pytest

import oddly
from oddly.display.arithmetic import arithmetic
from oddly.display.markup import Math
from oddly.display.numbers import Style
from oddly.shell.outputs import first_stray
from oddly.syntax.english import denied
from oddly.syntax.files import ODDLY
from oddly.syntax.spoken import spoken, without_code
from oracle import classroom

LATE = "rain = flip(0.3); late = flip(0.4) if rain else flip(0.15)"
BAG = "first, second = deal(2, {red: 4, blue: 6})"
SURVEY = 'sex, travel = d{["girl", "bus"]: 17, ["girl", "walk"]: 20, ["boy", "bus"]: 28, ["boy", "walk"]: 15}'
VENN = "french, german = d{[true, true]: 8, [true, false]: 12, [false, true]: 6, [false, false]: 4}"
TABLE = "X = d{5: 0.3, 1: 0.2, 2: 0.5}"
SWEETS = "symbol n in 7..inf; a, b = deal(2, {orange: 6, yellow: n - 6})"
ATTACK = "roll = d20; damage = 2d8 + 3 if roll == 20 else d8 + 3 if roll >= 11 else 0"
REROLL = 'def game() { first = d6; return first if choose(["keep", "again"]) == "keep" else d6 }'
SERIES = "def games() { a = 0; b = 0; while a < 2 and b < 2 { if flip(0.6) { a += 1 } else { b += 1 } }; return a + b }"

WORKINGS = [
    (LATE, "P(late)", "rain, then late; or no rain, then late. P(late) = 0.3 × 0.4 + 0.7 × 0.15 = 0.225"),
    (LATE, "P(rain given late)", "= P(rain and late) / P(late) = 0.12 / 0.225 = 8/15 ≈ 0.533333"),
    (LATE, "P(late given rain)", "start from “rain”"),
    ("p = 3/10; a = flip(p); b = flip(p)", "P(a and b)", "= 3/10 × 3/10 = 9/100"),
    ("p = 30%; a = flip(p); b = flip(p)", "P(a and b)", "= 0.3 × 0.3 = 0.09"),
    ("a = flip(30/40); b = flip(2/6)", "P(a != b)", "= 30/40 × 4/6 + 10/40 × 2/6 = 140/240 = 7/12"),
    ("a, b = d{[true, true]: 0.35, [true, false]: 0.65, [false, true]: 0}", "P(b)", "read off the chance with “b”"),
    ("a, b = d{[1, 1]: 0.3, [1, 2]: 0.3, [2, 1]: 0.4}", "P(b == 1)", "Total 0.7 0.3 1 P"),
    ("a = d3; b = d3; gap = abs(a - b)", "P(gap == 1)", "1 2 3 1 0 1 2 2 1 0 1"),
    ("X = binomial(20, 0.85)", "E(75 * max(X - 18, 0))", "X = 19 0.136798… 75"),
    ("share = sum(repeat(15, flip(0.3))) / 15", "variance(share)", "= (1/15)² × 3.15 = 0.014"),
    (
        "coins = draw(3, {10: 4, 20: 3, 50: 2})",
        "P(sum(coins) >= 80)",
        "Path Chance 1st draw is 20, then 2nd draw is 50 3/9 × 2/8",
    ),
    ("pumps = [flip(0.9), flip(0.8), flip(0.7)]", "P(count(pumps) > 1)", "success, then failure, then success"),
    ("def pin = d{up: 3, down: 2}", '350 * P(pin == "down")', "= 350 × 2/5 = 140"),
    ("a, b, c = deal(3, 1..7)", "P(a < b < c)", "each of the 35 sets of 3, in 1 of its orders"),
    ("", "P(d400 % 2 == 0)", "200 fit: 2, 4, 6, …, 400."),
    ("rank, suit = d(standard_deck)", 'P(rank > 12 and suit == "clubs")', "where rank is 13 or 14 and suit is clubs"),
    ("bad = repeat(8, flip(5%))", "E(9 if any(bad) else 1)", "at least one of bad 0.336579… 9"),
    ("x = 0; for i in 1..4 { x += 1 if d6 > 4 else -1 }", "P(x == 0)", "= 6 × 4/6 × 4/6 × 2/6 × 2/6"),
    ("", "P(count(poisson(0.8) == 0 for i in 1..4) == 3)", "C(4, 3) × 0.449328…³ × (1 − 0.449328…)"),
    ("", "P(poisson(2) >= 1 and poisson(2) != 1)", "P(poisson(2) != 1) = 1 − e⁻² × 2 = 0.729329…"),
    ("", "P(count(repeat(3, flip(exp(-2)))) == 2)", "3 × (e⁻²)² × (1 − e⁻²)"),
    ("symbol n", "E(d6 + n)", "= 7/2 + n"),
    ("a = d2; b = d2", "E((a + b) % 3)", "1 2 1 2 0 2 0 1"),
    (REROLL, "best(game() == 6)", "first is 1 to 5"),
    ("code = repeat(4, d(0..9))", "P(len(set(code)) == 4)", "= 10 × 9 × 8 × 7 / 10⁴ = 5040/10000"),
    ("code = repeat(4, d(0..9))", "P(code[0] == 0 and code[3] < 2)", "1st pick is 0, then 4th pick is 0 or 1"),
    ("xbar = sum(draw(2, [4, 6, 14])) / 2", "E(xbar)", "= 1/2 × 2 × 8 = 8"),
    ("x = binomial(5, 0.2); y = 4 * x", "P(x == 2 and y > 4)", "C(5, 2) × 0.2² × 0.8³"),
    ("x = binomial(9, 0.2); y = 4 * x", "P(y > 4)", "P(x <= 1) ="),
    ("a = d3; b = d3", "E(9 if a == b == 3 else 3 if a == b else 0)", "(0 × 6 + 3 × 2 + 9 × 1) / 9"),
    ('x = d{["a", "u"]: 3, ["a", "v"]: 1, ["b", "u"]: 2}; left, right = x', 'P(right == "u")', "5 where right is u"),
    ("mock = flip(75/120); ok = flip(54/75) if mock else flip(18/45)", "P(mock given ok)", "= (54/120) / (72/120)"),
    ("a = d10; b = d10; c = d10", "P(a != b and b != c and a != c)", "= 10 × 9 × 8 / 1000"),
    ("x = d4; y = 4 * x - (9 - x)", "variance(y)", "= 5^2 * variance(x)"),
    (f"{VENN.replace('french, german', 'pupil')}; a, b = pupil", "P(a or b)", "b not b Total a 8 12 20 not a"),
    ("bad = repeat(10, flip(0.04))", "P(count(bad) == 1 given any(bad))", "= 0.277013… / 0.335167…"),
    (BAG, "P(first == second)", "= 4/10 × 3/9 + 6/10 × 5/9 = 42/90 = 7/15"),
    (BAG, 'P(second == "red" given first == "red")', "= 3/9 = 1/3"),
    (SURVEY, 'P(sex == "girl" given travel == "bus")', "of the 45 where travel is bus, there are 17 where sex is girl"),
    (SURVEY, 'P(sex == "girl")', "sex \\ travel bus walk Total girl 17 20 37 boy 28 15 43 Total 45 35 80"),
    (VENN, "P(french or german)", "= 20/30 + 14/30 − 8/30 = 26/30"),
    (VENN, "P(french given german)", "german not german Total french 8 12 20 not french 6 4 10"),
    ("a = d4; b = d{3, 5}", "P(a * b % 2 == 1)", "a \\ b 3 5 1 3 5 2 6 10"),
    ("X = binomial(20, 0.35)", "P(X >= 5)", "P(X >= 5) = 1 - P(X <= 4) = 1 − 0.118196… ≈ 0.881803"),
    ("X = binomial(20, 0.35)", "P(X <= 4)", "Σ(C(20, k) × 0.35^k × 0.65^(20 − k) for k = 0 to 4)"),
    ("X = binomial(20, 0.35)", "variance(2 * X + 3)", "= 2² × 4.55 = 18.2"),
    ("X = poisson(2)", "P(X > 2)", "P(X <= 2) = e⁻² + e⁻² × 2 + e⁻² × 2² / 2! = 0.676676…"),
    ("X = poisson(2.5); Y = poisson(1)", "P(X + Y == 2)", "e^(−3.5) × 3.5² / 2! ≈ 0.184959"),
    ("N = geometric(0.2)", "P(N == 4)", "= 0.8³ × 0.2 = 0.1024"),
    ("N = geometric(0.2)", "P(N <= 3)", "= 1 − 0.8³ = 0.488"),
    ("def wait() { n = 0; while d6 != 6 { n += 1 }; return n }", "E(wait())", "failures before the first success"),
    (TABLE, "sd(X)", "E(X^2) = 1² × 0.2 + 2² × 0.5 + 5² × 0.3 = 9.7"),
    (f"{TABLE}; Y = d2", "variance(X - Y)", "= variance(X) + variance(Y) = 2.41 + 0.25 = 2.66"),
    (f"{TABLE}; Y = 2 * X", "variance(X + Y)", "take the square of the mean from the mean of the square"),
    ("", "E(5 - d{10: 0.1, 0: 0.9})", "= 5 × 0.9 + (−5) × 0.1 = 4"),
    ("", "180 * P(d6 > 4)", "= 180 × 2/6 = 60"),
    ("", "1 - (P(d6 > 4) + P(d2 == 1)) / 2", "= 1 − (2/6 + 1/2) / 2 = 7/12"),
    ("", "P(d6 > 4) / (1 - P(d6 > 4)) + 1", "= (2/6) / (1 − 2/6) + 1 = 3/2"),
    (ATTACK, "E(damage)", "= 10/20 × 0 + 9/20 × 15/2 + 1/20 × 12 = 159/40"),
    (SERIES, "E(games())", "= 2 × 0.52 + 3 × 0.48 = 2.48"),
    (SWEETS, 'P(a == "orange" and b == "orange")', "= 6/n × 5/(n − 1) = 30/(n(n − 1))"),
    ("symbol p", "P(binomial(5, p) == 2)", "= C(5, 2) × p² × (1 − p)³"),
    ("", "E(pig(rolls=5))", "= (5/6)⁵ × 5 × m = 15625/1944"),
    ("", "E(pig(hold=20))", "total is 19 m19 = 1/6 × (0 + 21 + 22 + 23 + 24 + 25) ≈ 19.1667"),
    ("", "E(advantage(d20))", "Σ(k × (k² − (k − 1)²) for k = 1 to 20) / 400 = 553/40"),
    ("", "E(dreidel(players=2, coins=1, limit=inf).turns)", "m = 1 + 1/4 × (m1 + m2 + m3 + m4)"),
    ("", "P(dreidel(players=2, coins=1).winner == 1)", "≈ p = 12622/23429"),
    (REROLL, "best(game())", "first is 3 m3 = max(3, m7) = 7/2 again first is 4 m4 = max(4, m7) = 4 keep"),
    (REROLL, "least(game())", "m3 = min(3, m7) = 3 keep"),
]


def assert_known_as_output(source, text):
    """In a document, `--update` may replace all of the text, but not a person's note after it."""
    lines = text.split("\n")
    for more, stray in (([], None), (["     Mind the brackets (they matter)"], len(lines))):
        assert first_stray(source, lines + more, ["1"], ["n", "p"], ODDLY) == stray


def shown(program):
    return " ".join(str(oddly.evaluate(program)).split())


@pytest.mark.parametrize(("setting", "question", "words"), WORKINGS)
def test_a_first_course_gets_the_working_that_it_would_write(setting, question, words):
    session = oddly.Session()
    session.run(setting)
    assert classroom.check_explanation(session, question) == "derived"
    text = str(session.evaluate(f"explain({question})"))
    assert words in " ".join(text.split())
    assert_known_as_output(f"explain({question})", text)


def test_the_method_is_known_as_output_that_may_be_updated():
    assert_known_as_output("explain(3 * P(20d6 >= 100))", str(oddly.evaluate("explain(3 * P(20d6 >= 100))")))


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (f"{LATE}; tree(late)", "└─ no rain 0.7 ├─ late 0.15 late 0.7 × 0.15 = 0.105"),
        (f"{BAG}; tree(first == second)", "second is red 3/9 yes 4/10 × 3/9 = 12/90"),
        (f'{SURVEY}; tree(travel == "bus")', "travel is bus 45/80"),
        (f"{SWEETS}; tree(a == b)", "a is orange 6/n │ ├─ b is orange 5/(n − 1)"),
        ('weather = "wet" if flip(0.3) else "dry"; tree(weather)', "weather is wet 0.3"),
        ("rain = flip(0.3); tree({rain: rain, n: 2})", "0.7 no rain, n is 2"),
        ("hit = d20 >= 11; tree(hit)", "no hit 10/20"),
        ("def wins() = flip(0.6); tree(wins() and wins())", "does not win 0.4"),
        ("a, b = flip(0.1), flip(0.2); tree([a, b])", "not b 0.8 a, not b"),
        ("tree(binomial(2, 0.3))", "2nd try succeeds 0.3"),
        ("tree(repeat(2, d{red: 3, blue: 2}))", "2nd pick is blue 2/5 red, blue"),
        ('tree(d{1, "1"})', '"1" 1/2'),
    ],
)
def test_a_tree_has_the_persons_words_and_figures(program, words):
    assert words in shown(program)


@pytest.mark.parametrize(
    "question",
    [
        "E(n d6)",
        "variance(n d6)",
        'P(count(repeat(n, coin), "H") == 2)',
        "P(max(repeat(n, d6)) == 6)",
        "E(max(repeat(3400, d20)))",
        "E(2 * d6 - n)",
        "variance(n * d6)",
        "E(count(draw(4, {1: n + 4, 0: 4}), 1))",
        "P(geometric(1 / (n + 1)) > 3)",
        "E(n if d6 > 4 else d4)",
    ],
)
def test_symbols_and_huge_numbers_may_have_no_working_but_have_their_answer(question):
    explanation, answer = oddly.evaluate(f"symbol n in 1..inf; [explain({question}), {question}]")
    assert explanation.data["answer"] == answer and question in " ".join(str(explanation).split())


def test_percentages_are_for_chances_alone(command):
    endings = [command(f"explain({x})", "--as", "percent")[1].split()[-1] for x in ("1 - P(d4 == 1)", "2 * P(d4 == 1)")]
    assert endings == ["75%", "0.5"]


def test_arithmetic_with_a_roll_in_it_is_refused():
    with pytest.raises(oddly.OddlyError, match="a roll outside its queries"):
        oddly.evaluate("explain(d6 * P(d2 == 1))")


@pytest.mark.parametrize(
    ("question", "words"),
    [("P(pin == pin)", "P(pin 1 = pin 2) ="), ("variance(25 pin)", "Var(the total of 25 tries of pin) =")],
)
def test_fresh_rolls_are_not_spoken_as_one(command, question, words):
    assert words in command(f"def pin = d{{1: 3, 0: 2}}; explain({question})", "--no-code", "--markdown")[1]


def test_a_pupil_is_not_given_the_cases_of_the_solution(command):
    program = f"{ATTACK}; {REROLL}\n# Find it.\nexplain(E(damage))\n# And this.\nexplain(best(game()))"
    teacher, pupil = (command(program, copy, "--markdown")[1] for copy in ("--no-code", "--questions"))
    assert "roll is 11 to 19" in teacher and "first is 3" in teacher and "|" not in pupil


@pytest.mark.parametrize(("die", "question"), [("d1000", "E(n)"), ("d2", "P(n >= 200)")])
def test_a_limit_that_matters_is_not_ignored(die, question):
    program = f"n = 0; while {die} != 1 and n < 200 {{ n += 1 }}; explain({question})"
    assert not any(step["is_near"] for step in oddly.evaluate(program).data["steps"])


def test_a_player_is_not_shown_choosing_by_what_they_cannot_see():
    program = "def game() { x = d2; return x == choose([1, 2], seeing=[]) }; explain(best(game()))"
    assert not oddly.evaluate(program).data["steps"]


def test_the_method_is_never_a_count_of_steps():
    assert "step" not in oddly.evaluate("explain(E(d1000 % 37))").data["method"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('P(card == "girl" given not heavy_rain)', "P(card is girl | no heavy rain)"),
        ("variance(2 * X) - E(X)^2", "Var(2 × X) − E(X)²"),
        ("P(n % 3 == 0 or n % 2 != 0)", "P(n is a multiple of 3 or n is not even)"),
        ("P(x in A | B given not (c == 'H'))", "P(x is in A ∪ B | c is not H)"),
        ("P(2d6 >= 10)", "P(the total of 2 dice ≥ 10)"),
        ('P("red" in hand)', "P(red is in hand)"),
        ("P(all(x > 1 for x in hand))", "P(for every x in hand, x > 1)"),
        ('E(count(draw(2, {red: 3, blue: 2}), "red"))', "E(the number of red in 2 drawn from 3 red and 2 blue)"),
        ("P(max(a + 1, b) in 2..4)", "P((the highest of (a + 1) and b) is 2 to 4)"),
        ('P(learner != "fails twice")', "P(learner does not fail twice)"),
        ("P(6 in pool(4d6))", "P(6 is in 4 dice)"),
        ("E(max(a, b)^2 + 1)", "E((the highest of a and b)² + 1)"),
        ("P(all(x > 1 for x in xs) or b)", "P((for every x in xs, x > 1) or b)"),
        ("P(not someone_wins)", "P(not (someone wins))"),
    ],
)
def test_code_is_spoken(text, words):
    assert without_code(text) == words


@pytest.mark.parametrize("text", ["E(pig(hold=20))", "P(4d6kh3 > 9)", "E(a if b else c)", "P(xs[i] > 2)"])
def test_what_has_no_words_stays_code(text):
    assert without_code(text) is None and spoken(text) == text


@pytest.mark.parametrize(
    ("name", "words"),
    [("rain", "no rain"), ("late", "not late"), ("passes_test", "does not pass test"), ("is_red", "is not red")],
)
def test_a_name_is_denied(name, words):
    assert denied(name) == words


@pytest.mark.parametrize(
    ("source", "latex"),
    [
        ("6/n * 5/(n - 1)", r"\frac{6}{n} \times \frac{5}{n - 1}"),
        ("(1 + 2) / 3", r"\frac{1 + 2}{3}"),
        ("(1/2) / (3/4)", r"\frac{\frac{1}{2}}{\frac{3}{4}}"),
        ("exp(-2) * 2^k / factorial(k)", r"\frac{e^{{-2}} \times 2^{k}}{k!}"),
        ("sum(comb(9, k) for k in 0..4)", r"\sum_{k=0}^{4} \binom{9}{k}"),
        ("2^n*n", r"2^{n} \times n"),
        ("sqrt(35/12)", r"\sqrt{\frac{35}{12}}"),
        ("(5/6)^5 * m12", r"\left(\frac{5}{6}\right)^{5} \times m_{12}"),
    ],
)
def test_arithmetic_is_typeset(source, latex):
    [piece] = arithmetic(source, Style()).pieces
    assert isinstance(piece, Math) and piece.latex() == latex
