"""A chart as SVG."""

import textwrap
from itertools import cycle
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from ers_env.render.captions import printable
from ers_training.reports.svg import INK, STYLE, inline_svg
from ers_training.sweep.charts import MEASURES, Chart, Panel, Row, spelt

# Okabe and Ito's colours, which readers who are colour-blind can tell apart.
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
MARKERS = "osD^v<>"
REFERENCE = {"color": "#858d96", "linestyle": "--", "linewidth": 0.9, "markerfacecolor": "white"}
MOST_PANELS, MOST_LINES = 12, 2 * len(COLOURS)
PANEL_INCHES = 3.7, 2.9  # as wide as a phone

Look = dict[str, Any]


def draw(chart: Chart, most_columns: int) -> str:
    panels, looks = chart.panels()[:MOST_PANELS], _looks(chart)
    values = [row.x for row in chart.rows]
    names = list(dict.fromkeys(str(spelt(value)) for value in values))
    by_name = chart.option and not all(type(value) in (int, float) for value in values)
    with matplotlib.style.context(["default", STYLE, {"text.parse_math": False}]):
        height = PANEL_INCHES[1]
        if by_name:
            height = 1.2 + len(names) * max(
                0.34 + 0.24 * (chart.option == "method"), 0.1 * len(panels[0].lines)
            )
        figure = _figure(
            len(panels), min(len(panels), most_columns), height, looks, _legend(chart, looks)
        )
        for axes, panel in zip(figure.axes, panels, strict=True):
            lines = [(looks[label], rows) for label, rows in panel.lines.items() if label in looks]
            (axes.sharex if by_name else axes.sharey)(figure.axes[0])
            if by_name:
                _finals_by_name(axes, lines, names, with_steps=chart.option == "method")
            elif chart.option:
                _finals_by_number(axes, lines, values)
            else:
                _curves(axes, lines, chart.measure)
            _label(axes, chart, panel, sideways=bool(by_name))
        return inline_svg(figure, f"{chart.name}-{most_columns}")


def is_drawn_whole(chart: Chart) -> bool:
    labels = {label for panel in chart.panels() for label in panel.lines}
    return len(chart.panels()) <= MOST_PANELS and len(labels) == len(_looks(chart))


def _looks(chart: Chart) -> dict[str, Look]:
    lines = {label: rows for panel in chart.panels() for label, rows in panel.lines.items()}
    references = [label for label, rows in lines.items() if rows[0].group.source == "reference"]
    looks: dict[str, Look] = {}
    for number, label in enumerate([each for each in lines if each not in references][:MOST_LINES]):
        turn, colour = divmod(number, len(COLOURS))
        style = {"linestyle": ("-", "-.")[turn], "linewidth": 1.8, "zorder": 3}
        looks[label] = {"color": COLOURS[colour], "marker": MARKERS[colour], **style}
    for label, marker in zip(references, cycle(MARKERS)):
        looks[label] = REFERENCE | {"marker": marker}
    return looks


def _legend(chart: Chart, looks: dict[str, Look]) -> list[str]:
    """Name the lines. Final scores after different amounts of training also get their steps."""
    labels, panels = list(filter(None, looks)), chart.panels()
    steps = [_steps([row for p in panels for row in p.lines.get(label, ())]) for label in labels]
    differ = chart.option and "steps" not in chart.swept and len(set(steps)) > 1
    names = _shortened(labels, 42, lines=3)
    return [f"{name}\n{each}" if differ else name for name, each in zip(names, steps, strict=True)]


def _steps(rows: list[Row]) -> str:
    steps = sorted(max(curve) for row in rows for curve in row.group.curves)
    ends = (EngFormatter(sep="")(float(f"{end:.3g}")) for end in steps[:1] + steps[-1:])
    return f"{' to '.join(dict.fromkeys(ends))} steps"


