"""When to slap, by the pile and the chance of a pattern, and what a faster hand is worth."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ers_env import InputError, race
from ers_env.files import whole_file
from ers_env.race.hands import TooLarge
from ers_env.race.options import RaceOptions
from ers_training.output.terminal import progress_bar

PILES = 1, 2, 3, 4, 6, 8, 12, 16, 24
CHANCES = 1.0, 0.5, 0.15
FASTER_MS = range(0, 101, 10)
UPRIGHT: Any = {"rotation": 90, "ha": "center", "va": "center", "color": "grey"}


def save_plot(path: Path, options: RaceOptions) -> None:
    """Each panel varies the race of `options`, and shows seat 0's side of it."""
    piles = sorted({*PILES, options.pile})
    chances = sorted({*CHANCES, options.chance}, reverse=True)
    own, rival = options.latency_ms
    given = options.as_dict()
    first_hands = np.full((len(chances), len(piles), options.ticks), np.nan)
    values = np.full(len(FASTER_MS), np.nan)
    with progress_bar("solving", len(piles) * len(chances) + len(FASTER_MS)) as advance:
        for row, column in np.ndindex(len(chances), len(piles)):
            with suppress(TooLarge):
                changed = {"chance": chances[row], "pile": piles[column]}
                first_hands[row, column] = race.solve(**given | changed).first_hand[0]
            advance(1)
        for step, ms in enumerate(FASTER_MS):
            with suppress(InputError):  # too large, or faster than instant
                values[step] = race.solve(**given | {"latency_ms": [own.shifted(-ms), rival]}).value
            advance(1)

    figure = Figure(figsize=(3.4 * len(chances) + 0.6, 6.6), dpi=110, layout="constrained")
    above, below = figure.subfigures(2, squeeze=False, height_ratios=[3, 2]).flat
    above.suptitle("When the first hand leaves, in percent of races", fontweight="bold")
    panels = above.subplots(1, len(chances), sharey=True)
    for axes, chance, first_hand in zip(panels, chances, first_hands, strict=True):
        _draw_times(axes, first_hand, piles, options.tick_ms)
        axes.set_title(f"{100 * chance:g}% chance of a pattern")
    panels[0].set_ylabel("time after the last card")
    below.suptitle("What each 10 ms of a faster hand is worth", fontweight="bold")
    _draw_gains(below.subplots(), np.diff(values), options)
    with whole_file(path) as draft:
        figure.savefig(draft)


def _draw_times(axes: Axes, first_hand: np.ndarray, piles: list[int], tick_ms: int) -> None:
    shares = 100 * np.vstack([first_hand.T, 1 - first_hand.sum(axis=1)])
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, origin="lower", aspect="auto")
    for row, column in np.argwhere(shares >= 0.5):
        share = shares[row, column]
        style: Any = {"color": "white" if share > 55 else "black", "fontsize": 8}
        axes.text(column, row, f"{share:.0f}", ha="center", va="center", **style)
    ticks = len(shares) - 1
    for column in np.flatnonzero(np.isnan(shares[0])).tolist():
        axes.text(column, ticks / 2, "too large to solve", **UPRIGHT)
    named = range(0, ticks, 1 + ticks // 20)
    axes.set_yticks([*named, ticks], [*(f"{tick * tick_ms} ms" for tick in named), "on sight"])
    axes.set_xticks(range(len(piles)), map(str, piles))
    axes.axhline(ticks - 0.5, color="grey", linewidth=0.8)
    axes.set_xlabel("cards in the pile")


def _draw_gains(axes: Axes, gains: np.ndarray, options: RaceOptions) -> None:
    bars = axes.bar(FASTER_MS[:-1], gains.round(3) + 0, width=9.5, align="edge", color="#3b7fb8")
    axes.bar_label(bars, fmt="%.3f", fontsize=8)
    for step in np.flatnonzero(np.isnan(gains)):
        axes.text(
            FASTER_MS[step] + 5, 0.5, "too fast", transform=axes.get_xaxis_transform(), **UPRIGHT
        )
    axes.set_title(f"a pile of {options.pile}, and a {100 * options.chance:g}% chance of a pattern")
    axes.set(xlabel=f"ms faster than {options.latency_ms[0].label}", xticks=FASTER_MS)
    axes.set(ylabel="cards in each race", xlim=(-1, FASTER_MS[-1] + 1), ymargin=0.15)
    axes.spines[["top", "right"]].set_visible(False)
