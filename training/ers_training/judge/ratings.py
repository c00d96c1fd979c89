"""Bradley-Terry ratings on Elo's scale: 400 points are odds of ten to one.

`duels[winner, loser]` has the wins on each deal, both ways round for each pair that met. Each such
pair also gets half a win each way, or a winless player would have no rating.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import stdtrit

from ers_training.judge import stats

POINTS = 400 / np.log(10)
RESAMPLES = 1000
MOST_CELLS = 2**20  # of the tables of wins that are fitted at once

Duels = Mapping[tuple[int, int], np.ndarray]


def fit_ratings(duels: Duels, players: int) -> np.ndarray:
    """Each player's rating. Their mean is 0, in each group that duels connect."""
    return POINTS * bradley_terry(_with_halves(duels, players)[None], np.zeros(players))[0]


def ratings(
    duels: Duels, players: int, zero: int | None = None
) -> list[tuple[float, stats.Interval]]:
    """Each player's rating and interval, measured from the player `zero`, or from their mean.

    The bootstrap is the Bayesian one, which reweighs the halves too: winning every duel still
    leaves some doubt.
    """
    winners, losers = np.transpose(list(duels))
    per_deal, rng = np.array(list(duels.values()), float), np.random.default_rng(0)
    drawn = rng.exponential(size=(RESAMPLES, per_deal.shape[1])) @ per_deal.T
    drawn += rng.gamma(0.5, size=drawn.shape)

    fits = [likeliest := fit_ratings(duels, players) / POINTS]
    for some in np.array_split(drawn, min(RESAMPLES, 1 + RESAMPLES * players**2 // MOST_CELLS)):
        wins = np.zeros((len(some), players, players))
        wins[:, winners, losers] = some
        fits.extend(bradley_terry(wins, likeliest))
    points = POINTS * np.array(fits)
    points -= 0 if zero is None else points[:, [zero]]
    wider = _few_deals(per_deal.shape[1]) * _doubt(_with_halves(duels, players), likeliest)
    widened = points[0] + (points[1:] - points[0]) * wider
    return list(zip(points[0].tolist(), map(stats.percentiles, widened.T), strict=True))


def bradley_terry(wins: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """The likeliest log-strengths for each of several fits, by Newton's method from `guess`.
    `wins[fit, i, j]` counts i's wins over j."""
    strengths, unsettled = np.tile(guess, (len(wins), 1)), np.arange(len(wins))
    for _ in range(200):
        step = _newton_step(wins[unsettled], strengths[unsettled])
        largest = np.abs(step).max(axis=1, keepdims=True)
        strengths[unsettled] += step / np.maximum(1, largest)  # a full step can overshoot
        unsettled = unsettled[largest[:, 0] >= 1e-5]
        if not len(unsettled):
            break
    return strengths


def _with_halves(duels: Duels, players: int) -> np.ndarray:
    wins = np.zeros((players, players))
    for pair, per_deal in duels.items():
        wins[pair] = np.sum(per_deal) + 0.5
    return wins


def _chances(strengths: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(strengths[..., None, :] - strengths[..., :, None]))


def _newton_step(wins: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    games, chances = wins + wins.mT, _chances(strengths)
    slope = (wins - games * chances).sum(axis=2, keepdims=True)
    variances = games * chances * chances.mT
    # Only differences count. The small term picks the step that leaves the mean where it is.
    diagonal = np.eye(wins.shape[1]) * (variances.sum(axis=2, keepdims=True) + 1e-6)
    return np.linalg.solve(diagonal - variances, slope)[:, :, 0]


def _few_deals(deals: int) -> float:
    """Student's allowance: the bootstrap is too sure of a few deals."""
    deals = max(2, deals)
    return float(stdtrit(deals - 1, 0.975) / stats.Z * np.sqrt((deals + 1) / (deals - 1)))


def _doubt(wins: np.ndarray, strengths: np.ndarray) -> float:
    """How many times wider the intervals must be because not all have met.

    Results stray further from the ratings than luck explains where A beats B, B beats C and C
    beats A. A rating then depends on who was met, the more so the more pairs have not met.
    """
    met, players = wins > 0, len(wins)
    expected = (wins + wins.T) * _chances(strengths)
    deviance = 2 * (wins[met] * np.log(wins[met] / expected[met])).sum()
    freedom, unmet = met.sum() / 2 - (players - 1), 1 - met.sum() / (players * (players - 1))
    return float(np.sqrt(1 + max(0, deviance / freedom - 1) * unmet)) if freedom > 0 else 1.0
