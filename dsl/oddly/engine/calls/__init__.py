"""Each call is remembered by its arguments, and recursion has no limit on its depth (`recursion`).

A recursion that comes back to the same arguments is a system of equations, which `cycles` sets up and solves.

    def turns() = 1 if flip() else 1 + turns()    # one call, which is its own unknown
"""
