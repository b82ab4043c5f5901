"""Programs with endlessly many states are generated, and checked against a far wall and against simulation.

From `tests/`: python -m oracle.endless FIRST_SEED COUNT

Each program is written with a wall that can be anywhere. With the wall at `inf` it needs the methods under test, and
with a finite one it is an ordinary chain. If two finite walls agree on an answer, the endless program must give it too,
exactly and in bounds. Recursion has its wall in the depth, and is worked out here in floats.
"""

import math
import random
import sys
from collections import Counter

import oddly

WALLS = 50, 75
NEAR = 1e-7
RUNS = 3000
MOVES = (
    *("x += d{-1, 1}", "x += d{-1, -1, 1}", "x += d{-1, 1, 1}", "x -= d{-1, 2}", "x += d{-1, -1, 0, 2}", "x -= flip()"),
    *("x = max(x - d2, 0)", "x -= min(max(x, 0), d2)", "x += 1 if mode else -1", "x = x + flip(1/3) - flip(3/4)"),
    *("mode = flip(1/4 if mode else 2/3)", "mode = not mode", "if d6 == 1 { x = 2 }", "x += 1/2 if flip() else -1"),
)
TESTS = ("x > 2", "x % 2 == 0", "mode", "flip(1/3)", "x != 1", "2 * x <= 5", "abs(x) < 3", "x in [0, 3]", "x % 3 == 1")
FACTORS = ("w *= 1.1", "w *= d{0.5, 1.25}", "w = 0.9 * w + d4", "t += w", "w -= w / d{4, 5}", "w *= -0.8", "t -= 2")


class Maker(random.Random):
    def body(self, moves, tests=TESTS):
        lines = [self.choice(moves) for _ in range(self.randint(1, 3))]
        return "; ".join(f"if {self.choice(tests)} {{ {x} }}" if self.random() < 0.3 else x for x in lines)

    def walk(self):
        going = self.choice(["x > 0", "x > 0", "x != -2", "x > -3 and d10 > 1", "d4 > 1"])
        k, start = self.randint(0, 4), self.randint(1, 5)
        text = f"""def run(wall) {{
            x = {start}; mode = true; n = 0
            while {going} {{ {self.body(MOVES)}; n += {self.choice(["1", "mode", "d2"])}
                if wall != inf and (x > wall or x < -wall) {{ return {{x: 0, n: 0, ends: false}} }} }}
            return {{x: x, n: n, ends: true}} }}
            def x(wall) = run(wall).x
            def n(wall) = run(wall).n"""
        questions = ["E(x(@))", f"P(x(@) <= {k})", "E(abs(x(@)))", "E(n(@))", "variance(n(@))", f"P(n(@) > {k})"]
        return text, ["P(run(@).ends)", *self.sample([*questions, "E(0.9^n(@))"], 3)]

    def queue(self):
        text = f"""def step(state) {{
            x, mode, wall = state; {self.body(MOVES)}; x = max(x - flip(1/3), 0)
            return [min(x, wall), mode, wall] }}
            def x(wall) = long_run(step, [{self.randint(0, 3)}, true, wall])[0]"""
        return text, ["E(x(@))", f"P(x(@) > {self.randint(0, 5)})", "variance(x(@))"]

    def stake(self):
        text = f"""def w(wall) {{
            w = 2; t = 0; mode = true; left = 2 * wall
            while d3 > 1 and left > 0 {{ {self.body((*FACTORS, MOVES[10]), TESTS[2:4])}; left -= 1 }}
            return w + t }}"""
        return text, ["E(w(@))"]

    def family(self):
        """Each kind of member has some equally likely broods, each of which is a gain and a list of kinds."""
        kinds = range(self.randint(1, 3))
        broods = [
            [(self.randint(1, 3), self.choices(kinds, k=size)) for size in (0, *self.choices([0, 0, 1, 2, 2, 3], k=3))]
            for _ in kinds
        ]
        text = f"""broods = {broods}
            def size(kind) {{ gain, young = d(broods[kind]); for y in young {{ gain += size(y) }}; return gain }}
            def dies(kind) = all(dies(y) for y in d(broods[kind])[1])"""

        def limit(depth):
            dies, size = [0.0 for _ in kinds], [0.0 for _ in kinds]
            for _ in range(depth):
                dies = [sum(math.prod(dies[y] for y in young) for _, young in own) / 4 for own in broods]
                size = [
                    min(sum(gain + sum(size[y] for y in young) for gain, young in own) / 4, depth) for own in broods
                ]
            return {"P(dies(0))": dies[0], "E(size(0))": size[0]}

        return text, limit


def number(x):
    return float(x) if not isinstance(x, oddly.Bounds) else (float(x.low) + float(x.high)) / 2


def answer(text, question, digits):
    session = oddly.Session(digits=digits, limits=oddly.Limits(states=400_000))
    return session.evaluate(f"{text}\n{question}")


def walled(text, question):
    """The result has the answer at each wall, or is `None` if too many runs meet the wall for it to be told."""
    try:
        return [number(answer(text, question.replace("@", str(wall)), 12)) for wall in WALLS]
    except oddly.OddlyError:
        return None


def verdict_on(text, question, wanted, ends):
    """The endless program must agree with what is `wanted`, unless it is refused for its size or for never ending."""
    verdicts = []
    for digits in (None, 9):
        try:
            got = answer(text, question, digits)
        except oddly.LimitError:
            verdicts.append("refused")
            continue
        except oddly.OddlyError as error:
            assert not ends and "never" in error.message, error
            verdicts.append("may never end")
            continue
        assert abs(number(got) - wanted) <= NEAR * max(abs(wanted), 1), f"{got} is not {wanted}"
        verdicts.append("bounds" if isinstance(got, oddly.Bounds) else "exact")
    is_certain = abs(wanted - round(wanted)) < NEAR  # perhaps, and then a simulation gives no margin
    if ends and question[0] in "PE" and "long_run" not in text and not is_certain:
        simulated = answer(text, f"estimate({question}, runs={RUNS}, seed=1)", None)
        assert abs(simulated.value - wanted) <= 3 * simulated.margin + NEAR, f"{simulated} is not {wanted}"
    return verdicts


def verdicts(seed):
    maker, found = Maker(seed), []
    text, questions = [maker.walk, maker.queue, maker.family, maker.walk, maker.stake][seed % 5]()
    if callable(questions):
        answers = {question: [questions(depth)[question] for depth in (1000, 2000)] for question in questions(1)}
    else:
        answers = {question: walled(text, question) for question in questions}
    # The first answer is the chance of ending, or else a mean. The others are compared only if all runs settle.
    settled = {question: x[1] for question, x in answers.items() if x and abs(x[0] - x[1]) < NEAR / 100}
    first = next(iter(answers))
    ends = first in settled and (first[0] == "E" or settled[first] > 1 - NEAR / 1000)
    for question in answers:
        if question not in settled or not (ends or (question == first and settled[first])):
            found.append("unsettled")
            continue
        try:
            found += verdict_on(text, question.replace("@", "inf"), settled[question], ends)
        except Exception as error:
            error.add_note(f"seed {seed}:\n{text}\n{question}")
            raise
    return found


if __name__ == "__main__":
    print(Counter(x for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])) for x in verdicts(seed)))
