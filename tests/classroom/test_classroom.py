"""Trees and explanations must agree with the engine, and read as a class would write them."""

import json
from fractions import Fraction
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oddly
from oddly.classroom import explanations, trees
from oddly.classroom.phrases import Phrase
from oddly.classroom.tutor import Draft, Tutor
from oddly.engine.queries import probes
from oracle import classroom, programs

SEEDS = st.integers(0, 2**32)
BAYES = "sick = flip(0.01); positive = flip(0.95) if sick else flip(0.05)\n"
TWO_HEADS = "n = 0; run = 0; while run < 2 { n += 1; run = run + 1 if flip() else 0 }"
# Each with its answer from a formula, and the rule of its last step.
EXERCISES = [
    ("P(2d6 == 7)", Fraction(6, 36), "Counting"),
    ("P(3d6 == 10)", Fraction(27, 216), "Counting"),
    ("P(not (d6 == 6))", Fraction(5, 6), "Complement"),
    ("P(6 in pool(4d6))", 1 - Fraction(5, 6) ** 4, "Complement"),
    ("P(any(2d6 == 12 for throw in 1..24))", 1 - Fraction(35, 36) ** 24, "Complement"),
    ("P(len(unique(pool(3d6))) == 1)", Fraction(6, 6**3), "Counting"),
    ("P(len(unique(draw(3, {red: 4, blue: 5}))) == 1)", Fraction(4 + 10, 84), "Tree"),
    ('P(coin == "H" and d6 > 4)', Fraction(1, 2) * Fraction(2, 6), "Independence"),
    ("x = d20\nP(x % 2 == 0 or x % 5 == 0)", Fraction(10 + 4 - 2, 20), "Addition"),
    ("a = d6; b = d6\nP(a == 6 given a + b >= 10)", Fraction(3, 6), "Conditioning"),
    (BAYES + "P(sick given positive)", Fraction(95, 95 + 99 * 5), "Bayes' rule"),
    ("P(binomial(10, 1/4) == 3)", 120 * Fraction(3**7, 4**10), "Binomial"),
    ('P(count(repeat(5, coin), "H") >= 4)', Fraction(5 + 1, 32), "Binomial"),
    ('P(count(draw(5, {ace: 4, other: 48}), "ace") == 2)', Fraction(6 * 17296, 2598960), "Hypergeometric"),
    ("P(draw(6, 1..49) == [6, 5, 4, 3, 2, 1])", Fraction(1, 13983816), "Hypergeometric"),
    ("a, b = deal(2, {red: 3, blue: 2})\nP(a == b)", Fraction(3 * 2 + 2 * 1, 5 * 4), "Tree"),
    ("P(len(unique(repeat(3, d365))) < 3)", 1 - Fraction(364 * 363, 365**2), "Complement"),
    (
        "n = d{2, 3}\nP(binomial(n * 5, 1/2) == 5)",
        (Fraction(252, 2**10) + Fraction(3003, 2**15)) / 2,
        "Total probability",
    ),
    ("P(geometric(1/6) > 10)", Fraction(5, 6) ** 10, "Geometric"),
    ("E(3d6 + 2)", Fraction(25, 2), "Linearity"),
    ("E(10 if d6 == 6 else -1)", Fraction(10 - 5, 6), "Average"),
    ("n = 1; while d6 != 6 { n += 1 }\nE(n)", 6, "Geometric"),
    ("x = 1; while 0 < x < 4 { x += d{-1, 1} }\nP(x == 4)", Fraction(1, 4), "First step"),
    ("E(d6!)", Fraction(7, 2) / Fraction(5, 6), "First step"),
    ("variance(d6)", Fraction(35, 12), "Variance"),
    ("variance(binomial(12, 1/4))", 12 * Fraction(1, 4) * Fraction(3, 4), "Binomial"),
]


def explained(program):
    setting, _, question = program.rpartition("\n")
    return oddly.evaluate(f"{setting}\nexplain({question})")


def leaves(program):
    return [(*node.items(), weight) for node, weight in classroom.leaves(oddly.evaluate(program).data)]


def weights(program):
    return [leaf[-1] for leaf in leaves(program)]


@given(SEEDS)
def test_leaves_add_up_and_last_lines_are_answers_in_exercises(seed):
    classroom.check(classroom.exercise(seed), labels_run=True)


