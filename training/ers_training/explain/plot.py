"""The picture of an explanation: the steps from B's win rate to A's."""

from pathlib import Path
from textwrap import fill

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

from ers_env.files import whole_file
from ers_training.explain.results import Explanation
from ers_training.reports.svg import INK, STYLE

BLUE, ORANGE, GREY = "#1f63a8", "#d9730d", "#8a939d"


def write_plot(path: Path, found: Explanation) -> None:
    situations, (a_rate, b_rate) = found["situations"], found["win_rates"]
    worths = np.array([each["worth"] for each in situations])
    levels = b_rate + np.append(0, worths.cumsum())  # The win rate before each step, and at last.
    steps, last = np.arange(1, len(levels)), len(levels)
    ends = levels[:-1] + np.transpose([each["worth_ci"] for each in situations])
    figures = [f"{b_rate:.3f}", *(f"{worth:+z.3f}" for worth in worths), f"{a_rate:.3f}"]
    names = [found["b"], *(each["name"] for each in situations), found["a"]]
    with matplotlib.style.context(["default", STYLE, {"text.parse_math": False}]):
        figure = Figure(figsize=(7.2, 3.4), layout="constrained")
        axes = figure.subplots()
        axes.barh([0, last], [b_rate, a_rate], 0.6, color=GREY)
        axes.barh(steps, worths, 0.6, levels[:-1], color=np.where(worths > 0, BLUE, ORANGE))
        axes.vlines(levels, np.arange(last) - 0.3, np.arange(last) + 1.3, INK, linewidth=0.6)
        axes.hlines(steps, ends[0], ends[1], "black", linewidth=1.2)
        axes.use_sticky_edges = False
        axes.set_yticks(range(last + 1), [fill(name, 28) for name in names])
        axes.secondary_yaxis("right").set_yticks(range(last + 1), figures)
        axes.set(xlim=(0, None), ylim=(last + 0.6, -0.6))
        axes.set_xlabel(fill(f"win rate against {found['against']}, with 95% intervals", 70))
        axes.set_title(f"Where the difference of {found['difference']:+z.3f} arises", loc="left")
        with whole_file(path) as draft:
            figure.savefig(draft, dpi=150)
