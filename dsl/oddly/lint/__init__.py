"""Warnings, for programs that run but probably mean something else.

Each rule is a function from an expression in its `Context` to a message and a hint, or to `None`. It reads the core
forms and their shapes, and never a roll, so a warning does not depend on how the answer was found. A false alarm is
worse than silence: a rule knows nothing of a function's parameters, and keeps quiet wherever a shape is unknown.
"""
