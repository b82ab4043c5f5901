"""This module writes programs that are valid both in Oddly and in Python, and compares the two.

A program is made of typed patterns, in which `<int>` is any expression of that type and `<$int>` a variable. Its blocks
are written with braces for Oddly and with colons for Python, and all else is the same text. Variables are given second
names freely, so Oddly may refuse a program for that. It may never give another answer than Python's. Half of the
programs use `random`, and Python runs each of those once for every way that it can go.

`python -m oracle.pythonic SEED COUNT` looks further than the tests do.
"""

import collections
import functools
import itertools
import math
import random
import re
import sys
import warnings
from collections.abc import Mapping
from fractions import Fraction

import oddly
from oracle import comparing, paths
from oracle.checks import checking_passes
from oracle.plain import Failed

VARIABLES = {
    "int": ["i", "j"],
    "list": ["xs", "ys"],
    "rows": ["rows", "grid"],
    "map": ["m", "n"],
    "bins": ["bins"],
    "set": ["s", "t"],
    "text": ["word"],
}
LEAVES = {
    "int": "0; 1; 2; 3; 5",
    "truth": "True; False",
    "list": "[3, 1, 2]; [2, 2, 5, 0]; [4, 1, 1, 3, 0]",
    "rows": "[[1, 2], [3, 0], [2]]; [[5], [4, 4]]",
    "map": '{"a": 1, "b": 2}; {"b": 0, "c": 3, "a": 2}',
    "bins": '{"a": [1], "b": [2, 0]}',
    "set": "{1, 2}; set(); {0, 3, 2}",
    "text": '"a"; "b"; "ab ba"; "Abc"',
    "key": '"a"; "b"',
    "place": "0; 1; -1",
}
EXPRESSIONS = {
    "int": """(<int> + <int>); (<int> - <int>); (<int> * 2); (<int> // 2); (<int> % 3); len(<list>); len(<set>);
        sum(<list>); max(<list>, default=0); min([9, *<list>]); max(1, 2, *<list>); <list>.count(<int>);
        <$list>[<place>]; <$list>.index(<$list>[-1]); <$map>.get(<text>, 7); sum(<map>.values()); <$list>.pop();
        <$list>.pop(0); <$rows>[<place>].pop(); <$map>.pop(<text>, 0); <$map>.setdefault(<text>, <int>);
        (<int> if <test> else <int>); (<int> or <int>); (<int> and <int>); (<$int> := <int>); divmod(<int>, 3)[1];
        int(str(<int>)); pow(<int>, 2); abs(<int>); math.comb(5, 2); math.gcd(*<list>, 6); math.prod(<list>[:3]);
        math.isqrt(abs(<int>)); (lambda a, b=2: a * b + <$int>)(<int>); max(<list> + [1], key=lambda a: a % 3);
        functools.reduce(lambda a, b: 2 * a + b, <list>, 0); next((a for a in <list> if a > 1), -1);
        <text>.count("a"); <text>.find("b"); ord(<key>); take(<$list>); take(<list>); peek(<list>);
        take(<$rows>[<place>]); collections.Counter(<list>)[<int>]; sum(1 for a in <list> if a % 2);
        twice(lambda a: a + <$int>, <int>); sum(map(len, <rows>)); int(<truth>); add(*<$list>[:2]);
        drain(<$list>, 2)""",
    "truth": """(<int> < <int>); (<int> in <list>); (<int> not in <set>); (not <test>); (<truth> and <truth>);
        (<truth> or <truth>); (<list> == <list>); (<set> <= <set>); (<set> == <set>); <set>.isdisjoint(<list>);
        (<$map>.get(<text>) is None); (<$map>.get(<text>) is not None); <text>.endswith(<text>);
        <text>.startswith(<text>); <text>.islower(); any(a > 2 for a in <list>); all(a % 2 for a in <list>);
        (<text> in <map>); (<int> in range(1, <int>)); (<int> in {1, 3}); bool(<list>); bool(<int>); (0 < <int> < 3)""",
    "test": """<truth>; <list>; <map>; <text>; <set>; len(<list>); <int> % 2; (<test> and <test>);
        (<test> or <test>)""",
    "list": """list(range(<int> % 5)); list(range(1, <int> % 7, 2)); list(range(4, <int> % 3, -1)); (<list> + <list>);
        <list>[1:]; <list>[::-1]; <list>.copy(); list(<list>); sorted(<list>); sorted(<set>); [<int>, <int>];
        sorted(<list>, key=lambda a: -(a % 3)); sorted(<list>, key=abs, reverse=True); list(reversed(<list>));
        [a + <int> for a in <list> if a != 2]; [<$list>.pop() for _ in range(2)]; [*<list>, <int>];
        list(map(lambda a: a * <$int>, <list>)); list(filter(lambda a: a % 2, <list>)); list(map(abs, <list>));
        <$rows>[<place>]; <$rows>.pop(); <$bins>[<key>]; <$bins>.get(<text>, []); list(<map>.values());
        (<list> or <list>); (<list> if <test> else <list>); list(itertools.accumulate(<list>)); same(<list>);
        list(itertools.chain(<list>, <list>)); list(itertools.chain.from_iterable(<rows>)); max(<rows>, key=len);
        [a * b for a, b in zip(<list>, <list>)]; [a for a, *b in <rows> + [[7]] if b]; sum(<rows>, []);
        [len(list(b)) for a, b in itertools.groupby(<list>)]; [b - a for a, b in itertools.pairwise(<list>)];
        [b for a, b in collections.Counter(<list>).most_common(2)]; grown(<$list>); [*range(2), *<list>]""",
    "rows": """[<list>, <list>]; [<list>] * 2; [[a] for a in <list>]; [<list> for _ in range(2)]; <rows>[::-1];
        <rows>.copy(); [a.copy() for a in <rows>]; sorted(<rows>); [a for a in <rows> if a]; list(<bins>.values());
        [list(a) for a in itertools.combinations(<list>[:3], 2)]; [list(a) for a in zip(*<rows>)];
        [list(a) for a in itertools.product(<list>[:2], repeat=2)]; [[a, b] for a, b in enumerate(<list>)];
        [list(a) for a in itertools.combinations_with_replacement(<list>[:2], 2)]""",
    "map": """{"a": <int>, "c": <int>}; dict(zip("abc", <list>)); <map>.copy(); dict(<map>); (<map> | <map>);
        {a: b + 1 for a, b in <map>.items()}; dict.fromkeys(<text>, 0); {a: len(b) for a, b in <bins>.items()}""",
    "bins": """{"a": <list>, "b": <list>}; {a: [] for a in "ab"}; dict.fromkeys("ab", <list>); <bins>.copy()""",
    "set": """set(<list>); {<int>, <int>}; (<set> | <set>); (<set> & <set>); (<set> - <set>); {a % 3 for a in <list>};
        (set(<list>) ^ <set>); <set>.union(<list>); <set>.intersection(<list>); <set>.copy()""",
    "text": """(<text> + <text>); <text>.upper(); <text>.replace("a", <text>); "-".join(<text>.split()); str(<int>);
        "".join(sorted(<text>)); <text>[::-1]; <text>.strip("a"); ",".join(map(str, <list>)); "".join(<map>.keys());
        max(<$map>, key=<$map>.get); (<text> or <text>); "".join(map(str.upper, <text>))""",
}
STATEMENTS = """<$int> = <int>; <$int> += <int>; <$list> = <list>; <$rows> = <rows>; <$map> = <map>; <$bins> = <bins>;
    <$set> = <set>; <$text> = <text>; <$int>, <$int> = divmod(<int>, 2); <$int>, *<$list> = <list>; xs, ys = ys, xs;
    <$list>.append(<int>); <$list>.extend(<list>[:3]); <$list>.insert(<place>, <int>); <$list>.remove(<$list>[0]);
    <$list>.pop(); <$list>.sort(); <$list>.sort(key=lambda a: a % 2, reverse=True); <$list>.reverse(); pass;
    del <$list>[<place>]; <$rows>.append(<list>); <$rows>[<place>].append(<int>); <$rows>.sort(); <$rows>.reverse();
    <$bins>[<key>].append(<int>); <$bins>.setdefault(<text>, []).append(<int>); <$map>.update(<map>); <$map>.clear();
    <$set>.add(<int>); <$set>.discard(<int>); <$set>.update(<list>); <$set> |= <set>; <$set> &= <set>;
    push(<$list>, <int>); push(<$rows>[<place>], <int>); move(xs, <$list>); move(<$list>, <$bins>[<key>]);
    push(<$rows>, <list>); mark(<$rows>); tick(<$list>, <$int>); bump(<$map>); j = sneak(<$rows>)"""
