"""The faces that a branch or a count stands for are put into words, with no code in them."""

import itertools
import math
import re
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

from oddly.classroom.vocabulary import vocabulary
from oddly.syntax.english import affirmed, denied, described_as, joined, ordinal
from oddly.values.notation import printable
from oddly.values.value import FALSE, TRUE, Map, Value

LONG_LABEL = 32
MOST_NAMED = 6
MOST_RECORDS = 3  # that are told one by one


class Naming(NamedTuple):
    """A roll has a `name`, and its `turn` from 0 if it is one of several. The person may have names for its `items`.

    The words may be about what each face is `shown` as, and not about the face itself. The name `is_own` if it is that
    of a variable, or of a function that takes nothing.
    """

    name: str
    turn: int | None = None
    items: Map = Map()
    shown: Map = Map()
    is_own: bool = False

    @property
    def heading(self) -> str:
        name = affirmed(self.name.removesuffix("()")) if self.is_own else self.name
        return name if self.turn is None else f"{ordinal(self.turn + 1)} {name}"

    def told(self, groups: Sequence[Sequence[Value]]) -> list[tuple[str, str]]:
        """Each group of faces gets a label, such as "1 to 3", and whole words, such as "score is 1 to 3"."""
        groups = [list(dict.fromkeys(self.shown.get(face, face) for face in group)) for group in groups]
        among = [face for group in groups for face in group]
        return [(label, self.words(group, among, label)) for group, label in zip(groups, described(groups))]

    def of_some(self, faces: Sequence[Value], among: Collection[Value]) -> str:
        """The words pick out some faces from others, as "where colour is red" and "with “late”" do."""
        label, words = self.told([faces, [face for face in among if face not in faces]])[0]
        if label == "anything else":
            words = self.words(faces, among, label := listed(faces, among))
        words = label if type(faces[0]) is tuple and words.startswith(f"{self.heading} is ") else words
        return f"where {words}" if " is " in words else f"with “{words}”"

    def words(self, faces: Sequence[Value], among: Collection[Value], label: str) -> str:
        if list(faces) in ([TRUE], [FALSE]):
            if self.is_own:
                said = statement(self.name.removesuffix("()"), faces, among)
                return said if self.turn is None else f"{said} the {ordinal(self.turn + 1)} time"
            if self.turn is None:
                return "success" if TRUE in faces else "failure"
            return f"{ordinal(self.turn + 1)} try {'succeeds' if TRUE in faces else 'fails'}"
        if (keys := keys_of(among)) and all(map(self.item_name, keys)):
            parts = [faces] if _pattern(faces, among) else [[face] for face in faces]
            if len(parts) <= MOST_RECORDS and len(among) > 1:
                return ", or ".join(self.record(part, among) for part in parts)
        return described_as(self.heading, label.removeprefix("not "), holds=not label.startswith("not "))

    def item_name(self, key: Value) -> str:
        return key if type(key) is str else str(self.items.get(key, ""))

    def record(self, faces: Sequence[Value], among: Collection[Value]) -> str:
        pattern = _pattern(faces, among) or {}
        return " and ".join(statement(self.item_name(key), own, column(among, key)) for key, own in pattern.items())


def statement(name: str, values: Sequence[Value], among: Collection[Value] = ()) -> str:
    """The words say that a name has one of these values, as "no rain" and "score is 1 to 3" do."""
    if list(values) in ([TRUE], [FALSE]):
        return affirmed(name) if TRUE in values else denied(name)
    return f"{affirmed(name)} is {listed(values, among)}"


