"""How a run or a trial did, read from its folder: at its end, and along the way."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ers_agents.loading import RUN_FILE, read_run
from ers_env import InputError, Options
from ers_env.files import decode, read_bytes
from ers_env.stored import blaming, read_stamped
from ers_training.judge import evaluation
from ers_training.runs import curves
from ers_training.runs.eval_curves import deal_win_rates, read_points
from ers_training.runs.folder import EVALUATION_FILE, EVALUATIONS_FILE, GAMES_FILE
from ers_training.settings import Training, split_settings

MOST_POINTS = 50  # a longer curve is thinned to this many


class Outcome(NamedTuple):
    """How one policy did against one opponent."""

    figures: Mapping[str, Any]  # `win_rate`, and whichever others are known
    per_deal: np.ndarray | None = None  # the win rate in each deal


Curve = dict[int, Outcome]  # by steps of training. The last is the final result


class Seed(NamedTuple):
    """The results of one run."""

    tables: list[Options]
    curves: dict[tuple[int, str], Curve]  # by the table's index, and the opponent
    rewards: dict[int, float]  # in training, by steps
    observation: str


def read_settings(folder: Path) -> tuple[Training, list[Options], int]:
    """Read a run's settings, and the steps of training of its final policy, or 0 if it has none."""
    record = read_run(folder)
    with blaming(folder / RUN_FILE):
        return *split_settings(record["settings"]).parse(), int(record["policy_steps"])


def read_evaluation(trial: Path) -> dict[str, Any]:
    return read_stamped(trial / EVALUATION_FILE, "evaluation", evaluation.VERSION)


def read_seed(folder: Path) -> Seed:
    training, tables, steps = read_settings(folder)
    found: dict[tuple[int, str], Curve] = defaultdict(dict)
    for point in read_points(folder):
        found[0, point["against"]][point["steps"]] = Outcome(point, deal_win_rates(point))
    for table, (figures, per_deal) in _final_outcomes(folder, tables[0].num_players):
        curve = found[table, figures["against"]]
        if steps not in curve:
            curve[steps] = Outcome(figures, per_deal)
        elif per_deal is not None:  # the point has the mean return
            mean_return = curve[steps].figures["mean_return"]
            curve[steps] = Outcome({**figures, "mean_return": mean_return}, per_deal)
    rewards = _rewards(folder / curves.CSV_FILE)
    return Seed(tables, dict(found), rewards, training.observation)


def _final_outcomes(folder: Path, seats: int) -> Iterator[tuple[int, Outcome]]:
    if (folder / EVALUATION_FILE).exists():
        with blaming(folder, unless=(InputError,)):
            results = read_evaluation(folder)["results"]
            wins = read_wins(folder).reshape(len(results), -1, seats).mean(axis=2)
            yield from ((0, _checked(*each)) for each in zip(results, wins, strict=True))
    elif (path := folder / EVALUATIONS_FILE).exists():
        data = read_bytes(path, "evaluations file")
        with blaming(path):
            for table, stored in enumerate(json.loads(data)):
                yield from ((table, _checked(figures, None)) for figures in stored["results"])


def _checked(figures: Mapping[str, Any], per_deal: np.ndarray | None) -> Outcome:
    for name in "against", "games", "win_rate", "win_rate_ci", "truncation_rate":
        if name not in figures:
            raise KeyError(name)
    return Outcome(figures, per_deal)


def read_wins(trial: Path) -> np.ndarray:
    """Read whether a trial won each of its final games, opponent by opponent."""
    return np.array([int(row["won"]) for row in _read_csv(trial / GAMES_FILE)])


def _read_csv(path: Path) -> csv.DictReader:
    return csv.DictReader(decode(read_bytes(path, "table"), path, "save it as UTF-8").splitlines())


def _rewards(path: Path) -> dict[int, float]:
    """Read the reward in training. Each point is the mean of the updates since the last point."""
    if not path.exists():
        return {}
    rows = _read_csv(path)
    with blaming(path):
        updates = np.array([(row["steps"], row["reward"]) for row in rows if row["reward"]], float)
    parts = filter(len, np.array_split(updates, MOST_POINTS))
    return {int(part[-1, 0]): float(part[:, 1].mean()) for part in parts}
