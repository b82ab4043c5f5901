"""The passes are the cheap tier. Each has a file of its own, and they run in the order that `pipeline` gives.

A pass is a function from a graph to a graph, and gives back the same object where it finds nothing to do. It changes
no answer, so each can be switched off; a program may then be slow, or refused. It goes by the shape of the code and by
the table of operations, never by a function's name. `oddly --show-ir` shows what the passes did:

    count(d6 > 4 for i in 1..50)  ->  sum(counted(dice(1, 6) > 4) for i#1 in range(1, 50))
"""
