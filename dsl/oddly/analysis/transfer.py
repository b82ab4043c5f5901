"""A transfer function gives the range of an operation's result from those of its operands, and says if it can fail.

The range covers the runs in which the operation succeeds. Most rows need no function here, since their `takes`, `gives`
and traits say enough.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from oddly.analysis.ranges import (
    ANY,
    COLLECTIONS,
    FINITE,
    LONGEST_VALUE,
    MOST_POSITIONS,
    MOST_TEXTS,
    NEVER,
    NUMBER,
    NUMERIC,
    RISING,
    TEXT,
    TRUTH,
    WHOLE,
    Range,
    is_data,
    join,
    lists,
    maps,
    numbers,
    one_of,
    range_of,
    record,
    row,
    union,
)
from oddly.base import OddlyError
from oddly.values.comparisons import RELATIONS
from oddly.values.operations import EXTREMES, PERMUTES, SAFE, Forms, Operation
from oddly.values.value import TRUTHS, Number, identity

MOST_CASES = 64
LONGEST_TEXT = 32
TAKEN = {"truth": {"truth"}, "whole": {"whole"}, "number": FINITE, "list": {"list"}, "map": {"map"}}
TAKEN["collection"] = COLLECTIONS


class Effect(NamedTuple):
    """An expression has a `result`, and is `safe` if it cannot fail, observe or run for ever, short of a limit."""

    result: Range
    safe: bool


UNKNOWN = Effect(ANY, False)
# A rule gives `None` where it knows no more than the row says, and a plain range where the row says if that is safe.
RULES = Forms[Callable[..., Effect | Range | None]]()


def effect_of(operation: Operation, operands: Sequence[Range]) -> Effect:
    effect = RULES[operation](operation.name, *operands) if operation in RULES else None
    if isinstance(effect, Effect):
        return effect
    words = operation.words(len(operands))
    fits = all(x.kinds <= TAKEN[word] if word in TAKEN else is_data(x) for word, x in zip(words, operands))
    return Effect(effect or _as_declared(operation, operands, fits), fits and SAFE in operation.traits)


def exact_effect_of(operation: Operation, operands: Sequence[Range]) -> Effect:
    """If the operands have few enough values, the operation is simply run on each combination of them."""
    effect = effect_of(operation, operands)
    if operation.name == "turned":  # which does more than give a value
        return effect
    cases = math.prod(math.inf if operand.values is None else len(operand.values) for operand in operands)
    builds = effect.result.kinds <= COLLECTIONS
    if cases > (1 if builds else MOST_CASES) or (builds and effect.result.shortest > LONGEST_VALUE):
        return effect
    results = []
    for case in itertools.product(*[operand.values or () for operand in operands]):
        try:
            results.append(operation.run(*case))
        except OddlyError:
            continue
    return Effect(one_of(results), len(results) == cases)


def _as_declared(operation: Operation, operands: Sequence[Range], fits: bool) -> Range:
    """The result is the range that the row's `gives` stands for."""
    gives, words = operation.gives, operation.words(len(operands))
    if gives not in ("item", "items", "rows", "keys"):
        return {"truth": TRUTH, "text": TEXT, "whole": WHOLE if fits else NUMBER, "number": NUMBER}.get(gives, ANY)
    first, carried = operands[0], [(words[place], operands[place]) for place in operation.carriers(len(operands))]
    item = union(x if word == "item" else x.elements if word == "list" else x.items for word, x in carried)
    if gives in ("item", "rows"):
        return item if gives == "item" else lists(lists(item))
    item = first.elements if gives == "keys" else item
    return _listed(first)._replace(item=item) if PERMUTES in operation.traits else lists(item)


def carriers(operation: Operation, operands: Sequence[Range]) -> list[int]:
    """The result is the row's `carriers` if all of them are of the kinds for which its traits hold, and else empty."""
    places, words = operation.carriers(len(operands)), operation.words(len(operands))
    if operation.largest is not None and len(operands) == 1:
        words = ["list"]
    return places if all(operands[place].kinds <= TAKEN.get(words[place], ANY.kinds) for place in places) else []


# Arithmetic


def times(a: Number, b: Number) -> Number:
    """The result is the product of two ends of ranges. An infinite end is never reached, so 0 times it is 0."""
    return a * b if a and b else 0


def _spanning(ends: Sequence[Number], *operands: Range) -> Range:
    return numbers(min(ends), max(ends), whole=all(operand.integral for operand in operands))


def arithmetic(*operands: Range) -> Range:
    """The result is what arithmetic can make of operands that need not be finite numbers: a number, or a map of
    them.
    """
    number = NUMBER if all(x.kinds & NUMERIC for x in operands) else NEVER
    return join(number, maps(ANY, NUMBER) if any("map" in x.kinds for x in operands) else NEVER)


