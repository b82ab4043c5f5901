"""Of a shuffled deck, only the cards that the program looks at are drawn.

Dealing gives a `Deck` of a lazy roll. It and its cards carry what is `KnownCards` of the order, which is plain data, so
that states which know the same merge. A question splits the state by its answers, and no further.

    deck = shuffle(standard_deck); deck[0][0] == 14    # two cases: the top card is one of four, or one of 48
"""
