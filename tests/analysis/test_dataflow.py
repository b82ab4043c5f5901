"""The solver gives what a plain search of all paths gives, and each analysis finds what it claims on small programs."""

import math

import pytest

import oddly
from oddly.analysis.dataflow import Dataflow
from oddly.analysis.demands import caps_of, linear_variables
from oddly.analysis.interpreter import ranges_of
from oddly.analysis.invariance import floor_of_shift, is_only_scaled
from oddly.analysis.rolled import rolled_variables
from oddly.base.errors import Source
from oddly.ir.graph import Return
from oddly.ir.loops import loops_of
from oddly.lower.units import lower_expression
from oddly.syntax.parser import parse
from oracle import programs
from oracle.checks import allowing_slips


def graph_of(body):
    session = oddly.Session()
    session.run(f"def f() {{ {body} }}")
    return lower_expression(parse(Source("f()"))[0].value, session._names, {}).expression.function.graph


class Passed(Dataflow):
    """A fact has every place that some path has passed through."""

    def transfer(self, place, passed):
        return [(target, passed | {place}) for target in self.graph.code[place].targets]

    def join(self, a, b):
        return a | b


def graphs_in(text):
    session, (setup, _, _) = oddly.Session(limits=oddly.Limits(states=10**4)), text.rpartition("\n")
    try:
        with allowing_slips():
            session.run(setup)
    except oddly.OddlyError:
        return []
    names = session._names
    functions = [lower_expression(parse(Source(name))[0].value, names, {}).expression for name in names.definitions]
    return [*(x.function.graph for x in functions), *(fragment.graph for _, fragment in names.model.latest_first())]


@pytest.mark.parametrize("narrows", [False, True])
def test_the_solver_follows_every_path(narrows):
    graphs = [x for family in programs.FAMILIES for seed in range(6) for x in graphs_in(programs.program(family, seed))]
    assert sum(len(loops_of(graph)) > 1 for graph in graphs) >= 10
    for graph in graphs:
        analysis = Passed(graph)
        analysis.narrows = narrows
        after = {place: graph.reachable(graph.code[place].targets) for place in graph.places}
        expected = {place: {earlier for earlier in after if place in after[earlier]} for place in graph.places}
        assert analysis.solve({graph.start: frozenset()}) == expected


def test_deep_loops_take_few_rounds_without_narrowing():
    graph, steps = graph_of("n = 0; " + "while flip() { n += 1; " * 16 + "}" * 16 + "; return n"), []

    class Counted(Passed):
        def transfer(self, place, passed):
            steps.append(place)
            return super().transfer(place, passed)

    Counted(graph).solve({graph.start: frozenset()})
    assert len(steps) < len(graph.code) ** 2


@pytest.mark.parametrize(
    ("body", "low", "high"),
    [
        ("n = 0; while n < 10 { n += d6 }; return n", 10, 15),
        ("n = 0; while flip() { n = min(n + 2, 7) }; return n", 0, 7),
        ("n = 0; while flip() { n -= 1 }; return n", -math.inf, 0),
        ("for i in 1..4 { for j in 1..i { if flip() { return i * j } } }; return 1", 1, 16),
        ("for face, n in tally(3d6) { return face }; return 1", 1, 6),
        ("return len(pool(4d6)[1:] + [0])", 4, 4),
    ],
)
def test_ranges_are_tight(body, low, high):
    result = ranges_of(graph_of(body)).result
    assert (result.low, result.high) == (low, high)


@pytest.mark.parametrize(("index", "safe"), [("d3 - 1", True), ("d3", False), ("-d3", True), ("d3 / 2", False)])
def test_an_index_is_safe_only_inside_its_list(index, safe):
    ranges = ranges_of(graph_of(f"xs = [d6, d6, d6]; return xs[{index}]"))
    assert all(map(ranges.is_safe, ranges.before)) == safe


def test_a_variable_is_rolled_if_a_later_branch_decides_how_often_it_changes():
    graph = graph_of("n = 0; k = 0; x = 0; while true { n += 1; if x > 3 { break }; x = d6 }; return n + k")
    [rolled] = [names for place, names in rolled_variables(graph).items() if type(graph.code[place]) is Return]
    assert rolled & {"n", "k", "x"} == {"n", "x"}


def test_a_variable_is_linear_unless_it_is_tested_or_squared():
    body = "a = 0; b = 0; c = 0; for i in 1..3 { a = 2 * a + d6; b += d6; c += d6 }; return a + c * c if b > 9 else 0"
    assert linear_variables(graph_of(body)) & {"a", "b", "c"} == {"a"}


@pytest.mark.parametrize(
    ("question", "cap"),
    [("max(xs) >= 3", 3), ("reversed(xs)[0] > 3", 4), ("len(xs)", -math.inf), ("len(unique(xs))", math.inf)],
)
def test_a_number_matters_only_as_far_as_it_is_compared(question, cap):
    assert caps_of(graph_of(f"xs = [0, 0]; for i in 1..9 {{ xs[d2 - 1] += 1 }}; return {question}"), 1)["xs"] == cap


@pytest.mark.parametrize(
    ("question", "floor"),
    [
        ("a - b", -math.inf),
        ("max(a, b) - min(b, a)", -math.inf),
        ("index([a, b], b)", -math.inf),
        ("a + b", None),
        ("a > 3", 4),
        ("a - d6! > 3", None),
    ],
)
def test_a_shift_is_noticed_by_anything_but_differences_and_tests_long_past(question, floor):
    graph = graph_of(f"a = 0; b = 0; while flip() {{ a += d6; b += d6 }}; return {question}")
    assert floor_of_shift(graph, ["a", "b"], list(loops_of(graph))) == floor


@pytest.mark.parametrize(
    ("update", "scaled"),
    [
        ("m *= d3", True),
        ("bet = m / 5; m += bet if flip() else -bet", True),
        ("if flip() { m = 0 }", True),
        ("m += 1", False),
        ("m *= m", False),
        ("if flip() { m = 2 }", False),
        ("if m > 9 { m /= 2 }", False),
    ],
)
def test_a_loop_only_scales_what_it_neither_adds_to_nor_tests(update, scaled):
    [loop] = loops_of(graph_of(f"m = d2; for i in 1..9 {{ {update} }}; return m")).values()
    assert is_only_scaled(loop, "m") == scaled
