"""The same evaluation games, played again and again as a run learns, and the file of results."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ers_agents import load_agent
from ers_env import Options, Policy
from ers_env.policy import name_of
from ers_env.stored import blaming, read_stamped, stamp, write_json
from ers_training.judge import stats
from ers_training.judge.matches import Fixture, play
from ers_training.judge.tallies import return_for
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import optional_file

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


class EvaluationGames(NamedTuple):
    """Which games to play. They are those of `ers eval` with the same arguments."""

    against: Sequence[str]
    games: int
    seed: int = 0
    before: float = float("inf")  # from these steps on, the caller evaluates in full

    def play(self, policy: Policy, table: Options, reward: str, steps: int) -> list[Point]:
        """A point for each opponent, for a policy that has trained for `steps`."""
        if steps >= self.before:
            return []
        seats = table.num_players
        rivals = [load_agent(name) for name in dict.fromkeys(self.against)]
        fixtures = [Fixture([policy, *[rival] * (seats - 1)]) for rival in rivals]
        points = []
        for rival, each in zip(rivals, play(fixtures, table, self.games, self.seed), strict=True):
            figures = {
                "against": name_of(rival),
                "truncation_rate": float(each.games["truncated"].mean()),
                "mean_return": return_for(float(each.shares.mean()), seats),
            }
            points.append(point_of(figures, each.games["won"], reward, steps))
        return points


def point_of(figures: Mapping[str, Any], won: np.ndarray, reward: str, steps: int) -> Point:
    """`won` has the shape (deals, seats). The mean return in `figures` is that of "cards"."""
    rate, cut = float(won.mean()), figures["truncation_rate"]
    for_wins = rate - (1 - rate - cut) / (won.shape[1] - 1)
    return Point(
        steps=steps,
        against=figures["against"],
        games=won.size,
        win_rate=rate,
        mean_return=for_wins if reward == "win" else figures["mean_return"],
        truncation_rate=cut,
        wins="".join(map(str, won.sum(axis=1))),
    )


def deal_win_rates(point: Point) -> np.ndarray:
    """One for each deal, as `stats` takes them."""
    return np.array(list(point["wins"]), int) * len(point["wins"]) / point["games"]


def read_points(folder: Path) -> list[Point]:
    """Those of a run folder, if it has any."""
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
