"""This package solves Markov chains and games on them, to find where they end, when, and with what totals.

Every loop, recursion and game is explored into one `Chain`. What is possible is decided from its graph (`structure`).
Small chains are solved by elimination over any field. In large ones floats propose and integers prove, so a poor float
solver only costs time. `methods` chooses among these:

- `elimination` solves small components, chains with symbols, and any on which floats fail.
- `refinement` solves large components, once `lumping` has merged the states that behave alike.
- `flows` takes a chain with many edges and no long cycle a layer at a time, in whole numbers.
- `stepper` follows a chain with a turn limit. Large ones go to `floats`, or to `limbs` for machine words.
- `averages` finds the long run of a chain with no end.
- `games` finds a strategy in floats and proves it, and `induction` works backwards through a game with no cycle.
- `stalls` finds who can bring a game to its end, where some way of choosing does not.

Flipping until tails has a start, one state and one exit:

    Absorption(Chain(1, [0, 1, 3], [1, 1, ~0], [0, 1, 1], [1, Fraction(1, 2)])).chances    # [1]
"""
