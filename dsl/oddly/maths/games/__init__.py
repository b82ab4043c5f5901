"""These solvers are for games in which a player does not see everything. `chains/games.py` is for all others.

The game is explored as a chain of whole states, as if nothing were hidden, and each decision that has `seeing` gets a
*signal*, which is all that its player is shown there. One player is then solved over `beliefs`. Two players are solved
backwards by `stages`: a matrix game where they move at once, and a `sequence_form` for as long as there is a secret.

    car = d3; choose(1..3, seeing=[]) == car    # three states with one signal, which are one belief
"""
