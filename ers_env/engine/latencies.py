"""Latencies in the form that the kernel reads, and their draw for each game."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ers_env import seeds
from ers_env.kernel.state import MEASURED, MU, QUANTILES, SIGMA, TAU
from ers_env.latency import MAX_MS, AnyLatency, Measured
from ers_env.parsing import items, number, refuse

VARIED_MU_MS = 200, 700
VARIED_SPREAD = -0.3, 1.5  # a factor below 0 counts as 0, so a sixth of these hands never vary


def parse_range(name: str, value: object) -> tuple[float, ...]:
    bounds = tuple(number(name, each, 0, MAX_MS) for each in items(() if value is None else value))
    if bounds and (len(bounds) != 2 or bounds[0] > bounds[1]):
        raise refuse(name, "the lowest and then the highest mu", value)
    return bounds


class HandDraw(NamedTuple):
    """How latencies differ from game to game. Each field is the training setting of its name."""

    latency_range: tuple[float, ...] = ()
    varied_hands: float = 0
    varied_spread: bool = False

    def vary(self, latencies: np.ndarray, game_seeds: np.ndarray) -> None:
        """Change encoded `latencies`, a row of seats for each game, by draws from its seed."""
        if not (self.latency_range or self.varied_hands):
            return
        draws = seeds.uniforms(game_seeds, 3 + latencies.shape[1], seeds.HANDS)
        if self.latency_range:
            latencies[..., MU] = np.interp(draws[:, 3:], (0, 1), self.latency_range)
        varied = draws[:, 0] < self.varied_hands
        latencies[varied, 0, MU] = np.interp(draws[varied, 1], (0, 1), VARIED_MU_MS)
        if self.varied_spread:
            varied &= latencies[:, 0, MEASURED] == 0  # quantiles can be shifted, but not spread
            factors = np.interp(draws[varied, 2:3], (0, 1), VARIED_SPREAD).clip(0)
            latencies[varied, 0, SIGMA : TAU + 1] *= factors


class QuantileStore:
    """The quantiles of the measured latencies that some tables use, each kept once."""

    def __init__(self) -> None:
        self.records = np.zeros(0, QUANTILES)
        self._places: dict[Measured, int] = {}  # each latency's place in `records`, from 1
        self._free: list[int] = []
        self._tidy_at = 16

    def encode(self, rows: Sequence[Sequence[AnyLatency]], *in_use: np.ndarray) -> np.ndarray:
        """Turn each latency into mu, sigma, tau, and the place of its quantiles (0 if none).

        `in_use` holds every earlier result that is still needed. Other places may be reused.
        """
        if len(self._places) > self._tidy_at:
            used = set(np.concatenate([np.unique(each[..., MEASURED]) for each in in_use]).tolist())
            self._free += [place for place in self._places.values() if place not in used]
            self._places = {key: place for key, place in self._places.items() if place in used}
            self._tidy_at = 2 * len(self._places) + 16
        return np.array([[self._encode(latency) for latency in row] for row in rows], np.float64)

    def _encode(self, latency: AnyLatency) -> tuple[float, ...]:
        if not isinstance(latency, Measured):
            return *latency, 0
        if latency not in self._places:
            if not self._free:
                self._free += range(2 * len(self.records) + 1, len(self.records), -1)
                self.records = np.append(self.records, np.zeros(len(self._free), QUANTILES))
            self._places[latency] = self._free.pop()
            record, count = self.records[self._places[latency] - 1], len(latency.quantiles)
            record["count"], record["mean"] = count, latency.mean
            record["ms"][:count] = latency.quantiles
        return latency.mean, latency.deviation, 0, self._places[latency]
