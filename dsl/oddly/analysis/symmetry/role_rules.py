"""These rules say which operations commute with an exchange of atoms, and in which roles.

A rule gives the role of the result, having told apart what it must; or `None`, and then all that the operands hold is.
"""

from __future__ import annotations

from oddly.analysis.ranges import Range, has_no_ties
from oddly.analysis.symmetry.roles import MOST_ATOMS, Roles, Rule
from oddly.analysis.symmetry.sorts import PLAIN, Role, bag
from oddly.base import derived
from oddly.ir.core import Op, has_one_entry_each, is_op, is_var
from oddly.ir.graph import Graph
from oddly.ir.nodes import Const, Var
from oddly.values.operations import EXTREMES, MOVES, PERMUTES, Forms

RULES = Forms[Rule]()


@derived
def roles_of(graph: Graph) -> Roles:
    return Roles(graph, lambda row: RULES.get(row, _rearranged if MOVES | PERMUTES in row.traits else None))


def _comparable(items: Range) -> bool:
    """Items are comparable if sorting them gives the same list, or fails, whatever order they come in."""
    parts = [items.items] if items.fields is None else [part for _, part in items.fields]
    nested = bool(items.kinds) and items.only("list") and all(map(_comparable, parts))
    return has_no_ties(items) and (items.numeric or items.only("text") or nested)


@RULES.of("len")
def _length(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    return None if given[0].form == "atom" else PLAIN


@RULES.of("sum", "any", "all", "sorted", *EXTREMES.values())
def _summary(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    items, over = roles.findings.of(expr.operands[0]).elements, roles.as_bag(given[0])
    if len(given) > 1 and not (expr.name == "sorted" and isinstance(expr.operands[1], Const)):
        return None
    if not {"sum": items.numeric, "any": items.only("truth"), "all": items.only("truth")}.get(
        expr.name, _comparable(items)
    ):
        return None
    return bag(over.items, over.items.sorts()) if expr.name == "sorted" else roles.give_up(over.items.sorts())


@RULES.of("count", "in")
def _occurrences(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    (xs, role), *sought = list(zip(map(roles.findings.of, expr.operands), given))[:: -1 if expr.name == "in" else 1]
    if not (xs.only("list") or xs.only("map")) or any(other.form not in ("plain", "atom") for _, other in sought):
        return None
    if (items := roles.as_bag(role).items).form not in ("plain", "atom"):
        return None
    roles.unify((items, xs.elements), *[(other, held) for held, other in sought])
    return PLAIN if sought else roles.give_up(items.sorts())


@RULES.of("==", "!=")
def _equality(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    held = [roles.findings.of(operand) for operand in expr.operands]
    if any(x.length == 0 for x in held):
        return PLAIN
    if (wanted := roles.unify(*zip(given, held))).form == "bag" or wanted.item:
        roles.give_up(wanted.sorts())
    return PLAIN


@RULES.of("list")
def _list(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    item = roles.unify(*zip(given, map(roles.findings.of, expr.operands)))
    return bag(item) if item.form == "atom" else None


@RULES.of("+")
def _joined(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    held = [roles.findings.of(operand) for operand in expr.operands]
    if not all(x.only("list") for x in held):
        return None
    a, b = map(roles.as_bag, given)
    return bag(roles.unify((a.items, held[0].items), (b.items, held[1].items)), a.orders | b.orders)


def _rearranged(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    """This is the rule for any operation that only moves each item of a list somewhere, as `reversed` does."""
    if given[0].form in ("plain", "atom", "pair") or any(role.form != "plain" for role in given[1:]):
        return None
    over = given[0].as_bag
    return over if over.items.form in ("plain", "atom") else None


@RULES.of("listed")
def _listed(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    return given[0] if given[0].form in ("array", "bag") else _rearranged(roles, expr, given)


@RULES.of("subsets")
def _subsets(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    each = _rearranged(roles, expr, given)
    return each and bag(each, each.orders)


@RULES.of("without")
def _without(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    held = [roles.findings.of(operand) for operand in expr.operands]
    if not (all(x.only("list") for x in held) and has_no_ties(held[0].items)):  # or which copy goes would matter
        return None
    deck, cards = map(roles.as_bag, given)
    card = roles.unify((deck.items, held[0].items), (cards.items, held[1].items))
    # The first copy of a card is the one that goes, so the order of what is left depends on no more than the deck's.
    return bag(card, deck.orders) if card.form in ("plain", "atom") else None


@RULES.of("unpack")
def _unpacked(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    return given[0] if given[0].form == "pair" else None


@RULES.of("unique")
def _unique(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    if given[0].form in ("array", "map", "bag"):
        roles.compared.append(given[0].as_bag.items.sort)
    return _rearranged(roles, expr, given) if has_no_ties(roles.findings.of(expr.operands[0]).elements) else None


@RULES.of("map of pairs")
def _map(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    """A map that holds no atoms is a bag of its keys, since only their order can depend on that of its entries."""
    return given[0] if given[0].form == "bag" and given[0].items.form == "plain" and has_one_entry_each(expr) else None


@RULES.of("values", "items")
def _entries(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    if given[0].form == "bag" and given[0].items.form == "plain":
        return given[0]
    entry = given[0].atom._replace(form="pair") if expr.name == "items" else PLAIN
    return bag(entry, given[0].as_bag.orders) if given[0].form == "map" else None


@RULES.of("enumerate")
def _enumerated(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    role, held = given[0], roles.findings.of(expr.operands[0])
    if role.form == "plain" and 1 < (length := held.length or 0) <= MOST_ATOMS:
        role = Role("array", roles.sort(expr, length), tuple(range(length)))
        roles.coerce(PLAIN, held, role)
    fits = role.form == "array" and held.length is not None and len(given) == 1 and not role.item
    return role._replace(item=role.atom._replace(form="pair")) if fits else None


@RULES.of("zip")
def _zipped(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    held = [roles.findings.of(operand) for operand in expr.operands]
    alike = all(role.form == "array" and role.matches(given[0]) and not role.item for role in given)
    equally_long = held[0].length is not None and all(x.length == held[0].length for x in held)
    return roles.unify(*zip(given, held)) if alike and equally_long else None


@RULES.of("slice")
def _sliced(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    length, ends = roles.findings.of(expr.operands[0]).length, expr.operands[1:]
    is_fixed = all(isinstance(end, Const) for end in ends) and expr not in roles.findings.risky
    if given[0].form != "array" or length is None or not is_fixed:
        return None
    taken = range(length)[slice(*[roles.findings.of(end).value for end in ends])]
    roles.tell_apart(given[0], taken.__contains__)
    return given[0].as_bag


@RULES.of("item", "get", "with item")
def _indexed(roles: Roles, expr: Op, given: list[Role]) -> Role | None:
    (whole, key), (role, index) = expr.operands[:2], given[:2]
    held, keys = roles.findings.of(whole), roles.findings.of(key)
    roles.give_up(sort for extra in given[2:] for sort in extra.sorts())
    if role.form == "pair" and is_op(expr, "item") and isinstance(key, Const):
        return {0: role.atom, 1: PLAIN}.get(key.value)
    if (
        role.form == "bag"
        and held.only("map")
        and role.items.form == index.form == "plain"
        and expr.name != "with item"
    ):
        return PLAIN
    if role.form == "bag" and is_op(expr, "item"):
        rounds = roles.commutative.get(key.name) if isinstance(key, Var) else None
        roles.give_up([*index.sorts(), *(() if rounds and rounds.over and is_var(whole, rounds.over) else role.orders)])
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
