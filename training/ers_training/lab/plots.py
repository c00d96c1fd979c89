"""The plots that the notebooks share. Importing this sets their style."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from ers_env import SLAP, WAIT
from ers_env.one_pile import encode

PLAN_NAMES = [*map(str, range(0, 900, 100)), "on sight"]  # the race's fixed times

plt.rcParams.update(
    {
        "axes.spines.right": False,
        "axes.spines.top": False,
        "figure.constrained_layout.use": True,
        "figure.figsize": (7, 3.6),
        "legend.frameon": False,
    }
)


def plot_win_rates(results: Mapping[str, Mapping[str, Any]], fair_share: float = 0.25) -> None:
    """A point and its 95% interval for each named result of `evaluate`."""
    _, axes = plt.subplots(figsize=(7, 1.2 + 0.35 * len(results)))
    for row, result in enumerate(results.values()):
        axes.plot(result["win_rate_ci"], [row, row], color="C0", linewidth=2)
        axes.plot(result["win_rate"], row, "o", color="C0")
    axes.axvline(fair_share, color="grey", linestyle=":", label="a fair share")
    axes.set_yticks(range(len(results)), list(results))
    axes.set(xlabel="share of games won, with its 95% interval", ylim=(len(results) - 0.5, -0.5))
    axes.set_xlim(left=0)
    axes.figure.legend(loc="outside upper right")
    plt.show()


def plot_grades(curves: Mapping[str, Sequence[Sequence[float]]]) -> None:
    """A line for each named list of rows that begin with episodes and a grade."""
    figure, axes = plt.subplots()
    for name, curve in curves.items():
        axes.plot(*np.transpose(curve)[:2], marker=".", label=name)
    axes.axhline(0.95, color="grey", linestyle=":", label="the pass mark")
    axes.set(xlabel="episodes", ylabel="grade: share of the optimum")
    figure.legend(loc="outside right upper")
    plt.show()


def plot_q_tables(tables: Mapping[str, np.ndarray]) -> None:
    """For each named Q-table, how much better a slap is than a wait while the hand is free."""
    # A pattern needs two cards, and the rival takes it before age 3: other cells never occur.
    columns = [(age, False) for age in range(5)] + [(age, True) for age in range(3)]
    rows = np.array([[encode(pile, *column, 0) for column in columns] for pile in range(9)])
    figure, panels = plt.subplots(
        1, len(tables), figsize=(4.4 * len(tables) + 0.8, 4.2), sharey=True, squeeze=False
    )
    for axes, (name, q) in zip(panels[0], tables.items(), strict=True):
        gains = q[rows, SLAP] - q[rows, WAIT]
        gains[:2, 5:] = np.nan
        image = _draw_gains(axes, gains)
        axes.axvline(4.5, color="black")
        axes.set_xticks(range(len(columns)), [str(age) for age, _ in columns])
        axes.secondary_xaxis("top").set_xticks([2, 6], ["no pattern", "slappable"])
        axes.set(title=name, xlabel="age: ticks since the gap began")
    panels[0, 0].set(ylabel="cards in the pile", yticks=range(9))
    figure.colorbar(image, ax=panels, label="Q(slap) − Q(wait); blue slaps", extend="both")
    plt.show()


def plot_payoffs(payoffs: np.ndarray) -> None:
    """The race's mean reward for each fixed time against each other."""
    figure, axes = plt.subplots(figsize=(7.5, 4.6))
    figure.colorbar(_draw_gains(axes, payoffs), label="your mean reward; blue wins", extend="both")
    axes.set_xticks(range(len(PLAN_NAMES)), PLAN_NAMES)
    axes.set_yticks(range(len(PLAN_NAMES)), PLAN_NAMES)
    axes.set(xlabel="column: the rival slaps from (ms)", ylabel="row: you slap from (ms)")
    axes.invert_yaxis()  # Row 0 is on top, as when the matrix is printed.
    plt.show()


def plot_mixes(mixes: Mapping[str, np.ndarray]) -> None:
    """Bars for each named array of chances that the first hand leaves in each of the race's ticks.
    What they leave over is the chance of waiting for the card."""
    _, axes = plt.subplots()
    places, width = np.arange(len(PLAN_NAMES)), 0.8 / len(mixes)
    for number, (name, mix) in enumerate(mixes.items()):
        blind = mix[: len(places) - 1]
        left = places - 0.4 + number * width
        axes.bar(left, [*blind, 1 - sum(blind)], width, align="edge", label=name)
    axes.set_xticks(places, PLAN_NAMES)
    axes.set(xlabel="when the first hand leaves (ms)", ylabel="chance")
    axes.legend()
    plt.show()


def _draw_gains(axes: Axes, gains: np.ndarray) -> AxesImage:
    for row, column in np.argwhere(~np.isnan(gains)):
        gain = gains[row, column]
        text = f"{gain:+.2f}" if abs(gain) >= 0.005 else "0"
        colour = "white" if abs(gain) > 0.6 else "black"
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8)
    return axes.imshow(gains, cmap="RdBu", vmin=-1, vmax=1, origin="lower", aspect="auto")