@given(SEEDS)
def test_printed_lines_and_labels_are_true_where_names_are_reused(seed):
    classroom.check(classroom.reused_names(seed), labels_run=True)


def test_most_programs_that_reuse_names_have_a_derivation():
    verdicts = [classroom.check(classroom.reused_names(seed)) for seed in range(20)]
    assert sum("derived" in verdict for verdict in verdicts) >= 12


@pytest.mark.parametrize("family", programs.FAMILIES)
def test_leaves_add_up_and_last_lines_are_answers_in_programs(family):
    for seed in (1, 2):
        classroom.check(programs.program(family, seed))


def test_most_generated_exercises_are_checked_in_full():
    verdicts = [classroom.check(classroom.exercise(seed)) for seed in range(20)]
    assert sum("whole" in verdict and "derived" in verdict for verdict in verdicts) >= 10


def test_a_wrong_merge_is_noticed(monkeypatch):
    monkeypatch.setattr("oddly.classroom.replay._is_orderless", lambda *_: True)
    with pytest.raises(AssertionError):
        classroom.check("[d2, d3, d2] == [2, 1, 1]")


def test_faces_with_one_future_are_one_branch():
    assert weights("tree(pig(rolls=3) == 0)") == [Fraction(x, 216) for x in (36, 30, 25, 125)]


@pytest.mark.parametrize(
    ("subject", "branches"),
    [
        ("d20 >= 13", ["d20 is 1 to 12", "d20 is 13 to 20"]),
        ("pig(rolls=2) == 0", ["roll is 1", "roll is not 1"]),
        ("d6 % 2", ["d6 is 1, 3 or 5", "d6 is 2, 4 or 6"]),
        ('[d6, coin][1] == "H"', ["coin is H", "coin is T"]),
        ("shuffle(1..52)[2] == 1", ["3rd draw is 1", "3rd draw is not 1"]),
        ("geometric(1/6) == 1", ["flip(1/6) is true", "flip(1/6) is false"]),
    ],
)
def test_labels(subject, branches):
    assert [f"{x['roll']} is {x['label']}" for x in oddly.evaluate(f"tree({subject})").data["branches"]] == branches


@pytest.mark.parametrize(
    ("program", "roll"),
    [
        ("hp = d4; tree(hp)", "hp"),
        ("hp = d4; hp += d6; tree(hp)", "d4"),
        ("x = d4; y = x + 1; x = 2; tree(y)", "d4"),
        ("n = 4; x = d(n) + 1; tree(x)", "d(n)"),
        ("p = P(d6 == 6); tree(flip(p))", "flip(p)"),
        ("n = 4; x = d(n) + 1; n = 6; tree(x)", "d(4)"),
        ("s = 20; def hit(s) = d(s) + 1; tree(hit(4))", "d(4)"),
        ("roll = d2; tree(pig(rolls=1))", "d(6)"),
        ("tree([d(i) for i in 2..3])", "d(2)"),
        ("symbol q; tree(geometric(q), depth=1)", "flip(q)"),
    ],
)
def test_a_label_has_no_name_that_means_something_else(program, roll):
    assert oddly.evaluate(program).data["branches"][0]["roll"] == roll


def test_an_abridged_label_counts_the_faces_that_it_leaves_out():
    tree = oddly.evaluate("x = d40; tree(x % 2 == 1 and x < 12 or 20 < x <= 30)")
    assert tree.data["branches"][0]["label"] == "1, 3, 5, 7, 9 or one of 11 more"


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("tree(1 / (200d2 - 400), depth=2)", "divide 1 by zero"),
        ("x = 0; for i in 1..120 { x += d2; assert x < 240 }; tree(x)", "`x < 240` is false"),
        ("x = geometric(1/2); tree(x given x < 0, depth=2)", "condition is impossible"),
    ],
)
def test_an_error_far_beyond_the_cut_is_reported(program, message):
    with mock.patch.object(probes, "MOST_SECONDS", 60), pytest.raises(oddly.OddlyError, match=message):
        oddly.evaluate(program)


@pytest.mark.parametrize(
    "program",
    [
        "x = 1; while x != 0 { x += d{-1, 1} }; tree(x, depth=2)",
        "x = 1; while true { x += d2 }; tree(x, depth=2)",
        "def dies_out() = flip() or dies_out() and dies_out(); tree(dies_out(), depth=2)",
        "tree(1 / geometric(1/2), depth=2)",
        "tree(dreidel(players=8, coins=30, limit=inf).winner, depth=1)",
    ],
)
def test_what_the_engine_cannot_solve_still_has_a_cut_tree(program):
    with mock.patch.object(trees, "EFFORT", classroom.LITTLE):
        assert "What is cut off has the chance" in str(oddly.evaluate(program))


