"""A quick form gives what its operation's row would, and a range settles a guard only as running it would."""

from fractions import Fraction
from itertools import product

import pytest

from oddly.analysis.ranges import ANY, WHOLE, lists, range_of
from oddly.engine.quick_forms import NAMES, QUICK, TESTS, settled
from oddly.values.operations import OPERATIONS
from oddly.values.value import FALSE, TRUE, TRUTHS, Map

ATOMS = [0, 1, 2, -1, -3, Fraction(1, 2), TRUE, FALSE, "a", None]
LISTS = [(), (1,), (2, 1, 2), (1, TRUE), (TRUE, FALSE), ((1, 2),), ((TRUE,),), (((1,),),)]
PAIRS = [(), ((2, "a"), (1, "b"), (2, "c")), ((TRUE, 1), (0, 2))]
VALUES = [*ATOMS, *LISTS, Map([("a", 1), (1, 2)])]


@pytest.mark.parametrize(("name", "count"), QUICK)
def test_a_form_agrees_with_its_row(name, count):
    pools = [VALUES if count < 4 else [1, None, (2, 1, 2)]] * count
    pools[0] = PAIRS if name == "sorted by key" else pools[0]
    names = [f"v{place}" for place in range(count)]
    for form in QUICK[name, count]:
        code = f"[{form.code}] if {' and '.join(form.guards)} else []".format(*names)
        quick = eval(f"lambda {', '.join(names)}: {code}", dict(NAMES))
        answers = [(operands, answer) for operands in product(*pools) for answer in quick(*operands)]
        for operands, answer in answers:
            assert repr(TRUTHS[answer] if name in TESTS else answer) == repr(OPERATIONS[name].run(*operands)), operands
        assert answers


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_guard_that_a_range_settles_would_have_gone_that_way(value):
    for guard, verdict in (verdicts := settled("x", range_of(value))).items():
        is_reached = guard.startswith(("type", "(type")) or type(value) is (int if guard[0] == "0" else tuple)
        assert not is_reached or eval(guard, NAMES | {"x": value, "Fraction": Fraction}) == verdict, guard
    assert verdicts


def test_ranges_settle_only_what_they_know():
    assert not settled("x", ANY) and settled("x", lists(WHOLE))["is_flat(x)"]
