"""The histogram of reaction times, under their latency's curve."""

from pathlib import Path

import numpy as np

from ers_env.files import whole_file
from ers_env.latency import AnyLatency

MOST_BARS = 100


def save_plot(path: Path, times_ms: np.ndarray, latency: AnyLatency) -> None:
    from matplotlib.figure import Figure

    edges = _bar_edges(times_ms)
    width = edges[1] - edges[0]
    along, span = np.arange(edges[0] // 1, edges[-1]), np.ceil(width)
    shares = latency.cdf(along + span / 2) - latency.cdf(along - span / 2)
    expected = shares * len(times_ms) * width / span

    figure = Figure(figsize=(7, 4), dpi=150, layout="constrained")
    axes = figure.subplots()
    axes.hist(times_ms, list(edges), color="#a9c4de", label=f"{len(times_ms):,} measured times")
    axes.plot(along, expected, color="#b3421b", linewidth=2, label=f"latency: {latency.label}")
    axes.set(xlabel="reaction time (ms)", ylabel=f"trials in each {width:.3g} ms")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    with whole_file(path) as draft:
        figure.savefig(draft)


def _bar_edges(times_ms: np.ndarray) -> np.ndarray:
    """Each bar spans whole steps of the clock, or some would catch a step more than others."""
    step = float(np.median(np.diff(np.unique(times_ms))))
    quartiles = np.quantile(times_ms, [0.25, 0.75])
    wanted = max(np.ptp(quartiles) / len(times_ms) ** (1 / 3), np.ptp(times_ms) / MOST_BARS)
    width = step * np.ceil(wanted / step)
    return np.arange(times_ms.min() - step / 2, times_ms.max() + width, width)
