"""The engine turns IR into laws. It picks the method, and knows no game and no function of the library.

Given its variables, the parts of an expression are independent, and combine as laws (`laws`); code without chance is
compiled to `closures`. A graph is run by dynamic programming, in which equal states merge (`frontier`). Expressions
hold calls and queries, which hold graphs with loops, which hold expressions. That circle is closed by three typed
functions and by no import: `Run.call`, `Run.answer` and `Frontier.loops`. Start at `toplevel`.

    law_of_graph(graph, {"n": 3})    # the law of what the graph returns
"""
