"""Lowering turns the syntax tree into the IR, with names resolved. Making it faster is left to `optimise`.

A function is lowered when it is first needed, and again only when a name that it uses has changed its meaning
(`linker`). Programs that would run, but answer another question than was meant, are refused here (`refusals`), so that
what is accepted never depends on a pass. `a < d6 < b` rolls once, and so becomes:

    let #1 = dice(1, 6) in ((#1 < b) if (a < #1) else false)
"""
