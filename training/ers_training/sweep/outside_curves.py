"""Curves on the tasks as CSV: those that other code made, the references, and a report's own."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ers_env import InputError, Options
from ers_env.envs.tasks import OBSERVATION, RIVAL, TASKS, parse_task
from ers_env.files import read_text
from ers_env.parsing import number, spelling, whole
from ers_training import reports
from ers_training.judge.matches import MAX_GAMES
from ers_training.sweep.groups import Group, Source, groups_of
from ers_training.sweep.outcomes import Curve, Outcome, Seed

NEEDED = "method", "task", "seed", "steps", "win_rate"
COLUMNS = *NEEDED, "games"
REFERENCES = Path(reports.__file__).with_name("references.csv")


def read_curves(paths: Iterable[Path], source: Source = "added") -> list[Group]:
    found: dict[tuple[str, str], dict[str, Curve]] = defaultdict(lambda: defaultdict(dict))
    for path in paths:
        for line, row in _rows(path):
            try:
                task, steps, figures = _parsed(row)
                curve = found[row["method"], task][row["seed"]]
                if curve.setdefault(steps, Outcome(figures)).figures != figures:
                    raise InputError(
                        f"this method, task and seed have two rows for {steps:,} steps"
                    )
            except InputError as error:
                raise InputError(f"{path}, line {line}: {error}") from None
    groups: list[Group] = []
    for (method, task), curves in found.items():
        table = Options.parse(TASKS[task].table())
        seeds = [
            Seed(seed, [table], {(0, RIVAL): curves[seed]}, {}, OBSERVATION) for seed in curves
        ]
        groups += groups_of(method, {"method": method, "task": task}, seeds, source)
    return groups


def references_for(groups: list[Group]) -> list[Group]:
    tasks = {group.task for group in groups if is_on_task(group)}
    shipped = read_curves([REFERENCES], "reference") if tasks else []
    return [group for group in shipped if group.task in tasks]


def is_on_task(group: Group) -> bool:
    """Whether it met the task's rival at the task's table, and saw no more than the task shows."""
    return "recall_score" in group.final and group.seeds[0].observation == OBSERVATION


def rows_of(group: Group, method: str) -> Iterator[list[object]]:
    """What `read_curves` reads."""
    for seed, curve in zip(group.seeds, group.curves, strict=True):
        for steps, (figures, _) in sorted(curve.items()):
            yield [
                method,
                group.task,
                seed.number,
                steps,
                figures["win_rate"],
                figures.get("games"),
            ]


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """Each with its line's number. The header is the first line that names the needed columns."""
    lines = read_text(path, "curves file").splitlines(keepends=True)
    for start, line in enumerate(lines[:20]):
        for delimiter in ",;\t":
            names = [
                spelling(name.strip('" \n')).replace(" ", "_") for name in line.split(delimiter)
            ]
            if set(NEEDED) <= set(names):
                return _rows_under(names, path, lines[start + 1 :], start + 1, delimiter)
    raise InputError(f"{path} needs a header that names the columns {', '.join(NEEDED)}")


def _rows_under(
    names: list[str], path: Path, lines: list[str], skipped: int, delimiter: str
) -> list[tuple[int, dict[str, str]]]:
    reader, rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), []
    try:
        for cells in ([cell.strip() for cell in cells] for cells in reader):
            if any(cells[len(names) :]):
                raise csv.Error("it has more cells than the header")
            if any(cells):
                row = dict.fromkeys(COLUMNS, "") | dict(zip(names, cells, strict=False))
                row["method"] = row["method"].removeprefix("'")  # which kept it text in a sheet
                if delimiter == ";":  # where a comma marks decimals, a point marks thousands
                    row["steps"] = re.sub(r"\.(?=\d{3}(\.|$))", "", row["steps"])
                rows.append((skipped + reader.line_num, row))
    except csv.Error as error:
        raise InputError(f"{path}, line {skipped + reader.line_num}: {error}") from None
    if not rows:
        raise InputError(f"{path} has no rows under its header")
    return rows


def _parsed(row: dict[str, str]) -> tuple[str, int, dict[str, Any]]:
    if empty := [name for name in NEEDED if not row[name]]:
        raise InputError(f"{empty[0]} is empty")
    rate, scale = row["win_rate"].replace(",", "."), 100 if row["win_rate"].endswith("%") else 1
    figures: dict[str, Any] = {"win_rate": number("win_rate", rate.rstrip("% "), 0, scale) / scale}
    if row["games"]:
        figures["games"] = whole("games", row["games"], 1, MAX_GAMES)
    return parse_task(row["task"]), whole("steps", row["steps"], 0, 10**15), figures
