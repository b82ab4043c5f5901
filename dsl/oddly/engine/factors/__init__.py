"""Factoring follows the parts of a state apart, and not as their product, for as long as they never meet.

The state is a mixture of `terms`, each a product of independent factors. Nothing is assumed: a test parts a term in
two, two terms become one only if they differ in one factor, and factors that an expression combines are joined. So the
weights are exact whatever the program, and the `follower` only gives up when this is no quicker than listing states.

    while true { for s in 0..5 { at[s] += d6; if at[s] >= 100 { return s } } }    # six tables of 100, not one of 10^12
"""
