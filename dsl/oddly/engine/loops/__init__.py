"""A loop is run in step while that is cheap, and is otherwise solved as a chain.

The `planner` chooses, and `heads` carries out its plan. The `horizon` says for how many rounds the running totals need
not be state, the `explorer` finds the states and edges, and `exits` or `clocks` has them solved. A loop over `tally`
goes face by face (`tallies`).

    while flip() { n += d6 }    # one state, with a reward on each edge; `n` comes out as an endless number
"""
