"""A sweep or a run as one HTML page that needs no network, with each figure as SVG and CSV too."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ers_env import InputError
from ers_env.files import read_bytes, write_whole
from ers_training.output import targets
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import optional_file
from ers_training.reports.pages import templates
from ers_training.sweep.charts import MEASURES, charts_of, counted, label, name_of
from ers_training.sweep.drawing import draw, is_drawn_whole
from ers_training.sweep.folder import by_setting, read_finished, read_plan
from ers_training.sweep.groups import Group, groups_of
from ers_training.sweep.outcomes import read_seed, read_settings
from ers_training.sweep.outside_curves import references_for

COLUMNS = 3  # panels side by side, on a wide screen and in the SVG files


class Results(NamedTuple):
    """What a page shows."""

    title: str
    groups: list[Group]
    swept: list[str]  # the settings of the grid that take more than one value
    unfinished: str = ""  # how far it has come
    awaited: Sequence[str] = ()  # what is still missing


def read_sweep(folder: Path) -> Results:
    plan, name = read_plan(folder), folder.resolve().name
    if not (finished := read_finished(folder, plan)):
        raise InputError(f"no trial in {folder} has finished: run the same ers sweep command again")
    tried = by_setting(plan)
    swept = [key for key in tried[0][0] if len({repr(values.get(key)) for values, _ in tried}) > 1]
    groups, awaited = [], []
    for settings, trials in tried:
        method = str(settings.get("method", name))
        if seeds := [finished[trial] for trial in trials if trial in finished]:
            groups += [*groups_of(method, settings, seeds), Group(method, settings, seeds)]
        if len(seeds) < len(trials):
            awaited.append(
                f"{label(settings, swept) or method}: {len(seeds)} of {len(trials)} seeds"
            )
    unfinished = f"{len(finished)} of {len(plan)} trials are in" if awaited else ""
    return Results(f"Sweep {name}", groups, swept, unfinished, awaited)


def read_run(folder: Path) -> Results:
    seed, name = read_seed(folder), folder.resolve().name
    training, _, steps = read_settings(folder)
    if not seed.curves and not seed.rewards:
        raise InputError(f"the run {folder} has no results yet")
    groups = [*groups_of(f"run {name}", {}, [seed]), Group(f"run {name}", {}, [seed])]
    if len(seed.tables) > 1:
        for group in groups[:-1]:
            group.settings = {"table": seed.tables.index(group.table) + 1}
            group.method += f", table {group.settings['table']}"
    done = f"{max(seed.rewards, default=0):,} of {training.total_steps:,} steps are done"
    return Results(f"Run {name}", groups, [], done if steps < training.total_steps else "")


def write_report(results: Results, added: list[Group], references: bool, page: Path) -> None:
    """Write `page`, and its figures into a folder beside it that is named after it."""
    own = {name_of(group, names) for group in results.groups for names in ([], results.swept)}
    for group in added:
        group.method += " (added)" * (group.method in own)
    groups = results.groups + added
    groups += references_for(groups) if references else []
    charts, beside = charts_of(groups, results.swept), page.with_name(f"{page.stem}-figures")
    ours = targets.Kind((), _is_ours, "is not the data of a figure that ers report drew")
    for chart in charts:
        targets.check_target("--out", beside / f"{chart.name}.csv", ours)
        targets.check_target("--out", beside / f"{chart.name}.svg", targets.PLOT)
    wide = {chart.name: draw(chart, COLUMNS) for chart in charts}
    html = (
        templates(__package__)
        .get_template("report.html")
        .render(
            results._asdict(),
            groups=groups,
            tables=_tables(groups),
            measures=_measures(groups),
            charts=charts,
            wide=wide,
            narrow={chart.name: draw(chart, 1) for chart in charts if len(chart.panels()) > 1},
            beside=beside.name,
            is_drawn_whole=is_drawn_whole,
            name_of=name_of,
            budget=_budget,
        )
    )
    write_whole(page, html)
    for chart in charts:
        write_whole(beside / f"{chart.name}.svg", wide[chart.name])
        (header, *rows), path = chart.sheet(), beside / f"{chart.name}.csv"
        with optional_file(path), csv_file(path, list(map(str, header))) as write:
            for row in rows:
                write(row)


def _is_ours(sheet: Path) -> bool:
    """Recognise a figure's CSV by its last columns, as the first ones depend on the sweep."""
    header = rb"\W*(.+,)?opponent,(steps,)?seeds,\w+,low,high(,coverage,each_seed)?[\r\n]"
    return bool(re.match(header, read_bytes(sheet, "table")))


def _measures(groups: list[Group]) -> dict[str, str]:
    """Choose the columns of the tables of final scores."""
    shown = {measure for group in groups for measure in group.final}
    if not any(cut.value for group in groups if (cut := group.final.get("truncation_rate"))):
        shown.discard("truncation_rate")
    return {measure: heading for measure, heading in MEASURES.items() if measure in shown}


def _budget(group: Group) -> str:
    counts = {"seed": [len(group.seeds)], "step": map(max, group.curves), "game": group.games}
    return ", ".join(filter(None, (counted(each, noun) for noun, each in counts.items())))


def _tables(groups: list[Group]) -> dict[tuple[str, str | None], list[Group]]:
    """Make a table for each game and opponent, with the best first. Tables that would have one
    row, as in a single run's report, are merged by game."""
    scored = [group for group in groups if group.final]
    sizes = Counter((group.game, group.against) for group in scored)
    tables = defaultdict(list)
    for group in scored:
        is_lone = sizes[group.game, group.against] == 1
        tables[group.game, None if is_lone else group.against].append(group)
    for rows in tables.values():
        rows.sort(key=lambda group: -group.final["win_rate"].value)
    return tables
