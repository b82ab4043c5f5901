"""The printer writes graphs as text for people to read. Nothing parses that text."""

from oddly.ir import core
from oddly.ir.graph import BOTH, Assign, Branch, Chooser, Decide, Fail, Function, Graph, Instruction, Return, Tally
from oddly.ir.nodes import Const, Expr, Var
from oddly.values.notation import brief

GATHERED = {"items": "[{}]", "lists": "join({})"}

DECIDERS = {1: "decide", -1: "opponent decides", BOTH: "both decide"}


def printed(graph: Graph) -> str:
    """Each instruction that can be reached gets a line. Control goes to the next line unless `->` says otherwise."""
    printer, places = Printer(), graph.places
    lines = [] if graph.start == places[0] else [f"     -> {graph.start}"]
    for place, following in zip(places, [*places[1:], None]):
        targets = graph.code[place].targets
        jump = f" -> {', '.join(map(str, targets))}" if targets and targets != (following,) else ""
        lines.append(f"{place:3}  {printer.instruction(graph.code[place])}{jump}{printer.marks(graph, place)}")
    totals = [f"     ; totals of the game: {', '.join(map(printer.name, graph.game_totals))}"]
    return "\n".join(lines + totals * bool(graph.game_totals))


class Printer:
    """A printer renumbers the variables that Oddly made from 1, so that one graph always has one text."""

    def __init__(self) -> None:
        self.serials: dict[str, int] = {}

    def name(self, name: str) -> str:
        stem, mark, serial = name.partition("#")
        return f"{stem}#{self.serials.setdefault(serial, len(self.serials) + 1)}" if mark else name

    def instruction(self, instruction: Instruction) -> str:
        word, value = type(instruction).__name__.lower(), self.expression(instruction.value)
        match instruction:
            case Decide(name=name, chooser=Chooser(owner, seeing)):
                sight = "" if seeing is None else f", seeing [{', '.join(seeing)}]"
                return f"{self.name(name)} = {DECIDERS[owner]} {value}{sight}"
            case Tally(name=name):
                return f"{self.name(name)} = first row of {value}"
            case Assign(name=name):
                return f"{self.name(name)} = {value}"
        return f"{word} {value}" if isinstance(instruction, Return | Branch | Fail) or value != "none" else word

    def marks(self, graph: Graph, place: int) -> str:
        """The marks say what the passes have found out about an instruction."""
        totals, instruction = graph.totals.get(place, {}).items(), graph.code[place]
        marks = [f"{self.name(name)} is a {'clock' if total.tick else 'running total'}" for name, total in totals]
        marks += ["deferrable"] * (isinstance(instruction, Assign) and instruction.name in graph.deferrable)
        marks += ["averaged"] * (isinstance(instruction, Assign) and instruction.name in graph.averaged)
        return f"  ; {', '.join(marks)}" if marks else ""

    def expression(self, expr: Expr, *, inner: bool = False) -> str:
        """The expression is written out, in brackets if it is an `inner` operand that has several words."""
        if (text := self.infix(expr)) is not None:
            return f"({text})" if inner else text
        parts = [self.expression(part) for part in expr.parts]
        match expr:
            case Const(value=value):
                return brief(value)
            case Var(name=name):
                return self.name(name)
            case core.Mention(name=name):
                return f"roll({self.name(name)})"
            case core.Each(gather=gather, name=name):
                return GATHERED.get(gather, gather + "({})").format(f"{parts[1]} for {self.name(name)} in {parts[0]}")
            case core.Roll(suffixes=suffixes):
                amounts = (f"{suffix} {amount}".removesuffix(" none") for suffix, amount in zip(suffixes, parts[2:]))
                return f"dice({', '.join([*parts[:2], *amounts])})"
            case core.Reference(function=function):
                return f"&{function.name}"
            case core.Op(name="list"):
                return f"[{', '.join(parts)}]"
            case core.Op(name=word) | core.Query(kind=word) | core.Call(function=Function(name=word)):
                return f"{word.replace(' ', '_')}({', '.join(parts)})"
        word = "oppose" if isinstance(expr, core.Choose) and expr.chooser.owner < 0 else type(expr).__name__.lower()
        return f"{word}({', '.join(parts)})"

    def infix(self, expr: Expr) -> str | None:
        match expr:
            case core.Op(name=name, operands=(_, _)) if not name[0].isalpha():
                pattern = f"{{0}} {name} {{1}}"
            case core.If():
                pattern = "{1} if {0} else {2}"
            case core.Given():
                pattern = "{1} given {0}"
            case core.Let(name=name):
                pattern = f"let {self.name(name)} = {{0}} in {{1}}"
            case _:
                return None
        return pattern.format(*[self.expression(part, inner=True) for part in expr.parts])