HEADS = {
    "if <test>": "",
    "for i in range(<int> % 4)": "",
    "for j in <list>[:3]": "",
    "for j in <$list>": "j += 1; pass",
    "for ys in <$rows>": "ys.append(<int>); ys.sort(); push(ys, 1); ys[0] += 1; grid.append(ys); pass",
    "for i, ys in enumerate(<$rows>)": "ys.append(i); xs = ys; rows[i].append(1); pass",
    "for word, xs in <$bins>.items()": "xs.append(<int>); pass",
    "for word in <$bins>": "bins[word].append(<int>)",
    "for i in range(len(rows))": "rows[i].append(i); grid.append(rows[i]); xs = rows[i]; rows.reverse()",
    "for j in range(2)": "xs.append(ys.pop()); ys.append(xs.pop(0)); s.add(<int>); t.discard(<int>)",
    "while <$list> and xs.pop() > 1": "",
}
HELPERS = [
    ("def add(a, b)", ["return a + b"]),
    ("def twice(f, a)", ["return f(f(a))"]),
    ("def shuffled(a)", ["random.shuffle(a)", "return a"]),
    ("def tick(a, k)", ["k += 1", "a.append(k)"]),
    ("def bump(a)", [("for key in a", ["a[key] += 1"])]),
    ("def rich(a)", ["c = collections.Counter(a)", "return 1 in c.values() and c[2] > list(c)[0] % 2 * c[3]"]),
    ("def same(a)", ["return a"]),
    ("def push(a, b)", ["a.append(b)"]),
    ("def take(a)", [("if not a", ["return 0"]), "return a.pop()"]),
    ("def peek(a)", ["a = list(a)", "a.append(1)", "return a.pop(0)"]),
    ("def grown(a)", ["push(a, len(a))", "return a"]),
    ("def move(a, b)", ["b.append(take(a))"]),
    ("def mark(a)", [("for row in a", ["row.append(9)"])]),
    ("def sneak(a)", ["row = a[0]", "row.append(8)", "return 1"]),
    ("def drain(a, k)", ["return take(a) + drain(a, k - 1) if k > 0 else 0"]),
]
ROLLS = {
    "int": "random.randint(0, 2); random.choice([1, 3, 3]); random.randrange(2)",
    "list": "[random.randint(1, 2) for _ in range(3)]; shuffled([1, 2, 2, 0]); random.sample([0, 1, 1, 4], 3)",
    "truth": "rich(shuffled([1, 1, 2, 2, 3])[:4]); (2 in collections.Counter(shuffled([1, 1, 2, 3, 3])[1:]).values())",
    "set": "{random.randint(1, 3) for _ in range(2)}; set(shuffled([1, 2, 2])[1:])",
    "text": 'random.choice(["", "a", "ab"])',
}
WAYS = ["usual", "no shortcuts", "lazy", "facts", "chains", "bulk", "no passes", "reduced", "factored", "layers"]
REFUSAL = re.compile("two readings|still in use|twice|second name|cannot be done here")


