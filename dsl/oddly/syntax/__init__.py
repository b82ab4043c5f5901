"""This package turns text into a tree whose nodes know where they were written. No name is looked up here.

The lexer is written by hand, because spaces matter inside a dice term and because it gives the best messages. Lark
parses its tokens by `grammar/oddly.lark`, and the builder refuses what has two readings. The rest is help for a person
whose program has failed: `habits` and `idioms` know other languages, and `hints` rewrite the person's own text.

    parse(Source("2d6 + 1"))    # Show(Binary("+", Dice(2, 6), 1))
"""
