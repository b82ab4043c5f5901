"""The same questions put to Icepool, Storm and plain Python. Each gives a number or a dictionary of chances."""

import itertools
import random
import sys
import tempfile
import time
from fractions import Fraction

FACES = ("nun", "gimel", "he", "shin")
OUT = -1


def chances(die):
    return {outcome: Fraction(quantity, die.denominator()) for outcome, quantity in die.items() if quantity}


def tail_by_flint():
    """The bare power, and the sum of its coefficients from that of 7100."""
    from flint import fmpz_poly

    return Fraction(int(sum((fmpz_poly([1] * 6) ** 2000).coeffs()[7100 - 2000 :])), 6**2000)


def spin(state, face):
    """One turn of the library's dreidel, with a Shin of 1. A player who is out has the purse `OUT`."""
    purses, pot, seat = state
    purses = list(purses)
    if face == "shin":
        pot += purses[seat] > 0
        purses[seat] -= 1
    elif face != "nun":
        share = pot if face == "gimel" else pot // 2
        purses[seat] += share
        pot -= share
    if pot == 0:
        purses = [max(purse - 1, OUT) for purse in purses]
        pot = len(purses) - purses.count(OUT)
    seat = (seat + 1) % len(purses)
    while purses[seat] == OUT:
        seat = (seat + 1) % len(purses)
    return tuple(purses), pot, seat


def is_over(state):
    return state[0].count(OUT) == len(state[0]) - 1


def richest(state):
    return [seat for seat, purse in enumerate(state[0], 1) if purse == max(state[0])]


def icepool_dreidel(players, coins, limit):
    from icepool import Die

    start = Die([((coins,) * players, players, 0)])
    last = start.map(
        lambda state, face: state if is_over(state) else spin(state, face), Die(FACES), repeat=limit, star=False
    )
    return chances(last.map(lambda state: Die(richest(state)), star=False))


def storm_dreidel(players, coins):
    """Storm is handed the finished matrix, and only its solving is timed. One solve gives the first seat's chance."""
    import stormpy
    from stormpy import Rational, datastructures, models

    states = [((coins,) * players, players, 0)]
    numbers, builder = {states[0]: 0}, datastructures.SparseMatrixBuilder[Rational]()
    for number, state in enumerate(states):
        row = {}
        for following in (state if is_over(state) else spin(state, face) for face in FACES):
            if numbers.setdefault(following, len(states)) == len(states):
                states.append(following)
            row[numbers[following]] = row.get(numbers[following], 0) + Fraction(1, len(FACES))
        for target, chance in sorted(row.items()):
            builder.add_next_value(number, target, Rational(str(chance)))
    labels = models.StateLabeling(len(states))
    for label, marked in (("init", states[:1]), ("first", [s for s in states if is_over(s) and richest(s) == [1]])):
        labels.add_label(label)
        for state in marked:
            labels.add_label_to_state(label, numbers[state])
    model = models.SparseDtmc[Rational](models.SparseModelComponents[Rational](builder.build(), labels))
    started = time.perf_counter()
    result = stormpy.model_checking(model, stormpy.parse_properties('P=? [F "first"]')[0])
    return Timed(Fraction(str(result.get_value(0))), time.perf_counter() - started)


class Timed:
    """An answer, with the part of the time that counts."""

    def __init__(self, answer, seconds):
        self.answer, self.seconds = answer, seconds


def simulated_dreidel(players, coins, limit, games):
    random.seed(1)
    wins = [0] * players
    for _ in range(games):
        purses, pot, seat, left = [coins] * players, players, 0, players
        for _ in range(limit):
            face = random.randrange(4)
            if face == 3:
                if purses[seat]:
                    pot += 1
                else:
                    left -= 1
                purses[seat] -= 1
            elif face:
                share = pot if face == 1 else pot // 2
                purses[seat] += share
                pot -= share
            if not pot:
                purses = [purse - 1 if purse > 0 else OUT for purse in purses]
                pot = left = players - purses.count(OUT)
            if left == 1:
                break
            seat = (seat + 1) % players
            while purses[seat] == OUT:
                seat = (seat + 1) % players
        wins[random.choice(richest((purses,))) - 1] += 1
    return {seat: count / games for seat, count in enumerate(wins, 1)}


