# A knight and an ogre trade blows; a method mutates the other object, and the names swap
# P(trial() == "knight") ~> 0.465061971715
import random

class Fighter:
    def __init__(self, name, hp, ac, bonus, die):
        self.name = name
        self.hp = hp
        self.ac = ac
        self.bonus = bonus
        self.die = die

    def strike(self, foe):
        if random.randint(1, 20) + self.bonus >= foe.ac:
            foe.hp -= random.randint(1, self.die)

def trial():
    a = Fighter("knight", 14, 17, 5, 8)
    b = Fighter("ogre", hp=22, ac=11, bonus=4, die=12)
    while True:
        a.strike(b)
        if b.hp <= 0:
            return a.name
        a, b = b, a

if __name__ == "__main__":
    n = 5000
    print([trial() for _ in range(n)].count("knight") / n)
