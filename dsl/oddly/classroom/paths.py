"""These rules go along the paths of a question's tree, with the same words and figures as `tree` shows."""

import itertools
import re
from collections import deque
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from oddly.classroom.counts import is_fair
from oddly.classroom.faces import word_for
from oddly.classroom.futures import Fork, Future, TreeBranch, future_of
from oddly.classroom.notation import factor, figure, one_minus, over, plus, scaled, times
from oddly.classroom.tutor import GIVEN, ClassroomQuestion, Draft, Tutor
from oddly.maths.law import Lost
from oddly.values.value import FALSE, TRUE, Value

MOST_PATHS = 8
MOST_FORKS = 100
FEW_PATHS = 4
LONGEST_TOLD = 120  # letters of paths in a sentence, beyond which they go in a table
SHORT_PATH = 3


class Turn(NamedTuple):
    fork: Fork
    branch: TreeBranch


class Path(NamedTuple):
    """A path takes `turns` through the tree. If it was not followed to its end, its outcome is `Lost.UNEXPLORED`."""

    turns: tuple[Turn, ...]
    outcome: Value

    @property
    def chance(self) -> Value:
        return prod(turn.branch.chance for turn in self.turns)

    @property
    def written(self) -> str:
        return times(*(factor(turn.branch.written) for turn in self.turns))

    @property
    def faces(self) -> str:
        """Draws that are told apart only by their turns can go by their faces alone, as in "red, red, blue"."""
        is_plain = all(
            x.words.endswith(f" is {x.label}") and not re.search(",| or | to ", x.label) for _, x in self.turns
        )
        return ", ".join(branch.label for _, branch in self.turns) * (is_plain and self.is_numbered)

    @property
    def is_numbered(self) -> bool:
        return [fork.naming.turn for fork, _ in self.turns] == list(range(len(self.turns)))

    @property
    def words(self) -> str:
        words = [branch.words for _, branch in self.turns]
        if self.is_numbered:
            words = [{"succeeds": "success", "fails": "failure"}.get(x.partition(" try ")[2], x) for x in words]
        runs = [(text, len(list(run))) for text, run in itertools.groupby(words)]
        return ", then ".join(text for x, n in runs for text in ([f"{x} ({n} times)"] if n > 2 else [x] * n))


def _paths(tutor: Tutor, question: ClassroomQuestion) -> Iterator[Path]:
    """The paths of a question's tree are yielded, shortest first."""
    root = future_of(tutor.die_by_die(question.asked))
    waiting, forks = deque[tuple[Future, tuple[Turn, ...]]]([(root, ())]), 0
    while waiting:
        future, turns = waiting.popleft()
        if not isinstance(future, Fork):
            yield Path(turns, future.outcome)
        elif not future.leads or (forks := forks + 1) > MOST_FORKS:
            yield Path(turns, Lost.UNEXPLORED)
        else:
            waiting += ((branch.then, (*turns, Turn(future, branch))) for branch in future.branches)


