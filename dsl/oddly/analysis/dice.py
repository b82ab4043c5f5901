"""These are the transfer functions of dice terms, draws and pools. Each is given the ranges of the form's parts."""

import math
from collections.abc import Mapping

from oddly.analysis.ranges import (
    ANY,
    COLLECTIONS,
    FALLING,
    MOST_VALUES,
    NEVER,
    NUMBER,
    NUMERIC,
    TRUTH,
    Origin,
    Range,
    is_data,
    join,
    lists,
    numbers,
    one_of,
    union,
)
from oddly.analysis.transfer import Effect, halves, total_of
from oddly.ir import core
from oddly.ir.nodes import Expr
from oddly.values.suffixes import Cut, Explosion
from oddly.values.value import Map, Value

Known = Mapping[Expr, Range]


def weights_of(roll: core.Roll, faces: Value) -> dict[Value, Value] | None:
    """The result has the weight of each face of a die that is written out, and is `None` if the die is refused."""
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


def face_of(roll: core.Roll, faces: Range) -> Range:
    """The result is what one die can show, given the range of its number of sides or of its list of faces."""
    if core.is_op(roll.faces, "poisson chances"):
        return numbers(0, math.inf, whole=True)
    if faces.integral:
        face = numbers(1, faces.high, whole=True)
        return face._replace(values=frozenset(few)) if (few := face.listed(MOST_VALUES)) else face
    listed = faces._replace(kinds=faces.kinds & COLLECTIONS)
    face = halves(faces)[0] if roll.weighted else listed.elements if listed.kinds else NEVER
    face = join(face, NUMBER if faces.kinds & NUMERIC else NEVER)
    is_written = face.is_a("list") or roll.weighted or core.is_op(roll.faces, "list")
    return face._replace(origin=Origin.FACE) if is_written and face.kinds else face


def _is_a_die(roll: core.Roll, known: Known) -> bool:
    """The faces of the roll are certain to make a die."""
    faces = known[roll.faces]
    if core.is_op(roll.faces, "poisson chances"):
        return True
    if faces.integral:
        return faces.low >= 1
    if faces.known:
        return bool(weights_of(roll, faces.value))
    if not roll.weighted:
        return faces.only("list") and faces.shortest > 0 and is_data(faces)
    pairs = roll.faces.parts if core.is_op(roll.faces, "list") else ()
    return is_data(faces) and _are_weights([pair.parts[1] for pair in pairs if len(pair.parts) == 2], len(pairs), known)


def _are_weights(weights: list[Expr], count: int, known: Known) -> bool:
    """So many weights fit a die if none is negative, and they are whole and not all 0, or all cancel but for a 1."""
    held = union(map(known.__getitem__, weights))
    if len(weights) != count or not held.only("whole", "fraction") or held.low < 0:
        return False
    total, left = 0, list[tuple[int, Expr]]()
    for sign, term in (summand for weight in weights for summand in core.summands(weight)):
        if known[term].known:
            total += sign * known[term].atom
        elif opposite := next((pair for pair in left if pair[0] == -sign and core.same(pair[1], term)), None):
            left.remove(opposite)
        else:
            left.append((sign, term))
    return (total == 1 and not left) or (held.only("whole") and any(known[weight].low > 0 for weight in weights))


def _kept_dice(roll: core.Roll, known: Known) -> Effect:
    """The result is the list of the dice that a term keeps."""
    count, sides = known[roll.count], known[roll.faces]
    face, safe = face_of(roll, sides), _is_a_die(roll, known) and count.integral and count.low >= 0
    shortest, longest = (count.low, count.high) if count.integral else (0, math.inf)
    for suffix, amount in zip(roll.suffixes, map(known.__getitem__, roll.amounts)):
        safe = safe and sides.integral and sides.low > 1
        if isinstance(suffix, Explosion):
            longest, safe = math.inf, safe and not suffix.listed  # the list may name every face
            if suffix.compounds:
                rises = face.numeric and face.low >= 0
                total = total_of(lists(face)).result
                face = numbers(face.low, math.inf, whole=face.integral) if rises else join(face, total)
            continue
        safe = safe and amount.integral and amount.low >= 0
        if isinstance(suffix, Cut):
            shortest = 0
        elif not suffix.once:  # it may reroll every face, or leave only one that explodes
            safe = safe and suffix.relation == "==" and len(roll.suffixes) == 1
    return Effect(lists(face, shortest, longest), safe)


def effect_of_roll(roll: core.Roll, known: Known) -> Effect:
    """One die gives its face, which may be anything. Any other number of dice are added up."""
    dice, safe = _kept_dice(roll, known)
    if roll.only_rerolls and type(count := known[roll.count].value) is int and count == 1:
        return Effect(dice.items, safe)
    if dice.items.is_a("text") or dice.items.is_a("list"):  # the error that this gives says more than a slip would
        return Effect(ANY, False)
    total, adds = total_of(dice)
    return Effect(total if dice.items.only("whole", "fraction") else join(total, dice.items), safe and adds)


def effect_of_draw(draw: core.Draw | core.Deal, count: Range, deck: Range) -> Effect:
    fits = count.integral and deck.only("list") and count.low >= 0 and count.high <= deck.shortest
    hand = lists(deck.elements, count.low, count.high) if count.integral else lists(deck.elements)
    if isinstance(draw, core.Draw):
        several = count.values is not None and count.high > 1
        hand = hand._replace(order=FALLING, origin=Origin.DRAW if several else None)
    return Effect(hand, fits and is_data(deck))


def effect_of_pool(pool: core.Pooled, known: Known) -> Effect:
    members = [_dice_added(member, known) for member in pool.members]
    dice = union(member.items for member in members)
    shortest, longest = sum(member.shortest for member in members), sum(member.longest for member in members)
    return Effect(lists(dice, shortest, longest, FALLING), dice.numeric)


def _dice_added(member: Expr, known: Known) -> Range:
    """The result is the list of dice that one argument of `pool` adds."""
    held = known[member]
    if isinstance(member, core.Roll):
        return _kept_dice(member, known).result
    if isinstance(member, core.Mention) or (isinstance(member, core.Call) and member.function.is_recipe):
        # It may stand for a dice term. The pool then gets the dice, which need not be in the range of their total.
        inside = held.item or ANY if "list" in held.kinds else NEVER
        return lists(ANY if "map" in held.kinds else union([held, inside, NUMBER, TRUTH]))
    return held if held.only("list") else lists(ANY)
