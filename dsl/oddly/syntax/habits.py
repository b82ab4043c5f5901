"""These hints are for a person who writes Python, AnyDice, a chat command, or a dice term with two readings."""

import re
from decimal import Decimal

from oddly.base import OddlyError
from oddly.base.advice import TRY_ANYDICE, TRY_PYTHON, hint_of
from oddly.syntax import tree
from oddly.syntax.quotes import DiceText, operand, quoted, suffixes_of, unused_name
from oddly.values.suffixes import Cut, Explosion, Reroll

MARKS = {
    "||": "Write `or`.",
    "=>": "Write `>=` to compare.",
    "=<": "Write `<=` to compare.",
    **dict.fromkeys(["=!", "=/=", "<>"], "Write `!=` to compare."),
    "&&": "Write `and`.",
    "!": "Write `not x`, or `factorial(n)`. To explode a die, let `!` touch it: `d6!`.",
    "~": "Give a roll a name with `=`: `x = binomial(20, 1/4)`.",
    "?": "Write `a if condition else b`.",
    "@": "Write `sum(repeat(n, x))` to add up `n` rolls of `x`, or `pool(4d6)[0]` for the highest die.",
    "...": "A range has two dots: `1..6`.",
    "—": "Write `-` to subtract.",
    "·": "Write `*` to multiply.",
    "\ufffd": "The text was read in the wrong encoding. Save it as UTF-8.",
}

NAMES = {
    "output": "Write the expression alone: AnyDice's `output 3d6` is `3d6`.",
    "function": "Write `def name(x) { ... }`.",
    "loop": "Write `for n in 1..6 { ... }`.",
    "print": "Only the top level shows results: `return` the value, and write the call alone on a line.",
    "pass": "`pass` stands alone, as a statement that does nothing.",
    "defaultdict": "Write `Counter()` for counts, or `m.setdefault(key, []).append(x)` for lists.",
    **dict.fromkeys(["isinstance", "type"], 'Write `kind(x) == "number"`.'),
    "format": 'Write `f"{x} and {y:.2f}"`.',
    "let": "Write `name = value`.",
    "var": "Write `name = value`, or `variance(x)`.",
    "then": "Write `if condition { ... }`, or `a if condition else b`.",
    "null": "Write `none`.",
    "random": "There are no continuous rolls. For `random() < p`, write `flip(p)`.",
    "uniform": "Write `d(1..6)` for whole numbers that are equally likely.",
    "hypergeometric": 'Count the cards of a hand: `count(draw(7, {good: 10, bad: 40}), "good")`.',
    "negative_binomial": "For the tries up to `r` successes, write `sum(repeat(r, geometric(p)))`.",
    "drop": "Write `4d6dl1` to drop the lowest, or `4d6dh1` the highest.",
    "keep": "Write `4d6kh3` to keep the highest three, or `4d6kl3` the lowest.",
    "vs": "Write `P(a >= b)` for a chance, or `compare(a, b)` for a table.",
    "mod": "Write `a % b`.",
}

EVEN_GRID = "From 0 to 1, `(d1000 - 1/2) / 1000` is a fine grid."
# A key has the names of some continuous distributions, and its hint has a grid that is close to them.
GRIDS = {
    "random rand": f"For `random() < p`, write `flip(p)`. {EVEN_GRID}",
    "uniform unif runif": f"{EVEN_GRID} Write `d(1..6)` for whole numbers that are equally likely.",
    "normal norm rnorm randn gauss gaussian normalvariate normaldist standard_normal": (
        "For a mean of 100 and an sd of 15, `100 + 15 * (binomial(400, 1/2) - 200) / 10` is a fine grid."
    ),
    "exponential expon expo rexp expovariate": "For a rate of 2, `geometric(2/1000) / 1000` is a fine grid.",
    "beta betavariate gamma gammavariate erlang triangular lognormal lognormvariate weibull weibullvariate pareto "
    "paretovariate vonmisesvariate cauchy laplace logistic chisquare chi2 student_t": (
        "Weigh a fine grid by the density, as `d{k / 100: k * (100 - k) for k in 0..100}` does for x(1 - x)."
    ),
}

MODULES = ("math", "itertools", "random", "collections", "fractions", "functools", "python")
MISSING_OPERATOR = "An operator or a comma is missing between them."
STRICT = "Here `<` and `>` are strict, and compare the total: to count dice at 8 or more, write `successes(5d10, 8)`."
PYTHON_HEADING = re.compile(r"(?m)^(?:(?:def|class|for|while) [^{#\n]*:[ \t]*(?:#.*)?$|def \w+\([^()\n]*\):)")
ANYDICE_STATEMENT = re.compile(
    r'(?m)^[ \t]*(([A-Z_]+ *:.*\W)?output(?![a-z_]) *[\w\[({#!+-]|function *:|set *"|loop +[A-Z_]+ +over\b)'
)


