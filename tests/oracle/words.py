"""These small programs are about counting, text, roots, symbol dice, explosions, endless counts and long runs."""

from oracle.writer import Sprinkled, Writer


class Wordy(Sprinkled):
    def prelude(self):
        return [f"def odd(x) = x % 2; def far(x) = abs(x - {self.small()})"]

    def key(self):
        return f"key = {self.pick('abs', 'odd', 'far')}"

    def root(self):
        return f"sqrt({self.pick('d4', 'd2 + 4', '8', '1/3', 'd3 - 1', 'd3 - 2')})"

    def own_numbers(self, depth):
        def x():
            return self.number(depth)

        def pair():
            return f"{self.pick('d2', '2d2')}, {self.pick('d3', 'd2 > 1')}"

        return [
            lambda: f"product({self.items(0)})",
            lambda: f"{self.pick('gcd', 'lcm')}({self.pick(lambda: self.items(0), lambda: f'{x()}, {x()}')})",
            lambda: f"perm({self.pick('d3', '4')}{self.pick('', ', d3 - 1')})",
            lambda: f"{self.pick('max', 'min')}({self.pick(self.items, lambda: f'{x()}, {x()}')}, {self.key()})",
            lambda: f"max({self.items(0)}, {self.key()}, default = 5)",
            lambda: f"count(f'{{ {x()} }}:{{ {self.items(0)} }}{{ {x()} / 3:{self.pick('.1f', '.0%')}}}', '1')",
            lambda: f"len(str({self.pick(x, self.items, lambda: f'({self.truth(0)})')}))",
            lambda: f"floor(9 * ({self.root()} - {self.root()}) / (1 + {self.root()} + {self.root()}))",
            lambda: f"floor(({self.root()} + {x()}) * {self.root()})",
            lambda: f"covariance({pair()})" if not self.in_loop else x(),
        ]

    def own_lists(self):
        def rows():
            return f"{self.pick('subsets', 'permutations')}({self.items(0)}[:3]{self.pick('', ', 2', ', d2')})"

        return [
            lambda: f"sorted({self.items(0)}, {self.key()}{self.pick('', ', reverse = true')})",
            lambda: f"[sum(row[:2]) for row in {rows()}]",
        ]


def associations(writer):
    writer.term = lambda: writer.pick("d2", "d3", "d{0, 0, 1}")
    lines = [writer.new("v", writer.number(1), writer.numbers) for _ in range(2)]
    a, b = writer.mine
    x, y = writer.pick(a, f"{a} + {b}", f"{a} > 1"), writer.pick(b, f"max({a}, {b})", f"{b} + d2 given {a} >= {b}")
    return [*lines, writer.pick(f"covariance({x}, {y})", f"floor(100 * correlation({x}, {y}))")]


def symbol_dice(writer):
    pick = writer.pick

    def face():
        """To the naive evaluator, maps that differ only in their order are one face. So none do."""
        if not (keys := pick("ab", "ab", "ab", "a", "bc", None, None)):
            return pick("{}", "{b: 3, a: 1}")
        return "{" + ", ".join(f"{key}: {pick(0, 1, 1, 2, -1, 'true', pick(1, 1, 1, '1/2'))}" for key in keys) + "}"

    def die():
        return f"d{{{', '.join(face() for _ in range(pick(2, 2, 3)))}}}"

    def several(depth=1):
        return pick(
            lambda: f"sum(repeat({pick(1, 2, 3, 'd2')}, {pick('one', 'two')}))",
            lambda: f"sum({pick('one', 'one + two', '2 * two')} for i in 1..2)",
            lambda: f"{pick(2, 3)}{die()}",
            lambda: f"sum({pick('pool(one, two, one)', 'repeat(3, one)', 'deal(2, cards)')}{pick('', '[:2]')})",
            lambda: f"({several(0)} {pick('+', '-')} {pick('two', face, '{a: d2, b: d2}')})" if depth else "one",
            lambda: pick(f"(d2 * {several(0)})", f"({several(0)} / 2)", f"(-{several(0)})") if depth else "two",
        )

    lines = [f"def one = {die()}; def two = {die()}; cards = [{face()}, {face()}, {face()}]", f"r = {several()}"]
    lines += pick([], [], ["for i in 1..2 { r += two }"], ["if get(r, 'a', 0) > 0 { r -= one }"])
    questions = ["r", "keys(r)", "E(r)", "r.a", "[r.a, get(r, 'b', 7)]", "get(r, 'a', 0) > get(r, 'c', 0)"]
    return [*lines, pick(*questions, "E(r given 'a' in r)", "E({x: get(r, 'b', 0), y: d3})")]


