"""The report's plots, as SVG to go inside a page. No user's text enters them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ers_training.bench.results import Performance, Profile, Timing
from ers_training.reports.svg import INK, STYLE, inline_svg

BLUE, ORANGE, GREY = "#1f63a8", "#d9730d", "#d3d7dc"


def latency_plot(
    result: Performance,
    reference: Profile | None,
    others: Sequence[Performance],
    fair: float,
    key: str,
) -> str:
    """An agent's win rate against its own latency, in front of a reference's and the others'."""
    with _panel() as (figure, axes):
        for other in others:
            axes.plot(*_curve(other)[:2], color=GREY, linewidth=0.8)
        if reference:
            axes.plot(*_curve(reference)[:2], color=INK, linewidth=1, linestyle="--")
        shifts, rates, intervals = _curve(result)
        axes.axhline(fair, color=INK, linewidth=0.8, linestyle=":")
        axes.fill_between(shifts, *intervals.T, color=BLUE, alpha=0.18, linewidth=0, zorder=2)
        axes.plot(shifts, rates, color=BLUE, marker="o", markersize=2.5)
        if result["handicap_ms"] is not None:
            axes.plot(result["handicap_ms"], fair, "D", color=ORANGE, markersize=6)
        axes.set(xlabel="added to its latency (ms)", ylabel="games won", ylim=(-0.03, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 3, 5]))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return inline_svg(figure, key)


def timing_plot(timing: Timing, key: str) -> str:
    """When an agent's hands leave and land, as shares of all that left."""
    left, landed = timing["left"], timing["landed"]
    edges = timing["first_bin_ms"] + timing["bin_ms"] * np.arange(len(left) + 1)
    hands = sum(left)
    with _panel() as (figure, axes):
        for label, counts, colour in ("leave", left, BLUE), ("land", landed, ORANGE):
            shares = 100 * np.array(counts) / max(hands, 1)
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.75, label=label)
        axes.axvline(0, color=INK, linewidth=0.8, linestyle=":")
        axes.set(xlabel="time from the flip (ms)", ylabel="% of hands", xlim=edges[[0, -1]])
        axes.set_ylim(0, None if hands else 100)
        axes.legend(loc="upper right", title=f"{hands:,} hands")
        return inline_svg(figure, key)


def _curve(result: Performance | Profile) -> list[np.ndarray]:
    points = [(p["shift_ms"], p["win_rate"], p["win_rate_ci"]) for p in result["latency_curve"]]
    return [np.array(column) for column in zip(*points, strict=True)]


@contextmanager
def _panel() -> Iterator[tuple[Figure, Axes]]:
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure()
        yield figure, figure.add_axes((0.155, 0.18, 0.8, 0.79))