def is_anydice(text: str) -> bool:
    """A program that has failed is taken for AnyDice's if it has a statement of that, and no `output` of its own."""
    return bool(ANYDICE_STATEMENT.search(text)) and not re.search(r"\bdef +output\b|\boutput *[-+]?=", text)


def offer_other_language(error: OddlyError) -> None:
    """The error of a program in AnyDice or Python says how to run it. One line of AnyDice is also rewritten."""
    text = error.span.source.text if error.span and not error.span.source.python else ""
    if is_anydice(text):
        rewritten = None if "\n" in text.strip() else for_line(text[:200])
        error.hint = hint_of(rewritten, TRY_ANYDICE)
    elif "random" in text and PYTHON_HEADING.search(text):
        error.hint = hint_of(error.hint, TRY_PYTHON)


def for_continuous(name: str) -> str | None:
    """A call of a continuous distribution gets a hint, and any other call gets `None`."""
    grid = next((grid for names, grid in GRIDS.items() if name.lower() in names.split()), None)
    return grid and f"Oddly has no continuous distributions. {grid}"


def stray(mark: str) -> tuple[str, str | None]:
    shown = f"`{mark}`" if mark.isprintable() else f"The character U+{ord(mark):04X}"
    return f"{shown} has no meaning in Oddly.", MARKS.get("".join(mark.split()))


def between(last: str, word: str) -> str:
    return NAMES.get(word) or NAMES.get(last) or MISSING_OPERATOR


def for_import(modules: str, line: str) -> tuple[str, str] | None:
    """An import of one of Python's exact modules changes nothing. Any other gives a message and a hint."""
    if re.search(r"\bas\b", line):
        return "An import cannot give a new name.", "Use the name itself: nothing needs to be imported."
    for module in modules.replace(",", " ").split():
        if module not in (*MODULES, "typing"):
            return f"Oddly has no module `{module}`.", f'For a file of your own, write `use "{module}.odds"`.'
    return None


def for_lone_member(member: tree.Expression, cuts: str) -> str:
    """`{4d6}kh3` keeps among the dice in Roll20, and among the totals in Foundry."""
    text = quoted(member.span)
    dice = f"`{text}{cuts}`" if isinstance(member, tree.Dice) else "`sum(pool(2d6, 1d8)[:2])`"
    return f"Write {dice} to keep among the separate dice, or `{{{text}, {text}}}{cuts}` among totals."


def for_percentage(before: str, after: str) -> str:
    """The hint for a `%` that could end a percentage is made from the text on each side of it."""
    numeral = re.search(r"(?<![\w.])[0-9]*\.?[0-9]+(?=[ \t]*\Z)", before)
    hint = f"Write `{Decimal(numeral[0]).scaleb(-2):f}`" if numeral else "Divide by 100"
    may_divide = re.match(r"[ \t]*(?!(if|else|and|or|for|in|given)\b)[-\w(]", after)
    return f"{hint} for the percentage" + (", or `a % (b)` for a remainder." if may_divide else ".")


def for_touching_word(number: str, word: str, rest: str) -> str:
    """The hint for a word that touches a numeral also looks at the `rest` of the text, from that word on."""
    if word.lower() == "df":
        return f"Write `{number}dF` for Fudge dice."
    if word[0] in "dD":
        return f"Write `{number}d({word[1:]})` for computed sides." if word[1:] else f"Give the sides: `{number}d6`."
    return f"Write `{number} * {word}` to multiply."


def after_dice(dice: str, rest: str) -> tuple[int, str, str] | None:
    """If the `rest` of the text must not touch the `dice`, this gives the length to blame, a message and a hint."""
    if dice.endswith("!") and (stray := re.match(r"([<>=≤≥≠]=?|!=)?-?[0-9]+|[<>=≤≥≠]=?|!=", rest)):
        if not stray[1] and rest[0] == "-":
            return None
        test = stray[1] or (stray[0] if not stray[0][-1].isdigit() else "")
        face = stray[0].removeprefix(test) or "4"
        hint = f"Write `{dice} {test or '=='} {face}` to compare the total{_exploding_on(dice, test or '==', face)}."
        return len(stray[0]), f"`{dice}{stray[0]}` has two readings.", hint
    if stray := re.match(r"r((?:[<>]=?)?[0-9]*)(?![^\W\d])", rest):
        test = stray[1] or "1"
        hint = f"Write `{dice}ro{test}` to reroll once, or `{dice}rr{test}` to reroll until it is something else."
        if strict := re.match(r"([<>])([0-9]+)", test):
            hint += f" To take in {strict[2]} itself, as Roll20 does, add `=` after the `{strict[1]}`."
        return len(stray[0]), f"`{dice}{stray[0]}` has two readings.", hint
    if stray := re.match(r"[dD]([0-9]+)", rest):
        hint = f"Write `{dice}dl{stray[1]}` to drop the lowest, or `({dice})d{stray[1]}` to roll that many dice."
        return len(stray[0]), f"`{dice}{stray[0]}` has two readings.", hint
    if stray := re.match(r"\w+", rest):
        hint = "The suffixes are kh, kl, dh, dl, ro, rr, ! and !!. See also `successes`, `max` and `min`."
        return len(stray[0]), f"`{stray[0]}` is not a dice suffix.", hint
    return None


