"""The score: win rates on one scale, whatever the number of seats."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ers_training.judge import stats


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

    rates = np.array([each.mean() for each in wins])
    drawn = np.array(stats.percentiles(mean_scaled(resampled_rates(wins))))

    # Near 0 and 1 too few deals stand out for the bootstrap, so a score interval widens it.
    per_deal = np.array([each.mean(axis=1) for each in wins])
    unseen = [rates + stats.unseen_share(per_deal, end) * (end - rates) for end in (0, 1)]
    trust = stats.trust_in_bootstrap(per_deal)
    low, high = trust * drawn + (1 - trust) * mean_scaled(np.array(unseen))
    return float(mean_scaled(rates)), [float(min(low, drawn[0])), float(max(high, drawn[1]))]
