"""A sweep's folder: a run folder for each finished trial, and their summary."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ers_env import InputError
from ers_env.files import move, write_whole
from ers_env.stored import blaming, read_stamped, stamp, write_json
from ers_training.migrations.sweeps import VERSION, migrate
from ers_training.output.folders import contents
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import optional_file
from ers_training.runs.eval_curves import EvaluationGames
from ers_training.runs.folder import EVALUATION_FILE
from ers_training.sweep.groups import Group, groups_of
from ers_training.sweep.outcomes import Seed, read_evaluation, read_seed, read_settings
from ers_training.sweep.trials import Trial, name_for

SWEEP_FILE, UNFINISHED = "sweep.json", "unfinished"
Plan = dict[str, dict[str, Any]]  # each trial's values of the grid, by the name of its folder


def read_plan(folder: Path) -> Plan:
    path = folder / SWEEP_FILE
    stored = read_stamped(path, "sweep", VERSION)
    with blaming(path):
        return {Path(name).name: dict(point) for name, point in migrate(stored)["trials"].items()}


def prepare(folder: Path, trials: list[Trial]) -> list[Trial]:
    """Set `folder` up for these trials. A trial that it already holds keeps its stored name."""
    if (folder / SWEEP_FILE).exists():
        read_plan(folder)
    elif contents(folder):
        raise InputError(f"{folder} is not empty and holds no sweep: choose another --out")
    stored = {_name_today(path): path.name for path in reversed(finished_trials(folder))}
    for trial in (trial for trial in trials if trial.name not in stored):
        if (folder / trial.name).exists():
            raise InputError(f"{folder / trial.name} has other settings now: move it elsewhere")
        if (folder / UNFINISHED / trial.name / EVALUATION_FILE).exists():
            keep(folder, trial)
    trials = [trial._replace(name=stored.get(trial.name, trial.name)) for trial in trials]
    summarise(folder, trials)
    write_files(folder, {name: data for trial in trials for name, data in trial.files.items()})
    return trials


def finished_trials(folder: Path) -> list[Path]:
    return sorted(folder.glob("trial-" + "[0-9a-f]" * 10 + "/"))


def _name_today(trial: Path) -> str:
    """Name a stored trial from its settings, as a setting added later changes every name."""
    with _advising(trial), blaming(trial, unless=(InputError,)):
        (training, tables, _), stored = read_settings(trial), read_evaluation(trial)
        rivals, games = [row["against"] for row in stored["results"]], stored["results"][0]["games"]
        return name_for(training, tables, EvaluationGames(rivals, games, stored["seed"]))


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        write_whole(folder / name, data)


def keep(folder: Path, trial: Trial, files: Mapping[str, bytes] | None = None) -> None:
    """Move a trial from the unfinished ones to its place. `files` are given if it ran elsewhere."""
    draft = folder / UNFINISHED / trial.name
    if files:
        shutil.rmtree(draft, ignore_errors=True)
        write_files(draft, dict(sorted(files.items(), key=lambda file: file[0] == EVALUATION_FILE)))
    move(draft, folder / trial.name)


def tidy(folder: Path) -> None:
    with suppress(OSError):
        (folder / UNFINISHED).rmdir()


def read_finished(folder: Path, plan: Plan) -> dict[str, Seed]:
    seeds = {}
    for name in (name for name in plan if (folder / name).exists()):
        with _advising(folder / name):
            seeds[name] = read_seed(folder / name)
    return seeds


@contextmanager
def _advising(trial: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{error}. Move {trial} elsewhere, and ers sweep runs it again") from None


def by_setting(plan: Plan) -> list[tuple[dict[str, Any], list[str]]]:
    """Group the trials that differ only in seed, with the values that they have in common."""
    names: dict[str, list[str]] = defaultdict(list)
    for name, point in plan.items():
        names[json.dumps({key: point[key] for key in point if key != "seed"})].append(name)
    return [(json.loads(key), alike) for key, alike in names.items()]


def summarise(folder: Path, trials: list[Trial]) -> tuple[list[dict[str, Any]], list[Group]]:
    """Write the list of trials, and the results of the finished ones. Return the results, and the
    groups that have several seeds."""
    plan = {trial.name: trial.point for trial in trials}
    seeds = read_finished(folder, plan)
    results = [
        {"settings": plan[name], **curve[max(curve)].figures}
        for name, seed in seeds.items()
        for curve in seed.curves.values()
    ]
    groups = [
        group
        for settings, names in by_setting(plan)
        for group in groups_of("", settings, [seeds[name] for name in names if name in seeds])
        if len(group.seeds) > 1
    ]
    summary = {"trials": plan, "results": results, "across_seeds": list(map(_stored, groups))}
    write_json(folder / SWEEP_FILE, stamp("sweep", VERSION) | summary)
    _write_csv(folder / "results.csv", list(trials[0].point), results)
    return results, groups


def _stored(group: Group) -> dict[str, Any]:
    row: dict[str, Any] = {"settings": group.settings, "against": group.against}
    row |= {"runs": len(group.seeds), **group.final["win_rate"].stored()}
    if returns := group.final.get("mean_return"):
        row |= {"mean_return": returns.value, "mean_return_ci": returns.interval}
    return row | {"truncation_rate": group.final["truncation_rate"].value}


def _write_csv(path: Path, grid: list[str], results: list[dict[str, Any]]) -> None:
    figures = "games", "win_rate", "truncation_rate"
    header = ["trial", *grid, "opponent", *figures, "low", "high", "mean_return"]
    with optional_file(path), csv_file(path, header) as write:
        for row in results:
            start = row["agent"], *row["settings"].values(), row["against"]
            end = *row["win_rate_ci"], row.get("mean_return")
            write([*start, *(row[name] for name in figures), *end])
