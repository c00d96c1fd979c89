"""Bradley-Terry ratings on Elo's scale: 400 points are odds of ten to one."""

from collections.abc import Mapping

import numpy as np

from ers_training import stats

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

    def fit(deal_weights: np.ndarray, halves: np.ndarray | float) -> np.ndarray:
        wins = np.zeros((players, players))
        wins[winners, losers] = per_deal @ deal_weights + halves
        return POINTS * bradley_terry(wins)

    rng, deals = np.random.default_rng(0), per_deal.shape[1]
    deal_weights = rng.exponential(size=(RESAMPLES, deals))
    resampled = list(map(fit, deal_weights, rng.gamma(0.5, size=(RESAMPLES, len(duels)))))
    found = fit(np.ones(deals), 0.5).tolist()
    return list(zip(found, map(stats.percentiles, np.transpose(resampled)), strict=True))


def bradley_terry(wins: np.ndarray) -> np.ndarray:
    """The likeliest log-strengths, by Newton's method. `wins[i, j]` counts i's wins over j."""
    games, strengths = wins + wins.T, np.zeros(len(wins))
    for _ in range(200):
        chances = 1 / (1 + np.exp(strengths - strengths[:, None]))
        slope = (wins - games * chances).sum(axis=1)
        variances = games * chances * chances.T
        curvature = np.diag(variances.sum(axis=1)) - variances
        step = np.linalg.solve(curvature[1:, 1:], slope[1:])
        strengths[1:] += step / max(1, np.abs(step).max())  # a full step can overshoot
        if np.abs(step).max() < 1e-6:
            break
    return strengths
