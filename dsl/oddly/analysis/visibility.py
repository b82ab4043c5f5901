"""A game is refused if a player would see cards that are face down.

A player knows every value in the state at a decision. That is right for a roll that has been made, but not for the
order of a shuffle. So the cards of a shuffle are followed through the graph for as long as they are only moved about,
and no variable that may still hold one can be read after a decision. A single card is face up once the program has
calculated with it or compared it. A list of them stays face down, since counting its cards does not show their order.

Each value has a *depth*: 0 if it hides nothing, 1 for a card that is face down, and one more for each collection around
that. In doubt the depth is taken to be larger, which can only refuse more.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping

from oddly.analysis.dataflow import Dataflow
from oddly.base import OddlyError, Span, derived
from oddly.ir import core
from oddly.ir.graph import Assign, Branch, Decide, Function, Graph, Return
from oddly.ir.nodes import DEALS, Expr, Var, shown_name
from oddly.values.operations import MOVES, ORDERLESS

SEEN, CARD, DECK, DEEPEST = 0, 1, 2, 6
Depths = Mapping[str, int]
GAMES = ("best", "least", "strategy")
DRAW_AS_TURNED = (
    "If the cards are face down, keep those that are left unshuffled, and take each when it is turned: "
    "`card = d(deck); deck = without(deck, [card])`. For a hand that is seen, write `sorted(draw(n, deck))`."
)


def refuse_hidden_cards(graph: Graph) -> None:
    """A decision is an error if a card of an earlier shuffle may be turned over after it.

    It sees the decisions that are instructions, as they are after inlining, and whole games that are given cards.
    """
    for place, depths in sorted(HiddenCards(graph, {}).after.items()) if graph.deals else ():
        if isinstance(decision := graph.code[place], Decide):
            _refuse_if_hidden(graph.live[decision.targets[0]], depths, CARD, decision.span)


def _refuse_if_hidden(names: Iterable[str], depths: Depths, least: int, span: Span) -> None:
    if hidden := [shown_name(name) for name in names if depths.get(name, SEEN) >= least]:
        where = f" in `{max(hidden)}`" if any(hidden) else ""
        raise OddlyError(f"This player would see shuffled cards{where} that are not yet turned.", DRAW_AS_TURNED, span)


class HiddenCards(Dataflow[Depths]):
    """A fact has the depth of each variable that hides something. `after` has those after each instruction."""

    def __init__(self, graph: Graph, start: Depths) -> None:
        super().__init__(graph)
        self.after: dict[int, Depths] = {}
        self.solve({graph.start: start})

    def transfer(self, place: int, depths: Depths) -> Iterable[tuple[int, Depths]]:
        instruction = self.graph.code[place]
        read = _read(instruction.value, depths, is_tested=isinstance(instruction, Branch))
        changes, depth = dict.fromkeys(read, SEEN), _depth(instruction.value, depths)
        if isinstance(instruction, Assign):  # an option that is chosen, like a row of a tally, is seen
            changes[instruction.name] = depth if type(instruction) is Assign else SEEN
        self.after[place] = {name: depth for name, depth in {**depths, **changes}.items() if depth}
        return [(target, self.after[place]) for target in instruction.targets]

    def join(self, a: Depths, b: Depths) -> Depths:
        return {name: max(a.get(name, SEEN), b.get(name, SEEN)) for name in {*a, *b}}


def _read(expr: Expr, depths: Depths, *, is_tested: bool) -> Iterator[str]:
    """An expression is sure to turn over the single cards in these variables."""
    if isinstance(expr, Var) and is_tested and depths.get(expr.name) == CARD:
        yield expr.name
    elif isinstance(expr, core.If):
        yield from _read(expr.condition, depths, is_tested=True)
    elif isinstance(expr, core.Op):
        looks = bool(expr.operation.mirror or expr.operation.signs)
        for operand in expr.operands:
            yield from _read(operand, depths, is_tested=looks)


def _depth(expr: Expr, depths: Depths) -> int:
    if isinstance(expr, core.Let):
        return _depth(expr.body, {**depths, expr.name: _depth(expr.value, depths)})
    if isinstance(expr, core.Each):
        items = _depth(expr.items, depths)
        body = _depth(expr.body, {**depths, expr.name: _inside(items)})
        by_index = any(depths.get(name, SEEN) >= DECK for name in expr.body.free) or expr.body.effects & DEALS
        # What is made of each card in turn is still in the order of the shuffle.
        each = max(_around(body) if expr.gather == "items" else body, DECK if items or by_index else SEEN)
        return each if expr.gather in ("items", "lists") else SEEN
    if isinstance(expr, core.Played):
        _refuse_if_hidden(expr.free, depths, CARD, expr.span)
    if isinstance(expr, core.Query) and expr.kind in GAMES:  # one card as a parameter is a position to be solved
        _refuse_if_hidden(expr.free, depths, DECK, expr.span)
    parts = [_depth(part, depths) for part in expr.parts]
    most = max(parts, default=SEEN)
    match expr:
        case Var(name=name) | core.Mention(name=name):
            return depths.get(name, SEEN)
        case core.Deal():
            return DECK
        case core.If() | core.Given():
            return max(parts[1:])
        case core.Op():
            return _of_operation(expr, parts)
        case core.Repeat():
            return _around(parts[1])
        case core.Call(function=function):
            arguments = (*parts, *(depths.get(name, SEEN) for name in function.hidden))
            return _returned(function, arguments) if any(arguments) or function.effects & DEALS else SEEN
        case core.Reference():
            return DECK if expr.effects & DEALS else SEEN
        case core.Roll() | core.Draw() | core.Pooled() | core.Query():
            return SEEN
    return most


def _of_operation(expr: core.Op, operands: list[int]) -> int:
    operation, most = expr.operation, max(operands, default=SEEN)
    if MOVES in operation.traits and operation.gives == "item":  # a table looked up by a card only renames the card
        return max(_inside(operands[0]), *operands[1:])
    if expr.name == "with item":
        return max(operands[0], _around(operands[2]))
    if expr.name == "index":  # where a card lies is as secret as which card lies there
        return CARD if operands[0] >= DECK else SEEN
    if operation.gives == "rows" or expr.name in ("list", "map"):
        return _around(most)
    gives_atom = operation.gives in ("truth", "whole", "number", "text")
    if gives_atom or ORDERLESS in operation.traits or operation.summand is not None:
        return SEEN
    return most if most >= DECK or not operation.takes.startswith("number") else SEEN


_results: Callable[[Function], dict[tuple[int, ...], int]] = derived(lambda function: {})


def _returned(function: Function, arguments: tuple[int, ...]) -> int:
    """The result is the depth of what a call returns. For recursion it is a guess, which is raised until it holds."""
    if function.recursive and any(callee.recursive and callee is not function for callee in function.callees):
        return DEEPEST
    code, results, guess = function.graph.code, _results(function), SEEN
    while arguments not in results:
        known, results[arguments] = dict(results), guess
        after = HiddenCards(function.graph, function.variables(arguments)).after
        returns = (_depth(code[place].value, after[place]) for place in after if isinstance(code[place], Return))
        if (depth := max(returns, default=SEEN)) > guess:  # all that was found from the guess is void
            results.clear()
            results.update(known)
            guess = depth
    return results[arguments]


def _inside(depth: int) -> int:
    """An item is one less deep than its collection. A part of a card, such as its rank, is as hidden as the card."""
    return depth - 1 if CARD < depth < DEEPEST else depth


def _around(depth: int) -> int:
    return min(depth + 1, DEEPEST) if depth else SEEN
