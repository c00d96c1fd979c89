"""A run's evaluation games, and the curves of their results as it learns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, cast

import numpy as np

from ers_env import Options
from ers_env.stored import blaming, read_stamped, stamp, write_json
from ers_training.judge import stats
from ers_training.judge.evaluation import Evaluation, evaluate
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import optional_file
from ers_training.parallel.loaded_agent import Agent

VERSION = 1
JSON_FILE, CSV_FILE = "eval_curves.json", "eval_curves.csv"
USUAL_GAMES = 1000


class Point(TypedDict):
    """How the policy of one moment did against one opponent."""

    steps: int
    against: str
    games: int
    win_rate: float
    mean_return: float
    truncation_rate: float
    wins: str  # a digit for each deal: from how many seats the policy won it


class Evaluated(NamedTuple):
    """What a run's evaluation games showed of one policy."""

    evaluation: Evaluation
    wins: list[str]  # for each opponent, as in `Point`

    def points(self, steps: int) -> list[Point]:
        """A point for each opponent, for a policy that has trained for `steps`."""
        results = zip(self.evaluation["results"], self.wins, strict=True)
        rows: list[Any] = [{**result, "steps": steps, "wins": wins} for result, wins in results]
        return [cast(Point, {name: row[name] for name in Point.__annotations__}) for row in rows]


class EvaluationGames(NamedTuple):
    """The games that evaluate a run. They are those of `ers eval` with the same arguments."""

    against: Sequence[str]
    games: int
    seed: int = 0

    def play(self, agent: Agent, table: Options, reward: str, **output: Any) -> Evaluated:
        """Evaluate `agent`, with mean returns under `reward`. `output` is passed to `evaluate`."""
        options = {"games": self.games, "seed": self.seed, **output, **table.as_dict()}
        against = list(dict.fromkeys(self.against))
        evaluation = evaluate(agent, against, returns=True, deal_wins=True, **options)
        for result in evaluation["results"] if reward == "win" else ():
            lost = 1 - result["win_rate"] - result["truncation_rate"]
            result["mean_return"] = result["win_rate"] - lost / (table.num_players - 1)
        wins = ["".join(map(str, result.pop("deal_wins"))) for result in evaluation["results"]]
        return Evaluated(evaluation, wins)


def deal_win_rates(point: Point) -> np.ndarray:
    """The policy's win rate in each deal, as `stats` takes it."""
    return np.array(list(point["wins"]), int) * len(point["wins"]) / point["games"]


def read_points(folder: Path) -> list[Point]:
    """The points that a run folder holds. It may have none."""
    path = folder / JSON_FILE
    if not path.exists():
        return []
    stored = read_stamped(path, "eval-curves", VERSION)
    with blaming(path):
        for point in stored["points"]:
            for name, kind in Point.__annotations__.items():
                if type(point[name]) is not kind:
                    raise ValueError(f"a point's {name} is not of type {kind.__name__}")
            if point["games"] < 1 or not 0 <= deal_win_rates(point).max() <= 1:
                raise ValueError("a point's wins do not fit its games")
    return stored["points"]


def write_points(folder: Path, points: list[Point]) -> None:
    if not points:  # a run that was killed before its first checkpoint may have left some
        (folder / JSON_FILE).unlink(missing_ok=True)
        return
    write_json(folder / JSON_FILE, stamp("eval-curves", VERSION) | {"points": points})
    write_csv(folder / CSV_FILE, points)


def write_csv(path: Path, points: list[Point]) -> None:
    header = "steps", "opponent", "games", "win_rate", "low", "high"
    with optional_file(path), csv_file(path, (*header, "mean_return", "truncation_rate")) as write:
        for point in points:
            interval = stats.rate_interval(deal_win_rates(point))
            start = point["steps"], point["against"], point["games"], point["win_rate"]
            write([*start, *interval, point["mean_return"], point["truncation_rate"]])