def _exploding_on(dice: str, test: str, face: str) -> str:
    if (plain := re.fullmatch(r"[0-9]*[dD]([0-9]{1,9})!!?", dice)) and len(face) < 10:
        sides, n = int(plain[1]), int(face)
        ends = {"=": (n, n), "==": (n, n), ">": (n + 1, sides), ">=": (n, sides), "<": (1, n - 1), "<=": (1, n)}
        readings = {"to explode on those faces": ends.get(test, (1, 0))}
        if test in ("<", ">"):
            readings[f"to take in {n} as Roll20 does"] = ends[f"{test}="]
        possible = {words: (a, b) for words, (a, b) in readings.items() if 1 <= a <= b <= sides and b - a + 1 < sides}
        if possible:
            return "".join(
                f", or `{dice}({a if a == b else f'{a}..{b}'})` {words}" for words, (a, b) in possible.items()
            )
    return f". To choose the faces that explode, list them: `{dice}([1, 2])`"


def after_keeping(dice: tree.Dice, late: tree.Suffix) -> str | None:
    """A reroll or explosion after keep or drop may be meant for the kept dice, so the hint spells that out."""
    if late is not dice.suffixes[-1]:
        return None
    text, mark = DiceText.of(dice), quoted(late.span)
    early, cuts = suffixes_of(dice.suffixes[:-1], Reroll, Explosion), suffixes_of(dice.suffixes, Cut)
    x, kept = unused_name(dice.span.text, "x", "face"), text._replace(suffixes=early + cuts).text
    if not isinstance(reroll := late.meaning, Reroll):
        top = quoted(dice.faces.span)[1:] if re.fullmatch(r"[dD][0-9]+", text.die) else f"max(dist({text.die}))"
        test = f"in {operand(late.amount)}" if isinstance(late.amount, tree.ListOf | tree.Range) else None
        test = test or f"== {operand(late.amount) if late.amount else top}"
        each = f"{x} + ({text.die}{early}{mark.replace('!!', '!')} if {x} {test} else 0)"
        return f"To explode only the dice that are kept, write `sum({each} for {x} in pool({kept}))`."
    hint = f"Write `{text._replace(suffixes=early + mark + cuts).text}` to reroll before keeping"
    if early or not isinstance(late.amount, tree.Literal):
        return f"{hint}."
    each = f"{text.die}{mark * (not reroll.once)} if {x} {reroll.relation} {late.amount.value} else {x}"
    return f"{hint}, or `sum({each} for {x} in pool({kept}))` to reroll only the dice that are kept."


def for_line(line: str) -> str | None:
    """A line that could not be read gets a hint if it looks like another language."""
    line = line.strip()
    if command := re.match(r":(?!digits)[a-z]+", line):
        return f"A command such as `{command[0]}` belongs at the prompt: run `oddly` alone in a terminal."
    if chat := re.match(r"[/!](?:gm)?r(?:oll)?\s+(.*)", line):
        if re.search("[<>]", chat[1]):
            return f"Leave out the chat command. {STRICT}"
        return f"Leave out the chat command: write `{chat[1]}`."
    if kept := re.search(r"\[(highest|lowest) (\d+) of (\d*d\d+)\]", line):
        return f"AnyDice's `{kept[0]}` is `{kept[3]}k{kept[1][0]}{kept[2]}` in Oddly, with no `output`."
    if exploded := re.search(r"\[explode (1?d\d+)\]", line):
        return f"AnyDice's `{exploded[0]}` is `{exploded[1]}!` in Oddly, with no `output`."
    if output := re.match(r"output\s+([-+*\ddD ]+?)(\s+named\s.*)?$", line):  # other operators differ there
        return f"Leave out AnyDice's `output`: write `{output[1]}`."
    if re.match(r"(if|else|elif|while|for|def)\b([^{\[#]*|.*(?=:$)):(?! *Dice)", line):
        return "A block goes in braces, with no colon: `if x > 3 { ... }`."
    if re.match(r"[A-Z_]+\s*:", line):
        return "Write `name = value` for one roll, or `def name = value` for a recipe."
    return None
