"""The interpreter runs a program. It keeps its functions, makes their calls, and reports its outputs."""

import operator
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from oddly.anydice import hints, tree
from oddly.anydice.bounds import enclosed, is_long
from oddly.anydice.compiler import BodyCompiler, Uses
from oddly.anydice.expansion import Body, Expansion, Frame, RolledArgument, UnsetVariable, mixed
from oddly.anydice.items import UnreadItem
from oddly.anydice.library import BUILTINS, WHOLE, Builtin
from oddly.anydice.settings import Settings
from oddly.anydice.values import CONVERSIONS, EMPTY, Dice, Value, as_dice, as_number, die_from, is_sequence
from oddly.base import (
    THRESHOLDS,
    TRY_DIGITS,
    LimitError,
    OddlyError,
    OddlyWarning,
    Span,
    budget,
    over_limit,
)
from oddly.base.advice import TRY_TALLY, hint_of, reworded
from oddly.maths.law import BYTES_PER_OUTCOME, Table


class GlobalScope(NamedTuple):
    """This is what lasts from one input to the next. A run changes a copy of its own."""

    variables: Mapping[str, Value] = {}
    definitions: Mapping[tree.Signature, tree.Define] = {}
    settings: Settings = Settings()


class CompiledFunction(NamedTuple):
    """A function has its parameters for numbers at the places `numbers`. A built-in with no dice can run `direct`."""

    parameters: tuple[tree.Parameter, ...]
    body: Body
    uses: Uses
    numbers: list[int]
    direct: Builtin | None = None


