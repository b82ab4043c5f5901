"""These analyses find what the players of a game see, from the program as it was written.

A decision without `seeing` sees every roll that has been made, every card that has been read, and the moves so far.
Where that is unlikely to be meant, the game is refused, and the error has the spelling for each reading.

    card = shuffle(1..6)[0]; choose(1..6) * card    # in doubt: `card` has left the deck, but nothing has read it
"""
