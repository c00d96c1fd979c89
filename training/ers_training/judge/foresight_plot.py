"""The forgetting curve: `foresight` against the flips since a card was last seen."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ers_env.files import whole_file
from ers_training.judge.foresight import Foresight, references
from ers_training.reports.svg import INK, STYLE

FEWEST_CARDS = 30  # of each kind, for a point to be drawn
LONGEST_NAME = 38


def write_plot(path: Path, task: str, agents: Sequence[tuple[str, Foresight]]) -> None:
    with matplotlib.style.context(["default", STYLE, {"text.parse_math": False}]):
        figure = Figure(figsize=(7.2, 4 + 0.1 * len(agents)), layout="constrained")
        axes, lines, labels = figure.subplots(), [], []
        for name, foresight in agents:
            lines += axes.plot(*_points(foresight), marker="o", markersize=3.5, zorder=3)
            labels.append(name if len(name) <= LONGEST_NAME else "…" + name[-LONGEST_NAME:])
        for (name, foresight), dashes in zip(references(task).items(), ("--", ":"), strict=True):
            lines += axes.plot(*_points(foresight), color=INK, linestyle=dashes, linewidth=1.2)
            labels.append(f"{name} (reference)")
        axes.axhline(0, color="#d3d7dc", linewidth=0.8, zorder=0)
        axes.set_title(f"Foresight on {task}", loc="left")
        axes.set_xlabel("flips since the card was last seen")
        axes.set_ylabel("hand ahead of a card that makes a pattern,\nless hand ahead of another")
        axes.set(xlim=(0, None), ylim=(None, 1.03))
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(lines, labels, loc="outside lower center", ncols=2)
        with whole_file(path) as draft:
            figure.savefig(draft, dpi=150)


def _points(foresight: Foresight) -> np.ndarray:
    sure = (
        row for row in foresight["curve"] if min(row["patterns"], row["others"]) >= FEWEST_CARDS
    )
    return np.array([(np.mean(row["flips_ago"]), row["gap"]) for row in sure]).reshape(-1, 2).T