def test_a_tree_in_json(command):
    [result] = json.loads(command("tree(d3 == 1)", "--json")[1])
    branches = [(branch["chance"], branch["then"]) for branch in result["value"]["branches"]]
    assert branches == [("1/3", {"outcome": True, "words": "yes"}), ("2/3", {"outcome": False, "words": "no"})]


def test_a_trees_fractions_stay_as_they_were_counted(command):
    out = command("a, b = deal(2, {red: 3, blue: 2}); tree(a == b)")[1]
    assert "3/5 × 2/4 = 6/20" in out and "total for yes: 6/20 + 2/20 = 8/20 = 2/5" in out


def test_a_sweep_of_trees_in_csv(command):
    rows = command("{n: tree(d(n) == 1) for n in 2..3}", "--csv")[1].split("\n")
    assert rows[0] == "key,path,outcome,probability,numerator,denominator"
    assert rows[3] == "3,d(n) is 1,true,0.333333333333333,1,3"


def test_what_is_cut_has_its_exact_weight():
    *_, last = leaves("tree(geometric(1/6), depth=4)")
    assert last == (("branches", ()), ("cut", Fraction(5, 6) ** 4), Fraction(5, 6) ** 4)


@pytest.mark.parametrize("subject", ["geometric(1/2)", "d6!", "100d6", "dreidel().winner"])
def test_an_endless_or_huge_tree_is_cut_and_says_so(subject):
    tree = oddly.evaluate(f"tree({subject})")
    assert "What is cut off has the chance" in str(tree) and len(list(classroom.leaves(tree.data))) <= 40


def test_a_condition_discards_paths_and_leaves_the_chances():
    tree = oddly.evaluate("x = d4; tree(x == 4 given x > 1)")
    assert [branch["chance"] for branch in tree.data["branches"]] == [Fraction(1, 4), Fraction(1, 2), Fraction(1, 4)]
    assert "total for yes: 1/4, which is 1/3 of that" in str(tree)


def test_a_chance_can_be_a_formula():
    assert list(map(str, weights("symbol p; tree(flip(p) and flip(p))"))) == ["p**2", "p*(1 - p)", "1 - p"]


@pytest.mark.parametrize(
    "subject",
    [
        "sum(draw(3, 1..6))",
        "[k % 2 for k in draw(3, 1..6)]",
        "deal(3, 1..4)[2] - deal(2, 1..4)[1]",
        "repeat(3, d2) == [1, 2, 1]",
        "sum(repeat(d3, d2))",
        "3d4kh2",
        "(d2)d(d3)",
    ],
)
def test_order_is_dropped_only_where_it_cannot_matter(subject):
    assert "whole" in classroom.check(subject)


def test_the_riddle():
    steps = explained("P(min(max(d20, d20), max(d20, d20)) >= 13)").data["steps"]
    lines = [(step["working"], str(step["value"])) for step in steps]
    assert lines == [("12/20", "3/5"), ("1 - (12/20)^2", "16/25"), ("(16/25)^2", "256/625")]


@pytest.mark.parametrize(("program", "answer", "rule"), EXERCISES)
def test_first_course(program, answer, rule):
    steps = explained(program).data["steps"]
    assert (steps[-1]["rule"], steps[-1]["value"]) == (rule, answer)


