"""A strategy is shortened to lines or a table that a person can play from."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from oddly.display.numbers import Style
from oddly.results.conversion import from_python
from oddly.results.kinds import is_number
from oddly.values.comparisons import outcome_order
from oddly.values.notation import printable

MOST_LINES = 24
Decisions = Sequence[Mapping[str, Any]]
Runs = dict[tuple[Any, ...], list[list[Any]]]


def by_decision(rows: Decisions) -> list[Decisions]:
    return [list(group) for _, group in itertools.groupby(rows, lambda row: (row["line"], tuple(row["state"])))]


def choice(options: Sequence[Any], style: Style) -> str:
    return " or ".join(printable(x) if type(x) is str and x else style.value(x) for x in options)


def strategy_lines(rows: Decisions, style: Style) -> list[str]:
    lines = []
    for group in map(_only_what_matters, by_decision(rows)):
        names = list(group[0]["state"])
        along, runs = _fewest_runs(group)
        shown = list(runs.items())[: None if style.full else MOST_LINES]
        lines.append(f"The decision on line {group[0]['line']}:")
        for others, stretches in shown:
            fixed = ", ".join(f"{name} {style.value(x)}" for name, x in zip([n for n in names if n != along], others))
            if len(stretches) == 1:
                lines.append(f"  {fixed or 'always'}: {choice(stretches[0][0], style)}")
            else:
                parts = (f"{_stretch(run, stretches, style)}: {choice(run[0], style)}" for run in stretches)
                lines.append(f"  {fixed}{', ' * bool(fixed)}{along} {'; '.join(parts)}")
        if len(shown) < len(runs):
            lines.append(f"  and {len(runs) - len(shown):,} more lines")
            if style.switch:
                style.note(f"{style.switch} shows every line, and --csv writes a table")
    return lines or ["No decision is ever reached."]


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
    """A variable is left out if the others settle the choice. Those with the most values are the first to be tried."""
    columns = {name: [row["state"][name] for row in group] for name in group[0]["state"]}
    choices = [row["options"] for row in group]
    for name in sorted(columns, key=lambda name: -len(set(columns[name]))):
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
        if stretches and stretches[-1][0] == row["options"]:
            stretches[-1][2] = state.get(along)
        else:
            stretches.append([row["options"], state.get(along), state.get(along)])
    return runs


def _stretch(run: list[Any], among: list[list[Any]], style: Style) -> str:
    first, final = style.value(run[1]), style.value(run[2])
    return first if first == final else f"{first} and up" if run is among[-1] else f"{first} to {final}"
