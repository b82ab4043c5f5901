"""A name for a tally holds its pools instead, so that what goes over its rows can go face by face.

A tally cannot fail and rolls nothing itself, so it can be taken again wherever it is read. That is done if the name is
given no other value, and only loops, comprehensions and `len` read it. Games and queries are left alone, since neither
can stand in a loop over `tally`.

    counts = tally(30d6); for face, n in counts { ... }    # 324,632 lists
    counts = pool(30d6); for face, n in tally(counts) { ... }    # at most 31 states for each count
"""

from dataclasses import replace

from oddly.analysis.variables import pinned, writers
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import Each, Op, Pooled, is_op, is_var
from oddly.ir.graph import Assign, Graph, Instruction, Resume, Tally
from oddly.ir.nodes import ASKS, DECIDES, Const, Expr, Var, fresh, shown_name
from oddly.ir.rewrites import rewritten, with_instructions
from oddly.optimise.passes.gathering import EPILOGUE, list_loops


def keep_pools(graph: Graph) -> Graph:
    for place, old in enumerate(graph.code):
        if type(old) is Assign and is_op(old.value, "tally") and _is_only_gone_over(graph, old.name, place):
            return keep_pools(_with_tally_loops(_with_pools(graph, old)))
    return graph


def _is_only_gone_over(graph: Graph, name: str, place: int) -> bool:
    if writers(graph).get(name) != [place] or name in pinned(graph):
        return False
    gone_over = [x.parts[0] for x in graph.nodes if isinstance(x, Each) or is_op(x, "listed", "len")]
    is_plain = not any(instruction.value.effects & (ASKS | DECIDES) for instruction in graph.code)
    return is_plain and all(x in gone_over for x in graph.nodes if is_var(x, name))


def _with_pools(graph: Graph, named: Assign) -> Graph:
    pools = {fresh(shown_name(named.name)): pool for pool in named.value.parts}

    def tallied(x: Expr) -> Expr | None:
        members = tuple(Pooled(x.span, (Var(x.span, name),)) for name in pools)
        return Op(x.span, "tally", members) if is_var(x, named.name) else None

    def emit(assembler: Assembler, old: Instruction, targets: Targets) -> None:
        if old is named:
            assembler.assign_all(pools.items())
            assembler.jump(targets[0])
        else:
            assembler.copy(old, targets, rewritten(old.value, tallied))

    return with_instructions(graph, emit)


def _with_tally_loops(graph: Graph) -> Graph:
    """Each loop that lists a tally, and takes its rows by their places, becomes a loop over that tally."""
    code, rows = list(graph.code), dict[str, str]()
    for loop, start in list_loops(graph):
        if is_op(tally := start.value.parts[0], "tally"):
            top, last = code.index(start), loop.head - EPILOGUE
            row = rows[start.name] = fresh()
            code[top] = Tally(tally.span, tally, (loop.first, code[last].targets[1]), row)
            code[last] = Resume(tally.span, Const(tally.span, None), (top,))

    def row_for(x: Expr) -> Expr | None:
        match x:
            case Op(name="item", operands=(Var(name=listed), _)) if listed in rows:
                return Var(x.span, rows[listed])
        return None

    return with_instructions(
        replace(graph, code=code), lambda assembler, old, to: assembler.copy(old, to, rewritten(old.value, row_for))
    )
