"""Each query is an experiment of its own, over its subject and the top-level rolls that the subject reaches.

`dispatch` picks the method: a summary of the subject's law, a simulation (`sampler`), best play (`decisions`), or an
operation on a formula (`symbols`). Conditioning is normalised once, for the whole query.

    x = d6; y = d8; P(x > 4)    # runs `x = d6` and the comparison, and never rolls y
"""
