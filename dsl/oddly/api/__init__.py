"""This package is Oddly as Python sees it: sessions, and the public objects that they give.

A `Session` holds definitions and variables from one input to the next, and a failed input changes none. With `digits`
it runs an input again until its bounds are narrow enough (`precision`). The public names are those of `oddly` itself.

    Session().evaluate("P(2d6 >= n)", n=7)    # Fraction(7, 12)
"""
