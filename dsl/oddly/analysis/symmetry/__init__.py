"""This package finds which things a program treats alike, so that states which only exchange them can be merged.

`sorts` has the facts that are inferred, `roles` and `role_rules` infer them, and `loops` finds the loops whose rounds
could come in any order.

    while not all(have) { have[d50 - 1] = true }    # the 50 faces are alike, and so are the 50 positions
"""
