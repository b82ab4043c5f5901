"""A class becomes a function that makes its objects, a function for each method, and a variable for each constant.

An object is a map of its fields. But one that cannot change is a *record*, which is a list of them: so is a named
tuple, an object of a frozen data class, and a member of an `Enum`, whose fields are its name and its value.
"""

import ast
from collections.abc import Callable, Iterator

from oddly.base import OddlyError
from oddly.python.nodes import Instance, Record, Unsupported, assignment, placed, refusal, snippet, span_of, within

PLAIN_CLASS = "Oddly reads a class with no base class, a `dataclass`, a named tuple and an `Enum`."
FOR_SHOW = ("__repr__", "__str__", "__format__")
RELATIONS = {ast.Lt: "__lt__", ast.LtE: "__le__", ast.Gt: "__gt__", ast.GtE: "__ge__", ast.Eq: "__eq__"}
OF_COLLECTION = ("__len__", "__getitem__", "__iter__", "__contains__", "__bool__")
SPECIAL = (*RELATIONS.values(), "__ne__", "__hash__", *OF_COLLECTION)
OBJECT, DATA, FROZEN, NAMED_TUPLE, ENUM = "object", "dataclass", "frozen", "NamedTuple", "Enum"
FORMS = {"": OBJECT, "object": OBJECT, "NamedTuple": NAMED_TUPLE, "Enum": ENUM, "dataclass": DATA, "dataclass()": DATA}
FORMS |= {f"dataclass({x})": FROZEN for x in ("frozen=True", "frozen=True, order=True", "order=True, frozen=True")}


class Classes:
    """This notes the `forms` of a script's classes, their `methods`, and the `fields` of those that make records."""

    def __init__(self, module: ast.Module, unused: Callable[[str], str]) -> None:
        stores = (x for x in ast.walk(module) if isinstance(x, ast.Attribute) and not isinstance(x.ctx, ast.Load))
        self.altered, self.unused = {ast.unparse(field.value): field for field in stores}, unused
        self.constants: dict[tuple[str, str], str] = {}  # the variable that stands for each
        self.methods: dict[tuple[str, str], ast.FunctionDef] = {}
        self.forms: dict[str, str] = {}
        self.fields: dict[str, list[str]] = {}

    def plain(self, statement: ast.stmt) -> list[ast.stmt]:
        """The result is what stands for a statement of the top level."""
        if not isinstance(node := _as_class(statement), ast.ClassDef):
            return [statement]
        try:
            return [placed(x, span_of(node)) for x in self._members(node)]
        except OddlyError as error:
            self.constants = {key: name for key, name in self.constants.items() if key[0] != node.name}
            self.methods = {key: method for key, method in self.methods.items() if key[0] != node.name}
            return [assignment(node.name, Unsupported(error), span_of(node))]

    def _members(self, node: ast.ClassDef) -> Iterator[ast.stmt]:
        marks = (ast.unparse(x).split(".")[-1] for x in (*node.bases, *node.keywords, *node.decorator_list))
        if not (form := FORMS.get(" ".join(marks))):
            raise refusal(node, "{} is not a simple class.", PLAIN_CLASS)
        if field := self.altered.get(node.name):
            message = "{} belongs to the class, so it is carried from one trial to the next."
            raise refusal(field, message, "Keep it in each object.")
        self.forms[node.name], allowed = form, (*FOR_SHOW, *SPECIAL * (form == OBJECT))
        maker, fields, constants = snippet("def new(self): pass"), dict[str, ast.expr](), dict[str, ast.expr]()
        for member in node.body:
            match member:
                case ast.AnnAssign(target=ast.Name(id=name), value=default) if form not in (OBJECT, ENUM):
                    fields[name] = _as_parameter(maker, name, default)
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ) if not any(getattr(x, "id", "") in constants for x in ast.walk(value)):
                    constants[name] = value
                case ast.FunctionDef(name="__init__", args=ast.arguments(args=[_, *_])) if form == OBJECT:
                    maker = member
                case ast.FunctionDef(name=name) if not name.endswith("__") or name in allowed:
                    self.methods[node.name, name], member.name = member, self.unused(f"{node.name}_{name}")
                    yield member
                case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
                    pass
                case _:
                    raise refusal(member, "{} cannot be translated in a class.", "Write a plain method or constant.")
        names: dict[str, ast.expr] = {}
        for name, value in (_enumerated(node, constants) if form == ENUM else constants).items():
            self.constants[node.name, name] = variable = self.unused(f"{node.name}_{name}")
            names[name] = snippet(variable)
            yield assignment(variable, value, span_of(constants[name]))
        if form == ENUM:
            self.fields[node.name] = ["name", "value"]
            yield assignment(node.name, ast.List([*names.values()], ast.Load()), span_of(node))
            return
        own, maker.name = maker.args.args.pop(0).arg, node.name
        if form in (FROZEN, NAMED_TUPLE):
            self.fields[node.name], maker.body = list(fields), [ast.Return(Record(node.name, [*fields.values()]))]
        else:
            _make_constructor(maker, own, names | fields)
        yield maker


