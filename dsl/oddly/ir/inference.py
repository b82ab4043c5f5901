"""Finding the shapes of expressions, by running a program on shapes in place of values.

Both sides of every branch are taken, and a loop is gone round until no variable's shape grows. A call is followed with
the shapes of its arguments, unless its function is recursive: then nothing is assumed of them.
"""

import heapq
from collections.abc import Callable, Iterable, Mapping

from oddly.base import budget
from oddly.ir import core, graph
from oddly.ir.graph import Function, Graph
from oddly.ir.model import Fragment, Model
from oddly.ir.nodes import TOP, Const, Expr, Var
from oddly.values import shapes
from oddly.values.operations import Operation
from oddly.values.shapes import (
    ANY,
    BOTTOM,
    DRAW,
    FACE,
    FALLING,
    MAP,
    NUMBER,
    WHOLE,
    Joined,
    Shape,
    join,
    list_of,
    union,
)
from oddly.values.transfer import halves, quotient, total, within_range
from oddly.values.value import Value

MOST_STEPS = 30_000
DEEPEST_CALL = 12
Shapes = Mapping[str, Shape]

QUERIES: dict[str, Callable[[Shape], Shape]] = {
    **dict.fromkeys(("P", "variance", "sd", "covariance", "correlation", "best", "least"), lambda x: NUMBER),
    **dict.fromkeys(("E", "mean"), lambda x: quotient(x, NUMBER)),
    "sample": list_of,
    "mode": lambda x: list_of(join(x, x.elements) if "list" in x.kinds else x),
    "median": lambda x: union([x, x.elements, NUMBER]) if "list" in x.kinds else x,
    "quantile": lambda x: x,
    "dist": lambda x: MAP._replace(key=x, item=NUMBER),
}


class TooLong(Exception):
    """Shapes are not worth more work than this."""


class Inference:
    """An inference is one search for shapes. A known variable in `varying` may also hold the shape given there."""

    def __init__(self, varying: Shapes | None = None) -> None:
        self.varying = varying or {}
        self.steps = 0
        self.following: list[Function] = []
        self.calls: dict[tuple[Function, tuple[Shape, ...]], Shape] = {}
        self.constants: dict[Expr, Shape] = {}
        self.seen: dict[Expr, Shape] = {}  # of each expression outside the library, in all the calls followed

    def top_level(self, model: Model, names: Iterable[str]) -> dict[str, Shape]:
        """The shapes of these rolled variables."""
        env: dict[str, Shape] = {}
        for fragment in model.slice(name for name in names if name.startswith(TOP)):
            env |= self.written_by(fragment, env)
        return env

    def written_by(self, fragment: Fragment, env: Shapes) -> Shapes:
        if fragment.shapes is None:
            try:  # apart from this search, whose `seen` is not to depend on which statements were remembered
                _, after = Inference(self.varying).run(fragment.graph, {x: env.get(x, ANY) for x in fragment.reads})
            except TooLong:
                after = {}
            fragment.shapes = {name: after.get(name, ANY) for name in fragment.writes}
        return fragment.shapes

    def run(self, code: Graph, start: Shapes) -> tuple[Shape, Shapes]:
        """What it returns, and its variables then."""
        before, pending = {code.start: start}, [code.start]
        result, last = BOTTOM, dict[str, Shape]()
        while pending:
            place = heapq.heappop(pending)
            instruction, env = code.code[place], before[place]
            self.steps += len(env) // 8
            value = BOTTOM if isinstance(instruction, graph.Resume) else self.shape(instruction.value, env)
            if isinstance(instruction, graph.Return):
                result, last = join(result, value), _merged(last, env)
            elif isinstance(instruction, graph.Assign):
                chosen = value if type(instruction) is graph.Assign else value.elements
                env = {**env, instruction.name: shapes.trimmed(chosen)}
            for target in instruction.targets:
                if (grown := _merged(before.get(target, {}), env)) != before.get(target):
                    before[target] = grown
                    if target not in pending:
                        heapq.heappush(pending, target)
        return result, last

    def shape(self, expr: Expr, env: Shapes) -> Shape:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise TooLong
        if not self.steps % 1024:
            budget().tick()
        found = self.bound(expr, env) if isinstance(expr, core.Let | core.Each) else self.formed(expr, env)
        if not expr.span.source.library:
            self.seen[expr] = join(found, self.seen.get(expr, found))
        return found

    def bound(self, expr: core.Let | core.Each, env: Shapes) -> Shape:
        if isinstance(expr, core.Let):
            return self.shape(expr.body, {**env, expr.name: self.shape(expr.value, env)})
        items = self.shape(expr.items, env)
        body = self.shape(expr.body, {**env, expr.name: items.elements})
        if expr.gather == "items":
            return list_of(body, items.length if items.only("list") else None)
        return list_of(body.elements) if expr.gather == "lists" else total(list_of(body))

    def formed(self, expr: Expr, env: Shapes) -> Shape:
        if isinstance(expr, core.Query):  # an experiment of its own, with its own top-level rolls
            env = {name: env.get(name, ANY) for name in expr.free} | self.top_level(expr.model, expr.subject.free)
        parts = [self.shape(part, env) for part in expr.parts]
        match expr:
            case Const(value=value, name=str(name)) if name in self.varying:
                return join(self.varying[name], shapes.shape_of(value))
            case Const(value=value):
                return self.constants.get(expr) or self.constants.setdefault(expr, shapes.shape_of(value))
            case Var(name=name) | core.Mention(name=name):
                return env.get(name, ANY)
            case core.Op(operation=Operation(gives=gives)):
                result = gives(*parts) if callable(gives) else gives
                width = expr.name == "+" and _width_of_faces(*parts)
                return result._replace(joined=Joined(expr, width)) if width else result
            case core.If():
                return join(parts[1], parts[2])
            case core.Given() | core.Recipe() | core.Played() | core.FaceDown():
                return parts[-1]
            case core.Choose():
                return parts[0].elements
            case core.Roll():
                return _total(expr, parts[0], face_shape(expr, parts[1]))
            case core.Draw():
                several = max(parts[0].numbers or [0]) > 1
                return list_of(parts[1].elements, _count(parts[0]), FALLING)._replace(origin=DRAW * several)
            case core.LongRun(step=core.Reference(function=step)) if len(step.parameters) == 1:
                return self.reached(step, parts[1], [env.get(name, ANY) for name in step.hidden])
            case core.Deal():
                return list_of(parts[1].elements, _count(parts[0]))
            case core.Repeat():
                return list_of(parts[1], _count(parts[0]))
            case core.Pooled(members=members):
                dice, counts = zip(*[self.members(member, part, env) for member, part in zip(members, parts)])
                return list_of(union(dice), None if None in counts else sum(counts), FALLING)
            case core.Query(kind=kind) if kind in QUERIES:
                return QUERIES[kind](parts[0])
            case core.Call(function=function):
                return self.call(function, (*parts, *(env.get(name, ANY) for name in function.hidden)))
        return ANY

    def call(self, function: Function, arguments: tuple[Shape, ...]) -> Shape:
        if function in self.following or len(self.following) >= DEEPEST_CALL:
            return ANY
        if function.recursive:
            arguments = (ANY,) * len(arguments)
        if (key := (function, arguments)) not in self.calls:
            self.following.append(function)
            try:
                self.calls[key] = shapes.trimmed(self.run(function.graph, function.variables(arguments))[0])
            finally:
                self.following.pop()
        return self.calls[key]

    def reached(self, step: Function, start: Shape, hidden: list[Shape]) -> Shape:
        """The result is the shape of every state that a chain can reach from this start."""
        while (grown := shapes.trimmed(join(start, self.call(step, (start, *hidden))))) != start:
            start = grown
        return start

    def members(self, expr: Expr, shape: Shape, env: Shapes) -> tuple[Shape, int | None]:
        """The dice that an argument of `pool` adds, and how many."""
        if isinstance(expr, core.Roll):
            faces, count = face_shape(expr, self.shape(expr.faces, env)), _count(self.shape(expr.count, env))
            return join(faces, shape) if expr.compounds else faces, None if expr.suffixes else count
        if isinstance(expr, core.Mention) or (isinstance(expr, core.Call) and expr.function.is_recipe):
            return join(shape, shape.elements if "list" in shape.kinds else BOTTOM), None  # it may be a dice term
        return (shape.elements, shape.length) if shape.only("list") else (join(shape, shape.item or ANY), None)


