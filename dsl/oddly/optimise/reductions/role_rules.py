"""The operations that commute with an exchange of atoms, and in which roles.

A rule gives the role of the result, having told apart what it must; or `None`, and then all that the operands hold is.
"""

from __future__ import annotations

from collections.abc import Callable

from oddly.base import derived
from oddly.ir.core import Op, is_op
from oddly.ir.graph import Graph
from oddly.ir.nodes import Const, Var
from oddly.optimise.reductions.edits import is_var
from oddly.optimise.reductions.roles import MOST_ATOMS, Roles, Rule
from oddly.optimise.reductions.sorts import PLAIN, Role, bag
from oddly.values.operations import EXTREMES, Forms
from oddly.values.ranges import Range, has_no_ties

RULES = Forms[Rule]()
roles_of: Callable[[Graph], Roles] = derived(lambda graph: Roles(graph, RULES))


def _comparable(items: Range) -> bool:
    """Whether sorting them gives the same, or fails, whatever their order."""
    parts = [items.items] if items.fields is None else [part for _, part in items.fields]
    nested = bool(items.kinds) and items.only("list") and all(map(_comparable, parts))
    return has_no_ties(items) and (items.numeric or items.only("text") or nested)


@RULES.of("len")
def _length(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    return None if given[0].form == "atom" else PLAIN


@RULES.of("sum", "any", "all", "sorted", *EXTREMES.values())
def _summary(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    items, over = roles.found.of(expr.operands[0]).elements, roles.as_bag(given[0])
    if len(given) > 1 and not (expr.name == "sorted" and isinstance(expr.operands[1], Const)):
        return None
    if not {"sum": items.numeric, "any": items.only("truth"), "all": items.only("truth")}.get(
        expr.name, _comparable(items)
    ):
        return None
    return bag(over.items, over.items.sorts()) if expr.name == "sorted" else roles.give_up(over.items.sorts())


@RULES.of("count", "in")
def _occurrences(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    (xs, role), *sought = list(zip(map(roles.found.of, expr.operands), given))[:: -1 if expr.name == "in" else 1]
    if not (xs.only("list") or xs.only("map")) or any(other.form not in ("plain", "atom") for _, other in sought):
        return None
    if (items := roles.as_bag(role).items).form not in ("plain", "atom"):
        return None
    roles.unify((items, xs.elements), *[(other, held) for held, other in sought])
    return PLAIN if sought else roles.give_up(items.sorts())


@RULES.of("==", "!=")
def _equality(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    held = [roles.found.of(operand) for operand in expr.operands]
    if any(x.length == 0 for x in held):
        return PLAIN
    if (wanted := roles.unify(*zip(given, held))).form == "bag" or wanted.item:
        roles.give_up(wanted.sorts())
    return PLAIN


@RULES.of("list")
def _list(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    item = roles.unify(*zip(given, map(roles.found.of, expr.operands)))
    return bag(item) if item.form == "atom" else None


@RULES.of("+")
def _joined(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    held = [roles.found.of(operand) for operand in expr.operands]
    if not all(x.only("list") for x in held):
        return None
    a, b = map(roles.as_bag, given)
    return bag(roles.unify((a.items, held[0].items), (b.items, held[1].items)), a.orders | b.orders)


@RULES.of("listed", "unpack", "keys", "values", "items", "reversed", "unique", "enumerate", "zip", "slice")
def _rearranged(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    name, role, held = expr.name, given[0], roles.found.of(expr.operands[0])
    if name == "enumerate" and role.form == "plain" and 1 < (length := held.length or 0) <= MOST_ATOMS:
        roles.coerce(role, held, role := Role("array", roles.sort(expr, length), tuple(range(length))))
    if role.form in ("plain", "atom") or (role.form == "pair") != (name == "unpack"):
        return None
    if name == "unpack" or (name == "listed" and role.form == "array"):
        return role
    over, pair = role.as_bag, role.atom._replace(form="pair")
    roles.compared += [over.items.sort] * (name == "unique")
    if name in ("listed", "keys", "reversed") or (name == "unique" and has_no_ties(held.elements)):
        return over if over.items.form in ("plain", "atom") else None
    if role.form == "map" and name in ("values", "items"):
        return bag(pair if name == "items" else PLAIN, over.orders)
    if role.form != "array" or held.length is None:
        return None
    if name == "slice" and all(isinstance(end, Const) for end in expr.operands[1:]) and expr not in roles.found.risky:
        taken = range(held.length)[slice(*[roles.found.of(end).value for end in expr.operands[1:]])]
        roles.tell_apart(role, taken.__contains__)
        return over
    if name == "enumerate" and len(given) == 1 and not role.item:
        return role._replace(item=pair)
    if name == "zip" and all(other.matches(role) and not other.item for other in given):
        sides = [(other, roles.found.of(operand)) for other, operand in zip(given, expr.operands)]
        return roles.unify(*sides) if all(x.length == held.length for _, x in sides) else None
    return None


@RULES.of("item", "get", "with item")
def _indexed(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    (whole, key), (role, index) = expr.operands[:2], given[:2]
    held, keys = roles.found.of(whole), roles.found.of(key)
    roles.give_up(sort for extra in given[2:] for sort in extra.sorts())
    if role.form == "pair" and is_op(expr, "item") and isinstance(key, Const):
        return {0: role.atom, 1: PLAIN}.get(key.value)
    if role.form == "bag" and is_op(expr, "item"):
        sweep = roles.sweeps.get(key.name) if isinstance(key, Var) else None
        roles.give_up([*index.sorts(), *(() if sweep and sweep.over and is_var(whole, sweep.over) else role.orders)])
        return role.items
    form = "map" if held.only("map") else "array" if held.length and expr.name != "get" else None
    if index.form == "atom" and form:
        inside = form == "map" or (keys.low >= 0 and all(x in range(held.shortest) for x in index.labels))
        wanted = Role(form, index.sort, index.labels, role.item, role.orders)
        if not inside or (role.form == "plain" and expr.name != "with item" and not held.known):
            return None
        roles.coerce(role, held, wanted)
        role = wanted
    elif role.form == form and index.form == "plain":
        roles.single_out(role, keys, held.length)
    else:
        return None
    if expr.name != "with item":
        return role.items
    roles.give_up(role.items.sorts())
    return role._replace(item=None)