def described(groups: Sequence[Sequence[Value]]) -> list[str]:
    """Each group of a die's faces gets a label. The largest may be told by what it is not."""
    faces = [face for group in groups for face in group]
    labels = [listed(group, faces) for group in groups]
    largest = max(range(len(groups)), key=lambda n: len(groups[n]), default=0)
    if len(groups) > 1 and len(groups[largest]) > 1:
        other, own = labels[largest - 1], labels[largest]
        if len(groups) == 2 and " or " not in other and (len(groups[largest - 1]) == 1 or " or " in own):
            labels[largest] = f"not {other}" if " to " not in other or len(own) > LONG_LABEL else own
        elif len(own) > LONG_LABEL and sum(label.endswith(" more") for label in labels) == own.endswith(" more"):
            labels[largest] = "anything else"
    return labels


def listed(faces: Sequence[Value], among: Collection[Value], most: int = MOST_NAMED) -> str:
    """Faces are listed in words, as in "1, 2 or 5 to 8"."""
    if all(type(face) is int for face in faces):
        runs = [[x for _, x in run] for _, run in itertools.groupby(enumerate(sorted(faces)), lambda p: p[1] - p[0])]
        groups = [group for run in runs for group in ([run] if run[2:] else [[face] for face in run])]
        words = [f"{group[0]} to {group[-1]}" if group[1:] else str(group[0]) for group in groups]
        if len(words) > max(most // 2, MOST_NAMED) and len({b - a for a, b in itertools.pairwise(sorted(faces))}) == 1:
            return ", ".join([*words[:3], "…", words[-1]])
    elif len(faces) > 1 and (pattern := _pattern(faces, among)):
        every = [column(among, key) for key in keys_of(among)]
        is_clear = len({x for items in every for x in items}) == sum(map(len, every))  # no value is in two places
        places = {key: f" {ordinal(key + 1)}" if type(key) is int else f" as {key}" for key in pattern}
        return " and ".join(listed(own, ()) + places[key] * (not is_clear) for key, own in pattern.items())
    else:
        groups, words = [[face] for face in faces], list(map(word_for, faces))
    if len(words) > most:
        words[MOST_NAMED - 1 :] = [f"one of {sum(map(len, groups[MOST_NAMED - 1 :]))} more"]
    return joined(words)


def word_for(face: Value) -> str:
    """Text loses its quotes, unless it could be taken for a number. A list of such words loses its square brackets."""
    if type(face) is tuple and len(face) <= MOST_NAMED and (not face or str in map(type, face)):
        return f"({', '.join(map(word_for, face)) or 'nothing'})"
    is_word = type(face) is str and len(face) <= LONG_LABEL and re.fullmatch(r"(?![-\d./]+$)\S(.*\S)?", face)
    return printable(affirmed(face) if face.isidentifier() else face) if is_word else vocabulary().spelt(face)


def keys_of(faces: Collection[Value]) -> list[Value]:
    """If the faces are records, which are lists of one length or maps with the same keys, these are their keys."""
    shapes = {tuple(range(len(x))) if type(x) is tuple else tuple(x) if type(x) is Map else () for x in faces}
    return list(shapes.pop()) if len(shapes) == 1 else []


def item_of(record: Value, key: Value) -> Value:
    return record.get(key) if type(record) is Map else record[key]


def column(records: Collection[Value], key: Value) -> list[Value]:
    """These are the values that records have under a key."""
    return in_order(list(dict.fromkeys(item_of(record, key) for record in records)))


def in_order(faces: Collection[Value]) -> list[Value]:
    """Numbers are sorted, and any other faces stay in the order in which the person listed them."""
    return sorted(faces) if all(type(face) in (int, Fraction) for face in faces) else list(faces)


def _pattern(faces: Sequence[Value], among: Collection[Value]) -> dict[Value, list[Value]] | None:
    """If the `faces` are all the records that have certain values, the result has those under each key that matters."""
    own = {key: column(faces, key) for key in keys_of(among)}
    is_product = math.prod(map(len, own.values())) == len(faces)
    if not is_product and sum(all(item_of(x, key) in own[key] for key in own) for x in among) > len(faces):
        return None
    return {key: values for key, values in own.items() if len(values) < len(column(among, key))}
