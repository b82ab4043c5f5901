"""Checking trees and explanations against the engine's own answers. From `tests/`, for longer than the tests do:

python -m oracle.classroom FIRST_SEED SECONDS
"""

import itertools
import math
import re
import sys
import time
import traceback
import warnings
from collections import Counter
from fractions import Fraction
from random import Random
from unittest import mock

import oddly
from oddly.classroom import trees, tutor
from oddly.classroom.futures import Effort
from oracle import comparing, programs

LITTLE = Effort(moments=300, faces=1500, deepest=12)  # which cuts more trees, and sooner
PRELUDE = "x = d4; y = d{1: 2, 3: 1}; z = x + d2; c = flip(1/3); bag = {1: 2, 2: 3, 4: 1}; row = shuffle(1..4)\n"


def exercise(seed):
    """A question of the kinds that have rules, in which rolls are shared more often than the rules allow."""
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
                    ["adv(d4)", "(x)d2", "geometric(1/2)", "d4!", "pig(rolls=2, sides=3)", "largest_set(3d4)", "2 * x"]
                ),
            ]
        )

    def event(depth):
        if not depth:
            return pick(["c", "flip()", f"{number(0)} {test()}"])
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


def leaves(node, weight=Fraction(1)):
    if not node.get("branches"):
        yield node, weight
    else:
        assert len(node["branches"]) > 1 or "outcome" not in node["branches"][0]["then"]
        assert sum(branch["chance"] for branch in node["branches"]) == 1
        for branch in node["branches"]:
            yield from leaves(branch["then"], weight * branch["chance"])


def check_tree(session, subject, law, depth):
    """Its leaves add up to the distribution, or to within what is cut."""
    found, lost = Counter(), Counter()
    for node, weight in leaves(session.evaluate(f"tree(({subject}), depth={depth})").data):
        if "outcome" in node:
            found[node["outcome"]] += weight
        else:
            [why] = node.keys() - {"branches"}
            assert node[why] == weight
            lost[why] += weight
    if not lost["cut"]:
        assert {outcome: weight / found.total() for outcome, weight in found.items()} == dict(law.head(10**6))
    for outcome, weight in found.items():
        assert weight <= law[outcome] * (1 - lost["discarded"])
        assert law[outcome] * found.total() <= weight + lost["cut"]
    return "cut" if lost["cut"] else "whole"


def arithmetic(working, unknowns):
    """By Python, so that the check which Oddly makes of its own lines is checked too."""
    exact = re.sub(r"\b\d+", r"Fraction(\g<0>)", working).replace("^", "**")
    whole = {f.__name__: lambda n, k, f=f: Fraction(f(int(n), int(k))) for f in (math.comb, math.perm)}
    return eval(exact, {"Fraction": Fraction, **whole, **unknowns})


def check_explanation(session, question, *, lines_run=False):
    """No rule proposes a wrong line, and the last is the answer. If the `lines_run`, each is asked as it is written."""
    is_right, refuted = tutor.is_right, []
    with mock.patch.object(tutor, "is_right", lambda step: is_right(step) or refuted.append(step)):
        explanation = session.evaluate(f"explain({question})")
    steps, answer = explanation.data["steps"], session.evaluate(question)
    assert not refuted and explanation.data["answer"] == answer
    assert steps[-1]["value"] == answer if steps else explanation.data["method"]
    for step in steps:
        unknowns = {equation["unknown"]: equation["value"] for equation in step["equations"]}
        assert all(arithmetic(line["working"], unknowns) == line["value"] for line in (*step["equations"], step))
        if lines_run and not re.search(r"\b(k|card|die)\b", step["quantity"]):
            assert session.evaluate(step["quantity"]) == step["value"], step
    shown = " ".join(str(explanation).split())
    assert re.search(rf"= {answer}( [≈=] [-+\d.e]+)?$", shown) or "(Long fractions" in shown
    return "derived" if steps else "not derived"


def check(text, *, lines_run=False):
    """Of a program whose last line is an expression. It gives what came of each check."""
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
        found = [check_tree(session, subject, law, depth) for depth in ("none", 2)]
        if type(likeliest) is bool:
            questions = [f"P({subject})"]
        else:
            questions = [f"E({subject})", f"P(({subject}) >= {likeliest})"] * isinstance(likeliest, int | Fraction)
        for question in questions:
            try:
                session.evaluate(question)
            except oddly.OddlyError:
                continue
            found.append(check_explanation(session, question, lines_run=lines_run))
    return found


def hunt(first, seconds):
    verdicts, end = Counter(), time.monotonic() + seconds
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(first)):
        texts = [(programs.program(family, seed), False) for family in programs.FAMILIES]
        for text, lines_run in texts + [(exercise(len(texts) * seed + n), True) for n in range(len(texts))]:
            try:
                verdicts.update(check(text, lines_run=lines_run))
            except Exception:
                print(f"{seed}: {text[-600:]}\n{traceback.format_exc(-2)[-700:]}", flush=True)
                verdicts["FAULTS"] += 1
    print(dict(verdicts))
    return verdicts["FAULTS"]


if __name__ == "__main__":
    sys.exit(bool(hunt(int(sys.argv[1]), float(sys.argv[2]))))
