"""Time walks with no wall beside Storm and Icepool, and Poisson counts and family lines beside SymPy.

    python benchmarks/endless.py

Storm and Icepool need a wall, which stands where it changes the answer by less than 10^-9. Storm is handed the finished
matrix, and only its exact solving is timed. SymPy is handed the equation of a family line.
"""

import time
from functools import partial

import peers
from run import duration, in_child, load_oddly, measured, row

PATIENCE = 30
RUIN = "def ruined() {{ x = {}; while x > 0 {{ x += d({}) }}; return true }}; P(ruined())"
# Each has a start, the weights of its steps, and a wall.
WALKS = {
    "Ruin, steps of 1 at 2 to 1": (1, {-1: 1, 1: 2}, 40),
    "Ruin, steps of `d6 - 3`": (5, dict.fromkeys(range(-2, 4), 1), 70),
    "Ruin, 51 to 49 with 100 coins": (100, {-1: 49, 1: 51}, 700),
    "Ruin, a prize of 35 at 1 to 34": (10, {-1: 34, 35: 1}, 13_000),
}


def by_oddly(program):
    def work():
        import oddly

        return oddly.evaluate(program)

    def load():
        load_oddly()
        import oddly.symbolic.output  # noqa: F401

    return measured(load, work, plain=float)


def by_storm(start, steps, wall):
    import stormpy
    from stormpy import Rational, datastructures, models

    builder, total = datastructures.SparseMatrixBuilder[Rational](), sum(steps.values())
    for x in range(wall + 1):
        weights = {}
        for step, weight in steps.items():
            target = max(0, min(x + step, wall)) if 0 < x < wall else x
            weights[target] = weights.get(target, 0) + weight
        for target, weight in sorted(weights.items()):
            builder.add_next_value(x, target, Rational(f"{weight}/{total}"))
    labels = models.StateLabeling(wall + 1)
    for label, state in (("init", start), ("ruin", 0)):
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    model = models.SparseDtmc[Rational](models.SparseModelComponents[Rational](builder.build(), labels))
    started = time.perf_counter()
    result = stormpy.model_checking(model, stormpy.parse_properties('P=? [F "ruin"]')[0])
    seconds = time.perf_counter() - started
    return peers.Timed(float(result.get_value(start)), seconds)


def by_icepool(start, steps, wall):
    from icepool import Die

    def step(x, change):
        return max(0, min(x + change, wall)) if 0 < x < wall else x

    return Die([start]).map(step, Die(steps), repeat="inf").probability(0)


def poisson_tail():
    from sympy import Rational, stats

    return float(stats.P(stats.Poisson("x", Rational(5, 2)) >= 2).doit())


def poisson_sum():
    from sympy import Eq, Rational, stats

    home, away = stats.Poisson("x", Rational(3, 2)), stats.Poisson("y", Rational(11, 10))
    return float(stats.P(Eq(home + away, 3)).doit())


def family_line():
    import sympy

    x = sympy.Symbol("x")
    return float(min(root for root in sympy.real_roots((1 + x**4) / 2 - x) if root > 0))


QUESTIONS = {
    "P(poisson(2.5) >= 2)": poisson_tail,
    "P(poisson(1.5) + poisson(1.1) == 3)": poisson_sum,
    "def dies() = flip() or all(dies() for _ in 1..4); P(dies())": family_line,
}


def beside(module, solve, ours, seconds):
    """The result has the cells for a peer's time and ratio."""
    if in_child(solve, PATIENCE) is None:
        return f"over {PATIENCE} s", f"over {PATIENCE / seconds:.0f}"
    answer, theirs, _ = measured(partial(__import__, module), solve, plain=float)
    assert abs(answer - ours) < 1e-9, (answer, ours)
    return duration(theirs), f"{theirs / seconds:.2g}"


def main():
    row("Walk", "Oddly", "Memory", "Storm", "Ratio", "Icepool", "Ratio")
    row("---", *["--:"] * 6)
    for title, (start, steps, wall) in WALKS.items():
        ours, seconds, memory = by_oddly(RUIN.format(start, steps))
        cells = [
            beside(module, partial(solve, start, steps, wall), ours, seconds)
            for module, solve in (("stormpy", by_storm), ("icepool", by_icepool))
        ]
        row(title, duration(seconds), f"{memory:.0f} MB", *cells[0], *cells[1])
    print()
    row("Program", "Oddly", "Memory", "SymPy", "Ratio")
    row("---", *["--:"] * 4)
    for program, solve in QUESTIONS.items():
        ours, seconds, memory = by_oddly(program)
        row(f"`{program}`", duration(seconds), f"{memory:.0f} MB", *beside("sympy.stats", solve, ours, seconds))


if __name__ == "__main__":
    main()
