"""Finding the small problem inside a large one.

The passes of `passes/` are cheap, and see one function. These see a whole experiment with its arguments known, and take
tens of milliseconds, so the engine asks for them only once it has done about that much work. `ranges` says what each
expression can be and what cannot fail; every other file is one reduction, or an analysis that several use. `plans`
gives their order. None changes an answer, or whether there is an error.

    have = [false] * 50; while not all(have) { have[d50 - 1] = true }    # 2^50 states, or 50 by symmetry
"""
