"""Lists of dice and cards can answer questions here without listing their rolls.

Drawing from a `Pool` gives a `View` of a lazy roll. Each question about it is a `Fold`, whose law is found face by
face, given the answers so far. So several questions about one pool cost their joint answers, and not its rolls.

    hand = pool(20d10); sum(hand[:3]) > count(hand, 1)    # two folds, in place of ten million rolls
"""
