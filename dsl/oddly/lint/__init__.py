"""Warnings, for programs that run but probably mean something else.

Each rule is a function from an expression in its `Context` to a message and a hint, or to `None`. It reads the IR as
lowered and its shapes, and never a roll, so a warning depends on no pass and no method. A false alarm is worse than
silence: a rule knows nothing of a function's parameters, and keeps quiet wherever a shape is unknown.

    coin == "heads"    # can never be true, as `coin` is "H" or "T"
"""
