"""A sweep's figures across seeds, read from its folder: at the end, and along the way."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ers_env import InputError
from ers_env.envs.tasks import Task, task_of
from ers_env.files import damaged, parse_stamped, read_text
from ers_training.judge import stats
from ers_training.runs import curves
from ers_training.runs.eval_curves import deal_win_rates, read_points
from ers_training.sweep.results import SWEEP_FILE, VERSION, read_evaluation

MOST_POINTS = 50  # of a curve of training's own reward, which has a row for each update


class Estimate(NamedTuple):
    """An interquartile mean, its 95% interval if it has one, and each seed's own figure."""

    value: float
    interval: stats.Interval | None
    seeds: Sequence[float]


Estimates = dict[str, Estimate]  # by the name of what is measured
Outcome = tuple[Mapping[str, Any], np.ndarray]  # an evaluation's figures, and each deal's win rate


class Group(NamedTuple):
    """Trials that differ only in seed, against one opponent."""

    settings: dict[str, Any]  # their values of the grid
    against: str
    fair_share: float
    final: Estimates
    curve: dict[int, Estimates]  # by steps; empty without `eval_every`
    training: dict[int, Estimates]  # the same for every opponent


def read_groups(folder: Path) -> list[Group]:
    path = folder / SWEEP_FILE
    sweep = parse_stamped(read_text(path, "sweep file"), path, "sweep", VERSION)
    members: dict[str, list[Path]] = defaultdict(list)
    with _blaming(path):
        for row in sweep.get("results", []):
            settings = {name: value for name, value in row["settings"].items() if name != "seed"}
            members[json.dumps(settings)].append(folder / Path(row["agent"]).name)
    if not members:
        raise InputError(f"no trial in {folder} has finished: run the same ers sweep command again")
    with _blaming(folder):
        return [
            group
            for settings, trials in members.items()
            for group in _groups(json.loads(settings), list(dict.fromkeys(trials)))
        ]


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise damaged(path, error) from None


def _groups(settings: dict[str, Any], trials: list[Path]) -> Iterator[Group]:
    finals: dict[str, list[Outcome]] = defaultdict(list)
    along: dict[str, dict[int, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        table, outcomes = read_evaluation(trial)
        for outcome in outcomes:
            finals[outcome[0]["against"]].append(outcome)
        for point in read_points(trial):
            along[point["against"]][point["steps"]].append((point, deal_win_rates(point)))
    training = _training_reward(trials)
    for against, outcomes in finals.items():
        task = task_of(table, against)
        moments = sorted(along[against].items()) if len(along[against]) > 1 else []
        curve = {steps: _estimates(each, task) for steps, each in moments}
        final = _estimates(outcomes, task)
        yield Group(settings, against, 1 / table.num_players, final, curve, training)


def _estimates(outcomes: list[Outcome], task: Task | None) -> Estimates:
    per_deal = np.array([wins for _, wins in outcomes])
    rates = per_deal.mean(axis=1).tolist()
    if len(rates) > 1:
        rate, (low, high) = stats.across_runs(per_deal)
    else:
        rate, (low, high) = rates[0], stats.rate_interval(per_deal[0])
    estimates = {"win_rate": Estimate(rate, (low, high), rates)}
    if task:
        score = task.recall_score
        estimates["recall_score"] = Estimate(
            score(rate), (score(low), score(high)), list(map(score, rates))
        )
    if all("mean_return" in figures for figures, _ in outcomes):
        estimates["mean_return"] = _across([figures["mean_return"] for figures, _ in outcomes])
    # The share of all games: an interquartile mean would hide a seed whose games never end.
    cut = [figures["truncation_rate"] for figures, _ in outcomes]
    return estimates | {"truncation_rate": Estimate(float(np.mean(cut)), None, cut)}


def _across(figures: Sequence[float]) -> Estimate:
    if len(figures) == 1:
        return Estimate(float(figures[0]), None, figures)
    centre, margin = stats.iqm_with_margin(np.array(figures))
    return Estimate(centre, (centre - margin, centre + margin), figures)


def _training_reward(trials: list[Path]) -> dict[int, Estimates]:
    """Each point is the mean of the updates since the last."""
    rewards: dict[int, list[float]] = defaultdict(list)
    for path in filter(Path.exists, (trial / curves.CSV_FILE for trial in trials)):
        with _blaming(path):
            rows = csv.DictReader(read_text(path, "curves file").splitlines())
            updates = np.array([(r["steps"], r["reward"]) for r in rows if r["reward"]], float)
        for part in np.array_split(updates, MOST_POINTS):
            if len(part):
                rewards[int(part[-1, 0])].append(float(part[:, 1].mean()))
    return {steps: {"training_reward": _across(rewards[steps])} for steps in sorted(rewards)}
