"""Shapes allow every outcome that the naive evaluator finds. Slips rest on that, and so does `get`'s default."""

import pytest

import oddly
from oddly.analysis.overlap import may_equal
from oddly.analysis.ranges import ANY, FALLING, WHOLE, lists, range_of
from oddly.analysis.survey import range_of_result
from oddly.base.errors import Source
from oddly.lower.experiments import graph_of
from oddly.lower.units import lower_expression
from oddly.results.conversion import from_python
from oddly.syntax.parser import parse
from oracle import naive, programs
from oracle.checks import allowing_slips
from oracle.plain import Failed


def shape_of_result(text):
    setup, _, result = text.rpartition("\n")
    session = oddly.Session(limits=oddly.Limits(states=10**5))
    session.run(setup)
    expr = lower_expression(parse(Source(result))[0].value, session._names, {}).expression
    return range_of_result(graph_of(expr, session._names.model), {})


@pytest.fixture
def slips_allowed():
    with allowing_slips():
        yield


def is_informative(text):
    """After checking it against the outcomes."""
    try:
        outcomes, shape = naive.distribution(text, 200)[0], shape_of_result(text)
    except (Failed, oddly.OddlyError):
        return False
    for outcome in outcomes:
        assert may_equal(shape, range_of(from_python(outcome))), f"{outcome} is not {shape}\n{text}"
    return bool(outcomes) and shape.kinds != ANY.kinds


@pytest.mark.usefixtures("slips_allowed")
@pytest.mark.parametrize("family", programs.FAMILIES)
def test_shapes_allow_every_outcome(family):
    assert sum(is_informative(programs.program(family, seed)) for seed in range(20)) >= 5


@pytest.mark.parametrize(
    ("text", "impossible"),
    [
        ("coin", "heads"),
        ("d6 - 2 * d4", 0.5),
        ("pool(3d6)", (1, 2, 3)),
        ("pool(3d6)", (6, 6)),
        ("{a: coin, b: d6}.a", 1),
        ("x = [0]\nfor i in 1..d9 { x = [x] }\nx", ()),
    ],
)
def test_shapes_rule_something_out(text, impossible):
    assert not may_equal(shape_of_result(text), range_of(from_python(impossible)))


def test_a_query_reads_the_top_level_as_it_was():
    shape = shape_of_result("x = coin; y = x\nx = d6; z = [median(x), d2]\n[y, z[0]]")
    assert may_equal(shape, range_of(("H", 3)))


def test_a_sorted_list_allows_only_its_order():
    falling = lists(WHOLE, 2, 2, FALLING)
    assert [may_equal(falling, range_of(xs)) for xs in [(2, 1), (1, 1), (1, 2)]] == [True, True, False]