def shape_in(code: Graph, variables: Mapping[str, Value]) -> Shape:
    """Of what it returns, when its variables start with these values."""
    try:
        return Inference().run(code, {name: shapes.shape_of(value) for name, value in variables.items()})[0]
    except TooLong:
        return ANY


def face_shape(roll: core.Roll, faces: Shape) -> Shape:
    listed = halves(faces)[0] if roll.weighted else faces._replace(kinds=faces.kinds & shapes.COLLECTIONS).elements
    if "number" in faces.kinds:
        listed = join(listed, within_range(shapes.shape_of(1), faces))
    is_listed = listed.only("list") or roll.weighted or core.is_op(roll.faces, "list")
    return listed._replace(origin=FACE) if is_listed else listed


def _width_of_faces(a: Shape, b: Shape) -> int | None:
    """The width is the length of one face, if adding these joins faces that could have been added like vectors."""
    if not all(x.only("list") and x.elements.only("number") for x in (a, b)):
        return None
    widths = {x.joined.width if x.joined else x.shortest for x in (a, b)}
    has_face = any(x.joined or (x.origin == FACE and x.length) for x in (a, b))
    return min(widths) if has_face and len(widths) == 1 and min(widths) >= 2 else None


def _total(roll: core.Roll, count: Shape, faces: Shape) -> Shape:
    """The shape of several dice takes in that of their faces, since a pool can look inside the term."""
    if count.atom == 1 and roll.only_rerolls:
        return faces
    if faces.only("text") or faces.only("list"):  # outside a pool this is an error, which says more than a slip would
        return ANY
    return join(faces, quotient(faces, NUMBER) if "map" in faces.kinds else WHOLE if faces.whole else NUMBER)


def _count(shape: Shape) -> int | None:
    return shape.atom if type(shape.atom) is int else None


def _merged(a: Shapes, b: Shapes) -> dict[str, Shape]:
    return {**a, **{name: join(a[name], shape) if name in a else shape for name, shape in b.items()}}