class Writer:
    variables, leaves, expressions, statements, heads, roll_patterns = (
        VARIABLES,
        LEAVES,
        EXPRESSIONS,
        STATEMENTS,
        HEADS,
        ROLLS,
    )

    def __init__(self, seed):
        self.random, self.rolls = random.Random(seed), seed % 2 * 3

    def pick(self, options):
        return self.random.choice([option.strip() for option in options.split(";")])

    def filled(self, pattern, depth):
        def part(hole):
            if hole[1]:
                return self.random.choice(self.variables[hole[2]])
            if hole[2] in self.roll_patterns and self.rolls and self.random.random() < 0.4:
                self.rolls -= 1
                return self.pick(self.roll_patterns[hole[2]])
            if hole[2] in self.expressions and (hole[2] == "test" or self.random.random() < depth / 3):
                return self.filled(self.pick(self.expressions[hole[2]]), depth - 1)
            is_named = hole[2] in self.variables and self.random.random() < 0.6
            return self.random.choice(self.variables[hole[2]]) if is_named else self.pick(self.leaves[hole[2]])

        return re.sub(r"<(\$?)(\w+)>", part, pattern)

    def block(self, length, depth):
        for _ in range(length):
            if depth and self.random.random() < 0.25:
                head, first = self.random.choice(list(self.heads.items()))
                opening = [self.filled(self.pick(first), 1)] if first else []
                yield self.filled(head, 2), [*opening, *self.block(self.random.randint(not first, 2), depth - 1)]
            else:
                yield self.filled(self.pick(self.statements), 2)

    def body(self):
        """The results are some statements, and the expression whose value is compared."""
        rolled = self.rolls and self.pick("xs; ys; s; word; i")
        start = [
            f"{name} = {self.pick(self.roll_patterns[kind] if name == rolled else self.leaves[kind])}"
            for kind, names in self.variables.items()
            for name in names
        ]
        block = [*start, *self.block(self.random.randint(1, 4), 2)]
        shown = self.random.sample([name for names in self.variables.values() for name in names], 4)
        result = f"[{self.filled(self.pick('<int>; <truth>; <list>; <rows>; <map>; <text>'), 3)}, {', '.join(shown)}]"
        return block, result

    def program(self):
        block, result = self.body()
        if self.random.random() < 0.5:
            return [*HELPERS, *block], result
        return [*HELPERS, ("def main()", [*block, f"return {result}"])], "main()"


