"""A spelling from Python or the gaming table gives what Oddly's own spelling gives, or a refusal with the cause."""

import re

import pytest

import oddly

RED = "def red = d{0, 2}\n"
DECK = "def f() { deck = shuffle([1, 1, 2, 3, 5]); hand = []\n"

SAME = [
    ("def red = d{0, 2}\n4 red", "2 * binomial(4, 1/2)"),
    ("def hit(n = 2) = d(n) > 1\nn = 3; n hit()", "binomial(3, 1/2)"),
    ("def hit(n) = d(n) > 1\n(1 + 2) hit(2) + 1", "binomial(3, 1/2) + 1"),
    ("P(flip(25% + 0.1))", "7/20"),
    ("1 / 12.5%", "8"),
    ("P(flip(25 %))", "1/4"),
    ("deck = [1, 2]; random.shuffle(deck); deck[0]", "d2"),
    ("1 / 2e-3", "500"),
    ("deck = [1, 2, 3]; deck.pop(0)", "1"),
    ("sum(random.sample([1, 2, 3], 2))", "d{3, 4, 5}"),
    ('random.choice("HT")', "coin"),
    ("d{k: k / 3 for k in 1..2}", "d{1, 2, 2}"),
    ("E(d{k * k for k in 1..2})", "5/2"),
    ('list("ab")', '["a", "b"]'),
    ('"".join(x for x in "ab")', '"ab"'),
    ("itertools.combinations(1..3, 2)", "[[1, 2], [1, 3], [2, 3]]"),
    ("math.prod(1..4)", "24"),
    ("random.choice(1..4)", "d4"),
    ("n = 3; randint(0, n - 1)", "d3 - 1"),
    ("math.comb(5, 2)", "10"),
    ("sum(i for i in range(2, 5))", "9"),
    ("n = 4; range(n)", "[0, 1, 2, 3]"),
    ("pow(1 + 1, 3)", "8"),
    ("xs = [1]; xs.append(2); xs", "[1, 2]"),
    ("xs = [1, 2]; xs.remove(1); xs", "[2]"),
    ("[1, 1, 2].count(1)", "2"),
    ("P(d8 == 1) == 12.5%", "true"),
    ("2 d6", "2d6"),
    ("1e3", "1000"),
    (RED + "def best_of(dice: Dice) = max(pool(dice))\nbest_of(3 red)", "max(pool(3d{0, 2}))"),
    (RED + "def both = 2 red\npool(both, d4)", "pool(2d{0, 2}, d4)"),
    ("E({1d8!, 1d6!}kh1)", "E(max(d8!, d6!))"),
    ("{d4, d6, 3}kl2", "sum(sorted([d4, d6, 3])[:2])"),
    ("{d4, d6, 3}dh1dl1", "sorted([d4, d6, 3])[1]"),
    ("1d8[slashing] + 3[STR] + 2d6[sneak attack]", "d8 + 3 + 2d6"),
    ("clamp(2d6, 5, 9)", "min(9, max(5, 2d6))"),
    ("int(-7/2)", "-3"),
    ("n = 3; t = 0; while n { t += d6; n -= 1 }; t", "3d6"),
    ("def f() { while (r := d6) != 6 { if r == 1 { return 0 } }; return 1 }\nf()", "d2 - 1"),
    ("if (n := len([1, 2])) > 1 { n }", "2"),
    ("def f() { deck = [1, 2, 3]; shuffle(deck); return deck.pop() }\nf()", "d3"),
    ("deck = shuffle(1..5); [P(deck.pop() > deck.pop()), E(len(deck))]", "[1/2, 5]"),
    ("deck = shuffle(1..3); repeat(2, deck.pop())", "deal(2, 1..3)"),
    (DECK + "for _ in 1..3 { hand.append(deck.pop()) }; return hand + deck }\nf()", "shuffle([1, 1, 2, 3, 5])"),
    ("xs = 1..5; a = [xs.pop() for _ in 1..2]; b = [xs.pop(0) for _ in 1..2]; [a, b, xs]", "[[5, 4], [1, 2], [3]]"),
    ("ps = [{hp: 3}, {hp: 4}]; for p in ps { p.hp -= 1 }; ps", "[{hp: 2}, {hp: 3}]"),
    ("ps = [{hp: 3}, {hp: 4}]; for p in ps { p.hp -= 1; P(d6 > p.hp) }; ps", "[{hp: 2}, {hp: 3}]"),
    ("def hurt(m) { m.hp -= d4 }\norc = {hp: 9}; hurt(orc); orc.hp", "9 - d4"),
    ("m = {a: [], b: []}; for k in m { m[k].append(P(d6 > 2)) }; m", "{a: [2/3], b: [2/3]}"),
    ("a = [1]; b = a; a.append(2); b = 3; [a, b]", "[[1, 2], 3]"),
    ("a = [1, 2]; b = a; b[0] = 5; b += [6]; a", "[1, 2]"),
    ("xs = [1, 2]; t = 0; for x in xs { x += 1; t += x }; [xs, t]", "[[1, 2], 5]"),
    ("ps = [{hp: 3}]; for p in ps { p = p.copy(); p.hp -= 1 }; ps", "[{hp: 3}]"),
    ("def up(xs) { xs[0] += 1; return xs }\ndef f(a) = up(a) + a\nf([1])", "[2, 1]"),
    ("def won(hp) { hp[0] -= d2; return hp[0] > 0 }\nSTART = [2]; P(won(START)); P(won(START))", "1/2"),
    ("ps = [[1], [2]]; out = []; for p in ps { p.append(0); out.append(p) }; out", "[[1, 0], [2, 0]]"),
    ("deck = shuffle([1, 2, 3]); P(deck.pop() == 1 given deck[-1] == 1)", "1"),
    ("[{1: 1, 2: 2}.keys() == {2: 1, 1: 1}.keys(), {1: 1, 2: 2}.keys() - {1}]", "[true, {2}]"),
    ('deck = [1, 2]; hands = {p: deck.pop() for p in "ab"}; hands', "{a: 2, b: 1}"),
    ("def g() { add = lambda a: lambda b: a + b; return add(1)(2) }\ng()", "3"),
    ('c = Counter("aab"); c["z"] += 1; [c["q"], c]', "[0, {a: 2, b: 1, z: 1}]"),
    ('def tally(c) { c["z"] += 1 }\nc = Counter("a"); tally(c); c', "{a: 1, z: 1}"),
    ("[max(*[[1, 2]]), max(*[[1, 2], [0]]), gcd(*[4])]", "[2, [1, 2], 4]"),
    ("reduce(lambda a, b: [a, b], [1], None)", "[none, 1]"),
    ("def add(n) = lambda x: x + n\nadd(2)(3)", "5"),
    ("[f(1) for f in [lambda x, i=i: x + i for i in range(2)]]", "[1, 2]"),
    ("def twice(g) = g(1) + g(2)\ndef f(x: Dice) = twice(lambda k: x)\nf(d6)", "2d6"),
    ("def f(p) = long_run(lambda s: 1 - s if flip(p) else 0, 0)\nf(1/2)", "d{0, 0, 1}"),
    ("for i in itertools.count() { if i > 1 { break }; i }", "1"),
    ('print("Chance:", P(d6 > 3))', "1/2"),
    ("def f(n: int, xs: list[int] = [1]) -> int | None { t: int = n; return t + xs[0] }\nf(2)", "3"),
    ("def f() { for i in 1..2 { if d2 == 1 { break } } else { return 0 }; return 1 }\nf()", "d{0, 1, 1, 1}"),
    ("n = 2; while n { n -= 1 }\nelse { n = 7 }; n", "7"),
    ("[P(random.random() < 0.3), P(0.3 < random.random()), P(random.random() >= 2)]", "[0.3, 0.7, 0]"),
    ('[dist(shuffle("AAB")), dist(draw(1, {1, 2}))]', '[dist(shuffle(["A", "A", "B"])), dist([d2])]'),
    ("s = {1, 2, 3} - {1, 3}; [s.pop(), s]", "[2, set()]"),
    ("[math.hypot(3, 4), math.dist([0, 0], [1, 1])]", "[5, sqrt(2)]"),
    ("x = d6; [Var(x), Cov(x, x), corr(x, -x), nCr(5, 2), P(Bernoulli(0.3))]", "[35/12, 35/12, -1, 10, 0.3]"),
    ("for n in 1..2 { Var(Bin(n, 1/2)) }", "1/2"),
    ("[itertools.product([2, 3]), product([2, 3])]", "[[[2], [3]], 6]"),
    # A program's own names win.
    ("def range(a, b) = b - a\nrange(1, 4)", "3"),
    ("def list(x) = 7\ndef len(x) = 9\nxs = [1]; xs.extend([2]); xs.insert(0, 5); xs", "[5, 1, 2]"),
    ("math = {floor: 4}; set = [1]; lambda = 2; pass = 3; [math.floor, set, lambda * pass]", "[4, [1], 6]"),
    ("def comb(a, b) = 0\nmath.comb(4, 2)", "6"),
    ("def print(x) = x + 1\nprint(1)", "2"),
]


