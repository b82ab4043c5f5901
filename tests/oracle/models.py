"""These are small models as a programmer would write them. Each sets off some reduction, or only just fails to allow
it.
"""

NEAR_MISS = 0.13


class Modeller:
    """A modeller writes a function with some variables and one loop, and a question about its result."""

    def __init__(self, random, endless=False):
        self.random, self.endless = random, endless

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def either(self, usual, near_misses):
        return self.pick(*(near_misses if self.random.random() < NEAR_MISS else usual))

    def some(self, usual, near_misses, most=2):
        return [self.either(usual, near_misses) for _ in range(self.random.randint(1, most))]

    def loop(self, body, conditions=()):
        body, rounds = "; ".join(body), self.pick(2, 2, 3, 3, 4)
        loops = [
            f"for turn in 1..{rounds} {{ {body} }}",
            f"for turn in 1..{self.pick(rounds, 'd2', 'd3 - 1')} {{ {body} }}",
            f"turn = 0; while turn < {rounds} {{ turn = turn + 1; {body} }}",
        ]
        for condition in conditions:
            loops += [f"turn = 0; while turn < {rounds} and {condition} {{ {body}; turn += 1 }}"]
            loops += [f"for turn in 1..{rounds} {{ {body}; if not ({condition}) {{ break }} }}"]
            loops += [f"turn = 1; while {condition} {{ {body} }}"] * 3 * self.endless
        return self.pick(*loops, *[f"turn = 1; while d3 == 1 {{ {body} }}"] * self.endless)

    def program(self, start, loop, result, helpers=(), question=None):
        """The function ends with `result`, which is its last statements and a number."""
        *last, number = result if isinstance(result, tuple) else (result,)
        statements = "; ".join([start, loop, *last])
        if "choose" in statements or "oppose" in statements:
            question = self.pick("best({})", "least({})", "best({} >= 2)")
        elif not question:
            question = self.pick("{}", "E({})", "E({})", "E(2 * {} + 1)", "P({} >= 2)", "variance({})")
        if question.startswith(("best", "least")) or "return" in statements or self.random.random() < 0.8:
            wrap, field = self.pick(("{}", ""), ("{}", ""), ("{{it: {}, other: 1}}", ".it"), ("[0, {}]", "[1]"))
            wrap, field = ("{}", "") if "return" in statements else (wrap, field)
            return [
                *helpers,
                f"def f() {{ {statements}; return {wrap.format(number)} }}",
                question.format(f"f(){field}"),
            ]
        return [*helpers, statements, question.format(f"({number})")]


def unread(m):
    """These programs call for slicing, splitting and folds."""
    start = "xs = [0, 0, 0]; box = {a: 0, b: 1, deep: [0, 0]}; log = []; t = 0"
    usual = ["xs[d3 - 1] += 1", "xs[d3 - 2] += turn", "i = d3 - 1; xs[i] = xs[i] + d2", "xs[1] = d2", "t += d2"]
    usual += ["box.a += d2", "box[d{'a', 'b'}] += 1", "box.deep[d2 - 1] += 1", "box.a, box.b = box.b, box.a + d2"]
    usual += ["box = {a: box.a + d2, b: box.a, deep: box.deep}", "box = bump(box)", "old = box; box.a += 1; t += old.a"]
    usual += ["log += [d3]", "r = d2; log = log + [r, 3]; t += r", "if d2 == 1 { log += [turn] }", "log = [d2]"]
    usual += ["for k in 1..d2 { xs[k] += 1 }", "for x in log { t += x }", "if xs[0] > 0 { box.b += 1 }"]
    misses = ["xs[d4 - 1] += 1", "xs[d2] = 1 / (d3 - 1)", "log += [1 / (d2 - 1)]", "box[d{'a', 'c'}] = 1"]
    misses += ["box[d{'a', 'c'}] += 1", "observe xs[1] == 0", "log += [d{1, true}]", "log += [d{1, 'a'}]", "xs += [0]"]
    misses += ["log += [few(d3)]", "while box.b > 2 { }", "assert xs[2] < 2", "log = [d2] + log", "t += xs[t]"]
    results = ["xs[0]", "xs[-1]", "xs[0] - xs[1]", "sum(xs)", "box.a", "box.b", "box.deep[1]", "t", "t", "len(log)"]
    results += ["sum(log)", "max(log)", "min(log + [5])", "log[-1]", "log[0] + len(log)", "count(log, 2)", "(3 in log)"]
    results += ["sum(log[-2:])", "count(x > 1 for x in log)", "all(x < 3 for x in log)", "len(box)", "xs[t % 3]"]
    helpers = ["def bump(m) { m.a += d2; return m }", "def few(x) { observe x < 3; return x }"]
    loop = m.loop(m.some(usual, misses, 3), ["box.a < 3", "len(log) < 3", "xs[0] < 2"])
    return m.program(start, loop, m.pick(*results), helpers)


