"""A `while` loop that counts up to a limit by hand becomes a `for` loop, whose rounds are known to be so many.

The loop must test nothing but the count, against a whole number that it does not change, and add 1 to the count exactly
once in each round. A new counter then equals the count before that addition, and is 1 less than the count after it.

    i = 0; while i < 6 { at[i] += d6; i += 1 }
    for i in 0..5 { at[i] += d6 }
"""

from dataclasses import replace

from oddly.analysis.interpreter import ranges_of
from oddly.analysis.variables import pinned, writers
from oddly.ir.assembler import Assembler, Assignments, Label, Targets
from oddly.ir.core import Op, op, same
from oddly.ir.graph import Assign, Branch, Graph, Head, Tally
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import RANDOM, Expr, Var, fresh, shown_name
from oddly.ir.rewrites import substituted
from oddly.optimise.reductions.edits import edited


def count_rounds(graph: Graph) -> Graph:
    ranges = ranges_of(graph)
    for loop in () if Tally in map(type, graph.code) else loops_of(graph).values():  # whose edges take no detours
        test = graph.code[place := loop.head - 1]
        if loop.counts_rounds or type(test) is not Branch or test.targets[0] != loop.head or loop.head in graph.joins:
            continue
        if not (isinstance(test.value, Op) and test.value.operation.mirror and loop.head in ranges.before):
            continue
        relation, sides = test.value.operation, test.value.parts
        for name, (count, limit) in ((relation.name, sides), (relation.mirror, sides[::-1])):
            is_fixed = not limit.effects & RANDOM and limit.free.isdisjoint(loop.writes) and ranges.is_safe(place)
            is_whole = all(ranges.at[place].of(side).only("whole") for side in sides)
            if name in ("<", "<=") and is_fixed and is_whole and isinstance(count, Var) and _counts(loop, count):
                return _counted(loop, count, op("-", limit, 1) if name == "<" else limit)
    return graph


def _counts(loop: Loop, count: Var) -> bool:
    graph = loop.graph
    match [place for place in writers(graph).get(count.name, ()) if place in loop.inside]:
        case [step] if type(graph.code[step]) is Assign and same(graph.code[step].value, op("+", count, 1)):
            is_inner = any(step in x.inside for head, x in loops_of(graph).items() if head < loop.head)
            is_skipped = loop.head in graph.reachable([loop.first], loop.inside - {step})
            is_entered_ahead = all(place < loop.extent.start for place, _ in loop.entries)
            return is_entered_ahead and not (is_inner or is_skipped or count.name in pinned(graph))
    return False


def _counted(loop: Loop, count: Var, last: Expr) -> Graph:
    graph, test, span = loop.graph, loop.head - 1, loop.graph.code[loop.head].span
    [step] = [place for place in writers(graph)[count.name] if place in loop.inside]
    later = graph.reachable([step], loop.inside - {loop.head}) | {loop.head}
    counter, end = Var(span, fresh(shown_name(count.name))), Var(span, fresh())
    head, done, after = Label(), Label(), Label()

    def edit(assembler: Assembler, place: int, targets: Targets) -> None:
        old, now = graph.code[place], op("+", counter, 1) if place in later else counter

        def leaving(target: int) -> Assignments:
            return [(count.name, now)] if target not in loop.inside and count.name in graph.live[target] else []

        if (place, test) in loop.entries:
            enter = Label()
            assembler.copy(old, tuple(enter if to == test else label for to, label in zip(old.targets, targets)))
            assembler.mark(enter)
            assembler.assign_all([(counter.name, count), (end.name, last)])
            assembler.branch(op("<=", counter, end), head, after)
        elif place not in loop.inside:
            assembler.copy(old, targets)
        elif place == step:
            assembler.jump(targets[0])
        elif place == test:
            after.place = targets[1]
            assembler.branch(op("<", counter, end), again := Label(), done)
            assembler.mark(again)
            assembler.assign(counter.name, now)
        elif place == loop.head:
            assembler.mark(head)
            assembler.emit(Head, span, op("-", end, counter), targets)
            assembler.mark(done)
            assembler.assign_all(leaving(graph.code[test].targets[1]))
            assembler.jump(after)
        else:
            new = replace(old, value=substituted(old.value, count.name, now))
            assembler.detoured(new, targets, [leaving(target) for target in old.targets])

    return edited(graph, edit)
