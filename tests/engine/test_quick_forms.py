"""A quick form gives what its operation's row would, and a range settles a guard only as running it would."""

from fractions import Fraction
from itertools import product

import pytest

from oddly.analysis.ranges import ANY, WHOLE, lists, range_of
from oddly.base import OddlyError
from oddly.engine.quick_forms import CHANGES, IN_BOUNDS, LOOKS, NAMES, QUICK, SURE, TESTS, settled
from oddly.values.buffers import frozen, thawed
from oddly.values.operations import OPERATIONS
from oddly.values.value import FALSE, TRUE, TRUTHS, Map, Set

ATOMS = [0, 1, 2, -1, -3, Fraction(1, 2), TRUE, FALSE, "a", None]
LISTS = [(), (1,), (2, 1, 2), (1, TRUE), (TRUE, FALSE), ((1, 2),), ((TRUE,),), (((1,),),)]
PAIRS = [(), ((2, "a"), (1, "b"), (2, "c")), ((TRUE, 1), (0, 2))]
VALUES = [*ATOMS, *LISTS, Map(), Map([("a", 1), (1, 2)]), Map([(TRUE, 0), ((1, 2), 3)]), Set(()), Set((TRUE, (1, 2)))]
COUNTS = {"with item": 3, "slice": 4}


def by_row(name, operands):
    try:
        return OPERATIONS[name].run(*operands)
    except OddlyError:
        return OddlyError


def tried(name, count, form, body, own=None):
    """This yields all the operands that pass the guards, with what `body` gives. The one at `own` is a buffer."""
    pools = [VALUES if count < 4 else [1, -1, None, (2, 1, 2)] if count == 4 else [1, (2, 1, 2)]] * count
    pools[0] = PAIRS if name.endswith("by key") else pools[0]
    names, table = [f"v{place}" for place in range(count)], dict(NAMES)
    guards = " and ".join(x for x in ("True", *form.guards) if x not in (SURE, IN_BOUNDS)).format(*names)
    guards = guards.replace(f"(v{own}) is tuple", f"(v{own}) is list")
    exec(f"def run({', '.join(names)}):\n if {guards}: {body.format(*names)}", table)
    for operands in product(*pools):
        if SURE not in form.guards or by_row(name, operands) is not OddlyError:
            try:
                answers = table["run"](*[thawed(x) if n == own else x for n, x in enumerate(operands)])
            except IndexError:
                assert IN_BOUNDS in form.guards and by_row(name, operands) is OddlyError
            else:
                yield from ((operands, answer) for answer in answers or ())


@pytest.mark.parametrize(("name", "count"), QUICK)
def test_a_form_agrees_with_its_row(name, count):
    for form in QUICK[name, count]:
        answers = [x for own in {None, LOOKS.get(name)} for x in tried(name, count, form, f"return [{form.code}]", own)]
        for operands, answer in answers:
            assert repr(TRUTHS[bool(answer)] if name in TESTS else answer) == repr(by_row(name, operands)), operands
        assert answers


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_in_place_agrees_with_its_row(name):
    for form in CHANGES[name]:
        answers = list(tried(name, COUNTS.get(name, 2), form, form.code + "; return [{0}]", 0))
        for operands, buffer in answers:
            assert repr(frozen(buffer)) == repr(by_row(name, operands)), operands
        assert answers


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_guard_that_a_range_settles_would_have_gone_that_way(value):
    for guard, verdict in settled("x", range_of(value)).items():
        is_reached = guard.startswith(("type", "(type")) or type(value) is (int if guard[0] in "0-" else tuple)
        assert not is_reached or eval(guard, NAMES | {"x": value, "Fraction": Fraction}) == verdict, guard


def test_ranges_settle_only_what_they_know():
    assert settled("x", ANY) == {"type(x) is dict": False} and settled("x", lists(WHOLE))["is_flat(x)"]
