"""Symmetry reduction merges the states that differ only in which like thing is which.

`roles` finds what is alike. At the head of each loop that rolls, and after each decision, the variables that hold like
things are put in their canonical form, and a list whose order nothing minds is sorted. A die whose faces are like
things is rolled over one face of each kind that the variables can tell apart. Neither changes the law of what follows.

    while not all(have) { have[d50 - 1] = true }    # 2^50 states, with 50 edges each
    while not all(have) { have[d(orbits(have))] = true; have = canonical(have) }    # 50, with two each
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from math import comb, prod

from oddly.analysis.interpreter import Findings
from oddly.analysis.ranges import has_no_ties
from oddly.analysis.symmetry.role_rules import roles_of
from oddly.analysis.symmetry.roles import Roles
from oddly.analysis.symmetry.sorts import PLAIN, Role, Sort
from oddly.analysis.variables import carried
from oddly.ir import core
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import Op, op
from oddly.ir.graph import Assign, Decide, Graph, Instruction
from oddly.ir.loops import random_loops
from oddly.ir.nodes import OBSERVES, RANDOM, Const, Expr, Var, fresh, rebuilt
from oddly.ir.rewrites import rewritten
from oddly.optimise.reductions.edits import edited
from oddly.values.permutations import AtomHolder, Picks, Symmetry

MOST_PICKS = {"rolled": 7, "pooled": 32, "drawn": 30}
LONG_LIST = 3
MOST_FACES, MOST_HANDS = 100, 200_000
MANY_ALIKE = 8  # fewer are not worth it, unless a list or map holds them


class LiveRoles:
    """These are the live variables at one place, with the roles in which they hold atoms."""

    def __init__(self, roles: Roles, place: int) -> None:
        self.roles, self.span = roles, roles.graph.code[place].span
        self.variables = {name: roles.variables[name] for name in roles.graph.live[place] if name in roles.variables}
        # Where a loop has got to in a list depends on its order.
        self.in_order = {
            rounds.over for rounds in roles.commutative.values() if rounds.counter in roles.graph.live[place]
        }

    def can_sort(self, name: str) -> bool:
        free = self.variables[name].form == "bag" and self.roles.order_of(name).alive and name not in self.in_order
        return free and self.roles.ranges.held(name).only("list", "unset")

    def holders(self, sort: Sort) -> dict[str, AtomHolder] | None:
        """The result says how each variable holds the sort's atoms, or is `None` if one has no canonical form."""
        holders: dict[str, AtomHolder] = {}
        for name, role in sorted(self.variables.items(), key=lambda pair: pair[0] not in self.roles.commutative):
            if any(inner.root is sort for inner in _held_by(role)):
                if name in self.roles.commutative:
                    holders[name] = AtomHolder("cursor", role.labels)
                elif role.form == "bag" and role.items.form == "atom":
                    holders[name] = AtomHolder("bag" if self.can_sort(name) else "sequence", role.items.labels)
                elif role.form in ("atom", "array", "map") and not role.item:
                    holders[name] = AtomHolder(role.form, role.labels)
                else:
                    return None
        return holders

    def given(self, name: str, symmetry: Symmetry, holders: Collection[str]) -> Op:
        return op(name, Const(self.span, symmetry), *[Var(self.span, holder) for holder in holders])

    def make_canonical(self, assembler: Assembler, sort: Sort, holders: dict[str, AtomHolder]) -> None:
        [(first, holder), *others] = holders.items()
        one_list = not others and holder.form == "array" and self.roles.ranges.held(first).length == sort.size
        if one_list and len(sort.classes) == 1:
            assembler.assign(first, op("multiset", Var(self.span, first)))
            return
        whole = assembler.assign(fresh(), self.given("canonical", Symmetry(sort.classes, [*holders.values()]), holders))
        for place, name in enumerate(holders):
            if name not in self.roles.commutative:
                assembler.assign(name, op("item", whole, place))

    def put_in_order(self, assembler: Assembler, changed: Collection[str]) -> None:
        done = set(self.roles.commutative)
        sorts = [sort.root for name in sorted(changed) for sort in _held_by(self.variables.get(name, PLAIN))]
        for sort in dict.fromkeys(sorts):
            if sort.alive and (holders := self.holders(sort)) and not done.issuperset(holders):
                done.update(holders)
                self.make_canonical(assembler, sort, holders)
        for name in self.variables:
            if name in changed and name not in done and self.can_sort(name):
                assembler.assign(name, op("multiset", Var(self.span, name)))

    def with_orbits(self, assembler: Assembler, instruction: Instruction, sorts: Collection[Sort]) -> Expr:
        """Each die that the instruction is sure to roll is rolled beforehand, over orbits. Its new value is
        returned.
        """
        value = instruction.value
        for dice, die, count, manner in list(_dice_in(value, self.roles, _manner(self.roles, instruction))):
            face = _face(self.roles, die)
            alone = sum(node is dice for node in value.walk()) == 1
            if alone and face.sort.root in sorts and (holders := self.holders(face.sort.root)) is not None:
                weights = self.roles.weights.get(die, [1] * len(face.labels))
                picks = Picks(face.sort.classes, [*holders.values()], face.labels, weights, count, manner)
                faces = self.given("orbits", picks, holders)
                rolled = assembler.assign(fresh(), core.Roll(dice.span, Const(dice.span, 1), faces, True, (), ()))
                self.variables[rolled.name] = face if count is None else Role("bag", item=face)
                self.in_order.add(rolled.name)
                value = rewritten(value, {dice: rolled}.get)
        return value


