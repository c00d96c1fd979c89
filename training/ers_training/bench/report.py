"""A benchmark's saved rows as one HTML page that needs no network."""

from pathlib import Path

import jinja2

from ers_env import InputError
from ers_env.layout import LEVELS
from ers_training.bench.folder import BenchFolder
from ers_training.bench.plots import latency_plot, timing_plot
from ers_training.bench.summary import summarise
from ers_training.output import with_interval


def render_report(path: Path) -> str:
    folder = BenchFolder.read(path)
    summary, suite = summarise(folder), folder.suite
    results = summary["results"]
    if not results:
        raise InputError(f"no agent in {path} has finished: run the same ers bench command again")
    fair, shown = suite.handicap_scenario.fair_share, []
    for number, result in enumerate(results):
        anchor = f"agent-{number}"
        plots = {
            "latency_svg": latency_plot(result, results, fair, f"{anchor}-latency"),
            "timing_svg": timing_plot(result["timing"], f"{anchor}-timing"),
        }
        shown.append({**result, **plots, "anchor": anchor})
    tracks = {level: [r for r in shown if r["track"] == level] for level in reversed(LEVELS)}
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("report.html").render(
        summary, suite=suite, results=shown, tracks=tracks, with_interval=with_interval
    )
