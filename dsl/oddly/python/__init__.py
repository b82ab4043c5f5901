"""This package translates a simulation that is written in Python into Oddly. It parses the Python, and never runs it.

`simplify` and `rewrites` put the script in fewer forms, and `script` resolves its names. Python's operators mean
different things for different types, so `inference` finds the types that each expression can have, and `effects` what
each call can change. `translation` then writes Oddly text, in which every piece remembers the Python that it came from.
Whatever would not have Python's meaning is refused.

    random.randrange(6) ** 2    # randrange(6) ^ 2
"""
