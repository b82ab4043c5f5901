"""A writer writes one function, or one statement of the top level. The modules that write each form share it."""

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Protocol

from oddly.python.code import Code, Level, Marks
from oddly.python.kinds import Kinds, known, types_of
from oddly.python.script import Variable
from oddly.python.state import State
from oddly.syntax.habits import MODULES
from oddly.syntax.lexer import CONSTANTS, DICE_WORD, KEYWORDS

WORD = re.compile(r'(?<![\w."])[A-Za-z_]\w*\b(?! = )')
LOOP = re.compile(r"\bfor (\w+(?:, \w+)*) in (\w*)")
BRACKETS = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")


class Program(Protocol):
    """This is what a writer needs of the whole translation."""

    state: State
    marks: Marks

    def link(self, function: ast.FunctionDef, writer: "Writer") -> str: ...

    def need(self, name: ast.Name) -> None: ...


class Writer(ABC):
    """The floats that are computed at the sites in `rounded` are written as Python rounds them. `decided` collects
    the sites for which that turns out to be needed.
    """

    def __init__(self, program: Program, function: ast.FunctionDef | None, rounded: Collection[ast.AST]) -> None:
        self.program, self.function, self.rounded, self.state = program, function, rounded, program.state
        self.order, self.effects, self.script = self.state.order, self.state.effects, self.state.script
        self.inference = self.effects.inference
        self.kinds, self.heap = self.inference.kinds, self.inference.heap
        self.decided: set[ast.AST] = set()
        self.written: dict[ast.AST, Code] = {}  # what stands for each expression that has been evaluated already
        self.temporaries = 0

    @abstractmethod
    def value(self, node: ast.expr) -> Code: ...

    @abstractmethod
    def condition(self, node: ast.expr) -> Code: ...

    @abstractmethod
    def items(self, node: ast.expr) -> Code: ...

    def types(self, node: ast.AST) -> set[str]:
        return types_of(self.kinds[node])

    def surely(self, kinds: Kinds, types: Collection[str]) -> bool:
        found = types_of(known(kinds))
        return bool(found) and found.issubset(types)

    def temporary(self, stem: str) -> Code:
        self.temporaries += 1
        return Code(self.script.unused(f"{stem}_{self.temporaries}"), steady=True)

    def legal(self, name: str) -> str:
        """A name that Oddly reads as a keyword, a die or a module gets an underscore."""
        is_taken = name in (*KEYWORDS, *CONSTANTS, *MODULES, "d", "D") or DICE_WORD.match(name)
        return self.script.unused(f"{name}_") if is_taken else name

    def spelling(self, variable: Variable) -> str:
        """What a function is passed from further out has another name there, which none of its own can hide."""
        if self.function and variable in self.state.passed_to(self.function):
            return self.passed_as(variable)
        if variable in self.state.changes and any(map(self.script.home_of, self.script.reads[variable])):
            return self.script.unused(f"first_{variable.name}")  # or a question could give a trial a second name for it
        return self.legal(variable.name)

    def passed_as(self, variable: Variable) -> str:
        return self.script.unused(f"{'own' if variable.owner is None else 'outer'}_{variable.name}")

    def is_boxed(self, variable: Variable) -> bool:
        """A variable that another function gives new values is kept in a map, which can be passed to that."""
        return self.function is not None and variable in self.script.rebound and variable not in self.state.unread

    def library(self, name: str) -> str:
        """This spells one of Oddly's own functions, even if the script has one of that name."""
        is_hidden = self.script.writes.get(Variable(None, name)) and self.script.definition_of(Variable(None, name))
        return f"python.{name}" if is_hidden else name

    def fill(self, template: str, arguments: Mapping[str, Code]) -> Code:
        """The words of an Oddly `template` that name `arguments` are replaced by them.

        An argument that is not steady must be evaluated once, and in its turn. Where the template would not do that,
        it becomes the body of a `lambda` that is called at once.
        """
        words, loops = WORD.findall(template), LOOP.findall(template)
        unsteady = [name for name, code in arguments.items() if not code.steady and name in words]
        is_in_turn = [word for word in words if word in unsteady] == unsteady
        held = [] if is_in_turn and (not loops or unsteady in ([], [loops[0][1]])) else unsteady
        own = [*held, *(name for names, _ in loops for name in names.split(", "))]
        spelled = {
            name: Code(name if name == "_" and not self.reads(name) else self.script.unused(name)) for name in own
        }

        def filled(word: re.Match[str]) -> str:
            before, after = template[: word.start()], template[word.end() :]
            if after.startswith("("):
                return self.library(word[0])
            code = spelled.get(word[0]) or arguments.get(word[0]) or Code(word[0])
            stands_alone = before.endswith(("(", "[", ", ", "= ")) and after.startswith((")", "]", ","))
            return code.text if stands_alone else code.at(Level.TERM)

        text, outermost = WORD.sub(filled, template), template
        if held:
            names, values = (", ".join(table[name].text for name in held) for table in (spelled, arguments))
            return Code(f"(lambda {names}: {text})({values})")
        while BRACKETS.search(outermost):
            outermost = BRACKETS.sub("", outermost)
        return Code(text, Level.CONDITIONAL if " " in outermost else Level.TERM)

    def reads(self, name: str) -> bool:
        return any(variable.name == name and reads for variable, reads in self.script.reads.items())
