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
# Built-in names that do more than take values and give one: the signature of each, and what it gives.
FORMS = {
    "P": ("event", "The probability of an event."),
    "E": ("x", "The mean. That of maps of numbers is taken key by key.\n\n> E({a: d6, b: d4}).b\n5/2 = 2.5"),
    "mean": ("x", "The same as `E`, over all the rolls behind `x`. The mean of a list is `sum(xs) / len(xs)`."),
    "variance": ("x", "The variance."),
    "sd": ("x", "The standard deviation, which may be a square root."),
    "covariance": (
        "x, y",
        "The covariance. Name a roll for the two to share it.\n\n> x = d6; covariance(x, x + d6)\n35/12 ≈ 2.91667",
    ),
    "correlation": (
        "x, y",
        "The covariance over both standard deviations.\n\n> x = d6; correlation(x, x + d6)\nsqrt(2)/2 ≈ 0.707107",
    ),
    "median": (
        "x",
        "The least outcome that is reached or undercut half of the time. Of a list of data, the middle item, or "
        "halfway between the two middle ones.\n\n> median([3, 1, 9, 2])\n5/2 = 2.5",
    ),
    "quantile": ("x, q", "The least outcome that is reached or undercut with chance `q`."),
    "mode": ("x", "Every outcome that ties for likeliest, or every item of a list of data that ties for commonest."),
    "dist": ("x", "A map from each outcome to its probability."),
    "compare": ("x, ...", "A map from the label or text of each argument to its `dist`."),
    "sample": ("n, x, seed = none", "A list of `n` simulated outcomes, the same for the same seed."),
    "estimate": (
        "question, runs = none, seed = none",
        "A simulated `P(...)` or `E(...)` with its 95% interval, for what is too large to solve. It can be shown, but "
        "not computed with. Without `runs`, it takes a few seconds at most.",
    ),
    "read_csv": (
        "name, decimal = none, text = none",
        'The rows of a CSV file as a list of maps, with exact numbers. `decimal` is "." or ",", and `text` lists '
        "columns that are to stay text.",
    ),
    "plot": (
        "x, at_least = false",
        "A picture of a distribution, comparison, sweep, sample, formula or strategy. Several share one scale, as in "
        "`plot(sample(20, d6), d6)`.",
    ),
    "tree": (
        "x, depth = none",
        "The probability tree of `x`, cut off after `depth` rolls. Faces that lead to the same future are one branch.",
    ),
    "explain": ("question", "The working behind a `P(...)`, `E(...)` or `variance(...)`, checked line by line."),
    "pool": ("dice, ...", "The separate kept dice as a list, highest first."),
    "repeat": ("n, x", "A list of `n` fresh rolls of `x`."),
    "draw": ("n, deck", "`n` cards without replacement, highest first."),
    "tally": ("dice, ...", "`[face, count in each pool...]` for each face that shows, highest first."),
    "long_run": (
        "step, start",
        "The state at a random time in an endless run, where the function `step` gives each state's next."
        "\n\n> def walk(at) = max(1, min(3, at + d{-1, 1, 1}))\n> P(long_run(walk, 1) == 3)\n4/7 ≈ 57.14%",
    ),
    "solve": ("condition, symbol", "The simplest condition on `symbol` under which `condition` holds."),
    "subs": ("formula, ...", "The formula with values filled in, as in `subs(f, N = 20)`."),
    "choose": (
        "options, seeing = ...",
        "A decision. The player sees all that is face up, or else only the values in the list `seeing`, and remembers.",
    ),
    "oppose": ("options, seeing = ...", "An opponent's decision, made with the opposite aim."),
    "best": ("x", "The largest mean of `x` that any way of choosing reaches."),
    "least": ("x", "The smallest mean of `x` that any way of choosing reaches."),
    "strategy": ("x", "The table behind `best(x)`: `{line, state, options}` for each decision that it can reach."),
    "played": ("x", "`x` under best play, with ties going to the first option and mixtures followed."),
}


@dataclass(frozen=True)
class Known:
    """A known top-level variable involves no chance, so its value is put in wherever it is read."""

    value: Value
    of_chances: bool = False
    sort: str | None = None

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