def spelled(m):
    """These programs call for folds of text."""
    usual = ["s += coin", "s = s + d{'H', 'T', 'HT', ''}", "c = coin; s += c + c", "if flip() { s += 'T' }", "s = coin"]
    usual += ["t += len(s)", "t += 'HH' in s", "t += s[-2:] == 'TH'"]
    misses = [
        "s = coin + s",
        "s += s[:1]",
        "t += count(s, 'HH')",
        "s += d{'H', 1}",
        "t += s[1] == 'H'",
        "t += coin in s",
    ]
    results = ["len(s)", "('HT' in s)", "('THT' in s) + 2 * ('HH' in s)", "(s[-1] == 'H')", "(s[0] == s[-1])", "t"]
    results += ["(s[-3:] == 'HTH') + len(s)", "('' in s)", "('TT' not in s) + t"]
    loop = m.loop(m.some(usual, misses, 3), ["'HT' not in s", "len(s) < 3", "s[-2:] != 'HH'"])
    return m.program(m.pick("s = ''; t = 0", "s = 'TH'; t = 0"), loop, m.pick(*results))


def alike(m):
    """These programs call for symmetry, saturation and linearity, on a list or map with an item for each thing."""
    first, keys = m.pick(("d3 - 1", "0..2"), ("d3 - 1", "0..2"), ("d3", "1..3"))
    things = m.pick("[0] * 3", "[1, 1, 0]", "repeat(3, d2 - 1)") if keys == "0..2" else "[0] * 4"
    things, items = m.pick((things, "xs"), (things, "xs"), (f"{{k: 0 for k in {keys}}}", "values(xs)"))
    who = m.either([first, first, f"d({keys})", "any_one"], ["d2", "d{1, 2, 2, 0}", "d3 - 2", "1", "min(d2, d2)"])
    usual = [f"xs[{who}] += 1", f"xs[{who}] += 1", f"i = {who}; xs[i] = 1 - xs[i]", f"xs = mark(xs, {who})"]
    usual += [f"i = {who}; if i == last {{ t += 1 }}; last = i", f"i = {who}; if xs[i] == 0 {{ t += 1 }}; xs[i] = 1"]
    usual += [f"for c in {x} {{ xs[c] += 1 }}" for x in (f"repeat(2, {who})", f"draw(2, {keys})", "pool(2d2)")]
    usual += [f"for k in {keys} {{ {x} }}" for x in ("if xs[k] == 0 { xs[k] = d2 - 1 }", "t += xs[k]", "xs[k] //= 2")]
    usual += [f"i = {way}([k for k in {keys} if xs[k] == min({items})]); xs[i] += d2" for way in ("d", "choose")]
    usual += [f"i = {who}; j = {first}; if xs[j] < xs[i] {{ i = j }}; xs[i] += 1", f"xs[{who}] -= 1"]
    usual += ["xs = [x + d2 - 1 for x in xs]", "xs[d([k for k, x in enumerate(xs) if x < 9])] += 1"] * (items == "xs")
    misses = ["xs[1] += 1", f"t += {who}; xs[{who}] += 1", f"i = {who}; xs[i] += i", f"i = {who}; xs[i] += xs[i - 1]"]
    misses += [f"for k in {keys} {{ {x} }}" for x in ("t = 2 * t + xs[k]", "xs[k] += xs[1]", "last = k", "t = xs[k]")]
    misses += [f"for k in {keys} {{ if xs[k] == 0 {{ xs[k] = 1; break }} }}", f"xs[index({items}, max({items}))] = 0"]
    misses += [
        f"t += any(1 / x > 0 for x in {items})",
        f"xs[{who}] = true",
        f"i = {who}; if i < last {{ t += 1 }}; last = i",
    ]
    misses += [
        f"observe xs[{who}] < 2",
        f"for c in draw(2, {keys}) {{ t = 2 * t + xs[c]; xs[c] += 1 }}",
        "xs[last] += 1",
    ]
    misses += [f"i = {who}; xs[i] += 1; for k in 1..i {{ t += 1 }}", f"for x in {items} {{ assert x < 2; t += x }}"]
    results = [f"{f}({items})" for f in ("max", "min", "sum")] + [
        f"count({items}, 0)",
        f"(max({items}) >= 2)",
        "t",
        "t",
    ]
    results += [f"count(x == 1 for x in {items})", f"len([k for k in {keys} if xs[k] > 0])", f"sorted({items})[1]"]
    results += [
        f"sum(x * x for x in {items})",
        f"all(x > 0 for x in {items})",
        "xs[1]",
        f"count(x < 0 for x in {items})",
    ]
    results += [(f"n = 0; for x in {items} {{ {x} }}", "n") for x in ("if x > n { n = x }", "if x == 0 { n += 1 }")]
    results += [(f"n = 1; for k in {keys} {{ n += xs[k] > 0 }}", "n * t"), f"count(xs[k] == xs[1] for k in {keys})"]
    near = [
        f"index({items}, max({items}))",
        "last",
        f"sum(k * xs[k] for k in {keys})",
        f"{items}[-1]",
        f"sum({items}[1:])",
    ]
    helpers = ["def mark(ys, k) { ys[k] = 1; return ys }", f"def any_one = {first}"]
    loop = m.loop(m.some(usual, misses), [f"0 in {items}", f"max({items}) < 2"])
    return m.program(f"xs = {things}; last = {m.pick(-1, 1)}; t = 0", loop, m.either(results, near), helpers)


