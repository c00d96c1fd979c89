"""The score: win rates on one scale, whatever the number of seats."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ers_training import stats


def scaled(win_rate: ArrayLike, seats: int) -> np.ndarray:
    """No wins is 0, a fair share is 0.5 and all wins is 1, with straight lines between."""
    return np.interp(np.asarray(win_rate, float), [0, 1 / seats, 1], [0, 0.5, 1])


def resampled_rates(wins: Sequence[np.ndarray]) -> np.ndarray:
    """Bootstrap win rates, of shape (resamples, matches), from arrays of shape (deals, seats).

    The matches share their deals, so one draw of deals serves them all.
    """
    deals = len(wins[0])
    draws = np.random.default_rng(0).multinomial(deals, [1 / deals] * deals, stats.RESAMPLES)
    per_deal = np.transpose([each.sum(axis=1) for each in wins])
    return draws @ per_deal / [each.size for each in wins]


def score(wins: Sequence[np.ndarray]) -> tuple[float, list[float]]:
    """The mean of the scenarios' scaled win rates, and its interval."""

    def mean_scaled(rates: np.ndarray) -> np.ndarray:
        return np.mean([scaled(rates[..., n], each.shape[1]) for n, each in enumerate(wins)], 0)

    found = mean_scaled(np.array([each.mean() for each in wins]))
    resampled = mean_scaled(resampled_rates(wins))
    if np.ptp(resampled) > 0:
        return float(found), list(stats.percentiles(resampled))
    bounds = np.transpose([stats.wilson(each.mean(), len(each)) for each in wins])
    return float(found), mean_scaled(bounds).tolist()
