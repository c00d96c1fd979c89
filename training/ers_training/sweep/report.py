"""A sweep as one HTML page that needs no network, with each figure also as SVG and CSV."""

from pathlib import Path

from ers_env.files import write_whole
from ers_training.output.terminal import optional_file
from ers_training.reports.pages import templates
from ers_training.sweep.charts import MEASURES, charts_of, spelt
from ers_training.sweep.drawing import draw
from ers_training.sweep.groups import read_groups


def write_report(folder: Path, page: Path) -> None:
    """The figures go beside `page`, into a folder that is named after it."""
    groups, beside = read_groups(folder), page.with_name(f"{page.stem}-figures")
    figures = [(chart, *draw(chart)) for chart in charts_of(groups)]
    pages = templates(__package__)
    html = pages.get_template("report.html").render(
        name=folder.resolve().name,
        groups=groups,
        measures={m: title for m, title in MEASURES.items() if any(m in g.final for g in groups)},
        curves=[figure for figure in figures if not figure[0].option],
        finals=[figure for figure in figures if figure[0].option],
        beside=beside.name,
        spelt=spelt,
    )
    write_whole(page, html)
    for chart, svg, _ in figures:
        write_whole(beside / f"{chart.name}.svg", svg)
        with optional_file(sheet := beside / f"{chart.name}.csv"):
            chart.write_csv(sheet)