def seen(m):
    """These programs call for symmetry, on a list or map of the things that have come up."""
    die = m.either(["d3", "d4", "d{'a', 'b', 'c'}"], ["d{1, 1, 2, 3}", "d{1, true, 2}", "(d3 // 2)"])
    usual = [f"x = {die}; if x in got {{ t += 1 }} else {{ got += [x] }}", f"got += [{die}]", f"m[{die}] = 1"]
    usual += [
        f"x = {die}; m[x] = get(m, x, 0) + 1",
        f"got = unique(got + repeat(2, {die}))",
        f"if {die} in m {{ t += 1 }}",
    ]
    usual += [f"x = {die}; got = [y for y in got if y != x] + [x] * (d2 - 1)", f"got = sorted(got + [{die}])"]
    usual += ["for y in got { m[y] = 2 }", "if got != [] { m[d(got)] = 3 }", f"sizes += [count(got, {die})]"]
    misses = [f"got = got[-1:] + [{die}]", "got += [1]", "m[2] = 1", "for y in got { sizes += [count(got, y)] }"]
    misses += [f"if got[:1] == [{die}] {{ t += 1 }}", "for y in m { t = 2 * t + m[y] }", "sizes += values(m)"]
    results = ["len(got)", "len(unique(got))", "len(m)", "t", "max(values(m) + [0])", "count(y in m for y in got)"]
    results += ["max([count(got, y) for y in got] + [0])", "sorted(sizes + [0, 1])[1]", "sum(n for y, n in items(m))"]
    near = ["(1 in got)", "(got[0] == got[-1])", "values(m)[0]", "(keys(m) == got)", "(got == sorted(got))", "sizes[0]"]
    usual += [f"got = repeat(4, {die})", f"t += any(y == x for y in got for x in [{die}])"]
    loop = m.loop(m.some(usual, misses, 3), ["len(m) < 2", "len(unique(got)) < 2"])
    return m.program("got = []; m = {}; sizes = []; t = 0", loop, m.either(results, near))


