"""From reaction times, or any distribution, to the text of a measured latency."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ers_env.kernel.state import MAX_QUANTILES
from ers_env.latency import MAX_MS, Measured, parse_latency
from ers_env.parsing import InputError, refuse

PERCENTILES = 101
CLOSE, ALLOWED = 0.01, 0.02  # the relative errors in mean and deviation: aimed for, and accepted


def measured_latency(x: Any) -> str:
    """The `latency_ms` of a hand with these times, in milliseconds.

    `x` is a column of times, or anything with `ppf`, such as a frozen SciPy distribution. The
    latency's mean and standard deviation are within 2% of those of `x`.
    """
    times, edges = _weigh_distribution(x) if hasattr(x, "ppf") else _weigh_times(x)
    mean = float(np.average(times, weights=np.diff(edges)))
    deviation = math.sqrt(np.average((times - mean) ** 2, weights=np.diff(edges)))
    if deviation < 0.001:
        return str(parse_latency(Measured((round(mean, 3),) * 2)))

    def errors(quantiles: np.ndarray) -> np.ndarray:
        made = Measured(tuple(quantiles))
        return np.array([made.mean - mean, made.deviation - deviation]) / [mean or 1, deviation]

    decimals = max(0, math.ceil(math.log10(50 / deviation)))
    for quantiles in _candidates(times, edges, errors):
        quantiles = quantiles.round(decimals)
        if (error := abs(errors(quantiles)).max()) <= CLOSE:
            break
    if error > ALLOWED:
        raise InputError(
            f"no latency keeps this mean and deviation ({mean:.4g} and {deviation:.4g} ms): a tail "
            f"is too long and thin for {MAX_QUANTILES} quantiles, or lies outside 0 to {MAX_MS:,} "
            "ms. Leave out stray times, or truncate the distribution"
        )
    return str(parse_latency(Measured(tuple(quantiles))))


def _weigh_times(x: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the times in rising order, and the cumulative chances that bound each one."""
    try:
        given = np.asarray(x)
        times = np.sort(given[~np.ma.getmaskarray(x)].astype(float))
    except (TypeError, ValueError):
        times = np.zeros(0)
    if not len(times) or given.dtype.kind in "bmM":  # flags, or times in another unit
        allowed = "made from times, as numbers of milliseconds, or a distribution with ppf"
        raise refuse("a measured latency", allowed, x)
    if given.squeeze().ndim > 1:
        raise InputError(
            f"the times must be one column, not a table of shape {given.shape}: pick one, as "
            "in x[:, 1], or pool them all with np.ravel(x)"
        )
    if len(bad := times[~((times >= 0) & (times <= MAX_MS))]):
        raise refuse("each time", f"a number of milliseconds from 0 to {MAX_MS:,}", bad[0])
    return times, np.linspace(0, 1, len(times) + 1)


def _weigh_distribution(distribution: Any) -> tuple[np.ndarray, np.ndarray]:
    """Do for a distribution what `_weigh_times` does, with finer steps in the tails."""
    tail = np.geomspace(1e-9, 0.05, 150)
    edges = np.unique([*tail, *np.linspace(0, 1, 513), *(1 - tail)])
    try:
        times = np.asarray(distribution.ppf((edges[:-1] + edges[1:]) / 2), float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the distribution's ppf failed ({error}): give its parameters") from None
    if times.shape != edges[1:].shape or not np.isfinite(times).all():
        raise InputError(
            "the distribution's ppf must give a time for each chance: check its values"
        )
    return np.sort(times), edges


def _candidates(times: np.ndarray, edges: np.ndarray, errors: Any) -> Iterator[np.ndarray]:
    """Yield sets of quantiles to try, the simplest first."""
    from scipy.optimize import minimize_scalar  # slow to import

    totals = np.append(0, np.cumsum(times * np.diff(edges)))
    for count in PERCENTILES, MAX_QUANTILES:
        # Each quantile is the mean of the times around it, which keeps the overall mean.
        bounds = np.clip((np.arange(count + 1) - 0.5) / (count - 1), 0, 1)
        means = np.diff(np.interp(bounds, edges, totals)) / np.diff(bounds)
        quantiles = np.sort(means).clip(0, MAX_MS)
        yield quantiles

        # Averaging narrows a long tail, so try moving the last quantile of that tail outwards.
        lowest, median, highest = quantiles[[0, count // 2, -1]]
        end = -1 if highest - median >= median - lowest else 0

        def moved(ms: float, quantiles: np.ndarray = quantiles, end: int = end) -> np.ndarray:
            return np.sort(np.append(np.delete(quantiles, end), ms))

        room = (quantiles[-2], MAX_MS) if end else (0, quantiles[1])
        yield moved(minimize_scalar(lambda ms: abs(errors(moved(ms))).max(), bounds=room).x)
