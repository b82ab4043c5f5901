"""Laws with infinitely many outcomes are held exactly here.

A `Count` is a law on 0, 1, 2, ... that gives its first terms, its moments, and where it can a rational generating
function. An endless number is a polynomial in lazy rolls whose sources are counts. A comparison splits off only the
values that can change its answer, so nothing is cut short unless bounds were asked for.

    d6! is {1 + 6 * k: 1, ..., 5 + 6 * k: 1} over 5, where k counts the explosions
"""
