"""The intermediate representation (IR) is what lowering makes, what passes rewrite, and what the engine runs.

An expression is one of a few core forms, with every name resolved (`nodes`, `core`). Statements are a control-flow
graph of instructions that each evaluate one expression (`graph`), and the top-level statements that involve chance are
kept as a `model`. Nothing is changed once made, so analyses keep their results on the graph. `printer` shows a graph,
and `checker` says what must hold of one. `n = 0; while flip() { n += 1 }; return n` is:

      0  n = 0 -> 2
      1  n = n + 1
      2  branch flip(1 / 2) -> 3, 4
      3  head -> 1
      4  return n
"""
