"""This package solves Markov chains and games on them, to find where they end, when, and with what totals.

Every loop, recursion and game is explored into one `Chain`. What is possible is decided from its graph (`structure`).
Small chains are solved by elimination over any field. In large ones floats propose and integers prove, so a poor float
solver only costs time. Flipping until tails has a start, one state and one exit:

    Absorption(Chain(1, [0, 1, 3], [1, 1, ~0], [0, 1, 1], [1, Fraction(1, 2)])).chances    # [1]
"""
