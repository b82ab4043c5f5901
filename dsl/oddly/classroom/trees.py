"""`tree` writes out the futures of an experiment, as far as is asked or can be read."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from oddly.analysis.symbols import may_hold_symbol, reads_symbol
from oddly.base import OddlyError, budget, over_limit
from oddly.classroom.faces import statement, word_for
from oddly.classroom.futures import Effort, Fork, Future, explored, forks_after, future_of
from oddly.classroom.replay import Ending, Replay
from oddly.engine.queries.outcomes import law_of
from oddly.engine.queries.probes import probe
from oddly.engine.recalls import recalling
from oddly.engine.runner import refuse_decisions
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.graph import Graph
from oddly.ir.nodes import Const, Expr, Var, fresh, shown_name
from oddly.lower.experiments import graph_of
from oddly.maths.law import Lost
from oddly.maths.summaries import Conditioned
from oddly.values import coercion
from oddly.values.arithmetic import multiply
from oddly.values.assumptions import has_symbols
from oddly.values.value import ATOMS, TRUE, Map, Truth, Value

WHOLE_LEAVES, WHOLE_DEPTH = 500, 24  # a tree within these is not cut by default
CUT_LEAVES, CUT_DEPTH = 40, 5  # and any other is cut to these, but keeps one level
MOST_DEPTH = 100
EFFORT = Effort(choice_points=6000, faces=150_000, deepest=MOST_DEPTH)
LEAVES_SHARE = 200  # of the limit on states


def tree(query: core.Query, env: Env, depth: Value) -> Map:
    """The map is the root. A node has `branches` or an `outcome`, or else its weight as `cut` or `discarded`."""
    if depth not in (None, math.inf) and (depth := coercion.natural(depth, "The depth of a tree")) > MOST_DEPTH:
        raise OddlyError(f"A tree can be {MOST_DEPTH} rolls deep at most.")
    levels = 1 if depth in (None, math.inf) else depth
    graph = graph_of(query.subject, query.model)
    refuse_decisions(graph)
    replay = Replay(graph, env, at_once=math.inf)
    root = future_of(explored(replay, EFFORT._replace(levels=levels)))
    if depth is None:
        depth = _usual_depth(root)
    elif depth == math.inf and (depth := _height(root)) > MOST_DEPTH:
        raise OddlyError("This tree is endless, or too large to show whole.", "Cut it off, as with `depth=4`.")
    most = int(budget().limits.states // LEAVES_SHARE)
    if any(leaves > most for leaves in islice(_leaves_by_depth(root), depth + 1)):
        raise over_limit("states", f"This tree has more than {most:,} leaves.", "Ask for less `depth`.")
    if root == Ending(Lost.REJECTED):
        raise OddlyError("The condition is impossible: it is never true.")
    if not all(point.next for point in replay.choice_points.values()) and not _has_symbol(graph, env):
        probe(partial(_solve_whole, query, env))
    return _node(root, 1, depth, query.subject)


def _has_symbol(graph: Graph, env: Env) -> bool:
    return has_symbols() and (reads_symbol(graph) or may_hold_symbol(env.values()))


def _solve_whole(query: core.Query, env: Env) -> None:
    """The engine runs the whole of a tree's subject, only to find its errors."""
    span = query.subject.span
    outcome_unused = core.Let(span, fresh(), query.subject, Const(span, None))
    table = recalling(lambda: law_of(outcome_unused, query.model, env).table())
    if Lost.NEVER not in table.weights:  # a run that never ends can still be drawn up to the cut
        Conditioned(table)


def _height(root: Future) -> float:
    heights: dict[Future, float] = {}
    for part in forks_after(root):
        for fork in part:
            later = [heights.get(then, math.inf) if isinstance(then, Fork) else 0 for then in fork.leads.values()]
            heights[fork] = 1 + max(later, default=math.inf)
    return heights.get(root, 0)


def _leaves_by_depth(root: Future) -> Iterator[int]:
    """The tree's number of leaves is yielded for a cut at the depth 0, then at 1, and so on for ever."""
    level = Counter([root])
    while True:
        yield level.total()
        following = Counter[Future]()
        for future, paths in level.items():
            for then in set(future.leads.values()) if isinstance(future, Fork) and future.leads else [future]:
                following[then] += paths
        level = following


def _usual_depth(root: Future) -> int:
    leaves = list(islice(_leaves_by_depth(root), WHOLE_DEPTH + 1))
    if _height(root) <= WHOLE_DEPTH and leaves[-1] <= WHOLE_LEAVES:
        return WHOLE_DEPTH
    return max(depth for depth in range(1, CUT_DEPTH + 1) if depth == 1 or leaves[depth] <= CUT_LEAVES)


def _node(future: Future, weight: Value, depth: int, subject: Expr) -> Map:
    if isinstance(future, Ending):
        if future.outcome is Lost.REJECTED:
            return Map([("branches", ()), ("discarded", weight)])
        words = _outcome_words(subject, future.outcome)
        return Map([("outcome", future.outcome), *[("words", words)] * bool(words)])
    if not depth or not future.leads:
        return Map([("branches", ()), ("cut", weight)])
    budget().tick()
    die = future.point.die
    ways = [("out_of", die.total)] if all(type(weight) is int for weight in die.weights.values()) else []
    branches = [
        [
            ("roll", future.naming.heading),
            *zip(branch._fields, branch[:-1]),
            *ways,
            ("then", _node(branch.then, multiply(weight, branch.chance), depth - 1, subject)),
        ]
        for branch in future.branches
    ]
    return Map([("branches", tuple(map(Map, branches)))])


def _outcome_words(subject: Expr | None, outcome: Value) -> str:
    """A truth is told by the name that has it, or as yes or no. Numbers, and lists of those alone, need no words."""
    if isinstance(subject, core.Given):
        return _outcome_words(subject.value, outcome)
    if type(outcome) is Truth:
        name = shown_name(subject.name) if isinstance(subject, Var) else ""
        return statement(name, [outcome]) if name else "yes" if outcome is TRUE else "no"
    if type(outcome) is tuple and set(map(type, outcome)) <= ATOMS and {str, Truth} & set(map(type, outcome)):
        parts = subject.parts if subject and core.is_op(subject, "list") else [None] * len(outcome)
        return ", ".join(_outcome_words(part, item) or word_for(item) for part, item in zip(parts, outcome))
    if type(outcome) is Map and all(type(key) is str and type(x) in ATOMS for key, x in outcome.items()):
        return ", ".join(statement(key, [x]) for key, x in outcome.items())
    return word_for(outcome) if type(outcome) is str else ""
