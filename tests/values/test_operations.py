"""Passes trust what the table of operations says of each row, so each claim is tried on values of the kinds taken."""

import itertools
import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import oddly
from oddly.analysis.overlap import may_equal
from oddly.analysis.ranges import ANY, range_of, union, widened
from oddly.analysis.transfer import effect_of, exact_effect_of
from oddly.values import operations
from oddly.values.comparisons import in_order
from oddly.values.operations import (
    ASSOCIATES,
    COMMUTES,
    MATCHES,
    MOVES,
    OPERATIONS,
    ORDERLESS,
    PERMUTES,
    RANKS,
    ROWS,
    SAFE,
    Operation,
)
from oddly.values.value import TRUTHS, Map, identity, tidy

WHOLES = st.integers(-4, 4)
NUMBERS = WHOLES | st.builds(Fraction, WHOLES, st.integers(1, 4)).map(tidy)
ATOMS = NUMBERS | st.sampled_from([*TRUTHS, None, "", "a"])
LISTS = st.one_of(st.lists(item, max_size=4).map(tuple) for item in (NUMBERS, st.sampled_from(TRUTHS), ATOMS))
MAPS = st.lists(st.tuples(ATOMS, NUMBERS), max_size=3).map(Map)
KINDS = {"whole": WHOLES, "number": NUMBERS, "truth": st.sampled_from(TRUTHS), "list": LISTS, "map": MAPS}
INFINITIES = st.sampled_from([math.inf, -math.inf])
KINDS["any"] = KINDS["item"] = ATOMS | LISTS | MAPS
KINDS["collection"] = LISTS | MAPS


def attempt(row, *operands):
    try:
        return row.run(*operands)
    except oddly.OddlyError:
        return NotImplemented


# Items are letters here, and nothing else is, so that they can be found again in a result.
LETTERS = st.sampled_from("abc")
COMMUTING = {MOVES: ["zxy", "zzx"], RANKS: ["xyz", "xxz", "xzz"], MATCHES: ["zxy", "yxz"]}
OF_LETTERS = {"item": LETTERS, "number": LETTERS, "any": WHOLES, "list": st.lists(LETTERS, max_size=4).map(tuple)}
OF_LETTERS["map"] = st.lists(st.tuples(WHOLES, LETTERS), max_size=3).map(Map)
OF_LETTERS["collection"] = OF_LETTERS["list"] | OF_LETTERS["map"]


def relettered(value, letters):
    if type(value) is Map:
        return Map((key, relettered(item, letters)) for key, item in value.items())
    if type(value) is tuple:
        return tuple(relettered(item, letters) for item in value)
    return letters["abc".index(value)] if type(value) is str else value


def check_commuting(row, draw, letters):
    operands = [draw((KINDS | OF_LETTERS)[word]) for word in row.words(len(row.takes.split()))]
    after = relettered(attempt(row, *operands), letters)
    assert attempt(row, *relettered(tuple(operands), letters)) == after, "it looks at its items"


def check(row, draw):
    kinds = row.takes.replace("...", row.takes.split()[0]).split()
    operands = [draw(KINDS[kind]) for kind in kinds]
    if (value := attempt(row, *operands)) is NotImplemented:
        assert SAFE not in row.traits, "it can fail"
        return
    assert may_equal(effect_of(row, [*map(range_of, operands)]).result, range_of(value))
    if PERMUTES in row.traits:
        items = operands[0].values() if type(operands[0]) is Map and row.gives != "keys" else operands[0]
        assert Counter(value) == Counter(items)
    for trait, functions in COMMUTING.items():
        if trait in row.traits:
            check_commuting(row, draw, draw(st.sampled_from(functions)))
    if COMMUTES in row.traits:
        assert row.run(*reversed(operands)) == value
    if ASSOCIATES in row.traits:
        a, b, c = *operands[:2], draw(KINDS[kinds[0]])
        assert row.run(row.run(a, b), c) == row.run(a, row.run(b, c))
    if ORDERLESS in row.traits:
        xs = tuple(draw(st.lists(NUMBERS)))
        assert attempt(row, xs) == attempt(row, in_order(xs))
    if row.signs:
        assert value == sum(sign * x for sign, x in zip(row.signs, operands))
    if row.mirror:
        assert value == OPERATIONS[row.mirror].run(*reversed(operands))
    if row.largest is not None:
        assert value == in_order(tuple(operands))[-row.largest]
    if row.summand is not None and (total := attempt(row, terms := operands[0])) is not NotImplemented:
        for name in row.summand:
            terms = tuple(map(OPERATIONS[name].run, terms))
        assert total == OPERATIONS["sum"].run(terms)


