"""What an agent's games against one set of rivals add up to."""

from collections import Counter
from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np

from ers_env.kernel.tally import COUNTS
from ers_training.judge import stats
from ers_training.judge.foresight import Foresight
from ers_training.judge.matches import Played

SUMMED = ("truncated", "flips", "slapped_piles", *COUNTS)


class PlayerFigures(TypedDict):
    agent: str
    win_rate: float
    win_rate_ci: list[float]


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
    players: NotRequired[list[PlayerFigures]]  # only at a mixed table
    mean_return: NotRequired[float]
    deal_wins: NotRequired[list[int]]
    # Only on a card-counting task:
    recall_score: NotRequired[float]
    recall_score_ci: NotRequired[list[float]]
    foresight: NotRequired[Foresight]


class Totals:
    """Takes rows of games a few deals at a time, and keeps only what the figures need."""

    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()
        self._winners: list[np.ndarray] = []  # by their places after the agent; -1 is nobody
        self._ticks: list[np.ndarray] = []
        self._share = 0.0
        self.foresight = np.zeros((), np.int64)

    def add(self, played: Played) -> None:
        games = played.games
        self._sums.update({name: int(games[name].sum()) for name in SUMMED})
        places = (games["winner"] - games["seat"]) % games.shape[1]
        self._winners.append(np.where(games["truncated"], -1, places).astype(np.int8))
        self._ticks.append(games["ticks"].astype(np.min_scalar_type(games["ticks"].max())))
        self._share += float(played.shares.sum())
        self.foresight = self.foresight + played.foresight

    def win_rates(self, place: int = 0) -> np.ndarray:
        """One for each deal, of the agent or of the player `place` seats after it."""
        return (np.concatenate(self._winners) == place).mean(axis=1)

    def mean_return(self) -> float:
        """Under the `"cards"` reward."""
        games = np.concatenate(self._winners)
        return return_for(self._share / games.size, games.shape[1])

    def players(self, names: Sequence[str]) -> list[PlayerFigures]:
        """For those who sit in this order, the agent first."""
        winners = np.concatenate(self._winners)
        return [
            PlayerFigures(
                agent=name,
                win_rate=float((winners == place).mean()),
                win_rate_ci=list(stats.rate_interval(self.win_rates(place))),
            )
            for place, name in enumerate(names)
        ]

    def figures(self, agent: str, against: str) -> Figures:
        sums, won = self._sums, np.concatenate(self._winners) == 0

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


def return_for(share: float, seats: int) -> float:
    """What the `"cards"` reward pays in all for a game that ends with this share of the cards."""
    return (share * seats - 1) / (seats - 1)


def summarise_games(agent: str, against: str, games: np.ndarray) -> Figures:
    totals = Totals()
    totals.add(Played(games, np.zeros(0)))
    return totals.figures(agent, against)