@pytest.mark.parametrize(("habit", "own"), SAME)
def test_a_habit_means_what_it_means_elsewhere(habit, own):
    assert oddly.evaluate(habit) == oddly.evaluate(own)


REFUSED = [
    ("if d6 { x = 1 }", "must be true or false"),
    ("hp = 9; while hp { hp -= d6 }", "must be true or false"),
    ("low = 1; high = 6; P(d6 == low or high)", "compared with nothing"),
    ("P(d6 == 5 and 6)", "compared with nothing"),
    ("def damage() = 3 if flip() else 1\nif damage() { x = 1 }", "must be true or false"),
    ("1 if coin else 0", "never empty"),
    ("def f(c) { if c { return 1 }; return 0 }\nf(coin)", "never empty"),
    ("P(not pool(3d6))", "never empty"),
    ("c = coin; P(d6 > 3 given c)", "must be true or false"),
    ("E(2d6 + 10%)", "`2d6 * (100% + 10%)`"),
    ("x = d6; 3 x", "`3 * x`"),
    ("def f(x) = x\n3 f(2)", "`3 * f(2)`"),
    ("{4d6}kh3", "`4d6kh3`"),
    ("choice([1, 2])", "`choose([1, 2])` for a decision"),
    ("def f(inf) = 1", "cannot be a name"),
    ("inf = 6", "cannot be a name"),
    ("{1, 2}.pop()", "no order"),
    ("import numpy", "no module"),
    ("math.log(2)", "no `math.log`"),
    ("xs = [1]; ys = xs.append(3)", "has no value"),
    ("xs = [1]; xs.apend(3)", "`append`"),
    ("xs = [1]; xs.sum()", "`sum(xs)`"),
    ("[1].append(2)", "is not one"),
    ("xs = [1]; ys = [xs.pop() for _ in 1..2]", "no item -1"),
    ("a = [1]; b = a; a.append(2); b", "two readings"),
    ("a = [d6]; b = {k: a}; a.append(2); E(len(b.k))", "two readings"),
    ("rows = [[1], [2]]; for r in rows { k = r; len(r) }; k.append(1); rows", "two readings"),
    ("def f(ps) { p = ps[0]; p.hp -= 1; return ps }\nf([{hp: 3}])", "two readings"),
    ("def hit(m) { m.hp -= 1; return m.hp < 1 }\norc = {hp: 3}; dead = hit(orc); orc", "two readings"),
    ("ps = [{hp: 3}]; for p, k in zip(ps, [1]) { p.hp -= k }; ps", "two readings"),
    ("ps = [{hp: 3}]; alive = ps[:1]; for p in alive { p.hp -= 1 }; ps", "two readings"),
    ("rows = [[1], [2]]; for i, r in enumerate(rows) { r.append(sum(r[i] for i in 0..0)) }; rows", "in use"),
    ("def hit(p) { p.hp -= 1 }\na = {hp: 2}; b = {hp: 2}; for p in [a, b] { hit(p) }; a", "in use"),
    ("def f(a, b) { a[0] += 1; b[0] += 1 }\nx = [0]; f(x, x)", "second name"),
    ("def g(ps) { p = random.choice(ps); p.hp -= 1; return ps }\ng([{hp: 1}])", "two readings"),
    ("def hit(p) { p.hp -= 1; return p.hp < 1 }\na = {hp: 2}; hit(a); a", "two readings"),
    ("ps = [[1], [2]]; out = []; for _ in 1..2 { for p in ps { p.append(0); out.append(p) } }; out", "two readings"),
    ('Counter("ab") - Counter("a")', "cannot be merged"),
    ("{d6, d6}kh(-1)", "keep or drop"),
    ("pow(3, -1, 7)", "0 or more"),
    ("g = [1, 2]; next(g)", "`g.pop(0)`"),
    ("def f(xs) { h = []; for i in 1..2 { h.append(xs.pop()); z = 1 / 0 }; return h }\nf([1, 2])", "zero"),
    ("rows = [[]] * 3; rows[0].append(1)", "twice"),
    ("xs = [1, 2]; for x in xs { xs.remove(x) }", "still in use"),
    ("xs = [1, 2]; for x in xs { xs.append(1); P(d6 > x) }", "still in use"),
    ("m = {a: 1}; for k in m.keys() { m.pop(k) }", "still in use"),
    ("DECK = [1, 2]\ndef f() = DECK.pop()\nf()", "top-level variable `DECK`"),
    ("DECK = [1, 2]\ndef f() { own = DECK; return own.pop() }\nf()", "top-level variable `DECK`"),
    ("DECK = [1, 2]\ndef f(xs) = xs.pop() + len(DECK)\nE(f(DECK))", "two readings"),
    ("def f(xs = []) { xs.append(1); return len(xs) }\nf()", "the default"),
    ("def f(xs) = xs.pop()\ng = f", "can only be called"),
    ("[lambda x: x + i for i in range(2)][0](1)", "`i=i`"),
    ("xs = [1]; any(xs.pop() > 0 for _ in 1..2)", "cannot be done here"),
    ('c = Counter("a"); c.update("b")', "cannot be merged"),
    ("def add(c) { c.update({1: 5}) }\ndef turn(c) { add(c) }\nc = Counter([1]); turn(c)", "cannot be merged"),
]


