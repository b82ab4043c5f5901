"""Card questions, each as a program and with Icepool's `Deck`."""

DEALER = """
def dealer() {
    total = 0; ace = false
    for card in shuffle([min(rank, 10) for rank in 1..13] * 24) {
        total += card; ace = ace or card == 1
        score = total + 10 if ace and total <= 11 else total
        if score >= 17 { return min(score, 22) }
    }
}
dealer()
"""
POINTS = """
def points(hand) = sum(max(rank - 10, 0) for rank, suit in hand)
deck = shuffle(standard_deck)
[points(deck[:13]), points(deck[13:26])]
"""
SUITS = """
deck = shuffle(standard_deck); seen = []; n = 0
while len(seen) < 3 { seen = sorted(unique(seen + [deck[n][1]])); n += 1 }
n
"""
LIBRARY = """
deck = shuffle({land: 36, ramp: 10, draw: 10, piece: 3, other: 40})
hand = deck[:7]; later = deck[:20]
[count(hand, "land"), count(hand, "ramp"), count(later, "land"), count(later, "piece")]
"""


def top_card(icepool, deck, drawn, then):
    """A deck cannot be an outcome, so a state holds the cards that have been drawn."""
    return icepool.Die(deck - drawn).map(lambda card: then(tuple(sorted((*drawn, card)))))


def dealer(icepool):
    def score(hand):
        return sum(hand) + 10 * (1 in hand and sum(hand) <= 11)

    def turn(hand, final):
        if final:
            return hand, final
        return top_card(icepool, shoe, hand, lambda new: (new, 0) if score(new) < 17 else ((), min(score(new), 22)))

    shoe = icepool.Deck([min(rank, 10) for rank in range(1, 14)], times=24)
    return icepool.Die([((), 0)]).map(turn, star=True, repeat=14).marginals[1]


def points(icepool):
    deck = icepool.Deck([max(rank - 10, 0) for rank in range(2, 15)], times=4)
    return icepool.multiset_function(lambda hands: (hands[0].sum(), hands[1].sum()))(deck.deal((13, 13)))


def suits(icepool):
    def turn(drawn, n):
        if n:
            return drawn, n
        return top_card(icepool, deck, drawn, lambda new: (new, 0) if len(set(new)) < 3 else ((), len(new)))

    deck = icepool.Deck(range(4), times=13)
    return icepool.Die([((), 0)]).map(turn, star=True, repeat=27).marginals[1]


def library(icepool):
    @icepool.multiset_function
    def counts(hands):
        hand, later = hands[0], hands[0] + hands[1]
        asked = [(hand, "land"), (hand, "ramp"), (later, "land"), (later, "piece")]
        return tuple(cards.keep_outcomes([kind]).size() for cards, kind in asked)

    return counts(icepool.Deck({"land": 36, "ramp": 10, "draw": 10, "piece": 3, "other": 40}).deal((7, 13)))


QUESTIONS = {
    "blackjack: the dealer's score, from six decks": (DEALER, dealer),
    "bridge: the high-card points of two hands": (POINTS, points),
    "cards turned until three suits have shown": (SUITS, suits),
    "four counts in the top 7 and 20 of 99 cards": (LIBRARY, library),
}
