"""The ranges of dice terms and pools, and when they cannot fail."""

import math
from collections.abc import Mapping

from oddly.ir import core
from oddly.ir.nodes import Const, Expr, Var
from oddly.values.range_rules import UNKNOWN, Effect, total_of
from oddly.values.ranges import ANY, NEVER, Range, is_data, join, lists, numbers, one_of
from oddly.values.suffixes import Cut, Explosion
from oddly.values.value import Map, Value

Known = Mapping[Expr, Range]


def weights_of(roll: core.Roll, faces: Value) -> dict[Value, Value] | None:
    """Of each face of a die that is written out, or `None` if it is refused."""
    if type(faces) is int:
        return dict.fromkeys(range(1, faces + 1), 1) if 0 < faces <= 10_000 else None
    if type(faces) not in (tuple, Map):
        return None
    pairs = faces if roll.weighted else faces.items() if type(faces) is Map else [(face, 1) for face in faces]
    sizes = one_of([weight for _, weight in pairs])
    if not sizes.only("whole", "fraction") or sizes.low < 0 or sizes.high <= 0:
        return None
    weights: dict[Value, Value] = {}
    for face, weight in pairs:
        weights[face] = weights.get(face, 0) + weight
    return {x: w for x, w in weights.items() if w} if sizes.only("whole") or sum(weights.values()) == 1 else None


def _face(roll: core.Roll, known: Known) -> Effect:
    faces = known[roll.faces]
    if faces.integral:
        found = numbers(1, faces.high, whole=True)
        return Effect(one_of(few) if (few := found.listed(24)) else found, faces.low >= 1)
    if faces.known and (weights := weights_of(roll, faces.value)):
        return Effect(one_of(weights), True)
    if not roll.weighted:
        return Effect(faces.elements, faces.only("list") and faces.shortest > 0 and is_data(faces))
    pairs = faces.items
    return Effect(pairs.fields[0][1] if pairs.fields else ANY, _is_coin(roll.faces, known))


def _is_coin(faces: Expr, known: Known) -> bool:
    """Whether its weights are a chance, and 1 less that chance."""
    match [pair.parts[1:] for pair in faces.parts] if core.is_op(faces, "list") else None:
        case [(Var() as chance,), (core.Op(name="-", operands=(Const(value=1), Var(name=name))),)]:
            found = known[chance]
            return name == chance.name and found.only("whole", "fraction") and found.low >= 0 and found.high <= 1
    return False


def kept_dice(roll: core.Roll, known: Known) -> Effect:
    """The list of the dice that a term keeps."""
    (face, safe), count = _face(roll, known), known[roll.count]
    safe = safe and count.integral and count.low >= 0
    shortest, longest = (count.low, count.high) if count.integral else (0, math.inf)
    for suffix, amount in zip(roll.suffixes, map(known.__getitem__, roll.amounts)):
        sides = known[roll.faces]
        safe = (
            safe
            and sides.integral
            and sides.low > 1
            and (isinstance(suffix, Explosion) or (amount.integral and amount.low >= 0))
        )
        if isinstance(suffix, Explosion):
            longest, safe = math.inf, safe and not suffix.listed  # which may name every face
            if suffix.compounds:
                face = numbers(face.low, math.inf, whole=face.integral) if face.numeric and face.low >= 0 else ANY
        elif isinstance(suffix, Cut):
            shortest = 0
        elif not suffix.once:  # it may reroll every face, or leave only one that explodes
            safe = safe and suffix.relation == "==" and len(roll.suffixes) == 1
    return Effect(lists(face, shortest, longest), safe)


def effect_of_roll(roll: core.Roll, known: Known) -> Effect:
    dice, safe = kept_dice(roll, known)
    count = known[roll.count]
    alone = roll.only_rerolls and not count.low > 1  # one die gives its face, which may be anything
    if alone and count.known and type(count.value) is int and count.value == 1:
        return Effect(dice.items, safe)
    total, adds = total_of(dice)
    return Effect(total if dice.items.only("whole", "fraction") else join(total, dice.items), safe and adds)


def members_of(pool: core.Pooled, known: Known) -> Effect:
    found, safe = lists(NEVER, 0, 0), True
    for member in pool.members:
        dice = kept_dice(member, known).result if isinstance(member, core.Roll) else known[member]
        if not dice.only("list") or (isinstance(member, core.Call) and member.function.is_recipe):
            return UNKNOWN
        found = lists(join(found.items, dice.items), found.shortest + dice.shortest, found.longest + dice.longest)
        safe = safe and dice.items.numeric
    return Effect(found, safe)