def total_of(items: Range) -> Effect:
    """The result is the effect of adding up a list."""
    item, counts = items.elements, (items.shortest, items.longest)
    if not item.kinds:
        return Effect(one_of([0]), True)
    if not item.numeric:
        return Effect(join(NUMBER, arithmetic(item)), False)
    return Effect(_spanning([times(end, n) for end in (item.low, item.high) for n in counts], item), True)


@RULES.of("+", "-")
def _sum(name: str, a: Range, b: Range) -> Effect:
    if a.numeric and b.numeric:
        ends = (a.low + b.low, a.high + b.high) if name == "+" else (a.low - b.high, a.high - b.low)
        return Effect(numbers(*ends, whole=a.integral and b.integral), True)
    result, joins = arithmetic(a, b), a.kinds & b.kinds if name == "+" else frozenset()
    if "list" in joins:
        result = join(result, lists(join(a.item or ANY, b.item or ANY), a.shortest + b.shortest, a.longest + b.longest))
    if "text" in joins:
        few = a.texts and b.texts and len(a.texts) * len(b.texts) <= MOST_TEXTS
        texts = [x + y for x in a.texts or () for y in b.texts or ()] if few else []
        result = join(result, one_of(texts) if texts and max(map(len, texts)) <= LONGEST_TEXT else TEXT)
    return Effect(result, name == "+" and a.kinds | b.kinds in ({"list"}, {"text"}))


@RULES.of("*")
def _product(name: str, a: Range, b: Range) -> Effect | Range:
    if a.numeric and b.numeric:
        return _spanning([times(x, y) for x in (a.low, a.high) for y in (b.low, b.high)], a, b)
    xs, n = (a, b) if a.only("list") else (b, a)
    if xs.only("list") and n.integral:
        return Effect(lists(xs.items, times(xs.shortest, n.low), times(xs.longest, n.high)), True)
    return union([arithmetic(a, b), _made_from(a), _made_from(b)])


def _made_from(xs: Range) -> Range:
    """The result allows any list or text that is made from parts of this one."""
    return join(lists(xs.item or ANY) if "list" in xs.kinds else NEVER, TEXT if "text" in xs.kinds else NEVER)


@RULES.of("/", "//", "%")
def _quotient(name: str, a: Range, b: Range) -> Effect | Range:
    if not (a.numeric and b.numeric):
        return arithmetic(a, b)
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


@RULES.of("negative", "positive", "abs", "floor", "ceil", "first of range", "last of range")
def _of_number(name: str, x: Range) -> Range:
    if not x.numeric:
        return arithmetic(x)
    if name in ("floor", "ceil"):
        return numbers(x.low - (not x.integral), x.high + (not x.integral), whole=True)
    ends = {"negative": (-x.high, -x.low), "abs": (max(x.low, -x.high, 0), max(x.high, -x.low))}
    return _spanning(ends.get(name, (x.low, x.high)), x)


@RULES.of("counted")
def _counted(name: str, x: Range) -> Range:
    return _spanning((x.low, x.high), x) if x.only("truth") else numbers(0, 1, whole=True)


@RULES.of("int")
def _integer(name: str, x: Range) -> Range:
    return numbers(x.low - (not x.integral), x.high + (not x.integral), whole=True) if x.numeric else NUMBER


@RULES.of("round")
def _rounded(name: str, x: Range, *places: Range) -> Range | None:
    return numbers(-math.inf, math.inf, whole=not places) if x.numeric else None


@RULES.of("sum")
def _total(name: str, xs: Range, *start: Range) -> Effect | Range | None:
    if xs.only("list") and not start:
        return total_of(xs)
    adds_numbers = all(x.is_a("number") for x in start)
    return Effect(union([*start, NUMBER, arithmetic(xs.elements)]), False) if adds_numbers else None


# Comparisons


def _is_ordered(x: Range) -> bool:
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
    return Effect(TRUTH if undecided else range_of(TRUTHS[verdicts.pop()]), True)


@RULES.of(*EXTREMES.values())
def _extreme(name: str, first: Range, *others: Range) -> Effect:
    result = union([first, *others]) if others else first.elements
    if others and result.numeric:
        pick, operands = max if name == EXTREMES[True] else min, [first, *others]
        result = result._replace(low=pick(x.low for x in operands), high=pick(x.high for x in operands), values=None)
    return Effect(result, _is_ordered(result) and bool(others or (first.kinds <= COLLECTIONS and first.shortest)))


@RULES.of("any", "all")
def _search(name: str, xs: Range) -> Effect:
    return Effect(TRUTH, xs.only("list") and xs.items.only("truth"))


