"""Networks of dependent rolls, each as a program that keeps them all in lists, and as a ProbLog model."""

GRID = """
n = {n}
reached = [[false] * n] * n
reached[0][0] = true
for r in 0..n - 1 {{
    for c in 0..n - 1 {{
        if r > 0 and reached[r - 1][c] and flip(0.9) {{ reached[r][c] = true }}
        if c > 0 and reached[r][c - 1] and flip(0.9) {{ reached[r][c] = true }}
    }}
}}
P(reached[n - 1][n - 1])
"""
GRID_MODEL = """
0.9::down(R, C). 0.9::right(R, C).
reached(1, 1).
reached(R, C) :- R > 1, Q is R - 1, reached(Q, C), down(R, C).
reached(R, C) :- C > 1, B is C - 1, reached(R, B), right(R, C).
query(reached({n}, {n})).
"""
# Roll i hangs on roll `parent`, and then each of the later rolls gives a sign that is seen.
HIDDEN = """
wet = [flip()]
for i in 1..{n} - 1 {{ wet += [flip(0.8 if wet[{parent}] else 0.3)] }}
for i in {first}..{n} - 1 {{ observe flip(0.9 if wet[i] else 0.2) == (i % 3 > 0) }}
P(wet[{first}])
"""
HIDDEN_MODEL = r"""
0.5::wet(0).
0.8::wet(I) :- I > 0, J is {parent}, wet(J).
0.3::wet(I) :- I > 0, J is {parent}, \+ wet(J).
0.9::sign(I) :- wet(I).
0.2::sign(I) :- \+ wet(I).
query(wet({first})).
"""


def grid(n):
    return GRID.format(n=n), GRID_MODEL.format(n=n)


def hidden(n, parent, first):
    evidence = "".join(f"evidence(sign({i}), {str(i % 3 > 0).lower()}).\n" for i in range(first, n))
    model = HIDDEN_MODEL.format(parent=parent.upper(), first=first) + evidence
    return HIDDEN.format(n=n, parent=parent, first=first), model


def problog(model):
    """The model is compiled to a sentential decision diagram, which is ProbLog's default, and evaluated in floats."""
    from problog import get_evaluatable
    from problog.program import PrologString

    [chance] = get_evaluatable("sdd").create_from(PrologString(model)).evaluate().values()
    return chance


NETWORKS = {
    "a way through a grid of 6 by 6": grid(6),
    "the same, 7 by 7": grid(7),
    "a hidden chain of 30, with its evidence last": hidden(30, "i - 1", 1),
    "a hidden tree of 63, seen at its leaves": hidden(63, "(i - 1) // 2", 31),
}
