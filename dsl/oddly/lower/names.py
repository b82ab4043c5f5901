"""Outside any function, a name is sought at the top level, then in the library, and then among the built-ins."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from oddly.analysis.aliases import History
from oddly.base import Span, cached
from oddly.ir.graph import Function
from oddly.ir.model import NO_MODEL, Model
from oddly.lower.given import GivenNames
from oddly.lower.library import library_definition, library_index
from oddly.syntax import tree
from oddly.values.operations import BUILTINS
from oddly.values.value import Value, abstract_values_in, kind

MODEL = "#model"
# Built-in names that do more than take values and give one: the signature of each, and its help with an example.
FORMS = {
    "P": (
        "event",
        "The probability, chance, odds or likelihood of an event. `P(a given b)` is a conditional probability."
        "\n\n> P(2d6 >= 10)\n1/6 ≈ 16.67%",
    ),
    "E": (
        "x",
        "The expected value: the mean, average or expectation. That of maps of numbers is taken key by key."
        "\n\n> E(2d6 + 3)\n10",
    ),
    "mean": (
        "x",
        "The average or expected value, the same as `E`, over all the rolls behind `x`. The mean of a list is "
        "`sum(xs) / len(xs)`."
        "\n\n> mean(max(d20, d20))\n553/40 = 13.825",
    ),
    "variance": (
        "x",
        "The variance, a measure of spread: the mean squared distance from the mean."
        "\n\n> variance(2d6)\n35/6 ≈ 5.83333",
    ),
    "sd": (
        "x",
        "The standard deviation, a measure of spread, which may be a square root.\n\n> sd(3d6)\nsqrt(35)/2 ≈ 2.95804",
    ),
    "covariance": (
        "x, y",
        "The covariance. Name a roll for the two to share it.\n\n> x = d6; covariance(x, x + d6)\n35/12 ≈ 2.91667",
    ),
    "correlation": (
        "x, y",
        "The correlation coefficient: the covariance over both standard deviations."
        "\n\n> x = d6; correlation(x, x + d6)\nsqrt(2)/2 ≈ 0.707107",
    ),
    "median": (
        "x",
        "The median, or 50th percentile: the least outcome that is reached or undercut half of the time. Of a list of "
        "data, the middle item, or halfway between the two middle ones."
        "\n\n> median(4d6kh3)\n12",
    ),
    "quantile": (
        "x, q",
        "A percentile or quartile: the least outcome that is reached or undercut with chance `q`."
        "\n\n> quantile(8d6, 90%)\n34",
    ),
    "mode": (
        "x",
        "The most likely or most common result: every outcome that ties for likeliest, or every item of a list of "
        "data that ties for commonest."
        "\n\n> mode(3d6)\n[10, 11]",
    ),
    "dist": (
        "x",
        "The probability distribution, as a map from each outcome to its chance.\n\n> dist(2d6)[7]\n1/6 ≈ 0.166667",
    ),
    "compare": (
        "x, ...",
        "Several distributions side by side, as a map from the label or text of each argument to its `dist`."
        "\n\n> compare(d4, max(d4, d4))"
        "\noutcome   d4  max(d4, d4)"
        "\n      1  25%        6.25%"
        "\n      2  25%       18.75%"
        "\n      3  25%       31.25%"
        "\n      4  25%       43.75%"
        "\n   mean  2.5        3.125"
        "\n(These are rounded: :full shows the fractions.)",
    ),
    "sample": (
        "n, x, seed = none",
        "Simulates `n` random rolls of `x`, and lists the outcomes. They are the same for the same seed."
        "\n\n> sample(6, 4d6kh3, seed = 1)\n[10, 14, 11, 10, 10, 9]",
    ),
    "estimate": (
        "question, runs = none, seed = none",
        "Simulates a `P(...)` or `E(...)` that is too large to solve: a Monte Carlo simulation, with its 95% "
        "confidence interval. It can be shown, but not computed with. Without `runs`, it takes a few seconds at most."
        "\n\n> estimate(P(3d6 >= 13), runs = 1000, seed = 1)"
        "\n25.0% ± 2.8% (an estimate from 1,000 simulated runs, with its 95% interval)",
    ),
    "read_csv": (
        "name, decimal = none, text = none",
        'Imports a spreadsheet: the rows of a CSV file as a list of maps, with exact numbers. `decimal` is "." or '
        '",", and `text` lists columns that are to stay text. If a file has the lines `name,copies`, `Spark,8` and '
        '`Axe,4`, then `read_csv("cards.csv")` gives the list that is written out here.'
        '\n\n> cards = [{name: "Spark", copies: 8}, {name: "Axe", copies: 4}]'
        '\n> P("Axe" in draw(2, {card.name: card.copies for card in cards}))'
        "\n19/33 ≈ 57.58%",
    ),
    "plot": (
        "x, at_least = false",
        "A graph, chart or histogram of a distribution, comparison, sweep, sample, formula or strategy. Several share "
        "one scale, as in `plot(sample(20, d6), d6)`."
        '\n\n> plot("hit" if d20 >= 9 else "miss")'
        '\n"hit" if d20 >= 9 else "miss"'
        "\n hit  60%  ██████████████████████████████"
        "\nmiss  40%  ████████████████████",
    ),
    "tree": (
        "x, depth = none",
        "The probability tree diagram of `x`, cut off after `depth` rolls. Faces that lead to the same future are one "
        "branch."
        "\n\n> tree(d6 == 6 or d6 == 6)"
        "\nbranch             chance  outcome  probability"
        "\n├─ d6 is not 6     5/6"
        "\n│  ├─ d6 is not 6  5/6     no       5/6 × 5/6 = 25/36"
        "\n│  └─ d6 is 6      1/6     yes      5/6 × 1/6 = 5/36"
        "\n└─ d6 is 6         1/6     yes      1/6"
        "\ntotal for no: 25/36"
        "\ntotal for yes: 5/36 + 1/6 = 11/36",
    ),
    "explain": (
        "question",
        "Shows the working behind a `P`, `E`, `variance`, `sd`, `best` or `least`, with each line checked."
        "\n\n> explain(P(d6 > 4))"
        "\n1. Counting: of the 6 equally likely outcomes, 2 fit: 5 and 6."
        "\n     P(d6 > 4) = 2/6 = 1/3",
    ),
    "pool": (
        "dice, ...",
        "A dice pool: the separate kept dice as a list, highest first.\n\n> P(pool(3d6)[1] >= 5)\n7/27 ≈ 25.93%",
    ),
    "repeat": (
        "n, x",
        "A list of `n` fresh, independent rolls of `x`, in order, as in drawing with replacement."
        '\n\n> P(repeat(3, coin) == ["H", "T", "H"])\n1/8 = 12.5%',
    ),
    "draw": (
        "n, deck",
        "Draws a hand of `n` cards from a deck, or balls from a bag or urn, without replacement (hypergeometric). "
        "They come highest first."
        '\n\n> P(count(draw(7, {land: 24, spell: 36}), "land") >= 3)\n19113/32509 ≈ 58.79%',
    ),
    "tally": (
        "dice, ...",
        "`[face, count in each pool...]` for each face that shows, highest first."
        "\n\n> P(any(n >= 3 for face, n in tally(5d6)))\n23/108 ≈ 21.30%",
    ),
    "long_run": (
        "step, start",
        "The steady state, or stationary distribution, of a Markov chain: the state at a random time in an endless "
        "run, where the function `step` gives each state's next."
        "\n\n> def walk(at) = max(1, min(3, at + d{-1, 1, 1}))\n> P(long_run(walk, 1) == 3)\n4/7 ≈ 57.14%",
    ),
    "solve": (
        "condition, symbol",
        "Solves an equation or inequality: the simplest condition on `symbol` under which `condition` holds."
        "\n\n> symbol N in 1..inf\n> solve(P(d(N) >= 13) > 1/2, N)\nN >= 25",
    ),
    "subs": (
        "formula, ...",
        "Substitutes values for the symbols of a formula."
        "\n\n> symbol N in 1..inf\n> subs(P(d(N) >= 13), N = 20)\n2/5 = 0.4",
    ),
    "choose": (
        "options, seeing = ...",
        "A player's decision, or choice among `options`. The player sees all that is face up, or else only the values "
        "in the list `seeing`, and remembers."
        "\n\n> def guess(face) = choose(1..6, seeing = [face % 2]) == face\n> best(guess(d6))\n1/3 ≈ 33.33%",
    ),
    "oppose": (
        "options, seeing = ...",
        "An opponent's decision in a two-player game, made with the opposite aim (minimax)."
        '\n\n> best(choose(["left", "right"]) != oppose(["left", "right"]))\n1/2 = 50%',
    ),
    "best": (
        "x",
        "The value of optimal play: the largest mean of `x`, or chance to win, that any way of choosing reaches."
        '\n\n> def twice(first) = first if choose(["keep", "again"]) == "keep" else d6'
        "\n> best(twice(d6))"
        "\n17/4 = 4.25",
    ),
    "least": (
        "x",
        "The value of play that minimises `x`: the smallest mean that any way of choosing reaches."
        '\n\n> def twice(first) = first if choose(["keep", "again"]) == "keep" else d6'
        "\n> least(twice(d6))"
        "\n11/4 = 2.75",
    ),
    "strategy": (
        "x",
        "The optimal strategy, or table of best moves behind `best(x)`: `{line, state, options}` for each decision "
        "that it can reach."
        '\n\n> def twice(first) = first if choose(["keep", "again"]) == "keep" else d6'
        "\n> strategy(twice(d6))"
        "\nThe decision on line 1:"
        "\n  first 1 to 3: again; 4 and up: keep",
    ),
    "played": (
        "x",
        "The outcome of `x` under best play, with ties going to the first option and mixtures followed."
        '\n\n> def twice(first) = first if choose(["keep", "again"]) == "keep" else d6'
        "\n> P(played(twice(d6)) == 6)"
        "\n1/4 = 25%",
    ),
}


@dataclass(frozen=True)
class Known:
    """A known top-level variable involves no chance, so its value is put in wherever it is read.

    Working shows the fractions in it as decimals, unless the statement that made it was not `in_decimals`.
    """

    value: Value
    of_chances: bool = False
    sort: str | None = None
    in_decimals: bool = True

    @cached
    def may_call(self) -> bool:
        """This says whether a function is anywhere in the value."""
        return "function" in map(kind, abstract_values_in([self.value]))


class Rolled(NamedTuple):
    """A rolled variable is `changing` inside the statement that rolls it, and `unsure` if that may give it no value.

    If a function can be in its value, then a call by its name `may_call` that, in place of one that it hides. A
    variable is `stale`, and cannot be read, once Python would show a change through it that was made by another name.
    """

    unsure: bool = False
    changing: bool = False
    may_call: bool = False
    sort: str | None = None
    stale: Span | None = None


class Names(NamedTuple):
    """These are the names of a top level. An input changes its own copy, so a failed one is undone by dropping that."""

    variables: Mapping[str, Known | Rolled] = {}
    definitions: Mapping[str, tree.Define] = {}
    model: Model = NO_MODEL
    symbolic: bool = False  # whether a symbol has ever been declared
    assumed: tuple[Value, ...] = ()  # the cases that each top-level `assert` on a symbol leaves
    given: GivenNames = GivenNames()
    history: History | None = None
    advice: str | None = None  # from a Python script, for a name that it might have had

    def definition(self, name: str, count: int | None = None) -> tree.Define | None:
        return self.definitions.get(name) or library_definition(name, count)

    def with_variables(self, variables: Mapping[str, Known | Rolled]) -> Names:
        return self._replace(variables={**self.variables, **variables})

    def kind(self, name: str) -> str | None:
        """The result is the kind that an `Entry` would give a variable or definition, or `None` for any other name."""
        meaning = self.variables.get(name) or self.definition(name)
        return None if meaning is None else _kind(meaning)

    def everything(self) -> set[str]:
        return {*self.variables, *self.definitions, *library_index(), *BUILTINS, *FORMS}


class Entry(NamedTuple):
    """An entry describes a name as a "value", "roll", "recipe" or "function". It is `own` if the program made it."""

    kind: str
    signature: str
    doc: str = ""
    source: str = ""
    own: bool = False


def parameters_in(signature: str) -> list[str]:
    return re.findall(r"[(,] ?(\w+)", re.sub(r"= [^,]*", "", signature))


def _kind(meaning: Known | Rolled | tree.Define) -> str:
    if isinstance(meaning, tree.Define):
        return "recipe" if meaning.parameters is None else "function"
    return "value" if isinstance(meaning, Known) else "roll"


def entry_of(definition: tree.Define, *, own: bool) -> Entry:
    parameters = definition.parameters
    brackets = "" if parameters is None else f"({', '.join(' '.join(p.span.text.split()) for p in parameters)})"
    return Entry(_kind(definition), definition.name + brackets, definition.doc, definition.span.text, own)


def entries(names: Names) -> dict[str, Entry]:
    table = {name: Entry("function", f"{name}({builtin.signature})", builtin.doc) for name, builtin in BUILTINS.items()}
    table |= {name: Entry("function", f"{name}({signature})", doc) for name, (signature, doc) in FORMS.items()}
    for name in (*library_index(), *names.definitions):
        if definition := names.definition(name):
            table[name] = entry_of(definition, own=name in names.definitions)
    for name, binding in names.variables.items():
        table[name] = Entry(_kind(binding), name, own=True)
    return table


class Links(Protocol):
    new: dict[Function, Globals]
    changed: dict[tree.Define, list[str]]  # the parameters that each function changes
    sorts: dict[tree.Define, str | None]  # of what each returns

    def function(self, definition: tree.Define) -> Function: ...


class Globals:
    """One function sees the top level through this view, which notes each name asked for, in case it changes."""

    def __init__(self, names: Names, linker: Links) -> None:
        self.names, self.linker, self.changed = names, linker, linker.changed
        self.asked: set[str] = set()
        self.linked: dict[tree.Define, Function] = {}

    def variable(self, name: str) -> Known | Rolled | None:
        self.asked.add(name)
        return self.names.variables.get(name)

    def definition(self, name: str, count: int | None = None) -> tree.Define | None:
        self.asked.add(name)
        return self.names.definition(name, count)

    def defines(self, name: str) -> bool:
        self.asked.add(name)
        return name in self.names.definitions or name in library_index()

    def own_definition(self, name: str) -> tree.Define | None:
        self.asked.add(name)
        return self.names.definitions.get(name)

    def is_own(self, name: str) -> bool:
        """This says whether a call by that name is of a function that the program has made."""
        variable = self.variable(name)
        return name in self.names.definitions or (isinstance(variable, Known) and kind(variable.value) == "function")

    def link(self, definition: tree.Define) -> Function:
        return self.linked.setdefault(definition, self.linker.function(definition))

    def model(self) -> Model:
        self.asked.add(MODEL)
        return self.names.model

    def snapshot(self) -> Names:
        """A snapshot is the whole top level as it is now, so every name in it counts as asked."""
        self.asked.update(self.names.variables, self.names.definitions)
        return self.names._replace(variables=dict(self.names.variables), definitions=dict(self.names.definitions))

    def everything(self) -> set[str]:
        return self.names.everything()

    def anonymous(self, function: Function) -> None:
        self.linker.new[function] = self