def pig_by_value_iteration(goal, tolerance=1e-11):
    """Pairs of scores in falling order of their sum, each iterated until it stops moving. No error is proved."""
    start = [[0.5] * goal for _ in range(goal)]

    def turn(me, you):
        bust, later = 1 - start[you][me], [1.0] * (goal + 6)
        for total in range(goal - me - 1, -1, -1):
            roll = (bust + sum(later[total + 2 : total + 7])) / 6
            later[total] = max(roll, 1 - start[you][me + total]) if total else roll
        return later[0]

    for both in range(2 * goal - 2, -1, -1):
        for me in range(max(0, both - goal + 1), both // 2 + 1):
            you, change = both - me, 1.0
            while change > tolerance:
                before = start[me][you]
                start[me][you] = turn(me, you)
                start[you][me] = turn(you, me)
                change = abs(start[me][you] - before)
    return start[0][0]


def duel_by_induction(rounds=10, cap=100):
    """From the last turn back, over every lead that the turns before could have made. No error is proved."""
    most = cap + 5
    after = {lead: 0.5 if lead == 0 else float(lead > 0) for lead in range(-most * rounds, most * rounds + 1)}
    for turn in reversed(range(2 * rounds)):
        (sign, better), before = (-1, min) if turn % 2 else (1, max), {}
        for lead in range(-most * (turn // 2), most * ((turn + 1) // 2) + 1):
            worth = [after[lead + sign * total] for total in range(most + 1)]
            for total in range(cap - 1, -1, -1):
                roll = (after[lead] + sum(worth[total + 2 : total + 7])) / 6
                worth[total] = better(roll, worth[total]) if total else roll
            before[lead] = worth[0]
        after = before
    return after[0]


def storm_floats(model, symbolic):
    """From source text to a float: on decision diagrams with bisimulation, or else on a sparse matrix."""
    import stormpy
    from stormpy import transformations

    with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
        print(model.prism, file=file, flush=True)
        program = stormpy.parse_prism_program(file.name).substitute_formulas()
    properties = stormpy.parse_properties(model.question, program)
    if symbolic:
        diagram, sparse = stormpy.build_symbolic_model(program, properties), transformations.QuotientFormat.SPARSE
        built = transformations.perform_bisimulation(diagram, properties, quotient_format=sparse)
    else:
        built = stormpy.build_model(program, properties)
    return stormpy.model_checking(built, properties[0], only_initial_states=True).get_value(built.initial_states[0])


def rounds_to_lose(points):
    means = [Fraction(0)] * 12
    for _ in range(points):
        means = [1 + sum((6 - abs(hit - 7)) * means[hit - 1] for hit in range(2, 13)) / 36, *means[:-1]]
    return means[0]


def churn(rounds):
    t = 0
    for i in range(1, rounds + 1):
        t = (t * 31 + i) % 1000003
    return t


def definitions(count):
    names = {}
    sys.setrecursionlimit(count + 100)
    exec("def f0(x): return x\n" + "".join(f"def f{i + 1}(x): return f{i}(x) + 1\n" for i in range(count)), names)
    return names[f"f{count}"](0)


def symbol_dice(icepool):
    faces = [(0, 0), (1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (1, 1), (0, 2)]
    total = 20 @ icepool.Die([icepool.Vector(face) for face in faces])
    return total.map(lambda s, a: s >= 12 and a >= 12, star=True).probability(True)


def eight_again(icepool):
    """Eight explosions already pass the target, so that depth is exact."""
    return (10 @ icepool.d10.explode([8, 9, 10], depth=8)).probability(">=", 60)


def ring_by_sympy():
    from sympy import QQ
    from sympy.polys.matrices import DomainMatrix

    flows = {at: {at: QQ(-36)} for at in range(300)}
    for at, a, b in itertools.product(range(300), range(1, 7), range(1, 7)):
        into = flows[(at + a + b) % 300 if at % 7 != 3 else at // 2]
        into[at] = into.get(at, 0) + QQ(1)
    [shares] = DomainMatrix(flows, (300, 300), QQ).nullspace().to_list()
    share = shares[10] / sum(shares)
    return Fraction(int(share.numerator), int(share.denominator))
