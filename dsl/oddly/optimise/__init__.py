"""This package rewrites a function's graph into one that gives the same answer with less work.

There are two tiers. The `passes` are cheap, so every graph goes through them before it is first run. The `reductions`
need the ranges of a graph's values, which take tens of milliseconds to find. The engine therefore asks for them only
once a graph has proved heavy, and then starts that graph again. A rewriting changes no answer and no error:

    return sum([d6 for i in 1..n])      ->      return sum(d6 for i in 1..n)
"""
