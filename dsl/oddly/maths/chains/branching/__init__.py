"""Recursion that branches and walks with no wall have endlessly many states, but obey finitely many equations.

Both are written as a weighted grammar (`grammars`, `walks`). The chance of ending is the least solution of a system of
polynomial equations (`equations`), and the moments and chances of a total then follow from linear ones.

    x = 1/2 + x^3 / 2    # has the roots 1 and (sqrt(5) - 1)/2, and the second is the chance
"""
