"""This simulation is the example in simulations.md."""

import random


def turn(hold=20):
    total = 0
    while total < hold:
        roll = random.randint(1, 6)
        if roll == 1:
            return 0
        total += roll
    return total


if __name__ == "__main__":
    print(sum(turn() for _ in range(100_000)) / 100_000)
