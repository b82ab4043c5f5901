"""For `best`, `least`, `strategy` and `played`, the whole experiment is explored and solved as one game.

`answers` has the four queries. Each makes a `DecisionProblem`, which explores the game as one chain and picks a solver.

    best(choose([1, 2]) * (d6 - 3))    # a start, a decision with two options, and an exit for each
"""
