# Trap: += changes the list under both its names, and xs = xs + [...] does not
# E(trial()) !> `backup` may hold
import random

def trial():
    mine = [random.randint(1, 6)]
    backup = mine
    copy = mine[:]
    mine += [random.randint(1, 6)]          # backup grows too
    backup[0] = max(backup)                 # refused here, since mine sees this
    mine = mine + [random.randint(1, 6)]    # from here they are two lists
    mine[1] = 0
    return sum(mine) + 10 * sum(backup) + 100 * sum(copy)

if __name__ == "__main__":
    print(sum(trial() for _ in range(5000)) / 5000)
