"""This analysis finds the `for` loops whose rounds could come in any order.

Rounds commute if every variable that they carry is either touched only at the round's own key, or is an *accumulator*:
all its updates are of one kind that commutes, and nothing else in the loop reads it. The key is the counter, or in a
loop over a list it may be the item: rounds with different items then touch different parts, and rounds with equal items
do just the same. A loop that can be left early must carry nothing and be safe, so that it only asks whether some round
leaves. None may observe or decide.

A list that is appended to, and a map that gains keys, still keep the order of the rounds. That is allowed only where
the variable is itself that list or map, since only there does `roles` follow whether the order is ever read. Anything
deeper must keep its positions and keys.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from oddly.analysis.interpreter import Findings, ranges_of
from oddly.analysis.ranges import has_no_ties
from oddly.analysis.variables import writers
from oddly.base import derived
from oddly.ir import core
from oddly.ir.core import Op, is_op, is_var, op, same, summands
from oddly.ir.graph import Branch, Decide, Fail, Graph, Reject
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import OBSERVES, Const, Expr, Var


class CommutativeLoop(NamedTuple):
    """A commutative loop counts by its `control` instructions. `values` are the counter's, if they are known.

    It is `over` a list if the counter serves only to take each of its items. What is in `ordered` keeps the order in
    which it was added to.
    """

    loop: Loop
    counter: str
    control: frozenset[int]
    values: range | None
    over: str | None
    updates: dict[str, Hashable]  # the kind of those of each accumulator
    ordered: frozenset[str]


@derived
def commutative_loops(graph: Graph) -> list[CommutativeLoop]:
    reached = ranges_of(graph).before
    return [rounds for head, loop in loops_of(graph).items() if head in reached and (rounds := _if_commutative(loop))]


def _if_commutative(loop: Loop) -> CommutativeLoop | None:
    graph, ranges = loop.graph, ranges_of(loop.graph)
    match graph.code[loop.head].value.parts:
        case (end, Var(name=counter)) if len(places := writers(graph).get(counter, [])) == 2:
            start, step = places
        case _:
            return None
    tests = {
        p for p in graph.places if isinstance(test := graph.code[p], Branch) and _tests(test, counter, end, loop, step)
    }
    control = frozenset({start, step, loop.head, *tests})
    body = loop.inside - control
    if step not in loop.inside or not _leaves_cleanly(loop, body, counter):
        return None
    searches = bool(_exits(loop, body))
    carried = loop.carried - {counter}
    if searches and (carried or not all(map(ranges.is_safe, body | loop.exits & _failures(graph)))):
        return None
    first = graph.code[start].value
    over = _list_gone_over(loop, body, counter, first, end)
    keys = [Var(first.span, counter), *(_items_taken(loop, body, over) if over else ())]
    kinds = {name: _kind_of_updates(graph, body, name) for name in carried if not _is_own(graph, body, name, keys)}
    if None in kinds.values():
        return None
    known = isinstance(first, Const) and isinstance(end, Const) and type(first.value) is type(end.value) is int
    values = range(first.value, end.value + 1) if known else None  # type: ignore[attr-defined]
    ordered = {name for name in carried if not ranges.held(name).numeric and not ranges.held(name).layout}
    return CommutativeLoop(loop, counter, control, values, over, kinds, frozenset(ordered))


def _tests(branch: Branch, counter: str, end: Expr, loop: Loop, step: int) -> bool:
    """The branch is one of the two with which a `for` loop compares its counter with its end."""
    leads_on = is_op(branch.value, "<", "<=") and branch.targets[0] in (step, loop.head)
    return leads_on and same(branch.value.parts[1], end) and branch.value.parts[0].free <= {counter}


def _failures(graph: Graph) -> set[int]:
    return {place for place in graph.places if isinstance(graph.code[place], Fail)}


def _exits(loop: Loop, places: set[int]) -> set[int]:
    targets = {target for place in places for target in loop.graph.code[place].targets}
    return targets - loop.inside - _failures(loop.graph)


def _leaves_cleanly(loop: Loop, body: set[int], counter: str) -> bool:
    """A loop is left cleanly if nothing after it can tell which round was the last."""
    graph = loop.graph
    if any(type(graph.code[place]) is Decide or graph.code[place].value.effects & OBSERVES for place in body):
        return False
    early, own = _exits(loop, body), loop.writes - (set(graph.live[loop.head]) - {counter})
    ends = loop.exits - _failures(graph)
    clean = all(own.isdisjoint(graph.live[target]) and not isinstance(graph.code[target], Reject) for target in ends)
    return clean and len(early) <= 1


def _items_taken(loop: Loop, body: set[int], over: str) -> list[Expr]:
    """The result has the expressions that are sure to be the round's item of this list, unless two items can tie."""
    graph, nodes = loop.graph, (node for place in body for node in loop.graph.code[place].value.walk())
    takes = [node for node in nodes if is_op(node, "item") and is_var(node.parts[0], over)]
    once = {name: graph.code[place].value for name, (place, *others) in writers(graph).items() if not others}
    named = [Var(x.span, name) for name, x in once.items() if x in takes and name not in graph.live[loop.head]]
    return [*takes, *named] if has_no_ties(ranges_of(graph).before[loop.head][over].items) else []


