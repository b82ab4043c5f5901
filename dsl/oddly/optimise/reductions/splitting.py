"""Splitting turns a list or map that always has the same positions or keys into a variable for each one read.

An update at a key that is not known becomes a test for each key that is kept. It is dropped for the others only if the
new value is safe, and an index that may be out of range is still looked up, in a list as long. A variable that is also
read whole is split only if it is a small record, and is then put together again where it is read.

    seen = [0] * 20; while ... { seen[last] += 1 }; return seen[0]
    seen0 = 0; while ... { if last == 0 { seen0 += 1 } }; return seen0
"""

from functools import partial

from oddly.analysis.interpreter import Ranges, ranges_of
from oddly.analysis.ranges import union
from oddly.analysis.variables import pinned, writers
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import Op, is_op, is_var, op, same
from oddly.ir.graph import Assign, Fail, Graph, Instruction
from oddly.ir.nodes import Const, Expr, Var, fresh, shown_name
from oddly.ir.rewrites import rewritten
from oddly.optimise.reductions.edits import edited
from oddly.values.lists import item
from oddly.values.notation import brief
from oddly.values.value import Value, identity

LARGEST_RECORD = 16


class Parts:
    """This class notes what a graph does with one list or map, and writes the same with a variable for each item."""

    def __init__(self, name: str, layout: tuple[Value, ...], ranges: Ranges) -> None:
        self.name, self.layout, self.ranges = name, layout, ranges
        self.is_list, self.keys = ranges.held(name).only("list"), {identity(key): key for key in layout}
        self.read: set[Value] = set()
        self.read_whole = self.keyed_by_chance = self.built = self.computed = False
        for place in ranges.graph.places:
            self.note(place, ranges.graph.code[place])
        stem = shown_name(name)
        self.names = {
            key: fresh(stem and f"{stem}[{brief(key)}]") for key in layout if self.read_whole or key in self.read
        }

    @property
    def worth_splitting(self) -> bool:
        small = len(self.names) <= LARGEST_RECORD
        return self.built and small and not (self.read_whole and (self.keyed_by_chance or self.computed))

    def key_of(self, key: Expr) -> tuple[Value] | None:
        """The result holds the position or key that a constant stands for, and is `None` for any other expression."""
        if not isinstance(key, Const):
            return None
        if self.is_list and type(key.value) is int and -len(self.layout) <= key.value < len(self.layout):
            return (self.layout[key.value],)
        return (self.keys[identity(key.value)],) if type(key.value) in (int, str) and key.value in self.keys else None

    def update(self, instruction: Instruction) -> tuple[Expr, Expr] | None:
        """The result is the key and the new value, if the instruction sets one item of the variable."""
        mine, value = self.name in instruction.writes, instruction.value
        if (
            mine
            and is_op(value, "with item")
            and is_var(value.parts[0], self.name)
            and same(key := value.parts[1], key)
        ):
            return key, value.parts[2]
        return None

    def is_item(self, expr: Expr, key: Expr | None = None) -> bool:
        return is_op(expr, "item") and is_var(expr.parts[0], self.name) and (key is None or same(expr.parts[1], key))

    def note(self, place: int, instruction: Instruction) -> None:
        value = instruction.value
        if update := self.update(instruction):
            key, new = update
            self.built, self.keyed_by_chance = True, self.keyed_by_chance or not self.key_of(key)
            self.note_reads(key, None)
            self.note_reads(new, key)
            if any(not self.is_item(node, key) for node in self.ranges.at[place].risky.intersection(new.walk())):
                self.read.update(self.key_of(key) or self.layout)
            return
        self.note_reads(value, None)
        if self.name in instruction.writes:
            self.built |= is_op(value, "list", "map")
            self.computed |= not (isinstance(value, Const) or is_op(value, "list", "map"))

    def note_reads(self, expr: Expr, own_key: Expr | None) -> None:
        if self.name not in expr.free or (own_key and self.is_item(expr, own_key)):
            return
        if self.is_item(expr) and (key := self.key_of(expr.parts[1])):
            self.read.update(key)
            return
        self.read_whole |= isinstance(expr, Var)
        for part in expr.parts:
            self.note_reads(part, own_key)

    def reading(self, expr: Expr) -> Expr | None:
        if self.is_item(expr) and (key := self.key_of(expr.parts[1])):
            return Var(expr.span, self.names[key[0]])
        if not is_var(expr, self.name):
            return None
        pairs = [(Const(expr.span, key), Var(expr.span, name)) for key, name in self.names.items()]
        return Op(expr.span, "list" if self.is_list else "map", tuple(x for p in pairs for x in p[self.is_list :]))

    def write(self, assembler: Assembler, place: int) -> None:
        instruction = self.ranges.graph.code[place]
        value, span = instruction.value, instruction.span
        if update := self.update(instruction):
            self.write_item(assembler, place, *update)
        elif isinstance(value, Const):
            assembler.assign_all((name, Const(span, item(value.value, key))) for key, name in self.names.items())
        elif is_op(value, "list", "map") and all(isinstance(key, Const) or self.is_list for key in value.parts[::2]):
            items = value.parts if self.is_list else value.parts[1::2]
            saved = dict(zip(self.layout, [assembler.assign(fresh(), rewritten(x, self.reading)) for x in items]))
            assembler.assign_all((name, saved[key]) for key, name in self.names.items())
        else:
            whole = assembler.assign(fresh(), rewritten(value, self.reading))
            assembler.assign_all((name, op("item", whole, Const(span, key))) for key, name in self.names.items())

    def write_item(self, assembler: Assembler, place: int, key: Expr, new: Expr) -> None:
        def assign(name: str) -> None:
            own = Var(new.span, name)
            assembler.assign(name, rewritten(new, lambda node: own if self.is_item(node, key) else self.reading(node)))

        if known := self.key_of(key):
            return assign(self.names[known[0]]) if known[0] in self.names else None
        findings, wanted = self.ranges.at[place], rewritten(key, self.reading)
        if self.is_list and (findings.of(key).low < 0 or self.ranges.graph.code[place].value in findings.risky):
            wanted = Op(self.ranges.graph.code[place].span, "item", (Const(key.span, self.layout), wanted))
        wanted = assembler.assign(fresh(), wanted)
        for option, name in self.names.items():
            assembler.either(op("==", wanted, Const(key.span, option)), partial(assign, name), lambda: None)
        return None


def split_items(graph: Graph) -> Graph:
    """Only one variable is split at a time, since what is left of the others is then simpler."""
    ranges = ranges_of(graph)
    for name, places in reversed(writers(graph).items()):
        if name in pinned(graph) or any(type(graph.code[place]) is not Assign for place in places):
            continue
        held = union(map(ranges.of, places))
        layout = held.layout and union([ranges.held(name), held]).layout
        if layout and (parts := Parts(name, layout, ranges)).worth_splitting:
            return edited(graph, partial(_edit, parts))
    return graph


def _edit(parts: Parts, assembler: Assembler, place: int, targets: Targets) -> None:
    old = parts.ranges.graph.code[place]
    if place not in parts.ranges.before:  # it cannot be reached, and may be about other keys
        assembler.emit(Fail, old.span, Const(old.span, "This cannot be reached."), (), None, False)
    elif parts.name in old.writes:
        parts.write(assembler, place)
        assembler.jump(targets[0])
    else:
        assembler.copy(old, targets, rewritten(old.value, parts.reading))
