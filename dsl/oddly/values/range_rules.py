"""What each operation gives for operands in given ranges, and whether it can fail on them."""

import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from oddly.base import OddlyError
from oddly.values import shapes
from oddly.values.comparisons import RELATIONS
from oddly.values.operations import EXTREMES, SAFE, Forms, Operation
from oddly.values.ranges import (
    ANY,
    COLLECTIONS,
    FINITE,
    LONGEST_VALUE,
    NEVER,
    TEXT,
    TRUTH,
    Range,
    is_data,
    join,
    lists,
    maps,
    numbers,
    one_of,
    record,
    row,
    union,
)
from oddly.values.value import TRUTHS, Number, identity

MOST_CASES = 64
GIVEN = {shapes.TRUTH: TRUTH, shapes.TEXT: TEXT, shapes.WHOLE: numbers(-math.inf, math.inf, whole=True)}
TAKEN = {"truth": {"truth"}, "whole": {"whole"}, "number": FINITE, "list": {"list"}, "map": {"map"}}


class Effect(NamedTuple):
    """The range of a result, and whether it is `safe`: it cannot fail, observe or run for ever, short of a limit."""

    result: Range
    safe: bool


UNKNOWN = Effect(ANY, False)
# A rule gives `None` where it knows no more than the row says, and a plain range where the row says if that is safe.
RULES = Forms[Callable[..., Effect | Range | None]]()


def effect_of(operation: Operation, operands: Sequence[Range]) -> Effect:
    if not all(operand.kinds for operand in operands):
        return Effect(NEVER, True)
    found = RULES[operation](operation.name, *operands) if operation in RULES else None
    if not isinstance(found, Effect):
        fits = _fits(operation, operands)
        usual = GIVEN.get(operation.gives, ANY) if fits and isinstance(operation.gives, shapes.Shape) else ANY
        found = Effect(found or usual, fits and SAFE in operation.traits)
    cases = math.prod(math.inf if operand.values is None else len(operand.values) for operand in operands)
    builds = found.result.kinds <= COLLECTIONS
    if cases > (1 if builds else MOST_CASES) or (builds and found.result.shortest > LONGEST_VALUE):
        return found
    results = []
    for case in itertools.product(*[operand.values or () for operand in operands]):
        try:
            results.append(operation.run(*case))
        except OddlyError:
            continue
    return Effect(one_of(results), len(results) == cases)


def _fits(operation: Operation, operands: Sequence[Range]) -> bool:
    words = operation.takes.removesuffix(" ...").split()
    words += words[-1:] * (len(operands) - len(words))
    return all(is_data(x) if word == "any" else x.kinds <= TAKEN[word] for word, x in zip(words, operands))


def times(a: Number, b: Number) -> Number:
    """Of two ends, of which `inf` is never reached."""
    return a * b if a and b else 0


def _spanning(ends: Sequence[Number], *operands: Range) -> Range:
    return numbers(min(ends), max(ends), whole=all(operand.integral for operand in operands))


def total_of(items: Range) -> Effect:
    """Of adding up a list."""
    item, counts = items.elements, (items.shortest, items.longest)
    if not item.kinds:
        return Effect(one_of([0]), True)
    if not item.numeric:
        return UNKNOWN
    return Effect(_spanning([times(end, n) for end in (item.low, item.high) for n in counts], item), True)


@RULES.of("+", "-")
def _sum(name: str, a: Range, b: Range) -> Effect | Range | None:
    if a.numeric and b.numeric:
        return _spanning((a.low + b.low, a.high + b.high) if name == "+" else (a.low - b.high, a.high - b.low), a, b)
    if name == "+" and a.only("list") and b.only("list"):
        return Effect(lists(join(a.items, b.items), a.shortest + b.shortest, a.longest + b.longest), True)
    return Effect(TEXT, True) if name == "+" and a.only("text") and b.only("text") else None


@RULES.of("*")
def _product(name: str, a: Range, b: Range) -> Effect | Range | None:
    if a.numeric and b.numeric:
        return _spanning([times(x, y) for x in (a.low, a.high) for y in (b.low, b.high)], a, b)
    xs, n = (a, b) if a.only("list") else (b, a)
    if xs.only("list") and n.integral:
        return Effect(lists(xs.items, times(xs.shortest, n.low), times(xs.longest, n.high)), True)
    return None


@RULES.of("/", "//", "%")
def _quotient(name: str, a: Range, b: Range) -> Effect | None:
    if not (a.numeric and b.numeric):
        return None
    whole = name == "//" or (name == "%" and a.integral and b.integral)
    if b.low <= 0:
        return Effect(numbers(-math.inf, math.inf, whole=whole), b.high < 0)
    if name == "%":
        return Effect(numbers(0, min(b.high - whole, a.high if a.low >= 0 else math.inf), whole=whole), True)
    shares = [0 if end == math.inf else 1 / Fraction(end) for end in (b.low, b.high)]
    ends = [times(x, y) for x in (a.low, a.high) for y in shares]
    low = min(ends)
    return Effect(numbers(math.floor(low) if whole and low > -math.inf else low, max(ends), whole=whole), True)