def nested(m):
    """These programs read like things into nested lists and maps, whose order symmetry and folds must keep."""
    keys, things, counts = m.pick(("0..2", "[0] * 3", "xs"), ("0..2", "{k: 0 for k in 0..2}", "values(xs)"))
    fill = m.pick("xs[d3 - 1] += 1", "xs[d3 - 1] += 1", "xs[d3 - 1] = d2", "i = d3 - 1; xs[i] += 1; last = i")
    each = m.pick(
        f"for n in {counts} {{ STEP }}", f"for k in {keys} {{ n = xs[k]; STEP }}", "for k in xs { n = k; STEP }"
    )
    # How a box starts, what a round does to it, and a list of numbers that shows its order.
    start, steps, shown = m.pick(
        ("[{}, {}]", ["box[n % 2][n] = true", "box[0][n] = get(box[0], n, 0) + 1"], "[k for b in box for k in b]"),
        ("{a: {}, b: {}}", ["box.a[n] = 1", "box['a' if n < 2 else 'b'][n] = 1"], "keys(box.a) + keys(box.b)"),
        ("{a: [{}], b: 0}", ["box.a[0][n] = 1", "box.a[0][-n] = 1"], "keys(box.a[0])"),
        ("{k: {} for k in 0..2}", ["box[last][n] = 1", "box[d3 - 1][n] = 1"], "keys(box[last])"),
        ("[{} for k in 0..2]", ["box[last][n] = 1", "box[d3 - 1][n] = 1"], "keys(box[last])"),
        ("[[], []]", ["box[n % 2] += [n]", "box[0] = box[0] + [n]", "box[1] = [n]"], "box[0] + box[1]"),
        ("{a: [], b: 0}", ["box.a += [n]", "box.b += n", "box.b = n"], "box.a + [box.b]"),
        ("[[0, 0], [0, 0]]", ["box[n % 2][min(n, 1)] += n", "box[0][n % 2] = n"], "box[0] + box[1]"),
        ("{}", ["box[[n]] = 1", "box[[true if n == 0 else 1]] = 1"], "[len(str(k)) + k[0] for k in box]"),
        ("{}", ["if n == 0 { box[true] = 1 } else { box[1] = 1 }"], "[len(str(k)) for k in box]"),
        ("{}", ["box[{a: 1, b: 2} if n == 0 else {b: 2, a: 1}] = 1"], "[values(k)[0] for k in box]"),
        ("{}", ["if n > 0 { box[0] = get(box, 0, 0) + 1 } else if last == 9 { box[0] += 1 }"], "values(box)"),
        ("{}", ["box += {(n): 1}", "box[n] = {(n): 1}[n]", "box = box + {2: n, 1: n}"], "keys(box)"),
        ("[]", ["box += [{(n): 1}]", "box += [[n, 0]]"], "[k for b in box for k in b]"),
        ("['', '']", ["box[n % 2] += str(n)", "box[0] = str(n)"], "[index('01234567890', c) for c in box[0] + box[1]]"),
    )
    read = each.replace("STEP", "; ".join(m.some(steps, steps)))
    results = [f"({shown} + [9])[0]", f"([9] + {shown})[-1]", f"sum(i * x for i, x in enumerate({shown}))"]
    results += [f"len({shown})", f"sum({shown})"]
    again = f"for turn in 1..3 {{ {fill}; box = {start}; {read} }}"
    loop, after = m.pick((m.loop([fill]), read), (m.loop([fill]), read), (again, "t = 0"))
    return m.program(f"xs = {things}; last = 0; box = {start}", loop, (after, m.pick(*results)))