def _as_class(statement: ast.stmt) -> ast.stmt:
    """`Card = namedtuple("Card", "rank suit")` is written as a class."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(func=maker, args=[_, given], keywords=[])):
            words = (x.value if isinstance(x, ast.Constant) else None for x in getattr(given, "elts", [given]))
            fields = [field for word in words for field in (word if isinstance(word, str) else "?").split()]
            fields = " ".join(fields).replace(",", " ").split()
            if ast.unparse(maker).split(".")[-1] == "namedtuple" and fields and all(map(str.isidentifier, fields)):
                node: ast.ClassDef = snippet(f"class {name}(NamedTuple): pass")
                node.body = [ast.AnnAssign(ast.Name(x, ast.Store()), snippet("object"), None, 1) for x in fields]
                return placed(node, span_of(statement))
    return statement


def _as_parameter(maker: ast.FunctionDef, name: str, default: ast.expr | None) -> ast.expr:
    """A field becomes a parameter of the constructor, and the result is the value that it starts with."""
    value: ast.expr = ast.Name(name, ast.Load())
    match default:
        case ast.Call(args=[], keywords=[ast.keyword(arg="default_factory", value=factory)]):
            default, value = ast.Constant(None), snippet(f"F() if {name} is None else {name}", F=factory)
    maker.args.args.append(ast.arg(name))
    maker.args.defaults += [default] if default else []
    return value


def _make_constructor(maker: ast.FunctionDef, own: str, fields: dict[str, ast.expr]) -> None:
    """An `__init__`, whose name for the object is `own`, is made to begin with these fields, and to return that."""
    is_filled = any(isinstance(x, ast.Attribute) and isinstance(x.ctx, ast.Store) for x in within(*maker.body))
    fields = fields if fields or is_filled else {"class": ast.Constant(maker.name)}  # an empty map would be false
    for leaving in (x for x in within(*maker.body) if isinstance(x, ast.Return)):
        leaving.value = snippet(own)
    start = ast.Assign([ast.Name(own, ast.Store())], Instance(maker.name, fields))
    maker.body = [start, *maker.body, snippet(f"return {own}")]


def _enumerated(node: ast.ClassDef, values: dict[str, ast.expr]) -> dict[str, ast.expr]:
    if all(ast.unparse(x).split(".")[-1] == "auto()" for x in values.values()):
        values = {name: ast.Constant(place) for place, name in enumerate(values, 1)}
    try:
        is_plain = len(set(map(ast.literal_eval, values.values()))) == len(values)
    except (ValueError, TypeError):
        is_plain = False
    if not is_plain or any(name.startswith("_") for name in values):
        raise refusal(node, "The members of {} must have different values, which are written out.", "Use `auto()`.")
    return {name: Record(node.name, [ast.Constant(name), value]) for name, value in values.items()}
