"""Latencies: the time from choosing to slap to touching the pile, in milliseconds."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ers_env.cards import MAX_SEATS
from ers_env.kernel.state import MAX_QUANTILES
from ers_env.parsing import InputError, as_number, choice, plain, refuse

MAX_MS = 60_000


class Latency(NamedTuple):
    """An ex-Gaussian: a normal draw plus an exponential one of mean `tau`."""

    mu: float
    sigma: float = 0
    tau: float = 0

    @property
    def mean(self) -> float:
        return self.mu + self.tau

    @property
    def deviation(self) -> float:
        return math.hypot(self.sigma, self.tau)

    @property
    def label(self) -> str:
        return str(self)

    def cdf(self, ms: ArrayLike) -> np.ndarray:
        """The chance that a draw, which is whole and never negative, is at most `ms`."""
        from scipy import stats  # slow to import

        mu, sigma, tau = self
        if sigma and tau:
            return stats.exponnorm.cdf(_rounds_below(ms), tau / sigma, mu, sigma)
        if sigma or tau:
            return (stats.norm if sigma else stats.expon).cdf(_rounds_below(ms), mu, sigma or tau)
        return (mu < _rounds_below(ms)).astype(float)

    def shifted(self, ms: float) -> "Latency":
        return self._replace(mu=self.mu + ms)

    def __str__(self) -> str:
        return _joined(self)


@dataclass(frozen=True)
class Measured:
    """Quantiles, evenly spaced in probability from 0 to 1. A draw is interpolated among them."""

    quantiles: tuple[float, ...]

    mu = property(lambda self: self.mean)  # the state shows a measured latency's mean as its mu

    @cached_property
    def mean(self) -> float:
        return _average([(low + high) / 2 for low, high in pairwise(self.quantiles)])

    @cached_property
    def deviation(self) -> float:
        spans = pairwise(ms - self.mean for ms in self.quantiles)
        return math.sqrt(_average([(a * a + a * b + b * b) / 3 for a, b in spans]))

    @property
    def label(self) -> str:
        """A short name, for tables and plots."""
        return f"measured, {self.mean:.0f} ± {self.deviation:.0f}"

    def cdf(self, ms: ArrayLike) -> np.ndarray:
        """The chance that a draw, which is whole, is at most `ms`."""
        chances = np.linspace(0, 1, len(self.quantiles))
        return np.interp(np.nextafter(_rounds_below(ms), -np.inf), self.quantiles, chances)

    def shifted(self, ms: float) -> "Measured":
        return Measured(tuple(max(0.0, each + ms) for each in self.quantiles))

    def __str__(self) -> str:
        return f"q:{_joined(self.quantiles)}"


AnyLatency: TypeAlias = Latency | Measured

PRESETS = {"human": Latency(380, 54, 66), "quick": Latency(261, 26, 45), "instant": Latency(0)}
_FORMS = (
    f"a number from 0 to {MAX_MS:,}, three such as 'mu/sigma/tau', quantiles such as "
    f"'q:250/340/900' (from ers_env.measured_latency), or {', '.join(PRESETS)}"
)


def parse_latency(value: object, name: str = "latency_ms") -> AnyLatency:
    """One seat's latency."""
    value = str(value) if isinstance(value, AnyLatency) else plain(value)
    if isinstance(value, str) and value.strip().isalpha():
        try:
            return PRESETS[choice(name, value, PRESETS)]
        except InputError as error:
            raise InputError(f"{error}, a number, 'mu/sigma/tau' or 'q:250/340/900'") from None
    latency: AnyLatency
    if isinstance(value, str) and value.strip().lower().startswith("q:"):
        latency = _parse_quantiles(value.strip()[2:].split("/"), name)
    else:
        texts = value.split("/") if isinstance(value, str) else [value]
        parts = [as_number(text) for text in texts]
        if len(parts) not in (1, 3) or not all(0 <= part <= MAX_MS for part in parts):
            raise refuse(name, _FORMS, value)
        latency = Latency(*map(float, parts))
    if 0 < latency.mu < 1:
        warnings.warn(f"{name} is in milliseconds: {latency.mu:g} is almost no delay", stacklevel=1)
    return latency


def parse_latencies(value: object, num_players: int) -> tuple[AnyLatency, ...]:
    """A latency for each seat, from one for all or a list."""
    value = plain(value)
    if isinstance(value, Latency) or not isinstance(value, list | tuple | Mapping):
        return (parse_latency(value),) * num_players
    if len(value) != num_players or isinstance(value, Mapping):
        hint = " (ers_env.measured_latency makes one from times)" * (len(value) > MAX_SEATS)
        allowed = f"one latency{hint}, or a list with one for each of {num_players} seats"
        raise refuse("latency_ms", allowed, value)
    return tuple(parse_latency(each) for each in value)


def _parse_quantiles(texts: list[str], name: str) -> Measured:
    if not 2 <= len(texts) <= MAX_QUANTILES:
        raise InputError(
            f"{name} must have 2 to {MAX_QUANTILES} quantiles after 'q:', separated by slashes, "
            f"not {len(texts):,}: ers_env.measured_latency makes them from any times"
        )
    for text in texts:
        if not 0 <= as_number(text) <= MAX_MS:
            raise refuse(f"a quantile of {name}", f"a number from 0 to {MAX_MS:,}", text)
    quantiles = tuple(float(text) + 0 for text in texts)  # adding 0 drops the sign of -0
    for low, high in pairwise(quantiles):
        if high < low:
            raise InputError(f"the quantiles of {name} must rise, but {high:g} follows {low:g}")
    return Measured(quantiles)


def _rounds_below(ms: ArrayLike) -> np.ndarray:
    """Return the bound below which a draw rounds to at most `ms`."""
    ms = np.asarray(ms, float)
    return np.where(ms < 0, -np.inf, np.floor(ms) + 0.5)


def _average(values: list[float]) -> float:
    """Average by adding in order, as the browser does. Other sums round differently."""
    return float(np.cumsum(values)[-1]) / len(values)


def _joined(parts: tuple[float, ...]) -> str:
    return "/".join(np.format_float_positional(float(part), trim="-") for part in parts)
