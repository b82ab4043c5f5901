"""The operators and built-in functions, on Python's own values. Any exception stands for an error in the program."""

import math
import operator
from collections.abc import Mapping
from fractions import Fraction


class Failed(Exception):
    pass


class Record(Mapping):
    def __init__(self, pairs):
        self.pairs = dict(pairs)

    def __getitem__(self, key):
        return self.pairs[key]

    def __iter__(self):
        return iter(self.pairs)

    def __len__(self):
        return len(self.pairs)

    def __hash__(self):
        return hash(frozenset(self.pairs.items()))

    def __repr__(self):
        return repr(self.pairs)


def need(holds, what):
    if not holds:
        raise Failed(what)


def truth(value):
    need(isinstance(value, bool), "not a truth value")
    return value


def number(value):
    need(isinstance(value, int | Fraction | float), "not a number")
    return value


def whole(value, least=-math.inf):
    need(number(value) == int(value) and value >= least, "not a whole number in range")
    return int(value)


def record(value):
    need(isinstance(value, Record), "not a map")
    return value


def tidy(value):
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value


def kind(value):
    kinds = {type(None): "nothing", bool: "truth", str: "text", tuple: "list", Record: "map"}
    return kinds.get(type(value), "number")


def order(value):
    """A sort key for outcomes, or for faces if truth values are taken as numbers."""
    rank = ["nothing", "number", "text", "list", "map"].index(kind(value).replace("truth", "number"))
    parts = value.items() if isinstance(value, Record) else value
    return rank, tuple(map(order, parts)) if rank > 2 else value


def highest_first(items):
    return tuple(sorted(items, key=order, reverse=True))


def tally(*pools):
    faces = highest_first({face for pool in pools for face in pool})
    return tuple((face, *(pool.count(face) for pool in pools)) for face in faces)


def ties(table, pick):
    return tuple(key for key, value in record(table).items() if value == pick(table.values()))


def count(xs, *value):
    if value and isinstance(xs, str) and isinstance(value[0], str):
        return xs.count(value[0])
    return sum(x == value[0] if value else truth(x) for x in xs)


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: Fraction(number(a)) / b,
    "//": operator.floordiv,
    "%": lambda a, b: number(a) % b,
    "^": lambda a, b: Fraction(number(a)) ** whole(b),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda a, b: a in b,
    "not in": lambda a, b: a not in b,
}
FUNCTIONS = {
    "min": min,
    "max": max,
    "sum": sum,
    "len": len,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (1 if x >= 0 else -1),
    "count": count,
    "any": lambda xs: any(map(truth, xs)),
    "all": lambda xs: all(map(truth, xs)),
    "sorted": lambda xs: tuple(sorted(xs)),
    "reversed": lambda xs: tuple(xs)[::-1],
    "unique": lambda xs: tuple(dict.fromkeys(xs)),
    "enumerate": lambda xs: tuple(enumerate(xs)),
    "zip": lambda *lists: tuple(zip(*lists)),
    "index": lambda xs, x: (xs if isinstance(xs, str) else tuple(xs)).index(x),
    "get": lambda m, key, default=None: record(m).get(key, default),
    "keys": lambda m: tuple(record(m)),
    "values": lambda m: tuple(record(m).values()),
    "items": lambda m: tuple(record(m).items()),
    "argmax": lambda m: ties(m, max) or max(()),
    "argmin": lambda m: ties(m, min) or min(()),
    "kind": kind,
}


def mean(chances):
    return tidy(sum(number(x) * p for x, p in chances.items()))


def quantile(chances, level):
    outcomes = sorted(chances, key=order)
    return next(x for n, x in enumerate(outcomes) if sum(chances[y] for y in outcomes[: n + 1]) >= level)


# Each takes a map from outcomes to their chances.
QUERIES = {
    "P": lambda chances: tidy(sum(p for x, p in chances.items() if truth(x))),
    "E": mean,
    "variance": lambda chances: tidy(sum(p * (x - mean(chances)) ** 2 for x, p in chances.items())),
    "median": lambda chances: quantile(chances, Fraction(1, 2)),
    "quantile": quantile,
    "mode": lambda chances: tuple(sorted(ties(Record(chances), max), key=order)),
    "dist": lambda chances: Record((x, tidy(chances[x])) for x in sorted(chances, key=order)),
}