def _held_by(role: Role) -> Iterator[Sort]:
    yield from (role.sort, *(_held_by(role.item) if role.item else ()))


def _face(roles: Roles, die: Expr) -> Role:
    """The result is the role of one face of a die, or of one card of a deck."""
    return roles.expressions[die].item or roles.expressions[die]


def _dice_in(expr: Expr, roles: Roles, listed: str = "rolled") -> Iterator[tuple[Expr, Expr, int | None, str]]:
    """The result has each part that picks atoms, its die or deck, how many it picks, and in what manner.

    If the whole expression is a list of rolls, its manner is `listed`.
    """
    picks: tuple[Expr, int, str] | None = None
    match expr:
        case core.Repeat(count=Const(value=int(count)), body=die):
            picks = die, count, listed
        case core.Each(gather="items", items=Const(value=tuple(items)), body=die):
            picks = die, len(items), listed
        case core.Pooled(members=(core.Roll(count=Const(value=int(count))) as die,)):
            picks = die, count, "pooled"
        case core.Draw(count=Const(value=int(count)), deck=Const(value=tuple(cards)) as deck) if count <= len(cards):
            picks = deck, count, "drawn"
    if expr in roles.weights:
        yield expr, expr, None, "rolled"
    elif picks and 0 < picks[1] <= MOST_PICKS[picks[2]] and picks[0] in roles.expressions:
        yield from [(expr, *picks)] if picks[0] in roles.weights or picks[2] == "drawn" else []
    else:
        sure = isinstance(expr, Op | core.Call)
        for part in expr.parts if sure else expr.parts[:1] if isinstance(expr, core.If | core.Let | core.Each) else ():
            yield from _dice_in(part, roles)


def _manner(roles: Roles, instruction: Instruction) -> str:
    """A list that is assigned is "pooled" if nothing depends on its order, and otherwise it is "rolled" in order."""
    name = instruction.name if type(instruction) is Assign else ""
    return "pooled" if roles.variables.get(name, PLAIN).form == "bag" and roles.order_of(name).alive else "rolled"


