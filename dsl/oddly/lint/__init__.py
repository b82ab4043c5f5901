"""A slip is a program that would run, but almost surely means something else. This package refuses slips.

Each rule is a function from an expression in its `Context` to a `Slip`, or to `None`. It reads the IR as lowered and
its ranges, and never a roll, so a refusal depends on no pass and no method. A false alarm stops a good program, so a
rule keeps quiet wherever a range is unknown. A line that ends in `# meant` is let through.

    coin == "heads"    # can never be true, as `coin` is "H" or "T"
"""
