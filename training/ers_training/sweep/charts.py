"""Which charts a sweep gives, each as rows of data that can be drawn or written as CSV."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ers_env.options import OPTION_NAMES
from ers_training.output.spreadsheets import csv_file
from ers_training.sweep.groups import Estimate, Group

MEASURES = {
    "recall_score": "recall score",
    "win_rate": "win rate",
    "mean_return": "mean return",
    "truncation_rate": "share of games truncated",
    "training_reward": "reward per 1,000 steps in training",
}
SETS_THE_GAME = (*OPTION_NAMES, "task", "tables")


class Row(NamedTuple):
    group: Group
    x: Any
    estimate: Estimate


class Chart(NamedTuple):
    measure: str
    option: str | None  # along the x axis. Without one, it is a learning curve
    swept: list[str]  # the settings of the grid that take more than one value
    rows: list[Row]

    @property
    def name(self) -> str:
        name = f"final-{self.measure}-by-{self.option}" if self.option else f"curve-{self.measure}"
        return "".join(letter if letter.isalnum() else "-" for letter in name)

    @property
    def title(self) -> str:
        measure = MEASURES[self.measure]
        return f"Final {measure} by {self.option}" if self.option else measure.capitalize()

    def opponent(self, group: Group) -> str | None:
        return None if self.measure == "training_reward" else group.against

    def panels(self) -> dict[str, dict[str, list[Row]]]:
        """Rows by the title of their panel, and then by the label of their line.

        Methods are compared within a game, so each game gets a panel if other settings vary too.
        """
        varied = [name for name in self.swept if name != self.option]
        lines = [name for name in varied if name not in SETS_THE_GAME] or varied
        games = [name for name in varied if name not in lines]
        panels: dict[str, dict[str, list[Row]]] = {}
        for row in self.rows:
            opponent = self.opponent(row.group)
            parts = label(row.group, games), opponent and f"against {opponent}"
            panel = panels.setdefault(", ".join(filter(None, parts)), {})
            panel.setdefault(label(row.group, lines), []).append(row)
        return panels

    def write_csv(self, path: Path) -> None:
        names = list(self.rows[0].group.settings)
        if self.option:
            header = [*names, "opponent"]
        else:
            header = [*("total_steps" if n == "steps" else n for n in names), "opponent", "steps"]
        with csv_file(path, [*header, "seeds", self.measure, "low", "high"]) as write:
            for group, x, (value, interval, seeds) in self.rows:
                where = [*map(spelt, group.settings.values()), self.opponent(group)]
                steps = [] if self.option else [x]
                write([*where, *steps, len(seeds), value, *(interval or (None, None))])


def charts_of(groups: list[Group]) -> list[Chart]:
    names = groups[0].settings
    swept = [name for name in names if len({repr(group.settings[name]) for group in groups}) > 1]
    charts = [
        Chart(measure, option, swept, list(_rows(groups, measure, option)))
        for option in (None, *swept)
        for measure in MEASURES
    ]
    return [chart for chart in charts if _is_worth_drawing(chart)]


def _rows(groups: list[Group], measure: str, option: str | None) -> Iterator[Row]:
    if measure == "training_reward":  # it has no opponent, so one group of each setting will do
        groups = list({repr(group.settings): group for group in groups}.values())
    for group in groups:
        if option:
            moments = [(group.settings[option], group.final)]
        else:
            moments = [*group.curve.items(), *group.training.items()]
        yield from (Row(group, x, known[measure]) for x, known in moments if measure in known)


def _is_worth_drawing(chart: Chart) -> bool:
    if chart.measure == "truncation_rate":
        return any(row.estimate.value for row in chart.rows)
    return bool(chart.rows)


def label(group: Group, names: list[str]) -> str:
    values = {name: spelt(group.settings[name]) for name in names}
    bare = ("method", "task")  # their values name themselves
    return ", ".join(str(v) if name in bare else f"{name}={v}" for name, v in values.items())


def spelt(value: object) -> object:
    """A setting's value much as a flag takes it. A number stays one."""
    if isinstance(value, list):
        return " ".join(str(spelt(each)) for each in value) or "none"
    return str(value).lower() if isinstance(value, bool) else value
