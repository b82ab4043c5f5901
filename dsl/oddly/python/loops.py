"""Python's `for` goes through a list as it is at each round, and Oddly's as it was at the start.

The two agree unless the loop changes what it goes through. Such a loop is written to go by position.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from oddly.python import iterators, places
from oddly.python.effects import Change
from oddly.python.kinds import CHANGEABLE, DICTS, Kinds, of_type
from oddly.python.nodes import is_slice, refusal, root_of, within
from oddly.python.writer import Writer


class Opening(NamedTuple):
    """A loop has this `heading`, with some lines `before` it, and some that come `first` in its body."""

    before: list[str]
    heading: str
    first: list[str]


def opening(writer: Writer, loop: ast.For) -> Opening:
    script, effects, sources = writer.script, writer.effects, list(_sources(writer, loop.iter))
    names = {script.variables[x] for x in within(loop.iter) if isinstance(x, ast.Name)}
    read = (y for x in sources for y in (within(x) if isinstance(x, ast.GeneratorExp) else [x]))
    live, every = of_type(Kinds().union(*[writer.kinds[x] for x in read]), CHANGEABLE), effects.changes_in(*loop.body)
    changes = [x for x in every if x.objects & live and names & effects.variables_of(x)]
    is_rebound = any(not set(script.writes[x]).isdisjoint(effects.run(y)) for x in names for y in loop.body)
    is_lazy = any(isinstance(x, ast.GeneratorExp | ast.Name) and "iterator" in writer.types(x) for x in sources)
    if is_lazy and (changes or is_rebound or (isinstance(loop.iter, ast.Name) and every)):
        message = "{} makes each item only when it is needed, and the loop changes what it reads."
        raise refusal(loop.iter, message, "Put `list(...)` around it.")
    items, target = writer.items(loop.iter).text, places.pattern(writer, loop.target)
    if iterators.is_cycle(writer, loop.iter) and not changes:
        xs, place = writer.temporary("items").text, writer.temporary("place").text
        length = f"{writer.library('len')}({xs})"
        first = [f"{target} = {xs}[{place}]", f"{place} = ({place} + 1) % {length}"]
        return Opening([f"{xs} = {items}", f"{place} = 0"], f"while {length} > 0", first)
    if changes and not _keeps_its_items(writer, loop, sources[0], changes):
        parents = Kinds().union(*[writer.kinds[x] for x in within(sources[0]) if x is not sources[0]])
        is_moved = is_rebound or any(x.objects & parents for x in every)
        return _by_position(writer, loop, sources[0], changes, is_moved=is_moved)
    items = f"{writer.library('list')}({items})" if changes else items
    if not any(writer.is_boxed(script.variables[x]) for x in within(loop.target) if isinstance(x, ast.Name)):
        return Opening([], f"for {target} in {items}", [])
    item = writer.temporary("item").text
    return Opening([], f"for {item} in {items}", [f"{target} = {item}"])


def _sources(writer: Writer, node: ast.expr) -> Iterator[ast.expr]:
    """An iterator or a view that a call gives is looked through, to the collections that it reads as it goes."""
    if isinstance(node, ast.Call) and writer.types(node) & {"iterator", "view"}:
        for argument in (x for target in writer.inference.targets[node] for xs in target.bound.values() for x in xs):
            yield from _sources(writer, argument)
    else:
        yield node


def _view_in(writer: Writer, loop: ast.For) -> list[str]:
    """The result has the name of the function or method of one argument that gives the loop its items, if any does."""
    return [x.name for x in writer.inference.targets.get(loop.iter, ()) if len(x.bound) == 1]


def _stored_key(change: Change) -> str | None:
    """If the change is an assignment to one item, the result is the text of its key."""
    match change.node:
        case ast.Subscript(ctx=ast.Store(), slice=key) if not is_slice(change.node):
            return ast.unparse(key)
    return None


def _keeps_its_items(writer: Writer, loop: ast.For, whole: ast.expr, changes: list[Change]) -> bool:
    """A dictionary cannot change its keys in a loop. Its later values stay too, if only the present one is set."""
    if not writer.surely(writer.kinds[whole], DICTS):
        return False
    match _view_in(writer, loop), loop.target:
        case [".items"], ast.Tuple(elts=[key, _]):
            return all(_stored_key(x) == ast.unparse(key) for x in changes)
    return whole is loop.iter or _view_in(writer, loop) == [".keys"]


def _by_position(writer: Writer, loop: ast.For, whole: ast.expr, changes: list[Change], *, is_moved: bool) -> Opening:
    is_counted = whole is not loop.iter
    is_plain = root_of(whole) and writer.surely(writer.kinds[whole], ["list", "array"])
    if is_moved or not is_plain or (is_counted and _view_in(writer, loop) != ["enumerate"]):
        raise refusal(changes[0].node, "{} changes what a loop is going through.", "Let the loop go through a copy.")
    place, xs = writer.temporary("place").text, writer.value(whole).text
    taking = f"{places.pattern(writer, loop.target)} = {f'{place}, ' * is_counted}{xs}[{place}]"
    length = f"{writer.library('len')}({xs})"
    if all(map(_stored_key, changes)):
        return Opening([], f"for {place} in 0..{length} - 1", [taking])
    return Opening([f"{place} = 0"], f"while {place} < {length}", [taking, f"{place} += 1"])
