"""Intervals. Games of one deal are not independent, so deals are resampled, not games."""

from math import sqrt
from statistics import NormalDist

import numpy as np

RESAMPLES = 4000
Z = 1.959964  # 95%
BOOTSTRAP_TAKES_OVER = 15, 30  # the distances of all deals from their median, summed
Interval = tuple[float, float]


def percentiles(resampled: np.ndarray) -> Interval:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return float(low), float(high)


def resampled_means(per_deal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bootstrap means. Deals take few distinct values, so it is their counts that are drawn."""
    values, counts = np.unique(per_deal, return_counts=True)
    return (
        rng.multinomial(len(per_deal), counts / len(per_deal), RESAMPLES) @ values / len(per_deal)
    )


def wilson(rate: float, trials: int) -> Interval:
    centre = rate + Z**2 / (2 * trials)
    spread = Z * np.sqrt(rate * (1 - rate) / trials + Z**2 / (4 * trials**2))
    low, high = np.array([centre - spread, centre + spread]) / (1 + Z**2 / trials)
    return (0.0 if rate == 0 else float(low)), (1.0 if rate == 1 else float(high))


def rate_interval(per_deal: np.ndarray) -> Interval:
    """For the mean of each deal's win rate. Where all deals agree, Wilson's over the deals."""
    mean, deals = per_deal.mean(), len(per_deal)
    low, high = _mean_interval(per_deal, lowest=0)
    # A score interval trusts the first win or two too far: they may have been luck.
    low, high = min(low, mean - 2 / deals), max(high, mean + 2 / deals)
    # Each end lies between where it would be if all deals were like the worst, and like the best.
    ends = np.clip((low, high), wilson(per_deal.min(), deals), wilson(per_deal.max(), deals))
    return float(ends[0]), float(ends[1])


def difference_interval(first: np.ndarray, second: np.ndarray) -> Interval:
    """For the mean of `first - second`, paired by deal."""
    return _mean_interval(first - second, lowest=-1)


def _mean_interval(per_deal: np.ndarray, lowest: int) -> Interval:
    """For values from `lowest` to 1. The bootstrap draws only deals that were seen, so it takes
    over from a score interval, step by step, only when enough of them stand out."""
    mean, trust = per_deal.mean(), trust_in_bootstrap(per_deal)
    score_ends = [mean + unseen_share(per_deal, end) * (end - mean) for end in (lowest, 1)]
    ends = (1 - trust) * np.array(score_ends)
    if trust:
        ends += trust * np.array(percentiles(resampled_means(per_deal, np.random.default_rng(0))))
    return float(ends[0]), float(ends[1])


def trust_in_bootstrap(per_deal: np.ndarray) -> float:
    """From 0 to 1. The deals are the last axis."""
    standing_out = np.abs(per_deal - np.median(per_deal, axis=-1, keepdims=True)).sum()
    return float(np.interp(standing_out, BOOTSTRAP_TAKES_OVER, (0, 1)))


def unseen_share(per_deal: np.ndarray, extreme: int) -> float:
    """How large a share of deals could be `extreme` and yet unseen, by a score test. For deals that
    are wholly won or lost, that gives an end of Wilson's interval. The deals are the last axis."""
    mean = float(per_deal.mean())
    if mean == extreme:
        return 0.0
    # It solves: deals * share**2 = Z**2 * (1 - share) * (spread + share)
    spread = float(per_deal.var(axis=-1).mean()) / (extreme - mean) ** 2
    a, b, c = per_deal.size / Z**2 + 1, spread - 1, -spread
    return (-b + sqrt(b**2 - 4 * a * c)) / (2 * a)


def d_prime(hits: int, misses: int, false_alarms: int, correct_rejections: int) -> float | None:
    """Sensitivity, with half a trial added to each count so that it stays finite. One who gives
    the same answer to every card has none: the halves alone would make the figure."""
    patterns, others = hits + misses, false_alarms + correct_rejections
    if not (patterns and others and hits + false_alarms and misses + correct_rejections):
        return None
    z = NormalDist().inv_cdf
    hit_rate = (hits + 0.5) / (hits + misses + 1)
    return z(hit_rate) - z((false_alarms + 0.5) / (false_alarms + correct_rejections + 1))
