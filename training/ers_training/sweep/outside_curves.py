"""Reads curves on the tasks from tables: those that other code made, and the references."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ers_env import InputError, Options
from ers_env.envs.tasks import OBSERVATION, RIVAL, TASKS, parse_task
from ers_env.parsing import number, spelling, whole
from ers_training import reports
from ers_training.judge.matches import MAX_GAMES
from ers_training.reaction_times.sheets import is_missing, parse_sheet, read_table
from ers_training.sweep.groups import Group, Source, groups_of
from ers_training.sweep.outcomes import Curve, Outcome, Seed

NEEDED = "method", "task", "seed", "steps", "win_rate"
REFERENCES = Path(reports.__file__).with_name("references.csv")


def read_curves(
    paths: Iterable[Path], source: Source = "added", encoding: str | None = None
) -> list[Group]:
    found: dict[tuple[str, str], dict[str, Curve]] = defaultdict(lambda: defaultdict(dict))
    for path in paths:
        for line, row in _rows(path, encoding):
            try:
                task, steps, figures = _parsed(row)
                method = " ".join(row["method"].split())
                curve = found[method, task][row["seed"]]
                if curve.setdefault(steps, Outcome(figures)).figures != figures:
                    raise InputError(
                        f"this method, task and seed have two rows for {steps:,} steps"
                    )
            except InputError as error:
                raise InputError(f"{path}, line {line}: {error}") from None
    groups: list[Group] = []
    for (method, task), curves in found.items():
        table = Options.parse(TASKS[task].table())
        seeds = [Seed([table], {(0, RIVAL): curve}, {}, OBSERVATION) for curve in curves.values()]
        groups += groups_of(method, {"method": method, "task": task}, seeds, source)
    return groups


def references_for(groups: list[Group]) -> list[Group]:
    """Read the reference curves for each task that one of `groups` played unchanged."""
    scored = (group for group in groups if "recall_score" in group.final)
    tasks = {group.task for group in scored if group.seeds[0].observation == OBSERVATION}
    shipped = read_curves([REFERENCES], "reference") if tasks else []
    return [group for group in shipped if group.task in tasks]


def _rows(path: Path, encoding: str | None) -> list[tuple[int, dict[str, str]]]:
    """Read the rows that have a win rate, each with its line's number."""
    if not re.search(r"(?is)win.?rate.*\d", text := read_table(path, encoding)):
        raise InputError(f"{path} needs rows under a header of {', '.join(NEEDED)}")
    header, rows = parse_sheet(text, path, re.compile(r"(?i)win.?rate"))
    names = [spelling(name).replace(" ", "_") for name in header]
    for name in NEEDED:
        if names.count(name) != 1:
            raise InputError(
                f"{path} needs one column {name}; it has {', '.join(header) or 'no header'}"
            )
    # A seed that stopped early has no win rate in its later rows.
    rated = [row for row in rows if not is_missing(row.cell(names.index("win_rate")))]
    if not (rated := [row for row in rated if row.cells != header]):
        raise InputError(f"in {path}, win_rate is empty in every row")
    return [(line, defaultdict(str, zip(names, cells, strict=False))) for line, cells in rated]


def _parsed(row: dict[str, str]) -> tuple[str, int, dict[str, Any]]:
    if empty := [name for name in NEEDED if not row[name]]:
        raise InputError(f"{empty[0]} is empty")
    rate, scale = row["win_rate"], 100 if row["win_rate"].endswith("%") else 1
    # Where a comma marks decimals, a point marks thousands.
    thousands = re.compile(r"[\s'’]" if "." in rate else r"[\s'’]|\.(?=\d{3}(\.|$))")
    figures = {"win_rate": number("win_rate", rate.replace(",", ".").rstrip("%"), 0, scale) / scale}
    if row["games"]:
        figures["games"] = whole("games", thousands.sub("", row["games"]), 1, MAX_GAMES)
    steps = whole("steps", thousands.sub("", row["steps"]), 0, 10**15)
    return parse_task(row["task"]), steps, figures