def scores(m):
    """These programs call for factoring and averages, on numbers."""
    a, b, start = m.pick(("a", "b", "a = 0; b = 1"), ("s[0]", "s[1]", "s = [0, 1]"), ("s.a", "s.b", "s = {a: 0, b: 1}"))
    both = "s" if "[" in a else f"[{a}, {b}]"
    usual = [f"{a} += d2", f"{b} += d3 - 1", f"{a} += d2; {b} = {b} + d2", f"{b} = move({b})", f"t += {a} > {b}"]
    usual += [f"if flip(1/3) {{ {a} += 1 }} else {{ {b} += 1 }}", f"if {a} < {b} {{ {a} = {b} }}", "t += d2"]
    usual += [f"{a} += d2; if {a} >= 3 {{ return t }}", f"{b} += d2; if {b} >= 4 {{ return 5 }}", "t = t / 2 + d2"]
    usual += [f"{a} += d3 if choose([true, false]) else 2", f"{a}, {b} = {b}, {a} + d2", f"t += {b} - {a}"]
    usual += ["s[turn % 2] += d2", "s = [x + d2 for x in s]", "for k in 0..1 { if s[k] < 3 { s[k] += d2 } }"] * (
        "[" in a
    )
    misses = [
        f"if {a} > 2 {{ t += 1 }}",
        f"{a} = 0",
        f"{a} = 2 * {a} - d2",
        f"{a} = 0; {b} = 0",
        f"t += d(abs({a}) + 1)",
    ]
    misses += [f"observe {a} <= {b} + 1", f"t = t * t + {a}", f"t += 1 / ({a} - 2)", f"t += {a}", f"{b} += d2 / 2"]
    results = [
        f"({a} - {b})",
        f"({a} > {b})",
        f"abs({a} - {b})",
        f"lead({a}, {b})",
        f"(max({both}) - min({both}))",
        "t",
    ]
    results += [f"max({both})", f"({a} + {b})", f"index({both}, max({both}))", f"({a} * {b})", f"(t * {a})", f"{a}"]
    results += [f"(({a} > 1) + ({b} > 1))", f"(t if {a} > {b} else 0)"]
    helpers = ["def move(x) = x + d2", "def lead(x, y) { if x > y { return 2 }; return x == y }"]
    conditions = [f"abs({a} - {b}) < 3", f"max({both}) < 4", f"any(x < 3 for x in {both})", f"{a} < 3 and {b} < 4"]
    return m.program(f"{start}; t = 0", m.loop(m.some(usual, misses, 3), conditions), m.pick(*results), helpers)


def gaps(m):
    """These programs can be reduced to the differences between their variables."""
    a, b, c, start = m.pick(("a", "b", "c", "a = 0; b = 1; c = 0"), ("s[0]", "s[1]", "s[2]", "s = [0, 1, 0]"))
    three = "s" if "[" in a else "[a, b, c]"
    usual = [f"{a} += d2", f"{b} = {b} + d3 - 2", f"{c} = max({a}, {b}) + d2", f"t += {a} > {b}", f"t += {c} - {a}"]
    usual += [f"{a}, {b} = {b} + d2, {a}", f"if {a} + 1 <= {c} {{ {b} += d2 }}", f"{a} += choose([0, 1]) * d2"]
    usual += [f"if {a} - {b} > 1 {{ {a} = 0; {b} = 0; {c} = 0 }}", f"t += count({three}, min({three})) + d2"]
    misses = [f"{a} = 0", f"{a} += {b}", f"t += {a} + {b} > {c}", f"{b} = -{b}", f"t += {a} == 2", f"{c} = d2"]
    results = [f"({a} - {b})", f"index({three}, max({three}))", f"sum(x - {a} for x in {three})", f"({a} >= {c})", "t"]
    loop = m.loop(m.some(usual, misses, 3), [f"max({three}) - min({three}) < 3", f"abs({a} - {b}) < 3"])
    return m.program(f"{start}; t = 0", loop, m.either(results, [f"sum({three})", a, f"({a} - 2 * {b})"]))


def terms(m):
    """These programs ask for means and variances that linearity can take apart."""
    who = m.pick("d4 - 1", "d4 - 1", "d{0, 1, 2, 3, 0}", "min(d4, d2) - 1")
    usual = [f"xs[{who}] += 1", f"xs[{who}] = d2", f"i = {who}; xs[i] = 1 - xs[i]", f"xs[{who}] += turn; t += 1"]
    misses = [
        f"i = {who}; observe i > 0 or turn > 1; xs[i] += 1",
        "observe xs[0] < 2",
        "xs[d5 - 1] += 1",
        "xs[0] = xs[1]",
    ]
    results = [
        "count(xs, 0)",
        "count(x > 1 for x in xs)",
        "sum(x * x for x in xs) / 2",
        "len([x for x in xs if x > 0])",
    ]
    results += ["sum(k * x for k, x in enumerate(xs))", "sum(xs[k] * xs[k - 1] for k in 0..3)", "sum(xs[1:])"]
    results += [("n = 2; for x in xs { if x == 0 { n += d2 } }", "n"), ("for k in 0..3 { t -= xs[k] > k }", "t * turn")]
    results += ["(xs[0] > 0) + (xs[1] > 1) - (xs[2] == xs[3])", "(count(xs, 1) if turn > 2 else 1)"]
    near = ["sum(1 / x for x in xs)", "count(xs, 0) ^ 2", "count(xs, 0) * count(xs, 1)", "count(xs, d2)"]
    near += ["sum(inf if x > 1 else 0 for x in xs)", ("n = 1; for x in xs { n = n * 2 + x }", "n")]
    loop = m.loop(m.some(usual, misses, 1))
    return m.program(
        "xs = [0] * 4; t = 0; turn = 0", loop, m.either(results, near), question=m.pick("E({})", "variance({})")
    )


