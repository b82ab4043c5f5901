# Refused: a global counter is carried from one trial to the next
# E(trial()) !> misses
import random

misses = 0

def trial():
    global misses
    if misses >= 9 or random.random() < 0.05:  # refused here
        misses = 0
        return 1
    misses += 1
    return 0

print(sum(trial() for _ in range(2000)) / 2000)
