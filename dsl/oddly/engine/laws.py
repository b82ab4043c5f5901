"""This module finds the law of an expression, given the values of its variables. Its parts are then independent, and
combine as laws.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from oddly.base import THRESHOLDS, NotExact, OddlyError, budget, derived
from oddly.base.limits import SafePoint
from oddly.engine import closures
from oddly.engine.run import Divergence, current
from oddly.engine.states import Deferred, Env, State
from oddly.ir import core
from oddly.ir.arguments import plain_variable
from oddly.ir.effects import is_recursive, reached_from
from oddly.ir.nodes import ASKS, RANDOM, Const, Expr, Var, fresh
from oddly.ir.rewrites import rewritten
from oddly.maths import dice
from oddly.maths.cards.decks import dealt
from oddly.maths.cards.rolled import deal_for, face_down
from oddly.maths.cards.urns import drawn, is_urn
from oddly.maths.comprehensions import alike_runs, gathered
from oddly.maths.endless.colouring import can_be_coloured, coloured
from oddly.maths.endless.polynomials import EndlessNumber
from oddly.maths.law import Law, Lost, Point, Table, all_lost
from oddly.maths.maps import MapSum
from oddly.maths.pools.groups import DiceGroup
from oddly.maths.pools.lazy_lists import LazyList
from oddly.maths.pools.pool import Pool, merged
from oddly.maths.pools.random_lists import RandomList, are_counts, are_endless_counts
from oddly.maths.pools.sequence import Independent
from oddly.maths.shortcuts import fixed_value, operate
from oddly.maths.splits import Drawer, NeedsDistribution, bind, lazy_rolls_in, together, transform
from oddly.maths.sums import Compound
from oddly.optimise.passes.pipeline import body_of
from oddly.syntax.quotes import unused_name
from oddly.values import coercion, lists
from oddly.values.arithmetic import subtract
from oddly.values.comparisons import less
from oddly.values.suffixes import Cut
from oddly.values.value import Value, forced, kind

ARITHMETIC = ("+", "-", "*", "/", "//", "%", "^", "in turn", "negative", "positive")


def is_pure(expr: Expr, env: Env) -> bool:
    return not expr.effects & RANDOM and Deferred not in map(type, map(env.__getitem__, expr.free))


def law(expr: Expr, env: Env) -> Law:
    try:
        if is_pure(expr, env):
            return Point(closures.closure(expr)(env))
        return with_shared_rolled(expr, env, law) or METHODS[type(expr)](expr, env)
    except Divergence:
        return Point(Lost.NEVER)
    except OddlyError as error:
        raise error.at(expr.span) from None


def remembered_law(expr: Expr, env: Env) -> Law:
    """The result is that of `law`, but it is remembered, since many states can come to one instruction with the same
    inputs.
    """
    run = current()
    if run.cycle or expr.effects & (RANDOM | ASKS) != RANDOM:
        return law(expr, env)
    known, key = run.memo.steps, (expr, tuple([env[name] for name in expr.free]))
    if (result := known.get(key)) is None:
        if len(known) >= THRESHOLDS.kept_steps:
            known.clear()
        if (result := law(expr, env)).footprint <= THRESHOLDS.kept_steps:
            known[key] = result
    return result


def with_shared_rolled(expr: Expr, env: Env, again: Callable[[Expr, Env], Law]) -> Law | None:
    """A variable that holds a law is rolled at the smallest part of an expression that has all its mentions. If `expr`
    is that part, the variable is rolled and `again` goes on from there. Otherwise the result is `None`.
    """
    name = min((name for name in core.shared(expr) if type(env[name]) is Deferred), default=None) if expr.free else None
    if name is None:
        return None

    def once_rolled(value: Value) -> Law:
        budget().safe_point(SafePoint.BETWEEN_OUTCOMES, 1)
        return again(expr, env | {name: value})

    if thinned := _with_colours(expr, env, name, again):
        return thinned
    try:
        return bind(_as_read(env[name].law, name, expr), once_rolled)
    except NotExact:  # endless rolls can only be split together if they are drawn together
        endless = sorted(n for n in expr.free if type(env[n]) is Deferred and env[n].law.summable and env[n].law.lazy)
        if name not in endless or len(endless) == 1:
            raise
    return bind(together([env[n].law for n in endless]), lambda values: again(expr, env | dict(zip(endless, values))))


def _with_colours(expr: Expr, env: Env, name: str, again: Callable[[Expr, Env], Law]) -> Law | None:
    """If the variable holds a Poisson count, and a part of `expr` rolls so many dice, the two are rolled together."""
    held, drawer, total = env[name].law, Drawer(), fresh()
    if current().cycle or not (isinstance(held, Table) and len(held.weights) == 1 and can_be_coloured(*held.weights)):
        return None

    def law_given(part: Expr, number: Law) -> Law:
        return law(part, env | {name: Deferred(number)})

    [number], nodes = drawer.draw(held).weights, list(expr.walk())
    for part in _run_once_at_most(expr):
        is_alone = {x for x in part.free if type(env[x]) is Deferred} == {name} and nodes.count(part) == 1
        may_thin = is_alone and part.effects & RANDOM and name not in core.shared(part)
        if may_thin and (pair := coloured(number, partial(law_given, part), drawer, number)):
            break
    else:
        return None
    drawer.release()
    rest = rewritten(expr, {part: Var(part.span, total)}.get)
    return bind(Point(pair), lambda values: again(rest, env | dict(zip((total, name), values))))


def _run_once_at_most(expr: Expr) -> Iterator[Expr]:
    """The result has those parts of an expression, at any depth, that could as well be worked out before it."""
    is_open = isinstance(expr, core.Op | core.If | core.Given | core.Call) and not core.is_op(expr, "tally")
    for part in expr.parts if is_open else ():
        yield from (part, *_run_once_at_most(part))


def _as_read(held: Law, name: str, expr: Expr) -> Law:
    """A sum of maps needs only the keys that are looked up."""
    return held.only(keys) if isinstance(held, MapSum) and (keys := core.keys_read(expr, name)) else held


def _in_turn(exprs: Iterable[Expr], env: Env, of: Callable[[Expr, Env], Law] = law) -> list[Law]:
    """The result has the laws of the expressions from left to right. It stops after one that no run gets past."""
    laws: list[Law] = []
    for expr in exprs:
        laws.append(of(expr, env))
        if all_lost(laws[-1]):
            break
    return laws


def _fixed_values(laws: list[Law]) -> State | None:
    """The result has the outcome of each law, or is `None` if any of them needs drawing."""
    values = tuple([fixed_value(part) for part in laws])
    return None if any(value is NotImplemented or type(value) is Lost for value in values) else values


def _with_values(laws: list[Law], then: Callable[[State], Law]) -> Law:
    values = _fixed_values(laws)
    return bind(together(laws), then) if values is None else then(values)


def _var(expr: Var, env: Env) -> Law:
    held: Deferred = env[expr.name]
    return held.law


def _op(expr: core.Op, env: Env) -> Law:
    operands = _in_turn(expr.operands, env)
    return together(operands) if all_lost(operands[-1]) else operate(expr.operation, operands)


def _if(expr: core.If, env: Env) -> Law:
    def side(holds: Value) -> Law:
        return law(expr.then if closures.truth(holds, expr.condition) else expr.otherwise, env)

    return bind(law(expr.condition, env), side)


def _given(expr: core.Given, env: Env) -> Law:
    def kept(holds: Value) -> Law:
        return law(expr.value, env) if closures.truth(holds, expr.condition) else Point(Lost.REJECTED)

    return bind(law(expr.condition, env), kept)


def _body_for(expr: core.Let | core.Each, env: Env) -> Callable[[Value], Law]:
    def body(value: Value) -> Law:
        env[expr.name] = value
        return law(expr.body, env)

    return body


def _let(expr: core.Let, env: Env) -> Law:
    return bind(law(expr.value, env), _body_for(expr, env))


def _each(expr: core.Each, env: Env) -> Law:
    body, ends = _body_for(expr, env), expr.items.parts
    if core.is_op(expr.items, "range") and expr.name not in expr.body.free and all(is_pure(e, env) for e in ends):
        first, last = (closures.closure(end)(env) for end in ends)
        if (times := subtract(lists.last_of_range(last), lists.first_of_range(first) - 1)) != math.inf:
            may_go_round = not less(times, 0) if isinstance(times, EndlessNumber) else less(0, times)
            return gathered(expr.gather, [(body(None), dice.dice_count(times))] if may_go_round else [])
    items = _endless_range(expr, env) or law(expr.items, env)
    if isinstance(items, RandomList) and (shortcut := items.gathered(expr.gather, bind(items.item, body))):
        return shortcut
    pure = not expr.body.effects & RANDOM
    runs: Sequence[tuple[Law, int]] | None = items.runs if isinstance(items, Independent) and items.closed else None
    unordered = expr.gather in ("sum", "any", "all")
    if isinstance(items, Pool) and unordered and items.independent and items.unsliced and not (pure and items.plain):
        runs = items.groups
    if runs is not None and (expr.gather != "lists" or not pure):
        return gathered(expr.gather, ((bind(part, body), times) for part, times in runs))
    if pure:
        return transform(items, lambda xs: closures.each_over(expr)(xs, env))

    def one_by_one(xs: Value) -> Law:
        if isinstance(xs, LazyList) and not _recurses(expr) and (alike := alike_runs(xs, body, unordered=unordered)):
            return gathered(expr.gather, alike)
        return gathered(expr.gather, ((body(x), 1) for x in coercion.items(xs, "What follows `in`")))

    return bind(items, one_by_one)


def _endless_range(each: core.Each, env: Env) -> RandomList | None:
    """A range such as `1..d6!` is a list of endlessly many like items, if the comprehension reads only how many there
    are.
    """
    if not core.is_op(each.items, "range") or each.name in each.body.free or not is_pure(each.items.parts[0], env):
        return None
    first, lasts = closures.closure(each.items.parts[0])(env), law(each.items.parts[1], env)
    if type(first) is not int or not (lasts.lazy and lasts.summable):
        return None
    counts = transform(lasts, lambda last: lists.larger(subtract(last, first - 1), 0))
    return RandomList(counts, Point(None), pooled=False) if are_endless_counts(counts) else None


@derived
def _recurses(each: core.Each) -> bool:
    """A body that may recurse must not be tried on a face that is not in the roll, since it might never end."""
    called = reached_from({node.function for node in each.body.walk() if isinstance(node, core.Call)})
    return any(function.recursive for function in called) or core.CallValue in map(type, each.body.walk())


def _remembered(key: tuple[Hashable, ...], make: Callable[[], Law]) -> Law:
    """The same dice get the same law object, so that sums, held variables and views can tell that they are alike."""
    memo = current().memo
    if (kept := memo.dice.get(key)) is None:
        kept = memo.dice[key] = make()
    return kept


def die(expr: core.Roll, faces: Value) -> Law:
    if type(faces) is int and faces > 0:
        return dice.die_of(faces)
    return _remembered((expr, faces), lambda: new_die(expr, faces))


def new_die(expr: core.Roll, faces: Value) -> Law:
    return dice.weighted(map(forced, forced(faces))) if expr.weighted else dice.die_of(faces)


def _pool(expr: core.Roll, count: Value, faces: Value, *amounts: Value) -> Pool:
    return dice.pool_of(count, die(expr, faces), expr.modifiers(amounts))


def roll_of(expr: core.Roll, parts: State) -> Law:
    """The result is the law of a dice term, given the values of its parts."""
    if parts[0] == 1 and not expr.suffixes:
        return die(expr, parts[1])
    if parts[0] == 1 and expr.only_rerolls:
        return _remembered((expr, "total", parts), lambda: _pool(expr, *parts).groups[0].law)
    return _remembered((expr, "total", parts), lambda: _pool(expr, *parts).total())


def _roll(expr: core.Roll, env: Env) -> Law:
    counts, *others = part_laws = _in_turn(expr.parts, env)
    if fixed_value(counts) is NotImplemented and counts.summable and (rest := _fixed_values(others)):
        cuts = [(suffix, amount) for suffix, amount in expr.modifiers(rest[1:]) if isinstance(suffix, Cut)]
        if not cuts and are_counts(counts) and (one := roll_of(expr, (1, *rest))).summable:
            return Compound(counts.table(), one)
        rolled = _random_list(expr, part_laws) if [(cut.keeps, amount) for cut, amount in cuts] == [(True, 1)] else None
        if rolled and (extreme := rolled.extreme(largest=cuts[0][0].highest)):
            return extreme
    return _with_values(part_laws, partial(roll_of, expr))


def _random_list(expr: core.Roll, parts: list[Law]) -> RandomList | None:
    rest = _fixed_values(parts[1:]) if parts[0].lazy else None
    return dice.random_list_of(parts[0], die(expr, rest[0]), expr.modifiers(rest[1:])) if rest else None


def _draw(expr: core.Draw, env: Env) -> Law:
    def hand(parts: State) -> Law:
        hand_of = partial(drawn, in_order=False) if is_urn(parts[1]) else dice.hand_of
        return _remembered((expr, parts), lambda: hand_of(*parts))

    return _with_values(_in_turn(expr.parts, env), hand)


def _deal(expr: core.Deal, env: Env) -> Law:
    def cards(parts: State) -> Law:
        if is_urn(parts[1]):
            return _remembered((expr, parts), lambda: drawn(*parts, in_order=True))
        recall = current().recall_of(deal := dice.deal_of(*parts))
        return _remembered((deal, recall), lambda: dealt(deal, recall))

    return _with_values(_in_turn(expr.parts, env), cards)


def _face_down(expr: core.FaceDown, env: Env) -> Law:
    rolls = law(expr.rolls, env)
    if not (isinstance(rolls, Independent) and (deal := deal_for(rolls))):
        return rolls
    recall = current().recall_of(deal)
    return _remembered((tuple(rolls.runs), recall), lambda: face_down(rolls, deal, recall))


def _repeat(expr: core.Repeat, env: Env) -> Law:
    def repeated(count: Value) -> Law:
        times = dice.dice_count(count, "repeats")
        return Independent([(law(expr.body, env), times)]) if times != 0 else Point(())

    counts = law(expr.count, env)
    if are_endless_counts(counts) and (item := law(expr.body, env)).closed:
        return RandomList(counts, item, pooled=False)
    return bind(counts, repeated)


def _pooled(expr: core.Pooled, env: Env) -> Law:
    members = _in_turn(expr.members, env, members_of)
    if len(members) == 1 and isinstance(members[0], RandomList):
        return members[0]
    return together(members) if all_lost(members[-1]) else merged(members)


def seen_through(expr: Expr, env: Env) -> tuple[Expr, Env]:
    """The result is the expression that a `Dice` parameter or a recipe stands for, with the variables that it reads."""
    for _ in range(budget().limits.nesting):
        if isinstance(expr, core.Mention):
            expr, env = env[expr.name].code, env[expr.name].env()
        elif isinstance(expr, core.Call) and expr.function.is_recipe and (body := body_of(expr.function).expression):
            expr = body
        else:
            break
    return core.as_dice(expr), env


def members_of(expr: Expr, env: Env) -> Law:
    """The result is the law of the list of items that one argument of `pool` or `tally` adds."""
    expr, env = seen_through(expr, env)
    try:
        if isinstance(roll := expr, core.Roll):
            parts = _in_turn(expr.parts, env)
            if roll.keeps_all and (rolled := _random_list(roll, parts)):
                return rolled
            return _with_values(parts, lambda x: _remembered((roll, "pool", x), lambda: _pool(roll, *x)))
        member = law(expr, env)
        if isinstance(member, RandomList):
            return RandomList(member.counts, member.item, pooled=True)
        if isinstance(member, Pool | Independent):
            return member.as_pool() if isinstance(member, Independent) and member.closed else member
        kinds = (
            {"number"} if member.summable and not isinstance(member, Table) else set(map(kind, member.table().weights))
        )
        if "number" in kinds:
            refuse_number_in_pool(expr)
        if "list" not in kinds and member.closed and not isinstance(member, Point):
            return Pool([DiceGroup(member, 1)])
        return member if kinds == {"list"} else transform(member, lambda x: x if kind(x) == "list" else (x,))
    except OddlyError as error:
        raise error.at(expr.span) from None


def refuse_number_in_pool(expr: Expr) -> None:
    text = expr.span.text
    if plain_variable(expr):
        hint = f"Write `[{text}]` to add it as one item, or `{text} = pool(...)` to keep the separate dice."
        raise OddlyError(f"`{text}` holds one number, so its separate dice are gone.", hint, expr.span)
    if isinstance(expr, core.If) or (core.is_op(expr, *ARITHMETIC) and (expr.free or expr.effects)):
        apart = ", ".join(part.span.text for part in expr.parts) if core.is_op(expr, "+") else "d6, 2d8"
        hint = f"Write `pool({apart})` for separate dice, or `[{text}]` for the number as one item."
        if isinstance(expr, core.Op) and isinstance(expr.parts[0], core.Roll) and isinstance(expr.parts[-1], Const):
            dice, bonus = expr.parts[0].span.text, f"{expr.name} {expr.parts[-1].span.text}"
            x = unused_name(text, "x", "face")
            hint = f"Write `[{x} {bonus} for {x} in pool({dice})]` to change each die, or put `{bonus}` after the call."
        raise OddlyError(f"In a pool, `{text}` has two readings.", hint, expr.span)


def _mention(expr: core.Mention, env: Env) -> Law:
    recipe = env[expr.name]
    if current().cycle or not recipe.code.parts:
        return law(recipe.code, recipe.env())
    return _remembered((recipe,), lambda: law(recipe.code, recipe.env()))


class _HandOver(Exception):
    def __init__(self, place: int) -> None:
        self.place = place


def _with_arguments(arguments: list[Law], call: Callable[[State], Law]) -> Law:
    """The call is made for each outcome of the arguments. If it needs only the law of an endless argument, it gets that
    law and rolls it itself.
    """

    def attempt(given: State) -> Law:
        try:
            return call(given)
        except NeedsDistribution as need:
            place = next((n for n, x in enumerate(given) if need.lazy_roll in lazy_rolls_in([x])), None)
            if place is None or not arguments[place].closed:
                raise
            raise _HandOver(place) from None

    while True:
        try:
            return _with_values(arguments, attempt)
        except _HandOver as wanted:
            arguments[wanted.place] = Point(Deferred(arguments[wanted.place]))


def _call(expr: core.Call, env: Env) -> Law:
    function, hidden = expr.function, tuple([env[name] for name in expr.function.hidden])
    arguments = _in_turn(expr.arguments, env)
    endless = any(argument.lazy for argument in arguments) and not is_recursive(body_of(function))
    return (_with_arguments if endless else _with_values)(
        arguments, lambda given: current().call(function, given + hidden)
    )


def _call_value(expr: core.CallValue, env: Env) -> Law:
    def call(callee: Value) -> Law:
        direct = closures.called(expr, callee)
        arguments = _in_turn(direct.arguments.values(), env)
        return _with_arguments(arguments, lambda values: law(direct.call, direct.scope(callee, values, env)))

    return bind(law(expr.callee, env), call)


def _choose(expr: core.Choose, env: Env) -> Law:
    raise stray_decision()


def stray_decision() -> OddlyError:
    hint = (
        "Ask for `best(x)`, `least(x)`, `strategy(x)` or `played(x)`, and call deciding functions by their own names."
    )
    return OddlyError("A decision needs an aim, and there is none here.", hint)


METHODS: dict[type, Callable[[Any, Env], Law]] = {
    Var: _var,
    core.Op: _op,
    core.If: _if,
    core.Let: _let,
    core.Each: _each,
    core.Roll: _roll,
    core.Draw: _draw,
    core.Deal: _deal,
    core.FaceDown: _face_down,
    core.Repeat: _repeat,
    core.Pooled: _pooled,
    core.Mention: _mention,
    core.Call: _call,
    core.CallValue: _call_value,
    core.Given: _given,
    core.Choose: _choose,
    **dict.fromkeys((core.Played, core.LongRun), lambda expr, env: current().answer(expr, env)),
}
