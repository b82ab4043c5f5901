"""The top level of a script is not run. Only the statements that build its constants are translated.

A constant must be settled before anything calls a function that reads it, and with no roll, since that would be made
once for all the trials. What is left is the driver, which is looked at only to say where a trial is.
"""

import ast
from functools import cache

from oddly.base import OddlyError
from oddly.python.kinds import STR
from oddly.python.library import SEEDS
from oddly.python.nodes import Imported, refusal, span_of, within
from oddly.python.script import Variable
from oddly.python.state import State


class Constants:
    def __init__(self, state: State) -> None:
        self.state, self.effects, self.script = state, state.effects, state.script
        self.written_by, self.check_settled = cache(self._written_by), cache(self._check_settled)

    def _written_by(self, statement: ast.stmt) -> set[Variable]:
        """The result has the module's variables that a statement sets or changes, but for shuffling the state."""
        script, inside = self.script, set(within(statement))
        written = {x for x, writes in script.writes.items() if not inside.isdisjoint(writes)}
        for change in () if isinstance(statement, ast.FunctionDef) else self.effects.changes_in(statement):
            if not inside.isdisjoint(change.mentions):
                changed = self.effects.variables_of(change)
                written |= changed - self.state.changes.keys() if change.permutes else changed
        return {x for x in written if x.owner is None}

    def building(self, variable: Variable, before: int | None = None) -> list[ast.stmt]:
        """The result has the statements that give a variable the value that it has at a place, or else at the end."""
        found = []
        for statement in reversed(self.script.statements[:before]):
            if variable in self.written_by(statement):
                found.append(statement)
                if isinstance(statement, ast.Assign) and variable in map(self.script.variables.get, statement.targets):
                    break
        for statement in found:
            if not isinstance(statement, ast.FunctionDef) and self.effects.rolls(statement):
                hint = "Roll it inside the trial, or pass it as an argument."
                raise refusal(
                    statement, f"`{variable.name}` is rolled outside any function, so it is no constant.", hint
                )
        return found

    def _check_settled(self, variable: Variable) -> None:
        """It is an error if the variable changes once a function, or the default of one, has read it."""
        reads = {x for x in self.script.reads[variable] if self.script.home_of(x)}
        is_read = False
        for statement in self.script.statements:
            nodes = within(statement) if isinstance(statement, ast.FunctionDef) else self.effects.run(statement)
            is_read |= not reads.isdisjoint(nodes)
            if is_read and variable in self.written_by(statement):
                hint = "Make it a parameter of the function, and give its value in the question."
                raise refusal(statement, f"`{variable.name}` changes here, so it has no one value in a trial.", hint)

    def check_seeds(self) -> None:
        """It is an error if two of the module's generators may start alike, since their rolls would then agree."""
        holders: dict[tuple[bool, bool, str], set[str]] = {}
        for call in within(*self.script.statements):
            if isinstance(call, ast.Call) and self.effects.has(call, SEEDS) and (call.args or call.keywords):
                [name, *_], [seed, *_] = self.effects.names_of(call), [*call.args, *(x.value for x in call.keywords)]
                statement, seed_text = self.script.statement_of(call), ast.unparse(seed)
                whose = [call.func] if name.endswith(".seed") else getattr(statement, "targets", [])
                sort = (name.startswith("numpy"), name.endswith("default_rng"), seed_text)
                holders.setdefault(sort, set()).update([*map(ast.unparse, whose)] or [span_of(statement).text])
                is_repeated = isinstance(seed, ast.Constant) and ast.ListComp in map(type, self.script.around(call))
                if seed_text != "None" and (len(holders[sort]) > 1 or is_repeated):
                    message = "{} gives a second generator the same seed, so the two would roll alike."
                    raise refusal(call, message, "Use one generator.")

    def offered(self) -> list[Variable]:
        """A question may want the constants that are passed to a function, and those that are written out.

        Unless a function needs it, a driver's count of trials is left out, and so is text, which may be a password.
        """
        script, found = self.script, list[Variable]()
        for statement in script.statements:
            match statement:
                case ast.Assign(targets=[ast.Name() as name], value=value) if not isinstance(value, Imported):
                    readers = (self.effects.names_of(script.parents[x]) for x in script.reads[script.variables[name]])
                    is_wanted = ["range"] not in readers and STR not in self.effects.deep(value)
                    found += [script.variables[name]] * (is_wanted and ast.Call not in map(type, within(value)))
            for call in (x for x in within(statement) if isinstance(x, ast.Call) and self.effects.callees(x)):
                found += [script.variables[x] for x in within(*call.args, *call.keywords) if isinstance(x, ast.Name)]
        return [x for x in dict.fromkeys(found) if x.owner is None and len(script.writes[x]) == 1]

    def loose_trial(self, drivers: list[ast.FunctionDef]) -> OddlyError | None:
        """If a trial is the body of a loop, at the top level or in one of the `drivers`, the result says so."""
        nodes = within(*self.script.statements, *[x for driver in drivers for x in driver.body])
        loops = [x for x in nodes if isinstance(x, ast.For | ast.While) and any(map(self.effects.rolls, x.body))]
        for loop in sorted(loops, key=lambda x: not self.only_repeats(x))[:1]:
            first, last = span_of(loop.body[0]), span_of(loop.body[-1])
            end = last._replace(start=last.end).line
            lines = f"line {end}" if first.line == end else f"lines {first.line} to {end}"
            hint = f"Put {lines} in `def trial():`, and let it `return` the outcome that it now counts or stores."
            return refusal(loop, "The trial is the body of this loop, and Oddly needs it as a function.", hint)
        return None

    def only_repeats(self, loop: ast.For | ast.While) -> bool:
        """A loop over trials seldom reads its own variable, whereas a loop over settings does."""
        reads = self.script.reads[self.script.variables.get(getattr(loop, "target", loop), Variable(None, ""))]
        return isinstance(loop, ast.For) and set(within(*loop.body)).isdisjoint(reads)