def explosions(writer):
    """Most faces are calm, so that the naive evaluator can follow most runs."""
    pick = writer.pick

    def term():
        die, faces = pick(
            ("d{1: 12, 2: 1, 3: 1}", "2..3"),
            ("d{1: 1, 2: 12, 4: 2}", "[1, 4]"),
            ("d{0: 1, 1: 9, 2: 9, 3: 1}", pick("0", "[0, 3]", "[3, 7]")),
            ("d{-1: 1, 1: 15, 2: 1, 5: 1}", pick("[-1, 2]", "[2, 5]", "[-1, 2, 5]")),
        )
        keep = pick("", "", "", "kh1", "kh2", "kl1", "dl1", "dh1", "dl1dh1")
        return f"{pick(1, 2, 2)}{die}{pick('!', '!', '!!')}({faces}){keep}"

    writer.term = term
    line = writer.new("s", f"pool({term()}{pick('', '', ', [2]', ', d2')})", writer.lists)
    direct = pick(term, lambda: f"{term()} >= {pick(3, 5)}", lambda: f"successes({term()}, 2) % 2")
    writer.lists *= 20
    writer.term = writer.small
    return pick([direct], [line, writer.number()], [line, f"[{writer.truth()}, {writer.truth()}]"])


def endless_counts(writer):
    pick = writer.pick
    count = pick("geometric(4/5)", "(geometric(5/6) - 1)", "d{1: 7, 2: 1}!", "d{0: 9, 1: 1, 2: 1}!(1..2)")
    gain = pick("d2", "d{0, 0, 1}", "2", "d{1: 9, 2: 1}!", "d{-1, 1}")
    body = pick(
        f"t += {gain}",
        f"t += {gain}",
        "t = max(t, d3)",
        "t = (t + d2) % 3",
        f"if i % 2 == 0 {{ t += {gain} }}",
        f"if i {pick('<= 1', '> 2', '== n', '> 3 - n', '>= n - 1')} {{ t += {gain} }}",
        "if d3 == 1 { break }; t += 1",
        pick("t += i", "t += n", "observe d3 > 1; t += 1"),
    )
    loop = pick(
        f"for i in {pick(0, 1, 1, 2)}..{pick('n', 'n', 'n + 1', '2 * n')} {{ {body} }}",
        f"while i {pick('<', '<=', '!=')} {pick('n', 'n', 'max(n, 2)', 'n + 1')} {{ i += 1; {body} }}",
        f"while n {pick('> 0', '!= 0', '> 1')} {{ n -= 1; {body} }}",
        f"t = {pick('n d2', 'n d3kh', 'binomial(n, 1/3)', 'successes(n d3, 3)', 'sum(d2 for j in 1..n)')}",
        f"t = {pick('sum', 'len', 'max')}(repeat(n, {gain}))",
        f"t = 0 + {pick('any', 'all')}(x == 1 for x in pool(n d2))",
    )
    setup = pick("", "", "", "observe n > 1; ", "if n > 2 { t = 5 }; ")
    code, result = f"t = {pick(0, 0, 'd2')}; i = 0; {setup}{loop}", pick("t", "t", "t", "t", "t + i", "t + n", "t > 2")
    return pick(
        [f"n = {count}; {code}", result],
        [f"def f(n) {{ {code}; return {result} }}", f"f({count})"],
        [f"def f() = {gain} {pick('+', '-')} {count} + (f() if d5 == 1 else {pick(0, count)})", "f()"],
    )


def long_runs(writer):
    pick = writer.pick
    writer.term = lambda: pick("d2", "d2", "d{0, 0, 1}", "d{-1, 1}")
    lines = [writer.new("v", pick("2", "d2"), writer.numbers)]
    inner = writer.inner(numbers=["x"] * 4)
    moves = [pick("x", "x + 1", lambda: f"x + {inner.number(0)}", lambda: inner.number(1)) for _ in range(2)]
    lines.append(f"def step(x) = floor({moves[0]} if x {pick('<', '==', '>')} {writer.small()} else {moves[1]}) % 5")
    roll = f"long_run(step, {pick(writer.small, 'd3', *writer.mine)})"
    return [*lines, pick(roll, roll, f"E({roll})", f"[{writer.mine[0]}, {roll}]")]


FAMILIES = {
    "associations": (Writer, associations),
    "symbol dice": (Writer, symbol_dice),
    "explosions": (Writer, explosions),
    "endless counts": (Writer, endless_counts),
    "long runs": (Writer, long_runs),
}
