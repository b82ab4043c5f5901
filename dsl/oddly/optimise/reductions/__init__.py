"""The reductions are the heavy tier, and find the small problem inside a large one.

They see a whole experiment with its arguments known, and use its ranges to drop whatever is safe and does not matter.
Each file has one reduction, except for `plans`, which gives their order, and `edits`, which they share. None changes an
answer, or whether there is an error.

    have = [false] * 50; while not all(have) { have[d50 - 1] = true }    # 2^50 states, or 50 by symmetry
"""
