"""Trees and explanations are checked against the engine's own answers. This runs for longer than the tests do, from
`tests/`:

python -m oracle.classroom FIRST_SEED SECONDS
"""

import copy
import itertools
import re
import sys
import time
import traceback
import warnings
from collections import Counter
from fractions import Fraction
from random import Random
from unittest import mock

import sympy

import oddly
from oddly.classroom import trees, tutor
from oddly.classroom.futures import Effort
from oracle import comparing, programs

LITTLE = Effort(choice_points=300, faces=1500, deepest=12)  # which cuts more trees, and sooner
TALLY = Counter()  # of what has been checked
PRELUDE = "x = d4; y = d{1: 2, 3: 1}; z = x + d2; c = flip(1/3); bag = {1: 2, 2: 3, 4: 1}; row = shuffle(1..4)\n"


def exercise(seed):
    """This writes a question of the kinds that have rules, in which rolls are shared more often than the rules
    allow.
    """
    pick = Random(seed).choice

    def handful():
        size = pick([2, 3, 4])
        return pick(
            [
                f"pool({size}d{pick([2, 4, 6])}{pick(['', '', 'kh2', 'rr1', 'ro1'])})",
                f"repeat({size}, {number(0)})",
                f"{pick(['draw', 'deal'])}({size}, {pick(['bag', '1..6'])})",
                f"row[:{size}]",
                "pool(3d4)[:2]",
                f"[{number(0)} for i in 1..{size}]",
                f"[k % {pick([2, 'x'])} for k in draw({size}, 1..6)]",
            ]
        )

    def test():
        return f"{pick(['==', '!=', '<', '<=', '>', '>='])} {pick([1, 2, 3, 4, 'x'])}"

    def number(depth):
        if not depth:
            return pick(["d2", "d4", "d6", "x", "y", "z", "2d4", "2d4kl", "row[1]", "binomial(3, 1/3)", "d{0, 1, 1}"])
        a, b = number(depth - 1), number(pick(range(depth)))
        return pick(
            [
                f"({a} {pick('+-*')} {b})",
                f"{pick(['min', 'max'])}({a}, {b})",
                f"({a} if {event(0)} else {b})",
                a,
                f"{pick(['sum', 'min', 'max'])}({handful()})",
                f"count(k {test()} for k in {handful()})",
                f"({a} / 2)",
                f"count({handful()}, 2)",
                f"len(unique({handful()}))",
                f"len([k for k in {handful()} if k {test()}])",
                pick(
                    [
                        "adv(d4)",
                        "dis(d6)",
                        "d{0: 0.1, 3: 0.9}",
                        "(x)d2",
                        "geometric(1/2)",
                        "d4!",
                        "pig(rolls=2, sides=3)",
                        "largest_set(3d4)",
                        "2 * x",
                    ]
                ),
            ]
        )

    def event(depth):
        if not depth:
            return pick(["c", "flip()", "flip(0.3)", f"{number(0)} {test()}"])
        a, b = event(depth - 1), event(pick(range(depth)))
        return pick(
            [
                f"({a} {pick(['and', 'or'])} {b})",
                f"(not {a})",
                f"{pick([1, 2])} in {handful()}",
                f"1 < {number(1)} < 4",
                f"{pick(['any', 'all'])}(k {test()} for k in {handful()})",
                *([f"{number(depth)} {test()}"] * 3),
            ]
        )

    given = pick(["", "", "", " given x > 1", " given z > 3 or c"])
    return PRELUDE + pick([event, number])(pick([1, 2])) + given