# The others take only what lowering or a reduction makes for them.
PRIVATE = ("in turn", "map of pairs", "canonical", "orbits", "decimal", "max by key", "min by key", "sorted by key")
PRIVATE += ("unpack around", "spread", "with captures", "open hand", "draws", "merged counts")
GENERAL = [row.name for row in ROWS if row.name not in PRIVATE]


@pytest.mark.parametrize("name", GENERAL)
@given(data=st.data())
def test_a_row_tells_the_truth(name, data):
    check(OPERATIONS[name], data.draw)


def allows(found, value):
    if found.values is not None:
        return value in found.values
    own = range_of(value)
    if type(value) is str and found.texts is not None and value not in found.texts:
        return False
    if not own.kinds <= found.kinds:
        return False
    if type(value) not in (tuple, Map):
        return own.only("text", "nothing") or "abstract" in own.kinds or found.low <= identity(value) <= found.high
    pairs = list(value.items() if type(value) is Map else enumerate(value))
    fields = found.fields or [(key, found.item or ANY) for key, _ in pairs]
    keys = type(value) is tuple or all(allows(found.key or ANY, key) for key in value)
    items = all(a == b and allows(part, x) and allows(found.item or ANY, x) for (a, x), (b, part) in zip(pairs, fields))
    return found.shortest <= len(value) <= found.longest and len(fields) == len(pairs) and keys and items


@pytest.mark.parametrize("name", GENERAL)
@settings(max_examples=40)
@given(data=st.data())
def test_a_range_holds_whatever_comes_of_its_operands(name, data):
    row, draw = OPERATIONS[name], data.draw
    kinds = row.takes.replace("...", row.takes.split()[0]).split()
    kinds = kinds[: draw(st.integers(1, len(kinds)))] if "=" in row.signature or row.largest is not None else kinds
    kinds = [draw(st.sampled_from([kind, kind, *KINDS])) for kind in kinds]
    choices = [
        draw(st.lists(KINDS[kind] | INFINITIES if kind == "number" else KINDS[kind], min_size=1, max_size=3))
        for kind in kinds
    ]
    given = [union(map(range_of, values)) for values in choices]
    given = [widened(range_of(values[0]), x, ()) if draw(st.booleans()) else x for values, x in zip(choices, given)]
    given = [x._replace(values=None) for x in given]
    assume(len(given) > 1 or name != "get")
    result, safe = draw(st.sampled_from([effect_of, exact_effect_of]))(row, given)
    for operands in itertools.product(*choices):
        value = attempt(row, *operands)
        assert not safe if value is NotImplemented else allows(result, value) and may_equal(result, range_of(value))


def test_a_false_claim_is_noticed():
    with pytest.raises(AssertionError, match="it can fail"):
        check(Operation("/", OPERATIONS["/"].run, "whole whole", traits=SAFE), lambda kind: 0)


@pytest.mark.parametrize(("name", "trait"), [("sorted", MOVES), ("sorted", MATCHES), ("unique", RANKS)])
def test_a_false_claim_about_items_is_noticed(name, trait):
    @given(data=st.data())
    def claim(data):
        check(replace(OPERATIONS[name], traits=trait), data.draw)

    with pytest.raises(AssertionError, match="it looks at its items"):
        claim()


def test_one_row_makes_a_built_in(monkeypatch):
    row = Operation(
        "nudge", lambda x, up=1, down=0: x + up - down, "whole", signature="x, up = 1, down = 0", doc="Moved."
    )
    for table in (OPERATIONS, operations.BUILTINS):
        monkeypatch.setitem(table, row.name, row)
    session = oddly.Session()
    assert session.evaluate("[E(nudge(d3)), nudge(5, down = 3), len(sample(2, nudge(d3)))]") == (3, 3, 2)
    assert session.names()["nudge"].doc == "Moved."