def scaled(m):
    """These programs keep products, which can be reduced to counts of factors."""
    usual = ["x *= d{2, 1/3}", "if flip() { x = x * 3/2 } else { x = x / 2 }", "x = d{0, 1, -2} * x", "t += d2"]
    usual += ["bet = x / 4; x += bet if d2 == 1 else -bet", "if t < 2 { x *= d2 }", "if d3 == 1 { x = 0 }"]
    misses = [
        "x = x * d2 + 1",
        "x = x * x / d2",
        "if x > 2 { x /= d2 }",
        "t += x",
        "x = d2",
        "x /= d2 - 1",
        "x *= turn",
    ]
    start = f"x = {m.pick(1, 3, 'd2', 'd{0, -1/2}')}; t = 0"
    return m.program(start, m.loop(m.some(usual, misses), ["t < 3"]), m.pick("x", "x", "(x > 1)", "(x + t)", "(x * t)"))


def networks(m):
    """These programs make some rolls and go over them later, so that elimination can choose another order."""
    step = m.pick("flip(2/3 if xs[-1] else 1/4)", "d2 == 1", "flip() and not xs[-1]", "d(table[xs[-1]]) == 'on'")
    rolls = m.pick(
        "xs = repeat(4, flip(1/3))",
        "xs = [d3 == 1 for i in 1..4]",
        f"xs = [flip()]; for i in 1..3 {{ xs += [{step}] }}",
        f"xs = [flip()]; while len(xs) < 4 {{ xs = xs + [{step}] }}",
        "xs = [false] * 4; for i in 0..3 { if xs[i - 1] or flip() { xs[i] = d2 == 1 } }",
        "xs = more(more([true, flip()]))",
    )
    usual = ["t += xs[i]", "if xs[i] { t += i } else { u -= 1 }", "u = max(u, i * xs[i])", "t = 2 * t + xs[i]"]
    usual += ["observe xs[i] or i < 2", "observe flip(1/2 if xs[i] else 1)", "if xs[i] and xs[i - 1] { break }"]
    usual += [
        "if xs[i] { if xs[0] { continue }; t -= 2 * u; u += 1 }",
        "if xs[i] and t > 0 { return u }",
        "t, u = u, t",
    ]
    usual += [
        "box[i % 2] += xs[i]",
        "if xs[i] { box = [box[1], t] }",
        "xs[i - 1] = xs[i] != xs[i - 1]",
        "u += xs[i] / 2",
    ]
    misses = ["if t != 0 { u += 2 / t }", "u += 1 / (t - 2)", "if not xs[i] { observe t > 0; u += 1 // t }"]
    misses += ["observe t != 1; u += 1 / (t - 1)", "u += 1 / (t - 1); observe t != 1", "assert t < 3", "u += xs[i + 1]"]
    misses += ["if xs[i] { v = 6 / (t + 1) } else { observe false }; u += v", "if xs[i] { box += [1] }", "u += few(t)"]
    misses += ["while t > 2 { }", "box[xs[i] + 0] += 1", "u += (t given xs[i] or t > 0)", "if xs[i] { w = t }; u += w"]
    misses += ["if t > 0 and 2 / t > 1 { u += 1 }", "u += any(1 / (t - x) > 0 for x in [0, 1])", "t = d{true, 1}"]
    body = [m.pick(*m.pick(usual, usual, misses)) for _ in range(m.pick(1, 2, 3))]
    loops = [f"for i in 0..3 {{ {'; '.join(part)} }}" for part in m.pick([body], [body[:1], body[1:]])]
    results = ["t", "(t - u)", "(t > u)", "max(t, u, box[0])", "xs[1]", "count(xs)", "sum(box)", "(xs[:2] == xs[2:])"]
    results += ["count(a and not b for a, b in zip(xs, xs[1:]))", "any(x and t < 2 for x in xs)", "(true in xs[1:])"]
    results += ["(sum(1 for x in xs if x) > 3 * t - sum(xs[1:]))", "len([x for x in xs if x])", "all(xs[:3])"]
    if "ys" in (result := m.pick(*results, "(t + max(ys) - u * min(ys))", "(max(ys) > t or min(ys) < u)")):
        loops += ["ys = repeat(3, d2)"]
    helpers = [
        "table = {(true): {on: 1/3, off: 2/3}, (false): {on: 1, off: 1}}",
        "def more(ys) = ys + [ys[0] and flip()]",
    ]
    helpers += ["def few(x) { observe x < 2; return x }"]
    return m.program(f"t = 0; u = 0; box = [0, 1]; {rolls}", "; ".join(loops), result, helpers)


