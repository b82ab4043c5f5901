"""From core forms and graphs to laws.

Expressions call functions, functions run graphs and graphs evaluate expressions, so these modules import one another.
Loading them in this order lets each find what it needs of the others.
"""
