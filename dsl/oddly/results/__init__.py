"""This package says what an answer is, once it has left the engine: plain Python values that keep their kinds.

A distribution, a plot, a tree and a map that `dist` made are each known by what they are, and never by how their
numbers look. `display` reads these classes, and `api` extends them into the public ones, which can also show
themselves.

    Result("P(d6 > 4)", Fraction(1, 3), kind="probability", out_of=6)
"""
