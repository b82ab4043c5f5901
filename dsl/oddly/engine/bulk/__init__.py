"""The bulk engine explores a whole level of states at once, with a NumPy column for each variable.

A branch parts the rows, and a roll repeats them. An operation with no bulk form is done by its scalar function, once
for each different combination of inputs, so both ways give the same values and errors. What cannot be done at all
raises `Unsupported`, and the scalar explorer goes on.

    x = [3, 5, 3]; x + d2    # becomes the rows [4, 6, 4] and [5, 7, 5], each with the chance 1/2
"""
