"""What an agent's games against one set of rivals add up to."""

from collections import Counter
from typing import NotRequired, TypedDict

import numpy as np

from ers_env.kernel.tally import COUNTS
from ers_training.judge import stats

SUMMED = ("truncated", "flips", "slapped_piles", *COUNTS)


class Figures(TypedDict):
    """`docs/evaluation.md` explains each."""

    agent: str
    against: str
    games: int
    win_rate: float
    win_rate_ci: list[float]
    truncation_rate: float
    median_ticks: float
    slap_share: float | None
    blind_slaps: int
    blind_slaps_won: int
    burns_per_100_flips: float | None
    hits: int
    misses: int
    false_alarms: int
    correct_rejections: int
    d_prime: float | None
    recall_score: NotRequired[float]  # only on a card-counting task
    recall_score_ci: NotRequired[list[float]]


class Totals:
    """Takes rows of games a few deals at a time, and keeps only what the figures need."""

    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()
        self._won: list[np.ndarray] = []
        self._ticks: list[np.ndarray] = []

    def add(self, games: np.ndarray) -> None:
        """`games` has the shape (deals, seats)."""
        self._sums.update({name: int(games[name].sum()) for name in SUMMED})
        self._won.append(games["won"].copy())  # a view would keep the whole rows
        self._ticks.append(games["ticks"].astype(np.min_scalar_type(games["ticks"].max())))

    def win_rates(self) -> np.ndarray:
        """One for each deal."""
        return np.concatenate(self._won).mean(axis=1)

    def figures(self, agent: str, against: str) -> Figures:
        sums, won = self._sums, np.concatenate(self._won)

        def ratio(part: str, all_of: str, scale: int = 1) -> float | None:
            return scale * sums[part] / sums[all_of] if sums[all_of] else None

        return Figures(
            agent=agent,
            against=against,
            games=won.size,
            win_rate=int(won.sum()) / won.size,
            win_rate_ci=list(stats.rate_interval(self.win_rates())),
            truncation_rate=sums["truncated"] / won.size,
            median_ticks=float(np.median(np.concatenate(self._ticks))),
            slap_share=ratio("slaps_won", "slapped_piles"),
            blind_slaps=sums["blind_slaps"],
            blind_slaps_won=sums["blind_slaps_won"],
            burns_per_100_flips=ratio("cards_burnt", "flips", 100),
            hits=sums["hits"],
            misses=sums["misses"],
            false_alarms=sums["false_alarms"],
            correct_rejections=sums["correct_rejections"],
            d_prime=stats.d_prime(
                sums["hits"], sums["misses"], sums["false_alarms"], sums["correct_rejections"]
            ),
        )


def summarise_games(agent: str, against: str, games: np.ndarray) -> Figures:
    totals = Totals()
    totals.add(games)
    return totals.figures(agent, against)