@RULES.of("^")
def _power(name: str, base: Range, exponent: Range) -> Effect | None:
    if not (base.numeric and exponent.integral):
        return None
    result = numbers(0 if base.low >= 0 else -math.inf, math.inf, whole=base.integral and exponent.low >= 0)
    return Effect(result, exponent.low >= 0 or base.low > 0)


@RULES.of("negative", "positive", "abs", "floor", "ceil", "counted", "first of range", "last of range")
def _of_number(name: str, x: Range) -> Range | None:
    if not x.numeric:
        return None
    if name in ("floor", "ceil"):
        return numbers(x.low - (not x.integral), x.high + (not x.integral), whole=True)
    ends = {"negative": (-x.high, -x.low), "abs": (max(x.low, -x.high, 0), max(x.high, -x.low))}
    return _spanning(ends.get(name, (x.low, x.high)), x)


@RULES.of("round")
def _rounded(name: str, x: Range, *places: Range) -> Range | None:
    return numbers(-math.inf, math.inf, whole=not places) if x.numeric else None


def _ordered(x: Range) -> bool:
    return x.kinds <= FINITE | {"infinite"} or x.only("text")


@RULES.of(*RELATIONS)
def _relation(name: str, a: Range, b: Range) -> Effect:
    if not (a.kinds | b.kinds) <= FINITE | {"infinite"}:
        return Effect(TRUTH, is_data(a) and is_data(b) if name in ("==", "!=") else join(a, b).only("text"))
    if "infinite" in a.kinds & b.kinds:
        return Effect(TRUTH, True)
    verdicts = {RELATIONS[name](a.low, b.high), RELATIONS[name](a.high, b.low)}
    open_ended = "infinite" in a.kinds | b.kinds
    undecided = len(verdicts) > 1 or ((open_ended or name in ("==", "!=")) and a.low <= b.high and b.low <= a.high)
    return Effect(TRUTH if undecided else one_of([TRUTHS[verdicts.pop()]]), True)


@RULES.of(*EXTREMES.values())
def _extreme(name: str, first: Range, *others: Range) -> Effect:
    found = union([first, *others]) if others else first.elements
    if others and found.numeric:
        pick, operands = max if name == EXTREMES[True] else min, [first, *others]
        ends = pick(x.low for x in operands), pick(x.high for x in operands)
        found = found._replace(low=ends[0], high=ends[1], values=None)
    return Effect(found, _ordered(found) and bool(others or first.shortest))


@RULES.of("list")
def _list(name: str, *items: Range) -> Effect:
    return Effect(row(items), True)


@RULES.of("map")
def _map(name: str, *parts: Range) -> Range:
    keys, items = parts[::2], parts[1::2]
    if all(key.known for key in keys) and len({identity(key.value) for key in keys}) == len(keys):
        return record([(key.value, item) for key, item in zip(keys, items)])
    return maps(union(keys), union(items), 1, len(keys))


def _is_in(xs: Range, key: Range) -> bool:
    """Whether the index or key is certain to be there."""
    if xs.only("list"):
        return key.integral and -xs.shortest <= key.low and key.high < xs.shortest
    wanted = key.listed()
    return xs.only("map") and wanted is not None and set(wanted) <= {name for name, _ in xs.fields or ()}


def _touched(xs: Range, key: Range) -> set[int] | None:
    """The places among the fields that the key may stand for."""
    if xs.fields is None or (wanted := key.listed()) is None or not _is_in(xs, key):
        return None
    if xs.only("list"):
        return {identity(place) % len(xs.fields) for place in wanted}
    return {place for place, (name, _) in enumerate(xs.fields) if name in wanted}


@RULES.of("item")
def _item(name: str, xs: Range, key: Range) -> Effect:
    if xs.fields and (touched := _touched(xs, key)):
        return Effect(union(xs.fields[place][1] for place in touched), True)
    return Effect(xs.items, _is_in(xs, key))


@RULES.of("get")
def _get(name: str, xs: Range, key: Range, *default: Range) -> Range:
    return xs.items if _is_in(xs, key) else union([xs.items, *(default or [one_of([None])])])


