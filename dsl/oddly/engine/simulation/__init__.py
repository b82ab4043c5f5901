"""A simulation runs a program with real rolls, for `sample` and `estimate`.

It has no evaluator of its own. The first runs follow the runner (`pilots`), which measures them. Later ones are
translated into Python (`translations`), or go through the bulk engine with a row for each run (`rows`). `schedule`
chooses by counted work and never by the clock, so a seed gives the same outcomes on any machine.

    estimate(P(3d6 > 12))    # some thousands of runs one by one, and the rest as three columns of dice
"""
