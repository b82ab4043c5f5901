"""An analysis finds out what is true of every run of a graph, without running it and without changing it.

`dataflow` has the solver, which carries any kind of fact along the edges of a graph until the facts stop growing.
`ranges` has the domain of values, `transfer` and `dice` say what each operation does to a range, and `interpreter` puts
those together. The reductions use its exact findings, and the linter uses the coarser `survey`. Each other file answers
one question with them. What an analysis needs to know of an operation comes from the traits of its row.

    n = 0; while n < 10 { n += d6 }; return n    # `n` is a whole number from 10 to 15, and nothing can fail
"""