@RULES.of("with item")
def _with_item(name: str, xs: Range, key: Range, new: Range) -> Effect:
    if xs.fields and (touched := _touched(xs, key)):
        changed = [
            (field, item if place not in touched else new if len(touched) == 1 else join(item, new))
            for place, (field, item) in enumerate(xs.fields)
        ]
        return Effect(row([item for _, item in changed]) if xs.only("list") else record(changed), True)
    if xs.only("list"):
        return Effect(lists(join(xs.items, new), xs.shortest, xs.longest), _is_in(xs, key))
    if xs.only("map"):
        return Effect(maps(join(xs.elements, key), join(xs.items, new), xs.shortest, xs.longest + 1), is_data(key))
    return UNKNOWN


@RULES.of("len", "count", "index")
def _count(name: str, xs: Range, *value: Range) -> Effect | None:
    if not xs.kinds <= COLLECTIONS:
        return Effect(numbers(0, math.inf, whole=True), True) if name == "len" and xs.only("text") else None
    found = numbers(xs.shortest if name == "len" else 0, xs.longest - (name == "index"), whole=True)
    counts = name == "count" and (is_data(join(xs.elements, *value)) if value else xs.elements.only("truth"))
    return Effect(found, name == "len" or counts)


@RULES.of("sum")
def _total(name: str, xs: Range, *start: Range) -> Effect | None:
    return None if start or not xs.only("list") else total_of(xs)


@RULES.of("any", "all")
def _search(name: str, xs: Range) -> Effect:
    return Effect(TRUTH, xs.only("list") and xs.items.only("truth"))


@RULES.of("in")
def _among(name: str, x: Range, xs: Range) -> Effect:
    return Effect(TRUTH, xs.kinds <= COLLECTIONS and is_data(join(x, xs.elements)))


@RULES.of("in range")
def _in_range(name: str, x: Range, first: Range, last: Range) -> Effect:
    ends = first.integral and (last.integral or (last.known and last.value == math.inf))
    inside = ends and x.integral and first.high <= x.low and x.high <= last.low
    return Effect(one_of([TRUTHS[1]]) if inside else TRUTH, ends and is_data(x))


@RULES.of("range")
def _range(name: str, first: Range, last: Range) -> Range | None:
    if not (first.integral and last.integral):
        return None
    return lists(numbers(first.low, last.high, whole=True), last.low - first.high + 1, last.high - first.low + 1)


def _can_slice(*ends: Range) -> bool:
    return all(end.only("whole", "nothing") for end in ends) and not ends[2].low <= 0 <= ends[2].high


@RULES.of("listed", "unpack", "keys", "values", "reversed", "sorted", "unique", "slice")
def _rearranged(name: str, xs: Range, *rest: Range) -> Effect | None:
    if name == "slice" and xs.only("text"):
        return Effect(TEXT, _can_slice(*rest))
    if not (xs.only("map") if name in ("keys", "values") else xs.only("list") or xs.only("map")):
        return None
    item = xs.items if name == "values" else xs.elements
    found = lists(item, xs.shortest, xs.longest)
    if name == "unpack":
        return Effect(xs if xs.only("list") else found, rest[0].known and xs.length == rest[0].value)
    if name == "sorted":
        return Effect(found, _ordered(item) and all(flag.only("truth") for flag in rest))
    if name == "unique":
        return Effect(found._replace(shortest=min(xs.shortest, 1)), is_data(item))
    if name == "slice":
        if (fine := _can_slice(*rest)) and all(end.known for end in rest) and xs.length is not None:
            length = len(range(xs.length)[slice(*[end.value for end in rest])])
            return Effect(lists(item, length, length), True)
        return Effect(found._replace(shortest=0), fine and xs.only("list"))
    return Effect(xs if name == "listed" and xs.only("list") else found, True)


@RULES.of("zip", "enumerate", "items")
def _paired(name: str, xs: Range, *rest: Range) -> Range | None:
    if name == "items":
        return lists(row([xs.elements, xs.items]), xs.shortest, xs.longest) if xs.only("map") else None
    if not xs.only("list") or not all(other.only("list" if name == "zip" else "whole") for other in rest):
        return None
    if name == "zip":
        shortest, longest = min(x.shortest for x in (xs, *rest)), min(x.longest for x in (xs, *rest))
        return lists(row([x.items for x in (xs, *rest)]), shortest, longest)
    start = rest[0] if rest else one_of([0])
    positions = numbers(start.low, start.high + xs.longest - 1, whole=True)
    return lists(row([positions, xs.items]), xs.shortest, xs.longest)


@RULES.of("kind")
def _kind(name: str, x: Range) -> Range | None:
    words = {"number" if word in ("whole", "fraction", "infinite") else word for word in x.kinds}
    return one_of(words) if is_data(x) else None


@RULES.of("is function")
def _is_function(name: str, x: Range) -> Effect:
    return Effect(TRUTH if "other" in x.kinds else one_of([TRUTHS[0]]), True)
