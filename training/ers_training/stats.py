"""Intervals. Games of one deal are not independent, so deals are resampled, not games."""

from statistics import NormalDist

import numpy as np

RESAMPLES = 4000
Z = 1.959964  # 95%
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
    if np.ptp(per_deal) == 0:
        return wilson(float(per_deal[0]), len(per_deal))
    return percentiles(resampled_means(per_deal, np.random.default_rng(0)))


def difference_interval(first: np.ndarray, second: np.ndarray) -> Interval:
    """For the mean of `first - second`, paired by deal."""
    differences = first - second
    if np.ptp(differences) > 0:
        return percentiles(resampled_means(differences, np.random.default_rng(0)))
    # Up to this share of deals might differ from those seen, by as much as is possible.
    unseen, same = wilson(0, len(differences))[1], float(differences[0])
    return same - unseen * (1 + same), same + unseen * (1 - same)


def interquartile_mean(values: np.ndarray) -> np.ndarray:
    """The mean of the middle half, along the last axis."""
    cut = values.shape[-1] // 4
    return np.sort(values)[..., cut : values.shape[-1] - cut].mean(axis=-1)


def across_runs(per_deal: np.ndarray) -> tuple[float, Interval]:
    """The interquartile mean of runs' win rates, from an array of shape (runs, deals).

    Percentiles of so few runs are far too narrow, so the bootstrap gives the standard error and
    Student's t the width. Runs that happen to agree still leave the deals' own uncertainty.
    """
    from scipy.stats import t

    rates, runs = per_deal.mean(axis=1), len(per_deal)
    resampled = interquartile_mean(np.random.default_rng(0).choice(rates, (RESAMPLES, runs)))
    margin = t.ppf(0.975, runs - 1) * resampled.std() * np.sqrt(runs / (runs - 1))
    below, above = np.abs(np.array(rate_interval(per_deal.mean(axis=0))) - rates.mean()).clip(
        margin
    )
    centre = float(interquartile_mean(rates))
    return centre, (max(0.0, float(centre - below)), min(1.0, float(centre + above)))


def d_prime(hits: int, misses: int, false_alarms: int, correct_rejections: int) -> float | None:
    """Sensitivity, with half a trial added to each count so that it stays finite."""
    if hits + misses == 0 or false_alarms + correct_rejections == 0:
        return None
    z = NormalDist().inv_cdf
    hit_rate = (hits + 0.5) / (hits + misses + 1)
    return z(hit_rate) - z((false_alarms + 0.5) / (false_alarms + correct_rejections + 1))