def _pooled(assembler: Assembler, value: Expr, findings: Findings) -> Expr:
    """Each list of rolls that goes straight into this value is rolled as a pool, since its order is never read.

    What it is joined to, and how many rolls it has, are worked out first, so that states merge before the roll.
    """
    if not value.effects & RANDOM:
        return assembler.simple(value)
    if core.is_op(value, "+"):
        return rebuilt(value, lambda part: _pooled(assembler, part, findings))
    items = findings.of(value).items
    if not (items.kinds and has_no_ties(items) and items.only("whole", "text", "truth")):
        return value
    if isinstance(value, core.Each) and value.gather == "items" and value.name not in value.body.free:
        value = core.Repeat(value.span, op("len", value.items), value.body)
    if isinstance(value, core.Repeat):
        value = replace(value, count=assembler.simple(value.count))
    is_list_of_rolls = isinstance(value, core.Repeat) or getattr(value, "gather", "") == "items"
    return core.Pooled(value.span, (value,)) if is_list_of_rolls else value


def sorts_that_pay(graph: Graph) -> set[Sort]:
    """A sort pays if a loop or a decision carries its atoms, or if they are rolled into a long list and compared.

    Other questions about a list of dice are answered without listing it.
    """
    roles, paying = roles_of(graph), set[Sort]()
    many = {sort.root for sort in roles.compared if max(map(len, sort.classes), default=0) >= MANY_ALIKE}
    for place in roles.ranges.before:
        if type(old := graph.code[place]) is Assign and (roles.ranges.of(place).length or 0) > LONG_LIST:
            paying |= many & {
                _face(roles, die).sort.root for _, die, _, _ in _dice_in(old.value, roles, _manner(roles, old))
            }
    decided = {name for place in graph.places if type(graph.code[place]) is Decide for name in graph.live[place]}
    for name in (carried(graph) | decided) - roles.commutative.keys():
        role = roles.variables.get(name, PLAIN)
        is_unsorted = role.form == "bag" and not roles.ranges.held(name).order
        sorts = [*_held_by(role), *([roles.order_of(name)] if is_unsorted else [])]
        least = MANY_ALIKE if role.form == "atom" else 2
        paying.update(sort.root for sort in sorts if max(map(len, sort.classes), default=0) >= least)
    return paying


def _hands(graph: Graph) -> set[int]:
    """The result has the places that deal a list in which item after item is sought, though never by its order.

    One question for each item costs more than to list the hands, if there are not too many.
    """
    roles, hands = roles_of(graph), dict[int, int]()
    searched = {name for node in graph.nodes if isinstance(node, core.Each) for name in node.body.free}
    for place in roles.ranges.before if graph.deals else ():
        old, held = graph.code[place], roles.ranges.of(place)
        if type(old) is Assign and old.name in searched - carried(graph) and held.length and held.length > LONG_LIST:
            live, faces = LiveRoles(roles, old.targets[0]), held.items.listed(MOST_FACES)
            if faces and old.name in live.variables and live.can_sort(old.name):
                hands[place] = comb(len(faces) + held.length - 1, held.length)
    return set(hands) if prod(hands.values()) <= MOST_HANDS else set()


def use_symmetry(graph: Graph) -> Graph:
    sorts, hands = sorts_that_pay(graph), _hands(graph)
    return edited(graph, partial(_edit, roles_of(graph), sorts, hands)) if sorts or hands else graph


def _edit(roles: Roles, sorts: set[Sort], hands: set[int], assembler: Assembler, place: int, targets: Targets) -> None:
    graph = roles.graph
    old, live = graph.code[place], LiveRoles(roles, place)
    for loop in random_loops(graph):
        if loop.head == place or (graph.deals and place in loop.exits):  # questions about cards cost most there
            live.put_in_order(assembler, loop.writes)
    if isinstance(old, Decide):
        assembler.assign(old.name, old.value, Decide, old.chooser)
        LiveRoles(roles, old.targets[0]).put_in_order(assembler, [old.name])
        assembler.jump(targets[0])
    elif place in hands and isinstance(old, Assign):
        assembler.assign(old.name, op("open hand", assembler.assign(old.name, old.value)))
        assembler.jump(targets[0])
    elif place in roles.ranges.before:
        value = live.with_orbits(assembler, old, sorts)
        is_bag = _manner(roles, old) == "pooled" and value.effects & (RANDOM | OBSERVES) == RANDOM
        assembler.copy(old, targets, _pooled(assembler, value, roles.ranges.at[place]) if is_bag else value)
    else:
        assembler.copy(old, targets)
