"""A strategy is shortened to lines or a table that a person can play from."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from oddly.display.numbers import Style, percent
from oddly.results.conversion import from_python
from oddly.results.kinds import is_number
from oddly.values.comparisons import outcome_order
from oddly.values.notation import printable

MOST_LINES = 24
MOST_IN_A_LINE = 3  # options of a mixture
PLAYABLE = 1000  # the largest denominator that is shown in a mixture
Decisions = Sequence[Mapping[str, Any]]
Move = tuple[Sequence[Any], Sequence[Any]]  # the best options, and their chances if they are mixed
Runs = dict[tuple[Any, ...], list[list[Any]]]


def by_decision(rows: Decisions) -> list[Decisions]:
    groups = itertools.groupby(rows, lambda row: (caption(row), tuple(row["state"])))
    return [list(group) for _, group in groups]


def caption(row: Mapping[str, Any]) -> str:
    whose = "opponent's " if row.get("player") == "oppose" else ""
    return f"The {whose}decision on line {row['line']}"


def move_of(row: Mapping[str, Any]) -> Move:
    return row["options"], row.get("chances", ())


def choice(move: Move, style: Style) -> str:
    """Options that tie are joined by "or". Those of a mixture each have their chance."""
    options, chances = move
    if len(chances) < 2:
        return " or ".join(_name(option, style) for option in options)
    is_plain = all(type(x) is str and not any(map(str.isdigit, x)) for x in options)
    return ", ".join((" " if is_plain else " with chance ").join(pair) for pair in _mixture(move, style))


def _name(option: Any, style: Style) -> str:
    return printable(option) if type(option) is str and option else style.value(option)


def _mixture(move: Move, style: Style) -> list[tuple[str, str]]:
    """The result has each option beside its chance. Chances that are too long to play by are shown as percentages."""
    options, chances = move
    if is_rounded := not style.full and any(chance.denominator > PLAYABLE for chance in chances):
        style.note_rounded()
    return [(_name(x, style), percent(p) if is_rounded else style.value(p)) for x, p in zip(options, chances)]


def strategy_lines(rows: Decisions, style: Style) -> list[str]:
    lines = []
    for group in map(_only_what_matters, by_decision(rows)):
        names = list(group[0]["state"])
        along, runs = _fewest_runs(group)
        shown = list(runs.items())[: None if style.full else MOST_LINES]
        lines.append(f"{caption(group[0])}:")
        for others, stretches in shown:
            fixed = ", ".join(f"{name} {style.value(x)}" for name, x in zip([n for n in names if n != along], others))
            if any(len(chances) > MOST_IN_A_LINE for (_, chances), *_ in stretches):
                for run in stretches:
                    where = [fixed, f"{along} {_stretch(run, stretches, style)}" * (len(stretches) > 1)]
                    lines += _one_option_each(", ".join(filter(None, where)) or "always", run[0], style)
            elif len(stretches) == 1:
                lines.append(f"  {fixed or 'always'}: {choice(stretches[0][0], style)}")
            else:
                parts = (f"{_stretch(run, stretches, style)}: {choice(run[0], style)}" for run in stretches)
                lines.append(f"  {fixed}{', ' * bool(fixed)}{along} {'; '.join(parts)}")
        if len(shown) < len(runs):
            lines.append(f"  and {len(runs) - len(shown):,} more lines")
            if style.switch:
                style.note(f"{style.switch} shows every line, and --csv writes a table")
    return lines or ["No decision is ever reached."]


def _one_option_each(where: str, move: Move, style: Style) -> list[str]:
    if len(move[1]) < 2:
        return [f"  {where}: {choice(move, style)}"]
    return [f"  {where}: one of these, by their chances", *(f"    {name}: {p}" for name, p in _mixture(move, style))]


def strategy_table(group: Decisions, style: Style) -> tuple[list[str], Iterator[list[str]]]:
    """One decision gets headings, and a row for each run of states in which the best choice is the same."""
    along, runs = _fewest_runs(group := _only_what_matters(group))
    fixed, last = [name for name in group[0]["state"] if name != along], [along] if along else []
    rows = (
        [*map(style.value, others), *(_stretch(run, stretches, style) for _ in last), choice(run[0], style)]
        for others, stretches in runs.items()
        for run in stretches
    )
    return [*fixed, *last, "best choice"], rows


def _only_what_matters(group: Decisions) -> Decisions:
    """A variable is left out if the others settle the choice. Maps, which take longest to read, are the first to be
    tried, and then those with the most values.
    """
    columns = {name: [row["state"][name] for row in group] for name in group[0]["state"]}
    choices = list(map(move_of, group))
    for name in sorted(columns, key=lambda name: (not isinstance(columns[name][0], Mapping), -len(set(columns[name])))):
        others, settled = [column for other, column in columns.items() if other != name], dict[Any, Any]()
        if all(settled.setdefault(tuple(state), options) == options for options, *state in zip(choices, *others)):
            del columns[name]
    if len(columns) == len(group[0]["state"]):
        return group
    kept = {tuple(state): row for row, *state in zip(group, *columns.values())}
    in_order = sorted(kept, key=lambda state: outcome_order(from_python(state)))
    return [{**kept[state], "state": dict(zip(columns, state))} for state in in_order]


def _fewest_runs(group: Decisions) -> tuple[str | None, Runs]:
    """Neighbouring states are merged into runs along one variable: whichever leaves the least to read."""
    numeric = [name for name in group[0]["state"] if all(is_number(row["state"][name]) for row in group)]
    along = min(numeric, key=lambda name: sum(map(len, _runs(group, name).values())), default=None)
    return along, _runs(group, along)


def _runs(rows: Decisions, along: str | None) -> Runs:
    """Each setting of the other variables is mapped to its runs: some options, and where they are best."""
    runs: Runs = {}
    for row in rows:  # they come sorted by state
        state = row["state"]
        stretches = runs.setdefault(tuple([x for name, x in state.items() if name != along]), [])
        if stretches and stretches[-1][0] == move_of(row):
            stretches[-1][2] = state.get(along)
        else:
            stretches.append([move_of(row), state.get(along), state.get(along)])
    return runs


def _stretch(run: list[Any], among: list[list[Any]], style: Style) -> str:
    first, final = style.value(run[1]), style.value(run[2])
    return first if first == final else f"{first} and up" if run is among[-1] else f"{first} to {final}"
