"""Random streams: SplitMix64 (Steele, Lea and Flood, 2014), one word of state for each."""

import math

import numba
import numpy as np

from ers_env.kernel.jit import hot, rule
from ers_env.kernel.state import MEASURED, MU, SIGMA, TAU, Record

_STEP = np.uint64(0x9E3779B97F4A7C15)


@rule
def mix(word: np.uint64, steps: int) -> np.uint64:
    """The output of the stream that starts at `word`, after `steps` steps."""
    mixed = np.uint64(word) + np.uint64(steps) * _STEP
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@rule
def uniform(streams: np.ndarray, which: int) -> float:
    """A draw from [0, 1)."""
    streams[which] += _STEP
    return (mix(streams[which], 0) >> np.uint64(11)) * 2.0**-53


if numba.config.DISABLE_JIT:  # the overflow is intended, but NumPy's scalars warn of it
    mix = np.errstate(over="ignore")(mix)
    uniform = np.errstate(over="ignore")(uniform)


@rule
def below(streams: np.ndarray, which: int, limit: int) -> int:
    return int(uniform(streams, which) * limit)


@rule
def draw_latency(
    streams: np.ndarray, which: int, latency: np.ndarray, quantiles: np.ndarray
) -> int:
    """Draw how long a hand takes, in whole milliseconds and never below 0."""
    if latency[MEASURED]:
        measured = quantiles[int(latency[MEASURED]) - 1]
        ms = interpolated(streams, which, measured) + (latency[MU] - measured["mean"])
    else:
        ms = ex_gaussian(streams, which, latency[MU], latency[SIGMA], latency[TAU])
    return max(0, int(ms + 0.5))


@hot
def ex_gaussian(streams: np.ndarray, which: int, ms: float, sigma: float, tau: float) -> float:
    if sigma > 0:
        radius = math.sqrt(-2 * math.log(1 - uniform(streams, which)))
        ms += sigma * radius * math.cos(2 * math.pi * uniform(streams, which))
    if tau > 0:
        ms -= tau * math.log(1 - uniform(streams, which))
    return ms


@hot
def interpolated(streams: np.ndarray, which: int, measured: Record) -> float:
    place = uniform(streams, which) * (measured["count"] - 1)
    low, high = measured["ms"][int(place)], measured["ms"][int(place) + 1]
    return low + (high - low) * (place - int(place))