def reused_names(seed):
    """This writes a question whose few names are reassigned, observed, redefined, and shadowed by local variables."""
    pick = Random(seed).choice

    def name():
        return pick("xyk")

    def atom(calls):
        plain = [name(), name(), name(), "n", "d2", "d3", "d4", "d(n)", "n d2", "d{0, 3}"]
        return pick(plain + [f"f({pick([2, 3, 'n', name()])})", "g", "h(d3)", f"h({name()})"] * calls)

    def number(calls=True):
        a, b, item = atom(calls), atom(calls), name()
        return pick(
            [
                a,
                a,
                f"{a} {pick('+-*')} {b}",
                f"{a} + {b}",
                f"{pick(['min', 'max'])}({a}, {b})",
                f"({a} if {test(calls)} else {b})",
                f"sum({item} * {a} for {item} in 1..2)",
                f"count({item} > {pick([1, 2, 'n'])} for {item} in {pick(['pool(3d4)', 'draw(3, deck)'])})",
                f"sum({a} for {item}, j in [[1, 2], [2, 3]] if j > {pick([1, 2])})",
            ]
        )

    def test(calls=True):
        return f"{atom(calls)} {pick(['==', '!=', '<', '>', '>='])} {pick([1, 2, 3, atom(calls)])}"

    def event(depth=1):
        item, word = name(), pick(["any", "all"])
        if depth and pick([True, False]):
            return pick([f"({event(0)} {pick(['and', 'or'])} {event(depth - 1)})", f"not ({event(0)})"])
        return pick(
            [
                test(),
                f"{number()} > {pick([2, 3, '2d3'])}",
                f"{number()} >= {pick([2, 4, '6d2 - 5'])}",
                f"{word}({atom(True)} > {item} for {item} in 1..2)",
                f"{word}(d4 > {item} + j for {item} in 0..1 for j in 1..2 if j > {item})",
                f"{word}({item} > 1 and {item} < 4 for {item} in {pick(['pool(3d4)', 'deal(3, deck)'])})",
                f"1 < {atom(True)} <= {pick([3, atom(True)])}",
                f"{atom(True)} not in {pick(['[1, 3]', '2..3'])}",
            ]
        )

    def function():
        local = pick("ykr")
        return pick(
            [
                f"def f(x) = {pick(['d(abs(x) + 2)', 'x * d2', 'x + y', 'flip(1/3) + n'])}",
                f"def f(n) {{ {local} = d3; return {local} * {pick([local, 'n', 'x', 'd2'])} }}",
                f"def f(x) {{ {local} = d4; {local} += x; if {local} > 3 {{ return d2 }}; return {local} }}",
                f"def f(x) {{ {local} = d3; return {local} + f(x) if {local} == 3 else {local} }}",
                f"def f(x) {{ {local} = 0; while {local} < 2 {{ {local} += d{{0, 1}}; x += 1 }}; return x }}",
            ]
        )

    def statement():
        a, b = pick(list(itertools.permutations("xyk", 2)))
        return pick(
            [
                f"{a} = {number()}",
                f"{a} = {number()}",
                f"{a} {pick('+-*')}= {number()}",
                f"{a} += d3",
                f"{a} = {b}",
                f"{a} = {pick([1, 2])}",
                f"{a}, {b} = {pick([f'{b}, {a}', 'deal(2, deck)', f'd2, {a} + 1'])}",
                f"if {test()} {{ {a} = {number()} }}",
                f"for {pick(['i', b])} in {pick(['1..2', '[1, 3]'])} {{ {a} += d2 }}",
                f"row = [{a}, d2]; row[1] += d3; {b} = row[1]",
                f"observe {a} {pick(['>', '!='])} 1",
                pick(["n = 2", "n += 1", "deck = [1, 2, 2, 5]"]),
                pick([function(), f"def g = {number(False)}"]),
            ]
        )

    setting = [
        "n = 3; deck = 1..5; x = d4; y = d{1: 2, 3: 1}; k = d(x + 1)",
        function(),
        f"def g = {number(False)}",
        f"def h(x: Dice) = {pick(['max(x, x)', 'x + x', 'x * d2'])}",
        *(statement() for _ in range(pick([1, 2, 3, 4]))),
    ]
    given = pick(["", "", "", "", f" given {name()} > 1"])
    return "\n".join([*setting, pick([event, event, number])() + given])


def leaves(node, weight=Fraction(1)):
    if not node.get("branches"):
        yield node, weight
    else:
        assert len(node["branches"]) > 1 or "outcome" not in node["branches"][0]["then"]
        assert sum(branch["chance"] for branch in node["branches"]) == 1
        assert all(Fraction(x["written"]) == x["chance"] for x in node["branches"] if type(x["chance"]) is Fraction)
        for branch in node["branches"]:
            yield from leaves(branch["then"], weight * branch["chance"])


def check_tree(session, subject, law, depth):
    """The leaves of a tree must add up to the distribution, or to within what is cut."""
    at_leaves, lost = Counter(), Counter()
    for node, weight in leaves(session.evaluate(f"tree(({subject}), depth={depth})").data):
        if "outcome" in node:
            at_leaves[node["outcome"]] += weight
        else:
            [why] = node.keys() - {"branches"}
            assert node[why] == weight
            lost[why] += weight
    if not lost["cut"]:
        assert {outcome: weight / at_leaves.total() for outcome, weight in at_leaves.items()} == dict(law.head(10**6))
    for outcome, weight in at_leaves.items():
        assert weight <= law[outcome] * (1 - lost["discarded"])
        assert law[outcome] * at_leaves.total() <= weight + lost["cut"]
    return "cut" if lost["cut"] else "whole"


def check_labels(session, subject):
    """Labels that name the program's variables, or the first roll, are run and must have the chance of their path."""
    names = session.names()

    def follow(node, tests, weight):
        for branch in node.get("branches", ()):
            roll, chance = branch["roll"], weight * branch["chance"]
            is_variable = roll in names and names[roll].kind in ("roll", "value")
            is_expression = not tests and re.match(r"\d*d[\d({]|\w+\(", roll)
            faces = re.fullmatch(r"(not )?((?:-?\d+|, | or | to )+)", branch["label"])
            if faces and (is_variable or is_expression):
                listed = re.sub(", | or ", ", ", faces[2]).replace(" to ", "..")
                runs = (f"({run})" if ".." in run else f"[{run}]" for run in listed.split(", "))
                test = f"{roll} {faces[1] or ''}in {' + '.join(runs)}"
                assert session.evaluate(f"P({' and '.join([*tests, test])})") == chance, (tests, test)
                TALLY["labels run"] += 1
                if is_variable:
                    follow(branch["then"], [*tests, test], chance)

    follow(session.evaluate(f"tree(({subject}), depth=2)").data, [], 1)