@pytest.mark.parametrize(
    "program",
    [
        "x = d6\nP(x > 2 and x < 5)",
        "x = d2\nP(x == 1 and x * d2 == 2)",
        "x = d4\nP(count(repeat(3, d4 > x)) == 2)",
        "x = d2\nP(max(x + d2, x + d2) >= 4)",
        "x = d2\nE(x * x)",
        "a, b = deal(2, 1..4)\nP(a > 2 and b > 2)",
    ],
)
def test_what_shares_a_roll_is_not_called_independent(program):
    assert explained(program).data["steps"][-1]["rule"] not in ("Independence", "Binomial")


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("x = d6; x += d4\nE(x)", "E(d6) = (1 + 2"),
        ("x = d6; x -= d2 + 1; x *= d2\nE(x)", "E(d6 - (d2 + 1)) ="),
        ("def hit(s) { r = d(s); return 2 * r }\nE(hit(4) + hit(8))", "E(d(8)) ="),
        ("x = d2; y = d(x)\nP(y + 2d6 > 9)", "in that case x = 1 1/2"),
        ("x = d2; x += d6\nP(x > 2d6)", "in that case one 2-sided die = 1 1/2"),
        ("card = 1\nP(count(k == card for k in draw(4, [0, 0, 0, 1, 1, 1])) == 1)", "where card 1 = card."),
        ("m = 2; while d6 != 6 { m += 1 }\nE(m)", "E(m) = u = 7"),
        (f"run = 5; def f() {{ {TWO_HEADS}; return n }}\nE(f())", "(run in f is 1)"),
        (f"{TWO_HEADS}; run = 0; while run < 2 {{ n += 1; run += d{{0, 1}} }}\nE(n)", "run is 1, before the pick"),
        ("x = d6; old = x; x = d4\nP(old > 2 and x > 2)", "P(old > 2) = 4/6"),
        ("x = d6; y = d6 if x > 3 else d4\nP(y == 1)", "x is 4 to 6, then y is 1"),
        ("a = d{6, 1, 5, 2, 4, 3}\nP(a > d6)", "1, 2, 3, 4 and 5 of them in turn, where the first roll is 2 to 6"),
        ("x = d6; observe x > 2\nP(x == 6)", "before anything is observed"),
        ("E(d6 + d{3, 4} + d{0, 7} + d{2, 5})", "E(d{0, 7}) ="),
        ("P(sum(draw(4, [0, 0, 0, 0, 1, 1])) == 1)", "the 2 where card = 1"),
        ("symbol p\nP(2d6 == 7)", "6/36"),
        ("symbol p; x = flip(p)\nP(x or not x)", "= p + (1 − p) = 1"),
        ("P(binomial(10, 3/10) == 3)", "≈ 0.266828"),
    ],
)
def test_the_words_say_what_is_meant(program, words):
    assert words in " ".join(str(explained(program)).split())


@pytest.mark.parametrize(
    ("program", "quantity"),
    [
        ("hp = d4; hp += d6\nP(hp > 2d6)", "P((1 + d6) > 2d6)"),
        ("x = d6; x = x * x + d2\nE(x)", "x_1 = d6; E(x_1 * x_1)"),
        ("x = d6; y = x + d2; x = 3\nE(y)", "E(d6)"),
        ("x = d4; for i in 1..2 { x += d2 }\nP(x > 5 and d6 == 1)", "P(x > 5)"),
        ("x = d4; y = x + d2; x = (x + y) * y + d2\nE(x)", "x_1 = d4; y_1 = x_1 + d2; E((x_1 + y_1) * y_1)"),
        ("x = d2; x = count(repeat(2, d4 > x)) + d2\nE(x)", "P(d4 > d2)"),
        ("x = d2; x = max(repeat(2, d4 + x)) + d2\nE(x)", "x_1 = d2; E(max(repeat(2, d4 + x_1)))"),
        ("x = d6; observe x > 2\nP(x == 6)", "P(d6 > 2)"),
        ("n = 4; x = d(n) + d2; n = 6\nE(x)", "E(d(4))"),
        ("c = flip(); y = 0; if c { y = d6 } else { y = d4 }\nP(y + 2d6 > 9)", "P(y + 2d6 > 9 given not c)"),
        ("r = d8; def f() { r = d4; return r * r + d2 }\nE(f() + r)", "r_1 = d4; E(r_1 * r_1)"),
        ("def f(n) = n d4 > 6 and d2 == 1\nP(f(2))", "P(2d4 > 6)"),
        ("def f(a) = a * d2 > 3 and d2 == 1\nP(f(d2 + 1))", "P((d2 + 1) * d2 > 3)"),
        ("def f() { r = d6; return r + f() if r == 6 else r }\nE(f())", "r = d6; E(r + 0 if r == 6 else r)"),
        ("x = d2; def f() = x + d4\nP(x * 2d6 > 9 and f() > d4)", "P(f() > d4 given x == 1)"),
        ("P(all(d4 > i for i in 1..2) and d6 == 1)", "P(all(d4 > i for i in 1..2))"),
        ("P(any(d4 > i for i in 2..3) or d6 == 1)", "P(any(d4 > i for i in 2..3))"),
        ("k = d2\nP(count(k > 4 for k in pool(5d6)) == 2)", "P(d6 > 4)"),
        ("P(d6 not in [1, 2])", "P(d6 in [1, 2])"),
        ("P(d6 not in 1..2)", "P(d6 in 1..2)"),
        ("x = d6\nP(x < d8 < d4 + 9 and d2 == 1)", "P(x < d8 < d4 + 9)"),
        ("a, b = [d4, d6]; a += b\nE(a)", "E(d4)"),
        ("bag = [1, 1, 4]\nE(sum(draw(2, bag)))", "E(draw(1, bag)[0])"),
    ],
)
def test_a_printed_quantity_means_what_its_line_says(program, quantity):
    setting, _, question = program.rpartition("\n")
    session = oddly.Session()
    session.run(setting)
    classroom.check_explanation(session, question)
    assert quantity in [step["quantity"] for step in session.evaluate(f"explain({question})").data["steps"]]