@pytest.mark.parametrize(("program", "words"), REFUSED)
def test_what_has_two_readings_is_refused(program, words):
    with pytest.raises(oddly.OddlyError) as caught:
        oddly.evaluate(program)
    assert words in f"{caught.value.message} {caught.value.hint}"


@pytest.mark.parametrize(
    ("call", "mean", "variance"),
    [
        ("normal(100, 15)", 100, 225),
        ("random.gauss(100, 15)", 100, 225),
        ("np.random.uniform(0, 1)", 1 / 2, 1 / 12),
        ("random.random()", 1 / 2, 1 / 12),
        ("Exponential(2)", 1 / 2, 1 / 4),
        ("random.betavariate(2, 2)", 1 / 2, 1 / 20),
    ],
)
def test_a_continuous_distribution_is_refused_with_a_grid_that_is_close_to_it(call, mean, variance):
    with pytest.raises(oddly.OddlyError) as caught:
        oddly.evaluate(f"E({call})")
    assert "no continuous distributions" in caught.value.hint
    [grid] = re.findall(r"`([^`]*)` (?:is a fine grid|does for)", caught.value.hint)
    assert oddly.evaluate(f"x = {grid}; [E(x), variance(x)]") == pytest.approx((mean, variance), rel=0.01)


def test_a_second_name_is_remembered_from_one_input_to_the_next():
    session = oddly.Session()
    session.run("a = [1]; b = a")
    session.run("a.append(2)")
    assert session.evaluate("a") == (1, 2)
    with pytest.raises(oddly.OddlyError, match="two readings"):
        session.evaluate("b")


