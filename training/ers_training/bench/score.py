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
    rates, per_deal = _rates(wins), _per_deal(wins)
    unseen = [rates + stats.unseen_share(per_deal, end) * (end - rates) for end in (0, 1)]
    resampled = _mean_scaled(resampled_rates(wins), wins)
    interval = _interval(resampled, _mean_scaled(np.array(unseen), wins), per_deal)
    return float(_mean_scaled(rates, wins)), interval


def score_difference(
    first: Sequence[np.ndarray], second: Sequence[np.ndarray]
) -> tuple[float, list[float]]:
    """One agent's score less another's, and its interval. Each draw of deals serves both."""
    gap = float(_mean_scaled(_rates(first), first) - _mean_scaled(_rates(second), second))
    ours, theirs = (_mean_scaled(resampled_rates(wins), wins) for wins in (first, second))
    per_deal = _per_deal(first) - _per_deal(second)
    unseen = [gap + stats.unseen_share(per_deal, end) * (end - gap) for end in (-1, 1)]
    return gap, _interval(ours - theirs, np.array(unseen), per_deal)


def _rates(wins: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([each.mean() for each in wins])


def _per_deal(wins: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([each.mean(axis=1) for each in wins])


def _mean_scaled(rates: np.ndarray, wins: Sequence[np.ndarray]) -> np.ndarray:
    return np.mean([scaled(rates[..., n], each.shape[1]) for n, each in enumerate(wins)], 0)


def _interval(resampled: np.ndarray, score_ends: np.ndarray, per_deal: np.ndarray) -> list[float]:
    """The bootstrap's. Where too few deals stand out for that, a score interval widens it."""
    drawn, trust = np.array(stats.percentiles(resampled)), stats.trust_in_bootstrap(per_deal)
    low, high = trust * drawn + (1 - trust) * score_ends
    return [float(min(low, drawn[0])), float(max(high, drawn[1]))]