def lines(block, *, braces, indent=""):
    for statement in block:
        if isinstance(statement, str):
            yield indent + statement
        else:
            yield indent + statement[0] + (" {" if braces else ":")
            yield from lines(statement[1], braces=braces, indent=indent + "    ")
            yield from [indent + "}"] * braces


def comparable(value):
    if isinstance(value, Mapping):
        return "map", *((key, comparable(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(comparable, value))
    return frozenset(value) if isinstance(value, set | frozenset) else repr(value)


class Replay:
    """This stands in for Python's `random`. It follows a path of rolls, and asks for more at its end."""

    def __init__(self, path):
        self.path = iter(path)

    def choice(self, items):
        for place in self.path:
            return items[place]
        raise paths.Fork([(place, Fraction(1, len(items))) for place in range(len(items))])

    def randint(self, low, high):
        return self.choice(range(low, high + 1))

    def randrange(self, stop):
        return self.choice(range(stop))

    def sample(self, items, count):
        return list(self.choice(list(itertools.permutations(items, count))))

    def shuffle(self, items):
        items[:] = self.choice(sorted(set(itertools.permutations(items))))


def in_python(code, path):
    names = {module.__name__: module for module in (math, itertools, functools, collections)} | {"random": Replay(path)}
    bounded(exec, code, names)
    return comparable(names["result"])


def bounded(function, *arguments):
    """It is an error to take so many steps or items that a loop must be feeding itself."""
    steps, before = itertools.count(), sys.gettrace()

    def trace(frame, *_):
        if next(steps) > 3000 or any(type(x) in (list, str) and len(x) > 200 for x in frame.f_locals.values()):
            raise ValueError
        return trace if frame.f_code.co_filename == "program" else None

    sys.settrace(trace)
    try:
        return function(*arguments)
    finally:
        sys.settrace(before)


def verdict(seed):
    """The result says what came of one program. It is an error if Oddly's answer is not Python's."""
    block, result = Writer(seed).program()
    text = "\n".join([*lines(block, braces=True), result])
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile("\n".join([*lines(block, braces=False), f"result = {result}"]), "program", "exec")
        wanted = paths.chances_of(functools.partial(in_python, code), 1500)
    except (Failed, paths.TooLong, RuntimeError, SyntaxError, NameError):
        return "not Python"
    try:
        with checking_passes(), comparing.using(way := WAYS[seed // 2 % len(WAYS)]) as session:
            value = session.run(text)[-1].value
    except oddly.OddlyError as error:
        assert REFUSAL.search(error.message), f"{text}\n{way}: {error}"
        return "refused"
    got = {comparable(x): p for x, p in (value.items() if isinstance(value, oddly.Distribution) else [(value, 1)])}
    assert got == wanted, f"{text}\n{way}: {got}\n{wanted}"
    return "same"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print(collections.Counter(map(verdict, range(first, first + count))))