def arithmetic(working, unknowns):
    """A line is worked out by Python, so that the check which Oddly makes of its own lines is checked too."""
    exact = re.sub(r"\b\d+(\.\d+)?", r"Rational('\g<0>')", re.sub(r"(\d+)\.\.(\d+)", r"span(\1, \2)", working))
    functions = {
        "comb": sympy.binomial,
        "perm": sympy.ff,
        "span": lambda first, last: map(sympy.Integer, range(first, last + 1)),
        **{name: getattr(sympy, name) for name in ("Rational", "exp", "factorial", "sqrt")},
        **{name: sympy.sympify(value) for name, value in unknowns.items()},
    }
    return eval(exact.replace("^", "**"), functions)


def are_equal(a, b):
    return a == b or sympy.simplify(sympy.sympify(a) - sympy.sympify(b)) == 0


def check_explanation(session, question):
    """No rule proposes a wrong line, each line is true when its text is run, and the last is the answer."""
    is_right, refuted = tutor.is_right, []
    with mock.patch.object(tutor, "is_right", lambda step: is_right(step) or refuted.append(step)):
        explanation = session.evaluate(f"explain({question})")
    steps, answer = explanation.data["steps"], session.evaluate(question)
    assert not refuted and explanation.data["answer"] == answer
    assert steps[-1]["value"] == answer if steps else explanation.data["method"]
    for step in steps:
        unknowns = {equation["unknown"]: equation["value"] for equation in step["equations"]}
        known = "".join(f"{unknown} = {value}; " for unknown, value in unknowns.items())
        symbols = {str(x): x for x in sympy.sympify(answer).free_symbols}
        for line in (*step["equations"], *[step] * (not step["is_near"])):
            assert are_equal(arithmetic(line["working"], symbols | unknowns), line["value"]), step
            assert are_equal(copy.copy(session).evaluate(known + line["working"]), line["value"]), step
        assert not step["is_near"] or abs(unknowns[step["working"]] - step["value"]) < Fraction(1, 10**12)
        for side in filter(None, (step["quantity"], step["formula"], step["written"])):
            assert are_equal(copy.copy(session).evaluate(side), step["value"]), (side, step)
        assert "\0" not in step["reason"]
        TALLY["lines run"] += 1 + len(step["equations"])
    if isinstance(answer, int | Fraction) and not (steps and steps[-1]["is_near"]):
        *_, sign, last = str(explanation).partition("\n(")[0].replace("−", "-").replace("≈", "≈ ").split()
        assert Fraction(last) == answer if sign == "=" else abs(Fraction(last) - answer) <= abs(answer) / 10**5
    return "derived" if steps else "not derived"


def check(text, *, labels_run=False):
    """This checks a program whose last line is an expression. The result says what came of each check."""
    subject = text.rpartition("\n")[2]
    session = oddly.Session()
    with (
        warnings.catch_warnings(action="ignore"),
        mock.patch.object(trees, "EFFORT", LITTLE),
        mock.patch.object(tutor, "EFFORT", LITTLE),
    ):
        try:
            with comparing.Meter(comparing.MOST_WORK // 4).running():
                law = session.evaluate(text)
                [likeliest] = law.head(1) if isinstance(law, oddly.Distribution) else [None]
        except oddly.OddlyError:
            return ["refused"]
        if likeliest is None:
            return ["certain"]
        outcomes = [check_tree(session, subject, law, depth) for depth in ("none", 2)]
        if labels_run and "observe" not in text:  # branches have the chances from before anything is observed
            check_labels(session, subject)
        if type(likeliest) is bool:
            questions = [f"P({subject})"]
        else:
            questions = [f"E({subject})", f"P(({subject}) >= {likeliest})"] * isinstance(likeliest, int | Fraction)
            questions += [f"{'sd' if len(text) % 3 == 0 else 'variance'}({subject})"] * (
                bool(questions) and len(text) % 2 == 0
            )
        for question in questions:
            try:
                session.evaluate(question)
            except oddly.OddlyError:
                continue
            outcomes.append(check_explanation(session, question))
    return outcomes


def hunt(first, seconds):
    verdicts, end = Counter(), time.monotonic() + seconds
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(first)):
        texts = [(programs.program(family, seed), False) for family in programs.FAMILIES]
        seeds = range(len(texts) * seed, len(texts) * (seed + 1))
        texts += [(write(n), True) for write in (exercise, reused_names) for n in seeds]
        for text, labels_run in texts:
            TALLY["programs"] += 1
            try:
                verdicts.update(check(text, labels_run=labels_run))
            except Exception:
                print(f"{seed}: {text[-600:]}\n{traceback.format_exc(-2)[-700:]}", flush=True)
                verdicts["FAULTS"] += 1
    print(dict(verdicts + TALLY))
    return verdicts["FAULTS"]


if __name__ == "__main__":
    sys.exit(bool(hunt(int(sys.argv[1]), float(sys.argv[2]))))
