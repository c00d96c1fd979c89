"""Bradley-Terry ratings on Elo's scale, for entries that have not all met."""

import numpy as np

MEAN = 1500
POINTS = 400 / np.log(10)  # a lead of 400 points is odds of ten to one
PRIOR_SPREAD = 800 / POINTS  # keeps the rating of an entry that never lost, or never won, finite
Z = 1.96


def rate(wins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's rating, and half the width of its 95% interval. `wins[i, j]` are i's over j."""
    games, size = wins + wins.T, len(wins)
    strengths = np.zeros(size)
    for _ in range(200):  # Newton's method
        chances = 1 / (1 + np.exp(strengths - strengths[:, None]))
        slope = (wins - games * chances).sum(axis=1) - strengths / PRIOR_SPREAD**2
        variances = games * chances * chances.T
        curvature = np.diag(variances.sum(axis=1) + 1 / PRIOR_SPREAD**2) - variances
        step = np.linalg.solve(curvature, slope)
        strengths += step / max(1, np.abs(step).max())  # a full step can overshoot
        if np.abs(step).max() < 1e-9:
            break
    centring = np.eye(size) - 1 / size  # only distances from the class's mean are measured
    variance = np.diag(centring @ np.linalg.inv(curvature) @ centring)
    margins = Z * np.sqrt(variance * _misfit(wins, games * chances))
    return MEAN + POINTS * strengths, POINTS * margins


def _misfit(wins: np.ndarray, expected: np.ndarray) -> float:
    """How many times more the results stray from the ratings than luck explains, and at least 1.

    They do where A beats B, B beats C and C beats A. A rating then depends on who was met.
    """
    won = wins > 0
    deviance = 2 * (wins[won] * np.log(wins[won] / expected[won])).sum()
    freedom = (won | won.T).sum() / 2 - (len(wins) - 1)
    return max(1.0, float(deviance / freedom)) if freedom > 0 else 1.0
