"""What each pass makes of a small program, and that the answer is the oracle's with the pass on and off."""

from dataclasses import replace

import pytest

import oddly
from oddly.api.inspection import Listing
from oddly.base.errors import Source, Span
from oddly.base.thresholds import THRESHOLDS
from oddly.ir.checker import faults
from oddly.ir.core import Op, Roll, is_op
from oddly.ir.graph import Assign, Branch, Graph, Resume, Return, RunningTotal
from oddly.ir.nodes import Const, Var
from oddly.optimise.passes.pipeline import PASSES
from oracle import comparing

# For each pass: a program, and lines of its listing that are there only if the pass is on.
EXAMPLES = {
    "sets": ("len({d3, d3} | {1})", "return len(unique(unique("),
    "dealing": (
        "xs = shuffle(1..3); ys = []; for _ in 1..2 { ys += [xs[0]]; xs = xs[1:] }\nys",
        "^ys = ^ys + slice(^xs, none, ",
    ),
    "fusion": ("count(d3 > i for i in 1..3 if i != 2)", "return sum(counted(dice(1, 3) > i#1) if (i#1 != 2) else 0"),
    "named tallies": (
        "rows = tally(3d3); t = 0; for x, n in rows { t = 2 * t + n }\nt",
        "first row of tally(pooled(rows#1))",
    ),
    "gathering": ("t = 0; for x in pool(3d3) { if x > 1 { t += x } }\nt", "^t = ^t + sum(let x#2 = #3 in"),
    "equalities": ("a = d3; b = d3\na == b == 2", "(#1 == 2) else"),
    "faces": ("max(row[1] for row in tally(4d3))", "#1 = slice(sorted(#1), -1, none, none)"),
    "tail calls": ("def f(n, t) = t if n == 0 else f(n - 1, t + d2)\nf(3, 0)", "n = #1\n  5  head -> 0"),
    "inlining": ("best(d3 == choose([1, 2]))", "#2 = decide listed([1, 2])\n  2  return #1 == #2"),
    "returns": ("def f() { x = 0; for i in 1..3 { x += d2 }; return [x % 2, x] }\nf()", "return [#3, x]"),
    "cards": ("a = shuffle(1..4)\nall(a[i] != i + 1 for i in 0..3)", "#1 = truth(item(^a, i#4) != (i#4 + 1))"),
    "totals": ("x = 0; t = 0; while t < 4 { t += 1; x += d2 }\nx", "; ^t is a clock, ^x is a running total"),
    "deferral": ("a = d4; b = d4; c = a + b\nmax(a, c)", "^a = dice(1, 4)\n  1  ^b = dice(1, 4)  ; deferrable"),
}


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_changes_the_graph_and_can_be_switched_off(name, monkeypatch):
    program, lines = EXAMPLES[name]
    assert lines in Listing().evaluate(program)
    monkeypatch.setattr(THRESHOLDS, "passes_off", frozenset([name]))
    assert lines not in Listing().evaluate(program)


@pytest.mark.parametrize("off", PASSES)
@pytest.mark.parametrize("name", [name for name in PASSES if name != "sets"])  # sets are checked against CPython
def test_a_pass_changes_no_answer(name, off, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "passes_off", frozenset([off]))
    result = comparing.check(EXAMPLES[name][0])["usual"].result
    assert result == ("refused" if name == off == "inlining" else "exact")


def test_a_default_goes_through_the_passes_when_its_function_is_a_value():
    program = "def f(n = len(tally(40d6))) = n\ng = f\nP(g() == 1)"
    assert oddly.Session(limits=oddly.Limits(states=10**4)).evaluate(program) * 6**39 == 1


def test_a_query_over_the_rows_of_a_tally_may_read_an_earlier_roll():
    program = "def f() { x = d2; return sum(P(d2 > x) for face, n in tally(d2)) }\nE(f())"
    assert oddly.evaluate(program) * 4 == 1


HERE = Span(Source(""), 0, 0)
ONE, X = Const(HERE, 1), Var(HERE, "x")
PLAIN = Graph([Assign(HERE, ONE, (1,), "x"), Return(HERE, X, ())])


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"start": 2}, "leads out of the graph"),
        ({"start": 1}, "`x` is read before it is set"),
        ({"code": [Branch(HERE, ONE, (1,)), PLAIN.code[1]]}, "wrong number of targets"),
        ({"code": [Branch(HERE, ONE, (0, 1)), PLAIN.code[1]]}, "an edge goes back"),
        ({"code": [Resume(HERE, ONE, (1,)), PLAIN.code[1]]}, "resumes no tally"),
        ({"code": [Return(HERE, Op(HERE, "+", (ONE,)), ())]}, "no operation `+` takes 1"),
        ({"code": [Return(HERE, Roll(HERE, ONE, ONE, False, (), ()), ())]}, "an effect that it did not have"),
        ({"totals": {0: {"x": RunningTotal([], 0)}}}, "not those of a loop"),
        ({"deferrable": frozenset("y")}, "`y` is marked, but never set"),
    ],
)
def test_the_checker_finds(changes, fault):
    assert not faults(PLAIN, PLAIN)
    [found] = faults(replace(PLAIN, **changes), PLAIN)
    assert fault in found


def test_the_checker_runs_in_every_test(monkeypatch):
    monkeypatch.setattr("oddly.optimise.passes.fusion.fused", lambda expr: X if isinstance(expr, Roll) else None)
    with pytest.raises(AssertionError, match=r"after fusion: .*`x` is read before it is set"):
        oddly.evaluate("d6")


def test_a_pass_may_not_compute_with_a_symbol(monkeypatch):
    def fold(expr):
        return Const(expr.span, expr.operation.run(*[x.value for x in expr.parts])) if is_op(expr, "max") else None

    monkeypatch.setattr("oddly.optimise.passes.fusion.fused", fold)
    with pytest.raises(AssertionError, match="a pass asked about a symbol"):
        oddly.evaluate("symbol n in 1..inf; E(max(n, 3) + d2)")


def test_show_ir_works_out_no_result(command):
    status, out, _ = command("--show-ir", "n = 10^9; E(sum([d6 for i in 1..n]) % 7)")
    assert status == 0 and "for i#1 in range(1, 1000000000)])" in out and "after fusion\n" in out


def test_show_ir_prints_every_form(command):
    program = """
        def f(x: Dice, g = abs) { for face, n in tally(x) { if n > 1 { return g(face) } }; observe x > 1; return 0 }
        h = f; a = draw(2, 1..5); known = E(d6)
        [h(d2), f(3d6ro1!kh2), repeat(2, d{"\x1b": 1}), played(oppose([1, 2])), a given 1 < a[0] < 4]
    """
    status, out, _ = command("--show-ir", program)
    assert status == 0 and "\x1b" not in out
    for words in ("first row of", "reject", "roll(x)", "callvalue(", "opponent decides", " given ", "ro== 1, !, kh 2"):
        assert words in out
