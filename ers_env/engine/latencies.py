"""Latencies in the form that the kernel reads."""

from collections.abc import Sequence

import numpy as np

from ers_env.kernel.state import MEASURED, QUANTILES
from ers_env.latency import AnyLatency, Measured


class QuantileStore:
    """The quantiles of the measured latencies that some tables use, each kept once."""

    def __init__(self) -> None:
        self.records = np.zeros(0, QUANTILES)
        self._places: dict[Measured, int] = {}  # from 1
        self._free: list[int] = []
        self._tidy_at = 16

    def encode(self, rows: Sequence[Sequence[AnyLatency]], *in_use: np.ndarray) -> np.ndarray:
        """For each latency: mu, sigma, tau, and the place of its quantiles, or 0.

        `in_use` are all the earlier results that still count. Other places may be used again.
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