class AnyDiceInterpreter:
    """An interpreter serves one run. Its warnings go into `findings`, one for each topic.

    It will `report` each output, with its place and its label.
    """

    def __init__(
        self, scope: GlobalScope, findings: dict[Span, OddlyWarning], report: Callable[[Span, str, Table], None]
    ) -> None:
        self.variables, self.definitions, self.settings = dict(scope.variables), dict(scope.definitions), scope.settings
        self.findings, self.topics = findings, dict[str, tuple[Span, Fraction]]()
        self.report, self.outputs = report, 0
        self.calling: list[tree.Call] = []  # innermost last
        self.functions: dict[tree.Signature, CompiledFunction] = {}
        self.seen: dict[tree.Signature, tuple[str, ...]] = {}
        self.memo: dict[Hashable, Value] = {}
        self.bounds_help = False
        self.held, self.room = 0, budget().limits.memory / BYTES_PER_OUTCOME

    def run(self, program: tree.Block) -> GlobalScope:
        for statement in program:
            try:
                budget().begin(statement.span)
                BodyCompiler(self).statement(statement)(self.variables)
            except RecursionError:
                advice = "Lower the maximum function depth, or see that the calls come to an end."
                raise over_limit("nesting", "Calls are nested too deeply.", advice).at(statement.span) from None
            except UnsetVariable as error:
                raise hints.no_variable(error.name, error.span, self.variables) from None
            except OddlyError as error:
                if isinstance(error, LimitError) and self.bounds_help:
                    error.hint = hint_of(TRY_DIGITS, error.hint)
                error.hint = reworded(error, {TRY_TALLY: hints.ASK_LESS})
                raise error.at(statement.span) from None
        return GlobalScope(self.variables, self.definitions, self.settings)

    def output(self, span: Span, value: Value, label: str | None) -> None:
        dice = die_from(value) if type(value) is tuple else as_dice(value)
        self.outputs += 1
        self.report(span, f"output {self.outputs}" if label is None else label, enclosed(dice.total, dice.error))
        budget().tick("Working out outputs", self.outputs)

    def define(self, node: tree.Define) -> None:
        if self.definitions.get(node.signature) is not node:
            self.definitions[node.signature] = node
            self.functions.pop(node.signature, None)
            self.seen.clear()
            self.forget()

    def change(self, name: str, value: Value) -> None:
        self.settings = self.settings.but(name, value)
        self.forget()

    def warn(self, topic: str, message: str, hint: str, weight: Fraction = WHOLE, span: Span | None = None) -> None:
        """Of the warnings on one topic, the one about the most weight is kept, or the first of those that tie."""
        place, most = self.topics.get(topic, (None, 0))
        if weight > most:
            if place:
                self.findings.pop(place, None)
            self.topics[topic] = (span := span or self.calling[-1].span), weight
            self.findings[span] = OddlyWarning(message, hint, span)

    # What is remembered

    def remembered(self, function: Callable[..., Value], *operands: Value) -> Value:
        if (result := self.memo.get(key := (function, operands))) is None:
            result = self.keep(key, function(*operands))
        return result

    def keep(self, key: Hashable, value: Value) -> Value:
        self.held += 1 + (len(value) >> 4 if type(value) is tuple else 0)
        if type(value) is Dice:
            self.held += value.law.footprint
            if isinstance(value.law, Table) and is_long(value.law):
                self.bounds_help = True
                budget().tick("Working with long fractions", bounds_help=True)
        # The deeper the calls, the more of what is forgotten would have to be worked out again.
        if 4 * self.held > min(THRESHOLDS.kept_outcomes * (1 + len(self.calling)), self.room):
            self.forget()
        self.memo[key] = value
        return value

    def forget(self) -> None:
        self.memo, self.held = {}, 0

    # Calls

    def function(self, signature: tree.Signature) -> CompiledFunction | None:
        if signature not in self.functions:
            if definition := self.definitions.get(signature):
                self.functions[signature] = self.compiled(definition)
            elif builtin := BUILTINS.get(signature):
                direct = builtin if all(x.kind != "d" for x in builtin.parameters) else None
                # A built-in's parameter with no kind takes a number, and all the totals of a die at once.
                numbers = [place for place, x in enumerate(builtin.parameters) if x.kind in "n?"]
                body = partial(self.builtin, builtin)
                self.functions[signature] = CompiledFunction(builtin.parameters, body, Uses(), numbers, direct)
        return self.functions.get(signature)

    def compiled(self, definition: tree.Define) -> CompiledFunction:
        """A definition is compiled here. If several parameters have one name, the first counts, though all are
        rolled.
        """
        names = [name for name, _ in definition.parameters]
        parameters = (
            x._replace(name=x.name + "'" * names[:n].count(x.name)) for n, x in enumerate(definition.parameters)
        )
        compiler = BodyCompiler(self, frozenset(names), definition.body)
        numbers = [place for place, x in enumerate(definition.parameters) if x.kind == "n"]
        return CompiledFunction(tuple(parameters), compiler.block(definition.body), compiler.uses, numbers)

    def builtin(self, builtin: Builtin, frame: Frame) -> Value:
        try:
            arguments = [frame[name] for name, _ in builtin.parameters]
        except KeyError as error:
            raise UnsetVariable(error.args[0], None) from None
        return builtin.run(self, *arguments)

    def seen_by(self, signature: tree.Signature) -> tuple[str, ...]:
        """The result has the caller's variables that a function may read, either itself or in a call that it makes
        before assigning them.
        """
        reached, reads = [signature], dict[tree.Signature, set[str]]()
        calls = []
        for caller in reached:
            if caller not in reads and (function := self.function(caller)):
                reads[caller] = set(function.uses.reads)
                reached += [callee for callee, _ in function.uses.calls]
                calls += [(caller, callee, bound) for callee, bound in function.uses.calls]
        growing = True
        while growing:
            growing = False
            for caller, callee, bound in reversed(calls):
                if more := reads.get(callee, set()) - bound - reads[caller]:
                    reads[caller] |= more
                    growing = True
            budget().tick()
        self.seen |= {reader: tuple(sorted(names)) for reader, names in reads.items()}
        return self.seen[signature]

    def call(self, node: tree.Call, arguments: list[Value], frame: Frame) -> Value:
        """A call is remembered, since its result depends only on its arguments, its depth, and the variables that it
        sees.
        """
        signature, calling = node.signature, self.calling
        if (seen := self.seen.get(signature)) is None:
            if not self.function(signature):
                known: dict[tree.Signature, Builtin | tree.Define] = {**BUILTINS, **self.definitions}
                raise hints.no_function(node, {x: tree.written(x, known[x].parameters) for x in known})
            seen = self.seen_by(signature)
        function = self.functions[signature]
        for place in function.numbers:
            if is_sequence(arguments[place]):  # the site rolls a die that always shows its sum, so the result is a die
                arguments[place] = self.remembered(as_dice, as_number(arguments[place]))
        builtin = function.direct  # sooner done than looked up
        if builtin and Dice not in map(type, arguments) and len(calling) < self.settings.function_depth:
            return builtin.run(self, *map(operator.call, builtin.conversions, arguments))
        key = (signature, len(calling), *arguments, *map(frame.get, seen))
        if (result := self.memo.get(key)) is None:
            calling.append(node)
            try:
                result = self.keep(key, self.anew(signature, arguments, frame))
            except OddlyError as error:
                raise error.at(node.span) from None
            finally:
                calling.pop()
        return result

    def anew(self, signature: tree.Signature, arguments: list[Value], frame: Frame) -> Value:
        budget().tick()
        if len(self.calling) > (depth := self.settings.function_depth):
            message = f"This call is past the maximum function depth of {depth}, so it gives the empty die."
            raised = f'Raise it with `set "maximum function depth" to {2 * depth}`.'
            self.warn("depth", message, f"{raised} In Oddly's own language, `def` and `while` have no limit.")
            return EMPTY
        (parameters, body, uses, _, _), fixed, rolled = self.functions[signature], {}, []
        for (name, kind), value in zip(parameters, arguments):
            if type(value) is Dice and kind in "ns":
                rolled.append(RolledArgument(name, value, separately=kind == "s"))
            else:
                fixed[name] = CONVERSIONS[kind](value)
        frame = frame | fixed
        for name in self.seen[signature]:
            if type(item := frame.get(name)) is UnreadItem:
                frame[name] = item.read()
        if not rolled:
            return self.no_result(signature) if (result := body(frame)) is None else result
        if any(x.dice.is_empty for x in rolled):
            return EMPTY
        for x in rolled:
            frame.pop(x.name, None)
        carried = uses.assigned.intersection(self.seen[signature])
        results = Expansion(body, frame, fixed, rolled, carried, self.settings.highest_first).results()
        if None in results:
            self.no_result(signature)
        return mixed(results, rolled)

    def no_result(self, signature: tree.Signature) -> Dice:
        message = "This function can end without a `result`. It then gives the empty die, and such rolls are left out."
        hint = "End it with `result: 0`, or with `result: d{}` if that is what you meant."
        self.warn(f"[{signature}]", message, hint, span=self.definitions[signature].span)
        return EMPTY
