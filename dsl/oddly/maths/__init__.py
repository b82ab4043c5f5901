"""This package is the mathematics of chance, in whole numbers. Nothing here knows any syntax.

A *law* says how likely each outcome is. Every law can give its `Table` of whole weights over one total, and some answer
more cheaply without: a sum knows its mean. Runs that end without a value stand among the outcomes as `Lost`, so weights
always add up. An outcome can hold a *lazy roll*, which was made but not looked at. Code that needs to know more raises
`Split`, and whoever drew the roll runs that code again for each case (`splits`).

    summed([(uniform(6), 1, 2)]).table()    # 2d6: {2: 1, 3: 2, ..., 12: 1} over 36
"""
