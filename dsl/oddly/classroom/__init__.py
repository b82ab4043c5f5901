"""The classroom shows the working behind an answer: a probability tree, or a derivation by a first course's rules.

Both are clients of the engine, and no mode inside it. A tree replays the runner with a script in place of the dice
(`replay`), and merges the faces that lead to the same future (`futures`). A derivation takes a question apart by the
shape of its text (`terms`), and falls back on the tree where no rule fits. Each line is worded in the names of the
person's program (`vocabulary`, `phrases`, `faces`), with its arithmetic in Oddly. Both sides are run as they are
printed and compared with what the engine says, so a wrong rule or wording can lose a derivation but cannot show a wrong
line.

    explain(P(max(d6, d6) == 6))    # P(d6 < 6) = 5/6, and then 1 - (5/6)^2 = 11/36
"""
