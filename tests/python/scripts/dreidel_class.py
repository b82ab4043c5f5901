# Three-player dreidel with a class: spins until somebody is broke
# E(trial()) => 9587918216121562885869751208056/1662171157156873841019811447985
import random

class Kid:
    def __init__(self, name, gelt=3):
        self.name = name
        self.gelt = gelt

    def pay(self):
        self.gelt -= 1
        return 1

    def broke(self):
        return self.gelt <= 0

def trial():
    kids = [Kid("Ari"), Kid("Bea"), Kid("Cy")]
    pot = 0
    spins = 0
    while True:
        for kid in kids:
            if pot == 0:
                for k in kids:
                    pot += k.pay()
            if any(k.broke() for k in kids):
                return spins
            s = random.randint(0, 3)
            spins += 1
            if s == 1:
                kid.gelt += pot
                pot = 0
            elif s == 2:
                kid.gelt += pot // 2
                pot -= pot // 2
            elif s == 3:
                pot += kid.pay()
                if kid.broke():
                    return spins

if __name__ == "__main__":
    print(sum(trial() for i in range(5000)) / 5000)
