"""This analysis finds which things a program treats alike. It infers scalarsets (Ip and Dill, 1996).

Every die, list of different constants and loop whose rounds commute starts a *sort*, whose atoms are taken to be alike.
Each variable and expression gets a `Role`. An operation that is not known to commute with an exchange of atoms, in the
roles that it meets them in, tells them apart: some of them, as `xs[0]` or `day <= 31` does, or all. So whatever is
still alike at the end can be exchanged in any state without changing the law of the result. Roles are found first, by
going over the graph until they rest, and only one last time over it tells anything apart.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence

from oddly.analysis.dice import weights_of
from oddly.analysis.interpreter import TooLong, ranges_of
from oddly.analysis.ranges import ANY, NEVER, Range, has_no_ties
from oddly.analysis.symmetry.loops import CommutativeLoop, commutative_loops
from oddly.analysis.symmetry.sorts import PLAIN, Role, Sort, bag, common
from oddly.analysis.variables import writers
from oddly.base import OddlyError
from oddly.ir import core
from oddly.ir.core import Op, is_op
from oddly.ir.graph import Assign, Decide, Graph
from oddly.ir.nodes import OBSERVES, Const, Expr, Var
from oddly.values.comparisons import outcome_order
from oddly.values.operations import Operation
from oddly.values.value import UNSET, Value

MOST_ATOMS = 5000
MOST_PASSES = 20
Rule = Callable[["Roles", Op, list[Role]], Role | None]


def _can_label(values: Sequence[Value]) -> bool:
    return 1 < len(values) <= MOST_ATOMS and set(map(type, values)) <= {int, str} and len(set(values)) == len(values)


class Roles:
    def __init__(self, graph: Graph, rule_for: Callable[[Operation], Rule | None]) -> None:
        self.graph, self.ranges, self.rule_for = graph, ranges_of(graph), rule_for
        self.commutative = {rounds.counter: rounds for rounds in commutative_loops(graph)}
        self.variables: dict[str, Role] = {}
        self.expressions: dict[Expr, Role] = {}
        self.weights: dict[Expr, list[Value]] = {}  # of the atoms of each die
        self.origins: dict[Hashable, Sort] = {}
        self.compared: list[Sort] = []  # those whose atoms are told from each other, and not only from constants
        self.strict = False
        for counter, rounds in self.commutative.items():
            if rounds.values and _can_label(rounds.values):
                self.variables[counter] = Role("atom", self.sort(counter, len(rounds.values)), tuple(rounds.values))
        for _ in range(MOST_PASSES):
            if dict(self.variables) == self.go_over():
                break
        else:
            raise TooLong
        self.strict = True
        for name in graph.live[graph.start]:
            self.coerce(PLAIN, ANY, self.variables.get(name, PLAIN))
        self.go_over()

    def sort(self, origin: Hashable, size: int) -> Sort:
        return self.origins.get(origin) or self.origins.setdefault(origin, Sort(size))

    def order_of(self, name: str) -> Sort:
        """The result is a sort that stays alive for as long as nothing reads the order of this variable's bag."""
        return self.sort(("order", name), 2)

    def orders_of(self, rounds: CommutativeLoop) -> frozenset[Sort]:
        """The result has the sorts on which the order of a loop's rounds depends."""
        over = self.read(rounds.over).orders if rounds.over else frozenset()
        return over | {self.variables.get(rounds.counter, PLAIN).sort}

    def go_over(self) -> dict[str, Role]:
        control = {place: counter for counter, rounds in self.commutative.items() for place in rounds.control}
        for place, counter in control.items():  # the ends of a loop are plain numbers
            self.give_up(
                sort for name in self.graph.code[place].value.free - {counter} for sort in self.read(name).sorts()
            )
        for place in sorted(self.ranges.before.keys() - control.keys()):
            instruction, self.findings = self.graph.code[place], self.ranges.at[place]
            role, held = self.role(instruction.value), self.ranges.of(place)
            if isinstance(instruction, Decide):
                self.bind(instruction.name, self.as_bag(role).items, held.elements)
            elif isinstance(instruction, Assign):
                self.bind(instruction.name, self.stored(instruction.name, role, place), held)
            else:
                self.give_up(role.sorts())
        return self.variables

    def stored(self, name: str, role: Role, place: int) -> Role:
        """The result is the role in which a variable keeps a value, since it can hold atoms of one sort only."""
        if role.form == "plain" and self.is_hand(name, place):
            return bag(PLAIN)
        if role.form == "array" and role.items.form == "atom":
            if any(is_op(self.graph.code[other].value, "with item") for other in writers(self.graph)[name]):
                self.give_up(role.items.sorts())
                role = role._replace(item=None)
            else:
                role = role.as_bag
        for rounds in self.commutative.values():
            if name in rounds.ordered and place in rounds.loop.inside:
                if role.form in ("bag", "map"):
                    role = role._replace(orders=role.orders | self.orders_of(rounds))
                else:
                    self.give_up(self.orders_of(rounds))
        return role

    def is_hand(self, name: str, place: int) -> bool:
        """A hand is a list that is made once, where cards are dealt. As a bag, it shows whether its order is read."""
        return self.graph.deals and len(writers(self.graph)[name]) == 1 and self.ranges.of(place).only("list")

    def bind(self, name: str, role: Role, held: Range) -> None:
        if not self.strict:
            self.variables[name] = common([self.variables.get(name, PLAIN), role])
        self.coerce(role, held, self.variables[name])

    def read(self, name: str) -> Role:
        role = self.variables.get(name, PLAIN)
        return role._replace(orders=role.orders | {self.order_of(name)}) if role.form == "bag" else role

    # Telling atoms apart

    def give_up(self, sorts: Iterable[Sort]) -> Role:
        for sort in sorts if self.strict else ():
            sort.give_up()
        return PLAIN

    def tell_apart(self, role: Role, mark: Callable[[Value], Hashable]) -> None:
        if self.strict:
            role.sort.tell_apart(map(mark, role.labels))

    def single_out(self, role: Role, values: Range, length: int | None = None) -> None:
        """The atoms that a plain value may be are told apart. An index may count from the end of `length`."""
        listed = values.listed(MOST_ATOMS) if values.only("whole", "text", "nothing", "unset") else None
        if listed is None and not values.only("unset"):
            self.give_up([role.sort])
        named = {x % length if length and type(x) is int else x for x in listed or ()}
        self.tell_apart(role, lambda label: label if label in named else None)

    def coerce(self, role: Role, held: Range, wanted: Role) -> None:
        """Whichever atoms keep a value in one role from serving in the `wanted` one are told apart."""
        if not self.strict:
            return
        role = role.as_bag if role.form == "array" and wanted.form == "bag" else role
        if role.matches(wanted):
            wanted.sort.unite(role.sort)
            self.give_up(role.orders - wanted.orders)
            if role.item or wanted.item:
                self.coerce(role.items, held.items, wanted.items)
            return
        self.give_up(role.sorts())
        if wanted.form == "atom":
            self.single_out(wanted, held)
        elif wanted.form == "bag" and held.only("list", "unset"):
            self.coerce(
                PLAIN, held._replace(kinds=held.kinds - {"unset"}).items if held.longest else NEVER, wanted.items
            )
        elif wanted.form == "array" and held.known and (held.length or 0) > max(wanted.labels) and not wanted.item:
            self.tell_apart(wanted, held.value.__getitem__)
        elif wanted.form == "map" and held.known and held.only("map") and held.elements.only("whole", "text"):
            self.tell_apart(wanted, lambda label: held.value.get(label, UNSET))
        elif not held.only("unset"):
            self.give_up(wanted.sorts())

    def unify(self, *sides: tuple[Role, Range]) -> Role:
        wanted = common([role for role, _ in sides])
        self.compared += [wanted.sort] * (sum(role.form == "atom" for role, _ in sides) > 1)
        for role, held in sides:
            self.coerce(role, held, wanted)
        return wanted

    def as_bag(self, role: Role) -> Role:
        self.give_up(role.sorts() if role.form in ("atom", "pair") else ())
        return role.as_bag

    # Expressions

    def role(self, expr: Expr) -> Role:
        self.expressions[expr] = role = (
            self.formed(expr) if self.findings.of(expr).kinds or expr in self.findings.risky else PLAIN
        )
        return role

    def formed(self, expr: Expr) -> Role:
        of = self.findings.of
        match expr:
            case Var(name=name):
                return self.read(name)
            case Const(value=tuple(values)) if _can_label(values):
                labels, sort = tuple(sorted(values, key=outcome_order)), self.sort(expr, len(values))
                positions = {value: position for position, value in enumerate(values)}
                return Role("array", sort, tuple(map(positions.get, labels)), Role("atom", sort, labels))
            case core.If(condition=condition, then=then, otherwise=otherwise):
                self.give_up(self.role(condition).sorts())
                return self.unify((self.role(then), of(then)), (self.role(otherwise), of(otherwise)))
            case core.Let(name=name, value=value, body=body):
                self.bind(name, self.role(value), of(value))
                return self.role(body)
            case core.Each():
                return self.each(expr)
            case Op(operands=operands):
                roles = [self.role(operand) for operand in operands]
                rule = self.rule_for(expr.operation)
                result = self.of_one_atom(expr, roles) or (rule and rule(self, expr, roles))
                return result or self.give_up(sort for role in roles for sort in role.sorts())
            case core.Roll(count=Const(value=1), suffixes=()) | core.Pooled(members=(core.Roll(suffixes=()),)):
                return self.dice(expr)
            case core.Repeat(count=count, body=body):
                self.give_up(self.role(count).sorts())
                if (length := of(expr).length) and 1 < length <= MOST_ATOMS:
                    return Role("array", self.sort(expr, length), tuple(range(length)), self.item_of(body))
                return bag(self.role(body))
            case core.Draw(count=count, deck=deck) if of(deck).only("list") and has_no_ties(of(deck).items):
                self.give_up(self.role(count).sorts())
                card = self.as_bag(self.role(deck)).items
                return bag(card, card.sorts())
            case core.Call(function=function):
                self.give_up(sort for name in function.hidden for sort in self.read(name).sorts())
                return self.give_up([sort for part in expr.parts for sort in self.role(part).sorts()])
        return self.give_up(sort for name in expr.free for sort in self.read(name).sorts())

    def item_of(self, body: Expr) -> Role | None:
        return None if (role := self.role(body)).form == "plain" else role

    def dice(self, expr: Expr) -> Role:
        roll = expr if isinstance(expr, core.Roll) else expr.parts[0]
        assert isinstance(roll, core.Roll)
        self.give_up(self.role(roll.count).sorts())
        weights = weights_of(roll, roll.faces.value) if isinstance(roll.faces, Const) else None
        if weights and _can_label(labels := tuple(sorted(weights, key=outcome_order))):
            face = Role("atom", self.sort(roll, len(labels)), labels)
            self.weights[roll] = [weights[label] for label in labels]
            self.tell_apart(face, weights.get)
        elif roll is expr and not roll.weighted and self.findings.of(roll.faces).only("list"):
            face = self.as_bag(self.role(roll.faces)).items
        else:
            return self.give_up(self.role(roll.faces).sorts())
        self.expressions[roll] = face
        return face if roll is expr else bag(face, [face.sort])

    def each(self, expr: core.Each) -> Role:
        items, held = self.role(expr.items), self.findings.of(expr.body)
        over = self.as_bag(items)
        self.bind(expr.name, over.items, self.findings.of(expr.items).elements)
        body = self.item_of(expr.body)
        if expr.body.effects & OBSERVES:
            self.give_up(over.orders)
        if expr.gather == "items":
            return items._replace(item=body) if items.form == "array" else bag(body or PLAIN, over.orders)
        if expr.gather == "lists":
            inner = self.as_bag(body or PLAIN)
            return bag(inner.items, over.orders | inner.orders)
        # A search stops at the first item that decides, and so may or may not come to one that fails.
        if not (held.numeric if expr.gather == "sum" else held.only("truth") and self.findings.is_safe(expr.body)):
            self.give_up(over.orders)
        return self.give_up((body or PLAIN).sorts())

    def of_one_atom(self, expr: Op, roles: list[Role]) -> Role | None:
        """An operation on an atom and constants gives it another label, or tells apart those that it differs on."""
        open_places = [place for place, operand in enumerate(expr.operands) if not isinstance(operand, Const)]
        if len(open_places) != 1 or roles[open_places[0]].form != "atom" or is_op(expr, "list", "with item"):
            return None
        operand, role = expr.operands[open_places[0]], roles[open_places[0]]

        def result(label: Value) -> Value:
            try:
                return expr.operation.run(*[x.value if isinstance(x, Const) else label for x in expr.operands])
            except OddlyError:
                return UNSET

        results, held = tuple(map(result, role.labels)), self.findings.of(operand)
        nothing_else = set(held.listed(MOST_ATOMS) or [None]) <= set(role.labels)
        if _can_label(results) and (nothing_else or (expr.operation.signs and held.only("whole"))):
            self.weights |= {expr: self.weights[operand]} if operand in self.weights else {}
            return role._replace(labels=results)
        self.tell_apart(role, dict(zip(role.labels, results)).get)
        return PLAIN
