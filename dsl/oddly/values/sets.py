"""These are the operations that only sets have. All that lists, text and maps can do too is in `lists.py`."""

from bisect import bisect
from collections.abc import Callable

from oddly.base import OddlyError, budget
from oddly.values import coercion, sizes
from oddly.values.comparisons import face_order
from oddly.values.notation import describe
from oddly.values.value import AbstractValue, Map, Set, Value, forced, identity, plain

FOR_OTHERS = {
    "|": "Write `P(a given b)` for a condition, `a or b` for either, or `set(a) | set(b)` for the items of both.",
    "&": "Write `a and b` for both, or `set(a) & set(b)` for the items that they share.",
}


def as_set(distinct: Value) -> Set:
    """The items of a list that has no repeats become a set."""
    ranked = distinct.as_list("sorted") if isinstance(distinct, AbstractValue) else NotImplemented
    distinct = distinct if ranked is NotImplemented else ranked  # rolls need then not be gone through in every order
    members = plain(coercion.items(distinct, "The argument of `set`"))
    is_plain = set(map(type, members)) in ({int}, {str})
    return Set(sizes.checked_list(*sorted(members, key=None if is_plain else face_order)))


def with_member(old: Value, member: Value) -> Set:
    if type(old) is not Set:
        hint = "Make one with `set(xs)`, or use `append` for a list."
        raise OddlyError(f"Only a set has the method `add`, and here is {describe(old)}.", hint)
    if (key := identity(member := plain(member))) in old.keys:
        return old
    budget().need_states(len(old) + 1, "This set", "items")
    place = bisect(old.members, face_order(member), key=face_order)
    new = Set((*old.members[:place], member, *old.members[place:]))
    new.keys = old.keys | {key}
    return new


def _operator(name: str, keep: Callable[[bool, bool], bool]) -> Callable[[Value, Value], Value]:
    """The operator keeps a member or not, given whether the left set has it and whether the right one does."""

    def operator(a: Value, b: Value) -> Value:
        if type(a) is not Set or type(b) is not Set:
            raise OddlyError(f"`{name}` is for sets: here are {describe(a)} and {describe(b)}.", FOR_OTHERS.get(name))
        either = {identity(x): x for x in (*b, *a)}
        return as_set(tuple(x for key, x in either.items() if keep(key in a.keys, key in b.keys)))

    return operator


_union = _operator("|", lambda left, right: True)
intersection = _operator("&", lambda left, right: left and right)
difference = _operator("-", lambda left, right: not right)
symmetric_difference = _operator("^", lambda left, right: left != right)


def union(a: Value, b: Value) -> Value:
    """Two sets give the members of both. Two maps give the entries of both, and the right one wins."""
    a, b = (forced(x) if getattr(x, "kind", "") == "map" else x for x in (a, b))
    return sizes.checked_map((*a.items(), *b.items())) if type(a) is type(b) is Map else _union(a, b)
