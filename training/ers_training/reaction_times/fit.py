"""The maximum-likelihood ex-Gaussian of measured reaction times."""

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from ers_env.latency import MAX_MS, Latency

MIN_TIMES = 10
_LEAST = 1e-4  # sigma and tau cannot be 0, so they stop at this many standard deviations


def fit_ex_gaussian(times_ms: ArrayLike) -> Latency:
    """Fit the likeliest latency, to a tenth of a millisecond, that a table accepts. It needs
    at least `MIN_TIMES` times, from 0 to `MAX_MS`."""
    from scipy.optimize import minimize
    from scipy.stats import exponnorm

    times, counts = np.unique(np.asarray(times_ms, float), return_counts=True)
    if np.ptp(times) < 0.1:
        return Latency(round(float(times[0]), 1))
    shares = counts / counts.sum()
    mean = shares @ times
    deviation = np.sqrt(shares @ (times - mean) ** 2)
    scores = (times - mean) / deviation

    def surprise(point: np.ndarray) -> float:
        mu, (sigma, tau) = point[0], np.exp(point[1:])
        return -shares @ exponnorm.logpdf(scores, tau / sigma, mu, sigma)

    # With few times, the best fit can be all normal, all exponential or a mix: start near each.
    starts = [(-tau, np.sqrt(1 - tau**2), tau) for tau in (0.1, 0.7)]
    starts.append((scores[0] - 0.01, 0.003, -scores[0]))
    lowest_mu, spread = -mean / deviation, np.log([_LEAST, MAX_MS / deviation])
    with threadpool_limits(1, "blas"):  # on a busy machine, more take four times as long
        fits = [
            minimize(
                surprise,
                [max(mu, lowest_mu), np.log(sigma), np.log(tau)],
                method="L-BFGS-B",
                jac="3-point",
                bounds=[(lowest_mu, scores[-1]), spread, spread],
                tol=1e-12,
            )
            for mu, sigma, tau in starts
        ]
    best = min(fits, key=lambda fit: fit.fun).x
    parts = max(0.0, mean + deviation * best[0]), *(deviation * np.exp(best[1:]))
    return Latency(*(round(float(part), 1) for part in parts))


def misfit(times_ms: np.ndarray, latency: Latency) -> float:
    """Find the largest gap between the cumulative distributions of the times and of the curve.
    Half of a tie counts as below, so that a coarse clock is no misfit."""
    times, counts = np.unique(times_ms, return_counts=True)
    below = (counts.cumsum() - counts / 2) / counts.sum()
    return float(np.abs(below - latency.cdf(times)).max())
