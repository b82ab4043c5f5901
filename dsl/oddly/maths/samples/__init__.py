"""A sample that cannot be listed, since a symbol counts its dice or ends its deck, is worked on by its moments.

A number that depends on the sample is a polynomial in a few simple `statistics`, whose means have closed forms. Those
of `dice` count faces, and those of `hands` are the cards by rank. A list of the sample's items is a bag (`bags`).

    symbol n in 1..inf; rolls = repeat(n, d6); covariance(count(rolls, 1), count(rolls, 6))    # -n/36
"""
