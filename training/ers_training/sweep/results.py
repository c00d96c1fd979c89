"""A sweep's folder: a run folder for each finished trial, and their summary."""

import csv
import json
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ers_env import InputError, Options
from ers_env.files import parse_stamped, read_text, stamp, write_whole
from ers_training.judge import evaluation, stats
from ers_training.output.folders import contents
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import optional_file
from ers_training.runs.eval_curves import read_points
from ers_training.sweep.trials import EVALUATION_FILE, GAMES_FILE, Trial

VERSION = 1
SWEEP_FILE = "sweep.json"


def prepare(folder: Path, trials: list[Trial]) -> list[Trial]:
    """Make `folder` a sweep's, and return the trials that it still lacks."""
    marker = folder / SWEEP_FILE
    if marker.exists():
        parse_stamped(read_text(marker, "sweep file"), marker, "sweep", VERSION)
    elif contents(folder):
        raise InputError(f"{folder} is not empty and holds no sweep: choose another --out")
    else:
        write_whole(marker, json.dumps(stamp("sweep", VERSION)))
    agents = {name: data for trial in trials for name, data in trial.files.items()}
    for name, data in agents.items():
        write_whole(folder / name, data)
    return [trial for trial in trials if not (folder / trial.name).exists()]


def keep(folder: Path, trial: Trial, files: dict[str, bytes]) -> None:
    """A trial's folder appears whole or not at all."""
    draft = folder / ".unfinished"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        for name, data in files.items():
            write_whole(draft / name, data)
        draft.rename(folder / trial.name)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder / trial.name)) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def summarise(folder: Path, trials: list[Trial]) -> dict[str, Any]:
    """Write the summary of the finished trials, as JSON and as CSV, and return it."""
    results, groups = [], defaultdict(list)
    for trial in (trial for trial in trials if (folder / trial.name).exists()):
        for result, per_deal in read_evaluation(folder / trial.name)[1]:
            results.append({"settings": trial.point, **result})
            groups[_group(results[-1])].append((result, per_deal))
    across_seeds = []
    for key, runs in groups.items():
        if len(runs) > 1:
            settings, against = json.loads(key)
            iqm, interval = stats.across_runs(np.array([per_deal for _, per_deal in runs]))
            summary = {"runs": len(runs), "iqm": iqm, "iqm_ci": list(interval)}
            if all("mean_return" in result for result, _ in runs):
                summary |= _returns_and_truncations([result for result, _ in runs])
            across_seeds.append({"settings": settings, "against": against, **summary})
    sweep = stamp("sweep", VERSION) | {"results": results, "across_seeds": across_seeds}
    write_whole(folder / SWEEP_FILE, json.dumps(sweep, indent=2) + "\n")
    _write_csv(folder / "results.csv", list(trials[0].point), results)
    return sweep


def read_evaluation(trial: Path) -> tuple[Options, list[tuple[Any, np.ndarray]]]:
    """A trial's table and, for each opponent, its final figures and its win rate in each deal.

    A trial that the first release ran has no `mean_return`.
    """
    path = trial / EVALUATION_FILE
    stored = parse_stamped(read_text(path, "evaluation"), path, "evaluation", evaluation.VERSION)
    returns = {point["against"]: point["mean_return"] for point in read_points(trial)}
    try:
        table, wins = Options.parse(stored["options"]), _wins(trial / GAMES_FILE)
        wins = wins.reshape(len(stored["results"]), -1, table.num_players)
        for result in stored["results"]:
            if result["against"] in returns:
                result["mean_return"] = returns[result["against"]]
    except InputError:
        raise
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{trial} is damaged: delete it, and ers sweep runs it again") from None
    return table, list(zip(stored["results"], wins.mean(axis=2), strict=True))


def _returns_and_truncations(results: list[dict[str, Any]]) -> dict[str, Any]:
    centre, margin = stats.iqm_with_margin(np.array([row["mean_return"] for row in results]))
    return {
        "mean_return": centre,
        "mean_return_ci": [centre - margin, centre + margin],
        "truncation_rate": float(np.mean([row["truncation_rate"] for row in results])),
    }


def truncated_share(sweep: dict[str, Any], across_seeds: dict[str, Any]) -> float:
    """The share of games that were truncated, of all those behind a row of `across_seeds`."""
    group = _group(across_seeds)
    rates = [row["truncation_rate"] for row in sweep["results"] if _group(row) == group]
    return float(np.mean(rates))  # each seed plays as many games


def _group(row: dict[str, Any]) -> str:
    """What the results that differ only in seed have in common, as JSON."""
    settings = {name: value for name, value in row["settings"].items() if name != "seed"}
    return json.dumps([settings, row["against"]])


def _wins(path: Path) -> np.ndarray:
    rows = csv.DictReader(read_text(path, "games file").splitlines())
    return np.array([int(row["won"]) for row in rows])


def _write_csv(path: Path, grid: list[str], results: list[dict[str, Any]]) -> None:
    figures = "games", "win_rate", "truncation_rate"
    header = ["trial", *grid, "opponent", *figures, "low", "high", "mean_return"]
    with optional_file(path), csv_file(path, header) as write:
        for row in results:
            start = row["agent"], *row["settings"].values(), row["against"]
            end = *row["win_rate_ci"], row.get("mean_return")
            write([*start, *(row[name] for name in figures), *end])