def hands(m):
    """These programs keep hands of dice or cards, whose order may or may not be read."""
    die = m.pick("d3", "d{1, 2, 'a'}", "d{'a', 'b', 'c'}", "d{1, 1, 2}")
    dice = m.pick(f"repeat(3, {die})", f"[{die} for k in 1..2]", f"pool(repeat(2, {die}))")
    top = "hand += deck[:1]; deck = deck[1:]"
    usual = [
        f"hand = [x for x in hand if x != 1] + repeat(d2 - 1, {die})",
        "if 2 in hand { hand = without(hand, [2]) }",
    ]
    usual += [
        "t += count(hand, 1)",
        "for x in hand { t += x == 2 }",
        "if len(hand) > 1 { hand = without(hand, hand[:0]) }",
    ]
    if m.random.random() < 0.5:
        start = f"deck = shuffle({m.pick('[1, 1, 2, 2, 3]', '[1, 2, 2, 1, 1, 2]')}); hand = deck[:2]; deck = deck[2:]"
        usual += [f"if 1 in hand {{ hand = without(hand, [1]); {top} }}", top, f"if 2 in hand {{ {top} }}"] * 2
        misses = ["t += deck[:1] == hand[:1]", "old = hand", f"old = deck[:1]; {top}", "t += old == hand"]
    else:
        start, pools = f"hand = {dice}", ("pool(2d3)", dice, f"sorted(repeat(2, {die}))")
        usual += [f"for x, n in tally({xs}) {{ t += n * (x == 2) }}" for xs in ("draw(2, [1, 2, 2])", "repeat(2, d3)")]
        usual += ["t += count(a == b for a, b in zip(shuffle([1, 2, 2]), [2, 1]))"]
        usual += [f"kept = choose(subsets(hand)); hand = kept + repeat(2 - min(len(kept), 2), {die})"] * 3
        usual += [f"for x in {pool} {{ if x == 2 {{ t += 2 }} else {{ t -= 1 }} }}" for pool in pools]
        usual += [
            f"for x in {pool} {{ if x > t {{ t = x }} }}" for pool in ("pool(2d3)", "pool((d2)d3)", "repeat(2, d3)")
        ]
        usual += ["for x, n in tally(2d3) { if x == 2 { continue }; t += n; if t > 3 { break } }"]
        usual += [f"rows = tally(2d3); for x, n in rows {{ t += n * x; {end} }}" for end in ("break", "t += len(rows)")]
        usual += ["rows = tally(2d2, d3); for x, a, b in rows { if a > b { break }; t += x }; t -= len(rows)"]
        misses = ["for x in pool(2d3) { t = 2 * t + x }", "for x in pool(2d3) { if x < 3 { t += x; break } }"]
        misses += ["for x in sorted(repeat(2, d3)) { t = 2 * t + x }", "for x, n in tally(repeat(2, d(d2))) { t += x }"]
        misses += ["for x, n in tally(6d2) { t = 2 * t + n }", "hand = choose(subsets(hand, 1))", "hand += [true]"]
    misses += [
        "t += hand[:1] == [1]",
        "hand = hand[1:]",
        "hand = without(hand, [1])",
        "t += 1 in without(hand, hand[:1])",
    ]
    results = [
        "count(hand, 1)",
        "(t + len(hand))",
        "(2 in hand)",
        "t",
        "sum(x == 2 for x in hand)",
        "len(unique(hand))",
    ]
    loop = m.loop(m.some(usual, misses, 2), ["1 in hand"])
    return m.program(f"{start}; t = 0; old = []", loop, m.either(results, ["(hand[-1:] == [2])", "(old == hand)"]))


