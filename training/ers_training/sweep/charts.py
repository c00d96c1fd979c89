"""Chooses a report's charts. Each is rows of data, which can be drawn or written as CSV."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ers_env.options import OPTION_NAMES
from ers_training.judge.across_seeds import Summary
from ers_training.sweep.groups import Group

MEASURES = {
    "recall_score": "recall score",
    "win_rate": "win rate",
    "mean_return": "mean return",
    "truncation_rate": "share of games truncated",
    "training_reward": "reward per 1,000 steps in training",
}
SETS_THE_TABLE = (*OPTION_NAMES, "task")


class Row(NamedTuple):
    group: Group
    x: Any
    summary: Summary


class Panel(NamedTuple):
    title: str
    lines: dict[str, list[Row]]  # by their labels

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.lines.values() for row in rows]


class Chart(NamedTuple):
    measure: str
    option: str | None  # the setting that final scores are plotted against; None for a curve
    swept: list[str]  # the settings of the grid that take more than one value
    rows: list[Row]

    @property
    def name(self) -> str:
        name = f"final-{self.measure}-by-{self.option}" if self.option else f"curve-{self.measure}"
        return name.replace("_", "-")

    @property
    def title(self) -> str:
        measure = MEASURES[self.measure]
        return f"Final {measure} by {self.option}" if self.option else measure.capitalize()

    def panels(self) -> list[Panel]:
        """Methods are compared within a game. So each opponent and each task gets a panel, and
        each other table too if a training setting varies as well."""
        by_task = self.option not in (*SETS_THE_TABLE, "tables")
        varied = [name for name in self.swept if name != self.option]
        of_training = [name for name in varied if name not in SETS_THE_TABLE]
        panels: dict[tuple[str | None, str | None, str], dict[str, list[Row]]] = {}
        for row in self.rows:
            task = row.group.task if by_task else None
            of_table = [] if task else [name for name in varied if name in SETS_THE_TABLE]
            table = label(row.group.settings, of_table) if of_training else ""
            line = label(row.group.settings, of_training or of_table)
            if not self.option:
                line = name_of(row.group, of_training or of_table)
            elif row.group.source != "own":
                line = "references" * (row.group.source == "reference")
            panel = panels.setdefault((task, row.group.against, table), {})
            panel.setdefault(line, []).append(row)
        return [Panel(_title(lines, table), lines) for (*_, table), lines in panels.items()]

    def sheet(self) -> list[list[object]]:
        """Make the rows of its CSV, with a header and without the references."""
        rows = [row for row in self.rows if row.group.source != "reference"]
        names = list(dict.fromkeys(name for row in rows for name in row.group.settings))
        header = [*("total_steps" if n == "steps" and not self.option else n for n in names)]
        header += ["opponent"] if self.option else ["opponent", "steps"]
        sheet: list[list[object]] = [
            [*header, "seeds", self.measure, "low", "high", "coverage", "each_seed"]
        ]
        for group, x, summary in rows:
            settings = {"task": group.task} | group.settings | {"method": group.method}
            where = [*(spelt(settings.get(name)) for name in names), group.against]
            figures = len(summary.seeds), summary.value, *(summary.interval or (None, None))
            each = f"({', '.join(f'{seed:.6g}' for seed in summary.seeds)})"
            sheet.append([*where, *([] if self.option else [x]), *figures, summary.coverage, each])
        return sheet


def _title(lines: dict[str, list[Row]], table: str) -> str:
    """Name the game and the opponent, and count the games behind each seed's figure."""
    groups = [row.group for rows in lines.values() for row in rows]
    own = _games([group for group in groups if group.source != "reference"])
    shipped = _games([group for group in groups if group.source == "reference"])
    against = groups[0].against and f"against {groups[0].against}"
    first = " or ".join(dict.fromkeys(group.game for group in groups)), against
    second = table, own, f"references {shipped}" if shipped not in ("", own) else ""
    return "\n".join(", ".join(filter(None, parts)) for parts in (first, second)).strip()


def _games(groups: list[Group]) -> str:
    known = all(group.games for group in groups)
    return counted((count for group in groups for count in group.games), "game") if known else ""


def counted(counts: Iterable[int], noun: str) -> str:
    ordered = sorted(counts)
    ends = " to ".join(f"{count:,}" for count in dict.fromkeys(ordered[:1] + ordered[-1:]))
    return ends and f"{ends} {noun}{'s' * (ends != '1')}"


def charts_of(groups: list[Group], swept: list[str]) -> list[Chart]:
    compared = any(group.source != "own" for group in groups)
    charts = [
        Chart(measure, option, swept, list(_rows(groups, measure, option)))
        for option in dict.fromkeys([None, *["method"] * compared, *swept])
        for measure in MEASURES
    ]
    return [chart for chart in charts if _is_worth_drawing(chart)]


def _rows(groups: list[Group], measure: str, option: str | None) -> Iterator[Row]:
    compared = {(group.task, group.against) for group in groups if group.source != "own"}
    for group in groups:
        moments: Iterable[tuple[Any, dict[str, Summary]]] = ()
        if option is None:  # a lone final score is a curve only beside others' curves
            if len(group.curve) > 1 or not group.final or (group.task, group.against) in compared:
                moments = group.curve.items()
        elif option == "method":
            moments = [(name_of(group, []), group.final)]
        elif group.source == "own":
            moments = [(group.settings[option], group.final)]
        yield from (Row(group, x, known[measure]) for x, known in moments if measure in known)


def _is_worth_drawing(chart: Chart) -> bool:
    if chart.measure == "truncation_rate" and not any(row.summary.value for row in chart.rows):
        return False
    is_own = chart.option in chart.swept or chart.measure == "training_reward"
    return len({repr(row.x) for row in chart.rows}) > (not is_own)


def name_of(group: Group, settings: list[str]) -> str:
    """Name a group by its values of `settings`, or else by its method."""
    if group.source == "reference":
        return f"reference: {group.method}"
    return (group.source == "own" and label(group.settings, settings)) or group.method


def label(settings: dict[str, Any], names: list[str]) -> str:
    values = {name: spelt(settings[name]) for name in names if name in settings}
    bare = ("method", "task")  # their values name themselves
    return ", ".join(str(v) if name in bare else f"{name}={v}" for name, v in values.items())


def spelt(value: object) -> object:
    """Write a setting's value much as a flag takes it, but leave a number as it is."""
    if isinstance(value, list):
        return " ".join(str(spelt(each)) for each in value) or "none"
    return str(value).lower() if isinstance(value, bool) else value