def _is_own(graph: Graph, body: set[int], name: str, own_keys: list[Expr]) -> bool:
    """Each round touches this variable at just one key, which is one of its own keys plus a constant.

    To look for the key in a list, or to add it there, perhaps only once, touches only the copies of that key.
    """
    ranges, uses, mentions = ranges_of(graph), list[tuple[int, str, Expr]](), 0
    for place in body:
        instruction = graph.code[place]
        nodes = list(instruction.value.walk())
        found = [(node, *use) for node in nodes if (use := _use_of(node, name, node is instruction.value))]
        sets = any(node is instruction.value and is_op(node, "with item", "+", "unique") for node, _, _ in found)
        if sets != (name in instruction.writes):
            return False
        uses += [(place, manner, key) for _, manner, key in found]
        mentions += sum(name in node.reads(frozenset()) for node in nodes)
    if not uses or mentions != len(uses) or not all(same(uses[0][2], key) for _, _, key in uses):
        return False
    key, manners, held = uses[0][2], {manner for _, manner, _ in uses}, ranges.held(name)
    shifted = is_op(key, "+", "-") and isinstance(key.parts[1], Const) and type(key.parts[1].value) is int
    if not any(same(key.parts[0] if shifted else key, own) for own in own_keys):
        return False
    if held.only("list") and "place" not in manners:
        return has_no_ties(held.items) and not manners >= {"copies", "once"}
    # A negative index would be another name for a position.
    is_one_name = all(ranges.at[place].of(key).low >= 0 for place, _, key in uses)
    return is_one_name and manners <= ({"place", "member"} if held.only("map") else {"place"})


def _use_of(expr: Expr, name: str, is_whole: bool) -> tuple[str, Expr] | None:
    """If an expression touches the variable at one key, the results are in what manner it does, and that key."""
    match expr:
        case Op(name="item" | "get" | "with item", operands=(whole, key, *_)) if is_var(whole, name):
            return ("place", key) if is_whole or expr.name != "with item" else None
        case Op(name="in", operands=(key, whole)) if is_var(whole, name):
            return "member", key
        case Op(name="+", operands=(whole, Op(name="list", operands=(key,)))) if is_var(whole, name) and is_whole:
            return "copies", key
        case Op(name="unique", operands=(Op(name="+", operands=(whole, Op(name="unique", operands=(added,)))),)):
            is_added = is_whole and is_var(whole, name) and is_op(added, "list") and len(added.parts) == 1
            return ("once", added.parts[0]) if is_added else None
    return None


def _kind_of_updates(graph: Graph, body: set[int], name: str) -> Hashable | None:
    """The result is the one kind of update that an accumulator gets, or `None` if the variable is not one."""
    kinds = set()
    for place in body:
        instruction = graph.code[place]
        if name in instruction.writes:
            kinds.add(_kind(instruction.value, Var(instruction.span, name), name, ranges_of(graph).at[place]))
        elif name in instruction.value.free:
            return None
    return kinds.pop() if len(kinds) == 1 else None


def _kind(new: Expr, old: Expr, name: str, findings: Findings) -> Hashable | None:
    """The result is the kind of an update that makes `new` from `old`, which is the variable or an item of it."""

    def is_old(expr: Expr) -> bool:
        unset = (
            is_op(expr, "get") and is_op(old, "item") and all(map(same, expr.parts, (*old.parts, Const(old.span, 0))))
        )
        return same(expr, old) or (unset and len(expr.parts) == 3)

    if isinstance(new, Const):
        return "set", new.value
    terms = [(sign, term) for sign, term in summands(new) if name in term.free]
    if len(terms) == 1 and terms[0][0] == 1 and is_old(terms[0][1]) and findings.of(new).numeric:
        return "add"
    match new:
        case Op(name="+", operands=(first, added)) if is_old(first) and name not in added.free:
            return "append" if isinstance(old, Var) and findings.of(new).only("list") else None
        case Op(name="with item", operands=(whole, key, item)) if same(whole, old) and name not in key.free:
            inner = _kind(item, Op(new.span, "item", (old, key)), name, findings)
            if inner and (findings.of(new).only("list") or findings.of(new).layout):
                return "item", inner
            # Of two keys that are equal, such as `true` and 1, a map keeps the first.
            if (
                inner
                and isinstance(old, Var)
                and findings.of(new).only("map")
                and has_no_ties(findings.of(new).elements)
            ):
                # An update that needs its key fails or not by whether one that adds the key came first.
                needs_key = any(is_op(node, "item") and is_var(node.parts[0], name) for node in item.walk())
                return "entry", inner, needs_key
        case Op(operands=(first, other)) if new.operation.largest is not None and findings.of(new).only("whole"):
            first, other = (first, other) if name in first.free else (other, first)
            if is_old(first) and name not in other.free:
                return new.name
            # Additions that stop at a cap commute if they all go towards it.
            toward = core.is_op(first, "-" if new.operation.largest else "+") and is_old(first.parts[0])
            if toward and isinstance(other, Const) and name not in first.parts[1].free:
                return (new.name, other.value) if findings.of(first.parts[1]).low >= 0 else None
    return None


def _list_gone_over(loop: Loop, body: set[int], counter: str, first: Expr, end: Expr) -> str | None:
    graph, ranges = loop.graph, ranges_of(loop.graph)
    nodes = [node for place in body for node in graph.code[place].value.walk()]
    takes = [node.parts[0] for node in nodes if is_op(node, "item") and is_var(node.parts[1], counter)]
    mentions = sum(counter in node.reads(frozenset()) for node in nodes)
    if not takes or mentions != len(takes) or not all(isinstance(x, Var) and same(x, takes[0]) for x in takes):
        return None
    [name] = takes[0].free
    if isinstance(end, Var) and len(places := writers(graph).get(end.name, [])) == 1:
        whole = same(graph.code[places[0]].value, op("-", op("len", takes[0]), 1))
        whole = whole and not any(places[0] < place < loop.head for place in writers(graph).get(name, []))
    else:
        whole = isinstance(end, Const) and ranges.before[loop.head][name].length == end.value + 1
    return name if whole and same(first, Const(first.span, 0)) and name not in loop.writes else None