def short_tree(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """A class draws the tree before it tries anything else, if it has two or three stages that are draws or have names.

    Fair dice are counted instead.
    """
    paths = list(_paths(tutor, question))
    forks = {turn.fork for path in paths for turn in path.turns}
    staged = all(x.point.place is not None or (x.naming.is_own and x.naming.turn is None) for x in forks)
    are_dice = all(is_fair(fork.point) and fork.point.place is None for fork in forks)
    few = min(sum(path.outcome is side for path in paths) for side in (TRUE, FALSE)) <= FEW_PATHS
    is_short = 1 < max(len(path.turns) for path in paths) <= SHORT_PATH
    return _along(paths, question) if staged and few and is_short and not are_dice else None


def past_the_given(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    """If what is given only says which way the tree starts, the rest of the tree has the answer."""
    paths = list(_paths(tutor, question))
    kept = [path for path in paths if path.outcome is not Lost.REJECTED]
    shared = len(list(itertools.takewhile(lambda turns: len(set(turns)) == 1, zip(*(x.turns for x in kept)))))
    given = Path(kept[0].turns[:shared], None) if kept else None
    if not given or not shared or len(kept) < 2 or sum(path.chance for path in kept) != given.chance:
        return None
    draft = _along([Path(path.turns[shared:], path.outcome) for path in kept], question)
    return draft and draft._replace(rule="Tree", reason=f"start from “{given.words}”, and {draft.reason}")


def along_paths(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    return _along(list(_paths(tutor, question)), question)


def _along(paths: list[Path], question: ClassroomQuestion) -> Draft | None:
    """Paths that add up to the answer are all that there are, even if the tree goes on for ever."""
    fit, miss = ([path for path in paths if path.outcome is side] for side in (TRUE, FALSE))
    if not paths[0].turns:
        if paths[0].outcome is Lost.UNEXPLORED:  # no roll made a difference, as far as they were followed
            return None
        return Draft("Tree", f"every path ends in {word_for(paths[0].outcome)}.", figure(question.value))
    if any(path.outcome is Lost.REJECTED for path in paths):
        if len(fit + miss) > MOST_PATHS or any(path.outcome is Lost.UNEXPLORED for path in paths):
            return None
        working = over(*(plus(path.written for path in some) for some in (fit, fit + miss)))
        return Draft("Conditioning", "divide the paths of the tree that fit by all those that are possible.", working)
    if sum(path.chance for path in fit) == question.value:
        miss = _leaving(fit, paths)
    elif sum(path.chance for path in miss) == 1 - question.value:
        fit = _leaving(miss, paths)
    sides = [(fit, question.value), (miss, 1 - question.value)]
    for some, chance in reversed(sides) if 2 * len(miss) <= len(fit) else sides:
        if not 0 < len(some) <= MOST_PATHS or sum(path.chance for path in some) != chance:
            continue
        working = _added(some)
        if len(fit) == 1 and all(len(path.turns) == 1 for path in paths):
            fork, branch = fit[0].turns[0]
            if fork.point.out_of:
                return Draft(
                    "Counting", f"count how many of the {fork.point.out_of} give “{branch.words}”.", branch.written
                )
            return Draft(GIVEN, f"read off the chance for “{branch.words}”.", branch.written)
        which = {(True, False): "the path that fits", (False, False): "the one path that does not fit"}
        which |= {(True, True): "each path that fits, and add", (False, True): "each path that does not fit, and add"}
        are_alike = all(path.faces and len(path.turns) == len(some[0].turns) for path in some)
        words = [path.faces if are_alike else path.words for path in some]
        told = f": {'; or '.join(words)}"
        table = (("Path", "Chance"), *zip(words, (path.written for path in some))) * (len(told) > LONGEST_TOLD)
        reason = f"multiply along {which[some is fit, len(some) > 1]}{told * (not table)}."
        if some is fit:
            return Draft("Tree", reason, working, cases=table)
        return Draft("Complement", f"{reason} Take that from 1.", one_minus(working), cases=table)
    return None


def _added(paths: list[Path]) -> str:
    """Paths with the same chances in another order are counted, if they are more than two."""
    alike: dict[tuple[str, ...], list[Path]] = {}
    for path in paths:
        alike.setdefault(tuple(sorted(turn.branch.written for turn in path.turns)), []).append(path)
    return plus(
        text
        for group in alike.values()
        for text in ([scaled(str(len(group)), group[0].written)] if group[2:] else [path.written for path in group])
    )


def _leaving(some: list[Path], paths: list[Path]) -> list[Path]:
    """Each path that is not among `some` is cut off at the turn where it leaves them all, and like ones are merged."""
    taken = {start for path in some for start in _starts(path)}
    starts = (next((x for x in _starts(path) if x not in taken), None) for path in paths)
    return [Path(turns, None) for turns in dict.fromkeys(starts) if turns]


def _starts(path: Path) -> Iterator[tuple[Turn, ...]]:
    return (path.turns[: n + 1] for n in range(len(path.turns)))


def over_paths(tutor: Tutor, question: ClassroomQuestion) -> Draft | None:
    paths = list(_paths(tutor, question))
    kept = [path for path in paths if path.outcome is not Lost.REJECTED]
    if len(kept) > MOST_PATHS + FEW_PATHS or any(path.outcome is Lost.UNEXPLORED for path in paths):
        return None
    working = plus(scaled(figure(path.outcome), path.written) for path in kept)
    if len(kept) < len(paths):
        reason = "weigh each outcome by its path in the tree, and divide by the paths that are possible."
        return Draft("Conditioning", reason, over(working, plus(path.written for path in kept)))
    if all(len(path.turns) == 1 for path in paths):
        return Draft("Definition", "multiply each value by its chance, and add.", working)
    return Draft("Tree", "multiply each value by the chances along its path, and add.", working)
