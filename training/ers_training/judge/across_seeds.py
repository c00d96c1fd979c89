"""The summary of runs that differ only in seed: an interquartile mean, and how sure it is."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from ers_training.judge import stats
from ers_training.judge.tallies import return_for

ENOUGH_SEEDS = 5  # for a 95% interval: fewer too often hold none of the seeds that fail
HEADING = "interquartile mean [95%] or (each seed)"


class StoredSummary(TypedDict):
    """A summary of win rates, as JSON."""

    iqm: float
    iqm_ci: list[float]
    coverage: float | None  # of `iqm_ci`
    win_rates: list[float]


class Summary(NamedTuple):
    value: float
    interval: stats.Interval | None  # with one seed, it covers only the luck of the deals
    seeds: Sequence[float]

    @property
    def coverage(self) -> float | None:
        """Where there is none, the seeds are shown in place of the interval."""
        return 0.95 if self.interval and not 1 < len(self.seeds) < ENOUGH_SEEDS else None

    def scaled(self, rising: Callable[[float], float]) -> "Summary":
        """The same summary on another linear scale, such as the recall score's."""
        interval = self.interval and (rising(self.interval[0]), rising(self.interval[1]))
        return Summary(rising(self.value), interval, list(map(rising, self.seeds)))

    def spread(self, style: str = "z.3f") -> str:
        """A 95% interval in square brackets, or else the seeds in round ones."""
        if self.interval and self.coverage:
            return f"[{self.interval[0]:{style}}, {self.interval[1]:{style}}]"
        each = ", ".join(format(seed, style) for seed in sorted(self.seeds))
        return f"({each})" if 1 < len(self.seeds) < ENOUGH_SEEDS else ""

    def __format__(self, style: str) -> str:
        style = style or "z.3f"
        return f"{self.value:{style}} {self.spread(style)}".rstrip()

    def stored(self) -> StoredSummary:
        return StoredSummary(
            iqm=self.value,
            iqm_ci=list(self.interval or ()),
            coverage=self.coverage,
            win_rates=list(self.seeds),
        )

    @classmethod
    def from_stored(cls, stored: StoredSummary) -> "Summary":
        low, high = stored["iqm_ci"]
        return cls(stored["iqm"], (low, high), stored["win_rates"])


def of_figures(figures: Sequence[float], within: stats.Interval = (-np.inf, np.inf)) -> Summary:
    """From one figure for each seed.

    Percentiles of so few seeds are far too narrow, so the bootstrap gives the standard error and
    Student's t the width.
    """
    seeds = [float(figure) for figure in figures]
    if (count := len(seeds)) == 1:
        return Summary(seeds[0], None, seeds)
    from scipy.stats import t, trim_mean  # slow to import, and most evaluations have one run

    draws = np.random.default_rng(0).choice(seeds, (stats.RESAMPLES, count))
    error = trim_mean(draws, 0.25, axis=1).std() * np.sqrt(count / (count - 1))
    centre, margin = float(trim_mean(seeds, 0.25)), t.ppf(0.975, count - 1) * error
    low, high = np.clip([centre - margin, centre + margin], *within).tolist()
    return Summary(centre, (low, high), seeds)


def of_win_rates(per_deal: np.ndarray) -> Summary:
    """From each seed's win rate in each deal, of shape (seeds, deals)."""
    return _with_luck_of_deals(of_figures(per_deal.mean(axis=1).tolist()), per_deal)


def of_returns(returns: Sequence[float], per_deal: np.ndarray, seats: int) -> Summary:
    """From each seed's mean return. But for truncated games, it is a win rate on another scale."""
    shares = [(each * (seats - 1) + 1) / seats for each in returns]
    if len(shares) == 1 and not np.isclose(shares[0], per_deal.mean()):
        return of_figures(returns)  # no other seed shows how much truncated games vary
    summary = _with_luck_of_deals(of_figures(shares), per_deal)
    return summary.scaled(lambda share: return_for(share, seats))


def _with_luck_of_deals(shares: Summary, per_deal: np.ndarray) -> Summary:
    """Seeds that happen to agree still leave that."""
    low, high = shares.interval or (shares.value, shares.value)
    deals = np.array(stats.rate_interval(per_deal.mean(axis=0))) + (shares.value - per_deal.mean())
    low, high = np.clip([min(low, deals[0]), max(high, deals[1])], 0, 1).tolist()
    return shares._replace(interval=(low, high))
