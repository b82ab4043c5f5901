"""This package has the values of the language, and all that can be done to them without chance.

Numbers are exact, lists are tuples, and nothing is ever changed in place, so any value can be part of a state or a key.
An `AbstractValue` stands for more than plain data, such as bounds, a formula or dice that have not been looked at, and
an operation asks it first. `operations` has one row for each operation, and the later layers read that row in place of
knowing names:

    OPERATIONS["+"].run(1, Fraction(1, 2))    # Fraction(3, 2)
"""