@RULES.of("in")
def _among(name: str, x: Range, xs: Range) -> Effect:
    return Effect(TRUTH, xs.kinds <= COLLECTIONS and is_data(join(x, xs.elements)))


@RULES.of("in range")
def _in_range(name: str, x: Range, first: Range, last: Range) -> Effect:
    ends = first.integral and (last.integral or last.value == math.inf)
    inside = ends and x.integral and first.high <= x.low and x.high <= last.low
    return Effect(one_of([TRUTHS[1]]) if inside else TRUTH, ends and is_data(x))


@RULES.of("kind")
def _kind(name: str, x: Range) -> Range | None:
    words = {"number" if word in ("whole", "fraction", "infinite") else word for word in x.kinds}
    return one_of(words) if is_data(x) else None


@RULES.of("is function")
def _is_function(name: str, x: Range) -> Effect:
    return Effect(TRUTH if "abstract" in x.kinds else one_of([TRUTHS[0]]), True)


# Lists and maps


@RULES.of("list")
def _list(name: str, *items: Range) -> Effect:
    return Effect(row(items), True)


@RULES.of("map")
def _map(name: str, *parts: Range) -> Range:
    keys, items = parts[::2], parts[1::2]
    if all(key.known for key in keys) and len({identity(key.value) for key in keys}) == len(keys):
        return record([(key.value, item) for key, item in zip(keys, items)])
    return maps(union(keys), union(items), 1, len(keys))


def halves(pairs: Range) -> tuple[Range, Range]:
    """The results are the first items and the second items of a list of pairs."""
    return _item(pairs.elements, one_of([0])).result, _item(pairs.elements, one_of([1])).result


@RULES.of("map of pairs")
def _map_of_pairs(name: str, pairs: Range) -> Range:
    return maps(*halves(pairs), min(pairs.shortest, 1))


@RULES.of("stepped range")
def _stepped_range(name: str, start: Range, stop: Range, step: Range) -> Effect | Range:
    if not (start.integral and stop.integral and step.integral):
        return lists(WHOLE)
    low, high = min(start.low, stop.low + 1), max(start.high, stop.high - 1)
    return Effect(lists(numbers(low, high, whole=True), 0, high - low + 1), not step.low <= 0 <= step.high)


@RULES.of("range")
def _range(name: str, first: Range, last: Range) -> Range:
    if not (first.integral and last.integral):
        return lists(WHOLE)
    if first.known and last.known and last.high - first.low < MOST_POSITIONS:
        return range_of(tuple(range(first.atom, last.atom + 1)))
    return lists(numbers(first.low, last.high, whole=True), last.low - first.high + 1, last.high - first.low + 1)


def has_key(xs: Range, key: Range) -> bool:
    """The index or key is certain to be in the collection."""
    if xs.only("list"):
        return key.integral and -xs.shortest <= key.low and key.high < xs.shortest
    wanted = key.listed()
    return xs.only("map") and wanted is not None and set(wanted) <= {name for name, _ in xs.fields or ()}


def _touched(xs: Range, key: Range) -> set[int] | None:
    """The result has the places among the fields that the key may stand for, if it is certain to be one of them."""
    if xs.fields is None or (wanted := key.listed()) is None or not has_key(xs, key):
        return None
    if xs.only("list"):
        return {identity(place) % len(xs.fields) for place in wanted}
    return {place for place, (name, _) in enumerate(xs.fields) if name in wanted}


def _item(xs: Range, key: Range) -> Effect:
    collection = xs if "text" in xs.kinds else xs._replace(kinds=xs.kinds & COLLECTIONS)
    if xs.fields and (touched := _touched(collection, key)):
        return Effect(union(xs.fields[place][1] for place in touched), collection.kinds == xs.kinds)
    return Effect(xs.items, has_key(xs, key))


@RULES.of("item", "get")
def _looked_up(name: str, xs: Range, key: Range, *default: Range) -> Effect | Range:
    item, is_there = _item(xs, key)
    if name == "item":
        return Effect(item, is_there)
    return item if is_there else union([item, *(default or [one_of([None])])])


@RULES.of("with item")
def _with_item(name: str, xs: Range, key: Range, new: Range) -> Effect:
    if xs.fields and (touched := _touched(xs, key)):
        changed = [
            (field, item if place not in touched else new if len(touched) == 1 else join(item, new))
            for place, (field, item) in enumerate(xs.fields)
        ]
        return Effect(row([item for _, item in changed]) if xs.only("list") else record(changed), True)
    item = join(xs.item or ANY, new)
    as_list = lists(item, xs.shortest, xs.longest) if "list" in xs.kinds else NEVER
    as_map = maps(join(xs.key or ANY, key), item, xs.shortest, xs.longest + 1) if "map" in xs.kinds else NEVER
    return Effect(join(as_list, as_map), has_key(xs, key) or (xs.only("map") and is_data(key)))