def test_print_shows_text_as_it_is(command):
    program = 'for n in 1..2 { print(f"{n}: {P(d4 > n)}") }; print("Mean:", E(d3))'
    assert command(program)[1].split() == ["1:", "3/4", "2:", "1/2", "Mean:", "2"]


def test_a_set_goes_to_and_from_python():
    assert oddly.evaluate("s | {3}", s={2, 1}) == {1, 2, 3}
    assert oddly.evaluate("set(pool(2d2))")[{1, 2}] * 2 == 1


@pytest.mark.parametrize(
    ("habit", "own"),
    [
        ("P(len(set(repeat(23, d365))) < 23)", "1 - perm(365, 23) / 365^23"),
        (
            "def f() { seen = set(); n = 0; while len(seen) < 30 { seen.add(d30); n += 1 }; return n }\nE(f())",
            "sum(30 / k for k in 1..30)",
        ),
        (
            "def f() { need = set(1..30); n = 0; while need { need.discard(d30); n += 1 }; return n }\nE(f())",
            "sum(30 / k for k in 1..30)",
        ),
        (
            "def f(deck) { counts = Counter(rank for rank, suit in [deck.pop() for _ in range(5)])\n"
            "return sorted(counts.values()) == [2, 3] }\nP(f(shuffle(standard_deck)))",
            "13 * 4 * 12 * 6 / comb(52, 5)",
        ),
        ("P(max(Counter(d10 for _ in range(10)).values()) == 1)", "factorial(10) / 10^10"),
        ("def f(deck) = sum([deck.pop() for _ in range(12)])\nE(f(shuffle((1..13) * 4)))", "84"),
    ],
)
def test_a_habit_takes_the_same_shortcuts(habit, own):
    assert oddly.Session(limits=oddly.Limits(states=200_000)).evaluate(habit) == oddly.evaluate(own)