def filters(m):
    """These programs keep lists that are filtered, maps that gain keys, and things that are seen in a pool."""
    start = f"xs = {m.pick('repeat(2, d3)', '[d2 + k for k in 0..1]', 'pool(2d2)')}; m = {m.pick('{}', '{2: 1}')}"
    tests = ["x > 1", "x != 2", "x % 2 == 1", "x == 3 or d2 == 1", "1 / (x - 1) < 1"]
    start += f"; ys = [x for x in xs if {m.pick(*tests)}]; seen = []; t = 0"
    dice = m.pick("pool(2d3)", "pool(2d3)", "repeat(2, d3)", "draw(2, [1, 1, 2, 3])", "pool(2d{1, true, 2})")
    steps = ["if x not in seen { seen += [x] }", "if x not in m { m[x] = 1; t += 1 }", "m[x] = get(m, x, 0) + 1"]
    steps += ["if x in seen { t += 1 } else { seen += [x] }", "m[x - 1] = min(2, get(m, x - 1, 0) + d2)"]
    near = [
        "if x - 1 not in seen { seen += [x] }",
        "if x not in seen { seen += [x]; t = 2 * t + x }",
        "m[x] = t; t += 1",
    ]
    near += ["if len(seen) < 2 { seen += [x] }", "m[x] = get(m, x - 1, 0) + 1", "m[x] = get(m, x, 1) + 1"]
    usual = [f"for x in {dice} {{ {m.either(steps, near)} }}"] * 3 + ["k = d3; m[k] = get(m, k, 0) + d2"]
    usual += ["for y in ys { t += d2 }", "ys = [y for y in ys if d2 == 1]"]
    results = ["len(seen)", "t", "get(m, 1, 0)", "(get(m, 2, 0) - get(m, 3, 0))", "len(m)", "len(ys)", "sum(ys)"]
    results += ["count(ys, 3)", "len([y for y in ys if y < 3])", "sum(2 * y for y in [x + 1 for x in ys])"]
    misses = [
        "(seen + [0])[0]",
        "(keys(m) + [0])[0]",
        "(1 in seen)",
        "(ys == [2, 3])",
        "any(1 / (y - 2) > 0 for y in ys)",
    ]
    return m.program(start, f"for turn in 1..2 {{ {m.pick(*usual)} }}", m.either(results, misses))


def deuces(m):
    """These programs compare scores with each other and with small numbers, so that only a far lead can be shifted."""
    a, b, start = m.pick(("a", "b", "a = 0; b = 0"), ("s[0]", "s[1]", "s = [0, 0]"), ("s.a", "s.b", "s = {a: 0, b: 0}"))
    both = "s" if "[" in a else "values(s)" if "." in a else "[a, b]"
    point = m.either(
        [f"if flip() {{ {a} += 1 }} else {{ {b} += 1 }}", f"{a} += d2; {b} += 1"], [f"{a} += d{{-2, 2}}; {b} += 1"]
    )
    usual = ["t += 1", f"t += {a} == 1", f"t += min({both}) >= 2", f"if {a} > {b} + 1 {{ {a} = 0; {b} = 0 }}"]
    usual += [f"t += ({a} + {b}) % 2", f"t += ({a} + {b}) // 2 % 2", f"t += {a} % 3", f"t += {a} + {b} > 3"]
    misses = [
        f"t += {a} // 2",
        f"{b} -= 2 * ({a} > 2)",
        f"t += {a} > turn",
        f"if {b} == 3 {{ {a} = 0 }}",
        f"t += {a} < 1",
    ]
    going = f"(max({both}) < 2 or abs({a} - {b}) < 2)"
    loop = f"turn = 0; while turn < 6 and {going} {{ {point}; {m.either(usual, misses)}; turn += 1 }}"
    results = [
        f"({a} > {b})",
        f"sum({both})",
        f"(2 * {a} - {b} / 2 + 1)",
        "t",
        f"(max({both}) - min({both}))",
        f"({b} > 1)",
        f"index({both}, sorted({both})[-1])",
    ]
    return m.program(f"{start}; t = 0", loop, m.either(results, [a, f"({a} > 4)"]))


WRITERS = (unread, spelled, alike, seen, nested, scores, gaps, terms, scaled, networks, hands, filters, deuces)
FAMILIES = {write.__name__: (Modeller, write) for write in WRITERS}
