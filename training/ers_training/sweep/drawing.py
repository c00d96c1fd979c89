"""A sweep's chart as SVG."""

import textwrap
from itertools import islice
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from ers_env.render.captions import printable
from ers_training.reports.svg import INK, STYLE, inline_svg
from ers_training.sweep.charts import MEASURES, Chart, Row, spelt

# Okabe and Ito's colours, which readers who are colour-blind can tell apart.
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
MARKERS = "osD^v"
MOST_PANELS, MOST_LINES, COLUMNS = 12, 2 * len(COLOURS), 3
PANEL_INCHES = 3.7, 2.9


def draw(chart: Chart) -> tuple[str, bool]:
    """The SVG, and whether it had room for all of the chart's rows."""
    everything = chart.panels()
    panels = dict(islice(everything.items(), MOST_PANELS))
    labels = list(dict.fromkeys(label for lines in panels.values() for label in lines))
    looks = {label: _look(number) for number, label in enumerate(labels[:MOST_LINES])}
    with matplotlib.style.context(["default", STYLE, {"text.parse_math": False}]):
        figure = _figure(len(panels), looks)
        for axes, (title, lines) in zip(figure.axes, panels.items(), strict=True):
            shown = [(looks[label], rows) for label, rows in lines.items() if label in looks]
            if chart.option:
                _finals(axes, shown, [row.x for row in chart.rows])
            else:
                _curves(axes, shown)
            _mark_scale(axes, chart.measure, [row for rows in lines.values() for row in rows])
            axes.set_title(_text(title, 44), fontsize="medium")
            axes.set_xlabel(_text(chart.option or "steps of training", 44))
        for axes in figure.axes[::COLUMNS]:
            axes.set_ylabel(MEASURES[chart.measure])
        is_whole = len(everything) == len(panels) and len(labels) == len(looks)
        return inline_svg(figure, chart.name), is_whole


def _look(number: int) -> dict[str, Any]:
    turn, colour = divmod(number, len(COLOURS))
    marker = MARKERS[number % len(MARKERS)]
    return {"color": COLOURS[colour], "linestyle": ("-", "--")[turn], "marker": marker}


def _figure(panels: int, looks: dict[str, dict[str, Any]]) -> Figure:
    """Empty panels, above a legend."""
    columns, rows = min(panels, COLUMNS), -(-panels // COLUMNS)
    width = max(PANEL_INCHES[0] * columns, 5.2)
    names = [_text(label, 64) for label in looks if label]
    across = max(1, int(width // (0.7 + 0.075 * max(map(len, names), default=0))))
    legend_lines = -(-sum(1 + name.count("\n") for name in names) // across)
    figure = Figure((width, PANEL_INCHES[1] * rows + 0.22 * legend_lines), layout="constrained")
    for number in range(panels):
        figure.add_subplot(rows, columns, number + 1, sharey=figure.axes[0] if number else None)
    if names:
        handles = [Line2D([], [], markersize=4, **look) for label, look in looks.items() if label]
        figure.legend(handles, names, loc="outside lower center", ncols=across)
    return figure


def _curves(axes: Axes, lines: list[tuple[dict[str, Any], list[Row]]]) -> None:
    for look, rows in lines:
        steps, (values, lows, highs) = [row.x for row in rows], _columns(rows)
        axes.fill_between(steps, lows, highs, color=look["color"], alpha=0.16, linewidth=0)
        axes.plot(steps, values, markersize=3.5, markevery=-(-len(rows) // 12), **look)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _finals(axes: Axes, lines: list[tuple[dict[str, Any], list[Row]]], values: list[Any]) -> None:
    """Numbers lie on a scale and are joined by lines. Other values stand side by side."""
    names = list(dict.fromkeys(str(spelt(value)) for value in values))
    numeric = all(type(value) in (int, float) for value in values)
    for number, (look, rows) in enumerate(lines):
        if numeric:
            rows = sorted(rows, key=lambda row: row.x)
            places = [row.x for row in rows]
        else:
            aside = 0.5 * ((number + 0.5) / len(lines) - 0.5)
            places = [names.index(str(spelt(row.x))) + aside for row in rows]
            look = look | {"linestyle": "none"}
        centres, lows, highs = _columns(rows)
        errors = np.abs([centres - lows, highs - centres])
        axes.errorbar(places, centres, errors, markersize=5, capsize=2.5, elinewidth=1, **look)
        for place, row in zip(places, rows, strict=True):
            seeds = row.estimate.seeds
            axes.plot([place] * len(seeds), seeds, "_", color=look["color"], alpha=0.4)
    if not numeric:
        axes.set_xticks(range(len(names)), [_text(name, 16) for name in names])
        axes.set_xlim(-0.5, len(names) - 0.5)
        if len(names) * min(16, max(map(len, names))) > 48:
            axes.tick_params("x", labelrotation=90)
        return
    if max(values) >= 10 * min(values) > 0:
        axes.set_xscale("log")
        axes.minorticks_off()
    ticks = sorted(set(values))[:: -(-len(names) // 9)]
    axes.set_xticks(ticks, [EngFormatter(sep="")(t) if t >= 1e4 else f"{t:g}" for t in ticks])


def _columns(rows: list[Row]) -> np.ndarray:
    """Values, and the low and the high ends of their intervals."""
    return np.array([(value, *(ends or (value, value))) for *_, (value, ends, _) in rows]).T


def _mark_scale(axes: Axes, measure: str, rows: list[Row]) -> None:
    marks = {"win_rate": {row.group.fair_share for row in rows}, "recall_score": {0.0, 1.0}}
    for mark in marks.get(measure, {0.0}):
        axes.axhline(mark, color=INK, linewidth=0.8, linestyle=":", zorder=0)
    if measure in ("win_rate", "truncation_rate"):
        axes.set_ylim(-0.03, 1.03)


def _text(text: str, width: int) -> str:
    """A user's words, short enough to fit, and with no character that XML forbids."""
    return textwrap.fill(printable(text), width, max_lines=3, placeholder="…")