@RULES.of("len", "count", "index")
def _count(name: str, xs: Range, *value: Range) -> Effect | None:
    if not xs.kinds <= COLLECTIONS:
        return Effect(numbers(0, math.inf, whole=True), True) if name == "len" and xs.only("text") else None
    result = numbers(xs.shortest if name == "len" else 0, xs.longest - (name == "index"), whole=True)
    counts = name == "count" and (is_data(join(xs.elements, *value)) if value else xs.elements.only("truth"))
    return Effect(result, name == "len" or counts)


def _listed(xs: Range, order: int = 0) -> Range:
    """The result is a list of all the elements, in any order or sorted."""
    shortest, longest = (xs.shortest, xs.longest) if xs.kinds <= COLLECTIONS else (0, math.inf)
    return lists(xs.elements, shortest, longest, order)


@RULES.of("copy", "turned")
def _copy(name: str, xs: Range) -> Effect:
    """Turning a card over counts as unsafe, so that no reduction drops it or moves it past a decision."""
    return Effect(xs, name == "copy")


@RULES.of("without item")
def _without_item(name: str, xs: Range, key: Range) -> Effect:
    fewer = lists(xs.items, xs.shortest - 1, xs.longest - 1, xs.order) if xs.only("list") else ANY
    return Effect(fewer, has_key(xs, key))


@RULES.of("listed", "as list", "to compare", "keys")
def _as_list(name: str, xs: Range) -> Effect | None:
    if xs.only("map") and xs.layout is not None:
        return Effect(range_of(xs.layout), True)
    return None if name == "keys" else Effect(xs if xs.only("list") else _listed(xs), xs.kinds <= COLLECTIONS)


@RULES.of("unpack")
def _unpacked(name: str, xs: Range, count: Range) -> Effect:
    """Each item is about to get a name of its own, so the list is no longer taken for a face or a draw."""
    result = xs._replace(joined=None, origin=None) if xs.only("list") else _listed(xs)
    return Effect(result, count.known and xs.length == count.value)


@RULES.of("sorted")
def _sorted(name: str, xs: Range, *reverse: Range) -> Effect:
    safe = xs.kinds <= COLLECTIONS and _is_ordered(xs.elements) and all(flag.only("truth") for flag in reverse)
    return Effect(_listed(xs, 0 if reverse else RISING), safe)


@RULES.of("reversed", "unique")
def _in_turn(name: str, xs: Range) -> Effect:
    result, safe = _listed(xs, xs.order if xs.only("list") else 0), xs.kinds <= COLLECTIONS
    if name == "reversed":
        return Effect(result._replace(order=-result.order), safe)
    return Effect(result._replace(shortest=min(result.shortest, 1)), safe and is_data(xs.elements))


@RULES.of("without")
def _without(name: str, deck: Range, cards: Range) -> Range:
    if "abstract" in deck.kinds:  # it may be a set
        return ANY
    fewer = lists(deck.item or ANY, deck.shortest - min(cards.longest, deck.shortest), deck.longest - cards.shortest)
    counts = maps(deck.key or ANY, join(deck.item or ANY, NUMBER), deck.shortest, deck.longest)
    return union(held for held in (fewer, counts) if held.kinds <= deck.kinds)


@RULES.of("slice")
def _slice(name: str, xs: Range, *ends: Range) -> Effect:
    safe = all(end.only("whole", "nothing") for end in ends) and not ends[2].low <= 0 <= ends[2].high
    if not xs.only("list"):
        return Effect(_made_from(xs), safe and xs.only("text"))
    order = xs.order if ends[2].only("nothing") else 0
    if safe and all(end.known for end in ends) and xs.length is not None:
        length = len(range(xs.length)[slice(*[end.value for end in ends])])
        return Effect(lists(xs.items, length, length, order), True)
    return Effect(lists(xs.items, 0, xs.longest, order), safe)


@RULES.of("zip", "enumerate", "items")
def _paired(name: str, xs: Range, *rest: Range) -> Range:
    columns = [_listed(x) for x in (xs, *rest)[: None if name == "zip" else 1]]
    shortest, longest = min(x.shortest for x in columns), min(x.longest for x in columns)
    items = [*(x.items for x in columns), *([xs.items] if name == "items" else [])]
    if name == "enumerate":
        start = rest[0] if rest else one_of([0])
        items.insert(0, numbers(start.low, start.high + longest - 1, whole=True) if start.integral else WHOLE)
    return lists(row(items), shortest, longest)


@RULES.of("tally")
def _tally(name: str, *pools: Range) -> Range:
    return lists(row([union(xs.elements for xs in pools), *[NUMBER] * len(pools)]))