def _figure(
    panels: int, columns: int, height: float, looks: dict[str, Look], names: list[str]
) -> Figure:
    """Make empty panels above a legend, which has `names` for the `looks` that have a label."""
    rows, width = -(-panels // columns), PANEL_INCHES[0] * columns
    longest = max((len(line) for name in names for line in name.split("\n")), default=0)
    across = max(1, int(width // (0.7 + 0.075 * longest)))
    legend_lines = -(-sum(1 + name.count("\n") for name in names) // across)
    figure = Figure((width, height * rows + 0.21 * legend_lines), layout="constrained")
    for part in figure.subfigures(rows, columns, squeeze=False).flat[:panels]:
        part.add_subplot()
    if names:
        handles = [Line2D([], [], markersize=4.5, **looks[label]) for label in looks if label]
        figure.legend(handles, names, loc="outside lower center", ncols=across)
    return figure


def _curves(axes: Axes, lines: list[tuple[Look, list[Row]]], measure: str) -> None:
    for look, reached in lines:
        group = reached[0].group
        # The mean is drawn only where it has every seed. Beyond that, each is drawn alone.
        rows = [row for row in reached if len(row.summary.seeds) == len(row.group.seeds)]
        steps, values = [row.x for row in rows], [row.summary.value for row in rows]
        axes.plot(steps, values, markersize=4, markevery=max(1, -(-len(rows) // 12)), **look)
        if group.source == "reference":
            continue
        if has_band := any(row.summary.coverage for row in rows):
            axes.fill_between(steps, *_ends(rows), color=look["color"], alpha=0.16, linewidth=0)
        if len(group.seeds) > 1 and (not has_band or len(rows) < len(reached)):
            for seed in group.each_seed:
                points = [(x, at[measure].value) for x, at in seed.curve.items() if measure in at]
                faint = {"color": look["color"], "alpha": 0.5, "linewidth": 0.8, "markersize": 3}
                axes.plot(*zip(*points, strict=True), marker="o", markevery=[-1], **faint)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _finals_by_number(axes: Axes, lines: list[tuple[Look, list[Row]]], values: list[Any]) -> None:
    for look, unsorted in lines:
        rows = sorted(unsorted, key=lambda row: row.x)
        places = [row.x for row in rows]
        axes.plot(places, [row.summary.value for row in rows], markersize=5, **look)
        axes.vlines(places, *_ends(rows), color=look["color"], linewidth=1)
        axes.plot(*_seeds(places, rows), "_", color=look["color"], alpha=0.6)
    if max(values) >= 10 * min(values) > 0:
        axes.set_xscale("log")
        axes.minorticks_off()
    ticks = sorted(set(values))[:: -(-len(set(values)) // 6)]
    axes.set_xticks(ticks, [EngFormatter(sep="")(t) if t >= 1e4 else f"{t:g}" for t in ticks])


def _finals_by_name(
    axes: Axes, lines: list[tuple[Look, list[Row]]], names: list[str], with_steps: bool
) -> None:
    """Draw a row for each name, with the scores along the x axis."""
    shown: dict[str, list[Row]] = {name: [] for name in names}
    for row in (row for _, rows in lines for row in rows):
        shown[str(spelt(row.x))].append(row)
    names = [name for name in names if shown[name]]
    for look, rows in lines:
        places = []
        for row in rows:
            beside = shown[name := str(spelt(row.x))]
            places.append(names.index(name) + 0.7 * ((beside.index(row) + 0.5) / len(beside) - 0.5))
        values = [row.summary.value for row in rows]
        axes.plot(values, places, markersize=5, **look)[0].set_linestyle("none")
        axes.hlines(places, *_ends(rows), color=look["color"], linewidth=1)
        axes.plot(*reversed(_seeds(places, rows)), "|", color=look["color"], alpha=0.6)
    labels = zip(_shortened(names, 22, lines=2), names, strict=True)
    ticks = [label + f"\n{_steps(shown[name])}" * with_steps for label, name in labels]
    axes.set_yticks(range(len(names)), ticks)
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5]))  # the names leave little room
    axes.set_ylim(len(names) - 0.5, -0.5)


def _ends(rows: list[Row]) -> np.ndarray:
    """Return the low and the high ends of the intervals that cover 95%."""
    none = np.nan, np.nan
    return np.array([row.summary.interval if row.summary.coverage else none for row in rows]).T


def _seeds(places: list[float], rows: list[Row]) -> tuple[np.ndarray, np.ndarray]:
    seeds = [row.summary.seeds for row in rows]
    return np.repeat(places, list(map(len, seeds))), np.concatenate(seeds)


def _label(axes: Axes, chart: Chart, panel: Panel, sideways: bool) -> None:
    """Label a panel. `sideways` puts the measure along the x axis."""
    title = "\n".join(_text(line, 44, lines=3) for line in panel.title.split("\n"))
    axes.figure.suptitle(title, fontsize="medium")
    if sideways:
        axes.set_xlabel(MEASURES[chart.measure])
    else:
        axes.set(xlabel=chart.option or "steps of training", ylabel=MEASURES[chart.measure])
    fair_shares = {1 / row.group.table.num_players for row in panel.rows}
    marks = {"win_rate": fair_shares, "recall_score": {0.0, 1.0}}
    for mark in marks.get(chart.measure, {0.0}):
        line = axes.axvline if sideways else axes.axhline
        line(mark, color=INK, linewidth=0.8, linestyle=":", zorder=0)
    if chart.measure in ("win_rate", "truncation_rate"):
        (axes.set_xlim if sideways else axes.set_ylim)(-0.03, 1.03)


def _shortened(names: list[str], width: int, lines: int) -> list[str]:
    """Shorten names to fit, and number any that then look the same."""
    short = [_text(name, width, lines) for name in names]
    return [
        text + f" ({short[: n + 1].count(text)})" * (short.count(text) > 1)
        for n, text in enumerate(short)
    ]


def _text(text: str, width: int, lines: int) -> str:
    """Wrap a user's words, without the characters that XML forbids. If they need too many lines,
    leave out the middle, as names often differ at their ends."""
    wrapped = textwrap.wrap(text := printable(text), width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = ["…" + text[1 - width :]]
    return "\n".join(wrapped)
