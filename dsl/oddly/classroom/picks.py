"""This rule is for one pick from a table of counts or of chances, such as a two-way table or a Venn diagram's."""

from collections import Counter
from collections.abc import Iterable, Mapping

from oddly.classroom.counts import WIDEST_TABLE, is_fair, value_writer
from oddly.classroom.faces import Naming, column, in_order, item_of, keys_of, statement, word_for
from oddly.classroom.labels import naming_of
from oddly.classroom.notation import figure, numeral, over, plus, scaled
from oddly.classroom.replay import ChoicePoint, Ending
from oddly.classroom.tutor import GIVEN, ClassroomQuestion, Draft, Rows, Tutor
from oddly.classroom.vocabulary import vocabulary
from oddly.maths.law import Lost
from oddly.syntax.english import affirmed
from oddly.syntax.spoken import spoken
from oddly.values.value import TRUE, Truth, Value

MOST_FACES = 40


def one_roll(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    start = tutor.die_by_die(question.asked)
    if not isinstance(start, ChoicePoint) or is_fair(start) or start.alike or len(start.next) > MOST_FACES:
        return None
    outcomes = {face: then.outcome for face in in_order(start.next) if isinstance(then := start.next[face], Ending)}
    if len(outcomes) < len(start.next):
        return None
    weights = dict(start.die.weights if start.out_of else start.die.chances())
    kept = [face for face, outcome in outcomes.items() if outcome is not Lost.REJECTED]
    fit = [face for face in kept if outcomes[face] is TRUE]
    naming, is_narrowed = naming_of(start), len(kept) < len(outcomes)

    def added(faces: Iterable[Value]) -> str:
        return plus(figure(weights[face]) for face in faces)

    whole = added(kept) if is_narrowed else str(start.out_of or "")
    of_whole = f"the {spoken(numeral(sum(weights[face] for face in kept)))}"
    of_whole += f" {naming.of_some(kept, outcomes)}" if is_narrowed else " in all"
    table = _two_way(naming, weights)
    if question.kind != "P":
        written, values = value_writer(tutor, question), Counter[str]()
        for face in kept:
            values[written((face,))] += weights[face]
        working = plus(scaled(value, figure(weight)) for value, weight in values.items())
        reason = f"multiply each value by its {'count' if start.out_of else 'chance'}, and add."
        reason += f" Divide by {of_whole}." * bool(whole)
        return Draft("Definition", reason, over(working, whole) if whole else working, table=table)
    if not fit or fit == kept:
        return None
    if start.out_of:
        count = sum(weights[face] for face in fit)
        reason = f"of {of_whole}, there {'is' if count == 1 else 'are'} {count} {naming.of_some(fit, kept)}."
        return Draft("Counting", reason, over(added(fit), whole), table=table)
    if is_narrowed:
        reason = f"of {of_whole}, take the share {naming.of_some(fit, kept)}."
        return Draft("Conditioning", reason, over(added(fit), whole), table=table)
    if len(fit) == 1:
        return Draft(
            GIVEN,
            f"read off the chance {naming.of_some(fit, kept)}.",
            numeral(chance := weights[fit[0]], vocabulary().denominators.get(chance)),
        )
    return Draft("Addition", f"add the chances {naming.of_some(fit, kept)}.", added(fit), table=table)


def _two_way(naming: Naming, weights: Mapping[Value, Value]) -> Rows:
    """Faces that are pairs get a table with totals, which has the first of each pair down the side."""
    sides = {key: column(weights, key) for key in keys_of(weights)}
    if len(sides) != 2 or max(map(len, sides.values())) > WIDEST_TABLE:
        return ()

    def groups(key: Value) -> list[tuple[str, set[Value]]]:
        name = naming.item_name(key)
        labels = {x: statement(name, [x]) if name and type(x) is Truth else word_for(x) for x in sides[key]}
        own = [(label, {face for face in weights if item_of(face, key) == x}) for x, label in labels.items()]
        return [*own, ("Total", set(weights))]

    down, across = map(groups, sides)
    rows = ((label, *(numeral(sum(weights[x] for x in row & own)) for _, own in across)) for label, row in down)
    corner = " \\ ".join(affirmed(naming.item_name(key)) for key in sides)
    is_named = all(naming.item_name(key) and Truth not in map(type, sides[key]) for key in sides)
    return (corner * is_named, *(label for label, _ in across)), *rows