@pytest.mark.parametrize(
    "setting",
    [
        "def f() = d2; x = f() + d4; def f() = d8",
        "y = d2; def f() = y * d2; x = f() + d4; y = d8",
        "n = 2; def f() = d(n); x = f() + d4; n = 8",
    ],
)
def test_a_call_that_now_means_something_else_is_not_printed(setting):
    session = oddly.Session()
    session.run(setting)
    assert classroom.check_explanation(session, "E(x)") == "derived"
    assert "f()" not in str(session.evaluate("explain(E(x))")) + str(session.evaluate("tree(x)"))


def test_an_explanation_in_a_function_follows_later_changes_to_names():
    session = oddly.Session()
    session.run("n = 4; x = d(n) + d2; def working() = explain(E(x))")
    first_lines = [session.evaluate(f"{change}; working()").data["steps"][0] for change in ("", "n = 6")]
    assert [step["quantity"] for step in first_lines] == ["E(d(n))", "E(d(4))"]


def test_a_line_with_wrong_wording_is_never_shown():
    with mock.patch.object(Tutor, "phrase", return_value=Phrase("d6 == 1")):
        steps = explained("P(d2 == 1 and d3 == 1)").data["steps"]
    assert [(step["rule"], step["quantity"]) for step in steps] == [("Tree", "P(d2 == 1 and d3 == 1)")]


def test_a_total_that_is_dropped_is_not_taken_for_the_next_one():
    session = oddly.Session()
    session.run("def f() { n = 0; while d4 > 1 { n -= 1 }; return geometric(1/2) - 1 }")
    assert classroom.check_explanation(session, "E(f())") == "derived"
    assert "-1" not in str(session.evaluate("explain(E(f()))").data["steps"][-1]["equations"])


def test_no_question_rests_on_itself():
    with mock.patch.object(Tutor, "answer", autospec=True, side_effect=Tutor.answer) as answer:
        assert not explained("x = 2d3ro1kh\nP(x == 2)").data["steps"]
    assert answer.call_count < 10


def test_a_wrong_line_is_never_shown():
    wrong = mock.Mock(return_value=Draft("Guess", "it happens or it does not.", "1/2"))
    with mock.patch.dict(explanations.RULES, P=[wrong]):
        assert [bool(explained(f"P({die} == 1)").data["steps"]) for die in ("d2", "d3")] == [True, False]


@pytest.mark.parametrize(
    ("question", "method"),
    [("P(20d6 >= 100)", "the convolution of 20 rolls"), ("E(dreidel(players=2, coins=3, limit=inf).turns)", "states")],
)
def test_without_a_derivation_the_method_is_told_even_if_the_answer_is_remembered(question, method):
    session = oddly.Session()
    answer, explanation = session.evaluate(question), session.evaluate(f"explain({question})")
    assert not explanation.data["steps"] and explanation.data["answer"] == answer
    assert method in explanation.data["method"]


@pytest.mark.parametrize(
    "program", ["x = d4; z = x + d2\n1 < (z if flip() else 2d4) < 4", "min(d2 == 3, d{-1, 0, 2}) >= 0"]
)
def test_lines_about_chains_of_comparisons_and_about_truths_among_numbers(program):
    assert "derived" in classroom.check(program)


def test_paths_that_were_not_followed_to_an_end_are_not_said_to_have_one():
    text = str(oddly.evaluate("x = 0; for i in 1..40 { x = 3 + 0 * d2 }; explain(P(x >= 3))"))
    assert "every path" not in text and text.endswith("= 1")
