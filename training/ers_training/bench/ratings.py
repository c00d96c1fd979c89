"""Bradley-Terry ratings on Elo's scale: 400 points are odds of ten to one."""

from collections.abc import Mapping

import numpy as np

from ers_training.judge import stats

POINTS = 400 / np.log(10)
RESAMPLES = 1000


def ratings(
    duels: Mapping[tuple[int, int], np.ndarray], players: int
) -> list[tuple[float, stats.Interval]]:
    """Each player's rating and interval, with player 0 at zero. `duels[winner, loser]` has the
    wins on each deal.

    Each pair gets half a win each way, or a winless player would have no rating. The bootstrap is
    the Bayesian one, which reweighs those halves too: winning every duel still leaves some doubt.
    """
    winners, losers = np.transpose(list(duels))
    per_deal = np.array(list(duels.values()), float)
    rng, deals = np.random.default_rng(0), per_deal.shape[1]

    # The duels as they were, and then each resample of them.
    deal_weights = np.vstack([np.ones(deals), rng.exponential(size=(RESAMPLES, deals))])
    halves = np.vstack([np.full(len(duels), 0.5), rng.gamma(0.5, size=(RESAMPLES, len(duels)))])
    wins = np.zeros((1 + RESAMPLES, players, players))
    wins[:, winners, losers] = [per_deal @ weights for weights in deal_weights] + halves
    fitted = POINTS * bradley_terry(wins)
    return list(zip(fitted[0].tolist(), map(stats.percentiles, fitted[1:].T), strict=True))


def bradley_terry(wins: np.ndarray) -> np.ndarray:
    """The likeliest log-strengths for each of several fits, by Newton's method.
    `wins[fit, i, j]` counts i's wins over j."""
    fits, players, _ = wins.shape
    strengths, unsettled = np.zeros((fits, players)), np.arange(fits)
    for _ in range(200):
        step = _newton_step(wins[unsettled], strengths[unsettled])
        largest = np.abs(step).max(axis=1, keepdims=True)
        strengths[unsettled, 1:] += step / np.maximum(1, largest)  # a full step can overshoot
        unsettled = unsettled[largest[:, 0] >= 1e-6]
        if not len(unsettled):
            break
    return strengths


def _newton_step(wins: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """For all players but the first, which stays at zero."""
    games = wins + wins.mT
    chances = 1 / (1 + np.exp(strengths[:, None, :] - strengths[:, :, None]))
    slope = (wins - games * chances).sum(axis=2, keepdims=True)
    variances = games * chances * chances.mT
    curvature = np.eye(wins.shape[1]) * variances.sum(axis=2, keepdims=True) - variances
    return np.linalg.solve(curvature[:, 1:, 1:], slope[:, 1:])[:, :, 0]
